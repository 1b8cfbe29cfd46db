package typedgen

import (
	"fmt"
	"slices"
	"strings"
)

func (g *generator) size() int {
	if g.oneIn(6) {
		return g.IntN(12)
	}
	return g.usualSize
}

func (g *generator) ramp(t *typ) node {
	n, step := g.size(), g.IntN(7)-2
	if g.hasLongArrays {
		n = 4*n + 1
	}
	return node{fmt.Sprintf("ramp[%s](%d, %d)", t, n, step), func(*frame) value {
		return arrayFrom(tabulate(n, func(i int) value { return convert(whole(i*step+1), t) }))
	}}
}

func (g *generator) grid(t *typ) node {
	m, n := g.size(), g.size()
	return node{fmt.Sprintf("grid[%s](%d, %d)", t, m, n), func(*frame) value {
		return matrixFrom(m, n, func(i, j int) value { return convert(whole(7*i-j), t) })
	}}
}

// slice writes a part of an array, of a string, or of the rows of a matrix.
func (g *generator) slice(from node, depth int) node {
	cut := func(v, low, high value) value {
		i, j := checkSpan(low, high, lengthOf(v))
		switch v := v.(type) {
		case string:
			return v[i:j]
		case matrix:
			return matrix{v.rows[i:j], v.columns}
		}
		return v.(array)[i:j]
	}
	switch end := func() node { return binary("+", g.index(depth), bare(2)) }; g.IntN(4) {
	case 0:
		return strict("%s[..%s]", func(v []value) value { return cut(v[0], whole(0), v[1]) }, from, end())
	case 1:
		return strict("%s[%s..%s]", func(v []value) value { return cut(v[0], v[1], v[2]) }, from, g.index(depth), end())
	}
	return strict("%s[%s..]", func(v []value) value { return cut(v[0], v[1], whole(lengthOf(v[0]))) }, from, g.index(depth))
}

func (g *generator) arrayProducers(t *typ, depth int) []producer {
	return []producer{
		{"slice", 6, func() node { return g.slice(g.expression(t, depth), depth) }},
		{"append", 5, func() node { // Without the block, an assignment might be a growth.
			return strict("({ append(%s, %s) })", func(v []value) value { return v[0].(array).appended(v[1:]) }, g.expression(t, depth), g.expression(t.elem, depth))
		}},
		{"zeros", 1, func() node {
			if t.elem == typeParameter {
				return node{}
			}
			n := g.size()
			return node{fmt.Sprintf("zeros[%s](%d)", t.elem, n), func(*frame) value { return arrayFrom(slices.Repeat([]value{zeroOf(t.elem)}, n)) }}
		}},
		{"row", 4, func() node {
			if !slices.Contains(g.types, g.matrixOf(t.elem)) {
				return node{}
			}
			return strict("%s[%s]", func(v []value) value {
				return v[0].(matrix).rows[checkIndex(v[1], lengthOf(v[0]))]
			}, g.expression(g.matrixOf(t.elem), depth), g.index(depth))
		}},
	}
}

func (g *generator) matrixProducers(t *typ, depth int) []producer {
	return []producer{
		{"rows", 2, func() node { return g.slice(g.expression(t, depth), depth) }},
		{"columns", 3, func() node {
			return strict("%s[.., %s..]", func(v []value) value {
				m := v[0].(matrix)
				first, _ := checkSpan(v[1], whole(m.columns), m.columns)
				part := matrix{columns: m.columns - first}
				for _, row := range m.rows {
					part.rows = append(part.rows, row[first:])
				}
				return part
			}, g.expression(t, depth), g.index(depth))
		}},
	}
}

func requireSize(a, b int) {
	if a != b {
		throwf("the sizes of the arrays do not match: %d and %d", a, b)
	}
}

func (g *generator) copying(depth int) node {
	t := g.typeWhere(func(t *typ) bool { return t.kind == arrayKind })
	if t == nil {
		return node{}
	}
	return strict("copy(%s, %s)", func(v []value) value {
		requireSize(lengthOf(v[0]), lengthOf(v[1]))
		for i, element := range v[1].(array).values() {
			v[0].(array)[i].set(element)
		}
		return nil
	}, g.slice(g.expression(t, depth), 0), g.slice(g.expression(t, depth), 0))
}

// A formula is a whole-array expression in the making. Its leaves are evaluated beforehand.
type formula struct {
	*generator
	depth  int
	leaves []node
}

// lanewise writes a tree of operations on whole arrays or vectors, and then applies finish, if any. Which of its
// errors comes first is not fixed, so they all become one.
func (g *generator) lanewise(t *typ, depth int, finish func(node) node) node {
	f := &formula{generator: g, depth: depth}
	tree := f.tree(t, 1+g.IntN(3))
	if finish != nil {
		tree = finish(tree)
	}
	return parenthesized(sequence(append(f.leaves, node{"try " + tree.text + ` catch e throw "lanes"`, func(f *frame) (result value) {
		if _, fails := catch[thrown](func() { result = tree.eval(f) }); fails {
			throwf("lanes")
		}
		return result
	}})...))
}

func (f *formula) leaf(t *typ) node {
	v := &variable{name: f.name("w"), typ: t}
	f.leaves = append(f.leaves, declaration(v, f.expression(t, min(f.depth, 1))))
	return read(v)
}

