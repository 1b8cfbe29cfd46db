package memory

import (
	"slices"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// Forward replaces a load with what an earlier access left in the same element, and then carries
// through each loop the elements that stay the same in it. Equal indices must be one value.
var Forward = passes.BodyPass("forward-memref-accesses", "keep the elements of memrefs in registers", (*forwarder).run)

type forwarder struct {
	survey survey
}

// known is the latest accesses whose elements have not been written since.
type known struct {
	accesses [12]memref.Access
	count    int
}

func (k *known) add(a memref.Access) {
	if k.count == len(k.accesses) {
		k.count = copy(k.accesses[:], k.accesses[1:])
	}
	k.accesses[k.count] = a
	k.count++
}

func (k *known) forget(store memref.Access) {
	k.count = len(slices.DeleteFunc(k.accesses[:k.count], store.MayOverlap))
}

func (f *forwarder) run(body *ir.Region) { f.region(body, &known{}) }

func (f *forwarder) region(r *ir.Region, outer *known) {
	if r.Entry() == nil {
		return
	}
	k := *outer
	for block := r.Entry(); block != nil; block = block.Next() {
		if edge := block.OnlyPredecessor(); !block.IsEntry() && (edge == nil || edge.Op().Block() != block.Prev()) {
			k.count = 0
		}
		for op := range block.Ops() {
			if !op.Has(ir.NoMemoryEffect) || len(op.Regions()) > 0 {
				f.op(op, &k)
			}
		}
	}
}

func (f *forwarder) op(op *ir.Op, k *known) {
	access, isAccess := memref.AccessOf(op)
	switch {
	case isAccess && access.IsStore():
		k.forget(access)
		k.add(access)
	case isAccess:
		if i := slices.IndexFunc(k.accesses[:k.count], access.IsAt); i >= 0 && isNumber(access) {
			op.Result().ReplaceUses(k.accesses[i].Element())
			op.Erase()
		} else {
			k.add(access)
		}
	case op.Has(ir.Isolated):
	default:
		if mayWrite(op) {
			k.count = 0
		} else if k.count > 0 && len(op.Regions()) > 0 {
			f.forgetWrites(op, k)
		}
		for _, r := range op.Regions() {
			f.region(r, k)
		}
		f.carryElements(op)
	}
}

func (f *forwarder) forgetWrites(op *ir.Op, k *known) {
	if f.survey.take(op); f.survey.writesMore {
		k.count = 0
	}
	for _, access := range f.survey.accesses {
		if access.IsStore() {
			k.forget(access)
		}
	}
}

// isNumber leaves out large vectors, and memrefs, which would be no better off out of memory.
func isNumber(a memref.Access) bool { return ir.IsNumber(a.Element().Type()) }
