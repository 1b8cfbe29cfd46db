package legalize_test

import (
	"bytes"
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
	"github.com/ksc/ksc/isel/amd64"
	"github.com/ksc/ksc/isel/legalize"
	"github.com/ksc/ksc/isel/simd"
	"github.com/ksc/ksc/passes"
)

var (
	vectorSeed     = flag.Uint64("seed", 1, "the first seed of the random programs on vectors")
	vectorPrograms = flag.Uint64("programs", 1, "how many of them to run")
)

// onceLegal is the interpreter on what selection would get.
func onceLegal(name string, abi legalize.ABI, vectors simd.Machine) engine {
	return engine{"interpreted for " + name, func(t *testing.T, text string) string {
		module := parse(t, text)
		require.NoError(t, passes.NewManager(passes.Options{}, passes.Throughout{legalize.Pass(abi, vectors, nil)}).Run(passes.UnitOf(module)))
		return interpret(t, module)
	}}
}

func interpret(t *testing.T, module ir.ModuleOp) string {
	var out bytes.Buffer
	var emit interp.Function = func(f *interp.Frame, args []interp.Value) []interp.Value { //nolint:unparam // The interpreter sets the signature.
		out.Write(f.Read(f.IntOf(args[0]).Unsigned(), f.IntOf(args[1]).Signed()))
		return nil
	}
	host := ksc.Host{Function: func(name string) interp.Function { return map[string]interp.Function{"emit": emit}[name] }}
	require.NoError(t, ksc.Interpret(t.Context(), ksc.Options{Main: "run"}, host, module))
	return out.String()
}

// isSame reports whether two outputs differ only in their NaNs.
func (o output) isSame(got, want string) bool {
	if got == want || !o.isFloat() || got[o.bytes():] != want[o.bytes():] {
		return got == want
	}
	for at := 0; at < o.bytes(); at += o.width() / 8 {
		x, y := ir.IntOfBytes(o.width(), got[at:]), ir.IntOfBytes(o.width(), want[at:])
		if x != y && (!isNaN(o.elem, x) || !isNaN(o.elem, y)) {
			return false
		}
	}
	return true
}

func TestVectorsOfAnyTypeGiveTheInterpretersBits(t *testing.T) {
	const mostFailures = 3
	functions := testenv.Size(300, 600)
	for seed := *vectorSeed; seed < *vectorSeed+*vectorPrograms; seed++ {
		p, text := newVectorProgram(seed, functions)
		expected := interpret(t, parse(t, text))
		each(t, func(t *testing.T, e engine) {
			got, want, failures := e.run(t, text), expected, 0
			require.Len(t, got, len(want))
			for _, o := range p.outputs {
				if !o.isSame(got[:o.size], want[:o.size]) {
					t.Errorf("seed %d: %s of\n%s\n got %x\nwant %x", seed, o.name, p.body.String()[o.start:o.end], got[:o.size], want[:o.size])
					if failures++; failures == mostFailures {
						return
					}
				}
				got, want = got[o.size:], want[o.size:]
			}
		}, onCPU(ksc.X86V2), onCPU(ksc.X86V3), onCPU(ksc.X86V4), onARM64,
			onceLegal("SSE", legalize.SystemV, amd64.Vectors(amd64.V2)), onceLegal("AVX-512", legalize.SystemV, amd64.Vectors(amd64.V4)))
	}
}

// The last three are on the stack, where C gives each of them one word.
func TestVectorsOfEightBytesToAndFromC(t *testing.T) {
	const count = 11
	var params, reversed, cParams, values, checks []string
	for i := range count {
		params, reversed = append(params, fmt.Sprintf("%%a%d: vector<4xi16>", i)), append(reversed, fmt.Sprint("%a", count-1-i))
		cParams, values = append(cParams, fmt.Sprint("V a", i)), append(values, fmt.Sprintf("(V){%d, 0, 0, -%[1]d}", i))
		checks = append(checks, fmt.Sprintf("(a%d[0] == %d && a%[1]d[3] == -%d)", i, count-1-i))
	}
	join := func(parts []string) string { return strings.Join(parts, ", ") }
	mlir := fmt.Sprintf(`llvm.func @theirs(%s) -> vector<4xi16>
		llvm.func @ours(%s) -> vector<4xi16> {
			%%r = llvm.call @theirs(%s) : (%[1]s) -> vector<4xi16>
			%%sum = llvm.add %%r, %%a10 : vector<4xi16>
			llvm.return %%sum : vector<4xi16>
		}`, strings.Repeat("vector<4xi16>, ", count-1)+"vector<4xi16>", join(params), join(reversed))
	c := fmt.Sprintf(`int printf(const char *, ...);
		typedef short V __attribute__((vector_size(8)));
		V ours(%s);
		V theirs(%[1]s) { return (V){0, 0, %s, 1}; }
		int main(void) { V r = ours(%s); printf("%%d %%d", r[2], r[3]); }`, join(cParams), strings.Join(checks, " + "), join(values))
	for _, arch := range []asm.Arch{asm.AMD64, asm.ARM64} {
		assert.Equal(t, "11 -9", runWithC(t, arch, mlir, c), arch)
	}
}

