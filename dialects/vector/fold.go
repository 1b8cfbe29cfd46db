package vector

import (
	"slices"
	"strings"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
)

// constantLanes returns a function that gives each lane of a constant vector or scalar, or nil if v is not one.
func constantLanes(v *ir.Value) func(lane int64) ir.Attribute {
	switch a := v.Constant().(type) {
	case ir.IntegerAttr, ir.FloatAttr:
		if a.(ir.TypedAttr).Type() == v.Type() {
			return func(int64) ir.Attribute { return a }
		}
	case ir.DenseAttr:
		if a.Type() == v.Type() {
			return a.At
		}
	}
	return nil
}

// hasSign reports whether t is an integer type that is not signless, and so cannot be that of a scalar constant.
func hasSign(t ir.Type) bool { return ir.IsInteger(t) && !ir.IsA[ir.IntegerType](t) }

// foldToSplat folds an op to a number in each lane.
func foldToSplat(op *ir.Op, number ir.Attribute) ir.Folded {
	if t, ok := op.Result().Type().(ir.VectorType); ok {
		number = ir.DenseOf(t, number)
	}
	return ir.Folded{Constant: number}
}

// foldToLanes folds an op to the numbers that a function gives, unless there are too many.
func foldToLanes(op *ir.Op, number func(lane int64, point []int64) ir.Attribute) ir.Folded {
	t, ok := op.Result().Type().(ir.VectorType)
	if !ok {
		return ir.Folded{Constant: number(0, nil)}
	}
	if count := laneCount(t); !isFixed(t) || count < 0 || count > ir.MaxFoldedElements {
		return ir.Folded{}
	}
	var numbers []ir.Attribute
	for lane, point := range ir.Points(t.Shape.Items()) {
		numbers = append(numbers, number(lane, point))
	}
	return ir.Folded{Constant: ir.DenseOf(t, numbers...)}
}

// foldRearranged folds a [rearranger] of constants.
func foldRearranged(op *ir.Op) ir.Folded {
	var operands []func(int64) ir.Attribute
	splat := op.Operand(0).SplatConstant()
	for i := range op.Operands() {
		if operands = append(operands, constantLanes(op.Operand(i))); operands[i] == nil {
			return ir.Folded{}
		}
		if op.Operand(i).SplatConstant() != splat {
			splat = nil
		}
	}
	if splat != nil {
		return foldToSplat(op, splat)
	}
	origin := op.Typed().(rearranger).origins()
	return foldToLanes(op, func(_ int64, point []int64) ir.Attribute {
		operand, lane := origin(point)
		return operands[operand](max(lane, 0)) // Any value may stand for poison.
	})
}

// foldUnchanged is foldRearranged for an op that does nothing if its first operand has the type of its result.
func foldUnchanged(op *ir.Op) ir.Folded {
	if op.Operand(0).Type() == op.Result().Type() {
		return ir.Folded{Value: op.Operand(0)}
	}
	return foldRearranged(op)
}

// Fold implements [ir.Folder].
func (op BroadcastOp) Fold() ir.Folded { return foldUnchanged(op.Op) }

// Fold implements [ir.Folder].
func (op ShapeCastOp) Fold() ir.Folded { return foldUnchanged(op.Op) }

// Fold implements [ir.Folder].
func (op InsertStridedSliceOp) Fold() ir.Folded { return foldUnchanged(op.Op) }

// Fold implements [ir.Folder].
func (op InterleaveOp) Fold() ir.Folded { return foldRearranged(op.Op) }

// Fold implements [ir.Folder]. It also finds a slice that was just inserted.
func (op ExtractStridedSliceOp) Fold() ir.Folded {
	if insert, ok := ir.DefinedBy[InsertStridedSliceOp](op.Source()); ok &&
		insert.ValueToStore().Type() == op.Result().Type() && slices.Equal(insert.Origin(), op.Origin()) {
		return ir.Folded{Value: insert.ValueToStore()}
	}
	return foldUnchanged(op.Op)
}

