package isel_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/internal/darwintest"
	"github.com/ksc/ksc/objfile"
)

func TestFeaturesWithC(t *testing.T) {
	const want = `results 12 11 3 1.5 8 254
variadic 1 0.5 2 1.5 3 2.5 4 3.5 5 4.5 6 5.5 7 6.5 8 7.5 9 8.5 10 9.5 -1234567889
stack 0
globals 4 0 1.5 4 6 7 9 0 -2 -1 0
record 0 6 1 576 24 ok
`
	mlir, program := testdata(t, "features.mlir"), testdata(t, "features.c")
	each(t, machines, func(t *testing.T, m machine) {
		object := m.compile(t, mlir)
		for _, cc := range [][]string{m.gcc(), {"clang-22", "--target=" + m.triple()}} {
			require.Equal(t, want, m.run(t, m.link(t, cc, object, program)), cc)
		}
	})
	each(t, []machine{apple}, func(t *testing.T, m machine) {
		const missing = `double cbrt(double x) { return x == 8 ? 2 : 0; }
			void *memset(void *p, int byte, unsigned long n) { while (n--) ((volatile char *)p)[n] = byte; return p; }`
		mac := darwintest.ARM64 // Its stand-in for libSystem lacks those.
		exe := mac.Link(t, "exe", m.save(t, m.compile(t, mlir), objfile.Darwin), mac.CompileC(t, program+missing))
		require.Equal(t, want, mac.Loader(t).Run(t, exe))
	})
}

// A comparison is functions of ours, and C statements that CHECK them.
type comparison struct {
	mlir, c strings.Builder
	count   int
}

// add defines a function, which the statement knows as f, with the C type signature.
func (c *comparison) add(definition, signature, statement string) {
	name := fmt.Sprint("f", c.count)
	c.count++
	fmt.Fprintf(&c.mlir, "llvm.func @%s%s\n", name, definition)
	fmt.Fprintf(&c.c, "{ extern %s; __auto_type f = %s; %s; ran++; }\n", fmt.Sprintf(signature, name), name, statement)
}

func (c *comparison) run(t *testing.T) {
	program := `#include <math.h>
		#include <pthread.h>
		#include <stdio.h>
		#include <string.h>
		#define CHECK(ok) if (!(ok)) printf("f%d: %s\n", ran, #ok)
		#define EACH(T, x, from) for (unsigned x##i = 0; x##i < sizeof from / 8; x##i++) for (T x = from[x##i], once = 1; once; once = 0)
		#define PAIRS(T, from) EACH(T, x, from) EACH(T, y, from)
		typedef unsigned long u64; typedef unsigned u32; typedef unsigned short u16; typedef unsigned char u8;
		typedef long s64; typedef int s32; typedef short s16; typedef signed char s8;
		long ints[] = {0, 1, -1, 2, 7, 128, -128, 0x8000, 1L << 31, 1L << 32, 1UL << 63, 0x123456789abcdef};
		double floats[] = {0, -0., 1, -2.5, 0.1, 3.5, 1e10, INFINITY, NAN};
		int same(double a, double b) { return a != a ? b != b : a == b && !signbit(a) == !signbit(b); }
		int main(void) { int ran = 0;` + c.c.String() + `printf("%d", ran); }`
	each(t, machines, func(t *testing.T, m machine) {
		exe := m.link(t, append(m.gcc(), "-w", "-fwrapv"), m.compile(t, c.mlir.String()), "#pragma GCC optimize 0\n"+program)
		require.Equal(t, fmt.Sprint(c.count), m.run(t, exe))
	})
}

