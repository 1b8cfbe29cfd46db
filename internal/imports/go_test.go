package imports_test

import (
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/jit"
)

func imported(t *testing.T, compiler, source string) *jit.Library {
	l, err := jit.Import(jit.Options{}, library(t, t.TempDir(), compiler, source))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, l.Close()) })
	return l
}

func bound[F any](t *testing.T, l *jit.Library, name string) F {
	t.Helper()
	f, err := jit.Bind[F](l, name)
	require.NoError(t, err)
	return f
}

func TestGoCallsC(t *testing.T) {
	type Point struct{ X, Y float64 }
	l := imported(t, "gcc", "testdata/plain.c")
	assert.Equal(t, Point{2, 3}, bound[func(a, b Point) Point](t, l, "middle")(Point{0, 2}, Point{4, 4}))
	assert.InDelta(t, 6.0, bound[func([]float64, int) float64](t, l, "total")([]float64{1, 2, 3}, 3), 0)
	assert.InDelta(t, 5.5, bound[func(string, int, float64, string) float64](t, l, "mixed")("ids", 1, 2.5, "ab"), 0)
	p := Point{1, 1}
	bound[func(*Point, float64)](t, l, "shift")(&p, 2)
	assert.Equal(t, Point{3, 1}, p)

	_, err := jit.Bind[func(float64) Point](l, "middle")
	assert.ErrorContains(t, err, "'middle' takes 2 arguments")
	_, err = jit.Bind[func(float64) float64](l, "extended")
	assert.ErrorContains(t, err, "long double")
	for _, name := range []string{"middle(1); bump", "sqrt", "print"} { // Only the library's own names are bound.
		_, err = jit.Bind[func(float64) float64](l, name)
		assert.Error(t, err, name)
	}
}

func TestGoCallsCPlusPlus(t *testing.T) {
	type Square jit.Object
	type Named jit.Object
	l := imported(t, "g++", "testdata/classes.cpp")
	history := bound[func() string](t, l, "history")
	square := bound[func(float64) Square](t, l, "Square")(3)
	assert.InDelta(t, 18.0, bound[func(Square) float64](t, l, "Square.doubled")(square), 0)
	assert.EqualValues(t, 7, bound[func(Square) int32](t, l, "idOf")(square))
	assert.Empty(t, history())
	require.NoError(t, l.Release(jit.Object(square)))
	assert.Equal(t, "-square-shape", history())

	named := bound[func() Named](t, l, "newNamed")()
	assert.Contains(t, bound[func(Named) string](t, l, "Named.name")(named), "a square")
	bound[func(Named)](t, l, "Named.delete")(named)
	assert.Equal(t, "-square-shape", history())

	err := bound[func(int) error](t, l, "fail")(0)
	assert.ErrorIs(t, err, jit.ErrThrown)
	assert.ErrorContains(t, err, "too far")
}

func TestGoroutinesShareAnObject(t *testing.T) {
	type Square jit.Object
	l := imported(t, "g++", "testdata/classes.cpp")
	history, square := bound[func() string](t, l, "history"), bound[func(float64) Square](t, l, "Square")(3)
	doubled, itself := bound[func(Square) float64](t, l, "Square.doubled"), bound[func(Square) Square](t, l, "Square.itself")
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for i := range 100_000 {
				if doubled(square); i%16 == 0 {
					assert.NoError(t, l.Release(jit.Object(itself(square))))
				}
			}
		})
	}
	group.Wait()
	assert.ErrorContains(t, bound[func(Square) error](t, l, "Square.delete")(square), "only what a library has made")
	require.Empty(t, history())
	require.NoError(t, l.Release(jit.Object(square)))
	assert.Equal(t, "-square-shape", history())
}

func refusal[F any](t *testing.T, l *jit.Library, name string) string {
	t.Helper()
	_, err := jit.Bind[F](l, name)
	require.Error(t, err)
	return err.Error()
}

