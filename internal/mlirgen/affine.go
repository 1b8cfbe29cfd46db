package mlirgen

import (
	"fmt"
	"slices"

	"github.com/ksc/ksc/ir/lists"
)

// affineRole is what an index can be in an affine map. It must be small too, as maps may not overflow.
type affineRole uint8

const (
	notAffine affineRole = iota
	affineDimension
	affineSymbol
)

func affine() dialect {
	return dialect{
		producers: []producer{
			{4, isIndex, func(g *generator, _ *typ, _ int) *value { return g.affineApply() }},
			{2, isIndex, func(g *generator, _ *typ, _ int) *value {
				m := &affineMap{g: g}
				return g.op(index, "affine.%s %s", pick(g, "min", "max"), m.applied(m.expression(2), m.expression(1), m.expression(1)))
			}},
			{1, isIndex, (*generator).relinearize},
			{3, isScalar, func(g *generator, t *typ, _ int) *value {
				if buffer := g.find(func(v *value) bool { return isMemRef(v.t) && v.t.elem == t }); buffer != nil {
					return g.op(t, "affine.load %s", g.affineAccess(buffer))
				}
				return nil
			}},
		},
		statements: []statement{
			{4, (*generator).affineFor},
			{2, (*generator).affineIf},
			{1, (*generator).affineParallel},
			{2, func(g *generator) { g.keep(g.affineApply()) }},
			{2, func(g *generator) {
				if g.isTop {
					symbol := g.binary("arith.remsi", g.value(index, 1), g.int(index, 20)).within(-19, 19)
					symbol.role = affineSymbol
					g.share(symbol)
				}
			}},
			{2, func(g *generator) {
				if buffer := g.find(func(v *value) bool { return isMemRef(v.t) }); buffer != nil {
					g.line("affine.store %s, %s", g.value(buffer.t.elem, 1), g.affineAccess(buffer))
				}
			}},
		},
	}
}

// An affineExpr is some text, with bounds on its value.
type affineExpr struct {
	text      string
	low, high int
}

func (e affineExpr) String() string { return e.text }

func (e affineExpr) plus(n int) affineExpr {
	return affineExpr{fmt.Sprintf("(%s + %d)", e, n), e.low + n, e.high + n}
}

// below returns an expression from 0 to n-1.
func (e affineExpr) below(n int) affineExpr {
	if e.high-e.low < n {
		return e.plus(-e.low)
	}
	return affineExpr{fmt.Sprintf("(%s mod %d)", e, n), 0, n - 1}
}

// An affineMap gathers the operands of some expressions.
type affineMap struct {
	g                   *generator
	isInline            bool // Its expressions name the values themselves, as in a load.
	dimensions, symbols []*value
}

func (m *affineMap) operand() affineExpr {
	v := m.g.find(func(v *value) bool { return v.role != notAffine })
	if v == nil || m.g.oneIn(8) {
		n := m.g.between(-4, 8)
		return affineExpr{fmt.Sprint(n), n, n}
	}
	if v.role == affineSymbol && (m.isInline || m.g.oneIn(2)) {
		return m.symbol(v)
	}
	return m.use(v, &m.dimensions, "d", v.name)
}

func (m *affineMap) symbol(v *value) affineExpr {
	return m.use(v, &m.symbols, "s", "symbol("+v.name+")")
}

func (m *affineMap) use(v *value, list *[]*value, prefix, inline string) affineExpr {
	if m.isInline {
		return affineExpr{inline, v.low, v.high}
	}
	position := slices.Index(*list, v)
	if position < 0 || m.g.oneIn(8) {
		position, *list = len(*list), append(*list, v)
	}
	return affineExpr{fmt.Sprint(prefix, position), v.low, v.high}
}

func (m *affineMap) expression(depth int) affineExpr {
	if depth == 0 {
		return m.operand()
	}
	g := m.g
	x, n := m.expression(depth-1), pick(g, 1, 2, 2, 3, 4, 4, 6, 8)
	switch g.IntN(9) {
	case 8: // A symbol for a factor or a divisor.
		if g.round.role == affineSymbol {
			y := m.symbol(g.round)
			limit := max(-x.low, x.high, y.high) * (y.high + 1)
			return affineExpr{fmt.Sprintf("(%s %s %s)", x, pick(g, "*", "mod", "floordiv", "ceildiv"), y.plus(1)), -limit, limit}
		}
	case 0:
		return x.plus(pick(g, n, -n))
	case 1:
		y := m.expression(g.IntN(depth))
		return affineExpr{fmt.Sprintf("(%s + %s)", x, y), x.low + y.low, x.high + y.high}
	case 2:
		y := m.expression(g.IntN(depth))
		return affineExpr{fmt.Sprintf("(%s - %s)", x, y), x.low - y.high, x.high - y.low}
	case 3, 4:
		n = pick(g, n, n, -n)
		return affineExpr{fmt.Sprintf("(%s * %d)", x, n), min(x.low*n, x.high*n), max(x.low*n, x.high*n)}
	case 5:
		return affineExpr{fmt.Sprintf("(%s mod %d)", x, n), 0, n - 1}
	}
	return affineExpr{fmt.Sprintf("(%s %s %d)", x, pick(g, "floordiv", "ceildiv"), n), x.low/n - 1, x.high/n + 1}
}

