package ir_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/cf"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
)

var hugeDialects = ir.NewRegistry(arith.Dialect, cf.Dialect, fn.Dialect, scf.Dialect)

// hugeFunction returns one with some lines of the caller's at its start, and others at its end.
func hugeFunction(early, late string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "func.func @f(%%x: i64, %%c: i1) -> i64 {\n  %%0:2 = arith.mulsi_extended %%x, %%x : i64\n%s\n", early)
	const steps = 1000
	for i := range steps {
		fmt.Fprintf(&text, `  %%%d:2 = scf.if %%c -> (i64, i64) {
    %%inner = arith.addi %%%d#1, %%x : i64
    scf.yield %%inner, %%0#1 : i64, i64
  } else {
    scf.yield %%x, %%%[2]d#0 : i64, i64
  }
`, i+1, i)
	}
	fmt.Fprintf(&text, "%s\n  return %%%d#0 : i64\n}\n", late, steps)
	return text.String()
}

// readOn returns the error, or else the module with its locations, ids and orders of uses.
func readOn(cores int, text string) string {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
	module, err := ir.Parse(ir.NewSource("huge.mlir", text), hugeDialects)
	if err == nil {
		err = ir.Verify(module.Op)
	}
	if err != nil {
		return err.Error()
	}
	var out strings.Builder
	describe := func(values []*ir.Value) {
		for _, v := range values {
			fmt.Fprint(&out, " value ", v.ID(), v.Loc())
			for use := range v.Uses() {
				fmt.Fprint(&out, " used by ", use.Op().ID())
			}
		}
	}
	module.WalkAll(func(op *ir.Op) {
		fmt.Fprint(&out, "\n", op.Name(), op.ID(), op.Block().ID(), op.Block().Region().Arena().NumValues())
		describe(op.Results())
		for _, r := range op.Regions() {
			describe(r.Entry().Args())
		}
	})
	return out.String()
}

func TestAHugeBodyIsTheSameOnAnyNumberOfCores(t *testing.T) {
	const name = "  %name = arith.addi %x, %x : i64"
	inArm := func(line string) string { return "  scf.if %c {\n" + line + "\n  } else {\n  }" }
	for _, c := range []struct{ early, late, want string }{
		{"", "", "func.return"},
		{name, "  arith.addi %name, %name : i64", "func.return"},
		{inArm(name), name, "func.return"},
		{"", "  cf.br ^next\n^next:", "cf.br"},
		{"  cf.br ^next\n^next:", "", "cf.br"},
		{name, name, "redefinition of SSA value '%name'"},
		{name, inArm(name) + "\n  arith.addi %name, %x : i64", "redefinition of SSA value '%name'"},
		{"", "  %3 = arith.addi %x, %x : i64", "redefinition of SSA value '%3'"},
		{name, "  arith.addi %name, %name : i32", "expects different type"},
		{"", "  arith.addi %1#2, %x : i64", "invalid result number"},
		{inArm(name), "  arith.addi %name, %x : i64", "undeclared SSA value name '%name'"},
		{"  arith.addi %name, %x : i64", name, "does not dominate"},
		{"", "  arith.addi %x %x : i64", "expected ','"},
	} {
		text := hugeFunction(c.early, c.late)
		alone := readOn(1, text)
		require.Contains(t, alone, c.want)
		assert.True(t, alone == readOn(2, text), "with %q and %q", c.early, c.late)
	}
}

func TestAHugeBodyIsVerifiedOnTwoCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	for late, isValid := range map[string]bool{
		"":                              true,
		"  arith.addf %x, %x : i64":     false,
		"  arith.extsi %x : i64 to i32": false,
		`  "arith.extsi"() : () -> ()`:  false,
		"  %self = arith.addi %self, %self : i64": false,
	} {
		outline := ir.ParseOutline(ir.NewSource("huge.mlir", hugeFunction("", late)), hugeDialects)
		require.NotNil(t, outline)
		assert.Equal(t, isValid, outline.Read(&outline.Bodies[0], func() {}) == nil, late)
	}
}
