package jit_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"runtime"
	"runtime/pprof"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/jit"
)

var (
	stress = flag.Duration("stress", time.Second, "how long the goroutines of the stress test run")
	cycles = flag.Int("cycles", 2000, "how many modules the test of leaks compiles and closes")
)

// stressed is a module whose results depend on its number.
type stressed struct {
	module *jit.Module
	number float64
	sum    func([]float64) (float64, error)
	nest   func(context.Context, float64) (float64, error)
	spin   func(context.Context) error
}

type stressedKey struct{}

func compileStressed(compile func(...ksc.Input) (*jit.Module, error), number int) (s *stressed, err error) {
	s = &stressed{number: float64(number)}
	s.module, err = compile(ksc.Text("a.mlir", arrays+failing),
		ksc.Text("b.ks", fmt.Sprintf("extern back(n); extern putchard(c); def nest(n) if n < 1 then %d + putchard(0) else back(n - 1) + 1", number)))
	if err != nil {
		return nil, err
	}
	var errs [3]error
	s.sum, errs[0] = jit.Lookup[func([]float64) (float64, error)](s.module, "sum")
	s.nest, errs[1] = jit.Lookup[func(context.Context, float64) (float64, error)](s.module, "nest")
	s.spin, errs[2] = jit.Lookup[func(context.Context) error](s.module, "spin")
	return s, errors.Join(errs[:]...)
}

func (s *stressed) use(random *rand.Rand) error {
	n := random.IntN(5)
	var got, want float64
	var err error
	switch random.IntN(8) {
	case 0:
		ctx, cancel := context.WithTimeout(context.Background(), time.Duration(n)*50*time.Microsecond)
		defer cancel()
		if err = s.spin(ctx); errors.Is(err, context.DeadlineExceeded) {
			return nil
		}
	case 1, 2:
		got, err = s.nest(context.WithValue(context.Background(), stressedKey{}, s), float64(n))
		want = s.number + float64(n)
	default:
		ones := make([]float64, 1000*n) // Only the call refers to it.
		for i := range ones {
			ones[i] = 1
		}
		want = float64(len(ones))
		got, err = s.sum(ones)
	}
	if err == nil && got != want {
		return fmt.Errorf("got %g, want %g", got, want)
	}
	return err
}

// Goroutines close modules that others are calling, while the collector and the profiler run.
func TestStress(t *testing.T) {
	testenv.Native(t)
	if pprof.StartCPUProfile(io.Discard) == nil { // It fails if the test is being profiled already.
		defer pprof.StopCPUProfile()
	}
	options := jit.Options{Output: new(strings.Builder), Functions: map[string]jit.Function{
		"back": jit.Func(func(ctx context.Context, n float64) (float64, error) {
			return ctx.Value(stressedKey{}).(*stressed).nest(ctx, n)
		}),
	}}
	r, err := jit.NewRuntime(options)
	require.NoError(t, err)
	compilers := [...]func(...ksc.Input) (*jit.Module, error){r.Compile, func(inputs ...ksc.Input) (*jit.Module, error) {
		own := options
		own.Output = nil
		return jit.Compile(own, inputs...)
	}}
	ctx, cancel := context.WithTimeout(t.Context(), *stress)
	defer cancel()
	var shared [8]atomic.Pointer[stressed]
	var calls, closed atomic.Int64
	var all sync.WaitGroup
	all.Go(func() {
		for ctx.Err() == nil {
			runtime.GC()
		}
	})
	for seed := range uint64(64) {
		all.Go(func() {
			for random, done := rand.New(rand.NewPCG(seed, 0)), 0; ctx.Err() == nil || done < 20; done++ {
				place := &shared[random.IntN(len(shared))]
				if s := place.Load(); s != nil && random.IntN(20) > 0 {
					err := s.use(random)
					if calls.Add(1); errors.Is(err, jit.ErrClosed) || assert.NoError(t, err) {
						continue
					}
					return
				}
				s, err := compileStressed(compilers[random.IntN(2)], random.IntN(1000))
				if !assert.NoError(t, err) {
					return
				}
				if old := place.Swap(s); old != nil {
					closed.Add(1)
					assert.NoError(t, old.module.Close())
				}
			}
		})
	}
	all.Wait()
	for i := range shared {
		require.NoError(t, shared[i].Load().module.Close())
	}
	require.NoError(t, r.Close())
	t.Logf("%d calls, %d modules closed", calls.Load(), closed.Load())
}

// footprint returns the process's mappings, and its resident and its live heap's kilobytes.
func footprint(t *testing.T) (mappings, resident, heap int) {
	runtime.GC()
	runtime.GC() // What the first one's cleanups let go.
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	maps, err := os.ReadFile("/proc/self/maps")
	require.NoError(t, err)
	statm, err := os.ReadFile("/proc/self/statm")
	require.NoError(t, err)
	pages, err := strconv.Atoi(strings.Fields(string(statm))[1])
	require.NoError(t, err)
	return strings.Count(string(maps), "\n"), pages * os.Getpagesize() >> 10, int(stats.HeapAlloc >> 10)
}

func TestClosingLeavesNothing(t *testing.T) {
	testenv.Native(t)
	r, err := jit.NewRuntime(jit.Options{})
	require.NoError(t, err)
	defer r.Close()
	for name, compile := range map[string]func(...ksc.Input) (*jit.Module, error){
		"in one runtime": r.Compile,
		"each by itself": func(inputs ...ksc.Input) (*jit.Module, error) { return jit.Compile(jit.Options{}, inputs...) },
	} {
		churn := func(count int) {
			for i := range count {
				m, err := compile(ksc.Text("p.ks", fmt.Sprintf("extern cos(x); def f%d(x) cos(x) + %[1]d", i)))
				require.NoError(t, err)
				require.InDelta(t, i+1, lookup[func(float64) float64](t, m, fmt.Sprint("f", i))(0), 0)
				require.NoError(t, m.Close())
			}
		}
		churn(*cycles / 10)
		mappings, resident, heap := footprint(t)
		churn(*cycles)
		mappingsAfter, residentAfter, heapAfter := footprint(t)
		t.Logf("%s: mappings %d to %d, resident KiB %d to %d, heap KiB %d to %d", name, mappings, mappingsAfter, resident, residentAfter, heap, heapAfter)
		assert.Less(t, mappingsAfter, mappings+32, name) // The process may start a thread or grow its heap.
		assert.Less(t, heapAfter, heap+100, name)
	}
}
