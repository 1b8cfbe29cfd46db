package amd64

import "github.com/ksc/ksc/asm"

// A shape gives the roles of an instruction's Regs, and the field that each goes in.
type shape struct {
	roles [4]asm.Role
	// Indices into Regs, or absent. Without reg, that field holds the row's digit.
	reg, rm, vvvv, mask int8
}

const (
	absent = -1
	use    = asm.Use
	def    = asm.Def
	tied   = asm.Def | asm.Tied
	useMem = asm.Use | asm.MayBeMemory
)

type roles = [4]asm.Role

const (
	bare = iota
	unary
	load
	store
	extract
	binary
	compare
	update
	inspect
	memory
	produce
	consume
	zeroing
	shiftx
	lowestBit
	blend
	exchange
	fused
	shifted
	transfer
	combine
	bySigns
	storeBySigns
	blendMasked
	moveMasked
	storeMasked
)

var shapes = [...]shape{
	bare:      {roles{}, absent, absent, absent, absent},
	unary:     {roles{def, useMem}, 0, 1, absent, absent},
	load:      {roles{def}, 0, 1, absent, absent},
	store:     {roles{use}, 0, 1, absent, absent},
	extract:   {roles{def, use}, 1, 0, absent, absent},
	binary:    {roles{tied, use, useMem}, 0, 2, 1, absent},
	compare:   {roles{use, useMem}, 0, 1, absent, absent},
	update:    {roles{tied, use}, absent, 0, absent, absent},
	inspect:   {roles{useMem}, absent, 0, absent, absent},
	memory:    {roles{}, absent, 0, absent, absent},
	produce:   {roles{def}, absent, 0, absent, absent},
	consume:   {roles{use}, absent, 0, absent, absent},
	zeroing:   {roles{def}, 0, 0, 0, absent},
	shiftx:    {roles{def, useMem, use}, 0, 1, 2, absent},
	lowestBit: {roles{def, useMem}, absent, 1, 0, absent},
	blend:     {roles{def, use, useMem, use}, 0, 2, 1, absent},
	exchange:  {roles{tied, use}, 0, 2, absent, absent},
	fused:     {roles{tied, use, use, useMem}, 0, 3, 2, absent},

	shifted:      {roles{tied, use}, absent, 1, 0, absent},
	transfer:     {roles{def, use}, 0, 1, absent, absent},
	combine:      {roles{tied, use, use}, 0, 2, 1, absent},
	bySigns:      {roles{def, use}, 0, 2, 1, absent},
	storeBySigns: {roles{use, use}, 0, 2, 1, absent},
	blendMasked:  {roles{def, use, useMem, use}, 0, 2, 1, 3},
	moveMasked:   {roles{def, useMem, use}, 0, 1, absent, 2},
	storeMasked:  {roles{use, use}, 0, 2, absent, 1},
}

// flags say how a row's encoding varies.
type flags uint32

const (
	wide       flags = 1 << iota // Size 8 sets the W bit.
	word                         // Size 2 adds the prefix 66.
	narrow                       // Size 1 clears the opcode's low bit.
	byteRM                       // The r/m operand is a byte whatever the Size.
	scalar                       // Size 4 adds the prefix F3, and 8 adds F2.
	packed                       // Size is the vector's length.
	sse                          // Has VEX and EVEX encodings too.
	vexOnly                      // Has no legacy encoding.
	evexOnly                     // Has only EVEX.
	noEVEX                       // Cannot have 64 bytes, nor the registers from X16 up.
	setW                         // The W bit is set.
	evexW                        // It is set under EVEX.
	broadcasts                   // Under EVEX, memory may hold one lane for all: 8 bytes if W is set, and else 4.
	long                         // The L bit is set.
	plusCond                     // The condition is added to the opcode.
	plusReg                      // So is the r/m register, and there is no ModRM byte.
	imm8                         // An 8-bit immediate follows.
	imm16                        // A 16-bit one.
	immSized                     // One of Size bytes, but at most 4.
	immShort                     // Opcode bit 1 selects a sign-extended byte instead.
	relative                     // The distance to Mem follows.
	locked                       // It has the prefix F0.
	digitOnly                    // Its ModRM byte names no operand.

	anySize  = wide | word | narrow
	aluImm   = anySize | immSized | immShort
	oneFloat = sse | scalar
	vector   = sse | packed
	avx      = vexOnly | packed
	avx512   = avx | evexOnly
	onMask   = vexOnly | noEVEX | setW
	by4      = broadcasts
	by8      = broadcasts | evexW
)

// The top bits of the flags give the size of a memory operand that is not Size.
const (
	halfMem flags = (iota + 1) << memShift
	quarterMem
	eighthMem
	mem1
	mem2
	mem4
	mem8
	mem16
	mem32

	memShift = 28
)

// A row is one form of an instruction.
type row struct {
	name string
	// code is the opcode as Intel writes it: mandatory prefix, escape bytes, opcode.
	code   code
	shape  uint8
	flags  flags
	traits asm.Traits
	// The fixed registers.
	reads, writes asm.RegSet
}

type code struct {
	prefix, escape, opcode, digit byte
}

// The escapes, numbered as VEX does.
const (
	x0F = iota + 1
	x0F38
	x0F3A
)

const (
	rax  asm.RegSet = 1 << (RAX - 1)
	rcx  asm.RegSet = 1 << (RCX - 1)
	rdx  asm.RegSet = 1 << (RDX - 1)
	xmm0 asm.RegSet = 1 << (X0 - 1)

	commutes = asm.Commutes
	calls    = asm.Calls | asm.ReadsImm
)

func rowOf(op asm.Opcode) *row {
	if op < firstVector {
		return &table[op]
	}
	return &vectorTable[op]
}

// NeedsVEX reports whether op has no legacy encoding.
func NeedsVEX(op asm.Opcode) bool { return rowOf(op).flags&vexOnly != 0 }

// NeedsEVEX reports whether only AVX-512 has op.
func NeedsEVEX(op asm.Opcode) bool { return rowOf(op).flags&evexOnly != 0 }

// BroadcastSize returns the size of the lane that op can read with [Broadcast], or else zero.
func BroadcastSize(op asm.Opcode) uint8 {
	switch rowOf(op).flags & by8 {
	case by4:
		return 4
	case by8:
		return 8
	}
	return 0
}

// MemSize returns the size of the memory operand of an SSE or AVX instruction. If that
// accesses lanes one by one, it is the size of a lane.
func MemSize(in *asm.Inst) uint8 {
	if in.Cond == Broadcast {
		return BroadcastSize(in.Op)
	}
	n := rowOf(in.Op).flags >> memShift
	if n >= mem1>>memShift {
		return 1 << (n - mem1>>memShift)
	}
	return in.Size >> n
}

// Forms returns the operand constraints of each opcode, for an Assembler with
// the given VEX setting, and then those of some pseudo-instructions.
func Forms(vex bool, pseudo ...asm.Form) []asm.Form {
	forms := make([]asm.Form, NumOpcodes, int(NumOpcodes)+len(pseudo))
	for op := asm.FirstOpcode; op < NumOpcodes; op++ {
		r := rowOf(op)
		forms[op] = asm.Form{Roles: shapes[r.shape].roles, Traits: r.traits, Reads: r.reads, Writes: r.writes}
		if r.usesVEX(vex) && r.shape != fused {
			forms[op].Roles[0] &^= asm.Tied
		}
	}
	return append(forms, pseudo...)
}

func (r *row) usesVEX(vex bool) bool { return r.flags&vexOnly != 0 || vex && r.flags&sse != 0 }