func TestGoIsGivenTheLibrarysOwnPointers(t *testing.T) {
	type Node struct {
		Next  *Node
		Value int32
	}
	type Hidden jit.Object
	l := imported(t, "gcc", "testdata/plain.c")
	release := bound[func(unsafe.Pointer)](t, l, "release")
	assert.Equal(t, "text", bound[func(string) string](t, l, "copied")("text"))
	text := bound[func(string) *byte](t, l, "copied")("text")
	assert.Equal(t, "text", unsafe.String(text, 4))
	release(unsafe.Pointer(text))

	node := bound[func(int32) *Node](t, l, "newNode")(5)
	head := &Node{node, 1}
	assert.Same(t, head, bound[func(*Node) *Node](t, l, "itself")(head))
	assert.EqualValues(t, 6, bound[func(*Node) int32](t, l, "length")(head))
	release(unsafe.Pointer(node))
	release(bound[func(int) unsafe.Pointer](t, l, "room")(8))

	var h Hidden
	bound[func(*Hidden)](t, l, "openHidden")(&h)
	assert.EqualValues(t, 40, bound[func(Hidden) int32](t, l, "peekHidden")(h))

	bound[func(int32)](t, l, "counter")(3)
	assert.EqualValues(t, 3, bound[func() int32](t, l, "counter")())
	assert.EqualValues(t, -3, bound[func() int32](t, l, "Below")())
	assert.Equal(t, "hello", bound[func() string](t, l, "greeting")())
	assert.Contains(t, refusal[func(int32)](t, l, "limit"), "constant")
	assert.Contains(t, refusal[func() float32](t, l, "bump"), "as a func() float32: it gives int32, not float32")
	assert.Contains(t, refusal[func(string, int)](t, l, "total"), "it takes *float64 or []float64 for C's const double * xs, not string")
}

func TestGoStructsHaveTheLayoutOfC(t *testing.T) {
	type Point struct{ X, Y float64 }
	type Number struct{ Real float64 }
	type Flags struct {
		Tag  byte
		Bits [7]byte
	}
	type Large struct{ Words [100]int64 }
	type Record struct {
		Name    [8]byte
		Grid    [2][3]int16
		Corners [2]Point
		Label   uintptr
		In      int32
	}
	l := imported(t, "gcc", "testdata/plain.c")
	assert.Equal(t, Number{-2}, bound[func(Number) Number](t, l, "negated")(Number{2}))
	assert.Equal(t, Flags{'t', [7]byte{7, 3}}, bound[func(Flags) Flags](t, l, "flipped")(Flags{Tag: 't'}))
	assert.EqualValues(t, 10, bound[func(*Record) int32](t, l, "gridSum")(&Record{Grid: [2][3]int16{{1}, {2, 0, 3}}, In: 4}))
	large := bound[func(int64) Large](t, l, "counted")(1)
	assert.EqualValues(t, 100, bound[func(Large) int64](t, l, "lastOf")(large))
	assert.EqualValues(t, 100, bound[func(*Large) int64](t, l, "lastOf")(&large))
	assert.EqualValues(t, 100, large.Words[99])
	{
		type Number struct{ P unsafe.Pointer }
		type Point struct{ X, Y, Z float64 }
		type Mixed struct {
			Small int8
			F     int32
			Big   int64
		}
		type Node struct{ Next uintptr }
		assert.Contains(t, refusal[func(Number)](t, l, "negated"), "need not have a pointer at offset 0")
		assert.Contains(t, refusal[func(*Point)](t, l, "same"), "Point has 16 bytes, and imports_test.Point has 24")
		assert.Contains(t, refusal[func(Mixed)](t, l, "twice"), "has f at offset 4, where imports_test.Mixed has F: float is not int32")
		assert.Contains(t, refusal[func(*Node)](t, l, "length"), "has value at offset 8, where imports_test.Node has no field")
	}
}

