package llvm

import "github.com/ksc/ksc/ir"

// HasCompoundAddresses reports whether some address in a body is reached by way of another, as conversion
// does for an element of a row or a view, or has an index that is made of several values.
func HasCompoundAddresses(body *ir.Region) bool {
	if !body.Arena().MayHoldOp(GEPDef) {
		return false
	}
	for block := body.Entry(); block != nil; block = block.Next() {
		for op := block.First(); op != nil; op = op.Next() {
			if op.Def() != GEPDef {
				continue
			}
			if _, ok := ir.DefinedBy[GEPOp](op.Operand(0)); ok {
				return true
			}
			var terms linearSum
			if index := op.Operand(len(op.Operands()) - 1); index.Type() == ir.I64 {
				if terms.add(index, false, mostTerms); terms.count > 1 || index.Op() != nil && index.Op().Def() == MulDef {
					return true
				}
			}
		}
	}
	return false
}

const mostTerms = 4

// A linearSum is some values, each added or taken away, and a constant.
type linearSum struct {
	terms    [1 << mostTerms]term
	count    int
	constant int64
}

type term struct {
	value     *ir.Value
	isNegated bool
}

func (s *linearSum) add(v *ir.Value, isNegated bool, depth int) {
	n, isConstant := v.IntConstant()
	switch op := v.Op(); {
	case isConstant && isNegated:
		s.constant -= n.Signed()
	case isConstant:
		s.constant += n.Signed()
	case depth > 0 && op != nil && (op.Def() == AddDef || op.Def() == SubDef):
		s.add(op.Operand(0), isNegated, depth-1)
		s.add(op.Operand(1), isNegated != (op.Def() == SubDef), depth-1)
	default:
		s.terms[s.count] = term{v, isNegated}
		s.count++
	}
}

// Regroup implements loops.Regrouper. The terms of an index that stay the same join the base.
func (op GEPOp) Regroup(b *ir.Builder, staysSame func(*ir.Value) bool) {
	if len(op.Operands()) != 2 || len(op.RawConstantIndices()) != 1 || op.NoWrapFlags() != 0 || op.Result().Type() != Ptr ||
		op.Operand(1).Type() != ir.I64 || !staysSame(op.Base()) {
		return
	}
	var all linearSum
	all.add(op.Operand(1), false, mostTerms)
	if staysSame(op.Operand(1)) && all.constant == 0 {
		return
	}
	var fixed, moving []term
	for _, t := range all.terms[:all.count] {
		if staysSame(t.value) {
			fixed = append(fixed, t)
		} else {
			moving = append(moving, t)
		}
	}
	// A sum that an earlier loop has made does not count as staying the same, even if all its terms do.
	if len(fixed) == 0 || len(moving) > 1 || len(moving) == 1 && moving[0].isNegated || len(moving) == 0 && all.constant == 0 {
		return
	}
	base := op.Base()
	for _, t := range fixed {
		if t.isNegated {
			t.value = Sub(b, IntConstant(b, ir.I64, 0), t.value)
		}
		base = ElementAddress(b, op.ElemType(), base, t.value)
	}
	var index *ir.Value
	if len(moving) > 0 {
		index = moving[0].value
	}
	if all.constant != 0 { // It costs an access nothing, so neighbours can share the rest.
		if index != nil {
			base = ElementAddress(b, op.ElemType(), base, index)
		}
		index = IntConstant(b, ir.I64, all.constant)
	}
	op.SetOperand(0, base)
	op.SetOperand(1, index)
}
