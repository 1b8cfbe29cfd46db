package memref

import (
	"slices"

	"github.com/ksc/ksc/ir"
)

// StridedView is an op whose result is the memory of its first operand with another geometry.
// This one statement of it serves the verifier and every lowering.
type StridedView interface {
	// Apply returns the geometry of the result, given that of the source.
	Apply(a Arithmetic, source Geometry) Geometry
}

// Apply implements [StridedView].
func (op ReinterpretCastOp) Apply(a Arithmetic, _ Geometry) Geometry {
	return Geometry{
		a.Mixed(op.StaticOffsets(), op.Offsets())[0],
		a.Mixed(op.StaticSizes(), op.Sizes()),
		a.Mixed(op.StaticStrides(), op.Strides()),
	}
}

// Apply implements [StridedView].
func (op SubViewOp) Apply(a Arithmetic, source Geometry) Geometry {
	whole := op.slice(a, source)
	kept, _ := op.keptDimensions()
	return whole.pick(kept)
}

// slice returns the geometry of the result before any dimension is dropped.
func (op SubViewOp) slice(a Arithmetic, source Geometry) Geometry {
	g := Geometry{source.Offset, a.Mixed(op.StaticSizes(), op.Sizes()), a.Mixed(op.StaticStrides(), op.Strides())}
	for i, offset := range a.Mixed(op.StaticOffsets(), op.Offsets()) {
		g.Offset = a.Add(g.Offset, a.Mul(offset, source.Strides[i]))
		g.Strides[i] = a.Mul(g.Strides[i], source.Strides[i])
	}
	return g
}

// keptDimensions returns the dimension of the source for each of the result, or false if
// the result's sizes and strides do not come from dropping some of size one.
func (op SubViewOp) keptDimensions() (kept []int, ok bool) {
	whole, result := op.slice(Arithmetic{}, staticGeometry(op.Source())), staticGeometry(op.Result())
	kept = make([]int, len(result.Sizes))
	left := len(kept)
	for i, size := range slices.Backward(whole.Sizes) {
		if left > 0 && size == result.Sizes[left-1] && whole.Strides[i] == result.Strides[left-1] {
			left--
			kept[left] = i
		} else if size.Static != 1 {
			return nil, false
		}
	}
	return kept, left == 0
}

// pick returns the geometry with only the given dimensions, in that order.
func (g Geometry) pick(dimensions []int) Geometry {
	picked := Geometry{Offset: g.Offset}
	for _, i := range dimensions {
		picked.Sizes, picked.Strides = append(picked.Sizes, g.Sizes[i]), append(picked.Strides, g.Strides[i])
	}
	return picked
}

// Apply implements [StridedView].
func (op TransposeOp) Apply(_ Arithmetic, source Geometry) Geometry {
	var order []int
	for _, dimension := range op.Permutation().Results.Items() {
		order = append(order, dimension.Position())
	}
	return source.pick(order)
}

// span is the dimensions from first up to end, which a reshape treats as one.
type span struct{ first, end int }

// spansOf returns the groups of a reassociation whose indices count up from zero.
func spansOf(reassociation ir.ArrayAttr) (spans []span) {
	first := 0
	for _, group := range reassociation.Items() {
		spans = append(spans, span{first, first + group.(ir.ArrayAttr).Len()})
		first = spans[len(spans)-1].end
	}
	return spans
}

// Apply implements [StridedView].
func (op ExpandShapeOp) Apply(a Arithmetic, source Geometry) Geometry {
	g := Geometry{Offset: source.Offset, Sizes: a.Mixed(op.StaticOutputShape(), op.OutputShape())}
	for i, size := range typeOf(op.Result()).Shape.Items() {
		if size != ir.Dynamic || a.onlyTypes() {
			g.Sizes[i] = Known(size)
		}
	}
	for i, s := range spansOf(op.Reassociation()) {
		g.Strides = append(g.Strides, a.denseStrides(g.Sizes[s.first:s.end], source.Strides[i])...)
	}
	for len(g.Strides) < len(g.Sizes) { // The source has rank 0.
		g.Strides = append(g.Strides, Known(1))
	}
	return g
}

// Apply implements [StridedView].
func (op CollapseShapeOp) Apply(a Arithmetic, source Geometry) Geometry {
	g, shape := Geometry{Offset: source.Offset}, typeOf(op.Src()).Shape.Items()
	for _, s := range spansOf(op.Reassociation()) {
		last := s.end - 1
		for last > s.first && shape[last] == 1 { // Its stride means nothing.
			last--
		}
		stride := source.Strides[last]
		if a.onlyTypes() && last > s.first && shape[last] == ir.Dynamic {
			stride = Known(ir.Dynamic) // The size may turn out to be one.
		}
		g.Sizes, g.Strides = append(g.Sizes, a.Product(source.Sizes[s.first:s.end])), append(g.Strides, stride)
	}
	return g
}

// Metadata builds a memref.extract_strided_metadata, and returns the memory and geometry
// of v. What the type says is static.
func Metadata(b *ir.Builder, v *ir.Value) (base *ir.Value, g Geometry) {
	t := typeOf(v)
	op := ExtractStridedMetadata(b, baseType(t), slices.Repeat([]ir.Type{ir.Index}, 2*t.Shape.Len()), v)
	g = staticGeometry(v)
	for i, e := range g.Fields() {
		if e.Static == ir.Dynamic {
			e.Value = op.Results()[1+i]
		}
	}
	return op.BaseBuffer(), g
}

// Fields returns the offset, the sizes and then the strides, to be read or changed.
func (g *Geometry) Fields() []*Extent {
	fields := append(make([]*Extent, 0, 1+2*len(g.Sizes)), &g.Offset)
	for _, list := range [...][]Extent{g.Sizes, g.Strides} {
		for i := range list {
			fields = append(fields, &list[i])
		}
	}
	return fields
}

// Reinterpret builds a memref.reinterpret_cast of type t. Where t is static, it overrules g.
func Reinterpret(b *ir.Builder, t ir.MemRefType, source *ir.Value, g Geometry) *ir.Value {
	exact, _ := GeometryOf(t)
	given := g.Fields()
	for i, e := range exact.Fields() {
		if e.Static == ir.Dynamic {
			*e = *given[i]
		}
	}
	offset := []Extent{exact.Offset}
	return ReinterpretCast(b, t, statics(offset), statics(exact.Sizes), statics(exact.Strides),
		source, dynamics(offset), dynamics(exact.Sizes), dynamics(exact.Strides)...)
}