func TestIntrinsics(t *testing.T) {
	var c comparison
	for _, width := range []string{"32", "64"} {
		sized := strings.NewReplacer("#", width).Replace
		for op, want := range map[string]string{
			`ctlz"(%x) <{is_zero_poison = false}>`: "x ? __builtin_clzl(x) - 64 + # : #", `cttz"(%x) <{is_zero_poison = false}>`: "x ? __builtin_ctzl(x) : #",
			`ctpop"(%x)`: "__builtin_popcountl(x)", `bswap"(%x)`: "__builtin_bswap#(x)",
		} {
			c.add(sized(`(%wide: i64) -> i# { %x = llvm.`+map[string]string{"32": "trunc", "64": "bitcast"}[width]+` %wide : i64 to i#
				%r = "llvm.intr.`+op+` : (i#) -> i#  llvm.return %r : i# }`),
				sized("u# %s(long)"), sized("EACH(u#, x, ints) CHECK(f(ints[xi]) == ("+want+"))"))
		}
		float, suffix := map[string]string{"32": "float", "64": "double"}[width], map[string]string{"32": "f"}[width]
		c.add(sized(`(%x: f#, %y: f#, %z: f#) -> f# { %r = llvm.intr.fma(%z, %x, %y) : (f#, f#, f#) -> f#  llvm.return %r : f# }`),
			fmt.Sprintf("%s %%s(%[1]s, %[1]s, %[1]s)", float), "PAIRS("+float+", floats) CHECK(same(f(x, -(x * y), y), fma"+suffix+"(y, x, -(x * y))))")
		c.add(sized(`(%x: f#, %n: i32) -> f# { %r = llvm.intr.ldexp(%x, %n) : (f#, i32) -> f#  llvm.return %r : f# }`),
			fmt.Sprintf("%s %%s(%[1]s, int)", float), "CHECK(f(3, -2) == 0.75)")
	}
	for name, types := range map[string]string{"umulh": "u64, ints) CHECK(f(x, y) == (u64)((unsigned __int128)", "smulh": "s64, ints) CHECK(f(x, y) == (u64)((__int128)"} {
		c.add(`(%x: i64, %y: i64) -> i64 { %r = llvm.call_intrinsic "ksc.`+name+`"(%x, %y) : (i64, i64) -> i64  llvm.return %r : i64 }`,
			"u64 %s(u64, u64)", "PAIRS("+types+"x * y >> 64))")
	}
	for _, n := range []int{0, 1, 3, 7, 8, 13, 64, 65} {
		const setUp = "u8 a[200], b[200]; for (int i = 0; i < 200; i++) a[i] = b[i] = i;"
		for name, args := range map[string][3]string{"memcpy": {"!llvm.ptr", "a + 100", "b + 100"}, "memmove": {"!llvm.ptr", "a + 1", "b + 1"}, "memset": {"i8", "-3", "-3"}} {
			c.add(fmt.Sprintf(`(%%p: !llvm.ptr, %%x: %s) { %%n = llvm.mlir.constant(%d : i32) : i32
				"llvm.intr.%s"(%%p, %%x, %%n) <{isVolatile = false}> : (!llvm.ptr, %[1]s, i32) -> ()  llvm.return }`, args[0], n, name),
				"void %s(u8 *, long)", fmt.Sprintf("%s f(a + 3, (long)(%s)); %s(b + 3, %s, %d); CHECK(!memcmp(a, b, 200))", setUp, args[1], name, args[2], n))
		}
	}
	c.run(t)
}