func TestGoHasHandlesByAnyName(t *testing.T) {
	type store jit.Object
	type store_ref jit.Object //nolint:revive // It is the library's name.
	l := imported(t, "gcc", "testdata/handles.c")
	var s store
	open := bound[func(int32, *store) int32](t, l, "store_open")
	assert.EqualValues(t, -1, open(1, nil))
	assert.EqualValues(t, -1, open(-1, &s))
	assert.Equal(t, store{}, s)
	require.Zero(t, open(4, &s))
	assert.EqualValues(t, 4, bound[func(store_ref) int32](t, l, "store_count")(store_ref(s)))
	bound[func(store, int32)](t, l, "store.opened")(s, 6)
	assert.EqualValues(t, 6, bound[func(store) int32](t, l, "store_s.opened")(s))
	bound[func(store)](t, l, "store_close")(s)

	assert.Equal(t, "=b", bound[func(string, int32) string](t, l, "after")("a=b", '='))
	_, err := bound[func(string, int32) (*byte, error)](t, l, "after")("a=b", '=')
	assert.ErrorContains(t, err, "'after' gave a *uint8 into memory that does not outlast the call")
	_, err = bound[func(string) (unsafe.Pointer, error)](t, l, "within")("ab")
	assert.ErrorContains(t, err, "does not outlast the call")

	data := 2
	visit := bound[func(unsafe.Pointer, func(unsafe.Pointer, store) int32) int32](t, l, "visit")
	count := bound[func(store) int32](t, l, "store_count")
	assert.EqualValues(t, 18, visit(unsafe.Pointer(&data), func(p unsafe.Pointer, s store) int32 { return int32(*(*int)(p)) * count(s) }))

	sort, xs := bound[func([]int32, int, int, func(a, b *int32) int32)](t, l, "sort"), []int32{3, 1, 2}
	sort(xs, len(xs), 4, func(a, b *int32) int32 { return *a - *b })
	assert.Equal(t, []int32{1, 2, 3}, xs)

	difference, weighed := bound[func(a, b int32) int32](t, l, "difference"), bound[func(int32, uint32, int32) int32](t, l, "weighed")
	scaled := bound[func(float32, int64, int8) float32](t, l, "scaled")
	var got [3]float32
	assert.Zero(t, testing.AllocsPerRun(10, func() { got = [3]float32{float32(difference(2, 5)), float32(weighed(-1, 2, -3)), scaled(1.5, 3, -2)} }))
	assert.Equal(t, [3]float32{-3, -281, 2.5}, got)
}

func TestALibraryCallsGo(t *testing.T) {
	type Point struct{ X, Y float64 }
	l := imported(t, "gcc", "testdata/plain.c")
	mapped := bound[func(Point, func(Point, int32) Point) Point](t, l, "mapped")
	assert.Equal(t, Point{3, 4}, mapped(Point{0, 1}, func(p Point, n int32) Point { return Point{p.X + float64(n), 2 * p.Y} }))

	summed := bound[func(func(int32) (int32, error), int32) (int32, error)](t, l, "summed")
	var group sync.WaitGroup
	for by := range int32(4) {
		group.Go(func() {
			for range 200 {
				sum, err := summed(func(i int32) (int32, error) {
					return summed(func(int32) (int32, error) { runtime.Gosched(); return by, nil }, i)
				}, 4)
				assert.NoError(t, err)
				assert.Equal(t, 6*by, sum)
			}
		})
	}
	group.Wait()

	calls := 0
	_, err := summed(func(int32) (int32, error) { calls++; return 0, io.EOF }, 5)
	assert.Equal(t, io.EOF, err)
	assert.PanicsWithValue(t, "stop", func() { _, _ = summed(func(int32) (int32, error) { calls++; panic("stop") }, 5) })
	assert.Equal(t, 2, calls)
	_, err = summed(nil, 1)
	assert.ErrorContains(t, err, "argument 0 of 'summed' is a nil func")

	bound[func(func(int32) int32)](t, l, "keep")(func(n int32) int32 { return n })
	_, err = bound[func(int32) (int32, error)](t, l, "callKept")(1)
	assert.ErrorContains(t, err, "kept a Go function that 'keep' lent it")
	assert.Contains(t, refusal[func(func(string), int32)](t, l, "summed"), "it takes func(int32) int32 for C's")
}

