// Package ffi is the dialect of calls into C and C++ libraries, and of the data that those share.
//
// It says what is called and where each byte is, and nothing of registers: package llvmdialect/thunks
// lowers it for a target. Pointers are values of type !llvm.ptr. Values are signless, so it is signatures
// and fields that say si8 or ui8.
package ffi

import "github.com/ksc/ksc/ir"

//go:generate go run ../../ir/opgen

// Dialect is the ffi dialect.
var Dialect = ir.Define(&ir.Dialect{
	Name:       "ffi",
	ParseType:  parseType,
	Directives: []*ir.Directive{bareSignature, fieldPath},
	Ops:        [][]*ir.OpDef{symbolOps, callOps, valueOps, memoryOps, objectOps},
})

var (
	pointer = ir.Constraint{Summary: "a pointer", Accepts: IsPointer}
	record  = ir.Constraint{Summary: "a trivial record of at most 16 KiB", Accepts: isRecordValue}
	value   = ir.Constraint{Summary: "a signless number, a pointer or " + record.Summary, Accepts: IsValue}
	scalar  = ir.Constraint{Summary: "a signless number or a pointer", Accepts: isScalarValue}

	signature = typeAttr("signature", "a signature", ir.IsA[SignatureType])
	dataType  = typeAttr("type", "a type", func(t ir.Type) bool { return !ir.IsA[SignatureType](t) })
)

// MaxValueSize is the size of the largest record that can be a value. A larger one is reached through a pointer.
const MaxValueSize = 16 << 10

func isRecordValue(t ir.Type) bool {
	r, ok := t.(RecordType)
	return ok && r.isTrivial && r.Size() <= MaxValueSize && Check(r) == nil
}

func isScalarValue(t ir.Type) bool { return IsScalar(t) && Signless(t) == t }

// IsValue reports whether the ops can take and give values of type t.
func IsValue(t ir.Type) bool { return isScalarValue(t) || isRecordValue(t) }

// IsOwnType reports whether t is one of this dialect's types.
func IsOwnType(t ir.Type) bool {
	switch t.(type) {
	case RecordType, ArrayType, OpaqueType, SignatureType:
		return true
	}
	return false
}

func typeAttr(name, summary string, accepts func(ir.Type) bool) ir.AttrDef {
	return ir.AttrDef{Name: name, Kind: ir.TypeKind, Summary: summary, Accepts: func(a ir.Attribute) bool {
		t, ok := a.(ir.TypeAttr)
		return ok && accepts(t.Value)
	}}
}

// verifyType checks a type that op names. The parser has done so too, but a builder has not.
func verifyType(op *ir.Op, t ir.Type) error {
	if err := Check(t); err != nil {
		return op.Errorf("has an invalid type: %v", err)
	}
	return nil
}
