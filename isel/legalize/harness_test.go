package legalize_test

import (
	"bytes"
	"fmt"
	"math/big"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/objfile"
	"github.com/ksc/ksc/passes"
)

func parse(t testing.TB, text string) ir.ModuleOp {
	module, err := ir.Parse(ir.NewSource("test.mlir", text), ir.NewRegistry(llvm.Dialect))
	require.NoError(t, err)
	require.NoError(t, ir.Verify(module.Op))
	return module
}

func compile(t *testing.T, text string, options ksc.Options, to ksc.Destination) *asm.Object {
	options.Passes.VerifyEach = true
	compiler, err := ksc.NewCompiler(options, to)
	require.NoError(t, err)
	object, err := compiler.Compile(passes.UnitOf(parse(t, text)))
	require.NoError(t, err)
	return object
}

var triples = map[asm.Arch]string{asm.AMD64: "x86_64-linux-gnu", asm.ARM64: "aarch64-linux-gnu"}

// runWithC returns what a program prints when it is linked with some C.
func runWithC(t *testing.T, arch asm.Arch, text, c string) string {
	testenv.Native(t)
	platform := objfile.Platform{OS: objfile.Linux}
	object := compile(t, text, ksc.Options{Target: ksc.Target{Arch: arch, Platform: platform}, Unoptimized: true}, ksc.File)
	file, _, err := objfile.Write([]*asm.Object{object}, objfile.Options{Kind: objfile.Relocatable, Platform: platform})
	require.NoError(t, err)
	exe := filepath.Join(t.TempDir(), "exe")
	testenv.Run(t, c, "clang-22", "--target="+triples[arch], "-O1", "-o", exe, testenv.TempFile(t, "ours.o", file), "-x", "c", "-", "-lm")
	out, err := testenv.Command(t, map[asm.Arch]string{asm.AMD64: "amd64", asm.ARM64: "arm64"}[arch], exe).Output()
	require.NoError(t, err)
	return string(out)
}

// An engine runs @run, which prints by calling @emit with an address and a length.
type engine struct {
	name string
	run  func(t *testing.T, text string) string
}

var inMemory = onCPU(ksc.DefaultCPU)

func onCPU(cpu ksc.CPU) engine {
	return engine{cpu.String(), func(t *testing.T, text string) string {
		testenv.Native(t)
		var out bytes.Buffer
		emit := jit.Func(func(bytes unsafe.Pointer, count int64) { out.Write(unsafe.Slice((*byte)(bytes), count)) })
		options := jit.Options{Functions: map[string]jit.Function{"emit": emit}, Allow: func(string) bool { return true }}
		options.Main, options.CPU, options.Passes.VerifyEach = "run", cpu, true
		if _, err := ksc.NewCompiler(options.Options, ksc.Memory); err != nil {
			t.Skip(err)
		}
		require.NoError(t, jit.Run(t.Context(), options, parse(t, text)))
		return out.String()
	}}
}

const driver = `#include <stdio.h>
void run(void);
void emit(void *p, long n) { fwrite(p, 1, n, stdout); }
int main(void) { run(); }`

var onARM64 = engine{"arm64", func(t *testing.T, text string) string { return runWithC(t, asm.ARM64, text, driver) }}

// byLLVM compiles with LLVM, so it checks the tests' own idea of the right result.
var byLLVM = engine{"llvm", func(t *testing.T, text string) string {
	testenv.Native(t)
	exe := filepath.Join(t.TempDir(), "exe")
	translated := testenv.TempFile(t, "test.ll", []byte(testenv.Run(t, text, "mlir-translate-22", "--mlir-to-llvmir")))
	testenv.Run(t, driver, "clang-22", "-w", "--rtlib=compiler-rt", "-o", exe, translated, "-x", "c", "-", "-lm")
	return testenv.Run(t, "", exe)
}}

