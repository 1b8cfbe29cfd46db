package ir

import (
	"hash/maphash"
	"math/bits"
)

// OpSet finds ops that compute the same thing: those with no regions or successors
// whose kind, operands, attributes and result types are equal. The zero OpSet is empty.
type OpSet struct {
	slots []opSlot // Open addressing; the length is a power of two.
	count int
	spare []opSlot
}

type opSlot struct {
	op   *Op
	hash uint64
}

// Reset empties the set and makes room for about size ops.
func (s *OpSet) Reset(size int) {
	s.slots, s.count = Zeroed(s.slots, 2<<bits.Len(uint(size))), 0
}

// Entry returns the place in the set for ops equivalent to op. It holds op itself if
// there was none before. The caller may put another equivalent op there.
func (s *OpSet) Entry(op *Op) **Op {
	if 2*s.count >= len(s.slots) {
		s.grow()
	}
	hash := hashOp(op)
	for i := hash; ; i++ {
		slot := &s.slots[i&uint64(len(s.slots)-1)]
		if slot.op == nil {
			*slot = opSlot{op, hash}
			s.count++
			return &slot.op
		}
		if slot.hash == hash && equivalent(slot.op, op) {
			return &slot.op
		}
	}
}

func (s *OpSet) grow() {
	old := s.slots
	s.slots, s.spare = Zeroed(s.spare, max(16, 4*len(old))), old
	mask := uint64(len(s.slots) - 1)
	for _, slot := range old {
		if slot.op != nil {
			i := slot.hash & mask
			for s.slots[i].op != nil {
				i = (i + 1) & mask
			}
			s.slots[i] = slot
		}
	}
}

func mix(hash, word uint64) uint64 {
	high, low := bits.Mul64(hash^word, goldenRatio)
	return high ^ low
}

func hashOp(op *Op) uint64 {
	hash := mix(0, uint64(op.def.id))
	if op.Has(Commutative) {
		a, b := op.Operand(0).id, op.Operand(1).id
		hash = mix(hash, uint64(min(a, b))<<32|uint64(max(a, b)))
	} else {
		for i := range op.operands {
			hash = mix(hash, uint64(op.operands[i].value.id))
		}
	}
	switch a := op.attr.(type) {
	case nil:
		return hash
	case FloatAttr:
		return mix(hash, a.bits)
	case IntegerAttr:
		return mix(hash, a.value.bits)
	}
	return mix(hash, maphash.Comparable(interned.seed, op.attr))
}

func equivalent(a, b *Op) bool {
	if a.def != b.def || len(a.operands) != len(b.operands) || len(a.Results()) != len(b.Results()) || !a.sameAttrs(b) {
		return false
	}
	for i, result := range a.Results() {
		if !equalTypes(result.typ, b.Results()[i].typ) {
			return false
		}
	}
	if a.Has(Commutative) && a.Operand(0) == b.Operand(1) && a.Operand(1) == b.Operand(0) {
		return true
	}
	for i := range a.operands {
		if a.operands[i].value != b.operands[i].value {
			return false
		}
	}
	return true
}
