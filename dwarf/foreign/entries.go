package foreign

import (
	"debug/dwarf"
	"encoding/binary"

	"github.com/go-delve/delve/pkg/dwarf/op"
)

const (
	pointerSize = 8
	// maxDepth bounds every chain and nest of entries, since a damaged one may be a cycle.
	maxDepth = 1000

	attrMIPSLinkageName    dwarf.Attr = 0x2007
	attrGNUTemplateName    dwarf.Attr = 0x2110
	attrGNUVector          dwarf.Attr = 0x2107
	tagGNUTemplateTemplate dwarf.Tag  = 0x4106
	tagGNUTemplatePack     dwarf.Tag  = 0x4107
	tagGNUParameterPack    dwarf.Tag  = 0x4108
	// tagDamaged is that of an entry which could not be read.
	tagDamaged dwarf.Tag = 1<<32 - 1

	opAddrx = 0xa1
)

// entryRef is where an entry is. The zero entryRef is nowhere.
type entryRef struct {
	unit   *unit
	offset dwarf.Offset
}

// entry is a debugging information entry. Each that comes from [entryRef.load] is one pointer.
type entry struct {
	*dwarf.Entry
	unit *unit

	kids []*entry
	// spelling and decoded are those of the type that it describes, once known.
	spelling *declarator
	decoded  *Type
}

func damagedEntry(u *unit) *entry { return &entry{Entry: &dwarf.Entry{Tag: tagDamaged}, unit: u} }

func (p entryRef) load() *entry {
	u := p.unit
	if e := u.entries[p.offset]; e != nil {
		return e
	}
	u.part.reader.Seek(p.offset)
	raw, err := u.next(u.part.reader)
	if err != nil || raw.Tag == 0 {
		return damagedEntry(u)
	}
	return u.keep(raw)
}

func (u *unit) keep(raw *dwarf.Entry) *entry {
	e := u.entries[raw.Offset]
	if e == nil {
		if u.entries == nil {
			u.entries = map[dwarf.Offset]*entry{}
		}
		e = &entry{Entry: raw, unit: u}
		u.entries[raw.Offset] = e
	}
	return e
}

func (e *entry) ref() entryRef { return entryRef{e.unit, e.Offset} }

// children ends with a damaged entry if not all could be read.
func (e *entry) children() []*entry {
	if !e.Children || e.kids != nil {
		return e.kids
	}
	u, r := e.unit, e.unit.part.reader
	r.Seek(e.Offset)
	_, err := u.next(r)
	for e.kids = []*entry{}; err == nil; {
		var raw *dwarf.Entry
		if raw, err = u.next(r); err != nil {
			break
		} else if raw.Tag == 0 {
			return e.kids
		}
		e.kids = append(e.kids, u.keep(raw))
		err = u.skipChildren(r, raw)
	}
	e.kids = append(e.kids, damagedEntry(u))
	return e.kids
}

func (e *entry) has(attr dwarf.Attr) bool { return e.AttrField(attr) != nil }

func (e *entry) flag(attr dwarf.Attr) bool {
	isSet, _ := e.Val(attr).(bool)
	return isSet
}

// constant reports false if the attribute is absent, or is an expression or a reference.
func (e *entry) constant(attr dwarf.Attr) (int64, bool) {
	value, ok := e.Val(attr).(int64)
	return value, ok
}

func (e *entry) number(attr dwarf.Attr) int64 {
	value, _ := e.constant(attr)
	return value
}

func (e *entry) text(attr dwarf.Attr) string {
	field := e.AttrField(attr)
	if field == nil {
		return ""
	}
	if offset, ok := field.Val.(int64); ok && field.Class == dwarf.ClassStringAlt && e.unit.part.shared != nil {
		return e.unit.part.shared.stringAt(offset)
	}
	text, _ := field.Val.(string)
	return text
}

func (e *entry) name() string { return e.text(dwarf.AttrName) }

func (e *entry) linkageName() string {
	if name := e.text(dwarf.AttrLinkageName); name != "" {
		return name
	}
	return e.text(attrMIPSLinkageName)
}

func (e *entry) isDeclaration() bool { return e.flag(dwarf.AttrDeclaration) }

func (e *entry) isRecord() bool {
	return e.Tag == dwarf.TagStructType || e.Tag == dwarf.TagClassType || e.Tag == dwarf.TagUnionType
}

// isTagged reports whether it is a record or an enum.
func (e *entry) isTagged() bool { return e.isRecord() || e.Tag == dwarf.TagEnumerationType }

// target returns where a reference leads, without reading anything.
func (e *entry) target(attr dwarf.Attr) entryRef {
	field, p := e.AttrField(attr), e.unit.part
	if field == nil {
		return entryRef{}
	}
	switch value := field.Val.(type) {
	case dwarf.Offset:
		if e.unit.start <= value && value < e.unit.end {
			return entryRef{e.unit, value}
		}
		return p.refAt(value)
	case uint64:
		if at := p.signatures[value]; at.unit != nil && at.unit.start <= at.offset && at.offset < at.unit.end {
			return at
		}
	case int64:
		if field.Class == dwarf.ClassReferenceAlt && p.shared != nil {
			return p.shared.refAt(dwarf.Offset(value))
		}
	}
	return entryRef{}
}

// follow returns nil if there is no such reference. It sees through the stub that stands for the type of a type unit.
func (e *entry) follow(attr dwarf.Attr) *entry {
	if !e.has(attr) {
		return nil
	}
	at := e.target(attr)
	if at.unit == nil {
		return damagedEntry(e.unit)
	}
	found := at.load()
	if attr == dwarf.AttrType && found.has(dwarf.AttrSignature) {
		return found.follow(dwarf.AttrSignature)
	}
	return found
}

