package memref

import (
	"slices"

	"github.com/ksc/ksc/dialects/internal/shape"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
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
	return op.slice(a, source).pick(op.KeptDimensions())
}

// slice returns the geometry of the result before any dimension is dropped.
func (op SubViewOp) slice(a Arithmetic, source Geometry) Geometry {
	s := Slice{a.Mixed(op.StaticOffsets(), op.Offsets()), a.Mixed(op.StaticSizes(), op.Sizes()), a.Mixed(op.StaticStrides(), op.Strides())}
	return s.within(a, source)
}

// keptDimensions returns the dimension of the source for each of the result, or false if
// the result's sizes and strides do not come from dropping some of size one.
func (op SubViewOp) keptDimensions() (kept []int, ok bool) {
	whole, result := op.slice(Arithmetic{}, staticGeometry(op.Source())), staticGeometry(op.Result())
	return shape.KeptDimensions(op.StaticSizes(), len(result.Sizes), func(i, j int) bool {
		return whole.Sizes[i] == result.Sizes[j] && whole.Strides[i] == result.Strides[j]
	})
}

// pick returns the geometry with only the given dimensions, in that order.
func (g Geometry) pick(dimensions []int) Geometry {
	return Geometry{g.Offset, lists.Pick(g.Sizes, dimensions), lists.Pick(g.Strides, dimensions)}
}

// Apply implements [StridedView].
func (op TransposeOp) Apply(_ Arithmetic, source Geometry) Geometry {
	var order []int
	for _, dimension := range op.Permutation().Results.Items() {
		order = append(order, dimension.Position())
	}
	return source.pick(order)
}

// Reassociation returns the attribute of an expand_shape or a collapse_shape whose groups have so many dimensions each.
func Reassociation(lengths ...int) ir.ArrayAttr {
	groups, next := make([]ir.Attribute, len(lengths)), int64(0)
	for i, length := range lengths {
		group := make([]ir.Attribute, length)
		for j := range group {
			group[j] = ir.IntegerAttrOf(ir.I64, next)
			next++
		}
		groups[i] = ir.ArrayAttrOf(group...)
	}
	return ir.ArrayAttrOf(groups...)
}

// Reshaped returns the type that an expand_shape or a collapse_shape must have, given its sizes.
func Reshaped(op *ir.Op) ir.MemRefType {
	source, sizes := typeOf(op.Operand(0)), shape.Of(op.Result())
	if HasIdentityLayout(source) {
		return ir.MemRefType{Shape: ir.ListOf(sizes...), Elem: source.Elem, Space: source.Space}
	}
	g := op.Typed().(StridedView).Apply(Arithmetic{}, staticGeometry(op.Operand(0)))
	g.Sizes = Extents(sizes, nil)
	return g.typeLike(source)
}

// IsCollapsible reports whether the dimensions of each group in a strided memref are known to leave no gaps.
func IsCollapsible(t ir.MemRefType, reassociation ir.ArrayAttr) bool {
	g, _ := GeometryOf(t)
	for _, s := range shape.Spans(reassociation) {
		next, isInnermost := int64(0), true // The stride that would leave no gap.
		for i := s.End - 1; i >= s.First && t.Layout != nil; i-- {
			if size, stride := g.Sizes[i].Static, g.Strides[i].Static; size != 1 {
				if !isInnermost && (stride != next || stride == ir.Dynamic) {
					return false
				}
				next, isInnermost = ir.MulSizes(stride, size), false
			}
		}
	}
	return true
}

// Apply implements [StridedView].
func (op ExpandShapeOp) Apply(a Arithmetic, source Geometry) Geometry {
	g := Geometry{Offset: source.Offset, Sizes: a.Mixed(op.StaticOutputShape(), op.OutputShape())}
	for i, size := range shape.Of(op.Result()) {
		if size != ir.Dynamic || a.onlyTypes() {
			g.Sizes[i] = Known(size)
		}
	}
	for i, s := range shape.Spans(op.Reassociation()) {
		g.Strides = append(g.Strides, a.denseStrides(g.Sizes[s.First:s.End], source.Strides[i])...)
	}
	for len(g.Strides) < len(g.Sizes) { // The source has rank 0.
		g.Strides = append(g.Strides, Known(1))
	}
	return g
}

// Apply implements [StridedView].
func (op CollapseShapeOp) Apply(a Arithmetic, source Geometry) Geometry {
	g, sizes := Geometry{Offset: source.Offset}, shape.Of(op.Src())
	for _, s := range shape.Spans(op.Reassociation()) {
		last := s.End - 1
		for last > s.First && sizes[last] == 1 { // Its stride means nothing.
			last--
		}
		stride := source.Strides[last]
		if a.onlyTypes() && last > s.First && sizes[last] == ir.Dynamic {
			stride = Known(ir.Dynamic) // The size may turn out to be one.
		}
		g.Sizes, g.Strides = append(g.Sizes, a.Product(source.Sizes[s.First:s.End])), append(g.Strides, stride)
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
	return ReinterpretCast(b, t, Statics(offset), Statics(exact.Sizes), Statics(exact.Strides),
		source, Dynamics(offset), Dynamics(exact.Sizes), Dynamics(exact.Strides)...)
}
