// Package fastmath holds the optimisations that may change a floating-point result. [Allow] sets the flags of
// [arith.FastMath] on every op. Where an op has them, [Contractions] makes fused multiply-adds, and [Reciprocals]
// turns divisions into multiplications.
package fastmath

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/scalar"
)

// Allow is all that -ffast-math does: the other passes look only at flags.
var Allow = passes.BodyPass("allow-fast-math", "set all the fast-math flags of every op that has them", func(_ *struct{}, body *ir.Region) {
	all := arith.FastMathAttr.Enum.Attr(uint32(arith.Fast))
	body.Walk(func(op *ir.Op) {
		for i := range op.Def().Attrs {
			if op.Def().Attrs[i].Enum == arith.FastMathAttr.Enum {
				op.SetAttrAt(i, all)
			}
		}
	})
})

// Use returns a pass with the patterns here. The driver gives them to canonicalisations that it runs anyway.
func Use(machine passes.Machine, _ *passes.Remarks) *passes.Pass {
	pass := scalar.Canonicalize(append(Contractions(machine), Reciprocals())...)
	pass.Name, pass.Summary = "use-fast-math", "canonicalize, fuse products with sums and multiply by reciprocals, where flags allow"
	return pass
}

// Contractions returns the patterns that fuse a product with a sum, if the machine can.
func Contractions(machine passes.Machine) []rewrite.Pattern {
	if !machine.HasFMA {
		return nil
	}
	return []rewrite.Pattern{rewrite.SharedPattern[arith.AddFOp]("contract-sum", contract), rewrite.SharedPattern[arith.SubFOp]("contract-difference", contract)}
}

func contract(r *rewrite.Rewriter, sum *ir.Op) rewrite.Result {
	if !arith.Allows(sum, arith.Contract) {
		return rewrite.Decline("the flags do not allow it")
	} else if elem := sum.ResultElement(); elem != ir.F32 && elem != ir.F64 {
		return rewrite.Decline("no instruction does that for the type")
	}
	for _, i := range [...]int{1, 0} {
		product, ok := ir.DefinedBy[arith.MulFOp](sum.Operand(i))
		if !ok || !arith.Allows(product.Op, arith.Contract) || product.Result().OnlyUse() == nil || product.Block() != sum.Block() {
			continue
		}
		terms := [...]*ir.Value{sum.Operand(0), sum.Operand(1)}
		if terms[i] = product.LHS(); sum.Def() == arith.SubFDef {
			terms[1] = arith.NegF(&r.Builder, terms[1])
		}
		return r.Replace(sum, like(sum, math.Fma(&r.Builder, terms[i], product.RHS(), terms[1-i])))
	}
	return rewrite.Decline("neither term is a product for this sum alone, with the flag")
}

// like gives the op that defines v the flags of another.
func like(model *ir.Op, v *ir.Value) *ir.Value {
	v.Op().SetAttrAt(0, model.AttrAt(0))
	return v
}

// Reciprocals returns the pattern that multiplies by the reciprocal of a constant, or of a divisor that hoisting will divide by only once.
func Reciprocals() rewrite.Pattern { return rewrite.NewPattern("multiply-by-reciprocal", reciprocal) }

func reciprocal(r *rewrite.Rewriter, op arith.DivFOp) rewrite.Result {
	if !arith.Allows(op.Op, arith.AllowReciprocal) {
		return rewrite.Decline("the flags do not allow it")
	}
	if x, ok := arith.ExactFloat(op.LHS().SplatConstant()); ok && x == 1 || !ir.IsA[ir.FloatType](op.Result().Type()) && !ir.IsA[ir.VectorType](op.Result().Type()) {
		return rewrite.Decline("it is a reciprocal already, or on tensors")
	}
	if op.RHS().Constant() == nil && (!op.Parent().Has(ir.Loop) || op.RHS().Block().Region().Op() == op.Parent()) {
		return rewrite.Decline("it is not in a loop that leaves the divisor alone")
	}
	b := &r.Builder
	inverse := like(op.Op, arith.DivF(b, arith.FloatConstant(b, op.Result().Type(), 1), op.RHS()))
	return r.Replace(op.Op, like(op.Op, arith.MulF(b, op.LHS(), inverse)))
}
