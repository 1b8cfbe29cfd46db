package isel_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/internal/darwintest"
	"github.com/ksc/ksc/objfile"
)

// runOnEach requires a program to print the same on each machine and system.
func runOnEach(t *testing.T, mlir, c, want string) {
	c = "int printf(const char *, ...);\ntypedef int V __attribute__((vector_size(16)));\n" + c
	mlir = strings.ReplaceAll(mlir, "$V", "vector<4xi32>")
	each(t, vectorMachines, func(t *testing.T, m machine) {
		m.CheckAllocation = true
		require.Equal(t, want, m.runWithC(t, mlir, c))
	})
	each(t, []machine{apple}, func(t *testing.T, m machine) {
		mac := darwintest.ARM64
		exe := mac.Link(t, "exe", m.save(t, m.compile(t, mlir), objfile.Darwin), mac.CompileC(t, c))
		require.Equal(t, want, mac.Loader(t).Run(t, exe))
	})
}

// C calls each function of ours, which passes its arguments back to C in reverse.
func TestVectorsToAndFromC(t *testing.T) {
	types := [][2]string{{"$V", "V"}, {"$V", "V"}, {"f32", "float"}, {"i8", "signed char"}}
	rng := rand.New(rand.NewPCG(2, 2))
	var mlir, c, main strings.Builder
	const functions = 16
	for f := range functions {
		var params, args, argTypes, cTypes, theirParams, values []string
		checks := "1"
		for i := range 1 + 2*f {
			typ := pick(rng, types[:min(1+i, len(types))]...)
			value, check := fmt.Sprint(i), fmt.Sprintf("a%d == %[1]d", i)
			if typ[1] == "V" {
				value, check = fmt.Sprintf("(V){%d, 1, 2, -%[1]d}", 100+i), fmt.Sprintf("a%d[0] == %d && a%[1]d[3] == -%d", i, 100+i)
			}
			params, cTypes, values = append(params, fmt.Sprintf("%%a%d: %s", i, typ[0])), append(cTypes, typ[1]), append(values, value)
			args, argTypes = append([]string{fmt.Sprint("%a", i)}, args...), append([]string{typ[0]}, argTypes...)
			theirParams, checks = append([]string{fmt.Sprint(typ[1], " a", i)}, theirParams...), checks+" && "+check
		}
		join := func(parts []string) string { return strings.Join(parts, ", ") }
		fmt.Fprintf(&mlir, `llvm.func @theirs%[1]d(%[2]s) -> $V
			llvm.func @ours%[1]d(%[3]s) -> $V {
				%%r = llvm.call %[5]s @theirs%[1]d(%[4]s) : (%[2]s) -> $V
				llvm.return %%r : $V
			}
			`, f, join(argTypes), join(params), join(args), pick(rng, "", "tail"))
		fmt.Fprintf(&c, "V ours%d(%s);\nV theirs%[1]d(%[3]s) { a0[2] = %s; return a0; }\n", f, join(cTypes), join(theirParams), checks)
		fmt.Fprintf(&main, "passed += ours%d(%s)[2] == 1;\n", f, join(values))
	}
	runOnEach(t, mlir.String(), c.String()+"int main(void) { int passed = 0;\n"+main.String()+`printf("%d", passed); return 0; }`, fmt.Sprint(functions))
}

