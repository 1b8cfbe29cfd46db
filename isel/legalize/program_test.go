package legalize_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel/amd64"
	"github.com/ksc/ksc/isel/legalize"
	llvm "github.com/ksc/ksc/llvmdialect"
)

func pick[T any](rng *rand.Rand, items ...T) T { return items[rng.IntN(len(items))] }

// A generator writes a program that moves values about, and knows what each holds.
type generator struct {
	*rand.Rand
	functions, body strings.Builder
	want            []byte
	names           int
}

// A tree is a value in such a program.
type tree struct {
	t       ir.Type
	bits    ir.Int
	members []tree
}

type named struct {
	tree
	name string
}

func (g *generator) anyType(depth int) ir.Type {
	switch kind := g.IntN(3); {
	case depth == 0:
		return pick[ir.Type](g.Rand, ir.I1, ir.I8, ir.IntegerType(24), ir.I32, ir.I64, ir.IntegerType(72), ir.IntegerType(128), ir.F16, ir.BF16, ir.F32, ir.F64)
	case kind == 0:
		return llvm.ArrayOf(g.Int64N(4), g.anyType(g.IntN(depth)))
	default:
		fields := make([]ir.Type, g.IntN(5))
		for i := range fields {
			fields[i] = g.anyType(g.IntN(depth))
		}
		return llvm.StructOf(g.IntN(4) == 0, fields...)
	}
}

func (g *generator) define(x tree, format string, args ...any) named {
	g.names++
	fmt.Fprintf(&g.body, "%%v%d = %s\n", g.names, fmt.Sprintf(format, args...))
	return named{x, fmt.Sprintf("%%v%d", g.names)}
}

func (g *generator) insert(into named, i int, x named) named {
	result := tree{t: into.t, members: append([]tree(nil), into.members...)}
	result.members[i] = x.tree
	return g.define(result, "llvm.insertvalue %s, %s[%d] : %s", x.name, into.name, i, into.t)
}

func (g *generator) extract(from named, i int) named {
	return g.define(from.members[i], "llvm.extractvalue %s[%d] : %s", from.name, i, from.t)
}

func (g *generator) fresh(t ir.Type) named {
	if width := ir.BitWidth(t); width > 0 {
		bits := randomInt(g.Rand, width)
		n := g.define(tree{}, "llvm.mlir.constant(%d : i%d) : i%[2]d", bits.BigUnsigned(), width)
		return g.define(tree{t: t, bits: bits}, "llvm.bitcast %s : i%d to %s", n.name, width, t)
	}
	x := g.define(tree{t: t}, "llvm.mlir.%s : %s", pick(g.Rand, "zero", "undef", "poison"), t)
	for i := 0; ; i++ {
		member, err := llvm.MemberType(t, []int64{int64(i)})
		if err != nil {
			return x
		}
		x.members = append(x.members, tree{})
		x = g.insert(x, i, g.fresh(member))
	}
}

// call passes x among other arguments to a function that returns it, perhaps by a tail call.
func (g *generator) call(x named) named {
	var params, types, names, args []string
	at := g.IntN(6)
	for i := range at + 1 + g.IntN(3) {
		arg := x
		if i != at {
			arg = g.fresh(g.anyType(g.IntN(2)))
		}
		params, types = append(params, fmt.Sprintf("%%p%d: %s", i, arg.t)), append(types, arg.t.String())
		names, args = append(names, fmt.Sprintf("%%p%d", i)), append(args, arg.name)
	}
	join := func(s []string) string { return strings.Join(s, ", ") }
	fmt.Fprintf(&g.functions, `llvm.func @inner%[1]d(%[2]s) -> %[3]s attributes {no_inline} { llvm.return %%p%[4]d : %[3]s }
		llvm.func @outer%[1]d(%[2]s) -> %[3]s attributes {no_inline} {
			%%r = llvm.call %[5]s @inner%[1]d(%[6]s) : (%[7]s) -> %[3]s
			llvm.return %%r : %[3]s
		}
		`, g.names, join(params), x.t, at, pick(g.Rand, "", "tail", "musttail"), join(names), join(types))
	return g.define(x.tree, "llvm.call %s @outer%d(%s) : (%s) -> %s", pick(g.Rand, "", "tail"), g.names, join(args), join(types), x.t)
}

func (g *generator) step(x named) named {
	switch other := g.fresh(x.t); g.IntN(6) {
	case 0:
		return g.define(other.tree, "llvm.select %%no, %s, %s : i1, %s", x.name, other.name, x.t)
	case 1: // A loop that swaps two values once.
		g.names++
		fmt.Fprintf(&g.body, `llvm.br ^loop%[1]d(%[2]s, %%yes, %[3]s : %[4]s, i1, %[4]s)
			^loop%[1]d(%%a%[1]d: %[4]s, %%again%[1]d: i1, %%b%[1]d: %[4]s):
			llvm.cond_br %%again%[1]d, ^loop%[1]d(%%b%[1]d, %%no, %%a%[1]d : %[4]s, i1, %[4]s), ^done%[1]d
			^done%[1]d:
			`, g.names, x.name, other.name, x.t)
		return named{x.tree, fmt.Sprintf("%%b%d", g.names)}
	case 2:
		fmt.Fprintf(&g.body, "llvm.store %s, %%memory : %s, !llvm.ptr\n", x.name, x.t)
		return g.define(x.tree, "llvm.load %%memory : !llvm.ptr -> %s", x.t)
	case 3:
		if len(x.members) > 0 { // The original must stay as it is.
			i := g.IntN(len(x.members))
			defer g.print(x)
			return g.insert(g.define(x.tree, "llvm.freeze %s : %s", x.name, x.t), i, g.step(g.extract(other, i)))
		}
	}
	return g.call(x)
}

