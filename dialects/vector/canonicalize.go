package vector

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
	"github.com/ksc/ksc/ir/rewrite"
)

// Patterns implements [rewrite.Canonicalizer].
func (ExtractOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.NewPattern("constant-position", extractAtConstants),
		rewrite.NewPattern("extract-of-extract", extractOfExtract),
		rewrite.NewPattern("extract-of-insert", extractOfInsert),
		rewrite.NewPattern("extract-of-broadcast", extractOfBroadcast),
		rewrite.NewPattern("extract-at-origin", extractAtOrigin),
	}
}

// Patterns implements [rewrite.Canonicalizer].
func (InsertOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.NewPattern("constant-position", insertAtConstants),
		rewrite.NewPattern("insert-over-insert", insertOverInsert),
	}
}

// Patterns implements [rewrite.Canonicalizer].
func (BroadcastOp) Patterns() []rewrite.Pattern { return []rewrite.Pattern{castOnce[BroadcastOp]()} }

// Patterns implements [rewrite.Canonicalizer].
func (BitcastOp) Patterns() []rewrite.Pattern { return []rewrite.Pattern{castOnce[BitcastOp]()} }

// Patterns implements [rewrite.Canonicalizer].
func (ShapeCastOp) Patterns() []rewrite.Pattern {
	return keepSplat[ShapeCastOp](castOnce[ShapeCastOp]())
}

// Patterns implements [rewrite.Canonicalizer].
func (TransposeOp) Patterns() []rewrite.Pattern {
	return keepSplat[TransposeOp](rewrite.NewPattern("transpose-once", transposeOnce))
}

// Patterns implements [rewrite.Canonicalizer].
func (ExtractStridedSliceOp) Patterns() []rewrite.Pattern {
	return keepSplat[ExtractStridedSliceOp](rewrite.NewPattern("slice-once", sliceOnce))
}

// Patterns implements [rewrite.Canonicalizer].
func (InsertStridedSliceOp) Patterns() []rewrite.Pattern { return keepSplat[InsertStridedSliceOp]() }

// Patterns implements [rewrite.Canonicalizer].
func (ShuffleOp) Patterns() []rewrite.Pattern { return keepSplat[ShuffleOp]() }

// Patterns implements [rewrite.Canonicalizer].
func (InterleaveOp) Patterns() []rewrite.Pattern { return keepSplat[InterleaveOp]() }

// Patterns implements [rewrite.Canonicalizer].
func (FromElementsOp) Patterns() []rewrite.Pattern { return keepSplat[FromElementsOp]() }

// Patterns implements [rewrite.Canonicalizer].
func (ToElementsOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.NewPattern("known-elements", knownElements)}
}

// castOnce is for an op of which two in a row do what the second would alone.
func castOnce[T ir.Wrapper]() rewrite.Pattern {
	return rewrite.SharedPattern[T]("cast-once", func(r *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		if inner := op.Operand(0).Op(); inner != nil && inner.Def() == op.Def() {
			return r.SetOperand(op, 0, inner.Operand(0))
		}
		return rewrite.Decline("its operand does not come from a like op")
	})
}

// splatOf returns the scalar that v is, or is a broadcast of, or nil.
func splatOf(v *ir.Value) *ir.Value {
	if broadcast, ok := ir.DefinedBy[BroadcastOp](v); ok {
		v = broadcast.Source()
	}
	if ir.IsA[ir.VectorType](v.Type()) {
		return nil
	}
	return v
}

// keepSplat returns the patterns of a [rearranger]: some of its own, and that one scalar, however arranged, is a broadcast.
func keepSplat[T ir.Wrapper](own ...rewrite.Pattern) []rewrite.Pattern {
	return append(own, rewrite.SharedPattern[T]("keep-splat", func(r *rewrite.Rewriter, op *ir.Op) rewrite.Result {
		scalar := splatOf(op.Operand(0))
		if scalar == nil || slices.ContainsFunc(op.Operands(), func(use ir.Use) bool { return splatOf(use.Value()) != scalar }) {
			return rewrite.Decline("its lanes are not all one scalar")
		}
		return r.Replace(op, Broadcast(&r.Builder, op.Result().Type(), scalar))
	}))
}

func transposeOnce(r *rewrite.Rewriter, op TransposeOp) rewrite.Result {
	inner, ok := ir.DefinedBy[TransposeOp](op.Vector())
	if !ok {
		return rewrite.Decline("its operand is not a transpose")
	}
	return r.Replace(op.Op, Transpose(&r.Builder, inner.Vector(), lists.Pick(inner.Permutation(), op.Permutation())...))
}

func sliceOnce(r *rewrite.Rewriter, op ExtractStridedSliceOp) rewrite.Result {
	inner, ok := ir.DefinedBy[ExtractStridedSliceOp](op.Source())
	if !ok {
		return rewrite.Decline("its operand is not a slice")
	}
	origin := op.Origin()
	for i, offset := range inner.Origin() {
		origin[i] += offset
	}
	return r.Replace(op.Op, ExtractStridedSlice(&r.Builder, inner.Source(), origin, ShapeOf(op.Result())))
}

func knownElements(r *rewrite.Rewriter, op ToElementsOp) rewrite.Result {
	if parts, ok := ir.DefinedBy[FromElementsOp](op.Source()); ok {
		return r.Replace(op.Op, ir.ValuesOf(parts.Elements())...)
	}
	if scalar := splatOf(op.Source()); scalar != nil {
		return r.Replace(op.Op, slices.Repeat([]*ir.Value{scalar}, len(op.Results()))...)
	}
	lanes := constantLanes(op.Source())
	if lanes == nil || hasSign(op.Result().Type()) {
		return rewrite.Decline("its lanes are not known")
	}
	return r.Replace(op.Op, lists.Map(op.Results(), func(v *ir.Value) *ir.Value {
		return arith.Constant(&r.Builder, lanes(int64(v.Index())).(ir.TypedAttr))
	})...)
}

