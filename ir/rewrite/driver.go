package rewrite

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ksc/ksc/ir"
)

// Driver brings IR to its canonical form. It erases dead ops, folds, gathers equal
// constants at the entry, simplifies control flow, and applies each op's own patterns
// and any others that it is given, until nothing changes.
//
// The zero Driver is ready to use, and keeps its memory from one region to the next.
type Driver struct {
	// Patterns are tried after an op's own. They must not change once Run has been called.
	Patterns []Pattern
	// Trace, if set, gets a line for each pattern that is tried.
	Trace io.Writer

	r         Rewriter
	kinds     []kindOfOp // By the id of the declaration.
	constants ir.OpSet
	flow      flowSimplifier
	budget    int
	cycle     []string // The patterns applied since the budget ran out.
}

type kindOfOp struct {
	known    bool
	patterns []Pattern
}

// Patterns that make progress apply a few times for each op. Far more than that means
// that they undo each other, and a few more rounds show which.
const rewritesPerOp, roundsOfCycle = 100, 100

// Each round of control flow visits every block, and in a chain of branches each may wait
// for the next. So a large function gets only a few rounds, and may be left short of canonical.
const leastRounds, blockVisits = 8, 100_000

// Run rewrites the body of an isolated op.
func (d *Driver) Run(body *ir.Region) error {
	r := &d.r
	r.root, r.OnCreate = body, r.Revisit
	r.queue, r.queued = slices.Grow(r.queue[:0], body.Arena().NumValues()), ir.Zeroed(r.queued, body.Arena().NumValues())
	d.constants.Reset(body.Arena().NumValues() / 16)
	d.budget, d.cycle = rewritesPerOp*(body.Arena().NumValues()+1), nil

	d.flow.regions = append(d.flow.regions[:0], body)
	body.Walk(func(op *ir.Op) {
		r.Revisit(op)
		if !op.Has(ir.SingleBlock) && !op.Has(ir.Isolated) {
			d.flow.regions = append(d.flow.regions, op.Regions()...)
		}
	})
	// Control flow comes first: in unreachable code an op may use its own result.
	r.flowChanged = true
	for rounds := leastRounds + blockVisits/(body.Arena().NumBlocks()+1); r.flowChanged && rounds > 0; rounds-- {
		r.flowChanged = false
		d.flow.simplify(r)
		r.dominanceHolds = false
		if err := d.drain(); err != nil {
			return err
		}
	}
	return nil
}

// drain simplifies the ops of the worklist until it is empty.
func (d *Driver) drain() error {
	r := &d.r
	for next := 0; next < len(r.queue); next++ {
		op := r.queue[next]
		r.queued[op.ID()] = false
		if op.Block() == nil {
			continue
		}
		d.simplify(op)
		if len(d.cycle) > roundsOfCycle {
			slices.Sort(d.cycle)
			return op.Errorf("is rewritten without end by %s", strings.Join(slices.Compact(d.cycle), " and "))
		}
	}
	r.queue = r.queue[:0]
	return nil
}

func (d *Driver) simplify(op *ir.Op) {
	r := &d.r
	switch {
	case op.Has(ir.Terminator):
		if len(op.Successors()) == 0 {
			r.revisitHolder(op.Block())
		}
	case op.Block().Region() != r.root && op.Parent().Has(ir.WrapsOp):
		r.Revisit(op.Parent())
		return
	case isDead(op):
		r.Erase(op)
		return
	case op.Has(ir.ConstantLike):
		d.gatherConstant(op)
		return
	case op.Def().Flows != nil:
		simplifyLanes(r, op)
	case d.fold(op):
		return
	}
	d.applyPatterns(op)
}

func isDead(op *ir.Op) bool {
	if op.Has(ir.WrapsOp) {
		inner := op.Regions()[0].Entry().First()
		return !op.IsUsed() && (inner.Has(ir.Terminator) || inner.IsRemovable())
	}
	// What is dead inside goes first, and then brings the driver back here.
	return !op.IsUsed() && op.IsRemovable() && isHollow(op)
}

// isHollow reports whether op holds nothing but terminators.
func isHollow(op *ir.Op) bool {
	for _, region := range op.Regions() {
		if b := region.Entry(); b != nil && b.First() != nil &&
			(!region.HasOneBlock() || !b.First().Has(ir.Terminator) || !isHollow(b.First())) {
			return false
		}
	}
	return true
}

// gatherConstant replaces a constant with an equal one, or else moves it to the function's entry.
func (d *Driver) gatherConstant(op *ir.Op) {
	entry := d.constants.Entry(op)
	if known := *entry; known != op && known.Block() != nil {
		d.r.Replace(op, known.Result())
		return
	}
	*entry = op
	if first := d.r.root.Entry().First(); first != op {
		if op.Block().First() == op {
			d.r.revisitHolder(op.Block())
		}
		op.MoveBefore(first)
	}
}

func (d *Driver) fold(op *ir.Op) bool {
	if op.Has(ir.Commutative) {
		if lhs, rhs := op.Operand(0), op.Operand(1); lhs.Constant() != nil && rhs.Constant() == nil {
			op.SetOperand(0, rhs)
			op.SetOperand(1, lhs)
		}
	}
	folded := ir.Fold(op)
	if constant := op.Def().Dialect().Constant; folded.Constant != nil && constant != nil {
		d.r.Before(op)
		holder := d.r.Create(constant, op.Result().Type())
		if typed, ok := folded.Constant.(ir.TypedAttr); ok && constant.Results[0].From != "" {
			holder.Result().SetType(typed.Type())
		}
		holder.SetAttrAt(0, folded.Constant)
		folded.Value = holder.Result()
	}
	if folded.Value == nil || folded.Value == op.Result() {
		return false
	}
	if got, want := folded.Value.Type(), op.Result().Type(); got != want {
		panic(fmt.Sprintf("the fold of '%s' gives a value of type '%s', not '%s'", op.Name(), got, want))
	}
	d.r.Replace(op, folded.Value)
	return true
}

func (d *Driver) applyPatterns(op *ir.Op) {
	kind := ir.At(&d.kinds, op.Def().ID())
	if !kind.known {
		*kind = kindOfOp{true, d.patternsFor(op.Def())}
	}
	for i := range kind.patterns {
		pattern := &kind.patterns[i]
		d.r.Before(op)
		result := pattern.apply(&d.r, op)
		if d.Trace != nil {
			d.trace(op, pattern, result)
		}
		if result == Applied {
			if d.budget--; d.budget < 0 {
				d.cycle = append(d.cycle, pattern.name)
			}
			return
		}
	}
}

func (d *Driver) patternsFor(def *ir.OpDef) []Pattern {
	var patterns []Pattern
	if op, ok := def.Zero().(Canonicalizer); ok {
		patterns = slices.Clone(op.Patterns())
	}
	for _, pattern := range d.Patterns {
		if pattern.root == def {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

func (d *Driver) trace(op *ir.Op, pattern *Pattern, result Result) {
	outcome := "applied"
	if result != Applied {
		outcome = "declined: " + result.declined
	}
	fmt.Fprintf(d.Trace, "%s: %s %s\n", op.Loc(), pattern.name, outcome)
}
