package owners

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// ToRegisters replaces a small block, whose address is only used to load and store at known places, with
// stack arrays that can all be promoted to values.
var ToRegisters = passes.BodyPass("promote-blocks", "keep small blocks that do not escape in registers", func(m *mover, body *ir.Region) {
	m.run(body, false)
})

// ToStack is [ToRegisters] for any places, in a function that need not give up its frame at a call.
var ToStack = passes.BodyPass("move-blocks-to-stack", "keep small blocks that do not escape on the stack", func(m *mover, body *ir.Region) {
	m.run(body, body.Op().Attr(kaleidoscope.TailCallsAttr) == nil)
})

// These bound one block, and all that stay in one frame.
const mostBytes, mostNumbers, mostInFrame = 512, 64, 1024

type mover struct {
	ir.Builder
	blocks []kaleidoscope.AllocateOp

	// What the present block is used for.
	block            kaleidoscope.AllocateOp
	bytes            int64
	accesses         []placed
	counts, compares []*ir.Op
	addresses        []*ir.Op // Each comes before those that use it.
	isIndexed        bool     // The place of some access is not known.
	arrays           []*ir.Value
}

// A placed access is through a view that starts so many bytes into the contents.
type placed struct {
	memref.Access
	offset int64
}

func (m *mover) run(body *ir.Region, mayStay bool) {
	if !body.Arena().MayHoldOp(kaleidoscope.AllocateDef) {
		return
	}
	m.blocks = m.blocks[:0]
	body.Walk(func(op *ir.Op) {
		if block, ok := ir.Is[kaleidoscope.AllocateOp](op); ok {
			m.blocks = append(m.blocks, block)
		}
	})
	inFrame := int64(0)
	for _, block := range m.blocks {
		isPrivate := m.survey(block)
		switch hasRoom := mayStay && inFrame+m.bytes <= mostInFrame; {
		case isPrivate && !m.isIndexed:
			m.move(body.Entry())
		case isPrivate && hasRoom:
			inFrame += m.bytes
			m.move(body.Entry())
		case hasRoom && isOnlyLent(block):
			inFrame += m.bytes
			m.pin(block, body.Entry())
		}
	}
}

// survey reports whether a block is small and does not escape.
func (m *mover) survey(block kaleidoscope.AllocateOp) bool {
	m.block, m.bytes, m.isIndexed = block, memref.ExtentOf(block.Bytes()).Static, false
	m.accesses, m.counts, m.compares, m.addresses = m.accesses[:0], m.counts[:0], m.compares[:0], m.addresses[:0]
	if m.bytes <= 0 || m.bytes > mostBytes || !m.follow(block.Result(), -block.Header()) {
		return false
	}
	// What it owns is released with it, so each release must be known to be the last.
	return len(block.Owners()) == 0 || int64(len(block.Owners()))*m.bytes <= mostOwners*block.Stride() &&
		!slices.ContainsFunc(m.counts, func(op *ir.Op) bool { return op.Def() == kaleidoscope.RetainDef })
}

const mostOwners = 4

func (m *mover) follow(address *ir.Value, offset int64) bool {
	for use := range address.Uses() {
		op, other := use.Op(), int64(ir.Dynamic)
		if len(op.Operands()) == 2 && op.Operand(0) == address {
			other = memref.ExtentOf(op.Operand(1)).Static
		}
		switch def := op.Def(); {
		case def == kaleidoscope.RetainDef, def == kaleidoscope.ReleaseDef:
			m.counts = append(m.counts, op)
		case def == arith.CmpIDef && other == 0 && slices.Contains([]arith.IntPredicate{arith.IntEQ, arith.IntNE}, arith.CmpIOp{Op: op}.Predicate()):
			m.compares = append(m.compares, op)
		case def == arith.AddIDef && other > 0 && other <= m.bytes-offset:
			if m.addresses = append(m.addresses, op); !m.follow(op.Result(), offset+other) {
				return false
			}
		case def == kaleidoscope.ViewDef && use == &op.Operands()[0] && offset >= 0:
			if m.addresses = append(m.addresses, op); !m.followView(kaleidoscope.ViewOp{Op: op}, offset) {
				return false
			}
		default:
			return false
		}
	}
	return true
}

