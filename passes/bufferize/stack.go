package bufferize

import (
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

// stackLimits says how many bytes may move from the heap to the stack.
type stackLimits struct {
	each, total    int64
	keepsAlignment bool
}

// promote puts the small buffers of a function that never leave it on the stack.
func promote(body *ir.Region, limits stackLimits, accepts func(*ir.Value) bool) {
	escaping := escapes(body, accepts)
	var visit func(r *ir.Region)
	visit = func(r *ir.Region) {
		for block := range r.Blocks() {
			for op := range block.Ops() {
				if flowsOf(op) != nil { // Others may run their regions side by side.
					for _, inner := range op.Regions() {
						visit(inner)
					}
				}
				if op.Def() != memref.AllocDef || len(op.Operands()) > 0 || escaping[op.Result().ID()] || !accepts(op.Result()) {
					continue
				}
				if size := bytesIn(op.Result().Type().(ir.MemRefType)); size != ir.Dynamic && size <= min(limits.each, limits.total) {
					limits.total -= size
					alignment := op.Attr("alignment")
					if op.Become(memref.AllocaDef); limits.keepsAlignment {
						op.SetAttr("alignment", alignment)
					}
					if first := body.Entry().First(); block != body.Entry() {
						op.MoveBefore(first)
					}
				}
			}
		}
	}
	visit(body)
}

// bytesIn returns the size of a buffer, or [ir.Dynamic].
func bytesIn(t ir.MemRefType) int64 {
	count, isStatic := ir.ElementCount(t)
	layout, isSized := ir.LayoutOf(t.Elem)
	if !isStatic || !isSized || t.Layout != nil || t.Space != nil {
		return ir.Dynamic
	}
	return ir.MulSizes(count, layout.Size)
}
