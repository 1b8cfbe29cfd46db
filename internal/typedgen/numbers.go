package typedgen

import (
	"fmt"
	"math"
	"strings"
)

// number writes one so that it has its type in any context.
func number(v value, t *typ) node {
	text := show(v)
	if x, ok := v.(float32); ok {
		text = show(float64(x))
	}
	if t.kind == floating && !strings.ContainsAny(text, ".en") {
		text += ".0"
	}
	return constant(fmt.Sprintf("%s(%s)", t, text), v)
}

// bare writes an int where the context says that it is one.
func bare(n int) node { return constant(fmt.Sprint(n), whole(n)) }

func (g *generator) numberLiteral(t *typ) node {
	v := convert(whole(1+g.IntN(9)), t)
	switch top := int64(1) << (t.size - 1); {
	case !g.oneIn(3):
	case t.isInteger():
		v = wrap(pick(g, 0, -1, -2, top, top-1, top+1, int64(t.size), int64(t.size-1), 1<<g.IntN(t.size), int64(g.Uint64())), t)
	case g.oneIn(3):
		v = convert(pick(g, math.Inf(1), math.Inf(-1), math.NaN(), math.Copysign(0, -1), 0, 1e-40, 0x1p63, -0x1p63, 0x1p31, 0x1p64), t)
	default:
		v = convert(pick(g, 0.1, 0.5, -0.9, -1, 127.5, -128.5, 255.9, 256, 1e9, float64(g.IntN(200)-100)/8), t)
	}
	return number(v, t)
}

func (g *generator) operator(t *typ) string {
	if t.isInteger() {
		return pick(g, "+", "+", "-", "-", "*", "*", "/", "%", "&", "|", "^", "<<", ">>", "min", "max")
	}
	return pick(g, "+", "+", "-", "-", "*", "*", "/", "%", "min", "max")
}

func (g *generator) unaryOperator(t *typ) string {
	if t.isInteger() {
		return pick(g, "-", "^", "abs", "popcount", "leadingZeros", "trailingZeros")
	}
	return pick(g, "-", "abs", "sqrt", "floor", "ceil", "trunc")
}

func (g *generator) comparator() string { return pick(g, "<", "<=", ">", ">=", "==", "!=") }

// binaryFormat is that of an operator, or of a call.
func binaryFormat(operator string) string {
	if isName(operator) {
		return operator + "(%s, %s)"
	}
	return "(%s " + strings.ReplaceAll(operator, "%", "%%") + " %s)"
}

func binary(operator string, a, b node) node {
	return strict(binaryFormat(operator), func(v []value) value { return operate(operator, v[0], v[1]) }, a, b)
}

func comparison(operator string, a, b node) node {
	return strict(binaryFormat(operator), func(v []value) value { return compare(operator, v[0], v[1]) }, a, b)
}

func conversion(t *typ, n node) node {
	return strict(t.name+"(%s)", func(v []value) value { return convert(v[0], t) }, n)
}

func (g *generator) numberProducers(t *typ, depth int) []producer {
	return []producer{
		{"binary", 12, func() node {
			operator, right := g.operator(t), t
			if operator == "<<" || operator == ">>" {
				right = pick(g, t, intType, byteType)
			}
			return binary(operator, g.expression(t, depth), g.expression(right, depth))
		}},
		{"unary", 2, func() node {
			name := g.unaryOperator(t)
			return strict("("+name+"(%s))", func(v []value) value { return apply(name, v[0]) }, g.expression(t, depth))
		}},
		{"conversion", 4, func() node {
			return conversion(t, g.expression(pick(g, g.numberType(), g.numberType(), pick(g, numberTypes...), boolType), depth))
		}},
		{"length", 2, func() node {
			measured := g.typeWhere(func(t *typ) bool { return t.kind == textual || t.kind == arrayKind || t.kind == mapKind })
			if measured == nil {
				return node{}
			}
			return conversion(t, length(g.expression(measured, depth)))
		}},
		{"byte", 1, func() node {
			return conversion(t, strict("%s[%s]", func(v []value) value {
				return elementsOf(v[0])[checkIndex(v[1], lengthOf(v[0]))]
			}, g.expression(stringType, depth), g.index(depth)))
		}},
		{"reduction", 2, func() node { return g.reduction(t, depth) }},
	}
}

