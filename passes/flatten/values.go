package flatten

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

// An array is the parts of one.
type array struct {
	owner, address *ir.Value
	sizes, strides []*ir.Value // The last dimension has no stride.
}

func (f *flattener) arrayOf(v *ir.Value) array {
	parts, rank := f.partsOf(v), v.Type().(kaleidoscope.ArrayType).Rank
	return array{parts[0], parts[1], parts[2 : 2+rank], parts[2+rank:]}
}

func (a array) parts() []*ir.Value {
	return slices.Concat([]*ir.Value{a.owner, a.address}, a.sizes, a.strides)
}

func (f *flattener) index(n int64) *ir.Value { return arith.IntConstant(&f.Builder, ir.Index, n) }

func (f *flattener) past(address *ir.Value, bytes int64) *ir.Value {
	if bytes == 0 {
		return address
	}
	return arith.AddI(&f.Builder, address, f.index(bytes))
}

func (f *flattener) times(v *ir.Value, n int64) *ir.Value {
	if n == 1 {
		return v
	}
	return arith.MulI(&f.Builder, v, f.index(n))
}

// valueOp builds what stands for an op that makes or takes a composite, and reports whether it is one.
func (f *flattener) valueOp(op *ir.Op) bool {
	switch op := op.Typed().(type) {
	case kaleidoscope.ZeroOp:
		var zeros []*ir.Value
		for _, leaf := range f.leaves(op.Result().Type()) {
			zeros = append(zeros, arith.Constant(&f.Builder, ir.ZeroOf(leaf.Type)))
		}
		f.setParts(op.Result(), zeros...)
	case kaleidoscope.PackOp:
		f.setParts(op.Result(), f.partsOfAll(op.Members())...)
	case kaleidoscope.ExtractOp:
		first, end, _ := f.member(op.Whole().Type(), op.Member())
		f.setParts(op.Result(), f.partsOf(op.Whole())[first:end]...)
	case kaleidoscope.NewOp:
		t := op.Value().Type()
		block := f.allocate(t, f.index(kaleidoscope.LayoutOf(t).Size)).Result()
		box := pointee(t, block, f.past(block, kaleidoscope.BoxHeader))
		f.assign(box, f.partsOf(op.Value()))
		f.setParts(op.Result(), block, box.address)
	case kaleidoscope.NewArrayOp:
		f.setParts(op.Result(), f.newArray(op).parts()...)
	case kaleidoscope.SliceOp:
		whole, dropped := f.arrayOf(op.Array()), len(op.Starts())-len(op.Sizes())
		start := f.addressIn(whole, op.Stored(), ir.ValuesOf(op.Starts()))
		f.setParts(op.Result(), array{whole.owner, start, ir.ValuesOf(op.Sizes()), whole.strides[dropped:]}.parts()...)
	case kaleidoscope.ElementsOp:
		a := f.arrayOf(op.Array())
		f.setParts(op.Result(), f.viewOfArray(op.Result().Type(), a.address, slices.Concat(a.sizes, a.strides)))
	case kaleidoscope.RetainOp:
		return f.count(op.Op)
	case kaleidoscope.ReleaseOp:
		return f.count(op.Op)
	default:
		return false
	}
	return true
}

func (f *flattener) allocate(element ir.Type, bytes *ir.Value) kaleidoscope.AllocateOp {
	var owners []int64
	for _, leaf := range f.leaves(element) {
		if leaf.IsOwner {
			owners = append(owners, leaf.Offset)
		}
	}
	return kaleidoscope.AllocateOp{Op: kaleidoscope.Allocate(&f.Builder, kaleidoscope.LayoutOf(element).Size, owners, bytes).Op()}
}

func (f *flattener) newArray(op kaleidoscope.NewArrayOp) array {
	a := array{sizes: ir.ValuesOf(op.Sizes())}
	a.strides = make([]*ir.Value, len(a.sizes)-1)
	count := a.sizes[len(a.strides)]
	for i := range slices.Backward(a.strides) {
		a.strides[i], count = count, arith.MulI(&f.Builder, a.sizes[i], count)
	}
	block := f.allocate(op.Stored(), f.times(count, kaleidoscope.LayoutOf(op.Stored()).Size))
	block.SetArray(true)
	block.SetZeroed(op.Zeroed())
	a.owner, a.address = block.Result(), f.past(block.Result(), kaleidoscope.ArrayHeader)
	return a
}

func (f *flattener) addressIn(a array, element ir.Type, indices []*ir.Value) *ir.Value {
	position := indices[len(a.strides)]
	for i, stride := range a.strides {
		position = arith.AddI(&f.Builder, position, arith.MulI(&f.Builder, indices[i], stride))
	}
	return arith.AddI(&f.Builder, a.address, f.times(position, kaleidoscope.LayoutOf(element).Size))
}

func (f *flattener) viewOfArray(t ir.Type, address *ir.Value, extents []*ir.Value) *ir.Value {
	view := kaleidoscope.View(&f.Builder, t, address, extents...)
	kaleidoscope.ViewOp{Op: view.Op()}.SetElements(true)
	return view
}

// count repeats a retain or a release for each owner of a composite.
func (f *flattener) count(op *ir.Op) bool {
	whole := op.Operand(0)
	for i, leaf := range f.leaves(whole.Type()) {
		if leaf.IsOwner {
			f.Create(op.Def(), nil, f.partsOf(whole)[i])
		}
	}
	return holdsParts(whole)
}

// storageOf returns the type of the memref.global that holds a global.
func storageOf(t ir.Type) ir.MemRefType {
	if ir.IsNumber(t) {
		return ir.MemRefOf(t)
	}
	return ir.MemRefOf(ir.I8, max(kaleidoscope.LayoutOf(t).Size, 1))
}

func (f *flattener) globals(module *ir.Block) {
	for op := range module.Ops() {
		old, ok := ir.Is[kaleidoscope.GlobalOp](op)
		if !ok {
			continue
		}
		f.Before(op)
		t := storageOf(old.Stored())
		global := memref.Global(&f.Builder, old.SymName(), t)
		global.SetAttr("sym_visibility", old.Attr("sym_visibility"))
		if !old.External() {
			global.SetAlignment(kaleidoscope.LayoutOf(old.Stored()).Align)
			global.SetInitialValue(ir.DenseOf(ir.TensorOf(t.Elem, t.Shape.Items()...), ir.ZeroOf(t.Elem)))
		}
		op.Erase()
	}
}
