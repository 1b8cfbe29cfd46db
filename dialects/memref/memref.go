// Package memref is MLIR's dialect of arrays in memory, as far as those on the stack.
package memref

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
)

//go:generate go run ../../ir/opgen

var element = slices.Concat(ir.Values(ir.AnyMemRef, "memref"), ir.Many(ir.IndexLike, "indices"))

var alignment = []ir.AttrDef{{Name: "alignment", Kind: ir.I64Kind, Optional: true}}

func elementType(t ir.Type) ir.Type {
	if memref, ok := t.(ir.MemRefType); ok {
		return memref.Elem
	}
	return nil
}

// Dialect is the memref dialect.
var Dialect = ir.Define(&ir.Dialect{Name: "memref", Constant: arith.ConstantDef, Ops: [][]*ir.OpDef{{
	{
		Name:     "alloca",
		Summary:  "makes an array on the stack, which lasts until the function returns",
		Attrs:    alignment,
		Operands: slices.Concat(ir.Many(ir.IndexLike, "dynamicSizes"), ir.Many(ir.IndexLike, "symbolOperands")),
		Results:  ir.Values(ir.AnyMemRef, "memref"),
		Traits:   ir.OnlyAllocates | ir.StackAllocates,
		Format:   "`(` $dynamicSizes `)` (`` `[` $symbolOperands^ `]`)? attr-dict `:` type($memref)",
	},
	{
		Name:     "load",
		Summary:  "reads an element",
		Attrs:    alignment,
		Operands: element,
		Results:  []ir.ValueDef{{Name: "result", From: "memref", Derive: elementType}},
		Traits:   ir.OnlyReads,
		Format:   "$memref `[` $indices `]` attr-dict `:` type($memref)",
	},
	{
		Name:     "store",
		Summary:  "writes an element",
		Attrs:    alignment,
		Operands: append([]ir.ValueDef{{Name: "value", From: "memref", Derive: elementType}}, element...),
		Format:   "$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)",
	},
}}})

// Type returns the type of the array.
func (op AllocaOp) Type() ir.MemRefType { return op.Result().Type().(ir.MemRefType) }

// Verify implements [ir.Verifier].
func (op AllocaOp) Verify() error {
	dynamic := 0
	for _, size := range op.Type().Shape.Items() {
		if size == ir.Dynamic {
			dynamic++
		}
	}
	switch {
	case dynamic != len(op.DynamicSizes()):
		return op.Errorf("has %d sizes for %d dynamic dimensions", len(op.DynamicSizes()), dynamic)
	case len(op.SymbolOperands()) > 0:
		return op.Errorf("has symbol operands, but its layout has no symbols")
	}
	return verifyAlignment(op.Op)
}

func verifyAlignment(op *ir.Op) error {
	a, _ := op.AttrAt(0).(ir.IntegerAttr)
	if align := a.Int().Signed(); align < 0 || align&(align-1) != 0 {
		return op.Errorf("alignment must be a power of two")
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op LoadOp) Verify() error { return verifyAccess(op.Op, op.Memref(), len(op.Indices())) }

// Verify implements [ir.Verifier].
func (op StoreOp) Verify() error { return verifyAccess(op.Op, op.Memref(), len(op.Indices())) }

func verifyAccess(op *ir.Op, memref *ir.Value, count int) error {
	if rank := memref.Type().(ir.MemRefType).Shape.Len(); count != rank {
		return op.Errorf("has %d indices for a memref of rank %d", count, rank)
	}
	return verifyAlignment(op)
}

// SlotType implements [ir.Slot].
func (op AllocaOp) SlotType() ir.Type {
	t := op.Type()
	isNumber := ir.IntegerWidth(t.Elem) > 0 || ir.IsA[ir.FloatType](t.Elem)
	if !isNumber || slices.ContainsFunc(t.Shape.Items(), func(size int64) bool { return size != 1 }) {
		return nil
	}
	return t.Elem
}

// InitialValue implements [ir.Slot]. New memory may hold anything, so zero will do.
func (op AllocaOp) InitialValue(b *ir.Builder) *ir.Value {
	return arith.Constant(b, ir.ZeroOf(op.Type().Elem))
}

// LoadedAddress implements [ir.SlotLoad].
func (op LoadOp) LoadedAddress() *ir.Value { return op.Memref() }

// Stored implements [ir.SlotStore].
func (op StoreOp) Stored() (address, value *ir.Value) { return op.Memref(), op.Value() }
