package bufferization

import (
	"slices"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
)

// Here a tensor has no buffer: it is a copy of a memref's elements, and a memref is a copy of its.

// Interpret implements [interp.Op].
func (op AllocTensorOp) Interpret(f *interp.Frame) {
	if !op.IsBlank() {
		f.Set(op.Op, f.Value(op.Copy()))
		return
	}
	sizes, _ := op.Result().Type().(ir.Shaped).Sizes()
	f.Set(op.Op, f.NewArray(memref.Statics(memref.RunningArithmetic(f).Mixed(sizes, op.DynamicSizes())), interp.Unset(op.Op)))
}

// Interpret implements [interp.Op].
func (DeallocTensorOp) Interpret(*interp.Frame) {}

// Interpret implements [interp.Op].
func (op MaterializeInDestinationOp) Interpret(f *interp.Frame) {
	if op.Result() == nil {
		store(f, f.Array(op.Source()), op.Dest())
		return
	}
	checkShapes(f, f.Array(op.Source()).Shape, f.Array(op.Dest()).Shape)
	f.Set(op.Op, f.Value(op.Source()))
}

// Interpret implements [interp.Op].
func (op ToTensorOp) Interpret(f *interp.Frame) { f.Set(op.Op, load(f, op.Buffer())) }

// Interpret implements [interp.Op].
func (op ToBufferOp) Interpret(f *interp.Frame) { setBuffer(f, op.Op, f.Array(op.Tensor())) }

// Interpret implements [interp.Op].
func (op CloneOp) Interpret(f *interp.Frame) {
	if from, to := op.Input().Type(), op.Result().Type(); ir.ElementOf(from) != ir.ElementOf(to) || !ir.CompatibleShapes(from, to) {
		f.Refuse("'%s' cannot be a copy of '%s'", to, from)
	}
	setBuffer(f, op.Op, load(f, op.Input()))
}

// Interpret implements [interp.Op].
func (op DeallocOp) Interpret(f *interp.Frame) {
	owned := map[uint64]bool{}
	for i, condition := range op.Conditions() {
		if !f.Int(condition.Value()).IsZero() {
			owned[f.MemRef(op.Memrefs()[i].Value()).Allocated] = true
		}
	}
	results := make([]interp.Value, len(op.Retained()))
	for i, retained := range op.Retained() {
		results[i] = ir.BoolAttrOf(owned[f.MemRef(retained.Value()).Allocated])
	}
	for _, retained := range op.Retained() {
		delete(owned, f.MemRef(retained.Value()).Allocated)
	}
	for _, buffer := range op.Memrefs() {
		if address := f.MemRef(buffer.Value()).Allocated; owned[address] {
			f.Free(address)
			delete(owned, address)
		}
	}
	f.Set(op.Op, results...)
}

func checkShapes(f *interp.Frame, from, to []int64) {
	if !slices.Equal(from, to) {
		f.Faultf("puts an array of shape %v in one of shape %v", from, to)
	}
}

func load(f *interp.Frame, buffer *ir.Value) *interp.Array {
	array := f.NewArray(f.MemRef(buffer).Sizes, nil)
	for i, point := range ir.Points(array.Shape) {
		array.Elements[i] = f.Load(f.Element(buffer, point), ir.ElementOf(buffer.Type()))
	}
	return array
}

func store(f *interp.Frame, array *interp.Array, buffer *ir.Value) {
	checkShapes(f, array.Shape, f.MemRef(buffer).Sizes)
	for i, point := range ir.Points(array.Shape) {
		f.Store(f.Element(buffer, point), ir.ElementOf(buffer.Type()), array.Elements[i])
	}
}

// setBuffer gives an op a result in new memory that holds an array.
func setBuffer(f *interp.Frame, op *ir.Op, array *interp.Array) {
	t := op.Result().Type()
	g, length, ok := Fitted(memref.RunningArithmetic(f), t, memref.Extents(array.Shape, nil))
	if !ok {
		f.Refuse("no new buffer can have the layout of '%s'", t)
	}
	address := f.Allocate(ir.MulSizes(length.Static, f.SizeOf(ir.ElementOf(t))))
	f.Set(op, &interp.MemRef{Allocated: address, Aligned: address, Offset: g.Offset.Static, Sizes: array.Shape, Strides: memref.Statics(g.Strides)})
	store(f, array, op.Result())
}
