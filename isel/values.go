package isel

import (
	"encoding/binary"
	"strings"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// A value is what is known of an IR value, and of the op that defines it.
type value struct {
	bits      int64   // Of a literal; the offset of a local; an index in Selector.sources or Selector.fields.
	reg, mask asm.Reg // NoReg until they are asked for.
	// Two ops have the same epoch if they are in one block with no effect between them.
	epoch       uint32
	kind        Kind
	form        form
	known       knownBits
	hasEffect   bool
	maskable    bool
	isPlainLoad bool
	loadsSigned bool // It is an I32 that is loaded with its sign, which one of its users needs.
	isAtomic    bool
	mayBeAlias  bool // It is an extension or a mask, which may change nothing.
	isVector    bool // It is for a vector rule.
}

// A form says how a value gets into a register. Only a computed one or a field has a live range.
type form uint8

const (
	computed form = iota
	alias         // It is in the register of another.
	field         // It is part of a struct that an op gives in several registers.
	literal
	literalVector
	symbol
	local
)

func (s *Selector) makeAlias(v *value, source *ir.Value) {
	v.form, v.bits = alias, int64(len(s.sources))
	if other := &s.values[source.ID()]; other.form == alias {
		v.bits = other.bits
	} else {
		s.sources = append(s.sources, source)
	}
}

// Kind returns the kind of v.
func (s *Selector) Kind(v *ir.Value) Kind { return s.values[v.ID()].kind }

// Reg returns the register that holds v, and so makes sure that v is computed.
func (s *Selector) Reg(of *ir.Value) asm.Reg {
	v := &s.values[of.ID()]
	if v.reg != asm.NoReg {
		return v.reg
	}
	if v.mayBeAlias {
		if source := s.unchanged(of.Op()); source != nil {
			s.makeAlias(v, source)
		}
	}
	switch v.form {
	case computed:
		v.reg = s.Temp(v.kind)
	case alias:
		v.reg = s.Reg(s.sources[v.bits])
	case field:
		v.reg = s.field(v.bits, v.kind)
	case literal:
		v.reg = s.Const(v.kind, v.bits)
	case literalVector:
		bytes, _ := s.Bytes(of)
		v.reg = s.VectorConst(v.kind, bytes)
	default:
		m, fixed := s.FixedAddress(of)
		if !fixed {
			m = s.buffer.GOT(s.reference(llvm.AddressOfOp{Op: of.Op()}.GlobalName()))
		}
		v.reg = s.Func.NewConst(asm.Int, 8, s.target.Address(m))
	}
	return v.reg
}

// Temp returns a new register for a value of kind k.
func (s *Selector) Temp(k Kind) asm.Reg { return s.Func.NewReg(k.Class(), k.regSize()) }

// Maskable reports whether the i1 v comes only from comparing floats, so that Mask can have it.
func (s *Selector) Maskable(v *ir.Value) bool { return s.values[v.ID()].maskable }

// Mask is Reg for another form of an i1: 64 copies of it in a vector register.
func (s *Selector) Mask(of *ir.Value) asm.Reg {
	v := &s.values[of.ID()]
	if v.form == literal {
		return s.Lanes(v.bits)
	}
	if v.mask == asm.NoReg {
		v.mask = s.Temp(F64)
	}
	return v.mask
}

// Bits returns the encoding of v if it is a constant. An integer is sign-extended.
func (s *Selector) Bits(of *ir.Value) (int64, bool) {
	v := &s.values[of.ID()]
	return v.bits, v.form == literal
}

// A constant is an entry of a small cache, by which equal constants share a register.
type constant struct {
	bits  int64
	reg   asm.Reg
	class asm.Class
	size  uint8
}

// Const returns a register that holds a constant. A vector has the bits in each of its words.
func (s *Selector) Const(k Kind, bits int64) asm.Reg {
	if k.IsVector() {
		word := string(binary.LittleEndian.AppendUint64(nil, uint64(bits)))
		return s.VectorConst(k, strings.Repeat(word, int(k.Size())/len(word)))
	}
	return s.constant(k.Class(), k.regSize(), bits)
}

// Lanes returns a 16-byte vector register with bits in both its halves.
func (s *Selector) Lanes(bits int64) asm.Reg { return s.constant(asm.Vector, 16, bits) }

func (s *Selector) constant(class asm.Class, size uint8, bits int64) asm.Reg {
	const goldenRatio = 0x9E3779B97F4A7C15
	c := &s.constants[(uint64(bits^bits>>32)+uint64(size)+uint64(class))*goldenRatio>>58]
	if c.bits != bits || c.class != class || c.size != size {
		*c = constant{bits, s.Func.NewConst(class, size, s.target.Constant(class, size, bits)), class, size}
	}
	return c.reg
}

// FixedAddress returns where v points, if that is in the frame or in this object.
func (s *Selector) FixedAddress(of *ir.Value) (asm.Mem, bool) {
	switch v := &s.values[of.ID()]; v.form {
	case local:
		return asm.Mem{Kind: asm.MemLocal, Disp: int32(v.bits)}, true
	case symbol:
		op := llvm.AddressOfOp{Op: of.Op()}
		name := op.GlobalName()
		if mayReachC := s.Guarded && s.IsFunction != nil && s.IsFunction(name) && !op.IsKeptFromC(); !mayReachC && s.Defined != nil && s.Defined(name) {
			return s.buffer.Symbol(asm.Ref{Name: name}), true
		}
	}
	return asm.Mem{}, false
}

// FoldableLoad returns the address that v is loaded from, if the current op may do
// that load itself: v has no other use, and nothing can have written there since.
func (s *Selector) FoldableLoad(of *ir.Value) (address *ir.Value, ok bool) {
	v := &s.values[of.ID()]
	if !v.isPlainLoad || of.OnlyUse() == nil {
		return nil, false
	}
	now := s.op.ID()
	if result := s.op.Result(); result != nil {
		now = result.ID()
	}
	return of.Op().Operand(0), v.epoch == s.values[now].epoch
}

// LoadsSigned reports whether a load of an I32 must fill its register with the sign.
func (s *Selector) LoadsSigned(load *ir.Op) bool { return s.values[load.Result().ID()].loadsSigned }

// InSameBlock reports whether v is computed in the current block. Folding the op of such
// a value does not stretch the lives of its operands far, nor move it into a loop.
func (s *Selector) InSameBlock(v *ir.Value) bool { return v.Block() == s.op.Block() }

// StripNot returns the i1 that v is or negates, and whether it negates it.
func (s *Selector) StripNot(v *ir.Value) (inner *ir.Value, negated bool) {
	const maxDepth = 4
	for range maxDepth {
		xor, ok := ir.DefinedBy[llvm.XOrOp](v)
		if !ok {
			break
		}
		if bits, ok := s.Bits(xor.RHS()); !ok || bits == 0 {
			break
		}
		v, negated = xor.LHS(), !negated
	}
	return v, negated
}

// Logic takes apart an i1 that is x and y, or x or y, in either spelling.
func (s *Selector) Logic(op *ir.Op) (x, y *ir.Value, isAnd, ok bool) {
	switch op.Def() {
	case llvm.AndDef, llvm.OrDef:
		return op.Operand(0), op.Operand(1), op.Def() == llvm.AndDef, true
	case llvm.SelectDef:
		if bits, ok := s.Bits(op.Operand(2)); ok && bits == 0 {
			return op.Operand(0), op.Operand(1), true, true
		}
		if bits, ok := s.Bits(op.Operand(1)); ok && bits != 0 {
			return op.Operand(0), op.Operand(2), false, true
		}
	}
	return nil, nil, false, false
}
