package vectors_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// writer makes the text of a random function that uses one op of the vector dialect, and prints all that the op gives.
type writer struct {
	*rand.Rand
	body, helpers strings.Builder
	name          string
	count         int
}

// value is a name and its type.
type value struct{ name, typ string }

func (v value) String() string { return v.name }

var cases = map[string]func(*writer){
	"broadcast": (*writer).broadcast, "transpose": (*writer).transpose, "shape_cast": (*writer).shapeCast, "bitcast": (*writer).bitcast,
	"slices": (*writer).slices, "positions": (*writer).positions, "shuffle": (*writer).shuffle, "interleave": (*writer).interleave,
	"elements": (*writer).elements, "elementwise": (*writer).elementwise, "masks": (*writer).masks,
	"reduction": (*writer).reduction, "multi_reduction": (*writer).multiReduction, "contract": (*writer).contract,
	"outerproduct": (*writer).outerProduct, "scan": (*writer).scan,
	"transfer_read": (*writer).transferRead, "transfer_write": (*writer).transferWrite, "cells": (*writer).cells,
	"load": (*writer).load, "gather": (*writer).gather, "expand": (*writer).expand,
}

func oneOf[T any](w *writer, choices ...T) T { return choices[w.IntN(len(choices))] }

func (w *writer) chance(n int) bool { return w.IntN(n) == 0 }

func each[From, To any](items []From, f func(From) To) (results []To) {
	for _, item := range items {
		results = append(results, f(item))
	}
	return results
}

func list[T any](items []T) string {
	return strings.Join(each(items, func(item T) string { return fmt.Sprint(item) }), ", ")
}

func at(shape, dims []int) []int { return each(dims, func(d int) int { return shape[d] }) }

func total(shape []int) int {
	n := 1
	for _, size := range shape {
		n *= size
	}
	return n
}

func sized(shape []int, elem string) string {
	return strings.Join(each(shape, func(n int) string { return fmt.Sprint(n, "x") }), "") + elem
}

func vec(shape []int, elem string) string { return "vector<" + sized(shape, elem) + ">" }

func mapOf(inputs int, dims []int) string {
	name := func(d int) string {
		if d < 0 {
			return "0"
		}
		return fmt.Sprint("d", d)
	}
	var all []int
	for d := range inputs {
		all = append(all, d)
	}
	return "affine_map<(" + list(each(all, name)) + ") -> (" + list(each(dims, name)) + ")>"
}

// shape is small, but now and then has a size that fills registers or calls for loops.
func (w *writer) shape(rank int) []int {
	shape := make([]int, rank)
	for i := range shape {
		shape[i] = 1 + w.IntN(4)
	}
	if rank > 0 && w.chance(2) {
		shape[w.IntN(rank)] = oneOf(w, 5, 7, 8, 16, 17, 35)
	}
	if rank == 2 && w.chance(3) {
		shape[0], shape[1] = oneOf(w, 6, 8, 9), oneOf(w, 5, 8, 16)
	}
	return shape
}

func (w *writer) elem() string {
	return oneOf(w, "f32", "f32", "f64", "i8", "i16", "i32", "i64", "index")
}

func (w *writer) anyElem() string { return oneOf(w, w.elem(), w.elem(), w.elem(), "i1", "i4", "f16") }

func (w *writer) kind(elem string) string {
	if elem[0] == 'f' {
		return oneOf(w, "add", "add", "add", "mul", "minnumf", "maxnumf", "minimumf", "maximumf")
	}
	return oneOf(w, "add", "mul", "and", "or", "xor", "minui", "minsi", "maxui", "maxsi")
}

func (w *writer) do(format string, args ...any) { fmt.Fprintf(&w.body, "  "+format+"\n", args...) }

func (w *writer) let(typ, format string, args ...any) value {
	w.count++
	v := value{fmt.Sprintf("%%v%d", w.count), typ}
	w.do("%s = %s", v, fmt.Sprintf(format, args...))
	return v
}

// number has so many digits that the order of a sum shows in its bits.
func (w *writer) number(elem string) string {
	switch elem {
	case "i1":
		return fmt.Sprint(!w.chance(3))
	case "i4":
		return fmt.Sprint(w.IntN(16) - 8)
	case "f16", "f32", "f64":
		return fmt.Sprintf("%.7f", oneOf(w, 1.0, -1.0)*(0.3+2*w.Float64()))
	}
	return fmt.Sprint(w.IntN(200) - 100)
}

func (w *writer) hidden(typ, literal string) value {
	if typ == "i1" {
		literal = map[string]string{"true": "1", "false": "0"}[literal]
	}
	return w.opaque(w.let(typ, "arith.constant %s : %s", literal, typ))
}

