package foreign

import (
	"debug/dwarf"
	"errors"
	"sort"
	"strings"
)

// scope is a namespace or a record as one unit has it.
type scope struct {
	parent *scope
	at     entryRef
	end    dwarf.Offset
	// name is empty if it has none, or if it is to be found through a reference.
	name              string
	isClass, isInline bool
	// isStandard says that it is, or is in, the namespace std.
	isStandard bool
	path       *path
}

// scopeAt returns the innermost scope around an entry, or nil.
func (u *unit) scopeAt(offset dwarf.Offset) *scope {
	i := sort.Search(len(u.scopes), func(i int) bool { return u.scopes[i].at.offset >= offset })
	if i == 0 {
		return nil
	}
	s := u.scopes[i-1]
	for s != nil && s.end < offset {
		s = s.parent
	}
	return s
}

// A finding is an entry that the scan has found, and that the index wants.
type finding struct {
	role   role
	isEnum bool
	offset dwarf.Offset
	scope  *scope
	name   string
	symbol string
	value  uint64
}

type role uint8

const (
	definesType role = iota // The name is empty if it must be found through the entry.
	declaresType
	definesTypedef    // The value is nonzero if it may be the only name that its type has.
	hasExportedSymbol // The symbol is exported.
	isAtExport        // The value is an exported address.
	definesStructor   // It is code for a declaration, with a symbol of its own, as only a constructor or a destructor has.
	declaresOther     // The symbol is not exported, but may be another name for code in assembly that is.
	definesConstant   // It is a static member with a value.
	importsUnit
)

// scanner reads the outer entries of units, and keeps nothing else of them. Several may run at once.
type scanner struct {
	exports   map[string]*export
	byAddress map[uint64][]*export
	reader    *dwarf.Reader

	found []finding
	named map[dwarf.Offset]bool // Those types of the unit so far that are sure to need no name from a typedef.
}

func (s *scanner) scan(u *unit) ([]finding, error) {
	s.found = nil
	clear(s.named)
	if !u.root.Children {
		return nil, nil
	}
	s.reader.Seek(u.start)
	if _, err := u.next(s.reader); err != nil {
		return nil, err
	}
	var inside *scope
	for depth, last := 0, u.start; ; {
		raw, err := u.next(s.reader)
		switch {
		case err != nil:
			return nil, err
		case raw.Tag == 0 && inside == nil:
			s.markNamingTypedefs()
			return s.found, nil
		case raw.Tag == 0:
			inside.end, inside = last, inside.parent
			depth--
			continue
		}
		last = raw.Offset
		e := entry{Entry: raw, unit: u}
		if err := s.visit(&e, inside); err != nil {
			return nil, err
		}
		// In C a record is no scope, though clang puts those without names inside it.
		if raw.Children && (raw.Tag == dwarf.TagNamespace || e.isRecord() && u.language != languageC) {
			if depth++; depth > maxDepth {
				return nil, errors.New("its scopes are nested too deeply")
			}
			inside = &scope{parent: inside, at: e.ref(), isClass: e.isRecord(), isInline: e.flag(dwarf.AttrExportSymbols)}
			if !isNamedElsewhere(&e) {
				inside.name = e.name()
			}
			inside.isStandard = inside.parent == nil && inside.name == "std" || inside.parent != nil && inside.parent.isStandard
			u.scopes = append(u.scopes, inside)
		} else if err := u.skipChildren(s.reader, raw); err != nil {
			return nil, err
		}
	}
}

func isNamedElsewhere(e *entry) bool {
	return e.has(dwarf.AttrSpecification) || e.has(dwarf.AttrSignature)
}

