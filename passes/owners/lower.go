// Package owners optimises and lowers the reference counting of Kaleidoscope's heap. A block is
// an allocation with a count, and an owner is a value that refers to one.
//
// [Cancel] erases a retain together with a later release. [ToRegisters] and [ToStack] are escape analysis:
// they take a small block off the heap if its address stays in its function. [Lower] turns the ops
// that are left into calls of the heap's functions.
package owners

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// Lower turns the ops that make, retain and release blocks into calls of the heap's functions.
var Lower = lowering(false)

// LowerInline is [Lower], except that it changes a count with no call where that may happen often.
var LowerInline = lowering(true)

func lowering(isInline bool) *passes.Pass {
	return passes.BodyPass("convert-kaleidoscope-heap", "lower allocation and counting to calls", func(l *lowerer, body *ir.Region) {
		if body.Arena().MayHoldOp(kaleidoscope.AllocateDef, kaleidoscope.RetainDef, kaleidoscope.ReleaseDef) {
			l.function = body.Op()
			l.region(body, isInline)
		}
	}).Creating(arith.Dialect, fn.Dialect, kaleidoscope.Dialect, memref.Dialect, scf.Dialect)
}

type lowerer struct {
	ir.Builder
	function *ir.Op
}

func (l *lowerer) region(r *ir.Region, isInline bool) {
	for block := range r.Blocks() {
		for op := range block.Ops() {
			l.op(op, isInline)
		}
	}
}

func (l *lowerer) op(op *ir.Op, isInline bool) {
	switch l.Before(op); {
	case op.Def() == kaleidoscope.AllocateDef:
		l.allocate(kaleidoscope.AllocateOp{Op: op})
	case op.Def() == kaleidoscope.RetainDef, op.Def() == kaleidoscope.ReleaseDef:
		if op.Operand(0).Type() == ir.Index { // Else it has yet to be flattened.
			l.count(op.Operand(0), op.Def() == kaleidoscope.RetainDef, isInline)
			op.Erase()
		}
	case !op.Has(ir.Isolated):
		for i, r := range op.Regions() {
			scope, isScope := ir.Is[kaleidoscope.ScopeOp](op)
			isRare := op.Def() == kaleidoscope.GuardDef || isScope && scope.Catches() && i > 0
			l.region(r, isInline && !isRare)
		}
	}
}

func (l *lowerer) index(n int64) *ir.Value { return arith.IntConstant(&l.Builder, ir.Index, n) }

func (l *lowerer) call(name string, results []ir.Type, arguments ...*ir.Value) *ir.Value {
	inputs := slices.Repeat([]ir.Type{ir.Index}, len(arguments))
	l.function.Request(name, func(b *ir.Builder) { fn.Declare(b, name, inputs, results) })
	return fn.Call(&l.Builder, results, name, arguments...).Result()
}

func (l *lowerer) allocate(op kaleidoscope.AllocateOp) {
	var shape *ir.Value
	if len(op.Owners()) == 0 {
		shape = l.index(0)
	} else {
		shape = kaleidoscope.Text(&l.Builder, op.Shape())
	}
	op.ReplaceWith(l.call(op.Allocator(), []ir.Type{ir.Index}, op.Bytes(), shape))
}

func (l *lowerer) count(owner *ir.Value, retains, isInline bool) {
	name, change := kaleidoscope.ReleaseName, arith.SubI
	if retains {
		name, change = kaleidoscope.RetainName, arith.AddI
	}
	b := &l.Builder
	if !isInline {
		l.call(name, nil, owner)
		return
	}
	scf.IfThen(b, arith.CmpI(b, arith.IntNE, owner, l.index(0)), func() {
		word, one := kaleidoscope.View(b, ir.MemRefOf(ir.Index), owner), l.index(kaleidoscope.OneCount)
		count := change(b, memref.Load(b, word), one)
		if memref.Store(b, count, word); !retains {
			scf.IfThen(b, arith.CmpI(b, arith.IntULT, count, one), func() { l.call(kaleidoscope.DestroyName, nil, owner) })
		}
	})
}
