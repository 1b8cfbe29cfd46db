package frontend_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/frontend"
	"github.com/ksc/ksc/ir"
)

var errInterrupted = errors.New("interrupted")

// newSession reads the lines of text, and logs a prompt for each: ">", or "|" if the
// line continues an item. The line "^C" is an interruption.
func newSession(text string, terminal bool, log io.Writer) *frontend.Session {
	read := func(continues bool) (line string, err error) {
		if text == "" {
			return "", io.EOF
		}
		prompt := "> "
		if continues {
			prompt = "| "
		}
		_, _ = io.WriteString(log, prompt)
		if line, text, _ = strings.Cut(text, "\n"); line == "^C" {
			return "", errInterrupted
		}
		return line, nil
	}
	return frontend.NewSession(frontend.Input{Name: "t.ks", ReadLine: read, Terminal: terminal, Commands: []string{"help"}}, frontend.Options{})
}

// transcript returns the prompts and items of a session, in order.
func transcript(text string, terminal bool) string {
	var log strings.Builder
	s := newSession(text, terminal, &log)
	for {
		switch item, err := s.Next(); {
		case errors.Is(err, io.EOF):
			return strings.TrimSpace(log.String())
		case errors.Is(err, errInterrupted):
			log.WriteString("^C ")
		case err != nil:
			log.WriteString("error ")
		case item.Kind == frontend.Command:
			fmt.Fprintf(&log, ":%s(%s) ", item.Name, item.Argument)
		case item.Kind == frontend.Expression:
			log.WriteString("value ")
		default:
			log.WriteString(strings.Join(append([]string{item.Name}, item.Build[:max(0, len(item.Build)-1)]...), "+") + " ")
		}
	}
}

// replay runs a session, and returns its values and errors, and what it printed.
func replay(t *testing.T, text string, terminal bool) (results []string, output string) {
	var m machine
	s := newSession(text, terminal, io.Discard)
	for {
		item, err := s.Next()
		switch {
		case errors.Is(err, io.EOF):
			return results, m.output.String()
		case err != nil:
			results = append(results, headlines(err)[0])
		case item.Type != nil: // The machine knows only classic code, and so do these programs but where they are wrong.
		case item.Kind != frontend.Extern:
			unit, err := s.Unit(item.Build...)
			require.NoError(t, err)
			if m.load(t, unit); item.Kind == frontend.Expression {
				results = append(results, format(m.call(item.Name)))
			}
		}
	}
}

func TestSessionConformance(t *testing.T) {
	eachSharedCase(t, "repl", ".values", func(t *testing.T, text, want string) {
		results, _ := replay(t, text, false)
		got := ""
		for _, result := range results {
			if !strings.Contains(result, "error") {
				got += "Evaluated to " + result + "\n"
			}
		}
		assert.Equal(t, want, got)
	})
}

func TestWhereItemsEnd(t *testing.T) {
	for _, c := range []struct{ text, terminal, piped string }{
		{"1; 2;\n3;", "> value value > value", "> value value > value"},
		{"1\n+ 2", "> value > error", "> | value"},
		{"1 +\n\n2\n3", "> | | value > value", "> | | | value value"},
		{"def f(x)\nx\nf(\n1\n)\n\n", "> | f > | | value >", "> | | f | | | value"},
		{"extern f()\n1", "> f > value", "> | f value"},
		{"if 1\nthen 2\nelse 3\n4", "> | | value > value", "> | | | value value"},
		{"var a\n= 1\nin a\n(4)", "> | | value > value", "> | | | error"},
		{"(1 then (\n2;", "> error > value", "> | error"},
		{"(1 then; 2", "> error value", "> error value"},
		{"(1 +\n^C\n2;", "> | ^C > value", "> | ^C > value"},
		{"def f(x) x\n^C\nf(1);", "> f > ^C > value", "> | ^C > error"},
		{"(1", "> error", "> error"},
		{" :load  a b.ks \n1\n:x", "> :load(a b.ks) > value > :x()", "> :load(a b.ks) > | value :x()"},
		{"1 )\n:help", "> error > :help()", "> | error :help()"},
		{"def unary:(x) x; def f() 1;\n:f();\n:help", "> unary: f > value > :help()", "> unary: f > value > :help()"},
		{"\x00\n1;", "> error > value", "> error"},
	} {
		assert.Equal(t, c.terminal, transcript(c.text, true), "on a terminal: %q", c.text)
		assert.Equal(t, c.piped, transcript(c.text, false), "piped: %q", c.text)
	}
}

