package bufferize

import (
	"slices"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// An Aligner starts each large allocation on a cache line, since a vector that lies across two takes two accesses.
// That makes its two pointers differ, and other code may well free the aligned one. So a buffer that
// its own function does not free is left as it is, unless a survey has shown that no other code can.
type Aligner struct{ ownsAll bool }

// Survey looks for a way out of a unit: a public function that deals in more than numbers and arrays
// of them, or returns an array, or a declared function that takes more than floats.
func (a *Aligner) Survey(unit *passes.Unit) {
	isAddress := func(t ir.Type) bool { return !ir.IsNumber(t) }
	holdsAddresses := func(t ir.Type) bool { return isAddress(ir.ElementOf(t)) }
	mayBeAddress := func(t ir.Type) bool { return !ir.IsA[ir.FloatType](t) }
	a.ownsAll = false
	definitions := unit.Functions
	for op := range unit.Module.Body().Ops() {
		function, ok := op.Typed().(ir.Function)
		if !ok {
			continue
		}
		inputs, results := function.Signature()
		if len(definitions) > 0 && definitions[0].Op == op {
			if definitions = definitions[1:]; !op.IsPrivate() && (slices.ContainsFunc(results, isAddress) || slices.ContainsFunc(inputs, holdsAddresses)) {
				return
			}
		} else if slices.ContainsFunc(inputs, mayBeAddress) {
			return
		}
	}
	a.ownsAll = true
}

// Pass returns the pass, which goes by the latest survey.
func (a *Aligner) Pass() *passes.Pass {
	return passes.BodyPass("align-buffers", "start large allocations on a cache line", func(_ *struct{}, body *ir.Region) {
		if body.Arena().MayHoldOp(memref.AllocDef, memref.AllocaDef) {
			a.alignIn(body, false)
		}
	})
}

func (a *Aligner) owns(allocation *ir.Op) bool {
	for use := range allocation.Result().Uses() {
		if use.Op().Def() == memref.DeallocDef {
			return true
		}
	}
	return a.ownsAll || allocation.Def() == memref.AllocaDef
}

// largeBuffer is the size in bytes from which the padding is a small part of a buffer.
const largeBuffer = 1024

func (a *Aligner) alignIn(r *ir.Region, inLoop bool) {
	for block := r.Entry(); block != nil; block = block.Next() {
		for op := block.First(); op != nil; op = op.Next() {
			if def := op.Def(); def == memref.AllocDef || def == memref.AllocaDef {
				// A loop that allocates buffers of unknown sizes may make a great many small ones.
				t := op.Result().Type().(ir.MemRefType)
				if (isLarge(t) || def == memref.AllocDef && !inLoop && !ir.HasStaticShape(t) && ir.IsNumber(t.Elem)) && a.owns(op) {
					align(op)
				}
			} else if !op.Has(ir.Isolated) {
				for _, inner := range op.Regions() {
					a.alignIn(inner, inLoop || op.Has(ir.Loop))
				}
			}
		}
	}
}

// AlignGlobals is an [Aligner] for the globals that a module defines.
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
