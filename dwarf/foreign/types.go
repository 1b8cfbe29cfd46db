package foreign

import (
	"debug/dwarf"
	"slices"
	"strings"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/dialects/ffi"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/ints"
)

// The encodings of base types.
const (
	encodingBool         = 0x02
	encodingComplex      = 0x03
	encodingFloat        = 0x04
	encodingSigned       = 0x05
	encodingSignedChar   = 0x06
	encodingUnsigned     = 0x07
	encodingUnsignedChar = 0x08
	encodingUTF          = 0x10
)

const (
	conventionNormal = 1
	// maxSize keeps sums and products of sizes, even in bits, from overflowing.
	maxSize  = 1 << 40
	maxAlign = 1 << 16
	// scalarAlign is the most that any type needs unless its source asks for more.
	scalarAlign = 16

	flawDamaged = "has damaged debug information"
	flawOpaque  = "is not a type that ksc has values of"
)

// typeOf decodes a type and all that it leads to.
func (l *Library) typeOf(e *entry) *Type {
	t := l.decode(e, "anonymous")
	l.finish()
	return t
}

// finish decodes what pointers lead to. That waits until now so that a record is whole before anything holds it by value.
func (l *Library) finish() {
	for i := 0; i < len(l.unfinished); i++ {
		l.unfinished[i]()
	}
	l.unfinished = nil
}

// decode leaves pointers to [Library.finish]. The hint is a name for a record that has none.
func (l *Library) decode(e *entry, hint string) *Type {
	e, q := e.bare()
	if e == nil {
		return l.void
	}
	if e.decoded == nil {
		e.decoded = l.damagedType() // This is what a type that holds itself finds.
		if l.depth++; l.depth <= maxDepth {
			e.decoded = l.decodeBare(e, hint)
		}
		l.depth--
	}
	if t := e.decoded; q.isAtomic && t.Kind == Record {
		// It may be padded to a power of two.
		return &Type{Kind: Opaque, Spelling: "_Atomic " + t.Spelling, Align: scalarAlign, library: l, flaw: flawOpaque}
	}
	return e.decoded
}

func (l *Library) damagedType() *Type {
	return &Type{Kind: Opaque, Spelling: "?", Align: 1, library: l, flaw: flawDamaged}
}

func (l *Library) decodeBare(e *entry, hint string) *Type {
	if e.isTagged() {
		return l.decodeTagged(e, hint)
	}
	t := &Type{Kind: Opaque, Spelling: l.spell(e, ""), Align: 1, library: l}
	switch {
	case e.Tag == dwarf.TagBaseType:
		l.decodeBase(t, e)
	case e.isPointer(), e.Tag == dwarf.TagUnspecifiedType && strings.Contains(e.name(), "nullptr"):
		t.Kind, t.Size, t.Align = Pointer, pointerSize, pointerSize
		if t.IsMoved = e.Tag == dwarf.TagRvalueReferenceType; t.IsMoved || e.Tag == dwarf.TagReferenceType {
			t.Kind = Reference
		}
		to, q := e.typ().bare()
		t.IsConst = q.isConst
		l.unfinished = append(l.unfinished, func() { t.Elem = l.decode(to, hint) })
	case e.Tag == dwarf.TagArrayType:
		return l.decodeArray(t, e, hint)
	case e.Tag == dwarf.TagSubroutineType && e.isPrototyped() && e.hasNormalConvention():
		l.decodeSignature(t, e.typ(), e.parameters(), hint)
	case e.Tag == dwarf.TagPtrToMemberType:
		t.Size, t.Align = pointerSize, pointerSize
		if to := e.bareType(); to != nil && to.Tag == dwarf.TagSubroutineType {
			t.Size *= 2
		}
		t.inIR = ffi.ArrayType{Elem: ir.I64, Count: t.Size / pointerSize}
	case e.Tag == tagDamaged:
		t.flaw = flawDamaged
	}
	if t.Kind == Opaque && t.flaw == "" {
		t.flaw = flawOpaque
	}
	return t
}

