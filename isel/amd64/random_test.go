package amd64_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/cpu"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel"
	"github.com/ksc/ksc/isel/amd64"
	"github.com/ksc/ksc/jit"
	llvm "github.com/ksc/ksc/llvmdialect"
)

var programs = flag.Uint64("programs", 100, "how many random programs to run at each level")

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
		if last.Def() == llvm.CondBrDef && bitsOf(read(last.Operands())[0]) == 0 {
			taken = 1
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

// eachLevel runs a test with each set of instructions that this machine has.
func eachLevel(t *testing.T, test func(*testing.T, isel.Level)) {
	testenv.Native(t)
	t.Run("v2", func(t *testing.T) { test(t, amd64.V2) })
	t.Run("v3", func(t *testing.T) {
		if !cpu.X86.HasAVX2 || !cpu.X86.HasBMI2 {
			t.Skip("this processor lacks AVX2 or BMI2")
		}
		test(t, amd64.V3)
	})
}

func newEngine(t *testing.T) *jit.Engine {
	engine, err := jit.NewEngine(jit.EngineOptions{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, engine.Close()) })
	return engine
}

func TestRandomProgramsMatchInterpreter(t *testing.T) {
	eachLevel(t, func(t *testing.T, level isel.Level) {
		engine := newEngine(t)
		compilers := []*isel.Compiler{
			amd64.New(isel.Options{Level: level, CheckAllocation: true}),
			amd64.New(isel.Options{Level: level, CheckAllocation: true, Guarded: true}),
		}
		for seed := range *programs {
			seed = 2*seed + uint64(level)
			funcs := randomProgram(seed, 1+int(seed/2%4), 25)
			object, m := &asm.Object{Arch: asm.AMD64}, interpreter{funcs: map[string]llvm.FuncOp{}}
			for _, fn := range funcs {
				sym, err := compilers[seed/8%2].Function(fn.Op)
				require.NoError(t, err, "seed %d", seed)
				object.Symbols, m.funcs[sym.Name] = append(object.Symbols, sym), fn
			}
			rng := rand.New(rand.NewPCG(seed, 1))
			for range 3 {
				compareRuns(t, engine, object, &m, rng, fmt.Sprint("seed ", seed))
			}
		}
	})
}

func compareRuns(t *testing.T, engine *jit.Engine, object *asm.Object, m *interpreter, rng *rand.Rand, what string) {
	m.memory = make([]uint64, len(allTypes)*cellsPerType)
	for i := range m.memory {
		m.memory[i] = bitsOf(randomConstant(rng, allTypes[i/cellsPerType]))
	}
	memory, entry := slices.Clone(m.memory), object.Symbols[len(object.Symbols)-1].Name
	var pinner runtime.Pinner
	pinner.Pin(&memory[0])
	defer pinner.Unpin()
	result, err := engine.Run(t.Context(), object, entry, jit.Int(int64(uintptr(unsafe.Pointer(&memory[0])))))
	require.NoError(t, err, what)

	want := m.call(entry, []ir.Attribute{ir.IntegerAttrOf(ir.I64, 0)}).(ir.TypedAttr)
	got := uint64(result.Int())
	if ir.IsA[ir.FloatType](want.Type()) {
		got = math.Float64bits(result.Float64())
	}
	require.Equal(t, comparableBits(want), comparableBits(attrOf(want.Type(), got)), what)
	for i, cell := range memory {
		typ := allTypes[i/cellsPerType]
		if want, got := attrOf(typ, m.memory[i]), attrOf(typ, cell); comparableBits(want) != comparableBits(got) {
			t.Fatalf("%s: cell %d, of type %s, holds %#x and not %#x", what, i, typ, bitsOf(got), bitsOf(want))
		}
	}
}

func BenchmarkFunction(b *testing.B) {
	for _, statements := range []int{10, 300, 3000} {
		fn, ops := randomProgram(1, 1, statements)[0], 0
		fn.Body().Walk(func(*ir.Op) { ops++ })
		b.Run(fmt.Sprint(ops, "ops"), func(b *testing.B) {
			c := amd64.New(isel.Options{})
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
