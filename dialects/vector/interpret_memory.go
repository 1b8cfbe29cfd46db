package vector

import (
	"slices"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
	"github.com/ksc/ksc/ir/lists"
)

// holdsVectors reports whether the elements of a memref or a tensor are vectors.
func holdsVectors(base *ir.Value) bool { return ir.IsA[ir.VectorType](ir.ElementOf(base.Type())) }

// Interpret implements [interp.Op].
func (op LoadOp) Interpret(f *interp.Frame) {
	view, indices := f.View(op.Base()), f.Indices(op.Indices())
	if holdsVectors(op.Base()) {
		f.Set(op.Op, view.Load(view.Position(indices)))
		return
	}
	blank := f.NewVector(TypeOf(op.Result()), nil)
	f.Set(op.Op, view.Gather(blank, nil, view.Block(indices, blank.Shape)))
}

// Interpret implements [interp.Op].
func (op StoreOp) Interpret(f *interp.Frame) {
	view, indices, value := f.View(op.Base()), f.Indices(op.Indices()), f.Array(op.ValueToStore())
	if holdsVectors(op.Base()) {
		view.Store(view.Position(indices), value)
	} else {
		view.Scatter(value, nil, view.Block(indices, value.Shape))
	}
}

// Interpret implements [interp.Op].
func (op MaskedLoadOp) Interpret(f *interp.Frame) {
	view := f.View(op.Base())
	f.Set(op.Op, view.Gather(f.Array(op.PassThru()), f.Array(op.Mask()), view.Block(f.Indices(op.Indices()), ShapeOf(op.Mask()))))
}

// Interpret implements [interp.Op].
func (op MaskedStoreOp) Interpret(f *interp.Frame) {
	view := f.View(op.Base())
	view.Scatter(f.Array(op.ValueToStore()), f.Array(op.Mask()), view.Block(f.Indices(op.Indices()), ShapeOf(op.Mask())))
}

// lineFrom returns the position of an element, which need not be in bounds, and how far on the next one is.
func lineFrom(view *interp.View, indices []int64) (start, stride int64) {
	if len(indices) == 0 {
		return 0, 1
	}
	return interp.Offset(view.Strides, indices), view.Strides[len(indices)-1]
}

// Interpret implements [interp.Op].
func (op ExpandLoadOp) Interpret(f *interp.Frame) {
	view := f.View(op.Base())
	f.Set(op.Op, view.Gather(f.Array(op.PassThru()), f.Array(op.Mask()), interp.Consecutive(lineFrom(view, f.Indices(op.Indices())))))
}

// Interpret implements [interp.Op].
func (op CompressStoreOp) Interpret(f *interp.Frame) {
	view := f.View(op.Base())
	view.Scatter(f.Array(op.ValueToStore()), f.Array(op.Mask()), interp.Consecutive(lineFrom(view, f.Indices(op.Indices()))))
}

// indexedFrom places each lane as many elements past a given one as a vector of signed indices says.
func indexedFrom(f *interp.Frame, view *interp.View, offsets []ir.Use, indices *ir.Value) interp.Placement {
	start, stride := lineFrom(view, f.Indices(offsets))
	each := f.Array(indices).Elements
	return func(lane int64) int64 { return start + f.IntOf(each[lane]).Signed()*stride }
}

// Interpret implements [interp.Op]. As in MLIR, a lane that a vector.mask turns off is zero.
func (op GatherOp) Interpret(f *interp.Frame) {
	view, mask, otherwise := f.View(op.Base()), f.CopyArray(f.Array(op.Mask())), f.CopyArray(f.Array(op.PassThru()))
	outer := optionalArray(f, MaskAround(op.Op))
	for lane := range mask.Elements {
		if !f.IsOn(outer, int64(lane)) {
			f.NeedNumber(op.ResultElement())
			mask.Elements[lane], otherwise.Elements[lane] = outer.Elements[lane], ir.ZeroOf(op.ResultElement())
		}
	}
	f.Set(op.Op, view.Gather(otherwise, mask, indexedFrom(f, view, op.Offsets(), op.Indices())))
}

// Interpret implements [interp.Op].
func (op ScatterOp) Interpret(f *interp.Frame) {
	f.Update(op.Op, op.Base(), func(view *interp.View) {
		view.Scatter(f.Array(op.ValueToStore()), f.Array(op.Mask()), indexedFrom(f, view, op.Offsets(), op.Indices()))
	})
}

