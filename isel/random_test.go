package isel_test

import (
	"encoding/binary"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel"
	"github.com/ksc/ksc/isel/amd64"
	"github.com/ksc/ksc/isel/arm64"
	llvm "github.com/ksc/ksc/llvmdialect"
)

var programs = flag.Int("programs", 100, "how many random programs to run on each machine")

func bitsOf(a ir.Attribute) uint64 {
	if f, ok := a.(ir.FloatAttr); ok {
		return f.Bits()
	}
	return a.(ir.IntegerAttr).Int().Unsigned()
}

func attrOf(t ir.Type, bits uint64) ir.Attribute {
	switch t {
	case ir.F32:
		return ir.FloatAttrOfBits(ir.F32, uint64(uint32(bits)))
	case ir.F64:
		return ir.FloatAttrOfBits(ir.F64, bits)
	}
	return ir.IntegerAttrOf(t, int64(bits))
}

// comparableBits returns the bits of a value, with all NaNs alike.
func comparableBits(a ir.Attribute) uint64 {
	if f, ok := a.(ir.FloatAttr); ok && math.IsNaN(f.Float()) {
		return math.MaxUint64
	}
	return bitsOf(a)
}

// An interpreter runs generated programs by the meanings that the ops declare.
// A pointer is an offset into its memory.
type interpreter struct {
	funcs  map[string]llvm.FuncOp
	memory []uint64
}

func (m *interpreter) call(name string, args []ir.Attribute) ir.Attribute {
	body := m.funcs[name].Body()
	env := make([]ir.Attribute, body.Arena().NumValues())
	read := func(uses []ir.Use) (values []ir.Attribute) {
		for i := range uses {
			values = append(values, env[uses[i].Value().ID()])
		}
		return values
	}
	for block := body.Entry(); ; {
		for i, param := range block.Args() {
			env[param.ID()] = args[i]
		}
		for op := block.First(); op != block.Last(); op = op.Next() {
			env[op.ID()] = m.eval(op, read(op.Operands()), env)
		}
		last, taken := block.Last(), 0
		if last.Def() == llvm.ReturnDef {
			return read(last.Operands())[0]
		}
		if chooser, ok := last.Typed().(ir.Chooser); ok {
			taken = chooser.Choice(ir.BitsOf(env[last.Operand(0).ID()]))
		}
		edge := &last.Successors()[taken]
		block, args = edge.Target(), read(edge.Args())
	}
}

func (m *interpreter) eval(op *ir.Op, in, env []ir.Attribute) ir.Attribute {
	switch op.Def() {
	case llvm.ConstantDef:
		return op.Result().Constant()
	case llvm.SelectDef:
		return in[2-bitsOf(in[0])]
	case llvm.BitcastDef:
		return attrOf(op.Result().Type(), bitsOf(in[0]))
	case llvm.FPExtDef, llvm.FPTruncDef: // Their own evaluation declines some NaNs.
		return in[0].(ir.FloatAttr).Convert(op.Result().Type().(ir.FloatType))
	case llvm.LoadDef:
		return attrOf(op.Result().Type(), m.memory[bitsOf(in[0])/8])
	case llvm.StoreDef:
		m.memory[bitsOf(in[1])/8] = bitsOf(in[0])
		return nil
	case llvm.CallDef:
		return m.call(llvm.CallOp{Op: op}.Callee(), in)
	case llvm.GEPDef:
		address := int64(bitsOf(in[0]))
		offset := llvm.GEPOp{Op: op}.Offset(func(index *ir.Value, stride int64) {
			address += env[index.ID()].(ir.IntegerAttr).Int().Signed() * stride
		})
		return ir.IntegerAttrOf(ir.I64, address+offset)
	}
	return op.Def().Eval(op, in)
}

// A trial is one run of a random program, and what the interpreter says that it leaves.
type trial struct {
	entry  string
	result ir.TypedAttr
	memory []uint64
}

func (want trial) check(t *testing.T, got []uint64) {
	require.Equal(t, comparableBits(want.result), comparableBits(attrOf(want.result.Type(), got[0])), want.entry)
	for i, cell := range got[1:] {
		typ := allTypes[i/cellsPerType]
		if expected, got := attrOf(typ, want.memory[i]), attrOf(typ, cell); comparableBits(expected) != comparableBits(got) {
			t.Fatalf("%s: cell %d, of type %s, holds %#x and not %#x", want.entry, i, typ, bitsOf(got), bitsOf(expected))
		}
	}
}

// randomTrials compiles some programs, and returns a C program that runs them and its input.
func (m machine) randomTrials(t *testing.T, firstSeed uint64, count int) (object *asm.Object, c, input string, trials []trial) {
	const runs = 3
	var calls strings.Builder
	var images []byte
	object = &asm.Object{Arch: m.arch}
	compilers := []*isel.Compiler{m.compiler(), m.guarded().compiler()}
	for i := range count {
		seed, entry, judge := firstSeed+uint64(i), "", interpreter{funcs: map[string]llvm.FuncOp{}}
		for _, fn := range randomProgram(seed, 4-i%4, 25) {
			sym, err := compilers[i/4%2].Function(fn.Op)
			require.NoError(t, err, "seed %d", seed)
			object.Symbols, judge.funcs[sym.Name], entry = append(object.Symbols, sym), fn, sym.Name
		}
		rng := rand.New(rand.NewPCG(seed, 1))
		for range runs {
			judge.memory = make([]uint64, len(allTypes)*cellsPerType)
			for i := range judge.memory {
				judge.memory[i] = bitsOf(randomConstant(rng, allTypes[i/cellsPerType]))
				images = binary.LittleEndian.AppendUint64(images, judge.memory[i])
			}
			trials = append(trials, trial{entry, judge.call(entry, []ir.Attribute{ir.IntegerAttrOf(ir.I64, 0)}).(ir.TypedAttr), judge.memory})
		}
		result := "long"
		if ir.IsA[ir.FloatType](trials[len(trials)-1].result.Type()) {
			result = "double" // A float is the low half of the same register.
		}
		fmt.Fprintf(&calls, " PROGRAM(%s, %s)", result, entry)
	}
	defines := fmt.Sprintf("#define CELLS %d\n#define RUNS %d\n#define PROGRAMS %s\n", len(allTypes)*cellsPerType, runs, &calls)
	return object, defines + testdata(t, "random.c"), string(images), trials
}

func TestRandomProgramsMatchInterpreter(t *testing.T) {
	for i, m := range []machine{v2, v3, aapcs, apple} {
		t.Run(m.name, func(t *testing.T) {
			t.Parallel()
			object, c, input, trials := m.randomTrials(t, uint64(i)<<32, *programs)
			output := strings.NewReader(m.run(t, m.link(t, m.gcc(), object, c), input))
			for _, want := range trials {
				got := make([]uint64, 1+len(want.memory))
				require.NoError(t, binary.Read(output, binary.LittleEndian, got))
				want.check(t, got)
			}
		})
	}
}

func BenchmarkFunction(b *testing.B) {
	for _, statements := range []int{10, 300, 3000} {
		fn, ops := randomProgram(1, 1, statements)[0], 0
		fn.Body().Walk(func(*ir.Op) { ops++ })
		for i, c := range []*isel.Compiler{amd64.New(isel.Options{}), arm64.New(isel.Options{})} {
			b.Run(fmt.Sprint([]string{"amd64", "arm64"}[i], "/", ops, "ops"), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if _, err := c.Function(fn.Op); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*ops), "ns/op-of-IR")
			})
		}
	}
}
