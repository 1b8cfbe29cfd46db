package vectors

import (
	"slices"

	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
)

// The limits. Each row costs code, and so does each register of the products of a contraction that is unrolled.
const (
	maxElements = 1 << 20
	maxRows     = 1 << 16
	maxTerms    = 1 << 22
)

// lowerer lowers the ops that it selects, one function after another.
type lowerer struct {
	*ir.Builder
	selects func(*ir.Op) bool
	// mayBranch allows ops of scf where they only make the code smaller or faster.
	mayBranch bool

	body      *ir.Region
	pending   []*ir.Op
	isPending []bool   // By op id.
	grids     []*grid  // By value id, for the vectors that are not rows.
	husks     []*ir.Op // Lowered, but ops that are not may want their results.
	made      []*ir.Op // With the constants that were taken apart: any may end up unused.
	buffers   []stackBuffer

	op   *ir.Op    // Being replaced. It may be a vector.mask.
	mask *ir.Value // Its mask, if it is.
}

func (l *lowerer) run(root *ir.Op) error {
	hasWork := false
	if l.body = root.Regions()[0]; !l.body.Arena().MayHoldVectors() && !l.body.Arena().MayHold(vector.Dialect) {
		return nil
	}
	if l.body.Walk(func(op *ir.Op) { hasWork = hasWork || l.wants(op) }); !hasWork {
		return nil
	}
	l.pending, l.isPending, l.grids, l.husks, l.made = l.pending[:0], l.isPending[:0], l.grids[:0], l.husks[:0], l.made[:0]
	l.buffers = l.buffers[:0]
	l.Builder = &ir.Builder{OnCreate: func(op *ir.Op) { l.made = append(l.made, op) }}
	l.collectIn(l.body)
	for _, op := range l.pending {
		if err := l.replace(op); err != nil {
			return err
		}
	}
	for _, op := range l.husks {
		l.Before(op)
		for _, result := range op.Results() {
			if result.IsUsed() {
				result.ReplaceUses(l.whole(l.grid(result), result.Type()))
			}
		}
		op.Erase()
	}
	for _, op := range slices.Backward(l.made) {
		if op.Block() != nil && len(op.Regions()) == 0 && !op.IsUsed() && op.IsRemovable() {
			op.Erase()
		}
	}
	share(l.body, l.buffers)
	return nil
}

func (l *lowerer) wants(op *ir.Op) bool {
	if op.Def().Dialect() == vector.Dialect {
		return op.Parent().Def() != vector.MaskDef && !isOnRows(op) && l.selects(subject(op))
	}
	t, ok := op.Result().Type().(ir.VectorType)
	return ok && t.Shape.Len() != 1 && op.Has(ir.Elementwise) && l.selects(op)
}

// collectIn lists the ops to lower, each after those whose results it uses. Blocks that cannot run have no such order, and go.
func (l *lowerer) collectIn(r *ir.Region) {
	blocks := slices.Collect(r.Blocks())
	if len(blocks) > 1 {
		var dominance ir.Dominance
		dominance.Compute(r)
		for _, block := range blocks {
			if !dominance.IsReachable(block) {
				block.Erase()
			}
		}
		blocks = dominance.Preorder()
	}
	for _, block := range blocks {
		for op := range block.Ops() {
			l.collect(op)
		}
	}
}

func (l *lowerer) collect(op *ir.Op) {
	if !l.wants(op) {
		for _, r := range op.Regions() {
			if !op.Has(ir.Isolated) {
				l.collectIn(r)
			}
		}
	} else if made, ok := unmask(op); ok {
		for _, op := range made {
			l.collect(op)
		}
	} else {
		l.pending, *ir.At(&l.isPending, op.ID()) = append(l.pending, op), true
	}
}

// subject returns the op in a vector.mask, and any other op itself.
func subject(op *ir.Op) *ir.Op {
	if mask, ok := ir.Is[vector.MaskOp](op); ok && mask.Masked() != nil {
		return mask.Masked()
	}
	return op
}

func (l *lowerer) replace(op *ir.Op) error {
	inner := subject(op)
	l.op, l.mask = op, vector.MaskAround(inner)
	if err := checkTypes(inner); err != nil {
		return err
	}
	for _, v := range ir.ValuesOf(inner.Operands()) {
		if v.Op() != nil && *ir.At(&l.isPending, v.Op().ID()) { // Only a graph region allows that.
			return inner.Errorf("cannot be lowered: it comes before the definition of an operand")
		}
	}
	l.isPending[op.ID()] = false
	l.Before(op)
	l.Loc = inner.Loc()
	if err := l.lower(inner); err != nil {
		return err
	}
	if !op.IsUsed() {
		op.Erase()
		return nil
	}
	// A value then shows how many ops still need it.
	for _, user := range [...]*ir.Op{op, inner} {
		for i := range user.Operands() {
			user.SetOperand(i, nil)
		}
	}
	l.husks = append(l.husks, op)
	return nil
}

