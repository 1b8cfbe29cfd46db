package arm64

import "github.com/ksc/ksc/asm"

// The opcodes. In the comments d is a result and a, b and c are registers; a star marks
// one that may be SP but not ZR. Inst.Size is 4 or 8, unless more is said.
const (
	MOV      = asm.FirstOpcode + iota // d*, a*
	MOVI                              // d = Imm
	MOVZ                              // d = the low 16 bits of Imm, moved to the halfword Imm>>16
	MOVN                              // The complement of that.
	MOVK                              // As MOVZ, but it keeps the rest of a, which is d.
	ADR                               // d = the address of Mem; for a MemGOT, the word there
	ADD                               // d, a, b shifted by Imm, here and in the next seven
	SUB                               //
	AND                               //
	ORR                               //
	EOR                               //
	BIC                               //
	ORN                               //
	EON                               //
	ADDX                              // d*, a*, b extended by Imm
	SUBX                              // d*, a*, b extended by Imm
	SUBSX                             // d, a*, b extended by Imm; it sets the flags.
	ADDI                              // d*, a*, Imm of either sign
	ANDI                              // d*, a, Imm that IsLogical, here and in the next two
	ORRI                              //
	EORI                              //
	MADD                              // d = a*b + c
	MSUB                              // d = c - a*b
	SMULH                             // d, a, b; Size is 8.
	UMULH                             // d, a, b; Size is 8.
	SDIV                              // d, a, b, here and in the next five
	UDIV                              //
	LSLV                              //
	LSRV                              //
	ASRV                              //
	RORV                              //
	EXTR                              // d = the low half of a:b >> Imm
	UBFM                              // d, a, Imm from Extract or Insert
	SBFM                              // d, a, Imm from Extract or Insert
	CMP                               // a, b shifted by Imm
	CMPX                              // a*, b extended by Imm
	CMPI                              // a*, Imm that IsArithmetic
	TST                               // a, b shifted by Imm
	TSTI                              // a, Imm that IsLogical
	CCMP                              // If Cond holds it compares a and b, and else sets the flags to Imm.
	CCMPI                             // The same, with a and Imm>>4, which is from -31 to 31.
	CSEL                              // d = Cond ? a : b
	CSINC                             // d = Cond ? a : b+1
	CSINV                             // d = Cond ? a : ^b
	LDR                               // d = Mem, with the mode in Cond. Size may be 1 or 2, here and in the next two.
	LDRS                              // The same, with the sign extended to 64 bits; Size is not 8.
	STR                               // Mem = a
	LDP                               // d, d = Mem, whose Disp IsPairOffset
	STP                               // Mem = a, b
	LDRF                              // These four are the same for vector registers. Size may be 16, and in the first two 1 or 2.
	STRF                              //
	LDPF                              //
	STPF                              //
	B                                 // Mem is the target: a symbol or label.
	BL                                // As B.
	CBZ                               // a; Mem is a label, here and in the next three.
	CBNZ                              // a
	TBZ                               // a, the bit Imm
	TBNZ                              // a, the bit Imm
	BR                                // a
	BLR                               // a
	RET                               //
	BRK                               //
	NOP                               //
	FMOV                              // d, a
	FMOVI                             // d = the float whose encoding is Imm, which IsFloat
	FMOVTOV                           // Vector d = integer a
	FMOVTOR                           // Integer d = vector a
	VMOV                              // d, a: all 16 bytes
	VZERO                             // d = 0: all 16 bytes
	BIT                               // d = c ? b : a, for each of 128 bits; d is a.
	FADD                              // d, a, b, here and in the next five
	FSUB                              //
	FMUL                              //
	FDIV                              //
	FNMUL                             //
	FABD                              //
	FNEG                              // d, a, here and in the next seven
	FABS                              //
	FSQRT                             //
	FRINTN                            //
	FRINTP                            //
	FRINTM                            //
	FRINTZ                            //
	FRINTA                            //
	FCVT                              // d = a, a float of Size bytes, at the other size
	SCVTFS                            // Float d = integer a. Size is the integer's, here and in the next seven.
	SCVTFD                            //
	UCVTFS                            //
	UCVTFD                            //
	FCVTZSS                           // Integer d = float a
	FCVTZSD                           //
	FCVTZUS                           //
	FCVTZUD                           //
	FCMP                              // a, b
	FCMPZ                             // a, with zero
	FCCMP                             // As CCMP.
	FCSEL                             // As CSEL.
	FMADD                             // d = a*b + c, rounded once
	CLZ                               // d, a, here and in the next two
	RBIT                              //
	REV                               //
	CNT                               // d = the number of ones in each of the low 8 bytes of the vector a
	ADDV                              // d = the sum of those bytes
	LDAR                              // d = the memory at a*, with acquire order. Size may be 1 or 2, here and in the next three.
	LDAXR                             // The same, and exclusive.
	STLR                              // The memory at b* = a, with release order.
	STLXR                             // The same, if it is still exclusive, written d, a, b*; d is zero if it was.
	DMB                               // A full barrier in the inner shareable domain.
	ISB                               // Discards the instructions that have been fetched ahead.
	BRKDEBUG                          // The breakpoint that debuggers step over.
	firstVector
)

