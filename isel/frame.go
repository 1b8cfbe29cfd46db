package isel

import (
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// maxFrameSize is the most stack, in bytes, that the fixed variables of a function may take.
const maxFrameSize = 1 << 30

// Frame is what a function needs on the stack. From the stack pointer up, it has
// the arguments of its calls, spill slots, variables, the registers that it saves,
// and room for tail calls that pass more than it was passed.
type Frame struct {
	Outgoing, Spills, Locals int32 // Each a multiple of 16.
	Saved                    asm.RegSet
	TailRoom                 int32
	// Popped is how many bytes of its arguments the function removes as it returns.
	Popped int32
	// Dynamic says that the frame has a pointer of its own, as it must if the stack pointer moves.
	Dynamic          bool
	Calls, TailCalls bool
	// VectorBytes is the size of the largest vector in the function, or zero.
	VectorBytes uint8
	// LeavesWide says that one of over 16 bytes goes with a return or a tail call.
	LeavesWide bool

	// The prologue sets the rest. Depth is the distance from the stack pointer up to the
	// incoming arguments, and PointerAt that up to where a frame pointer points.
	Depth, PointerAt int32
	// ShortEpilogue says that to repeat the epilogue is better than to jump to it.
	ShortEpilogue bool
}

// Size returns how much of the frame is below the saved registers.
func (f *Frame) Size() int32 { return f.Outgoing + f.Spills + f.Locals }

// offset returns how far an address in the frame is above its bottom.
func (f *Frame) offset(m asm.Mem) int32 {
	switch m.Kind {
	case asm.MemSpill:
		return m.Disp + f.Outgoing
	case asm.MemLocal:
		return m.Disp + f.Outgoing + f.Spills
	}
	return m.Disp + f.Depth
}

// Locate turns an address in the frame into one relative to a register, and leaves others alone.
func (s *Selector) Locate(m asm.Mem) asm.Mem {
	if m.Kind >= asm.MemSpill {
		m.Kind, m.Base, m.Disp = asm.MemBase, s.convention.StackPointer, s.Frame.offset(m)
		if s.Frame.Dynamic {
			m.Base, m.Disp = s.convention.FramePointer, m.Disp-s.Frame.PointerAt
		}
	}
	return m
}

// selectAlloca serves the variables that have no fixed place in the frame.
func (s *Selector) selectAlloca(op *ir.Op) {
	alloca := llvm.AllocaOp{Op: op}
	elem, _ := ir.LayoutOf(alloca.ElemType())
	align := max(elem.Align, alloca.Alignment(), stackAlign)
	roundUp := func(x asm.Reg, to int64) asm.Inst {
		return s.target.Compute(AndConstant, s.apply(AddConstant, x, align-1), asm.NoReg, -to)
	}
	s.Frame.Dynamic = true
	size := s.apply(Times, s.Extended(alloca.ArraySize(), false), elem.Size)
	in := asm.I(asm.GrowStack, 8, Out, s.Fresh(I64, roundUp(size, stackAlign)))
	if align > stackAlign {
		in = roundUp(s.Fresh(I64, in), align)
	}
	s.Define(op, in)
}
