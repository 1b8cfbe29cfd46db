package frontend_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/frontend"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
)

// eachSharedCase runs a subtest for each program in a folder of the conformance suite.
func eachSharedCase(t *testing.T, folder, extension string, test func(t *testing.T, text, want string)) {
	paths, err := filepath.Glob(filepath.Join(testenv.Shared(t, "kaleidoscope", folder), "*.ks"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			want, err := os.ReadFile(strings.TrimSuffix(path, ".ks") + extension)
			require.NoError(t, err)
			test(t, string(text), string(want))
		})
	}
}

func TestConformance(t *testing.T) {
	eachSharedCase(t, "cases", ".out", func(t *testing.T, text, want string) {
		assert.Equal(t, want, run(t, text, frontend.Options{}))
		assert.Equal(t, want, run(t, text, frontend.Options{Export: true}), "exported")
		_, piped := replay(t, text, false)
		assert.Equal(t, want, piped, "piped to a session")
	})
}

const prelude = "extern printd(x); extern putchard(c);\n"

func TestMeaning(t *testing.T) {
	for text, want := range map[string]string{
		"printd(1e3) printd(25E-2) printd(1e999)":                         "1000 0.25 inf",
		"# é\rprintd(1)\r\n# ∞\nprintd(2)":                                "1 2",
		"def f(a a) a; printd(f(1, 2))":                                   "2",
		"var a = 1 in printd((var a = 5, a = a + 1 in a) + a)":            "7",
		"var a in printd((a) = 3)":                                        "3",
		"extern sqrt(x); printd(sqrt(4)); def sqrt(x) 7":                  "7",
		"extern log(a b); def f() log(1, 2); def log(a b) b; printd(f())": "2",
		"def unary!(x) x + 1 !printd(1) !printd(2)":                       "1 2",
		"def unary;(x) x * 2; printd(1 + ;2)":                             "5",
		"def binary; 1 (a b) b printd(1; 2)":                              "2",
		"def binary= 50 (a b) 0; var a in printd((a = 1 + 2) * 10 + a)":   "31",
	} {
		got := strings.NewReplacer(".000000", "", "0000", "").Replace(run(t, prelude+text, frontend.Options{}))
		assert.Equal(t, want, strings.Join(strings.Fields(got), " "), text)
	}
}

func TestLoopOrder(t *testing.T) {
	const text = prelude + "for i = 48, putchard(99) + (i < 50), putchard(115) + 1 in putchard(i)"
	assert.Equal(t, "c0sc1sc", run(t, text, frontend.Options{}))
	assert.Equal(t, "0sc1sc2sc", run(t, text, frontend.Options{LLVMLoops: true}))
}

func TestNumbersAreRoundedExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		digits := fmt.Sprintf("%020d", random.Uint64())[random.IntN(20):]
		point := random.IntN(len(digits) + 1)
		text := digits[:point] + "." + digits[point:]
		want, err := strconv.ParseFloat(text, 64)
		require.NoError(t, err)
		require.Contains(t, parse(t, text, frontend.Options{}).String(), "number "+strconv.FormatFloat(want, 'g', -1, 64)+" ")
	}
}

// headlines returns the first line of each error and note, without the file's name.
func headlines(err error) []string {
	var lines []string
	for line := range strings.Lines(fmt.Sprint(err)) {
		if rest, ok := strings.CutPrefix(line, "t.ks:"); ok {
			lines = append(lines, strings.TrimSpace(rest))
		}
	}
	return lines
}

func errorsOf(text string) []string {
	_, err := frontend.Parse(frontend.Options{}, ir.NewSource("t.ks", text))
	return headlines(err)
}

