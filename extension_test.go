package ksc_test

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/dialects/arith"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
	"github.com/ksc/ksc/ir/rewrite"
	"github.com/ksc/ksc/jit"
	"github.com/ksc/ksc/objfile"
	"github.com/ksc/ksc/passes"
)

// Two small dialects: high.square lowers to low.times, and !high.number to i64. A low.times lowers to a call.
var (
	high = ir.Define(&ir.Dialect{Name: "high", ParseType: func(*ir.Parser, string) ir.Type { return highNumber{} }, Ops: [][]*ir.OpDef{{
		{Name: "square", Operands: ir.Values(ir.AnyType, "x"), Results: ir.Values(ir.AnyType, "y"), Traits: ir.Pure},
	}}})
	low = ir.Define(&ir.Dialect{Name: "low", Ops: [][]*ir.OpDef{{
		{Name: "times", Operands: ir.Values(ir.AnyType, "x", "y"), Results: ir.Values(ir.AnyType, "z"), Traits: ir.Pure, Eval: ir.EvalInt(ir.Int.Mul)},
	}}})
	squareDef = high.Bind("square", func(op *ir.Op) ir.TypedOp { return squareOp{op} })
	timesDef  = low.Bind("times", func(op *ir.Op) ir.TypedOp { return timesOp{op} })
)

type (
	squareOp   struct{ *ir.Op }
	timesOp    struct{ *ir.Op }
	highNumber struct{}
)

func (squareOp) Declaration() *ir.OpDef { return squareDef }
func (timesOp) Declaration() *ir.OpDef  { return timesDef }
func (highNumber) IsType()              {}
func (highNumber) String() string       { return "!high.number" }

func (op squareOp) Interpret(f *interp.Frame) {
	x := f.Int(op.Operand(0))
	f.Set(op.Op, interp.Number(ir.I64, x.Mul(x)))
}

func dialects(list ...*ir.Dialect) []*ir.Dialect { return list }

func lowerHigh() *passes.Pass {
	toInteger := func(t ir.Type) ir.Type {
		if t == (highNumber{}) {
			return ir.I64
		}
		return t
	}
	return &passes.Pass{Name: "lower-high", Lowers: dialects(high), Creates: dialects(low), New: func() passes.Runner {
		return rewrite.NewConverter(toInteger, rewrite.NewRule(func(c *rewrite.Converter, op squareOp) error {
			return c.Replace(op.Op, c.Create(timesDef, ir.I64, op.Operand(0), op.Operand(0)).Result())
		})).RunAndRetype
	}}
}

func lowerLow(combine func(b *ir.Builder, x, y *ir.Value) *ir.Value) *passes.Pass {
	pair := []ir.Type{ir.I64, ir.I64}
	return &passes.Pass{Name: "lower-low", Lowers: dialects(low), Creates: dialects(fn.Dialect, arith.Dialect), New: func() passes.Runner {
		return rewrite.NewConverter(nil, rewrite.NewRule(func(c *rewrite.Converter, op timesOp) error {
			c.Root().Request("times", func(b *ir.Builder) {
				fn.Define(b, "times", pair, pair[:1], func(x values) values { return values{combine(b, x[0], x[1])} }).SetSymVisibility("private")
			})
			return c.Replace(op.Op, fn.Call(&c.Builder, pair[:1], "times", op.Operand(0), op.Operand(1)).Result())
		})).Run
	}}
}

// The type passes through a call, a loop and a select.
const highProgram = `
func.func private @twice(%x: !high.number, %yes: i1) -> !high.number {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %2 = arith.constant 2 : index
  %y = scf.for %i = %0 to %2 step %1 iter_args(%a = %x) -> !high.number {
    %b = "high.square"(%a) : (!high.number) -> !high.number
    %c = arith.select %yes, %b, %a : !high.number
    scf.yield %c : !high.number
  }
  return %y : !high.number
}
func.func @main() -> i64 {
  %n = arith.constant 2 : i64
  %yes = arith.constant true
  %x = "high.square"(%n) : (i64) -> !high.number
  %y = call @twice(%x, %yes) : (!high.number, i1) -> !high.number
  %z = "high.square"(%y) : (!high.number) -> i64
  return %z : i64
}`

func extended(list ...*passes.Pass) ksc.Options {
	return ksc.Options{Extensions: []ksc.Extension{{Passes: list}}, Passes: passes.Options{VerifyEach: true}}
}

func runHigh(t *testing.T, options ksc.Options) (string, error) {
	testenv.Native(t)
	var output bytes.Buffer
	err := jit.Run(t.Context(), jit.Options{Options: options, Output: &output}, ksc.Text("a.mlir", highProgram))
	return output.String(), err
}

