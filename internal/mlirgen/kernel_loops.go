package mlirgen

import (
	"fmt"
	"slices"

	"github.com/ksc/ksc/ir/lists"
)

// A span is the numbers from low to below high.
type span struct{ low, high int }

// A counter is that of a loop, or a subscript. Its span holds all its values; extent is the size of an array that suits it.
type counter struct {
	value *value
	span
	extent int
}

func (c counter) String() string { return c.value.name }

// loop writes an scf.for, whose bounds may depend on the innermost of some counters around it.
func (k *kernel) loop(s span, isRagged bool, initial []*value, write func(counter, []*value) []*value, outer ...counter) []*value {
	lower, upper, step := k.number(s.low).name, k.bound(s.high), 1
	if isRagged && len(outer) > 0 {
		switch edge := outer[len(outer)-1]; k.IntN(3) {
		case 0:
			lower = k.op(nil, "arith.maxsi %s, %s : index", edge, lower).name
		case 1:
			upper = k.op(nil, "arith.minsi %s, %s : index", edge, upper).name
		default:
			step = k.between(2, 3)
		}
	}
	i, carried := k.fresh(nil), lists.Map(initial, func(*value) *value { return k.fresh(nil) })
	header, types := fmt.Sprintf("scf.for %s = %s to %s step %s", i, lower, upper, k.number(step)), commas(slices.Repeat([]string{k.computed}, len(initial)))
	if len(initial) > 0 {
		var pairs []string
		for j, v := range initial {
			pairs = append(pairs, carried[j].name+" = "+v.name)
		}
		header += fmt.Sprintf(" iter_args(%s) -> (%s)", commas(pairs), types)
	}
	results := k.ops(make([]*typ, len(initial)), "%s {", header)
	k.indent++
	if next := write(counter{i, span{s.low, max(s.high, s.low+1)}, max(s.high, s.low+1) + s.low}, carried); len(next) > 0 {
		k.line("scf.yield %s : %s", commas(next), types)
	}
	k.indent--
	k.line("}")
	return results
}

// spanAt returns the bounds of a loop at some depth.
func (k *kernel) spanAt(depth int) span {
	extent, margin := k.extents[depth], k.margin
	if k.oneIn(10) {
		extent = min(extent, pick(k.generator, k.extents[:]...))
	}
	if k.oneIn(8) {
		margin = k.IntN(2)
	}
	return span{margin, extent - margin}
}

// nest writes a loop inside some others.
func (k *kernel) nest(outer []counter) {
	k.loop(k.spanAt(len(outer)), k.oneIn(12), nil, func(i counter, _ []*value) []*value {
		counters := append(slices.Clip(outer), i)
		isInnermost := len(counters) == len(k.extents) || len(counters) == 2 && !k.oneIn(4) || k.oneIn(8)
		var values []*value
		for left := pick(k.generator, 1, 1, 1, 2, 2, 3); left > 0; left-- {
			switch {
			case isInnermost, left > 1 && k.oneIn(3):
				values = append(values, k.assign(counters, values))
			case k.oneIn(4):
				values = append(values, k.reduction(counters, values)...)
				k.assign(counters, values)
			default:
				k.nest(counters)
			}
		}
		return nil
	}, outer...)
}

// reduction writes a loop that carries sums, and may store them as it goes.
func (k *kernel) reduction(outer []counter, values []*value) []*value {
	initial := []*value{k.literal()}
	if k.oneIn(3) {
		initial = append(initial, k.read(outer))
	}
	return k.loop(k.spanAt(len(outer)), k.oneIn(12), initial, func(i counter, sums []*value) []*value {
		counters := append(slices.Clip(outer), i)
		term := k.term(counters, values)
		next := lists.Map(sums, func(sum *value) *value { return k.accumulate(sum, term) })
		if k.oneIn(4) {
			k.line("memref.store %s, %s", k.narrow(pick(k.generator, term, next[0])), k.place(counters, false))
		}
		return next
	}, outer...)
}

func (k *kernel) term(counters []counter, values []*value) *value {
	var terms []*value
	for range pick(k.generator, 1, 1, 2, 2, 3, 5) {
		terms = append(terms, k.read(counters))
	}
	if len(values) > 0 {
		terms = append(terms, values[len(values)-1])
	}
	if k.oneIn(12) {
		terms = append(terms, k.fromIndex(pick(k.generator, counters...)))
	}
	return k.formula(terms)
}

// assign writes a store, or an update in memory, and returns the term that it was made from.
func (k *kernel) assign(counters []counter, values []*value) *value {
	term := k.term(counters, values)
	if k.oneIn(10) {
		k.line("scf.if %s {", k.isLess(term, k.literal()))
		defer k.line("}")
	}
	subscripts := k.subscripts(counters)
	result, place := term, k.place(subscripts, false)
	if len(subscripts) < len(counters) || k.oneIn(4) {
		result = k.accumulate(k.fetch(place), term)
	}
	k.line("memref.store %s, %s", k.narrow(result), place)
	return term
}

func (k *kernel) fetch(place string) *value { return k.widen(k.op(nil, "memref.load %s", place)) }

func (k *kernel) read(counters []counter) *value {
	return k.fetch(k.place(k.subscripts(counters), true))
}