func TestErrors(t *testing.T) {
	for _, c := range [][]string{
		{"def f(width) widht * widht", "1:14: error: unknown variable 'widht'; did you mean 'width'?"},
		{"def area(x) x; aera(1); aera(2)", "1:16: error: unknown function 'aera'; did you mean 'area'?"},
		{"def pi() 3; pi", "1:13: error: unknown variable 'pi'; to call the function, write pi(...)"},
		{"f(1); def f(n) n", "1:1: error: 'f' is called before it is declared; put 'extern f(n)' above the call", "1:11: note: it is declared here"},
		{"extern binary$(a b); 1 $ 2", "1:24: error: Kaleidoscope has no '$' until you define binary$"},
		{"def f(x) -> double x", "1:11: error: Kaleidoscope has no '->'; the type of a result follows ':'"},
		{"def f(x) = x", "1:10: error: the body of a function follows its parameters, with no '='"},
		{"+1", "1:1: error: Kaleidoscope has no unary '+' until you define unary+"},
		{"printd(1)", "1:1: error: unknown function 'printd'; declare it first with 'extern printd(x)'"},
		{"def binary$(a b) a $ b; 1 $ 2", "1:20: error: '$' is not an operator until its definition ends; recurse through a named function"},
		{"def binary^ 101 (a b) a; 1 ^ 2", "1:13: error: precedence must be from 1 to 100"},
		{"def unary!(a b) a; !1", "1:5: error: 'unary!' must have 1 parameter, not 2"},
		{"def binary.(a b) a", "1:11: error: expected an operator after 'binary': any punctuation character but '#' and '.'"},
		{"def f(a b) a = b = 1", "1:18: error: the left side of '=' must be a variable, a field or an element; '=' groups to the left, so write a = (b = c)"},
		{"def f(a) 1 + a = 3", "1:16: error: the left side of '=' must be a variable, a field or an element"},
		{"def f(a) (a; f(1)", "1:12: error: expected ')', found ';'"},
		{"def binary_(a b) a; def f(a_b) 1", "1:28: error: a name cannot contain '_' once that is an operator"},
		{"var def = 1 in 2", "1:5: error: expected a variable name, found the keyword 'def'"},
		{"1 +; x", "1:4: error: expected an expression, found ';'", "1:6: error: unknown variable 'x'"},
		{"1 +\n\n", "1:4: error: expected an expression, found the end of the input"},
		{"1 + 2)", "1:6: error: expected an operator or ';', found ')'"},
		{"1.2.3; .", "1:1: error: malformed number '1.2.3'", "1:8: error: malformed number '.'"},
		{"def f(a) a; def f(a b) a; f(1, 2)", "1:17: error: 'f' is already defined", "1:5: note: the first definition is here"},
		{"extern f(a b); def f(a) a; f(1, 2)", "1:20: error: 'f' has 1 parameter here, but was declared with 2", "1:8: note: it was declared here"},
		{"def f(a) f()", "1:10: error: 'f' takes 1 argument, but is given 0", "1:5: note: it is declared here"},
		{"extern sin(a b); sin(1)", "1:8: error: the library's 'sin' takes 1 argument, not 2; declare it as 'extern sin(x)'"},
		{"extern printd(); printd()", "1:8: error: the library's 'printd' takes 1 argument, not 0; declare it as 'extern printd(x)'"},
		{"\uFEFF1;\r\n2;\rx", "3:1: error: unknown variable 'x'"},
		{"2 × 3 × 4", "1:3: error: non-ASCII character U+00D7 '×' is allowed only in a comment or a string"},
		{"1 + \xe9", "1:5: error: byte 0xE9 is not valid UTF-8; outside comments and strings, source must be ASCII"},
		{"\x1b", "1:1: error: stray control character U+001B"},
		{"\xff\xfe1\x00;\x00", "1:1: error: the input is UTF-16; save it as UTF-8"},
		{"\x001\x00;", "1:1: error: the input is UTF-16; save it as UTF-8"},
		{"\x7fELF;\x02;\x00", "1:1: error: the input is binary data, not text: it contains a zero byte"},
	} {
		assert.Equal(t, c[1:], errorsOf(c[0]), c[0])
	}
}

func TestErrorsAreCapped(t *testing.T) {
	got := errorsOf(strings.Repeat("x;\n", 100))
	require.Len(t, got, 21)
	assert.Equal(t, "21:1: error: too many errors; stopping here", got[20])
}

func TestWarning(t *testing.T) {
	warnings := parse(t, "def binary+ 50 (a b) 0", frontend.Options{}).Warnings
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0].Error(), "t.ks:1:5: warning: '+' keeps its built-in meaning")
}

