package linalg

import (
	stdmath "math"
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/tensor"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
)

// Destinations implements [ir.DestinationStyle].
func (op SoftmaxOp) Destinations() []ir.Use { return op.OperandGroup(1) }

// Verify checks that the arrays are alike and have the dimension.
func (op SoftmaxOp) Verify() error {
	input, output := op.Input().Type(), op.Output().Type()
	switch rank := len(shapeOf(op.Input())); {
	case !ir.CompatibleShapes(input, output) || ir.ElementOf(input) != ir.ElementOf(output):
		return op.Errorf("cannot write the softmax of '%s' to '%s'", input, output)
	case op.Dimension() < 0 || op.Dimension() >= int64(rank):
		return op.Errorf("has dimension %d, but its input has rank %d", op.Dimension(), rank)
	}
	return verifyDestinations(op.Op, op.Destinations())
}

// Decompose builds the same from structured ops, and returns the destination as they leave it. It
// subtracts the greatest element first, so that no exponential overflows. It returns nil unless the elements are floats.
func (op SoftmaxOp) Decompose(b *ir.Builder) *ir.Value {
	input, output, t := op.Input(), op.Output(), elementOf(op.Input())
	if !ir.IsA[ir.FloatType](t) || ir.IsTensor(input.Type()) != ir.IsTensor(output.Type()) {
		return nil
	}
	rank, d := len(shapeOf(input)), int(op.Dimension())
	all, rows := ir.IdentityMap(rank), withoutDims(rank, op.Dimension())
	sizes := slices.Delete(tensor.Sizes(b, input), d, d+1)
	var scratch *ir.Value // An element for each row.
	if ir.IsTensor(input.Type()) {
		scratch = tensor.EmptyOf(b, t, sizes)
	} else {
		scratch = memref.Alloc(b, ir.MemRefOf(t, memref.Statics(sizes)...), memref.Dynamics(sizes))
		defer memref.Dealloc(b, scratch)
	}
	reduce := func(array *ir.Value, start float64, combine func(b *ir.Builder, x, y *ir.Value) *ir.Value) *ir.Value {
		initial := Fill(b, arith.FloatConstant(b, t, start), scratch)
		return Generic(b, []ir.AffineMap{all, rows}, nil, []*ir.Value{array}, []*ir.Value{initial}, func(e []*ir.Value) []*ir.Value {
			return []*ir.Value{combine(b, e[0], e[1])}
		}).Output(0)
	}
	greatest := reduce(input, stdmath.Inf(-1), arith.MaxNumF)
	powers := Generic(b, []ir.AffineMap{all, rows, all}, nil, []*ir.Value{input, greatest}, []*ir.Value{output}, func(e []*ir.Value) []*ir.Value {
		return []*ir.Value{math.Exp(b, arith.SubF(b, e[0], e[1]))}
	}).Output(0)
	sums := reduce(powers, 0, arith.AddF)
	return Generic(b, []ir.AffineMap{rows, all}, nil, []*ir.Value{sums}, []*ir.Value{powers}, func(e []*ir.Value) []*ir.Value {
		return []*ir.Value{arith.DivF(b, e[1], e[0])}
	}).Output(0)
}

// Interpret implements [interp.Op].
func (op SoftmaxOp) Interpret(f *interp.Frame) {
	input, output, t, d := f.View(op.Input()), f.Destination(op.Output(), op.Result()), needFloat(f, op.Input()), op.Dimension()
	if !slices.Equal(input.Sizes, output.Sizes) {
		f.Faultf("has an input and an output of different shapes")
	}
	rows := slices.Clone(input.Sizes)
	rows[d] = min(rows[d], 1)
	for _, start := range ir.Points(rows) {
		point := slices.Clone(start)
		each := func(visit func()) {
			for point[d] = 0; point[d] < input.Sizes[d]; point[d]++ {
				f.Spend(1)
				visit()
			}
		}
		var greatest, sum interp.Value = ir.FloatAttrOf(t, stdmath.Inf(-1)), ir.FloatAttrOf(t, 0)
		each(func() { greatest = f.Apply(arith.MaxNumFDef, op.Op, input.Get(point), greatest) })
		each(func() {
			power := f.Apply(math.ExpDef, op.Op, f.Apply(arith.SubFDef, op.Op, input.Get(point), greatest))
			output.Set(point, power)
			sum = f.Apply(arith.AddFDef, op.Op, power, sum)
		})
		each(func() { output.Set(point, f.Apply(arith.DivFDef, op.Op, output.Get(point), sum)) })
	}
}

func needFloat(f *interp.Frame, array *ir.Value) ir.FloatType {
	t, ok := elementOf(array).(ir.FloatType)
	if !ok || t.Width() < 16 || t.Width() > 64 {
		f.Refuse("there is no arithmetic for its types")
	}
	return t
}
