package affine

import (
	"slices"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

// inputs gathers the operands of a new map, each once.
type inputs struct{ dims, symbols []*ir.Value }

func (in *inputs) add(v *ir.Value, isSymbol bool) ir.AffineExpr {
	list, name := &in.dims, ir.DimExpr
	if isSymbol {
		list, name = &in.symbols, ir.SymbolExpr
	}
	if !slices.Contains(*list, v) {
		*list = append(*list, v)
	}
	return name(slices.Index(*list, v))
}

func (in *inputs) mapOf(results []ir.AffineExpr) ir.AffineMap {
	return ir.AffineMapOf(len(in.dims), len(in.symbols), results...)
}

func (in *inputs) operands() []*ir.Value { return slices.Concat(in.dims, in.symbols) }

// largestComposed bounds the size of the expressions that are composed. An expression may
// use an operand twice, so a chain of them could otherwise double at each link.
const largestComposed = 32

// spend returns what is left of a budget after one for each part of e.
func spend(e ir.AffineExpr, budget int) int {
	if budget < 0 || !e.IsBinary() {
		return budget - 1
	}
	return spend(e.RHS(), spend(e.LHS(), budget-1))
}

func isLarge(e ir.AffineExpr) bool { return spend(e, largestComposed) < 0 }

// substitute returns the results of a map with an expression for each operand that they use.
func (a Application) substitute(expr func(v *ir.Value, isSymbol bool) ir.AffineExpr) []ir.AffineExpr {
	results := slices.Clone(a.Map.Results.Items())
	isUsed := make([]bool, len(a.Operands))
	var mark func(e ir.AffineExpr)
	mark = func(e ir.AffineExpr) {
		switch {
		case e.IsBinary():
			mark(e.LHS())
			mark(e.RHS())
		case e.Kind() != ir.AffineConstant:
			isUsed[a.Position(e)] = true
		}
	}
	for _, e := range results {
		mark(e)
	}
	exprs := make([]ir.AffineExpr, len(a.Operands))
	for i := range exprs {
		if isUsed[i] {
			exprs[i] = expr(a.Operands[i].Value(), i >= a.Map.Dims)
		}
	}
	for i, e := range results {
		results[i] = e.Replace(exprs[:a.Map.Dims], exprs[a.Map.Dims:])
	}
	return results
}

// Position returns which of the operands a dimension or symbol stands for.
func (a Application) Position(name ir.AffineExpr) int {
	if name.Kind() == ir.AffineSymbol {
		return a.Map.Dims + name.Position()
	}
	return name.Position()
}

// simplified returns the same function with no operand that is constant, unused or repeated,
// and with the maps of the applies that give its operands folded into it. With demotes, a
// counter that has come to stand for a symbol becomes a dimension.
func (a Application) simplified(demotes bool) (ir.AffineMap, []*ir.Value) {
	var in inputs
	plain := func(v *ir.Value, isSymbol, demotes bool) ir.AffineExpr {
		if n, ok := v.IntConstant(); ok {
			return ir.ConstantExpr(n.Signed())
		}
		return in.add(v, isTopLevel(v) || isSymbol && (!demotes || !isCounter(v)))
	}
	composes := !slices.ContainsFunc(a.Map.Results.Items(), isLarge)
	results := a.substitute(func(v *ir.Value, isSymbol bool) ir.AffineExpr {
		apply, ok := ir.DefinedBy[ApplyOp](v)
		if !ok || !composes || isLarge(apply.Map().Results.Items()[0]) {
			return plain(v, isSymbol, demotes)
		}
		inner := onlyMap[0].in(apply.Op)
		// What stands for a symbol must not come to hold a dimension.
		if isSymbol && !demotes && !isTopLevel(v) && inner.Map.Dims > 0 {
			return plain(v, isSymbol, demotes)
		}
		return inner.substitute(func(v *ir.Value, isSymbol bool) ir.AffineExpr { return plain(v, isSymbol, false) })[0]
	})
	return in.mapOf(results), in.operands()
}

// mapPatterns returns the pattern that simplifies the maps of a T, then others.
func mapPatterns[T interface {
	ir.Wrapper
	mapped
}](others ...rewrite.Pattern) []rewrite.Pattern {
	simplify := func(r *rewrite.Rewriter, op T) rewrite.Result {
		return simplifyMaps(r, struct{ *ir.Op }(op).Op, op.sites())
	}
	return append([]rewrite.Pattern{rewrite.NewPattern("simplify-affine-maps", simplify)}, others...)
}

func simplifyMaps(r *rewrite.Rewriter, op *ir.Op, sites []site) rewrite.Result {
	for _, s := range sites {
		a := s.in(op)
		m, operands := a.simplified(op.Def() == ApplyDef && a.Map.Results.Items()[0].IsPureAffine())
		if m == a.Map && slices.Equal(operands, ir.ValuesOf(a.Operands)) {
			continue
		}
		setOperands(r, op, slices.Replace(ir.ValuesOf(op.Operands()), s.first, s.first+len(a.Operands), operands...))
		if set, ok := op.Attr(s.attr).(ir.IntegerSet); ok {
			op.SetAttr(s.attr, ir.IntegerSet{Map: m, IsEquality: set.IsEquality})
		} else {
			op.SetAttr(s.attr, m)
		}
		if loop, ok := ir.Is[ForOp](op); ok {
			op.SetOperandGroups(int32(loop.LowerBoundMap().Inputs()), int32(loop.UpperBoundMap().Inputs()), int32(len(op.Results())))
		}
		if op.Def() == ApplyDef {
			for use := range op.Result().Uses() {
				r.Revisit(use.Op())
			}
		}
		return rewrite.Applied
	}
	return rewrite.Decline("the maps are as simple as they can be")
}

func setOperands(r *rewrite.Rewriter, op *ir.Op, values []*ir.Value) {
	r.ReplaceOperands(op, 0, values)
	r.Revisit(op)
}
