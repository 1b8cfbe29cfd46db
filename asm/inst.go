// Package asm is the part of the machine layer that every target shares. Its sub-packages
// hold each target's instruction table and encoder. In the order that code goes through it:
//
//   - [Func] and [Inst] are the machine IR, which instruction selection builds and register allocation rewrites.
//   - [Machine] and [Form] tell the allocator what a target's instructions need of their registers.
//   - A [Buffer] takes the encoded bytes, with labels and constants, and chooses the size of each branch.
//   - An [Object] of [Symbol] values comes out, for the linker or the JIT.
package asm

// Opcode is a row of a target's instruction table.
type Opcode uint16

// The opcodes that every target has. They are replaced before encoding. The moves
// among them move Inst.Size bytes, and leave the condition flags alone.
const (
	// Copy sets Regs[0] to Regs[1]. Before allocation one side is virtual and the
	// other physical: that is how a value meets a fixed register.
	Copy Opcode = iota
	// Spill stores Regs[0] in the stack slot Mem.
	Spill
	// Reload loads Regs[0] from the stack slot Mem.
	Reload
	// Remat sets Regs[0] to the constant whose virtual register is Imm.
	Remat
	// Jump leaves a block by its only edge.
	Jump

	// The rest are what instruction selection expands once the frame is known.

	// Branch takes its first edge if Cond holds, which may test Regs[0], and else its
	// second.
	Branch
	// Return ends the function, with its result in the registers Imm.
	Return
	// TailCall ends it with a jump to the symbol or label in Mem, if any, with arguments
	// in the registers Imm. Mem.Disp is how far those on the stack have moved up.
	TailCall
	// ReturnMoved notes that a return address on the stack has moved up Imm bytes.
	ReturnMoved
	// Unpop takes back the Imm bytes that a callee has popped.
	Unpop
	// Poll traps if the stack limit has been raised.
	Poll
	// GrowStack sets Regs[0] to Regs[1] new bytes of stack, a multiple of 16.
	GrowStack
	// SetStack sets the stack pointer to Regs[0].
	SetStack
	// Switch jumps to the address Regs[0], which is that of one of its edges and comes
	// from the function's jump table number Imm.
	Switch
	// Fail reports the [Fault] in Imm, in the file named at Mem, and FailIfZero does so if Regs[0] is zero.
	Fail
	FailIfZero
	// AfterCall follows a call at once. It takes its first edge if that returned, and the unwinder takes its
	// second if that threw. Neither edge can have code, so each leads to a later block that has no
	// parameters and no other way in. Both start with the registers as the call has left them.
	// Imm numbers the call's [Clauses] in the function.
	AfterCall

	// FirstOpcode is where a target's own opcodes start.
	FirstOpcode
)

// Cond is a target's condition code.
type Cond uint8

// Negated returns the condition that holds when c does not. Every target numbers the two side by side.
func (c Cond) Negated() Cond { return c ^ 1 }

// NegatedIf returns c, or its opposite if negate is set.
func (c Cond) NegatedIf(negate bool) Cond {
	if negate {
		return c.Negated()
	}
	return c
}

// Inst is one machine instruction. Its Form says what each field means.
type Inst struct {
	Op   Opcode
	Size uint8 // The width of the operation in bytes.
	Cond Cond
	// Regs are the operands, results first. An operand whose role has
	// MayBeMemory is NoReg when Mem stands in for it.
	Regs [4]Reg
	Mem  Mem
	Loc  uint32 // An index into the table of source locations.
	Imm  int64
}

// I returns an instruction on size bytes with the given register operands.
func I(op Opcode, size uint8, regs ...Reg) Inst {
	in := Inst{Op: op, Size: size}
	for i := range regs { //nolint:staticcheck // For so few, this is faster than the call that copy makes.
		in.Regs[i] = regs[i]
	}
	return in
}

// WithMem returns in with the memory operand m.
func (in Inst) WithMem(m Mem) Inst { in.Mem = m; return in }

// WithImm returns in with the immediate imm.
func (in Inst) WithImm(imm int64) Inst { in.Imm = imm; return in }

// WithCond returns in with the condition c.
func (in Inst) WithCond(c Cond) Inst { in.Cond = c; return in }

// Mem is an address: what Kind names, plus Index<<Shift, plus Disp.
type Mem struct {
	Kind  MemKind
	Shift uint8
	Base  Reg
	Index Reg
	Disp  int32
	ID    uint32
}

// MemKind says what an address is relative to.
type MemKind uint8

// The kinds of address. The last three are replaced once the frame is laid out.
const (
	NoMem       MemKind = iota
	MemBase             // The register Base, if any.
	MemPool             // The function's constant pool.
	MemLabel            // The label ID.
	MemSymbol           // The symbol that Buffer.Symbol numbered ID.
	MemGOT              // A word that holds the address of that symbol.
	MemSpill            // The frame's spill slots.
	MemLocal            // The frame's variables.
	MemIncoming         // The arguments that the caller put on the stack.
)

// At returns the address base+disp.
func At(base Reg, disp int32) Mem { return Mem{Kind: MemBase, Base: base, Disp: disp} }
