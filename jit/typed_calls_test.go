package jit_test

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/frontend"
	"github.com/ksc/ksc/frontend/hostabi"
	"github.com/ksc/ksc/jit"
	"github.com/ksc/ksc/passes"
)

func typedModule(t *testing.T, options jit.Options, text string) *jit.Module {
	t.Helper()
	options.Passes = passes.Options{VerifyEach: true}
	m, err := jit.Compile(options, ksc.Text("t.ks", text))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, m.Close()) })
	return m
}

func typed[F any](t *testing.T, m *jit.Module, name string) F {
	t.Helper()
	f, err := jit.Lookup[F](m, name)
	require.NoError(t, err)
	return f
}

type (
	point  struct{ x, y float64 }
	person struct {
		Age  uint8
		Name string
		At   point
		Tags []string
	}
	link struct {
		n    int
		next *link
	}
	tree struct{ kids []tree }
)

const typedDefinitions = `
struct Point { x, y };
struct Person { age: u8, name: string, at: Point, tags: [string] };
struct Link { n: int, next: *Link };
struct Tree { kids: [Tree] };
def narrow(a: i8, b: u16, c: bool, d: float): i16 if c then i16(a) * i16(b) else i16(d);
def greet(s: string): string "hello, " + s;
def rest(s: string): string s[1..];
def (p: Point) norm() sqrt(p.x * p.x + p.y * p.y);
def (p: *Point) scale(k): void { p.x *= k; p.y *= k };
def older(p: Person): Person { p.age += 1; p.tags = append(p.tags, p.name + "!"); p };
def flip(ps: [Point]): [Point] { for i in 0..len(ps) { ps[i] = Point{ps[i].y, ps[i].x} }; ps[1..] };
def shout(words: [string]): [string] { for i in 0..len(words) { words[i] += "!" }; words };
def bump(rows: [[int]]): void for row in rows { row[0] += 1 };
def twice(a: [double, 2]): [double, 2] { a[0, 1] = -1; (a + a)[0..2, 1..2] };
def lanes(a: vec[float, 4], bs: [vec[i32, 3]]): vec[float, 4] { bs[1] = bs[0] + 1; a * 2 };
def invert(m: map[string]int): map[int]string { var r = map[int]string{}; for k, v in m { r[v] = k }; r };
def ring(n: int): *Link { var first = &Link{0, nil}, last = first; for i in 1..n { last.next = &Link{i, nil}; last = last.next }; last.next = first; first };
def size(t: Tree): int { var n: int = 1; for kid in t.kids { n += size(kid) }; n };
def has(n: int, ps: [Point], x): bool ps[n].y == x;
def isAt(s: string, i: int, rest: string): bool s[i..] == rest;
def even(n: int): bool n == 0 || odd(n - 1);
def odd(n: int): bool n != 0 && even(n - 1);
def id[T](x: T): T x;
def apply(f: func(double): double) f(1);
def walk(l: *Link): int l.n;
`

