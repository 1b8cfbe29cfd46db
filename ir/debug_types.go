package ir

// SourceType is a type of the source as a debugger should show it, where a [Type] says too little.
// Equal types should be the same pointer. They may form cycles, and must not change once they are in use.
type SourceType struct {
	Name string
	Kind SourceKind
	Size int64 // In bytes.
	// Elem is what a vector, an array or a text holds, or what a pointer leads to if that is known.
	Elem *SourceType
	// Count is the lanes of a vector, or the rank of an array.
	Count int
	// AddressAt is the offset of the address in a value that has one. What comes before that is not shown.
	AddressAt int64
	Fields    []SourceField // Of a struct. It need not list them all.
}

// SourceKind says how the bytes of a [SourceType] are read.
type SourceKind uint8

// The kinds. The last four have an address.
const (
	SourceBool SourceKind = iota + 1
	SourceSigned
	SourceUnsigned
	SourceFloat
	SourceVector
	SourceStruct
	SourcePointer
	SourceFunction
	// SourceArray has words after its address: a size for each dimension, and then for each but the last, a stride in elements.
	SourceArray
	// SourceText is like an array of bytes.
	SourceText
)

// SourceField is a part of a struct.
type SourceField struct {
	Name   string
	Type   *SourceType
	Offset int64
}

// Declaration is a variable with a [SourceType]. The IR may hold it in pieces, each of which is a [Variable].
type Declaration struct {
	Name string
	Type *SourceType
	// Argument counts parameters from 1, and is 0 for any other variable.
	Argument int
	// IsBoxed says that its one piece is an address, and that the value is BoxOffset bytes past that.
	IsBoxed   bool
	BoxOffset int64
}

// Alias is an op whose result may be just the low bytes of another value. A variable that is bound to that one outlasts the op.
type Alias interface {
	// Aliased returns that value, or nil.
	Aliased() *Value
}
