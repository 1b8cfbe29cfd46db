package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/asm"
	at "github.com/ksc/ksc/internal/asmtest"
	"github.com/ksc/ksc/internal/testenv"
)

// testEngine is an engine whose failures fail the test.
type testEngine struct {
	*Engine
	t testing.TB
}

func newTestEngine(t testing.TB, opts Options) testEngine {
	t.Helper()
	testenv.Native(t)
	e, err := New(opts)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, e.Close()) })
	return testEngine{e, t}
}

func (e testEngine) load(symbols ...*asm.Symbol) {
	e.t.Helper()
	require.NoError(e.t, e.Load(at.Object(symbols...)))
}

func (e testEngine) result(name string, args ...Value) Result {
	e.t.Helper()
	result, err := e.Call(e.t.Context(), name, args...)
	require.NoError(e.t, err)
	return result
}

func (e testEngine) returns(name string, want int64) {
	e.t.Helper()
	assert.Equal(e.t, want, e.result(name).Int(), name)
}

func (e testEngine) failure(name string, args ...Value) error {
	_, err := e.Call(e.t.Context(), name, args...)
	return err
}

func (e testEngine) unresolved(name, missing string) {
	e.t.Helper()
	assert.Equal(e.t, &UnresolvedError{missing}, e.failure(name))
}

func (e testEngine) blocks() (count int) {
	for _, c := range e.memory.chunks {
		count += c.blocks
	}
	return count
}

func constantHost(value int64) HostFunc {
	return func(context.Context, Args) (Value, error) { return Int(value), nil }
}

func padded(s *asm.Symbol, size int) *asm.Symbol {
	s.Data = append(s.Data, make([]byte, size)...)
	return s
}

func TestRedefinitionReachesEveryCaller(t *testing.T) {
	e := newTestEngine(t, Options{})
	e.load(at.Returning("f", asm.Global, 1), at.Calling("sibling", asm.Global, "f"))
	e.load(at.Calling("later", asm.Global, "f"))
	e.load(at.Returning("f", asm.Local, 9), at.Calling("private", asm.Global, "f"))
	for want, binding := range []asm.Binding{asm.Global, asm.Weak, asm.Global} {
		e.load(at.Returning("f", binding, int64(want)))
		for _, name := range []string{"f", "sibling", "later"} {
			e.returns(name, int64(want))
		}
		e.returns("private", 9)
	}
}

func TestUnresolvedUntilDefined(t *testing.T) {
	e := newTestEngine(t, Options{})
	e.load(at.Calling("f", asm.Global, "missing"))
	e.unresolved("f", "missing")
	e.unresolved("missing", "missing")
	e.load(at.Returning("missing", asm.Global, 5))
	e.returns("f", 5)
}

func TestDataIsNotCallable(t *testing.T) {
	e := newTestEngine(t, Options{})
	e.load(at.Word("variable", asm.Global, 0), at.Returning("changed", asm.Global, 1))
	for _, name := range []string{"stdout", "errno", "signgam", "environ", "GLIBC_2.17", "variable"} {
		e.load(at.Calling("f", asm.Global, name))
		e.unresolved("f", name)
		e.unresolved(name, name)
	}
	e.load(at.Calling("f", asm.Global, "changed"))
	e.load(at.Word("changed", asm.Global, 0))
	e.unresolved("f", "changed")
	e.load(at.Returning("changed", asm.Global, 2))
	e.returns("f", 2)
}

func TestHasLibraryFunction(t *testing.T) {
	testenv.Native(t)
	for name, want := range map[string]bool{
		"sin": true, "exp": true, "printf": true, "memcpy": true, "time": true,
		"stdout": false, "errno": false, "signgam": false, "no_such_function": false, "": false, "sin\x00": false,
	} {
		got, err := HasLibraryFunction(name)
		require.NoError(t, err)
		assert.Equal(t, want, got, name)
	}
}

func TestResolutionOrder(t *testing.T) {
	var asked []string
	e := newTestEngine(t, Options{
		Host: map[string]HostFunc{"abs": constantHost(1)},
		Provide: func(name string) (*asm.Object, error) {
			if asked = append(asked, name); name == "labs" {
				return at.Object(at.Returning(name, asm.Weak, 2)), nil
			}
			return nil, nil
		},
	})
	for name, want := range map[string]int64{"abs": 1, "labs": 2, "llabs": 3} {
		e.load(at.Calling("f", asm.Global, name), at.Func("g", asm.Global, func(b *at.Body) { b.CallLibrary(name) }))
		assert.Equal(t, want, e.result("f", Int(-3)).Int(), name)
		e.load(at.Returning(name, asm.Global, 4))
		e.returns("f", 4)
		assert.EqualValues(t, 3, e.result("g", Int(-3)).Int(), name)
	}
	assert.ElementsMatch(t, []string{"labs", "llabs"}, asked)
}

