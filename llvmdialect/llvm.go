// Package llvm is MLIR's llvm dialect, the last form that a program takes before
// machine code, with the conversions into it.
//
// The verifier accepts what MLIR's does. The back end refuses what it cannot compile.
//
// The ops are declared by subject: arithmetic.go, memory.go, branch.go, call.go, function.go, global.go,
// intrinsics.go and so on. The syntax files hold their custom text, and the interpret files their meaning.
//
// The conversions start in convert.go, which has [ConvertAll] and [ConvertType]. Each source dialect has
// its rules in a file such as convert_cf.go, but arith, index and ub share convert_scalar.go.
package llvm

import "github.com/ksc/ksc/ir"

//go:generate go run ../ir/opgen

// Dialect is the llvm dialect.
var Dialect = ir.Define(&ir.Dialect{
	Name: "llvm",
	Ops: [][]*ir.OpDef{
		constantOps, declarations(arithmeticOps), declarations(castOps), bitOps, Intrinsics,
		numberIntrinsics, effectIntrinsics, vectorIntrinsics, passIntrinsics, debugOps,
		memoryOps, synchronizingOps, aggregateOps, globalOps, linkingOps, functionOps, callOps, branchOps,
	},
	Enums:     []*ir.Enum{fastMathFlags, linkages, conventions, tailCallKinds},
	ParseType: parseType,
	Directives: []*ir.Directive{
		doubleDirective, linkageDirective, derivedType("Member", MemberType), derivedType("Shuffled", shuffledType),
		stripped("Dereferenceable", dereferenceableRecord), stripped("AliasScope", aliasScopeRecord),
		stripped("BlockAddress", blockAddressRecord), stripped("BlockTag", blockTagRecord),
	},
	ParseAttr: parseRecord,
})
