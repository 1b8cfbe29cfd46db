package ir

import (
	"cmp"
	"reflect"
	"slices"
)

// Attribute is constant data attached to an op. Like a [Type], an implementation
// must be comparable, with == as its equality.
type Attribute interface {
	// IsAttribute does nothing; it marks the implementation as an attribute.
	IsAttribute()
}

// TypedAttr is an attribute that can be the value of a constant.
type TypedAttr interface {
	Attribute
	Type() Type
}

// IntegerAttr is an integer of an integer or index type.
type IntegerAttr struct {
	typ   Type
	value Int
}

// IntegerAttrOf returns the integer of type t that has the low bits of value.
func IntegerAttrOf(t Type, value int64) IntegerAttr {
	return IntegerAttr{t, IntOf(IntegerWidth(t), value)}
}

// IntegerAttrOfInt returns an integer of type t, which has the width of value.
func IntegerAttrOfInt(t Type, value Int) IntegerAttr { return IntegerAttr{t, value} }

// BoolAttrOf returns true or false as an i1.
func BoolAttrOf(value bool) IntegerAttr {
	if value {
		return trueAttr
	}
	return falseAttr
}

var falseAttr, trueAttr = IntegerAttrOf(I1, 0), IntegerAttrOf(I1, 1)

// Type returns the integer's type.
func (a IntegerAttr) Type() Type { return a.typ }

// Int returns the integer.
func (a IntegerAttr) Int() Int { return a.value }

// Resized returns the integer at another width. An i1 counts as unsigned, as in LLVM.
func (a IntegerAttr) Resized(width int) Int {
	if a.typ == I1 || IsA[UnsignedType](a.typ) {
		return a.value.ResizeUnsigned(width)
	}
	return a.value.ResizeSigned(width)
}

// NumberOf returns the constant of an integer, index or floating-point type that has the given bits.
func NumberOf(t Type, bits Int) TypedAttr {
	if float, ok := t.(FloatType); ok {
		return FloatAttrOfEncoding(float, bits)
	}
	return IntegerAttr{t, bits}
}

// BitsOf returns the bits of an [IntegerAttr] or a [FloatAttr].
func BitsOf(number Attribute) Int {
	if float, ok := number.(FloatAttr); ok {
		return float.Encoding()
	}
	return number.(IntegerAttr).value
}

// ZeroOf returns the zero of a number type, or of a vector or static tensor of numbers.
func ZeroOf(t Type) TypedAttr {
	if shaped, ok := t.(Shaped); ok {
		return DenseOfBytes(shaped, string(make([]byte, storageSize(shaped.Element()))))
	}
	return NumberOf(t, UintOf(BitWidth(t), 0))
}

// StringAttr is a string of bytes.
type StringAttr string

// SymbolAttr refers to a symbol of the nearest symbol table by name.
type SymbolAttr string

// NestedSymbolAttr refers to a symbol through symbol tables, as in @outer::@inner.
// It has at least two names, the outermost first.
type NestedSymbolAttr struct{ List[string] }

// TypedStringAttr is a string with a type after it.
type TypedStringAttr struct {
	Value string
	Of    Type
}

// Type returns the string's type.
func (a TypedStringAttr) Type() Type { return a.Of }

// OpaqueAttr is an attribute of an unregistered dialect, kept as its text.
type OpaqueAttr struct {
	Dialect, Text string
	Of            Type // [NoneType] if the text gives none.
}

// Type returns the attribute's type.
func (a OpaqueAttr) Type() Type { return a.Of }

// DistinctAttr gives an attribute an identity: it equals only copies of itself.
type DistinctAttr struct{ value *Attribute }

// newDistinct returns an attribute that differs from every other.
func newDistinct(value Attribute) DistinctAttr { return DistinctAttr{&value} }

// Value returns the attribute that was given an identity.
func (a DistinctAttr) Value() Attribute { return *a.value }

// UnitAttr has no value; its presence is its meaning.
type UnitAttr struct{}

// UnitAttrIf returns a [UnitAttr] if present is true, else nil.
func UnitAttrIf(present bool) Attribute {
	if present {
		return UnitAttr{}
	}
	return nil
}

// TypeAttr holds a type.
type TypeAttr struct{ Value Type }

// ArrayAttr is a list of attributes.
type ArrayAttr struct{ List[Attribute] }

// ArrayAttrOf returns the array of some attributes.
func ArrayAttrOf(items ...Attribute) ArrayAttr { return ArrayAttr{ListOf(items...)} }

// DictAt returns item i of an array of dictionaries, such as arg_attrs. It is empty if there is no such item.
func (a ArrayAttr) DictAt(i int) (dict DictAttr) {
	if i < a.Len() {
		dict, _ = a.Items()[i].(DictAttr)
	}
	return dict
}