func TestProvidedObjectsReplaceNothing(t *testing.T) {
	library := map[string]*asm.Object{
		"ping":  at.Object(at.Calling("ping", asm.Weak, "pong"), at.Calling("back", asm.Weak, "mine"), at.Returning("mine", asm.Weak, 1)),
		"pong":  at.Object(at.Calling("pong", asm.Weak, "back")),
		"wrong": at.Object(),
	}
	e := newTestEngine(t, Options{Provide: func(name string) (*asm.Object, error) { return library[name], nil }})
	e.load(at.Returning("mine", asm.Global, 2))
	e.returns("ping", 1)
	e.returns("mine", 2)
	assert.ErrorContains(t, e.failure("wrong"), "does not export it")
}

func TestFailedLoadChangesNothing(t *testing.T) {
	broken := errors.New("broken")
	e := newTestEngine(t, Options{Provide: func(string) (*asm.Object, error) { return nil, broken }})
	e.load(at.Returning("f", asm.Global, 1))
	before := e.blocks()
	for range 2 {
		require.ErrorIs(t, e.Load(at.Object(at.Calling("f", asm.Global, "g"))), broken)
	}
	e.returns("f", 1)
	assert.Equal(t, before, e.blocks())
}

func TestRunDefinesNothing(t *testing.T) {
	e := newTestEngine(t, Options{})
	e.load(at.Returning("f", asm.Global, 1))
	before := e.blocks()
	result, err := e.Run(t.Context(), at.Object(at.Calling("expr", asm.Local, "f"), at.Returning("f", asm.Global, 2)), "expr")
	require.NoError(t, err)
	assert.EqualValues(t, 2, result.Int())
	assert.Equal(t, before, e.blocks())
	e.returns("f", 1)
}

func TestVariablesAcrossLoads(t *testing.T) {
	e := newTestEngine(t, Options{})
	e.load(at.Word("v", asm.Global, 1))
	e.load(at.Pointer("p", asm.Writable, "v", 8),
		at.Func("viaGOT", asm.Global, func(b *at.Body) {
			b.AddressOf(b.Result, "v")
			b.Load(b.Result, asm.At(b.Result, 0))
		}),
		at.Func("viaPointer", asm.Global, func(b *at.Body) {
			b.Load(b.Result, b.Named("p"))
			b.Load(b.Result, asm.At(b.Result, -8))
		}))
	for want := range int64(2) {
		e.returns("viaGOT", want+1)
		e.returns("viaPointer", want+1)
		e.load(at.Word("v", asm.Global, 2))
	}
}

func TestKeptAddressOutlivesRedefinition(t *testing.T) {
	e := newTestEngine(t, Options{})
	e.load(at.Returning("f", asm.Global, 1))
	e.load(at.Word("kept", asm.Local, 0),
		at.Func("keep", asm.Global, func(b *at.Body) {
			b.AddressOf(b.Result, "f")
			b.Store(b.Result, b.Named("kept"))
		}),
		at.Func("use", asm.Global, func(b *at.Body) { b.CallThrough(b.Named("kept")) }))
	e.result("keep")
	before := e.blocks()
	e.load(at.Returning("f", asm.Global, 2))
	assert.Equal(t, before+1, e.blocks())
	e.returns("use", 1)
}

func TestReusedMemoryStartsClean(t *testing.T) {
	e := newTestEngine(t, Options{})
	object := at.Object(at.Word("v", asm.Local, 0), at.Func("swap", asm.Local, func(b *at.Body) {
		b.Move(b.Scratch, b.Args[0])
		b.Load(b.Result, b.Named("v"))
		b.Store(b.Scratch, b.Named("v"))
	}))
	for range 2 {
		result, err := e.Run(t.Context(), object, "swap", Int(7))
		require.NoError(t, err)
		assert.Zero(t, result.Int())
	}
}

func TestHugeLoadsAreUnmapped(t *testing.T) {
	e := newTestEngine(t, Options{})
	e.load(at.Calling("caller", asm.Global, "f"))
	for i := range int64(3) {
		e.load(padded(at.Returning("f", asm.Global, i), 3*chunkSize))
		e.returns("caller", i)
		assert.Len(t, e.memory.chunks, 2)
	}
}

