package ffi

import (
	"slices"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

const placeFormat = "$base `` custom<Path>($path) `of` $type"

var (
	base  = ir.Values(pointer, "base")
	place = []ir.AttrDef{dataType, path}
	array = ir.Constraint{Summary: "a strided memref of numbers in the default space", Accepts: isStridedArray}
)

var memoryOps = []*ir.OpDef{
	{
		Name:    "alloca",
		Summary: "is the address of room on the stack; each pass of a loop gets the same",
		Attrs:   []ir.AttrDef{dataType},
		Results: address,
		Traits:  ir.OnlyAllocates | ir.StackAllocates,
		Format:  "$type attr-dict `:` type($address)",
	},
	{
		Name:     "load",
		Summary:  "reads a field, or with no path the whole, of what is at an address",
		Attrs:    place,
		Operands: base,
		Results:  ir.Values(value, "value"),
		Traits:   ir.OnlyReads,
		Format:   placeFormat + " attr-dict `:` type($base) `->` type($value)",
	},
	{
		Name:     "store",
		Summary:  "writes a field, or with no path the whole, of what is at an address",
		Attrs:    place,
		Operands: slices.Concat(ir.Values(value, "value"), base),
		Format:   "$value `,` " + placeFormat + " attr-dict `:` type($value) `,` type($base)",
	},
	{
		Name:     "member",
		Summary:  "is the address of a field of what is at an address",
		Attrs:    place,
		Operands: base,
		Results:  []ir.ValueDef{{Name: "address", From: "base"}},
		Traits:   ir.Pure,
		Format:   placeFormat + " attr-dict `:` type($base)",
	},
	{
		Name:    "view",
		Summary: "is a C array, or one field of each of its elements, as a memref; strides count whole elements, and are row-major by default",
		Attrs: slices.Concat(place, []ir.AttrDef{
			{Name: "static_sizes", Kind: ir.I64ArrayKind}, {Name: "static_strides", Kind: ir.I64ArrayKind, Optional: true},
		}),
		Operands: slices.Concat(base, ir.Many(ir.IndexLike, "sizes"), ir.Many(ir.IndexLike, "strides")),
		Results:  ir.Values(array, "result"),
		Traits:   ir.Pure,
		Format: placeFormat + " `sizes` custom<DynamicIndexList>($sizes, $static_sizes) " +
			"(`strides` custom<DynamicIndexList>($strides, $static_strides)^)? attr-dict `:` type($base) `->` type($result)",
	},
	{
		Name:     "data",
		Summary:  "is the address of a memref's first element",
		Operands: ir.Values(array, "source"),
		Results:  address,
		Traits:   ir.Pure,
		Format:   "$source attr-dict `:` type($source) `->` type($address)",
	},
}

func isStridedArray(t ir.Type) bool {
	array, ok := t.(ir.MemRefType)
	if !ok || array.Space != nil || IsPointer(array.Elem) || !isScalarValue(array.Elem) && array.Elem != ir.Index {
		return false
	}
	_, _, isStrided := array.StridesAndOffset()
	return isStrided
}

// onlyField returns a record that has just one field, and the path to that.
func onlyField(field Field) (RecordType, ir.ArrayAttr) {
	field.Name = "field"
	return RecordOf("", field.Offset+field.Size(), 1, true, field), Path(field.Name)
}

// LoadField reads a field, at any alignment, of the record at an address.
func LoadField(b *ir.Builder, address *ir.Value, field Field) *ir.Value {
	whole, steps := onlyField(field)
	v := Load(b, Signless(field.Type), whole, address)
	LoadOp{v.Op()}.SetPath(steps)
	return v
}

// StoreField writes a field, at any alignment, of the record at an address.
func StoreField(b *ir.Builder, value, address *ir.Value, field Field) {
	whole, steps := onlyField(field)
	Store(b, whole, value, address).SetPath(steps)
}

// Verify implements [ir.Verifier].
func (op AllocaOp) Verify() error { return verifyType(op.Op, op.Type()) }

// Verify implements [ir.Verifier].
func (op LoadOp) Verify() error { return verifyAccess(op.Op, op.Result()) }

// Verify implements [ir.Verifier].
func (op StoreOp) Verify() error { return verifyAccess(op.Op, op.Value()) }

func verifyAddressable(op *ir.Op) error {
	field, err := verifyPath(op)
	if err == nil && field.Width > 0 {
		return op.Errorf("cannot take the address of a bit-field")
	}
	return err
}

// Verify implements [ir.Verifier].
func (op MemberOp) Verify() error { return verifyAddressable(op.Op) }

// Geometry returns the sizes and strides of the result, in its own elements. Without a builder, it
// says only which are static.
func (op ViewOp) Geometry(a memref.Arithmetic) memref.Geometry {
	g := memref.Geometry{Offset: memref.Known(0), Sizes: memref.Extents(op.StaticSizes(), op.Sizes())}
	if op.Attr("static_strides") != nil {
		g.Strides = memref.Extents(op.StaticStrides(), op.Strides())
	} else {
		g.Strides = a.RowMajor(g.Sizes).Strides
	}
	for i, stride := range g.Strides {
		g.Strides[i] = a.Mul(stride, memref.Known(Field{Type: op.Type()}.Size()/FieldOf(op.Op).Size()))
	}
	return g
}

// Verify implements [ir.Verifier].
func (op ViewOp) Verify() error {
	if err := verifyAddressable(op.Op); err != nil {
		return err
	}
	field, t, sizes := FieldOf(op.Op), op.Result().Type().(ir.MemRefType), op.StaticSizes()
	switch whole := (Field{Type: op.Type()}); {
	case Signless(field.Type) != t.Elem:
		return op.Errorf("views elements of type '%s', not '%s'", Signless(field.Type), t.Elem)
	case whole.Size()%field.Size() != 0 || field.Offset%field.Size() != 0:
		return op.Errorf("cannot view a field of %d bytes at offset %d in elements of %d, as a memref's strides are whole", field.Size(), field.Offset, whole.Size())
	case ir.DynamicCount(sizes) != len(op.Sizes()) || ir.DynamicCount(op.StaticStrides()) != len(op.Strides()):
		return op.Errorf("needs an operand for each dynamic size and stride")
	case op.Attr("static_strides") != nil && len(op.StaticStrides()) != len(sizes):
		return op.Errorf("has %d strides for %d sizes", len(op.StaticStrides()), len(sizes))
	case !slices.Equal(sizes, t.Shape.Items()):
		return op.Errorf("must give a memref with its sizes, static where they are")
	}
	// Where the type has one, a stride must be sure to be that. The identity layout fixes even those that it does not spell.
	strides, offset, _ := t.StridesAndOffset()
	isDense := op.Attr("static_strides") == nil && Field{Type: op.Type()}.Size() == field.Size()
	if offset != 0 && offset != ir.Dynamic {
		return op.Errorf("must give a memref with an offset of 0, not %d", offset)
	}
	for i, stride := range op.Geometry(memref.Arithmetic{}).Strides {
		if strides[i] != ir.Dynamic && strides[i] != stride.Static || strides[i] == ir.Dynamic && t.Layout == nil && !isDense {
			return op.Errorf("cannot give '%s', whose stride #%d may not be the view's", t, i)
		}
	}
	return nil
}