func TestAtomics(t *testing.T) {
	var c comparison
	rmw := func(name, typ, cType, values, want string) {
		c.add(fmt.Sprintf(`(%%p: !llvm.ptr, %%y: %s) -> %[1]s { %%r = llvm.atomicrmw %s %%p, %%y acq_rel : !llvm.ptr, %[1]s  llvm.return %%r : %[1]s }`, typ, name),
			fmt.Sprintf("%s %%s(void *, %[1]s)", cType), fmt.Sprintf(`PAIRS(%s, %s) { %[1]s cell[2] = {x, 5}, old = f(cell, y), want = %[3]s;
				CHECK(!memcmp(&old, &x, sizeof x) && cell[1] == 5 && (want != want ? *cell != *cell : *cell == want)); }`, cType, values, want))
	}
	for _, width := range []string{"8", "16", "32", "64"} {
		sized := strings.NewReplacer("#", width).Replace
		for name, want := range map[string]string{
			"xchg": "y", "add": "x + y", "sub": "x - y", "_and": "x & y", "nand": "~(x & y)", "_or": "x | y", "_xor": "x ^ y",
			"max": "(s#)x > (s#)y ? x : y", "min": "(s#)x < (s#)y ? x : y", "umax": "x > y ? x : y", "umin": "x < y ? x : y",
			"uinc_wrap": "x >= y ? 0 : x + 1", "udec_wrap": "x == 0 || x > y ? y : x - 1", "usub_cond": "x >= y ? x - y : x", "usub_sat": "x >= y ? x - y : 0",
		} {
			rmw(name, "i"+width, "u"+width, "ints", sized(want))
		}
		c.add(sized(`(%p: !llvm.ptr, %x: i#, %y: i#) -> i1 {
			%r = llvm.cmpxchg %p, %x, %y seq_cst monotonic : !llvm.ptr, i#
			%old = llvm.extractvalue %r[0] : !llvm.struct<(i#, i1)>
			%ok = llvm.extractvalue %r[1] : !llvm.struct<(i#, i1)>
			%next = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i#
			llvm.store %old, %next atomic seq_cst {alignment = 8} : i#, !llvm.ptr
			llvm.fence seq_cst
			llvm.return %ok : i1 }`), sized("_Bool %s(void *, s#, s#)"),
			sized("PAIRS(s#, ints) { s# cell[2] = {x}; CHECK(f(cell, y, 42) == (x == y) && cell[0] == (x == y ? 42 : x) && cell[1] == x); }"))
	}
	for typ, cType := range map[string]string{"f32": "float", "f64": "double"} {
		for name, want := range map[string]string{
			"xchg": "y", "fadd": "x + y", "fsub": "x - y", "fmax": "fmax(x, y)", "fmin": "fmin(x, y)",
			"fmaximum": "x != x || y != y ? NAN : fmax(x, y)", "fminimum": "x != x || y != y ? NAN : fmin(x, y)",
		} {
			rmw(name, typ, cType, "floats", want)
		}
		c.add(strings.ReplaceAll(`(%p: !llvm.ptr, %q: !llvm.ptr) { %x = llvm.load %p atomic acquire {alignment = 8} : !llvm.ptr -> #
			llvm.store %x, %q atomic release {alignment = 8} : #, !llvm.ptr  llvm.return }`, "#", typ), "void %s(void *, void *)", cType+" x = 2.5, y; f(&x, &y); CHECK(y == 2.5)")
	}
	for name, typ := range map[string][2]string{"add": {"i64", "long"}, "fadd": {"f64", "double"}} {
		c.add(fmt.Sprintf(`(%%p: !llvm.ptr) { %%one = llvm.mlir.constant(1 : i64) : i64
			%%step = llvm.%s %%one : i64 to %s
			llvm.br ^loop(%%one : i64)
			^loop(%%i: i64): %%old = llvm.atomicrmw %s %%p, %%step monotonic : !llvm.ptr, %[2]s
			%%next = llvm.add %%i, %%one : i64
			llvm.switch %%i : i64, ^loop(%%next : i64) [1000000: ^done]
			^done: llvm.return }`, map[string]string{"add": "bitcast", "fadd": "sitofp"}[name], typ[0], name), "void *%s(void *)",
			typ[1]+" sum = 0; pthread_t other; pthread_create(&other, 0, f, &sum); f(&sum); pthread_join(other, 0); CHECK(sum == 2000000)")
	}
	c.run(t)
}

