package checks

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes/depend"
)

// mostOps bounds the size of a nest that is copied, apart from its ways out.
const mostOps = 600

// A plan says which of the guards of a loop nest a test in front can stand for.
type plan struct {
	loop   *ir.Op
	known  *facts // In front of the loop.
	inside func(*ir.Value) bool

	size     int
	obstacle string // Why there can be no copy.
	stores   []memref.Access
	written  []*ir.Value // Memrefs that are changed in some other way.
	keepers  []memref.Keeper

	// steady has the values from inside that are the same on every iteration, and can be had in front.
	steady map[*ir.Value]bool
	// steps has those ops, and the guards that go, in their order.
	steps         []step
	kept          []*ir.Op
	guards, loads int // Among the steps.

	// isCertain says that the first iteration must come to the present op, if the steps so far succeed.
	isCertain bool
	// narrowed has the values that the branches on the way here have compared. A guard on one of
	// them may hold only thanks to that, so a test for all iterations would fail for nothing.
	narrowed []*ir.Value
}

// A step is a guard, or an op to be done in front.
type step struct {
	op *ir.Op
	// needs is what stands for a guard whose condition changes.
	needs *needs
	// A load is safe if the loop runs at all, or else if it is within its view.
	ifRuns, ifWithin bool
}

func planFor(loop *ir.Op, known *facts) *plan {
	p := &plan{loop: loop, known: known, inside: depend.ChangesIn(loop)}
	if p.survey(loop); p.obstacle == "" {
		counted, ok := ir.Is[scf.ForOp](loop)
		p.steady, p.isCertain = map[*ir.Value]bool{}, ok && isCounted(counted)
		p.regions(loop)
	}
	return p
}

// survey finds what the loop may write and then go on.
func (p *plan) survey(op *ir.Op) {
	for _, r := range op.Regions() {
		if r.Entry() != r.Last() {
			p.obstacle = "it has branches of no structure"
		}
		if r.Entry() == nil || depend.Leaves(r.Entry(), p.loop) {
			continue
		}
		for inner := r.Entry().First(); inner != nil && p.obstacle == ""; inner = inner.Next() {
			p.note(inner)
		}
	}
}

func (p *plan) note(op *ir.Op) {
	keeper, isKeeper := op.Typed().(memref.Keeper)
	switch p.size++; {
	case p.size > mostOps:
		p.obstacle = "it is too long to copy"
	case op.Def() == memref.StoreDef:
		p.stores = append(p.stores, memref.Access{Op: op})
	case op.Def() == vector.StoreDef:
		p.written = append(p.written, op.Operand(1))
	case isKeeper:
		p.keepers = append(p.keepers, keeper)
	case op.Has(ir.StackAllocates), !op.IsRemovable() && !op.Has(ir.Terminator) && !op.Has(ir.Exits) && !isLoop(op) && !isGuard(op):
		if p.obstacle = "it has " + op.Name(); isCall(op) {
			p.obstacle = "it makes a call"
		}
	default:
		p.survey(op)
	}
}

func isCall(op *ir.Op) bool {
	_, ok := op.Typed().(ir.Call)
	return ok
}

func (p *plan) changes(v *ir.Value) bool { return p.inside(v) && !p.steady[v] }

func (p *plan) regions(op *ir.Op) {
	for i, r := range op.Regions() {
		if r.Entry() == nil {
			continue
		} else if depend.Leaves(r.Entry(), p.loop) {
			p.isCertain = false
			continue
		}
		if loop, ok := ir.Is[scf.WhileOp](op); ok && i > 0 {
			if _, isCounted := p.counterInWhile(loop); !isCounted {
				p.narrow(loop.Before().Entry().Last().Operand(0), deepestLogic)
			}
		}
		for inner := range r.Entry().Ops() {
			p.op(inner)
		}
	}
}

func (p *plan) op(op *ir.Op) {
	switch {
	case isGuard(op):
		p.guard(op)
	case len(op.Regions()) > 0:
		height := len(p.narrowed)
		if p.isCertain = false; op.Def() == scf.IfDef {
			p.narrow(op.Operand(0), deepestLogic)
		}
		if p.regions(op); !slices.ContainsFunc(op.Regions(), func(r *ir.Region) bool { return depend.EndsByExit(r.Entry()) }) {
			p.narrowed = p.narrowed[:height]
		}
	case op.Has(ir.Exits):
		p.isCertain = false
	case len(op.Results()) != 1 || slices.ContainsFunc(op.Operands(), func(use ir.Use) bool { return p.changes(use.Value()) }):
	case op.Def() == memref.LoadDef:
		p.load(memref.Access{Op: op})
	case op.CanSpeculate() && !op.IsCostly():
		p.steady[op.Result()], p.steps = true, append(p.steps, step{op: op})
	case op.Has(ir.NoMemoryEffect) && p.isCertain:
		p.steady[op.Result()], p.steps = true, append(p.steps, step{op: op, ifRuns: true})
	}
}

