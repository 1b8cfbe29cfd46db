package ir

import (
	"cmp"
	"math"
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

// BoolAttrOf returns true or false as an i1.
func BoolAttrOf(value bool) IntegerAttr {
	if value {
		return IntegerAttrOf(I1, 1)
	}
	return IntegerAttrOf(I1, 0)
}

// Type returns the integer's type.
func (a IntegerAttr) Type() Type { return a.typ }

// Int returns the integer.
func (a IntegerAttr) Int() Int { return a.value }

// FloatAttr is a floating-point number. It is held as bits, so that 0.0 and -0.0
// differ and a NaN equals itself.
type FloatAttr struct {
	typ  FloatType
	bits uint64
}

// FloatAttrOf returns value, rounded to type t.
func FloatAttrOf(t FloatType, value float64) FloatAttr {
	if t == F32 {
		return FloatAttr{t, uint64(math.Float32bits(float32(value)))}
	}
	return FloatAttr{t, math.Float64bits(value)}
}

// FloatAttrOfBits returns the number of type t that has the given encoding.
func FloatAttrOfBits(t FloatType, bits uint64) FloatAttr { return FloatAttr{t, bits} }

// Type returns the number's type.
func (a FloatAttr) Type() Type { return a.typ }

// Bits returns the number's encoding in its own type.
func (a FloatAttr) Bits() uint64 { return a.bits }

// Float returns the number.
func (a FloatAttr) Float() float64 {
	if a.typ == F32 {
		return float64(math.Float32frombits(uint32(a.bits)))
	}
	return math.Float64frombits(a.bits)
}

// ZeroOf returns the zero of an integer, index or floating-point type.
func ZeroOf(t Type) TypedAttr {
	if float, ok := t.(FloatType); ok {
		return FloatAttr{typ: float}
	}
	return IntegerAttrOf(t, 0)
}

// StringAttr is a string of bytes.
type StringAttr string

// SymbolAttr refers to a symbol of the nearest symbol table by name.
type SymbolAttr string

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

// DenseArrayAttr is a list of integers of one type.
type DenseArrayAttr struct {
	Elem IntegerType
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
