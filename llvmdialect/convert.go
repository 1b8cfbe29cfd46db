package llvm

import (
	"slices"
	"sync"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/cf"
	"github.com/ksc/ksc/dialects/complex"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/index"
	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/ub"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/vectors"
)

// The conversions into this dialect. They may run in any order.
var (
	ConvertArith  = conversion("convert-arith-to-llvm", "lowers the arith dialect to the llvm dialect", withSeams(arithRules), arith.Dialect)
	ConvertMath   = conversion("convert-math-to-llvm", "lowers the math dialect to the llvm dialect", withSeams(mathRules), math.Dialect)
	ConvertIndex  = conversion("convert-index-to-llvm", "lowers the index dialect to the llvm dialect", indexRules, index.Dialect)
	ConvertUB     = conversion("convert-ub-to-llvm", "lowers the ub dialect to the llvm dialect", ubRules, ub.Dialect)
	ConvertCF     = conversion("convert-cf-to-llvm", "lowers the cf dialect to the llvm dialect", branchRules, cf.Dialect)
	ConvertFunc   = conversion("convert-func-to-llvm", "lowers the func dialect to the llvm dialect", funcRules, fn.Dialect)
	ConvertMemRef = conversion("finalize-memref-to-llvm", "lowers the memref dialect to the llvm dialect", memRefRules, memref.Dialect)
	ConvertVector = conversion("convert-vector-to-llvm", "lowers the vector dialect to the llvm dialect", vectorRules, vector.Dialect)
	ConvertAll    = conversion("convert-to-llvm", "lowers arith, math, index, ub, cf, func and memref to the llvm dialect in one sweep", standardRules, convertible...)
)

// ConvertForBackEnd is [ConvertAll] for code that ksc itself will compile. Its calls into
// libm cannot reach the program's own functions, and a failed assertion or [memref.CheckedAttr] allocation says where it is.
var ConvertForBackEnd = conversion("convert-to-llvm", "lower every dialect for instruction selection", func() []rewrite.Rule {
	return append(allRules(LibmPrefix, reportAssertion), memRefRule(lowerCheckedAlloc))
}, convertible...)

var convertible = []*ir.Dialect{arith.Dialect, complex.Dialect, math.Dialect, index.Dialect, ub.Dialect, cf.Dialect, fn.Dialect, memref.Dialect, vector.Dialect, kaleidoscope.Dialect}

// standardRules returns the rules of every dialect, as MLIR has them.
func standardRules() []rewrite.Rule { return allRules("", printAndAbort) }

func allRules(libmPrefix string, fail failure) []rewrite.Rule {
	return slices.Concat(vectorRules(), arithRules(), complexRules(complex.Improved), mathRules(), mathCallRules(libmPrefix), indexRules(), ubRules(), cfRules(fail), funcRules(), memRefRules(), kaleidoscopeRules())
}

// conversion returns the pass that lowers some dialects by some rules, which are made on first use.
// If their ops may be on vectors of several dimensions, it first takes those apart into rows.
func conversion(name, summary string, rules func() []rewrite.Rule, lowers ...*ir.Dialect) *passes.Pass {
	rules = sync.OnceValue(rules)
	creates, unrolls := []*ir.Dialect{Dialect}, slices.ContainsFunc(lowers, appliesToVectors)
	if unrolls {
		creates = append(creates, vectors.Lower.Creates...)
	}
	return &passes.Pass{Name: name, Summary: summary, Lowers: lowers, Creates: creates, New: func() passes.Runner {
		c := rewrite.NewConverter(ConvertType, rules()...)
		c.Materialize = materializeBundle
		if !unrolls {
			return c.Run
		}
		unroll := vectors.Unroller(lowers...)
		return func(op *ir.Op) error {
			if err := unroll(op); err != nil {
				return err
			}
			return c.Run(op)
		}
	}}
}

func appliesToVectors(d *ir.Dialect) bool {
	return d == arith.Dialect || d == math.Dialect || d == vector.Dialect
}

// withSeams adds the rules for the ops that taking vectors apart leaves behind. See [vectors.IsSeam].
func withSeams(rules func() []rewrite.Rule) func() []rewrite.Rule {
	return func() []rewrite.Rule { return append(rules(), seamRules()...) }
}

// ConvertType returns the type that stands for t in this dialect, or nil if none does.
// An index becomes an i64, a function its address, a complex number a struct of its parts,
// a memref its descriptor and a vector arrays of its rows.
func ConvertType(t ir.Type) ir.Type {
	switch t := t.(type) {
	case ir.IntegerType, PointerType:
		return t
	case ir.FloatType:
		if t == ir.F64 || t == ir.F32 { // The commonest, which need no more questions.
			return t
		}
	case ir.VectorType:
		return convertVector(t)
	case ir.IndexType:
		return ir.I64
	case ir.SignedType, ir.UnsignedType:
		return ir.IntegerType(ir.IntegerWidth(t))
	case ir.ComplexType:
		return pairType(t)
	case ir.FunctionType:
		return Ptr
	case ir.MemRefType, ir.UnrankedMemRefType:
		return descriptorType(t)
	}
	if isCompatible(t) && isParamType(t) {
		return t
	}
	return nil
}
