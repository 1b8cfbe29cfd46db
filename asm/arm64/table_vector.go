package arm64

import "github.com/ksc/ksc/asm"

// The opcodes on 16 bytes of lanes. Inst.Size is that of a lane, or of the wider where there
// are two kinds. A V sets a name apart from a scalar one. What adds to a result has it as its a.
const (
	VADD  = firstVector + iota // d, a, b, down to TRN2
	VSUB                       //
	SQADD                      //
	UQADD                      //
	SQSUB                      //
	UQSUB                      //
	SSHL                       // These four shift right if the low byte of b's lane is negative.
	USHL                       //
	SQSHL                      //
	UQSHL                      //
	CMEQ                       //
	CMGT                       //
	CMGE                       //
	CMHI                       //
	CMHS                       //
	CMTST                      //
	ADDP                       //
	VMUL                       // Size is not 8, here and in the next four.
	SMIN                       //
	SMAX                       //
	UMIN                       //
	UMAX                       //
	ZIP1                       //
	ZIP2                       //
	UZP1                       //
	UZP2                       //
	TRN1                       //
	TRN2                       //
	MLA                        // d = a + b*c; Size is not 8.
	MLS                        // d = a - b*c; Size is not 8.

	VABS  // d, a, down to UMAXV
	VNEG  //
	CMEQZ // These five compare with zero.
	CMGTZ //
	CMGEZ //
	CMLTZ //
	CMLEZ //
	REV16 // These three reverse the lanes within so many bits, which must be more than a lane.
	REV32 //
	REV64 //
	VCLZ  // Size is not 8, here and in the next five.
	VADDV // These five combine all the lanes into the first.
	SMINV //
	SMAXV //
	UMINV //
	UMAXV //
	SHL   // d, a, Imm less than the bits of a lane
	USHR  // d, a, Imm from 1 to the bits of a lane
	SSHR  // As USHR.

	VAND  // d, a, b. Size is of no account, down to EXT.
	VORR  //
	VEOR  //
	VBIC  //
	VORN  //
	BSL   // d = a ? b : c, for each bit; d is a.
	BIF   // d = c ? a : b, for each bit; d is a.
	VNOT  // d, a
	VRBIT // d = a, with the bits of each byte reversed
	VCNT  // d = the number of ones in each byte of a
	TBL   // d = the bytes of a that b numbers, and zero for a number over 15
	TBX   // d = the bytes of b that c numbers, and that of a for a number over 15; d is a.
	EXT   // d = 16 bytes of a and then b, from the byte Imm

	SXTL   // d = half of a, widened. Cond says which half, down to FCVTL.
	UXTL   //
	SADDW  // d = a + half of b
	UADDW  //
	SMULL  // d = half of a * half of b
	UMULL  //
	SMLAL  // d = a + half of b * half of c
	UMLAL  //
	FCVTL  // As SXTL, for floats.
	UADDLP // d = the sums of neighbours in a
	XTN    // The low half of d = a, narrowed.
	FCVTN  // The same for floats.
	FCVTN2 // The high half of d = b, narrowed; d is a.

	VFADD   // d, a, b, down to FCMGE. From here to FMLSE, Size is 4 or 8.
	VFSUB   //
	VFMUL   //
	VFDIV   //
	FMIN    //
	FMAX    //
	FMINNM  //
	FMAXNM  //
	FMINP   //
	FMAXP   //
	FMINNMP //
	FMAXNMP //
	FCMEQ   //
	FCMGT   //
	FCMGE   //
	FCMEQZ  // d, a, down to FMAXNMV
	FCMGTZ  //
	FCMGEZ  //
	FCMLTZ  //
	FCMLEZ  //
	VFNEG   //
	VFABS   //
	VFSQRT  //
	VFRINTN //
	VFRINTP //
	VFRINTM //
	VFRINTZ //
	VFRINTA //
	VSCVTF  //
	VUCVTF  //
	VFCVTZS //
	VFCVTZU //
	FMINV   // Size is 4, here and in the next three.
	FMAXV   //
	FMINNMV //
	FMAXNMV //
	FMLA    // d = a + b*c, rounded once
	FMLS    // d = a - b*c, rounded once
	FMULE   // These six take the lane Imm of their last operand for all its lanes.
	FMLAE   //
	FMLSE   //
	MULE    // Size is 4, here and in the next two.
	MLAE    //
	MLSE    //

	VMOVI // d = Imm in both halves, which IsVectorImmediate
	DUP   // d = the lane Imm of a, in every lane
	DUPR  // d = the integer a, in every lane
	INS   // d = a, with a lane of b in one of its own; Imm is from LaneMove.
	INSR  // d = a, with the integer b in the lane Imm
	UMOV  // Integer d = the lane Imm of a
	SMOV  // The same, with its sign; Size is not 8.
	LD1R  // d = the memory at a*, in every lane
	LD1   // d = a, with the memory at b* in the lane Imm
	ST1   // The memory at b* = the lane Imm of a.

	// NumOpcodes is where a client's pseudo-instructions may start.
	NumOpcodes
)

