package frontend

import (
	"math"
	"strconv"

	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// A literal is a number as it is written. All the uses of a short one share it.
type literal struct {
	value       float64
	double      ir.TypedAttr
	digits      string // Unless value gives them back.
	hasPoint    bool   // Or an exponent.
	isCharacter bool
}

func newLiteral(value float64, digits string) *literal {
	return &literal{value: value, double: ir.FloatAttrOf(ir.F64, value), digits: digits, hasPoint: value != math.Trunc(value)}
}

func wholeLiteral(n uint64) *literal { return newLiteral(float64(n), strconv.FormatUint(n, 10)) }

func (l *literal) String() string {
	if l.digits != "" {
		return l.digits
	}
	return strconv.FormatFloat(l.value, 'g', -1, 64)
}

// integer returns the number, if it is whole and has at most 64 bits.
func (l *literal) integer() (n uint64, ok bool) {
	base := 10
	if len(l.digits) > 1 && l.digits[1] == 'x' {
		base = 0
	}
	if n, err := strconv.ParseUint(l.digits, base, 64); err == nil {
		return n, true
	}
	return uint64(l.value), l.value == math.Trunc(l.value) && l.value < 1<<64
}

// fits reports whether an integer type has the number, or else its negative.
func (l *literal) fits(t *types.Type, isNegated bool) bool {
	n, ok := l.integer()
	switch {
	case !ok:
		return false
	case t.Kind == types.Unsigned:
		return n>>(t.Bits-1) <= 1 && (!isNegated || n == 0)
	case isNegated:
		return n <= 1<<(t.Bits-1)
	}
	return n < 1<<(t.Bits-1)
}

// as returns the number as a constant of some type. It is rounded only once.
func (l *literal) as(t *types.Type) ir.TypedAttr {
	n, isWhole := l.integer()
	switch {
	case t == types.Double:
		return l.double
	case t.IsInteger():
		return ir.IntegerAttrOf(t.IR(), int64(n))
	case isWhole && n < 1<<24:
		return ir.FloatAttrOf(ir.F32, l.value)
	}
	single, err := strconv.ParseFloat(l.String(), 32)
	if err != nil && isWhole { // It is hexadecimal.
		single = float64(float32(n))
	}
	return ir.FloatAttrOf(ir.F32, single)
}