func length(n node) node {
	return strict("len(%s)", func(v []value) value { return whole(lengthOf(v[0])) }, n)
}

func (g *generator) boolProducers(depth int) []producer {
	return []producer{
		{"comparison", 12, func() node {
			t := pick(g, g.numberType(), g.numberType(), stringType)
			return comparison(g.comparator(), g.expression(t, depth), g.expression(t, depth))
		}},
		{"bound", 10, func() node { return comparison(g.comparator(), conversion(intType, g.index(depth)), g.bound()) }},
		{"equality", 4, func() node {
			t := g.typeWhere((*typ).isComparable)
			return strict("(%s == %s)", func(v []value) value { return equal(v[0], v[1]) }, g.expression(t, depth), g.expression(t, depth))
		}},
		{"logic", 5, func() node {
			a, b, isOr := g.expression(boolType, depth), g.expression(boolType, depth), g.oneIn(2)
			return node{fmt.Sprintf("(%s %s %s)", a.text, map[bool]string{false: "&&", true: "||"}[isOr], b.text), func(f *frame) value {
				if a.eval(f) == isOr {
					return isOr
				}
				return b.eval(f)
			}}
		}},
		{"not", 2, func() node {
			return strict("(!%s)", func(v []value) value { return !v[0].(bool) }, g.expression(boolType, depth))
		}},
	}
}

// index writes an int that is usually within an array's bounds.
func (g *generator) index(depth int) node {
	return g.part(func() node {
		counter := g.variableWhere(func(v *variable) bool { return v.isCounter })
		switch {
		case depth > 0 && g.oneIn(5):
			return binary("&", g.expression(intType, depth), bare(1))
		case depth > 0 && g.oneIn(4):
			return g.clobbering(depth, func() node { return g.index(0) })
		case g.oneIn(12):
			return g.anyInt()
		case counter == nil || g.oneIn(6):
			return bare(pick(g, 0, 0, 0, 0, 1, 1, 1, 2))
		}
		i := read(counter)
		if counter.typ != intType {
			i = conversion(intType, i)
		}
		switch g.IntN(16) {
		case 0, 1, 2:
			return binary(pick(g, "+", "+", "-", "*", "/", "%", "&", ">>", "min"), i, bare(1+g.IntN(3)))
		case 3:
			return binary("-", binary("-", g.bound(), bare(1)), i)
		case 4:
			return binary(pick(g, "+", "-"), i, g.index(0))
		case 5:
			return binary("+", binary("*", i, pick(g, bare(2), bare(-1), bare(1<<62), g.bound(), g.anyInt())), g.index(0))
		}
		return i
	}, func() node { return bare(0) })
}

// anyInt reads one that the optimiser may not know, and that a loop may change.
func (g *generator) anyInt() node {
	if p, ok := g.placeFor(intType, 0, false); ok {
		return p.read()
	}
	return g.numberLiteral(intType)
}

// bound writes an int that is usually near the length of an array.
func (g *generator) bound() node {
	v := g.variableWhere(func(v *variable) bool {
		return v.typ.kind == arrayKind || v.typ.kind == matrixKind || v.isCounter && v.typ == intType
	})
	if g.oneIn(12) {
		return g.anyInt()
	} else if v == nil || g.oneIn(6) {
		return number(whole(g.IntN(5)), intType)
	}
	return g.boundOf(v)
}

func (g *generator) boundOf(v *variable) node {
	n := length(read(v))
	if v.isCounter {
		n = read(v)
	} else if v.typ.kind == matrixKind && g.oneIn(2) {
		n = strict("dim(%s, 1)", func(v []value) value { return whole(v[0].(matrix).columns) }, read(v))
	}
	if g.oneIn(4) {
		return binary(pick(g, "+", "-", "-", "/"), n, bare(1+g.IntN(2)))
	}
	return n
}