func TestTypedValuesCross(t *testing.T) {
	for _, isUnoptimized := range []bool{false, true} {
		m := typedModule(t, jit.Options{Options: ksc.Options{Unoptimized: isUnoptimized}}, typedDefinitions)
		assert.Equal(t, int16(-600), typed[func(int8, uint16, bool, float32) int16](t, m, "narrow")(-3, 200, true, 0))
		assert.Equal(t, "hello, a\x00b", typed[func(string) string](t, m, "greet")("a\x00b"))
		assert.Equal(t, "bc", typed[func(string) string](t, m, "rest")("abc"))
		assert.True(t, typed[func(int) bool](t, m, "even")(10_000_000), "tail calls take no stack")
		p := point{3, 4}
		typed[func(*point, float64)](t, m, "Point.scale")(&p, 2)
		assert.InDelta(t, 10, typed[func(point) float64](t, m, "Point.norm")(p), 0)
		assert.Equal(t, person{8, "x", p, []string{"a", "x!"}}, typed[func(person) person](t, m, "older")(person{7, "x", p, []string{"a"}}))

		points := []point{{1, 2}, {3, 4}}
		tail := typed[func([]point) []point](t, m, "flip")(points)
		tail[0].x++
		assert.Equal(t, []point{{2, 1}, {4, 3}, {5, 3}}, append(points, tail...))
		has := typed[func(int, []point, float64) (bool, error)](t, m, "has")
		isAt := typed[func(string, int, string) bool](t, m, "isAt")
		assert.Zero(t, testing.AllocsPerRun(5, func() {
			if found, err := has(1, points, 3); !found || err != nil {
				t.Error(found, err)
			}
			if !isAt("abc", 1, "bc") || isAt("abc", 0, "bc") || !isAt("", 0, "") {
				t.Error("the strings are wrong")
			}
		}))
		_, err := has(2, points, 3)
		require.ErrorIs(t, err, jit.ErrThrown)
		words := []string{"a", ""}
		assert.Equal(t, []string{"a!", "!", "a", ""}, append(typed[func([]string) []string](t, m, "shout")(words), words...))
		assert.Empty(t, typed[func([]string) []string](t, m, "shout")(nil))
		rows := [][]int{{1}, {2, 3}}
		typed[func([][]int)](t, m, "bump")(rows)
		assert.Equal(t, [][]int{{2}, {3, 3}}, rows)

		twice := typed[func(jit.View[float64]) (jit.View[float64], error)](t, m, "twice")
		for _, turn := range []func(jit.View[float64]) jit.View[float64]{
			func(v jit.View[float64]) jit.View[float64] { return v },
			func(v jit.View[float64]) jit.View[float64] { return v.Slice(1, 1, 3) },
			func(v jit.View[float64]) jit.View[float64] { return v.Transpose(0, 1) },
		} {
			a := turn(jit.ViewOf([]float64{1, 2, 3, 4, 5, 6}, 2, 3))
			column, err := twice(a)
			require.NoError(t, err)
			assert.Equal(t, []float64{-2, 2 * a.At(1, 1), -1}, append(column.Elements(), a.At(0, 1)))
		}
		_, err = twice(jit.ViewOf([]float64{1}, 1))
		require.EqualError(t, err, "argument 0 of 'twice' has sizes [1], but [double, 2] has 2 dimensions")

		triples := [][3]int32{{1, 2, 3}, {}}
		assert.Equal(t, [4]float32{2, 4, 6, 8}, typed[func([4]float32, [][3]int32) [4]float32](t, m, "lanes")([4]float32{1, 2, 3, 4}, triples))
		assert.Equal(t, [3]int32{2, 3, 4}, triples[1])
		assert.Equal(t, map[int]string{1: "a", 2: "b"}, typed[func(map[string]int) map[int]string](t, m, "invert")(map[string]int{"a": 1, "b": 2}))
		ring := typed[func(int) *link](t, m, "ring")(3)
		assert.Equal(t, 2, ring.next.next.n)
		assert.Same(t, ring, ring.next.next.next)

		size, root := typed[func(tree) (int, error)](t, m, "size"), tree{[]tree{{}, {[]tree{{}}}}}
		n, err := size(root)
		require.NoError(t, err)
		assert.Equal(t, 4, n)
		root.kids[0] = root
		_, err = size(root)
		require.ErrorContains(t, err, "leads back to itself")
	}
}

func refusal[F any](m *jit.Module, name string) error {
	_, err := jit.Lookup[F](m, name)
	return err
}

func TestTypedLookupSaysWhatIsWrong(t *testing.T) {
	m := typedModule(t, jit.Options{Options: ksc.Options{Unoptimized: true}}, typedDefinitions)
	for want, err := range map[string]error{
		"in argument 0, i8 is not uint8":       refusal[func(uint8, uint16, bool, float32) int16](m, "narrow"),
		"in the result, string is not []uint8": refusal[func(string) []byte](m, "greet"),
		"its type is func(string): string":     refusal[func(string)](m, "greet"),
		"double is not float32":                refusal[func(struct{ x, y float32 }) float64](m, "Point.norm"),
		"[double, 2] is not []float64":         refusal[func([]float64) []float64](m, "twice"),
		"it is generic":                        refusal[func(int) int](m, "id"),
		"a function value cannot cross":        refusal[func(func(float64) float64) float64](m, "apply"),
		"Go cannot point to Link":              refusal[func(*link) int](m, "walk"),
		"did you mean 'greet'":                 refusal[func()](m, "greer"),
	} {
		assert.ErrorContains(t, err, want)
	}
}

func TestWhatCodeKeepsIsNotGosMemory(t *testing.T) {
	m := typedModule(t, jit.Options{}, `
struct Point { x, y };
struct Box { name: string, xs: [int], p: *Point, a: [double, 2] };
global kept: Box;
global later = def(): int 0;
def store(b: Box): void kept = b;
def keep(b: Box): void { store(b); b.xs[0] = 9; b.p.x = 9; b.a[1, 0] = 9; if b.name == "" then throw "no name" };
def capture(xs: [int]): void later = def(): int xs[0];
def show(): string string(kept.name) + string(kept.xs) + string(*kept.p) + string(kept.a) + string(later());
def alias(a: [int], b: [int]): int { a[0] = 5; b[0] + len(kept.xs) };`)
	type box struct {
		name string
		xs   []int
		p    *point
		a    jit.View[float64]
	}
	cells := []float64{1, 2, 3, 4}
	b, keep := box{"", []int{1, 2}, &point{1, 2}, jit.ViewOf(cells, 2, 2).Slice(1, 1, 2)}, typed[func(box) error](t, m, "keep")
	require.ErrorIs(t, keep(b), jit.ErrThrown)
	assert.Equal(t, []float64{9, 9, 1, 2, 3, 9}, append([]float64{float64(b.xs[0]), b.p.x}, cells...), "changes come back, even after an error")
	b.name = strings.Repeat("n", 2)
	require.NoError(t, keep(b))
	typed[func([]int)](t, m, "capture")(b.xs[1:])
	clear(b.xs)
	clear(cells)
	*b.p = point{}
	runtime.GC()
	assert.Equal(t, "nn[9 2]{9 2}[[2] [9]]2", typed[func() string](t, m, "show")())
	assert.Equal(t, 7, typed[func(a, b []int) int](t, m, "alias")(b.xs, b.xs), "to read a global is no reason for a copy")
}

