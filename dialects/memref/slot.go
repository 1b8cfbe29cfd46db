package memref

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
)

// SlotType implements [ir.Slot].
func (op AllocaOp) SlotType() ir.Type {
	t := typeOf(op.Result())
	isNumber := ir.IsSignlessNumber(t.Elem)
	if !isNumber || slices.ContainsFunc(t.Shape.Items(), func(size int64) bool { return size != 1 }) {
		return nil
	}
	return t.Elem
}

// InitialValue implements [ir.Slot]. New memory may hold anything, so zero will do.
func (op AllocaOp) InitialValue(b *ir.Builder) *ir.Value {
	return arith.Constant(b, ir.ZeroOf(op.SlotType()))
}

// LoadedAddress implements [ir.SlotLoad].
func (op LoadOp) LoadedAddress() *ir.Value { return op.Memref() }

// Stored implements [ir.SlotStore].
func (op StoreOp) Stored() (address, value *ir.Value) { return op.Memref(), op.Value() }

// Split implements [ir.Aggregate].
func (op AllocaOp) Split(b *ir.Builder) {
	t := typeOf(op.Result())
	if count, isStatic := ir.ElementCount(t); !isStatic || count <= 1 {
		return
	}
	type access struct {
		op       *ir.Op
		position int64
	}
	var accesses []access
	for use := range op.Result().Uses() {
		position, ok := constantPosition(use, t)
		if !ok {
			return
		}
		accesses = append(accesses, access{use.Op(), position})
	}
	parts := map[int64]*ir.Value{}
	for _, a := range accesses {
		if parts[a.position] == nil {
			parts[a.position] = Alloca(b, ir.MemRefType{Elem: t.Elem, Space: t.Space}, nil)
		}
		a.op.TruncateOperands(len(a.op.Operands()) - t.Shape.Len())
		a.op.SetOperand(len(a.op.Operands())-1, parts[a.position])
	}
	op.Erase()
}

// constantPosition returns the row-major position of the element that a use loads or stores.
func constantPosition(use *ir.Use, t ir.MemRefType) (position int64, ok bool) {
	var indices []ir.Use
	switch user := use.Op().Typed().(type) {
	case LoadOp:
		indices = user.Indices()
	case StoreOp:
		if user.Value() == use.Value() {
			return 0, false
		}
		indices = user.Indices()
	default:
		return 0, false
	}
	for i, size := range t.Shape.Items() {
		index := ExtentOf(indices[i].Value()).Static
		if index < 0 || index >= size {
			return 0, false
		}
		position = position*size + index
	}
	return position, true
}

// typeOf returns the type of a ranked memref.
func typeOf(v *ir.Value) ir.MemRefType { return v.Type().(ir.MemRefType) }
