package engine

import (
	"math"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel"
	"github.com/ksc/ksc/isel/amd64"
	"github.com/ksc/ksc/isel/arm64"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// guarded compiles one function of the llvm dialect. Its other symbols are declarations.
func guarded(t *testing.T, text string) *asm.Symbol {
	module, err := ir.Parse(ir.NewSource("test.mlir", text), ir.NewRegistry(llvm.Dialect))
	require.NoError(t, err)
	backEnd := amd64.New
	if runtime.GOARCH == "arm64" {
		backEnd = arm64.New
	}
	symbol, err := backEnd(isel.Options{Guarded: true}).Function(module.Body().Last())
	require.NoError(t, err)
	return symbol
}

func TestFaultsLeaveTheEngineUsable(t *testing.T) {
	e := newTestEngine(t, Options{})
	e.load(guarded(t, `llvm.func @divide(%x: i64, %y: i64) -> i64 {
  %q = llvm.sdiv %x, %y : i64
  llvm.return %q : i64 }`), guarded(t, `llvm.func @never() { llvm.unreachable }`))

	require.Equal(t, &FaultError{Cause: asm.DivisionByZero, Position: asm.Position{File: "test.mlir", Line: 2, Column: 8}}, e.failure("divide", Int(1), Int(0)))
	require.ErrorContains(t, e.failure("divide", Int(math.MinInt64), Int(-1)), "integer overflow")
	require.Equal(t, &FaultError{Cause: asm.Unreachable, Position: asm.Position{File: "test.mlir", Line: 1, Column: 22}}, e.failure("never"))
	require.EqualValues(t, -3, e.result("divide", Int(7), Int(-2)).Int())
}

func TestZerosAreZeroInReusedMemory(t *testing.T) {
	e := newTestEngine(t, Options{})
	exchange := guarded(t, `llvm.mlir.global @cell() : i64
		llvm.func @exchange(%x: i64) -> i64 {
			%p = llvm.mlir.addressof @cell : !llvm.ptr
			%old = llvm.atomicrmw xchg %p, %x monotonic : !llvm.ptr, i64
			llvm.return %old : i64 }`)
	for range 8 {
		e.load(exchange, &asm.Symbol{Name: "cell", Kind: asm.Writable, Binding: asm.Local, Align: 8, Zeros: chunkSize / 3})
		require.Zero(t, e.result("exchange", Int(5)).Int())
	}
}
