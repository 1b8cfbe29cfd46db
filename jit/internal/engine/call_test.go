package engine

import (
	"bytes"
	"context"
	"errors"
	"io"
	"runtime"
	"runtime/pprof"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/asm"
	at "github.com/ksc/ksc/internal/asmtest"
)

// repeating returns a guarded function that runs body as often as its argument says;
// zero means for ever.
func repeating(name string, body func(*at.Body)) *asm.Symbol {
	return at.Func(name, asm.Global, func(b *at.Body) {
		b.Repeat(func() { b.Poll(); body(b) })
	})
}

func runaway(name string) *asm.Symbol {
	return at.Func(name, asm.Global, func(b *at.Body) { b.Poll(); b.Call(name) })
}

func TestArgumentsInRegistersAndOnTheStack(t *testing.T) {
	e := newTestEngine(t, Options{})
	e.load(at.String("format", "%d %g %d %g %d %g %d %g %d %g %g %g %g %g %d %g %d %d"), padded(at.Word("buffer", asm.Local, 0), 100),
		at.Func("getFormat", asm.Global, func(b *at.Body) { b.PointTo(b.Result, "format") }),
		at.Func("getBuffer", asm.Global, func(b *at.Body) { b.PointTo(b.Result, "buffer") }))
	buffer := Int(e.result("getBuffer").Int())
	args := []Value{buffer, Int(e.result("getFormat").Int())}
	for i := range 5 {
		args = append(args, Int(int64(-i)), Float64(float64(i)+0.5))
	}
	args = append(args, Float64(5), Float64(6), Float64(7), Float64(8), Int(9), Float64(10), Int(11), Int(12))
	for _, extra := range [][]Value{nil, {Int(0)}} { // sprintf faults if either count misaligns the stack.
		size := int32(e.result("sprintf", append(args, extra...)...).Int())
		var out bytes.Buffer
		_, err := WriteTo(&out)(t.Context(), Args{&registers{ints: [8]uint64{buffer.bits, uint64(size)}}})
		require.NoError(t, err)
		assert.Equal(t, "0 0.5 -1 1.5 -2 2.5 -3 3.5 -4 4.5 5 6 7 8 9 10 11 12", out.String())
	}
	assert.ErrorContains(t, e.failure("sin", make([]Value, maxArgs+1)...), "limit")
}

func TestHostFunctionKeepsTheConvention(t *testing.T) {
	var seen Args
	e := newTestEngine(t, Options{Host: map[string]HostFunc{"host": func(_ context.Context, args Args) (Value, error) {
		seen = args
		runtime.GC()
		return Float64(args.Float64(7) + float64(args.Int(5))), nil
	}}})
	var kept []asm.Reg
	e.load(at.Func("f", asm.Global, func(b *at.Body) { // The gate restores these for Go.
		kept = b.Preserved
		for i, r := range kept {
			b.Set(r, 1<<i)
		}
		b.Call("host")
		b.Set(b.Result, 0)
		for _, r := range kept {
			b.Add(b.Result, r)
		}
	}))
	var args []Value
	for i := range 8 {
		args = append(args, Int(int64(i+1)), Float64(float64(i)/2))
	}
	result := e.result("f", args...)
	assert.EqualValues(t, 1<<len(kept)-1, result.Int())
	assert.Equal(t, 9.5, result.Float64())
	_, intArgs := host()
	assert.Equal(t, []uint64{1, 2, 3, 4, 5, 6, 7, 8}[:intArgs], seen.ints[:intArgs])
	for i := range 8 {
		assert.Equal(t, float64(i)/2, seen.Float64(i))
	}
}

func TestWrite(t *testing.T) {
	var out bytes.Buffer
	reader, broken := io.Pipe()
	require.NoError(t, reader.Close())
	e := newTestEngine(t, Options{Host: map[string]HostFunc{"write": WriteTo(&out), "broken": WriteTo(broken)}})
	e.load(at.String("text", "hello"), at.Func("f", asm.Global, func(b *at.Body) {
		for _, writer := range []string{"write", "write", "broken", "write"} {
			b.PointTo(b.Args[0], "text")
			b.Set(b.Args[1], 4)
			b.Call(writer)
		}
	}))
	require.ErrorIs(t, e.failure("f"), io.ErrClosedPipe)
	assert.Equal(t, "hellhell", out.String())
	assert.ErrorContains(t, e.failure("write", Int(0), Int(1)), "cannot write")
	assert.ErrorContains(t, e.failure("write", Int(8), Int(-1)), "cannot write")
}

func TestHostPanicReachesTheCaller(t *testing.T) {
	e := newTestEngine(t, Options{Host: map[string]HostFunc{"host": func(context.Context, Args) (Value, error) { panic("from the host") }}})
	e.load(at.Returning("fine", asm.Global, 1))
	assert.PanicsWithValue(t, "from the host", func() {
		_, _ = e.Run(t.Context(), at.Object(at.Calling("f", asm.Local, "host")), "f")
	})
	assert.Zero(t, e.running)
	e.returns("fine", 1)
}

