package jit_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/jit"
	"github.com/ksc/ksc/passes"
)

// printsWhatItSays runs a program that says what it prints, in comments that start with "#=>".
func printsWhatItSays(t *testing.T, name, text string) {
	t.Helper()
	wanted := testenv.ExpectedOutput(t, text)
	for level, isUnoptimized := range map[string]bool{"O0": true, "O2": false} {
		t.Run(name+"/"+level, func(t *testing.T) {
			var output strings.Builder
			options := jit.Options{Options: ksc.Options{Unoptimized: isUnoptimized, Passes: passes.Options{VerifyEach: true}}, Output: &output}
			require.NoError(t, jit.Run(t.Context(), options, ksc.Text(name, text)))
			assert.Equal(t, wanted, output.String())
		})
	}
}

func TestTypedProgramsPrintWhatTheySay(t *testing.T) {
	paths, err := filepath.Glob("testdata/typed/*.ks")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		printsWhatItSays(t, filepath.Base(path), testenv.ReadFile(t, path))
	}
}

// The generator takes short cuts in a long function, and goes by the length of its text.
func TestLongFunctionsMeanTheSame(t *testing.T) {
	paths, err := filepath.Glob("testdata/typed/*.ks")
	require.NoError(t, err)
	const classic = `extern printd(x);
		def binary : 1 (a b) b;
		def f(a b) var c = a, d in
			(for i = 0, i < 3 + d, 1 + (d = d * 0) in c = c + a : (if c < b then a = a + i else b = b + c) : printd(a + b + c + i)) :
			(var a = a + 1 in c = a) : printd(a * 100 + b * 10 + c);
		f(1, 4);`
	texts := []string{classic}
	for _, path := range paths {
		texts = append(texts, testenv.ReadFile(t, path))
	}
	for _, text := range texts {
		var outputs [2]strings.Builder
		for i, padding := range []int{0, 16 << 10} {
			padded := strings.ReplaceAll(text, "\n", strings.Repeat(" ", padding)+"\n")
			require.NoError(t, jit.Run(t.Context(), jit.Options{Output: &outputs[i]}, ksc.Text("test.ks", padded)))
		}
		assert.NotEmpty(t, outputs[0].String())
		assert.Equal(t, outputs[0].String(), outputs[1].String())
	}
}

func TestTheSpecification(t *testing.T) {
	example := strings.Split(testenv.ReadFile(t, testenv.Shared(t, "language.md")), "```")[1]
	printsWhatItSays(t, "language.ks", regexp.MustCompile(`(?m)^( *(println|try).*)# `).ReplaceAllString(example, "$1#=> "))
}

// A large program takes another way through the driver, unless it has whole arrays.
func TestLargeTypedPrograms(t *testing.T) {
	var text strings.Builder
	text.WriteString("struct Sum { total: int, path: string }; global calls: int; def f0(s: Sum, xs: [int]): Sum s;\n")
	for i := range 210 {
		fmt.Fprintf(&text, "def f%d(s: Sum, xs: [int]): Sum { calls += 1; f%d(Sum{s.total + xs[1], string(%[2]d)}, xs) };\n", i+1, i)
	}
	text.WriteString("println(f210(Sum{}, [1, 2]), calls);  #=> {420 0} 210\n")
	printsWhatItSays(t, "large.ks", text.String())
	for _, more := range []string{"-[1, 2]", "vec[int, 2]{-1, -2}"} {
		printsWhatItSays(t, "lanes.ks", text.String()+"println("+more+");  #=> [-1 -2]\n")
	}
}

func TestFastMathLeavesTheLibraryExact(t *testing.T) {
	var output strings.Builder
	options := jit.Options{Options: ksc.Options{FastMath: true}, Output: &output}
	require.NoError(t, jit.Run(t.Context(), options, ksc.Text("fast.ks", "println(0.1, 0.30000000000000004, 123456.789, inf, nan)")))
	assert.Equal(t, "0.1 0.30000000000000004 123456.789 inf nan\n", output.String())
}
