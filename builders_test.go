package ksc_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/dialects/affine"
	"github.com/ksc/ksc/dialects/arith"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
)

type values = []*ir.Value

// indexFunction returns a module whose function "f" takes an index and returns one.
func indexFunction(body func(b *ir.Builder, n *ir.Value) values) ir.ModuleOp {
	module, one := ir.NewModule(ir.Loc{}), []ir.Type{ir.Index}
	b := ir.NewBuilder(module.Body())
	b.LocateInGo()
	fn.Define(b, "f", one, one, func(args values) values { return body(b, args[0]) })
	return module
}

func number(b *ir.Builder, n int64) *ir.Value { return arith.IntConstant(b, ir.Index, n) }

func TestBuildersMeanWhatTheySay(t *testing.T) {
	for name, c := range map[string]struct {
		want int64
		body func(b *ir.Builder, n *ir.Value) values
	}{
		"Fibonacci, changing the slice": {55, func(b *ir.Builder, n *ir.Value) values {
			return scf.ForWith(b, number(b, 0), n, number(b, 1), values{number(b, 0), number(b, 1)}, func(_ *ir.Value, x values) values {
				x[0], x[1] = x[1], arith.AddI(b, x[0], x[1])
				return x
			})[:1]
		}},
		"steps of Collatz": {6, func(b *ir.Builder, n *ir.Value) values {
			one := number(b, 1)
			return scf.WhileDo(b, values{n, number(b, 0)},
				func(x values) *ir.Value { return arith.CmpI(b, arith.IntNE, x[0], one) },
				func(x values) values {
					next := scf.IfElse(b, arith.CmpI(b, arith.IntEQ, arith.AndI(b, x[0], one), one),
						func() values { return values{arith.AddI(b, arith.MulI(b, x[0], number(b, 3)), one)} },
						func() values { return values{arith.ShRUI(b, x[0], one)} })
					return append(next, arith.AddI(b, x[1], one))
				})[1:]
		}},
		"memory": {1 + 1 + 1 + 1 + 1 + 1 + 6 + 1 + 1 + 9, func(b *ir.Builder, n *ir.Value) values {
			array, zero := memref.Alloca(b, ir.MemRefOf(ir.Index, ir.Dynamic), values{n}), number(b, 0)
			affine.ForEach(b, zero, n, 1, func(i *ir.Value) { affine.StoreAt(b, number(b, 1), array, i) })
			scf.ForEach(b, zero, n, number(b, 3), func(i *ir.Value) {
				scf.IfThen(b, arith.CmpI(b, arith.IntSGT, i, number(b, 3)), func() { memref.Store(b, i, array, i) })
			})
			return affine.ForWith(b, zero, memref.Len(b, array), 1, values{zero}, func(i *ir.Value, sum values) values {
				return values{arith.AddI(b, sum[0], affine.LoadAt(b, array, i))}
			})
		}},
	} {
		module := indexFunction(c.body)
		require.NoError(t, ir.Verify(module.Op), name)
		results, err := interp.New(interp.Options{}, module).Call(t.Context(), "f", ir.IntegerAttrOf(ir.Index, 10))
		require.NoError(t, err, name)
		assert.Equal(t, []interp.Value{ir.IntegerAttrOf(ir.Index, c.want)}, results, name)
	}
}

func TestMistakesInBuildingAreDiagnostics(t *testing.T) {
	none := func() values { return nil }
	yes := func(b *ir.Builder) *ir.Value { return arith.IntConstant(b, ir.I1, 1) }
	for want, body := range map[string]func(b *ir.Builder, n *ir.Value) values{
		"'func.return' op": func(_ *ir.Builder, n *ir.Value) values { return values{n, n} },
		"'scf.for' op": func(b *ir.Builder, n *ir.Value) values {
			return scf.ForWith(b, n, n, n, values{n}, func(*ir.Value, values) values { return nil })
		},
		"'scf.for' op operand #0 is null": func(b *ir.Builder, n *ir.Value) values {
			return scf.ForWith(b, nil, n, n, values{nil}, func(_ *ir.Value, x values) values { return x })
		},
		"'scf.if' op": func(b *ir.Builder, n *ir.Value) values {
			return scf.IfElse(b, yes(b), func() values { return values{n} }, none)
		},
		"'scf.yield' op operand #0 is null": func(b *ir.Builder, n *ir.Value) values {
			return scf.IfElse(b, yes(b), func() values { return values{nil, n} }, none)
		},
		"'scf.condition' op": func(b *ir.Builder, n *ir.Value) values {
			return scf.WhileDo(b, values{n}, func(x values) *ir.Value { return x[0] }, func(x values) values { return x })
		},
		"'affine.yield' op": func(b *ir.Builder, n *ir.Value) values {
			return affine.ForWith(b, n, n, 1, values{n}, func(*ir.Value, values) values { return values{yes(b)} })
		},
		"'memref.load' op": func(b *ir.Builder, n *ir.Value) values { return values{arith.AddI(b, memref.Load(b, n), n)} },
		"does not dominate": func(b *ir.Builder, n *ir.Value) (escaped values) {
			scf.ForEach(b, n, n, n, func(i *ir.Value) { escaped = values{i} })
			return escaped
		},
		"outside the region": func(*ir.Builder, *ir.Value) (foreign values) {
			indexFunction(func(_ *ir.Builder, n *ir.Value) values { foreign = values{n}; return foreign })
			return foreign
		},
	} {
		var diagnostic *ir.Diagnostic
		require.ErrorAs(t, ir.Verify(indexFunction(body).Op), &diagnostic, want)
		assert.Contains(t, diagnostic.Message, want)
		assert.Contains(t, diagnostic.Loc.String(), "builders_test.go:", want)
	}
}

func TestOpsAreLocatedInGoOrInTheirSource(t *testing.T) {
	indexFunction(func(b *ir.Builder, n *ir.Value) values {
		_, file, line, _ := runtime.Caller(0)
		sum := arith.AddI(b, n, n)
		loop := scf.ForWith(b, n, n, n, values{n}, func(_ *ir.Value, x values) values { return x })[0]
		assert.Equal(t, fmt.Sprint(file, ":", line+1), sum.Loc().String())
		assert.Equal(t, fmt.Sprint(file, ":", line+2), loop.Loc().String())
		assert.Equal(t, loop.Loc(), loop.Op().Regions()[0].Entry().Last().Loc())

		source := ir.NewSource("rule", "x + y")
		b.Loc = source.At(1, 3)
		scf.IfThen(b, n, func() { b.Loc = source.At(1, 5) })
		assert.Equal(t, "rule:1:3", arith.AddI(b, n, n).Loc().String())
		return nil
	})
}

func BenchmarkLocateInGo(b *testing.B) {
	for b.Loop() {
		indexFunction(func(b *ir.Builder, n *ir.Value) values {
			for range 1000 {
				n = arith.AddI(b, n, n)
			}
			return values{n}
		})
	}
}
