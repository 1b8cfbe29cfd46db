package llvm_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

func TestFolds(t *testing.T) {
	const head = `!s = !llvm.struct<(i32, array<2 x i32>)>
	llvm.func @f(%p: !llvm.ptr, %s: !s, %x: i32, %y: i32) {
		%zero = llvm.mlir.constant(0 : i64) : i64
		%wide = llvm.mlir.constant(257 : i64) : i8
		%a = llvm.insertvalue %x, %s[0] : !s
		%b = llvm.insertvalue %y, %a[1, 1] : !s
		%f = llvm.bitcast %x : i32 to f32
	`
	for text, want := range map[string]func(args []*ir.Value) ir.Folded{
		"llvm.extractvalue %b[0] : !s":    func(args []*ir.Value) ir.Folded { return ir.Folded{Value: args[2]} },
		"llvm.extractvalue %b[1, 1] : !s": func(args []*ir.Value) ir.Folded { return ir.Folded{Value: args[3]} },
		"llvm.extractvalue %b[1, 0] : !s": nil,
		"llvm.extractvalue %b[1] : !s":    nil,
		"llvm.bitcast %f : f32 to i32":    func(args []*ir.Value) ir.Folded { return ir.Folded{Value: args[2]} },
		"llvm.trunc %wide : i8 to i32":    nil,
		"llvm.add %wide, %wide : i8":      func([]*ir.Value) ir.Folded { return ir.Folded{Constant: ir.IntegerAttrOf(ir.I8, 2)} },

		"llvm.getelementptr %p[%zero, 0] : (!llvm.ptr, i64) -> !llvm.ptr, !s": func(args []*ir.Value) ir.Folded { return ir.Folded{Value: args[0]} },
		"llvm.getelementptr %p[%zero, 1] : (!llvm.ptr, i64) -> !llvm.ptr, !s": nil,
	} {
		ret := opsOf[llvm.ReturnOp](mustLoad(t, head+text+"\nllvm.return\n}"))[0]
		var folded ir.Folded
		if want != nil {
			folded = want(ret.Block().Args())
		}
		assert.True(t, folded == ir.Fold(ret.Prev()), text)
	}
}

func TestSwitchChoice(t *testing.T) {
	op := opsOf[llvm.SwitchOp](mustLoad(t, testdata(t, "complete.mlir")))[0]
	for value, want := range map[int64]int{-1: 1, 7: 2, 0: 0} {
		assert.Equal(t, want, op.Choice(ir.IntOf(32, value)))
	}
}

func TestSplit(t *testing.T) {
	const head = `!s = !llvm.struct<(i8, i32, array<2 x i32>)>
	llvm.func @f(%x: i32, %i: i64) {
		%one = llvm.mlir.constant(1) : i64
		%s = llvm.alloca %one x !s : (i64) -> !llvm.ptr
		%second = llvm.getelementptr %s[0, 1] : (!llvm.ptr) -> !llvm.ptr, !s
		%last = llvm.getelementptr %second[8] : (!llvm.ptr) -> !llvm.ptr, i8
		llvm.store %x, %second : i32, !llvm.ptr
		llvm.store %x, %last : i32, !llvm.ptr
	`
	split := func(more string) ir.ModuleOp {
		module := mustLoad(t, head+more+"\nllvm.return\n}")
		whole := opsOf[llvm.AllocaOp](module)[0]
		var b ir.Builder
		b.Before(whole.Op)
		whole.Split(&b)
		require.NoError(t, ir.Verify(module.Op))
		return module
	}
	stores := opsOf[llvm.StoreOp](split(""))
	assert.Equal(t, ir.I32, llvm.AllocaOp{Op: stores[0].Addr().Op()}.ElemType())
	last := llvm.GEPOp{Op: stores[1].Addr().Op()}
	assert.Equal(t, int64(4), last.Offset(nil))
	assert.Equal(t, llvm.ArrayOf(2, ir.I32), llvm.AllocaOp{Op: last.Base().Op()}.ElemType())

	for _, use := range []string{
		"llvm.store %i, %second : i64, !llvm.ptr",
		"llvm.store %s, %s : !llvm.ptr, !llvm.ptr",
		"llvm.load volatile %second : !llvm.ptr -> i32",
		"llvm.load %last : !llvm.ptr -> i64",
		"llvm.getelementptr %s[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8",
		"llvm.ptrtoint %last : !llvm.ptr to i64",
	} {
		assert.Len(t, opsOf[llvm.AllocaOp](split(use)), 1, use)
	}
}
