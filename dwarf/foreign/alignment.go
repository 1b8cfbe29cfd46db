package foreign

import (
	"cmp"
	"debug/dwarf"

	"github.com/ksc/ksc/ir/ints"
	"github.com/ksc/ksc/llvmdialect/abi"
)

// spacing gathers the evidence for a record's alignment. DWARF states that only if the source does, and never says what is packed.
type spacing struct {
	// end is the bit after the members so far, and widestPadding is in bits too.
	end, widestPadding int64
	// natural is the alignment if nothing is packed. If all is, it is at most packing.
	natural, packing int64
	// likely counts each member for as much as its offset allows. So does most, but with the bounds of the members, so it is never too little.
	likely, most int64
	// asked is the most that the source asks of a member.
	asked int64
	// gap is nonzero if there is room that the members do not explain, and is the alignment that would.
	gap int64
}

// largestPowerIn returns the greatest alignment that an offset or a size allows.
func largestPowerIn(n int64) int64 {
	if n == 0 {
		return maxAlign
	}
	return min(n&-n, maxAlign)
}

func validAlign(align int64) int64 {
	if ints.IsPowerOfTwo(align) && align <= maxAlign {
		return align
	}
	return 0
}

// allow counts a member, given its likeliest and greatest alignments and what its offset allows.
func (s *spacing) allow(align, bound, allowed int64) {
	s.natural = max(s.natural, align)
	s.likely, s.most = max(s.likely, min(align, allowed)), max(s.most, min(max(align, bound), allowed))
	if allowed < align {
		s.packing = min(s.packing, allowed)
	}
}

// skipTo notes the padding up to a bit, where alignment would have led to the expected one.
func (s *spacing) skipTo(bit, expected int64) {
	s.widestPadding = max(s.widestPadding, bit-s.end)
	if bit > expected {
		align := int64(1)
		for align < maxAlign && ints.RoundUp(max(s.end, 1), 8*align) < bit {
			align *= 2
		}
		s.gap = max(s.gap, align)
	}
}

// place accounts for the room that a member or a base takes.
func (s *survey) place(e *entry, part *Type, q qualifiers, start, bits int64) {
	align, asked := part.Align, max(validAlign(q.align), validAlign(e.number(dwarf.AttrAlignment)))
	inner := part.innermost()
	if inner.class != nil && inner.Align == part.Align {
		if align = inner.class.align; !inner.class.mayBePacked && inner.class.entry.has(dwarf.AttrAlignment) {
			asked = max(asked, align)
		}
	}
	align = max(cmp.Or(validAlign(q.align), align), asked)
	allowed, expected := largestPowerIn(start/8), ints.RoundUp(s.end, 8*align)
	switch {
	case e.has(dwarf.AttrBitSize):
		if allowed = maxAlign; s.end+bits <= expected {
			expected = s.end
		}
		if start/(8*align) != (start+bits-1)/(8*align) && align >= part.Size {
			s.packing = 1 // Only a packed one straddles its units.
		}
	case e.Tag == dwarf.TagInheritance && part.class.hasVirtualBase:
		allowed = maxAlign // It may owe its alignment to a virtual base, which is elsewhere.
	}
	s.allow(align, part.Align, allowed)
	if asked > part.Align || inner.class == nil || e.unit.isByGCC && e.number(dwarf.AttrAlignment) >= asked { // clang repeats that of a member's type even if the member is packed.
		s.asked = max(s.asked, min(asked, allowed))
	}
	s.skipTo(start, expected)
	s.end = max(s.end, start+bits)
}

func (s *survey) settleAlignment() {
	t, c, u := s.t, s.t.class, s.t.class.entry.unit
	allowed := largestPowerIn(t.Size)
	stated := min(validAlign(c.entry.number(dwarf.AttrAlignment)), allowed)
	c.align = min(max(s.likely, stated, 1), allowed)
	t.Align = min(max(s.most, c.align), allowed)
	isEmptyClass := s.end == 0 && t.Size == c.align && u.language == languageCxx
	if !isEmptyClass {
		s.skipTo(8*t.Size, ints.RoundUp(s.end, 8*c.align))
	}
	switch {
	case stated != 0 && u.isByGCC: // clang gives only what the attribute says.
		c.align, t.Align = stated, stated
	case s.packing < s.natural && s.widestPadding < 8*s.packing && c.align < scalarAlign:
		c.align = min(c.align, max(s.packing, stated, s.asked))
	}
	isStated := stated >= c.align && s.platform() != abi.AAPCS64 // That goes by the members alone.
	c.mayBePacked = t.Align >= scalarAlign && (!isStated && s.asked < c.align || c.align < scalarAlign)
	if s.gap != 0 && !c.hasUnknownPart && !c.hasVirtualBase {
		s.allowForGap(stated)
	}
	if by, isNamed := s.namingTypedefs[c.entry.ref()]; isNamed && !by.isOfPointer {
		t.Align = max(t.Align, validAlign(by.typedef.number(dwarf.AttrAlignment)))
	}
}

// allowForGap takes it to be either of the things that DWARF omits: bit-fields without names, and before version 5, perhaps alignment.
// Package abi sees the gap too, and refuses if a bit-field there would matter.
func (s *survey) allowForGap(stated int64) {
	t, u := s.t, s.t.class.entry.unit
	if s.end == 0 {
		t.noteFlaw("has no members in the debug information, as is so of a transparent union")
	}
	limit := int64(pointerSize) // On arm64, such a bit-field aligns its record.
	if stated == 0 && u.version < 5 && (u.isStrict || !u.isByGCC) {
		if limit = maxAlign; t.Size%scalarAlign == 0 {
			t.noteFlaw("may have an alignment that this version of DWARF does not state; build the library with -gdwarf-5")
		}
	}
	t.Align = max(t.Align, min(s.gap, limit, largestPowerIn(t.Size)))
}
