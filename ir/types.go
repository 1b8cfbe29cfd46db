package ir

import "strconv"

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

// SignedType is an integer type such as si8; its value is its width in bits.
type SignedType uint32

// UnsignedType is an integer type such as ui8; its value is its width in bits.
type UnsignedType uint32

// IndexType is the type of sizes and subscripts.
type IndexType struct{}

// Index is the index type.
var Index Type = IndexType{}

// IndexWidth is the width of [Index] in bits, on every target.
const IndexWidth = 64

// NoneType has no values.
type NoneType struct{}

// ComplexType is a pair of integers or floats.
type ComplexType struct{ Elem Type }

// TupleType is a fixed list of values of any types.
type TupleType struct{ List[Type] }

// OpaqueType is a type of an unregistered dialect, kept as its text.
type OpaqueType struct{ Dialect, Text string }

// FunctionType maps inputs to results.
type FunctionType struct{ Inputs, Results List[Type] }

// FunctionOf returns the type of a function.
func FunctionOf(inputs, results []Type) FunctionType {
	return FunctionType{ListOf(inputs...), ListOf(results...)}
}

// IntegerWidth returns the width in bits of an index or integer type of any signedness, or 0 for any other.
func IntegerWidth(t Type) int {
	switch t := t.(type) {
	case IntegerType:
		return int(t)
	case IndexType:
		return IndexWidth
	case SignedType:
		return int(t)
	case UnsignedType:
		return int(t)
	}
	return 0
}

// BitWidth is [IntegerWidth] for floating-point types too.
func BitWidth(t Type) int {
	if float, ok := t.(FloatType); ok {
		return float.Width()
	}
	return IntegerWidth(t)
}

// IsInteger reports whether t is an integer type of any signedness. The index type is not.
func IsInteger(t Type) bool { return IsA[IntegerType](t) || IsA[SignedType](t) || IsA[UnsignedType](t) }

// IsNumber reports whether t is an integer, index or floating-point type.
func IsNumber(t Type) bool { return IsInteger(t) || IsA[FloatType](t) || t == Index }

// IsSignlessNumber is [IsNumber] without the integer types that have a sign, such as si8 and ui8. These are the scalars of the arith dialect.
func IsSignlessNumber(t Type) bool { return IsA[IntegerType](t) || IsA[FloatType](t) || t == Index }

// isBuiltinType reports whether t is one of this package's types.
func isBuiltinType(t Type) bool {
	switch t.(type) {
	case NoneType, ComplexType, TupleType, OpaqueType, FunctionType, Shaped:
		return true
	}
	return IsNumber(t)
}

// IsType implements [Type].
func (IntegerType) IsType() {}

// IsType implements [Type].
func (SignedType) IsType() {}

// IsType implements [Type].
func (UnsignedType) IsType() {}

// IsType implements [Type].
func (IndexType) IsType() {}

// IsType implements [Type].
func (FloatType) IsType() {}

// IsType implements [Type].
func (NoneType) IsType() {}

// IsType implements [Type].
func (ComplexType) IsType() {}

// IsType implements [Type].
func (TupleType) IsType() {}

// IsType implements [Type].
func (OpaqueType) IsType() {}

// IsType implements [Type].
func (FunctionType) IsType() {}

// IsType implements [Type].
func (VectorType) IsType() {}

// IsType implements [Type].
func (TensorType) IsType() {}

// IsType implements [Type].
func (UnrankedTensorType) IsType() {}

// IsType implements [Type].
func (MemRefType) IsType() {}

// IsType implements [Type].
func (UnrankedMemRefType) IsType() {}

func (t IntegerType) String() string        { return "i" + strconv.Itoa(int(t)) }
func (t SignedType) String() string         { return "si" + strconv.Itoa(int(t)) }
func (t UnsignedType) String() string       { return "ui" + strconv.Itoa(int(t)) }
func (IndexType) String() string            { return "index" }
func (t FloatType) String() string          { return floatFormats[t].name }
func (NoneType) String() string             { return "none" }
func (t ComplexType) String() string        { return TypeString(t) }
func (t TupleType) String() string          { return TypeString(t) }
func (t OpaqueType) String() string         { return TypeString(t) }
func (t FunctionType) String() string       { return TypeString(t) }
func (t VectorType) String() string         { return TypeString(t) }
func (t TensorType) String() string         { return TypeString(t) }
func (t UnrankedTensorType) String() string { return TypeString(t) }
func (t MemRefType) String() string         { return TypeString(t) }
func (t UnrankedMemRefType) String() string { return TypeString(t) }