// mappings returns the permissions of the kernel's mappings that overlap the engine's chunks.
func (e testEngine) mappings() (permissions []string) {
	maps, err := os.ReadFile("/proc/self/maps")
	require.NoError(e.t, err)
	for line := range strings.Lines(string(maps)) {
		var start, end uint64
		var permission string
		_, err := fmt.Sscanf(line, "%x-%x %s", &start, &end, &permission)
		require.NoError(e.t, err)
		for _, c := range e.memory.chunks {
			if base := addressOf(c.mem); start < base+uint64(len(c.mem)) && end > base {
				permissions = append(permissions, permission)
			}
		}
	}
	return permissions
}

func TestLongSessionStaysSmall(t *testing.T) {
	if testing.Short() {
		t.Skip("it loads 100,000 objects")
	}
	e := newTestEngine(t, Options{})
	for i := range int64(50_000) {
		name := fmt.Sprint("f", i)
		if i%2 == 0 {
			name = fmt.Sprint("redefined", i%1000)
		}
		require.NoError(t, e.Load(at.Object(padded(at.Returning(name, asm.Global, i), int(i*7%200)))))
		result, err := e.Run(t.Context(), at.Object(at.Calling("expr", asm.Local, name)), "expr")
		require.NoError(t, err)
		require.Equal(t, i, result.Int())
	}
	assert.LessOrEqual(t, len(e.memory.chunks), 4, "25,500 live functions take 3 MB")
	e.load(at.Returning("unpublished", asm.Global, 0))
	assert.LessOrEqual(t, len(e.mappings()), 4*len(e.memory.chunks))
	assert.Subset(t, []string{"r-xp", "rw-p"}, e.mappings())
}

func TestClose(t *testing.T) {
	var e testEngine
	e = newTestEngine(t, Options{Host: map[string]HostFunc{
		"close": func(context.Context, Args) (Value, error) { return Value{}, e.Close() },
		"after": constantHost(3),
	}})
	e.load(at.Func("f", asm.Global, func(b *at.Body) { b.Call("close"); b.Call("after") }))
	e.returns("f", 3)
	assert.Empty(t, e.memory.chunks)
	assert.Empty(t, e.stacks)
	assert.ErrorIs(t, e.failure("f"), ErrClosed)
	assert.ErrorIs(t, e.Load(at.Object()), ErrClosed)
}

func TestLibm(t *testing.T) {
	e := newTestEngine(t, Options{})
	e.load(at.Calling("f", asm.Global, "atan2"))
	assert.Equal(t, math.Pi/2, e.result("f", Float64(1), Float64(0)).Float64())
	assert.Equal(t, float32(8), e.result("powf", Float32(2), Float32(3)).Float32())
}

func TestLibcOutputIsFlushed(t *testing.T) {
	testenv.Native(t)
	if os.Getenv("JIT_TEST_CHILD") != "" {
		e := newTestEngine(t, Options{})
		e.load(at.String("format", "<%.1f>"), at.Func("f", asm.Global, func(b *at.Body) {
			b.PointTo(b.Args[0], "format")
			b.CallLibrary("printf")
		}))
		e.result("f", Float64(1.5))
		return
	}
	child := testenv.Command(t, runtime.GOARCH, os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "JIT_TEST_CHILD=1")
	out, err := child.Output()
	require.NoError(t, err)
	assert.True(t, bytes.HasPrefix(out, []byte("<1.5>")), "%s", out)
}

func BenchmarkLoadCallRelease(b *testing.B) {
	e := newTestEngine(b, Options{})
	e.load(at.Returning("f", asm.Global, 1))
	expr := at.Object(at.Calling("expr", asm.Local, "f"))
	for b.Loop() {
		if _, err := e.Run(b.Context(), expr, "expr"); err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkDefineAndCall is one new definition, and an expression that calls it.
func BenchmarkDefineAndCall(b *testing.B) {
	e := newTestEngine(b, Options{})
	definition, expr := at.Object(padded(at.Returning("f", asm.Global, 1), 100)), at.Object(at.Calling("expr", asm.Local, "f"))
	for i := 0; b.Loop(); i++ {
		name := fmt.Sprint("f", i)
		definition.Symbols[0].Name, expr.Symbols[0].Relocs[0].Target.Name = name, name
		loadErr := e.Load(definition)
		if _, err := e.Run(b.Context(), expr, "expr"); err != nil || loadErr != nil {
			b.Fatal(loadErr, err)
		}
	}
}

func BenchmarkFirstCall(b *testing.B) {
	testenv.Native(b)
	expr := at.Object(at.Returning("expr", asm.Local, 1))
	for b.Loop() {
		e, err := New(Options{})
		require.NoError(b, err)
		_, err = e.Run(b.Context(), expr, "expr")
		require.NoError(b, errors.Join(err, e.Close()))
	}
}
