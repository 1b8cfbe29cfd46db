package thunks

import (
	"github.com/ksc/ksc/dialects/affine"
	"github.com/ksc/ksc/dialects/ffi"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/passes/scalar"
)

// A frame is where stack is taken: at the start of the function, so that a loop does not pile it up, or
// of a parallel loop's body, whose iterations must not share it.
type frame struct {
	// Slots are made in front of anchor.
	anchor *ir.Op
	// One call needs its temporaries only while it lasts, so all calls share them.
	temporaries map[ir.Layout][]*ir.Value
	taken       map[ir.Layout]int
}

func hasFrames(op *ir.Op) bool {
	return op.Has(ir.Isolated) || scf.IsGrid(op) || op.Def() == scf.ReduceDef || op.Def() == affine.ParallelDef
}

// frame returns that of the builder's place.
func (l *lowering) frame() *frame {
	region := l.Block().Region()
	for !hasFrames(region.Op()) {
		region = region.Op().Block().Region()
	}
	holder, entry := region.Op(), region.Entry()
	if l.frames[entry] == nil {
		b := ir.Builder{Loc: holder.Loc()}
		if b.AtStart(entry); !holder.Has(ir.Isolated) {
			saved, last := llvm.StackSave(&b, llvm.Ptr), b
			last.Before(entry.Last())
			llvm.StackRestore(&last, saved)
		}
		one := llvm.IntConstant(&b, ir.I64, 1)
		l.frames[entry] = &frame{anchor: one.Op(), temporaries: map[ir.Layout][]*ir.Value{}, taken: map[ir.Layout]int{}}
	}
	return l.frames[entry]
}

func (f *frame) slot(t ir.Type, align int64) *ir.Value {
	b := ir.BuilderAfter(f.anchor)
	address := llvm.Alloca(b, t, f.anchor.Result())
	llvm.AllocaOp{Op: address.Op()}.SetAlignment(align)
	return address
}

// transient makes a slot that holds nothing by the time of any tail call.
func (f *frame) transient(layout ir.Layout) *ir.Value {
	address := f.slot(llvm.ArrayOf(max(layout.Size, 1), ir.I8), layout.Align)
	address.Op().SetAttr(scalar.TransientAttr, ir.UnitAttr{})
	return address
}

// temporary returns room for a t, until [frame.release].
func (f *frame) temporary(t ir.Type) *ir.Value {
	layout := layoutOf(t)
	if f.taken[layout] == len(f.temporaries[layout]) {
		f.temporaries[layout] = append(f.temporaries[layout], f.transient(layout))
	}
	f.taken[layout]++
	return f.temporaries[layout][f.taken[layout]-1]
}

func (f *frame) release() { clear(f.taken) }

// lowerAlloca gives the slot the type that loads and stores will use, so that it can be promoted.
func (l *lowering) lowerAlloca(op ffi.AllocaOp) *ir.Value {
	layout := layoutOf(op.Type())
	var t ir.Type = llvm.ArrayOf(max(layout.Size, 1), ir.I8)
	if record, ok := op.Type().(ffi.RecordType); ok && ffi.IsValue(record) && layout.Size > 0 {
		t = l.shapeOf(record).lowered
	} else if ffi.IsScalar(op.Type()) {
		if plain := l.appendPlain(nil, op.Type(), 0); len(plain) == 1 {
			t = plain[0].Type
		}
	}
	return l.frame().slot(t, layout.Align)
}
