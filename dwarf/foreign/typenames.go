package foreign

import (
	"debug/dwarf"
	"strings"

	"github.com/ksc/ksc/asm"
)

// splitOutside splits at those separators that no brackets enclose.
func splitOutside(text, separator string) []string {
	var parts []string
	depth, start := 0, 0
	for i := range len(text) {
		switch {
		case text[i] == '<' || text[i] == '(':
			depth++
		case text[i] == '>' || text[i] == ')':
			depth--
		case depth == 0 && i >= start && strings.HasPrefix(text[i:], separator):
			parts, start = append(parts, strings.TrimSpace(text[start:i])), i+len(separator)
		}
	}
	return append(parts, strings.TrimSpace(text[start:]))
}

// splitInstance returns the template and the arguments of a name that ends with those, and else the name and nil.
func splitInstance(name string) (template string, args []string) {
	if !strings.HasSuffix(name, ">") {
		return name, nil
	}
	for i, depth := len(name)-1, 0; i > 0; i-- {
		switch name[i] {
		case '>':
			depth++
		case '<':
			if depth--; depth == 0 && name[:i] != "operator" {
				return strings.TrimSpace(name[:i]), splitOutside(name[i+1:len(name)-1], ",")
			}
		}
	}
	return name, nil
}

// templateArguments returns the entries for those of a class, with the members of a pack in its place.
func (e *entry) templateArguments() []*entry {
	var all []*entry
	for _, child := range e.children() {
		if child.Tag == tagGNUTemplatePack {
			all = append(all, child.children()...)
		} else if child.isTemplateArgument() {
			all = append(all, child)
		}
	}
	return all
}

func (e *entry) isTemplateArgument() bool {
	return e.Tag == dwarf.TagTemplateTypeParameter || e.Tag == dwarf.TagTemplateValueParameter || e.Tag == tagGNUTemplateTemplate || e.Tag == tagGNUTemplatePack
}

func (l *Library) pointerTo(t *Type, isConst bool) *Type {
	d := declarator{before: t.Spelling}
	if isConst {
		d = d.qualified("const")
	}
	return &Type{Kind: Pointer, Spelling: d.around("*"), Size: pointerSize, Align: pointerSize, Elem: t, IsConst: isConst, library: l}
}

// typeNamed returns nil unless the text is that of a scalar, of a record or an enum with one meaning, or of a pointer to such.
// Like [Library.decode], it may leave work for [Library.finish].
func (l *Library) typeNamed(text string) *Type {
	if len(text) > maxSpelling {
		return nil
	}
	text, _ = withoutConst(text)
	if to, isPointer := strings.CutSuffix(text, "*"); isPointer {
		to, isConst := withoutConst(strings.TrimSpace(to))
		if elem := l.typeNamed(to); elem != nil {
			return l.pointerTo(elem, isConst)
		}
		return nil
	}
	if t := l.scalarNamed(text); t != nil {
		return t
	}
	var p *path
	for _, name := range splitOutside(text, "::") {
		if p = l.paths[pathKey{p, name}]; p == nil {
			return nil
		}
	}
	if f := l.families[p]; l.tags[p].unit == nil || f != nil && l.isDisputed(f) {
		return nil
	}
	return l.decode(l.tags[p].load(), "anonymous")
}

// withoutConst takes off the outermost one, on whichever side a compiler has put it.
func withoutConst(text string) (_ string, wasConst bool) {
	if strings.HasSuffix(text, " const") || strings.HasSuffix(text, "*const") {
		return strings.TrimSpace(strings.TrimSuffix(text, "const")), true
	}
	if strings.HasSuffix(text, "*") {
		return text, false
	}
	return strings.CutPrefix(text, "const ")
}

func (l *Library) scalarNamed(text string) *Type {
	name := strings.Join(asClangWould(strings.Fields(text)), " ")
	signed, isUnsigned := strings.CutPrefix(name, "unsigned ")
	t := &Type{Kind: Signed, Spelling: name, IsChar: name == "char", library: l}
	if isUnsigned || t.IsChar && l.Arch == asm.ARM64 && !l.IsMachO {
		t.Kind = Unsigned
	}
	switch signed {
	case "void":
		return l.void
	case "bool":
		t.Kind, t.Size = Bool, 1
	case "char", "signed char":
		t.Size = 1
	case "short":
		t.Size = 2
	case "int":
		t.Size = 4
	case "long", "long long":
		t.Size = 8
	case "float":
		t.Kind, t.Size = Float, 4
	case "double":
		t.Kind, t.Size = Float, 8
	default:
		return nil
	}
	t.Align = t.Size
	return t
}
