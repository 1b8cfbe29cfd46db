package tensor

import (
	"iter"
	"slices"

	"github.com/ksc/ksc/dialects/internal/shape"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
	"github.com/ksc/ksc/ir/lists"
)

// now returns what some extents are at this point of the run.
func now(f *interp.Frame, extents []memref.Extent) []int64 {
	numbers := memref.Statics(extents)
	for i, e := range extents {
		if e.Value != nil {
			numbers[i] = f.Int(e.Value).Signed()
		}
	}
	return numbers
}

// newResult gives an op a new array, which must have the shape that its type says.
func newResult(f *interp.Frame, op *ir.Op, sizes []int64, element interp.Value) *interp.Array {
	if !suits(sizes, op.Result()) {
		f.Faultf("makes a tensor of shape %v, which is not a '%s'", sizes, op.Result().Type())
	}
	array := f.NewArray(sizes, element)
	f.Set(op, array)
	return array
}

// suits reports whether a tensor's type allows some sizes.
func suits(sizes []int64, tensor *ir.Value) bool {
	t, isRanked := tensor.Type().(ir.TensorType)
	return !isRanked || shape.Refines(sizes, t.Shape.Items())
}

func declaredSizes(f *interp.Frame, op *ir.Op, dynamic []ir.Use) []int64 {
	return now(f, memref.Extents(shape.Of(op.Result()), dynamic))
}

// Interpret implements [interp.Op].
func (op EmptyOp) Interpret(f *interp.Frame) {
	newResult(f, op.Op, declaredSizes(f, op.Op, op.DynamicSizes()), interp.Unset(op.Op))
}

// Interpret implements [interp.Op].
func (op SplatOp) Interpret(f *interp.Frame) {
	newResult(f, op.Op, declaredSizes(f, op.Op, op.DynamicSizes()), f.Value(op.Input()))
}

// Interpret implements [interp.Op].
func (op FromElementsOp) Interpret(f *interp.Frame) {
	f.Set(op.Op, &interp.Array{Shape: shape.Of(op.Result()), Elements: f.Values(op.Elements())})
}

// computeElement runs the region of an op for one point.
func computeElement(f *interp.Frame, op *ir.Op, point []int64) interp.Value {
	indices := make([]interp.Value, len(point))
	for i, index := range point {
		indices[i] = interp.Index(index)
	}
	return f.Run(op.Regions()[0], indices...)[0]
}

// Interpret implements [interp.Op].
func (op GenerateOp) Interpret(f *interp.Frame) {
	result := newResult(f, op.Op, declaredSizes(f, op.Op, op.DynamicExtents()), nil)
	for position, point := range ir.Points(result.Shape) {
		result.Elements[position] = computeElement(f, op.Op, point)
	}
}

// Interpret implements [interp.Op].
func (op PadOp) Interpret(f *interp.Frame) {
	source := f.Array(op.Source())
	low, high := now(f, memref.Extents(op.StaticLow(), op.Low())), now(f, memref.Extents(op.StaticHigh(), op.High()))
	result, inner := newResult(f, op.Op, paddedSizes(source.Shape, low, high), nil), make([]int64, len(low))
	for position, point := range ir.Points(result.Shape) {
		isPadding := false
		for i := range point {
			inner[i] = point[i] - low[i]
			isPadding = isPadding || inner[i] < 0 || inner[i] >= source.Shape[i]
		}
		if isPadding {
			result.Elements[position] = computeElement(f, op.Op, point)
		} else {
			result.Elements[position] = source.Elements[f.Position(source, inner)]
		}
	}
}

// Interpret implements [interp.Op].
func (op ConcatOp) Interpret(f *interp.Frame) {
	along, sizes := op.Dim(), slices.Clone(f.Array(op.Operand(0)).Shape)
	sizes[along] = 0
	inputs := make([]*interp.Array, len(op.Inputs()))
	for i := range inputs {
		inputs[i] = f.Array(op.Operand(i))
		if own := inputs[i].Shape; !slices.Equal(own[:along], sizes[:along]) || !slices.Equal(own[along+1:], sizes[along+1:]) {
			f.Faultf("joins tensors of shapes %v and %v", inputs[0].Shape, own)
		}
		sizes[along] += inputs[i].Shape[along]
	}
	rest := newResult(f, op.Op, sizes, nil).Elements
	for row := int64(0); len(rest) > 0; row++ {
		for _, input := range inputs {
			length := shape.Product(input.Shape[along:])
			rest = rest[copy(rest, input.Elements[row*length:][:length]):]
		}
	}
}

// Interpret implements [interp.Op].
func (op ExtractOp) Interpret(f *interp.Frame) {
	array := f.Array(op.Tensor())
	f.Set(op.Op, array.Elements[f.Position(array, f.Indices(op.Indices()))])
}

// Interpret implements [interp.Op].
func (op InsertOp) Interpret(f *interp.Frame) {
	array := f.CopyArray(f.Array(op.Dest()))
	array.Elements[f.Position(array, f.Indices(op.Indices()))] = f.Value(op.Scalar())
	f.Set(op.Op, array)
}

// region is some elements of a whole array, which make up a smaller one.
type region struct {
	sizes []int64
	// positions yields where each element is in the smaller array, and in the whole.
	positions iter.Seq2[int64, int64]
}

func regionOf(f *interp.Frame, whole *interp.Array, sizes []int64, locate func(point []int64) []int64) region {
	return region{sizes, func(yield func(int64, int64) bool) {
		for position, point := range ir.Points(sizes) {
			if !yield(position, f.Position(whole, locate(point))) {
				return
			}
		}
	}}
}

