package ksc

import (
	"errors"
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/objfile"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/bufferize"
	"github.com/ksc/ksc/passes/complexes"
	"github.com/ksc/ksc/passes/contract"
	"github.com/ksc/ksc/passes/elementary"
	"github.com/ksc/ksc/passes/fastmath"
	"github.com/ksc/ksc/passes/inline"
	"github.com/ksc/ksc/passes/loops"
	"github.com/ksc/ksc/passes/lower"
	"github.com/ksc/ksc/passes/memory"
	"github.com/ksc/ksc/passes/nests"
	"github.com/ksc/ksc/passes/ranges"
	"github.com/ksc/ksc/passes/scalar"
	"github.com/ksc/ksc/passes/structured"
	"github.com/ksc/ksc/passes/symbols"
	"github.com/ksc/ksc/passes/threads"
	"github.com/ksc/ksc/passes/vectorize"
	"github.com/ksc/ksc/passes/vectors"
)

// pipeline returns the passes that take one function to the llvm dialect, by way of a conversion.
func pipeline(options Options, withArrays bool, machine passes.Machine, library *inline.Library, callees *threads.Callees, convert *passes.Pass) []passes.Step {
	var first []passes.Step
	if options.FastMath {
		first = append(first, fastmath.Allow)
	}
	first = append(first, lower.Affine)
	raises := !options.Unoptimized && !options.Small && !options.CheckBounds
	if raises {
		first = append(first, nests.Raise(options.Remarks))
	}
	if !options.Unoptimized && !options.Small {
		first = append(first, contract.Kernels(machine, options.Remarks))
	}
	if withArrays {
		first = append(first, structured.ToLoops, complexes.ToStandard)
	} else if raises {
		first = append(first, whereRaised(structured.ToLoops), whereRaised(vectors.Lower))
	}
	if options.CheckBounds {
		first = append(first, lower.CheckBounds)
	}
	if withArrays {
		first = append(first, vectors.Lower)
	}
	outline := llvm.ConvertThreads
	if convert == llvm.ConvertForBackEnd {
		outline = llvm.ConvertThreadsForBackEnd
	}
	if options.Unoptimized {
		return append(first,
			lower.SCFToCF,
			convert,
			scalar.TailCalls,
			outline,
		)
	}
	patterns := append(arith.Narrowing(), scf.IfToSelect(), fastmath.Reciprocals())
	var reshape, enlarge, copies []passes.Step
	if !options.Small {
		patterns = append(patterns, loops.Count(), loops.Unroll(options.Remarks))
		patterns = append(patterns, elementary.Simplifications()...)
		reshape = append(reshape, nests.Reshape(machine, options.Remarks))
		enlarge = append(enlarge, bufferize.Align, callees.Loops(machine, options.Remarks))
		enlarge = append(enlarge, vectorize.Loops(machine, options.Remarks), nests.Slide(machine, options.Remarks))
		enlarge = append(enlarge, elementary.Remainders(machine, nil), elementary.Functions(machine, nil))
		if options.Target.orDefault().OS == objfile.Linux {
			enlarge = append(enlarge, elementary.Powers(machine, nil))
		}
		enlarge = append(enlarge, loops.Streamline)
		tidy := []*passes.Pass{scalar.Canonicalize(patterns...), promoteArrays, loops.Hoist, scalar.CSE, memory.Forward}
		copies = append(copies, library.Recursion(tidy...), loops.Duplicate(tidy...))
	}
	return slices.Concat(first, []passes.Step{
		// Structured control flow.
		scalar.SROA,
		scalar.Mem2Reg,   // Early, so that all the rest see values, not memory.
		library.Inline(), // Callees are simplified already; what follows fits them to their calls.
		scalar.Canonicalize(patterns...),
		loops.FromRecursion,
		promoteArrays,
		scalar.DeadCode,
		loops.Hoist, // Before rotation, which copies what is left in a loop's test.
		scalar.CSE,  // After hoisting, which brings equal ops together.
	}, reshape, []passes.Step{ // While sums are still in memory, and loops have no guards.
		memory.Forward, // After that, which makes equal indices one value.
		library.Publish(),
	}, enlarge, []passes.Step{ // In each caller, which knows more of the arrays and the bounds.
		loops.Rotate,

		// Blocks and branches.
		lower.SCFToRotatedCF,
		// Decides the guards of rotated loops, and removes empty blocks. Fusing sooner would hide sums from the loop passes.
		scalar.Canonicalize(slices.Concat(patterns, fastmath.Contractions(machine))...),
		resumingTasks(scalar.ThreadJumps),
	}, copies, []passes.Step{
		ranges.Optimize,
		convert,
		shareAddresses,
		scalar.TailCalls, // Last, because only llvm.call can carry the mark.
		outline,          // But for this, whose closures would hide that the stack is private.
	})
}

// surveyCallees finds the functions that a parallel loop may call. Checks of bounds would give any of them an assertion.
func (o Options) surveyCallees(callees *threads.Callees, unit *passes.Unit) {
	if !o.Unoptimized && !o.Small && !o.CheckBounds {
		callees.Survey(unit)
	}
}

// resumingTasks returns a pass at which each loop that has become a function rejoins the pipeline.
func resumingTasks(pass *passes.Pass) *passes.Pass {
	copied := *pass
	copied.Resumes = llvm.IsTask
	return &copied
}

// promoteArrays puts in registers the stack arrays whose indices inlining and unrolling have made constant.
var promoteArrays = &passes.Pass{Name: "promote-arrays", Summary: "turn small stack arrays into SSA values", New: func() passes.Runner {
	split, promote := scalar.SROA.New(), scalar.Mem2Reg.New()
	return func(op *ir.Op) error {
		if arena := op.Regions()[0].Arena(); !arena.MayHold(memref.Dialect) || !arena.MayHoldTrait(ir.StackAllocates) {
			return nil
		}
		return errors.Join(split(op), promote(op))
	}
}}

// shareAddresses hoists and merges the arithmetic that conversion has given each access to a row or a view.
var shareAddresses = &passes.Pass{Name: "share-addresses", Summary: "compute the address of each row once", New: func() passes.Runner {
	hoist, merge := loops.Hoist.New(), scalar.CSE.New()
	return func(op *ir.Op) error {
		if !llvm.HasCompoundAddresses(op.Regions()[0]) {
			return nil
		}
		return errors.Join(hoist(op), merge(op))
	}
}}

func (o Options) specializes(unit *passes.Unit) bool {
	return !o.Unoptimized && symbols.IsWorthSpecializing(unit)
}

// specialize fits private functions to their calls. It comes before the functions go their own ways.
func (o Options) specialize(unit *passes.Unit, options passes.Options) error {
	if !o.specializes(unit) {
		return nil
	}
	return passes.NewManager(options, symbols.Specialize).Run(unit)
}

// lowerGlobals takes the ops that stand directly in the module to the llvm dialect.
func lowerGlobals(unit *passes.Unit) error {
	for op := range unit.Module.Body().Ops() {
		if !op.Has(ir.Isolated) {
			return llvm.ConvertAll.New()(unit.Module.Op)
		}
	}
	return nil
}
