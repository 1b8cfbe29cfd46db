package asm

// Role says how an instruction treats one of its Regs.
type Role uint8

// The roles. An operand is a Use or a Def; the others qualify that.
const (
	Use Role = 1 << iota
	Def
	// Tied is a Def in Regs[0] that must be in the same register as Regs[1].
	Tied
	// Early is a Def that is written before all the uses have been read.
	Early
	// MayBeMemory is a Use that Inst.Mem can stand in for.
	MayBeMemory
)

// Traits are facts about a Form.
type Traits uint8

// The traits.
const (
	// Commutes lets Regs[1] and Regs[2] change places.
	Commutes Traits = 1 << iota
	// Loads marks a plain load: a user of its result may read Inst.Mem instead.
	Loads
	// Calls overwrites every register that the convention does not preserve.
	Calls
	// ReadsImm reads the RegSet in Inst.Imm: arguments, or results being returned.
	ReadsImm
)

// Form is what the register allocator knows about an opcode.
type Form struct {
	Roles  [4]Role
	Traits Traits
	// Reads and Writes are the fixed registers that are not among Inst.Regs.
	Reads, Writes RegSet
}

// Machine describes a target to the register allocator.
type Machine struct {
	Forms []Form // By opcode.
	// Allocatable holds the registers of each class. Lower numbers are preferred.
	Allocatable [NumClasses]RegSet
	// Preserved holds the registers that survive a call, and PartlyPreserved those
	// among them of which only the low [PreservedPart] bytes do.
	Preserved, PartlyPreserved RegSet
}

// PreservedPart is how many bytes of a partly preserved register survive a call.
const PreservedPart = 8
