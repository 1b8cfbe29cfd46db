package llvm

import (
	"slices"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
)

func row(lanes []interp.Value) *interp.Array {
	return &interp.Array{Shape: []int64{int64(len(lanes))}, Elements: lanes}
}

// needType refuses an op unless a type is the one that LLVM requires, which MLIR's verifier does not check.
func needType(f *interp.Frame, t, want ir.Type) {
	if t != want {
		f.Refuse("it has '%s' in place of '%s'", t, want)
	}
}

// setLanes gives an op a vector of some type, each of whose lanes a function gives.
func setLanes(f *interp.Frame, op *ir.Op, elem ir.Type, lane func(i int64) interp.Value) {
	t, _ := op.Result().Type().(ir.VectorType)
	needType(f, op.Result().Type(), t.WithElement(elem))
	result := f.NewVector(t, nil)
	for i := range result.Elements {
		result.Elements[i] = lane(int64(i))
	}
	f.Set(op, result)
}

// chosenLane returns the lane that an operand names. If there is none it makes the op's result poison.
func chosenLane(f *interp.Frame, op *ir.Op, position *ir.Value, a *interp.Array) (lane int64, ok bool) {
	x, isNumber := f.Value(position).(ir.IntegerAttr)
	if lane = count(x.Int()); !isNumber || lane < 0 || lane >= int64(len(a.Elements)) {
		f.SetPoison(op, "there is no such lane")
		return 0, false
	}
	return lane, true
}

// Interpret implements [interp.Op].
func (op ExtractElementOp) Interpret(f *interp.Frame) {
	a := f.Array(op.Vector())
	if lane, ok := chosenLane(f, op.Op, op.Position(), a); ok {
		f.Set(op.Op, a.Elements[lane])
	}
}

// Interpret implements [interp.Op].
func (op InsertElementOp) Interpret(f *interp.Frame) {
	a := f.CopyArray(f.Array(op.Vector()))
	if lane, ok := chosenLane(f, op.Op, op.Position(), a); ok {
		a.Elements[lane] = f.Value(op.Value())
		f.Set(op.Op, a)
	}
}

// Interpret implements [interp.Op].
func (op ShuffleVectorOp) Interpret(f *interp.Frame) {
	both := slices.Concat(f.Array(op.V1()).Elements, f.Array(op.V2()).Elements)
	setLanes(f, op.Op, op.ResultElement(), func(i int64) interp.Value {
		if lane := op.Mask()[i]; lane >= 0 && lane < int64(len(both)) {
			return both[lane]
		}
		return interp.Poison{Origin: op.Op, Reason: "its mask names no lane"}
	})
}

// Interpret implements [interp.Op].
func (op StepVectorOp) Interpret(f *interp.Frame) {
	setLanes(f, op.Op, op.ResultElement(), func(i int64) interp.Value { return ir.IntegerAttrOf(op.ResultElement(), i) })
}

// Interpret implements [interp.Op].
func (op ActiveLaneMaskOp) Interpret(f *interp.Frame) {
	if !f.Poisoned(op.Op) {
		active := f.Int(op.N()).BigUnsigned()
		active.Sub(active, f.Int(op.Base()).BigUnsigned())
		setLanes(f, op.Op, ir.I1, func(i int64) interp.Value {
			return ir.BoolAttrOf(active.Sign() > 0 && (!active.IsInt64() || i < active.Int64()))
		})
	}
}

// lanesOfPart returns the lanes of a vector that a shorter one has at some position.
func lanesOfPart(f *interp.Frame, whole *interp.Array, elem ir.Type, part ir.Type, position int64) []interp.Value {
	needType(f, part, ir.WithElement(part, elem))
	length := int64(len(f.NewVector(part.(ir.VectorType), nil).Elements))
	if position < 0 || position > int64(len(whole.Elements))-length {
		f.Refuse("its part is not inside its vector")
	}
	return whole.Elements[position : position+length]
}

// Interpret implements [interp.Op].
func (op VectorExtractOp) Interpret(f *interp.Frame) {
	f.Set(op.Op, row(lanesOfPart(f, f.Array(op.Srcvec()), laneOf(op.Srcvec().Type()), op.Result().Type(), op.Pos())))
}