func each(t *testing.T, test func(*testing.T, engine), engines ...engine) {
	for _, e := range engines {
		t.Run(e.name, func(t *testing.T) {
			t.Parallel()
			test(t, e)
		})
	}
}

// A table has rows of four operands, and a result has a cell of the same size.
type table struct {
	t     ir.Type
	rows  [][4]ir.Int
	cases []testCase
}

// A testCase computes %r from %a, %b, %c and %d. In its text, T stands for their type.
type testCase struct {
	text   string
	result ir.Type
	want   func(x [4]ir.Int) (r ir.Int, defined bool)
}

func (tb *table) add(result ir.Type, want func([4]ir.Int) (ir.Int, bool), format string, args ...any) {
	tb.cases = append(tb.cases, testCase{strings.ReplaceAll(fmt.Sprintf(format, args...), "T", tb.t.String()), result, want})
}

func (tb *table) cell() int { return max(32, (ir.BitWidth(tb.t)+63)/64*8) }

const untouched = 0xAA

// program loads each operand with random bits above it, and stores each result over untouched bytes.
func program(tables []*table) string {
	var text, calls strings.Builder
	rng := rand.New(rand.NewPCG(7, 7))
	for i, tb := range tables {
		width, cell := ir.BitWidth(tb.t), tb.cell()
		fmt.Fprintf(&text, `llvm.mlir.global internal constant @in%d("`, i)
		for _, row := range tb.rows {
			for _, x := range row {
				noise := new(big.Int).Lsh(randomInt(rng, 8*cell).BigUnsigned(), uint(width))
				for _, b := range ir.IntOfBig(8*cell, noise.Or(noise, x.BigUnsigned())).AppendBytes(nil) {
					fmt.Fprintf(&text, `\%02X`, b)
				}
			}
		}
		text.WriteString("\")\n")
		for j, c := range tb.cases {
			fmt.Fprintf(&text, "llvm.func @f%d_%d(%%in: !llvm.ptr, %%out: !llvm.ptr) {\n", i, j)
			for k, name := range "abcd" {
				fmt.Fprintf(&text, "%%p%c = llvm.getelementptr %%in[%d] : (!llvm.ptr) -> !llvm.ptr, i8\n", name, k*cell)
				if ir.IsA[ir.FloatType](tb.t) || width == 8*cell {
					fmt.Fprintf(&text, "%%%c = llvm.load %%p%[1]c {alignment = 1} : !llvm.ptr -> %s\n", name, tb.t)
				} else {
					fmt.Fprintf(&text, "%%w%c = llvm.load %%p%[1]c {alignment = 1} : !llvm.ptr -> i%d\n%%%[1]c = llvm.trunc %%w%[1]c : i%[2]d to %s\n", name, 8*cell, tb.t)
				}
			}
			fmt.Fprintf(&text, "%s\nllvm.store %%r, %%out {alignment = 1} : %s, !llvm.ptr\nllvm.return\n}\n", c.text, c.result)
			fmt.Fprintf(&calls, `%%f%[1]d_%[2]d = llvm.mlir.addressof @f%[1]d_%[2]d : !llvm.ptr
				%%in%[1]d_%[2]d = llvm.mlir.addressof @in%[1]d : !llvm.ptr
				%%n%[1]d_%[2]d = llvm.mlir.constant(%[3]d : i64) : i64
				%%cell%[1]d_%[2]d = llvm.mlir.constant(%[4]d : i64) : i64
				llvm.call @rows(%%f%[1]d_%[2]d, %%in%[1]d_%[2]d, %%n%[1]d_%[2]d, %%cell%[1]d_%[2]d) : (!llvm.ptr, !llvm.ptr, i64, i64) -> ()
				`, i, j, len(tb.rows), cell)
		}
	}
	return text.String() + `llvm.func @emit(!llvm.ptr, i64)
		llvm.func @memset(!llvm.ptr, i32, i64) -> !llvm.ptr
		llvm.func @rows(%f: !llvm.ptr, %in: !llvm.ptr, %n: i64, %cell: i64) attributes {no_inline} {
			%size = llvm.mul %n, %cell : i64
			%out = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
			%zero = llvm.mlir.constant(0 : i64) : i64
			%fill = llvm.mlir.constant(` + fmt.Sprint(untouched) + ` : i32) : i32
			%same = llvm.call @memset(%out, %fill, %size) : (!llvm.ptr, i32, i64) -> !llvm.ptr
			llvm.br ^loop(%zero : i64)
		^loop(%at: i64):
			%row = llvm.getelementptr %in[%at] : (!llvm.ptr, i64) -> !llvm.ptr, i32
			%to = llvm.getelementptr %out[%at] : (!llvm.ptr, i64) -> !llvm.ptr, i8
			llvm.call %f(%row, %to) : !llvm.ptr, (!llvm.ptr, !llvm.ptr) -> ()
			%next = llvm.add %at, %cell : i64
			%more = llvm.icmp "ult" %next, %size : i64
			llvm.cond_br %more, ^loop(%next : i64), ^done
		^done:
			llvm.call @emit(%out, %size) : (!llvm.ptr, i64) -> ()
			llvm.return
		}
		llvm.func @run() {
		` + calls.String() + "llvm.return\n}"
}

