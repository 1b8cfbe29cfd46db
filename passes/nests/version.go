package nests

import (
	"slices"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes/depend"
)

// These bound what one test covers.
const mostNests, mostPairs = 16, 32

// version puts a loop, with those around it and after it, under a test of whether their arrays are apart. The
// first branch says that they are, with a memref.distinct_objects, and the second keeps the loops as they were.
func (s *shaper) version(loop scf.ForOp) bool {
	if loop.Block() == nil {
		return false
	}
	accesses, ok := accessesToTest(loop.Op)
	if !ok || isRare(loop.Op) {
		return false
	}
	first := loop.Op
	for outer := first.Parent(); outer.Def() == scf.ForDef; outer = outer.Parent() {
		more, ok := accessesToTest(outer)
		if !ok {
			break
		}
		first, accesses = outer, more
	}
	nests := []*ir.Op{first}
	var lifted []*ir.Op
	for op := first.Next(); len(nests) < mostNests && len(lifted) < mostOps && !op.Has(ir.Terminator); op = op.Next() {
		if more, ok := accessesToTest(op); ok && op.Def() == scf.ForDef && len(pairsToTest(slices.Concat(accesses, more))) <= mostPairs {
			nests, accesses = append(nests, op), append(accesses, more...)
		} else if isInert(op) && !op.UsesResultOf(nests) {
			lifted = append(lifted, op)
		} else {
			break
		}
	}
	pairs := pairsToTest(accesses)
	if len(pairs) == 0 || len(pairs) > mostPairs || slices.ContainsFunc(pairs, func(p depend.Pair) bool {
		return !p.IsTestable(first) || memref.Origin(p[0]) == memref.Origin(p[1])
	}) {
		return false
	}
	for _, op := range lifted {
		op.MoveBefore(first)
	}
	s.remarks.Addf(first.Loc(), "copied, for when its arrays do not overlap")
	s.branch(nests, pairs)
	return true
}

// isRare reports whether the test for some other loop has already put an op in its second branch.
func isRare(op *ir.Op) bool {
	const deepest = 16
	for range deepest {
		outer := op.Parent()
		if outer.Def() != scf.ForDef {
			return isMarked(outer, rareAttr) && op.Block().Region() != outer.Regions()[0]
		}
		op = outer
	}
	return true
}

// accessesToTest is not ok unless a test in front of the op would cover them all.
func accessesToTest(op *ir.Op) (_ []access, ok bool) {
	found, ok := surveyOf(op)
	changes := depend.ChangesIn(op)
	return found.accesses, ok && !slices.ContainsFunc(ir.TypesOf(op.Results()), ir.IsMemRef) &&
		!slices.ContainsFunc(found.accesses, func(a access) bool { return changes(a.Array()) })
}

func pairsToTest(accesses []access) (pairs []depend.Pair) {
	var all, written []*ir.Value
	for _, a := range accesses {
		if !slices.Contains(all, a.Array()) {
			all = append(all, a.Array())
		}
		if a.IsStore() && !slices.Contains(written, a.Array()) {
			written = append(written, a.Array())
		}
	}
	for _, x := range written {
		for _, y := range all {
			if pair := (depend.Pair{x, y}); x != y && len(pairs) <= mostPairs && memref.MayAlias(x, y) && !slices.ContainsFunc(pairs, pair.Equal) {
				pairs = append(pairs, pair)
			}
		}
	}
	return pairs
}

func (s *shaper) branch(nests []*ir.Op, pairs []depend.Pair) {
	var results, arrays []*ir.Value
	for _, op := range nests {
		results = append(results, op.Results()...)
	}
	for _, pair := range pairs {
		for _, array := range pair {
			if !slices.Contains(arrays, array) {
				arrays = append(arrays, array)
			}
		}
	}
	b := ir.BuilderBefore(nests[0])
	choice := scf.If(b, ir.TypesOf(results), depend.AreApart(b, pairs))
	mark(choice.Op, rareAttr)
	fast, slow := choice.ThenRegion().AddBlock(), choice.ElseRegion().AddBlock()
	b.AtEnd(slow)
	slowEnd := scf.Yield(b)
	for _, op := range nests {
		op.MoveBefore(slowEnd.Op)
	}
	for i, result := range results {
		for _, use := range slices.Collect(result.Uses()) {
			if !use.Op().IsWithin(choice.Op) {
				use.Set(choice.Results()[i])
			}
		}
	}
	slowEnd.AddOperands(results...)

	// Arrays that are only read may still overlap one another, which nothing in the copy can tell.
	b.AtEnd(fast)
	promise, fastEnd := memref.DistinctObjects(b, ir.TypesOf(arrays), arrays...), scf.Yield(b)
	s.cloner.Reset()
	for i, array := range arrays {
		s.cloner.Map(array, promise.Results()[i])
	}
	s.cloner.Body(fastEnd.Op, slow)
	for _, result := range results {
		fastEnd.AddOperands(s.cloner.Lookup(result))
	}
}
