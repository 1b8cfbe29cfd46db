package jit_test

import (
	"context"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/jit"
)

// obey does for each element what it says, and then adds ten to it.
const obey = `func.func @obey(%a: memref<?xi64>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : memref<?xi64>
  scf.forall (%i) in (%n) {
    %x = memref.load %a[%i] : memref<?xi64>
    %order = arith.index_cast %x : i64 to index
    %far = arith.shli %n, %order : index
    scf.index_switch %order
    case 1 { %no = arith.cmpi eq, %n, %c0 : index  cf.assert %no, "told to"  scf.yield }
    case 2 { %q = arith.ceildivui %n, %c0 : index  memref.store %x, %a[%q] : memref<?xi64>  scf.yield }
    case 3 { %big = arith.muli %far, %far : index  %s = memref.alloca(%big) : memref<?xindex>  %t = memref.load %s[%i] : memref<?xindex>  memref.store %x, %a[%t] : memref<?xi64>  scf.yield }
    case 4 { %huge = arith.constant 0x4000000000000 : index  memref.store %x, %a[%huge] : memref<?xi64>  scf.yield }
    case 5 {
      scf.while : () -> () { %yes = arith.cmpi ne, %n, %c0 : index  scf.condition(%yes) } do { scf.yield }
      scf.yield
    }
    default { }
    %ten = arith.constant 10 : i64
    %y = arith.addi %x, %ten : i64
    memref.store %y, %a[%i] : memref<?xi64>
  }
  return
}`

const (
	failAssertion = iota + 1
	divideByZero
	overflowStack
	storeWildly
	spinForever
)

const manyOrders = 1 << 20

type obeying = func(context.Context, []int64) error

func onThreads(t *testing.T, test func(t *testing.T, f obeying)) {
	t.Helper()
	for _, count := range []string{"1", "2", "3", "7"} {
		t.Run(count, func(t *testing.T) {
			t.Setenv("KSC_THREADS", count)
			test(t, lookup[obeying](t, compile(t, jit.Options{CatchCrashes: true}, "obey.mlir", obey), "obey"))
		})
	}
}

func areAll(want int64, elements []int64) bool {
	return !slices.ContainsFunc(elements, func(x int64) bool { return x != want })
}

func TestTheFirstFaultOfASharedLoopComesBack(t *testing.T) {
	orders := make([]int64, manyOrders)
	onThreads(t, func(t *testing.T, f obeying) {
		for order, want := range map[int64]error{
			failAssertion: jit.ErrAssertion, divideByZero: jit.ErrDivision, overflowStack: jit.ErrStackOverflow, storeWildly: jit.ErrCrash,
		} {
			for _, at := range []int{0, manyOrders/2 - 1, manyOrders/2 + 5, manyOrders - 1} {
				clear(orders)
				orders[at] = order
				for later := at + 1; later < manyOrders; later += 999 { // One thread would get to none of these.
					orders[later] = []int64{spinForever, failAssertion + order%2}[later%2]
				}
				require.ErrorIs(t, f(t.Context(), orders), want, "at %d", at)
				require.True(t, areAll(10, orders[:at]), "at %d", at)
			}
		}
		clear(orders)
		require.NoError(t, f(t.Context(), orders))
		require.True(t, areAll(10, orders))
	})
}

func TestASharedLoopCanBeCancelled(t *testing.T) {
	orders := make([]int64, manyOrders)
	onThreads(t, func(t *testing.T, f obeying) {
		for _, spinning := range [][]int{{0}, {manyOrders - 1}, {0, manyOrders / 2, manyOrders - 1}} {
			clear(orders)
			for _, at := range spinning {
				orders[at] = spinForever
			}
			ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
			require.ErrorIs(t, f(ctx, orders), context.DeadlineExceeded)
			cancel()
			clear(orders) // A worker that was still at it would spoil what follows.
			require.NoError(t, f(t.Context(), orders))
			require.True(t, areAll(10, orders))
		}
	})
}