// subscripts returns the counters, most often as they are.
func (k *kernel) subscripts(counters []counter) []counter {
	chosen := slices.Clone(counters)
	if k.oneIn(3) {
		dropped := k.IntN(len(chosen))
		chosen = slices.Delete(chosen, dropped, dropped+1)
	}
	if k.oneIn(6) {
		k.Shuffle(len(chosen), func(i, j int) { chosen[i], chosen[j] = chosen[j], chosen[i] })
	}
	if len(chosen) == 0 {
		return nil
	}
	switch c := &chosen[k.IntN(len(chosen))]; k.IntN(40) {
	case 0:
		*c = counter{k.op(nil, "arith.subi %s, %s : index", k.number(c.extent-1), c), span{c.extent - c.high, c.extent - c.low}, c.extent}
	case 1:
		*c = k.combine(*c, 2, counter{k.number(1), span{1, 2}, 2})
	case 2:
		*c = k.combine(*c, 1, pick(k.generator, counters...))
	case 3:
		*c = counter{k.op(nil, "arith.remui %s, %s : index", c, k.number(5)), span{0, 5}, max(5, c.extent)}
	case 4:
		*c = counter{k.number(c.low), span{c.low, c.low + 1}, c.extent}
	}
	return chosen
}

// combine returns x * factor + y.
func (k *kernel) combine(x counter, factor int, y counter) counter {
	sum := k.op(nil, "arith.addi %s, %s : index", k.op(nil, "arith.muli %s, %s : index", x, k.number(factor)), y)
	return counter{sum, span{x.low*factor + y.low, (x.high-1)*factor + y.high}, (x.extent-1)*factor + y.extent}
}

// place returns an element of some grid, with its type. It may be a neighbour of the one that the subscripts give.
func (k *kernel) place(subscripts []counter, isRead bool) string {
	g := k.gridLike(lists.Map(subscripts, func(c counter) int { return c.extent }), func(g *grid) bool {
		return slices.EqualFunc(g.shape, subscripts, func(size int, c counter) bool { return size >= c.high })
	})
	return k.placeIn(g, subscripts, isRead && k.oneIn(2) || k.oneIn(10))
}

func (k *kernel) placeIn(g *grid, subscripts []counter, mayStray bool) string {
	var indices []*value
	for i, c := range subscripts {
		if offset := k.between(-min(c.low, 2), min(g.shape[i]-c.high, 2)); mayStray && offset != 0 {
			c.value = k.op(nil, "arith.addi %s, %s : index", c, k.number(offset))
		}
		indices = append(indices, c.value)
	}
	return fmt.Sprintf("%s[%s] : %s", g.name, commas(indices), k.inKernel(g))
}

// contractionNest writes a matrix product or a filter, with its sums in memory or carried, and its arrays perhaps flat.
func (k *kernel) contractionNest() {
	isFilter, isFlat, strays := k.oneIn(4), k.oneIn(5), k.oneIn(4)
	spans := []span{k.spanAt(0), k.spanAt(1), k.spanAt(2)}
	if isFilter {
		spans[2] = span{0, k.between(2, 5)}
	}
	at := func(x, y counter) string {
		subscripts := []counter{x, y}
		if isFlat {
			subscripts = []counter{k.combine(x, y.extent, y)}
		}
		if k.oneIn(5) {
			return k.place(subscripts, false)
		}
		return k.placeIn(k.newGrid(lists.Map(subscripts, func(c counter) int { return c.extent })), subscripts, strays)
	}
	product := func(i, j, p counter) *value {
		x, y := [2]counter{i, p}, pick(k.generator, [2]counter{p, j}, [2]counter{p, j}, [2]counter{j, p})
		if isFilter {
			x, y = [2]counter{i, k.combine(j, 1, p)}, [2]counter{i, p}
		}
		return k.arithmetic("mulf", "muli", k.formula([]*value{k.fetch(at(x[0], x[1]))}), k.fetch(at(y[0], y[1])))
	}
	each := func(s span, write func(counter)) {
		k.loop(s, false, nil, func(c counter, _ []*value) []*value { write(c); return nil })
	}
	update := func(place string, change func(old *value) *value) {
		k.line("memref.store %s, %s", k.narrow(change(k.fetch(place))), place)
	}
	scale := func(old *value) *value { return k.arithmetic("mulf", "muli", old, k.literal()) }
	each(spans[0], func(i counter) {
		if k.oneIn(3) {
			each(spans[2], func(p counter) {
				each(spans[1], func(j counter) {
					update(at(i, j), func(old *value) *value { return k.accumulate(old, product(i, j, p)) })
				})
			})
			return
		}
		each(spans[1], func(j counter) {
			result := at(i, j)
			if k.oneIn(2) {
				update(result, scale)
				each(spans[2], func(p counter) {
					update(result, func(old *value) *value { return k.accumulate(old, product(i, j, p)) })
				})
				return
			}
			sum := k.loop(spans[2], false, []*value{pick(k.generator, k.literal(), k.fetch(result))}, func(p counter, sums []*value) []*value {
				return []*value{k.accumulate(sums[0], product(i, j, p))}
			})[0]
			if k.oneIn(2) {
				sum = k.formula([]*value{sum, pick(k.generator, k.literal(), k.fetch(result))})
			}
			k.line("memref.store %s, %s", k.narrow(sum), result)
		})
	})
}