func (m *affineMap) parameters() string {
	names := func(prefix string, count int) (list []string) {
		for i := range count {
			list = append(list, fmt.Sprint(prefix, i))
		}
		return list
	}
	return fmt.Sprintf("(%s)[%s]", commas(names("d", len(m.dimensions))), commas(names("s", len(m.symbols))))
}

func (m *affineMap) operands() string {
	return fmt.Sprintf("(%s)[%s]", commas(m.dimensions), commas(m.symbols))
}

// applied returns the map of some results, followed by its operands.
func (m *affineMap) applied(results ...affineExpr) string {
	return fmt.Sprintf("affine_map<%s -> (%s)>%s", m.parameters(), commas(results), m.operands())
}

func (g *generator) affineApply() *value {
	m := &affineMap{g: g}
	e := m.expression(g.between(1, 4))
	v := g.op(index, "affine.apply %s", m.applied(e))
	if -1000 < e.low && e.high < 1000 {
		v.within(e.low, e.high).role = affineDimension
	}
	return v
}

func (g *generator) affineAccess(buffer *value) string {
	m := &affineMap{g: g, isInline: true}
	indices := lists.Map(buffer.t.shape.sizes, func(size int) affineExpr { return m.expression(g.IntN(3)).below(size) })
	return fmt.Sprintf("%s[%s] : %s", buffer, commas(indices), buffer.t)
}

// relinearize splits an index into digits, and joins them in another order.
func (g *generator) relinearize(*typ, int) *value {
	basis := []int{g.between(1, 4), g.between(1, 4), g.between(1, 4)}
	digits := g.ops([]*typ{index, index, index}, "affine.delinearize_index %s into (%s) : index, index, index",
		g.below(basis[0]*basis[1]*basis[2]), commas(basis))
	if g.oneIn(2) {
		slices.Reverse(digits)
		slices.Reverse(basis)
	}
	return g.op(index, "affine.linearize_index %s[%s] by (%s) : index", pick(g, "", "disjoint "), commas(digits), commas(basis))
}

func (g *generator) affineFor() {
	trips, step, first := g.between(1, 5), pick(g, 1, 1, 2, 3), g.between(-2, 2)
	if !g.canNest(trips) {
		return
	}
	bound := func(keyword string, limit int) string {
		if g.oneIn(2) {
			return fmt.Sprint(limit)
		}
		m := &affineMap{g: g}
		return keyword + " " + m.applied(m.expression(g.IntN(3)), affineExpr{text: fmt.Sprint(limit)})
	}
	counter := g.fresh(index).within(first, first+trips*step-1)
	counter.role = affineDimension
	header := fmt.Sprintf("affine.for %s = %s to %s step %d", counter, bound("max", first), bound("min", counter.high+1), step)
	g.countedLoop(header, "", "affine.yield", counter, trips)
}

func (g *generator) affineIf() {
	if !g.canNest(1) {
		return
	}
	m, types := &affineMap{g: g}, g.carriedTypes()
	var constraints []string
	for range g.between(1, 2) {
		constraints = append(constraints, fmt.Sprint(m.expression(g.between(1, 2)), pick(g, " >= 0", " >= 0", " == 0")))
	}
	g.arms(g.ops(types, "affine.if affine_set<%s : (%s)>%s%s {", m.parameters(), commas(constraints), m.operands(), arrow(types)), "affine.yield")
}

func (g *generator) affineParallel() {
	t := g.scalar(isMachineInteger)
	if t == nil || !g.canNest(4) {
		return
	}
	counter := g.fresh(index).within(0, 3)
	counter.role = affineDimension
	result := g.op(t, "affine.parallel (%s) = (0) to (%s) step (%d) reduce (%q) -> (%s) {",
		counter, (&affineMap{g: g, isInline: true}).expression(1).below(5), g.between(1, 2), pick(g, "addi", "muli", "andi", "ori"), t)
	g.region(4, func() {
		g.share(counter)
		g.line("affine.yield %s : %s", g.value(t, 2), t)
	})
	g.line("}")
	g.keep(result)
}
