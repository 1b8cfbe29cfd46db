package explore

import (
	"hash/maphash"
	"math/bits"

	"github.com/ksc/ksc/ir"
)

// A digest changes when the text of some IR would. Most passes change nothing, and to see that costs a tenth of printing.
type digest struct {
	seed maphash.Seed
	sum  uint64
}

func (d *digest) word(n uint64) { d.sum = bits.RotateLeft64((d.sum^n)*0x9e3779b97f4a7c15, 29) }
func (d *digest) number(n int)  { d.word(uint64(n)) }

func (d *digest) values(values []*ir.Value) {
	d.number(len(values))
	for _, v := range values {
		d.number(v.ID())
		d.word(maphash.Comparable(d.seed, v.Type()))
	}
}

func (d *digest) uses(uses []ir.Use) {
	d.number(len(uses))
	for i := range uses {
		if v := uses[i].Value(); v != nil {
			d.number(v.ID())
		}
	}
}

func (d *digest) op(op *ir.Op) {
	d.number(op.Def().ID())
	d.values(op.Results())
	d.uses(op.Operands())
	if !op.HasOnlyDefaults() {
		for i := range op.Def().Attrs {
			d.word(maphash.Comparable(d.seed, op.AttrAt(i)))
		}
	}
	if attrs := op.DiscardableAttrs(); attrs != (ir.DictAttr{}) {
		d.word(maphash.Comparable(d.seed, attrs))
	}
	for i := range op.Successors() {
		edge := &op.Successors()[i]
		d.number(edge.Target().ID())
		d.uses(edge.Args())
	}
	for _, region := range op.Regions() {
		for block := range region.Blocks() {
			d.number(block.ID())
			d.values(block.Args())
			for inner := range block.Ops() {
				d.op(inner)
			}
			d.number(-1)
		}
	}
}
