package interp

import (
	"encoding/binary"
	"slices"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
)

// Value is what an SSA value holds at run time. A number is an [ir.IntegerAttr] or an
// [ir.FloatAttr], and an address an integer of 64 bits. Otherwise it is [Poison], a [*MemRef],
// an [*Array], [*Bytes], or something that only one dialect knows. A value never changes.
type Value = ir.Attribute

// Poison is a value of any type that must not decide anything.
type Poison struct {
	// Origin is the op that made it.
	Origin *ir.Op
	// Reason, if set, says why. It follows the name of that op.
	Reason string
}

// IsAttribute implements [Value].
func (Poison) IsAttribute() {}

// Bytes is a value as memory holds it. That is the form of every aggregate, and of a number of
// which some bits were never set. What lies past the end of the data was never set either.
type Bytes struct {
	data, known []byte // A bit that is not known is zero in both.
	origin      *ir.Op
}

// IsAttribute implements [Value].
func (*Bytes) IsAttribute() {}

const allKnown = 0xff

// Unset returns a value of any type none of whose bits was ever set.
func Unset(origin *ir.Op) Value { return &Bytes{origin: origin} }

func unset(size int64) Bytes {
	both := make([]byte, 2*size)
	return Bytes{data: both[:size:size], known: both[size:]}
}

// newBytes is unset for a value that is not in the program's memory, and so is not counted there.
func (f *Frame) newBytes(size int64) Bytes {
	if size > MaxValue {
		f.Refuse("it has a value of over %d bytes", MaxValue)
	}
	f.Spend(size / bytesPerStep)
	return unset(size)
}

// Address returns an address as a value.
func Address(address uint64) ir.IntegerAttr { return ir.IntegerAttrOf(ir.I64, int64(address)) }

// Index returns a value of index type.
func Index(n int64) Value { return ir.IntegerAttrOf(ir.Index, n) }

// Number returns the number or address of a type that has the given bits.
func Number(t ir.Type, bits ir.Int) Value {
	if !ir.IsNumber(t) {
		t = ir.I64
	}
	return ir.NumberOf(t, bits)
}

func isNumber(v Value) bool {
	switch v.(type) {
	case ir.IntegerAttr, ir.FloatAttr:
		return true
	}
	return false
}

// Pointer is a type of another dialect whose values are addresses.
type Pointer interface {
	ir.Type
	IsPointer()
}

// widthOf returns the bits in a number or an address, and else zero.
func widthOf(t ir.Type) int {
	if ir.IsNumber(t) {
		return ir.BitWidth(t)
	}
	switch t.(type) {
	case Pointer, ir.FunctionType:
		return ir.IndexWidth
	}
	return 0
}

func isScalar(t ir.Type) bool { return widthOf(t) > 0 }

// undefined returns what is computed from poison, or from a scalar or memref that was not
// wholly set. It returns nil for any other value.
func undefined(v Value, t ir.Type) Value {
	switch bytes := v.(type) {
	case Poison:
		return v
	case *Bytes:
		if isScalar(laneOf(t)) || ir.IsA[ir.MemRefType](t) || ir.IsMemRef(t) && !bytes.isKnown(2*8*wordSize) {
			return Unset(bytes.origin)
		}
	}
	return nil
}

// suits reports whether a value from Go can stand for one of type t.
func suits(v Value, t ir.Type) bool {
	switch v := v.(type) {
	case nil:
		return false
	case ir.IntegerAttr:
		return v.Int().Width() == widthOf(t) && !ir.IsA[ir.FloatType](t)
	case ir.FloatAttr:
		return v.Type() == t
	case *MemRef:
		ranked, ok := t.(ir.MemRefType)
		return ok && ranked.Shape.Len() == len(v.Sizes) || ir.IsA[ir.UnrankedMemRefType](t)
	case *Array:
		return isArray(t) && hasShape(t, v.Shape) && int64(len(v.Elements)) == countOf(v.Shape) &&
			lists.All(v.Elements, func(element Value) bool { return suits(element, ir.ElementOf(t)) })
	case Poison, *Bytes:
		return true
	}
	return false
}

func (f *Frame) layoutOf(t ir.Type) ir.Layout {
	switch t := t.(type) {
	case ir.MemRefType:
		return ir.Layout{Size: descriptorSize(t.Shape.Len()), Align: wordSize}
	case ir.UnrankedMemRefType:
		return ir.Layout{Size: 2 * wordSize, Align: wordSize}
	case ir.FunctionType:
		return ir.PointerLayout
	}
	layout, ok := ir.LayoutOf(t)
	if !ok {
		f.Refuse("'%s' has no size", t)
	}
	return layout
}

// SizeOf returns the distance in bytes between two values of a type in an array.
func (f *Frame) SizeOf(t ir.Type) int64 { return f.layoutOf(t).Size }

// storedSize is SizeOf without the padding of a scalar, or of a vector of one row.
func (f *Frame) storedSize(t ir.Type) int64 {
	if width := widthOf(t); width > 0 {
		return int64(width+7) / 8
	}
	if vector, ok := t.(ir.VectorType); ok && vector.Shape.Len() <= 1 {
		p := f.packingOf(vector)
		return (p.lanes*p.laneBits + 7) / 8
	}
	return f.SizeOf(t)
}

