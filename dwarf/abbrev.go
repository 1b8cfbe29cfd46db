package dwarf

import std "debug/dwarf"

// An abbrev is the shape of an entry of .debug_info.
type abbrev = byte

const (
	endOfChildren abbrev = iota
	unitEntry
	baseTypeEntry
	pointerEntry
	functionEntry
	procedureEntry // A function with no result.
	inlineFunctionEntry
	inlineProcedureEntry
	// Each scope has two shapes: for one range of code, and then for a list of them.
	callEntry
	_
	blockEntry
	_
	// Each variable has three: with no location, with one, and with a list.
	localEntry
	_
	_
	parameterEntry
	_
	_
	extentEntry // A size or a stride of an array.
	_
	_
	irregularFunctionEntry // One that does not return its result as C would.

	// childless is added to the shape of a function or scope that holds nothing.
	childless abbrev = 32
)

// The shapes that only types of the source need.
const (
	typedPointerEntry = 2*childless + iota
	codeEntry
	typedefEntry
	structEntry
	memberEntry
	arrayEntry
	fixedRangeEntry
	rangeEntry
	stridedRangeEntry
)

// The forms of attribute.
const (
	formAddr        = 0x01
	formData4       = 0x06
	formString      = 0x08
	formData1       = 0x0b
	formFlag        = 0x0c
	formUdata       = 0x0f
	formRef4        = 0x13
	formSecOffset   = 0x17
	formExprloc     = 0x18
	formFlagPresent = 0x19
)

// abbrevs writes the table of shapes, which all units share.
func (b *buffer) abbrevs() {
	type attrs []struct {
		name std.Attr
		form byte
	}
	var (
		name     = attrs{{std.AttrName, formString}}
		declared = attrs{{std.AttrDeclFile, formUdata}, {std.AttrDeclLine, formUdata}}
		typed    = attrs{{std.AttrType, formRef4}}
		sized    = attrs{{std.AttrByteSize, formData1}}
		oneRange = attrs{{std.AttrLowpc, formAddr}, {std.AttrHighpc, formData4}}
		ranges   = attrs{{std.AttrRanges, formSecOffset}}
		routine  = attrs{{std.AttrPrototyped, formFlagPresent}}
		body     = attrs{{std.AttrExternal, formFlag}, {std.AttrFrameBase, formExprloc}}
		inline   = attrs{{std.AttrInline, formData1}}
		call     = attrs{{std.AttrAbstractOrigin, formRef4}, {std.AttrCallFile, formUdata}, {std.AttrCallLine, formUdata}, {std.AttrCallColumn, formUdata}}
		unit     = attrs{{std.AttrProducer, formString}, {std.AttrLanguage, formData1}, {std.AttrStmtList, formSecOffset}, {std.AttrLowpc, formAddr}}
	)
	const leaf, parent = 0, 1
	shape := func(code abbrev, tag std.Tag, children byte, groups ...attrs) {
		b.bytes(code, byte(tag), children)
		for _, group := range groups {
			for _, a := range group {
				b.bytes(byte(a.name), a.form)
			}
		}
		b.bytes(0, 0)
	}
	scope := func(code abbrev, tag std.Tag, groups ...attrs) {
		shape(code, tag, parent, groups...)
		shape(code+childless, tag, leaf, groups...)
	}
	variable := func(code abbrev, tag std.Tag, groups ...attrs) {
		shape(code, tag, leaf, groups...)
		shape(code+1, tag, leaf, append(groups, attrs{{std.AttrLocation, formExprloc}})...)
		shape(code+2, tag, leaf, append(groups, attrs{{std.AttrLocation, formSecOffset}})...)
	}
	shape(unitEntry, std.TagCompileUnit, parent, name, unit, ranges)
	shape(baseTypeEntry, std.TagBaseType, leaf, name, sized, attrs{{std.AttrEncoding, formData1}})
	shape(pointerEntry, std.TagPointerType, leaf, sized)
	scope(functionEntry, std.TagSubprogram, name, declared, routine, typed, oneRange, body)
	scope(procedureEntry, std.TagSubprogram, name, declared, routine, oneRange, body)
	shape(inlineFunctionEntry, std.TagSubprogram, leaf, name, declared, routine, typed, inline)
	shape(inlineProcedureEntry, std.TagSubprogram, leaf, name, declared, routine, inline)
	scope(callEntry, std.TagInlinedSubroutine, oneRange, call)
	scope(callEntry+1, std.TagInlinedSubroutine, ranges, call)
	scope(blockEntry, std.TagLexDwarfBlock, oneRange)
	scope(blockEntry+1, std.TagLexDwarfBlock, ranges)
	variable(localEntry, std.TagVariable, name, declared, typed)
	variable(parameterEntry, std.TagFormalParameter, name, declared, typed)
	variable(extentEntry, std.TagVariable, typed, attrs{{std.AttrArtificial, formFlagPresent}})
	scope(irregularFunctionEntry, std.TagSubprogram, name, declared, routine, attrs{{std.AttrCalling, formData1}}, oneRange, body)
	shape(typedPointerEntry, std.TagPointerType, leaf, sized, typed)
	shape(codeEntry, std.TagSubroutineType, leaf)
	shape(typedefEntry, std.TagTypedef, leaf, name, typed)
	shape(structEntry, std.TagStructType, parent, name, attrs{{std.AttrByteSize, formUdata}})
	shape(memberEntry, std.TagMember, leaf, name, typed, attrs{{std.AttrDataMemberLoc, formUdata}})
	shape(arrayEntry, std.TagArrayType, parent, typed)
	shape(fixedRangeEntry, std.TagSubrangeType, leaf, attrs{{std.AttrCount, formUdata}})
	shape(rangeEntry, std.TagSubrangeType, leaf, attrs{{std.AttrCount, formRef4}})
	shape(stridedRangeEntry, std.TagSubrangeType, leaf, attrs{{std.AttrStride, formRef4}, {std.AttrCount, formRef4}})
	b.bytes(0)
}
