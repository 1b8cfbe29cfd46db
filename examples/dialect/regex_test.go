package regex_test

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	regex "github.com/ksc/ksc/examples/dialect"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit"
	"github.com/ksc/ksc/passes"
)

func Example() {
	re, err := regex.Compile(`^[a-z]+@[a-z]+\.(com|org)$`)
	if err != nil {
		panic(err)
	}
	defer re.Close()
	fmt.Println(re.Match([]byte("gopher@example.org")), re.Match([]byte("gopher@example")))
	// Output: true false
}

func pick(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

func randomSequence(r *rand.Rand, depth int) (s string) {
	for range r.IntN(4) {
		if depth > 0 && r.IntN(3) == 0 {
			s += "(" + randomSequence(r, depth-1)
			for r.IntN(2) == 0 {
				s += "|" + randomSequence(r, depth-1)
			}
			s += ")"
		} else {
			s += pick(r, "a", "a", "b", "c", ".", "[ab]", "[^a]", "[a-c]", `\.`)
		}
		s += pick(r, "", "", "", "", "", "*", "+", "?", "{2}", "{0}", "{1}", "{1,3}", "{2,}")
	}
	return s
}

func randomExpression(r *rand.Rand) string {
	s := pick(r, "", "^") + randomSequence(r, 2) + pick(r, "", "$")
	if r.IntN(4) == 0 {
		s += "|" + randomExpression(r)
	}
	return s
}

func randomText(r *rand.Rand) (s string) {
	for range r.IntN(9) {
		s += pick(r, "a", "a", "a", "b", "b", "c", ".", "\n")
	}
	return s
}

func options(unoptimized bool) jit.Options {
	return jit.Options{Options: ksc.Options{
		Extensions:  []ksc.Extension{regex.Extension},
		Unoptimized: unoptimized,
		Passes:      passes.Options{VerifyEach: true},
	}}
}

func TestAgreesWithRegexp(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 400 {
		expression := randomExpression(r)
		judge := regexp.MustCompile(expression)
		built, err := regex.Parse(expression)
		require.NoError(t, err, expression)
		for i, input := range []ksc.Input{built, ksc.Text("printed.mlir", built.String())} {
			module, err := jit.Compile(options(i == 1), input)
			require.NoError(t, err, expression)
			match, err := jit.Lookup[func([]byte) bool](module, "match")
			require.NoError(t, err)
			for range 50 {
				text := randomText(r)
				require.Equal(t, judge.MatchString(text), match([]byte(text)), "%s in %q", expression, text)
			}
			require.NoError(t, module.Close())
		}
	}
}

// A backtracking matcher would never finish the first, and a DFA for it would have 2^200 states.
func TestWidePatterns(t *testing.T) {
	for expression, text := range map[string]string{
		"^(a|b)*a(a|b){200}$": strings.Repeat("ab", 5000) + "b",
		"^(a?){100}a{100}$":   strings.Repeat("a", 100),
		"x(ab|cd){40,}y$":     "x" + strings.Repeat("abcd", 25) + "y",
	} {
		re, err := regex.Compile(expression)
		require.NoError(t, err)
		assert.True(t, re.Match([]byte(text)), expression)
		assert.False(t, re.Match([]byte(text[:len(text)-1])), expression)
		require.NoError(t, re.Close())
	}
}

// The interpreter runs each program before the passes and after every one.
func TestPassesKeepTheMeaning(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 60 {
		expression, text := randomExpression(r), randomText(r)+"a"
		module, err := regex.Parse(expression)
		require.NoError(t, err)
		program := strings.TrimSuffix(strings.TrimSpace(module.String()), "}") + fmt.Sprintf(`
			memref.global constant @text : memref<%[1]dxi8> = dense<"0x%[2]x">
			func.func @main() -> i1 {
				%%0 = memref.get_global @text : memref<%[1]dxi8>
				%%1 = memref.cast %%0 : memref<%[1]dxi8> to memref<?xi8>
				%%2 = call @match(%%1) : (memref<?xi8>) -> i1
				return %%2 : i1
			}}`, len(text), text)
		var output strings.Builder
		checked := options(false)
		checked.CheckPasses, checked.Output = true, &output
		require.NoError(t, jit.Run(t.Context(), checked, ksc.Text("main.mlir", program)), expression)
		assert.Equal(t, regexp.MustCompile(expression).MatchString(text), output.String() == "1\n", "%s in %q", expression, text)
	}
}

func opt(t *testing.T, text string, args ...string) (string, error) {
	command, err := ksc.ParseOpt(args, io.Discard, regex.Extension)
	require.NoError(t, err)
	var output strings.Builder
	err = command.Run(&output, ir.NewSource("input.mlir", text))
	return output.String(), err
}

func TestCanonicalForms(t *testing.T) {
	for expression, want := range map[string]string{
		"a|b|c":     `byte #regex.set<"a" to "c">; search`,
		"xa|xb":     `byte #regex.set<"a" to "b">; byte #regex.set<"x">; concat; search`,
		"^(a+)*$":   `byte #regex.set<"a">; repeat; search`,
		"a*b?(c|c)": `byte #regex.set<"c">; search`,
		"(abc)*$":   ``,
	} {
		module, err := regex.Parse(expression)
		require.NoError(t, err)
		text, err := opt(t, module.String(), "--cse", "--canonicalize")
		require.NoError(t, err)
		var ops []string
		for _, found := range regexp.MustCompile(`= regex\.(\w+( #.*)?)`).FindAllStringSubmatch(text, -1) {
			ops = append(ops, found[1])
		}
		assert.Equal(t, want, strings.Join(ops, "; "), expression)
	}
}

func TestErrorsPointAtThePattern(t *testing.T) {
	for expression, want := range map[string]string{
		"a{3,2}":                  "pattern:1:2: error: 'regex.repeat' op cannot repeat from 3 to 2 times\na{3,2}\n ^",
		"a{1001}":                 "pattern:1:2: error: 'regex.repeat' op cannot count past 1000",
		"a{x}":                    "pattern:1:3: error: expected a count",
		"(ab":                     `pattern:1:4: error: expected ")"`,
		"ab)":                     `pattern:1:3: error: unexpected ")"`,
		"a**":                     `pattern:1:3: error: unexpected "*"`,
		"a$b":                     `pattern:1:3: error: unexpected "b"`,
		"[z-a]":                   "pattern:1:2: error: the range runs backwards",
		"[a":                      `pattern:1:3: error: expected "]"`,
		`\d`:                      "pattern:1:1: error: unknown escape",
		`a\`:                      "pattern:1:2: error: the pattern ends too soon",
		"(a{999}){999}":           "error: the pattern is too large",
		"((a{0}){999}){999}":      "error: the pattern is too large",
		strings.Repeat("(", 5000): "pattern:1:1001: error: the parentheses nest too deeply",
	} {
		_, err := regex.Compile(expression)
		assert.ErrorContains(t, err, want)
	}
}

func TestErrorsInText(t *testing.T) {
	for body, want := range map[string]string{
		`%0 = regex.byte #regex.set<"ab">`:       "expected one byte",
		`%0 = regex.byte #regex.set<"b" to "a">`: "the range runs backwards",
		`%0 = regex.search %p in %t`:             "the pattern is not known until the program runs",
	} {
		_, err := opt(t, "func.func @f(%p: !regex.pattern, %t: memref<?xi8>) {\n"+body+"\nreturn\n}", "--lower-regex")
		assert.ErrorContains(t, err, want)
	}
}

func BenchmarkMatch(b *testing.B) {
	const expression = `[a-z]+@[a-z]+\.(com|org)`
	text := bytes.Repeat([]byte("write to gopher@example.net soon. "), 30_000)
	re, err := regex.Compile(expression)
	require.NoError(b, err)
	defer re.Close()
	for name, match := range map[string]func([]byte) bool{"ksc": re.Match, "regexp": regexp.MustCompile(expression).Match} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				require.False(b, match(text))
			}
		})
	}
}
