package memref

import (
	"slices"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
)

// Extent is a size, stride or offset: a known number, or else [ir.Dynamic] and the value
// that holds it. Where only types matter, there is no value.
type Extent struct {
	Static int64
	Value  *ir.Value
}

// Known returns the extent that a type or attribute gives as n.
func Known(n int64) Extent { return Extent{Static: n} }

// ExtentOf returns the extent that v holds, which is static if v is a constant.
func ExtentOf(v *ir.Value) Extent {
	if n, ok := v.IntConstant(); ok && n.Signed() != ir.Dynamic {
		return Known(n.Signed())
	}
	return Extent{ir.Dynamic, v}
}

// Extents returns those of a list in which each [ir.Dynamic] stands for the next of some operands.
func Extents(static []int64, operands []ir.Use) []Extent {
	extents := make([]Extent, len(static))
	for i, n := range static {
		if extents[i].Static = n; n == ir.Dynamic && len(operands) > 0 {
			extents[i].Value, operands = operands[0].Value(), operands[1:]
		}
	}
	return extents
}

// FoldExtents returns the extents with each value that is a constant made static.
func FoldExtents(extents []Extent) []Extent {
	folded := slices.Clone(extents)
	for i, e := range extents {
		if e.Value != nil {
			folded[i] = ExtentOf(e.Value)
		}
	}
	return folded
}

// Folded returns e as what an op of the index type folds to.
func (e Extent) Folded() ir.Folded {
	if e.Static != ir.Dynamic {
		return ir.Folded{Constant: ir.IntegerAttrOf(ir.Index, e.Static)}
	}
	return ir.Folded{Value: e.Value}
}

// Arithmetic computes with extents, and builds ops only for what is not static.
// The zero Arithmetic builds nothing, which is how types are inferred.
type Arithmetic struct {
	Builder *ir.Builder
	// Constant makes an index. AddDef and MulDef declare the ops on two of them.
	Constant       func(b *ir.Builder, n int64) *ir.Value
	AddDef, MulDef *ir.OpDef
	// running is set instead while the op is being interpreted, and so every extent is known.
	running *interp.Frame
}

// RunningArithmetic returns the [Arithmetic] of an op that is being interpreted.
func RunningArithmetic(f *interp.Frame) Arithmetic { return Arithmetic{running: f} }

func (a Arithmetic) onlyTypes() bool { return a.Builder == nil && a.running == nil }

// Value returns e as a value.
func (a Arithmetic) Value(e Extent) *ir.Value {
	if e.Value != nil {
		return e.Value
	}
	return a.Constant(a.Builder, e.Static)
}

// Add returns x + y.
func (a Arithmetic) Add(x, y Extent) Extent {
	return a.combine(a.AddDef, x, y, 0, ir.AddSizes(x.Static, y.Static))
}

// Mul returns x * y.
func (a Arithmetic) Mul(x, y Extent) Extent {
	return a.combine(a.MulDef, x, y, 1, ir.MulSizes(x.Static, y.Static))
}

func (a Arithmetic) combine(def *ir.OpDef, x, y Extent, identity, static int64) Extent {
	switch {
	case static != ir.Dynamic || a.Builder == nil:
		return Known(static)
	case x.Static == identity:
		return y
	case y.Static == identity:
		return x
	case x.Value == nil:
		x, y = y, x
	}
	lhs := a.Value(x)
	return Extent{ir.Dynamic, a.Builder.Create(def, lhs.Type(), lhs, a.Value(y)).Result()}
}

// Product returns the product of the extents.
func (a Arithmetic) Product(extents []Extent) Extent {
	product := Known(1)
	for _, e := range extents {
		product = a.Mul(product, e)
	}
	return product
}

// RowMajor returns the geometry of a dense array with the given sizes.
func (a Arithmetic) RowMajor(sizes []Extent) Geometry {
	return Geometry{Sizes: sizes, Strides: a.denseStrides(sizes, Known(1))}
}

// denseStrides returns the strides of dimensions that leave no gaps, given that of the last.
func (a Arithmetic) denseStrides(sizes []Extent, stride Extent) []Extent {
	strides := make([]Extent, len(sizes))
	for i, size := range slices.Backward(sizes) {
		if strides[i] = stride; i > 0 {
			stride = a.Mul(stride, size)
		}
	}
	return strides
}

// Mixed returns the extents of a list in which each [ir.Dynamic] stands for the next of
// some operands. Those that are constants count as static, unless only types matter.
func (a Arithmetic) Mixed(static []int64, operands []ir.Use) []Extent {
	extents := Extents(static, operands)
	for i, e := range extents {
		switch {
		case e.Value == nil || a.onlyTypes():
			extents[i].Value = nil
		case a.running != nil:
			extents[i] = Known(a.running.Int(e.Value).Signed())
		default:
			extents[i] = ExtentOf(e.Value)
		}
	}
	return extents
}

// Geometry says where the elements of an array are: at Offset plus each subscript times its stride.
type Geometry struct {
	Offset         Extent
	Sizes, Strides []Extent
}

// GeometryOf returns what a type says of an array, or false if its layout is not strided.
func GeometryOf(t ir.MemRefType) (Geometry, bool) {
	strides, offset, ok := t.StridesAndOffset()
	return Geometry{Known(offset), Arithmetic{}.Mixed(t.Shape.Items(), nil), Arithmetic{}.Mixed(strides, nil)}, ok
}

// staticGeometry is [GeometryOf] for a value whose type is known to be strided.
func staticGeometry(v *ir.Value) Geometry {
	g, _ := GeometryOf(typeOf(v))
	return g
}

// typeLike returns the type with this geometry, and the elements and memory space of t.
func (g Geometry) typeLike(t ir.MemRefType) ir.MemRefType {
	t.Shape, t.Layout = ir.ListOf(Statics(g.Sizes)...), ir.StridedOf(Statics(g.Strides), g.Offset.Static)
	return t
}

func (g Geometry) equals(other Geometry) bool {
	return g.Offset == other.Offset && slices.Equal(g.Sizes, other.Sizes) && slices.Equal(g.Strides, other.Strides)
}

// Statics returns the number of each extent, or [ir.Dynamic].
func Statics(extents []Extent) []int64 {
	numbers := make([]int64, len(extents))
	for i, e := range extents {
		numbers[i] = e.Static
	}
	return numbers
}

// Dynamics returns the values of those extents that have one.
func Dynamics(extents []Extent) (values []*ir.Value) {
	for _, e := range extents {
		if e.Value != nil {
			values = append(values, e.Value)
		}
	}
	return values
}
