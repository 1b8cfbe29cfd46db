package isel_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/internal/darwintest"
	"github.com/ksc/ksc/objfile"
)

// C calls each function of ours, which passes its arguments on to C in another order,
// the last few of them now and then to a variadic function. Clang, unlike gcc, relies on small integers being extended.
func TestCallsBothWaysWithC(t *testing.T) {
	types := [][2]string{{"i1", "_Bool"}, {"i8", "signed char"}, {"i16", "short"}, {"i32", "int"}, {"i64", "long"}, {"f32", "float"}, {"f64", "double"}, {"f64", "double"}}
	rng := rand.New(rand.NewPCG(1, 1))
	var mlir, c, main strings.Builder
	const functions = 60
	for f := range functions {
		n := 1 + f*2/3
		var typ [][2]string
		var values, params, cParams []string
		for i := range n {
			typ = append(typ, pick(rng, types...))
			values = append(values, fmt.Sprintf("(%s)%d", typ[i][1], rng.IntN(3)*(rng.IntN(200)-100)))
			params, cParams = append(params, fmt.Sprintf("%%a%d: %s", i, typ[i][0])), append(cParams, typ[i][1])
		}
		var args, argTypes, theirParams, checks []string
		order := rng.Perm(n)
		// The last named parameter, and the arguments after it, must be of types that C does not promote.
		isPromoted := func(i int) bool { return typ[i][0] != "i32" && typ[i][0] != "i64" && typ[i][0] != "f64" }
		named := n
		if f%3 == 2 {
			slices.SortStableFunc(order, func(i, j int) int { return strings.Compare(fmt.Sprint(isPromoted(j)), fmt.Sprint(isPromoted(i))) })
			if first := slices.IndexFunc(order, func(i int) bool { return !isPromoted(i) }); first >= 0 {
				named = first + 1
			}
		}
		for at, i := range order {
			args, argTypes = append(args, fmt.Sprint("%a", i)), append(argTypes, typ[i][0])
			if at == named {
				checks = append(checks, fmt.Sprintf("va_list rest; va_start(rest, a%d);", order[at-1]))
			}
			if at < named {
				theirParams = append(theirParams, fmt.Sprint(typ[i][1], " a", i))
			} else {
				checks = append(checks, fmt.Sprintf("%s a%d = va_arg(rest, %[1]s);", typ[i][1], i))
			}
			checks = append(checks, fmt.Sprintf("right += (double)a%d == %s;", i, values[i]))
		}
		join := func(parts []string) string { return strings.Join(parts, ", ") }
		declared, vararg := join(argTypes[:named]), ""
		if named < n {
			declared, theirParams = declared+", ...", append(theirParams, "...")
			vararg = fmt.Sprintf("vararg(!llvm.func<%s (%s)>)", typ[0][0], declared)
		}
		fmt.Fprintf(&mlir, `llvm.func @theirs%[1]d(%[7]s) -> %[3]s
			llvm.func @ours%[1]d(%[4]s) -> %[3]s {
				%%r = llvm.call %[5]s @theirs%[1]d(%[6]s) %[8]s : (%[2]s) -> %[3]s
				llvm.return %%r : %[3]s
			}
			`, f, join(argTypes), typ[0][0], join(params), pick(rng, "", "tail"), join(args), declared, vararg)
		fmt.Fprintf(&c, "%[2]s ours%[1]d(%[3]s);\n%[2]s theirs%[1]d(%[4]s) { %[5]s right += (long)__builtin_frame_address(0) %% 16 == 0; return a0; }\n",
			f, typ[0][1], join(cParams), join(theirParams), strings.Join(checks, " "))
		fmt.Fprintf(&main, "right = 0; if (ours%d(%s) == %s && right == %d) passed++;\n", f, join(values), values[0], n+1)
	}
	program := "#include <stdarg.h>\nint printf(const char *, ...);\nint right, passed;\n" + c.String() + "int main(void) {\n" + main.String() + `printf("%d", passed); }`
	each(t, machines, func(t *testing.T, m machine) {
		object := m.compile(t, mlir.String())
		for _, cc := range [][]string{m.gcc(), {"clang-22", "--target=" + m.triple()}} {
			require.Equal(t, fmt.Sprint(functions), m.run(t, m.link(t, cc, object, program)), cc)
		}
	})
	each(t, []machine{apple}, func(t *testing.T, m machine) {
		mac := darwintest.ARM64
		exe := mac.Link(t, "exe", m.save(t, m.compile(t, mlir.String()), objfile.Darwin), mac.CompileC(t, program))
		require.Equal(t, fmt.Sprint(functions), mac.Loader(t).Run(t, exe))
	})
}

func TestLinkedProgram(t *testing.T) {
	each(t, machines, func(t *testing.T, m machine) {
		require.Equal(t, `variadic -7 1.5 2.5 ok
globals 42 43 110
indirect 3 3
libm 8 2 3
frames 12345 99 0 77
tail 30000003 12
`, m.runWithC(t, testdata(t, "program.mlir"), testdata(t, "program.c")))
	})
}

func TestGuardedCode(t *testing.T) {
	each(t, machines, func(t *testing.T, m machine) {
		require.Equal(t, "overflow overflow overflow stopped stopped stopped ", m.guarded().runWithC(t, testdata(t, "guarded.mlir"), testdata(t, "guarded.c")))
	})
}

