package foreign

import (
	"debug/dwarf"
	"slices"
	"strings"
)

// standardLayouts has the members that libstdc++ gives each class, of which each is a word.
var standardLayouts = [...][]string{
	StringView:    {"_M_len", "_M_str"},
	Vector:        {"_M_start", "_M_finish", "_M_end_of_storage"},
	UniquePointer: {"_M_head_impl"},
}

// isInStd reports whether it is directly in that namespace, as the classes of libc++ and of the debug mode are not.
func (p *path) isInStd() bool {
	return p != nil && p.parent != nil && p.parent.pathKey == pathKey{name: "std"}
}

// standardOf goes by the name alone. It also returns that of the type that the class holds.
func standardOf(p *path) (Standard, string) {
	if !p.isInStd() {
		return NotStandard, ""
	}
	template, args := splitInstance(p.name)
	if len(args) != 2 {
		return NotStandard, ""
	}
	elem := args[0]
	helper, inner := splitInstance(args[1])
	switch {
	case len(inner) != 1 || inner[0] != elem:
	case template == "basic_string_view" && helper == "std::char_traits" && elem == "char":
		return StringView, elem
	case template == "vector" && helper == "std::allocator" && elem != "bool":
		return Vector, elem
	case template == "unique_ptr" && helper == "std::default_delete" && !strings.HasSuffix(elem, "]"):
		return UniquePointer, elem
	}
	return NotStandard, ""
}

// standardize follows the decoding of a record. If that is a standard class, and what is described of it is as expected, it supplies the rest.
func (l *Library) standardize(t *Type) {
	e, p := t.class.entry, t.class.path
	kind, elem := standardOf(p)
	members := standardLayouts[kind]
	size := int64(len(members)) * pointerSize
	if kind == NotStandard || !t.IsIncomplete && !hasLayout(t, members) || kind == UniquePointer && l.hasOwnDeleter(e, p) {
		return
	}
	// Its bases and members are of no use to a caller, and not every unit describes them.
	*t = Type{
		Kind: Record, Name: t.Name, Spelling: t.Spelling, Size: size, Align: pointerSize, IsTrivial: kind == StringView, library: l,
		class: &class{entry: e, path: p, align: pointerSize, needsDestructor: kind != StringView, hidesParts: true},
	}
	if kind == StringView {
		t.Fields = []Field{
			{Name: members[0], Type: l.typeNamed("unsigned long"), IsHidden: true},
			{Name: members[1], Type: l.typeNamed("const char *"), Offset: pointerSize, IsHidden: true},
		}
	}
	// What it holds may be what holds it.
	l.unfinished = append(l.unfinished, func() {
		var held *Type
		if args := e.templateArguments(); len(args) > 0 && args[0].Tag == dwarf.TagTemplateTypeParameter {
			held = l.decode(args[0].typ(), t.Name+"_element")
		} else {
			held = l.typeNamed(elem)
		}
		if held != nil && (held.hasSize() || kind == UniquePointer && held.Kind == Record) {
			t.Standard, t.Elem = kind, held
		}
	})
}

// hasLayout allows members to be missing only if some part is not described.
func hasLayout(t *Type, members []string) bool {
	const maxParts = 100
	parts, found := []Base{{Type: t}}, 0
	for i := 0; i < len(parts) && i < maxParts; i++ {
		for _, base := range parts[i].Type.Bases {
			parts = append(parts, Base{Type: base.Type, Offset: parts[i].Offset + base.Offset})
		}
		for _, field := range parts[i].Type.Fields {
			switch offset := parts[i].Offset + field.Offset; {
			case field.Type.Kind == Record:
				parts = append(parts, Base{Type: field.Type, Offset: offset})
			case field.Type.Size != pointerSize || offset != int64(slices.Index(members, field.Name))*pointerSize:
				return false
			default:
				found++
			}
		}
	}
	isPartial := slices.ContainsFunc(parts, func(part Base) bool { return part.Type.IsIncomplete })
	return t.Size == int64(len(members))*pointerSize && t.flaw != flawDamaged && (found == len(members) || isPartial)
}

// hasOwnDeleter reports whether std::default_delete is seen to be specialised. That of the library declares a constructor, and is in the file of its unique_ptr.
func (l *Library) hasOwnDeleter(pointer *entry, p *path) bool {
	_, args := splitInstance(p.name)
	f := l.families[l.paths[pathKey{p.parent, strings.TrimPrefix(args[1], "std::")}]]
	return f != nil && slices.ContainsFunc(f.definitions, func(at entryRef) bool {
		deleter := at.load()
		return !slices.ContainsFunc(deleter.children(), func(e *entry) bool { return e.name() == "default_delete" }) ||
			deleter.unit == pointer.unit && pointer.has(dwarf.AttrDeclFile) && !agree(deleter, pointer, dwarf.AttrDeclFile)
	})
}

// hasDefaultedDestructor knows those classes of libstdc++ that declare one, as clang does not tell it from one that has code.
func (p *path) hasDefaultedDestructor() bool {
	if !p.isInStd() {
		return false
	}
	switch template, args := splitInstance(p.name); template {
	case "_Optional_payload":
		return len(args) > 1 && args[1] == "true" // The other has code to destroy what it holds.
	case "atomic", "atomic_flag", "__atomic_base", "__atomic_float", "__pair_base", "_Optional_payload_base",
		"mutex", "recursive_mutex", "timed_mutex", "recursive_timed_mutex", "shared_mutex", "shared_timed_mutex":
		return true
	case "__shared_mutex_pthread":
		return true // That is so where a lock has a static initialiser, as in glibc and musl.
	}
	return false
}
