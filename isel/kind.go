package isel

import (
	"math"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// Kind is a type that the back end can hold in a register. A pointer is an I64.
// The bits of a register beyond the width of its value are undefined, unless they are known.
type Kind uint8

// The kinds.
const (
	I1 Kind = iota + 1
	I8
	I16
	I32
	I64
	F32
	F64
	// The vectors, by their bytes, and a mask register. See package simd.
	V16
	V32
	V64
	Mask
)

// firstSpecialSpace is where the address spaces start that have another base or size.
// The lower ones are all the same memory.
const firstSpecialSpace = 256

// kindOf returns zero for a type that has no kind.
func kindOf(t ir.Type) Kind {
	switch t := t.(type) {
	case ir.FloatType:
		switch t {
		case ir.F32:
			return F32
		case ir.F64:
			return F64
		}
	case ir.IntegerType:
		for k := I64; k >= I1; k-- {
			if k.Bits() == int64(t) {
				return k
			}
		}
	case llvm.PointerType:
		if t.AddrSpace < firstSpecialSpace {
			return I64
		}
	case ir.VectorType:
		return vectorKind(t)
	}
	return 0
}

func vectorKind(t ir.VectorType) Kind {
	lane := kindOf(t.Elem)
	if t.Shape.Len() != 1 || t.Scalable.Len() > 0 {
		return 0
	} else if lane == I1 {
		return Mask
	}
	for k := V16; k <= V64; k++ {
		if int64(k.Size()) == t.Shape.Items()[0]*int64(lane.Size()) {
			return k
		}
	}
	return 0
}

// regSize returns how many bytes of its register are kept when a value is moved.
func (k Kind) regSize() uint8 { return max(k, I64).Size() }

// Size returns how many bytes a value takes in memory.
func (k Kind) Size() uint8 { return sizes[k] }

var sizes = [...]uint8{I1: 1, I8: 1, I16: 2, I32: 4, I64: 8, F32: 4, F64: 8, V16: 16, V32: 32, V64: 64, Mask: 8}

// Bits returns the width of a value.
func (k Kind) Bits() int64 {
	if k == I1 {
		return 1
	}
	return 8 * int64(k.Size())
}

// IsFloat reports whether k is F32 or F64.
func (k Kind) IsFloat() bool { return k == F32 || k == F64 }

// IsVector reports whether k is a vector or a mask.
func (k Kind) IsVector() bool { return k >= V16 }

// Class returns the class of register that holds a value.
func (k Kind) Class() asm.Class {
	switch {
	case k == Mask:
		return asm.Mask
	case k >= F32:
		return asm.Vector
	}
	return asm.Int
}

// Width returns the size to compute a value at: narrow integers use 32 bits.
func (k Kind) Width() uint8 { return max(k.Size(), 4) }

// Pick returns single for F32, and else double.
func (k Kind) Pick(single, double asm.Opcode) asm.Opcode {
	if k == F32 {
		return single
	}
	return double
}

// Encoding returns the bits of x as a float of kind k.
func (k Kind) Encoding(x float64) int64 {
	if k == F32 {
		return int64(math.Float32bits(float32(x)))
	}
	return int64(math.Float64bits(x))
}
