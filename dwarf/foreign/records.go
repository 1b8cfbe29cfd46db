package foreign

import (
	"cmp"
	"debug/dwarf"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/ksc/ksc/asm"
)

// class is what is known of a record beyond the fields of its [Type].
type class struct {
	entry *entry
	path  *path

	// align is what calls go by. A typedef can ask more of a variable.
	align int64
	// membersAlign is what its alignment would be without an attribute of its own.
	membersAlign int64
	// mayBePacked says that only the types of its members suggest an alignment of 16 or more.
	mayBePacked bool
	// hasUnknownPart says that the size of a member or a base is not described.
	hasUnknownPart bool
	// held is the records among its bases and members, and the elements of those.
	held []*Type

	isDynamic, hasVirtualBase bool
	// mayHaveVirtualBase also allows for bases that are not described.
	mayHaveVirtualBase bool
	needsDestructor    bool
	vtable             vtable

	// What it declares is decoded when first asked for.
	offers *offers
}

// maxFields bounds a record, which anonymous members and bases can double at each level.
const maxFields = 1 << 16

const accessPublic = 1

func isPublic(member, class *entry) bool {
	if access, isStated := member.constant(dwarf.AttrAccessibility); isStated {
		return access == accessPublic
	}
	return class.Tag != dwarf.TagClassType
}

func (e *entry) isVirtual() bool { return e.number(dwarf.AttrVirtuality) != 0 }

// bitOffset returns where a member or a base that is not virtual starts. It is negative if that is not known.
func (e *entry) bitOffset() int64 {
	if bits, ok := e.constant(dwarf.AttrDataBitOffset); ok {
		return bits
	}
	bytes, ok := e.evaluate(dwarf.AttrDataMemberLoc, 0, nil)
	if !ok && e.has(dwarf.AttrDataMemberLoc) || bytes < 0 || bytes > maxSize {
		return -1
	}
	if fromTop, ok := e.constant(dwarf.AttrBitOffset); ok {
		// This counts down from the highest bit of a unit of storage, and is negative for a field that overflows that.
		storage, ok := e.constant(dwarf.AttrByteSize)
		if bare := e.bareType(); !ok && bare != nil {
			storage = bare.number(dwarf.AttrByteSize)
		}
		return 8*(bytes+storage) - fromTop - e.number(dwarf.AttrBitSize)
	}
	return 8 * bytes
}

// vtableOffset runs the expression that finds a virtual base on a made-up object, to see where it reads the vtable.
func (e *entry) vtableOffset() (offset int64, ok bool) {
	const object, vtable, distance = 1 << 44, 1 << 48, 1 << 20
	found, ok := e.evaluate(dwarf.AttrDataMemberLoc, object, func(into []byte, address uint64) (int, error) {
		value := uint64(vtable)
		if address != object {
			offset, value = int64(address-vtable), distance
		}
		return copy(into, binary.LittleEndian.AppendUint64(nil, value)), nil
	})
	return offset, ok && found == object+distance && offset < 0 && offset > -maxSize && offset%pointerSize == 0
}

func (l *Library) decodeRecord(t *Type, e *entry, p *path) {
	t.Kind, t.class = Record, &class{entry: e, path: p, align: 1}
	size, hasSize := e.constant(dwarf.AttrByteSize)
	switch {
	case p.isString():
		t.Size, t.Align = 4*pointerSize, pointerSize
		t.class.align, t.class.needsDestructor = pointerSize, true
	case e.isDeclaration() || !hasSize || size < 0 || size > maxSize:
		t.IsIncomplete, t.flaw = true, "the debug information only declares"
		if e.unit.language == languageCxx {
			t.flaw += "; build the library with -fstandalone-debug for clang, or -femit-class-debug-always for gcc"
		}
	default:
		t.Size = size
		s := survey{Library: l, t: t, packedAlign: 1}
		for _, part := range e.parts() {
			s.add(part)
		}
		s.settleAlignment()
		l.judgeClass(t)
	}
}

// survey lays out a record from its members, and works out what DWARF leaves unsaid: its alignment, and whether there is more to it.
type survey struct {
	*Library
	t *Type
	// end is the bit after the members so far.
	end int64
	// packedAlign is the least that its alignment could be, however it is packed.
	packedAlign int64
	// gapAlign is nonzero if there is room that the members do not explain, and is the alignment that would.
	gapAlign  int64
	isDamaged bool
}

func (t *Type) blame(format string, args ...any) {
	if t.flaw == "" {
		t.flaw = fmt.Sprintf(format, args...)
	}
}

// largestPowerIn returns the greatest alignment that an offset or a size allows.
func largestPowerIn(n int64) int64 {
	if n == 0 {
		return maxAlign
	}
	return min(n&-n, maxAlign)
}

