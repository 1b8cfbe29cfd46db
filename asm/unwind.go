package asm

// UnwindStep is a change in how to find a function's caller. Registers have their DWARF
// numbers. The frame address is the stack pointer as it will be after the return: as it
// was before the call, unless the function pops its arguments.
//
// Before the first step the frame address is the stack pointer before the call, the
// return address is where the call left it, and no register is saved.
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
	// Restored says that the rule for Reg is again that before the first step.
	Restored
	// Remember pushes all the rules on a stack, as before an epilogue, and Recall pops them.
	Remember
	Recall
	// Outermost says that there is no caller, so a backtrace ends here.
	Outermost
)
