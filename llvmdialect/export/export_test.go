package export_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/llvmdialect/export"
)

func exported(t *testing.T, text string) (string, error) {
	t.Helper()
	module, err := ir.Parse(ir.NewSource("in.mlir", text), ir.NewRegistry(llvm.Dialect, arith.Dialect))
	require.NoError(t, err)
	require.NoError(t, ir.Verify(module.Op))
	var out strings.Builder
	err = export.Write(&out, module)
	return out.String(), err
}

var (
	incidental     = regexp.MustCompile(`(?m)^(source_filename|!).*$|;.*$|(, )?align \d+$`)
	attributeGroup = regexp.MustCompile(`(?m)^attributes (#\d+) = (.*)$`)
	groupReference = regexp.MustCompile(`#\d+`)
)

// canonical returns the lines of a module as LLVM prints it, without what the two writers may
// differ in: names, metadata, the order of declarations, and the alignments that MLIR fills in.
func canonical(t *testing.T, text string) []string {
	t.Helper()
	printed := incidental.ReplaceAllString(testenv.Run(t, text, "opt-22", "-S", "--passes=strip,verify"), "")
	groups := map[string]string{}
	for _, match := range attributeGroup.FindAllStringSubmatch(printed, -1) {
		groups[match[1]] = match[2]
	}
	printed = groupReference.ReplaceAllStringFunc(attributeGroup.ReplaceAllString(printed, ""), func(name string) string { return groups[name] })
	var lines, declarations []string
	for line := range strings.Lines(printed) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "declare ") {
			declarations = append(declarations, line)
		} else if line != "" {
			lines = append(lines, line)
		}
	}
	slices.Sort(declarations)
	return append(lines, declarations...)
}

func TestWritesWhatMLIRDoes(t *testing.T) {
	text, err := os.ReadFile("testdata/module.mlir")
	require.NoError(t, err)
	got, err := exported(t, string(text))
	require.NoError(t, err)
	want := testenv.Run(t, string(text), "mlir-translate-22", "--mlir-to-llvmir")
	// MLIR's folder proves this of the constant address in an initializer.
	want = strings.Replace(want, "getelementptr inbounds nuw (", "getelementptr (", 1)
	assert.Equal(t, canonical(t, want), canonical(t, got))
}

func TestTwoEdgesToOneBlock(t *testing.T) {
	got, err := exported(t, `llvm.func @main(%count: i32) -> i32 {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %isZero = llvm.icmp "eq" %count, %zero : i32
  llvm.cond_br %isZero, ^exit(%count : i32), ^exit(%zero : i32)
^dead(%never: i32):
  llvm.br ^exit(%never : i32)
^exit(%status: i32):
  llvm.return %status : i32
}`)
	require.NoError(t, err)
	testenv.Run(t, got, "lli-22")
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"llvm.func @f() {\n%0 = arith.constant 1 : i32\nllvm.return }":                               "in.mlir:2:6: error: 'arith.constant' op is not in the llvm dialect",
		"llvm.mlir.global @g(dense<1> : tensor<1000000000000xi8>) : !llvm.array<1000000000000 x i8>": "would be over the limit",
	} {
		got, err := exported(t, text)
		assert.ErrorContains(t, err, want)
		assert.Empty(t, got)
	}
}
