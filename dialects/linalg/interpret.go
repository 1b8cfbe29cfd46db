package linalg

import (
	"slices"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
)

// running is an operand as the interpreter has it: a tensor, a memref or a lone element.
type running struct {
	*ir.Value
	f      *interp.Frame
	shape  []int64
	tensor *interp.Array
}

func readable(f *interp.Frame, v *ir.Value) running {
	r := running{Value: v, f: f}
	if ir.IsTensor(v.Type()) {
		r.tensor = f.Array(v)
		r.shape = r.tensor.Shape
	} else if ir.IsMemRef(v.Type()) {
		r.shape = f.MemRef(v).Sizes
	}
	return r
}

// writable returns a destination. If it is a tensor, the op has a copy of it for a result.
func writable(f *interp.Frame, v *ir.Value) running {
	r := readable(f, v)
	if r.tensor != nil {
		r.tensor = f.CopyArray(r.tensor)
	}
	return r
}

func setResults(f *interp.Frame, op *ir.Op, destinations ...running) {
	var results []interp.Value
	for _, r := range destinations {
		if r.tensor != nil {
			results = append(results, r.tensor)
		}
	}
	f.Set(op, results...)
}

func (r running) get(subscripts []int64) interp.Value {
	switch {
	case r.tensor != nil:
		return r.tensor.Elements[r.f.Position(r.tensor, subscripts)]
	case ir.IsMemRef(r.Type()):
		return r.f.Load(r.f.Element(r.Value, subscripts), elementOf(r.Value))
	}
	return r.f.Value(r.Value)
}

func (r running) set(subscripts []int64, element interp.Value) {
	if r.tensor != nil {
		r.tensor.Elements[r.f.Position(r.tensor, subscripts)] = element
	} else {
		r.f.Store(r.f.Element(r.Value, subscripts), elementOf(r.Value), element)
	}
}

func subscriptsAt(f *interp.Frame, m ir.AffineMap, point []int64) []int64 {
	subscripts, isDefined := m.Eval(point)
	if !isDefined {
		f.Faultf("has a subscript that overflows, or a divisor below one")
	}
	return subscripts
}

// Interpret implements [interp.Op].
func (op StructuredOp) Interpret(f *interp.Frame) {
	maps, inputs, operands := op.IndexingMaps(), op.inputCount(), make([]running, len(op.Operands()))
	for i := range operands {
		if i < inputs {
			operands[i] = readable(f, op.Operand(i))
		} else {
			operands[i] = writable(f, op.Operand(i))
		}
	}
	counters, elements := op.IndexOps(), make([]interp.Value, len(operands))
	for _, point := range ir.Points(op.runningSizes(f, maps, operands)) {
		for i, operand := range operands {
			if op.Reads(i) {
				elements[i] = operand.get(subscriptsAt(f, maps[i], point))
			}
		}
		for _, counter := range counters {
			f.Set(counter.Op, interp.Index(point[counter.Dim()]))
		}
		for i, element := range f.Run(op.Regions()[0], elements...) {
			operands[inputs+i].set(subscriptsAt(f, maps[inputs+i], point), element)
		}
	}
	setResults(f, op.Op, operands[inputs:]...)
}

// runningSizes returns the size of each loop. All the dimensions that its counter indexes must agree.
func (op StructuredOp) runningSizes(f *interp.Frame, maps []ir.AffineMap, operands []running) (sizes []int64) {
	for _, d := range op.loopDimensions(maps, true) {
		sizes = append(sizes, operands[d.Operand].shape[d.Index])
	}
	if len(sizes) > 0 && slices.Min(sizes) < 0 {
		f.Faultf("has an operand with a negative size")
	}
	for operand, m := range maps {
		for i, e := range m.Results.Items() {
			if size := operands[operand].shape[i]; e.Kind() == ir.AffineDim && size != sizes[e.Position()] && !slices.Contains(sizes, 0) {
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