func (g *generator) print(x named) {
	for i := range x.members {
		g.print(g.extract(x, i))
	}
	if width := x.bits.Width(); width > 0 {
		size := g.define(tree{}, "llvm.mlir.constant(%d : i64) : i64", (width+7)/8)
		fmt.Fprintf(&g.body, "llvm.store %s, %%memory : %s, !llvm.ptr\nllvm.call @emit(%%memory, %s) : (!llvm.ptr, i64) -> ()\n", x.name, x.t, size.name)
		g.want = x.bits.AppendBytes(g.want)
	}
}

func TestRandomAggregates(t *testing.T) {
	g := generator{Rand: rand.New(rand.NewPCG(3, 3))}
	for range 120 {
		x := g.fresh(g.anyType(g.IntN(4)))
		for range 4 {
			x = g.step(x)
		}
		g.print(x)
	}
	text := g.functions.String() + `llvm.func @emit(!llvm.ptr, i64)
		llvm.func @run() {
		%yes = llvm.mlir.constant(true) : i1
		%no = llvm.mlir.constant(false) : i1
		%n = llvm.mlir.constant(100 : i100) : i100
		%memory = llvm.alloca %n x i128 : (i100) -> !llvm.ptr
		` + g.body.String() + "llvm.return\n}"
	require.Greater(t, len(g.want), 1000)
	each(t, func(t *testing.T, e engine) { require.True(t, string(g.want) == e.run(t, text)) }, inMemory, onARM64)
}

// C calls each function of ours, which passes its arguments on to C in another order.
func TestCallsBothWaysWithC(t *testing.T) {
	types := [][2]string{{"i128", "__int128"}, {"i128", "__int128"}, {"i64", "long"}, {"i32", "int"}, {"f16", "_Float16"}, {"bf16", "__bf16"}, {"f64", "double"}}
	rng := rand.New(rand.NewPCG(4, 4))
	var mlir, c, main strings.Builder
	const functions = 60
	for f := range functions {
		var typ [][2]string
		var values, params, cParams, args, argTypes, theirParams, checks []string
		for i := range 1 + f/2 {
			typ = append(typ, pick(rng, types...))
			values = append(values, fmt.Sprintf("(%s)%d", typ[i][1], rng.IntN(200)-100))
			if typ[i][0] == "i128" {
				values[i] = fmt.Sprintf("(%s * %d * %d)", values[i], rng.Int64(), rng.Int32())
			}
			params, cParams = append(params, fmt.Sprintf("%%a%d: %s", i, typ[i][0])), append(cParams, typ[i][1])
		}
		for _, i := range rng.Perm(len(typ)) {
			args, argTypes = append(args, fmt.Sprintf("%%a%d", i)), append(argTypes, typ[i][0])
			theirParams, checks = append(theirParams, fmt.Sprint(typ[i][1], " a", i)), append(checks, fmt.Sprintf("a%d == %s", i, values[i]))
		}
		join := func(parts []string) string { return strings.Join(parts, ", ") }
		fmt.Fprintf(&mlir, `llvm.func @theirs%[1]d(%[2]s) -> %[3]s
			llvm.func @ours%[1]d(%[4]s) -> %[3]s {
				%%r = llvm.call @theirs%[1]d(%[5]s) : (%[2]s) -> %[3]s
				llvm.return %%r : %[3]s
			}
			`, f, join(argTypes), typ[0][0], join(params), join(args))
		fmt.Fprintf(&c, "%[2]s ours%[1]d(%[3]s);\n%[2]s theirs%[1]d(%[4]s) { right += %[5]s; return a0; }\n", f, typ[0][1], join(cParams), join(theirParams), strings.Join(checks, " && "))
		fmt.Fprintf(&main, "if (ours%d(%s) == %s) right++;\n", f, join(values), values[0])
	}
	// Only the callee says how to extend these, and splitting the first moves them.
	mlir.WriteString(`llvm.func @narrow(i128, i8 {llvm.zeroext}, i8 {llvm.signext}, i7 {llvm.zeroext}, i20 {llvm.signext})
		llvm.func @widen(%x: i128) {
			%a = llvm.trunc %x : i128 to i8
			%b = llvm.trunc %x : i128 to i7
			%c = llvm.trunc %x : i128 to i20
			llvm.call @narrow(%x, %a, %a, %b, %c) : (i128, i8, i8, i7, i20) -> ()
			llvm.return
		}`)
	program := "int printf(const char *, ...);\nint right;\nvoid widen(__int128);\n" + c.String() +
		`void narrow(__int128 x, int a, int b, int c, int d) { printf("%d %d %d %d ", a, b, c, d); }` +
		"int main(void) {\n" + main.String() + `widen(0xffffff); printf("%d", right); }`
	for _, arch := range []asm.Arch{asm.AMD64, asm.ARM64} {
		assert.Equal(t, fmt.Sprint("255 -1 127 -1 ", 2*functions), runWithC(t, arch, mlir.String(), program), arch)
	}
}