// DenseArrayAttr is a list of integers or floats of one type. Each item is a number's
// bits, extended with the top one. A number wider than 64 bits takes several, the lowest first.
type DenseArrayAttr struct {
	Elem Type
	List[int64]
}

// NamedAttr is an entry of a dictionary.
type NamedAttr struct {
	Name  string
	Value Attribute
}

// DictAttr maps names to attributes.
type DictAttr struct{ entries List[NamedAttr] }

// DictAttrOf returns a dictionary of entries, whose names must differ.
func DictAttrOf(entries ...NamedAttr) DictAttr {
	byName := func(a, b NamedAttr) int { return cmp.Compare(a.Name, b.Name) }
	return DictAttr{ListOf(slices.SortedFunc(slices.Values(entries), byName)...)}
}

// Entries returns the entries in order of name. The caller must not change them.
func (d DictAttr) Entries() []NamedAttr { return d.entries.Items() }

// Get returns the attribute of that name, or nil.
func (d DictAttr) Get(name string) Attribute {
	for _, entry := range d.Entries() {
		if entry.Name == name {
			return entry.Value
		}
	}
	return nil
}

// With returns the dictionary with name set to value, or without name if value is nil.
func (d DictAttr) With(name string, value Attribute) DictAttr {
	entries := slices.DeleteFunc(slices.Clone(d.Entries()), func(e NamedAttr) bool { return e.Name == name })
	if value != nil {
		entries = append(entries, NamedAttr{name, value})
	}
	return DictAttrOf(entries...)
}

// Enum declares a choice among named cases, or a set of named flags.
type Enum struct {
	// Go is the integer type that generated accessors and builders use.
	Go reflect.Type
	// Cases names each value in turn, or each bit if Flags is set. "" leaves a gap.
	Cases []string
	Flags bool
	// All, if set, is a name for every flag at once. No flag at all is "none".
	All string
	// Separator stands between flags in text.
	Separator string
	// Mnemonic makes the enum an attribute of its own, as in #arith.fastmath<fast>.
	// Without one, the generic form writes an integer of type Storage.
	Mnemonic string
	Storage  IntegerType
	// Bare says that a value of an enum with a Mnemonic has no brackets of its own: it is
	// a word in an assembly format, and elsewhere as in #index<cmp_predicate eq>.
	Bare bool
}

// Attr returns one value of the enum.
func (e *Enum) Attr(value uint32) EnumAttr { return EnumAttr{e, value} }

// EnumAttr is a value of an [Enum].
type EnumAttr struct {
	Enum  *Enum
	Value uint32
}

// IsAttribute implements [Attribute].
func (IntegerAttr) IsAttribute() {}

// IsAttribute implements [Attribute].
func (FloatAttr) IsAttribute() {}

// IsAttribute implements [Attribute].
func (StringAttr) IsAttribute() {}

// IsAttribute implements [Attribute].
func (SymbolAttr) IsAttribute() {}

// IsAttribute implements [Attribute].
func (UnitAttr) IsAttribute() {}

// IsAttribute implements [Attribute].
func (TypeAttr) IsAttribute() {}

// IsAttribute implements [Attribute].
func (ArrayAttr) IsAttribute() {}

// IsAttribute implements [Attribute].
func (DenseArrayAttr) IsAttribute() {}

// IsAttribute implements [Attribute].
func (DictAttr) IsAttribute() {}

// IsAttribute implements [Attribute].
func (EnumAttr) IsAttribute() {}

// IsAttribute implements [Attribute].
func (NestedSymbolAttr) IsAttribute() {}

// IsAttribute implements [Attribute].
func (TypedStringAttr) IsAttribute() {}

// IsAttribute implements [Attribute].
func (OpaqueAttr) IsAttribute() {}

// IsAttribute implements [Attribute].
func (DistinctAttr) IsAttribute() {}

// IsAttribute implements [Attribute].
func (StridedLayout) IsAttribute() {}

// IsAttribute implements [Attribute].
func (AffineMap) IsAttribute() {}

// IsAttribute implements [Attribute].
func (IntegerSet) IsAttribute() {}

// IsAttribute implements [Attribute].
func (DenseAttr) IsAttribute() {}

// IsAttribute implements [Attribute].
func (DenseStringsAttr) IsAttribute() {}

// IsAttribute implements [Attribute].
func (SparseAttr) IsAttribute() {}

// IsAttribute implements [Attribute].
func (ResourceAttr) IsAttribute() {}

// IsAttribute implements [Attribute].
func (RecordAttr) IsAttribute() {}
