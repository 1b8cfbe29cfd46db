package jit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
)

// A long literal of constants is copied from data. It must equal one that is built an element at a time, and be new each time.
func TestTables(t *testing.T) {
	const types = `struct Inner { b: u8, f: float, on: bool }; struct Row { name: string, n: int, inner: Inner, next: *Row, xs: [int] };
		def id(x: int): int x;`
	for _, c := range []struct {
		elem     string
		values   []string
		isCopied bool
	}{
		{"string", []string{`"w#"`, `""`, `"\x00é\n"`}, true},
		{"bool", []string{"true", "false", "false"}, true},
		{"i16", []string{"-#", "#"}, true},
		{"double", []string{"#.5", "-0", "true"}, false},
		{"Row", []string{`Row{name: "r#", n: -#}`, `Row{inner: Inner{#, -1.5, true}, name: "#"}`, "Row{}", "Row{inner: {on: true}}"}, true},
		{"Row", []string{`Row{name: "r#"}`, "Row{n: id(#)}"}, false},
		{"Row", []string{`Row{name: "r#"}`, "Row{xs: [#]}"}, false},
		{"string", []string{`"w#"`, "string(#)"}, false},
	} {
		values := make([]string, 70)
		for i := range values {
			values[i] = strings.ReplaceAll(c.values[i%len(c.values)], "#", fmt.Sprint(i+1))
		}
		table := fmt.Sprintf("%s def table(): [%s] [%[2]s]{%s};\n", types, c.elem, strings.Join(values, ", "))
		printsWhatItSays(t, c.elem, table+fmt.Sprintf(`var slow: [%s], zero: %[1]s in {
				slow = append(slow, %s);
				var first = table(); first[0] = zero;
				println(string(table()) == string(slow), first == slow)
			};  #=> true false`+"\n", c.elem, strings.Join(values, "); slow = append(slow, ")))

		var ir strings.Builder
		require.NoError(t, ksc.Emit(&ir, ksc.MLIR, ksc.Options{}, ksc.Text("table.ks", table+"table();")))
		assert.Equal(t, c.isCopied, strings.Count(ir.String(), "kaleidoscope.element") < len(values), c.values)
	}
}
