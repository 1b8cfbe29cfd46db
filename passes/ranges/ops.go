package ranges

import (
	"math"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

// widthOf is zero for what has no span.
func widthOf(v *ir.Value) int {
	if t, ok := v.Type().(ir.IntegerType); ok && 2 < t && t <= 64 {
		return int(t)
	} else if v.Type() == ir.Index {
		return ir.IndexWidth
	}
	return 0
}

// OfType returns the span that the type of an integer allows. It means nothing for one of 2 bits or of more than 64.
func OfType(v *ir.Value) Span { return AnyOf(widthOf(v)) }

// Of works out the span of an integer from the op that makes it, given the spans of that op's operands.
func Of(v *ir.Value, operand func(*ir.Value) Span) Span {
	all := OfType(v)
	if widthOf(v) == 0 || v.Op() == nil {
		return all
	} else if n, ok := v.IntConstant(); ok {
		return Span{n.Signed(), n.Signed()}
	}
	if s, ok := unwrapped(v.Op(), operand); ok && all.Holds(s) {
		return s
	}
	return all
}

// unwrapped returns the span that an op would give if integers did not wrap.
func unwrapped(op *ir.Op, of func(*ir.Value) Span) (_ Span, ok bool) {
	operand := func(i int) Span { return of(op.Operand(i)) }
	switch def := op.Def(); def {
	case memref.DimDef:
		return Span{0, math.MaxInt64}, true
	case arith.ExtSIDef, arith.IndexCastDef, arith.TruncIDef:
		if widthOf(op.Operand(0)) != 0 {
			return operand(0), true
		}
		return AnyOf(1), op.Operand(0).Type() == ir.I1
	case arith.ExtUIDef, arith.IndexCastUIDef:
		if widthOf(op.Operand(0)) != 0 {
			if x := operand(0); x.isNonNegative() {
				return x, true
			}
		}
		from := ir.BitWidth(op.Operand(0).Type())
		return Span{0, 1<<from - 1}, from < 64
	case arith.SelectDef:
		return operand(1).Join(operand(2)), true
	case arith.MulIDef:
		product, ok := combined(def, operand(0), operand(1), widthOf(op.Result()))
		if op.Operand(0) == op.Operand(1) {
			product.Low = max(product.Low, 0)
		}
		return product, ok
	case arith.AddIDef, arith.SubIDef, arith.MinSIDef, arith.MaxSIDef, arith.MinUIDef, arith.MaxUIDef, arith.AndIDef, arith.OrIDef, arith.XOrIDef,
		arith.ShLIDef, arith.ShRSIDef, arith.ShRUIDef, arith.DivSIDef, arith.DivUIDef, arith.RemSIDef, arith.RemUIDef:
		return combined(def, operand(0), operand(1), widthOf(op.Result()))
	}
	return Span{}, false
}

func combined(def *ir.OpDef, x, y Span, width int) (_ Span, ok bool) {
	n, isConstant := y.constant()
	isShift := isConstant && 0 <= n && n < int64(min(width, 63))
	switch {
	case def == arith.AddIDef:
		return x.plus(y)
	case def == arith.SubIDef:
		return x.minus(y)
	case def == arith.MulIDef:
		return x.times(y)
	case def == arith.MinSIDef:
		return Span{min(x.Low, y.Low), min(x.High, y.High)}, true
	case def == arith.MaxSIDef:
		return Span{max(x.Low, y.Low), max(x.High, y.High)}, true
	case def == arith.MinUIDef, def == arith.MaxUIDef:
		return x.Join(y), true
	case def == arith.AndIDef && x.isNonNegative() && (x.High < y.High || !y.isNonNegative()):
		return Span{0, x.High}, true
	case def == arith.AndIDef:
		return Span{0, y.High}, y.isNonNegative()
	case def == arith.OrIDef, def == arith.XOrIDef:
		return Span{0, 1<<x.Join(y).magnitude() - 1}, x.Join(y).isNonNegative()
	case def == arith.ShLIDef && isShift:
		return x.times(Span{1 << n, 1 << n})
	case isShift && (def == arith.ShRSIDef || def == arith.ShRUIDef && x.isNonNegative()):
		return Span{x.Low >> n, x.High >> n}, true
	case def == arith.ShRUIDef && isShift:
		return Span{0, 1<<(int64(width)-n) - 1}, n > 0
	case def == arith.RemUIDef && !x.isNonNegative():
		return Span{0, y.High - 1}, y.Low > 0
	case y.Low < 0 || y.High == 0: // A divisor of zero gives no result at all.
	case def == arith.DivSIDef, def == arith.DivUIDef && x.isNonNegative():
		least := max(y.Low, 1)
		return Span{min(x.Low/least, x.Low/y.High), max(x.High/least, x.High/y.High)}, true
	case def == arith.RemSIDef, def == arith.RemUIDef:
		return Span{max(min(x.Low, 0), 1-y.High), min(max(x.High, 0), y.High-1)}, true
	}
	return Span{}, false
}
