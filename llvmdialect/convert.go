package llvm

import (
	"slices"

	"github.com/ksc/ksc/ir/rewrite"
	"github.com/ksc/ksc/passes"
)

// The conversions into this dialect. They may run in any order.
var (
	ConvertArith  = conversion("convert-arith-to-llvm", "lowers the arith dialect to the llvm dialect", ArithRules)
	ConvertMath   = conversion("convert-math-to-llvm", "lowers the math dialect to the llvm dialect", MathRules)
	ConvertCF     = conversion("convert-cf-to-llvm", "lowers the cf dialect to the llvm dialect", CFRules)
	ConvertFunc   = conversion("convert-func-to-llvm", "lowers the func dialect to the llvm dialect", FuncRules)
	ConvertMemRef = conversion("finalize-memref-to-llvm", "lowers the memref dialect to the llvm dialect", MemRefRules)
	ConvertAll    = conversion("convert-to-llvm", "lowers arith, math, cf, func and memref to the llvm dialect in one sweep", Rules)
)

// Rules returns the rules of every dialect. Like those of each, they go with [ConvertType].
func Rules() []rewrite.Rule {
	return slices.Concat(ArithRules(), MathRules(), CFRules(), FuncRules(), MemRefRules())
}

func conversion(name, summary string, rules func() []rewrite.Rule) *passes.Pass {
	return &passes.Pass{Name: name, Summary: summary, New: func() passes.Runner {
		return rewrite.NewConverter(ConvertType, rules()...).Run
	}}
}
