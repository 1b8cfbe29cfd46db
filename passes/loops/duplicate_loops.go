package loops

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes/scalar"
)

// The most iterations of a cycle that is unrolled, the most ops in all its copies, and in those of all a function's cycles.
const mostPeeled, mostPeeledOps, mostGrowth = 16, 400, 2000

// unrollCycles puts a copy for each iteration in front of every short innermost cycle. Folding then finds that the cycle is never reached.
func (c *copier) unrollCycles(body *ir.Region) (changed bool) {
	var counted []counter
	for block := body.Entry().Next(); block != nil; block = block.Next() {
		if k, ok := counterOf(block); ok {
			counted = append(counted, k)
		}
	}
	if len(counted) == 0 {
		return false
	}
	c.nest.find(body)
	members := map[*naturalLoop][]*ir.Block{}
	hasInner := map[*naturalLoop]bool{}
	for _, block := range c.nest.dominance.Preorder() {
		if loop := c.nest.innermost[block.ID()]; loop != nil {
			members[loop], hasInner[loop.parent] = append(members[loop], block), true
		}
	}
	counted = slices.DeleteFunc(counted, func(k counter) bool {
		loop := c.nest.innermost[k.header.ID()]
		return loop == nil || loop.header != k.header || hasInner[loop] || c.nest.entrance(loop) != k.entrance ||
			!c.nest.dominance.Dominates(k.test, k.latch) || !slices.Contains(members[loop], k.test) || slices.Contains(members[loop], k.exit)
	})
	growth := 0
	for _, k := range counted {
		blocks := members[c.nest.innermost[k.header.ID()]]
		size, ok := canCopy(blocks, min(mostPeeledOps, mostGrowth-growth)/k.tests)
		if !ok {
			continue
		}
		growth, changed = growth+size*k.tests, true
		spillEscapes(blocks)
		for range k.tests {
			// The way in is looked up afresh, since it may be from the copy of another cycle.
			entrances := slices.DeleteFunc(slices.Collect(k.header.Predecessors()), func(e *ir.Edge) bool { return slices.Contains(blocks, e.Op().Block()) })
			c.copyFor(entrances[0], blocks)
			for _, other := range entrances[1:] {
				other.Redirect(c.copies[0], ir.ValuesOf(other.Args())...)
			}
		}
	}
	return changed
}

// A counter is an argument of a cycle's header that goes by constants from start to end.
type counter struct {
	header, latch, test, exit *ir.Block
	entrance                  *ir.Edge
	tests                     int // How often the end is tested for.
}

func counterOf(header *ir.Block) (k counter, ok bool) {
	var edges [2]*ir.Edge
	count := 0
	for e := range header.Predecessors() {
		if count++; count > len(edges) {
			return k, false
		}
		edges[count-1] = e
	}
	for i := 0; i < len(header.Args()) && count == len(edges); i++ {
		entrance, back := edges[0], edges[1]
		if entrance.Args()[i].Value().Constant() == nil {
			entrance, back = back, entrance
		}
		arg, next := header.Args()[i], back.Args()[i].Value()
		start, ok := entrance.Args()[i].Value().IntConstant()
		add := next.Op()
		if !ok || add == nil || add.Def() != arith.AddIDef && add.Def() != arith.SubIDef || add.Operand(0) != arg {
			continue
		}
		step, ok := add.Operand(1).IntConstant()
		if !ok {
			continue
		}
		if add.Def() == arith.SubIDef {
			step = step.Neg()
		}
		k = counter{header: header, latch: back.Op().Block(), entrance: entrance}
		if k.endsAt(k.latch, next, start.Add(step), step) || k.endsAt(header, arg, start, step) {
			return k, true
		}
	}
	return k, false
}

// endsAt reports whether a block branches on a comparison of v that soon changes its outcome.
func (k *counter) endsAt(block *ir.Block, v *ir.Value, first, step ir.Int) bool {
	branch := block.Last()
	if !scalar.IsTwoWay(branch) {
		return false
	}
	compare, ok := ir.DefinedBy[arith.CmpIOp](branch.Operand(0))
	if !ok || compare.LHS() != v {
		return false
	}
	bound, ok := compare.RHS().IntConstant()
	if !ok {
		return false
	}
	goesOn, n := compare.Predicate().Holds(first, bound), first
	for k.tests = 1; compare.Predicate().Holds(n, bound) == goesOn; k.tests, n = k.tests+1, n.Add(step) {
		if k.tests > mostPeeled {
			return false
		}
	}
	if k.test, k.exit = block, branch.Successors()[0].Target(); goesOn {
		k.exit = branch.Successors()[1].Target()
	}
	return true
}
