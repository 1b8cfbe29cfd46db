package kaleidoscope

import (
	"cmp"
	"slices"

	"github.com/ksc/ksc/ir"
)

// Reading and assigning a place only copies bits: see [RetainOp]. Nothing here checks an index or a pointer: see [GuardOp].
var placeOps = []*ir.OpDef{
	{
		Name:    "var",
		Summary: "declares a variable; argumentNumber counts parameters from 1, and is 0 for a local",
		Attrs: []ir.AttrDef{
			{Name: "name", Kind: ir.StringKind},
			{Name: "argumentNumber", Kind: ir.I64Kind},
		},
		Operands: ir.Values(storable, "initial"),
		Results:  ir.Values(place, "variable"),
		Traits:   ir.OnlyAllocates,
		Format:   "$name `=` $initial attr-dict `:` type($initial)",
	},
	{
		Name:     "read",
		Summary:  "is the present value of a place",
		Operands: ir.Values(place, "variable"),
		Results:  ir.Values(storable, "value"),
		Traits:   ir.OnlyReads,
		Format:   "$variable attr-dict `:` type($value)",
	},
	{
		Name:     "assign",
		Summary:  "changes the value of a place",
		Operands: []ir.ValueDef{{Name: "value", Type: storable}, {Name: "variable", Type: place}},
		Format:   "$value `to` $variable attr-dict `:` type($value)",
	},
	{
		Name:     "field",
		Summary:  "is the place of one member of another place",
		Attrs:    []ir.AttrDef{{Name: "member", Kind: ir.StringKind}, storedType},
		Operands: ir.Values(place, "whole"),
		Results:  ir.Values(place, "part"),
		Traits:   ir.Pure,
		Format:   "$whole `[` $member `]` attr-dict `:` $stored",
	},
	{
		Name:     "element",
		Summary:  "is the place of one element of an array",
		Attrs:    []ir.AttrDef{storedType},
		Operands: slices.Concat(ir.Values(array, "array"), ir.Many(ir.IndexLike, "indices")),
		Results:  ir.Values(place, "element"),
		Traits:   ir.Pure,
		Format:   "$array `[` $indices `]` attr-dict `:` type($array) `to` $stored",
	},
	{
		Name:     "pointee",
		Summary:  "is the place that a pointer leads to",
		Attrs:    []ir.AttrDef{storedType},
		Operands: ir.Values(pointer, "pointer"),
		Results:  ir.Values(place, "pointee"),
		Traits:   ir.Pure,
		Format:   "$pointer attr-dict `:` type($pointer) `to` $stored",
	},
	{
		Name:     "pointer_to",
		Summary:  "is a pointer to a place that is in memory, and so is not part of a variable",
		Operands: ir.Values(place, "place"),
		Results:  ir.Values(pointer, "pointer"),
		Traits:   ir.Pure,
		Format:   "$place attr-dict `:` type($pointer)",
	},
	{
		Name:    "global",
		Summary: "defines a variable that lasts as long as the program and starts out as zero, or declares one that another module defines",
		Attrs:   ir.SymbolAttrs(storedType, ir.Flag("external")),
		Traits:  ir.Symbol,
		Format:  "($sym_visibility^)? (`external` $external^)? $sym_name attr-dict `:` $stored",
	},
	{
		Name:    "get_global",
		Summary: "is the place of a global",
		Attrs:   []ir.AttrDef{{Name: "global", Kind: ir.SymbolKind}, storedType},
		Results: ir.Values(place, "variable"),
		Traits:  ir.Pure,
		Format:  "$global attr-dict `:` $stored",
	},
}

// A Place is an op whose result is a place.
type Place interface {
	// Stored returns the type of the value that is there.
	Stored() ir.Type
}

// verifyPlace checks the ops that use the place that op gives.
func verifyPlace(op *ir.Op) error {
	stored := op.Typed().(Place).Stored()
	for use := range op.Result().Uses() {
		var wanted ir.Type
		user := use.Op()
		switch {
		case user.Def() == ReadDef && user.Result() != nil:
			wanted = user.Result().Type()
		case user.Def() == AssignDef && user.Operand(0) != nil:
			wanted = user.Operand(0).Type()
		case user.Def() == FieldDef, user.Def() == PointerToDef:
			continue
		default:
			return user.Errorf("cannot use a variable, which may only be read and assigned")
		}
		if wanted != stored {
			return user.Errorf("takes for '%s' a place that holds '%s'", wanted, stored)
		}
	}
	return nil
}

