package ir

import "math/bits"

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
	case IntegerType, IndexType:
		width = IntegerWidth(t)
	case FloatType:
		width = t.Width()
	case SizedType:
		return t.Layout()
	default:
		return Layout{}, false
	}
	size := int64(1) << bits.Len(uint(max(width, 1)-1)/8)
	return Layout{size, size}, true
}

// Repeat returns the layout of an array of count such values, or false if it is too large.
func (l Layout) Repeat(count int64) (Layout, bool) {
	if count < 0 || l.Size > 0 && count > MaxSize/l.Size {
		return Layout{}, false
	}
	return Layout{l.Size * count, l.Align}, true
}
