package vectorize

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes/ranges"
)

// A shape says how a value differs from lane to lane.
type shape uint8

const (
	uniform shape = iota // It is the same in all.
	derived              // It is an integer that comes from the counter alone, and so can be had for any lane as a scalar.
	varying
	partial // It is part of a reduction, and so means nothing until the lanes are combined.
	serial  // It depends on the iteration before, and so is computed for one lane after another.
)

type fact struct {
	id    int32
	shape shape
	depth uint8 // Of a derived value: how many ops it is from the counter.
	lane  int16 // Of a partial value, among those that the loop carries.
	// A serial value that has a base is that plus a term which is not serial.
	base *ir.Value

	// A vector of the value has lanes of some width, and its users need so many bits of them, which may be none.
	width, needed uint8
	span          ranges.Span
	ready         cost // How long after the start of its iteration.
}

// inferShapes sweeps the body until the values that inner loops carry have settled.
func (p *plan) inferShapes(isReduction func(carried) bool) bool {
	p.forget()
	if p.loop.Op != nil {
		p.ownFact(p.loop.Counter()).shape = derived
	}
	for lane, c := range p.carried {
		switch f := p.ownFact(c.arg); {
		case widthOf(c.arg.Type()) == 0:
			return p.refuse("carries a value that has no lanes")
		case c.isInduction:
			f.shape = varying
		case isReduction(c):
			f.shape, f.lane = partial, int16(lane)
		default:
			f.shape = serial
		}
		p.carried[lane].reduction, p.carried[lane].isCount = nil, false
	}
	for p.needsSweep = true; p.needsSweep; {
		p.findings = findings{accesses: p.accesses[:0], guarded: p.guarded[:0], steps: p.steps[:0]}
		if _, ok := p.sweep(p.body, place{}); !ok {
			return false
		}
	}
	for _, c := range p.carried {
		arg, next := p.factOf(c.arg), p.factOf(c.next)
		if isPartial := arg.shape == partial; isPartial != (next.shape == partial) || isPartial && (next.lane != arg.lane || c.reduction == nil) {
			return p.refuse(usesEarlierIteration)
		}
	}
	return true
}

const usesEarlierIteration = "needs the result of the iteration before"

// A place says what is around an op.
type place struct{ isMasked, isInLoop bool }

// sweep gives shapes to the values of a block, and reports whether that must not run unless some lane takes it.
func (p *plan) sweep(block *ir.Block, at place) (needsLane, ok bool) {
	for op := block.First(); op != block.Last(); op = op.Next() {
		needs := true
		if len(p.facts)+len(op.Operands())+len(op.Results()) > mostValues {
			return false, p.refuse("is too long")
		}
		if a, isAccess := memref.AccessOf(op); isAccess {
			needs, ok = p.admitsAccess(a, at)
		} else if choice, isChoice := ir.Is[scf.IfOp](op); isChoice {
			needs, ok = p.admitsChoice(choice, at)
		} else if len(op.Regions()) > 0 {
			ok = p.admitsLoop(op, at)
		} else {
			needs, ok = p.admitsOp(op, at)
		}
		if !ok {
			return false, false
		}
		needsLane = needsLane || needs
	}
	return needsLane, true
}

func (p *plan) shapeOf(operands []ir.Use) (most shape) {
	for i := range operands {
		most = max(most, p.factOf(operands[i].Value()).shape)
	}
	return most
}

// deepestDerived bounds the ops behind a derived value, as each lane may need a copy of them.
const deepestDerived = 8

func (p *plan) depthOf(operands []ir.Use) (most uint8) {
	for i := range operands {
		most = max(most, p.factOf(operands[i].Value()).depth)
	}
	return most
}

