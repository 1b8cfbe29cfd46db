package scalar

import (
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// CSE replaces an op that has no effect with an equivalent one that dominates it.
var CSE = passes.BodyPass("cse", "remove repeated computations", (*cse).run)

// cse walks the dominator tree with a hash table of the ops seen so far.
type cse struct {
	seen ir.OpSet
	// dominating lists the ops of seen that dominate the present point. One that has
	// left the list never returns, so its entry in seen is free to be overwritten.
	dominating []*ir.Op
	dominates  []bool // By op id.
}

func (c *cse) run(body *ir.Region) {
	c.seen.Reset(body.Arena().NumValues() / 2)
	c.dominates = ir.Zeroed(c.dominates, body.Arena().NumValues())
	c.region(body)
}

func (c *cse) region(r *ir.Region) { ir.WalkDominators(r, c.enter, c.leave) }

func (c *cse) enter(block *ir.Block) (height int) {
	height = len(c.dominating)
	for op := range block.Ops() {
		switch {
		case op.Has(ir.Isolated), op.Has(ir.Terminator), op.Has(ir.WrapsOp):
		case len(op.Regions()) > 0:
			for _, r := range op.Regions() {
				c.region(r)
			}
		case op.IsMemoryEffectFree():
			c.reuse(op)
		}
	}
	return height
}

func (c *cse) reuse(op *ir.Op) {
	entry := c.seen.Entry(op)
	if known := *entry; c.dominates[known.ID()] {
		op.ReplaceWith(known.Results()...)
		return
	}
	*entry, c.dominates[op.ID()] = op, true
	c.dominating = append(c.dominating, op)
}

func (c *cse) leave(height int) {
	for _, op := range c.dominating[height:] {
		c.dominates[op.ID()] = false
	}
	c.dominating = c.dominating[:height]
}
