package linalg

import (
	"slices"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
)

// StructuredOp is linalg.generic, or any op that could be written as one. Its operands are its inputs, then
// its destinations. At each point of its loops, in row-major order, it reads the element of each operand
// that the operand's map picks, runs its body on those, and writes what that yields to the destinations.
// An input that is not an array is its own element.
//
// The arrays are all memrefs or all tensors. Giving an op on tensors memrefs for operands, and taking
// its results away, leaves a valid op.
type StructuredOp struct{ *ir.Op }

// AsStructured returns op as a [StructuredOp], if it is one. The op may be nil.
func AsStructured(op *ir.Op) (StructuredOp, bool) { return ir.Implementer[StructuredOp](op) }

func (op StructuredOp) kind() *kind { return &kinds[op.Def().ID()-GenericDef.ID()] }

func (op StructuredOp) inputCount() int {
	if op.kind().form == reduceForm {
		return len(op.Operands()) / 2
	}
	return len(op.OperandGroup(0))
}

// Inputs returns the operands that are only read.
func (op StructuredOp) Inputs() []ir.Use { return op.Operands()[:op.inputCount()] }

// Destinations implements [ir.DestinationStyle].
func (op StructuredOp) Destinations() []ir.Use { return op.Operands()[op.inputCount():] }

// OnTensors reports whether the op's arrays are tensors.
func (op StructuredOp) OnTensors() bool {
	return slices.ContainsFunc(op.Operands(), func(use ir.Use) bool { return ir.IsTensor(use.Value().Type()) })
}

// Body returns the block that has an argument for each operand, and yields an element for each destination.
func (op StructuredOp) Body() *ir.Block { return op.Regions()[0].Entry() }

// Reads reports whether the body uses the elements of an operand.
func (op StructuredOp) Reads(operand int) bool { return op.Body().Args()[operand].IsUsed() }

// Overwrites reports whether the op sets every element of a destination, given by its position among all
// the operands, and reads none. It may say no of an op that does.
func (op StructuredOp) Overwrites(operand int) bool {
	m := op.IndexingMaps()[operand]
	if op.Reads(operand) || !IsProjectedPermutation(m) {
		return false
	}
	for loop, size := range op.LoopSizes() {
		// Another loop that never runs would leave the destination as it was.
		if size <= 0 && !slices.Contains(m.Results.Items(), ir.DimExpr(loop)) {
			return false
		}
	}
	return true
}

// IndexingMaps returns, for each operand, the map from the loops' counters to its subscripts.
func (op StructuredOp) IndexingMaps() []ir.AffineMap {
	if op.Def().AttrIndex(mapsAttr.Name) < 0 || op.AttrAt(0) == nil {
		return op.impliedMaps()
	}
	items := op.AttrAt(0).(ir.ArrayAttr).Items()
	maps := make([]ir.AffineMap, len(items))
	for i, item := range items {
		maps[i] = item.(ir.AffineMap)
	}
	return maps
}

// Iterators returns the kind of each loop, from the outermost.
func (op StructuredOp) Iterators() []Iterator {
	switch op.kind().form {
	case genericForm:
		items := op.AttrAt(1).(ir.ArrayAttr).Items()
		loops := make([]Iterator, len(items))
		for i, item := range items {
			loops[i] = Iterator(item.(ir.EnumAttr).Value)
		}
		return loops
	case contractForm:
		return IteratorsOf(op.IndexingMaps())
	}
	return IteratorsOf(op.impliedMaps())
}

// Dimension is one dimension of an operand.
type Dimension struct{ Operand, Index int }

// LoopDimensions returns, for each loop, a dimension that its counter indexes, and whose size is thus
// the number of its runs. That is the first with a static size, or else the first.
func (op StructuredOp) LoopDimensions() []Dimension {
	return op.loopDimensions(op.IndexingMaps(), true)
}