func roundUp(n, multiple int64) int64 { return (n + multiple - 1) / multiple * multiple }

func (t *Type) innermost() *Type {
	for t.Kind == Array {
		t = t.Elem
	}
	return t
}

func (s *survey) add(e *entry) {
	t, c := s.t, s.t.class
	if e.Tag != dwarf.TagMember && e.Tag != dwarf.TagInheritance {
		s.isDamaged = true
		return
	}
	name, isHidden := e.name(), !isPublic(e, c.entry) || e.flag(dwarf.AttrArtificial)
	part := s.decode(e.typ(), t.Name+"_"+identifier(cmp.Or(name, "anonymous")))
	_, q := e.typ().bare()
	if inner := part.innermost(); inner.Kind == Record {
		c.held = append(c.held, inner)
	}
	if e.Tag == dwarf.TagInheritance {
		if part.Kind != Record {
			s.isDamaged = true
			return
		}
		c.isDynamic = c.isDynamic || part.class.isDynamic
		c.hasVirtualBase = c.hasVirtualBase || part.class.hasVirtualBase
		c.mayHaveVirtualBase = c.mayHaveVirtualBase || part.class.mayHaveVirtualBase || part.IsIncomplete || e.isVirtual()
		if e.isVirtual() {
			s.addVirtualBase(e, part, isHidden)
			return
		}
	}
	start, width := e.bitOffset(), e.number(dwarf.AttrBitSize)
	bits := cmp.Or(width, 8*part.Size)
	if e.Tag == dwarf.TagInheritance || e.has(dwarf.AttrBitSize) && width == 0 {
		bits = min(bits, 8*t.Size-start) // A base's size counts its own virtual bases, which may lie elsewhere.
	}
	if start < 0 || start > 8*t.Size || bits < 0 || bits > 8*t.Size-start || width == 0 && start%8 != 0 || len(t.Fields) > maxFields {
		s.isDamaged = true
		return
	}
	if e.Tag == dwarf.TagInheritance {
		t.Bases = append(t.Bases, Base{Type: part, Offset: start / 8, IsHidden: isHidden})
	}
	if !part.hasSize() || width != 0 && (part.Kind > Unsigned || width > 8*part.Size) {
		s.addUnknown(start)
		return
	}
	s.place(e, part, q, start, bits)
	switch {
	case e.Tag == dwarf.TagInheritance, e.has(dwarf.AttrBitSize) && width == 0:
	case name == "" && part.Kind == Record && !part.class.hasUnknownPart:
		for _, field := range part.Fields {
			field.Offset += start / 8
			field.IsHidden, field.IsConst = field.IsHidden || isHidden, field.IsConst || q.isConst
			t.Fields = append(t.Fields, field)
		}
	default:
		if part.Kind == Bool {
			width = min(width, 1) // Any further bits are padding.
		}
		t.Fields = append(t.Fields, Field{
			Name: name, Type: part, Offset: start / 8, Shift: int(start % 8), Width: int(width),
			IsHidden: isHidden || name == "", IsConst: isConstObject(e.typ()),
		})
		c.isDynamic = c.isDynamic || e.flag(dwarf.AttrArtificial) && part.Kind == Pointer
	}
}

// isConstObject looks through arrays, as compilers may qualify only the elements.
func isConstObject(t *entry) bool {
	for range maxDepth {
		bare, q := t.bare()
		if q.isConst || bare == nil || bare.Tag != dwarf.TagArrayType {
			return q.isConst
		}
		t = bare.typ()
	}
	return false
}

func (s *survey) addVirtualBase(e *entry, base *Type, isHidden bool) {
	c := s.t.class
	c.isDynamic, c.hasVirtualBase = true, true
	offset, ok := e.vtableOffset()
	if !ok {
		s.isDamaged = true
		return
	}
	s.t.Bases = append(s.t.Bases, Base{Type: base, Offset: offset, IsVirtual: true, IsHidden: isHidden})
	c.membersAlign = max(c.membersAlign, base.class.align, pointerSize)
	if base.IsIncomplete {
		s.addUnknown(0)
	}
}

func (s *survey) addUnknown(start int64) {
	c := s.t.class
	c.hasUnknownPart = true
	c.membersAlign = max(c.membersAlign, min(scalarAlign, largestPowerIn(start/8)))
}

