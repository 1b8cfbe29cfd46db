package arith

import "github.com/ksc/ksc/ir"

const commutes = ir.Pure | ir.Commutative

// A division is not speculatable, because it can fault.
const divides = ir.NoMemoryEffect | ir.Costly

var integerOps = []*ir.OpDef{
	wrapping(integerOp("AddI", "addi", "adds two integers", commutes, ir.EvalInt(ir.Int.Add))),
	wrapping(integerOp("SubI", "subi", "subtracts one integer from another", ir.Pure, ir.EvalInt(ir.Int.Sub))),
	wrapping(integerOp("MulI", "muli", "multiplies two integers", commutes, ir.EvalInt(ir.Int.Mul))),
	exact(integerOp("DivSI", "divsi", "divides signed integers, rounding toward zero", divides, ir.EvalPartialInt(ir.Int.QuoSigned))),
	exact(integerOp("DivUI", "divui", "divides unsigned integers", divides, ir.EvalPartialInt(ir.Int.QuoUnsigned))),
	integerOp("RemSI", "remsi", "is the remainder of signed division", divides, ir.EvalPartialInt(ir.Int.RemSigned)),
	integerOp("RemUI", "remui", "is the remainder of unsigned division", divides, ir.EvalPartialInt(ir.Int.RemUnsigned)),
	integerOp("AndI", "andi", "is bitwise and", commutes, ir.EvalInt(ir.Int.And)),
	integerOp("OrI", "ori", "is bitwise or", commutes, ir.EvalInt(ir.Int.Or)),
	integerOp("XOrI", "xori", "is bitwise exclusive or", commutes, ir.EvalInt(ir.Int.Xor)),
	wrapping(integerOp("ShLI", "shli", "shifts left", ir.Pure, ir.EvalPartialInt(ir.Int.Shl))),
	exact(integerOp("ShRSI", "shrsi", "shifts right, keeping the sign", ir.Pure, ir.EvalPartialInt(ir.Int.ShrSigned))),
	exact(integerOp("ShRUI", "shrui", "shifts right, filling with zeros", ir.Pure, ir.EvalPartialInt(ir.Int.ShrUnsigned))),
}

func integerOp(goName, name, summary string, traits ir.Trait, eval ir.Eval) *ir.OpDef {
	return &ir.OpDef{
		Name: name, GoName: goName, Summary: summary, Traits: traits | ir.SameTypes, Eval: eval,
		Operands: ir.Values(ir.IntOrIndex, "lhs", "rhs"),
		Results:  ir.Values(ir.IntOrIndex, "result"),
		Format:   "$lhs `,` $rhs attr-dict `:` type($result)",
	}
}

func wrapping(def *ir.OpDef) *ir.OpDef {
	def.Attrs = []ir.AttrDef{overflowFlags.Defaulted("overflowFlags", 0)}
	def.Format = "$lhs `,` $rhs (`overflow` `` $overflowFlags^)? attr-dict `:` type($result)"
	return def
}

func exact(def *ir.OpDef) *ir.OpDef {
	def.Attrs = []ir.AttrDef{ir.Flag("isExact")}
	def.Format = "$lhs `,` $rhs (`exact` $isExact^)? attr-dict `:` type($result)"
	return def
}

// isInt reports whether v is a constant that passes a test.
func isInt(v *ir.Value, test func(ir.Int) bool) bool {
	x, ok := v.IntConstant()
	return ok && test(x)
}

// foldIdentity folds an op to its left operand if its right one passes a test.
func foldIdentity(op *ir.Op, isIdentity func(ir.Int) bool) ir.Folded {
	return ir.FoldIf(isInt(op.Operand(1), isIdentity), op.Operand(0))
}

// foldAbsorbing is foldIdentity for an op that also has a right operand that decides its result.
func foldAbsorbing(op *ir.Op, isIdentity, absorbs func(ir.Int) bool) ir.Folded {
	if isInt(op.Operand(1), absorbs) {
		return ir.Folded{Value: op.Operand(1)}
	}
	return foldIdentity(op, isIdentity)
}

// foldCancelling folds an op that gives zero for equal operands and has zero as its identity.
func foldCancelling(op *ir.Op) ir.Folded {
	if op.Operand(0) == op.Operand(1) {
		return ir.Folded{Constant: ir.IntegerAttrOf(op.Result().Type(), 0)}
	}
	return foldIdentity(op, ir.Int.IsZero)
}

// Fold implements [ir.Folder]: x + 0.
func (op AddIOp) Fold() ir.Folded { return foldIdentity(op.Op, ir.Int.IsZero) }

// Fold implements [ir.Folder]: x - 0 and x - x.
func (op SubIOp) Fold() ir.Folded { return foldCancelling(op.Op) }

// Fold implements [ir.Folder]: x * 1 and x * 0.
func (op MulIOp) Fold() ir.Folded { return foldAbsorbing(op.Op, ir.Int.IsOne, ir.Int.IsZero) }

// Fold implements [ir.Folder]: x / 1.
func (op DivSIOp) Fold() ir.Folded { return foldIdentity(op.Op, ir.Int.IsOne) }

// Fold implements [ir.Folder]: x / 1.
func (op DivUIOp) Fold() ir.Folded { return foldIdentity(op.Op, ir.Int.IsOne) }

// Fold implements [ir.Folder]: x & x, x & -1 and x & 0.
func (op AndIOp) Fold() ir.Folded {
	if op.LHS() == op.RHS() {
		return ir.Folded{Value: op.LHS()}
	}
	return foldAbsorbing(op.Op, ir.Int.IsAllOnes, ir.Int.IsZero)
}

// Fold implements [ir.Folder]: x | x, x | 0 and x | -1.
func (op OrIOp) Fold() ir.Folded {
	if op.LHS() == op.RHS() {
		return ir.Folded{Value: op.LHS()}
	}
	return foldAbsorbing(op.Op, ir.Int.IsZero, ir.Int.IsAllOnes)
}

// Fold implements [ir.Folder]: x ^ 0, x ^ x and (x ^ y) ^ y.
func (op XOrIOp) Fold() ir.Folded {
	if inner, ok := ir.DefinedBy[XOrIOp](op.LHS()); ok && inner.RHS() == op.RHS() {
		return ir.Folded{Value: inner.LHS()}
	}
	return foldCancelling(op.Op)
}

// Fold implements [ir.Folder]: x << 0.
func (op ShLIOp) Fold() ir.Folded { return foldIdentity(op.Op, ir.Int.IsZero) }

// Fold implements [ir.Folder]: x >> 0.
func (op ShRSIOp) Fold() ir.Folded { return foldIdentity(op.Op, ir.Int.IsZero) }

// Fold implements [ir.Folder]: x >> 0.
func (op ShRUIOp) Fold() ir.Folded { return foldIdentity(op.Op, ir.Int.IsZero) }
