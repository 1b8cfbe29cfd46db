package jit_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/frontend"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit"
)

func newSession(t testing.TB, options ksc.Options) *jit.Session {
	t.Helper()
	noInput := frontend.Input{ReadLine: func(bool) (string, error) { return "", io.EOF }}
	session, err := jit.NewSession(noInput, jit.Options{Options: options})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, session.Close()) })
	return session
}

// results returns the value of each expression of text, and "error" for each item that fails.
func results(t testing.TB, session *jit.Session, text string) string {
	t.Helper()
	var all []string
	for item, err := range session.Load(ir.NewSource("test.ks", text)) {
		var value jit.Value
		if err == nil {
			value, err = session.Execute(t.Context(), item)
		}
		if err != nil {
			all = append(all, "error")
		} else if item.Kind == frontend.Expression {
			all = append(all, fmt.Sprint(value.Number))
		}
	}
	return strings.Join(all, " ")
}

func TestSession(t *testing.T) {
	large := "(" + strings.Repeat("sin(x) * 0 + ", 40) + "x)"
	many := "a b c d e f g h i j"
	cases := []struct{ name, text, want string }{
		{"a redefinition reaches callers that inlined it, however deeply",
			"def a(x) x + 1; def b(x) a(x) * 2; def c(x) b(x) + 10; c(1); def a(x) x + 2; c(1); b(1)", "14 16 6"},
		{"and those that did not",
			"extern sin(x); def a(x) " + large + "; def b(x) a(x) * 2; b(1); def a(x) 1 + " + large + "; b(1); def a(x) 7; b(1)", "2 4 14"},
		{"a caller that no longer calls it is left alone",
			"def a() 1; def b() a(); def b() 5; def a() 2; b(); a()", "5 2"},
		{"a redefinition may close a cycle",
			"def a(n) 0; def b(n) if n < 1 then 100 else a(n - 1) + 1; b(5); def a(n) b(n); b(5); def b(n) n; a(5)", "1 105 5"},
		{"an operator", "def binary % 50 (a b) a; def f() 1 % 2; f(); def binary % 50 (a b) b; f()", "1 2"},
		{"a failed redefinition changes nothing", "def a() 1; def b() a(); def a() x; b()", "error 1"},
		{"a definition replaces libm's function", "extern sqrt(x); def f(x) sqrt(x); f(9); def sqrt(x) x + 1; f(9)", "3 10"},
		{"also one that is not an op", "extern cbrt(x); def f(x) cbrt(x); f(8); def cbrt(x) x + 1; f(8)", "2 9"},
		{"and the library's", "extern printd(x); def f(x) printd(x); f(8); def printd(x) x + 1; f(8)", "0 9"},
		{"an unresolved extern can be defined afterwards", "extern g(x); def f(x) g(x) + 1; f(1); def g(x) x; f(1)", "error 2"},
		{"with arguments on the stack",
			"extern g(" + many + "); def f(n) if n < 1 then 7 else g(n,0,0,0,0,0,0,0,0,1); def g(" + many + ") f(a - j); f(10000000)", "7"},
		{"runaway recursion", "def f(n) 1 + f(n + 1); f(0); def g(x) x; g(3); f(0); g(4)", "error 3 error 4"},
	}
	atEachLevel(t, func(t *testing.T, options ksc.Options) {
		for _, c := range cases {
			require.Equal(t, c.want, results(t, newSession(t, options), c.text), c.name)
		}
	})
}

func BenchmarkDefineAndCall(b *testing.B) {
	session := newSession(b, ksc.Options{})
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		results(b, session, fmt.Sprintf("def f%[1]d(x y) if x < y then x * %[1]d + y else y - x; f%[1]d(1, 2)", i))
	}
}
