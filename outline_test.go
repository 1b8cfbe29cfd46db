package ksc_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/objfile"
)

// largeProgram returns a text that is read one function at a time, with something more at its end.
func largeProgram(end string) string {
	var text strings.Builder
	text.WriteString(`!word = i64
memref.global "private" @total : memref<i64> = dense<3>
func.func private @f0(%x: i64) -> i64 { return %x : i64 }
`)
	const count = 100
	for i := 1; i <= count; i++ {
		fmt.Fprintf(&text, `func.func private @f%d(%%x: !word) -> i64 { // Not @this, nor a }.
  %%total = memref.get_global @total : memref<i64>
  %%y = memref.load %%total[] {note = "@neither {"} : memref<i64>
  %%0 = call @f%d(%%x) : (i64) -> !word
`, i, i-1)
		for j := range 40 {
			fmt.Fprintf(&text, "  %%%d = arith.%s %%%d, %%y : i64\n", j+1, [...]string{"addi", "muli", "xori"}[(i+j)%3], j)
		}
		text.WriteString("  return %40 : i64\n}\n")
	}
	fmt.Fprintf(&text, "func.func @main() -> i64 {\n  %%x = arith.constant 1 : i64\n  %%y = call @f%d(%%x) : (i64) -> i64\n  return %%y : i64\n}\n", count)
	return text.String() + end
}

func parseWhole(source *ir.Source) (ir.ModuleOp, error) {
	module, err := ir.Parse(source, ir.NewRegistry(ksc.Dialects()...))
	if err == nil {
		err = ir.Verify(module.Op)
	}
	return module, err
}

func TestFunctionsReadOneAtATimeGiveWhatTheWholeModuleDoes(t *testing.T) {
	for name, c := range map[string]struct{ end, fault string }{
		"plain":         {},
		"unreachable":   {end: "func.func private @g() { return }"},
		"quoted symbol": {end: `func.func @g(%x: i64) -> i64 { %y = call @"f0"(%x) : (i64) -> i64 return %y : i64 }`},
		"late alias":    {end: "func.func @g() { return loc(#l) }\n#l = loc(\"a\":1:2)"},
		"tensor":        {end: "func.func @g(%x: i64) -> i64 { %t = tensor.from_elements %x : tensor<i64> %y = tensor.extract %t[] : tensor<i64> return %y : i64 }"},

		"syntax":            {"func.func @g() { return ] }", "expected"},
		"unreachable fault": {"func.func private @g() -> i64 { return }", "has 0 operands"},
		"wrong call":        {"func.func @g() { call @f3() : () -> () return }", "incorrect number of operands"},
		"wrong global":      {"func.func @g() { memref.get_global @total : memref<f64> return }", "memref<f64>"},
		"no alias":          {"func.func @g() { return loc(#l) }", "undefined alias"},
		"redefinition":      {"func.func private @f3() { return }", "redefinition"},
	} {
		t.Run(name, func(t *testing.T) {
			source := ir.NewSource("large.mlir", largeProgram(c.end))
			module, fault := parseWhole(source)
			printed, err := runOpt(source.Text)
			if c.fault != "" {
				require.ErrorContains(t, fault, c.fault)
				require.ErrorContains(t, err, c.fault)
				assert.Empty(t, printed)
				_, err = ksc.Build(objfile.Relocatable, ksc.Options{}, source)
				require.EqualError(t, err, fault.Error())
				return
			}
			require.NoError(t, fault)
			require.NoError(t, err)
			assert.Equal(t, module.String()+"\n\n", printed)
			for kind, options := range map[objfile.Kind]ksc.Options{objfile.Relocatable: {Unoptimized: true}, objfile.Executable: {Debug: true}} {
				want, err := ksc.Build(kind, options, module)
				require.NoError(t, err)
				got, err := ksc.Build(kind, options, source)
				require.NoError(t, err)
				assert.Equal(t, want, got)
			}
		})
	}
}

func TestFunctionsReadOneAtATimeShareMemory(t *testing.T) {
	options := ksc.Options{Unoptimized: true}
	options.Passes.Workers = 1
	allocated := func(text string) uint64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := ksc.Build(objfile.Executable, options, ir.NewSource("large.mlir", text))
		require.NoError(t, err)
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	whole := allocated(largeProgram("!late = i1")) // The bodies have to be read before an alias.
	assert.Less(t, allocated(largeProgram("")), whole*5/6)
}
