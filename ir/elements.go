package ir

import (
	"iter"
	"math/big"
	"slices"
)

// ElementsAttr is a constant of a [Shaped] type with a static shape.
type ElementsAttr interface {
	TypedAttr
	// Shaped returns the attribute's type.
	Shaped() Shaped
}

// elementsType is what every [ElementsAttr] has.
type elementsType struct{ typ Shaped }

// Type returns the type of the whole constant.
func (e elementsType) Type() Type { return e.typ }

// Shaped implements [ElementsAttr].
func (e elementsType) Shaped() Shaped { return e.typ }

// Len returns the number of elements.
func (e elementsType) Len() int64 {
	count, _ := ElementCount(e.typ)
	return count
}

// DenseAttr gives every element of an array of integers, floats or complex numbers.
// If all are equal it is a splat, and holds only one.
type DenseAttr struct {
	elementsType
	data string
}

// scalarsOf returns the type and count of the numbers that make up an element.
func scalarsOf(elem Type) (scalar Type, count int) {
	if c, ok := elem.(ComplexType); ok {
		return c.Elem, 2
	}
	return elem, 1
}

// storageSize returns the bytes that an element takes in a [DenseAttr].
func storageSize(elem Type) int {
	scalar, count := scalarsOf(elem)
	return count * ((BitWidth(scalar) + 7) / 8)
}

// DenseOfBytes returns the constant with the given [DenseAttr.Bytes].
func DenseOfBytes(t Shaped, data string) DenseAttr {
	a, size := DenseAttr{elementsType{t}, data}, storageSize(t.Element())
	if len(data) > size && data[size:] == data[:len(data)-size] {
		a.data = data[:size]
	}
	return a
}

// DenseOf returns the constant with the given elements in row-major order, or a splat of
// the only one. Each is an [IntegerAttr], a [FloatAttr] or an [ArrayAttr] of two.
func DenseOf(t Shaped, elements ...Attribute) DenseAttr {
	var data []byte
	for _, element := range elements {
		if parts, ok := element.(ArrayAttr); ok {
			data, element = BitsOf(parts.Items()[0]).AppendBytes(data), parts.Items()[1]
		}
		data = BitsOf(element).AppendBytes(data)
	}
	return DenseOfBytes(t, string(data))
}

// Bytes returns the elements in row-major order, or the one element of a splat. Each number
// is little-endian and padded with zeros to whole bytes, so an i1 takes one.
func (a DenseAttr) Bytes() string { return a.data }

// IsSplat reports whether one element stands for all.
func (a DenseAttr) IsSplat() bool { return len(a.data) == storageSize(a.typ.Element()) }

// At returns element i in row-major order, in the form that [DenseOf] takes.
func (a DenseAttr) At(i int64) Attribute {
	if a.IsSplat() {
		i = 0
	}
	scalar, count := scalarsOf(a.typ.Element())
	if count == 1 {
		return NumberOf(scalar, a.scalarAt(scalar, int(i)))
	}
	part := func(j int) Attribute { return NumberOf(scalar, a.scalarAt(scalar, 2*int(i)+j)) }
	return ArrayAttr{ListOf(part(0), part(1))}
}

func (a DenseAttr) scalarAt(scalar Type, i int) Int {
	return IntOfBytes(BitWidth(scalar), a.data[i*storageSize(scalar):])
}

// IntOfBytes returns the little-endian integer at the start of data.
func IntOfBytes(width int, data string) Int {
	data = data[:(width+7)/8]
	if width > 64 {
		bytes := []byte(data)
		slices.Reverse(bytes)
		return IntOfBig(width, new(big.Int).SetBytes(bytes))
	}
	var bits uint64
	for i := range len(data) {
		bits |= uint64(data[i]) << (8 * i)
	}
	return UintOf(width, bits)
}

// AppendBytes appends x in little-endian order, padded with zeros to whole bytes.
func (x Int) AppendBytes(data []byte) []byte {
	if x.isWide() {
		bytes := x.BigUnsigned().FillBytes(make([]byte, (x.width+7)/8))
		slices.Reverse(bytes)
		return append(data, bytes...)
	}
	for shift := uint32(0); shift < x.width; shift += 8 {
		data = append(data, byte(x.bits>>shift))
	}
	return data
}

// DenseStringsAttr gives a string for every element of an array of any other type than numbers.
type DenseStringsAttr struct {
	elementsType
	strings List[string]
}

// denseStringsOf returns the constant with the given elements, or a splat of the only one.
func denseStringsOf(t Shaped, elements ...string) DenseStringsAttr {
	if len(elements) > 1 && slices.Equal(elements[1:], elements[:len(elements)-1]) {
		elements = elements[:1]
	}
	return DenseStringsAttr{elementsType{t}, ListOf(elements...)}
}

// Strings returns the elements, or the one element of a splat. The caller must not change them.
func (a DenseStringsAttr) Strings() []string { return a.strings.Items() }

// SparseAttr gives some elements of an array; the rest are zero.
type SparseAttr struct {
	elementsType
	// Indices has a row of i64 subscripts for each value.
	Indices DenseAttr
	// Values is a [DenseAttr] or a [DenseStringsAttr] of rank one.
	Values ElementsAttr
}

// Entries yields each number that is given, after its position in row-major order.
func (a SparseAttr) Entries() iter.Seq2[int64, Attribute] {
	return func(yield func(int64, Attribute) bool) {
		values, ok := a.Values.(DenseAttr)
		shape, _ := a.typ.Sizes()
		for i := int64(0); ok && i < values.Len(); i++ {
			position := int64(0)
			for d, extent := range shape {
				position = position*extent + BitsOf(a.Indices.At(i*int64(len(shape))+int64(d))).Signed()
			}
			ok = yield(position, values.At(i))
		}
	}
}

// ResourceAttr is an array whose bytes stand apart from the ops, at the end of the text.
type ResourceAttr struct {
	elementsType
	Resource *Resource
}

// Resource is a named run of bytes.
type Resource struct {
	Name  string
	Align uint32 // Zero if the text names the resource but does not give it.
	Data  string
}
