package affine

import (
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
)

const undefined = "its map overflows, or divides by a number that is not positive"

// evaluate returns the results of a map, on which the op in hand depends.
func (a Application) evaluate(f *interp.Frame) []int64 {
	results, defined := a.Map.Eval(f.Indices(a.Operands))
	if !defined {
		f.Faultf("has no meaning: %s", undefined)
	}
	return results
}

// interpret runs an op that only computes a map, and picks one of the results if pick is set.
func (a Application) interpret(f *interp.Frame, op *ir.Op, pick func([]int64) int64) {
	if f.Poisoned(op) {
		return
	}
	results, defined := a.Map.Eval(f.Indices(a.Operands))
	if !defined {
		f.SetPoison(op, undefined)
		return
	}
	if pick != nil {
		results = []int64{pick(results)}
	}
	values := make([]interp.Value, len(results))
	for i, n := range results {
		values[i] = interp.Index(n)
	}
	f.Set(op, values...)
}

// Interpret implements [interp.Op].
func (op ApplyOp) Interpret(f *interp.Frame) {
	Application{op.Map(), op.Operands()}.interpret(f, op.Op, nil)
}

// Interpret implements [interp.Op].
func (op MinOp) Interpret(f *interp.Frame) {
	Application{op.Map(), op.Operands()}.interpret(f, op.Op, least)
}

// Interpret implements [interp.Op].
func (op MaxOp) Interpret(f *interp.Frame) {
	Application{op.Map(), op.Operands()}.interpret(f, op.Op, greatest)
}

// Interpret implements [interp.Op].
func (op LinearizeIndexOp) Interpret(f *interp.Frame) { op.Application().interpret(f, op.Op, nil) }

// Interpret implements [interp.Op].
func (op DelinearizeIndexOp) Interpret(f *interp.Frame) { op.Application().interpret(f, op.Op, nil) }

// Interpret implements [interp.Op].
func (op LoadOp) Interpret(f *interp.Frame) {
	address := f.Element(op.Memref(), Application{op.Map(), op.Indices()}.evaluate(f))
	f.Set(op.Op, f.Load(address, op.Result().Type()))
}

// Interpret implements [interp.Op].
func (op StoreOp) Interpret(f *interp.Frame) {
	address := f.Element(op.Memref(), Application{op.Map(), op.Indices()}.evaluate(f))
	f.Store(address, op.Value().Type(), f.Value(op.Value()))
}

// Interpret implements [interp.Op].
func (op VectorLoadOp) Interpret(f *interp.Frame) {
	view, blank := f.View(op.Memref()), f.NewVector(op.Result().Type().(ir.VectorType), nil)
	f.Set(op.Op, view.Gather(blank, nil, view.Block(Application{op.Map(), op.Indices()}.evaluate(f), blank.Shape)))
}

// Interpret implements [interp.Op].
func (op VectorStoreOp) Interpret(f *interp.Frame) {
	view, value := f.View(op.Memref()), f.Array(op.Value())
	view.Scatter(value, nil, view.Block(Application{op.Map(), op.Indices()}.evaluate(f), value.Shape))
}

// Interpret implements [interp.Op].
func (PrefetchOp) Interpret(*interp.Frame) {}

func rangeOf(f *interp.Frame, lower, upper Application, step int64) interp.Range {
	return interp.IndexRange(greatest(lower.evaluate(f)), least(upper.evaluate(f)), step)
}

// Interpret implements [interp.Op].
func (op ForOp) Interpret(f *interp.Frame) {
	bounds := Applications(op.Op)
	f.Loop(op.Op, rangeOf(f, bounds[0], bounds[1], op.Step()), op.Inits())
}

// Interpret implements [interp.Op].
func (op IfOp) Interpret(f *interp.Frame) {
	contains, defined := op.Condition().Contains(f.Indices(op.Point()))
	if !defined {
		f.Faultf("has no meaning: %s", undefined)
	}
	chosen := op.ElseRegion()
	if contains {
		chosen = op.ThenRegion()
	}
	f.Set(op.Op, f.Run(chosen)...)
}

// Interpret implements [interp.Op]. It takes the points in order.
func (op ParallelOp) Interpret(f *interp.Frame) {
	lower, upper := op.Bounds()
	ranges, results := make([]interp.Range, len(lower)), make([]interp.Value, len(op.Results()))
	for i := range ranges {
		ranges[i] = rangeOf(f, lower[i], upper[i], op.Step(i))
	}
	for i, result := range op.Results() {
		identity := op.Reduction(i).Identity(result.Type())
		if results[i] = identity; identity == nil {
			f.Refuse("reduction %d has no value to start from", i)
		}
	}
	f.Grid(ranges, func(point []interp.Value) {
		for i, v := range f.Run(op.Body(), point...) {
			results[i] = f.Apply(op.Reduction(i).Combiner(), op.Op, results[i], v)
		}
	})
	f.Set(op.Op, results...)
}
