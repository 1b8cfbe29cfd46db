package bufferize

import (
	"slices"

	"github.com/ksc/ksc/dialects/bufferization"
	"github.com/ksc/ksc/dialects/tensor"
	"github.com/ksc/ksc/ir"
)

// Where only slices of a tensor are still to be read when it is written, it is they that are copied: a loop that
// swaps two rows must not copy the matrix in each run. The walk is past a slice when it learns that, so it starts again, once.

// maxBlamed bounds the slices that are copied for one write, as together they might be larger than their source.
const maxBlamed = 4

// blameSlices takes a claim that was refused, and notes the slices of its operand that alone stand against it.
func (a *analysis) blameSlices(c claim) {
	if c.isBlind || a.settings.copyBeforeWrite || !a.isClaimable(c) {
		return
	}
	var found []*ir.Op
	whole := a.placeOf(c.use().Value())
	for t := range a.opponents(c) {
		slice := a.sliceBehind(t.value)
		if slice == nil || len(found) == maxBlamed || a.mustStay(slice) {
			return
		}
		if part := a.tenant(slice.Result()); part.isBlank || part.place == whole || !part.place.isIn(whole) {
			return
		}
		found = append(found, slice)
	}
	for _, slice := range found {
		a.blamed[slice] = true
	}
}

// sliceBehind returns the nearest slice that v comes from by way of a few views and destinations, or nil.
func (f *function) sliceBehind(v *ir.Value) *ir.Op {
	for range maxPlaceSteps {
		op := v.Op()
		switch writer, isWriter := ir.Implementer[ir.DestinationStyle](op); {
		case op == nil || len(op.Operands()) == 0:
			return nil
		case op.Def() == tensor.ExtractSliceDef:
			return op
		case isWriter:
			v = writer.Destinations()[v.Index()].Value()
		case f.isTensor(op.Operand(0)) && f.access(op, 0)&bufferization.Views != 0:
			v = op.Operand(0)
		default:
			return nil
		}
	}
	return nil
}

// copySlice gives all that use a slice a copy of it.
func copySlice(b *ir.Builder, slice *ir.Value) {
	uses := slices.Collect(slice.Uses())
	b.After(slice.Op())
	copied := bufferization.AllocTensor(b, slice.Type(), nil, slice, nil)
	for _, use := range uses {
		use.Set(copied)
	}
}
