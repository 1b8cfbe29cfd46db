package arm64

import (
	bin "encoding/binary"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir/ints"
)

// layout is the asm.Encoding of arm64. What it is given to reach a label or constant
// is the short form of the instruction, with a distance of zero.
type layout struct{}

const (
	branchOnFlags = 0x54000000
	loadLiteral   = 0x1C000000
	// farSize is that of the code that puts any address in x16, and uses it.
	farSize = 16
)

func isJump(inst uint32) bool    { return inst&0x7C000000 == table[B].bits }
func isBitTest(inst uint32) bool { return inst&0x7E000000 == table[TBZ].bits }
func isAddress(inst uint32) bool { return inst&0x9F000000 == table[ADR].bits }
func isLoad(inst uint32) bool    { return inst&0x3F000000 == loadLiteral }

// distanceField returns where inst keeps its distance in words. An adr has two more bits elsewhere.
func distanceField(inst uint32) (lsb, width int) {
	switch {
	case isJump(inst):
		return 0, 26
	case isBitTest(inst):
		return 5, 14
	}
	return 5, 19
}

func (l layout) ReachSize(inst uint32, distance int32) uint8 {
	switch _, width := distanceField(inst); {
	case ints.FitsSigned(distance, width+2):
		return 4
	case isJump(inst) || isAddress(inst) || isLoad(inst):
		return farSize
	}
	return 4 + l.ReachSize(table[B].bits, distance-4)
}

func (l layout) PutReach(code []byte, inst uint32, distance int32) {
	size := l.ReachSize(inst, distance)
	l.PutPadding(code[size:])
	switch size {
	case 4:
		bin.LittleEndian.PutUint32(code, inst)
		l.PutDistance(code, distance)
	case farSize:
		l.putFar(code, inst, distance)
	default: // The opposite test skips a jump.
		opposite := inst ^ 1<<24
		if inst&^15 == branchOnFlags {
			opposite = inst ^ 1
		}
		l.PutReach(code[:4], opposite, int32(size))
		l.PutReach(code[4:size], table[B].bits, distance-4)
	}
}

func (l layout) putFar(code []byte, inst uint32, distance int32) {
	a := Assembler{asm.Buffer{Code: code[:0]}}
	a.put(table[ADR].bits | number(X16))
	l.PutDistance(code, distance&0xFFFF)
	a.Emit(asm.I(MOVZ, 4, X17).WithImm(1<<16 | int64(uint16(distance>>16))))
	a.Emit(asm.I(ADDX, 8, X16, X16, X17).WithImm(SXTW))
	switch d := asm.Reg(inst & 31); {
	case isAddress(inst):
		a.Emit(asm.I(MOV, 8, X0+d, X16))
	case isLoad(inst):
		a.Emit(asm.I(LDRF, 4<<(inst>>30), V0+d).WithMem(asm.At(X16, 0)))
	case inst == table[BL].bits:
		a.Emit(asm.I(BLR, 8, X16))
	default:
		a.Emit(asm.I(BR, 8, X16))
	}
}

func (layout) PutDistance(code []byte, distance int32) {
	inst := bin.LittleEndian.Uint32(code)
	lsb, width := distanceField(inst)
	if isAddress(inst) {
		inst |= uint32(distance) & 3 << 29
	}
	bin.LittleEndian.PutUint32(code, inst|uint32(distance>>2)&(1<<width-1)<<lsb)
}

func (layout) PutPadding(code []byte) {
	for ; len(code) > 0; code = code[4:] {
		bin.LittleEndian.PutUint32(code, table[NOP].bits)
	}
}
