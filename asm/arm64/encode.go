package arm64

import (
	bin "encoding/binary"
	"math/bits"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir/ints"
)

// Assembler encodes one function at a time. The zero value is ready. Like any
// assembler's input, its instructions must exist: it panics on an immediate that does not.
type Assembler struct{ asm.Buffer }

// Finish returns the function so far as a Local symbol, and starts the next.
func (a *Assembler) Finish(name string) *asm.Symbol { return a.Link(name, layout{}) }

// Branch adds the shortest branch that reaches l.
func (a *Assembler) Branch(cond asm.Cond, l asm.Label) {
	if cond == Always {
		a.Reach(table[B].bits, l.Mem())
	} else {
		a.Reach(branchOnFlags|uint32(cond), l.Mem())
	}
}

// Emit appends an instruction.
func (a *Assembler) Emit(in asm.Inst) { a.Encode(&in) }

// Encode is Emit without the copy.
func (a *Assembler) Encode(in *asm.Inst) {
	r := rowOf(in.Op)
	word, sh := r.bits, &shapes[r.shape]
	if in.Size == 8 {
		word ^= r.wide
	}
	for i := 0; i < len(sh.roles) && sh.roles[i] != 0; i++ {
		word |= number(in.Regs[i]) << sh.fields[i]
	}
	switch r.operand {
	case none:
		a.put(word)
	case modifier:
		a.put(word | uint32(in.Imm)<<10)
	case arithmetic:
		a.arithmetic(word, in)
	case bitmask:
		a.put(word | must(logical(in.Size, in.Imm))<<10)
	case halfword:
		a.put(word | uint32(in.Imm)<<5)
	case smallFloat:
		a.put(word | must(float8(in.Size, in.Imm))<<13)
	case conditionalImm:
		n := in.Imm >> 4
		if n < 0 {
			word, n = word^negate, -n
		}
		word |= must(uint32(n), n < 32) << rm
		fallthrough
	case conditionalFlags:
		word |= uint32(in.Imm & 15)
		fallthrough
	case condition:
		a.put(word | uint32(in.Cond)<<12)
	case memory:
		a.access(word, in)
	case memoryPair:
		a.accessPair(word, in)
	case accessSize:
		a.put(word | sizeBits(uint32(bits.TrailingZeros8(in.Size))))
	case bitAndTarget:
		a.Reach(word|uint32(in.Imm>>5<<31|in.Imm&31<<19), in.Mem)
	case target:
		if in.Mem.Kind == asm.MemLabel {
			a.Reach(word, in.Mem)
		} else {
			a.relocated(word, in.Mem, asm.Branch26)
		}
	case again:
		a.put(word | number(in.Regs[1])<<rn)
	case anyMove:
		if in.Regs[0] == SP || in.Regs[1] == SP {
			a.Emit(asm.I(ADDI, in.Size, in.Regs[0], in.Regs[1]))
		} else {
			a.put(word)
		}
	case anyConstant:
		a.moveImmediate(in.Size, in.Regs[0], in.Imm)
	case anyAddress:
		a.address(in.Regs[0], in.Mem)
	default:
		a.put(word | vectorFields(r.operand, in))
	}
}

func (a *Assembler) put(word uint32) { a.Code = bin.LittleEndian.AppendUint32(a.Code, word) }

func (a *Assembler) relocated(word uint32, m asm.Mem, kind asm.RelocKind) {
	a.Refer(m, kind)
	a.put(word)
}

func must(field uint32, fits bool) uint32 {
	if !fits {
		panic("arm64: an operand does not fit its instruction")
	}
	return field
}

func (a *Assembler) arithmetic(word uint32, in *asm.Inst) {
	n := in.Imm
	if n < 0 {
		word, n = word^negate, -n
	}
	switch d, size := in.Regs[0], in.Size; {
	case n&^0xFFF == 0:
		a.put(word | uint32(n)<<10)
	case n&^0xFFF000 == 0 || in.Op != ADDI:
		a.put(word | 1<<22 | must(uint32(n>>12), IsArithmetic(n))<<10)
	case n&^0xFFFFFF == 0:
		low := in.Imm % 0x1000
		a.Emit(asm.I(ADDI, size, d, in.Regs[1]).WithImm(in.Imm - low))
		a.Emit(asm.I(ADDI, size, d, d).WithImm(low))
	default:
		a.moveImmediate(size, X17, in.Imm)
		a.Emit(asm.I(ADDX, size, d, in.Regs[1], X17).WithImm(UXTX))
	}
}

