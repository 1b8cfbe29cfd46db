package asm

import (
	"iter"
	"math/bits"
)

// Reg is a register. Each target numbers its physical registers from 1;
// virtual registers start at FirstVirtual.
type Reg uint32

// The bounds of the numbering of registers.
const (
	NoReg        Reg = 0
	FirstVirtual Reg = 65
)

// Virtual reports whether r still awaits allocation.
func (r Reg) Virtual() bool { return r >= FirstVirtual }

// Set returns the set of just r, which is empty unless r is physical.
func (r Reg) Set() RegSet { return 1 << (r - 1) }

// RegSet is a set of physical registers: bit r-1 stands for r.
type RegSet uint64

// Has reports whether r is in s.
func (s RegSet) Has(r Reg) bool { return s&r.Set() != 0 }

// Len returns the number of registers in s.
func (s RegSet) Len() int { return bits.OnesCount64(uint64(s)) }

// First returns the lowest register in s, or NoReg.
func (s RegSet) First() Reg {
	if s == 0 {
		return NoReg
	}
	return Reg(bits.TrailingZeros64(uint64(s)) + 1)
}

// All yields the registers of s in rising order.
func (s RegSet) All() iter.Seq[Reg] {
	return func(yield func(Reg) bool) {
		for rest := s; rest != 0 && yield(rest.First()); {
			rest &= rest - 1
		}
	}
}

// Class is a bank of interchangeable registers.
type Class uint8

// The classes of register.
const (
	Int    Class = iota
	Vector       // Also holds scalar floats.
	Mask         // A bit for each lane of a vector.
	NumClasses
)
