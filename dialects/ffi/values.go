package ffi

import (
	"slices"

	"github.com/ksc/ksc/ir"
)

var offsets = []ir.AttrDef{{Name: "offsets", Kind: ir.I64ArrayKind}}

var valueOps = []*ir.OpDef{
	{
		Name: "pack", HasOwnBuilder: true,
		Summary:  "is the record that has each scalar at its offset in bytes, and zeros elsewhere",
		Attrs:    offsets,
		Operands: ir.Many(scalar, "scalars"),
		Results:  ir.Values(record, "result"),
		Traits:   ir.Pure,
		Format:   "($scalars^ `at`)? $offsets attr-dict `:` functional-type($scalars, $result)",
	},
	{
		Name: "unpack", HasOwnBuilder: true,
		Summary:  "gives the scalars that a record has at some offsets in bytes",
		Attrs:    offsets,
		Operands: ir.Values(record, "record"),
		Results:  ir.Many(scalar, "scalars"),
		Traits:   ir.Pure,
		Format:   "$record `at` $offsets attr-dict `:` functional-type($record, $scalars)",
	},
	{
		Name:     "get",
		Summary:  "is a field of a record",
		Attrs:    []ir.AttrDef{path},
		Operands: ir.Values(record, "record"),
		Results:  ir.Values(value, "value"),
		Traits:   ir.Pure,
		Format:   "$record `` custom<Path>($path) attr-dict `:` type($record) `->` type($value)",
	},
	{
		Name:     "set",
		Summary:  "is a record with one field replaced",
		Attrs:    []ir.AttrDef{path},
		Operands: slices.Concat(ir.Values(record, "record"), ir.Values(value, "value")),
		Results:  []ir.ValueDef{{Name: "result", From: "record"}},
		Traits:   ir.Pure,
		Format:   "$value `,` $record `` custom<Path>($path) attr-dict `:` type($value) `,` type($record)",
	},
}

// Pack makes a value of a record from scalars at offsets in bytes. Its other bytes are zero.
func Pack(b *ir.Builder, t RecordType, offsets []int64, scalars ...*ir.Value) *ir.Value {
	op := PackOp{b.Create(PackDef, t, scalars...)}
	op.SetOffsets(offsets)
	return op.Result()
}

// Unpack returns the scalars of some types that a record has at offsets in bytes.
func Unpack(b *ir.Builder, record *ir.Value, offsets []int64, types ...ir.Type) []*ir.Value {
	op := UnpackOp{b.Create(UnpackDef, nil, record)}
	op.SetOffsets(offsets)
	for _, t := range types {
		op.AddResult(t)
	}
	return op.Results()
}

func verifyInside(op *ir.Op, whole *ir.Value, field Field) error {
	if size := whole.Type().(RecordType).Size(); field.Offset < 0 || field.Offset > size-field.Size() {
		return op.Errorf("has '%s' at offset %d, outside a record of %d bytes", field.Type, field.Offset, size)
	}
	return nil
}

func verifyScalars(op *ir.Op, whole *ir.Value, offsets []int64, scalars []*ir.Value) error {
	if len(offsets) != len(scalars) {
		return op.Errorf("has %d offsets for %d scalars", len(offsets), len(scalars))
	}
	for i, v := range scalars {
		if err := verifyInside(op, whole, Field{Type: v.Type(), Offset: offsets[i]}); err != nil {
			return err
		}
	}
	return nil
}

// verifyValueAccess also keeps a path out of a flexible array, whose elements are no part of the value.
func verifyValueAccess(op *ir.Op, v *ir.Value) error {
	if err := verifyAccess(op, v); err != nil {
		return err
	}
	return verifyInside(op, op.Operand(0), FieldOf(op))
}

// Verify implements [ir.Verifier].
func (op PackOp) Verify() error {
	return verifyScalars(op.Op, op.Result(), op.Offsets(), ir.ValuesOf(op.Scalars()))
}

// Verify implements [ir.Verifier].
func (op UnpackOp) Verify() error {
	return verifyScalars(op.Op, op.Record(), op.Offsets(), op.Results())
}

// Verify implements [ir.Verifier].
func (op GetOp) Verify() error { return verifyValueAccess(op.Op, op.Result()) }

// Verify implements [ir.Verifier].
func (op SetOp) Verify() error { return verifyValueAccess(op.Op, op.Value()) }