func (s *scanner) visit(e *entry, inside *scope) error {
	seen := finding{offset: e.Offset, scope: inside}
	switch e.Tag {
	case dwarf.TagBaseType, dwarf.TagPointerType:
		e.unit.noteTypes()
		to, _ := e.Val(dwarf.AttrType).(dwarf.Offset)
		s.named[e.Offset] = !e.has(dwarf.AttrType) || s.named[to]
	case dwarf.TagSubroutineType:
		s.named[e.Offset] = true
	case dwarf.TagStructType, dwarf.TagClassType, dwarf.TagUnionType, dwarf.TagEnumerationType:
		e.unit.noteTypes()
		if seen.role = definesType; !isNamedElsewhere(e) {
			seen.name = e.name()
		}
		s.named[e.Offset] = seen.name != ""
		seen.isEnum = !e.isRecord()
		if e.isDeclaration() {
			seen.role = declaresType
		}
		if !e.has(dwarf.AttrSignature) {
			s.found = append(s.found, seen)
		}
	case dwarf.TagTypedef:
		s.named[e.Offset] = true
		seen.role, seen.name = definesTypedef, e.name()
		if to := e.target(dwarf.AttrType); to.unit == e.unit {
			seen.value = uint64(to.offset)
		} else if to.unit != nil {
			seen.value = 1 // No entry is at that offset.
		}
		s.found = append(s.found, seen)
	case dwarf.TagImportedUnit:
		seen.role = importsUnit
		s.found = append(s.found, seen)
	case dwarf.TagSubprogram, dwarf.TagVariable:
		return s.visitSymbol(e, seen)
	case dwarf.TagMember:
		if e.isDeclaration() {
			return s.visitSymbol(e, seen)
		}
	default:
		if e.isTemplateArgument() && inside != nil && inside.isClass && inside.name != "" && !strings.Contains(inside.name, "<") {
			s.forgetName(inside)
		}
	}
	return nil
}

// forgetName is for an instance whose name lacks its arguments, as with clang's -gsimple-template-names. They are added when the path is found through the entry.
func (s *scanner) forgetName(instance *scope) {
	instance.name, instance.at.unit.hasSimpleNames = "", true
	for i := len(s.found) - 1; i >= 0 && s.found[i].offset >= instance.at.offset; i-- {
		if s.found[i].offset == instance.at.offset {
			s.found[i].name = ""
		}
	}
}

// markNamingTypedefs spares the index from reading the type of nearly every typedef.
func (s *scanner) markNamingTypedefs() {
	for i := range s.found {
		if seen := &s.found[i]; seen.role == definesTypedef && s.named[dwarf.Offset(seen.value)] {
			seen.value = 0
		}
	}
}

// glibcAlias starts the second names by which glibc calls its own functions without the dynamic linker.
const glibcAlias = "__GI_"

func (s *scanner) visitSymbol(e *entry, seen finding) error {
	u, name, symbol := e.unit, e.name(), e.linkageName()
	// With line tables only, clang does not say that a function is external.
	isExternal := e.flag(dwarf.AttrExternal)
	if !u.hasTypes && (e.has(dwarf.AttrType) || e.flag(dwarf.AttrPrototyped) || isExternal && !u.isByGCC && u.root.Tag == dwarf.TagCompileUnit) {
		u.noteTypes()
	}
	if seen.scope != nil && seen.scope.isClass && !seen.scope.isStandard && e.has(dwarf.AttrConstValue) {
		seen.role = definesConstant
		s.found = append(s.found, seen)
	}
	isCompletion := e.has(dwarf.AttrSpecification)
	if isCompletion && e.Tag == dwarf.TagSubprogram && isMangled(symbol) {
		seen.role, seen.symbol = definesStructor, symbol
		s.found = append(s.found, seen)
	}
	symbol = strings.TrimPrefix(symbol, glibcAlias)
	if symbol == "" && isExternal && (seen.scope == nil || !seen.scope.isClass) {
		symbol = name
	}
	if s.exports[symbol] != nil {
		seen.role, seen.symbol = hasExportedSymbol, symbol
		if !isCompletion {
			seen.name = name
		}
		s.found = append(s.found, seen)
	} else if e.isDeclaration() && e.flag(dwarf.AttrPrototyped) {
		seen.role, seen.symbol = declaresOther, symbol
		s.found = append(s.found, seen)
	}
	if e.isDeclaration() {
		return nil
	}
	addresses, err := e.addresses()
	for _, address := range addresses {
		if s.byAddress[address] != nil {
			seen.role, seen.name, seen.value = isAtExport, name, address
			s.found = append(s.found, seen)
		}
	}
	return err
}
