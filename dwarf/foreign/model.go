package foreign

import "github.com/ksc/ksc/ir"

// Kind says what sort of type one is.
type Kind uint8

// The kinds. An enum has that of its integer type. Typedefs and qualifiers are seen through.
const (
	Void Kind = iota
	Bool
	Signed   // Of 1, 2, 4 or 8 bytes.
	Unsigned // Likewise.
	Float    // Of 4 or 8 bytes.
	Pointer
	Reference
	Array
	Record // A struct, a class or a union.
	Func
	Opaque // Any other, such as long double, a vector or a pointer to a member.
)

// Type is a type of C or C++. Within a [Library], each record is one pointer, however many units describe it.
type Type struct {
	Kind Kind
	// Name is the identifier by which [Library.Type] finds a record or an enum, and Spelling is any type as its source would write it.
	Name, Spelling string
	// Align is enough for an object of the type. DWARF does not say that a record is packed, so one that is may need less.
	Size, Align int64
	// IsChar marks plain char, and so a pointer to it as text.
	IsChar bool
	// IsEnum marks an integer that is one.
	IsEnum bool

	// Elem is what a pointer or a reference leads to, an element, or a function's result.
	Elem *Type
	// IsConst says that what a pointer or a reference leads to is const, and IsMoved that it is an rvalue reference.
	IsConst, IsMoved bool
	// Count is an array's, which is zero if that is flexible.
	Count int64

	Params     []Param
	IsVariadic bool
	// Obstacle says why no function of this type could be called, or be called back, as [Function.Obstacle] does.
	Obstacle string

	// The rest is for a record.

	// IsIncomplete says that nothing describes it, so that it has no size.
	IsIncomplete bool
	// IsTrivial says that to copy its bytes is to copy it, and that calls pass it as C would.
	IsTrivial  bool
	IsAbstract bool
	// Fields has its own, with those of anonymous members in their place. They may overlap. An opaque record has none.
	Fields []Field
	Bases  []Base
	// Standard marks a class of C++'s library whose inline code a caller can stand in for. Elem is then what it holds,
	// which only for a unique_ptr may be incomplete.
	Standard Standard

	library *Library
	// flaw says why it cannot be passed by value, in words that can follow its spelling and "which".
	flaw  string
	class *class
	// inIR is set for a record, and for an opaque type that the ffi dialect knows.
	inIR ir.Type
}

// Standard names a class whose layout has been checked, and whose allocator or deleter is the default.
type Standard uint8

// The classes.
const (
	NotStandard   Standard = iota
	StringView             // A size, and then the address of the bytes.
	Vector                 // The start of the elements, their end, and the end of the room for them.
	UniquePointer          // The pointer.
)

// Field is a data member.
type Field struct {
	Name   string
	Type   *Type
	Offset int64
	// A bit-field has a Width. It starts Shift bits, fewer than 8, above the lowest of the byte at its offset.
	Shift, Width int
	// IsHidden marks what is private, protected, unnamed, or the compiler's own.
	IsHidden, IsConst bool
}

// Base is a direct base of a class.
type Base struct {
	Type *Type
	// Offset is where it starts. For a virtual base it is instead where the vtable has that, in bytes from the address that an object holds.
	Offset              int64
	IsVirtual, IsHidden bool
}

// Param is a parameter. It may have no name.
type Param struct {
	Name string
	Type *Type
}

// Function is a function, a method, a constructor or a destructor.
type Function struct {
	// Spelling is its prototype, as its source would write it.
	Name, Spelling string
	// Symbol is what the library exports it as, less any leading underscore of Mach-O. A virtual method may have none.
	// For a constructor or a destructor it is the code for a complete object.
	Symbol string
	// Type is of kind [Func]. If it has a Class, the first parameter is the pointer to that.
	Type  *Type
	Class *Type
	// Slot is the place of a virtual method in its class's vtable. That of a destructor is for a complete object,
	// and the next also frees it. It is -1 if a base that is not described leaves it unknown.
	IsVirtual bool
	Slot      int64
	// IsMemberwise marks a destructor that only destroys the fields and then the bases, each in reverse order, all of which are known.
	IsMemberwise bool
	// Obstacle says why it cannot be called, if that is so, in words that can follow "cannot be called: ".
	// The type may then be nil. That of a virtual destructor is only about its symbol.
	Obstacle string

	// parameterKey is the same for functions whose parameters, but for "this", have the same types.
	parameterKey string
	isForRvalues bool
}

// Variable is a global that the library exports.
type Variable struct {
	Name, Symbol string
	Type         *Type
	IsConst      bool
	// Obstacle says why it cannot be used, if that is so.
	Obstacle string
}

// Constant is an enumerator, or a static member that is a constant integer.
type Constant struct {
	Name  string
	Type  *Type
	Value int64
}