// place accounts for the room that a member or a base takes.
func (s *survey) place(e *entry, part *Type, q qualifiers, start, bits int64) {
	t, c := s.t, s.t.class
	natural := part.Align
	if part.Kind == Record {
		natural = part.class.align
	}
	stated := validAlign(e.number(dwarf.AttrAlignment))
	align := max(cmp.Or(validAlign(q.align), natural), stated)
	inner := part.innermost()

	// Packing is never stated. So a member counts for as much alignment as its offset allows, which is never too little.
	allowed, expected := largestPowerIn(start/8), roundUp(s.end, 8*align)
	if e.has(dwarf.AttrBitSize) {
		if allowed = maxAlign; s.end+bits <= expected {
			expected = s.end
		}
	} else if e.Tag == dwarf.TagInheritance && part.class.hasVirtualBase {
		allowed = maxAlign
	}
	c.membersAlign = max(c.membersAlign, min(align, allowed))
	if s.packedAlign = max(s.packedAlign, stated); inner.Kind == Record && !inner.class.mayBePacked || q.align != 0 {
		s.packedAlign = max(s.packedAlign, min(align, allowed))
	}
	if start > expected {
		s.noteGap(s.end, start)
	}
	s.end = max(s.end, start+bits)

	switch {
	case inner.Kind == Record && inner.flaw != "", inner.Kind == Opaque && inner.inIR == nil:
		t.blame("holds a '%s', which %s", inner.Spelling, inner.flaw)
	case part.Kind == Array && part.Count == 0:
		t.blame("has an array of no fixed length, and compilers disagree on how to pass that")
	case q.isAtomic:
		t.blame("has an atomic member, and compilers disagree on how to pass that")
	}
}

func (s *survey) noteGap(from, to int64) {
	align := int64(1)
	for align < maxAlign && roundUp(from, 8*align) < to {
		align *= 2
	}
	s.gapAlign = max(s.gapAlign, align)
}

func (s *survey) settleAlignment() {
	t, c := s.t, s.t.class
	if s.isDamaged {
		t.Fields, t.Bases, t.flaw = nil, nil, flawDamaged
		c.hasUnknownPart, c.membersAlign = true, scalarAlign
	}
	allowed := largestPowerIn(t.Size)
	c.membersAlign = min(max(c.membersAlign, 1), allowed)
	stated := validAlign(c.entry.number(dwarf.AttrAlignment))
	c.align = max(c.membersAlign, min(stated, allowed))
	if stated != 0 && c.entry.unit.isByGCC {
		c.align = min(stated, allowed) // clang gives only what the attribute says.
	}
	c.mayBePacked = c.align >= scalarAlign && max(stated, s.packedAlign) < c.align

	isEmptyClass := s.end == 0 && t.Size == 1 && c.entry.unit.language == languageCxx
	if 8*t.Size > roundUp(max(s.end, 1), 8*c.align) || s.end == 0 && t.Size > 0 && c.entry.unit.language != languageCxx {
		s.noteGap(max(s.end, 1), 8*t.Size)
	}
	if s.gapAlign != 0 && !c.hasUnknownPart && !c.hasVirtualBase && !isEmptyClass {
		s.explainGap(stated)
	}
	t.Align = c.align
	if namer := s.namers[c.entry.place()]; namer.unit != nil {
		t.Align = max(t.Align, validAlign(namer.load().number(dwarf.AttrAlignment)))
	}
}

// explainGap allows for the two things that DWARF omits: bit-fields without names, and before version 5, perhaps alignment.
func (s *survey) explainGap(stated int64) {
	t, c := s.t, s.t.class
	const inRegisters = 2 * pointerSize
	if u := c.entry.unit; stated == 0 && u.version < 5 && (u.isStrict || !u.isByGCC) {
		c.align = max(c.align, min(s.gapAlign, largestPowerIn(t.Size)))
		if t.Size%scalarAlign == 0 {
			t.blame("may have an alignment that this version of DWARF does not state; build the library with -gdwarf-5")
		}
	}
	switch {
	case s.end == 0:
		t.blame("has no members in the debug information, as is so of a transparent union")
	case t.Size <= inRegisters && s.Arch == asm.AMD64 && !s.hasIntegersThroughout():
		t.blame("has room that no member explains, and a bit-field without a name there would change the registers that it travels in")
	case s.Arch == asm.ARM64:
		c.align = max(c.align, min(s.gapAlign, largestPowerIn(t.Size), pointerSize)) // Such a bit-field aligns the record here.
	}
}

// hasIntegersThroughout reports whether each eight bytes are sure to travel in an integer register, wherever the record lies in another.
func (s *survey) hasIntegersThroughout() bool {
	fields := s.t.Fields
	if slices.ContainsFunc(fields, func(f Field) bool { return f.Type.innermost().Kind == Float || f.Type.innermost().Kind >= Record }) {
		return false
	}
	for at := int64(0); at < s.t.Size; at += pointerSize {
		if !slices.ContainsFunc(fields, func(f Field) bool { return f.Offset/pointerSize == at/pointerSize }) {
			return false
		}
	}
	return true
}