func isNaN(t ir.Type, bits ir.Int) bool {
	float, ok := t.(ir.FloatType)
	if !ok {
		return false
	}
	x := ir.FloatAttrOfEncoding(float, bits).Float()
	return x != x
}

func check(t *testing.T, tables []*table, engines ...engine) {
	text := program(tables)
	each(t, func(t *testing.T, e engine) {
		out := e.run(t, text)
		for _, tb := range tables {
			for _, c := range tb.cases {
				checkCase(t, tb, c, out)
				out = out[len(tb.rows)*tb.cell():]
			}
		}
		require.Empty(t, out)
	}, engines...)
}

func checkCase(t *testing.T, tb *table, c testCase, out string) {
	size, compared := (ir.BitWidth(c.result)+7)/8, 0
	for i, row := range tb.rows {
		cell := out[i*tb.cell():][:tb.cell()]
		want, defined := c.want(row)
		if !defined {
			continue
		}
		compared++
		got := ir.IntOfBytes(want.Width(), cell[:size])
		if got != want && (!isNaN(c.result, got) || !isNaN(c.result, want)) || strings.Count(cell[size:], "\xAA") != len(cell)-size {
			t.Errorf("%s\nof %x %x %x %x\nwant %x, but memory has %x", c.text,
				row[0].BigUnsigned(), row[1].BigUnsigned(), row[2].BigUnsigned(), row[3].BigUnsigned(), want.BigUnsigned(), cell)
			return
		}
	}
	require.NotZero(t, compared, c.text)
}

// randomInt favours the values at which carries, roundings and estimates go wrong.
func randomInt(rng *rand.Rand, width int) ir.Int {
	n := new(big.Int)
	power := func() *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(rng.IntN(width))) }
	switch rng.IntN(6) {
	case 0:
		n.Add(power(), big.NewInt(rng.Int64N(3)-1))
	case 1:
		n.Lsh(big.NewInt(rng.Int64N(2)), uint(width-1)).Add(n, big.NewInt(rng.Int64N(5)-2))
	case 2:
		n.Add(power(), power()).Sub(n, power())
	default:
		for range width/32 + 1 {
			n.Lsh(n, 32).Or(n, big.NewInt(int64([]uint32{0, 1, 1 << 31, 1<<32 - 1, rng.Uint32(), rng.Uint32()}[rng.IntN(6)])))
		}
		n.Rsh(n, uint(rng.IntN(2)*rng.IntN(width)))
	}
	if rng.IntN(4) == 0 {
		n.Neg(n)
	}
	return ir.IntOfBig(width, n)
}
