package amd64_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel"
	"github.com/ksc/ksc/isel/amd64"
	"github.com/ksc/ksc/jit"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/objfile"
)

func tryCompile(t *testing.T, opts isel.Options, text string) (*asm.Object, error) {
	module, err := ir.Parse(ir.NewSource("test.mlir", text), ir.NewRegistry(llvm.Dialect))
	require.NoError(t, err)
	require.NoError(t, ir.Verify(module.Op))
	symbols := ir.Symbols(module.Op)
	opts.CheckAllocation = true
	opts.Defined = func(name string) bool {
		if global, ok := ir.Is[llvm.GlobalOp](symbols[name]); ok {
			return !global.IsDeclaration()
		}
		return symbols[name].Regions()[0].Entry() != nil
	}
	c, object := amd64.New(opts), &asm.Object{Arch: asm.AMD64}
	for op := range module.Regions()[0].Entry().Ops() {
		compile := c.Function
		if !opts.Defined(op.SymbolName()) {
			continue
		} else if op.Def() == llvm.GlobalDef {
			compile = c.Global
		}
		sym, err := compile(op)
		if err != nil {
			return nil, err
		}
		object.Symbols = append(object.Symbols, sym)
	}
	return object, nil
}

func compile(t *testing.T, opts isel.Options, text string) *asm.Object {
	object, err := tryCompile(t, opts, text)
	require.NoError(t, err)
	return object
}

func testdata(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return string(text)
}

// runWithC links an object with a C program, and returns what that prints.
func runWithC(t *testing.T, cc string, object *asm.Object, program string) string {
	elf, _, err := objfile.Write([]*asm.Object{object}, objfile.Options{Kind: objfile.Relocatable})
	require.NoError(t, err)
	dir := t.TempDir()
	ours, exe := filepath.Join(dir, "ours.o"), filepath.Join(dir, "exe")
	require.NoError(t, os.WriteFile(ours, elf, 0o600))
	testenv.Run(t, program, cc, "-O2", "-o", exe, ours, "-x", "c", "-", "-lm")
	return testenv.Run(t, "", exe)
}

// C calls each function of ours, which passes its arguments on to C in another order.
// Clang, unlike gcc, relies on small integers being extended.
func TestCallsBothWaysWithC(t *testing.T) {
	types := [][2]string{{"i1", "_Bool"}, {"i8", "signed char"}, {"i16", "short"}, {"i32", "int"}, {"i64", "long"}, {"f32", "float"}, {"f64", "double"}, {"f64", "double"}}
	rng := rand.New(rand.NewPCG(1, 1))
	var mlir, c, main strings.Builder
	const functions = 60
	for f := range functions {
		n := 1 + f/2
		var typ [][2]string
		var values, params, cParams []string
		for i := range n {
			typ = append(typ, pick(rng, types...))
			values = append(values, fmt.Sprintf("(%s)%d", typ[i][1], rng.IntN(3)*(rng.IntN(200)-100)))
			params, cParams = append(params, fmt.Sprintf("%%a%d: %s", i, typ[i][0])), append(cParams, typ[i][1])
		}
		var args, argTypes, theirParams, checks []string
		order := rng.Perm(n)
		for _, i := range order {
			args, argTypes = append(args, fmt.Sprint("%a", i)), append(argTypes, typ[i][0])
			theirParams, checks = append(theirParams, fmt.Sprint(typ[i][1], " a", i)), append(checks, fmt.Sprintf("right += (double)a%d == %s;", i, values[i]))
		}
		join := func(parts []string) string { return strings.Join(parts, ", ") }
		fmt.Fprintf(&mlir, `llvm.func @theirs%[1]d(%[2]s) -> %[3]s
			llvm.func @ours%[1]d(%[4]s) -> %[3]s {
				%%r = llvm.call %[5]s @theirs%[1]d(%[6]s) : (%[2]s) -> %[3]s
				llvm.return %%r : %[3]s
			}
			`, f, join(argTypes), typ[0][0], join(params), pick(rng, "", "tail"), join(args))
		fmt.Fprintf(&c, "%[2]s ours%[1]d(%[3]s);\n%[2]s theirs%[1]d(%[4]s) { %[5]s right += (long)__builtin_frame_address(0) %% 16 == 0; return a0; }\n",
			f, typ[0][1], join(cParams), join(theirParams), strings.Join(checks, " "))
		fmt.Fprintf(&main, "right = 0; if (ours%d(%s) == %s && right == %d) passed++;\n", f, join(values), values[0], n+1)
	}
	program := "#include <stdio.h>\nint right, passed;\n" + c.String() + "int main(void) {\n" + main.String() + `printf("%d", passed); }`
	eachLevel(t, func(t *testing.T, level isel.Level) {
		for _, cc := range []string{"gcc", "clang-22"} {
			require.Equal(t, fmt.Sprint(functions), runWithC(t, cc, compile(t, isel.Options{Level: level}, mlir.String()), program), cc)
		}
	})
}

func TestLinkedProgram(t *testing.T) {
	eachLevel(t, func(t *testing.T, level isel.Level) {
		object := compile(t, isel.Options{Level: level}, testdata(t, "program.mlir"))
		require.Equal(t, `variadic -7 1.5 2.5 ok
globals 42 43 110
indirect 3 3
libm 8 2 3
frames 12345 99 0 77
tail 300000003
`, runWithC(t, "gcc", object, testdata(t, "program.c")))
	})
}

func TestGuardedCode(t *testing.T) {
	testenv.Native(t)
	engine := newEngine(t)
	require.NoError(t, engine.Load(compile(t, isel.Options{Guarded: true}, testdata(t, "guarded.mlir"))))
	for _, name := range []string{"recurse", "huge_frame", "huge_alloca"} {
		_, err := engine.Call(t.Context(), name, jit.Int(-4096))
		require.ErrorAs(t, err, new(*jit.StackOverflowError), name)
	}
	for _, name := range []string{"spin", "spin_by_tail_call", "spin_irreducibly"} {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		_, err := engine.Call(ctx, name, jit.Int(1))
		cancel()
		require.ErrorAs(t, err, new(*jit.CanceledError), name)
	}
}

func TestPopsMoreThanRetCan(t *testing.T) {
	testenv.Native(t)
	const n = 9000
	var params strings.Builder
	for i := range n {
		fmt.Fprintf(&params, "%%a%d: i64, ", i)
	}
	object := compile(t, isel.Options{Guarded: true}, `
		llvm.func tailcc @wide(`+params.String()+`%last: i64) -> i64 { llvm.return %last : i64 }
		llvm.func @f(%x: i64, %y: i64) -> i64 {
			%r = llvm.call tailcc @wide(`+strings.Repeat("%x, ", n)+`%y) : (`+strings.Repeat("i64, ", n)+`i64) -> i64
			%s = llvm.add %r, %x : i64
			llvm.return %s : i64
		}`)
	result, err := newEngine(t).Run(t.Context(), object, "f", jit.Int(1), jit.Int(20))
	require.NoError(t, err)
	require.EqualValues(t, 21, result.Int())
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
		"'llvm.mlir.global' op has a size or alignment over the limit": `llvm.mlir.global internal @g() : !llvm.array<4000000000 x i8>`,
	} {
		_, err := tryCompile(t, isel.Options{}, text)
		require.ErrorContains(t, err, want)
	}
}

func TestLinkageDecidesBinding(t *testing.T) {
	object := compile(t, isel.Options{}, `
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
