package threads_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	_ "github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
)

func TestWrongSharesAreRefused(t *testing.T) {
	const share, chunk, sum = "threads.share %n width %n grain ", " { ^bb0(%start: i64, %end: i64): ", "1 from %n : i64 -> i64"
	for op, want := range map[string]string{
		share + "1 { threads.yield }":                                           "the start and the end of a chunk",
		share + "0" + chunk + "threads.yield }":                                 "grain must be positive",
		share + "1" + chunk + "llvm.return }":                                   "cannot leave the body",
		share + "1" + chunk + "threads.yield %n : i64 }":                        "a part of the type of each result",
		share + sum + chunk + "threads.yield %n : i64 }":                        "a combiner for each result",
		share + sum + chunk + `threads.yield %n : i64 } {combiners = ["muli"]}`: "can combine only",
	} {
		module, err := ir.Parse(ir.NewSource("test.mlir", "llvm.func @f(%n: i64) {\n"+op+"\nllvm.return\n}"), ir.NewRegistry(ksc.Dialects()...))
		require.NoError(t, err, op)
		require.ErrorContains(t, ir.Verify(module.Op), want, op)
	}
}
