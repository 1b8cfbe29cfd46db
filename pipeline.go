package ksc

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
	"github.com/ksc/ksc/objfile"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/checks"
	"github.com/ksc/ksc/passes/complexes"
	"github.com/ksc/ksc/passes/contract"
	"github.com/ksc/ksc/passes/elementary"
	"github.com/ksc/ksc/passes/fastmath"
	"github.com/ksc/ksc/passes/inline"
	"github.com/ksc/ksc/passes/loops"
	"github.com/ksc/ksc/passes/lower"
	"github.com/ksc/ksc/passes/memory"
	"github.com/ksc/ksc/passes/nests"
	"github.com/ksc/ksc/passes/owners"
	"github.com/ksc/ksc/passes/ranges"
	"github.com/ksc/ksc/passes/scalar"
	"github.com/ksc/ksc/passes/structured"
	"github.com/ksc/ksc/passes/vectorize"
	"github.com/ksc/ksc/passes/vectors"
)

// A pipeline lists the passes that take one function to the llvm dialect. Read it from [pipeline.steps] down.
// pipeline_steps.go has the words that it is written in, such as when and onlyWhere.
type pipeline struct {
	Options
	features
	machine passes.Machine
	inliner *inline.Library
	*moduleAnalyses
	// These convert to the llvm dialect, and then make a function of each loop that threads share.
	convert, outline *passes.Pass
}

// features says which groups of passes a unit needs.
type features struct{ withArrays, withBlocks bool }

func featuresOf(unit *passes.Unit) features { return features{hasArrays(unit), unit.HasBlocks} }

// hasChecks reports whether loops may have checks that are worth taking out.
func (p pipeline) hasChecks() bool { return p.withBlocks || p.CheckBounds }

// mayGrowCode reports whether speed may be bought with size.
func (o Options) mayGrowCode() bool { return !o.Unoptimized && !o.Small }

func (p pipeline) steps() []passes.Step {
	if p.Unoptimized {
		return append(p.toLoops(), owners.Lower, lower.SCFToCF, earlyTailCalls, p.convert, scalar.TailCalls, p.outline)
	}
	return slices.Concat(p.toLoops(), p.simplify(), when(p.mayGrowCode(), p.parallelize()...), p.toBranches())
}

// toLoops leaves only scalars, vectors of one dimension, memrefs and structured control flow.
func (p pipeline) toLoops() []passes.Step {
	raises := p.mayGrowCode() && !p.CheckBounds
	return slices.Concat(
		when(p.FastMath, onlyWhere(fastmath.Allow, isUserCode)),
		always(lower.Affine),
		when(raises, nests.Raise(p.Remarks)),
		when(p.mayGrowCode(), contract.Kernels(p.machine, p.Remarks)),
		when(p.withArrays, structured.ToLoops, complexes.ToStandard),
		when(raises && !p.withArrays, whereHasLinalg(structured.ToLoops), whereHasLinalg(vectors.Lower)),
		when(p.CheckBounds, lower.CheckBounds),
		when(p.withArrays, vectors.Lower),
	)
}

// simplify has the optimisations that also help callers, which inline the function as it is at Publish.
func (p pipeline) simplify() []passes.Step {
	hoists := p.mayGrowCode() && p.hasChecks()
	unlessHoisting := func(pass *passes.Pass) *passes.Pass {
		return onlyWhere(pass, func(op *ir.Op) bool { return !hoists || !isChecked(op) })
	}
	return slices.Concat(
		always(
			scalar.SROA,
			scalar.Mem2Reg,     // Early, so that all the rest see values, not memory.
			p.inliner.Inline(), // Callees are simplified already; what follows fits them to their calls.
			p.canonicalize(),
		),
		when(p.withBlocks, each(whereInvoking, p.inliner.InlineResolved(), p.canonicalize())...),
		always(
			loops.FromRecursion,
			promoteArrays,
			scalar.DeadCode,
			loops.Hoist, // Before rotation, which copies what is left in a loop's test.
			scalar.CSE,  // After hoisting, which brings equal ops together.
		),
		when(p.hasChecks(), each(whereChecked,
			memory.Reuse, scalar.CSE, checks.Drop, p.canonicalize(), owners.Cancel, owners.ToRegisters, promoteArrays, scalar.DeadCode, loops.Hoist, scalar.CSE)...),
		when(p.mayGrowCode(), unlessHoisting(nests.Reshape(p.machine, p.Remarks))), // While sums are still in memory, and loops have no guards.
		always(unlessHoisting(memory.Forward), p.inliner.Publish()),
		when(hoists, p.hoistChecks()...),
	)
}

