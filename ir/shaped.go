package ir

import (
	"math"
	"slices"
)

// Dynamic is a size, stride or offset that is known only at run time.
const Dynamic = math.MinInt64

// Shaped is a vector, tensor or memref type.
type Shaped interface {
	Type
	// Element returns the type of the elements.
	Element() Type
	// Sizes returns the shape, which the caller must not change.
	Sizes() (shape []int64, isRanked bool)
	// WithElement returns the type with other elements and all else the same.
	WithElement(elem Type) Shaped
}

// VectorType is a value of a fixed shape that is meant for registers.
type VectorType struct {
	Shape List[int64]
	Elem  Type
	// Scalable marks the sizes that the hardware multiplies. It is empty if there are none.
	Scalable List[bool]
}

// TensorType is an immutable array of a known rank.
type TensorType struct {
	Shape    List[int64] // Sizes, or [Dynamic].
	Elem     Type
	Encoding Attribute // May be nil.
}

// UnrankedTensorType is a tensor whose rank is known only at run time.
type UnrankedTensorType struct{ Elem Type }

// MemRefType refers to an array in memory.
type MemRefType struct {
	Shape List[int64] // Sizes, or [Dynamic].
	Elem  Type
	// Layout is a [StridedLayout] or an [AffineMap]. Nil, and never an identity map, means row-major.
	Layout Attribute
	// Space is the memory space. Nil, and never the integer 0, is the default one.
	Space Attribute
}

// UnrankedMemRefType is a memref whose rank is known only at run time.
type UnrankedMemRefType struct {
	Elem  Type
	Space Attribute
}

// StridedLayout places an element at Offset plus each subscript times its stride,
// counted in elements. Any of the numbers may be [Dynamic].
type StridedLayout struct {
	Strides List[int64]
	Offset  int64
}

// VectorElement is a type of another dialect that a vector may hold.
type VectorElement interface {
	Type
	IsVectorElement()
}

// memRefElement is a type of another dialect that a memref may hold.
type memRefElement interface {
	Type
	IsMemRefElement()
}

// IsMemRefElement reports whether a memref may hold a t.
func IsMemRefElement(t Type) bool {
	return IsNumber(t) || IsA[ComplexType](t) || IsA[VectorType](t) || IsMemRef(t) || IsA[memRefElement](t)
}

// VectorOf returns the type of a vector with the given sizes.
func VectorOf(elem Type, shape ...int64) VectorType {
	return VectorType{Shape: ListOf(shape...), Elem: elem}
}

// TensorOf returns the type of a tensor with the given sizes.
func TensorOf(elem Type, shape ...int64) TensorType {
	return TensorType{Shape: ListOf(shape...), Elem: elem}
}

// MemRefOf returns the type of a reference to a row-major array with the given sizes.
func MemRefOf(elem Type, shape ...int64) MemRefType {
	return MemRefType{Shape: ListOf(shape...), Elem: elem}
}

// StridedOf returns a strided layout.
func StridedOf(strides []int64, offset int64) StridedLayout {
	return StridedLayout{ListOf(strides...), offset}
}

// ElementOf returns the element type of a [Shaped] type, and any other type itself.
func ElementOf(t Type) Type {
	if shaped, ok := t.(Shaped); ok {
		return shaped.Element()
	}
	return t
}

// WithElement returns elem in the shape of t, or alone if t is not [Shaped].
func WithElement(t, elem Type) Type {
	if shaped, ok := t.(Shaped); ok {
		return shaped.WithElement(elem)
	}
	return elem
}

// BoolOfShape returns i1 in the shape of t. It suits [ValueDef.Derive].
func BoolOfShape(t Type) Type { return WithElement(t, I1) }

// ElementCount returns how many elements a type has, or false if that is not static or overflows.
func ElementCount(t Shaped) (count int64, ok bool) {
	shape, ok := t.Sizes()
	if !ok || slices.Contains(shape, Dynamic) {
		return 0, false
	}
	count = 1
	for _, size := range shape {
		count = MulSizes(count, size)
	}
	return count, count != Dynamic
}

// HasStaticShape reports whether the rank and every size are known.
func HasStaticShape(t Shaped) bool {
	shape, isRanked := t.Sizes()
	return isRanked && !slices.Contains(shape, Dynamic)
}

// DynamicCount returns how many of the sizes are [Dynamic].
func DynamicCount(shape []int64) (count int) {
	for _, size := range shape {
		if size == Dynamic {
			count++
		}
	}
	return count
}