func checkTypes(op *ir.Op) (err error) {
	hasType(op, func(t ir.Type) bool {
		v, isVector := t.(ir.VectorType)
		count, fits := ir.ElementCount(v)
		switch {
		case ir.IsA[ir.TensorType](t):
			err = op.Errorf("cannot be lowered while it works on a tensor: run one-shot-bufferize first")
		case isScalable(t):
			err = op.Errorf("cannot be lowered: scalable vectors such as '%s' are not supported", t)
		case isVector && (!fits || count > maxElements || count/last(shapeOf(v)) > maxRows):
			err = op.Errorf("cannot be lowered: '%s' is over the limit of %d elements in %d rows", t, maxElements, maxRows)
		}
		return err != nil
	})
	return err
}

// lower builds what takes the place of an op, and gives that to [lowerer.define].
func (l *lowerer) lower(op *ir.Op) error {
	if op.Has(ir.Elementwise) || op.Def() == vector.BitcastDef {
		l.rowByRow(op)
		return nil
	}
	switch op := op.Typed().(type) {
	case vector.ExtractOp:
		l.extract(op)
	case vector.InsertOp:
		l.insert(op)
	case vector.ExtractStridedSliceOp:
		l.extractSlice(op)
	case vector.InsertStridedSliceOp:
		l.insertSlice(op)
	case vector.FromElementsOp:
		l.define(l.fromElements(shapeOf(op.Result().Type()), ir.ValuesOf(op.Operands())))
	case vector.ToElementsOp:
		l.toElements(op)
	case vector.StepOp:
		l.defineValue(l.step(ir.Index, vector.ShapeOf(op.Result())[0]))

	case vector.BroadcastOp:
		l.broadcast(op)
	case vector.TransposeOp:
		l.transpose(op)
	case vector.ShapeCastOp:
		l.define(l.reshape(l.grid(op.Source()), shapeOf(op.Result().Type())))
	case vector.ShuffleOp:
		l.shuffle(op)
	case vector.InterleaveOp:
		l.interleave(op)
	case vector.DeinterleaveOp:
		l.deinterleave(op)

	case vector.ReductionOp:
		l.reduction(op)
	case vector.MultiReductionOp:
		return l.multiReduction(op)
	case vector.ContractOp:
		return l.contract(op)
	case vector.OuterProductOp:
		l.outerProduct(op)
	case vector.ScanOp:
		l.scan(op)

	case vector.ConstantMaskOp:
		l.define(l.boxMask(shapeOf(op.Result().Type()), known(op.MaskDimSizes())))
	case vector.CreateMaskOp:
		l.define(l.boxMask(shapeOf(op.Result().Type()), extentsOf(ir.ValuesOf(op.Bounds()))))

	case vector.TransferReadOp:
		return l.readVector(op.Transfer(), op.Padding())
	case vector.TransferWriteOp:
		return l.writeVector(op.Transfer(), op.ValueToStore())
	case vector.LoadOp:
		return l.moveBlock(op, nil, nil, nil)
	case vector.MaskedLoadOp:
		return l.moveBlock(op, op.Mask(), op.PassThru(), nil)
	case vector.StoreOp:
		return l.moveBlock(op, nil, nil, op.ValueToStore())
	case vector.MaskedStoreOp:
		return l.moveBlock(op, op.Mask(), nil, op.ValueToStore())
	case vector.GatherOp:
		l.rowByRow(op.Op)
	case vector.ScatterOp:
		l.rowByRow(op.Op)
	case vector.ExpandLoadOp:
		l.asOneRow(op.Op)
	case vector.CompressStoreOp:
		l.asOneRow(op.Op)
	case vector.PrintOp:
		return l.print(op)
	case vector.YieldOp:
		return op.Errorf("cannot be lowered: it is not in a vector.mask")
	default:
		return l.op.Errorf("cannot be lowered: scalable vectors are not supported")
	}
	return nil
}

// define gives the results of the present op. One that is a scalar is the only element of its grid.
func (l *lowerer) define(results ...*grid) {
	for i, g := range results {
		switch result := l.op.Results()[i]; {
		case isRow(result.Type()):
			result.ReplaceUses(l.row(g, 0))
		case ir.IsA[ir.VectorType](result.Type()):
			*ir.At(&l.grids, result.ID()) = g
		default:
			result.ReplaceUses(l.element(l.row(g, 0), 0))
		}
	}
}

// defineValue gives the first result of the present op.
func (l *lowerer) defineValue(v *ir.Value) { l.op.Results()[0].ReplaceUses(v) }