// The halves of a vector, which are kept in Inst.Cond.
const (
	Low asm.Cond = iota
	High
)

// whole is the bit that makes an instruction work on all 16 bytes, or on the high half.
const whole = 1 << 30

var vectorTable = [NumOpcodes]row{
	VADD:  {0x4E208400, 0, binary, lanes},
	VSUB:  {0x6E208400, 0, binary, lanes},
	SQADD: {0x4E200C00, 0, binary, lanes},
	UQADD: {0x6E200C00, 0, binary, lanes},
	SQSUB: {0x4E202C00, 0, binary, lanes},
	UQSUB: {0x6E202C00, 0, binary, lanes},
	SSHL:  {0x4E204400, 0, binary, lanes},
	USHL:  {0x6E204400, 0, binary, lanes},
	SQSHL: {0x4E204C00, 0, binary, lanes},
	UQSHL: {0x6E204C00, 0, binary, lanes},
	CMEQ:  {0x6E208C00, 0, binary, lanes},
	CMGT:  {0x4E203400, 0, binary, lanes},
	CMGE:  {0x4E203C00, 0, binary, lanes},
	CMHI:  {0x6E203400, 0, binary, lanes},
	CMHS:  {0x6E203C00, 0, binary, lanes},
	CMTST: {0x4E208C00, 0, binary, lanes},
	ADDP:  {0x4E20BC00, 0, binary, lanes},
	VMUL:  {0x4E209C00, 0, binary, lanes},
	SMIN:  {0x4E206C00, 0, binary, lanes},
	SMAX:  {0x4E206400, 0, binary, lanes},
	UMIN:  {0x6E206C00, 0, binary, lanes},
	UMAX:  {0x6E206400, 0, binary, lanes},
	ZIP1:  {0x4E003800, 0, binary, lanes},
	ZIP2:  {0x4E007800, 0, binary, lanes},
	UZP1:  {0x4E001800, 0, binary, lanes},
	UZP2:  {0x4E005800, 0, binary, lanes},
	TRN1:  {0x4E002800, 0, binary, lanes},
	TRN2:  {0x4E006800, 0, binary, lanes},
	MLA:   {0x4E209400, 0, insert, lanes},
	MLS:   {0x6E209400, 0, insert, lanes},

	VABS:  {0x4E20B800, 0, unary, lanes},
	VNEG:  {0x6E20B800, 0, unary, lanes},
	CMEQZ: {0x4E209800, 0, unary, lanes},
	CMGTZ: {0x4E208800, 0, unary, lanes},
	CMGEZ: {0x6E208800, 0, unary, lanes},
	CMLTZ: {0x4E20A800, 0, unary, lanes},
	CMLEZ: {0x6E209800, 0, unary, lanes},
	REV16: {0x4E201800, 0, unary, lanes},
	REV32: {0x6E200800, 0, unary, lanes},
	REV64: {0x4E200800, 0, unary, lanes},
	VCLZ:  {0x6E204800, 0, unary, lanes},
	VADDV: {0x4E31B800, 0, unary, lanes},
	SMINV: {0x4E31A800, 0, unary, lanes},
	SMAXV: {0x4E30A800, 0, unary, lanes},
	UMINV: {0x6E31A800, 0, unary, lanes},
	UMAXV: {0x6E30A800, 0, unary, lanes},
	SHL:   {0x4F005400, 0, unary, leftShift},
	USHR:  {0x6F000400, 0, unary, rightShift},
	SSHR:  {0x4F000400, 0, unary, rightShift},

	VAND:  {0x4E201C00, 0, binary, none},
	VORR:  {0x4EA01C00, 0, binary, none},
	VEOR:  {0x6E201C00, 0, binary, none},
	VBIC:  {0x4E601C00, 0, binary, none},
	VORN:  {0x4EE01C00, 0, binary, none},
	BSL:   {0x6E601C00, 0, insert, none},
	BIF:   {0x6EE01C00, 0, insert, none},
	VNOT:  {0x6E205800, 0, unary, none},
	VRBIT: {0x6E605800, 0, unary, none},
	VCNT:  {0x4E205800, 0, unary, none},
	TBL:   {0x4E000000, 0, binary, none},
	TBX:   {0x4E001000, 0, insert, none},
	EXT:   {0x6E000000, 0, binary, firstByte},

	SXTL:   {0x0F00A400, 0, unary, extendedHalf},
	UXTL:   {0x2F00A400, 0, unary, extendedHalf},
	SADDW:  {0x0E201000, 0, binary, narrowLanes},
	UADDW:  {0x2E201000, 0, binary, narrowLanes},
	SMULL:  {0x0E20C000, 0, binary, narrowLanes},
	UMULL:  {0x2E20C000, 0, binary, narrowLanes},
	SMLAL:  {0x0E208000, 0, insert, narrowLanes},
	UMLAL:  {0x2E208000, 0, insert, narrowLanes},
	FCVTL:  {0x0E217800, double, unary, half},
	UADDLP: {0x6E202800, 0, unary, narrowLanes},
	XTN:    {0x0E212800, 0, unary, narrowLanes},
	FCVTN:  {0x0E216800, double, unary, none},
	FCVTN2: {0x4E216800, double, merge, none},

	VFADD:   {0x4E20D400, double, binary, none},
	VFSUB:   {0x4EA0D400, double, binary, none},
	VFMUL:   {0x6E20DC00, double, binary, none},
	VFDIV:   {0x6E20FC00, double, binary, none},
	FMIN:    {0x4EA0F400, double, binary, none},
	FMAX:    {0x4E20F400, double, binary, none},
	FMINNM:  {0x4EA0C400, double, binary, none},
	FMAXNM:  {0x4E20C400, double, binary, none},
	FMINP:   {0x6EA0F400, double, binary, none},
	FMAXP:   {0x6E20F400, double, binary, none},
	FMINNMP: {0x6EA0C400, double, binary, none},
	FMAXNMP: {0x6E20C400, double, binary, none},
	FCMEQ:   {0x4E20E400, double, binary, none},
	FCMGT:   {0x6EA0E400, double, binary, none},
	FCMGE:   {0x6E20E400, double, binary, none},
	FCMEQZ:  {0x4EA0D800, double, unary, none},
	FCMGTZ:  {0x4EA0C800, double, unary, none},
	FCMGEZ:  {0x6EA0C800, double, unary, none},
	FCMLTZ:  {0x4EA0E800, double, unary, none},
	FCMLEZ:  {0x6EA0D800, double, unary, none},
	VFNEG:   {0x6EA0F800, double, unary, none},
	VFABS:   {0x4EA0F800, double, unary, none},
	VFSQRT:  {0x6EA1F800, double, unary, none},
	VFRINTN: {0x4E218800, double, unary, none},
	VFRINTP: {0x4EA18800, double, unary, none},
	VFRINTM: {0x4E219800, double, unary, none},
	VFRINTZ: {0x4EA19800, double, unary, none},
	VFRINTA: {0x6E218800, double, unary, none},
	VSCVTF:  {0x4E21D800, double, unary, none},
	VUCVTF:  {0x6E21D800, double, unary, none},
	VFCVTZS: {0x4EA1B800, double, unary, none},
	VFCVTZU: {0x6EA1B800, double, unary, none},
	FMINV:   {0x6EB0F800, 0, unary, none},
	FMAXV:   {0x6E30F800, 0, unary, none},
	FMINNMV: {0x6EB0C800, 0, unary, none},
	FMAXNMV: {0x6E30C800, 0, unary, none},
	FMLA:    {0x4E20CC00, double, insert, none},
	FMLS:    {0x4EA0CC00, double, insert, none},
	FMULE:   {0x4F809000, double, binary, factorLane},
	FMLAE:   {0x4F801000, double, insert, factorLane},
	FMLSE:   {0x4F805000, double, insert, factorLane},
	MULE:    {0x4F808000, 0, binary, factorLane},
	MLAE:    {0x6F800000, 0, insert, factorLane},
	MLSE:    {0x6F804000, 0, insert, factorLane},

	VMOVI: {0x4F000400, 0, result, repeatedBits},
	DUP:   {0x4E000400, 0, unary, oneLane},
	DUPR:  {0x4E000C00, 0, unary, oneLane},
	INS:   {0x6E000400, 0, merge, twoLanes},
	INSR:  {0x4E001C00, 0, merge, oneLane},
	UMOV:  {0x0E003C00, whole, unary, oneLane},
	SMOV:  {0x4E002C00, 0, unary, oneLane},
	LD1R:  {0x4D40C000, 0, unary, loadedLanes},
	LD1:   {0x0D400000, 1 << 10, merge, accessedLane},
	ST1:   {0x0D000000, 1 << 10, storeAt, accessedLane},
}