// opaque returns a value, as a rule by way of a call, so that nothing can fold it.
func (w *writer) opaque(v value) value {
	if w.chance(4) {
		return v
	}
	callee := fmt.Sprint("@", w.name, "_", w.count)
	fmt.Fprintf(&w.helpers, "func.func private %s(%%x: %s) -> %[2]s attributes {no_inline} { return %%x : %[2]s }\n", callee, v.typ)
	return w.let(v.typ, "func.call %s(%s) : (%s) -> %[3]s", callee, v, v.typ)
}

func dense(shape []int, element func() string) string {
	if len(shape) == 0 {
		return element()
	}
	return "[" + list(each(make([]int, shape[0]), func(int) string { return dense(shape[1:], element) })) + "]"
}

func (w *writer) vector(shape []int, elem string) value {
	literal := "dense<" + dense(shape, func() string { return w.number(elem) }) + ">"
	if total(shape) > 4096 { // It is too large to pass to a function.
		return w.let(vec(shape, elem), "arith.constant %s : %s", literal, vec(shape, elem))
	}
	return w.hidden(vec(shape, elem), literal)
}

func (w *writer) vectorOrScalar(shape []int, elem string) value {
	if len(shape) == 0 {
		return w.hidden(elem, w.number(elem))
	}
	return w.vector(shape, elem)
}

func (w *writer) index(n int) value { return w.hidden("index", fmt.Sprint(n)) }

// show prints floats as their bits.
func (w *writer) show(v value) {
	if bits := strings.NewReplacer("f16", "i16", "f32", "i32", "f64", "i64").Replace(v.typ); bits != v.typ {
		v = w.let(bits, "arith.bitcast %s : %s to %s", v, v.typ, bits)
	}
	w.do("vector.print %s : %s", v, v.typ)
}

// masked shows the result of an op, which is sometimes in a vector.mask.
func (w *writer) masked(shape []int, typ, format string, args ...any) {
	if op := fmt.Sprintf(format, args...); len(shape) > 0 && w.chance(3) {
		mask := w.vector(shape, "i1")
		w.show(w.let(typ, "vector.mask %s { %s } : %s -> %s", mask, op, mask.typ, typ))
	} else {
		w.show(w.let(typ, "%s", op))
	}
}

func (w *writer) convert(op string, v value, typ string) value {
	return w.let(typ, "%s %s : %s to %s", op, v, v.typ, typ)
}

func (w *writer) broadcast() {
	to, elem := w.shape(w.IntN(4)), w.anyElem()
	from := each(to[w.IntN(len(to)+1):], func(n int) int { return oneOf(w, n, n, 1) })
	source := oneOf(w, w.vector, w.vectorOrScalar)(from, elem)
	w.show(w.convert("vector.broadcast", source, vec(to, elem)))
}

func (w *writer) transpose() {
	shape, elem := w.shape(oneOf(w, 0, 1, 2, 2, 2, 3, 3, 4)), w.anyElem()
	v, order := w.vector(shape, elem), w.Perm(len(shape))
	t := vec(at(shape, order), elem)
	w.show(w.let(t, "vector.transpose %s, [%s] : %s to %s", v, list(order), v.typ, t))
}

func (w *writer) shapeCast() {
	from, elem := w.shape(w.IntN(4)), w.anyElem()
	to := at(from, w.Perm(len(from)))
	if cut := w.IntN(len(to) + 1); w.chance(2) {
		to = append(to[:cut:cut], total(to[cut:]))
	}
	w.show(w.convert("vector.shape_cast", w.vector(from, elem), vec(to, elem)))
}

func (w *writer) bitcast() {
	wide := w.shape(1 + w.IntN(3))
	narrow, factor := slices.Clone(wide), oneOf(w, 1, 2, 4, 8)
	narrow[len(narrow)-1] *= factor
	parts := w.convert("vector.bitcast", w.vector(wide, "i32"), vec(narrow, fmt.Sprint("i", 32/factor)))
	w.show(parts)
	w.show(w.convert("vector.bitcast", parts, vec(wide, "f32")))
}

func (w *writer) slices() {
	shape, elem := w.shape(1+w.IntN(3)), w.anyElem()
	sizes := each(shape, func(n int) int { return 1 + w.IntN(n) })
	rank, offsets := 1+w.IntN(len(shape)), make([]int, len(shape))
	for i := range offsets {
		offsets[i] = w.IntN(shape[i] - sizes[i] + 1)
	}
	whole, part, ones := w.vector(shape, elem), w.vector(sizes[len(shape)-rank:], elem), list(slices.Repeat([]int{1}, rank))
	w.show(w.let(whole.typ, "vector.insert_strided_slice %s, %s {offsets = [%s], strides = [%s]} : %s into %s", part, whole, list(offsets), ones, part.typ, whole.typ))
	t := vec(slices.Concat(sizes[:rank], shape[rank:]), elem)
	w.show(w.let(t, "vector.extract_strided_slice %s {offsets = [%s], sizes = [%s], strides = [%s]} : %s to %s", whole, list(offsets[:rank]), list(sizes[:rank]), ones, whole.typ, t))
}

