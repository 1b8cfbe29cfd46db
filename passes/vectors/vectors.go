// Package vectors lowers the vector dialect to ops on rows, which are vectors of one dimension.
//
// A vector of any other rank is taken apart into its rows, and each op on it becomes ops on them, in
// one sweep. It is put together again only for an op that needs it whole, such as a call or a branch.
// [IsCore] tells the ops that are left. Results have the bits that MLIR's default lowering gives.
package vectors

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/dialects/ub"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// Lower leaves only [IsCore] ops of the vector dialect, and elementwise ops only on rows.
// Arrays must be memrefs by then. It makes loops and conditions, in the scf dialect.
var Lower = pass("lower-vector-to-rows", "lower the vector dialect to a few ops on vectors of one dimension", func(*ir.Op) bool { return true })

// The parts of [Lower] that MLIR has names for.
var (
	lowerMask = passes.BodyPass("lower-vector-mask", "give the mask of a vector.mask to the transfer or gather in it", func(_ *struct{}, body *ir.Region) {
		body.Walk(func(op *ir.Op) { unmask(op) })
	}).Creating(vector.Dialect, arith.Dialect)

	lowerMultiReduction = pass("lower-vector-multi-reduction", "lower vector.multi_reduction to ops on rows", func(op *ir.Op) bool {
		return op.Def() == vector.MultiReductionDef
	}).Ignoring("lowering-strategy=inner-parallel|inner-reduction")

	toSCF = pass("convert-vector-to-scf", "lower transfers and the printing of vectors to loops and ops on rows", func(op *ir.Op) bool {
		transfer, ok := op.Typed().(vector.AnyTransfer)
		return op.Def() == vector.PrintDef || ok && ir.IsMemRef(transfer.Transfer().Base.Type())
	}).Ignoring("full-unroll", "lower-scalable", "lower-tensors=false|0", "target-rank")
)

// Named returns the passes that a pipeline can name.
func Named() []*passes.Pass { return []*passes.Pass{Lower, lowerMask, lowerMultiReduction, toSCF} }

func pass(name, summary string, selects func(*ir.Op) bool) *passes.Pass {
	return &passes.Pass{
		Name: name, Summary: summary,
		Creates: []*ir.Dialect{vector.Dialect, arith.Dialect, math.Dialect, memref.Dialect, scf.Dialect, ub.Dialect},
		New:     func() passes.Runner { return (&lowerer{selects: selects, mayBranch: true}).run },
	}
}

// Unroller returns [Lower] for the ops of some dialects, for use when control flow may be lowered
// already. It makes no op of scf unless there is no other way, as to print a vector.
func Unroller(dialects ...*ir.Dialect) passes.Runner {
	return (&lowerer{selects: func(op *ir.Op) bool { return slices.Contains(dialects, op.Def().Dialect()) }}).run
}

// IsCore reports whether an op of the vector dialect is one that [Lower] leaves. Each is about one
// instruction of LLVM's. Only an [IsSeam] has a vector that is not a row.
func IsCore(op *ir.Op) bool { return IsSeam(op) || isOnRows(op) }

// IsSeam reports whether an op moves one row into or out of a vector of another rank.
func IsSeam(op *ir.Op) bool {
	var whole, row *ir.Value
	var position []int64
	switch op := op.Typed().(type) {
	case vector.ExtractOp:
		whole, row, position = op.Source(), op.Result(), op.StaticPosition()
	case vector.InsertOp:
		whole, row, position = op.Dest(), op.ValueToStore(), op.StaticPosition()
	case vector.ShapeCastOp:
		from, to := op.Source().Type(), op.Result().Type()
		return len(vector.ShapeOf(op.Source()))+len(vector.ShapeOf(op.Result())) == 1 && !isScalable(from) && !isScalable(to)
	default:
		return false
	}
	return isRow(row.Type()) && len(position) > 0 && slices.Min(position) >= 0 && !isScalable(whole.Type())
}

func isOnRows(op *ir.Op) bool {
	if hasType(op, isBeyondRows) {
		return false
	}
	switch op := op.Typed().(type) {
	case vector.FromElementsOp, vector.BitcastOp, vector.FMAOp, vector.TypeCastOp, vector.GatherOp, vector.ScatterOp, vector.ExpandLoadOp, vector.CompressStoreOp:
		return true
	case vector.ReductionOp:
		return vector.MaskAround(op.Op) == nil
	case vector.ExtractOp:
		return len(op.StaticPosition()) == 1 && op.StaticPosition()[0] != vector.PoisonIndex && !isRow(op.Result().Type())
	case vector.InsertOp:
		return len(op.StaticPosition()) == 1 && op.StaticPosition()[0] != vector.PoisonIndex && !isRow(op.ValueToStore().Type())
	case vector.BroadcastOp:
		return !isRow(op.Source().Type())
	case vector.ShuffleOp:
		return op.V1().Type() == op.V2().Type()
	case vector.PrintOp:
		return !isRow(op.Source().Type())
	case vector.Access:
		_, isTransfer := op.(vector.AnyTransfer)
		return !isTransfer && hasRows(op.Base().Type().(ir.MemRefType))
	}
	return false
}

// isBeyondRows reports whether a type is a tensor, or a vector that is not a row within the limit.
func isBeyondRows(t ir.Type) bool {
	if v, ok := t.(ir.VectorType); ok {
		return !isRow(t) || v.Shape.Items()[0] > maxElements
	}
	return ir.IsA[ir.TensorType](t)
}

func isRow(t ir.Type) bool {
	v, ok := t.(ir.VectorType)
	return ok && v.Shape.Len() == 1 && v.Scalable.Len() == 0
}

func isScalable(t ir.Type) bool {
	v, ok := t.(ir.VectorType)
	return ok && v.Scalable.Len() > 0
}

// hasType reports whether the type of some operand or result passes a test.
func hasType(op *ir.Op, test func(ir.Type) bool) bool {
	return slices.ContainsFunc(op.Operands(), func(use ir.Use) bool { return test(use.Value().Type()) }) ||
		slices.ContainsFunc(op.Results(), func(v *ir.Value) bool { return test(v.Type()) })
}
