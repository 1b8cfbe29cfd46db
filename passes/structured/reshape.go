package structured

import (
	"slices"

	"github.com/ksc/ksc/dialects/linalg"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/tensor"
	"github.com/ksc/ksc/ir"
)

// passReshape removes a reshape that is all that stands between a producer and its reader, by
// giving the one that has fewer loops more of them. It returns the producer as it then is.
func (f *fuser) passReshape(producer linalg.StructuredOp) linalg.StructuredOp {
	use := producer.Result().OnlyUse()
	if use == nil || !isReshape(use.Op()) {
		return producer
	}
	reshape := use.Op()
	if use = reshape.Result().OnlyUse(); use == nil {
		return producer
	}
	consumer, ok := f.neighbour(producer, use.Op())
	if !ok || !readsOnce(consumer, consumer.IndexingMaps()[use.Index()]) {
		return producer
	}
	if collapse, ok := ir.Is[tensor.CollapseShapeOp](reshape); ok {
		if expanded, lengths, ok := f.expand(consumer, use.Index(), collapse.Src(), collapse.Reassociation()); ok {
			b := ir.BuilderAfter(expanded.Op)
			for i, result := range expanded.Results() {
				if result.Type() != consumer.Results()[i].Type() {
					result = tensor.Collapse(b, result, lengths[len(consumer.Inputs())+i]...)
				}
				consumer.Results()[i].ReplaceUses(result)
			}
			consumer.Erase()
			reshape.Erase()
		}
		return producer
	}
	expanded, _, ok := f.expand(producer, len(producer.Inputs()), reshape.Result(), tensor.ExpandShapeOp{Op: reshape}.Reassociation())
	if !ok {
		return producer
	}
	reshape.ReplaceWith(expanded.Result())
	producer.Erase()
	return expanded
}

func isReshape(op *ir.Op) bool {
	return op.Def() == tensor.ExpandShapeDef || op.Def() == tensor.CollapseShapeDef
}

// expand builds an op that does what another does, in the same order, with one operand in the finer shape of a model.
// It also returns, for each dimension of each operand, how many that has become.
func (f *fuser) expand(op linalg.StructuredOp, position int, model *ir.Value, groups ir.ArrayAttr) (_ linalg.StructuredOp, lengths [][]int, ok bool) {
	operands, fine := operandsOf(op), model.Type().(ir.TensorType).Shape.Items()
	if !areProjections(mapsOf(operands)) || len(op.IndexOps()) > 0 || groups.Len() == 0 || groups.Len() == len(fine) || !isPlain(model.Type()) ||
		slices.ContainsFunc(operands, func(o operand) bool { return !isPlain(o.value.Type()) }) {
		return op, nil, false
	}
	var parts [][]int64 // The sizes of the loops that each loop becomes.
	for _, size := range op.LoopSizes() {
		parts = append(parts, []int64{size})
	}
	for i, group := range groups.Items() {
		n := group.(ir.ArrayAttr).Len()
		parts[operands[position].picks.Results.Items()[i].Position()], fine = fine[:n], fine[n:]
	}
	var loops []linalg.Iterator
	first := make([]int, len(parts))
	for i, kind := range op.Iterators() {
		first[i], loops = len(loops), append(loops, slices.Repeat([]linalg.Iterator{kind}, len(parts[i]))...)
	}

	b := ir.BuilderBefore(op.Op)
	lengths = make([][]int, len(operands))
	for i, o := range operands {
		var subscripts []ir.AffineExpr
		var shape []int64
		for _, e := range o.picks.Results.Items() {
			sizes := parts[e.Position()]
			for j := range sizes {
				subscripts = append(subscripts, ir.DimExpr(first[e.Position()]+j))
			}
			shape, lengths[i] = append(shape, sizes...), append(lengths[i], len(sizes))
		}
		operands[i] = operand{inShape(b, o.value, shape, lengths[i]), ir.AffineMapOf(len(loops), 0, subscripts...)}
	}
	expanded := genericOn(b, operands, len(op.Inputs()), loops, func(elements []*ir.Value) []*ir.Value { return moveBody(b, op, elements) })
	f.place(expanded.Op, f.stretchOf(op.Op))
	return expanded, lengths, true
}

// isPlain reports whether a type is a scalar, or a tensor with elements, static sizes and no encoding.
func isPlain(t ir.Type) bool {
	array, isArray := t.(ir.TensorType)
	return !isArray || array == ir.TensorOf(array.Elem, array.Shape.Items()...) && !slices.ContainsFunc(array.Shape.Items(), func(n int64) bool { return n <= 0 })
}

func inShape(b *ir.Builder, v *ir.Value, shape []int64, lengths []int) *ir.Value {
	if len(shape) == len(lengths) {
		return v
	}
	t := ir.TensorOf(ir.ElementOf(v.Type()), shape...)
	if collapse, ok := ir.DefinedBy[tensor.CollapseShapeOp](v); ok && collapse.Src().Type() == t {
		return collapse.Src()
	} else if _, ok := ir.DefinedBy[tensor.EmptyOp](v); ok {
		return tensor.Empty(b, t)
	}
	return tensor.Expand(b, v, memref.Extents(shape, nil), lengths...)
}
