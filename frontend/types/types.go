// Package types describes the types of Kaleidoscope's values. Within one [Universe], equal types are the same pointer.
package types

import (
	"strconv"
	"strings"

	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/ir"
)

// Kind says what sort of type one is.
type Kind uint8

// The kinds. Only an expression can have those before [Boolean].
const (
	Erroneous Kind = iota // An error has been reported.
	Nothing               // A statement's.
	Unreached             // Control does not come back.
	Literal               // Numbers that have yet to take the type of their context.
	Null                  // Likewise for nil.

	Boolean
	Signed
	Unsigned
	Floating
	Text
	Array
	Vector
	Map
	Pointer
	Function
	Struct
)

// Type is a type. Nothing changes it once it is complete.
type Type struct {
	Kind Kind
	// Bits is the width of a number, and Count the rank of an array or the lanes of a vector.
	Bits, Count int
	// Elem is an element, a map's value, what a pointer leads to, a function's result, or a literal's default.
	Elem *Type
	// Key and Table are for a map, which is a pointer to that struct of the library.
	Key, Table *Type
	// Args are a function's parameters, or what a generic struct was given.
	Args   []*Type
	Fields []Field
	// IsHandle marks a struct of a native library that has no values, and can only be pointed to.
	IsHandle bool
	// Native is what a library says of a struct that is its own.
	Native *foreign.Type

	name, id  string
	ir        ir.Type
	hasOwners bool
	described *ir.SourceType // Made on demand.
}

// Field is a part of a struct.
type Field struct {
	Name   string
	Type   *Type
	Offset int64
}

func basic(kind Kind, name string, t ir.Type) *Type {
	return &Type{Kind: kind, name: name, id: name, ir: t}
}

func number(kind Kind, name string, t ir.Type) *Type {
	return &Type{Kind: kind, Bits: ir.BitWidth(t), name: name, id: name, ir: t}
}

// The types that have no parts. Only the library has Address, which is an integer that is never mistaken for a program's.
var (
	Invalid = basic(Erroneous, "an error", nil)
	Void    = basic(Nothing, "void", nil)
	Never   = basic(Unreached, "void", nil)
	Nil     = basic(Null, "nil", nil)
	Number  = &Type{Kind: Literal, name: "a number", Elem: Double}
	Integer = &Type{Kind: Literal, name: "an integer", Elem: Int}

	Bool    = basic(Boolean, "bool", ir.I1)
	Double  = number(Floating, "double", ir.F64)
	Float   = number(Floating, "float", ir.F32)
	Int     = number(Signed, "int", ir.I64)
	I32     = number(Signed, "i32", ir.I32)
	I16     = number(Signed, "i16", ir.I16)
	I8      = number(Signed, "i8", ir.I8)
	U64     = number(Unsigned, "u64", ir.I64)
	U32     = number(Unsigned, "u32", ir.I32)
	U16     = number(Unsigned, "u16", ir.I16)
	U8      = number(Unsigned, "u8", ir.I8)
	Address = number(Signed, "address", ir.Index)
	String  = &Type{Kind: Text, Elem: U8, Count: 1, name: "string", id: "string", ir: kaleidoscope.StringType{}, hasOwners: true}
)

// Predeclared returns the type that every program knows by a name, or nil.
func Predeclared(name string) *Type {
	for _, t := range [...]*Type{Double, Int, Bool, String, Float, I32, I16, I8, U64, U32, U16, U8} {
		if t.name == name {
			return t
		}
	}
	if name == "i64" {
		return Int
	}
	return nil
}

// String returns the type as a program writes it.
func (t *Type) String() string { return t.name }

// ID is String, except that it tells apart the structs that have had one name.
func (t *Type) ID() string { return t.id }

// IR returns the type of the value in the kaleidoscope dialect. It is nil if there is no value, or the struct is not complete.
func (t *Type) IR() ir.Type { return t.ir }

// Layout returns the room that a value takes.
func (t *Type) Layout() ir.Layout { return kaleidoscope.LayoutOf(t.ir) }

// HasOwners reports whether a value may keep memory alive.
func (t *Type) HasOwners() bool { return t.hasOwners }

// IsInteger reports whether the type is that of integers, signed or not.
func (t *Type) IsInteger() bool { return t.Kind == Signed || t.Kind == Unsigned }

// IsNumber reports whether the type is that of integers or of floats.
func (t *Type) IsNumber() bool { return t.IsInteger() || t.Kind == Floating }

// IsScalar reports whether the type is a number or a bool.
func (t *Type) IsScalar() bool { return t.IsNumber() || t.Kind == Boolean }

// Lane returns the element of an array or a vector, and any other type as it is.
func (t *Type) Lane() *Type {
	if t.Kind == Array || t.Kind == Vector {
		return t.Elem
	}
	return t
}

// Field returns the position of a field, or -1.
func (t *Type) Field(name string) int {
	for i, field := range t.Fields {
		if field.Name == name {
			return i
		}
	}
	return -1
}

// reference returns the type as it stands inside an array or a pointer.
func (t *Type) reference() ir.Type {
	if t.Kind == Struct {
		return kaleidoscope.NamedStruct(t.id)
	}
	return t.ir
}

