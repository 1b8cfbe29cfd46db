package regex

import (
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

func isEmpty(v *ir.Value) bool {
	_, ok := ir.DefinedBy[EmptyOp](v)
	return ok
}

// isOptional reports whether a pattern plainly matches the empty text.
func isOptional(v *ir.Value) bool {
	repeat, ok := ir.DefinedBy[RepeatOp](v)
	return ok && repeat.Min() == 0 || isEmpty(v)
}

// Fold implements [ir.Folder].
func (op ConcatOp) Fold() ir.Folded {
	if isEmpty(op.Head()) {
		return ir.Folded{Value: op.Tail()}
	}
	return ir.FoldIf(isEmpty(op.Tail()), op.Head())
}

// Fold implements [ir.Folder].
func (op EitherOp) Fold() ir.Folded { return ir.FoldIf(op.LHS() == op.RHS(), op.LHS()) }

// Fold implements [ir.Folder].
func (op RepeatOp) Fold() ir.Folded {
	return ir.FoldIf(op.Min() == 1 && op.Max() == 1 || isEmpty(op.Body()), op.Body())
}

// Fold implements [ir.Folder]. Every text has an empty part at each end.
func (op SearchOp) Fold() ir.Folded {
	if isOptional(op.Pattern()) && (!op.AtStart() || !op.AtEnd()) {
		return ir.Folded{Constant: ir.BoolAttrOf(true)}
	}
	return ir.Folded{}
}

// Patterns implements [rewrite.Canonicalizer].
func (EitherOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.NewPattern("merge-sets", mergeSets),
		rewrite.NewPattern("factor-head", factorHead),
	}
}

// a|b is [ab].
func mergeSets(r *rewrite.Rewriter, op EitherOp) rewrite.Result {
	x, isX := ir.DefinedBy[ByteOp](op.LHS())
	y, isY := ir.DefinedBy[ByteOp](op.RHS())
	if !isX || !isY {
		return rewrite.Decline("a side is not one byte")
	}
	return r.Replace(op.Op, Byte(&r.Builder, x.Set().Union(y.Set())))
}

// ab|ac is a(b|c).
func factorHead(r *rewrite.Rewriter, op EitherOp) rewrite.Result {
	x, isX := ir.DefinedBy[ConcatOp](op.LHS())
	y, isY := ir.DefinedBy[ConcatOp](op.RHS())
	if !isX || !isY || x.Head() != y.Head() {
		return rewrite.Decline("the sides do not start alike")
	}
	return r.Replace(op.Op, Concat(&r.Builder, x.Head(), Either(&r.Builder, x.Tail(), y.Tail())))
}

// Patterns implements [rewrite.Canonicalizer].
func (RepeatOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.NewPattern("flatten-repeat", flattenRepeat)}
}

// (a+)* and (a?)+ are both a*.
func flattenRepeat(r *rewrite.Rewriter, op RepeatOp) rewrite.Result {
	inner, ok := ir.DefinedBy[RepeatOp](op.Body())
	if !ok || op.Max() != Unbounded || inner.Min() > 1 || inner.Max() == 0 {
		return rewrite.Decline("it is not an unbounded repeat of something that can occur once")
	}
	return r.Replace(op.Op, Repeat(&r.Builder, op.Min()*inner.Min(), Unbounded, inner.Body()))
}

// Patterns implements [rewrite.Canonicalizer].
func (SearchOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.NewPattern("drop-optional-head", dropOptionalHead)}
}

// A text holds a*b if it holds b.
func dropOptionalHead(r *rewrite.Rewriter, op SearchOp) rewrite.Result {
	concat, ok := ir.DefinedBy[ConcatOp](op.Pattern())
	if !ok || op.AtStart() || !isOptional(concat.Head()) {
		return rewrite.Decline("the head matters")
	}
	return r.SetOperand(op.Op, 0, concat.Tail())
}
