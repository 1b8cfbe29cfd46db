package arith

import (
	"reflect"

	"github.com/ksc/ksc/ir"
)

var compareOps = []*ir.OpDef{
	{
		Name: "cmpi", GoName: "CmpI",
		Summary:  "compares two integers",
		Attrs:    []ir.AttrDef{intPredicates.Required("predicate")},
		Operands: ir.Values(ir.IntOrIndex, "lhs", "rhs"),
		Results:  ir.Values(ir.BoolLike, "result"),
		Traits:   ir.Pure | ir.SameOperandTypes,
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
		Operands: ir.Values(ir.FloatLike, "lhs", "rhs"),
		Results:  ir.Values(ir.BoolLike, "result"),
		Traits:   ir.Pure | ir.SameOperandTypes,
		Format:   "$predicate `,` $lhs `,` $rhs " + FastMathFormat + " attr-dict `:` type($lhs)",
		Eval: func(op *ir.Op, in []ir.Attribute) ir.Attribute {
			predicate := FloatPredicate(op.AttrAt(0).(ir.EnumAttr).Value)
			return ir.BoolAttrOf(predicate.Holds(in[0].(ir.FloatAttr).Float(), in[1].(ir.FloatAttr).Float()))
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

// Fold implements [ir.Folder]: an integer compared with itself.
func (op CmpIOp) Fold() ir.Folded {
	if op.LHS() != op.RHS() {
		return ir.Folded{}
	}
	return ir.Folded{Constant: ir.BoolAttrOf(intOutcomes[op.Predicate()]&equal != 0)}
}

// Fold implements [ir.Folder]: the predicates that ignore their operands.
func (op CmpFOp) Fold() ir.Folded {
	if p := op.Predicate(); p == FloatFalse || p == FloatTrue {
		return ir.Folded{Constant: ir.BoolAttrOf(p == FloatTrue)}
	}
	return ir.Folded{}
}
