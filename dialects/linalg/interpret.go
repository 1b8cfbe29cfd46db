package linalg

import (
	"slices"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
)

func subscriptsAt(f *interp.Frame, m ir.AffineMap, point []int64) []int64 {
	subscripts, isDefined := m.Eval(point)
	if !isDefined {
		f.Faultf("has a subscript that overflows, or a divisor below one")
	}
	return subscripts
}

// Interpret implements [interp.Op].
func (op StructuredOp) Interpret(f *interp.Frame) {
	maps, inputs, operands := op.IndexingMaps(), op.inputCount(), make([]*interp.View, len(op.Operands()))
	for i := range operands {
		if i >= inputs {
			operands[i] = f.Destination(op.Operand(i), op.Output(i-inputs))
		} else if isArray(op.Operand(i).Type()) {
			operands[i] = f.View(op.Operand(i))
		}
	}
	counters, elements := op.IndexOps(), make([]interp.Value, len(operands))
	for _, point := range ir.Points(op.runningSizes(f, maps, operands)) {
		for i, operand := range operands {
			if operand == nil {
				elements[i] = f.Value(op.Operand(i))
			} else if op.Reads(i) {
				elements[i] = operand.Get(subscriptsAt(f, maps[i], point))
			}
		}
		for _, counter := range counters {
			f.Set(counter.Op, interp.Index(point[counter.Dim()]))
		}
		for i, element := range f.Run(op.Regions()[0], elements...) {
			operands[inputs+i].Set(subscriptsAt(f, maps[inputs+i], point), element)
		}
	}
}

// runningSizes returns the size of each loop. All the dimensions that its counter indexes must agree.
func (op StructuredOp) runningSizes(f *interp.Frame, maps []ir.AffineMap, operands []*interp.View) (sizes []int64) {
	for _, d := range op.loopDimensions(maps, true) {
		sizes = append(sizes, operands[d.Operand].Sizes[d.Index])
	}
	if len(sizes) > 0 && slices.Min(sizes) < 0 {
		f.Faultf("has an operand with a negative size")
	}
	for operand, m := range maps {
		for i, e := range m.Results.Items() {
			if size := operands[operand].Sizes[i]; e.Kind() == ir.AffineDim && size != sizes[e.Position()] && !slices.Contains(sizes, 0) {
				f.Faultf("has sizes that disagree: dimension %d of operand %d is %d, but its loop runs %d times", i, operand, size, sizes[e.Position()])
			}
		}
	}
	return sizes
}

// Interpret implements [interp.Op]. The op around this one has set its result.
func (IndexOp) Interpret(*interp.Frame) {}

// Interpret implements [interp.Op]. The op around this one reads its operands.
func (YieldOp) Interpret(*interp.Frame) {}
