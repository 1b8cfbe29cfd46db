package bufferize

import (
	"slices"

	"github.com/ksc/ksc/dialects/bufferization"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

// The uses of a buffer by way of its address cannot be seen, so it is kept for as long as its memref is in scope.

// takesAddress reports whether op gives something through which a memref can be used unseen.
func takesAddress(op *ir.Op) bool {
	switch op.Def() {
	case memref.ExtractAlignedPointerAsIndexDef, ir.UnrealizedCastDef:
		return slices.ContainsFunc(op.Operands(), func(use ir.Use) bool { return isMemRef(use.Value()) })
	case bufferization.ToTensorDef:
		return isInPlace(bufferization.ToTensorOp{Op: op})
	}
	return false
}

// findAddressTakers marks each function that takes the address of some memref, or calls one that does.
func (m *module) findAddressTakers() {
	var pending []*function
	mark := func(f *function) {
		if !f.takesAddresses {
			f.takesAddresses, pending = true, append(pending, f)
		}
	}
	for _, f := range m.functions {
		f.body.Walk(func(op *ir.Op) {
			if takesAddress(op) {
				mark(f)
			}
		})
	}
	for ; len(pending) > 0; pending = pending[1:] {
		for _, caller := range pending[0].callers {
			mark(caller)
		}
	}
}

// exposes is takesAddress for calls too.
func (m *module) exposes(op *ir.Op) bool {
	callee := m.callee(op)
	return takesAddress(op) || callee != nil && callee.takesAddresses
}

// keepInScope gives a holding a use at the end of each block of its region in which its memref can be named.
func (o *ownership) keepInScope(h *holding) {
	home := h.value.Block()
	if o.dominance[home.Region()] == nil {
		o.dominance[home.Region()] = new(ir.Dominance)
		o.dominance[home.Region()].Compute(home.Region())
	}
	for _, block := range o.dominance[home.Region()].Dominated(home) {
		h.uses = append(h.uses, o.start(block.Last()))
	}
}