// NewStruct returns a struct that is unlike all others, and has yet to be completed. Its id must be unique too.
func NewStruct(name, id string, args ...*Type) *Type {
	t := &Type{Kind: Struct, Args: args, name: name, id: id}
	if len(args) > 0 {
		t.name, t.id = name+"["+Join(args, (*Type).String)+"]", id+"["+Join(args, (*Type).ID)+"]"
	}
	return t
}

// Complete lays out a struct, whose fields must be complete. It fails if that is over [kaleidoscope.MaxWeight].
func (t *Type) Complete(fields []Field) (ok bool) {
	members := make([]kaleidoscope.Member, len(fields))
	for i, field := range fields {
		members[i], t.hasOwners = kaleidoscope.Member{Name: field.Name, Type: field.Type.ir}, t.hasOwners || field.Type.hasOwners
		if field.Type == Invalid {
			members[i].Type = ir.I8
		}
	}
	whole, ok := kaleidoscope.StructOf(t.id, members...)
	for i, member := range whole.Members() {
		fields[i].Offset = member.Offset
	}
	t.Fields, t.ir = fields, whole
	return ok
}

// Join returns the names of some types, with commas between them.
func Join(list []*Type, name func(*Type) string) string {
	names := make([]string, len(list))
	for i, t := range list {
		names[i] = name(t)
	}
	return strings.Join(names, ", ")
}

// A Universe makes the types that have parts. The zero Universe has made none.
type Universe struct {
	made map[string]*Type
	ids  []string
}

// intern returns the first type that had the id of t. It is told how to spell t, given a way to spell its parts.
func (u *Universe) intern(t Type, spell func(name func(*Type) string) string) *Type {
	id := spell((*Type).ID)
	if u.made[id] == nil {
		if u.made == nil {
			u.made = map[string]*Type{}
		}
		made := t
		made.name, made.id, made.hasOwners = spell((*Type).String), id, t.Kind != Vector
		u.made[id], u.ids = &made, append(u.ids, id)
	}
	return u.made[id]
}

// Mark returns what [Universe.Forget] needs.
func (u *Universe) Mark() int { return len(u.ids) }

// Forget makes the universe unaware of the types that it has made since a mark.
func (u *Universe) Forget(mark int) {
	for _, id := range u.ids[mark:] {
		delete(u.made, id)
	}
	u.ids = u.ids[:mark]
}

// Array returns the type of arrays of some rank.
func (u *Universe) Array(elem *Type, rank int) *Type {
	t := Type{Kind: Array, Elem: elem, Count: rank, ir: kaleidoscope.ArrayType{Elem: elem.reference(), Rank: rank}}
	return u.intern(t, func(name func(*Type) string) string {
		if rank == 1 {
			return "[" + name(elem) + "]"
		}
		return "[" + name(elem) + ", " + strconv.Itoa(rank) + "]"
	})
}

// Vector returns the type of so many scalars side by side. A bool takes a byte, as it does in an array.
func (u *Universe) Vector(elem *Type, lanes int) *Type {
	lane := elem.ir
	if elem == Bool {
		lane = ir.I8
	}
	t := Type{Kind: Vector, Elem: elem, Count: lanes, ir: ir.VectorOf(lane, int64(lanes))}
	return u.intern(t, func(name func(*Type) string) string { return "vec[" + name(elem) + ", " + strconv.Itoa(lanes) + "]" })
}

// Pointer returns the type of pointers to another.
func (u *Universe) Pointer(elem *Type) *Type {
	t := Type{Kind: Pointer, Elem: elem, ir: kaleidoscope.PointerType{Elem: elem.reference()}}
	return u.intern(t, func(name func(*Type) string) string { return "*" + name(elem) })
}

// Map returns the type of maps that are held in a table, which is a struct of a key and a value.
func (u *Universe) Map(table *Type) *Type {
	key, value := table.Args[0], table.Args[1]
	t := Type{Kind: Map, Key: key, Elem: value, Table: table, ir: kaleidoscope.PointerType{Elem: table.reference()}}
	return u.intern(t, func(name func(*Type) string) string { return "map[" + name(key) + "]" + name(value) })
}

// Function returns the type of functions as values.
func (u *Universe) Function(params []*Type, result *Type) *Type {
	t := Type{Kind: Function, Args: params, Elem: result, ir: kaleidoscope.ClosureType{}}
	return u.intern(t, func(name func(*Type) string) string { return "func(" + Join(params, name) + "): " + name(result) })
}

// WithLane returns an array or a vector like t with other elements, or for any other t, the element.
func (u *Universe) WithLane(t, lane *Type) *Type {
	switch t.Kind {
	case Array:
		return u.Array(lane, t.Count)
	case Vector:
		return u.Vector(lane, t.Count)
	}
	return lane
}

// MaxNativeValueSize is the size of the largest record of C that can be a value. It keeps a struct well under [kaleidoscope.MaxWeight], whatever its members.
const MaxNativeValueSize = 512

// HasValuesOf reports whether Kaleidoscope has values of a library's type, rather than only pointers to it.
func HasValuesOf(t *foreign.Type) bool {
	switch t.Kind {
	case foreign.Bool, foreign.Signed, foreign.Unsigned, foreign.Float:
		return true
	case foreign.Record:
		return t.IsTrivial && !t.IsIncomplete && t.Size <= MaxNativeValueSize && t.Align <= kaleidoscope.WordSize
	}
	return false
}