// A chain of insertions changes one list of registers, which must not be that of a vector that is read elsewhere.
func TestInsertionsLeaveOtherVectorsAlone(t *testing.T) {
	text := strings.ReplaceAll(`llvm.func @emit(!llvm.ptr, i64)
		llvm.func @show(%v: T) attributes {no_inline} {
			%size = llvm.mlir.constant(3 : i64) : i64
			%p = llvm.alloca %size x T : (i64) -> !llvm.ptr
			llvm.store %v, %p : T, !llvm.ptr
			llvm.call @emit(%p, %size) : (!llvm.ptr, i64) -> ()
			llvm.return
		}
		llvm.func @run() {
			%dots = llvm.mlir.constant(dense<46> : T) : T
			%x = llvm.mlir.constant(120 : i8) : i8
			%0 = llvm.mlir.constant(0 : i64) : i64
			%1 = llvm.mlir.constant(1 : i64) : i64
			%2 = llvm.mlir.constant(2 : i64) : i64
			%a = llvm.insertelement %x, %dots[%0 : i64] : T
			%same = llvm.intr.ssa.copy %a : T
			%b = llvm.insertelement %x, %a[%1 : i64] : T
			%c = llvm.insertelement %x, %b[%2 : i64] : T
			llvm.call @show(%dots) : (T) -> ()
			llvm.call @show(%same) : (T) -> ()
			llvm.call @show(%c) : (T) -> ()
			llvm.return
		}`, "T", "vector<80xi8>")
	assert.Equal(t, "...x..xxx", runWithC(t, asm.AMD64, text, driver))
}

// MLIR's verifier accepts these, and LLVM's would not.
func TestVectorsThatDoNotLineUpAreRefused(t *testing.T) {
	const index = "{elem_type = i8, rawConstantIndices = array<i32: -2147483648>}"
	for _, c := range []struct{ op, a, b, result string }{
		{`"llvm.select"(%a, %b, %b) : (A, B, B)`, "vector<5xi1>", "vector<9xi64>", "vector<9xi64>"},
		{`"llvm.select"(%a, %b, %b) : (A, B, B)`, "vector<1xi1>", "i32", "i32"},
		{`"llvm.getelementptr"(%a, %b) ` + index + " : (A, B)", "vector<3x!llvm.ptr>", "i64", "!llvm.ptr"},
		{`"llvm.getelementptr"(%a, %b) ` + index + " : (A, B)", "!llvm.ptr", "vector<3xi64>", "vector<9x!llvm.ptr>"},
		{`"llvm.intr.umul.with.overflow"(%a, %b) : (A, B)`, "vector<9xi64>", "vector<9xi64>", "!llvm.struct<(vector<9xi8>, vector<9xi1>)>"},
		{`"llvm.intr.uadd.with.overflow"(%a, %b) : (A, B)`, "vector<2xi32>", "vector<2xi32>", "!llvm.struct<(f64, vector<2xi1>)>"},
	} {
		text := "llvm.func @f(%a: A, %b: B) -> R {\n%r = " + c.op + " -> R\nllvm.return %r : R\n}"
		_, err := legalized(t, strings.NewReplacer("A,", c.a+",", "B", c.b, " R", " "+c.result).Replace(text))
		assert.ErrorContains(t, err, "cannot give a result of type", c.op)
	}
}

func TestASparseConstantHasZerosElsewhere(t *testing.T) {
	const text = `llvm.func @emit(!llvm.ptr, i64)
		llvm.func @run() {
			%size = llvm.mlir.constant(5 : i64) : i64
			%out = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
			%v = llvm.mlir.constant(sparse<[[1], [3]], [7, 9]> : vector<5xi8>) : vector<5xi8>
			llvm.store %v, %out {alignment = 1} : vector<5xi8>, !llvm.ptr
			llvm.call @emit(%out, %size) : (!llvm.ptr, i64) -> ()
			llvm.return
		}`
	require.Equal(t, "\x00\x07\x00\x09\x00", inMemory.run(t, text))
}