func TestAnObjectKnowsItsClassAndItsEnd(t *testing.T) {
	type Square jit.Object
	type Named jit.Object
	type Otter jit.Object
	type Animal jit.Object
	l := imported(t, "g++", "testdata/classes.cpp")
	square, otter := bound[func(float64) Square](t, l, "Square")(3), bound[func() Otter](t, l, "Otter")()
	id := bound[func(Named) (int32, error)](t, l, "Named.id")
	got, err := id(Named(square))
	require.NoError(t, err)
	assert.EqualValues(t, 7, got)
	assert.EqualValues(t, 4, bound[func(Animal) int64](t, l, "Animal.legs")(Animal(otter)))
	_, err = id(Named(otter))
	assert.EqualError(t, err, "argument 0 of 'Named.id' points to a zoo::Otter, which is not a zoo::Named")

	*bound[func(Square) *float64](t, l, "Square.edge")(square) = 2
	assert.InDelta(t, 4.0, bound[func(Square) float64](t, l, "Square.area")(square), 0)

	require.NoError(t, l.Release(jit.Object(square)))
	assert.ErrorIs(t, l.Release(jit.Object(square)), jit.ErrReleased)
	_, err = id(Named(square))
	assert.ErrorIs(t, err, jit.ErrReleased)
	assert.EqualError(t, bound[func(int32) error](t, l, "fail")(0), "fail: too far")
}

func TestTheManualsGoRuns(t *testing.T) {
	dir, out := t.TempDir(), &strings.Builder{}
	library(t, dir, "g++", "../../examples/geo/geo.cpp")
	t.Chdir(dir)
	check := func(err error) { require.NoError(t, err) }

	type Point struct{ X, Y float64 }
	type Circle jit.Object

	geo, err := jit.Import(jit.Options{}, "./libgeo.so")
	check(err)
	defer geo.Close()
	newCircle, err := jit.Bind[func(Point, float64) (Circle, error)](geo, "Circle")
	check(err)
	radius, err := jit.Bind[func(Circle) float64](geo, "Circle.radius")
	check(err)
	trace, err := jit.Bind[func(Circle, int32, func(Point))](geo, "Circle.trace")
	check(err)

	circle, err := newCircle(Point{0, 0}, 2) // An exception is an error.
	check(err)
	trace(circle, 2, func(p Point) { fmt.Fprintln(out, p.X/radius(circle)) })
	check(geo.Release(jit.Object(circle))) // Runs its destructor.

	assert.Equal(t, "-1\n1\n", out.String())
}

func TestARefusedBindingLeavesTheLibraryUsable(t *testing.T) {
	source := testenv.TempFile(t, "apply.c", `
		typedef struct { int low, high; } Range;
		typedef struct { union { void *pointer; int bits : 3; }; } Word;
		int apply(Range r, int (*f)(int)) { return f(r.low) + f(r.high); }
		int bitsOf(Word w) { return w.bits; }`)
	l := imported(t, "gcc", source)
	{
		type Range struct{ Low, High float32 }
		type Word struct{ Pointer unsafe.Pointer }
		assert.Contains(t, refusal[func(Range, func(int32) int32) int32](t, l, "apply"), "int is not float32")
		assert.Contains(t, refusal[func(Word) int32](t, l, "bitsOf"), "need not have a pointer at offset 0")
	}
	type Range struct{ Low, High int32 }
	sum, err := bound[func(Range, func(int32) int32) (int32, error)](t, l, "apply")(Range{2, 3}, func(x int32) int32 { return x * x })
	require.NoError(t, err)
	assert.EqualValues(t, 13, sum)
}