// read gives an op the region's elements as its result.
func (r region) read(f *interp.Frame, op *ir.Op, whole *interp.Array) {
	part := newResult(f, op, r.sizes, nil)
	for inPart, inWhole := range r.positions {
		part.Elements[inPart] = whole.Elements[inWhole]
	}
}

func (r region) write(f *interp.Frame, part, whole *interp.Array) {
	if !slices.Equal(part.Shape, r.sizes) {
		f.Faultf("writes a tensor of shape %v to a part of shape %v", part.Shape, r.sizes)
	}
	for inPart, inWhole := range r.positions {
		whole.Elements[inWhole] = part.Elements[inPart]
	}
}

func sliceRegion(f *interp.Frame, op memref.Sliced, whole *interp.Array) region {
	slice, kept := op.Slice(), op.KeptDimensions()
	offsets, strides := now(f, slice.Offsets), now(f, slice.Strides)
	indices := slices.Clone(offsets)
	return regionOf(f, whole, lists.Pick(now(f, slice.Sizes), kept), func(point []int64) []int64 {
		for i, dimension := range kept {
			indices[dimension] = offsets[dimension] + point[i]*strides[dimension]
		}
		return indices
	})
}

// Interpret implements [interp.Op].
func (op ExtractSliceOp) Interpret(f *interp.Frame) {
	whole := f.Array(op.Source())
	sliceRegion(f, op, whole).read(f, op.Op, whole)
}

// Interpret implements [interp.Op].
func (op InsertSliceOp) Interpret(f *interp.Frame) {
	whole := f.CopyArray(f.Array(op.Dest()))
	sliceRegion(f, op, whole).write(f, f.Array(op.Source()), whole)
	f.Set(op.Op, whole)
}

// Interpret implements [interp.Op]. It changes the array in place, as that is the loop's own copy.
func (op ParallelInsertSliceOp) Interpret(f *interp.Frame) {
	whole := f.Array(op.Dest())
	sliceRegion(f, op, whole).write(f, f.CopyArray(f.Array(op.Source())), whole)
}

func (s selection) region(f *interp.Frame, whole *interp.Array) region {
	coordinates := f.Array(s.coordinates)
	return regionOf(f, whole, pack(s, coordinates.Shape, whole.Shape, 1), func(point []int64) []int64 {
		return locate(s, point, func(row []int64, column int64) int64 {
			return f.IntOf(coordinates.Elements[f.Position(coordinates, append(row, column))]).Signed()
		})
	})
}

// Interpret implements [interp.Op].
func (op GatherOp) Interpret(f *interp.Frame) {
	whole := f.Array(op.Source())
	op.selection().region(f, whole).read(f, op.Op, whole)
}

// Interpret implements [interp.Op].
func (op ScatterOp) Interpret(f *interp.Frame) {
	whole := f.CopyArray(f.Array(op.Dest()))
	op.selection().region(f, whole).write(f, f.Array(op.Source()), whole)
	f.Set(op.Op, whole)
}

// setReshaped gives an op the elements of an array with other sizes, or poison if those are too many or too few,
// or its type does not allow them.
func setReshaped(f *interp.Frame, op *ir.Op, source *interp.Array, sizes []int64) {
	if !suits(sizes, op.Result()) || slices.ContainsFunc(sizes, shape.IsNegative) || shape.Product(sizes) != int64(len(source.Elements)) {
		f.SetPoison(op, "the tensor does not fit the shape of the result")
		return
	}
	f.Set(op, &interp.Array{Shape: sizes, Elements: source.Elements})
}

// Interpret implements [interp.Op].
func (op CastOp) Interpret(f *interp.Frame) {
	if !f.Poisoned(op.Op) {
		source := f.Array(op.Source())
		setReshaped(f, op.Op, source, source.Shape)
	}
}

// Interpret implements [interp.Op].
func (op BitcastOp) Interpret(f *interp.Frame) {
	if f.Poisoned(op.Op) {
		return
	}
	converted, elem := f.CopyArray(f.Array(op.Source())), ir.ElementOf(op.Result().Type())
	for i, element := range converted.Elements {
		converted.Elements[i] = f.Member(element, 0, elem)
	}
	setReshaped(f, op.Op, converted, converted.Shape)
}

// Interpret implements [interp.Op].
func (op ExpandShapeOp) Interpret(f *interp.Frame) {
	if f.Poisoned(op.Op) {
		return
	}
	source, sizes := f.Array(op.Src()), now(f, op.outputSizes())
	if setReshaped(f, op.Op, source, sizes); !slices.Equal(collapsedSizes(sizes, op.Reassociation()), source.Shape) {
		f.SetPoison(op.Op, "its groups of sizes do not make those of the source")
	}
}

// Interpret implements [interp.Op].
func (op CollapseShapeOp) Interpret(f *interp.Frame) {
	if !f.Poisoned(op.Op) {
		source := f.Array(op.Src())
		setReshaped(f, op.Op, source, collapsedSizes(source.Shape, op.Reassociation()))
	}
}

// Interpret implements [interp.Op].
func (op ReshapeOp) Interpret(f *interp.Frame) {
	var sizes []int64
	for _, size := range f.Array(op.Shape()).Elements {
		sizes = append(sizes, f.IntOf(size).Signed())
	}
	setReshaped(f, op.Op, f.Array(op.Source()), sizes)
}

// Interpret implements [interp.Op].
func (op DimOp) Interpret(f *interp.Frame) {
	if !f.Poisoned(op.Op) {
		shape.InterpretDim(f, op.Op, f.Array(op.Source()).Shape)
	}
}

// Interpret implements [interp.Op].
func (op RankOp) Interpret(f *interp.Frame) {
	if !f.Poisoned(op.Op) {
		f.Set(op.Op, interp.Index(int64(len(f.Array(op.Tensor()).Shape))))
	}
}
