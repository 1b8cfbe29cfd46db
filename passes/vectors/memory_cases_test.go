package vectors_test

import (
	"fmt"
	"slices"
	"strings"
)

// array returns a memref of random numbers, and what shows all of its memory. If isStrided, its last stride may be other than 1.
func (w *writer) array(shape []int, elem string, isStrided bool) (array value, show func()) {
	strides, size := make([]int, len(shape)), 1
	if isStrided {
		size = oneOf(w, 1, 1, 2)
	}
	for i, n := range slices.Backward(shape) {
		strides[i], size = size, size*n+w.IntN(2)
	}
	flat := fmt.Sprintf("memref<%dx%s>", size+1, elem)
	fmt.Fprintf(&w.helpers, "memref.global \"private\" @%s_%d_data : %s = dense<%s>\n", w.name, w.count, flat, dense([]int{size + 1}, func() string { return w.number(elem) }))
	memory := w.let(flat, "memref.get_global @%s_%d_data : %s", w.name, w.count, flat)
	typeOf := func(sizes, strides []string) string {
		return fmt.Sprintf("memref<%s, strided<[%s], offset: 1>>", strings.Join(append(sizes, elem), "x"), list(strides))
	}
	plain := func(n int) string { return fmt.Sprint(n) }
	maybe := func(n int) string {
		if n == 1 && !isStrided || w.chance(2) {
			return plain(n)
		}
		return "?"
	}
	t := typeOf(each(shape, plain), each(strides, plain))
	array = w.let(t, "memref.reinterpret_cast %s to offset: [1], sizes: [%s], strides: [%s] : %s to %s", memory, list(shape), list(strides), flat, t)
	array = w.opaque(w.convert("memref.cast", array, typeOf(each(shape, maybe), each(strides, maybe))))
	return array, func() {
		w.do("scf.for %%i = %s to %s step %s {", w.index(0), w.index(size+1), w.index(1))
		w.show(w.let(elem, "memref.load %s[%%i] : %s", memory, flat))
		w.do("}")
	}
}

// block is a random choice of what a transfer touches.
type block struct {
	shape, arrayShape, maskShape []int
	indices, attrs               string
}

func (w *writer) block(mayRepeat bool) (b block) {
	b.shape = w.shape(w.IntN(4))
	rank := len(b.shape) + w.IntN(2)
	dims, start, inBounds := w.Perm(rank)[:len(b.shape)], each(make([]int, rank), func(int) int { return w.IntN(2) }), make([]bool, len(b.shape))
	b.arrayShape = each(start, func(i int) int { return i + 1 })
	for i, d := range dims {
		if inBounds[i] = w.chance(2); mayRepeat && w.chance(5) {
			dims[i], inBounds[i] = -1, true
		} else if b.arrayShape[d] = start[d] + b.shape[i] + w.IntN(2); !inBounds[i] {
			b.arrayShape[d] = max(1, b.arrayShape[d]-w.IntN(4))
		}
	}
	for d := range rank {
		if i := slices.Index(dims, d); i >= 0 {
			b.maskShape = append(b.maskShape, b.shape[i])
		}
	}
	if len(b.maskShape) == 0 && len(b.shape) > 0 {
		b.maskShape = []int{1}
	}
	b.indices = list(each(start, w.index))
	b.attrs = fmt.Sprintf("{permutation_map = %s, in_bounds = [%s]}", mapOf(rank, dims), list(inBounds))
	return b
}

// maskFor returns a mask to follow the operands of a transfer, or one for a vector.mask around it, or neither.
func (w *writer) maskFor(b block) (operand string, around value) {
	switch {
	case len(b.maskShape) == 0 || w.chance(2):
		return "", value{}
	case w.chance(3):
		return "", w.vector(b.maskShape, "i1")
	}
	return ", " + w.vector(b.maskShape, "i1").name, value{}
}

func (w *writer) transferRead() {
	b, elem := w.block(true), w.anyElem()
	array, _ := w.array(b.arrayShape, elem, true)
	operand, around := w.maskFor(b)
	t := vec(b.shape, elem)
	read := fmt.Sprintf("vector.transfer_read %s[%s], %s%s %s : %s, %s", array, b.indices, w.vectorOrScalar(nil, elem), operand, b.attrs, array.typ, t)
	if around.name != "" {
		read = fmt.Sprintf("vector.mask %s { %s } : %s -> %s", list([]value{around, w.vector(b.shape, elem)}[:1+w.IntN(2)]), read, around.typ, t)
	}
	w.show(w.let(t, "%s", read))
}