// Each case passes its own arguments to one of a few blocks.
func TestSwitches(t *testing.T) {
	var c comparison
	rng := rand.New(rand.NewPCG(4, 4))
	for round := range 40 {
		width := 8 << (round % 4)
		var values []int64
		for range round % 9 {
			at, step := pick(rng, 0, -5, math.MaxInt64-9, rng.Int64(), 100), pick[int64](rng, 1, 1, 3, 1000)
			for range pick(rng, 1, 5, 20, 150) {
				at += 1 + rng.Int64N(step)
				values = append(values, at<<(64-width)>>(64-width))
			}
		}
		slices.Sort(values)
		values = slices.Compact(values)
		rng.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
		var cases []string
		keys, results := "", ""
		for _, value := range values {
			way := rng.IntN(4)
			cases = append(cases, fmt.Sprint(value, ": ", []string{"^a(%p, %q : i64, i64)", "^a(%q, %p : i64, i64)", "^b", "^a(%p, %p : i64, i64)"}[way]))
			keys, results = keys+fmt.Sprintf("%dUL, ", uint64(value)), results+[]string{"7, ", "-7, ", "3, ", "0, "}[way]
		}
		c.add(fmt.Sprintf(`(%%x: i%d, %%p: i64, %%q: i64) -> i64 {
			%%zero = llvm.mlir.constant(0 : i64) : i64
			llvm.switch %%x : i%[1]d, ^a(%%p, %%zero : i64, i64) [%s]
			^a(%%m: i64, %%n: i64): %%r = llvm.sub %%m, %%n : i64  llvm.return %%r : i64
			^b: llvm.return %%q : i64 }`, width, strings.Join(cases, ", ")), "long %s(long, long, long)",
			fmt.Sprintf(`static long keys[] = {%s 0}, results[] = {%s}; EACH(long, key, keys) for (int d = -1; d < 2; d++) {
				long want = 10; for (int i = 0; i < %d; i++) if (keys[i] == (s%d)(key + d)) want = results[i];
				CHECK(f(key + d, 10, 3) == want); }`, keys, results, len(values), width))
	}
	c.run(t)
}

func TestGuardedCodeReportsFaults(t *testing.T) {
	var mlir, calls, want strings.Builder
	line := 0
	define := func(body string) {
		line++
		fmt.Fprintf(&mlir, "llvm.func @f%d%s\n", line, body)
	}
	try := func(x, y int64, cause asm.Cause) {
		fmt.Fprintf(&calls, "TRY(f%d, %dUL, %dUL)\n", line, uint64(x), uint64(y))
		fmt.Fprintf(&want, "%d:%d ", cause, line*min(int(cause), 1))
	}
	for _, width := range []int{8, 16, 32, 64} {
		for _, op := range []string{"sdiv", "srem", "udiv", "urem"} {
			define(fmt.Sprintf("(%%x: i%d, %%y: i%[1]d) -> i%[1]d { %%r = llvm.%s %%x, %%y : i%[1]d  llvm.return %%r : i%[1]d }", width, op))
			least := int64(1) << (width - 1)
			try(5, least<<1, asm.DivisionByZero)
			try(least, 1, 0)
			try(least+1, -1, 0)
			try(least, least<<1-1, map[byte]asm.Cause{'s': asm.DivisionOverflow}[op[0]])
		}
	}
	define("() { llvm.unreachable }")
	try(0, 0, asm.Unreachable)
	define("() { llvm.intr.trap  llvm.return }")
	try(0, 0, asm.Trapped)
	program := `#include "context.h"
		#include <setjmp.h>
		#include <stdio.h>
		#include <stdlib.h>
		static jmp_buf back;
		void trap(void) { longjmp(back, 1); }
		static struct context block = {0, trap};
		#define TRY(f, x, y) { void f(long, long); context = &block; block.fault = 0; if (!setjmp(back)) f(x, y); printf("%lu:%lu ", block.fault & 255, block.fault >> 32); }
		int main(void) {` + calls.String() + "exit(0); }"
	each(t, machines, func(t *testing.T, m machine) {
		require.Equal(t, want.String(), m.guarded().runWithC(t, mlir.String(), program))
	})
}

func TestZerosTakeNoRoom(t *testing.T) {
	object := v2.compile(t, `
		llvm.mlir.global @a() : !llvm.array<100000000 x f32> {
			%0 = llvm.mlir.undef : !llvm.array<100000000 x f32>
			llvm.return %0 : !llvm.array<100000000 x f32> }
		llvm.mlir.global constant @b(dense<0> : tensor<1073741824xi8>) : !llvm.array<1073741824 x i8>`)
	require.EqualValues(t, 1<<30, object.Symbols[1].Size())
	for _, system := range []objfile.OS{objfile.Linux, objfile.Darwin} {
		file, _, err := objfile.Write([]*asm.Object{object}, objfile.Options{Kind: objfile.Shared, Name: "zeros", Platform: objfile.Platform{OS: system}})
		require.NoError(t, err)
		require.Less(t, len(file), 1<<16)
	}
}