// positions also shows that an insertion leaves the vectors before it as they were.
func (w *writer) positions() {
	shape, elem := w.shape(w.IntN(4)), w.anyElem()
	whole := w.vector(shape, elem)
	for range 3 {
		depth := w.IntN(len(shape) + 1)
		position := list(each(shape[:depth], func(n int) string { return oneOf(w, fmt.Sprint(w.IntN(n)), w.index(w.IntN(n)).name) }))
		part, before := w.vectorOrScalar(shape[depth:], elem), whole
		whole = w.let(whole.typ, "vector.insert %s, %s[%s] : %s into %s", part, whole, position, part.typ, whole.typ)
		if w.chance(2) {
			w.show(w.let(part.typ, "vector.extract %s[%s] : %s from %s", before, position, part.typ, whole.typ))
		}
	}
	w.show(whole)
}

func (w *writer) shuffle() {
	shape, elem := w.shape(1+w.IntN(3)), w.anyElem()
	other := slices.Concat(w.shape(1), shape[1:])
	mask := each(make([]int, 1+w.IntN(9)), func(int) int { return w.IntN(shape[0] + other[0]) })
	x, y := w.vector(shape, elem), w.vector(other, elem)
	w.show(w.let(vec(slices.Concat([]int{len(mask)}, shape[1:]), elem), "vector.shuffle %s, %s [%s] : %s, %s", x, y, list(mask), x.typ, y.typ))
}

func (w *writer) interleave() {
	shape, elem := w.shape(1+w.IntN(3)), w.anyElem()
	x, y := w.vector(shape, elem), w.vector(shape, elem)
	shape[len(shape)-1] *= 2
	both := w.vector(shape, elem)
	w.show(w.let(both.typ, "vector.interleave %s, %s : %s -> %s", x, y, x.typ, both.typ))
	w.do("%%even, %%odd = vector.deinterleave %s : %s -> %s", both, both.typ, x.typ)
	w.show(value{"%even", x.typ})
	w.show(value{"%odd", x.typ})
}

func (w *writer) elements() {
	shape, elem := w.shape(w.IntN(3)), w.anyElem()
	v := w.vector(shape, elem)
	w.do("%%e:%d = vector.to_elements %s : %s", total(shape), v, v.typ)
	w.show(w.let(v.typ, "vector.from_elements %s : %s", list(each(w.Perm(total(shape)), func(i int) string { return fmt.Sprintf("%%e#%d", i) })), v.typ))
	steps := vec(w.shape(1), "index")
	w.show(w.let(steps, "vector.step : %s", steps))
}

// elementwise carries its vectors round a loop.
func (w *writer) elementwise() {
	shape := w.shape(w.IntN(4))
	x, y, n := w.vector(shape, "f32"), w.vector(shape, "f32"), w.vector(shape, "i16")
	w.do("%%last = scf.for %%i = %s to %s step %s iter_args(%%z = %s) -> %s {", w.index(0), w.index(2), w.index(1), x, x.typ)
	isLess := w.let(vec(shape, "i1"), "arith.cmpf olt, %%z, %s : %s", y, x.typ)
	fused := w.let(x.typ, "vector.fma %%z, %s, %s : %s", x, y, x.typ)
	power := w.let(x.typ, "math.fpowi %s, %s : %s, %s", y, w.let(n.typ, "arith.andi %s, %s : %s", n, w.hidden(n.typ, "dense<3>"), n.typ), x.typ, n.typ)
	w.do("scf.yield %s : %s\n  }", w.let(x.typ, "arith.select %s, %s, %s : %s, %s", isLess, fused, power, isLess.typ, x.typ), x.typ)
	w.show(value{"%last", x.typ})
	w.do("%%low, %%high = arith.mulsi_extended %s, %[1]s : %s", w.convert("arith.trunci", n, vec(shape, "i8")), vec(shape, "i8"))
	w.show(w.convert("arith.index_cast", value{"%high", vec(shape, "i8")}, vec(shape, "index")))
}

