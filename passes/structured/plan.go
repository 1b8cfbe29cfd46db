package structured

import (
	"slices"

	"github.com/ksc/ksc/dialects/linalg"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/tensor"
	"github.com/ksc/ksc/ir"
)

// plan decides which loops there are, and at what depth each operand is loaded and stored.
func (n *nest) plan() error {
	maps := n.op.IndexingMaps()
	for _, m := range maps {
		if slices.ContainsFunc(m.Results.Items(), hasBadDivisor) {
			return n.op.Errorf("cannot be lowered: a subscript has a divisor that is not a positive constant")
		}
	}
	counters := n.sizeLoops()
	n.operands = make([]access, len(maps))
	for i, m := range maps {
		a := &n.operands[i]
		a.array, a.element, a.loadAt, a.storeAt = n.op.Operand(i), n.op.Operand(i), never, never
		for _, e := range m.Results.Items() {
			a.subscripts = append(a.subscripts, e.Replace(counters, nil))
		}
	}
	if n.style == plainLoops {
		n.mergeLoops()
	}
	if n.planBands(); len(n.bands) > ir.MaxNesting {
		return n.op.Errorf("cannot be lowered: it has more than %d loops", ir.MaxNesting)
	}
	n.planAccesses(maps)
	return nil
}

func hasBadDivisor(e ir.AffineExpr) bool {
	if !e.IsBinary() {
		return false
	}
	divisor, isConstant := e.RHS().Constant()
	return e.Kind() > ir.AffineMul && (!isConstant || divisor < 1) || hasBadDivisor(e.LHS()) || hasBadDivisor(e.RHS())
}

// sizeLoops returns what stands for each counter in the subscripts, which is zero if the loop runs once.
func (n *nest) sizeLoops() (counters []ir.AffineExpr) {
	dimensions := n.op.LoopDimensions()
	n.loops, counters = make([]loop, len(dimensions)), make([]ir.AffineExpr, len(dimensions))
	for i, d := range dimensions {
		size := tensor.Size(&n.b, n.op.Operand(d.Operand), d.Index)
		if n.loops[i] = (loop{size: size.Value, static: size.Static}); size.Static != 1 {
			counters[i] = ir.DimExpr(i)
		}
		if n.style == affineLoops && size.Value != nil && !n.isSymbol(size.Value) {
			n.style = plainLoops // No affine loop can have that bound here.
		}
	}
	return counters
}

func (n *nest) planBands() {
	iterators := n.op.Iterators()
	for i := range n.loops {
		l := &n.loops[i]
		if l.static == 1 {
			continue
		}
		l.isParallel = n.style == parallelLoops && iterators[i] == linalg.Parallel
		if last := len(n.bands) - 1; l.isParallel && last >= 0 && n.bands[last][0].isParallel {
			n.bands[last] = append(n.bands[last], l)
		} else {
			n.bands = append(n.bands, []*loop{l})
		}
		l.depth = len(n.bands)
	}
}

// planAccesses moves a load out of loops only if no store in them can change its element, and
// a store only if no load in them can see that it is missing.
func (n *nest) planAccesses(maps []ir.AffineMap) {
	innermost, inputs := len(n.bands), len(n.op.Inputs())
	bodyReads, bodyWrites := n.op.BodyEffects()
	overlaps := func(operand, first, end int) bool {
		for i := first; i < end; i++ {
			other := n.operands[i].array
			if i != operand && ir.IsMemRef(other.Type()) && (i >= inputs || n.op.Reads(i)) && memref.MayAlias(n.operands[operand].array, other) {
				return true
			}
		}
		return false
	}
	for i := range n.operands {
		a := &n.operands[i]
		if i >= inputs {
			a.storeAt = innermost
		}
		if !ir.IsMemRef(a.array.Type()) || !n.op.Reads(i) {
			continue
		}
		if a.loadAt = n.leastDepth(a, maps[i], i >= inputs); a.loadAt < innermost && (bodyWrites || overlaps(i, inputs, len(n.operands))) {
			a.loadAt = innermost
		}
		if i >= inputs && !bodyReads && !overlaps(i, 0, inputs) {
			a.storeAt = a.loadAt
		}
	}
}

// leastDepth returns how far out an access could go if nothing else touched memory.
func (n *nest) leastDepth(a *access, m ir.AffineMap, isCarried bool) (depth int) {
	for _, e := range a.subscripts {
		depth = max(depth, n.depthOf(e))
	}
	// A counter alone is in bounds wherever it is known. Any other subscript need only be so if all loops run.
	isInBounds := linalg.IsProjectedPermutation(m)
	for _, l := range n.loops {
		if l.static == ir.Dynamic && !isInBounds || l.isParallel && isCarried {
			depth = max(depth, l.depth)
		}
	}
	return depth
}

func (n *nest) depthOf(e ir.AffineExpr) int {
	switch {
	case e.IsBinary():
		return max(n.depthOf(e.LHS()), n.depthOf(e.RHS()))
	case e.Kind() == ir.AffineDim:
		return n.loops[e.Position()].depth
	}
	return 0
}