// hasConstantIndex reports whether some operand of a position could be written as a number. In a scalable vector it might be too large.
func hasConstantIndex(t ir.VectorType, static []int64, position []memref.Extent) bool {
	return isFixed(t) && !slices.EqualFunc(static, position, func(n int64, e memref.Extent) bool { return n == e.Static })
}

// replaceByPart replaces an extract with another, if that has the same type. It need not: see [ExtractOp.Verify].
func replaceByPart(r *rewrite.Rewriter, op ExtractOp, source *ir.Value, position []memref.Extent) rewrite.Result {
	if t := TypeOf(source); !isFixed(t) || len(position) > t.Shape.Len() || partType(t, len(position)) != op.Result().Type() {
		return rewrite.Decline("the vector is scalable, or one lane stands for a scalar")
	}
	return r.Replace(op.Op, ExtractAt(&r.Builder, source, position...))
}

func extractAtConstants(r *rewrite.Rewriter, op ExtractOp) rewrite.Result {
	if len(op.DynamicPosition()) == 0 || !hasConstantIndex(TypeOf(op.Source()), op.StaticPosition(), op.Position()) {
		return rewrite.Decline("no operand of its position is a constant")
	}
	return replaceByPart(r, op, op.Source(), op.Position())
}

func insertAtConstants(r *rewrite.Rewriter, op InsertOp) rewrite.Result {
	if len(op.DynamicPosition()) == 0 || !hasConstantIndex(TypeOf(op.Dest()), op.StaticPosition(), op.Position()) {
		return rewrite.Decline("no operand of its position is a constant")
	}
	return r.Replace(op.Op, InsertAt(&r.Builder, op.ValueToStore(), op.Dest(), op.Position()...))
}

func insertOverInsert(r *rewrite.Rewriter, op InsertOp) rewrite.Result {
	inner, ok := ir.DefinedBy[InsertOp](op.Dest())
	if !ok || !slices.Equal(inner.StaticPosition(), op.StaticPosition()) || !slices.Equal(inner.Position(), op.Position()) {
		return rewrite.Decline("it does not overwrite what was just inserted")
	}
	return r.SetOperand(op.Op, 1, inner.Dest())
}

// A row that is picked at run time stays on its own, as that is far cheaper to do once.
func extractOfExtract(r *rewrite.Rewriter, op ExtractOp) rewrite.Result {
	inner, ok := ir.DefinedBy[ExtractOp](op.Source())
	if !ok || len(inner.DynamicPosition()) > 0 {
		return rewrite.Decline("its operand is not extracted at a constant position")
	}
	return replaceByPart(r, op, inner.Source(), slices.Concat(inner.Position(), op.Position()))
}

func extractOfInsert(r *rewrite.Rewriter, op ExtractOp) rewrite.Result {
	source := lastChange(op.Source(), op.StaticPosition())
	if insert, ok := ir.DefinedBy[InsertOp](source); ok {
		if written, wanted := insert.Position(), op.Position(); len(written) < len(wanted) && slices.Equal(written, wanted[:len(written)]) {
			return replaceByPart(r, op, insert.ValueToStore(), wanted[len(written):])
		}
	}
	if _, isTooFar := ir.DefinedBy[InsertOp](source); source == op.Source() || isTooFar {
		return rewrite.Decline("it cannot see past the insertions")
	}
	return r.SetOperand(op.Op, 0, source)
}

// A part of a broadcast is a broadcast of a part, in which what was stretched has index 0.
func extractOfBroadcast(r *rewrite.Rewriter, op ExtractOp) rewrite.Result {
	broadcast, ok := ir.DefinedBy[BroadcastOp](op.Source())
	if !ok || !isFixed(TypeOf(op.Source())) || partType(TypeOf(op.Source()), len(op.StaticPosition())) != op.Result().Type() {
		return rewrite.Decline("its operand is not a broadcast of a fixed size")
	}
	part, shape := broadcast.Source(), ShapeOf(broadcast.Source())
	if ir.IsA[ir.VectorType](part.Type()) {
		position := op.Position()
		position = position[min(len(ShapeOf(op.Source()))-len(shape), len(position)):]
		for i := range position {
			if shape[i] == 1 {
				position[i] = memref.Known(0)
			}
		}
		part = ExtractAt(&r.Builder, part, position...)
	}
	if ir.IsA[ir.VectorType](op.Result().Type()) {
		part = Broadcast(&r.Builder, op.Result().Type(), part)
	}
	return r.Replace(op.Op, part)
}

// A scalar can be taken from where it was before it was rearranged.
func extractAtOrigin(r *rewrite.Rewriter, op ExtractOp) rewrite.Result {
	point, t := op.StaticPosition(), TypeOf(op.Source())
	source, ok := ir.Implementer[rearranger](op.Source().Op())
	if !ok || !isFixed(t) || op.Result().Type() != t.Elem || len(point) != t.Shape.Len() || slices.ContainsFunc(point, func(i int64) bool { return i < 0 }) {
		return rewrite.Decline("it does not take a known lane of a rearranged vector")
	}
	operand, lane := source.origins()(point)
	origin := op.Source().Op().Operand(operand)
	switch {
	case lane == PoisonIndex:
		return rewrite.Decline("that lane is poison")
	case origin.Type() == t.Elem:
		return r.Replace(op.Op, origin)
	}
	position := make([]memref.Extent, len(ShapeOf(origin)))
	for i, size := range slices.Backward(ShapeOf(origin)) {
		position[i], lane = memref.Known(lane%size), lane/size
	}
	return replaceByPart(r, op, origin, position)
}