func (b Bytes) slice(offset, size int64) Bytes {
	from, to := min(offset, int64(len(b.data))), min(offset+size, int64(len(b.data)))
	return Bytes{b.data[from:to], b.known[from:to], b.origin}
}

func markKnown(known []byte) {
	for i := range known {
		known[i] = allKnown
	}
}

// encode replaces all the bytes with those of a value.
func (b Bytes) encode(v Value) {
	var buffer [2 * wordSize]byte
	var data, known []byte
	switch v := v.(type) {
	case ir.IntegerAttr, ir.FloatAttr:
		data = ir.BitsOf(v).AppendBytes(buffer[:0])
	case *MemRef:
		for _, word := range slices.Concat([]int64{int64(v.Allocated), int64(v.Aligned), v.Offset}, v.Sizes, v.Strides) {
			data = binary.LittleEndian.AppendUint64(data, uint64(word))
		}
	case *Bytes:
		data, known = v.data, v.known
	}
	n := copy(b.data, data)
	if copy(b.known, known) < n {
		markKnown(b.known[:n])
	}
	clear(b.data[n:])
	clear(b.known[n:])
}

// isKnown reports whether the first bits were all set.
func (b Bytes) isKnown(bits int) bool {
	if 8*len(b.known) < bits {
		return false
	}
	for _, known := range b.known[:bits/8] {
		if known != allKnown {
			return false
		}
	}
	return bits%8 == 0 || ^b.known[bits/8]<<(8-bits%8) == 0
}

// decode returns a copy of the bytes as a value of type t.
func (f *Frame) decode(b Bytes, t ir.Type, origin *ir.Op) Value {
	if width := widthOf(t); width > 0 && b.isKnown(width) {
		return Number(t, ir.IntOfBytes(width, string(b.data[:(width+7)/8])))
	}
	if ranked, ok := t.(ir.MemRefType); ok && b.isKnown(8*int(descriptorSize(ranked.Shape.Len()))) {
		return b.memRef(ranked.Shape.Len())
	}
	if vector, ok := t.(ir.VectorType); ok {
		return f.unpack(b, vector, origin)
	}
	clone := unset(int64(len(b.data)))
	copy(clone.data, b.data)
	copy(clone.known, b.known)
	clone.origin = origin
	return &clone
}

// bounds returns an integer with the bits that were never set all clear, and all set.
func (b Bytes) bounds(t ir.Type) (low, high Value) {
	width := widthOf(t)
	whole := unset(int64(width+7) / 8)
	whole.encode(&b)
	bits, known := ir.IntOfBytes(width, string(whole.data)), ir.IntOfBytes(width, string(whole.known))
	return Number(t, bits), Number(t, bits.Or(known.Not()))
}

// Member returns the value of type t that is some bytes into another.
func (f *Frame) Member(whole Value, offset int64, t ir.Type) Value {
	switch whole := whole.(type) {
	case Poison:
		return whole
	case *Bytes:
		return f.decode(whole.slice(offset, f.storedSize(t)), t, whole.origin)
	}
	image := f.newBytes(offset + f.storedSize(t))
	image.encode(whole)
	return f.decode(image.slice(offset, f.storedSize(t)), t, f.op)
}

// Aggregate is a value that is being put together.
type Aggregate struct {
	frame *Frame
	bytes Bytes
}

// NewAggregate starts a value of type t as a copy of another.
func (f *Frame) NewAggregate(t ir.Type, from Value) Aggregate {
	a := Aggregate{f, f.newBytes(f.SizeOf(t))}
	a.bytes.encode(f.inMemory(from, t))
	a.bytes.origin = f.op
	return a
}

// Set replaces the member of type t at an offset.
func (a Aggregate) Set(offset int64, t ir.Type, member Value) {
	a.bytes.slice(offset, a.frame.storedSize(t)).encode(a.frame.inMemory(member, t))
}

// Freeze makes each bit that is not set yet a zero.
func (a Aggregate) Freeze() Aggregate {
	markKnown(a.bytes.known)
	return a
}

// Value returns the finished value, of type t.
func (a Aggregate) Value(t ir.Type) Value {
	if isScalar(t) || ir.IsA[ir.MemRefType](t) || ir.IsA[ir.VectorType](t) {
		return a.frame.decode(a.bytes, t, a.bytes.origin)
	}
	return &a.bytes
}

// NumberAs returns a constant as a number of type t, which need not be the type that it was written in.
func NumberAs(t ir.Type, constant ir.Attribute) Value {
	switch x := constant.(type) {
	case ir.IntegerAttr:
		if x.Type() != t {
			return Number(t, x.Resized(widthOf(t)))
		}
	case ir.FloatAttr:
		if float, ok := t.(ir.FloatType); !ok {
			return Number(t, x.Encoding().ResizeUnsigned(widthOf(t)))
		} else if x.Type() != t {
			return x.Convert(float)
		}
	}
	return constant
}
