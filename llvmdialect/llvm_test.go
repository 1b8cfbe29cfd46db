package llvm_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/cf"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

var sourceDialects = []*ir.Dialect{arith.Dialect, math.Dialect, cf.Dialect, fn.Dialect, memref.Dialect}

func testdata(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return string(text)
}

func load(text string) (ir.ModuleOp, error) {
	registry := ir.NewRegistry(append([]*ir.Dialect{llvm.Dialect}, sourceDialects...)...)
	module, err := ir.Parse(ir.NewSource("in.mlir", text), registry)
	if err != nil {
		return module, err
	}
	return module, ir.Verify(module.Op)
}

func mustLoad(t testing.TB, text string) ir.ModuleOp {
	t.Helper()
	module, err := load(text)
	require.NoError(t, err)
	return module
}

// printed returns the module as mlir-opt writes it, with a blank line at the end.
func printed(t testing.TB, module ir.ModuleOp, generic bool) string {
	t.Helper()
	var text strings.Builder
	require.NoError(t, ir.Print(&text, module.Op, ir.PrintOptions{Generic: generic}))
	return text.String() + "\n"
}

// opsOf returns the ops of type T in the module's functions.
func opsOf[T ir.Wrapper](module ir.ModuleOp) (ops []T) {
	for symbol := range module.Body().Ops() {
		for _, region := range symbol.Regions() {
			region.Walk(func(op *ir.Op) {
				if typed, ok := ir.Is[T](op); ok {
					ops = append(ops, typed)
				}
			})
		}
	}
	return ops
}

func assertUsesEveryOp(t *testing.T, generic string, dialects ...*ir.Dialect) {
	t.Helper()
	for _, dialect := range dialects {
		for _, def := range slices.Concat(dialect.Ops...) {
			assert.True(t, strings.Contains(generic, `"`+def.FullName()+`"`), "no test has %s", def.FullName())
		}
	}
}

var samples = []string{"ops.mlir", "complete.mlir"}

func TestTextRoundTrips(t *testing.T) {
	var all string
	for _, name := range samples {
		module := mustLoad(t, testdata(t, name))
		custom, generic := printed(t, module, false), printed(t, module, true)
		assert.Equal(t, generic, printed(t, mustLoad(t, custom), true))
		assert.Equal(t, custom, printed(t, mustLoad(t, generic), false))
		all += generic
	}
	assertUsesEveryOp(t, all, llvm.Dialect)
}

func TestTextIsMLIRs(t *testing.T) {
	for _, name := range samples {
		text := testdata(t, name)
		module := mustLoad(t, text)
		assert.Equal(t, testenv.Run(t, text, "mlir-opt-22"), printed(t, module, false))
		assert.Equal(t, testenv.Run(t, text, "mlir-opt-22", "--mlir-print-op-generic"), printed(t, module, true))
	}
}

// Each line of invalid.txt is a module, or if it is indented some ops of a function, and then part of the error.
func TestBadInputIsRefused(t *testing.T) {
	tooDeep := "llvm.mlir.global @g() : !llvm." + strings.Repeat("array<1 x ", 2*ir.MaxNesting) + " => nesting is deeper"
	for line := range strings.Lines(testdata(t, "invalid.txt") + tooDeep) {
		text, want, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " => ")
		if text[0] == ' ' {
			text = "llvm.func @v(i64, ...)\nllvm.func @f(%p: !llvm.ptr, %i: i64, %s: !llvm.struct<(i8, i8)>) {\n" + text + "\nllvm.return\n}"
		}
		_, err := load(text)
		if assert.ErrorContains(t, err, want, "%.300s", text) {
			assert.Regexp(t, `^in.mlir:\d+:\d+: error: `, err.Error())
		}
	}
}

// The sizes and offsets are those of the same structs in C.
func TestLayouts(t *testing.T) {
	inner := llvm.StructOf(false, ir.I16, ir.I8)
	outer := llvm.StructOf(false, ir.I8, llvm.ArrayOf(3, inner), llvm.Ptr, ir.F32)
	packed := llvm.StructOf(true, ir.I8, ir.F64)
	for typ, want := range map[ir.Type]ir.Layout{
		inner: {Size: 4, Align: 2}, outer: {Size: 32, Align: 8}, packed: {Size: 9, Align: 1},
		llvm.StructOf(false): {Size: 0, Align: 1}, llvm.ArrayOf(0, ir.I32): {Size: 0, Align: 4},
	} {
		layout, ok := ir.LayoutOf(typ)
		assert.True(t, ok, "%s", typ)
		assert.Equal(t, want, layout, "%s", typ)
	}
	assert.Equal(t, []int64{2, 16, 24, 1}, []int64{outer.Offset(1), outer.Offset(2), outer.Offset(3), packed.Offset(1)})

	largest := llvm.ArrayOf(ir.MaxSize, ir.I8)
	_, ok := llvm.StructOf(false, largest, largest).Layout()
	assert.False(t, ok)
}

func TestGEPOffset(t *testing.T) {
	module := mustLoad(t, `llvm.func @f(%p: !llvm.ptr, %i: i64, %j: i32) {
		%k = llvm.mlir.constant(-2 : i8) : i8
		llvm.getelementptr %p[%i, 1, %k, %j] : (!llvm.ptr, i64, i8, i32) -> !llvm.ptr, !llvm.struct<(i8, array<4 x array<5 x i16>>)>
		llvm.return
	}`)
	gep := opsOf[llvm.GEPOp](module)[0]
	var strides [3]int64 // By argument.
	var offset int64
	allocations := testing.AllocsPerRun(1, func() {
		offset = gep.Offset(func(index *ir.Value, stride int64) { strides[index.Index()] = stride })
	})
	assert.Equal(t, int64(2-2*10), offset)
	assert.Equal(t, [3]int64{0, 42, 2}, strides)
	assert.Zero(t, allocations)
}

func TestWhatInstructionSelectionAsks(t *testing.T) {
	module := mustLoad(t, testdata(t, "ops.mlir"))
	global := func(name string) llvm.GlobalOp { return llvm.GlobalOp{Op: ir.Symbols(module.Op)[name]} }
	assert.Equal(t, ir.Layout{Size: 8, Align: 16}, global("scale").Layout())
	assert.False(t, global("table").IsDeclaration())
	assert.True(t, global("environ").IsDeclaration())

	allocas := opsOf[llvm.AllocaOp](module)
	assert.Equal(t, ir.F64, allocas[0].SlotType())
	_, isStatic := allocas[1].StaticLayout()
	assert.False(t, isStatic)
	assert.Nil(t, opsOf[llvm.LoadOp](module)[1].LoadedAddress(), "a volatile load must stay")

	var kinds []llvm.TailCallKind
	for _, call := range opsOf[llvm.CallOp](module) {
		call.MarkTail()
		kinds = append(kinds, call.TailCallKind())
	}
	assert.Equal(t, []llvm.TailCallKind{llvm.Tail, llvm.Tail, llvm.NoTail, llvm.Tail, llvm.Tail, llvm.MustTail}, kinds)
}