// hoistChecks frees loops from their checks, and then does for them what others have had already.
// Callers take a function as it was before, since they may free a larger nest.
func (p pipeline) hoistChecks() []passes.Step {
	whereRaisedLoops := func(pass *passes.Pass) *passes.Pass { return whereCheckedLoops(whereHasLinalg(pass)) }
	return slices.Concat(
		each(whereCheckedLoops, checks.Version(p.Remarks), p.canonicalize(), loops.Hoist, scalar.CSE),
		each(whereChecked, owners.ToStack, promoteArrays),
		when(!p.CheckBounds, whereCheckedLoops(nests.Raise(p.Remarks))),
		when(!p.CheckBounds, each(whereRaisedLoops,
			contract.Kernels(p.machine, p.Remarks), structured.ToLoops, vectors.Lower, p.canonicalize(), loops.Hoist, scalar.CSE)...),
		always(whereCheckedLoops(nests.Reshape(p.machine, p.Remarks)), whereChecked(memory.Forward)),
	)
}

// parallelize gives loops threads and vectors. It follows Publish, so that it is done again in each caller, which knows more of the arrays and the bounds.
func (p pipeline) parallelize() []passes.Step {
	return slices.Concat(
		always(
			p.aligner.Pass(),
			p.callees.Loops(p.machine, p.Remarks),
			vectorize.Loops(p.machine, p.Remarks),
			nests.Slide(p.machine, p.Remarks),
			elementary.Remainders(p.machine, nil),
			elementary.Functions(p.machine, nil),
		),
		when(p.Target.orDefault().OS == objfile.Linux, elementary.Powers(p.machine, nil)),
		always(loops.Streamline),
	)
}

// toBranches lowers structured control flow to branches, optimises those, and converts to the llvm dialect.
func (p pipeline) toBranches() []passes.Step {
	tidy := []*passes.Pass{p.canonicalize(), promoteArrays, loops.Hoist, scalar.CSE, memory.Forward}
	return slices.Concat(
		always(
			owners.LowerInline, // Only now, as the loop passes can tell a new block from all others.
			loops.Rotate,
			lower.SCFToRotatedCF,
			// Decides the guards of rotated loops, and removes empty blocks. Fusing sooner would hide sums from the loop passes.
			p.canonicalize(fastmath.Contractions(p.machine)...),
			resumingOutlinedLoops(scalar.ThreadJumps),
		),
		when(p.mayGrowCode(), p.inliner.Recursion(tidy...), loops.Duplicate(tidy[0], tidy[1:]...)),
		always(
			ranges.Optimize,
			earlyTailCalls,
			p.convert,
			shareAddresses,
			scalar.TailCalls, // Last, because only llvm.call can carry the mark.
			p.outline,        // But for this, whose closures would hide that the stack is private.
		),
	)
}

func (p pipeline) canonicalize(more ...rewrite.Pattern) *passes.Pass {
	patterns := append(arith.Narrowing(), scf.IfToSelect(), fastmath.Reciprocals())
	if p.mayGrowCode() {
		patterns = append(append(patterns, loops.Count(), loops.Unroll(p.Remarks)), elementary.Simplifications()...)
	}
	return scalar.Canonicalize(append(patterns, more...)...)
}
