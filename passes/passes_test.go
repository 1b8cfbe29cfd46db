package passes_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/cf"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/checks"
	"github.com/ksc/ksc/passes/inline"
	"github.com/ksc/ksc/passes/loops"
	"github.com/ksc/ksc/passes/lower"
	"github.com/ksc/ksc/passes/memory"
	"github.com/ksc/ksc/passes/owners"
	"github.com/ksc/ksc/passes/ranges"
	"github.com/ksc/ksc/passes/scalar"
	"github.com/ksc/ksc/passes/symbols"
)

var update = flag.Bool("update", false, "rewrite the expected output of each pass")

func parse(t *testing.T, text string) *passes.Unit {
	t.Helper()
	registry := ir.NewRegistry(arith.Dialect, cf.Dialect, fn.Dialect, kaleidoscope.Dialect, math.Dialect, memref.Dialect, scf.Dialect)
	module, err := ir.Parse(ir.NewSource("test.mlir", text), registry)
	require.NoError(t, err)
	require.NoError(t, ir.Verify(module.Op))
	return passes.UnitOf(module)
}

// Each file of testdata is named for a pass, and holds its input and its output.
func TestPasses(t *testing.T) {
	var library inline.Library
	for _, pass := range []*passes.Pass{
		scalar.Canonicalize(), scalar.CSE, scalar.DeadCode, scalar.Mem2Reg, scalar.TailCalls,
		library.Inline(), loops.FromRecursion, loops.Hoist, loops.Rotate, scalar.ThreadJumps, memory.Forward, lower.SCFToCF, lower.KaleidoscopeToMemRef,
		loops.Duplicate(scalar.Canonicalize()), loops.Streamline, ranges.Optimize, symbols.Specialize,
		checks.Drop, checks.Version(nil), owners.Cancel, owners.ToStack,
	} {
		t.Run(pass.Name, func(t *testing.T) {
			path := filepath.Join("testdata", pass.Name+".txtar")
			archive, err := txtar.ParseFile(path)
			require.NoError(t, err)
			unit := parse(t, string(archive.Files[0].Data))
			library.Survey(unit)
			steps := []passes.Step{pass}
			if pass.ReadsCallees {
				steps = append(steps, library.Publish(), library.Recursion())
			}
			if !pass.OnModule {
				steps = []passes.Step{passes.Nested{Steps: steps}}
			}
			require.NoError(t, passes.NewManager(passes.Options{VerifyEach: true}, steps...).Run(unit))

			got := strings.TrimSpace(unit.Module.String()) + "\n"
			if *update {
				archive.Files = append(archive.Files[:1], txtar.File{Name: "output", Data: []byte(got)})
				require.NoError(t, os.WriteFile(path, txtar.Format(archive), 0o666))
			}
			require.Equal(t, string(archive.Files[1].Data), got)
		})
	}
}
