package foreign

import (
	"cmp"
	"debug/dwarf"
	"encoding/binary"
	"strings"

	"github.com/ksc/ksc/asm"
)

// class is what is known of a record beyond the fields of its [Type].
type class struct {
	entry *entry
	path  *path

	// align is the likeliest, and is what calls go by. That of the type is an upper bound.
	align int64
	// mayBePacked says that only the types of its members suggest an alignment of 16 or more.
	mayBePacked bool
	// hasUnknownPart says that the size of a member or a base is not described.
	hasUnknownPart bool
	// hidesParts marks a class of the standard library whose size is known without them.
	hidesParts bool
	// held is the records among its bases and members, and the elements of those.
	held []*Type

	isDynamic, hasVirtualBase bool
	// mayHaveVirtualBase also allows for bases that are not described.
	mayHaveVirtualBase bool
	needsDestructor    bool
	// isOnlyUncopyable says that nothing but its deleted constructors keeps it from being trivial.
	isOnlyUncopyable bool
	vtable           vtable

	// What it declares is decoded when first asked for.
	functions        *memberFunctions
	deallocator      *Function
	knowsDeallocator bool
}

// maxFields bounds a record, which anonymous members and bases can double at each level.
const maxFields = 1 << 16

const accessPublic = 1

func isPublic(member, class *entry) bool {
	if access, isStated := member.constant(dwarf.AttrAccessibility); isStated {
		return access == accessPublic
	}
	// gcc never states it of an inline variable, which since C++17 a constexpr one is.
	return class.Tag != dwarf.TagClassType || member.Tag == dwarf.TagVariable && member.has(dwarf.AttrInline) && member.unit.isByGCC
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
		t.class.align, t.class.needsDestructor, t.class.hidesParts = pointerSize, true, true
	case e.isDeclaration() || !hasSize || size < 0 || size > maxSize:
		t.IsIncomplete, t.flaw = true, "the debug information only declares"
		if e.unit.language == languageCxx {
			t.class.hasUnknownPart, t.class.mayHaveVirtualBase, t.class.needsDestructor = true, true, true
			t.flaw += "; build the library with -fstandalone-debug for clang, or -femit-class-debug-always for gcc"
		}
	default:
		t.Size = size
		s := survey{Library: l, t: t, spacing: spacing{packing: largestPowerIn(size)}}
		for _, part := range e.parts() {
			s.add(part)
		}
		if s.isDamaged {
			t.Fields, t.Bases, t.flaw = nil, nil, flawDamaged
			s.addUnknown(0)
		}
		s.settleAlignment()
		l.classifyRecord(t)
	}
}

// survey lays out a record from its members.
type survey struct {
	*Library
	t *Type
	spacing
	isDamaged bool
}

// noteFlaw keeps the first flaw that is found.
func (t *Type) noteFlaw(flaw string) { t.flaw = cmp.Or(t.flaw, flaw) }

// holding is the flaw of a record that holds a flawed part. It names only the innermost, so as not to grow with the depth.
func holding(part *Type) string {
	if strings.HasPrefix(part.flaw, "holds a '") {
		return part.flaw
	}
	return "holds a '" + part.Spelling + "', which " + part.flaw
}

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
	switch inner := part.innermost(); {
	case inner.Kind == Record && inner.flaw != "":
		t.noteFlaw(holding(inner))
	case q.isAtomic:
		t.noteFlaw("has an atomic member, and compilers disagree on how to pass that")
	case name == "" && part.Kind == Record && part.class.entry.has(dwarf.AttrAlignment) && s.Arch == asm.ARM64 && !part.class.isDynamic:
		t.noteFlaw("has a base or an anonymous member whose padding may decide its registers")
	}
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
	s.allow(max(base.class.align, pointerSize), base.Align, maxAlign)
	if base.IsIncomplete {
		s.addUnknown(0)
	}
}

func (s *survey) addUnknown(start int64) {
	s.t.class.hasUnknownPart = true
	s.allow(min(pointerSize, largestPowerIn(start/8)), scalarAlign, largestPowerIn(start/8))
}