func (l *Library) decodeBase(t *Type, e *entry) {
	size, name, encoding := e.number(dwarf.AttrByteSize), e.name(), e.number(dwarf.AttrEncoding)
	if !ints.IsPowerOfTwo(size) || size > 2*scalarAlign {
		return
	}
	t.Size, t.Align = size, min(size, scalarAlign)
	if e.has(dwarf.AttrBitSize) || strings.Contains(name, "_BitInt") {
		return
	}
	switch encoding {
	case encodingBool:
		if size == 1 {
			t.Kind = Bool
		}
	case encodingSigned, encodingSignedChar:
		t.setInteger(Signed)
	case encodingUnsigned, encodingUnsignedChar, encodingUTF:
		t.setInteger(Unsigned)
	case encodingFloat:
		if t.inIR = l.floatOf(size, name); size == 4 || size == 8 {
			t.Kind = Float
		}
	case encodingComplex:
		t.Align = max(size/2, 1)
		// clang calls them all "complex".
		if part := l.floatOf(size/2, name); part != nil && (size <= 16 || name != "complex" || l.Arch == asm.ARM64) {
			t.inIR = ir.ComplexType{Elem: part}
		}
	}
	t.IsChar = name == "char" && size == 1
}

func (t *Type) setInteger(kind Kind) {
	if t.Size > 8 {
		t.inIR = ir.IntegerType(8 * t.Size)
	} else {
		t.Kind = kind
	}
}

func (l *Library) floatOf(size int64, name string) ir.Type {
	switch {
	case size == 2 && strings.Contains(name, "bf16"):
		return ir.BF16
	case size == 2:
		return ir.F16
	case size == 4:
		return ir.F32
	case size == 8:
		return ir.F64
	case size == 16 && l.Arch == asm.AMD64 && !strings.Contains(name, "128"):
		return ir.F80
	case size == 16:
		return ir.F128
	}
	return nil
}

// count returns that of a subrange: zero if it is flexible, and negative if it is not a constant.
func (e *entry) count() int64 {
	if count, ok := e.constant(dwarf.AttrCount); ok {
		return count
	}
	if last, ok := e.constant(dwarf.AttrUpperBound); ok {
		return last + 1
	}
	if e.Tag != dwarf.TagSubrangeType || e.has(dwarf.AttrCount) || e.has(dwarf.AttrUpperBound) {
		return -1
	}
	return 0
}

func (l *Library) decodeArray(whole *Type, e *entry, hint string) *Type {
	t, dimensions := l.decode(e.typ(), hint), e.parts()
	if whole.flaw = flawOpaque; !t.hasSize() || len(dimensions) == 0 || len(dimensions) > maxDepth {
		return whole
	}
	_, q := e.typ().bare()
	for i := len(dimensions) - 1; i >= 0; i-- {
		count := dimensions[i].count()
		if count < 0 || count > maxSize/max(t.Size, 1) {
			return whole
		}
		t = &Type{
			Kind: Array, Spelling: l.spellArray(e, dimensions[i:]).around(""), Size: count * t.Size, Align: max(t.Align, validAlign(q.align)),
			Elem: t, Count: count, library: l, flaw: t.flaw,
		}
	}
	if !e.flag(attrGNUVector) {
		return t
	}
	whole.Size = max(t.Size, e.number(dwarf.AttrByteSize))
	if !ints.IsPowerOfTwo(whole.Size) || whole.Size > maxAlign {
		whole.Size = 0
		return whole
	}
	if whole.Align = whole.Size; l.Arch == asm.ARM64 {
		whole.Align = min(whole.Size, scalarAlign)
	}
	if whole.Size == t.Size && (t.Elem.Kind == Float || t.Elem.Kind == Signed || t.Elem.Kind == Unsigned) {
		whole.inIR = ir.VectorOf(ffi.Signless(t.Elem.IR()), t.Count)
	}
	return whole
}

func (t *Type) hasSize() bool {
	return t.Kind != Void && t.Kind != Func && !t.IsIncomplete && (t.Kind != Opaque || t.Size > 0)
}

