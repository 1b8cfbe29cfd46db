package ir

import (
	"math"
	"strconv"
)

// Type is the type of a value. An implementation must be comparable, with == as its
// equality: it holds numbers, strings, types and [List]s, and no slices or maps.
type Type interface {
	// String returns the type as MLIR writes it.
	String() string
	// IsType does nothing; it marks the implementation as a type.
	IsType()
}

// IntegerType is a signless integer type; its value is its width in bits.
type IntegerType uint32

// The common integer types.
const (
	I1  IntegerType = 1
	I8  IntegerType = 8
	I16 IntegerType = 16
	I32 IntegerType = 32
	I64 IntegerType = 64
)

// IndexType is the type of sizes and subscripts.
type IndexType struct{}

// Index is the index type.
var Index Type = IndexType{}

// IndexWidth is the width of [Index] in bits, on every target.
const IndexWidth = 64

// FloatType is an IEEE 754 binary floating-point type.
type FloatType uint8

// The floating-point types.
const (
	F32 FloatType = iota + 1
	F64
)

// Width returns the type's width in bits.
func (t FloatType) Width() int {
	if t == F32 {
		return 32
	}
	return 64
}

// FunctionType maps inputs to results.
type FunctionType struct{ Inputs, Results List[Type] }

// FunctionOf returns the type of a function.
func FunctionOf(inputs, results []Type) FunctionType {
	return FunctionType{ListOf(inputs...), ListOf(results...)}
}

// Dynamic is a dimension whose size is known only at run time.
const Dynamic = math.MinInt64

// MemRefType refers to a row-major array in memory.
type MemRefType struct {
	Shape List[int64] // Sizes, or [Dynamic].
	Elem  Type
}

// MemRefOf returns the type of a reference to an array with the given sizes.
func MemRefOf(elem Type, shape ...int64) MemRefType { return MemRefType{ListOf(shape...), elem} }

// IntegerWidth returns the width in bits of an integer or index type, or 0 for any other.
func IntegerWidth(t Type) int {
	switch t := t.(type) {
	case IntegerType:
		return int(t)
	case IndexType:
		return IndexWidth
	}
	return 0
}

// IsType implements [Type].
func (IntegerType) IsType() {}

// IsType implements [Type].
func (IndexType) IsType() {}

// IsType implements [Type].
func (FloatType) IsType() {}

// IsType implements [Type].
func (FunctionType) IsType() {}

// IsType implements [Type].
func (MemRefType) IsType() {}

func (t IntegerType) String() string  { return "i" + strconv.Itoa(int(t)) }
func (IndexType) String() string      { return "index" }
func (t FloatType) String() string    { return "f" + strconv.Itoa(t.Width()) }
func (t FunctionType) String() string { return typeString(t) }
func (t MemRefType) String() string   { return typeString(t) }
