package jit_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/frontend"
	"github.com/ksc/ksc/jit"
)

// This is how many bytes glibc's malloc has given out.
const mallocInUse = `
!info = !llvm.struct<(i64, i64, i64, i64, i64, i64, i64, i64, i64, i64)>
llvm.func @mallinfo2() -> !info
llvm.func @inUse() -> i64 {
  %info = llvm.call @mallinfo2() : () -> !info
  %mapped = llvm.extractvalue %info[4] : !info
  %others = llvm.extractvalue %info[7] : !info
  %both = llvm.add %mapped, %others : i64
  llvm.return %both : i64
}`

// Each value that could be lost is far larger than what threads and libc take for themselves.
func TestBordersLeakNothing(t *testing.T) {
	const large = 2 << 20
	meter, err := jit.Compile(jit.Options{Allow: func(string) bool { return true }}, ksc.Text("meter.mlir", mallocInUse))
	require.NoError(t, err)
	defer meter.Close()
	inUse := typed[func() int](t, meter, "inUse")
	before, text := inUse(), strings.Repeat("x", large)
	assertClean := func(what string) {
		t.Helper()
		assert.Less(t, inUse()-before, large/2, what)
	}
	options := jit.Options{Functions: map[string]jit.Function{"echo": jit.Func(func(s []string) []string { return s })}}
	options.Unoptimized = true
	const program = `
extern echo(s: [string]): [string];
struct Node { next: *Node, name: string };
global kept: *Node;
def large(): string string(zeros[u8](2 << 20));
def keep(s: string, xs: [u8]): void { kept = &Node{nil, s}; kept.next = kept; if len(xs) > 0 then throw s };
def both(s: [string]): map[int]string { s[0] += "!"; map[int]string{1: echo(s)[0]} };
`
	runtime, err := jit.NewRuntime(options)
	require.NoError(t, err)
	for _, closer := range []string{"module", "runtime"} {
		m, err := runtime.Compile(ksc.Text("t.ks", program))
		require.NoError(t, err)
		assert.Len(t, typed[func([]string) map[int]string](t, m, "both")([]string{text})[1], large+1)
		assertClean("a call")
		require.ErrorIs(t, typed[func(string, []byte) error](t, m, "keep")(text, []byte(text)), jit.ErrThrown)
		assert.Greater(t, inUse()-before, large/2, "the meter sees a global")
		require.NoError(t, map[string]func() error{"module": m.Close, "runtime": runtime.Close}[closer]())
		assertClean(closer)
	}
	const whole = program + "keep(large(), [1])"
	require.ErrorIs(t, jit.Run(t.Context(), options, ksc.Text("t.ks", whole)), jit.ErrThrown)
	assertClean("Run")
	session, err := jit.NewSession(frontend.Input{}, options)
	require.NoError(t, err)
	assert.Len(t, shown(t, session, whole), large)
	require.NoError(t, session.Close())
	assertClean("a session")
}
