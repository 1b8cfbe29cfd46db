package mlirgen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ksc/ksc/ir/lists"
)

// dynamic is a number that a type does not state.
const dynamic = -1

// A shape is the sizes of a memref, and what its type says of them and of its layout.
type shape struct {
	sizes   []int
	static  []int
	strides []int // Nil for the identity layout.
	offset  int
}

func denseShape(sizes ...int) shape { return shape{sizes: sizes, static: sizes} }

func (s shape) isDense() bool { return s.strides == nil }

func (s shape) count() int {
	n := 1
	for _, size := range s.sizes {
		n *= size
	}
	return n
}

func (s shape) withStatic(static []int) shape {
	s.static = static
	return s
}

func (s shape) withAnyLayout() shape {
	s.strides, s.offset = slices.Repeat([]int{dynamic}, len(s.sizes)), dynamic
	return s
}

func (s shape) staticStrides() []int {
	if !s.isDense() {
		return s.strides
	}
	strides := make([]int, len(s.sizes))
	for i, stride := len(strides)-1, 1; i >= 0; i-- {
		strides[i], stride = stride, staticProduct(stride, s.static[i])
	}
	return strides
}

func staticProduct(a, b int) int {
	if a != 0 && b != 0 && (a == dynamic || b == dynamic) {
		return dynamic
	}
	return a * b
}

func staticSum(a, b int) int {
	if a == dynamic || b == dynamic {
		return dynamic
	}
	return a + b
}

func staticText(n int) string {
	if n == dynamic {
		return "?"
	}
	return fmt.Sprint(n)
}

func (s shape) text(elem *typ) string {
	return strings.Join(append(lists.Map(s.static, staticText), elem.name), "x")
}

func (g *generator) memrefType(elem *typ, s shape, owner *scope) *typ {
	name := "memref<" + s.text(elem)
	if !s.isDense() {
		name += fmt.Sprintf(", strided<[%s], offset: %s>", commas(lists.Map(s.strides, staticText)), staticText(s.offset))
	}
	return g.intern(typ{kind: memrefKind, name: name + ">", elem: elem, shape: s, owner: owner})
}

// viewType returns the type of another view of a buffer.
func (g *generator) viewType(buffer *value, s shape) *typ {
	return g.memrefType(buffer.t.elem, s, buffer.t.owner)
}

// extent returns n as an op's operand or as its attribute, and what a type can then say of it.
func (g *generator) extent(n int) (text string, static int) {
	if g.oneIn(3) {
		return g.known(n).name, dynamic
	}
	return fmt.Sprint(n), n
}

// someView returns another memref for all or part of a buffer's elements.
func (g *generator) someView(buffer *value) *value {
	s := buffer.t.shape
	switch roll := g.IntN(10); {
	case len(s.sizes) == 0:
		return buffer
	case roll < 3 && s.isDense():
		return g.reshape(buffer)
	case roll == 3:
		return g.transpose(buffer)
	case roll == 4:
		return g.rebuild(buffer)
	case roll == 5:
		unranked := g.withoutRank(buffer)
		if g.oneIn(2) {
			unranked = g.throughCall(unranked)
		}
		return g.cast("memref.cast", unranked, buffer.t)
	case roll == 6:
		return g.recast(buffer, pick(g, s, s.withAnyLayout()).withStatic(lists.Map(s.sizes, func(size int) int { return pick(g, size, dynamic) })))
	}
	return g.dropUnitDimension(g.subview(buffer, lists.Map(s.sizes, func(size int) int { return g.between(1, size) }), s.sizes))
}

func (g *generator) withoutRank(buffer *value) *value {
	return g.cast("memref.cast", buffer, &typ{kind: memrefKind, name: "memref<*x" + buffer.t.elem.name + ">", elem: buffer.t.elem})
}

// throughCall passes an unranked memref to a function that returns it.
func (g *generator) throughCall(unranked *value) *value {
	t := unranked.t
	name := "same_" + t.elem.name
	if g.isNew(name) {
		g.define(fmt.Sprintf("func.func private @%s(%%x: %s) -> %[2]s%s", name, t, pick(g, "", " attributes {no_inline}")), func() { g.line("return %%x : %s", t) })
	}
	return g.op(t, "func.call @%s(%s) : (%s) -> %[3]s", name, unranked, t)
}

func (g *generator) recast(buffer *value, s shape) *value {
	if t := g.viewType(buffer, s); t.name != buffer.t.name {
		return g.cast("memref.cast", buffer, t)
	}
	return buffer
}

// subview returns a part of the given sizes, that lies below the limits.
func (g *generator) subview(buffer *value, sizes, limits []int) *value {
	source, where := buffer.t.shape, g.slice(shape{sizes: sizes}, limits)
	part := shape{sizes: sizes, static: where.lengths, offset: source.offset}
	for i, stride := range source.staticStrides() {
		part.strides = append(part.strides, staticProduct(stride, where.steps[i]))
		part.offset = staticSum(part.offset, staticProduct(where.offsets[i], stride))
	}
	t := g.viewType(buffer, part)
	return g.op(t, "memref.subview %s%s : %s to %s", buffer, where.text, buffer.t, t)
}

