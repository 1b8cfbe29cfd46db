package jit_test

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/internal/ksgen"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit"
	"github.com/ksc/ksc/passes"
)

var programs = testenv.Count[uint64]("programs", 40, 300, "how many random programs to run")

// atEachLevel runs a test with and without optimisation, for SSE and for this machine.
func atEachLevel(t *testing.T, test func(t *testing.T, options ksc.Options)) {
	t.Helper()
	testenv.Native(t)
	cpus := []ksc.CPU{ksc.Native}
	if runtime.GOARCH == "amd64" {
		cpus = append(cpus, ksc.X86V2)
	}
	for _, unoptimized := range []bool{true, false} {
		for _, cpu := range cpus {
			t.Run(fmt.Sprintf("unoptimized=%t,%s", unoptimized, cpu), func(t *testing.T) {
				t.Parallel()
				test(t, ksc.Options{Unoptimized: unoptimized, CPU: cpu, Passes: passes.Options{VerifyEach: true}})
			})
		}
	}
}

func run(ctx context.Context, text string, options ksc.Options) (string, error) {
	var output strings.Builder
	err := jit.Run(ctx, jit.Options{Options: options, Output: &output}, ir.NewSource("test.ks", text))
	return output.String(), err
}

func TestRandomPrograms(t *testing.T) {
	atEachLevel(t, func(t *testing.T, options ksc.Options) {
		for seed := range programs() {
			source, want := ksgen.Program(seed)
			got, err := run(t.Context(), source, options)
			require.NoError(t, err, "seed %d:\n%s", seed, source)
			require.Equal(t, want, got, "seed %d:\n%s", seed, source)
		}
	})
}

func TestOutputComesBeforeAnError(t *testing.T) {
	atEachLevel(t, func(t *testing.T, options ksc.Options) {
		got, err := run(t.Context(), "extern printd(x); def f(n) 1 + f(n); printd(1); f(0); printd(2)", options)
		require.ErrorIs(t, err, jit.ErrStackOverflow)
		require.Equal(t, "1.000000\n", got)

		got, err = run(t.Context(), "extern printd(x);\nextern nowhere(); printd(1); nowhere(); printd(2)", options)
		require.ErrorContains(t, err, "'nowhere' has no definition")
		require.ErrorContains(t, err, "test.ks:2:")
		require.Equal(t, "1.000000\n", got)
	})
}

func TestLongOutputIsWholeAndInOrder(t *testing.T) {
	testenv.Native(t)
	var want strings.Builder
	for i := range 6000 {
		fmt.Fprintln(&want, i, strings.Repeat("x", i%1000/999*i))
	}
	const lines = `for i in 0..6000 { println(i, repeat("x", i % 1000 / 999 * i)) }; print("end");`
	var both strings.Builder
	err := jit.Run(t.Context(), jit.Options{Output: &both, Errors: &both}, ksc.Text("test.ks", lines+`printError("!"); print("?"); throw "stop"`))
	require.ErrorIs(t, err, jit.ErrThrown)
	require.Equal(t, want.String()+"end!\n?", both.String())

	reader, writer := io.Pipe()
	go func() {
		_, _ = io.CopyN(io.Discard, reader, int64(want.Len()*3/4))
		reader.CloseWithError(io.ErrShortWrite)
	}()
	require.ErrorIs(t, jit.Run(t.Context(), jit.Options{Output: writer}, ksc.Text("test.ks", lines)), io.ErrShortWrite)
}

func TestACompilerForgetsEarlierPrograms(t *testing.T) {
	compiler, err := ksc.NewCompiler(ksc.Options{}, ksc.Memory)
	require.NoError(t, err)
	_, err = compiler.CompileProgram(t.Context(), ir.NewSource("a.ks", "extern g(x); def f(x) 111; g(f(1))"))
	require.NoError(t, err)
	second, err := compiler.CompileProgram(t.Context(), ir.NewSource("b.ks", "extern f(x); extern g(x); g(f(1))"))
	require.NoError(t, err)
	var called []string
	for _, symbol := range second.Objects[0].Symbols {
		for _, reloc := range symbol.Relocs {
			called = append(called, reloc.Target.Name)
		}
	}
	require.Contains(t, called, "f")
}

// cancelOnWrite stops a program as soon as it prints, which shows that it is running.
type cancelOnWrite context.CancelFunc

func (cancel cancelOnWrite) Write(p []byte) (int, error) {
	cancel()
	return len(p), nil
}

func TestEndlessProgramsCanBeStopped(t *testing.T) {
	atEachLevel(t, func(t *testing.T, options ksc.Options) {
		for _, endless := range []string{
			"def f() for i = 0, 1 in 0",
			"def f() f()",
			"extern g(); def f() g(); def g() f()",
			"def g(n) if n < 1 then 0 else g(n - 1) + g(n - 1); def f() g(500)",
		} {
			ctx, cancel := context.WithCancel(t.Context())
			source := ir.NewSource("test.ks", "extern printd(x);"+endless+"; printd(0) + f()")
			err := jit.Run(ctx, jit.Options{Options: options, Output: cancelOnWrite(cancel), LineBuffered: true}, source)
			require.ErrorIs(t, err, context.Canceled, endless)
		}
	})
}

func TestLongChains(t *testing.T) {
	var arms strings.Builder
	for i := range 10000 {
		fmt.Fprintf(&arms, "if x < %d.5 then y = y + %[1]d else ", i)
	}
	source := "extern printd(x);\n" +
		"def sum(x) x" + strings.Repeat(" + x", 99999) + ";\n" +
		"def pick(x) var y = 0.25 in (" + arms.String() + "0) * 0 + y;\n" +
		"printd(sum(2)); printd(pick(9876)); printd(pick(10001))"
	atEachLevel(t, func(t *testing.T, options ksc.Options) {
		options.Passes.VerifyEach = false
		got, err := run(t.Context(), source, options)
		require.NoError(t, err)
		require.Equal(t, "200000.000000\n9876.250000\n0.250000\n", got)
	})
}
