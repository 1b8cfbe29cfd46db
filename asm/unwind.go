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

// Handlers says where in a function an exception lands. It passes through any call that is not listed.
type Handlers struct {
	// Personality is the function that the unwinder asks what to do.
	Personality Ref
	// Types are the type infos that pads catch. A pad knows each by its selector: one more than its index.
	Types []Ref
	Sites []CallSite // In order of offset.
}

// AnyException is the type that catches all.
var AnyException Ref

// CallSite is a call that has a landing pad. The pad gets the exception and a selector in the first two integer results.
type CallSite struct {
	Return, Pad uint32 // The offsets at which it goes on, without and with an exception.
	Clauses
}

// Clauses says which exceptions stop at a pad.
type Clauses struct {
	Catches []uint32 // The selectors to try, in order.
	Cleanup bool     // Any other stops too, with the selector zero, if some caller will catch it.
}
