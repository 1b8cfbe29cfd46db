package kaleidoscope

import (
	"slices"

	"github.com/ksc/ksc/ir"
)

var valueOps = []*ir.OpDef{
	{
		Name:    "zero",
		Summary: "is the composite whose bits are all zero",
		Results: ir.Values(composite, "result"),
		Traits:  ir.Pure,
		Format:  "attr-dict `:` type($result)",
	},
	{
		Name:     "pack",
		Summary:  "makes a composite from all its members",
		Operands: ir.Many(storable, "members"),
		Results:  ir.Values(composite, "result"),
		Traits:   ir.Pure,
		Format:   "`(` $members `)` attr-dict `:` functional-type($members, $result)",
	},
	{
		Name:     "extract",
		Summary:  "is one member of a composite",
		Attrs:    []ir.AttrDef{{Name: "member", Kind: ir.StringKind}},
		Operands: ir.Values(composite, "whole"),
		Results:  ir.Values(storable, "part"),
		Traits:   ir.Pure,
		Format:   "$whole `[` $member `]` attr-dict `:` type($whole) `to` type($part)",
	},
	{
		Name:     "new",
		Summary:  "moves a value into a new block, whose count is one",
		Operands: ir.Values(storable, "value"),
		Results:  ir.Values(pointer, "pointer"),
		Format:   "$value attr-dict `:` type($value) `to` type($pointer)",
	},
	{
		Name:     "new_array",
		Summary:  "makes an array in a new block, whose count is one; unless it is zeroed, each element must be assigned before anything else can happen to the array",
		Attrs:    []ir.AttrDef{storedType, ir.Flag("zeroed")},
		Operands: ir.Many(ir.IndexLike, "sizes"),
		Results:  ir.Values(array, "array"),
		Format:   "(`zeroed` $zeroed^)? `[` $sizes `]` `of` $stored attr-dict `:` type($array)",
	},
	{
		Name:     "slice",
		Summary:  "is the part of an array that starts at some indices; it has the last dimensions, as many as there are sizes",
		Attrs:    []ir.AttrDef{storedType},
		Operands: slices.Concat(ir.Values(array, "array"), ir.Many(ir.IndexLike, "starts"), ir.Many(ir.IndexLike, "sizes")),
		Results:  ir.Values(array, "part"),
		Traits:   ir.Pure,
		Format:   "$array `[` $starts `]` `[` $sizes `]` `of` $stored attr-dict `:` type($array) `to` type($part)",
	},
	{
		Name:     "elements",
		Summary:  "is an array of numbers as a memref, which is valid for as long as the array is",
		Operands: ir.Values(array, "array"),
		Results:  ir.Values(ir.AnyMemRef, "elements"),
		Traits:   ir.Pure,
		Format:   "$array attr-dict `:` type($array) `to` type($elements)",
	},
}

// Get makes an [ExtractOp], with the type that the member has.
func Get(b *ir.Builder, whole *ir.Value, member string) *ir.Value {
	return Extract(b, whole.Type().(Composite).Members()[MemberOf(whole.Type(), member)].Type, member, whole)
}

// MemRef returns the type as which [ElementsOp] sees an array of numbers.
func (t ArrayType) MemRef() ir.MemRefType {
	dynamic := slices.Repeat([]int64{ir.Dynamic}, t.Rank)
	if t.Rank == 1 {
		return ir.MemRefOf(t.Elem, dynamic...)
	}
	return ir.MemRefOf(t.Elem, dynamic...).WithLayout(ir.StridedOf(append(slices.Clone(dynamic[1:]), 1), 0))
}

func verifyMember(op *ir.Op, whole ir.Type, name string, part ir.Type) error {
	if i := MemberOf(whole, name); i < 0 || whole.(Composite).Members()[i].Type != part {
		return op.Errorf("needs a member '%s' of type '%s', which '%v' lacks", name, part, whole)
	}
	return nil
}

func verifyWhole(op *ir.Op, t ir.Type) error {
	if !isStorable(t) {
		return op.Errorf("needs the members of '%s'", t)
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op ZeroOp) Verify() error { return verifyWhole(op.Op, op.Result().Type()) }

// Verify implements [ir.Verifier].
func (op PackOp) Verify() error {
	t := op.Result().Type().(Composite)
	if !slices.EqualFunc(op.Members(), t.Members(), func(use ir.Use, m Member) bool { return use.Value().Type() == m.Type }) {
		return op.Errorf("must have a value of the type of each member of '%s'", t)
	}
	return verifyWhole(op.Op, t)
}

// Verify implements [ir.Verifier].
func (op ExtractOp) Verify() error {
	return verifyMember(op.Op, op.Whole().Type(), op.Member(), op.Result().Type())
}

// Fold implements [ir.Folder].
func (op ExtractOp) Fold() ir.Folded {
	if pack, ok := ir.DefinedBy[PackOp](op.Whole()); ok {
		return ir.Folded{Value: pack.Operand(MemberOf(op.Whole().Type(), op.Member()))}
	}
	return ir.Folded{}
}

// Verify implements [ir.Verifier].
func (op NewOp) Verify() error {
	return verifyElement(op.Op, op.Result().Type().(PointerType).Elem, op.Value().Type())
}

// Verify implements [ir.Verifier].
func (op NewArrayOp) Verify() error {
	t := op.Result().Type().(ArrayType)
	if len(op.Sizes()) != t.Rank {
		return op.Errorf("must have %d sizes", t.Rank)
	}
	return verifyElement(op.Op, t.Elem, op.Stored())
}

// Verify implements [ir.Verifier].
func (op SliceOp) Verify() error {
	whole, part := op.Array().Type().(ArrayType), op.Result().Type().(ArrayType)
	if len(op.Starts()) != whole.Rank || len(op.Sizes()) != part.Rank || part.Rank > whole.Rank || part.Elem != whole.Elem {
		return op.Errorf("must have a start for each dimension of the array, and a size for each of a part with the same elements")
	}
	return verifyElement(op.Op, whole.Elem, op.Stored())
}

// Verify implements [ir.Verifier].
func (op ElementsOp) Verify() error {
	t := op.Array().Type().(ArrayType)
	if !isPlainNumber(t.Elem) {
		return op.Errorf("needs an array of numbers")
	} else if op.Result().Type() != t.MemRef() {
		return op.Errorf("must give a '%s'", t.MemRef())
	}
	return nil
}