func TestALargeResultGoesWhereCHasIt(t *testing.T) {
	const mlir = `!five = !llvm.struct<(i64, i64, i64, i64, i64)>
		llvm.func @theirs(i128, i64) -> !five
		llvm.func @ours(%n: i64, %wide: i128) -> !five {
			%r = llvm.call @theirs(%wide, %n) : (i128, i64) -> !five
			%s = llvm.insertvalue %n, %r[3] : !five
			llvm.return %s : !five
		}`
	const program = `int printf(const char *, ...);
		struct five { long x[5]; } ours(long, __int128);
		struct five theirs(__int128 wide, long n) { return (struct five){{wide >> 64, wide, n + 1, 0, 5}}; }
		int main(void) { struct five r = ours(7, ((__int128)1 << 64) + 2); for (int i = 0; i < 5; i++) printf("%ld ", r.x[i]); }`
	for _, arch := range []asm.Arch{asm.AMD64, asm.ARM64} {
		assert.Equal(t, "1 2 8 7 5 ", runWithC(t, arch, mlir, program), arch)
	}
}

func legalized(t *testing.T, function string) (string, error) {
	op := parse(t, function).Body().First()
	if err := legalize.Pass(legalize.SystemV, amd64.Vectors(amd64.V2), nil).New()(op); err != nil {
		return "", err
	}
	require.NoError(t, ir.Verify(op))
	return op.String(), nil
}

func TestDescriptorsLeaveNoOps(t *testing.T) {
	text, err := legalized(t, strings.ReplaceAll(`llvm.func @f(%m: D, %n: i64, %p: !llvm.ptr) -> i64 {
		%a = llvm.insertvalue %n, %m[2, 1] : D
		llvm.intr.lifetime.start %p : !llvm.ptr
		%sizes = llvm.extractvalue %a[2] : D
		%first = llvm.extractvalue %sizes[0] : !llvm.array<2 x i64>
		%second = llvm.extractvalue %a[2, 1] : D
		%likely = llvm.intr.expect %first, %second : i64
		%r = llvm.mul %likely, %second : i64
		llvm.return %r : i64
	^never:
		%self = llvm.insertvalue %n, %self[1] : D
		llvm.br ^never
	}`, "D", "!llvm.struct<(ptr, i64, array<2 x i64>)>"))
	require.NoError(t, err)
	assert.Equal(t, `llvm.func @f(%arg0: !llvm.ptr, %arg1: i64, %arg2: i64, %arg3: i64, %arg4: i64, %arg5: !llvm.ptr) -> i64 {
  %0 = llvm.mul %arg2, %arg4 : i64
  llvm.return %0 : i64
}`, strings.TrimSpace(text))
}

func TestRefusals(t *testing.T) {
	for body, want := range map[string]string{
		"%x = llvm.load %p : !llvm.ptr -> f80":                                          "'llvm.load' op has a value of type 'f80'",
		"%x = llvm.mlir.zero : !llvm.struct<(i8, f128)>":                                "'llvm.mlir.zero' op has a value of type '!llvm.struct<(i8, f128)>'",
		"%x = llvm.mlir.poison : vector<[4]xf32>":                                       "'llvm.mlir.poison' op has a value of type 'vector<[4]xf32>'",
		"%x = llvm.mlir.undef : i1025":                                                  "integers of 1 to 1024 bits",
		"%x = llvm.load %p : !llvm.ptr -> !llvm.array<99999999999 x i8>":                "over the limit of 4096 scalars",
		"%x = llvm.mlir.zero : !llvm.array<99999999999 x array<99999999 x struct<()>>>": "over the limit of 4096 scalars",
		"%x = llvm.load %p atomic acquire {alignment = 16} : !llvm.ptr -> i128":         "'llvm.load' op cannot be compiled to machine code for the type 'i128'",
	} {
		_, err := legalized(t, "llvm.func @f(%p: !llvm.ptr) {\n"+body+"\nllvm.return\n}")
		require.ErrorContains(t, err, want)
		require.ErrorContains(t, err, "test.mlir:2:")
	}
}

func BenchmarkNothingToDo(b *testing.B) {
	const ops = 1000
	var text strings.Builder
	for i := range ops {
		fmt.Fprintf(&text, "%%v%d = llvm.fadd %%v%d, %%v0 : f64\n", i+1, i)
	}
	op := parse(b, "llvm.func @f(%v0: f64) {\n"+text.String()+"llvm.return\n}").Body().First()
	run := legalize.Pass(legalize.SystemV, amd64.Vectors(amd64.V2), nil).New()
	for b.Loop() {
		require.NoError(b, run(op))
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*ops), "ns/irop")
}