// More vectors and floats than there are registers go round a loop that calls, in a frame too
// large for short offsets. The callee overwrites all that it may of v8 to v15.
func TestVectorsOutliveCalls(t *testing.T) {
	const vectors, floats, trips = 40, 6, 3
	var before, params, first, body, next, types, after strings.Builder
	for i := range vectors + floats {
		typ, add, other := "$V", "llvm.add", (i+1)%vectors
		if i >= vectors {
			typ, add, other = "f32", "llvm.fadd", i
		}
		fmt.Fprintf(&before, "%%p%d = llvm.getelementptr %%p[%[1]d] : (!llvm.ptr) -> !llvm.ptr, $V\n%%v%[1]d = llvm.load %%p%[1]d : !llvm.ptr -> %s\n", i, typ)
		fmt.Fprintf(&body, "%%n%d = %s %%x%[1]d, %%x%[3]d : %s\n", i, add, other, typ)
		fmt.Fprintf(&after, "llvm.store %%n%d, %%p%[1]d : %s, !llvm.ptr\n", i, typ)
		fmt.Fprintf(&params, ", %%x%d: %s", i, typ)
		fmt.Fprintf(&first, ", %%v%d", i)
		fmt.Fprintf(&next, ", %%n%d", i)
		fmt.Fprint(&types, ", ", typ)
	}
	mlir := fmt.Sprintf(`llvm.func @spoil(!llvm.ptr) -> i1
		llvm.func @mix(%%p: !llvm.ptr, %%go: i1) {
			%%size = llvm.mlir.constant(5000 : i64) : i64
			%%room = llvm.alloca %%size x $V : (i64) -> !llvm.ptr
			%%far = llvm.getelementptr %%room[4999] : (!llvm.ptr) -> !llvm.ptr, $V
			%s
			llvm.store %%v1, %%far : $V, !llvm.ptr
			llvm.br ^loop(%%go %s : i1 %s)
		^loop(%%unused: i1 %s):
			%s
			%%more = llvm.call @spoil(%%far) : (!llvm.ptr) -> i1
			llvm.cond_br %%more, ^loop(%%more %s : i1 %[3]s), ^exit
		^exit:
			%[7]s
			llvm.return
		}`, &before, &first, &types, &params, &body, &next, &after)
	runOnEach(t, mlir, fmt.Sprintf("enum { vectors = %d, floats = %d, trips = %d };", vectors, floats, trips)+`
		void mix(void *, _Bool);
		union { V v; float f; } ours[vectors + floats];
		V theirs[vectors + 1];
		int calls, right;
		_Bool spoil(V *kept) {
		#ifdef __aarch64__
			#define SPOIL(n) __asm__ volatile("mov v" #n ".d[1], xzr");
			SPOIL(8) SPOIL(9) SPOIL(10) SPOIL(11) SPOIL(12) SPOIL(13) SPOIL(14) SPOIL(15)
		#endif
			right += (*kept)[3] == 7;
			return ++calls < trips;
		}
		int main(void) {
			for (int i = 0; i < vectors; i++) ours[i].v = theirs[i] = (V){i, i*i, 3 - i, 7*i};
			for (int i = 0; i < floats; i++) ours[vectors + i].f = i;
			mix(ours, 1);
			for (int trip = 0; trip < trips; trip++) {
				theirs[vectors] = theirs[0];
				for (int i = 0; i < vectors; i++) theirs[i] += theirs[i + 1];
			}
			for (int i = 0; i < 4*vectors; i++) right += ours[i/4].v[i%4] == theirs[i/4][i%4];
			for (int i = 0; i < floats; i++) right += ours[vectors + i].f == i << trips;
			printf("%d", right);
			return 0;
		}`, fmt.Sprint(trips+4*vectors+floats))
}

// C may load a wide vector from the stack with an instruction that needs it aligned, and takes an unnamed one only from there.
func TestWideVectorsOnTheStackAreAligned(t *testing.T) {
	const mlir = `llvm.func @named($NINE)
		llvm.func @unnamed(i32, ...)
		llvm.func @ours(%p: !llvm.ptr, %depth: i64) {
			%room = llvm.alloca %depth x i8 : (i64) -> !llvm.ptr
			%v = llvm.load %p : !llvm.ptr -> $V
			%n = llvm.mlir.constant(1 : i32) : i32
			llvm.store %n, %room : i32, !llvm.ptr
			llvm.call @named(%v, %v, %v, %v, %v, %v, %v, %v, %v) : ($NINE) -> ()
			llvm.call @unnamed(%n, %v) vararg(!llvm.func<void (i32, ...)>) : (i32, $V) -> ()
			llvm.call @fixed(%p) : (!llvm.ptr) -> ()
			llvm.return
		}
		llvm.func @fixed(%p: !llvm.ptr) {
			%v = llvm.load %p : !llvm.ptr -> $V
			llvm.call tail @named(%v, %v, %v, %v, %v, %v, %v, %v, %v) : ($NINE) -> ()
			llvm.return
		}`
	const c = `
		int printf(const char *, ...);
		typedef int V __attribute__((vector_size(4*LANES)));
		void ours(V *, long);
		int right;
		void named(V a, V b, V c, V d, V e, V f, V g, V h, V last) {
			unsigned long at = (unsigned long)__builtin_frame_address(0) + 16;
			right += at % sizeof last == 0 && last[LANES - 1] == 7;
		}
		void unnamed(int n, ...) {
			__builtin_va_list list;
			__builtin_va_start(list, n);
			right += __builtin_va_arg(list, V)[LANES - 1] == 7;
		}
		int main(void) {
			V v = {0};
			v[LANES - 1] = 7;
			for (int i = 1; i <= 4; i++) ours(&v, 16*i);
			printf("%d", right);
			return 0;
		}`
	each(t, []machine{v3, v4}, func(t *testing.T, m machine) {
		lanes, feature := 8, "avx2"
		if m.Level == v4.Level {
			lanes, feature = 16, "avx512f"
		}
		text := strings.ReplaceAll(mlir, "$NINE", strings.Repeat("$V, ", 8)+"$V")
		text = strings.ReplaceAll(text, "$V", fmt.Sprintf("vector<%dxi32>", lanes))
		m.CheckAllocation = true
		require.Equal(t, "12", m.runWithC(t, text, fmt.Sprintf("#pragma GCC target(%q)\n#define LANES %d", feature, lanes)+c))
	})
}
