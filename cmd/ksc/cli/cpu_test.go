package cli

import (
	"os/exec"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/internal/testenv"
)

// Without lzcnt a processor runs that instruction as bsr, and gives a wrong answer.
func TestCodeSuitsALesserProcessor(t *testing.T) {
	if testenv.Native(t); runtime.GOARCH != "amd64" {
		t.Skip("only amd64 has levels")
	}
	path := testenv.TempFile(t, "zeros.mlir", `func.func @main() -> f64 {
		%one = arith.constant 1 : i32
		%zeros = math.ctlz %one : i32
		%shifted = arith.shli %zeros, %one : i32
		%r = arith.sitofp %shifted : i32 to f64
		vector.print %r : f64
		return %r : f64 }`)
	// The last has AVX2, but its system would not save the registers.
	for _, cpu := range []string{"Nehalem", "max,-abm", "max,-bmi2", "max,-xsave"} {
		run := func(flags ...string) (string, error) {
			args := append([]string{"-cpu", cpu, testenv.Tool(t, "ksc"), "run", "-O0", path}, flags...)
			output, err := exec.Command(testenv.Tool(t, "qemu-x86_64"), args...).CombinedOutput()
			return string(output), err
		}
		output, err := run()
		require.NoError(t, err, "%s: %s", cpu, output)
		require.Regexp(t, `^62\n`, output, cpu)
		output, _ = run("-cpu=x86-64-v3")
		require.Contains(t, output, "cannot run code for x86-64-v3", cpu)
	}
}