// loopDimensions gives a loop that indexes no dimension the operand -1.
func (op StructuredOp) loopDimensions(maps []ir.AffineMap, preferStatic bool) []Dimension {
	found := slices.Repeat([]Dimension{{Operand: -1}}, maps[0].Dims)
	for operand, m := range maps {
		for index, e := range m.Results.Items() {
			if e.Kind() != ir.AffineDim {
				continue
			}
			best, d := &found[e.Position()], Dimension{operand, index}
			if best.Operand < 0 || preferStatic && op.size(*best) == ir.Dynamic && op.size(d) != ir.Dynamic {
				*best = d
			}
		}
	}
	return found
}

// LoopSizes returns how often each loop runs, or [ir.Dynamic].
func (op StructuredOp) LoopSizes() []int64 { return op.sizes(op.LoopDimensions()) }

func (op StructuredOp) sizes(dimensions []Dimension) []int64 {
	sizes := make([]int64, len(dimensions))
	for i, d := range dimensions {
		sizes[i] = op.size(d)
	}
	return sizes
}

func (op StructuredOp) size(d Dimension) int64 { return shapeOf(op.Operand(d.Operand))[d.Index] }

// Generalize turns the op into a linalg.generic, in place.
func (op StructuredOp) Generalize() {
	if op.Def() == GenericDef {
		return
	}
	maps, loops, inputs := op.IndexingMaps(), op.Iterators(), op.inputCount()
	op.Become(GenericDef)
	op.SetAttr(memoizedMaps, nil)
	op.setInputCount(inputs)
	op.SetLoops(maps, loops)
}

// memoizedMaps is a cache that MLIR leaves on named ops, and shows in the generic form.
const memoizedMaps = "linalg.memoized_indexing_maps"

func (op StructuredOp) setInputCount(inputs int) {
	if op.kind().form < mapForm {
		op.SetOperandGroups(int32(inputs), int32(len(op.Operands())-inputs))
	}
}

// SetLoops changes the maps and the iterators of a linalg.generic.
func (op StructuredOp) SetLoops(maps []ir.AffineMap, loops []Iterator) {
	op.SetAttrAt(0, mapArray(maps))
	op.SetAttrAt(1, arrayOf(loops, func(loop Iterator) ir.Attribute { return iterators.Attr(uint32(loop)) }))
}

func mapArray(maps []ir.AffineMap) ir.ArrayAttr {
	return arrayOf(maps, func(m ir.AffineMap) ir.Attribute { return m })
}

func arrayOf[T any](items []T, attr func(T) ir.Attribute) ir.ArrayAttr {
	return ir.ArrayAttrOf(lists.Map(items, attr)...)
}

// listedDimensions returns the one attribute of a reduce, a transpose or a broadcast.
func (op StructuredOp) listedDimensions() []int64 { return op.AttrAt(0).(ir.DenseArrayAttr).Items() }

// shapeOf returns the sizes of an array. Anything else, a vector too, is one element.
func shapeOf(v *ir.Value) []int64 {
	switch t := v.Type().(type) {
	case ir.TensorType:
		return t.Shape.Items()
	case ir.MemRefType:
		return t.Shape.Items()
	}
	return nil
}

func elementOf(v *ir.Value) ir.Type {
	if isArray(v.Type()) {
		return ir.ElementOf(v.Type())
	}
	return v.Type()
}

// IsAffineSymbol implements the Symbol of package affine: a counter is fixed while the body runs.
func (IndexOp) IsAffineSymbol() {}

// IndexOps returns the ops of the body that ask for a loop's counter.
func (op StructuredOp) IndexOps() (found []IndexOp) {
	for inner := range op.Body().Ops() {
		if index, ok := ir.Is[IndexOp](inner); ok {
			found = append(found, index)
		}
	}
	return found
}

// BodyEffects reports whether the body itself, besides the op, may read memory, and whether it may do more than that.
func (op StructuredOp) BodyEffects() (reads, writes bool) {
	op.Regions()[0].Walk(func(inner *ir.Op) {
		switch {
		case inner.IsMemoryEffectFree(), inner.Has(ir.Terminator), inner.Def() == IndexDef:
		case !inner.IsRemovable():
			reads, writes = true, true
		case len(inner.Regions()) == 0:
			reads = true
		}
	})
	return reads, writes
}