func (a *Assembler) moveImmediate(size uint8, d asm.Reg, n int64) {
	if uint64(n)>>32 == 0 {
		size = 4 // That clears the upper half.
	}
	fill, others := background(size, n)
	if others > 1 && IsLogical(size, n) {
		a.Emit(asm.I(ORRI, size, d, ZR).WithImm(n))
		return
	}
	op, flip := MOVZ, fill
	if fill != 0 {
		op = MOVN
	}
	for i := range int64(size / 2) {
		if half := uint16(n >> (16 * i)); half != fill || others == 0 && i == 0 {
			a.Emit(asm.I(op, size, d, d).WithImm(i<<16 | int64(half^flip)))
			op, flip = MOVK, 0
		}
	}
}

func (a *Assembler) address(d asm.Reg, m asm.Mem) {
	const adrp, loadWord = 0x90000000, 0xF9400000
	switch self := number(d)<<rn | number(d); m.Kind {
	case asm.MemSymbol:
		a.relocated(adrp|number(d), m, asm.Page21)
		a.relocated(table[ADDI].bits|sf|self, m, asm.PageOffset12)
	case asm.MemGOT:
		a.relocated(adrp|number(d), m, asm.GOTPage21)
		a.relocated(loadWord|self, m, asm.GOTPageOffset12)
	case asm.MemBase:
		a.Emit(asm.I(ADDI, 8, d, m.Base).WithImm(int64(m.Disp)))
	default:
		a.Reach(table[ADR].bits|number(d), m)
	}
}

// access encodes a load or store. An index is shifted by nothing, or by the size.
func (a *Assembler) access(word uint32, in *asm.Inst) {
	m, scale := in.Mem, uint32(bits.TrailingZeros8(in.Size))
	indexed := m.Index != asm.NoReg
	switch {
	case m.Kind == asm.MemPool && in.Op == LDRF:
		a.Reach(loadLiteral|(scale-2)<<30|number(in.Regs[0]), m)
		return
	case m.Kind == asm.MemGOT && in.Op == LDR:
		a.address(in.Regs[0], m)
		return
	case m.Kind != asm.MemBase || indexed && m.Disp != 0:
		a.address(X17, m)
		m.Base, m.Disp = X17, 0
	case in.Cond == Offset && !isScaledOffset(in.Size, m.Disp) && !ints.FitsSigned(m.Disp, 9):
		low := m.Disp & 0xFFF
		if !isScaledOffset(in.Size, low) {
			low = 0
		}
		a.address(X17, asm.At(m.Base, m.Disp-low))
		m.Base, m.Disp = X17, low
	}
	word |= sizeBits(scale) | number(m.Base)<<rn
	switch {
	case indexed:
		extension := UXTX
		if in.Cond == IndexSXTW {
			extension = SXTW
		}
		scaled := must(min(uint32(m.Shift), 1), m.Shift == 0 || uint32(m.Shift) == scale)
		a.put(word | 0x200800 | number(m.Index)<<rm | uint32(extension)<<10 | scaled<<12)
	case in.Cond == Offset && isScaledOffset(in.Size, m.Disp):
		a.put(word | unsignedOffset | uint32(m.Disp)>>scale<<10)
	default:
		mode := [...]uint32{Offset: 0, PostIndex: 1, PreIndex: 3}[in.Cond]
		a.put(word | must(uint32(m.Disp&0x1FF), ints.FitsSigned(m.Disp, 9))<<12 | mode<<10)
	}
}

const unsignedOffset = 1 << 24

// sizeBits returns the fields that make a load or store move 1<<scale bytes.
func sizeBits(scale uint32) uint32 { return scale<<30 | scale>>2<<23 }

func (a *Assembler) accessPair(word uint32, in *asm.Inst) {
	if in.Size == 16 {
		word |= 1 << 31
	}
	mode := [...]uint32{PostIndex: 1, Offset: 2, PreIndex: 3}[in.Cond]
	offset := must(uint32(in.Mem.Disp/int32(in.Size)&0x7F), IsPairOffset(in.Size, in.Mem.Disp))
	a.put(word | mode<<23 | offset<<15 | number(in.Mem.Base)<<rn)
}
