package llvm

import (
	"slices"
	"sync"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/cf"
	"github.com/ksc/ksc/dialects/complex"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/index"
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/ub"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
	"github.com/ksc/ksc/passes"
)

// The conversions into this dialect. They may run in any order.
var (
	ConvertArith  = conversion("convert-arith-to-llvm", "lowers the arith dialect to the llvm dialect", arithRules, arith.Dialect)
	ConvertMath   = conversion("convert-math-to-llvm", "lowers the math dialect to the llvm dialect", mathRules, math.Dialect)
	ConvertIndex  = conversion("convert-index-to-llvm", "lowers the index dialect to the llvm dialect", indexRules, index.Dialect)
	ConvertUB     = conversion("convert-ub-to-llvm", "lowers the ub dialect to the llvm dialect", ubRules, ub.Dialect)
	ConvertCF     = conversion("convert-cf-to-llvm", "lowers the cf dialect to the llvm dialect", branchRules, cf.Dialect)
	ConvertFunc   = conversion("convert-func-to-llvm", "lowers the func dialect to the llvm dialect", funcRules, fn.Dialect)
	ConvertMemRef = conversion("finalize-memref-to-llvm", "lowers the memref dialect to the llvm dialect", memRefRules, memref.Dialect)
	ConvertVector = conversion("convert-vector-to-llvm", "lowers vector.print to calls of the runner's library", vectorRules, vector.Dialect)
	ConvertAll    = conversion("convert-to-llvm", "lowers arith, math, index, ub, cf, func and memref to the llvm dialect in one sweep", standardRules, convertible...)
)

// ConvertForBackEnd is [ConvertAll] for code that ksc itself will compile. Its calls into
// libm cannot reach the program's own functions, and a failed assertion says where it is.
var ConvertForBackEnd = conversion("convert-to-llvm", "lowers every dialect for instruction selection", func() []rewrite.Rule {
	return allRules(LibmPrefix, reportAssertion)
}, convertible...)

var convertible = []*ir.Dialect{arith.Dialect, complex.Dialect, math.Dialect, index.Dialect, ub.Dialect, cf.Dialect, fn.Dialect, memref.Dialect, vector.Dialect}

// standardRules returns the rules of every dialect, as MLIR has them.
func standardRules() []rewrite.Rule { return allRules("", printAndAbort) }

func allRules(libmPrefix string, fail failure) []rewrite.Rule {
	return slices.Concat(arithRules(), complexRules(complex.Improved), mathRules(), mathCallRules(libmPrefix), indexRules(), ubRules(), cfRules(fail), funcRules(), memRefRules(), vectorRules())
}

func conversion(name, summary string, rules func() []rewrite.Rule, lowers ...*ir.Dialect) *passes.Pass {
	rules = sync.OnceValue(rules)
	return &passes.Pass{Name: name, Summary: summary, Lowers: lowers, Creates: []*ir.Dialect{Dialect}, New: func() passes.Runner {
		c := rewrite.NewConverter(ConvertType, rules()...)
		c.Materialize = materializeBundle
		return c.Run
	}}
}

// ConvertType returns the type that stands for t in this dialect, or nil if none does.
// An index becomes an i64, a function its address, a complex number a struct of its parts and a memref its descriptor.
func ConvertType(t ir.Type) ir.Type {
	switch t.(type) {
	case ir.IntegerType, PointerType:
		return t
	case ir.IndexType:
		return ir.I64
	case ir.SignedType, ir.UnsignedType:
		return ir.IntegerType(ir.IntegerWidth(t))
	case ir.ComplexType:
		return pairType(t.(ir.ComplexType))
	case ir.FunctionType:
		return Ptr
	case ir.MemRefType, ir.UnrankedMemRefType:
		return descriptorType(t)
	}
	if IsCompatible(t) && isParamType(t) {
		return t
	}
	return nil
}
