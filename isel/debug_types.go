package isel

import (
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// Floats have C's names, by which debuggers choose a format.
var (
	doubleType  = &ir.SourceType{Name: "double", Kind: ir.SourceFloat, Size: 8}
	floatType   = &ir.SourceType{Name: "float", Kind: ir.SourceFloat, Size: 4}
	halfType    = &ir.SourceType{Name: "f16", Kind: ir.SourceFloat, Size: 2}
	bfloatType  = &ir.SourceType{Name: "bf16", Kind: ir.SourceFloat, Size: 2}
	indexType   = &ir.SourceType{Name: "index", Kind: ir.SourceSigned, Size: 8}
	pointerType = &ir.SourceType{Kind: ir.SourcePointer, Size: 8}

	integerTypes = [...]*ir.SourceType{
		I1:  {Name: "bool", Kind: ir.SourceBool, Size: 1},
		I8:  {Name: "i8", Kind: ir.SourceSigned, Size: 1},
		I16: {Name: "i16", Kind: ir.SourceSigned, Size: 2},
		I32: {Name: "i32", Kind: ir.SourceSigned, Size: 4},
		I64: {Name: "i64", Kind: ir.SourceSigned, Size: 8},
	}
)

// scalarType describes a type of which the source has said no more. It returns nil for one that is not a scalar.
func scalarType(t ir.Type) *ir.SourceType {
	switch t {
	case ir.F64:
		return doubleType
	case ir.F32:
		return floatType
	case ir.F16:
		return halfType
	case ir.BF16:
		return bfloatType
	case ir.Index:
		return indexType
	}
	if ir.IsA[llvm.PointerType](t) {
		return pointerType
	} else if k := kindOf(t); int(k) < len(integerTypes) {
		return integerTypes[k]
	}
	return nil
}

func resultType(function *ir.Scope) *ir.SourceType {
	if function.SourceResult != nil {
		return function.SourceResult
	}
	return scalarType(function.Result)
}

// describeGlobal returns what the location of a global says of it, or nil.
func describeGlobal(loc ir.Loc) *asm.Variable {
	scope := loc.Scope()
	if scope == nil || len(scope.Declarations) != 1 {
		return nil
	}
	return &asm.Variable{Name: scope.Declarations[0].Name, Position: placeOf(loc).position(), Type: scope.Declarations[0].Type}
}