func TestSlips(t *testing.T) {
	for text, want := range map[string]string{
		"def f(x) { x == 3; x }":                             "this comparison is not used",
		"def f(a b) { a = 1\n -b\n a }":                      "the result of '-' is not used",
		"def f() { var xs = [1]; append(xs, 1); }":           "append gives a longer array",
		"def f() { var a, b: int; a }":                       "'a' is a double that starts as 0",
		"struct P { x }; def (p: P) move() { p.x += 1; }":    "only the method's copy of 'p'",
		"struct P { x }; for p in [P{1}] { p.x = 2 }":        "only the loop's copy",
		"struct P { x }; def (p: P) to(x): P { p.x = x; p }": "",
		"struct P { x }; for p in [&P{1}] { p.x = 2 }":       "",
		"def f(x) { x > 0 && f(x - 1); var a, b; x }":        "",
	} {
		if warnings := parse(t, text, frontend.Options{}).Warnings; want == "" {
			assert.Empty(t, warnings, text)
		} else if assert.Len(t, warnings, 1, text) {
			assert.Contains(t, warnings[0].Message, want)
		}
	}
}

// Whatever the tokens, there is a located error or valid IR.
func TestTokenSoup(t *testing.T) {
	words := strings.Fields("def extern if then else for in var binary unary f x sin 1 1.. ( ( ) ) , ; ; = < + ! : é #")
	words = append(words, "\n", "def f(x)", "f(1)", "extern f()", "def binary!(x y)", "def unary:(x)", "var x in")
	random := rand.New(rand.NewPCG(3, 4))
	for range 20000 {
		text := ""
		for range random.IntN(10) {
			text += words[random.IntN(len(words))] + " "
		}
		program, err := frontend.Parse(frontend.Options{}, ir.NewSource("t.ks", text))
		if err == nil {
			build(t, program.Unit())
		} else {
			require.NotEmpty(t, headlines(err), text)
		}
		for _, terminal := range []bool{false, true} {
			failed := strings.Contains(transcript(text, terminal), "error")
			require.False(t, failed && err == nil && !terminal, text)
		}
	}
}

func TestLargePrograms(t *testing.T) {
	sum := prelude + "printd(1" + strings.Repeat("+1", 99_999) + ")"
	assert.Equal(t, "100000.000000\n", run(t, sum, frontend.Options{}))
	assert.Less(t, len(parse(t, sum, frontend.Options{}).String()), 200*len(sum))

	var arms strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&arms, "if x < %d then %d else ", i, i)
	}
	assert.Equal(t, "9999.000000\n", run(t, prelude+"def f(x) "+arms.String()+"0; printd(f(9998))", frontend.Options{}))

	for _, opener := range []string{"(", "!", "if ", "var a = ", "1 + f("} {
		got := errorsOf("def unary!(x) x; " + strings.Repeat(opener, 100_001))
		require.Len(t, got, 1)
		assert.Contains(t, got[0], "error: expression is nested more than 100000 levels deep")
	}
}

func TestDump(t *testing.T) {
	const text = "extern f(a)\ndef binary: 1 (a b) var c, d = a in c = b\nfor i = 0, i < 2 - 1 - i in if i then f(i) else 0"
	assert.Equal(t, `extern f(a) <1:8>
def binary:(a b) precedence 1 <2:5>
  var <2:21>
    bind c <2:25>
    bind d <2:28>
      name a <2:32>
    body: assign <2:39>
      target: name c <2:37>
      name b <2:41>
expression <3:1>
  for <3:1>
    bind i <3:5>
      number 0 <3:9>
    condition: binary < <3:14>
      name i <3:12>
      binary - <3:22>
        binary - <3:18>
          number 2 <3:16>
          number 1 <3:20>
        name i <3:24>
    body: if <3:29>
      condition: name i <3:32>
      then: call f <3:39>
        name i <3:41>
      else: number 0 <3:49>
`, parse(t, text, frontend.Options{}).String())
}

