package vectors

import (
	"slices"

	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
)

// copyOnto builds an op like another, with other operands and with the types of its results changed to match.
func copyOnto(b *ir.Builder, op *ir.Op, operands []*ir.Value, resultType func(ir.Type) ir.Type) *ir.Op {
	copied := b.Create(op.Def(), nil, operands...)
	for _, result := range op.Results() {
		copied.AddResult(resultType(result.Type()))
	}
	for i := range op.Def().Attrs {
		copied.SetAttrAt(i, op.AttrAt(i))
	}
	copied.SetDiscardableAttrs(op.DiscardableAttrs())
	return copied
}

// partsOf returns the operands of an op, with what part makes of each vector in its place.
func partsOf(op *ir.Op, part func(*ir.Value) *ir.Value) []*ir.Value {
	return lists.Map(ir.ValuesOf(op.Operands()), func(v *ir.Value) *ir.Value {
		if ir.IsA[ir.VectorType](v.Type()) {
			return part(v)
		}
		return v
	})
}

// rowByRow repeats an op for each row of its vectors. A pure one is not repeated on the same rows, as those of a splat are.
func (l *lowerer) rowByRow(op *ir.Op) {
	results := lists.Map(op.Results(), func(v *ir.Value) *grid { return newGrid(ir.ElementOf(v.Type()), shapeOf(v.Type())) })
	var previous []*ir.Value
	var copied *ir.Op
	for i := range product(outer(shapeOf(op.Operand(len(op.Operands()) - 1).Type()))) {
		operands := partsOf(op, func(v *ir.Value) *ir.Value { return l.row(l.grid(v), i) })
		if !op.Has(ir.NoMemoryEffect) || !slices.Equal(operands, previous) {
			copied = copyOnto(l.Builder, op, operands, func(t ir.Type) ir.Type { return ir.VectorOf(ir.ElementOf(t), last(shapeOf(t))) })
		}
		for j, g := range results {
			g.rows[i] = copied.Results()[j]
		}
		previous = operands
	}
	l.define(results...)
}

// asOneRow lowers an op for which the shape of its vectors means nothing.
func (l *lowerer) asOneRow(op *ir.Op) {
	shape := shapeOf(op.Operand(len(op.Operands()) - 1).Type())
	flat := []int64{product(shape)}
	operands := partsOf(op, func(v *ir.Value) *ir.Value { return l.row(l.reshape(l.grid(v), flat), 0) })
	copied := copyOnto(l.Builder, op, operands, func(t ir.Type) ir.Type { return ir.VectorOf(ir.ElementOf(t), flat...) })
	l.define(lists.Map(copied.Results(), func(row *ir.Value) *grid { return l.reshape(l.grid(row), shape) })...)
}

// LaneByLane builds an elementwise op with one result once for each element of its vectors, and returns the vector of the results.
func LaneByLane(b *ir.Builder, op *ir.Op) (*ir.Value, error) {
	if err := checkTypes(op); err != nil {
		return nil, err
	}
	var elements []*ir.Value
	for _, point := range ir.Points(vector.ShapeOf(op.Result())) {
		operands := partsOf(op, func(v *ir.Value) *ir.Value { return vector.Extract(b, v, point...) })
		elements = append(elements, copyOnto(b, op, operands, ir.ElementOf).Result())
	}
	return vector.FromElements(b, op.Result().Type(), elements...), nil
}
