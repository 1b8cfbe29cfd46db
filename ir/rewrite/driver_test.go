package rewrite_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/dialects/arith"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

func sum(t *testing.T) *ir.Region {
	t.Helper()
	source := ir.NewSource("sum.mlir", "func.func @f(%x: i64, %y: i64) -> i64 {\n%0 = arith.addi %x, %y : i64\nreturn %0 : i64 }")
	module, err := ir.Parse(source, ir.NewRegistry(arith.Dialect, fn.Dialect))
	require.NoError(t, err)
	return module.Body().First().Regions()[0]
}

func TestPatternsThatUndoEachOtherAreNamed(t *testing.T) {
	driver := rewrite.Driver{Patterns: []rewrite.Pattern{
		rewrite.NewPattern("there", func(r *rewrite.Rewriter, op arith.AddIOp) rewrite.Result {
			return r.Replace(op.Op, arith.SubI(&r.Builder, op.LHS(), op.RHS()))
		}),
		rewrite.NewPattern("back", func(r *rewrite.Rewriter, op arith.SubIOp) rewrite.Result {
			return r.Replace(op.Op, arith.AddI(&r.Builder, op.LHS(), op.RHS()))
		}),
	}}
	assert.ErrorContains(t, driver.Run(sum(t)), "is rewritten without end by back and there")
}

func TestTraceSaysWhyAPatternDeclined(t *testing.T) {
	var trace strings.Builder
	never := rewrite.NewPattern("never", func(*rewrite.Rewriter, arith.AddIOp) rewrite.Result { return rewrite.Decline("it is shy") })
	driver := rewrite.Driver{Patterns: []rewrite.Pattern{never}, Trace: &trace}
	require.NoError(t, driver.Run(sum(t)))
	assert.Contains(t, trace.String(), "sum.mlir:2:6: never declined: it is shy\n")
}

func TestPatternThatOnlyClaimsAChangeIsNamed(t *testing.T) {
	idle := rewrite.NewPattern("idle", func(r *rewrite.Rewriter, op arith.AddIOp) rewrite.Result {
		r.Revisit(op.Op)
		return rewrite.Applied
	})
	assert.ErrorContains(t, (&rewrite.Driver{Patterns: []rewrite.Pattern{idle}}).Run(sum(t)), "is rewritten without end by idle")
}

func TestOpThatFoldsToItselfIsLeftAlone(t *testing.T) {
	body := sum(t)
	and := ir.NewBuilder(body.Entry()).Create(arith.AndIDef, ir.I64, nil, nil)
	and.MoveBefore(body.Entry().First())
	and.SetOperand(0, and.Result())
	and.SetOperand(1, and.Result())
	require.Same(t, and.Result(), ir.Fold(and).Value)
	require.NoError(t, new(rewrite.Driver).Run(body))
	assert.Same(t, body.Entry(), and.Block())
}