// Fold implements [ir.Folder].
func (op TransposeOp) Fold() ir.Folded {
	if slices.IsSorted(op.Permutation()) {
		return ir.Folded{Value: op.Vector()}
	}
	return foldRearranged(op.Op)
}

// Fold implements [ir.Folder]. It also sees a mask that picks one operand whole.
func (op ShuffleOp) Fold() ir.Folded {
	for i, first := range [...]int64{0, leadingSize(op.V1())} {
		isWhole := op.Operand(i).Type() == op.Result().Type()
		for j, index := range op.Mask() {
			isWhole = isWhole && (index == first+int64(j) || index == PoisonIndex)
		}
		if isWhole {
			return ir.Folded{Value: op.Operand(i)}
		}
	}
	return foldRearranged(op.Op)
}

// Fold implements [ir.Folder]. It also undoes a [ToElementsOp].
func (op FromElementsOp) Fold() ir.Folded {
	if whole, ok := ir.DefinedBy[ToElementsOp](op.Operand(0)); ok &&
		whole.Source().Type() == op.Result().Type() && ir.UsesExactly(op.Elements(), whole.Results()) {
		return ir.Folded{Value: whole.Source()}
	}
	return foldRearranged(op.Op)
}

// Fold implements [ir.Folder]: a cast to the same type, or of a constant whose lanes are whole bytes.
func (op BitcastOp) Fold() ir.Folded {
	from, to := TypeOf(op.Source()), TypeOf(op.Result())
	dense, isDense := op.Source().Constant().(ir.DenseAttr)
	isBytes := func(t ir.VectorType) bool {
		return isFixed(t) && ir.BitWidth(t.Elem) > 0 && ir.BitWidth(t.Elem)%8 == 0 && laneCount(t) > 0 && laneCount(t) <= ir.MaxFoldedElements
	}
	if from == to || !isDense || !isBytes(from) || !isBytes(to) {
		return ir.FoldIf(from == to, op.Source())
	}
	data := dense.Bytes()
	if dense.IsSplat() {
		data = strings.Repeat(data, int(dense.Len()))
	}
	return ir.Folded{Constant: ir.DenseOfBytes(to, data)}
}

// Fold implements [ir.Folder].
func (op StepOp) Fold() ir.Folded {
	return foldToLanes(op.Op, func(lane int64, _ []int64) ir.Attribute { return ir.IntegerAttrOf(ir.Index, lane) })
}

func foldMask(op *ir.Op, bounds []int64) ir.Folded {
	switch t := TypeOf(op.Result()); {
	case slices.Min(bounds) <= 0:
		return foldToSplat(op, ir.BoolAttrOf(false))
	case isFixed(t) && isBelow(lists.Map(t.Shape.Items(), func(size int64) int64 { return size - 1 }), bounds):
		return foldToSplat(op, ir.BoolAttrOf(true))
	}
	return foldToLanes(op, func(_ int64, point []int64) ir.Attribute { return ir.BoolAttrOf(isBelow(point, bounds)) })
}

// Fold implements [ir.Folder].
func (op ConstantMaskOp) Fold() ir.Folded { return foldMask(op.Op, op.MaskDimSizes()) }

// Fold implements [ir.Folder]: bounds that are all constants, or one that leaves nothing.
func (op CreateMaskOp) Fold() ir.Folded {
	var bounds []int64
	for _, v := range ir.ValuesOf(op.Bounds()) {
		if bound, ok := v.IntConstant(); ok {
			bounds = append(bounds, bound.Signed())
		}
	}
	if len(bounds) == len(op.Bounds()) || len(bounds) > 0 && slices.Min(bounds) <= 0 {
		return foldMask(op.Op, bounds)
	}
	return ir.Folded{}
}

// maxInsertions bounds the search for what was put at a position, so that long chains do not take quadratic time.
const maxInsertions = 64

// areApart reports whether two positions are known to have no lane in common.
func areApart(a, b []int64) bool {
	for i := range min(len(a), len(b)) {
		if a[i] >= 0 && b[i] >= 0 && a[i] != b[i] {
			return true
		}
	}
	return false
}