func (m *mover) followView(view kaleidoscope.ViewOp, offset int64) bool {
	size := kaleidoscope.LayoutOf(view.Type().Elem).Size
	if offset%size != 0 || m.bytes < size || m.bytes/size > mostNumbers {
		return false
	}
	isKnown := func(use ir.Use) bool { return memref.ExtentOf(use.Value()).Static >= 0 }
	for use := range view.Result().Uses() {
		access, ok := memref.AccessOf(use.Op())
		if !ok {
			return false
		}
		m.accesses = append(m.accesses, placed{access, offset})
		for _, list := range [...][]ir.Use{access.Place()[1:], view.Extents()} {
			m.isIndexed = m.isIndexed || slices.ContainsFunc(list, func(use ir.Use) bool { return !isKnown(use) })
		}
	}
	return true
}

func (m *mover) index(n int64) *ir.Value { return arith.IntConstant(&m.Builder, ir.Index, n) }

// move gives the block an array for each type of number, as no part of it is seen as two.
func (m *mover) move(entry *ir.Block) {
	m.arrays = m.arrays[:0]
	for _, a := range m.accesses {
		view := kaleidoscope.ViewOp{Op: a.Array().Op()}
		array := m.arrayOf(view.Type().Elem, entry)
		m.Before(a.Op)
		numbers := memref.IndexArithmetic(&m.Builder)
		position := memref.Known(a.offset / kaleidoscope.LayoutOf(view.Type().Elem).Size)
		for i, stride := range view.Geometry(numbers).Strides {
			if stride.Value != nil {
				stride = memref.ExtentOf(stride.Value)
			}
			position = numbers.Add(position, numbers.Mul(memref.ExtentOf(a.Place()[1+i].Value()), stride))
		}
		at := position.Value
		if at == nil { // It is outside the array only where a guard is sure to have failed.
			at = m.index(max(0, min(position.Static, array.Type().(ir.MemRefType).Shape.Items()[0]-1)))
		}
		if a.IsStore() {
			memref.Store(&m.Builder, a.Element(), array, at)
			a.Erase()
		} else {
			a.ReplaceWith(memref.Load(&m.Builder, array, at))
		}
	}
	for _, op := range m.counts {
		if len(m.block.Owners()) > 0 {
			m.releaseContents(op, m.arrayOf(ir.Index, entry))
		}
		op.Erase()
	}
	for _, op := range m.compares {
		m.Before(op)
		op.ReplaceWith(arith.Constant(&m.Builder, ir.BoolAttrOf(arith.CmpIOp{Op: op}.Predicate() == arith.IntNE)))
	}
	for _, op := range slices.Backward(m.addresses) {
		op.Erase()
	}
	m.block.Erase()
}

func (m *mover) releaseContents(release *ir.Op, words *ir.Value) {
	m.Before(release)
	for element := int64(0); element < m.bytes; element += m.block.Stride() {
		for _, offset := range m.block.Owners() {
			kaleidoscope.Release(&m.Builder, memref.Load(&m.Builder, words, m.index((element+offset)/kaleidoscope.WordSize)))
		}
	}
}

func (m *mover) arrayOf(number ir.Type, entry *ir.Block) *ir.Value {
	if i := slices.IndexFunc(m.arrays, func(array *ir.Value) bool { return ir.ElementOf(array.Type()) == number }); i >= 0 {
		return m.arrays[i]
	}
	count := m.bytes / kaleidoscope.LayoutOf(number).Size
	m.Before(entry.First())
	array := memref.Alloca(&m.Builder, ir.MemRefOf(number, count), nil)
	if m.Before(m.block.Op); m.block.Zeroed() {
		zero := arith.Constant(&m.Builder, ir.ZeroOf(number))
		for i := range count {
			memref.Store(&m.Builder, zero, array, m.index(i))
		}
	}
	m.arrays = append(m.arrays, array)
	return array
}
