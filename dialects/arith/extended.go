package arith

import (
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
	"github.com/ksc/ksc/ir/rewrite"
)

var extendedOps = []*ir.OpDef{
	{
		Name: "addui_extended", GoName: "AddUIExtended",
		Summary:  "adds two unsigned integers, and says whether that carries",
		Operands: ir.Values(Integers, "lhs", "rhs"),
		Results:  []ir.ValueDef{{Name: "sum", From: "lhs"}, BooleanFor("lhs", "overflow")},
		Traits:   commutes | ir.SameOperandTypes | ir.Elementwise,
		Format:   "$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)",
	},
	wideProduct("MulSIExtended", "mulsi_extended", "is both halves of the product of two signed integers"),
	wideProduct("MulUIExtended", "mului_extended", "is both halves of the product of two unsigned integers"),
}

func wideProduct(goName, name, summary string) *ir.OpDef {
	return &ir.OpDef{
		Name: name, GoName: goName, Summary: summary, Traits: commutes | ir.SameTypes | ir.Elementwise,
		Operands: ir.Values(Integers, "lhs", "rhs"),
		Results:  ir.Values(Integers, "low", "high"),
		Format:   "$lhs `,` $rhs attr-dict `:` type($lhs)",
	}
}

// Extended is an op on two integers whose second result is what does not fit in the first.
type Extended interface {
	// Eval is what [ir.OpDef.Eval] is to an op with one result. It works on the zero value.
	Eval(x, y ir.Int) (low, high ir.Int)
}

// Eval implements [Extended].
func (AddUIExtendedOp) Eval(x, y ir.Int) (low, high ir.Int) {
	_, carries := x.AddOverflows(y)
	return x.Add(y), ir.BoolAttrOf(carries).Int()
}

// Eval implements [Extended].
func (MulSIExtendedOp) Eval(x, y ir.Int) (low, high ir.Int) { return x.Mul(y), x.MulHighSigned(y) }

// Eval implements [Extended].
func (MulUIExtendedOp) Eval(x, y ir.Int) (low, high ir.Int) { return x.Mul(y), x.MulHighUnsigned(y) }

// Interpret implements [interp.Op].
func (op AddUIExtendedOp) Interpret(f *interp.Frame) { interpretExtended(f, op.Op) }

// Interpret implements [interp.Op].
func (op MulSIExtendedOp) Interpret(f *interp.Frame) { interpretExtended(f, op.Op) }

// Interpret implements [interp.Op].
func (op MulUIExtendedOp) Interpret(f *interp.Frame) { interpretExtended(f, op.Op) }

func interpretExtended(f *interp.Frame, op *ir.Op) {
	if !f.Poisoned(op) {
		low, high := op.Typed().(Extended).Eval(f.Int(op.Operand(0)), f.Int(op.Operand(1)))
		f.Set(op, ir.NumberOf(op.ResultElement(), low), ir.NumberOf(ir.ElementOf(op.Results()[1].Type()), high))
	}
}

// Patterns implements [rewrite.Canonicalizer].
func (AddUIExtendedOp) Patterns() []rewrite.Pattern {
	return simplifyExtended[AddUIExtendedOp](AddI, ir.Int.IsZero)
}

// Patterns implements [rewrite.Canonicalizer].
func (MulSIExtendedOp) Patterns() []rewrite.Pattern {
	return simplifyExtended[MulSIExtendedOp](MulI, ir.Int.IsZero)
}

// Patterns implements [rewrite.Canonicalizer].
func (MulUIExtendedOp) Patterns() []rewrite.Pattern {
	return simplifyExtended[MulUIExtendedOp](MulI, func(y ir.Int) bool { return y.BitLen() <= 1 })
}

// simplifyExtended turns an [Extended] op into its plain form where the second result is
// unused or known. alwaysFits tells the right operands that make that result zero.
func simplifyExtended[T ir.Wrapper](plain func(b *ir.Builder, x, y *ir.Value) *ir.Value, alwaysFits func(ir.Int) bool) []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.SharedPattern[T]("extended-to-plain", func(r *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		b, lhs, rhs, rest := &r.Builder, op.Operand(0), op.Operand(1), op.Results()[1]
		x, lhsIsConstant := lhs.IntConstant()
		y, rhsIsConstant := rhs.IntConstant()
		switch {
		case !rest.IsUsed():
			r.ReplaceUses(op.Result(), plain(b, lhs, rhs))
			return r.Erase(op)
		case lhsIsConstant && rhsIsConstant:
			low, high := op.Typed().(Extended).Eval(x, y)
			return r.Replace(op, Constant(b, ir.IntegerAttrOfInt(lhs.Type(), low)), Constant(b, ir.IntegerAttrOfInt(rest.Type(), high)))
		case rhsIsConstant && alwaysFits(y):
			return r.Replace(op, plain(b, lhs, rhs), IntConstant(b, rest.Type(), 0))
		}
		return rewrite.Decline("its second result is used and not known")
	})}
}