// typ returns nil for void.
func (e *entry) typ() *entry { return e.follow(dwarf.AttrType) }

// qualifiers is what lies between the use of a type and the type itself.
type qualifiers struct {
	isConst, isAtomic bool
	// align is what the outermost typedef that states one asks for.
	align int64
}

// bare sees through typedefs and qualifiers. Void is nil, before and after.
func (e *entry) bare() (*entry, qualifiers) {
	var q qualifiers
	for depth := 0; e != nil; depth++ {
		if depth == maxDepth {
			return damagedEntry(e.unit), q
		}
		switch e.Tag {
		case dwarf.TagConstType:
			q.isConst = true
		case dwarf.TagAtomicType:
			q.isAtomic = true
		case dwarf.TagTypedef, dwarf.TagTemplateAlias, dwarf.TagVolatileType, dwarf.TagRestrictType:
		default:
			return e, q
		}
		if q.align == 0 {
			q.align = e.number(dwarf.AttrAlignment)
		}
		e = e.typ()
	}
	return nil, q
}

func (e *entry) bareType() *entry {
	bare, _ := e.typ().bare()
	return bare
}

// lineage is the entries that between them describe a function or a variable:
// of the code, the abstract instance and the declaration, those that there are.
type lineage []*entry

func (e *entry) lineage() lineage {
	all := lineage{e}
	for len(all) < maxDepth {
		next := e.follow(dwarf.AttrAbstractOrigin)
		if next == nil {
			next = e.follow(dwarf.AttrSpecification)
		}
		if next == nil {
			next = e.inTypeUnit()
		}
		if e = next; e == nil {
			return all
		}
		all = append(all, e)
	}
	return lineage{damagedEntry(e.unit)}
}

// inTypeUnit returns the whole declaration of a member, if e is in a stub of its class, where gcc leaves out the parameters.
func (e *entry) inTypeUnit() *entry {
	if e.Tag != dwarf.TagSubprogram || !e.isDeclaration() || e.Children || len(e.unit.part.signatures) == 0 {
		return nil
	}
	if s, symbol := e.unit.scopeAt(e.Offset), e.linkageName(); s != nil && symbol != "" {
		if class := s.at.load().follow(dwarf.AttrSignature); class != nil {
			for _, member := range class.children() {
				if member.linkageName() == symbol {
					return member
				}
			}
		}
	}
	return nil
}

// with returns the first that has an attribute, or failing that the last.
func (all lineage) with(attr dwarf.Attr) *entry {
	for _, e := range all {
		if e.has(attr) {
			return e
		}
	}
	return all.last()
}

func (all lineage) last() *entry { return all[len(all)-1] }

func (all lineage) name() string { return all.with(dwarf.AttrName).name() }

func (all lineage) symbol() string {
	for _, e := range all {
		if name := e.linkageName(); name != "" {
			return name
		}
	}
	return all.name()
}

// addresses returns where a variable is, or where each piece of a function's code starts.
func (e *entry) addresses() (all []uint64, err error) {
	defer recoverAsError(&err)
	if low, ok := e.Val(dwarf.AttrLowpc).(uint64); ok {
		return []uint64{low}, nil
	}
	if e.has(dwarf.AttrRanges) {
		ranges, err := e.unit.part.data.Ranges(e.Entry)
		for _, piece := range ranges {
			all = append(all, piece[0])
		}
		return all, err
	}
	location, _ := e.Val(dwarf.AttrLocation).([]byte)
	switch {
	case len(location) == 1+pointerSize && op.Opcode(location[0]) == op.DW_OP_addr:
		return []uint64{binary.LittleEndian.Uint64(location[1:])}, nil
	case len(location) > 1 && location[0] == opAddrx:
		index, size := binary.Uvarint(location[1:])
		if address, ok := e.unit.indexedAddress(index); ok && 1+size == len(location) {
			return []uint64{address}, nil
		}
	}
	return nil, nil
}

// evaluate returns a constant, or runs an expression on a stack that starts with the given value.
func (e *entry) evaluate(attr dwarf.Attr, start uint64, read op.ReadMemoryFunc) (value int64, ok bool) {
	program, isProgram := e.Val(attr).([]byte)
	if !isProgram {
		return e.constant(attr)
	}
	var err error
	defer recoverAsError(&err)
	program = append(binary.LittleEndian.AppendUint64([]byte{byte(op.DW_OP_const8u)}, start), program...)
	if !isArithmetic(program[1+pointerSize:]) {
		return 0, false
	}
	value, _, err = op.ExecuteStackProgram(op.DwarfRegisters{}, program, pointerSize, read)
	return value, err == nil
}

// isArithmetic reports whether an expression has only the operations that place a member or a base. Some others allocate as much as they are told to.
func isArithmetic(program []byte) bool {
	for len(program) > 0 {
		operand := 0
		switch code := op.Opcode(program[0]); {
		case code == op.DW_OP_constu, code == op.DW_OP_consts, code == op.DW_OP_plus_uconst:
			if _, operand = binary.Uvarint(program[1:]); operand <= 0 {
				return false
			}
		case op.DW_OP_const1u <= code && code <= op.DW_OP_const8s:
			operand = 1 << ((code - op.DW_OP_const1u) / 2)
		case op.DW_OP_lit0 <= code && code <= op.DW_OP_lit31, code == op.DW_OP_dup, code == op.DW_OP_deref, code == op.DW_OP_plus, code == op.DW_OP_minus:
		default:
			return false
		}
		if operand >= len(program) {
			return false
		}
		program = program[1+operand:]
	}
	return true
}
