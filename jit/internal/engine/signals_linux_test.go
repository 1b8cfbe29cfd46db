package engine

import (
	"context"
	"os"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/asm"
	at "github.com/ksc/ksc/internal/asmtest"
	"github.com/ksc/ksc/internal/testenv"
)

const loadThrough = `llvm.func @load(%p: !llvm.ptr) -> i64 {
	%x = llvm.load %p : !llvm.ptr -> i64
	llvm.return %x : i64 }`

func TestCrashesEndOnlyTheCall(t *testing.T) {
	e := newTestEngine(t, Options{CatchCrashes: true})
	illegal := &asm.Symbol{Name: "illegal", Binding: asm.Global, Align: 4, Data: []byte{0x0F, 0x0B, 0, 0}} // ud2, or udf.
	e.load(guarded(t, loadThrough), illegal, at.Returning("fine", asm.Global, 7),
		guarded(t, `llvm.func @jump(%p: !llvm.ptr) { llvm.call %p() : !llvm.ptr, () -> ()  llvm.return }`),
		guarded(t, `llvm.func @overrun(%n: i64) {
			%start = llvm.alloca %n x i64 : (i64) -> !llvm.ptr
			llvm.br ^loop(%start : !llvm.ptr)
		^loop(%p: !llvm.ptr):
			llvm.store volatile %n, %p : i64, !llvm.ptr
			%next = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i64
			llvm.br ^loop(%next : !llvm.ptr) }`))
	for range 3 {
		require.EqualError(t, e.failure("load", Int(24)), "invalid memory access at address 0x18, in 'load'")
		require.Equal(t, &FaultError{Cause: asm.IllegalInstruction, Function: "illegal"}, e.failure("illegal"))
		require.Equal(t, &FaultError{Cause: asm.InvalidAccess, Address: 64}, e.failure("jump", Int(64)))
		require.ErrorContains(t, e.failure("overrun", Int(4)), "in 'overrun'")
		require.ErrorContains(t, e.failure("strlen", Int(0)), "invalid memory access at address 0x0, in a library function")
		require.Equal(t, &FaultError{Cause: asm.Aborted, InLibrary: true}, e.failure("abort"))
		e.returns("fine", 7)
	}
}

func TestEachThreadGetsItsOwnCrash(t *testing.T) {
	var group sync.WaitGroup
	for i := range int64(8) {
		e := newTestEngine(t, Options{CatchCrashes: true})
		e.load(guarded(t, loadThrough))
		group.Go(func() {
			for range 200 {
				assert.Equal(t, &FaultError{Cause: asm.InvalidAccess, Address: uint64(8 * i), Function: "load"}, e.failure("load", Int(8*i)))
			}
			assert.NoError(t, e.Close())
		})
	}
	group.Wait()
}

func TestGoStillHandlesItsOwnFaults(t *testing.T) {
	var nowhere *int64
	e := newTestEngine(t, Options{CatchCrashes: true, Host: map[string]HostFunc{
		"host": func(context.Context, Args) (Value, error) { return Int(*nowhere), nil },
	}})
	require.PanicsWithError(t, "runtime error: invalid memory address or nil pointer dereference", func() { _ = e.failure("host") })
}

func TestCrashesAreCaughtOnlyIfAsked(t *testing.T) {
	if os.Getenv("CRASH") != "" {
		require.Error(t, newTestEngine(t, Options{CatchCrashes: true}).failure("strlen", Int(0)))
		t.Fatal(newTestEngine(t, Options{}).failure("strlen", Int(0)))
	}
	cmd := testenv.Command(t, runtime.GOARCH, os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "CRASH=1")
	output, err := cmd.CombinedOutput()
	require.Error(t, err)
	require.Contains(t, string(output), "SIGSEGV: segmentation violation")
}
