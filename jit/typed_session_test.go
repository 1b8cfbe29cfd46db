package jit_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/frontend"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit"
	"github.com/ksc/ksc/passes"
)

// shown returns the values of some items, and the message of each error, with "|" between them.
func shown(t *testing.T, session *jit.Session, text string) string {
	t.Helper()
	var all []string
	for item, err := range session.Load(ir.NewSource("test.ks", text)) {
		var value jit.Value
		if err == nil {
			value, err = session.Execute(t.Context(), item)
		}
		if err != nil {
			_, message, _ := strings.Cut(err.Error(), "error: ")
			all = append(all, strings.Split(message, "\n")[0])
		} else if item.Kind == frontend.Expression && value.Type != types.Void {
			all = append(all, cmp.Or(value.Text, fmt.Sprint(value.Number)))
		}
	}
	return strings.Join(all, "|")
}

func TestTypedSession(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"values of any type", `struct P { x: int, s: string }; P{1, "a"}; "a\n"; [1, 2] > 1; 1 < 2; 1 > 2; -1`, `{1 a}|"a\n"|[false true]|1|false|-1`},
		{"globals persist, and outlast the code that filled them",
			`global xs: [string]; xs = append(xs, "a"); global f = def(): string xs[0] + "b"; xs = append(xs, f()); 1; 2; xs`, "1|2|[a ab]"},
		{"a global of the same type is the same one", `global n: int = 1; def get(): int n; global n: int = 2; get(); global n = "a"; get(); n`, `2|2|"a"`},
		{"an old struct lives on", `struct P { x }; global p = P{1}; struct P { s: string }; p; P{"a"}; [p]`, "{1}|{a}|[{1}]"},
		{"callers learn that a function now throws",
			`def f(x) x; def g(x) f(x) + 1; global h = g; h(1); def f(x) if x > 1 then throw "no" else 5; h(1); h(2); g(2); def f(x) 7; h(2)`, "2|6|no|no|8"},
		{"and that it now frees what they borrow",
			`global xs = [string(1)]; def f() 0; def g(s: string): string { f(); s + "!" }; def h(): string g(xs[0]); def f() xs = [string(2)]; h(); h()`, `"1!"|"2!"`},
		{"a forward declaration may have any type",
			`extern odd(s: string): bool; def even(s: string): bool len(s) == 0 || odd(s[1..]); def odd(s: string): bool len(s) > 0 && even(s[1..]); even("abcd")`, "true"},
		{"an extern is C's until it is defined",
			`extern strlen(s: string): int; def f(): int strlen("abc"[1..]); f(); extern strlen(s: string): int; f(); def strlen(s: string): int 7; f()`, "2|2|7"},
		{"and is an error only if it is called without a definition",
			`extern g(m: map[int]int); def f() g(nil); f(); def g(m: map[int]int) 3; f(); extern h(s: string); h("")`,
			"'g' has no definition, and C cannot be given map[int]int: C has no maps|3|extern 'h' has no definition, and no library has it"},
		{"a new generic reaches the callers of its instances",
			`def id[T](x: T): T x; def f(): int id(int(4)); id("a"); def id[T](x: T): T x + x; f(); id("a"); def id[T](x: T) 0; f()`,
			`"a"|8|"aa"|'id' must keep its types, because 'f' calls it|8`},
		{"an item with an error leaves nothing behind",
			`struct B[T] { x: T }; def f(): B[int] { println(map[int]int{}); oops }; global g = [B[int]{nope}]; g; [B[int]{2}]; map[int]int{1: 2}`,
			"unknown variable 'oops'|unknown variable 'nope'|unknown variable 'g'|[{2}]|map[1:2]"},
		{"an underscore is an operator from the end of a sound definition",
			"def unary_(x) oops; def a_b() 1; a_b(); def binary_(a b) a + b\n1_2", "unknown variable 'oops'|1|3"},
		{"an uncaught error ends only its item", `global xs = [1]; { xs[0] = 2; xs[1] }; xs`, "index 1 is out of range for length 1|[2]"},
		{"methods and operators are replaced too",
			`struct V { x }; def (v: V) m() 1; def binary+(a: V, b: V) a.m(); def f() V{} + V{}; f(); def (v: V) m() 2; f(); def binary+(a: V, b: V) 3; f()`, "1|2|3"},
	} {
		for _, isUnoptimized := range []bool{false, true} {
			assert.Equal(t, c.want, shown(t, newSession(t, ksc.Options{Unoptimized: isUnoptimized, Passes: passes.Options{VerifyEach: true}}), c.text), c.name)
		}
	}
}

func TestTypeOfRunsNothing(t *testing.T) {
	session := newSession(t, ksc.Options{})
	shown(t, session, "global n: int = 0; def next(): int n += 1; def id[T](x: T): T x")
	for text, want := range map[string]string{"next()": "int", "next": "func(): int", "id([[n]])": "[[int]]", "1": "double", "1 < 2": "bool", "println()": "void"} {
		found, err := session.TypeOf(ir.NewSource("type.ks", text))
		require.NoError(t, err)
		assert.Equal(t, want, found.String())
	}
	_, err := session.TypeOf(ir.NewSource("type.ks", "1; 2"))
	require.ErrorContains(t, err, "expected one expression")
	assert.Equal(t, "[[0]]", shown(t, session, "id([[n]])"))
}
