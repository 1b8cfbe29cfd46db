package arith

import (
	"math"
	"reflect"

	"github.com/ksc/ksc/ir"
)

var compareOps = []*ir.OpDef{
	{
		Name: "cmpi", GoName: "CmpI",
		Summary:  "compares two integers",
		Attrs:    []ir.AttrDef{intPredicates.Required("predicate")},
		Operands: ir.Values(Integers, "lhs", "rhs"),
		Results:  []ir.ValueDef{BooleanFor("lhs", "result")},
		Traits:   ir.Pure | ir.SameOperandTypes | ir.Elementwise,
		Format:   "$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)",
		Eval: func(op *ir.Op, in []ir.Attribute) ir.Attribute {
			predicate := IntPredicate(op.AttrAt(0).(ir.EnumAttr).Value)
			return ir.BoolAttrOf(predicate.Holds(in[0].(ir.IntegerAttr).Int(), in[1].(ir.IntegerAttr).Int()))
		},
	},
	{
		Name: "cmpf", GoName: "CmpF",
		Summary:  "compares two floats",
		Attrs:    []ir.AttrDef{floatPredicates.Required("predicate"), FastMathAttr},
		Operands: ir.Values(Floats, "lhs", "rhs"),
		Results:  []ir.ValueDef{BooleanFor("lhs", "result")},
		Traits:   ir.Pure | ir.SameOperandTypes | ir.Elementwise,
		Format:   "$predicate `,` $lhs `,` $rhs " + FastMathFormat + " attr-dict `:` type($lhs)",
		Eval: func(op *ir.Op, in []ir.Attribute) ir.Attribute {
			predicate := FloatPredicate(op.AttrAt(0).(ir.EnumAttr).Value)
			if x, ok := ExactFloat(in[0]); ok {
				return ir.BoolAttrOf(predicate.Holds(x, in[1].(ir.FloatAttr).Float()))
			}
			return nil
		},
	},
}

// outcomes is a set of the ways in which two numbers can compare.
type outcomes uint8

const (
	less outcomes = 1 << iota
	equal
	greater
	unordered
)

// IntPredicate is a comparison of integers: S is signed, U unsigned.
type IntPredicate uint32

// The comparisons of integers.
const (
	IntEQ IntPredicate = iota
	IntNE
	IntSLT
	IntSLE
	IntSGT
	IntSGE
	IntULT
	IntULE
	IntUGT
	IntUGE
)

var intPredicates = &ir.Enum{
	Go: reflect.TypeFor[IntPredicate](), Storage: ir.I64,
	Cases: []string{"eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"},
}

var intOutcomes = [...]outcomes{
	IntEQ: equal, IntNE: less | greater,
	IntSLT: less, IntSLE: less | equal, IntSGT: greater, IntSGE: greater | equal,
	IntULT: less, IntULE: less | equal, IntUGT: greater, IntUGE: greater | equal,
}

// Holds reports whether x and y compare in this way.
func (p IntPredicate) Holds(x, y ir.Int) bool {
	order := x.CompareSigned(y)
	if p >= IntULT {
		order = x.CompareUnsigned(y)
	}
	return intOutcomes[p]&(less<<(order+1)) != 0
}

// Negated returns the predicate that holds exactly when p does not.
func (p IntPredicate) Negated() IntPredicate {
	return [...]IntPredicate{IntNE, IntEQ, IntSGE, IntSGT, IntSLE, IntSLT, IntUGE, IntUGT, IntULE, IntULT}[p]
}

// Swapped returns the predicate that gives the same answer with the operands exchanged.
func (p IntPredicate) Swapped() IntPredicate {
	return [...]IntPredicate{IntEQ, IntNE, IntSGT, IntSGE, IntSLT, IntSLE, IntUGT, IntUGE, IntULT, IntULE}[p]
}

// FloatPredicate is a comparison of floats. With a NaN operand, those with O are false
// and those with U are true.
type FloatPredicate uint32

