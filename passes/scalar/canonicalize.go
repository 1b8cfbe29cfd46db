// Package scalar holds the classic passes that simplify the inside of a function. They know
// ops only by their traits and interfaces, so they serve every dialect and level.
//
//   - [Canonicalize] folds ops and applies their rewrite patterns.
//   - [CSE] eliminates common subexpressions. It is the shortest, and the one to read first.
//   - [SROA] splits stack aggregates, and [Mem2Reg] turns stack slots into SSA values.
//   - [SCCP] propagates constants, and [DeadCode] removes what nothing needs.
//   - [ThreadJumps] threads jumps, and [TailCalls] finds and marks tail calls.
package scalar

import (
	"io"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
	"github.com/ksc/ksc/passes"
)

// Canonicalize returns the pass that folds ops and applies their own patterns, and
// any others given, until nothing changes.
func Canonicalize(patterns ...rewrite.Pattern) *passes.Pass {
	traced := func(trace io.Writer) passes.Runner {
		driver := rewrite.Driver{Patterns: patterns, Trace: trace}
		return func(op *ir.Op) error { return driver.Run(op.Regions()[0]) }
	}
	return &passes.Pass{
		Name:      "canonicalize",
		Summary:   "fold constants and bring ops and control flow to their simplest form",
		New:       func() passes.Runner { return traced(nil) },
		NewTraced: traced,
	}
}
