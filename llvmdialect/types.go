package llvm

import (
	"strings"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/ints"
)

// PointerType is the type of an address. It says nothing of what is there.
type PointerType struct{ AddrSpace uint32 }

// VoidType is the result of a function that returns nothing.
type VoidType struct{}

// KeywordType is another type that has no parameters. Its value is its mnemonic.
type KeywordType string

// The keyword types.
const (
	Token    KeywordType = "token"
	Label    KeywordType = "label"
	Metadata KeywordType = "metadata"
	PPCFP128 KeywordType = "ppc_fp128"
	X86AMX   KeywordType = "x86_amx"
)

// TargetType is a type that only one target knows.
type TargetType struct {
	Name     string
	Types    ir.List[ir.Type]
	Integers ir.List[int64]
}

// isInMemory reports whether LLVM lets values of the type be loaded and stored.
func (t TargetType) isInMemory() bool {
	return strings.HasPrefix(t.Name, "spirv.") || t.Name == "aarch64.svcount"
}

// The commonest types that have no parameters.
var (
	Ptr  ir.Type = PointerType{}
	Void ir.Type = VoidType{}
)

// Layout implements [ir.SizedType].
func (PointerType) Layout() (ir.Layout, bool) { return ir.PointerLayout, true }

// extent is a layout that is worked out once, when its type is made. It is zero for a
// type that is too large or holds something with no size.
type extent struct {
	layout ir.Layout
	// isForeign says that some type inside is not one of LLVM's.
	isForeign bool
}

// Layout implements [ir.SizedType].
func (e extent) Layout() (ir.Layout, bool) { return e.layout, e.layout.Align != 0 }

// ArrayType is a fixed number of elements in memory.
type ArrayType struct {
	extent
	elem   ir.Type
	length int64
}

// ArrayOf returns the type of an array.
func ArrayOf(length int64, elem ir.Type) ArrayType {
	t := ArrayType{elem: elem, length: length}
	t.isForeign = !isCompatible(elem)
	if layout, ok := layoutOf(elem); ok {
		t.layout, _ = layout.Repeat(length)
	}
	return t
}

// Elem returns the type of the elements.
func (t ArrayType) Elem() ir.Type { return t.elem }

// Len returns the number of elements.
func (t ArrayType) Len() int64 { return t.length }

// StructType is a sequence of fields in memory, laid out as C does it.
type StructType struct {
	extent
	fields  ir.List[ir.Type]
	offsets ir.List[int64]
	packed  bool

	// A struct with a name equals no other. Inside its own fields it is only a reference, and an opaque one has no fields.
	name                           string
	isNamed, isReference, isOpaque bool
}

// StructOf returns the type of a struct. A packed one has no padding.
func StructOf(packed bool, fields ...ir.Type) StructType {
	t := StructType{fields: ir.ListOf(fields...), packed: packed}
	t.isForeign = !allCompatible(fields)
	whole, offsets := ir.Layout{Align: 1}, make([]int64, len(fields))
	for i, field := range fields {
		layout, ok := layoutOf(field)
		if packed {
			layout.Align = 1
		}
		offsets[i] = ints.AlignUp(whole.Size, layout.Align)
		whole = ir.Layout{Size: offsets[i] + layout.Size, Align: max(whole.Align, layout.Align)}
		if !ok || whole.Size > ir.MaxSize {
			return t
		}
	}
	whole.Size = ints.AlignUp(whole.Size, whole.Align)
	t.layout, t.offsets = whole, ir.ListOf(offsets...)
	return t
}

// Name returns the name of an identified struct.
func (t StructType) Name() (name string, isNamed bool) { return t.name, t.isNamed }

// IsPacked reports whether the fields have no padding between them.
func (t StructType) IsPacked() bool { return t.packed }

// IsOpaque reports whether the struct's fields are unknown.
func (t StructType) IsOpaque() bool { return t.isOpaque }

// Fields returns the types of the fields, which the caller must not change.
func (t StructType) Fields() []ir.Type { return t.fields.Items() }

// field returns the type of a field, which is t if it refers to that.
func (t StructType) field(i int64) ir.Type {
	if inner, ok := t.Fields()[i].(StructType); ok && inner.isReference && inner.name == t.name {
		return t
	}
	return t.Fields()[i]
}

// Offset returns where a field starts, in a struct that has a layout.
func (t StructType) Offset(field int) int64 { return t.offsets.Items()[field] }

// FuncType is the type of a function.
type FuncType struct {
	Params ir.List[ir.Type]
	// Results is empty for a function that returns void, and else holds one type.
	Results  ir.List[ir.Type]
	Variadic bool
}

// FuncOf returns the type of a function. The result may be [Void].
func FuncOf(result ir.Type, params []ir.Type, variadic bool) FuncType {
	t := FuncType{Params: ir.ListOf(params...), Variadic: variadic}
	if result != Void {
		t.Results = ir.ListOf(result)
	}
	return t
}

// Result returns what the function returns, which may be [Void].
func (t FuncType) Result() ir.Type {
	if t.Results.Len() == 0 {
		return Void
	}
	return t.Results.Items()[0]
}

func isStorable(t ir.Type) bool { return isAggregate(t) || isScalar(t) || isVector(t) }

// layoutOf is [ir.LayoutOf] for the types that this dialect can keep in memory.
func layoutOf(t ir.Type) (ir.Layout, bool) {
	if !isStorable(t) {
		return ir.Layout{}, false
	}
	return ir.LayoutOf(t)
}

// IsType implements [ir.Type].
func (PointerType) IsType() {}

// IsType implements [ir.Type].
func (VoidType) IsType() {}

// IsType implements [ir.Type].
func (ArrayType) IsType() {}

// IsType implements [ir.Type].
func (StructType) IsType() {}

// IsType implements [ir.Type].
func (FuncType) IsType() {}

// IsType implements [ir.Type].
func (KeywordType) IsType() {}

// IsType implements [ir.Type].
func (TargetType) IsType() {}

// IsVectorElement implements [ir.VectorElement].
func (PointerType) IsVectorElement() {}

// IsInDefaultSpace reports whether the address is one that C can have. It is how the ffi dialect knows a pointer.
func (t PointerType) IsInDefaultSpace() bool { return t.AddrSpace == 0 }
