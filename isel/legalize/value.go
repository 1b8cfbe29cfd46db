package legalize

import (
	"fmt"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/ints"
	"github.com/ksc/ksc/isel/simd"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// The limits on one value. Memory may hold larger aggregates.
const (
	maxIntegerWidth = 1024
	maxScalars      = 4096
)

const wordBits = 64

// A value is a value of any type, as parts of legal types:
//   - An integer fills its container, lowest word first. The bits beyond its width are undefined.
//   - An f16 or bf16 is its encoding, as an i16.
//   - A vector is whole registers, as its [layout] says, whose lanes are its elements' parts.
//   - An aggregate is the parts of its members, in order.
type value struct {
	t     ir.Type
	parts []*ir.Value
}

func (x value) only() *ir.Value { return x.parts[0] }
func (x value) width() int      { return widthOf(x.t) }

// as gives the parts another type. Here and in the emitter, a scalar type asked of a vector is that of its elements.
func (x value) as(t ir.Type) value {
	if x.isVector() && !isVector(t) {
		t = ir.WithElement(x.t, t)
	}
	return value{t, x.parts}
}

// isSingle reports whether an integer, or each element of a vector, is one part.
func (x value) isSingle() bool { return len(x.parts) == 1 || x.isVector() }

// widthOf returns the bits in a scalar, or in an element of a vector.
func widthOf(t ir.Type) int {
	if vector, ok := t.(ir.VectorType); ok {
		if t = vector.Elem; ir.IsA[llvm.PointerType](t) {
			return wordBits
		}
	}
	return ir.BitWidth(t)
}

// halves splits an integer of several words that fills its container.
func (x value) halves() (low, high value) {
	t, n := integer(x.width()/2), len(x.parts)/2
	return value{t, x.parts[:n]}, value{t, x.parts[n:]}
}

// constantOf returns a constant at the width of its type, which its attribute need not have.
func constantOf(part *ir.Value) (n ir.Int, ok bool) {
	if n, ok = part.IntConstant(); ok && n.Width() != ir.BitWidth(part.Type()) {
		n = n.ResizeSigned(ir.BitWidth(part.Type()))
	}
	return n, ok
}

// known returns the lowest word of an integer, if that is a constant. A vector must repeat it.
func (x value) known() (uint64, bool) {
	n, ok := constantOf(x.parts[0])
	if x.isVector() {
		n, ok = x.knownSplat()
	}
	return n.Unsigned(), ok
}

func (x value) isZero() bool {
	if x.isVector() {
		n, ok := x.known()
		return ok && n == 0
	}
	for _, part := range x.parts {
		if n, ok := constantOf(part); !ok || !n.IsZero() {
			return false
		}
	}
	return true
}

func integer(width int) ir.Type { return ir.IntegerType(width) }

// container returns the width at which an integer is held.
func container(width int) int {
	if width == 1 {
		return 1
	}
	return max(8, ints.CeilPowerOfTwo(width))
}

// isOdd reports whether an integer leaves part of its container undefined.
func (x value) isOdd() bool { return x.width() != container(x.width()) }

func isLegal(t ir.Type) bool {
	switch t := t.(type) {
	case ir.FloatType:
		return t == ir.F64 || t == ir.F32
	case ir.IntegerType:
		return t == ir.I64 || t == ir.I1 || t == ir.I32 || t == ir.I8 || t == ir.I16
	case llvm.PointerType:
		return true
	}
	return false
}

func isHalf(t ir.Type) bool { return t == ir.F16 || t == ir.BF16 }

func isAggregate(t ir.Type) bool { return ir.IsA[llvm.StructType](t) || ir.IsA[llvm.ArrayType](t) }

// partsOf returns the type and number of the parts of a scalar.
func partsOf(scalar ir.Type) (part ir.Type, count int) {
	if width, ok := scalar.(ir.IntegerType); ok {
		c := container(int(width))
		return integer(min(c, wordBits)), max(c/wordBits, 1)
	}
	if isHalf(scalar) {
		return ir.I16, 1
	}
	return scalar, 1
}

// partsOfLeaf is partsOf for a scalar or a vector.
func (tg *target) partsOfLeaf(t ir.Type) (part ir.Type, count int) {
	if isVector(t) {
		l := tg.layoutOf(simd.Lanes(t), ir.ElementOf(t))
		return tg.partType(l), l.parts
	}
	return partsOf(t)
}

func (tg *target) countParts(t ir.Type) (count int) {
	switch t := t.(type) {
	case llvm.StructType:
		for _, field := range t.Fields() {
			count += tg.countParts(field)
		}
	case llvm.ArrayType:
		if t.Len() > 0 {
			count = int(t.Len()) * tg.countParts(t.Elem())
		}
	default:
		_, count = tg.partsOfLeaf(t)
	}
	return count
}

// eachScalar visits the scalars and vectors of a type in order, with their offsets in memory. It
// stops early, and returns false, if visit does. An aggregate with no members is visited as nil.
func eachScalar(t ir.Type, offset int64, visit func(scalar ir.Type, offset int64) bool) bool {
	switch t := t.(type) {
	case llvm.StructType:
		for i, field := range t.Fields() {
			if !eachScalar(field, offset+t.Offset(i), visit) {
				return false
			}
		}
		return len(t.Fields()) > 0 || visit(nil, offset)
	case llvm.ArrayType:
		elem, _ := ir.LayoutOf(t.Elem())
		for i := range t.Len() {
			if !eachScalar(t.Elem(), offset+i*elem.Size, visit) {
				return false
			}
		}
		return t.Len() > 0 || visit(nil, offset)
	}
	return visit(t, offset)
}

// scalars is eachScalar for a type that has no obstacle.
func scalars(t ir.Type, visit func(scalar ir.Type, offset int64)) {
	eachScalar(t, 0, func(scalar ir.Type, offset int64) bool {
		if scalar != nil {
			visit(scalar, offset)
		}
		return true
	})
}

// obstacle returns why values of a type cannot be split, or "".
func obstacle(t ir.Type) (reason string) {
	if isAggregate(t) {
		if _, sized := ir.LayoutOf(t); !sized {
			return "that has no size, or is too large"
		}
	}
	count := 0
	eachScalar(t, 0, func(scalar ir.Type, _ int64) bool {
		vector, isVector := scalar.(ir.VectorType)
		if count++; isVector {
			lanes, _ := ir.ElementCount(vector)
			held := int64(container(max(widthOf(vector), 8)))
			scalar, count = vector.Elem, count+int(min(lanes, 8*simd.MinBytes*maxScalars+1)*held-1)/(8*simd.MinBytes)
		}
		width, isInteger := scalar.(ir.IntegerType)
		switch {
		case isVector && (vector.Scalable.Len() > 0 || vector.Shape.Len() != 1):
			reason = "machine code can hold only vectors of one dimension and a fixed size"
		case count > maxScalars:
			reason = fmt.Sprintf("that is over the limit of %d scalars in one value, with %d bytes of a vector for one, so keep it in memory", maxScalars, simd.MinBytes)
		case isInteger && (width == 0 || width > maxIntegerWidth):
			reason = fmt.Sprintf("machine code can hold integers of 1 to %d bits", maxIntegerWidth)
		case scalar != nil && !isInteger && !isHalf(scalar) && !isLegal(scalar):
			reason = "machine code can hold only integers, f16, bf16, f32, f64, pointers, and vectors, structs and arrays of them"
		}
		return reason == ""
	})
	return reason
}

// member returns the type of a member of an aggregate, and the index of its first part.
func (tg *target) member(t ir.Type, position []int64) (inner ir.Type, first int) {
	for _, i := range position {
		switch outer := t.(type) {
		case llvm.StructType:
			for _, field := range outer.Fields()[:i] {
				first += tg.countParts(field)
			}
			t = outer.Fields()[i]
		case llvm.ArrayType:
			t = outer.Elem()
			first += int(i) * tg.countParts(t)
		}
	}
	return t, first
}
