package ksc

import (
	"slices"

	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/llvmdialect/thunks"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/bufferize"
	"github.com/ksc/ksc/passes/checks"
	"github.com/ksc/ksc/passes/complexes"
	"github.com/ksc/ksc/passes/contract"
	"github.com/ksc/ksc/passes/elementary"
	"github.com/ksc/ksc/passes/fastmath"
	"github.com/ksc/ksc/passes/flatten"
	"github.com/ksc/ksc/passes/inline"
	"github.com/ksc/ksc/passes/loops"
	"github.com/ksc/ksc/passes/lower"
	"github.com/ksc/ksc/passes/memory"
	"github.com/ksc/ksc/passes/nests"
	"github.com/ksc/ksc/passes/owners"
	"github.com/ksc/ksc/passes/ranges"
	"github.com/ksc/ksc/passes/scalar"
	"github.com/ksc/ksc/passes/structured"
	"github.com/ksc/ksc/passes/symbols"
	"github.com/ksc/ksc/passes/threads"
	"github.com/ksc/ksc/passes/vectorize"
	"github.com/ksc/ksc/passes/vectors"
)

// Passes returns every pass that a pipeline can name, with those options of MLIR's
// that make no difference here.
func Passes() []*passes.Pass {
	const indexWidth = "index-bitwidth=0|64"
	return slices.Concat(bufferize.Named(), structured.Named(), nests.Named(), vectors.Named(), complexes.Named(), []*passes.Pass{
		scalar.Canonicalize().Ignoring("top-down", "region-simplify", "max-iterations", "max-num-rewrites", "test-convergence"),
		scalar.CSE,
		scalar.DeadCode.Ignoring("canonicalize"),
		scalar.Mem2Reg.Ignoring("region-simplify"),
		scalar.SCCP,
		scalar.SROA,
		scalar.TailCalls,
		scalar.ThreadJumps,
		inline.Module.Ignoring("default-pipeline", "op-pipelines", "max-iterations", "inlining-threshold=-1"),
		symbols.DeadSymbols,
		symbols.Specialize,
		passes.ForAnyMachine(contract.Kernels),
		loops.FromRecursion,
		loops.Hoist,
		loops.Rotate,
		loops.Duplicate(scalar.Canonicalize()),
		loops.Streamline,
		ranges.Optimize,
		memory.Forward,
		memory.Reuse,
		passes.ForAnyMachine(new(threads.Callees).Loops),
		passes.ForAnyMachine(vectorize.Loops),
		passes.ForAnyMachine(elementary.Functions),
		passes.ForAnyMachine(elementary.Powers),
		passes.ForAnyMachine(elementary.Remainders),
		fastmath.Allow,
		passes.ForAnyMachine(fastmath.Use),
		flatten.Values,
		convertForeign(),
		checks.Drop,
		checks.Version(nil),
		owners.Cancel,
		owners.ToRegisters,
		owners.ToStack,
		owners.LowerInline,
		lower.Affine,
		lower.CheckBounds,
		lower.ExpandIndexOps,
		lower.ExpandMemRef,
		lower.ExpandRealloc.Ignoring("emit-deallocs=true|1"),
		lower.ExpandStridedMetadata,
		lower.KaleidoscopeToMemRef,
		lower.SCFToCF.Ignoring("allow-pattern-rollback"),
		lower.ReconcileCasts,
		lower.ExpandArith.Ignoring("include-bf16", "include-f4e2m1", "include-f8e8m0"),
		lower.MathToFuncs.Ignoring("convert-ctlz=false|0", "min-width-of-fpowi-exponent=0|1"),
		lower.MathToLibm,
		llvm.RequestCWrappers,
		llvm.ConvertIndex.Ignoring(indexWidth),
		llvm.ConvertUB.Ignoring(indexWidth),
		llvm.ConvertArith.Ignoring(indexWidth),
		llvm.ConvertCF.Ignoring(indexWidth),
		llvm.ConvertFunc.Ignoring(indexWidth, "use-bare-ptr-memref-call-conv=false|0"),
		llvm.ConvertComplex,
		llvm.ConvertThreads,
		llvm.ConvertMath.Ignoring("approximate-log1p"),
		llvm.ConvertMemRef.Ignoring(indexWidth, "use-aligned-alloc", "use-generic-functions=false|0"),
		llvm.ConvertVector.Ignoring("reassociate-fp-reductions", "force-32bit-vector-indices", "use-vector-alignment", "vector-contract-lowering", "vector-transpose-lowering",
			"enable-amx", "enable-arm-bf16", "enable-arm-i8mm", "enable-arm-neon", "enable-arm-sve", "enable-x86vector"),
		llvm.ConvertAll.Ignoring("dynamic", "allow-pattern-rollback"),
	})
}

// convertForeign returns the lowering as a pipeline names it.
func convertForeign() *passes.Pass {
	convertFor := func(t Target) *passes.Pass { return thunks.Convert(thunks.Options{Platform: t.convention()}) }
	pass := convertFor(DefaultTarget())
	pass.Options = []passes.Option{{Name: "target", Summary: "whose conventions to follow, as -target names it; by default this machine's"}}
	pass.Configure = func(values map[string]string) (func() passes.Runner, error) {
		target, err := ParseTarget(values["target"])
		return convertFor(target).New, err
	}
	return pass
}
