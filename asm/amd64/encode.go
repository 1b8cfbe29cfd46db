package amd64

import (
	bin "encoding/binary"
	"math"
	"math/bits"

	"github.com/ksc/ksc/asm"
)

// Assembler encodes one function at a time. The zero value is ready. Like any
// assembler's input, its instructions must exist: operands are not checked.
type Assembler struct {
	asm.Buffer
	// VEX selects the AVX encoding of the SSE instructions, and so EVEX for those that need it.
	VEX bool
}

// I returns an instruction on size bytes with the given register operands.
func I(op asm.Opcode, size uint8, regs ...asm.Reg) asm.Inst { return asm.I(op, size, regs...) }

// Finish returns the function so far as a Local symbol, and starts the next.
func (a *Assembler) Finish(name string) *asm.Symbol { return a.Link(name, layout{}) }

// Branch adds the shortest branch that reaches l.
func (a *Assembler) Branch(cond asm.Cond, l asm.Label) { a.Reach(uint32(cond), l.Mem()) }

// The bits of a REX prefix.
const (
	rexB = 1 << iota
	rexX
	rexR
	rexW
	rex = 0x40
)

// Emit appends an instruction.
func (a *Assembler) Emit(in asm.Inst) { a.Encode(&in) }

// Encode is Emit without the copy.
func (a *Assembler) Encode(in *asm.Inst) {
	if in.Op == MOVI && (in.Size < 8 || in.Imm >= 0 || in.Imm < math.MinInt32) {
		a.moveImmediate(in)
		return
	}
	r := rowOf(in.Op)
	sh, c := &shapes[r.shape], r.code

	var ext byte
	reg, rm := c.digit, asm.NoReg
	if sh.reg != absent {
		reg = number(in.Regs[sh.reg])
		ext |= reg >> 3 * rexR
	}
	if sh.rm != absent {
		if rm = in.Regs[sh.rm]; rm != asm.NoReg {
			ext |= number(rm) >> 3 * rexB
		} else {
			ext |= extension(in.Mem.Base)*rexB | extension(in.Mem.Index)*rexX
		}
	}

	bytes := in.Size == 1 && r.flags&narrow != 0
	switch {
	case bytes:
		c.opcode &^= 1
	case in.Size == 2 && r.flags&word != 0:
		c.prefix = 0x66
	case in.Size == 8 && r.flags&wide != 0:
		ext |= rexW
	case in.Size == 4 && r.flags&scalar != 0:
		c.prefix = 0xF3
	case r.flags&scalar != 0:
		c.prefix = 0xF2
	}
	// Without a REX prefix, the numbers of spl to dil mean ah to bh.
	if bytes && sh.reg != absent && reg >= 4 || (bytes || r.flags&byteRM != 0) && rm >= RSP {
		ext |= rex
	}

	imm, immSize := in.Imm, 0
	switch {
	case r.shape == blend:
		imm, immSize = int64(number(in.Regs[3]))<<4, 1
	case r.flags&imm8 != 0:
		immSize = 1
	case r.flags&imm16 != 0:
		immSize = 2
	case r.flags&immShort != 0 && !bytes && imm == int64(int8(imm)):
		c.opcode |= 2
		immSize = 1
	case r.flags&immSized != 0:
		immSize = int(min(in.Size, 4))
	case r.flags&plusCond != 0:
		c.opcode += byte(in.Cond)
	case r.flags&plusReg != 0:
		c.opcode += number(rm) & 7
	}

	if r.flags&locked != 0 {
		a.Code = append(a.Code, 0xF0)
	}
	dispUnit := int32(1)
	if r.usesVEX(a.VEX) {
		dispUnit = a.avxOpcode(in, r, c, ext)
	} else {
		a.legacyOpcode(c, ext)
	}
	switch {
	case r.flags&relative != 0:
		a.distance(in.Mem, asm.Branch32, 0)
	case r.flags&digitOnly != 0:
		a.Code = append(a.Code, 0xC0|reg<<3)
	case sh.rm == absent || r.flags&plusReg != 0:
	case rm != asm.NoReg:
		a.Code = append(a.Code, 0xC0|reg&7<<3|number(rm)&7)
	default:
		a.address(reg&7<<3, &in.Mem, dispUnit, immSize)
	}
	if immSize != 0 {
		a.immediate(imm, immSize)
	}
}

// extension returns the fourth bit of the number of an optional register.
func extension(r asm.Reg) byte {
	if r == asm.NoReg {
		return 0
	}
	return number(r) >> 3
}

