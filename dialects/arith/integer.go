package arith

import "github.com/ksc/ksc/ir"

const commutes = ir.Pure | ir.Commutative

// A division is not speculatable, because it can fault.
const divides = ir.NoMemoryEffect | ir.Costly | ir.Divides

var integerOps = []*ir.OpDef{
	wrapping(integerOp("AddI", "addi", "adds two integers", commutes, ir.EvalInt(ir.Int.Add)), ir.Int.AddOverflows),
	wrapping(integerOp("SubI", "subi", "subtracts one integer from another", ir.Pure, ir.EvalInt(ir.Int.Sub)), ir.Int.SubOverflows),
	wrapping(integerOp("MulI", "muli", "multiplies two integers", commutes, ir.EvalInt(ir.Int.Mul)), ir.Int.MulOverflows),
	exact(integerOp("DivSI", "divsi", "divides signed integers, rounding toward zero", divides, ir.EvalPartialInt(ir.Int.QuoSigned)), leavesRemainder(ir.Int.RemSigned)),
	exact(integerOp("DivUI", "divui", "divides unsigned integers", divides, ir.EvalPartialInt(ir.Int.QuoUnsigned)), leavesRemainder(ir.Int.RemUnsigned)),
	integerOp("CeilDivSI", "ceildivsi", "divides signed integers, rounding up", divides, ir.EvalPartialInt(ir.Int.CeilQuoSigned)),
	integerOp("CeilDivUI", "ceildivui", "divides unsigned integers, rounding up", divides, ir.EvalPartialInt(ir.Int.CeilQuoUnsigned)),
	integerOp("FloorDivSI", "floordivsi", "divides signed integers, rounding down", divides, ir.EvalPartialInt(ir.Int.FloorQuoSigned)),
	integerOp("RemSI", "remsi", "is the remainder of signed division", divides, ir.EvalPartialInt(ir.Int.RemSigned)),
	integerOp("RemUI", "remui", "is the remainder of unsigned division", divides, ir.EvalPartialInt(ir.Int.RemUnsigned)),
	bitwise(2, integerOp("AndI", "andi", "is bitwise and", commutes, ir.EvalInt(ir.Int.And))),
	bitwise(2, integerOp("OrI", "ori", "is bitwise or", commutes, ir.EvalInt(ir.Int.Or))),
	bitwise(2, integerOp("XOrI", "xori", "is bitwise exclusive or", commutes, ir.EvalInt(ir.Int.Xor))),
	bitwise(1, wrapping(integerOp("ShLI", "shli", "shifts left", ir.Pure, ir.EvalPartialInt(ir.Int.Shl)), ir.Int.ShlOverflows)),
	bitwise(1, exact(integerOp("ShRSI", "shrsi", "shifts right, keeping the sign", ir.Pure, ir.EvalPartialInt(ir.Int.ShrSigned)), shiftsOutOnes)),
	bitwise(1, exact(integerOp("ShRUI", "shrui", "shifts right, filling with zeros", ir.Pure, ir.EvalPartialInt(ir.Int.ShrUnsigned)), shiftsOutOnes)),
	integerOp("MaxSI", "maxsi", "is the greater of two signed integers", commutes, extreme(IntSGT)),
	integerOp("MaxUI", "maxui", "is the greater of two unsigned integers", commutes, extreme(IntUGT)),
	integerOp("MinSI", "minsi", "is the lesser of two signed integers", commutes, extreme(IntSLT)),
	integerOp("MinUI", "minui", "is the lesser of two unsigned integers", commutes, extreme(IntULT)),
}

func extreme(wins IntPredicate) ir.Eval {
	return ir.EvalInt(func(x, y ir.Int) ir.Int {
		if wins.Holds(x, y) {
			return x
		}
		return y
	})
}

func integerOp(goName, name, summary string, traits ir.Trait, eval ir.Eval) *ir.OpDef {
	return &ir.OpDef{
		Name: name, GoName: goName, Summary: summary, Traits: traits | ir.SameTypes | ir.Elementwise, Eval: eval,
		Operands: ir.Values(Integers, "lhs", "rhs"),
		Results:  ir.Values(Integers, "result"),
		Format:   "$lhs `,` $rhs attr-dict `:` type($result)",
	}
}

func bitwise(operands int, def *ir.OpDef) *ir.OpDef {
	def.Bitwise = operands
	return def
}

