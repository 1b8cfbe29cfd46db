package foreign

import (
	"debug/dwarf"
	"slices"
	"strings"
)

const (
	passByReference = 4
	passByValue     = 5

	defaultedInClass = 1
)

// methodKind says what a function that a class declares is to that class.
type methodKind uint8

const (
	plainMethod methodKind = iota
	constructor
	destructor
)

func withoutArguments(name string) string {
	name, _, _ = strings.Cut(name, "<")
	return name
}

func (c *class) kindOf(method *entry) methodKind {
	switch name := method.name(); {
	case strings.HasPrefix(name, "~"):
		return destructor
	case c.path != nil && withoutArguments(name) == withoutArguments(c.path.name):
		return constructor
	}
	return plainMethod
}

func (c *class) declarations() []*entry {
	return slices.DeleteFunc(slices.Clone(c.entry.children()), func(e *entry) bool { return e.Tag != dwarf.TagSubprogram })
}

func takesObject(function *entry) bool {
	params := function.parameters()
	return len(params) > 0 && params[0].flag(dwarf.AttrArtificial)
}

// specialMembers is what a class declares of the members that decide how it is passed.
type specialMembers struct {
	// The user wrote code for copying or moving, or for destroying. clang does not say what is defaulted, so it may only seem so.
	copies, destroys bool
	// mayCopy says that a constructor takes the class and more, which copies if those have defaults.
	mayCopy bool

	declaresCopy, allowsCopy, assignsByMove bool
}

func (l *Library) specialMembersOf(c *class) (s specialMembers) {
	for _, method := range c.declarations() {
		c.isDynamic = c.isDynamic || method.isVirtual()
		kind := c.kindOf(method)
		if kind == destructor && method.isVirtual() {
			s.destroys = true
		}
		if method.flag(dwarf.AttrArtificial) {
			continue
		}
		isDeleted := method.flag(dwarf.AttrDeleted)
		hasCode := !isDeleted && method.number(dwarf.AttrDefaulted) != defaultedInClass
		if kind == destructor {
			s.destroys = s.destroys || hasCode && !c.path.hasDefaultedDestructor() || isDeleted
			continue
		}
		if kind != constructor && method.name() != "operator=" {
			continue
		}
		params := method.parameters()
		if len(params) < 2 || !l.refersTo(params[1], c) || isTemplate(method.name()) {
			continue
		}
		switch {
		case kind != constructor:
			s.assignsByMove = s.assignsByMove || params[1].bareType().Tag == dwarf.TagRvalueReferenceType
		case len(params) > 2:
			s.mayCopy = true
		default:
			s.declaresCopy, s.allowsCopy, s.copies = true, s.allowsCopy || !isDeleted, s.copies || hasCode
		}
	}
	return s
}

func isTemplate(name string) bool { return strings.HasSuffix(name, ">") }

func (l *Library) refersTo(param *entry, c *class) bool {
	reference := param.bareType()
	if reference == nil || !reference.isPointer() || reference.Tag == dwarf.TagPointerType {
		return false
	}
	to := reference.bareType()
	return to != nil && to.isRecord() && l.pathOf(to) == c.path
}

// classifyRecord decides how a record is passed, and whether it needs destroying.
func (l *Library) classifyRecord(t *Type) {
	c := t.class
	s := l.specialMembersOf(c)
	c.needsDestructor = c.holds(func(part *Type) bool { return part.class.needsDestructor })
	doubt := ""
	if c.entry.number(dwarf.AttrCalling) == passByValue {
		// What seems to be the user's was defaulted, unless there is code for it.
		c.needsDestructor = c.needsDestructor || l.hasDestructorCode(c)
		if t.IsTrivial = !c.needsDestructor && !l.hasCopyCode(c); !t.IsTrivial {
			doubt = "is marked trivial_abi, so that it travels in registers though it is not trivial"
		}
	} else {
		c.needsDestructor = c.needsDestructor || s.destroys || c.holds(func(part *Type) bool { return part.IsIncomplete })
		t.IsTrivial, doubt = c.triviality(s)
	}
	switch {
	case doubt != "":
		t.noteFlaw(doubt)
	case !t.IsTrivial && t.flaw != flawDamaged:
		t.flaw = "" // Only its address is passed, so what it holds does not matter.
	case c.hasUnknownPart:
		t.noteFlaw(c.unknownPart())
	}
	if c.isDynamic {
		l.layOutVtable(t)
	}
}

func (c *class) holds(test func(*Type) bool) bool { return slices.ContainsFunc(c.held, test) }

// triviality says whether a class is trivial for the purposes of calls, in the words of the Itanium ABI, or else why that is in doubt.
func (c *class) triviality(s specialMembers) (isTrivial bool, doubt string) {
	isByAddress := func(part *Type) bool { return !part.IsTrivial && part.flaw == "" && !part.class.isOnlyUncopyable }
	switch {
	case c.entry.number(dwarf.AttrCalling) == passByReference, c.isDynamic, c.holds(isByAddress):
		return false, ""
	case (s.copies || s.destroys) && c.entry.unit.isStrict:
		return false, "has members that may be defaulted, and -gstrict-dwarf does not say; build the library without that"
	case s.copies, s.destroys:
		return false, ""
	case s.mayCopy:
		return false, "has a constructor that may be for copying, if its other parameters have defaults"
	case s.declaresCopy && !s.allowsCopy, !s.declaresCopy && s.assignsByMove:
		c.isOnlyUncopyable = true
		return false, ""
	case c.hasUnknownPart && c.entry.unit.language != languageC:
		return false, c.unknownPart()
	case c.holds(func(part *Type) bool { return !part.IsTrivial }):
		return false, "holds a class that cannot be copied, and gcc does not always pass that as the ABI says"
	}
	return true, ""
}

func (c *class) unknownPart() string {
	for _, part := range c.held {
		if part.IsIncomplete {
			return holding(part)
		}
	}
	return "has a member whose size is not described"
}

func (l *Library) hasDestructorCode(c *class) bool {
	return slices.ContainsFunc(l.members[c.path], func(m member) bool { return c.kindOf(m.at.load().lineage().last()) == destructor })
}

func (l *Library) hasCopyCode(c *class) bool {
	return slices.ContainsFunc(l.members[c.path], func(m member) bool {
		method := m.at.load().lineage().last()
		params := method.parameters()
		return c.kindOf(method) == constructor && len(params) == 2 && l.refersTo(params[1], c) && !isTemplate(method.name())
	})
}
