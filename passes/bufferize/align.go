package bufferize

import (
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// Align starts each large allocation on a cache line, since a vector that lies across two takes two accesses.
var Align = passes.BodyPass("align-buffers", "start large allocations on a cache line", func(_ *struct{}, body *ir.Region) {
	if body.Arena().MayHoldOp(memref.AllocDef, memref.AllocaDef) {
		alignIn(body, false)
	}
})

// largeBuffer is the size in bytes from which the padding is a small part of a buffer.
const largeBuffer = 1024

func alignIn(r *ir.Region, inLoop bool) {
	for block := r.Entry(); block != nil; block = block.Next() {
		for op := block.First(); op != nil; op = op.Next() {
			if def := op.Def(); def == memref.AllocDef || def == memref.AllocaDef {
				// A loop that allocates buffers of unknown sizes may make a great many small ones.
				t := op.Result().Type().(ir.MemRefType)
				if isLarge(t) || def == memref.AllocDef && !inLoop && !ir.HasStaticShape(t) && ir.IsNumber(t.Elem) {
					align(op)
				}
			} else if !op.Has(ir.Isolated) {
				for _, inner := range op.Regions() {
					alignIn(inner, inLoop || op.Has(ir.Loop))
				}
			}
		}
	}
}

// AlignGlobals is [Align] for the globals that a module defines.
func AlignGlobals(module ir.ModuleOp) {
	for op := range module.Body().Ops() {
		if global, ok := ir.Is[memref.GlobalOp](op); ok && !global.IsDeclaration() && isLarge(global.Type().(ir.MemRefType)) {
			align(op)
		}
	}
}

func isLarge(t ir.MemRefType) bool { return ir.IsNumber(t.Elem) && bytesIn(t) >= largeBuffer }

func align(op *ir.Op) {
	if op.Attr("alignment") == nil {
		op.SetAttr("alignment", ir.IntegerAttrOf(ir.I64, defaultAlignment))
	}
}
