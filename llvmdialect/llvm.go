// Package llvm is MLIR's llvm dialect, the last form that a program takes before
// machine code, with the conversions into it.
//
// The verifier accepts what MLIR's does. The back end refuses what it cannot compile.
package llvm

import "github.com/ksc/ksc/ir"

//go:generate go run ../ir/opgen

// Dialect is the llvm dialect.
var Dialect = ir.Define(&ir.Dialect{
	Name: "llvm",
	Ops: [][]*ir.OpDef{
		constantOps, declarations(arithmeticOps), declarations(castOps), bitOps, Intrinsics,
		numberIntrinsics, effectIntrinsics, memoryOps, atomicOps, aggregateOps, globalOps, functionOps, branchOps,
	},
	Enums:      []*ir.Enum{fastMathFlags, linkages, conventions, tailCallKinds},
	ParseType:  parseType,
	Directives: []*ir.Directive{doubleDirective, derivedType("Member", MemberType), derivedType("Shuffled", shuffledType)},
})

var constantOps = []*ir.OpDef{
	{
		Name: "mlir.constant", GoName: "Constant",
		Summary: "is an integer or floating-point constant",
		Attrs:   []ir.AttrDef{{Name: "value", Kind: ir.TypedKind}},
		Results: []ir.ValueDef{{Name: "res", Type: anyValue, From: "value", Derive: ConvertType}},
		Traits:  ir.Pure | ir.ConstantLike,
		Format:  "`(` $value `)` attr-dict `:` type($res)",
	},
	nullary("Zero", "mlir.zero", "has no bit set, as a null pointer"),
	nullary("Undef", "mlir.undef", "is any value of its type"),
	nullary("Poison", "mlir.poison", "is a value that must not decide anything"),
}

func nullary(goName, name, summary string) *ir.OpDef {
	return &ir.OpDef{
		Name: name, GoName: goName, Summary: summary, Traits: ir.Pure,
		Results: anyResult,
		Format:  "attr-dict `:` type($res)",
	}
}

// IntConstant makes a constant of an integer type.
func IntConstant(b *ir.Builder, t ir.Type, value int64) *ir.Value {
	return Constant(b, ir.IntegerAttrOf(t, value))
}