// lastChange returns the latest vector, of a chain of insertions, in which a position may have been changed.
func lastChange(v *ir.Value, position []int64) *ir.Value {
	for range maxInsertions {
		insert, ok := ir.DefinedBy[InsertOp](v)
		if !ok || !areApart(insert.StaticPosition(), position) {
			break
		}
		v = insert.Dest()
	}
	return v
}

// Fold implements [ir.Folder]: the whole vector, what was inserted at the same position, or a part of a constant.
func (op ExtractOp) Fold() ir.Folded {
	source, t := lastChange(op.Source(), op.StaticPosition()), op.Result().Type()
	if len(op.StaticPosition()) == 0 && source.Type() == t {
		return ir.Folded{Value: source}
	}
	if insert, ok := ir.DefinedBy[InsertOp](source); ok && slices.Equal(insert.Position(), op.Position()) {
		return ir.FoldIf(insert.ValueToStore().Type() == t, insert.ValueToStore())
	}
	lanes := constantLanes(source)
	if lanes == nil || hasSign(t) {
		return ir.Folded{}
	}
	if splat := source.SplatConstant(); splat != nil {
		return foldToSplat(op.Op, splat)
	}
	if first, _, ok := span(ShapeOf(source), op.Position()); ok {
		return foldToLanes(op.Op, func(lane int64, _ []int64) ir.Attribute { return lanes(first + lane) })
	}
	return ir.Folded{}
}

// Fold implements [ir.Folder]: the whole vector, what was there already, or a constant put in a constant.
func (op InsertOp) Fold() ir.Folded {
	value := op.ValueToStore()
	if value.Type() == op.Result().Type() {
		return ir.Folded{Value: value}
	}
	if extract, ok := ir.DefinedBy[ExtractOp](value); ok && extract.Source() == op.Dest() && slices.Equal(extract.Position(), op.Position()) {
		return ir.Folded{Value: op.Dest()}
	}
	part, whole := constantLanes(value), constantLanes(op.Dest())
	if part == nil || whole == nil {
		return ir.Folded{}
	}
	if splat := value.SplatConstant(); splat != nil && splat == op.Dest().SplatConstant() {
		return ir.Folded{Value: op.Dest()}
	}
	first, end, ok := span(ShapeOf(op.Dest()), op.Position())
	if !ok {
		return ir.Folded{}
	}
	return foldToLanes(op.Op, func(lane int64, _ []int64) ir.Attribute {
		if lane >= first && lane < end {
			return part(lane - first)
		}
		return whole(lane)
	})
}

// isAll reports whether a mask is a constant with the same value in every lane.
func isAll(mask *ir.Value, value bool) bool {
	return mask != nil && mask.SplatConstant() == ir.BoolAttrOf(value)
}

// Fold implements [ir.Folder].
func (op MaskedLoadOp) Fold() ir.Folded { return ir.FoldIf(isAll(op.Mask(), false), op.PassThru()) }

// Fold implements [ir.Folder].
func (op ExpandLoadOp) Fold() ir.Folded { return ir.FoldIf(isAll(op.Mask(), false), op.PassThru()) }

// Fold implements [ir.Folder].
func (op GatherOp) Fold() ir.Folded { return ir.FoldIf(isAll(op.Mask(), false), op.PassThru()) }

// Fold implements [ir.Folder]: what was just written to the same part of a tensor.
func (op TransferReadOp) Fold() ir.Folded {
	write, ok := ir.DefinedBy[TransferWriteOp](op.Base())
	if !ok || write.VectorType() != op.VectorType() || op.Mask() != nil || write.Mask() != nil {
		return ir.Folded{}
	}
	from, to := op.Transfer(), write.Transfer()
	sameIndex := func(a, b *ir.Value) bool { return memref.ExtentOf(a) == memref.ExtentOf(b) }
	return ir.FoldIf((from.IsInBounds() || to.IsInBounds()) && slices.Equal(from.Dims, to.Dims) && slices.EqualFunc(from.Indices, to.Indices, sameIndex),
		write.ValueToStore())
}
