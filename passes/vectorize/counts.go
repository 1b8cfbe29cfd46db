package vectorize

import (
	"math"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
)

// A count is an f64 that starts as a whole number and gains small whole numbers. Nothing
// is rounded while it stays below 2^53, so its terms can be added in any order.
const (
	largestTerm = 1 << 10 // So an iteration of mostOps adds less than 2^19.
	longestWay  = 1 << 32 // From the first tick to the bound.
	deepestTerm = 6
)

// counts reports whether an op adds a term of a count to a value, or takes one away.
func (p *plan) counts(op *ir.Op, sum *ir.Value) bool {
	if p.loop.Op != nil || p.test.wholeStep == 0 || op.Def() != arith.AddFDef && op.Def() != arith.SubFDef || sum.Type() != ir.F64 {
		return false
	}
	term := op.Operand(0)
	if term == sum {
		term = op.Operand(1)
	}
	return wholeBound(term, deepestTerm) <= largestTerm
}

// wholeBound returns the greatest size of a float that is plainly whole, or else infinity.
func wholeBound(v *ir.Value, depth int) float64 {
	if x, ok := v.FloatConstant(); ok && x == math.Trunc(x) {
		return math.Abs(x)
	}
	if op := v.Op(); op != nil && depth > 0 {
		switch op.Def() {
		case arith.UIToFPDef, arith.SIToFPDef:
			return math.Exp2(float64(ir.BitWidth(op.Operand(0).Type())))
		case arith.SelectDef, scf.IfDef:
			choice := choiceOf(v)
			return max(wholeBound(choice[1], depth-1), wholeBound(choice[2], depth-1))
		case arith.AddFDef, arith.SubFDef:
			return wholeBound(op.Operand(0), depth-1) + wholeBound(op.Operand(1), depth-1)
		}
	}
	return math.Inf(1)
}

func (e *emitter) float(x float64) *ir.Value { return arith.FloatConstant(&e.b, ir.F64, x) }

func (e *emitter) isBetween(x *ir.Value, low, high float64) *ir.Value {
	return arith.AndI(&e.b, arith.CmpF(&e.b, arith.FloatOGT, x, e.float(low)), arith.CmpF(&e.b, arith.FloatOLT, x, e.float(high)))
}

// isWhole returns whether an f64 is a whole number that is well within the exact ones.
func (e *emitter) isWhole(x *ir.Value) *ir.Value {
	b, large := &e.b, e.float(1.5*exactBelow) // A sum this large has no room for a fraction.
	return arith.AndI(b, e.isBetween(x, -exactBelow/2, exactBelow/2), arith.CmpF(b, arith.FloatOEQ, arith.SubF(b, arith.AddF(b, x, large), large), x))
}
