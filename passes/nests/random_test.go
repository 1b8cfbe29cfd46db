package nests_test

import (
	"flag"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/internal/mlirgen"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/bufferize"
	"github.com/ksc/ksc/passes/loops"
	"github.com/ksc/ksc/passes/nests"
	"github.com/ksc/ksc/passes/scalar"
	"github.com/ksc/ksc/passes/structured"
)

var (
	programs  = flag.Uint64("programs", 150, "how many random programs to try")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first")
)

func transform(t *testing.T, text string, steps ...passes.Step) string {
	t.Helper()
	module, err := ir.Parse(ir.NewSource("test.mlir", text), ir.NewRegistry(ksc.Dialects()...))
	require.NoError(t, err, text)
	require.NoError(t, passes.NewManager(passes.Options{VerifyEach: true}, steps...).Run(passes.UnitOf(module)), text)
	return module.String()
}

// output runs a program with no other optimisation.
func output(t *testing.T, text string) string {
	t.Helper()
	var printed strings.Builder
	options := jit.Options{Options: ksc.Options{Unoptimized: true}, Output: &printed, CatchCrashes: true}
	require.NoError(t, jit.Run(t.Context(), options, ir.NewSource("test.mlir", text)), text)
	return printed.String()
}

func TestRandomNestsKeepTheirBits(t *testing.T) {
	testenv.Native(t)
	counts := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+*programs; seed++ {
		var remarks passes.Remarks
		text := mlirgen.NestProgram(seed)
		steps := append([]passes.Step{passes.Throughout{structured.FuseProducers(&remarks), structured.ReuseInputs}}, bufferize.Steps(true)...)
		after := transform(t, text, append(steps, bufferize.DistinguishArguments, passes.Throughout{
			nests.Raise(&remarks), structured.ToLoops, scalar.Canonicalize(), loops.Hoist, scalar.CSE,
			nests.ReshapeForCaches(64<<(seed%3*2), 4096, &remarks),
		})...)
		found := remarks.Take()
		if len(found) > 0 {
			require.Equal(t, output(t, text), output(t, after), "seed %d: %v\n%s", seed, found, after)
		}
		for _, remark := range found {
			counts[strings.Fields(remark.Text)[0]]++
		}
	}
	t.Log(counts)
	for _, start := range []string{"fused", "taken", "interchanged,", "given", "merged", "takes", "unrolled", "tiled,", "copied,"} {
		require.Positive(t, counts[start], "no remark starts with %q", start)
	}
}
