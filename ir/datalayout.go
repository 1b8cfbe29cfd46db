package ir

import "github.com/ksc/ksc/ir/ints"

// Layout is the room that a value takes in memory, in bytes. Every target is
// little-endian with 64-bit pointers and natural alignment, so they all agree on it.
type Layout struct{ Size, Align int64 }

// PointerLayout is the layout of an address.
var PointerLayout = Layout{Size: 8, Align: 8}

// SizedType is a type of another dialect that can be held in memory.
type SizedType interface {
	Type
	// Layout returns false if this particular type has none.
	Layout() (Layout, bool)
}

// MaxSize is the size of the largest type that has a layout.
const MaxSize = 1 << 47

// LayoutOf returns the layout of t, or false if t cannot be held in memory.
func LayoutOf(t Type) (Layout, bool) {
	var width int
	switch t := t.(type) {
	case IntegerType, SignedType, UnsignedType, IndexType, FloatType:
		width = BitWidth(t)
	case ComplexType:
		part, _ := LayoutOf(t.Elem)
		return part.Repeat(2)
	case VectorType:
		return vectorLayout(t)
	case SizedType:
		return t.Layout()
	default:
		return Layout{}, false
	}
	size := int64(max(width, 1)+7) / 8
	align := min(ints.CeilPowerOfTwo(size), maxScalarAlign)
	return Layout{ints.AlignUp(size, align), align}, true
}

// SizeOf returns how many bytes a value of type t takes in memory, or 0 if it cannot be held there.
func SizeOf(t Type) int64 {
	layout, _ := LayoutOf(t)
	return layout.Size
}

const maxScalarAlign = 16

// vectorLayout follows LLVM: an array of rows, each packed and padded to a power of two.
func vectorLayout(t VectorType) (Layout, bool) {
	count, ok := ElementCount(t)
	elem, isSized := LayoutOf(t.Elem)
	if _, fits := elem.Repeat(count); !ok || !isSized || !fits || count == 0 || t.Scalable.Len() > 0 {
		return Layout{}, false
	}
	lanes, width := int64(1), 8*elem.Size
	if shape := t.Shape.Items(); len(shape) > 0 {
		lanes = shape[len(shape)-1]
	}
	if IsNumber(t.Elem) {
		width = int64(max(BitWidth(t.Elem), 1))
	}
	row := ints.CeilPowerOfTwo((lanes*width + 7) / 8)
	return Layout{row, row}.Repeat(count / lanes)
}

// Repeat returns the layout of an array of count such values, or false if it is too large.
func (l Layout) Repeat(count int64) (Layout, bool) {
	if count < 0 || l.Size > 0 && count > MaxSize/l.Size {
		return Layout{}, false
	}
	return Layout{l.Size * count, l.Align}, true
}
