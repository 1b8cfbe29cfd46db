package scf

import "github.com/ksc/ksc/ir"

// IsGrid reports whether an op is a parallel loop that [Unnest] can take.
func IsGrid(op *ir.Op) bool {
	return op.Def() == ParallelDef || op.Def() == ForallDef && len(op.Results()) == 0
}

// Unnest moves the body of a parallel loop into a nest of one for loop for each counter, which it builds with b.
// It returns them from the outside in, with what replaces the results of op, which is the caller's to erase.
func Unnest(b *ir.Builder, op *ir.Op) (nest []ForOp, results []*ir.Value) {
	var ranges []Range
	if parallel, ok := ir.Is[ParallelOp](op); ok {
		ranges, results = parallel.Ranges(), ir.ValuesOf(parallel.InitVals())
	} else {
		ranges = ForallOp{op}.Ranges(b)
	}
	inside, carried, types := *b, results, ir.TypesOf(results)
	counters := make([]*ir.Value, len(ranges))
	for i, r := range ranges {
		loop := For(&inside, types, r.Lower, r.Upper, r.Step, carried...)
		if nest = append(nest, loop); i == 0 {
			results = loop.Results()
		} else {
			Yield(&inside, loop.Results()...)
		}
		inside.AtEnd(loop.Body().AddBlock(append([]ir.Type{ir.Index}, types...)...))
		counters[i], carried = inside.Block().Args()[0], inside.Block().Args()[1:]
	}
	yield, body := Yield(&inside), op.Regions()[0].Entry()
	terminator := body.Last()
	body.MergeBefore(yield.Op, counters...)
	if reduce, ok := ir.Is[ReduceOp](terminator); ok {
		yield.AddOperands(reduce.Expand(carried)...)
	}
	if terminator.Erase(); len(nest) == 0 {
		yield.Erase()
	}
	return nest, results
}
