package structured_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/dialects/arith"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/tensor"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
	"github.com/ksc/ksc/passes"
)

var registry = ir.NewRegistry(ksc.Dialects()...)

func parse(t *testing.T, text string) ir.ModuleOp {
	t.Helper()
	module, err := ir.Parse(ir.NewSource("test.mlir", text), registry)
	require.NoError(t, err, text)
	require.NoError(t, ir.Verify(module.Op), text)
	return module
}

func transform(t *testing.T, text string, steps ...*passes.Pass) ir.ModuleOp {
	t.Helper()
	module := parse(t, text)
	require.NoError(t, passes.NewManager(passes.Options{VerifyEach: true}, passes.Throughout(steps)).Run(passes.UnitOf(module)), text)
	return module
}

// interpret returns the arrays that the function main returns, as text.
func interpret(t *testing.T, module ir.ModuleOp) string {
	t.Helper()
	results, err := interp.New(new(ksc.Host).Options(), module).Call(t.Context(), "main")
	if err != nil {
		require.Fail(t, err.Error(), module.String())
	}
	var text strings.Builder
	for _, result := range results {
		elements := []interp.Value{result}
		if array, ok := result.(*interp.Array); ok {
			elements = array.Elements
		}
		for _, element := range elements {
			number, ok := element.(ir.TypedAttr)
			require.True(t, ok, "an element is undefined")
			fmt.Fprintf(&text, "%s ", strings.Fields(ir.AttrString(number))[0])
		}
	}
	return text.String()
}

// requireSameMeaning interprets a program as it is and after some passes, and returns it as they leave it.
func requireSameMeaning(t *testing.T, text string, steps ...*passes.Pass) string {
	t.Helper()
	after := transform(t, text, steps...)
	afterText := after.String()
	require.Equal(t, interpret(t, parse(t, text)), interpret(t, after), "%s\n%s", text, afterText)
	return afterText
}

// program builds a function main from arrays of random numbers.
type program struct {
	*ir.Builder
	*rand.Rand
	module    ir.ModuleOp
	onTensors bool
}

// buildProgram returns the text of a program that returns all the elements of the arrays that build does.
func buildProgram(seed uint64, onTensors bool, build func(p *program) []*ir.Value) string {
	module := ir.NewModule(ir.Loc{})
	p := &program{ir.NewBuilder(module.Body()), rand.New(rand.NewPCG(seed, 0)), module, onTensors}
	var results []*ir.Value
	main := fn.Define(p.Builder, "main", nil, nil, func([]*ir.Value) []*ir.Value {
		for _, array := range build(p) {
			results = append(results, p.elements(array)...)
		}
		return results
	})
	main.SetAttr("function_type", ir.TypeAttr{Value: ir.FunctionOf(nil, ir.TypesOf(results))})
	return module.String()
}

func (p *program) elements(array *ir.Value) (elements []*ir.Value) {
	if p.onTensors {
		return []*ir.Value{array}
	}
	for _, point := range ir.Points(array.Type().(ir.MemRefType).Shape.Items()) {
		indices := make([]*ir.Value, len(point))
		for i, index := range point {
			indices[i] = arith.IntConstant(p.Builder, ir.Index, index)
		}
		elements = append(elements, memref.Load(p.Builder, array, indices...))
	}
	return elements
}

// number is never zero. A float is inexact, so that the order of a sum shows.
func (p *program) number(t ir.Type) ir.TypedAttr {
	if float, ok := t.(ir.FloatType); ok {
		return ir.FloatAttrOf(float, 0.1+3*p.Float64())
	}
	return ir.IntegerAttrOf(t, p.Int64N(200)-100|1)
}

func (p *program) array(element ir.Type, shape ...int64) *ir.Value {
	var numbers []ir.Attribute
	for range ir.Points(shape) {
		numbers = append(numbers, p.number(element))
	}
	contents := ir.DenseOf(ir.TensorOf(element, shape...), numbers...)
	if p.onTensors {
		return arith.Constant(p.Builder, contents)
	}
	name, t := fmt.Sprint("array", p.Uint32()), ir.MemRefOf(element, shape...)
	memref.DefineConstant(ir.NewBuilder(p.module.Body()), name, contents).SetConstant(false)
	return memref.GetGlobal(p.Builder, t, name)
}

// blur makes each size of an array dynamic, one time in so many.
func (p *program) blur(array *ir.Value, odds int) *ir.Value {
	t := array.Type().(ir.Shaped)
	static, _ := t.Sizes()
	shape := slices.Clone(static)
	for i := range shape {
		if p.IntN(odds) == 0 {
			shape[i] = ir.Dynamic
		}
	}
	if p.onTensors {
		return tensor.CastTo(p.Builder, ir.TensorOf(t.Element(), shape...), array)
	}
	return memref.Cast(p.Builder, ir.MemRefOf(t.Element(), shape...), array)
}

// shapeFor returns the least shape that holds every element that a map picks.
func shapeFor(m ir.AffineMap, loops []int64) []int64 {
	shape := make([]int64, m.Results.Len())
	for i, e := range m.Results.Items() {
		if e.Kind() == ir.AffineDim {
			shape[i] = loops[e.Position()]
		}
	}
	for _, point := range ir.Points(loops) {
		subscripts, _ := m.Eval(point)
		for i, subscript := range subscripts {
			shape[i] = max(shape[i], subscript+1)
		}
	}
	return shape
}

// sharpen undoes [program.blur] on a tensor.
func (p *program) sharpen(array *ir.Value, shape []int64) *ir.Value {
	return tensor.CastTo(p.Builder, ir.TensorOf(ir.ElementOf(array.Type()), shape...), array)
}