// moveImmediate encodes the forms of mov that have the register in the opcode.
func (a *Assembler) moveImmediate(in *asm.Inst) {
	ext, size := extension(in.Regs[0])*rexB, 4
	if in.Size == 8 && uint64(in.Imm) > math.MaxUint32 {
		ext, size = ext|rexW, 8
	}
	a.legacyOpcode(code{opcode: 0xB8 + number(in.Regs[0])&7}, ext)
	a.immediate(in.Imm, size)
}

func (a *Assembler) immediate(imm int64, size int) {
	a.Code = bin.LittleEndian.AppendUint64(a.Code, uint64(imm))[:len(a.Code)+size]
}

func (a *Assembler) legacyOpcode(c code, ext byte) {
	out := a.Code
	if c.prefix != 0 {
		out = append(out, c.prefix)
	}
	if ext != 0 {
		out = append(out, rex|ext)
	}
	switch c.escape {
	case x0F:
		out = append(out, 0x0F)
	case x0F38:
		out = append(out, 0x0F, 0x38)
	case x0F3A:
		out = append(out, 0x0F, 0x3A)
	}
	out = append(out, c.opcode)
	a.Code = out
}

// address encodes the ModRM byte, whose reg field is given, and what follows it.
// A displacement of one byte counts in units.
func (a *Assembler) address(modRM byte, m *asm.Mem, unit int32, immSize int) {
	const hasSIB, noIndex, noBase = 4, 4, 5
	if m.Kind != asm.MemBase {
		a.Code = append(a.Code, modRM|noBase)
		kind := asm.PCRel32
		if m.Kind == asm.MemGOT {
			kind = asm.GOTRel32
		}
		a.distance(*m, kind, immSize)
		return
	}
	base, disp, dispSize := number(m.Base)&7, m.Disp, 0
	units := disp >> bits.TrailingZeros32(uint32(unit))
	switch {
	case m.Base == asm.NoReg:
		base, dispSize = noBase, 4
	case disp != int32(int8(units))*unit:
		modRM, dispSize = modRM|0x80, 4
	case disp != 0 || base == noBase: // rbp and r13 always have a displacement.
		modRM, disp, dispSize = modRM|0x40, units, 1
	}
	switch {
	case m.Index != asm.NoReg:
		a.Code = append(a.Code, modRM|hasSIB, m.Shift<<6|number(m.Index)&7<<3|base)
	case base == hasSIB || m.Base == asm.NoReg: // rsp and r12 always have a SIB byte.
		a.Code = append(a.Code, modRM|hasSIB, noIndex<<3|base)
	default:
		a.Code = append(a.Code, modRM|base)
	}
	a.immediate(int64(disp), dispSize)
}

// distance leaves a field for the distance to m from the end of the instruction.
func (a *Assembler) distance(m asm.Mem, kind asm.RelocKind, immSize int) {
	m.Disp -= int32(4 + immSize)
	a.Refer(m, kind)
	a.immediate(0, 4)
}

// layout is the asm.Encoding of amd64.
type layout struct{}

func (layout) ReachSize(inst uint32, distance int32) uint8 {
	switch cond := asm.Cond(inst); {
	case distance-2 == int32(int8(distance-2)):
		return 2
	case cond == Always:
		return 5
	}
	return 6
}

func (l layout) PutReach(code []byte, inst uint32, distance int32) {
	distance -= int32(len(code))
	switch cond := asm.Cond(inst); {
	case len(code) == 2 && cond == Always:
		code[0], code[1] = 0xEB, byte(distance)
	case len(code) == 2:
		code[0], code[1] = 0x70+byte(cond), byte(distance)
	case cond == Always:
		code[0] = 0xE9
		l.PutDistance(code[1:], distance)
	default:
		code[0], code[1] = 0x0F, 0x80+byte(cond)
		l.PutDistance(code[2:], distance)
	}
}

func (layout) PutDistance(code []byte, distance int32) {
	bin.LittleEndian.PutUint32(code, uint32(distance))
}

// nops holds the no-op of each length that Intel recommends.
var nops = [...]string{
	1: "\x90",
	2: "\x66\x90",
	3: "\x0F\x1F\x00",
	4: "\x0F\x1F\x40\x00",
	5: "\x0F\x1F\x44\x00\x00",
	6: "\x66\x0F\x1F\x44\x00\x00",
	7: "\x0F\x1F\x80\x00\x00\x00\x00",
	8: "\x0F\x1F\x84\x00\x00\x00\x00\x00",
	9: "\x66\x0F\x1F\x84\x00\x00\x00\x00\x00",
}

func (layout) PutPadding(code []byte) {
	for len(code) > 0 {
		code = code[copy(code, nops[min(len(code), len(nops)-1)]):]
	}
}
