package vector

import (
	"slices"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
	"github.com/ksc/ksc/ir/lists"
)

// rearranger is an op that only picks elements of its operands, in a way that its attributes fix.
// That is the one statement of its meaning, for the interpreter and for constant folding.
type rearranger interface {
	// origins returns a function that says, for a point of the result, which lane of which operand is there.
	// The lane is [PoisonIndex] if none is.
	origins() func(point []int64) (operand int, lane int64)
}

// laneAt returns a function that gives the lane at a point of a vector.
func laneAt(v *ir.Value) func(point []int64) int64 {
	strides := interp.RowMajor(ShapeOf(v))
	return func(point []int64) int64 { return interp.Offset(strides, point) }
}

// walking returns the origins of an op that starts from a lane of its operand, and goes some strides along it.
func walking(start int64, strides []int64) func([]int64) (int, int64) {
	return func(point []int64) (int, int64) { return 0, start + interp.Offset(strides, point) }
}

func (op BroadcastOp) origins() func([]int64) (int, int64) {
	from, strides := ShapeOf(op.Source()), make([]int64, len(ShapeOf(op.Result())))
	for i, stride := range interp.RowMajor(from) {
		if from[i] > 1 {
			strides[len(strides)-len(from)+i] = stride
		}
	}
	return walking(0, strides)
}

func (op ShapeCastOp) origins() func([]int64) (int, int64) {
	return walking(0, interp.RowMajor(ShapeOf(op.Result())))
}

func (op TransposeOp) origins() func([]int64) (int, int64) {
	return walking(0, lists.Pick(interp.RowMajor(ShapeOf(op.Vector())), op.Permutation()))
}

func (op ExtractStridedSliceOp) origins() func([]int64) (int, int64) {
	return walking(laneAt(op.Source())(op.Origin()), interp.RowMajor(ShapeOf(op.Source())))
}

func (op InsertStridedSliceOp) origins() func([]int64) (int, int64) {
	origin, shape, inDest := op.Origin(), ShapeOf(op.ValueToStore()), laneAt(op.Dest())
	shape = append(slices.Repeat([]int64{1}, len(origin)-len(shape)), shape...)
	return func(point []int64) (operand int, lane int64) {
		for i, size := range shape {
			within := point[i] - origin[i]
			if within < 0 || within >= size {
				return 1, inDest(point)
			}
			lane = lane*size + within
		}
		return 0, lane
	}
}

func (op ShuffleOp) origins() func([]int64) (int, int64) {
	strides, first := interp.RowMajor(ShapeOf(op.Result())), leadingSize(op.V1())
	return func(point []int64) (operand int, lane int64) {
		switch index := op.Mask()[point[0]]; {
		case index == PoisonIndex:
			return 0, PoisonIndex
		case index < first:
			return 0, index*strides[0] + interp.Offset(strides, point[1:])
		default:
			return 1, (index-first)*strides[0] + interp.Offset(strides, point[1:])
		}
	}
}

// leadingSize returns the size of the first dimension, which is one if there is none.
func leadingSize(v *ir.Value) int64 {
	if shape := ShapeOf(v); len(shape) > 0 {
		return shape[0]
	}
	return 1
}

func (op InterleaveOp) origins() func([]int64) (int, int64) {
	inResult := laneAt(op.Result())
	return func(point []int64) (int, int64) { return int(inResult(point) % 2), inResult(point) / 2 }
}

func (op FromElementsOp) origins() func([]int64) (int, int64) {
	inResult := laneAt(op.Result())
	return func(point []int64) (int, int64) { return int(inResult(point)), 0 }
}

// lanesOf returns the elements of a vector, or a scalar as the only one.
func lanesOf(f *interp.Frame, v *ir.Value) []interp.Value {
	if ir.IsA[ir.VectorType](v.Type()) {
		return f.Array(v).Elements
	}
	return []interp.Value{f.Value(v)}
}

// setLanes undoes lanesOf, for the result of an op.
func setLanes(f *interp.Frame, op *ir.Op, lanes []interp.Value) {
	if t, ok := op.Result().Type().(ir.VectorType); ok {
		f.Set(op, &interp.Array{Shape: t.Shape.Items(), Elements: lanes})
	} else {
		f.Set(op, lanes[0])
	}
}

// generate gives an op a vector, each of whose elements a function gives.
func generate(f *interp.Frame, op *ir.Op, element func(point []int64) interp.Value) {
	result := f.NewVector(TypeOf(op.Result()), nil)
	for lane, point := range ir.Points(result.Shape) {
		result.Elements[lane] = element(point)
	}
	f.Set(op, result)
}

func rearrange(f *interp.Frame, op *ir.Op) {
	operands := lists.Map(ir.ValuesOf(op.Operands()), func(v *ir.Value) []interp.Value { return lanesOf(f, v) })
	origin := op.Typed().(rearranger).origins()
	generate(f, op, func(point []int64) interp.Value {
		if operand, lane := origin(point); lane != PoisonIndex {
			return operands[operand][lane]
		}
		return interp.Poison{Origin: op, Reason: "its mask names no lane"}
	})
}

// Interpret implements [interp.Op].
func (op BroadcastOp) Interpret(f *interp.Frame) { rearrange(f, op.Op) }

// Interpret implements [interp.Op].
func (op ShapeCastOp) Interpret(f *interp.Frame) { rearrange(f, op.Op) }

// Interpret implements [interp.Op].
func (op TransposeOp) Interpret(f *interp.Frame) { rearrange(f, op.Op) }

