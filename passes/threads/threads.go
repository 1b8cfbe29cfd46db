// Package threads chooses the loops that are worth several threads.
//
// Such a loop goes inside a threads.share and takes its bounds from that. It stays in its function, where later
// passes know as much of its arrays as before, and there is one copy of it: if it proves to be short, or its arrays
// overlap, the caller runs all of it as one chunk.
//
// Start at [Callees.Loops]. legal.go decides whether a loop may be shared, work.go and width.go whether that
// pays, and share.go rewrites it.
package threads

import (
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/depend"
)

// Loops returns the pass that shares among threads the outermost loops that are long enough and whose iterations are
// independent. It leaves every scf.parallel and scf.forall as a nest of scf.for.
func (c *Callees) Loops(machine passes.Machine, remarks *passes.Remarks) *passes.Pass {
	return passes.BodyPass("thread-loops", "share long loops among threads", func(p *planner, body *ir.Region) {
		p.callees, p.remarks, p.quantum = c, remarks, quantumOf(machine)
		p.run(body)
	})
}

type planner struct {
	callees *Callees
	remarks *passes.Remarks
	quantum int64
	// promised has each loop that was a dimension of a parallel one, with the dimensions from it inwards.
	promised map[*ir.Op][]scf.ForOp
	grids    []*ir.Op // The outermost loop of each.
	verdicts map[*ir.Op]string
}

func (p *planner) run(body *ir.Region) {
	arena := body.Arena()
	if !arena.MayHoldOp(scf.ForDef, scf.ParallelDef, scf.ForallDef) {
		return
	}
	p.promised, p.grids, p.verdicts = nil, nil, nil
	if arena.MayHoldOp(scf.ParallelDef, scf.ForallDef) {
		p.unnest(body)
	}
	if p.grids == nil && !arena.MayHoldOp(memref.LoadDef, memref.StoreDef) {
		return
	}
	var top loop
	top.survey(body, 0, p.callees) // Only the work inside loops counts.
	p.chooseAmong(top.inner, 0)
	for _, grid := range p.grids {
		switch verdict, isJudged := p.verdicts[grid]; {
		case !isJudged:
			p.remarks.Addf(grid.Loc(), "no threads: %s", p.whyUnjudged(grid))
		case verdict != "":
			p.remarks.Addf(grid.Loc(), "no threads: the loop %s", verdict)
		}
	}
}

func (p *planner) unnest(body *ir.Region) {
	var found []*ir.Op
	body.Walk(func(op *ir.Op) {
		if scf.IsGrid(op) {
			found = append(found, op)
		}
	})
	if found != nil {
		p.promised, p.verdicts = map[*ir.Op][]scf.ForOp{}, map[*ir.Op]string{}
	}
	for _, op := range found {
		b := ir.BuilderBefore(op)
		nest, results := scf.Unnest(b, op)
		for i, dimension := range nest {
			p.promised[dimension.Op] = nest[i:]
		}
		if op.ReplaceWith(results...); len(nest) > 0 {
			p.grids = append(p.grids, nest[0].Op)
		}
	}
}

const (
	// deepest bounds how many loops may be around one that gets threads, and so how often an op is looked at.
	deepest = 8
	// fewTrips is too few for a machine with many cores, so a loop further in is preferred.
	fewTrips = 4
	isShort  = "has too little work"
)

// chooseAmong reports whether any of some loops, or one inside them, got threads.
func (p *planner) chooseAmong(loops []*loop, depth int) (found bool) {
	for i, l := range loops {
		l.isShared = depth < deepest && l.mayGain(p.quantum) && !depend.IsTiny(l.Op) && p.choose(l, loops[:i], depth)
		found = found || l.isShared
	}
	return found
}

func (p *planner) choose(l *loop, earlier []*loop, depth int) bool {
	dimensions := p.dimensionsOf(l)
	count, isKnown := pointsOf(dimensions)
	isFew := isKnown && count < fewTrips
	if isFew && p.chooseAmong(l.inner, depth+1) {
		p.judge(l.Op, "")
		return true
	}
	obstacle := p.try(l, earlier, dimensions, depth)
	found := obstacle == "" || !isFew && p.chooseAmong(l.inner, depth+1)
	if found && len(p.promised[l.Op]) > 1 && p.isShared(p.promised[l.Op][1].Op) {
		obstacle = ""
	}
	p.judge(l.Op, obstacle)
	return found
}

// try gives a loop threads, or says why not, in words that complete "The loop ...".
func (p *planner) try(l *loop, earlier []*loop, dimensions []scf.ForOp, depth int) (obstacle string) {
	isPromised := p.promised[l.Op] != nil
	if count, isKnown := pointsOf(dimensions); isKnown && count < 2 {
		return "has only one point"
	}
	if t := l.Counter().Type(); t != ir.Index && t != ir.I64 && t != ir.I32 {
		return "has a counter of an unusual type"
	}
	if !isPromised && l.isLikelyShort(depth) {
		return isShort
	}
	reductions, obstacle := reductionsOf(l.ForOp)
	if obstacle != "" {
		return obstacle
	}
	var apart []depend.Pair
	if obstacle = "is not parallel"; isPromised {
		obstacle = obstacleIn(l.ForOp, p.callees)
	}
	if obstacle != "" {
		verdict := depend.AnalyzeLoop(l.ForOp)
		if verdict.Obstacle != nil || isPromised && len(dimensions) > 1 {
			return obstacle
		}
		apart = verdict.Apart
	}
	width := widthOf(l, earlier, p.quantum)
	if width == nil {
		return isShort
	}
	switch {
	case len(apart) > 0:
		p.remarks.Addf(l.Loc(), "shared among threads, if it proves long enough and its arrays do not overlap")
	case width.Constant() == nil:
		p.remarks.Addf(l.Loc(), "shared among threads, if it proves long enough")
	default:
		p.remarks.Addf(l.Loc(), "shared among threads")
	}
	share(dimensions, l.grain(), width, apart, reductions)
	return ""
}

// dimensionsOf returns the loops, from l inwards, whose points are cut up as one range.
func (p *planner) dimensionsOf(l *loop) []scf.ForOp {
	grid := p.promised[l.Op]
	switch {
	case len(grid) <= 1:
		return []scf.ForOp{l.ForOp}
	case l.hasVectors && len(l.below(len(grid)-1).inner) > 0: // As with tiles, a point is worth a division.
		return grid
	}
	// The vectoriser is still to come, and needs the last dimension as a loop of its own.
	const plenty = 64
	taken := 1
	for count, isKnown := pointsOf(grid[:1]); isKnown && count < plenty && taken < len(grid)-1; {
		taken++
		count, isKnown = pointsOf(grid[:taken])
	}
	return grid[:taken]
}

// pointsOf returns how often the innermost of a nest of loops runs its body.
func pointsOf(nest []scf.ForOp) (count float64, isKnown bool) {
	count = 1
	for _, l := range nest {
		trips, ok := l.Trips()
		if !ok {
			return 0, false
		}
		count *= float64(trips)
	}
	return count, true
}

// judge notes why a parallel loop has no threads, or with "", that it or a part of it has them.
func (p *planner) judge(op *ir.Op, obstacle string) {
	if p.promised[op] != nil {
		p.verdicts[op] = obstacle
	}
}

func (p *planner) isShared(op *ir.Op) bool {
	verdict, isJudged := p.verdicts[op]
	return isJudged && verdict == ""
}

func (p *planner) whyUnjudged(grid *ir.Op) string {
	if p.remarks != nil && isInShare(grid) {
		return "a loop around this one has them"
	}
	return "the loop " + isShort
}
