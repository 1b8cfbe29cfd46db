package typedgen

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"
)

// An integer has its bits extended as its type is.
type integer struct {
	bits int64
	typ  *typ
}

func whole(n int) integer { return integer{int64(n), intType} }

func wrap(n int64, t *typ) integer {
	spare := 64 - t.size
	if t.kind == unsigned {
		return integer{int64(uint64(n) << spare >> spare), t}
	}
	return integer{n << spare >> spare, t}
}

func showScalar(v value) string {
	switch v := v.(type) {
	case integer:
		if v.typ.kind == unsigned {
			return fmt.Sprint(uint64(v.bits))
		}
		return fmt.Sprint(v.bits)
	case float32:
		return showFloat(float64(v), 32)
	case float64:
		return showFloat(v, 64)
	}
	return fmt.Sprint(v)
}

func showFloat(x float64, size int) string {
	text := strconv.FormatFloat(x, 'e', -1, size)
	_, exponent, isFinite := strings.Cut(text, "e")
	if !isFinite {
		return strings.ToLower(strings.TrimPrefix(text, "+"))
	}
	if n, _ := strconv.Atoi(exponent); n < -4 || n >= 21 {
		return text
	}
	return strconv.FormatFloat(x, 'f', -1, size)
}

func convert(v value, to *typ) value {
	switch v := v.(type) {
	case bool:
		return convert(map[bool]value{false: whole(0), true: whole(1)}[v], to)
	case float32:
		return convert(float64(v), to)
	case integer:
		if to.isInteger() {
			return wrap(v.bits, to)
		} else if v.typ.kind == unsigned {
			return asFloat(uint64(v.bits), to)
		}
		return asFloat(v.bits, to)
	}
	x, end := v.(float64), math.Ldexp(1, to.size)
	switch n := math.Trunc(x); {
	case to.kind == floating:
		return asFloat(x, to)
	case to.kind == signed && n >= -end/2 && n < end/2:
		return wrap(int64(n), to)
	case to.kind == unsigned && n >= 0 && n < end:
		return wrap(int64(uint64(n)), to)
	}
	throwf("cannot convert %s to %s", show(x), to)
	return nil
}

func asFloat[N int64 | uint64 | float64](n N, to *typ) value {
	if to == floatType {
		return float32(n)
	}
	return float64(n)
}

// operate applies an operator, or a function of two numbers.
func operate(operator string, a, b value) value {
	switch a := a.(type) {
	case vector:
		return vector(tabulate(len(a), func(i int) value { return operate(operator, a[i], b.(vector)[i]) }))
	case float32: // A double has over twice the digits, so to round twice does no harm.
		return float32(operate(operator, float64(a), float64(b.(float32))).(float64))
	case float64:
		b := b.(float64)
		return map[string]float64{"+": a + b, "-": a - b, "*": a * b, "/": a / b, "%": math.Mod(a, b), "min": min(a, b), "max": max(a, b)}[operator]
	case string:
		if len(a) > longest {
			panic(undecided{})
		}
		return a + b.(string)
	}
	x, y := a.(integer), b.(integer)
	if x.typ.kind == unsigned {
		return wrap(int64(operateOnBits(operator, uint64(x.bits), uint64(y.bits))), x.typ)
	}
	return wrap(operateOnBits(operator, x.bits, y.bits), x.typ)
}

func operateOnBits[N int64 | uint64](operator string, a, b N) N {
	switch {
	case operator != "/" && operator != "%":
	case b == 0:
		throwf("division by zero")
	case operator == "/":
		return a / b
	default:
		return a % b
	}
	return map[string]N{
		"+": a + b, "-": a - b, "*": a * b, "&": a & b, "|": a | b, "^": a ^ b,
		"<<": a << uint64(b), ">>": a >> uint64(b), "min": min(a, b), "max": max(a, b),
	}[operator]
}

// apply is [operate] for one number.
func apply(name string, v value) value {
	switch v := v.(type) {
	case float32:
		return float32(apply(name, float64(v)).(float64))
	case float64:
		return map[string]float64{"-": -v, "abs": math.Abs(v), "sqrt": math.Sqrt(v), "floor": math.Floor(v), "ceil": math.Ceil(v), "trunc": math.Trunc(v)}[name]
	}
	n := v.(integer)
	spare, size := 64-n.typ.size, n.bits
	if n.typ.kind == signed {
		size = max(size, -size)
	}
	own := uint64(n.bits) << spare >> spare
	return wrap(map[string]int64{
		"-": -n.bits, "^": ^n.bits, "abs": size, "popcount": int64(bits.OnesCount64(own)),
		"leadingZeros": int64(bits.LeadingZeros64(own) - spare), "trailingZeros": int64(min(bits.TrailingZeros64(own), n.typ.size)),
	}[name], n.typ)
}

func compare(operator string, a, b value) bool {
	switch a := a.(type) {
	case float32:
		return holds(operator, a, b.(float32))
	case float64:
		if operator == "<" { // It holds for a NaN, as in classic programs.
			return !holds(">=", a, b.(float64))
		}
		return holds(operator, a, b.(float64))
	case string:
		return holds(operator, a, b.(string))
	}
	x, y := a.(integer), b.(integer)
	if x.typ.kind == unsigned {
		return holds(operator, uint64(x.bits), uint64(y.bits))
	}
	return holds(operator, x.bits, y.bits)
}

func holds[T cmp.Ordered](operator string, a, b T) bool {
	return map[string]bool{"<": a < b, "<=": a <= b, ">": a > b, ">=": a >= b, "==": a == b, "!=": a != b}[operator]
}