func TestTheDriverOrdersLowerings(t *testing.T) {
	for _, unoptimized := range []bool{false, true} {
		options := extended(lowerLow(arith.MulI), lowerHigh())
		options.Extensions = append(options.Extensions, options.Extensions...)
		options.Unoptimized = unoptimized
		output, err := runHigh(t, options)
		require.NoError(t, err)
		assert.Equal(t, "65536\n", output)

		var text strings.Builder
		require.NoError(t, ksc.Emit(&text, ksc.LLVMIR, options, ksc.Text("a.mlir", highProgram)))
		assert.Contains(t, text.String(), "define i64 @main()")
		_, err = ksc.Build(objfile.Relocatable, options, ksc.Text("a.mlir", highProgram))
		require.NoError(t, err)
	}
}

func TestOptimizationsRunBeforeTheirDialectIsLowered(t *testing.T) {
	var seen []string
	spy := &passes.Pass{Name: "spy", Optimizes: low, OnModule: true, New: func() passes.Runner {
		return func(module *ir.Op) error {
			module.WalkAll(func(op *ir.Op) { seen = append(seen, op.Name()) })
			return nil
		}
	}}
	options := extended(spy, lowerLow(arith.MulI), lowerHigh())
	for _, options.Unoptimized = range []bool{true, false} {
		_, err := runHigh(t, options)
		require.NoError(t, err)
		assert.Equal(t, !options.Unoptimized, slices.Contains(seen, "low.times"))
	}
}

func TestAWrongLoweringIsNamed(t *testing.T) {
	options := extended(lowerHigh(), lowerLow(arith.AddI))
	options.CheckPasses = true
	_, err := runHigh(t, options)
	var wrong *ksc.PassError
	require.ErrorAs(t, err, &wrong)
	assert.Equal(t, "lower-low", wrong.Pass)
}

func TestFaultsOfExtensions(t *testing.T) {
	changed := func(pass *passes.Pass, change func(*passes.Pass)) *passes.Pass { change(pass); return pass }
	creating := func(list ...*ir.Dialect) *passes.Pass {
		return changed(lowerLow(arith.MulI), func(p *passes.Pass) { p.Creates = list })
	}
	idle := changed(lowerHigh(), func(p *passes.Pass) { p.New = func() passes.Runner { return rewrite.NewConverter(nil).Run } })
	unchecked := extended(lowerHigh(), lowerLow(arith.AddF))
	unchecked.Passes.VerifyEach = false
	for want, options := range map[string]ksc.Options{
		"unknown dialect 'high'": {},
		"a.mlir:7:10: error: 'low.times' op cannot be compiled: no extension has a pass that lowers dialect 'low'": extended(lowerHigh()),
		"'high.square' op cannot be compiled: pass 'lower-high' did not lower it":                                  extended(idle),
		"passes 'lower-high' and 'lower-low' have no order":                                                        extended(lowerHigh(), creating(high)),
		"'func.call' op was made by pass 'lower-low', which does not declare":                                      extended(lowerHigh(), creating(arith.Dialect)),
		"'arith.muli' op was made by pass 'lower-low', which does not declare":                                     extended(lowerHigh(), creating(fn.Dialect)),
		"the IR is invalid after pass 'lower-low'":                                                                 unchecked,
		"two dialects are named 'arith'":                                                                           extended(creating(ir.Define(&ir.Dialect{Name: "arith"}))),
	} {
		_, err := runHigh(t, options)
		assert.ErrorContains(t, err, want)
	}
	_, err := ksc.ParseOpt(nil, io.Discard, ksc.Extension{Passes: []*passes.Pass{{Name: "cse", New: lowerHigh().New}}})
	assert.EqualError(t, err, "two passes are named 'cse'")

	module := indexFunction(func(b *ir.Builder, n *ir.Value) values { return b.Create(squareDef, ir.Index, n).Results() })
	_, err = ksc.Build(objfile.Relocatable, ksc.Options{}, module)
	assert.ErrorContains(t, err, "no extension has a pass that lowers dialect 'high'")
}

// A dialect may have ops that stand directly in the module, and its lowering may turn them into functions.
func TestALoweringOfTheWholeModule(t *testing.T) {
	testenv.Native(t)
	top := ir.Define(&ir.Dialect{Name: "top", Ops: [][]*ir.OpDef{{{Name: "answer", Attrs: ir.SymbolAttrs(), Traits: ir.Symbol}}}})
	answer := top.Bind("answer", func(op *ir.Op) ir.TypedOp { return squareOp{op} })
	pass := &passes.Pass{Name: "lower-top", OnModule: true, Lowers: dialects(top), Creates: dialects(fn.Dialect, arith.Dialect), New: func() passes.Runner {
		return rewrite.NewConverter(nil, rewrite.RuleFor(answer, func(c *rewrite.Converter, op *ir.Op) error {
			b := &c.Builder
			fn.Define(b, op.SymbolName(), nil, []ir.Type{ir.Index}, func(values) values { return values{number(b, 42)} })
			return c.Replace(op)
		})).Run
	}}
	module, err := jit.Compile(jit.Options{Options: extended(pass)}, ksc.Text("a.mlir", `"top.answer"() <{sym_name = "f"}> : () -> ()`))
	require.NoError(t, err)
	defer module.Close()
	f, err := jit.Lookup[func() int](module, "f")
	require.NoError(t, err)
	assert.Equal(t, 42, f())
}