// manyArguments returns a program whose function @wide pops more than amd64's ret can.
func manyArguments() (mlir, c string) {
	const n = 9000
	var params strings.Builder
	for i := range n {
		fmt.Fprintf(&params, "%%a%d: i64, ", i)
	}
	return `llvm.func tailcc @wide(` + params.String() + `%last: i64) -> i64 { llvm.return %last : i64 }
		llvm.func @f(%x: i64, %y: i64) -> i64 {
			%r = llvm.call tailcc @wide(` + strings.Repeat("%x, ", n) + `%y) : (` + strings.Repeat("i64, ", n) + `i64) -> i64
			%s = llvm.add %r, %x : i64
			llvm.return %s : i64
		}
		llvm.func @by_tail_call(%x: i64) -> i64 {
			%r = llvm.call tailcc musttail @wide(` + strings.Repeat("%x, ", n) + `%x) : (` + strings.Repeat("i64, ", n) + `i64) -> i64
			llvm.return %r : i64
		}`, `#include <stdio.h>
		long f(long, long), by_tail_call(long);
		int main(void) { printf("%ld", f(1, 20)); printf(" %ld", by_tail_call(5)); }`
}

func TestManyArguments(t *testing.T) {
	each(t, machines, func(t *testing.T, m machine) {
		mlir, c := manyArguments()
		require.Equal(t, "21 5", m.runWithC(t, mlir, c))
	})
}

func TestRefusals(t *testing.T) {
	const eight = "i64, i64, i64, i64, i64, i64, i64, i64"
	for want, text := range map[string]string{
		"test.mlir:2:6: error: 'llvm.trunc' op has a value of type 'i7'": `llvm.func @f(%x: i64) {
%y = llvm.trunc %x : i64 to i7
llvm.return }`,
		"'llvm.func' op has a value of type 'i3'": `llvm.func @f(%x: i3) { llvm.return }`,
		"'llvm.call' op is marked 'musttail', but cannot": `llvm.func @g(` + eight + `)
			llvm.func @f(%x: i64) { llvm.call musttail @g(%x, %x, %x, %x, %x, %x, %x, %x) : (` + eight + `) -> ()
			llvm.return }`,
		"'llvm.alloca' op takes the function's stack frame over the limit": `llvm.func @f() -> !llvm.ptr {
			%n = llvm.mlir.constant(4000000000 : i64) : i64
			%p = llvm.alloca %n x i8 : (i64) -> !llvm.ptr
			llvm.return %p : !llvm.ptr }`,
		"'llvm.call' op cannot be compiled to machine code: 'g' has an argument marked 'llvm.nest'": `llvm.func @g(!llvm.ptr {llvm.nest})
			llvm.func @f(%p: !llvm.ptr) { llvm.call @g(%p) : (!llvm.ptr) -> ()  llvm.return }`,
		"'llvm.mlir.addressof' op cannot be compiled to machine code: 'g' has the linkage 'extern_weak'": `llvm.func extern_weak @g()
			llvm.func @f() { %p = llvm.mlir.addressof @g : !llvm.ptr  llvm.return }`,
		"'llvm.mlir.global' op cannot be compiled to machine code: it is thread-local": `llvm.mlir.global thread_local @g(1 : i32) : i32`,
		"'llvm.func' op has a value of type '!llvm.ptr<256>'":                          `llvm.func @f(%p: !llvm.ptr<256>) { llvm.return }`,
		"'llvm.load' op is atomic, so it must be aligned": `llvm.func @f(%p: !llvm.ptr) {
			%x = llvm.load %p atomic acquire {alignment = 2} : !llvm.ptr -> i32  llvm.return }`,
		"'llvm.mlir.zero' op has a value of type '!llvm.struct<(i8, i8, i8)>'": `llvm.func @f() -> !llvm.struct<(i8, i8, i8)> {
			%x = llvm.mlir.zero : !llvm.struct<(i8, i8, i8)>  llvm.return %x : !llvm.struct<(i8, i8, i8)> }`,
		"'llvm.ptrtoint' op cannot be compiled to machine code: its value in a global": `llvm.mlir.global @g() : i32 {
			%p = llvm.mlir.addressof @g : !llvm.ptr  %x = llvm.ptrtoint %p : !llvm.ptr to i32  llvm.return %x : i32 }`,
		"'llvm.mlir.global' op has a size or alignment over the limit": `llvm.mlir.global internal @g() : !llvm.array<4000000000 x i8>`,
	} {
		_, err := v2.tryCompile(t, text)
		require.ErrorContains(t, err, want)
	}
}

func TestLinkageDecidesBinding(t *testing.T) {
	object := v2.compile(t, `
		llvm.func internal @a() { llvm.unreachable }
		llvm.func linkonce_odr @b() { llvm.call @b() : () -> ()
			llvm.return }
		llvm.func @c() { llvm.call @c() : () -> ()
			llvm.return }`)
	for i, want := range []asm.Binding{asm.Local, asm.Weak, asm.Global} {
		require.Equal(t, want, object.Symbols[i].Binding)
	}
	require.Len(t, object.Symbols[1].Relocs, 1, "another definition may replace a weak function")
	require.Empty(t, object.Symbols[2].Relocs)
}