func (f *formula) tree(t *typ, height int) node {
	if height == 0 {
		return f.leaf(t)
	}
	inner := func(t *typ) node { return f.tree(t, f.IntN(height)) }
	other := func() node {
		if f.oneIn(3) {
			return f.leaf(t.elem)
		} else if t.kind == matrixKind && f.oneIn(4) {
			return inner(f.arrayOf(t.elem))
		}
		return inner(t)
	}
	switch choice := f.IntN(12); {
	case choice == 0:
		name := f.unaryOperator(t.elem)
		return eachLane("("+name+"(%s))", func(v []value) value { return apply(name, v[0]) }, inner(t))
	case choice == 1:
		if from := f.numberType(); from != t.elem {
			operand := inner(f.derived(typ{kind: t.kind, size: t.size, elem: from}))
			return eachLane(t.elem.name+"(%s)", func(v []value) value { return convert(v[0], t.elem) }, operand)
		}
	case choice == 2:
		operator := pick(f.generator, "<", "<=", ">", ">=")
		return eachLane("select(%s "+operator+" %s, %s, %s)", func(v []value) value {
			return map[bool]value{true: v[2], false: v[3]}[compare(operator, v[0], v[1])]
		}, inner(t), other(), other(), inner(t))
	case choice == 3 && t.kind == matrixKind:
		return strict("transpose(%s)", func(v []value) value { return transposed(v[0].(matrix)) }, inner(t))
	case choice == 3 && t.kind == arrayKind:
		return axisSum(t.elem, f.IntN(2), inner(f.matrixOf(t.elem)))
	case choice == 4 && t.kind != vectorKind:
		return product(t.elem, inner(f.matrixOf(t.elem)), inner(t))
	}
	operator, operands := f.operator(t.elem), []node{inner(t), other()}
	if f.oneIn(3) {
		slices.Reverse(operands)
	}
	return eachLane(binaryFormat(operator), func(v []value) value {
		return operate(operator, v[0], v[1])
	}, operands...)
}

// eachLane is [strict] for an operation on scalars, which spreads each operand over the one with the most dimensions.
func eachLane(format string, scalar func(v []value) value, operands ...node) node {
	return strict(format, func(v []value) value {
		rows, columns, isVector := -1, -1, false
		match := func(known *int, size int) {
			if *known >= 0 {
				requireSize(*known, size)
			}
			*known = size
		}
		for _, operand := range v {
			switch operand := operand.(type) {
			case matrix:
				match(&rows, len(operand.rows))
				match(&columns, operand.columns)
			case array:
				match(&columns, len(operand))
			case vector:
				columns, isVector = len(operand), true
			}
		}
		if rows*columns == 0 && strings.ContainsAny(strings.ReplaceAll(format, "%s", ""), "/%") {
			panic(undecided{}) // A divisor that is never used may or may not be checked.
		}
		element := func(i, j int) value { return scalar(tabulate(len(v), func(k int) value { return laneOf(v[k], i, j) })) }
		if rows >= 0 {
			return matrixFrom(rows, columns, element)
		}
		lanes := tabulate(columns, func(j int) value { return element(0, j) })
		if isVector {
			return vector(lanes)
		}
		return arrayFrom(lanes)
	}, operands...)
}

func laneOf(v value, row, column int) value {
	switch v := v.(type) {
	case matrix:
		return v.rows[row][column].get()
	case array:
		return v[column].get()
	case vector:
		return v[column]
	}
	return v
}

func transposed(m matrix) matrix {
	return matrixFrom(m.columns, len(m.rows), func(i, j int) value { return laneOf(m, j, i) })
}

func fold(operator string, total value, values []value) value {
	for _, v := range values {
		total = operate(operator, total, v)
	}
	return total
}

func axisSum(t *typ, axis int, operand node) node {
	return strict(fmt.Sprintf("sum(%%s, %d)", axis), func(v []value) value {
		m := v[0].(matrix)
		if axis == 0 {
			m = transposed(m)
		}
		return arrayFrom(tabulate(len(m.rows), func(i int) value { return fold("+", zeroOf(t), m.rows[i].values()) }))
	}, operand)
}

func product(t *typ, left, right node) node {
	return strict("(%s @ %s)", func(v []value) value {
		a := v[0].(matrix)
		requireSize(a.columns, lengthOf(v[1]))
		dot := func(i int, column array) value {
			return fold("+", zeroOf(t), tabulate(a.columns, func(k int) value { return operate("*", laneOf(a, i, k), column[k].get()) }))
		}
		if column, ok := v[1].(array); ok {
			return arrayFrom(tabulate(len(a.rows), func(i int) value { return dot(i, column) }))
		}
		b := transposed(v[1].(matrix))
		return matrixFrom(len(a.rows), len(b.rows), func(i, j int) value { return dot(i, b.rows[j]) })
	}, left, right)
}

func (g *generator) reduction(t *typ, depth int) node {
	from, name := g.typeWhere(func(from *typ) bool { return from.hasLanes() && from.elem == t }), pick(g, "sum", "sum", "min", "max")
	if from == nil {
		return node{}
	}
	return g.lanewise(from, depth, func(tree node) node {
		return strict(name+"(%s)", func(v []value) value {
			all := elementsOf(v[0])
			if m, ok := v[0].(matrix); ok {
				all = slices.Concat(m.rows...).values()
			}
			if name == "sum" {
				return fold("+", zeroOf(t), all)
			} else if len(all) == 0 {
				throwf("empty")
			}
			return fold(name, all[0], all[1:])
		}, tree)
	})
}
