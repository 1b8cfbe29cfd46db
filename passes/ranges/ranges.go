// Package ranges is integer range analysis. It works out between which bounds integers lie, from the ops that make
// them and the branches that lead to their uses. A [Span] is such a range, [Of] gives that of one op's result,
// and the pass [Optimize] picks cheaper ops where the ranges allow.
package ranges

import (
	"math/bits"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// Optimize takes the sign out of divisions and extensions that cannot need it, and makes one
// comparison of a test for each end of an interval. It is for control flow that is made of branches.
var Optimize = passes.BodyPass("use-integer-ranges", "pick cheaper ops for integers whose bounds are known", (*optimizer).run)

type optimizer struct {
	analysis
	ir.Builder
}

func (o *optimizer) run(body *ir.Region) {
	o.reset(body)
	var inner []*ir.Region // Such as those of loops that threads share.
	for block := body.Entry(); block != nil; block = block.Next() {
		for op := block.First(); op != nil; {
			next := op.Next()
			switch op.Def() {
			case arith.DivSIDef, arith.RemSIDef:
				o.divide(op)
			case arith.IndexCastDef:
				o.extend(op)
			case arith.AndIDef, arith.OrIDef, arith.SelectDef:
				o.mergeTests(op)
			default:
				if !op.Has(ir.Isolated) && op.Has(ir.AutomaticAllocationScope) && !op.Has(ir.SingleBlock) {
					inner = append(inner, op.Regions()...)
				}
			}
			op = next
		}
	}
	o.forget(0)
	for _, r := range inner {
		o.run(r)
	}
}

func (o *optimizer) divide(op *ir.Op) {
	x, y := op.Operand(0), op.Operand(1)
	if widthOf(x) == 0 {
		return
	}
	divisor := o.ask(y, op.Block())
	if !divisor.isNonNegative() {
		return
	}
	n, isConstant := divisor.constant()
	isPowerOfTwo := isConstant && bits.OnesCount64(uint64(n)) == 1
	if isPowerOfTwo && op.Def() == arith.DivSIDef && o.isMultiple(x, n, op) {
		o.Before(op)
		op.ReplaceWith(arith.ShRSI(&o.Builder, x, arith.IntConstant(&o.Builder, x.Type(), int64(bits.TrailingZeros64(uint64(n))))))
		return
	}
	dividend := o.ask(x, op.Block())
	if isConstant && !isPowerOfTwo && dividend != OfType(x) {
		op.SetDiscardableAttrs(op.DiscardableAttrs().With(arith.DividendBits, ir.IntegerAttrOf(ir.I64, int64(dividend.magnitude()))))
	}
	if dividend.isNonNegative() && op.Def() == arith.DivSIDef {
		op.Become(arith.DivUIDef)
	} else if dividend.isNonNegative() {
		op.Become(arith.RemUIDef)
	}
}

// isMultiple reports whether the result of op matters only if a test has found x to be a multiple of a power of two.
func (o *optimizer) isMultiple(x *ir.Value, power int64, op *ir.Op) bool {
	left := mostUses
	for use := range x.Uses() {
		if left--; left < 0 {
			break
		}
		low, ok := ir.Is[arith.AndIOp](use.Op())
		if !ok || low.LHS() != x || low.Result().OnlyUse() == nil {
			continue
		}
		mask, isMask := low.RHS().IntConstant()
		test, isTest := ir.Is[arith.CmpIOp](low.Result().OnlyUse().Op())
		if !isMask || !isTest || mask.Signed()&(power-1) != power-1 || test.Predicate() > arith.IntNE {
			continue
		}
		n, isConstant := test.RHS().IntConstant()
		outcome, isKnown := o.outcomeFor(op, test.Result())
		if isEqual := outcome == (test.Predicate() == arith.IntEQ); isConstant && isKnown && (isEqual && n.IsZero() || !isEqual && n.IsOne() && mask.IsOne()) {
			return true
		}
	}
	return false
}

// outcomeFor returns what an i1 is whenever the result of op matters.
func (o *optimizer) outcomeFor(op *ir.Op, condition *ir.Value) (isTrue, ok bool) {
	if use := op.Result().OnlyUse(); use != nil && use.Op().Def() == arith.SelectDef && use.Op().Operand(0) == condition {
		return use.Op().Operand(1) == op.Result(), true
	}
	return o.outcome(condition, place{block: op.Block()}, logicDepth)
}

// extend serves the indices that are worked out in 32 bits. A load widens its element for nothing.
func (o *optimizer) extend(op *ir.Op) {
	x := op.Operand(0)
	if x.Type() != ir.I32 || x.Op() != nil && x.Op().Def() == memref.LoadDef {
		return
	}
	o.Before(op)
	if index := o.asIndex(x, op.Block()); index != nil && index != op.Result() { // Code that is never reached may use itself.
		op.ReplaceWith(index)
	} else if o.ask(x, op.Block()).isNonNegative() {
		op.Become(arith.IndexCastUIDef)
	}
}

// asIndex returns an i32 as an index, if it is made from one and a constant, and loses nothing on the way.
func (o *optimizer) asIndex(x *ir.Value, block *ir.Block) *ir.Value {
	offset := int64(0)
	if op := x.Op(); op != nil && (op.Def() == arith.AddIDef || op.Def() == arith.SubIDef) {
		n, ok := op.Operand(1).IntConstant()
		if !ok {
			return nil
		}
		if x, offset = op.Operand(0), n.Signed(); op.Def() == arith.SubIDef {
			offset = -offset
		}
	}
	cast, ok := ir.DefinedBy[arith.IndexCastOp](x)
	if !ok {
		return nil
	}
	switch sum, ok := o.ask(cast.In(), block).plus(Span{offset, offset}); {
	case !ok || !AnyOf(32).Holds(sum):
		return nil
	case offset == 0:
		return cast.In()
	}
	return arith.AddI(&o.Builder, cast.In(), arith.IntConstant(&o.Builder, ir.Index, offset))
}

// mergeTests looks at the last two conditions of a chain, of ands or of ors.
func (o *optimizer) mergeTests(op *ir.Op) {
	first, second, isAnd, ok := logicOf(op)
	if !ok {
		return
	}
	earlier, last, isSame, isChain := logicOf(first.Op())
	if isChain = isChain && isSame == isAnd && first.OnlyUse() != nil; isChain {
		first = last
	}
	o.Before(op)
	switch merged := o.intervalTest(first, second, isAnd, op.Block()); {
	case merged == nil:
	case !isChain:
		op.ReplaceWith(merged)
	case isAnd:
		op.ReplaceWith(arith.Select(&o.Builder, earlier, merged, arith.IntConstant(&o.Builder, ir.I1, 0)))
	default:
		op.ReplaceWith(arith.Select(&o.Builder, earlier, arith.IntConstant(&o.Builder, ir.I1, -1), merged))
	}
}

// intervalTest returns one comparison for lo <= x and x < hi, or for its opposite, or else nil.
func (o *optimizer) intervalTest(first, second *ir.Value, isAnd bool, block *ir.Block) *ir.Value {
	lower, isCompare := ir.DefinedBy[arith.CmpIOp](first)
	upper, ok := ir.DefinedBy[arith.CmpIOp](second)
	if !ok || !isCompare || lower.LHS() != upper.LHS() || widthOf(lower.LHS()) == 0 {
		return nil
	}
	x := lower.LHS()
	if p, _ := relation(lower, x, isAnd); p != arith.IntSGE && p != arith.IntSGT && p != arith.IntUGE && p != arith.IntUGT {
		lower, upper = upper, lower
	}
	above, _ := relation(lower, x, isAnd)
	below, end := relation(upper, x, isAnd)
	least, ok := lower.RHS().IntConstant()
	if !ok || least.IsMaxSigned() {
		return nil
	}
	lo := least.Signed()
	if above == arith.IntSGT || above == arith.IntUGT {
		lo++
	} else if above != arith.IntSGE && above != arith.IntUGE {
		return nil
	}
	p := arith.IntULT
	if below == arith.IntSLE || below == arith.IntULE {
		p = arith.IntULE
	} else if below != arith.IntSLT && below != arith.IntULT {
		return nil
	}
	isSigned := func(p arith.IntPredicate) bool { return p < arith.IntULT }
	if isSigned(above) != isSigned(below) || !isSigned(above) && least.IsNegative() {
		return nil
	}
	// A select hides the poison of its second condition, so the end must be something that has none.
	if end.Op() != nil && end.Constant() == nil && end.Op().Def() != memref.DimDef {
		return nil
	}
	ends := o.ask(end, block)
	hi, isConstant := ends.constant()
	if ends.Low < lo || lo != 0 && !isConstant {
		return nil
	}
	if b := &o.Builder; lo != 0 {
		x, end = arith.SubI(b, x, arith.IntConstant(b, x.Type(), lo)), arith.IntConstant(b, x.Type(), hi-lo)
	}
	if !isAnd {
		p = p.Negated()
	}
	return arith.CmpI(&o.Builder, p, x, end)
}
