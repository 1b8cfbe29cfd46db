package scf

import (
	"slices"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
)

// Interpret implements [interp.Op].
func (op ForOp) Interpret(f *interp.Frame) {
	r := interp.Range{Lower: f.Int(op.LowerBound()), Upper: f.Int(op.UpperBound()), Step: f.Int(op.Step()), IsUnsigned: op.UnsignedCmp()}
	f.Loop(op.Op, r, op.InitArgs())
}

// Interpret implements [interp.Op].
func (op WhileOp) Interpret(f *interp.Frame) {
	passed := f.Run(op.Before(), f.Values(op.Inits())...)
	for !f.IntOf(passed[0]).IsZero() {
		passed = f.Run(op.Before(), f.Run(op.After(), passed[1:]...)...)
	}
	f.Set(op.Op, passed[1:]...)
}

// Interpret implements [interp.Op].
func (op ExecuteRegionOp) Interpret(f *interp.Frame) { f.Set(op.Op, f.Run(op.Body())...) }

// Interpret implements [interp.Op]. It takes the points in order.
func (op ParallelOp) Interpret(f *interp.Frame) {
	var ranges []interp.Range
	for _, r := range op.Ranges() {
		ranges = append(ranges, interp.Range{Lower: f.Int(r.Lower), Upper: f.Int(r.Upper), Step: f.Int(r.Step)})
	}
	results, reductions := f.Values(op.InitVals()), op.Body().Entry().Last().Regions()
	f.Grid(ranges, func(point []interp.Value) {
		for i, v := range f.Run(op.Body(), point...) {
			results[i] = f.Run(reductions[i], results[i], v)[0]
		}
	})
	f.Set(op.Op, results...)
}

// Interpret implements [interp.Op]. The body is given copies of the outputs, which the ops that end it change in place.
func (op ForallOp) Interpret(f *interp.Frame) {
	var parts [gridParts][]int64
	for part := range parts {
		dynamic := f.Indices(op.OperandGroup(part))
		for _, n := range op.static(part) {
			if n == ir.Dynamic {
				n, dynamic = dynamic[0], dynamic[1:]
			}
			parts[part] = append(parts[part], n)
		}
	}
	var ranges []interp.Range
	for i, step := range parts[steps] {
		ranges = append(ranges, interp.IndexRange(parts[lowerBounds][i], parts[upperBounds][i], step))
	}
	outputs := make([]interp.Value, len(op.Outputs()))
	for i, output := range op.Outputs() {
		outputs[i] = f.CopyArray(f.Array(output.Value()))
	}
	writes := op.Body().Entry().Last().Regions()[0]
	f.Grid(ranges, func(point []interp.Value) {
		f.Run(op.Body(), slices.Concat(point, outputs)...)
		f.Run(writes)
	})
	f.Set(op.Op, outputs...)
}