// CompatibleShapes reports whether two types may have one shape at run time. Two scalars do.
func CompatibleShapes(a, b Type) bool {
	x, aIsShaped := a.(Shaped)
	y, bIsShaped := b.(Shaped)
	if !aIsShaped || !bIsShaped {
		return aIsShaped == bIsShaped
	}
	xs, xIsRanked := x.Sizes()
	ys, yIsRanked := y.Sizes()
	return !xIsRanked || !yIsRanked ||
		slices.EqualFunc(xs, ys, func(m, n int64) bool { return m == n || m == Dynamic || n == Dynamic })
}

// AddSizes returns a + b, which is [Dynamic] if either is or on overflow.
func AddSizes(a, b int64) int64 {
	if sum, ok := AffineAdd.apply(a, b); ok && a != Dynamic && b != Dynamic {
		return sum
	}
	return Dynamic
}

// MulSizes returns a * b: zero if either is, else [Dynamic] if either is or on overflow.
func MulSizes(a, b int64) int64 {
	if product, ok := AffineMul.apply(a, b); ok {
		return product
	}
	return Dynamic
}

// WithLayout returns the type with another layout, which may be an identity map.
func (t MemRefType) WithLayout(layout Attribute) MemRefType {
	if m, ok := layout.(AffineMap); ok && m.IsIdentity() {
		layout = nil
	}
	t.Layout = layout
	return t
}

// StridesAndOffset returns the layout as in a [StridedLayout], or false for a map that has
// no such form. The caller may change the strides.
func (t MemRefType) StridesAndOffset() (strides []int64, offset int64, ok bool) {
	strides = make([]int64, t.Shape.Len())
	switch layout := t.Layout.(type) {
	case nil:
		stride := int64(1)
		for i, size := range slices.Backward(t.Shape.Items()) {
			if strides[i], stride = stride, MulSizes(stride, size); stride == 0 {
				stride = Dynamic // As in MLIR, since nothing is ever addressed.
			}
		}
		return strides, 0, true
	case StridedLayout:
		copy(strides, layout.Strides.Items())
		return strides, layout.Offset, true
	case AffineMap:
		if layout.Results.Len() == 1 && addStrides(layout.Results.Items()[0], 1, strides, &offset) {
			return strides, offset, true
		}
	}
	return nil, 0, false
}

// addStrides adds factor times e to a strided layout, if e is linear in its dimensions.
func addStrides(e AffineExpr, factor int64, strides []int64, offset *int64) bool {
	sizeOf := func(e AffineExpr) int64 {
		if c, ok := e.Constant(); ok {
			return c
		}
		return Dynamic
	}
	switch e.kind {
	case AffineDim:
		strides[e.value] = AddSizes(strides[e.value], factor)
	case AffineConstant, AffineSymbol:
		*offset = AddSizes(*offset, MulSizes(factor, sizeOf(e)))
	case AffineAdd:
		return addStrides(e.LHS(), factor, strides, offset) && addStrides(e.RHS(), factor, strides, offset)
	case AffineMul:
		term, scale := e.LHS(), e.RHS()
		if !scale.isSymbolic() {
			term, scale = scale, term
		}
		return scale.isSymbolic() && addStrides(term, MulSizes(factor, sizeOf(scale)), strides, offset)
	default:
		return false
	}
	return true
}

// Element implements [Shaped].
func (t VectorType) Element() Type { return t.Elem }

// Sizes implements [Shaped].
func (t VectorType) Sizes() ([]int64, bool) { return t.Shape.Items(), true }

// WithElement implements [Shaped].
func (t VectorType) WithElement(elem Type) Shaped { t.Elem = elem; return t }

// Element implements [Shaped].
func (t TensorType) Element() Type { return t.Elem }

// Sizes implements [Shaped].
func (t TensorType) Sizes() ([]int64, bool) { return t.Shape.Items(), true }

// WithElement implements [Shaped].
func (t TensorType) WithElement(elem Type) Shaped { t.Elem = elem; return t }

// Element implements [Shaped].
func (t UnrankedTensorType) Element() Type { return t.Elem }

// Sizes implements [Shaped].
func (UnrankedTensorType) Sizes() ([]int64, bool) { return nil, false }

// WithElement implements [Shaped].
func (t UnrankedTensorType) WithElement(elem Type) Shaped { t.Elem = elem; return t }

// Element implements [Shaped].
func (t MemRefType) Element() Type { return t.Elem }

// Sizes implements [Shaped].
func (t MemRefType) Sizes() ([]int64, bool) { return t.Shape.Items(), true }

// WithElement implements [Shaped].
func (t MemRefType) WithElement(elem Type) Shaped { t.Elem = elem; return t }

// Element implements [Shaped].
func (t UnrankedMemRefType) Element() Type { return t.Elem }

// Sizes implements [Shaped].
func (UnrankedMemRefType) Sizes() ([]int64, bool) { return nil, false }

// WithElement implements [Shaped].
func (t UnrankedMemRefType) WithElement(elem Type) Shaped { t.Elem = elem; return t }
