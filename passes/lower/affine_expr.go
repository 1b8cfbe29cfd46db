package lower

import (
	"math/bits"

	"github.com/ksc/ksc/dialects/affine"
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
)

// expander builds the arithmetic of affine maps.
type expander struct {
	*ir.Builder
	applied   affine.Application
	quotients map[ir.AffineExpr]*ir.Value // Of that application; the digits of an index share them.
	// badDivisor says that a constant divisor was below one. Any other is taken on trust.
	badDivisor bool
}

func (x *expander) results(a affine.Application) []*ir.Value {
	x.applied, x.quotients = a, nil
	values := make([]*ir.Value, a.Map.Results.Len())
	for i, e := range a.Map.Results.Items() {
		values[i] = x.expr(e)
	}
	return values
}

// extreme combines all results with arith.MinSI or arith.MaxSI.
func (x *expander) extreme(a affine.Application, pick binary) *ir.Value {
	values := x.results(a)
	for _, v := range values[1:] {
		values[0] = pick(x.Builder, values[0], v)
	}
	return values[0]
}

// binary is the builder of an op with two operands.
type binary = func(b *ir.Builder, lhs, rhs *ir.Value) *ir.Value

func (x *expander) constant(n int64) *ir.Value { return arith.IntConstant(x.Builder, ir.Index, n) }

func (x *expander) expr(e ir.AffineExpr) *ir.Value {
	switch e.Kind() {
	case ir.AffineConstant:
		n, _ := e.Constant()
		return x.constant(n)
	case ir.AffineDim, ir.AffineSymbol:
		return x.applied.Operands[x.applied.Position(e)].Value()
	case ir.AffineAdd:
		return arith.AddI(x.Builder, x.expr(e.LHS()), x.expr(e.RHS()))
	case ir.AffineMul:
		return arith.MulI(x.Builder, x.expr(e.LHS()), x.expr(e.RHS()))
	default:
		if x.quotients == nil {
			x.quotients = map[ir.AffineExpr]*ir.Value{}
		}
		if x.quotients[e] == nil {
			x.quotients[e] = x.divide(e.Kind(), x.expr(e.LHS()), e.RHS())
		}
		return x.quotients[e]
	}
}

// divide corrects a division that rounds toward zero. No step can overflow.
func (x *expander) divide(kind ir.AffineKind, n *ir.Value, divisor ir.AffineExpr) *ir.Value {
	b := x.Builder
	switch c, isConstant := divisor.Constant(); {
	case !isConstant:
	case c < 1:
		x.badDivisor = true
	case c&(c-1) == 0 && kind == ir.AffineMod:
		return arith.AndI(b, n, x.constant(c-1))
	case c&(c-1) == 0 && kind == ir.AffineFloorDiv:
		return arith.ShRSI(b, n, x.constant(int64(bits.TrailingZeros64(uint64(c)))))
	}
	d := x.expr(divisor)
	if kind == ir.AffineMod {
		r := arith.RemSI(b, n, d)
		return arith.Select(b, arith.CmpI(b, arith.IntSLT, r, x.constant(0)), arith.AddI(b, r, d), r)
	}
	missed, correction := arith.IntSLT, int64(-1)
	if kind == ir.AffineCeilDiv {
		missed, correction = arith.IntSGT, 1
	}
	q := arith.DivSI(b, n, d)
	return arith.Select(b, arith.CmpI(b, missed, n, arith.MulI(b, q, d)), arith.AddI(b, q, x.constant(correction)), q)
}

// AffineDivision builds n mod, floordiv or ceildiv a positive constant.
func AffineDivision(b *ir.Builder, kind ir.AffineKind, n *ir.Value, divisor ir.AffineExpr) *ir.Value {
	return (&expander{Builder: b}).divide(kind, n, divisor)
}