func (w *writer) masks() {
	shape := w.shape(1 + w.IntN(3))
	t := vec(shape, "i1")
	w.show(w.let(t, "vector.constant_mask [%s] : %s", list(each(shape, func(n int) int { return 1 + w.IntN(n) })), t))
	bounds := each(shape, func(n int) value { return w.index(oneOf(w, w.IntN(n+1), w.IntN(n+1), n, 1<<32, -1<<32+1)) })
	w.show(w.let(t, "vector.create_mask %s : %s", list(bounds), t))
}

func (w *writer) reduction() {
	shape, elem := w.shape(w.IntN(2)), w.elem()
	v := w.vector(shape, elem)
	operands := []value{v, w.vectorOrScalar(nil, elem)}[:1+w.IntN(2)]
	w.masked(shape, elem, "vector.reduction <%s>, %s : %s into %s", w.kind(elem), list(operands), v.typ, elem)
}

func (w *writer) multiReduction() {
	shape, elem := w.shape(1+w.IntN(4)), w.elem()
	dims, count := w.Perm(len(shape)), w.IntN(len(shape)+1)
	slices.Sort(dims[count:])
	v, acc := w.vector(shape, elem), w.vectorOrScalar(at(shape, dims[count:]), elem)
	w.masked(shape, acc.typ, "vector.multi_reduction <%s>, %s, %s [%s] : %s to %s", w.kind(elem), v, acc, list(dims[:count]), v.typ, acc.typ)
}

func (w *writer) contract() { w.contractOver(w.shape(1 + w.IntN(4))) }

// largeContract has just too many products to be unrolled.
func (w *writer) largeContract() {
	shape := oneOf(w, []int{131, 127}, []int{70, 3, 79}, []int{26, 26, 26}, []int{64, 1, 4, 65}, []int{5, 13, 2, 128})
	w.contractOver(at(shape, w.Perm(len(shape))))
}

func (w *writer) contractOver(shape []int) {
	elem := oneOf(w, "f32", "f32", "f64", "i32")
	var lhs, rhs, kept []int
	iterators := slices.Repeat([]string{`"parallel"`}, len(shape))
	for i, d := range w.Perm(len(shape)) {
		switch role := w.IntN(6); {
		case i == 0 || role == 0:
			lhs, rhs, iterators[d] = append(lhs, d), append(rhs, d), `"reduction"`
		case role == 1:
			lhs, rhs, kept = append(lhs, d), append(rhs, d), append(kept, d)
		case role < 4:
			lhs, kept = append(lhs, d), append(kept, d)
		default:
			rhs, kept = append(rhs, d), append(kept, d)
		}
	}
	lhs, rhs = at(lhs, w.Perm(len(lhs))), at(rhs, w.Perm(len(rhs)))
	narrow := oneOf(w, elem, elem, elem, elem[:1]+"16")
	x, y, acc := w.vector(at(shape, lhs), narrow), w.vector(at(shape, rhs), narrow), w.vectorOrScalar(at(shape, kept), elem)
	maps := list(each([][]int{lhs, rhs, kept}, func(dims []int) string { return mapOf(len(shape), dims) }))
	w.masked(shape, acc.typ, "vector.contract {indexing_maps = [%s], iterator_types = [%s], kind = #vector.kind<%s>} %s, %s, %s : %s, %s into %s",
		maps, list(iterators), oneOf(w, "add", "add", w.kind(elem)), x, y, acc, x.typ, y.typ, acc.typ)
}

func (w *writer) outerProduct() {
	shape, elem := w.shape(1+w.IntN(2)), w.elem()
	x, y, acc := w.vector(shape[:1], elem), w.vectorOrScalar(shape[1:], elem), w.vector(shape, elem)
	if w.chance(2) {
		array, _ := w.array([]int{shape[0] + 1}, elem, true)
		x = w.let(x.typ, "vector.transfer_read %s[%s], %s {in_bounds = [true]} : %s, %s", array, w.index(1), w.vectorOrScalar(nil, elem), array.typ, x.typ)
	}
	w.show(w.let(acc.typ, "vector.outerproduct %s, %s : %s, %s", x, y, x.typ, y.typ))
	w.masked(shape, acc.typ, "vector.outerproduct %s, %s, %s {kind = #vector.kind<%s>} : %s, %s", x, y, acc, w.kind(elem), x.typ, y.typ)
}

func (w *writer) scan() {
	shape, elem := w.shape(1+w.IntN(3)), w.elem()
	d := w.IntN(len(shape))
	v, initial := w.vector(shape, elem), w.vector(slices.Concat(shape[:d], shape[d+1:]), elem)
	w.do("%%all, %%last = vector.scan <%s>, %s, %s {inclusive = %t, reduction_dim = %d} : %s, %s", w.kind(elem), v, initial, w.chance(2), d, v.typ, initial.typ)
	w.show(value{"%all", v.typ})
	w.show(value{"%last", initial.typ})
}
