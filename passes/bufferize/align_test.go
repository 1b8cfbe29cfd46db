package bufferize_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/bufferize"
)

func aligned(t *testing.T, text string) string {
	module, err := ir.Parse(ir.NewSource("a.mlir", text), ir.NewRegistry(ksc.Dialects()...))
	require.NoError(t, err)
	var aligner bufferize.Aligner
	unit := passes.UnitOf(module)
	aligner.Survey(unit)
	require.NoError(t, passes.NewManager(passes.Options{}, passes.Throughout{aligner.Pass()}).Run(unit))
	return module.String()
}

func TestOnlyLargeBuffersAreAligned(t *testing.T) {
	require.Regexp(t, `(?s)alignment = 64 : i64} : memref<256xf32>.*alloc\(\) : memref<8xf32>.*alignment = 128`, aligned(t, `func.func @f() {
		%a = memref.alloc() : memref<256xf32>
		%b = memref.alloc() : memref<8xf32>
		%c = memref.alloc() {alignment = 128} : memref<512xf32>
		return
	}`))
}

func TestABufferThatOtherCodeMayFreeKeepsOnePointer(t *testing.T) {
	const function = `@make() -> memref<256xf32> {
		%kept = memref.alloc() : memref<256xf32>
		%scratch = memref.alloc() : memref<256xf32>
		memref.dealloc %scratch : memref<256xf32>
		return %kept : memref<256xf32>
	}`
	for start, count := range map[string]int{
		"func.func private ": 2,
		"func.func ":         1,
		"func.func private @take(memref<256xf32>)\nfunc.func private ": 1,
		"func.func private @sqrt(f64) -> f64\nfunc.func private ":      2,
	} {
		assert.Equal(t, count, strings.Count(aligned(t, start+function), "alignment"), start)
	}
}
