package rewrite

import "github.com/ksc/ksc/ir"

// Rewriter edits IR for a pattern, and remembers which ops deserve another look.
// Its builder starts in front of the op that the pattern is given.
type Rewriter struct {
	ir.Builder

	queue       []*ir.Op
	queued      []bool // By op id.
	root        *ir.Region
	flowChanged bool // Whether an edge has been added, removed or redirected.
	positions   []int
	remover     ir.ArgRemover

	// Of the root, if dominanceHolds. Taking edges away leaves what it says true.
	dominance      ir.Dominance
	dominanceHolds bool
}

// Revisit says that op was changed in place.
func (r *Rewriter) Revisit(op *ir.Op) {
	if queued := ir.At(&r.queued, op.ID()); !*queued {
		*queued = true
		r.queue = append(r.queue, op)
	}
}

// revisitHolder revisits the op whose region holds a block.
func (r *Rewriter) revisitHolder(b *ir.Block) {
	if b.Region() != r.root {
		r.Revisit(b.Region().Op())
	}
}

// Replace erases op, with values in place of its results.
func (r *Rewriter) Replace(op *ir.Op, values ...*ir.Value) Result {
	for i, result := range op.Results() {
		r.ReplaceUses(result, values[i])
	}
	return r.Erase(op)
}

// ReplaceUses makes every use of from a use of to.
func (r *Rewriter) ReplaceUses(from, to *ir.Value) {
	for use := range from.Uses() {
		use.Set(to)
		r.Revisit(use.Op())
	}
	from.MoveBindings(to)
}

// SetOperand changes one operand of op.
func (r *Rewriter) SetOperand(op *ir.Op, i int, v *ir.Value) Result {
	old := op.Operand(i)
	op.SetOperand(i, v)
	r.Revisit(op)
	r.lostUse(old)
	return Applied
}

// ReplaceOperands keeps the first few operands of an op that has no successors, and puts values in place of the rest.
func (r *Rewriter) ReplaceOperands(op *ir.Op, kept int, values []*ir.Value) {
	for i := len(op.Operands()) - 1; i >= kept; i-- {
		r.SetOperand(op, i, nil)
	}
	op.TruncateOperands(kept)
	op.AddOperands(values...)
}

// Erase erases an op whose results are unused, and all that it holds.
func (r *Rewriter) Erase(op *ir.Op) Result {
	r.dropOperands(op)
	if !op.Has(ir.Isolated) {
		for _, region := range op.Regions() {
			region.Walk(r.dropOperands)
		}
	}
	if op.Block().First() == op && op.Next() == op.Block().Last() {
		r.revisitHolder(op.Block()) // It may have nothing left to do.
	}
	if len(op.Successors()) > 0 {
		r.flowChanged, r.dominanceHolds = true, false
	}
	op.Erase()
	return Applied
}

func (r *Rewriter) dropOperands(op *ir.Op) {
	operands := op.Operands()
	for i := range operands {
		v := operands[i].Value()
		operands[i].Set(nil)
		r.lostUse(v)
	}
}

// lostUse revisits whatever defines v, if that may now be dead.
func (r *Rewriter) lostUse(v *ir.Value) {
	switch {
	case v == nil || v.IsUsed() || v.Block() == nil || v.Block().Region() == nil:
	case v.Op() != nil:
		r.Revisit(v.Op())
	case v.Block().IsEntry():
		r.revisitHolder(v.Block())
	default:
		r.flowChanged = true
	}
}

// Inline replaces op with the ops of one of its blocks, with args for the block's arguments.
// The operands of the block's terminator become op's results.
func (r *Rewriter) Inline(op *ir.Op, block *ir.Block, args ...*ir.Value) Result {
	for i, arg := range block.Args() {
		r.ReplaceUses(arg, args[i])
	}
	terminator := block.Last()
	block.MergeBefore(op, args...)
	r.Replace(op, ir.ValuesOf(terminator.Operands())...)
	return r.Erase(terminator)
}
