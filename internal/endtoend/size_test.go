package endtoend_test

import (
	"debug/elf"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
)

// ourSize returns the bytes of instructions and constants in the functions that a program reaches, at -Os.
func ourSize(t *testing.T, path string) (size int) {
	t.Helper()
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	compiler, err := ksc.NewCompiler(ksc.Options{Target: ksc.Target{Arch: asm.ARM64}, Small: true}, ksc.File)
	require.NoError(t, err)
	program, err := compiler.CompileProgram(t.Context(), ir.NewSource(path, string(text)))
	require.NoError(t, err)
	symbols := map[string]*asm.Symbol{}
	for _, symbol := range program.Objects[0].Symbols {
		symbols[symbol.Name] = symbol
	}
	for reached := []string{ksc.Entry}; len(reached) > 0; reached = reached[1:] {
		if symbol := symbols[reached[0]]; symbol != nil {
			delete(symbols, symbol.Name)
			size += len(symbol.Data)
			for _, reloc := range symbol.Relocs {
				reached = append(reached, reloc.Target.Name)
			}
		}
	}
	return size
}

// clangSize is ourSize for the program's C twin, neither unrolled nor vectorised.
func clangSize(t *testing.T, path string) (size int) {
	t.Helper()
	twin, object := testenv.Run(t, "", "python3", testenv.Shared(t, "bench", "ks2c.py"), path), filepath.Join(t.TempDir(), "twin.o")
	testenv.Run(t, twin, "clang-22", "--target=aarch64-linux-gnu", "-O2", "-ffp-contract=off", "-fno-math-errno",
		"-fno-unroll-loops", "-fno-vectorize", "-fno-slp-vectorize", "-xc", "-c", "-", "-o", object)
	file, err := elf.Open(object)
	require.NoError(t, err)
	defer file.Close()
	for _, section := range file.Sections {
		if strings.HasPrefix(section.Name, ".text") || strings.HasPrefix(section.Name, ".rodata.cst") {
			size += int(section.Size)
		}
	}
	return size
}

func TestARM64CodeSize(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(testenv.Shared(t, "bench", "ks"), "*.ks"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	var ours, theirs int
	for _, path := range paths {
		our, their := ourSize(t, path), clangSize(t, path)
		t.Logf("%-14s %5d %5d %.2f", filepath.Base(path), our, their, float64(our)/float64(their))
		ours, theirs = ours+our, theirs+their
	}
	t.Logf("%-14s %5d %5d %.2f", "all", ours, theirs, float64(ours)/float64(theirs))
	require.LessOrEqual(t, float64(ours), 1.25*float64(theirs))
}