// A shape gives the roles of an instruction's Regs, and the lowest bit of each one's field.
type shape struct {
	roles  [4]asm.Role
	fields [4]uint8
}

const (
	use = asm.Use
	def = asm.Def

	rd, rn, ra, rm = 0, 5, 10, 16
)

const (
	bare = iota
	result
	update
	unary
	binary
	ternary
	insert
	merge
	duplicate
	test
	compare
	store
	loadPair
	storePair
	storeAt
	storeExclusive
)

var shapes = [...]shape{
	result:         {[4]asm.Role{def}, [4]uint8{rd}},
	update:         {[4]asm.Role{def | asm.Tied, use}, [4]uint8{rd, rd}},
	unary:          {[4]asm.Role{def, use}, [4]uint8{rd, rn}},
	binary:         {[4]asm.Role{def, use, use}, [4]uint8{rd, rn, rm}},
	ternary:        {[4]asm.Role{def, use, use, use}, [4]uint8{rd, rn, rm, ra}},
	insert:         {[4]asm.Role{def | asm.Tied, use, use, use}, [4]uint8{rd, rd, rn, rm}},
	merge:          {[4]asm.Role{def | asm.Tied, use, use}, [4]uint8{rd, rd, rn}},
	duplicate:      {[4]asm.Role{def, use}, [4]uint8{rd, rm}},
	test:           {[4]asm.Role{use}, [4]uint8{rn}},
	compare:        {[4]asm.Role{use, use}, [4]uint8{rn, rm}},
	store:          {[4]asm.Role{use}, [4]uint8{rd}},
	loadPair:       {[4]asm.Role{def, def}, [4]uint8{rd, ra}},
	storePair:      {[4]asm.Role{use, use}, [4]uint8{rd, ra}},
	storeAt:        {[4]asm.Role{use, use}, [4]uint8{rd, rn}},
	storeExclusive: {[4]asm.Role{def | asm.Early, use, use}, [4]uint8{rm, rd, rn}},
}

// An operand says how an instruction encodes what is not among its Regs.
type operand uint8

const (
	none operand = iota
	modifier
	arithmetic
	bitmask
	halfword
	smallFloat
	condition
	conditionalFlags
	conditionalImm
	memory
	memoryPair
	accessSize
	target
	bitAndTarget
	again // The second register is in a second field.
	// These stand for one of several other instructions.
	anyMove
	anyConstant
	anyAddress
	// These are for vectors.
	lanes
	narrowLanes
	half
	extendedHalf
	leftShift
	rightShift
	firstByte
	factorLane
	oneLane
	twoLanes
	loadedLanes
	accessedLane
	repeatedBits
)

// A row holds the bits of an instruction on 4 bytes, and those that differ on 8.
type row struct {
	bits, wide uint32
	shape      uint8
	operand    operand
}

