package structured_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/structured"
)

// onMatrices puts some ops between two matrices and a result.
func onMatrices(ops string) string {
	return `!m = tensor<2x2xf32>
	!v = tensor<4xf32>
	func.func @main() -> !m {
		%a = arith.constant dense<[[1.1, 2.3], [-0.7, 4.9]]> : !m
		%b = arith.constant dense<[[0.3, -1.9], [5.3, 2.1]]> : !m
		%e = tensor.empty() : !m
		` + ops + `
		return %r : !m
	}`
}

func TestProducersAreFusedWhereThatPays(t *testing.T) {
	const twoReaders = `%q = linalg.add ins(%p, %b : !m, !m) outs(%e : !m) -> !m
		%s = linalg.matmul ins(%q, %b : !m, !m) outs(%b : !m) -> !m
		%r = linalg.sub ins(%p, %s : !m, !m) outs(%e : !m) -> !m`
	for name, c := range map[string]struct {
		ops  string
		left int
	}{
		"a costly op whose readers become one": {`%p = linalg.div ins(%a, %b : !m, !m) outs(%e : !m) -> !m
			%q = linalg.mul ins(%p, %p : !m, !m) outs(%p : !m) -> !m
			%r = linalg.sub ins(%q, %p : !m, !m) outs(%e : !m) -> !m`, 1},
		"a cheap op with two readers":  {"%p = linalg.mul ins(%a, %b : !m, !m) outs(%e : !m) -> !m\n" + twoReaders, 3},
		"a costly op with two readers": {"%p = linalg.div ins(%a, %b : !m, !m) outs(%e : !m) -> !m\n" + twoReaders, 4},
		"a transposition into a product": {`%p = linalg.transpose ins(%a : !m) outs(%e : !m) permutation = [1, 0]
			%r = linalg.matmul ins(%p, %b : !m, !m) outs(%b : !m) -> !m`, 1},
		"reshapes between": {`%p = linalg.add ins(%a, %b : !m, !m) outs(%e : !m) -> !m
			%flat = tensor.collapse_shape %p [[0, 1]] : !m into !v
			%f = tensor.empty() : !v
			%q = linalg.abs ins(%flat : !v) outs(%f : !v) -> !v
			%square = tensor.expand_shape %q [[0, 1]] output_shape [2, 2] : !v into !m
			%r = linalg.sub ins(%square, %b : !m, !m) outs(%e : !m) -> !m`, 1},
		"an update of its input between": {`%p = linalg.add ins(%a, %b : !m, !m) outs(%e : !m) -> !m
			%i = arith.constant 1 : index
			%x = arith.constant 7.0 : f32
			%c = tensor.insert %x into %a[%i, %i] : !m
			%r = linalg.sub ins(%p, %c : !m, !m) outs(%e : !m) -> !m`, 2},
	} {
		after := requireSameMeaning(t, onMatrices(c.ops), structured.FuseProducers(nil))
		require.Equal(t, c.left, strings.Count(after, " outs("), "%s\n%s", name, after)
	}
}

func TestOpsThatReadTheirOwnResultsAreNotFused(t *testing.T) {
	const text = `!t = tensor<4xf32>
	func.func @f() {
		return
	^unreachable:
		%e = tensor.empty() : !t
		%x = linalg.add ins(%y, %e : !t, !t) outs(%e : !t) -> !t
		%y = linalg.mul ins(%x, %e : !t, !t) outs(%e : !t) -> !t
		%z = linalg.mul ins(%z, %z : !t, !t) outs(%z : !t) -> !t
		return
	}`
	for _, pass := range []*passes.Pass{structured.FuseProducers(nil), structured.FuseElementwise} {
		module, err := ir.Parse(ir.NewSource("test.mlir", text), ir.NewRegistry(ksc.Dialects()...))
		require.NoError(t, err)
		before := module.String()
		require.NoError(t, passes.NewManager(passes.Options{VerifyEach: true}, passes.Throughout{pass}).Run(passes.UnitOf(module)))
		require.Equal(t, before, module.String())
	}
}

func TestOnlyTheLastReaderWritesOverATemporary(t *testing.T) {
	after := requireSameMeaning(t, onMatrices(`%p = linalg.add ins(%a, %b : !m, !m) outs(%e : !m) -> !m
		%q = linalg.mul ins(%p, %b : !m, !m) outs(%e : !m) -> !m
		%r = linalg.sub ins(%p, %q : !m, !m) outs(%e : !m) -> !m`), structured.ReuseInputs)
	require.Regexp(t, `(?s)%1 = linalg.add .* outs\(%0 .*linalg.mul .* outs\(%0 .*linalg.sub .* outs\(%1 `, after)
}