func (w *writer) transferWrite() {
	b, elem := w.block(false), w.anyElem()
	array, show := w.array(b.arrayShape, elem, true)
	operand, around := w.maskFor(b)
	v := w.vector(b.shape, elem)
	if w.chance(2) { // A large vector that has just been read is in a buffer.
		source, _ := w.array(b.shape, elem, false)
		v = w.let(v.typ, "vector.load %s[%s] : %s, %s", source, list(each(make([]int, len(b.shape)), w.index)), source.typ, v.typ)
	}
	write := fmt.Sprintf("vector.transfer_write %s, %s[%s]%s %s : %s, %s", v, array, b.indices, operand, b.attrs, v.typ, array.typ)
	if around.name != "" {
		write = fmt.Sprintf("vector.mask %s { %s } : %s", around, write, around.typ)
	}
	w.do("%s", write)
	show()
}

// cells transfers to and from a memref whose elements are vectors.
func (w *writer) cells() {
	outer, inner, elem := w.shape(w.IntN(2)), w.shape(1+w.IntN(2)), w.elem()
	cell := vec(inner, elem)
	t := "memref<3x" + cell + ">"
	array := w.let(t, "memref.%s() : %s", oneOf(w, "alloc", "alloca"), t)
	for i := range 3 {
		if v, i := w.vector(inner, elem), w.index(i); len(inner) == 1 {
			w.do("vector.store %s, %s[%s] : %s, %s", v, array, i, t, cell)
		} else {
			w.do("memref.store %s, %s[%s] : %s", v, array, i, t)
		}
	}
	v := w.vector(slices.Concat(outer, inner), elem)
	w.do("vector.transfer_write %s, %s[%s] : %s, %s", v, array, w.index(w.IntN(3)), v.typ, t)
	w.show(w.let(v.typ, "vector.transfer_read %s[%s], %s : %s, %s", array, w.index(w.IntN(3)), w.vector(inner, elem), t, v.typ))
	whole := vec(slices.Concat([]int{3}, inner), elem)
	w.show(w.let(whole, "memref.load %s[] : memref<%s>", w.convert("vector.type_cast", array, "memref<"+whole+">"), whole))
}

func (w *writer) load() {
	shape, elem := w.shape(1+w.IntN(3)), w.anyElem()
	array, show := w.array(each(shape, func(n int) int { return n + 1 }), elem, false)
	place := func() string {
		return fmt.Sprintf("%s[%s]", array, list(each(shape, func(int) value { return w.index(w.IntN(2)) })))
	}
	v, mask := w.vector(shape, elem), w.vector(shape, "i1")
	w.show(w.let(v.typ, "vector.load %s : %s, %s", place(), array.typ, v.typ))
	w.show(w.let(v.typ, "vector.maskedload %s, %s, %s : %s, %s, %s into %[6]s", place(), mask, v, array.typ, mask.typ, v.typ))
	w.do("vector.store %s, %s : %s, %s", w.vector(shape, elem), place(), array.typ, v.typ)
	w.do("vector.maskedstore %s, %s, %s : %s, %s, %s", place(), mask, v, array.typ, mask.typ, v.typ)
	show()
}

func (w *writer) gather() {
	shape, elem := w.shape(1+w.IntN(2)), w.anyElem()
	array, show := w.array([]int{2, 9}, elem, true)
	steps := w.hidden(vec(shape, oneOf(w, "i8", "i32", "i64", "index")), "dense<"+dense(shape, func() string { return fmt.Sprint(w.IntN(9) - 2) })+">")
	v, mask := w.vector(shape, elem), w.vector(shape, "i1")
	operands := fmt.Sprintf("%s[%s, %s][%s], %s, %s : %s, %s, %s, %s", array, w.index(1), w.index(2), steps, mask, v, array.typ, steps.typ, mask.typ, v.typ)
	w.masked(shape, v.typ, "vector.gather %s into %s", operands, v.typ)
	w.do("vector.scatter %s", operands)
	show()
}

func (w *writer) expand() {
	shape, elem := w.shape(1+w.IntN(2)), w.anyElem()
	array, show := w.array([]int{total(shape) + 1}, elem, false)
	v, mask := w.vector(shape, elem), w.vector(shape, "i1")
	operands := fmt.Sprintf("%s[%s], %s, %s : %s, %s, %s", array, w.index(1), mask, v, array.typ, mask.typ, v.typ)
	w.show(w.let(v.typ, "vector.expandload %s into %s", operands, v.typ))
	w.do("vector.compressstore %s", operands)
	show()
}