// narrow notes the integers that a condition compares.
func (p *plan) narrow(condition *ir.Value, depth int) {
	op := condition.Op()
	if op == nil || depth == 0 || condition.Type() != ir.I1 {
		return
	}
	compare, ok := ir.Is[arith.CmpIOp](op)
	if !ok {
		for _, operand := range op.Operands() {
			p.narrow(operand.Value(), depth-1)
		}
		if op.Def() == scf.IfDef {
			p.narrow(yielded(op, 0, condition), depth-1)
			p.narrow(yielded(op, 1, condition), depth-1)
		}
		return
	}
	difference := depend.LinearOf(compare.LHS()).Minus(depend.LinearOf(compare.RHS()))
	isEquality := compare.Predicate() == arith.IntEQ || compare.Predicate() == arith.IntNE
	if isEquality && !difference.Uses(func(v *ir.Value) bool { _, ok := p.asCounter(v); return !ok }) && len(difference.Terms) > 1 {
		return // As in i != j, which is no bound.
	}
	for _, t := range difference.Terms {
		p.narrowed = append(p.narrowed, t.Value)
	}
}

func (p *plan) isNarrowed(v *ir.Value) bool {
	return depend.LinearOf(v).Uses(func(part *ir.Value) bool { return slices.Contains(p.narrowed, part) })
}

func (p *plan) guard(op *ir.Op) {
	s, condition := step{op: op}, op.Operand(0)
	compare, isCompare := ir.DefinedBy[arith.CmpIOp](condition)
	goes := !isCompare || !p.isNarrowed(compare.LHS())
	if goes && p.changes(condition) {
		if goes = isCompare; goes {
			s.needs, goes = p.needsOf(compare)
		}
	}
	if goes {
		p.steps, p.guards = append(p.steps, s), p.guards+1
	} else {
		p.kept, p.isCertain = append(p.kept, op), false
	}
}

// load takes one in front if it may well say where an array is or how long a loop is. Others can wait for later passes.
func (p *plan) load(load memref.Access) {
	view, ok := ir.DefinedBy[kaleidoscope.ViewOp](load.Array())
	if !ok || !view.IsOfGlobal() && ir.IntegerWidth(load.Result().Type()) == 0 || p.mayChange(load) {
		return
	}
	s := step{op: load.Op}
	switch {
	case view.IsOfGlobal():
	case p.isCertain:
		s.ifRuns = true
	case p.isChecked(view, load):
		s.ifWithin = true
	default:
		return
	}
	p.steady[load.Result()], p.steps, p.loads = true, append(p.steps, s), p.loads+1
}

func (p *plan) mayChange(load memref.Access) bool {
	return slices.ContainsFunc(p.stores, load.MayOverlap) ||
		slices.ContainsFunc(p.written, func(array *ir.Value) bool { return memref.MayAlias(array, load.Array()) }) ||
		slices.ContainsFunc(p.keepers, func(k memref.Keeper) bool { return k.MayChange(load.Array()) })
}

// isChecked reports whether a load needs no more than to be within its view. That is so if the program itself checks just
// that, unless the view is of a part of something, which has had checks of its own.
func (p *plan) isChecked(view kaleidoscope.ViewOp, load memref.Access) bool {
	address := view.Address()
	if op := address.Op(); op != nil && op.Has(ir.NoMemoryEffect) && !kaleidoscope.IsPlainlyAddress(address) {
		return false
	}
	if !view.Elements() {
		return kaleidoscope.IsPlainlyAddress(address) || !p.isNarrowed(address) && p.isGuarded(address, arith.IntNE, func(v *ir.Value) bool { return isConstant(v, 0) })
	}
	for i, size := range sizesOf(view) {
		index := load.Place()[1+i].Value()
		if !p.known.shows(index, arith.IntULT, size) && (p.isNarrowed(index) || !p.isGuarded(index, arith.IntULT, func(v *ir.Value) bool { return v == size })) {
			return false
		}
	}
	return true
}

// isGuarded reports whether a guard in the plan, or something in front of the loop, has compared a value in some way.
func (p *plan) isGuarded(v *ir.Value, predicate arith.IntPredicate, isOther func(*ir.Value) bool) bool {
	return p.known.any(uncast(v), func(known fact) bool {
		return known.predicate == predicate && known.other != nil && isOther(known.other)
	}) ||
		slices.ContainsFunc(p.steps, func(s step) bool {
			if !isGuard(s.op) {
				return false
			}
			compare, ok := ir.DefinedBy[arith.CmpIOp](s.op.Operand(0))
			return ok && compare.Predicate() == predicate && compare.LHS() == v && isOther(compare.RHS())
		})
}

// sizesOf returns those of the dimensions that an array has, which come before that of an element's fields.
func sizesOf(view kaleidoscope.ViewOp) []*ir.Value {
	return ir.ValuesOf(view.Extents()[:ir.DynamicCount(view.Type().Shape.Items())])
}

// pays reports whether the copy is worth its size.
func (p *plan) pays() bool {
	const opsForEach = 40
	if len(p.kept) == 0 {
		return p.guards > 0
	}
	saved := p.guards + p.loads/2
	return saved > 1 && saved*opsForEach >= p.size
}

// isBetterInside reports whether some inner loop could do without a guard that this plan keeps.
func (p *plan) isBetterInside() bool {
	var seen []*ir.Op
	for _, guard := range p.kept {
		loop := guard.Parent()
		for !isLoop(loop) {
			loop = loop.Parent()
		}
		if loop == p.loop || slices.Contains(seen, loop) {
			continue
		}
		seen = append(seen, loop)
		if inner := planFor(loop, p.known); inner.pays() && slices.ContainsFunc(inner.steps, func(s step) bool { return slices.Contains(p.kept, s.op) }) {
			return true
		}
	}
	return false
}