func (e *entry) isPrototyped() bool {
	return e.flag(dwarf.AttrPrototyped) || e.unit.language == languageCxx
}

func (e *entry) hasNormalConvention() bool {
	convention, isStated := e.constant(dwarf.AttrCalling)
	return !isStated || convention == conventionNormal
}

// parameters returns those of a function or its type, and last any entry for an ellipsis.
// What gcc adds to a constructor or a destructor after "this" is left out, as the code for a complete object does not take it.
func (e *entry) parameters() []*entry {
	var all []*entry
	var ellipsis *entry
	for _, child := range e.children() {
		switch child.Tag {
		case dwarf.TagFormalParameter, tagDamaged:
			if len(all) == 0 || !child.flag(dwarf.AttrArtificial) {
				all = append(all, child)
			}
		case tagGNUParameterPack:
			all = append(all, child.parts()...)
		case dwarf.TagUnspecifiedParameters:
			ellipsis = child
		}
	}
	// For an extern template, it may take those for ordinary parameters, and even mangle them.
	if len(all) > 1 && strings.HasPrefix(e.name(), "~") {
		all = all[:1]
	} else if len(all) > 2 && strings.Contains(e.linkageName(), "C4EiPPKv") && !e.children()[1].flag(dwarf.AttrArtificial) {
		all = slices.Delete(all, 1, 3)
	}
	if ellipsis != nil {
		all = append(all, ellipsis)
	}
	return all
}

// parameterType never returns void, which a parameter cannot be.
func (e *entry) parameterType() *entry {
	if t := e.lineage().with(dwarf.AttrType).typ(); t != nil {
		return t
	}
	return damagedEntry(e.unit)
}

func (l *Library) decodeSignature(t *Type, result *entry, params []*entry, hint string) {
	t.Kind, t.Elem = Func, l.decode(result, hint+"_result")
	for _, p := range params {
		if p.Tag == dwarf.TagUnspecifiedParameters {
			t.IsVariadic = true
		} else {
			t.Params = append(t.Params, Param{Name: p.name(), Type: l.decode(p.parameterType(), hint+"_parameter")})
		}
	}
	t.Obstacle = l.obstacleInType(t, params)
}

func (l *Library) decodeTagged(e *entry, hint string) *Type {
	p := l.pathOf(e)
	definition, variant := l.canonical(e, p)
	if definition != e {
		return l.decode(definition, hint)
	}
	if twin := l.mergedTwin(e, p); twin != nil {
		return l.decode(twin, hint)
	}
	t := &Type{Spelling: l.spell(e, ""), Align: 1, library: l}
	if p != nil || e.isRecord() {
		if t.Name = l.nameOf(p, variant, hint); l.typeIdentifiers().paths[t.Name] == nil {
			l.unlisted[t.Name] = t
		}
	}
	if e.isRecord() {
		l.decodeRecord(t, e, p)
		l.standardize(t)
		t.inIR = t.recordInIR(t.class.align)
	} else {
		l.decodeEnum(t, e)
		t.IsEnum = t.Kind != Opaque
	}
	return t
}

func (l *Library) decodeEnum(t *Type, e *entry) {
	t.Kind, t.flaw = Opaque, flawOpaque
	l.enumEntries[t] = e
	if base := l.decode(e.typ(), t.Name); base.Kind == Bool || base.Kind == Signed || base.Kind == Unsigned {
		// The attribute "mode" can make it narrower than the type that it names.
		if size, isStated := e.constant(dwarf.AttrByteSize); !isStated || size == base.Size {
			t.Kind, t.Size, t.Align, t.flaw = base.Kind, base.Size, base.Align, ""
			return
		}
	}
	size := e.number(dwarf.AttrByteSize)
	if !ints.IsPowerOfTwo(size) || size > scalarAlign {
		return
	}
	kind := Unsigned
	for _, enumerator := range e.parts() {
		if enumerator.number(dwarf.AttrConstValue) < 0 {
			kind = Signed
		}
	}
	t.Size, t.Align = size, size
	if t.setInteger(kind); t.Kind != Opaque {
		t.flaw = ""
	}
}