// Interpret implements [interp.Op].
func (op VectorInsertOp) Interpret(f *interp.Frame) {
	whole := f.CopyArray(f.Array(op.Dstvec()))
	copy(lanesOfPart(f, whole, op.ResultElement(), op.Srcvec().Type(), op.Pos()), f.Array(op.Srcvec()).Elements)
	f.Set(op.Op, whole)
}

// Interpret implements [interp.Op].
func (op InterleaveOp) Interpret(f *interp.Frame) {
	sides := [...]*interp.Array{f.Array(op.Vec1()), f.Array(op.Vec2())}
	setLanes(f, op.Op, op.ResultElement(), func(i int64) interp.Value { return sides[i%2].Elements[i/2] })
}

// Interpret implements [interp.Op].
func (op DeinterleaveOp) Interpret(f *interp.Frame) {
	var sides [2][]interp.Value
	for i, lane := range f.Array(op.Vec()).Elements {
		sides[i%2] = append(sides[i%2], lane)
	}
	elem := laneOf(op.Vec().Type())
	t := StructOf(false, ir.VectorOf(elem, int64(len(sides[0]))), ir.VectorOf(elem, int64(len(sides[1]))))
	needType(f, op.Result().Type(), t)
	pair := f.NewAggregate(t, nil)
	for i, side := range sides {
		pair.Set(t.Offset(i), t.Fields()[i], row(side))
	}
	f.Set(op.Op, pair.Value(t))
}

// reduceLanes combines, in order, any value to start from and the lanes of the op's last operand.
func reduceLanes(f *interp.Frame, op *ir.Op, combiner *ir.OpDef) {
	last := len(op.Operands()) - 1
	terms := append(f.Values(op.Operands()[:last]), f.Array(op.Operand(last)).Elements...)
	result := terms[0]
	for _, term := range terms[1:] {
		result = f.Apply(combiner, op, result, term)
	}
	f.Set(op, result)
}

// Interpret implements [interp.Op].
func (op ReduceAddOp) Interpret(f *interp.Frame) { reduceLanes(f, op.Op, AddDef) }

// Interpret implements [interp.Op].
func (op ReduceMulOp) Interpret(f *interp.Frame) { reduceLanes(f, op.Op, MulDef) }

// Interpret implements [interp.Op].
func (op ReduceAndOp) Interpret(f *interp.Frame) { reduceLanes(f, op.Op, AndDef) }

// Interpret implements [interp.Op].
func (op ReduceOrOp) Interpret(f *interp.Frame) { reduceLanes(f, op.Op, OrDef) }

// Interpret implements [interp.Op].
func (op ReduceXOrOp) Interpret(f *interp.Frame) { reduceLanes(f, op.Op, XOrDef) }

// Interpret implements [interp.Op].
func (op ReduceSMinOp) Interpret(f *interp.Frame) { reduceLanes(f, op.Op, SMinDef) }

// Interpret implements [interp.Op].
func (op ReduceSMaxOp) Interpret(f *interp.Frame) { reduceLanes(f, op.Op, SMaxDef) }

// Interpret implements [interp.Op].
func (op ReduceUMinOp) Interpret(f *interp.Frame) { reduceLanes(f, op.Op, UMinDef) }

// Interpret implements [interp.Op].
func (op ReduceUMaxOp) Interpret(f *interp.Frame) { reduceLanes(f, op.Op, UMaxDef) }

// Interpret implements [interp.Op].
func (op ReduceFMinOp) Interpret(f *interp.Frame) { reduceLanes(f, op.Op, MinNumDef) }

// Interpret implements [interp.Op].
func (op ReduceFMaxOp) Interpret(f *interp.Frame) { reduceLanes(f, op.Op, MaxNumDef) }

// Interpret implements [interp.Op].
func (op ReduceFMinimumOp) Interpret(f *interp.Frame) { reduceLanes(f, op.Op, MinimumDef) }

// Interpret implements [interp.Op].
func (op ReduceFMaximumOp) Interpret(f *interp.Frame) { reduceLanes(f, op.Op, MaximumDef) }

// Interpret implements [interp.Op].
func (op ReduceFAddOp) Interpret(f *interp.Frame) { reduceLanes(f, op.Op, FAddDef) }

// Interpret implements [interp.Op].
func (op ReduceFMulOp) Interpret(f *interp.Frame) { reduceLanes(f, op.Op, FMulDef) }