func TestGoroutinesShareLoopsAtOnceUnderSignals(t *testing.T) {
	require.NoError(t, pprof.StartCPUProfile(io.Discard))
	defer pprof.StopCPUProfile()
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGUSR1)
	defer signal.Stop(signals)
	onThreads(t, func(t *testing.T, f obeying) {
		var callers sync.WaitGroup
		for range 3 {
			callers.Go(func() {
				orders := make([]int64, manyOrders)
				for range 5 {
					assert.NoError(t, f(t.Context(), orders))
					assert.NoError(t, syscall.Kill(os.Getpid(), syscall.SIGUSR1))
				}
				runtime.GC()
				assert.True(t, areAll(50, orders))
			})
		}
		callers.Wait()
	})
	<-signals
}

// workers counts the threads that block SIGURG and not SIGSEGV, which Go's do only while they handle a signal.
func workers(t *testing.T) (count int) {
	t.Helper()
	tasks, err := os.ReadDir("/proc/self/task")
	require.NoError(t, err)
	for _, task := range tasks {
		status, _ := os.ReadFile("/proc/self/task/" + task.Name() + "/status") // It may have ended.
		_, mask, _ := strings.Cut(string(status), "SigBlk:\t")
		mask, _, _ = strings.Cut(mask, "\n")
		if blocked, err := strconv.ParseUint(mask, 16, 64); err == nil && blocked>>(syscall.SIGURG-1)&1 > blocked>>(syscall.SIGSEGV-1)&1 {
			count++
		}
	}
	return count
}

func TestWorkersStartOnFirstUseAndEndWithTheirRuntime(t *testing.T) {
	if command := testenv.Command(t, runtime.GOARCH, "true"); len(command.Args) > 1 {
		t.Skip("an emulator has masks of its own")
	}
	t.Setenv("KSC_THREADS", "3")
	awaitWorkers := func(count int) {
		t.Helper()
		require.Eventually(t, func() bool { return workers(t) == count }, 10*time.Second, time.Millisecond)
	}
	r, err := jit.NewRuntime(jit.Options{})
	require.NoError(t, err)
	for round := range 3 {
		m, err := r.Compile(ksc.Text("obey.mlir", obey))
		require.NoError(t, err)
		f := lookup[obeying](t, m, "obey")
		if require.NoError(t, f(t.Context(), make([]int64, 100))); round == 0 {
			awaitWorkers(0)
		}
		require.NoError(t, f(t.Context(), make([]int64, 4*manyOrders)))
		awaitWorkers(2)
		require.NoError(t, m.Close())
	}
	require.NoError(t, r.Close())
	awaitWorkers(0)
}

func TestASharedLoopInsideAnotherRunsAlone(t *testing.T) {
	t.Setenv("KSC_THREADS", "3")
	const part = "memref<?xi64, strided<[1], offset: ?>>"
	f := lookup[func([]int64) error](t, compile(t, jit.Options{}, "nested.mlir", strings.ReplaceAll(obey, "memref<?xi64>", part)+`
		func.func @quarters(%a: memref<?xi64>) {
			%four = arith.constant 4 : i64
			threads.share %four width %four grain 1 {
			^bb0(%start: i64, %end: i64):
				%one = arith.constant 1 : i64
				scf.for %k = %start to %end step %one : i64 {
					%size = arith.constant 1048576 : index
					%quarter = arith.index_cast %k : i64 to index
					%first = arith.muli %quarter, %size : index
					%part = memref.subview %a[%first] [%size] [1] : memref<?xi64> to memref<?xi64, strided<[1], offset: ?>>
					func.call @obey(%part) {no_inline} : (memref<?xi64, strided<[1], offset: ?>>) -> ()
				}
				threads.yield
			}
			return
		}`), "quarters")
	orders := make([]int64, 4*manyOrders)
	require.NoError(t, f(orders))
	assert.True(t, areAll(10, orders))
	orders[3*manyOrders] = failAssertion
	assert.ErrorIs(t, f(orders), jit.ErrAssertion)
}
