package ksc_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// runOpt returns what "ksc opt" prints, and then what it logs.
func runOpt(text string, args ...string) (string, error) {
	var out, log strings.Builder
	c, err := ksc.ParseOpt(args, &log)
	if err != nil {
		return "", err
	}
	err = c.Run(&out, ir.NewSource("<stdin>", text))
	return out.String() + log.String(), err
}

const foldable = `%loose = arith.constant 7 : i32
func.func @f(%a: i32) -> i32 {
  %0 = arith.constant 0 : i32
  %1 = arith.addi %a, %0 : i32
  %2 = builtin.unrealized_conversion_cast %1 : i32 to f32
  %3 = builtin.unrealized_conversion_cast %2 : f32 to i64
  %4 = builtin.unrealized_conversion_cast %3 : i64 to i32
  return %4 : i32
}
module @inner {
  func.func @g(%a: i32) -> i32 {
    %0 = arith.muli %a, %a : i32
    %1 = arith.muli %a, %a : i32
    %2 = arith.addi %0, %1 : i32
    return %2 : i32
  }
}
`

const located = `#x = loc("q":9:9)
func.func @f(%a: i32 loc("n"("a":1:2)), %b: i32 {t.x} loc(#late)) -> i32 {
  %0 = arith.addi %a, %b : i32 loc(fused<"m">["a":1:2, "b":3:4 to 5:6, unknown, "a":1:2])
  "t.op"(%0)[^b] <{a = affine_map<(d0) -> (d0 + 1)>}> ({
  ^x(%z: i32):
    "t.y"() : () -> () loc(unknown)
  }, {}) {l = #x} : (i32) -> () loc(callsite(callsite("f"("a":1:1) at "d":2:2) at callsite(#x at "c":1:1)))
^b(%q: i32):
  return %0 : i32 loc(#late)
}
#late = loc("late":1:1)
`

// manyFunctions is long enough to be read and printed on all cores. Each body ends with a given line.
func manyFunctions(count int, last func(i int) string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "func.func @f%d(%%v0: i64) -> i64 { // }\n", i)
		for j := range 20 {
			fmt.Fprintf(&text, "  %%c%d = arith.constant %d : i64\n  %%v%d = arith.addi %%v%[1]d, %%c%[1]d : i64\n", j, i+j%3, j+1)
		}
		fmt.Fprintf(&text, "  %s\n}\n", last(i))
	}
	return text.String()
}

func TestOptPrintsWhatMLIRDoes(t *testing.T) {
	withAttr := func(format string) string {
		return manyFunctions(70, func(i int) string {
			return fmt.Sprintf("return {t.s = \"}\\\"\", t.a = "+format+"} %%v20 : i64", (70-i)%9)
		})
	}
	const unregistered, locations = "--allow-unregistered-dialect", "--mlir-print-debuginfo"
	for _, c := range []struct {
		text string
		args []string
	}{
		{foldable, []string{"--reconcile-unrealized-casts", "--canonicalize=top-down=true max-iterations=3", "-cse"}},
		{foldable, []string{"--pass-pipeline=builtin.module(func.func(reconcile-unrealized-casts, canonicalize{top-down}))"}},
		{foldable, []string{"--pass-pipeline", "builtin.module(builtin.module(cse))"}},
		{foldable + "// -----\n" + foldable, []string{"--split-input-file", "--mlir-print-op-generic"}},
		{located, []string{unregistered, locations}},
		{located, []string{unregistered, locations, "--mlir-print-local-scope"}},
		{withAttr("affine_map<(d0) -> (d0 + %d)>"), []string{locations}},
		{withAttr("distinct[%d]<1>"), nil},
		{withAttr(`loc("a":%d:1)`), nil},
	} {
		got, err := runOpt(c.text, c.args...)
		require.NoError(t, err, c.args)
		assert.Equal(t, testenv.Run(t, c.text, "mlir-opt-22", c.args...), got, c.args)
	}
}

func TestLargeInputHasTheErrorOfReadingInOrder(t *testing.T) {
	for last, want := range map[string]string{
		"return %v20 : 1i":               "<stdin>:2192:3: error: number of operands",
		"return %none : i64":             "<stdin>:2192:10: error: use of undeclared",
		"return {t.a = #late} %v20: i64": "<stdin>:2192:17: error: undefined alias",
		"return":                         "<stdin>:2192:3: error: 'func.return' op has 0 operands",
	} {
		_, err := runOpt(manyFunctions(70, func(i int) string {
			if i >= 50 {
				return last
			}
			return "return %v20 : i64"
		}) + "#late = 1\n")
		require.Error(t, err, last)
		assert.ErrorContains(t, ir.Faults(err)[0], want)
	}
}