func wrapping(def *ir.OpDef, overflows func(x, y ir.Int) (signed, unsigned bool)) *ir.OpDef {
	def.BreaksPromise = func(op *ir.Op, in []ir.Attribute) bool {
		return promisesOf(op) != 0 && promisesOf(op).isBrokenBy(overflows(ir.BitsOf(in[0]), ir.BitsOf(in[1])))
	}
	def.Attrs = []ir.AttrDef{overflowFlags.Defaulted("overflowFlags", 0)}
	def.Format = "$lhs `,` $rhs (`overflow` `` $overflowFlags^)? attr-dict `:` type($result)"
	return def
}

// DropOverflowFlags takes back any promise of an op that it does not overflow.
func DropOverflowFlags(op *ir.Op) {
	if i := op.Def().AttrIndex("overflowFlags"); i >= 0 {
		op.SetAttrAt(i, nil)
	}
}

// promisesOf returns the flags that an op has as its first attribute.
func promisesOf(op *ir.Op) Overflow {
	flags, _ := op.AttrAt(0).(ir.EnumAttr)
	return Overflow(flags.Value)
}

func (o Overflow) isBrokenBy(signed, unsigned bool) bool {
	return signed && o&NoSignedWrap != 0 || unsigned && o&NoUnsignedWrap != 0
}

func leavesRemainder(remainder func(x, y ir.Int) (ir.Int, bool)) func(x, y ir.Int) bool {
	return func(x, y ir.Int) bool {
		r, _ := remainder(x, y)
		return !r.IsZero()
	}
}

func shiftsOutOnes(x, y ir.Int) bool { return uint64(x.TrailingZeros()) < y.Unsigned() }

func exact(def *ir.OpDef, isInexact func(x, y ir.Int) bool) *ir.OpDef {
	def.BreaksPromise = func(op *ir.Op, in []ir.Attribute) bool {
		return op.AttrAt(0) != nil && isInexact(ir.BitsOf(in[0]), ir.BitsOf(in[1]))
	}
	def.Attrs = []ir.AttrDef{ir.Flag("isExact")}
	def.Format = "$lhs `,` $rhs (`exact` $isExact^)? attr-dict `:` type($result)"
	return def
}

// isInt reports whether v is a constant that passes a test.
func isInt(v *ir.Value, test func(ir.Int) bool) bool {
	x, ok := v.SplatConstant().(ir.IntegerAttr)
	return ok && test(x.Int())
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
		return foldToInt(op, 0)
	}
	return foldIdentity(op, ir.Int.IsZero)
}

// foldIdempotent is foldAbsorbing for an op that changes nothing when it meets an operand again.
func foldIdempotent(op *ir.Op, isIdentity, absorbs func(ir.Int) bool) ir.Folded {
	x, y := op.Operand(0), op.Operand(1)
	switch {
	case x == y, otherOperand(op.Def(), x, y) != nil:
		return ir.Folded{Value: x}
	case otherOperand(op.Def(), y, x) != nil:
		return ir.Folded{Value: y}
	}
	return foldAbsorbing(op, isIdentity, absorbs)
}

// foldRemainder folds x % 1.
func foldRemainder(op *ir.Op) ir.Folded {
	if isInt(op.Operand(1), ir.Int.IsOne) {
		return foldToInt(op, 0)
	}
	return ir.Folded{}
}

// foldQuotient folds x / 1, and x * y / y where the product promises not to wrap.
func foldQuotient(op *ir.Op, promise Overflow) ir.Folded {
	if x := otherOperand(MulIDef, op.Operand(0), op.Operand(1)); x != nil && (MulIOp{op.Operand(0).Op()}).OverflowFlags()&promise != 0 {
		return ir.Folded{Value: x}
	}
	return foldIdentity(op, ir.Int.IsOne)
}

// otherOperand returns y if v is "x def y" or "y def x", and else nil.
func otherOperand(def *ir.OpDef, v, x *ir.Value) *ir.Value {
	switch op := v.Op(); {
	case op == nil || op.Def() != def:
	case op.Operand(1) == x:
		return op.Operand(0)
	case op.Operand(0) == x:
		return op.Operand(1)
	}
	return nil
}

// Fold implements [ir.Folder]: x + 0, (x - y) + y and y + (x - y).
func (op AddIOp) Fold() ir.Folded {
	for i := range 2 {
		if sub, ok := ir.DefinedBy[SubIOp](op.Operand(i)); ok && sub.RHS() == op.Operand(1-i) {
			return ir.Folded{Value: sub.LHS()}
		}
	}
	return foldIdentity(op.Op, ir.Int.IsZero)
}