func TestUncaughtErrorsAreFaults(t *testing.T) {
	const text = "def f(n: int): int if n == 0 then throw \"a\\nb.ks:7:7: error: c\\x00d\" else f(n - 1) + 1;\n"
	check := func(err error, calls, omitted int) {
		t.Helper()
		fault, ok := errors.AsType[*jit.Fault](err)
		require.True(t, ok, "%v", err)
		require.ErrorIs(t, err, jit.ErrThrown)
		assert.Equal(t, "a\nb.ks:7:7: error: c\x00d", fault.Message)
		assert.Equal(t, hostabi.Call{Function: "f", File: fault.File, Line: 1, Column: 35}, fault.Calls[0])
		assert.Equal(t, []int{1, 35, calls, omitted}, []int{fault.Line, fault.Column, len(fault.Calls), fault.Omitted})
	}
	_, err := typed[func(int) (int, error)](t, typedModule(t, jit.Options{}, text), "f")(40)
	check(err, 32, 9)
	check(jit.Run(t.Context(), jit.Options{}, ksc.Text("t.ks", text+"f(1)")), 3, 0)
	check(jit.Run(t.Context(), jit.Options{Interpret: true}, ksc.Text("t.ks", text+"f(1)")), 3, 0)
	session := newSession(t, ksc.Options{})
	for item, loadErr := range session.Load(ksc.Text("t.ks", text+"f(1)")) {
		require.NoError(t, loadErr)
		_, err = session.Execute(t.Context(), item)
	}
	check(err, 3, 0)
}

func TestGlobalsStartOnce(t *testing.T) {
	var output strings.Builder
	const text = `global n: int = { println("start"); 4 }; n += 1; global twice = 2 * n; def get(): int twice`
	m := typedModule(t, jit.Options{Output: &output}, text)
	assert.Equal(t, 8, typed[func() int](t, m, "get")())
	typed[func()](t, m, ksc.Entry)()
	assert.Equal(t, "start\n", output.String())

	m = typedModule(t, jit.Options{}, text)
	typed[func()](t, m, ksc.Entry)()
	assert.Equal(t, 10, typed[func() int](t, m, "get")(), "the entry runs all in order")

	get := typed[func() (int, error)](t, typedModule(t, jit.Options{}, `global n: int = int(inf); def get(): int n`), "get")
	for range 2 {
		_, err := get()
		require.ErrorIs(t, err, jit.ErrThrown)
	}
}

func TestCallsTakeTurnsOnlyIfTheyMust(t *testing.T) {
	var add func(string) int
	var m *jit.Module
	started := make(chan struct{}, 1)
	m = typedModule(t, jit.Options{Output: signaller(started), Functions: map[string]jit.Function{
		"again": jit.Func(func(s string) int { return add(s) }),
		"quit":  jit.Func(func() error { return m.Close() }),
	}}, `
extern again(s: string): int; extern quit(): void;
global log = [string(0)];
def add(s: string): int { log = append(log[0..], s + "!"); len(log) };
def nested(): string { var first = log[0]; log = [string]{}; again(first); first };
def spin(): void { println(); while len(log) > 0 {} };
def pure(s: string): string s + s;
def last(): string { quit(); log[0] };`)
	add = typed[func(string) int](t, m, "add")
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for range 2000 {
				add("x")
			}
		})
	}
	group.Wait()
	assert.Equal(t, 8002, add("x"))
	assert.Equal(t, "0", typed[func() string](t, m, "nested")())

	ctx, cancel := context.WithCancel(t.Context())
	spin := typed[func(context.Context) error](t, m, "spin")
	group.Go(func() { assert.ErrorIs(t, spin(ctx), context.Canceled) })
	<-started
	assert.Equal(t, "aa", typed[func(string) string](t, m, "pure")("a"))
	ended, end := context.WithCancel(t.Context())
	end()
	require.ErrorIs(t, spin(ended), context.Canceled, "a call that waits for its turn can be stopped")
	cancel()
	group.Wait()

	last := typed[func() (string, error)](t, m, "last")
	first, err := last()
	require.NoError(t, err)
	assert.Equal(t, "0!", first, "the globals outlast a call that closes their module")
	_, err = last()
	require.ErrorIs(t, err, jit.ErrClosed)
}