// Interpret implements [interp.Op].
func (op ExtractStridedSliceOp) Interpret(f *interp.Frame) { rearrange(f, op.Op) }

// Interpret implements [interp.Op].
func (op InsertStridedSliceOp) Interpret(f *interp.Frame) { rearrange(f, op.Op) }

// Interpret implements [interp.Op].
func (op ShuffleOp) Interpret(f *interp.Frame) { rearrange(f, op.Op) }

// Interpret implements [interp.Op].
func (op InterleaveOp) Interpret(f *interp.Frame) { rearrange(f, op.Op) }

// Interpret implements [interp.Op].
func (op FromElementsOp) Interpret(f *interp.Frame) { rearrange(f, op.Op) }

// Interpret implements [interp.Op].
func (op ToElementsOp) Interpret(f *interp.Frame) { f.Set(op.Op, lanesOf(f, op.Source())...) }

// Interpret implements [interp.Op].
func (op DeinterleaveOp) Interpret(f *interp.Frame) {
	t := TypeOf(op.Res1())
	sides := [...]*interp.Array{f.NewVector(t, nil), f.NewVector(t, nil)}
	for i, lane := range lanesOf(f, op.Source()) {
		sides[i%2].Elements[i/2] = lane
	}
	f.Set(op.Op, sides[0], sides[1])
}

// Interpret implements [interp.Op].
func (op BitcastOp) Interpret(f *interp.Frame) {
	f.Set(op.Op, f.Reinterpret(f.Value(op.Source()), op.Source().Type(), op.Result().Type()))
}

// Interpret implements [interp.Op].
func (op StepOp) Interpret(f *interp.Frame) {
	generate(f, op.Op, func(point []int64) interp.Value { return interp.Index(point[0]) })
}

// span returns the lanes at a position of a shape, or false if it is not static and in bounds.
func span(shape []int64, position []memref.Extent) (first, end int64, ok bool) {
	end = 1
	for i, size := range shape {
		if first, end = first*size, end*size; i >= len(position) {
			continue
		}
		if position[i].Static < 0 || position[i].Static >= size {
			return 0, 0, false
		}
		first += position[i].Static
		end = first + 1
	}
	return first, end, true
}

// lanesAt returns the lanes of an array at a position. If there are none it makes the op's result poison.
func lanesAt(f *interp.Frame, op *ir.Op, a *interp.Array, position []memref.Extent) []interp.Value {
	for i, e := range position {
		if e.Value == nil {
			continue
		}
		if index, isDefined := f.Value(e.Value).(ir.IntegerAttr); isDefined {
			position[i] = memref.Known(index.Int().Signed())
		}
	}
	first, end, ok := span(a.Shape, position)
	if !ok {
		f.SetPoison(op, "its position is out of bounds or not defined")
		return nil
	}
	return a.Elements[first:end]
}

// Interpret implements [interp.Op].
func (op ExtractOp) Interpret(f *interp.Frame) {
	if lanes := lanesAt(f, op.Op, f.Array(op.Source()), op.Position()); lanes != nil {
		setLanes(f, op.Op, lanes)
	}
}

// Interpret implements [interp.Op].
func (op InsertOp) Interpret(f *interp.Frame) {
	result := f.CopyArray(f.Array(op.Dest()))
	if lanes := lanesAt(f, op.Op, result, op.Position()); lanes != nil {
		copy(lanes, lanesOf(f, op.ValueToStore()))
		f.Set(op.Op, result)
	}
}

// isBelow reports whether a mask with some bounds is true at a point. One of rank 0 has a bound too.
func isBelow(point, bounds []int64) bool {
	for i, bound := range bounds {
		if bound <= 0 || i < len(point) && point[i] >= bound {
			return false
		}
	}
	return true
}

func generateMask(f *interp.Frame, op *ir.Op, bounds []int64) {
	generate(f, op, func(point []int64) interp.Value { return ir.BoolAttrOf(isBelow(point, bounds)) })
}

// Interpret implements [interp.Op].
func (op ConstantMaskOp) Interpret(f *interp.Frame) { generateMask(f, op.Op, op.MaskDimSizes()) }

// Interpret implements [interp.Op].
func (op CreateMaskOp) Interpret(f *interp.Frame) {
	if !f.Poisoned(op.Op) {
		generateMask(f, op.Op, f.Indices(op.Bounds()))
	}
}

// optionalArray returns a vector, or nil for none.
func optionalArray(f *interp.Frame, v *ir.Value) *interp.Array {
	if v == nil {
		return nil
	}
	return f.Array(v)
}

// Interpret implements [interp.Op]. The op inside heeds the mask and the passthru itself.
func (op MaskOp) Interpret(f *interp.Frame) {
	results := f.Run(op.MaskRegion())
	if op.Masked() == nil && op.Passthru() != nil {
		mask, chosen, yielded := f.Array(op.Mask()), f.CopyArray(f.Array(op.Passthru())), f.Array(op.yielded()[0])
		for lane, element := range yielded.Elements {
			if f.IsOn(mask, int64(lane)) {
				chosen.Elements[lane] = element
			}
		}
		results[0] = chosen
	}
	f.Set(op.Op, results...)
}

// Interpret implements [interp.Op].
func (op YieldOp) Interpret(f *interp.Frame) {
	if MaskAround(op.Op) == nil {
		f.Refuse("it is inside '%s'", op.Parent().Name())
	}
}
