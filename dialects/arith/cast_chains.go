package arith

import (
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

// Patterns implements [rewrite.Canonicalizer].
func (ExtSIOp) Patterns() []rewrite.Pattern { return resizePatterns[ExtSIOp]() }

// Patterns implements [rewrite.Canonicalizer].
func (ExtUIOp) Patterns() []rewrite.Pattern { return resizePatterns[ExtUIOp]() }

// Patterns implements [rewrite.Canonicalizer].
func (TruncIOp) Patterns() []rewrite.Pattern { return resizePatterns[TruncIOp]() }

// Patterns implements [rewrite.Canonicalizer].
func (IndexCastOp) Patterns() []rewrite.Pattern { return resizePatterns[IndexCastOp]() }

// Patterns implements [rewrite.Canonicalizer].
func (IndexCastUIOp) Patterns() []rewrite.Pattern { return resizePatterns[IndexCastUIOp]() }

func resizePatterns[T ir.Wrapper]() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.SharedPattern[T]("resize-once", resizeOnce)}
}

func isExtension(op *ir.Op) bool { return op != nil && (op.Def() == ExtSIDef || op.Def() == ExtUIDef) }

// resizes reports whether op changes the type of an integer, and if so whether it widens with the sign.
func resizes(op *ir.Op) (isSigned, ok bool) {
	if op == nil {
		return false, false
	}
	def := op.Def()
	isSigned = def == ExtSIDef || def == IndexCastDef
	return isSigned, isSigned || def == ExtUIDef || def == IndexCastUIDef || def == TruncIDef
}

// Resize makes the one cast, if any, that takes an integer or an index, or a vector of them, to a type of the same shape.
func Resize(b *ir.Builder, x *ir.Value, t ir.Type, isSigned bool) *ir.Value {
	switch crosses := isIndex(x.Type()) != isIndex(t); {
	case x.Type() == t:
		return x
	case crosses && isSigned:
		return IndexCast(b, t, x)
	case crosses:
		return IndexCastUI(b, t, x)
	case ir.BitWidth(ir.ElementOf(t)) < width(x):
		return TruncI(b, t, x)
	case isSigned:
		return ExtSI(b, t, x)
	}
	return ExtUI(b, t, x)
}

// Two casts of an integer are one, unless the second puts other bits where the first has dropped or added some.
func resizeOnce(r *rewrite.Rewriter, op *ir.Op) rewrite.Result {
	middle, t := op.Operand(0), op.Result().Type()
	isSigned, ok := resizes(middle.Op())
	if !ok || !isRetyped(middle.Op().Operand(0), t) {
		return rewrite.Decline("its operand is not a cast of an integer")
	}
	x := middle.Op().Operand(0)
	if width(op.Result()) > width(middle) {
		switch thenSigned, _ := resizes(op); {
		case width(middle) == width(x):
			isSigned = thenSigned
		case width(middle) < width(x), isSigned && !thenSigned:
			return rewrite.Decline("one cast would give other high bits")
		}
	}
	return r.Replace(op, Resize(&r.Builder, x, t, isSigned))
}

// isRetyped reports whether t is the type of x with at most another element, and is no memref.
func isRetyped(x *ir.Value, t ir.Type) bool {
	return !ir.IsMemRef(t) && ir.WithElement(x.Type(), ir.ElementOf(t)) == t
}

// Patterns implements [rewrite.Canonicalizer].
func (BitcastOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.NewPattern("bitcast-once", func(r *rewrite.Rewriter, op BitcastOp) rewrite.Result {
		if inner, ok := ir.DefinedBy[BitcastOp](op.In()); ok && isRetyped(inner.In(), op.Result().Type()) {
			return r.SetOperand(op.Op, 0, inner.In())
		}
		return rewrite.Decline("its operand is not a bitcast")
	})}
}

// Fold implements [ir.Folder]: a cast to the same type.
func (op BitcastOp) Fold() ir.Folded { return ir.FoldIf(op.In().Type() == op.Result().Type(), op.In()) }

// Fold implements [ir.Folder]: widening an IEEE float loses nothing, so narrowing undoes it.
func (op TruncFOp) Fold() ir.Folded {
	t, between := op.Result().Type(), ir.ElementOf(op.In().Type())
	if wide, ok := ir.DefinedBy[ExtFOp](op.In()); ok && wide.In().Type() == t && isIEEE(ir.ElementOf(t)) && isIEEE(between) {
		return ir.Folded{Value: wide.In()}
	}
	return ir.Folded{}
}

// Fold implements [ir.Folder]: widening what was narrowed, where both ops may keep the extra precision.
func (op ExtFOp) Fold() ir.Folded {
	if narrow, ok := ir.DefinedBy[TruncFOp](op.In()); ok && narrow.In().Type() == op.Result().Type() {
		return ir.FoldIf(op.Fastmath()&narrow.Fastmath()&Contract != 0, narrow.In())
	}
	return ir.Folded{}
}