func TestRedefinition(t *testing.T) {
	for _, c := range [][]string{
		{"def f() 1; def g() f(); def f() 2; g()", "2.000000"},
		{"def f() f(); def f(x) x; f(3)", "3.000000"},
		{"def f() 1; def g() f(); def f(x) x; f(); def g() 0; def f(x) x; f(2)",
			"1:29: error: 'f' must keep its 0 parameters, because 'g' calls it", "1.000000", "2.000000"},
		{"extern f(a b); def f(a) a; extern f(a); def f(a) a; f(1)",
			"1:20: error: 'f' has 1 parameter here, but was declared with 2", "1.000000"},
		{"def f() 1; def f() x; f()", "1:20: error: unknown variable 'x'", "1.000000"},
		{"def binary+ 50 (a b) x; 2 * 3 + 4", "1:22: error: unknown variable 'x'", "10.000000"},
		{"extern sqrt(x); def g() sqrt(4); g(); def sqrt(x) 7; g()", "2.000000", "7.000000"},
		{"extern log(a b); def f() log(1, 2); def g() f(); 5; g(); def log(a b) b; g()",
			"5.000000", "1:8: error: the library's 'log' takes 1 argument, not 2; declare it as 'extern log(x)'", "2.000000"},
	} {
		got, _ := replay(t, c[0], false)
		assert.Equal(t, c[1:], got, c[0])
	}
}

func TestRebuild(t *testing.T) {
	const nine = "w(a b c d e f g h i)"
	const text = "extern sin(x); extern p(); extern " + nine + "; def a() sin(p()); def b() sin(1); def b() w(1,2,3,4,5,6,7,8,9);" +
		"def p() 1; def sin(x) x; def sin(x) 2; def " + nine + " 1"
	assert.Equal(t, "> sin p w a b b p sin+a sin w+b", transcript(text, false))
}

func TestLoadAndUnits(t *testing.T) {
	s := newSession("1; 2;\nwide(1,2,3,4,5,6,7,8,9) | 1;", true, io.Discard)
	const file = "extern sin(x); extern p(); oops; def wide(a b c d e f g h i) sin(p()); def binary|(a b) a"
	var loaded []string
	for item, err := range s.Load(ir.NewSource("t.ks", file)) {
		loaded = append(append(loaded, item.Name), headlines(err)...)
	}
	assert.Equal(t, []string{"sin", "p", "", "1:28: error: unknown variable 'oops'", "wide", "binary|"}, loaded)
	assert.Subset(t, s.Names(), []string{"def", "p", "sin", "wide"})
	assert.NotContains(t, s.Names(), "binary|")

	_, err := s.Next()
	require.NoError(t, err)
	s.DiscardLine()
	item, err := s.Next()
	require.NoError(t, err)
	unit, err := s.Unit(item.Name, "binary|", item.Name)
	require.NoError(t, err)
	assert.Equal(t, []string{"wide private tailcc", item.Name, "binary|"}, outline(build(t, unit)))

	_, err = s.Unit("wid")
	require.EqualError(t, err, "'wid' is not defined; did you mean 'wide'?")
	_, err = s.Unit("p")
	require.EqualError(t, err, "'p' is an extern, and has no definition")
}

func TestErrorsQuoteTheirLines(t *testing.T) {
	s := newSession("\n# two\rdef f(x)\n  x + y\n  + z;", false, io.Discard)
	_, err := s.Next()
	require.EqualError(t, err, "t.ks:4:7: error: unknown variable 'y'\n  x + y\n      ^\n"+
		"t.ks:5:5: error: unknown variable 'z'\n  + z;\n    ^")
}

func TestLongInput(t *testing.T) {
	results, _ := replay(t, strings.Repeat("1 +\n", 50_000)+"0; x", true)
	assert.Equal(t, []string{"50000.000000", "50001:4: error: unknown variable 'x'"}, results)
	assert.Equal(t, 50_000, strings.Count(transcript(strings.Repeat("1; ", 50_000), false), "value"))
}

func BenchmarkSessionItem(b *testing.B) {
	n := 0
	s := frontend.NewSession(frontend.Input{ReadLine: func(bool) (string, error) {
		if n++; n%2 == 1 {
			return fmt.Sprintf("def f%d(x) x * 2 + 1;", n), nil
		}
		return fmt.Sprintf("f%d(3);", n-1), nil
	}}, frontend.Options{})
	var arena ir.Arena
	for b.Loop() {
		item, err := s.Next()
		require.NoError(b, err)
		unit, err := s.Unit(item.Name)
		require.NoError(b, err)
		f := unit.Functions[0]
		arena.Lend(f.Op.Regions()[0])
		f.Build()
		arena.Reclaim(f.Op.Regions()[0])
	}
}