// Fold implements [ir.Folder]: x - 0, x - x, (x + y) - y and y - (y - x).
func (op SubIOp) Fold() ir.Folded {
	if x := otherOperand(AddIDef, op.LHS(), op.RHS()); x != nil {
		return ir.Folded{Value: x}
	}
	if sub, ok := ir.DefinedBy[SubIOp](op.RHS()); ok && sub.LHS() == op.LHS() {
		return ir.Folded{Value: sub.RHS()}
	}
	return foldCancelling(op.Op)
}

// Fold implements [ir.Folder]: x * 1 and x * 0.
func (op MulIOp) Fold() ir.Folded { return foldAbsorbing(op.Op, ir.Int.IsOne, ir.Int.IsZero) }

// Fold implements [ir.Folder]: x / 1 and x * y / y.
func (op DivSIOp) Fold() ir.Folded { return foldQuotient(op.Op, NoSignedWrap) }

// Fold implements [ir.Folder]: x / 1 and x * y / y.
func (op DivUIOp) Fold() ir.Folded { return foldQuotient(op.Op, NoUnsignedWrap) }

// Fold implements [ir.Folder]: x / 1 and x * y / y.
func (op CeilDivSIOp) Fold() ir.Folded { return foldQuotient(op.Op, NoSignedWrap) }

// Fold implements [ir.Folder]: x / 1 and x * y / y.
func (op CeilDivUIOp) Fold() ir.Folded { return foldQuotient(op.Op, NoUnsignedWrap) }

// Fold implements [ir.Folder]: x / 1 and x * y / y.
func (op FloorDivSIOp) Fold() ir.Folded { return foldQuotient(op.Op, NoSignedWrap) }

// Fold implements [ir.Folder]: x % 1.
func (op RemSIOp) Fold() ir.Folded { return foldRemainder(op.Op) }

// Fold implements [ir.Folder]: x % 1.
func (op RemUIOp) Fold() ir.Folded { return foldRemainder(op.Op) }

// Fold implements [ir.Folder]: x & x, x & -1 and x & 0.
func (op AndIOp) Fold() ir.Folded { return foldIdempotent(op.Op, ir.Int.IsAllOnes, ir.Int.IsZero) }

// Fold implements [ir.Folder]: x | x, x | 0 and x | -1.
func (op OrIOp) Fold() ir.Folded { return foldIdempotent(op.Op, ir.Int.IsZero, ir.Int.IsAllOnes) }

// Fold implements [ir.Folder]: equal operands, and the ends of the range.
func (op MaxSIOp) Fold() ir.Folded {
	return foldIdempotent(op.Op, ir.Int.IsMinSigned, ir.Int.IsMaxSigned)
}

// Fold implements [ir.Folder]: equal operands, and the ends of the range.
func (op MaxUIOp) Fold() ir.Folded { return foldIdempotent(op.Op, ir.Int.IsZero, ir.Int.IsAllOnes) }

// Fold implements [ir.Folder]: equal operands, and the ends of the range.
func (op MinSIOp) Fold() ir.Folded {
	return foldIdempotent(op.Op, ir.Int.IsMaxSigned, ir.Int.IsMinSigned)
}

// Fold implements [ir.Folder]: equal operands, and the ends of the range.
func (op MinUIOp) Fold() ir.Folded { return foldIdempotent(op.Op, ir.Int.IsAllOnes, ir.Int.IsZero) }

// Fold implements [ir.Folder]: x ^ 0, x ^ x and (x ^ y) ^ y.
func (op XOrIOp) Fold() ir.Folded {
	for i := range 2 {
		if x := otherOperand(op.Def(), op.Operand(i), op.Operand(1-i)); x != nil {
			return ir.Folded{Value: x}
		}
	}
	return foldCancelling(op.Op)
}

// Fold implements [ir.Folder]: x << 0.
func (op ShLIOp) Fold() ir.Folded { return foldIdentity(op.Op, ir.Int.IsZero) }

// Fold implements [ir.Folder]: x >> 0.
func (op ShRSIOp) Fold() ir.Folded { return foldIdentity(op.Op, ir.Int.IsZero) }

// Fold implements [ir.Folder]: x >> 0.
func (op ShRUIOp) Fold() ir.Folded { return foldIdentity(op.Op, ir.Int.IsZero) }

// DividendBits names an attribute of a division or a remainder by a constant: an n for which the dividend is
// within -2^n to 2^n-1 whenever the result matters.
const DividendBits = "ksc.dividend_bits"
