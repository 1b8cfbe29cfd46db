package asm

// UnwindStep is a change in how to find a function's caller. Registers have their DWARF
// numbers. The frame address is the stack pointer as it was before the call.
//
// At a function's first instruction the frame address and the return address are
// where the call left them, and no register is saved.
type UnwindStep struct {
	// Offset is that of the first instruction to which the step applies.
	Offset uint32
	Kind   UnwindKind
	Reg    uint8
	Value  int32
}

// UnwindKind says what an [UnwindStep] changes.
type UnwindKind uint8

// The kinds of step.
const (
	// FrameAt says that the frame address is Reg + Value.
	FrameAt UnwindKind = iota + 1
	// SavedAt says that the caller's Reg is in memory, at the frame address + Value.
	SavedAt
	// SavedIn says that the caller's Reg is in the register Value.
	SavedIn
	// Restored says that the rule for Reg is again that of the first instruction.
	Restored
	// Remember pushes all the rules on a stack, as before an epilogue, and Recall pops them.
	Remember
	Recall
)
