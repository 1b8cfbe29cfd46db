package peers

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tetratelabs/wazero"

	"github.com/ksc/ksc/dialects/arith"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit"
)

// The function is Horner's rule in twenty operations: ten times, multiply by x and add a constant.
const terms = 10

func horner(x float64) float64 {
	y := x
	for i := range terms {
		y = float64(y*x) + float64(i+2)
	}
	return y
}

func hornerInIR() ir.ModuleOp {
	module := ir.NewModule(ir.Loc{})
	b, double := ir.NewBuilder(module.Body()), []ir.Type{ir.F64}
	fn.Define(b, "f", double, double, func(args []*ir.Value) []*ir.Value {
		y := args[0]
		for i := range terms {
			y = arith.AddF(b, arith.MulF(b, y, args[0]), arith.FloatConstant(b, ir.F64, float64(i+2)))
		}
		return []*ir.Value{y}
	})
	return module
}

func hornerInWasm() []byte {
	const f64, localGet, constant, add, multiply, end = 0x7c, 0x20, 0x44, 0xa0, 0xa2, 0x0b
	sized := func(contents ...byte) []byte {
		return append(binary.AppendUvarint(nil, uint64(len(contents))), contents...)
	}
	body := []byte{0, localGet, 0}
	for i := range terms {
		body = append(binary.LittleEndian.AppendUint64(append(body, localGet, 0, multiply, constant), math.Float64bits(float64(i+2))), add)
	}
	return slices.Concat([]byte("\x00asm\x01\x00\x00\x00"),
		[]byte{1}, sized(1, 0x60, 1, f64, 1, f64), // Types.
		[]byte{3}, sized(1, 0), // Functions.
		[]byte{7}, sized(1, 1, 'f', 0, 0), // Exports.
		[]byte{10}, sized(append([]byte{1}, sized(append(body, end)...)...)...))
}

// Each side keeps its runtime. ksc's time includes building the IR; wazero is handed its bytes.
func BenchmarkCompile(b *testing.B) {
	useOnce := func(b *testing.B, m *jit.Module, err error) {
		if err != nil {
			b.Fatal(err)
		}
		if f, err := jit.Lookup[func(float64) float64](m, "f"); err != nil || f(0.5) != horner(0.5) || m.Close() != nil {
			b.Fatal("a wrong result, or", err)
		}
	}
	b.Run("ksc", func(b *testing.B) {
		runtime, err := jit.NewRuntime(jit.Options{})
		require.NoError(b, err)
		defer runtime.Close()
		for b.Loop() {
			m, err := runtime.Compile(hornerInIR())
			useOnce(b, m, err)
		}
	})
	b.Run("ksc-with-a-new-runtime", func(b *testing.B) {
		for b.Loop() {
			m, err := jit.Compile(jit.Options{}, hornerInIR())
			useOnce(b, m, err)
		}
	})
	wasm := hornerInWasm()
	useWazero := func(b *testing.B, runtime wazero.Runtime) {
		m, err := runtime.Instantiate(b.Context(), wasm) // Closing it drops its code too, so nothing is cached.
		if err != nil {
			b.Fatal(err)
		}
		results, err := m.ExportedFunction("f").Call(b.Context(), math.Float64bits(0.5))
		if err != nil || math.Float64frombits(results[0]) != horner(0.5) || m.Close(b.Context()) != nil {
			b.Fatal("a wrong result, or", err)
		}
	}
	b.Run("wazero", func(b *testing.B) {
		runtime := wazero.NewRuntimeWithConfig(b.Context(), wazero.NewRuntimeConfigCompiler())
		defer runtime.Close(b.Context())
		for b.Loop() {
			useWazero(b, runtime)
		}
	})
	b.Run("wazero-with-a-new-runtime", func(b *testing.B) {
		for b.Loop() {
			runtime := wazero.NewRuntimeWithConfig(b.Context(), wazero.NewRuntimeConfigCompiler())
			useWazero(b, runtime)
			require.NoError(b, runtime.Close(b.Context()))
		}
	})
}