// outline describes the symbols of a module, each with the attributes that lowering reads.
func outline(module ir.ModuleOp) []string {
	var lines []string
	for op := range module.Body().Ops() {
		line := op.SymbolName()
		if op.IsPrivate() {
			line += " private"
		}
		for _, attr := range op.DiscardableAttrs().Entries() {
			enum := attr.Value.(ir.EnumAttr)
			line += " " + enum.Enum.Cases[enum.Value]
		}
		lines = append(lines, line)
	}
	return lines
}

func TestSymbols(t *testing.T) {
	const text = `extern sin(x); extern hypot(x y); extern hypot(a b); extern wide(a b c d e f g h i)
		def eight(a b c d e f g h) wide(a, b, c, d, e, f, g, h, sin(a))
		def wide(a b c d e f g h i) hypot(a, i)`
	assert.Equal(t, []string{"hypot private", "eight private", "wide private tailcc", "ksc.expr.0 private", "ksc.main weak"},
		outline(build(t, parse(t, text+"; 1", frontend.Options{}).Unit())))

	exported := build(t, parse(t, text, frontend.Options{Export: true}).Unit())
	assert.Equal(t, []string{"hypot private", "eight", "wide.body private tailcc", "wide"}, outline(exported))
	symbols := ir.Symbols(exported.Op)
	for _, caller := range []string{"eight", "wide"} {
		call := symbols[caller].Regions()[0].Entry().Last().Prev()
		assert.Equal(t, ir.SymbolAttr("wide.body"), call.Attr("callee"))
		assert.Equal(t, symbols["wide.body"].DiscardableAttrs(), call.DiscardableAttrs())
	}
}

func TestOpsAndLocations(t *testing.T) {
	module := build(t, parse(t, "def f(x)\n  if x < 1 then x = 2\n  else var y in f(y)", frontend.Options{}).Unit())
	var got []string
	module.Body().First().Regions()[0].Walk(func(op *ir.Op) {
		got = append(got, fmt.Sprintf("%s %d:%d", op.Def().Name, op.Loc().Line(), op.Loc().Column()))
	})
	assert.Equal(t, []string{
		"var 1:7", "read 2:6", "constant 2:10", "cmpf 2:8", "if 2:3",
		"constant 2:21", "assign 2:19", "yield 2:19",
		"constant 3:12", "var 3:12", "read 3:19", "call 3:17", "yield 3:8",
		"return 2:3",
	}, got)
}

// manyFunctions returns a program of about 400 bytes for each function.
func manyFunctions(n int) string {
	var text strings.Builder
	text.WriteString("extern cos(x); def binary: 1 (a b) b; def f0(a b) a;\n")
	for i := range n {
		fmt.Fprintf(&text, `def f%d(a b)
  var u = b * 0.5 + 0.%03d, v = a * 0.25 in
  a = a * 0.5 + cos(v) * (u - a) * 0.25 :
  (if v < cos(0.228) - 0.01 then
    u = u * 0.5 + (a + a) * (u + v) * 0.125 :
    v = v * 0.5 + f%d(a * v, u * a) * 0.25
  else
    (for i = 0, i < 4 in
      b = b * 0.5 + (a - u) * (a - b) * 0.125 :
      a = a * 0.5 + ((0.206 + v) - v * v) * 0.166)) :
  (a + b + u + v) * 0.25;
`, i+1, i%1000, i)
	}
	return text.String()
}

// The race detector is the judge of this one.
func TestBodiesBuildConcurrently(t *testing.T) {
	unit := parse(t, manyFunctions(50), frontend.Options{}).Unit()
	var group sync.WaitGroup
	for _, f := range unit.Functions {
		group.Go(f.Build)
	}
	group.Wait()
	require.NoError(t, ir.Verify(unit.Module.Op))
}

func BenchmarkParse(b *testing.B) {
	text := manyFunctions(4000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		parse(b, text, frontend.Options{})
	}
}

func BenchmarkBuild(b *testing.B) {
	program := parse(b, manyFunctions(4000), frontend.Options{})
	var arena ir.Arena
	ops := 0
	for b.Loop() {
		for _, f := range program.Unit().Functions {
			arena.Lend(f.Op.Regions()[0])
			f.Build()
			ops += arena.NumValues()
			arena.Reclaim(f.Op.Regions()[0])
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(ops), "ns/IR-op")
}