const (
	sf     = 1 << 31
	double = 1 << 22
	// negate turns an addition of an immediate into a subtraction, and back.
	negate = 1 << 30
	// vector marks the loads and stores of vector registers.
	vector = 1 << 26
)

var table = [firstVector]row{
	MOV:  {0x2A0003E0, sf, duplicate, anyMove},
	MOVI: {0, 0, result, anyConstant},
	MOVZ: {0x52800000, sf, result, halfword},
	MOVN: {0x12800000, sf, result, halfword},
	MOVK: {0x72800000, sf, update, halfword},
	ADR:  {0x10000000, 0, result, anyAddress},

	ADD:   {0x0B000000, sf, binary, modifier},
	SUB:   {0x4B000000, sf, binary, modifier},
	AND:   {0x0A000000, sf, binary, modifier},
	ORR:   {0x2A000000, sf, binary, modifier},
	EOR:   {0x4A000000, sf, binary, modifier},
	BIC:   {0x0A200000, sf, binary, modifier},
	ORN:   {0x2A200000, sf, binary, modifier},
	EON:   {0x4A200000, sf, binary, modifier},
	ADDX:  {0x0B200000, sf, binary, modifier},
	SUBX:  {0x4B200000, sf, binary, modifier},
	SUBSX: {0x6B200000, sf, binary, modifier},
	ADDI:  {0x11000000, sf, unary, arithmetic},
	ANDI:  {0x12000000, sf, unary, bitmask},
	ORRI:  {0x32000000, sf, unary, bitmask},
	EORI:  {0x52000000, sf, unary, bitmask},
	MADD:  {0x1B000000, sf, ternary, none},
	MSUB:  {0x1B008000, sf, ternary, none},
	SMULH: {0x9B407C00, 0, binary, none},
	UMULH: {0x9BC07C00, 0, binary, none},
	SDIV:  {0x1AC00C00, sf, binary, none},
	UDIV:  {0x1AC00800, sf, binary, none},
	LSLV:  {0x1AC02000, sf, binary, none},
	LSRV:  {0x1AC02400, sf, binary, none},
	ASRV:  {0x1AC02800, sf, binary, none},
	RORV:  {0x1AC02C00, sf, binary, none},
	EXTR:  {0x13800000, sf | 1<<22, binary, modifier},
	UBFM:  {0x53000000, sf | 1<<22, unary, modifier},
	SBFM:  {0x13000000, sf | 1<<22, unary, modifier},

	CMP:   {0x6B00001F, sf, compare, modifier},
	CMPX:  {0x6B20001F, sf, compare, modifier},
	CMPI:  {0x7100001F, sf, test, arithmetic},
	TST:   {0x6A00001F, sf, compare, modifier},
	TSTI:  {0x7200001F, sf, test, bitmask},
	CCMP:  {0x7A400000, sf, compare, conditionalFlags},
	CCMPI: {0x7A400800, sf, test, conditionalImm},
	CSEL:  {0x1A800000, sf, binary, condition},
	CSINC: {0x1A800400, sf, binary, condition},
	CSINV: {0x5A800000, sf, binary, condition},

	LDR:  {0x38400000, 0, result, memory},
	LDRS: {0x38800000, 0, result, memory},
	STR:  {0x38000000, 0, store, memory},
	LDP:  {0x28400000, sf, loadPair, memoryPair},
	STP:  {0x28000000, sf, storePair, memoryPair},
	LDRF: {0x38400000 | vector, 0, result, memory},
	STRF: {0x38000000 | vector, 0, store, memory},
	LDPF: {0x28400000 | vector, 1 << 30, loadPair, memoryPair},
	STPF: {0x28000000 | vector, 1 << 30, storePair, memoryPair},

	B:    {0x14000000, 0, bare, target},
	BL:   {0x94000000, 0, bare, target},
	CBZ:  {0x34000000, sf, store, target},
	CBNZ: {0x35000000, sf, store, target},
	TBZ:  {0x36000000, 0, store, bitAndTarget},
	TBNZ: {0x37000000, 0, store, bitAndTarget},
	BR:   {0xD61F0000, 0, test, none},
	BLR:  {0xD63F0000, 0, test, none},
	RET:  {0xD65F03C0, 0, bare, none},
	BRK:  {0xD4200020, 0, bare, none},
	NOP:  {0xD503201F, 0, bare, none},

	FMOV:    {0x1E204000, double, unary, none},
	FMOVI:   {0x1E201000, double, result, smallFloat},
	FMOVTOV: {0x1E270000, sf | double, unary, none},
	FMOVTOR: {0x1E260000, sf | double, unary, none},
	VMOV:    {0x4EA01C00, 0, duplicate, again},
	VZERO:   {0x6F00E400, 0, result, none},
	BIT:     {0x6EA01C00, 0, insert, none},
	FADD:    {0x1E202800, double, binary, none},
	FSUB:    {0x1E203800, double, binary, none},
	FMUL:    {0x1E200800, double, binary, none},
	FDIV:    {0x1E201800, double, binary, none},
	FNMUL:   {0x1E208800, double, binary, none},
	FABD:    {0x7EA0D400, double, binary, none},
	FNEG:    {0x1E214000, double, unary, none},
	FABS:    {0x1E20C000, double, unary, none},
	FSQRT:   {0x1E21C000, double, unary, none},
	FRINTN:  {0x1E244000, double, unary, none},
	FRINTP:  {0x1E24C000, double, unary, none},
	FRINTM:  {0x1E254000, double, unary, none},
	FRINTZ:  {0x1E25C000, double, unary, none},
	FRINTA:  {0x1E264000, double, unary, none},
	FCVT:    {0x1E22C000, double | 1<<15, unary, none},
	SCVTFS:  {0x1E220000, sf, unary, none},
	SCVTFD:  {0x1E220000 | double, sf, unary, none},
	UCVTFS:  {0x1E230000, sf, unary, none},
	UCVTFD:  {0x1E230000 | double, sf, unary, none},
	FCVTZSS: {0x1E380000, sf, unary, none},
	FCVTZSD: {0x1E380000 | double, sf, unary, none},
	FCVTZUS: {0x1E390000, sf, unary, none},
	FCVTZUD: {0x1E390000 | double, sf, unary, none},
	FCMP:    {0x1E202000, double, compare, none},
	FCMPZ:   {0x1E202008, double, test, none},
	FCCMP:   {0x1E200400, double, compare, conditionalFlags},
	FCSEL:   {0x1E200C00, double, binary, condition},
	FMADD:   {0x1F000000, double, ternary, none},

	CLZ:  {0x5AC01000, sf, unary, none},
	RBIT: {0x5AC00000, sf, unary, none},
	REV:  {0x5AC00800, sf | 1<<10, unary, none},
	CNT:  {0x0E205800, 0, unary, none},
	ADDV: {0x0E31B800, 0, unary, none},

	LDAR:     {0x08DFFC00, 0, unary, accessSize},
	LDAXR:    {0x085FFC00, 0, unary, accessSize},
	STLR:     {0x089FFC00, 0, storeAt, accessSize},
	STLXR:    {0x0800FC00, 0, storeExclusive, accessSize},
	DMB:      {0xD5033BBF, 0, bare, none},
	ISB:      {0xD5033FDF, 0, bare, none},
	BRKDEBUG: {0xD43E0000, 0, bare, none},
}

func rowOf(op asm.Opcode) *row {
	if op < firstVector {
		return &table[op]
	}
	return &vectorTable[op]
}

// Forms returns what the register allocator needs to know about each opcode.
// A call reads the registers in its Inst.Imm.
func Forms() []asm.Form {
	forms := make([]asm.Form, NumOpcodes)
	for op := asm.FirstOpcode; op < NumOpcodes; op++ {
		forms[op].Roles = shapes[rowOf(op).shape].roles
	}
	forms[BL].Traits = asm.Calls | asm.ReadsImm
	forms[BLR].Traits = asm.Calls | asm.ReadsImm
	return forms
}
