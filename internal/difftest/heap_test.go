package difftest

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
	"github.com/ksc/ksc/ir/interp/libc"
)

// heapCalls lowers a program, interprets that, and counts its calls. The interpreter itself stops at a second free.
func heapCalls(t *testing.T, options ksc.Options, text string) (mallocs, frees int) {
	var lowered strings.Builder
	require.NoError(t, ksc.Emit(&lowered, ksc.LLVMDialect, options, ir.NewSource("case.mlir", text)))
	host, counters := ksc.Host{System: libc.System{Output: io.Discard}}, map[string]*int{"malloc": &mallocs, "free": &frees}
	host.Function = func(name string) interp.Function {
		function := host.System.Function(name)
		if counters[name] == nil {
			return nil
		}
		return func(f *interp.Frame, args []interp.Value) []interp.Value {
			*counters[name]++
			return function(f, args)
		}
	}
	require.NoError(t, ksc.Interpret(t.Context(), ksc.Options{Externs: []string{"malloc", "free"}}, host, ir.NewSource("lowered.mlir", lowered.String())))
	return mallocs, frees
}

func TestEveryBufferIsFreedOnce(t *testing.T) {
	total := 0
	for i, seed := range (Options{Programs: 60, OnlyArrays: true}).seeds() {
		if _, text := Program(seed); strings.Contains(text, "tensor<") && !strings.Contains(text, "memref.realloc") {
			mallocs, frees := heapCalls(t, ksc.Options{Unoptimized: i%2 == 0}, text)
			assert.Equal(t, mallocs, frees, "seed %d", seed)
			total += mallocs
		}
	}
	assert.Greater(t, total, 100)
}