func (p *plan) admitsOp(op *ir.Op, at place) (needsLane, ok bool) {
	operands := op.Operands()
	most := p.shapeOf(operands)
	if most == uniform {
		for _, result := range op.Results() {
			p.ownFact(result)
		}
		return !op.CanSpeculate(), true
	}
	if len(op.Results()) != 1 || !op.Has(ir.Elementwise) || widthOf(op.Result().Type()) == 0 ||
		slices.ContainsFunc(operands, func(use ir.Use) bool { return widthOf(use.Value().Type()) == 0 }) {
		return false, p.refuse("has " + op.Name() + " on values that have no lanes")
	}
	switch result := op.Result(); {
	case most >= partial && at.isInLoop, !op.CanSpeculate() && (most >= partial || !op.Has(ir.Divides)):
		return false, p.refuse(usesEarlierIteration)
	case op.Def() == arith.SelectDef:
		return false, p.pick(result, op.Operand(0), op.Operand(1), op.Operand(2))
	case most == serial:
		return false, p.admitsStep(op)
	case most == partial:
		return false, p.accumulates(op) || p.refuse(usesEarlierIteration)
	case most == derived && op.CanSpeculate() && !op.IsCostly() && isInteger(result.Type()) && p.depthOf(operands) < deepestDerived:
		depth, f := p.depthOf(operands)+1, p.ownFact(result)
		f.shape, f.depth = derived, depth
	default:
		p.ownFact(result).shape = varying
	}
	return false, true
}

// accumulates takes an op that combines a partial value with another that is not.
func (p *plan) accumulates(op *ir.Op) bool {
	if len(op.Operands()) != 2 {
		return false
	}
	x, y := op.Operand(0), op.Operand(1)
	if p.factOf(x).shape != partial && op.Has(ir.Commutative) {
		x, y = y, x
	}
	sum, combiner := *p.factOf(x), combinerOf(op)
	c := &p.carried[sum.lane]
	if combiner == nil && p.counts(op, x) {
		combiner, c.isCount = arith.AddFDef, true
	}
	if combiner == nil || p.factOf(y).shape == partial || c.reduction != nil && c.reduction != combiner {
		return false
	}
	f := p.ownFact(op.Result())
	f.shape, f.lane, c.reduction = partial, sum.lane, combiner
	return true
}

// pick gives its shape to the result of a choice.
func (p *plan) pick(result, condition, yes, no *ir.Value) bool {
	c, x, y := *p.factOf(condition), *p.factOf(yes), *p.factOf(no)
	f := p.ownFact(result)
	switch f.shape, f.lane = max(c.shape, x.shape, y.shape), x.lane; {
	case c.shape == partial, (x.shape == partial || y.shape == partial) && (x.shape != y.shape || x.lane != y.lane || f.shape != partial):
		return p.refuse(usesEarlierIteration)
	case f.shape == derived:
		f.shape = varying
	case f.shape == serial && c.shape != serial:
		f.base = commonBase(yes, no, x.base, y.base)
	}
	return f.shape == uniform || widthOf(result.Type()) > 0 || p.refuse("chooses between values that have no lanes")
}

func (p *plan) admitsChoice(op scf.IfOp, at place) (needsLane, ok bool) {
	parts := p.factOf(op.Condition()).shape != uniform
	at.isMasked = at.isMasked || parts
	accesses := len(p.accesses)
	for _, r := range op.Regions() {
		if r.Entry() == nil {
			continue
		}
		needs, ok := p.sweep(r.Entry(), at)
		if !ok {
			return false, false
		}
		needs = needs || p.skipsLongArms && p.factOf(op.Condition()).shape < partial && isLong(r.Entry())
		if needsLane = needsLane || needs; needs && parts {
			p.guarded = append(p.guarded, r.Entry())
		}
	}
	isBusy := needsLane || len(p.accesses) > accesses
	if isBusy && !parts {
		p.guarded = append(p.guarded, op.ThenRegion().Entry(), op.ElseRegion().Entry())
	}
	if p.factOf(op.Condition()).shape >= partial && !onlyComputes(op.Op) {
		return false, p.refuse(usesEarlierIteration)
	}
	p.diverges = p.diverges || parts && isBusy
	for i, result := range op.Results() {
		if !p.pick(result, op.Condition(), op.ThenRegion().Entry().Last().Operand(i), op.ElseRegion().Entry().Last().Operand(i)) {
			return false, false
		} else if at.isInLoop && p.factOf(result).shape >= partial {
			return false, p.refuse(usesEarlierIteration)
		}
	}
	return needsLane, true
}

