package vector

import (
	"slices"

	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
	"github.com/ksc/ksc/ir/lists"
)

// combiner returns a function that combines two elements of the result of an op.
func combiner(f *interp.Frame, op *ir.Op, kind Kind) func(x, y interp.Value) interp.Value {
	def := kind.Def(op.ResultElement())
	if def == nil {
		f.Refuse("'%s' does not apply to '%s'", kind, op.ResultElement())
	}
	return func(x, y interp.Value) interp.Value {
		f.Spend(1)
		return f.Apply(def, op, x, y)
	}
}

// Interpret implements [interp.Op].
func (op ReductionOp) Interpret(f *interp.Frame) {
	combine, mask := combiner(f, op.Op, op.Kind()), optionalArray(f, MaskAround(op.Op))
	var result interp.Value = op.Kind().Start(op.ResultElement())
	if op.Acc() != nil {
		result = f.Value(op.Acc())
	}
	for lane, element := range lanesOf(f, op.Vector()) {
		if f.IsOn(mask, int64(lane)) {
			result = combine(result, element)
		}
	}
	f.Set(op.Op, result)
}

// stridesAlong returns how many lanes a step of each of some iterators moves, in a vector whose dimensions run along dims.
func stridesAlong(iterators int, dims []int, v *ir.Value) []int64 {
	strides := make([]int64, iterators)
	for i, stride := range interp.RowMajor(ShapeOf(v)) {
		strides[dims[i]] = stride
	}
	return strides
}

// Interpret implements [interp.Op].
func (op MultiReductionOp) Interpret(f *interp.Frame) {
	if op.IsIdentity() {
		f.Set(op.Op, f.Array(op.Source()))
		return
	}
	combine, mask := combiner(f, op.Op, op.Kind()), optionalArray(f, MaskAround(op.Op))
	source, results := f.Array(op.Source()), slices.Clone(lanesOf(f, op.Acc()))
	kept, reduced := op.Dims()
	order := slices.Concat(reduced, kept)
	strides := lists.Pick(interp.RowMajor(source.Shape), order)
	for n, point := range ir.Points(lists.Pick(source.Shape, order)) {
		if lane, result := interp.Offset(strides, point), &results[n%int64(len(results))]; f.IsOn(mask, lane) {
			*result = combine(*result, source.Elements[lane])
		}
	}
	setLanes(f, op.Op, results)
}

// Interpret implements [interp.Op]. As in MLIR, an inclusive scan does not use its initial value.
func (op ScanOp) Interpret(f *interp.Frame) {
	combine, source := combiner(f, op.Op, op.Kind()), f.Array(op.Source())
	dest, running := f.CopyArray(source), f.CopyArray(f.Array(op.InitialValue()))
	d, rank := int(op.ReductionDim()), len(source.Shape)
	strides, step := stridesAlong(rank, slices.Delete(lastDims(rank, rank), d, d+1), op.InitialValue()), interp.RowMajor(source.Shape)[d]
	for lane, point := range ir.Points(source.Shape) {
		last := &running.Elements[interp.Offset(strides, point)]
		switch {
		case op.Inclusive() && point[d] == 0:
			*last = source.Elements[lane]
		case op.Inclusive():
			*last = combine(*last, source.Elements[lane])
		case point[d] > 0:
			*last = combine(*last, source.Elements[lane-step])
		}
		dest.Elements[lane] = *last
	}
	f.Set(op.Op, dest, running)
}

// Interpret implements [interp.Op].
func (op OuterProductOp) Interpret(f *interp.Frame) {
	multiply, mask, acc := combiner(f, op.Op, Mul), optionalArray(f, MaskAround(op.Op)), optionalArray(f, op.Acc())
	lhs, rhs, result := lanesOf(f, op.LHS()), lanesOf(f, op.RHS()), f.NewVector(TypeOf(op.Result()), nil)
	for lane := range result.Elements {
		switch x, y, element := lhs[lane/len(rhs)], rhs[lane%len(rhs)], &result.Elements[lane]; {
		case acc == nil:
			*element = multiply(x, y)
		case !f.IsOn(mask, int64(lane)):
			*element = acc.Elements[lane]
		case op.IsFused():
			*element = f.Apply(math.FmaDef, op.Op, x, y, acc.Elements[lane])
		default:
			*element = combiner(f, op.Op, op.Kind())(multiply(x, y), acc.Elements[lane])
		}
	}
	f.Set(op.Op, result)
}

// Interpret implements [interp.Op].
func (op ContractOp) Interpret(f *interp.Frame) {
	multiply, combine, mask := combiner(f, op.Op, Mul), combiner(f, op.Op, op.Kind()), optionalArray(f, MaskAround(op.Op))
	lhs, rhs, acc := op.widened(f, op.LHS()), op.widened(f, op.RHS()), lanesOf(f, op.Acc())
	results, isLast := slices.Clone(acc), op.AddsAccumulatorLast()
	if isLast {
		results = slices.Repeat([]interp.Value{Add.Start(op.ResultElement())}, len(acc))
	}
	c := op.Contraction()
	along := func(dims []int, v *ir.Value) []int64 { return stridesAlong(len(c.Iterators), dims, v) }
	inLHS, inRHS, inResult := along(c.LHS, op.LHS()), along(c.RHS, op.RHS()), along(c.Acc, op.Acc())
	for lane, point := range ir.Points(op.Bounds()) {
		if result := &results[interp.Offset(inResult, point)]; f.IsOn(mask, lane) {
			*result = combine(*result, multiply(lhs[interp.Offset(inLHS, point)], rhs[interp.Offset(inRHS, point)]))
		}
	}
	if isLast {
		for i := range results {
			results[i] = combine(results[i], acc[i])
		}
	}
	setLanes(f, op.Op, results)
}

// widened returns the elements of an operand in the type of the result.
func (op ContractOp) widened(f *interp.Frame, v *ir.Value) []interp.Value {
	cast, ok := op.Promotion()
	if !ok {
		f.Refuse("the elements of its operands do not extend to '%s'", op.ResultElement())
	}
	if cast == nil {
		return lanesOf(f, v)
	}
	return lists.Map(lanesOf(f, v), func(x interp.Value) interp.Value { return f.Apply(cast, op.Op, x) })
}
