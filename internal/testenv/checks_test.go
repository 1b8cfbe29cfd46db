package testenv_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel"
	"github.com/ksc/ksc/isel/amd64"
	llvm "github.com/ksc/ksc/llvmdialect"
)

func TestEveryTestThatCanGenerateCodeImportsThisPackage(t *testing.T) {
	const module = "github.com/ksc/ksc"
	generating := 0
	for line := range strings.Lines(testenv.Run(t, "", "go", "list", "-test", "-f", `{{.ImportPath}}: {{join .Deps " "}} `, module+"/...")) {
		if strings.HasPrefix(line, module+"/examples/") {
			continue // They may import nothing internal. Package tutorials runs their tests, which then inherit the setting.
		}
		if name, deps, _ := strings.Cut(line, ":"); strings.HasSuffix(name, ".test") && strings.Contains(deps, module+"/isel ") {
			generating++
			assert.True(t, strings.Contains(deps, module+"/internal/testenv "), "%s must import testenv, if only as _", name)
		}
	}
	require.NotZero(t, generating)
}

// No allocation can be right for a value that one path leaves undefined.
func TestAllocationsAreCheckedUnasked(t *testing.T) {
	module, err := ir.Parse(ir.NewSource("test.mlir", `llvm.func @f(%c: i1, %x: i64) -> i64 {
		llvm.cond_br %c, ^define, ^use
	^define:
		%y = llvm.mul %x, %x : i64
		llvm.br ^use
	^use:
		llvm.return %y : i64 }`), ir.NewRegistry(llvm.Dialect))
	require.NoError(t, err)
	_, err = amd64.New(isel.Options{Unoptimized: true}).Function(module.Body().Last())
	require.ErrorContains(t, err, "wrong register allocation")
}