func TestWrongOptCommands(t *testing.T) {
	for args, want := range map[string]string{
		"--canonicalise":                               "did you mean 'canonicalize'?",
		"--split-input-fil":                            "did you mean 'split-input-file'?",
		"--canonicalize=top-dwn":                       "did you mean 'top-down'?",
		"--convert-arith-to-llvm=index-bitwidth=32":    "must be 0 or 64",
		"--pass-pipeline=cse":                          "as in 'builtin.module(cse)'",
		"--pass-pipeline=builtin.module(cse":           "expected ')'",
		"--pass-pipeline=builtin.module(func.fun())":   "did you mean 'func.func'?",
		"--pass-pipeline=builtin.module(scf.for(cse))": "not isolated",
		"--cse --pass-pipeline=builtin.module(cse)":    "not both",
		"a.mlir b.mlir":                                "one file",
		"-o":                                           "needs a value",
	} {
		_, err := runOpt("", strings.Fields(args)...)
		assert.ErrorContains(t, err, want, args)
	}
	_, err := runOpt("ML\xefR\x0d")
	assert.ErrorContains(t, err, "is MLIR bytecode")
	_, err = runOpt(located, "--allow-unregistered-dialect", "--canonicalize")
	assert.ErrorContains(t, err, "is unregistered and has successors")
}

func TestVerifyDiagnostics(t *testing.T) {
	const announced = `// expected-error @+1 {{unknown op}}
arith.nothing
// -----
// expected-note @below {{previously defined}}
%0 = arith.constant 1
%0 = arith.constant 2
// expected-error-re @above {{redefinition of {{.*}} '%0'}}
// -----
func.func @a() -> i32 { return } // expected-error {{has 0 operands}}
func.func @b() -> i32 { return } // expected-error {{has 0 operands}}
`
	_, err := runOpt(announced, "--split-input-file", "--verify-diagnostics")
	require.NoError(t, err)

	wrong := strings.Replace(announced, "previously", "never", 1)
	_, err = runOpt(wrong, "--split-input-file", "--verify-diagnostics")
	assert.ErrorContains(t, err, "<stdin>:5:1: error: unexpected note: previously defined here")
	assert.ErrorContains(t, err, `<stdin>:4:4: error: expected note "never defined" was not produced`)

	_, err = runOpt("arith.nothing", "--verify-diagnostics=only-expected")
	assert.NoError(t, err)
}

func TestOptDumpsAndTraces(t *testing.T) {
	got, err := runOpt(foldable, "--canonicalize", "-print-ir-before-all", "--mlir-print-ir-after-all")
	require.NoError(t, err)
	assert.Contains(t, got, "IR Dump Before canonicalize //----- //\nfunc.func @f(%arg0: i32) -> i32 {\n  %c0_i32")
	assert.Contains(t, got, "IR Dump After canonicalize //----- //\nfunc.func @g")

	const branch = "func.func @f() {\n%t = arith.constant true\nscf.if %t { func.call @f() : () -> () }\nreturn }"
	got, err = runOpt(branch, "--canonicalize", "--trace-rewrites")
	require.NoError(t, err)
	assert.Contains(t, got, "<stdin>:3:1")
}

func TestOptWithAPassOfOnesOwn(t *testing.T) {
	tag := func(text string) func() passes.Runner {
		return func() passes.Runner {
			return func(op *ir.Op) error { op.SetAttr("own.tag", ir.StringAttr(text)); return nil }
		}
	}
	own := &passes.Pass{
		Name: "tag", OnModule: true, New: tag("plain"), Options: []passes.Option{{Name: "text"}},
		Configure: func(values map[string]string) (func() passes.Runner, error) { return tag(values["text"]), nil },
	}
	c, err := ksc.ParseOpt([]string{"-p", "builtin.module(tag{text={a, b}})"}, io.Discard, ksc.Extension{Passes: passes.Catalog{own}})
	require.NoError(t, err)
	var out strings.Builder
	require.NoError(t, c.Run(&out, ir.NewSource("", "")))
	assert.Equal(t, "module attributes {own.tag = \"a, b\"} {\n}\n\n", out.String())
}

func BenchmarkOpt(b *testing.B) {
	source := generated(b, "mlir", "--seed=99")
	opt := ksc.Opt{Registry: ir.NewRegistry(ksc.Dialects()...)}
	b.SetBytes(int64(len(source.Text)))
	for b.Loop() {
		require.NoError(b, opt.Run(io.Discard, source))
	}
}
