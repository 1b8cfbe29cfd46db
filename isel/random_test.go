package isel_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/internal/mlirgen"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel"
	"github.com/ksc/ksc/isel/amd64"
	"github.com/ksc/ksc/isel/arm64"
	"github.com/ksc/ksc/isel/legalize"
	"github.com/ksc/ksc/isel/simd"
	"github.com/ksc/ksc/jit"
	llvm "github.com/ksc/ksc/llvmdialect"
)

func pick[T any](rng *rand.Rand, from ...T) T { return from[rng.IntN(len(from))] }

// randomProgram joins so many programs, leaving out those that need the runner's memrefCopy.
func randomProgram(count int) *ir.Source {
	var programs []string
	for seed := uint64(1 << 32); len(programs) < count; seed++ {
		if text := mlirgen.Program(seed, false); !strings.Contains(text, "memref.copy") && !strings.Contains(text, "memref.realloc") {
			programs = append(programs, text)
		}
	}
	return ir.NewSource("random.mlir", strings.Replace(mlirgen.Join(programs), "@main(", "@entry(", 1))
}

// legalized returns a program as selection gets it.
func (m machine) legalized(t testing.TB, source *ir.Source) ir.ModuleOp {
	var lowered strings.Builder
	require.NoError(t, ksc.Emit(&lowered, ksc.LLVMDialect, ksc.Options{}, source))
	module, err := ir.Parse(ir.NewSource("lowered.mlir", lowered.String()), ir.NewRegistry(llvm.Dialect))
	require.NoError(t, err)
	abi := map[asm.Arch]legalize.ABI{asm.AMD64: legalize.SystemV, asm.ARM64: legalize.AAPCS}[m.arch]
	if m.Apple {
		abi = legalize.AppleARM64
	}
	declarations := isel.Declarations{}
	for op := range module.Body().Ops() {
		declarations.Add(op)
	}
	vectors := map[asm.Arch]func(isel.Level) simd.Machine{asm.AMD64: amd64.Vectors, asm.ARM64: arm64.Vectors}[m.arch]
	run := legalize.Pass(abi, vectors(m.Level), declarations).New()
	for op := range module.Body().Ops() {
		require.NoError(t, run(op))
	}
	ir.AddRequested(module.Op)
	return module
}

// These are the machines that internal/difftest has no engine for.
func TestRandomProgramsMatchInterpreter(t *testing.T) {
	source := randomProgram(60)
	var want strings.Builder
	require.NoError(t, jit.Run(t.Context(), jit.Options{Options: ksc.Options{Main: "entry"}, Interpret: true, Output: &want}, source))
	require.NotEmpty(t, want.String())
	each(t, []machine{apple, aapcs.guarded()}, func(t *testing.T, m machine) {
		object, err := m.compileModule(m.legalized(t, source))
		require.NoError(t, err)
		require.Equal(t, want.String(), m.run(t, m.link(t, m.gcc(), object, testdata(t, "random.c"))))
	})
}

func BenchmarkFunctions(b *testing.B) {
	for m, c := range map[*machine]*isel.Compiler{&v2: amd64.New(isel.Options{}), &aapcs: arm64.New(isel.Options{})} {
		var functions []*ir.Op
		ops := 0
		for op := range m.legalized(b, randomProgram(20)).Body().Ops() {
			if op.Def() == llvm.FuncDef && op.Regions()[0].Entry() != nil {
				functions = append(functions, op)
				op.Regions()[0].Walk(func(*ir.Op) { ops++ })
			}
		}
		b.Run(m.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				for _, function := range functions {
					if _, err := c.Function(function); err != nil {
						b.Fatal(err)
					}
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*ops), "ns/op-of-IR")
		})
	}
}