func TestStackOverflow(t *testing.T) {
	e := newTestEngine(t, Options{})
	e.load(runaway("runaway"), at.Returning("fine", asm.Global, 1),
		at.Func("withLibc", asm.Global, func(b *at.Body) { b.Poll(); b.Call("cos"); b.Call("withLibc") }))
	for _, name := range []string{"runaway", "withLibc"} {
		assert.Equal(t, &StackOverflowError{}, e.failure(name, Float64(1)))
		e.returns("fine", 1)
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	cause := errors.New("interrupted")
	e := newTestEngine(t, Options{Host: map[string]HostFunc{"started": func(context.Context, Args) (Value, error) {
		time.AfterFunc(time.Millisecond, func() {
			runtime.GC() // It would never end if the loop held up the collector.
			cancel(cause)
		})
		return Value{}, nil
	}}})
	e.load(repeating("spin", func(*at.Body) {}),
		at.Func("f", asm.Global, func(b *at.Body) { b.Call("started"); b.Set(b.Args[0], 0); b.Call("spin") }))
	for range 2 { // While it runs, then before it starts.
		_, err := e.Call(ctx, "f")
		require.ErrorAs(t, err, new(*CanceledError))
		require.ErrorIs(t, err, cause)
		e.result("spin", Int(1000))
	}
}

func TestLateCancellationSparesTheNextCall(t *testing.T) {
	var cancel context.CancelFunc
	e := newTestEngine(t, Options{Host: map[string]HostFunc{"cancel": func(context.Context, Args) (Value, error) {
		cancel()
		return Value{}, nil
	}}})
	e.load(repeating("spin", func(*at.Body) {}))
	for range 300 {
		var ctx context.Context
		ctx, cancel = context.WithCancel(t.Context())
		if _, err := e.Call(ctx, "cancel"); err != nil {
			require.ErrorIs(t, err, context.Canceled)
		}
		cancel()
		e.result("spin", Int(50_000))
	}
}

func TestRunningCodeSurvivesItsReplacement(t *testing.T) {
	var e testEngine
	e = newTestEngine(t, Options{Host: map[string]HostFunc{"host": func(context.Context, Args) (Value, error) {
		for i := range int64(10) {
			e.load(at.Returning("f", asm.Global, i), at.Returning("g", asm.Global, 100+i))
			e.returns("f", i)
		}
		return Value{}, nil
	}}})
	e.load(at.Func("f", asm.Global, func(b *at.Body) { b.Call("host"); b.Call("g") }))
	before := e.blocks()
	e.returns("f", 109)
	assert.Equal(t, before, e.blocks())
}

func TestConcurrentUseUnderCollectorAndProfiler(t *testing.T) {
	if pprof.StartCPUProfile(io.Discard) == nil { // Otherwise the whole test run is being profiled.
		defer pprof.StopCPUProfile()
	}
	e := newTestEngine(t, Options{Host: map[string]HostFunc{"next": func(_ context.Context, args Args) (Value, error) {
		return Float64(args.Float64(0) + 1), nil
	}}})
	step := at.Calling("step", asm.Global, "next")
	e.load(step, runaway("runaway"), repeating("count", func(b *at.Body) { b.Call("step") }), repeating("spin", func(*at.Body) {}))
	expr := at.Object(at.Calling("expr", asm.Local, "count"))
	count := func() {
		result, err := e.Run(t.Context(), expr, "expr", Int(1000), Float64(0))
		assert.NoError(t, err)
		assert.Equal(t, 1000.0, result.Float64())
	}
	var workers sync.WaitGroup
	deadline := time.Now().Add(500 * time.Millisecond)
	for _, work := range []func(){
		runtime.GC, count, count, count,
		func() { assert.NoError(t, e.Load(at.Object(step))); time.Sleep(100 * time.Microsecond) },
		func() { assert.NoError(t, e.failure("spin", Int(10_000_000))) },
		func() { assert.Equal(t, &StackOverflowError{}, e.failure("runaway")) },
	} {
		workers.Go(func() {
			for work(); time.Now().Before(deadline); {
				work()
			}
		})
	}
	workers.Wait()
}

func BenchmarkCall(b *testing.B) {
	e := newTestEngine(b, Options{})
	e.load(at.Returning("f", asm.Global, 1))
	for name, ctx := range map[string]context.Context{"background": context.Background(), "cancellable": b.Context()} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := e.Call(ctx, "f"); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkHostCall(b *testing.B) {
	e := newTestEngine(b, Options{Host: map[string]HostFunc{"host": constantHost(0)}})
	e.load(repeating("f", func(body *at.Body) { body.Call("host") }))
	b.ResetTimer()
	e.result("f", Int(int64(b.N)))
}