// A slice is the text for a part of an array, and what that says of it.
type slice struct {
	text                    string
	offsets, lengths, steps []int
}

// slice places a part below some limits. If the part's shape says which sizes are static, so does the slice.
func (g *generator) slice(part shape, limits []int) (s slice) {
	var offsets, lengths, steps []string
	for i, size := range part.sizes {
		step := g.between(1, min(3, (limits[i]-1)/max(1, size-1)+max(0, 2-size)))
		offsetText, offset := g.extent(g.IntN(limits[i] - (size-1)*step))
		lengthText, length := g.length(part, i)
		stepText, staticStep := g.extent(step)
		offsets, lengths, steps = append(offsets, offsetText), append(lengths, lengthText), append(steps, stepText)
		s.offsets, s.lengths, s.steps = append(s.offsets, offset), append(s.lengths, length), append(s.steps, staticStep)
	}
	s.text = fmt.Sprintf("[%s] [%s] [%s]", commas(offsets), commas(lengths), commas(steps))
	return s
}

// length is the extent of one size of a shape.
func (g *generator) length(s shape, i int) (text string, static int) {
	switch {
	case s.static == nil:
		return g.extent(s.sizes[i])
	case s.static[i] == dynamic:
		return g.known(s.sizes[i]).name, dynamic
	}
	return fmt.Sprint(s.sizes[i]), s.sizes[i]
}

// dropUnitDimension lowers the rank of a strided matrix that is one row or one column.
func (g *generator) dropUnitDimension(buffer *value) *value {
	s := buffer.t.shape
	unit := slices.Index(s.static, 1)
	if len(s.sizes) != 2 || unit < 0 || s.static[1-unit] < 2 {
		return buffer
	}
	kept := 1 - unit
	t := g.viewType(buffer, shape{s.sizes[kept : kept+1], s.static[kept : kept+1], s.strides[kept : kept+1], s.offset})
	return g.op(t, "memref.subview %s[0, 0] [%s] [1, 1] : %s to %s", buffer, commas(s.sizes), buffer.t, t)
}

func (g *generator) transpose(buffer *value) *value {
	s, order := buffer.t.shape, g.Perm(buffer.t.rank())
	t := g.viewType(buffer, shape{at(s.sizes, order), at(s.static, order), at(s.staticStrides(), order), s.offset})
	return g.op(t, "memref.transpose %s (%s) -> (%s) : %s to %s", buffer, commas(dimensions(upTo(len(order)))), commas(dimensions(order)), buffer.t, t)
}

// metadata returns a memref's base, offset, sizes and strides.
func (g *generator) metadata(buffer *value) []*value {
	types := appendTimes([]*typ{g.viewType(buffer, denseShape())}, index, 1+2*len(buffer.t.shape.sizes))
	return g.ops(types, "memref.extract_strided_metadata %s : %s -> %s", buffer, buffer.t, commas(types))
}

// rebuild takes a memref apart, and puts it together again.
func (g *generator) rebuild(buffer *value) *value {
	parts, rank := g.metadata(buffer), len(buffer.t.shape.sizes)
	t := g.viewType(buffer, buffer.t.shape.withAnyLayout().withStatic(slices.Repeat([]int{dynamic}, rank)))
	return g.op(t, "memref.reinterpret_cast %s to offset: [%s], sizes: [%s], strides: [%s] : %s to %s",
		parts[0], parts[1], commas(parts[2:2+rank]), commas(parts[2+rank:]), parts[0].t, t)
}

// reshape gives a dense memref another rank.
func (g *generator) reshape(buffer *value) *value {
	s := buffer.t.shape
	count, rows := s.count(), g.between(1, 4)
	for count%rows != 0 {
		rows--
	}
	matrix, isStatic := denseShape(rows, count/rows), !slices.Contains(s.static, dynamic)
	switch roll := g.IntN(4); {
	case roll == 0:
		matrix.strides = []int{1, rows}
		t := g.viewType(buffer, matrix)
		return g.op(t, "memref.reinterpret_cast %s to offset: [0], sizes: [%s], strides: [1, %d] : %s to %s", buffer, commas(matrix.sizes), rows, buffer.t, t)
	case roll == 1:
		sizes := g.allocate("alloca", index, denseShape(2))
		for i, size := range matrix.sizes {
			g.store(g.known(size), sizes, g.int(index, i))
		}
		t := g.viewType(buffer, matrix.withStatic([]int{dynamic, dynamic}))
		return g.op(t, "memref.reshape %s(%s) : (%s, %s) -> %s", buffer, sizes, buffer.t, sizes.t, t)
	case len(s.sizes) > 1:
		flat := denseShape(count)
		if !isStatic {
			flat.static = []int{dynamic}
		}
		t := g.viewType(buffer, flat)
		return g.op(t, "memref.collapse_shape %s [[%s]] : %s into %s", buffer, commas(upTo(len(s.sizes))), buffer.t, t)
	}
	first := fmt.Sprint(rows)
	if !isStatic {
		first, matrix.static = g.known(rows).name, []int{dynamic, count / rows}
	}
	t := g.viewType(buffer, matrix)
	return g.op(t, "memref.expand_shape %s [[0, 1]] output_shape [%s, %d] : %s into %s", buffer, first, count/rows, buffer.t, t)
}
