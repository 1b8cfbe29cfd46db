package foreign

import (
	"debug/dwarf"
	"maps"
	"strconv"
	"strings"
)

const (
	virtualityPure = 2
	unknownSlot    = -1
	maxSlots       = 1 << 20
)

// vtable is what is known of the one that an object's first word leads to.
type vtable struct {
	// length may be unknownSlot. So may destructorSlot, which counts only if hasDestructor is set.
	length, destructorSlot int64
	// hasDestructor says that the destructor is virtual.
	hasDestructor bool
	// isPure has the virtual methods by signature, with those that are inherited.
	isPure map[string]bool
}

func (e *entry) slot() (int64, bool) {
	slot, ok := e.evaluate(dwarf.AttrVtableElemLoc, 0, nil)
	return slot, ok && 0 <= slot && slot < maxSlots
}

// primaryVtable returns that of the base with which a class shares its pointer to one.
func primaryVtable(t *Type) vtable {
	for _, field := range t.Fields {
		if field.Offset == 0 && strings.HasPrefix(field.Name, "_vptr") {
			return vtable{}
		}
	}
	var nearlyEmpty []*Type
	for _, base := range t.Bases {
		switch {
		case base.Type.IsIncomplete:
			return vtable{length: unknownSlot}
		case !base.Type.class.isDynamic:
		case !base.IsVirtual:
			return base.Type.class.vtable
		case base.Type.Size == pointerSize:
			nearlyEmpty = append(nearlyEmpty, base.Type)
		case base.Type.class.hasVirtualBase:
			nearlyEmpty = append(nearlyEmpty, nil, nil) // One of its own may be the primary.
		}
	}
	if len(nearlyEmpty) == 1 {
		return nearlyEmpty[0].class.vtable
	}
	return vtable{length: unknownSlot}
}

// layOutVtable finds the slot of a virtual destructor, which neither compiler states.
// Unless it is inherited, it and its deleting twin follow the methods that are declared before it.
func (l *Library) layOutVtable(t *Type) {
	c := t.class
	v := primaryVtable(t)
	v.isPure = inheritedMethods(t)
	addDestructor := func() {
		if !v.hasDestructor {
			if v.hasDestructor, v.destructorSlot = true, v.length; v.length != unknownSlot {
				v.length += 2
			}
		}
	}
	isImplicit := false
	var slots []int64
	for _, method := range c.declarations() {
		switch slot, hasSlot := method.slot(); {
		case !method.isVirtual():
		case c.kindOf(method) == destructor && method.flag(dwarf.AttrArtificial):
			isImplicit = true
		case c.kindOf(method) == destructor:
			addDestructor()
			t.IsAbstract = method.number(dwarf.AttrVirtuality) == virtualityPure
		default:
			v.isPure[l.signatureOf(method)] = method.number(dwarf.AttrVirtuality) == virtualityPure
			if slots = append(slots, slot); !hasSlot {
				v.length = unknownSlot
			} else if v.length != unknownSlot {
				v.length = max(v.length, slot+1)
			}
		}
	}
	for _, base := range t.Bases {
		isImplicit = isImplicit || base.Type.class.vtable.hasDestructor
	}
	if isImplicit {
		addDestructor()
	}
	for _, slot := range slots {
		if v.hasDestructor && (slot == v.destructorSlot || slot == v.destructorSlot+1) {
			v.destructorSlot = unknownSlot
		}
	}
	c.vtable = v
	for _, isPure := range v.isPure {
		t.IsAbstract = t.IsAbstract || isPure
	}
	if hasPure, isExported := l.image.hasPureSlot["_ZTV"+l.mangledName(c)]; isExported {
		t.IsAbstract = hasPure
	}
}

// inheritedMethods merges those of the bases. What one overrides in a virtual base is overridden for all.
func inheritedMethods(t *Type) map[string]bool {
	all := map[string]bool{}
	for _, base := range t.Bases {
		for signature, isPure := range base.Type.class.vtable.isPure {
			all[signature] = all[signature] || isPure
		}
	}
	for _, base := range t.Bases {
		if c := base.Type.class; c.hasVirtualBase {
			maps.DeleteFunc(all, func(signature string, isPure bool) bool {
				stillPure, has := c.vtable.isPure[signature]
				return isPure && has && !stillPure
			})
		}
	}
	return all
}

// signatureOf tells apart the methods of a class. It is the same for one that overrides another, and in every unit.
func (l *Library) signatureOf(method *entry) string {
	return method.name() + l.parameterKey(method.parameters()) + methodQualifiers(method)
}

func (l *Library) parameterKey(params []*entry) string {
	var b strings.Builder
	for i, param := range params {
		if i > 0 || !param.flag(dwarf.AttrArtificial) {
			if b.WriteByte(','); param.Tag != dwarf.TagUnspecifiedParameters {
				l.writeWithoutTypedefs(&b, param.parameterType())
			}
		}
	}
	return b.String()
}

func (l *Library) writeWithoutTypedefs(b *strings.Builder, t *entry) {
	t, _ = t.bare()
	for depth := 0; t != nil && t.isPointer() && depth < maxDepth; depth++ {
		b.WriteString(strconv.Itoa(int(t.Tag)))
		var q qualifiers
		if t, q = t.typ().bare(); q.isConst {
			b.WriteByte('k')
		}
		b.WriteByte(' ')
	}
	if t != nil && t.isTagged() && l.pathOf(t) != nil {
		b.WriteString(l.pathOf(t).String()) // Its spelling may be cut short.
	} else {
		b.WriteString(l.spell(t, ""))
	}
}

// methodQualifiers returns what follows a method's parameters in its source.
func methodQualifiers(method *entry) (text string) {
	if !takesObject(method) {
		return ""
	}
	if this := method.parameters()[0].bareType(); this != nil {
		if _, q := this.typ().bare(); q.isConst {
			text = " const"
		}
	}
	switch {
	case method.flag(dwarf.AttrReference):
		text += " &"
	case method.flag(dwarf.AttrRvalueReference):
		text += " &&"
	}
	return text
}

// variantAt returns where the symbol of a constructor or a destructor has the digit that says which variant it is, or zero.
// That follows the name of the class, with any tags and template arguments.
func (c *class) variantAt(symbol string) int {
	if c.path == nil {
		return 0
	}
	name := withoutArguments(c.path.name)
	name = strconv.Itoa(len(name)) + name
	start := strings.Index(symbol, name)
	if start < 0 {
		return 0
	}
	start += len(name)
	isTagged := strings.HasPrefix(symbol[start:], "B")
	for i := start; i+2 < len(symbol); i++ {
		if !isTagged && symbol[i-1] != 'E' && !strings.HasSuffix(symbol[:i], name) || symbol[i] != 'C' && symbol[i] != 'D' {
			continue
		}
		if isVariant(symbol[i+1]) && strings.IndexByte("EIB", symbol[i+2]) >= 0 {
			return i + 1
		}
		if symbol[i:i+2] == "CI" && isVariant(symbol[i+2]) { // An inherited constructor.
			return i + 2
		}
	}
	return 0
}

func isVariant(digit byte) bool { return '0' <= digit && digit <= '5' }

// mangledName returns that of a class as a type, if the symbol of a constructor or a destructor shows it.
func (l *Library) mangledName(c *class) string {
	for _, m := range l.members[c.path] {
		if at := c.variantAt(m.symbol); at > 0 && strings.HasPrefix(m.symbol, "_ZN") && m.symbol[at-1] != 'I' {
			name := m.symbol[len("_ZN") : at-1]
			if c.path.parent == nil {
				return name
			}
			return "N" + name + "E"
		}
	}
	return ""
}
