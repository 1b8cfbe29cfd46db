package llvm

import (
	"slices"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

// A memref is lowered to MLIR's descriptor. That of a ranked one is
//
//	struct { allocated, aligned ptr; offset i64; sizes, strides [rank]i64 }
//
// and that of an unranked one is its rank and the address of a ranked descriptor.
//
// Most descriptors are never needed whole. So a rule that makes a memref leaves a bundle: a
// cast from the fields that the type does not fix. Other rules read the bundle's operands,
// and only one that is still in use at the end becomes a struct.

// The members of a ranked descriptor. The first three are also words in memory.
const (
	allocatedField = iota
	alignedField
	offsetField
	sizesField
	stridesField
)

// wordSize is the size of every field of a descriptor.
const wordSize = 8

// pointerTo returns the type of an address in the memory space of a memref, or nil if it has none.
func pointerTo(t ir.Type) ir.Type {
	switch space := memref.SpaceOf(t).(type) {
	case nil:
		return Ptr
	case ir.IntegerAttr:
		return PointerType{uint32(space.Int().Unsigned())}
	}
	return nil
}

// descriptorType returns what a memref type is lowered to, or nil.
func descriptorType(t ir.Type) ir.Type {
	pointer := pointerTo(t)
	if pointer == nil || ConvertType(ir.ElementOf(t)) == nil {
		return nil
	}
	ranked, ok := t.(ir.MemRefType)
	if !ok {
		return StructOf(false, ir.I64, Ptr)
	}
	if _, _, isStrided := ranked.StridesAndOffset(); !isStrided {
		return nil
	}
	if ranked.Shape.Len() == 0 {
		return StructOf(false, pointer, pointer, ir.I64)
	}
	list := ArrayOf(int64(ranked.Shape.Len()), ir.I64)
	return StructOf(false, pointer, pointer, ir.I64, list, list)
}

// fieldPositions returns where each field is in the descriptor of a memref type. This is also
// the order in which a call passes them.
func fieldPositions(t ir.Type) [][]int64 {
	ranked, ok := t.(ir.MemRefType)
	if !ok {
		return [][]int64{{0}, {1}}
	}
	positions := [][]int64{{allocatedField}, {alignedField}, {offsetField}}
	for _, list := range [...]int64{sizesField, stridesField} {
		for i := range int64(ranked.Shape.Len()) {
			positions = append(positions, []int64{list, i})
		}
	}
	return positions
}

func word(b *ir.Builder, n int64) *ir.Value { return IntConstant(b, ir.I64, n) }

// words computes sizes, strides and offsets.
func words(b *ir.Builder) memref.Arithmetic {
	return memref.Arithmetic{Builder: b, Constant: word, AddDef: AddDef, MulDef: MulDef}
}

// descriptor reads the fields of a memref, each only when it is asked for.
type descriptor struct {
	b *ir.Builder

	// What the type says, if it is ranked.
	isRanked       bool
	offset         int64
	shape, strides []int64

	bundle []ir.Use
	whole  *ir.Value // If there is no bundle.
}

// describe returns the descriptor of v, which still has its memref type. [memRefRule] and the
// rules for functions have made sure that this type can be lowered.
func describe(c *rewrite.Converter, v *ir.Value) descriptor {
	d, isBundle := describeBundle(&c.Builder, v)
	if !isBundle {
		d.whole = c.Cast(v, ConvertType(v.Type()))
	}
	return d
}

func describeBundle(b *ir.Builder, v *ir.Value) (d descriptor, ok bool) {
	d.b = b
	first, second, count := ir.Type(ir.I64), Ptr, 2
	if t, isRanked := v.Type().(ir.MemRefType); isRanked {
		d.isRanked, d.shape = true, t.Shape.Items()
		if t.Layout != nil || len(d.shape) > 0 { // Else it is a variable, as most are at -O0.
			if d.strides, d.offset, ok = t.StridesAndOffset(); !ok {
				return d, false
			}
			count = d.bundledBefore(stridesField, len(d.strides))
		}
		first = pointerTo(v.Type())
		second = first
	}
	cast, isCast := ir.DefinedBy[ir.UnrealizedCastOp](v)
	if !isCast || len(cast.Results()) != 1 || len(cast.Operands()) != count || cast.Operand(0).Type() != first || cast.Operand(1).Type() != second {
		return d, false
	}
	for i := 2; i < count; i++ {
		if cast.Operand(i).Type() != ir.I64 {
			return d, false
		}
	}
	d.bundle = cast.Operands()
	return d, true
}

// bundledBefore returns how many operands of a bundle come before a size or a stride.
func (d descriptor) bundledBefore(list int64, i int) int {
	before := offsetField + ir.DynamicCount([]int64{d.offset})
	if list == sizesField {
		return before + ir.DynamicCount(d.shape[:i])
	}
	return before + ir.DynamicCount(d.shape) + ir.DynamicCount(d.strides[:i])
}

// member returns a field that the type does not fix, given its place in a bundle and in the struct.
func (d descriptor) member(bundled int, position ...int64) *ir.Value {
	if d.whole == nil {
		return d.bundle[bundled].Value()
	}
	v := Extract(d.b, d.whole, position...)
	if known := ir.Fold(v.Op()).Value; known != nil {
		v.Op().Erase()
		return known
	}
	return v
}

// rank and ranked are the fields of an unranked descriptor.
func (d descriptor) rank() *ir.Value   { return d.member(0, 0) }
func (d descriptor) ranked() *ir.Value { return d.member(1, 1) }

// pointer returns the allocated or the aligned address, whose type is t.
func (d descriptor) pointer(field int64, t ir.Type) *ir.Value {
	if d.isRanked {
		return d.member(int(field), field)
	}
	return Load(d.b, t, advance(d.b, ir.I64, d.ranked(), memref.Known(field)))
}

// extent returns the offset, or size or stride i.
func (d descriptor) extent(field int64, i int) memref.Extent {
	switch {
	case field == offsetField && d.offset == ir.Dynamic:
		return memref.ExtentOf(d.member(offsetField, offsetField))
	case field == offsetField:
		return memref.Known(d.offset)
	case field == sizesField && d.shape[i] != ir.Dynamic:
		return memref.Known(d.shape[i])
	case field == stridesField && d.strides[i] != ir.Dynamic:
		return memref.Known(d.strides[i])
	}
	return memref.ExtentOf(d.member(d.bundledBefore(field, i), field, int64(i)))
}

func (d descriptor) extents(field int64) []memref.Extent {
	list := make([]memref.Extent, len(d.shape))
	for i := range list {
		list[i] = d.extent(field, i)
	}
	return list
}

func (d descriptor) geometry() memref.Geometry {
	return memref.Geometry{Offset: d.extent(offsetField, 0), Sizes: d.extents(sizesField), Strides: d.extents(stridesField)}
}

// fields returns every field, in the order of [fieldPositions].
func (d descriptor) fields() []*ir.Value {
	fields := []*ir.Value{d.member(0, 0), d.member(1, 1)}
	if d.isRanked {
		g := d.geometry()
		for _, e := range g.Fields() {
			fields = append(fields, words(d.b).Value(*e))
		}
	}
	return fields
}

// element returns the address of an element of a ranked memref, or with no indices, of its first.
func (d descriptor) element(elem ir.Type, indices []ir.Use) *ir.Value {
	a, base, position := words(d.b), d.member(alignedField, alignedField), d.extent(offsetField, 0)
	if position.Value != nil { // This much is the same for every element, so it can leave a loop.
		base, position = advance(d.b, elem, base, position), memref.Known(0)
	}
	displacement := int64(0) // It costs an access nothing, and lets neighbours share the rest.
	for i := range indices {
		index, stride := indices[i].Value(), d.extent(stridesField, i)
		if stride.Value == nil && len(indices) > 1 {
			var shift int64
			index, shift = withoutConstant(index)
			displacement += shift * stride.Static
		}
		if i == len(indices)-1 && position.Value != nil { // So is this for every element of a row.
			base, position = advance(d.b, elem, base, position), memref.Known(0)
		}
		position = a.Add(position, a.Mul(memref.ExtentOf(index), stride))
	}
	if position.Value == nil {
		return advance(d.b, elem, base, a.Add(position, memref.Known(displacement)))
	}
	return advance(d.b, elem, advance(d.b, elem, base, position), memref.Known(displacement))
}

// withoutConstant splits an index into a value and a small constant that is added to it.
func withoutConstant(index *ir.Value) (_ *ir.Value, shift int64) {
	for range mostTerms {
		op := index.Op()
		if op != nil && op.Def() == ir.UnrealizedCastDef && len(op.Operands()) == 1 && op.Operand(0).Type() == ir.I64 {
			op = op.Operand(0).Op()
		}
		if op == nil || op.Def() != AddDef {
			break
		}
		n, ok := op.Operand(1).IntConstant()
		if !ok || !n.FitsSigned(12) {
			break
		}
		index, shift = op.Operand(0), shift+n.Signed()
	}
	return index, shift
}

// advance returns the address that is some elements past base.
func advance(b *ir.Builder, elem ir.Type, base *ir.Value, count memref.Extent) *ir.Value {
	if count.Static == 0 {
		return base
	}
	address := ElementAddress(b, elem, base, words(b).Value(count))
	address.SetType(base.Type())
	return address
}

// inSpace returns an address as one of type t.
func inSpace(b *ir.Builder, t ir.Type, address *ir.Value) *ir.Value {
	if address.Type() == t {
		return address
	}
	return AddrSpaceCast(b, t, address)
}

// bundleOf returns a memref of a ranked type t. Where t is static, it overrules g.
func bundleOf(b *ir.Builder, t ir.Type, allocated, aligned *ir.Value, g memref.Geometry) *ir.Value {
	ranked, pointer := t.(ir.MemRefType), pointerTo(t)
	strides, offset, _ := ranked.StridesAndOffset()
	fields := []*ir.Value{inSpace(b, pointer, allocated), inSpace(b, pointer, aligned)}
	addDynamic := func(static []int64, given ...memref.Extent) {
		for i, n := range static {
			if n == ir.Dynamic {
				fields = append(fields, words(b).Value(given[i]))
			}
		}
	}
	addDynamic([]int64{offset}, g.Offset)
	addDynamic(ranked.Shape.Items(), g.Sizes...)
	addDynamic(strides, g.Strides...)
	return b.Create(ir.UnrealizedCastDef, t, fields...).Result()
}

// bundleOfFields returns the memref of type t with the given [descriptor.fields].
func bundleOfFields(b *ir.Builder, t ir.Type, fields ...*ir.Value) *ir.Value {
	if !ir.IsA[ir.MemRefType](t) {
		return b.Create(ir.UnrealizedCastDef, t, fields...).Result()
	}
	var extents []memref.Extent
	for _, field := range fields[offsetField:] {
		extents = append(extents, memref.ExtentOf(field))
	}
	rank := len(extents) / 2
	return bundleOf(b, t, fields[0], fields[1], memref.Geometry{Offset: extents[0], Sizes: extents[1 : 1+rank], Strides: extents[1+rank:]})
}

// structOf builds the descriptor of a memref type from all its fields.
func structOf(b *ir.Builder, t ir.Type, fields []*ir.Value) *ir.Value {
	whole := Poison(b, ConvertType(t))
	for i, position := range fieldPositions(t) {
		whole = InsertValue(b, position, whole, fields[i])
	}
	return whole
}

// fieldsOf is the reverse of [structOf].
func fieldsOf(b *ir.Builder, t ir.Type, whole *ir.Value) (fields []*ir.Value) {
	for _, position := range fieldPositions(t) {
		fields = append(fields, Extract(b, whole, position...))
	}
	return fields
}

// fieldTypes returns the types of the fields of a memref whose type can be lowered.
func fieldTypes(t ir.Type) []ir.Type {
	ranked, ok := t.(ir.MemRefType)
	if !ok {
		return []ir.Type{ir.I64, Ptr}
	}
	return append([]ir.Type{pointerTo(t), pointerTo(t)}, slices.Repeat([]ir.Type{ir.I64}, 1+2*ranked.Shape.Len())...)
}

// materializeBundle returns the struct that v stands for, or nil if v is no bundle.
func materializeBundle(b *ir.Builder, v *ir.Value) *ir.Value {
	if !ir.IsMemRef(v.Type()) || ConvertType(v.Type()) == nil {
		return nil
	}
	if d, ok := describeBundle(b, v); ok {
		return structOf(b, v.Type(), d.fields())
	}
	return nil
}

// rankedSize returns the bytes that a descriptor of some rank takes.
func rankedSize(b *ir.Builder, rank *ir.Value) *ir.Value {
	a := words(b)
	return a.Value(a.Add(a.Mul(memref.ExtentOf(rank), memref.Known(2*wordSize)), memref.Known(sizesField*wordSize)))
}

// spill stores v on the stack and returns its address. A slot that is reused is made at the
// start of the region, so that a loop does not pile them up.
func spill(b *ir.Builder, v *ir.Value, isReused bool) *ir.Value {
	at := *b
	if isReused {
		at.AtStart(b.Block().Region().Entry())
	}
	slot := Alloca(&at, v.Type(), word(&at, 1))
	Store(b, v, slot)
	return slot
}