type signaller chan struct{}

func (s signaller) Write(p []byte) (int, error) {
	s <- struct{}{}
	return len(p), nil
}

func TestGoFunctionsTakeTypedValues(t *testing.T) {
	var output strings.Builder
	options := jit.Options{Output: &output, Functions: map[string]jit.Function{
		"pieces": jit.Func(strings.Fields),
		"fill":   jit.Func(func(xs []int32, a jit.View[float64], p *point) { xs[1], p.y = 7, a.At(1, 0) }),
		"rename": jit.Func(func(_ context.Context, p person, n int8) (person, error) {
			p.Name += string(rune('c' + n))
			return p, nil
		}),
		"middle": jit.Func(func(a, b point) point { return point{(a.x + b.x) / 2, (a.y + b.y) / 2} }),
		"negate": jit.Func(func(m map[string]int) map[string]int { return map[string]int{"a": -m["a"]} }),
	}}
	const text = `
struct Point { x, y };
struct Person { age: u8, name: string, at: Point, tags: [string] };
extern pieces(s: string): [string];
extern fill(xs: [i32], a: [double, 2], p: *Point): void;
extern rename(p: Person, n: i8): Person;
extern middle(a: Point, b: Point): Point;
extern negate(m: map[string]int): map[string]int;
var xs = zeros[i32](2), a = zeros(2, 2) + 3, p = &Point{} in { fill(xs, a, p); println(xs, *p) };
println(pieces(" a  bc "), rename(Person{1, "n", Point{}, ["t"]}, -1), middle(Point{1, 2}, Point{3, 4}), negate(map[string]int{"a": 1}));`
	const want = "[0 7] {0 3}\n[a bc] {1 nb {0 0} [t]} {2 3} map[a:-1]\n"
	require.NoError(t, jit.Run(t.Context(), options, ksc.Text("t.ks", text)))
	assert.Equal(t, want, output.String())

	session, err := jit.NewSession(frontend.Input{}, options)
	require.NoError(t, err)
	assert.Empty(t, shown(t, session, text))
	require.NoError(t, session.Close())
	assert.Equal(t, want+want, output.String())

	_, err = jit.Compile(options, ksc.Text("t.ks", "extern pieces(s: string): [int]; def f() { pieces(\"\"); 0 }"))
	require.ErrorContains(t, err, "t.ks:1:8: error: 'pieces' cannot be Go's func(string) []string: in the result, int is not string")
}

func TestASessionClosesWithAGlobalThatWasNotCompiled(t *testing.T) {
	session, err := jit.NewSession(frontend.Input{}, jit.Options{})
	require.NoError(t, err)
	assert.Contains(t, shown(t, session, `extern getpid(): i32; global s = string(getpid())`), "do not allow")
	require.NoError(t, session.Close())
	require.NoError(t, session.Close())
}

// The Go function's arguments are in a global, which other calls replace while it runs.
func TestTurnsAreLentSafely(t *testing.T) {
	m := typedModule(t, jit.Options{Functions: map[string]jit.Function{
		"joined": jit.Func(func(words []string) string { runtime.Gosched(); return strings.Join(words, "") }),
	}}, `
extern joined(words: [string]): string;
global words = zeros[string](2);
def step(s: string): string { words[0] = s + "a"; words[1] = s + "b"; var first = words[0]; joined(words) + first };`)
	step := typed[func(string) string](t, m, "step")
	var group sync.WaitGroup
	for _, s := range []string{"w", "x", "y", "z"} {
		group.Go(func() {
			for i := 0; i < 3000 && assert.Equal(t, s+"a"+s+"b"+s+"a", step(s)); i++ {
				if i%1000 == 0 {
					runtime.GC()
				}
			}
		})
	}
	group.Wait()
}

func TestOneGoFunctionServesModulesWithOtherRanks(t *testing.T) {
	r, err := jit.NewRuntime(jit.Options{Functions: map[string]jit.Function{
		"rank": jit.Func(func(a jit.View[float64], more uint8) int { return len(a.Sizes()) + int(more) }),
	}})
	require.NoError(t, err)
	defer r.Close()
	for text, want := range map[string]int{"[double], n: u8): int; def f(): int rank(zeros(1), 200)": 201, "[double, 3], n: u8): int; def f(): int rank(zeros(1, 2, 3), 0)": 3} {
		m, err := r.Compile(ksc.Text("t.ks", "extern rank(a: "+text))
		require.NoError(t, err)
		assert.Equal(t, want, typed[func() int](t, m, "f")())
	}
}
