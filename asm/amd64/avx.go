package amd64

import "github.com/ksc/ksc/asm"

// fifthBit returns the bit of a register's number that only EVEX has room for.
func fifthBit(r asm.Reg) byte {
	if HighVectorRegs.Has(r) {
		return 1
	}
	return 0
}

// operand returns the register that a shape puts in some field, if it has one.
func operand(in *asm.Inst, index int8) asm.Reg {
	if index == absent {
		return asm.NoReg
	}
	return in.Regs[index]
}

func needsEVEX(in *asm.Inst, r *row) bool {
	regs := in.Regs[0].Set() | in.Regs[1].Set() | in.Regs[2].Set() | in.Regs[3].Set()
	return r.flags&evexOnly != 0 || regs&HighVectorRegs != 0 || in.Size == 64 || in.Cond == Broadcast || r.shape == binary && in.Regs[3] != asm.NoReg
}

// avxOpcode encodes the shortest VEX or EVEX prefix that can express in, and the opcode.
// It is given the bits that REX would have, and returns the unit of a one-byte displacement.
func (a *Assembler) avxOpcode(in *asm.Inst, r *row, c code, ext byte) (dispUnit int32) {
	sh := &shapes[r.shape]
	// The two prefixes have one byte alike: W, vvvv inverted, one more bit, and the legacy prefix.
	common := ext & rexW << 4
	if r.flags&setW != 0 {
		common = 0x80
	}
	if sh.vvvv == absent {
		common |= 15 << 3
	} else {
		common |= ^number(in.Regs[sh.vvvv]) & 15 << 3
	}
	switch c.prefix {
	case 0x66:
		common |= 1
	case 0xF3:
		common |= 2
	case 0xF2:
		common |= 3
	}
	var length byte
	if r.flags&packed != 0 {
		length = in.Size / 32
	} else if r.flags&long != 0 {
		length = 1
	}

	switch ext &^= rexW; {
	case needsEVEX(in, r):
		if r.flags&evexW != 0 || r.flags&scalar != 0 && in.Size == 8 {
			common |= 0x80
		}
		ext = ext<<1 | fifthBit(operand(in, sh.rm))*rexX<<1 | fifthBit(operand(in, sh.reg))
		a.Code = append(a.Code, 0x62, ^ext<<4|c.escape, common|4, length<<5|evexOptions(in, r), c.opcode)
		return int32(MemSize(in))
	case ext&^rexR == 0 && common < 0x80 && c.escape == x0F:
		a.Code = append(a.Code, 0xC5, ^ext&rexR<<5|common|length<<2, c.opcode)
	default:
		a.Code = append(a.Code, 0xC4, ^ext<<5|c.escape, common|length<<2, c.opcode)
	}
	return 1
}

// evexOptions returns the last byte of an EVEX prefix, but for the length.
func evexOptions(in *asm.Inst, r *row) byte {
	const zeroes, broadcast = 0x80, 0x10
	sh := &shapes[r.shape]
	// An instruction has a vvvv or a vector as its index, never both.
	options := (1 ^ (fifthBit(operand(in, sh.vvvv)) | fifthBit(in.Mem.Index))) << 3
	if sh.mask != absent {
		options |= number(in.Regs[sh.mask])
	} else if r.shape == binary && in.Regs[3] != asm.NoReg {
		options |= number(in.Regs[3])
	}
	if r.shape == moveMasked {
		options |= zeroes
	}
	if in.Cond == Broadcast {
		options |= broadcast
	}
	return options
}
