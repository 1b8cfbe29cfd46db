package bufferize_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/bufferize"
)

func afterStep(t *testing.T, text string, step passes.Step) string {
	t.Helper()
	module, err := ir.Parse(ir.NewSource("test.mlir", text), ir.NewRegistry(ksc.Dialects()...))
	require.NoError(t, err)
	require.NoError(t, passes.NewManager(passes.Options{VerifyEach: true}, step).Run(passes.UnitOf(module)))
	return module.String()
}

func TestOnlyArgumentsThatAreAlwaysApartAreDistinguished(t *testing.T) {
	const program = `!t = memref<8xf32>
	func.func private @copy(%from: !t, %to: !t) {
		linalg.copy ins(%from : !t) outs(%to : !t)
		return
	}
	func.func private @new() -> !t {
		%m = memref.alloc() : !t
		return %m : !t
	}
	func.func private @twins() -> (!t, !t) {
		%m = memref.alloc() : !t
		return %m, %m : !t, !t
	}
	func.func private @same(%m: !t) -> !t { return %m : !t }
	func.func @f(%p: !t, %q: !t) {
		%a = memref.alloc() : !t
		%b = call @new() : () -> !t
		%c = call @same(%a) : (!t) -> !t
		%d, %e = call @twins() : () -> (!t, !t)
		call @copy(%a, %b) : (!t, !t) -> ()
		MORE
		return
	}`
	for more, isApart := range map[string]bool{
		"call @copy(%b, %p) : (!t, !t) -> ()":       true,
		"call @copy(%a, %a) : (!t, !t) -> ()":       false,
		"call @copy(%p, %q) : (!t, !t) -> ()":       false,
		"call @copy(%a, %c) : (!t, !t) -> ()":       false,
		"call @copy(%d, %e) : (!t, !t) -> ()":       false,
		"%g = func.constant @copy : (!t, !t) -> ()": false,
	} {
		after := afterStep(t, strings.Replace(program, "MORE", more, 1), bufferize.DistinguishArguments)
		require.Equal(t, isApart, strings.Contains(after, "distinct_objects"), more)
	}
}

func TestDistinguishingWithstandsInnerModulesAndUnreachableCode(t *testing.T) {
	after := afterStep(t, `!t = memref<8xf32>
	func.func private @copy(%from: !t, %to: !t) {
		linalg.copy ins(%from : !t) outs(%to : !t)
		return
	}
	func.func private @new() -> !t {
		%m = memref.alloc() : !t
		return %m : !t
	}
	func.func @ring() {
		return
	^unreachable:
		%a, %b = memref.distinct_objects %a, %b : !t, !t
		func.call @copy(%a, %a) : (!t, !t) -> ()
		return
	}
	module {
		func.func private @copy()
		func.func private @new() -> !t
		func.func @f() -> !t {
			call @copy() : () -> ()
			%old = call @new() : () -> !t
			return %old : !t
		}
	}`, bufferize.DistinguishArguments)
	require.Equal(t, 1, strings.Count(after, "distinct_objects"), after)
	require.NotContains(t, after, "ksc.new")
}