// Interpret implements [interp.Op].
func (op TypeCastOp) Interpret(f *interp.Frame) {
	if !f.Poisoned(op.Op) {
		m, sizes := f.MemRef(op.Memref()), sizesOf(op.Result().Type())
		f.Set(op.Op, &interp.MemRef{Allocated: m.Allocated, Aligned: m.Aligned, Sizes: sizes, Strides: interp.RowMajor(sizes)})
	}
}

// transferStep is what a transfer does with one element of its base.
type transferStep struct {
	first, end int64 // The lanes, of which there are several if the element is a vector.
	position   int64
	isSkipped  bool
	isOutside  bool // Of the mask of a vector.mask.
}

// eachStep calls take for each element of a transfer, in row-major order.
func eachStep(f *interp.Frame, op *ir.Op, view *interp.View, take func(transferStep)) {
	t, vector := op.Typed().(AnyTransfer).Transfer(), op.Typed().(AnyTransfer).VectorType()
	shape := vector.Shape.Items()
	if len(t.Dims) > len(shape) || vectorOrScalar(vector.Elem, dimensionsOf(vector)[len(t.Dims):]) != ir.ElementOf(t.Base.Type()) {
		f.Refuse("'%s' is not made of the elements of '%s'", vector, t.Base.Type())
	}
	own, outer := optionalArray(f, t.Mask), optionalArray(f, MaskAround(op))
	inMask := make([]int64, len(t.Dims))
	for i, stride := range interp.RowMajor(lists.Pick(shape, t.MaskDims())) {
		inMask[t.MaskDims()[i]] = stride
	}
	start := lists.Map(t.Indices, func(v *ir.Value) int64 { return f.Int(v).Signed() })
	width, indices := laneCount(ir.VectorOf(vector.Elem, shape[len(t.Dims):]...)), slices.Clone(start)
	for n, point := range ir.Points(shape[:len(t.Dims)]) {
		lane := interp.Offset(inMask, point)
		step := transferStep{first: n * width, end: (n + 1) * width, isOutside: !f.IsOn(outer, lane)}
		step.isSkipped = step.isOutside || !f.IsOn(own, lane)
		for i, d := range t.Dims {
			if d != Repeated {
				indices[d] = start[d] + point[i]
				step.isSkipped = step.isSkipped || !t.InBounds[i] && start[d] >= view.Sizes[d]-point[i] // The sum may overflow.
			}
		}
		if !step.isSkipped {
			step.position = view.Position(indices)
		}
		take(step)
	}
}

// Interpret implements [interp.Op].
func (op TransferReadOp) Interpret(f *interp.Frame) {
	view, result := f.View(op.Base()), f.NewVector(op.VectorType(), nil)
	padding := lanesOf(f, op.Padding())
	var passthru *interp.Array
	if holder, ok := ir.Is[MaskOp](op.Parent()); ok {
		passthru = optionalArray(f, holder.Passthru())
	}
	eachStep(f, op.Op, view, func(step transferStep) {
		switch lanes := result.Elements[step.first:step.end]; {
		case step.isOutside && passthru != nil:
			copy(lanes, passthru.Elements[step.first:])
		case step.isSkipped:
			copy(lanes, padding)
		default:
			element := view.Load(step.position)
			if part, ok := element.(*interp.Array); ok {
				copy(lanes, part.Elements)
				return
			}
			for i := range lanes { // A vector that is undefined as a whole stands for each lane.
				lanes[i] = element
			}
		}
	})
	f.Set(op.Op, result)
}

// Interpret implements [interp.Op].
func (op TransferWriteOp) Interpret(f *interp.Frame) {
	lanes := lanesOf(f, op.ValueToStore())
	part, isVector := ir.ElementOf(op.Base().Type()).(ir.VectorType)
	f.Update(op.Op, op.Base(), func(view *interp.View) {
		eachStep(f, op.Op, view, func(step transferStep) {
			switch {
			case step.isSkipped:
			case isVector:
				view.Store(step.position, &interp.Array{Shape: part.Shape.Items(), Elements: lanes[step.first:step.end]})
			default:
				view.Store(step.position, lanes[step.first])
			}
		})
	})
}
