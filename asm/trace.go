package asm

import "github.com/ksc/ksc/ir"

// Trace says how the code of a function came about, for people to look at.
// All its offsets are from the function's first instruction.
type Trace struct {
	Function *ir.Op        // Its body may be gone.
	Origins  []Origin      // In order of offset. The prologue has none.
	Blocks   []TracedBlock // Likewise.
	Ranges   []TracedRange // Block by block.
}

// Origin is the code of one [Inst].
type Origin struct {
	Range
	Opcode Opcode
	// Op is the id of the op that it serves, or -1.
	Op  int
	Loc ir.Loc
}

// TracedBlock is a basic block as it was encoded.
type TracedBlock struct {
	Range
	Succs []int
	Depth uint8 // How many loops are around it.
}

// LiveRange is the stay of one value in one register or spill slot, within a block.
type LiveRange struct {
	Value Reg // A virtual register.
	// Reg is NoReg if the value is in the spill area, at the offset Slot.
	Reg  Reg
	Slot int32
	// The value is there from the start of the block if it IsLiveIn, and else from its write.
	// It stays until the end if it IsLiveOut, and else until its last read.
	IsLiveIn, IsLiveOut bool
}

// TracedRange is a live range in encoded code. Its Slot is the displacement by which the code addresses it.
type TracedRange struct {
	LiveRange
	// Start and End are the bounds of the block, or else the ends of the instructions that write and last read the value.
	Range
	// ID is that of the value in the IR, or -1 for one that selection has made.
	ID         int
	IsConstant bool
}
