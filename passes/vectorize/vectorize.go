// Package vectorize is the loop vectoriser: it runs several iterations of a loop side by side, in the lanes of vectors. Start at [Loops].
//
// The loop may hold conditions and other loops. Where its iterations go different ways, all the ways are
// taken, each under a mask. The results keep their bits: a reduction is reassociated only if its order cannot
// matter, and otherwise takes its terms from the lanes in turn.
//
// Each loop of a nest gets a plan (plan.go). That says how each value differs from lane to lane (shapes.go), how wide
// its lanes are (widths.go), how to reach memory (access.go) and what must not overlap (overlap.go). The plan that saves most
// (layout.go, cost.go) is carried out (loops.go). The scalar loop stays only for the cases that vectors cannot take.
package vectorize

import (
	"errors"
	"fmt"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/depend"
	"github.com/ksc/ksc/passes/loops"
	"github.com/ksc/ksc/passes/scalar"
)

// Loops returns the pass for a machine.
func Loops(machine passes.Machine, remarks *passes.Remarks) *passes.Pass {
	return &passes.Pass{Name: "vectorize-loops", Summary: "run the iterations of loops side by side", New: func() passes.Runner {
		c := loopSelector{plan: plan{machine: machine}, explains: remarks != nil}
		hoist, merge := loops.Hoist.New(), scalar.CSE.New()
		return func(function *ir.Op) error {
			body := function.Regions()[0]
			if body.Entry() == nil || !body.Arena().MayHoldOp(scf.ForDef, scf.WhileDef) {
				return nil
			}
			c.chosen, c.remarks = c.chosen[:0], c.remarks[:0]
			c.region(body)
			c.report(remarks)
			leavesWork := false
			for _, loop := range c.chosen {
				c.analyze(loop)
				emit(&c.plan, c.bestLayout())
				leavesWork = leavesWork || c.holdsLoops || len(c.accesses) > 0
			}
			if !leavesWork {
				return nil
			}
			return errors.Join(hoist(function), merge(function))
		}
	}}
}

// A loopSelector picks the loops of a function, from the inside out.
type loopSelector struct {
	plan
	chosen   []*ir.Op
	explains bool
	remarks  []verdict
}

// A summary is what a first look finds in some code.
type summary struct {
	ops        int
	obstacle   *ir.Op // One that no vector loop can hold.
	hasVectors bool
	saving     cost // What the loops chosen in it save, each time that it runs.
}

// mostOps bounds a loop that is planned, so that the work for a deep nest is linear.
const mostOps = 500

func (c *loopSelector) region(r *ir.Region) (s summary) {
	for block := r.Entry(); block != nil; block = block.Next() {
		for op := block.First(); op != nil; op = op.Next() {
			inner := summary{ops: 1}
			if len(op.Regions()) > 0 {
				inner = c.visitNested(op)
			} else if _, isAccess := memref.AccessOf(op); !isAccess && !op.Has(ir.NoMemoryEffect) && !op.Has(ir.Terminator) {
				inner.obstacle, inner.hasVectors = op, op.Def().Dialect() == vector.Dialect && op.Def() != vector.PrintDef
			}
			s.add(inner)
		}
	}
	return s
}

func (s *summary) add(t summary) {
	if s.ops, s.saving, s.hasVectors = s.ops+t.ops, s.saving+t.saving, s.hasVectors || t.hasVectors; s.obstacle == nil {
		s.obstacle = t.obstacle
	}
}

func (c *loopSelector) visitNested(op *ir.Op) (s summary) {
	firstChosen, firstRemark := len(c.chosen), len(c.remarks)
	if s.ops = 1; !op.Has(ir.Isolated) {
		for _, r := range op.Regions() {
			s.add(c.region(r))
		}
	}
	switch op.Def() {
	case scf.IfDef:
		s.saving /= 2
		return s
	case scf.ForDef, scf.WhileDef:
	default:
		s.obstacle = op
		return s
	}
	if s.saving > 0 {
		s.saving *= tripsOf(op).count
	}
	best, refusal := c.judge(op, s)
	if refusal != "" {
		if c.explains && !s.hasVectors {
			c.remark(op, refused, "not vectorised: the loop "+refusal)
		}
		return s
	}
	c.chosen, s.saving = append(c.chosen[:firstChosen], op), best.saving
	for i := firstRemark; i < len(c.remarks); i++ {
		c.remarks[i].rank, c.remarks[i].Text = inLanes, fmt.Sprintf("runs in the lanes of the loop on line %d", op.Loc().Line())
	}
	if c.explains {
		c.remark(op, vectorized, c.describe(best))
	}
	return s
}

// judge returns how to lay a loop out in lanes, or else what completes the sentence "The loop ...".
func (c *loopSelector) judge(op *ir.Op, s summary) (best layout, refusal string) {
	switch {
	case s.obstacle != nil:
		return best, c.has(s.obstacle)
	case s.ops > mostOps:
		return best, "is too long"
	case depend.IsTiny(op):
		return best, "would gain too little"
	case !c.analyze(op):
		return best, c.refusal
	}
	switch best = c.bestLayout(); {
	case best.saving == 0:
		return best, "would gain too little"
	case best.saving <= s.saving:
		return best, "holds one that gains more"
	}
	return best, ""
}
