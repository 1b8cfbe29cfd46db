package bufferize

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/bufferization"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

// maxComparisons bounds the code for one bufferization.dealloc, which compares its operands in pairs.
const maxComparisons = 1 << 16

// lowerOps replaces each bufferization.dealloc in an op, and perhaps each clone, with ops on memrefs.
func lowerOps(root *ir.Op, lowersClones bool) error {
	var r buffers
	root.Regions()[0].Walk(func(op *ir.Op) {
		if r.err != nil {
			return
		}
		switch typed := op.Typed().(type) {
		case bufferization.CloneOp:
			if lowersClones {
				r.before(op)
				r.lowerClone(typed)
			}
		case bufferization.DeallocOp:
			r.before(op)
			r.lowerDealloc(typed)
		}
	})
	return r.err
}

func (r *buffers) lowerClone(op bufferization.CloneOp) {
	from, to := op.Input().Type(), op.Result().Type()
	if ir.ElementOf(from) != ir.ElementOf(to) || !ir.CompatibleShapes(from, to) {
		r.err = op.Errorf("cannot copy '%s' to '%s'", from, to)
		return
	}
	r.onAllocate = func(buffer *ir.Value) { buffer.Op().SetDiscardableAttrs(op.DiscardableAttrs()) }
	r.Replace(op.Op, r.clone(op.Input(), to))
}

func (r *buffers) lowerDealloc(op bufferization.DeallocOp) {
	memrefs, retained := ir.ValuesOf(op.Memrefs()), ir.ValuesOf(op.Retained())
	if len(memrefs)*(len(memrefs)+len(retained)) > maxComparisons {
		r.err = op.Errorf("has too many operands: it would take more than %d comparisons", maxComparisons)
		return
	}
	results, frees := make([]*ir.Value, len(retained)), ir.ValuesOf(op.Conditions())
	for j, kept := range retained {
		owns := never
		for i, buffer := range memrefs {
			owns = r.or(owns, r.and(op.Conditions()[i].Value(), r.compare(arith.IntEQ, buffer, kept)))
			frees[i] = r.and(frees[i], r.compare(arith.IntNE, buffer, kept))
		}
		results[j] = r.truth(owns)
	}
	for i, buffer := range memrefs {
		for earlier, other := range memrefs[:i] {
			isSpared := arith.XOrI(&r.b, op.Conditions()[earlier].Value(), r.truth(always))
			frees[i] = r.and(frees[i], r.or(isSpared, r.compare(arith.IntNE, buffer, other)))
		}
	}
	for i, buffer := range memrefs {
		r.freeIf(frees[i], buffer)
	}
	r.Replace(op.Op, results...)
}

// simplifyDeallocs takes out of each bufferization.dealloc the memrefs that are retained themselves.
func simplifyDeallocs(function *ir.Op) error {
	var r buffers
	function.Regions()[0].Walk(func(op *ir.Op) {
		dealloc, ok := ir.Is[bufferization.DeallocOp](op)
		if !ok || len(dealloc.Retained()) != 1 { // Another might be in the same buffer.
			return
		}
		var memrefs, conditions []*ir.Value
		kept, owns := dealloc.Retained()[0].Value(), never
		r.before(op)
		for i, buffer := range ir.ValuesOf(dealloc.Memrefs()) {
			if condition := dealloc.Conditions()[i].Value(); memref.ViewRoot(buffer) == memref.ViewRoot(kept) {
				owns = r.or(owns, condition)
			} else {
				memrefs, conditions = append(memrefs, buffer), append(conditions, condition)
			}
		}
		if owns == never {
			return
		}
		if memrefs != nil {
			owns = r.or(owns, bufferization.Dealloc(&r.b, []ir.Type{ir.I1}, memrefs, conditions, kept).Result())
		}
		r.Replace(op, owns)
	})
	return nil
}
