package contract_test

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/cpu"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/internal/buildtest"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit"
	"github.com/ksc/ksc/objfile"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/contract"
)

var (
	firstSeed = flag.Int("seed", 0, "the seed of the first random contraction")
	cases     = flag.Int("cases", 30, "how many random contractions each test tries")
	keep      = flag.String("keep", "", "a file to write the random program to")
)

func run(t *testing.T, options jit.Options, program string) []string {
	t.Helper()
	var output strings.Builder
	options.Output, options.CatchCrashes = &output, true
	require.NoError(t, jit.Run(t.Context(), options, ksc.Text("in.mlir", program)))
	return strings.Fields(output.String())
}

func runPlainLoops(t *testing.T, program string) []string {
	t.Helper()
	return run(t, jit.Options{Options: ksc.Options{Unoptimized: true}}, program)
}

func assertSameCases(t *testing.T, want, got []string, points int) {
	t.Helper()
	require.Len(t, got, *cases)
	for i := range want {
		require.Equal(t, want[i], got[i], randomCase(*firstSeed+i, points))
	}
}

func countKernels(remarks *passes.Remarks) (count int) {
	for _, remark := range remarks.Take() {
		if strings.HasPrefix(remark.Text, "made a kernel") {
			count++
		}
	}
	return count
}

func nativeCPUs() []ksc.CPU {
	switch {
	case runtime.GOARCH != "amd64":
		return []ksc.CPU{ksc.Native}
	case cpu.X86.HasAVX512VL:
		return []ksc.CPU{ksc.X86V2, ksc.X86V3, ksc.X86V4}
	case cpu.X86.HasAVX2:
		return []ksc.CPU{ksc.X86V2, ksc.X86V3}
	}
	return []ksc.CPU{ksc.X86V2}
}

func TestKernelsGiveTheBitsOfPlainLoops(t *testing.T) {
	testenv.Native(t)
	const points = 1 << 20
	program := randomProgram(*firstSeed, *cases, points)
	if *keep != "" {
		require.NoError(t, os.WriteFile(*keep, []byte(program), 0o600))
	}
	want := runPlainLoops(t, program)
	for _, level := range nativeCPUs() {
		t.Run(level.String(), func(t *testing.T) {
			options := ksc.Options{CPU: level, Remarks: &passes.Remarks{}, Passes: passes.Options{VerifyEach: true}}
			assertSameCases(t, want, run(t, jit.Options{Options: options}, program), points)
			assert.Greater(t, countKernels(options.Remarks), *cases/2)
		})
	}
	t.Run("arm64", func(t *testing.T) {
		if runtime.GOOS != "linux" {
			t.Skip("the program is for Linux")
		}
		target, err := ksc.ParseTarget("linux/arm64")
		require.NoError(t, err)
		path := buildtest.File(t, objfile.Executable, ksc.Options{Target: target}, ksc.Text("in.mlir", program))
		output, err := testenv.Command(t, "arm64", path).Output()
		require.NoError(t, err)
		assertSameCases(t, want, strings.Fields(string(output)), points)
	})
}

func withKernels(t *testing.T, machine passes.Machine, remarks *passes.Remarks, program string) string {
	t.Helper()
	module, err := ir.Parse(ksc.Text("in.mlir", program), ir.NewRegistry(ksc.Dialects()...))
	require.NoError(t, err)
	for function := range module.Body().Ops() {
		require.NoError(t, contract.Kernels(machine, remarks).New()(function))
	}
	return module.String()
}

// The interpreter reports any access outside a buffer, and any use of memory that was never set.
func TestKernelsKeepToTheirArrays(t *testing.T) {
	testenv.Native(t)
	const points = 1500
	program := randomProgram(*firstSeed, *cases, points)
	want := runPlainLoops(t, program)
	for _, machine := range []passes.Machine{passes.SSE4, passes.AVX512} {
		t.Run(fmt.Sprint(machine.VectorBytes, " bytes"), func(t *testing.T) {
			assertSameCases(t, want, run(t, jit.Options{Interpret: true}, withKernels(t, machine, nil, program)), points)
		})
	}
}
