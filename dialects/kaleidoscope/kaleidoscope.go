// Package kaleidoscope is the dialect of what Kaleidoscope has and the standard dialects lack.
//
// A program starts out with structs, arrays, strings, pointers and closures as single values, and with places that can be
// read and assigned (values.go, places.go). Those are flattened to numbers and addresses. What is left, and is optimised
// once calls have been inlined, is counted blocks of memory (heap.go) and ways to leave structured code early (control.go).
package kaleidoscope

import "github.com/ksc/ksc/ir"

//go:generate go run ../../ir/opgen

// Dialect is the kaleidoscope dialect.
var Dialect = ir.Define(&ir.Dialect{Name: "kaleidoscope", ParseType: parseType, Ops: [][]*ir.OpDef{placeOps, valueOps, heapOps, controlOps}})

var (
	place     = ir.Constraint{Only: VarType{}}
	storable  = ir.Constraint{Summary: "a number, a vector or a composite", Accepts: isStorable}
	composite = ir.Constraint{Summary: "a struct, array, string, pointer or closure", Accepts: ir.IsA[Composite]}
	array     = ir.Constraint{Summary: "an array", Accepts: ir.IsA[ArrayType]}
	pointer   = ir.Constraint{Summary: "a pointer", Accepts: ir.IsA[PointerType]}
)

// storedType declares the attribute that gives in full the type of what an array or a pointer leads to.
var storedType = ir.AttrDef{Name: "stored", Kind: ir.TypeKind, Summary: storable.Summary, Accepts: func(a ir.Attribute) bool {
	return isStorable(a.(ir.TypeAttr).Value)
}}
