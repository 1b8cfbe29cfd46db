package foreign

import (
	"debug/dwarf"
	"slices"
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
func (x *index) spell(e *entry, name string) string { return x.declaratorOf(e).around(name) }

func (x *index) declaratorOf(e *entry) declarator {
	if e == nil {
		return declarator{before: "void"}
	}
	if e.spelling == nil {
		e.spelling = &declarator{before: "?"}
		if x.spellingDepth++; x.spellingDepth < maxDepth {
			if d := x.newDeclarator(e); len(d.before)+len(d.after) <= maxSpelling {
				*e.spelling = d
			} else {
				e.spelling.before = d.before[:min(len(d.before), maxSpelling/2)] + "..."
			}
		}
		x.spellingDepth--
	}
	return *e.spelling
}

func (x *index) newDeclarator(e *entry) declarator {
	switch e.Tag {
	case dwarf.TagPointerType:
		return x.spellPointer(e, "*")
	case dwarf.TagReferenceType:
		return x.spellPointer(e, "&")
	case dwarf.TagRvalueReferenceType:
		return x.spellPointer(e, "&&")
	case dwarf.TagPtrToMemberType:
		return x.spellPointer(e, x.spell(e.follow(dwarf.AttrContainingType), "")+"::*")
	case dwarf.TagConstType:
		return x.declaratorOf(e.typ()).qualified("const")
	case dwarf.TagVolatileType:
		return x.declaratorOf(e.typ()).qualified("volatile")
	case dwarf.TagAtomicType:
		return x.declaratorOf(e.typ()).qualified("_Atomic")
	case dwarf.TagRestrictType:
		return x.declaratorOf(e.typ())
	case dwarf.TagArrayType:
		return x.spellArray(e, e.parts())
	case dwarf.TagSubroutineType:
		d := x.declaratorOf(e.typ())
		return declarator{d.before, x.spellParameters(e.parameters(), nil) + d.after}
	case dwarf.TagBaseType:
		return declarator{before: strings.Join(asClangWould(strings.Fields(e.name())), " ")}
	case tagDamaged:
		return declarator{before: "?"}
	}
	keyword := map[dwarf.Tag]string{dwarf.TagStructType: "struct ", dwarf.TagClassType: "class ", dwarf.TagUnionType: "union ", dwarf.TagEnumerationType: "enum "}[e.Tag]
	switch p := x.pathOf(e); {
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

func (x *index) spellPointer(e *entry, mark string) declarator {
	d := x.declaratorOf(e.typ())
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

func (x *index) spellArray(e *entry, dimensions []*entry) declarator {
	d := x.declaratorOf(e.typ())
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
func (x *index) spellParameters(params []*entry, named []Param) string {
	var all []string
	for i, p := range params {
		switch {
		case p.Tag == dwarf.TagUnspecifiedParameters:
			all = append(all, "...")
		case p.flag(dwarf.AttrArtificial):
		case i < len(named):
			all = append(all, x.spell(p.parameterType(), named[i].Name))
		default:
			all = append(all, x.spell(p.parameterType(), ""))
		}
	}
	return "(" + strings.Join(all, ", ") + ")"
}

// spellArguments returns what follows the name of a class if it is an instance of a template.
func (x *index) spellArguments(class *entry) string {
	if !slices.ContainsFunc(class.children(), (*entry).isTemplateArgument) {
		return ""
	}
	var all []string
	for _, arg := range class.templateArguments() {
		value, t := arg.number(dwarf.AttrConstValue), arg.bareType()
		switch {
		case arg.Tag == tagGNUTemplateTemplate:
			all = append(all, arg.text(attrGNUTemplateName))
		case arg.Tag == dwarf.TagTemplateTypeParameter:
			all = append(all, x.spell(arg.typ(), ""))
		case t != nil && t.number(dwarf.AttrEncoding) == encodingBool:
			all = append(all, strconv.FormatBool(value != 0))
		default:
			all = append(all, strconv.FormatInt(value, 10))
		}
	}
	text := strings.Join(all, ", ")
	if strings.HasSuffix(text, ">") {
		text += " "
	}
	return "<" + text + ">"
}