// longArm is the work that is worth a branch round it, since it may be that few iterations need it.
const longArm cost = 28

func isLong(arm *ir.Block) bool {
	var sum cost
	for op := arm.First(); op != arm.Last() && sum < longArm; op = op.Next() {
		sum += scalarCost(op)
	}
	return sum >= longArm
}

// onlyComputes reports whether an op, with all that it holds, may run for lanes that do not take it.
func onlyComputes(op *ir.Op) bool {
	return !op.Any(func(op *ir.Op) bool { return !op.CanSpeculate() && !op.Has(ir.Terminator) && op.Def() != scf.IfDef })
}

// flow passes values to the arguments or results of an inner loop.
func (p *plan) flow(to []*ir.Value, from []ir.Use, least shape) bool {
	for i, v := range to {
		arriving := max(p.factOf(from[i].Value()).shape, least)
		switch f := p.ownFact(v); {
		case arriving >= partial:
			return p.refuse(usesEarlierIteration)
		case arriving == uniform, f.shape == varying:
		case widthOf(v.Type()) == 0:
			return p.refuse("holds one that carries a value that has no lanes")
		default:
			f.shape, p.needsSweep = varying, true
		}
	}
	return true
}

// parts reports whether some lanes may leave an inner loop before others.
func (p *plan) parts(op *ir.Op) bool {
	if loop, ok := ir.Is[scf.WhileOp](op); ok {
		return p.factOf(loop.Before().Entry().Last().Operand(0)).shape != uniform
	}
	return p.shapeOf(op.Operands()[:3]) != uniform
}

func (p *plan) admitsLoop(op *ir.Op, at place) bool {
	parts := p.parts(op)
	at.isInLoop, at.isMasked, p.holdsLoops, p.diverges = true, at.isMasked || parts, true, p.diverges || parts
	sweep := func(block *ir.Block) bool {
		_, ok := p.sweep(block, at)
		return ok
	}
	leaving := uniform
	if parts {
		leaving = varying
	}
	first := op.Regions()[0].Entry()
	if len(op.Operands())+len(op.Results()) > mostOps {
		return p.refuse("is too long")
	}
	if loop, ok := ir.Is[scf.ForOp](op); ok {
		counter, args := first.Args()[:1], first.Args()[1:]
		return (p.factOf(loop.UpperBound()).shape < partial || p.refuse(usesEarlierIteration)) &&
			p.flow(counter, op.Operands(), p.factOf(loop.Step()).shape) && p.flow(args, loop.InitArgs(), uniform) && sweep(first) &&
			p.flow(args, first.Last().Operands(), uniform) && p.flow(op.Results(), loop.InitArgs(), leaving) && p.flow(op.Results(), first.Last().Operands(), leaving)
	}
	body, test := op.Regions()[1].Entry(), first.Last()
	if !p.flow(first.Args(), op.Operands(), uniform) || !sweep(first) {
		return false
	} else if p.factOf(test.Operand(0)).shape >= partial {
		return p.refuse(usesEarlierIteration)
	}
	p.needsSweep = p.needsSweep || parts != p.parts(op)
	return p.flow(body.Args(), test.Operands()[1:], uniform) && p.flow(op.Results(), test.Operands()[1:], leaving) &&
		sweep(body) && p.flow(first.Args(), body.Last().Operands(), uniform)
}

func (p *plan) isGuarded(block *ir.Block) bool { return slices.Contains(p.guarded, block) }

// branches reports whether an if stays one, as all lanes go the same way.
func (p *plan) branches(op scf.IfOp) bool {
	return p.factOf(op.Condition()).shape == uniform && p.isGuarded(op.ThenRegion().Entry())
}
