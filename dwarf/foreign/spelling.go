package foreign

import (
	"debug/dwarf"
	"strconv"
	"strings"
)

// declarator is a type as C writes it, on either side of a name.
type declarator struct{ before, after string }

// maxSpelling bounds the text of types, which can double with each level of function pointers.
const maxSpelling = 1000

func (d declarator) around(name string) string {
	if name == "" || strings.HasSuffix(d.before, "*") || strings.HasSuffix(d.before, "&") {
		return d.before + name + d.after
	}
	return d.before + " " + name + d.after
}

// spell declares a name, which may be empty, as being of a type.
func (l *Library) spell(e *entry, name string) string { return l.declaratorOf(e).around(name) }

func (l *Library) declaratorOf(e *entry) declarator {
	if e == nil {
		return declarator{before: "void"}
	}
	if e.spelling == nil {
		e.spelling = &declarator{before: "?"}
		if l.spellingDepth++; l.spellingDepth < maxDepth {
			if d := l.newDeclarator(e); len(d.before)+len(d.after) <= maxSpelling {
				*e.spelling = d
			} else {
				e.spelling.before = d.before[:min(len(d.before), maxSpelling/2)] + "..."
			}
		}
		l.spellingDepth--
	}
	return *e.spelling
}

func (l *Library) newDeclarator(e *entry) declarator {
	switch e.Tag {
	case dwarf.TagPointerType:
		return l.spellPointer(e, "*")
	case dwarf.TagReferenceType:
		return l.spellPointer(e, "&")
	case dwarf.TagRvalueReferenceType:
		return l.spellPointer(e, "&&")
	case dwarf.TagPtrToMemberType:
		return l.spellPointer(e, l.spell(e.follow(dwarf.AttrContainingType), "")+"::*")
	case dwarf.TagConstType:
		return l.declaratorOf(e.typ()).qualified("const")
	case dwarf.TagVolatileType:
		return l.declaratorOf(e.typ()).qualified("volatile")
	case dwarf.TagAtomicType:
		return l.declaratorOf(e.typ()).qualified("_Atomic")
	case dwarf.TagRestrictType:
		return l.declaratorOf(e.typ())
	case dwarf.TagArrayType:
		return l.spellArray(e, e.parts())
	case dwarf.TagSubroutineType:
		d := l.declaratorOf(e.typ())
		return declarator{d.before, l.spellParameters(e.parameters(), nil) + d.after}
	case dwarf.TagBaseType:
		return declarator{before: strings.Join(asClangWould(strings.Fields(e.name())), " ")}
	case tagDamaged:
		return declarator{before: "?"}
	}
	keyword := map[dwarf.Tag]string{dwarf.TagStructType: "struct ", dwarf.TagClassType: "class ", dwarf.TagUnionType: "union ", dwarf.TagEnumerationType: "enum "}[e.Tag]
	switch p := l.pathOf(e); {
	case p == nil:
		return declarator{before: keyword + "{...}"}
	case p.isString():
		return declarator{before: "std::string"}
	case e.unit.language == languageC && e.name() != "":
		return declarator{before: keyword + p.name}
	default:
		return declarator{before: p.String()}
	}
}

func (l *Library) spellPointer(e *entry, mark string) declarator {
	d := l.declaratorOf(e.typ())
	if d.after != "" && d.after[0] != ')' {
		mark, d.after = "("+mark, ")"+d.after
	}
	return declarator{declarator{before: d.before}.around(mark), d.after}
}

func (d declarator) qualified(word string) declarator {
	switch {
	case strings.HasSuffix(d.before, "*"):
		d.before += word
	case !strings.HasPrefix(d.before, word+" "): // gcc qualifies both an array and its elements.
		d.before = word + " " + d.before
	}
	return d
}

func (l *Library) spellArray(e *entry, dimensions []*entry) declarator {
	d := l.declaratorOf(e.typ())
	var bounds strings.Builder
	for _, dimension := range dimensions {
		bounds.WriteByte('[')
		if count := dimension.count(); count > 0 {
			bounds.WriteString(strconv.FormatInt(count, 10))
		}
		bounds.WriteByte(']')
	}
	if e.flag(attrGNUVector) {
		return declarator{before: "vector of " + d.before + bounds.String()}
	}
	return declarator{d.before, bounds.String() + d.after}
}

// spellParameters leaves out "this". The names are those of the parameters, if there are any.
func (l *Library) spellParameters(params []*entry, named []Param) string {
	var all []string
	for i, p := range params {
		switch {
		case p.Tag == dwarf.TagUnspecifiedParameters:
			all = append(all, "...")
		case p.flag(dwarf.AttrArtificial):
		case i < len(named):
			all = append(all, l.spell(p.parameterType(), named[i].Name))
		default:
			all = append(all, l.spell(p.parameterType(), ""))
		}
	}
	return "(" + strings.Join(all, ", ") + ")"
}