// The comparisons of floats.
const (
	FloatFalse FloatPredicate = iota
	FloatOEQ
	FloatOGT
	FloatOGE
	FloatOLT
	FloatOLE
	FloatONE
	FloatORD
	FloatUEQ
	FloatUGT
	FloatUGE
	FloatULT
	FloatULE
	FloatUNE
	FloatUNO
	FloatTrue
)

var floatPredicates = &ir.Enum{
	Go: reflect.TypeFor[FloatPredicate](), Storage: ir.I64,
	Cases: []string{"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true"},
}

var floatOutcomes = [...]outcomes{
	FloatOEQ: equal, FloatOGT: greater, FloatOGE: greater | equal, FloatOLT: less, FloatOLE: less | equal,
	FloatONE: less | greater, FloatORD: less | equal | greater,
	FloatUEQ: unordered | equal, FloatUGT: unordered | greater, FloatUGE: unordered | greater | equal,
	FloatULT: unordered | less, FloatULE: unordered | less | equal, FloatUNE: unordered | less | greater,
	FloatUNO: unordered, FloatTrue: unordered | less | equal | greater,
}

// floatPredicateFor relies on there being a predicate for every set of outcomes.
func floatPredicateFor(set outcomes) FloatPredicate {
	p := FloatFalse
	for floatOutcomes[p] != set {
		p++
	}
	return p
}

// Holds reports whether x and y compare in this way.
func (p FloatPredicate) Holds(x, y float64) bool {
	outcome := unordered
	switch {
	case x < y:
		outcome = less
	case x == y:
		outcome = equal
	case x > y:
		outcome = greater
	}
	return floatOutcomes[p]&outcome != 0
}

// Negated returns the predicate that holds exactly when p does not.
func (p FloatPredicate) Negated() FloatPredicate {
	return floatPredicateFor(floatOutcomes[FloatTrue] &^ floatOutcomes[p])
}

// Swapped returns the predicate that gives the same answer with the operands exchanged.
func (p FloatPredicate) Swapped() FloatPredicate {
	set := floatOutcomes[p]
	if order := set & (less | greater); order == less || order == greater {
		set ^= less | greater
	}
	return floatPredicateFor(set)
}

// Fold implements [ir.Folder]: see [FoldCompare]. It also folds the test of a widened i1.
func (op CmpIOp) Fold() ir.Folded {
	if wide := op.LHS().Op(); isExtension(wide) && wide.Operand(0).Type() == op.Result().Type() &&
		op.Predicate() == IntNE && isInt(op.RHS(), ir.Int.IsZero) {
		return ir.Folded{Value: wide.Operand(0)}
	}
	return FoldCompare(op.Op, op.Predicate())
}

// FoldCompare folds an op that compares an integer with itself, or with an end of its range.
func FoldCompare(op *ir.Op, p IntPredicate) ir.Folded {
	holds, possible := intOutcomes[p], less|equal|greater
	isLeast, isGreatest := ir.Int.IsMinSigned, ir.Int.IsMaxSigned
	if p >= IntULT {
		isLeast, isGreatest = ir.Int.IsZero, ir.Int.IsAllOnes
	}
	switch y := op.Operand(1); {
	case op.Operand(0) == y:
		possible = equal
	case isInt(y, isLeast):
		possible &^= less
	case isInt(y, isGreatest):
		possible &^= greater
	}
	if holds &= possible; holds == 0 || holds == possible {
		return foldToBool(op, holds != 0)
	}
	return ir.Folded{}
}

// Fold implements [ir.Folder]: the predicates that ignore their operands, and a NaN.
func (op CmpFOp) Fold() ir.Folded {
	isNaN := func(v *ir.Value) bool {
		x, ok := ExactFloat(v.SplatConstant())
		return ok && math.IsNaN(x)
	}
	if p := op.Predicate(); p == FloatFalse || p == FloatTrue || isNaN(op.LHS()) || isNaN(op.RHS()) {
		return foldToBool(op.Op, floatOutcomes[p]&unordered != 0)
	}
	return ir.Folded{}
}