func storedAt(place *ir.Value) ir.Type {
	if source, ok := ir.Implementer[Place](place.Op()); ok {
		return source.Stored()
	}
	return nil
}

func verifyElement(op *ir.Op, elem, stored ir.Type) error {
	if elem != ByName(stored) {
		return op.Errorf("takes an element of type '%s' for '%s'", elem, stored)
	}
	return nil
}

// Stored implements [Place].
func (op VarOp) Stored() ir.Type { return op.Initial().Type() }

// Verify implements [ir.Verifier].
func (op VarOp) Verify() error {
	if op.ArgumentNumber() < 0 {
		return op.Errorf("attribute 'argumentNumber' must not be negative")
	}
	return verifyPlace(op.Op)
}

// Verify implements [ir.Verifier].
func (op FieldOp) Verify() error {
	return cmp.Or(verifyMember(op.Op, storedAt(op.Whole()), op.Member(), op.Stored()), verifyPlace(op.Op))
}

// Verify implements [ir.Verifier].
func (op ElementOp) Verify() error {
	t := op.Array().Type().(ArrayType)
	if len(op.Indices()) != t.Rank {
		return op.Errorf("must have %d indices", t.Rank)
	}
	return cmp.Or(verifyElement(op.Op, t.Elem, op.Stored()), verifyPlace(op.Op))
}

// Verify implements [ir.Verifier].
func (op PointeeOp) Verify() error {
	return cmp.Or(verifyElement(op.Op, op.Pointer().Type().(PointerType).Elem, op.Stored()), verifyPlace(op.Op))
}

// Verify implements [ir.Verifier].
func (op PointerToOp) Verify() error {
	root := op.Place().Op()
	for steps := 0; root != nil && root.Def() == FieldDef && len(root.Operands()) == 1 && steps < MaxWeight; steps++ {
		root = root.Operand(0).Op()
	}
	if root == nil || root.Def() == VarDef {
		return op.Errorf("cannot point into a variable")
	}
	return verifyElement(op.Op, op.Result().Type().(PointerType).Elem, storedAt(op.Place()))
}

// Verify implements [ir.Verifier].
func (op GetGlobalOp) Verify() error { return verifyPlace(op.Op) }

// VerifySymbols implements [ir.SymbolUser].
func (op GetGlobalOp) VerifySymbols(symbols ir.SymbolTable) error {
	if global, ok := ir.Is[GlobalOp](symbols[op.Global()]); !ok || global.Stored() != op.Stored() {
		return op.Errorf("'%s' is not a 'kaleidoscope.global' of type '%s'", op.Global(), op.Stored())
	}
	return nil
}

// pieceAttr says how far into a variable of the source a [VarOp] is. Only code with debug information has it.
const pieceAttr = "kaleidoscope.piece"

// DescribeAs tells debuggers that the variable holds one leaf of the one that it is named after.
func (op VarOp) DescribeAs(leaf Leaf) {
	switch {
	case op.Loc().Scope() == nil:
	case leaf.IsOwner: // No debugger shows it.
		op.SetLoc(ir.Loc{})
	default:
		op.SetAttr(pieceAttr, ir.IntegerAttrOf(ir.I64, leaf.Offset))
	}
}

// Variable implements [ir.NamedSlot].
func (op VarOp) Variable() *ir.Variable {
	scope := op.Loc().Scope()
	if scope == nil {
		return nil
	}
	v := &ir.Variable{Name: string(op.AttrAt(0).(ir.StringAttr)), Type: op.SlotType(), Argument: int(op.ArgumentNumber())}
	if i := slices.IndexFunc(scope.Declarations, func(d *ir.Declaration) bool { return d.Argument == v.Argument && d.Name == v.Name }); i >= 0 {
		v.Whole = scope.Declarations[i]
	}
	if offset, isPiece := op.Attr(pieceAttr).(ir.IntegerAttr); isPiece {
		if v.Offset = offset.Int().Signed(); v.Whole == nil {
			return nil
		}
	}
	return v
}

// SlotType implements [ir.Slot].
func (op VarOp) SlotType() ir.Type { return op.Stored() }

// InitialValue implements [ir.Slot].
func (op VarOp) InitialValue(*ir.Builder) *ir.Value { return op.Initial() }

// LoadedAddress implements [ir.SlotLoad].
func (op ReadOp) LoadedAddress() *ir.Value { return op.Variable() }

// Stored implements [ir.SlotStore].
func (op AssignOp) Stored() (address, value *ir.Value) { return op.Variable(), op.Value() }
