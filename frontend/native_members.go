package frontend

import (
	"slices"
	"strings"

	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// A member is native memory that is no place of Kaleidoscope's: a bit-field, a part of a union, a pointer or an
// array of C's, a field of a handle, or a library's variable. Only ops that may touch any memory reach it.
type member struct {
	pointer expr // Checked. It keeps the memory alive, and the field's offset is from where the steps lead.
	steps   []step
	foreign.Field
	// isInValue says that a struct's filler holds it, and isCopy that this struct is not a place.
	isInValue, isCopy bool
	isOverlapping     bool // It is in a union.
}

// A step leads by an offset to a class and on to a base of that, or to an array and on to an element.
type step struct {
	offset int64
	bases  []foreign.Base
	array  *foreign.Type
	index  expr
}

// then returns the member that lies one step further.
func (m member) then(next step) member {
	next.offset, m.Offset = m.Offset, 0
	m.steps = append(slices.Clip(m.steps), next)
	return m
}

// isShared reports whether it is an array that is read as a slice of itself, rather than as a copy.
func (m member) isShared() bool {
	t := m.Type
	return t.Kind == foreign.Array && t.Count > 0 && !t.Elem.IsChar && !m.isInValue && !m.isOverlapping && !m.IsConst && m.Offset%max(t.Align, 1) == 0
}

// isRecord reports whether it is a struct whose parts lie in it, rather than one that is seen as a pointer or an array.
func (m member) isRecord() bool {
	return m.Type.Kind == foreign.Record && m.Type.Standard == foreign.NotStandard
}

// refuseLostChange finds a change to the elements of an array that is only a copy of a member.
func (c *checker) refuseLostChange(array expr) {
	for slice, ok := array.(*indexExpr); ok; slice, ok = array.(*indexExpr) {
		array = slice.whole
	}
	if m, ok := array.(*memberExpr); ok && m.typ.Kind == types.Array && !m.isShared() {
		c.errorf(m.loc, "this would change only a copy of '%s'; copy it to a variable, change that, and assign it back", m.Name)
	}
}

// memberExpr is a member and how it is read, which an assignment or a further field or subscript does not need.
type memberExpr struct {
	node
	member
	read expr
}

// address adds a variable for the member's pointer, and returns the text of its address.
func (m member) address(s *script) string {
	s.add("var _whole = %s;", s.hole(checked(m.pointer)))
	address := "_whole.address"
	for _, step := range m.steps {
		if address = s.upcast(s.offset(address, step.offset), step.bases); step.array != nil {
			address += " + _checkedIndex(" + s.hole(step.index) + ", " + s.number(step.array.Count) + ") * " + s.number(step.array.Elem.Size)
		}
	}
	return s.offset(address, m.Offset)
}

func (s *script) offset(address string, bytes int64) string {
	return "(" + address + " + " + s.number(bytes) + ")"
}

func (s *script) number(n int64) string { return s.hole(checked(integerLiteral(s.loc, n, true))) }

func (c *checker) member(loc ir.Loc, m member) expr {
	s, t := &script{checker: c, loc: loc}, m.Type
	switch address := m.address(s); {
	case t.Kind == foreign.Array && t.Count > 0 && t.Elem.IsChar:
		s.add("_stringWithin(%s, %s)", address, s.number(t.Count))
	case m.isShared() && !c.storedType(loc, t.Elem).IsHandle:
		s.add("_view[[%s]](_ownerForArray(_whole.owner), %s, %s)", s.typ(c.storedType(loc, t.Elem)), address, s.number(t.Count))
	case t.Kind == foreign.Array && t.Count > 0 && !c.storedType(loc, t.Elem).IsHandle:
		s.add("_copyOfElements[%s](%s, %s)", s.typ(c.storedType(loc, t.Elem)), address, s.number(t.Count))
	case t.Kind == foreign.Array:
		s.add("_view[%s](_whole.owner, %s)", s.typ(c.pointerToNative(loc, t.Elem)), address)
	case isAddress(t) || c.rawType(loc, t) != types.Address:
		s.add("%s", s.fromRaw(t, s.hole(loadNative(s.part("%s", address), m.Field, c.rawType(loc, t))), "0"))
	default:
		s.add("%s", s.fromRaw(t, address, "_whole.owner"))
	}
	read := c.expr(s.block(), want{})
	return &memberExpr{node{loc, typeOf(read)}, m, read}
}

// inside returns where the parts of a checked native struct are, given that or a pointer to it.
func (c *checker) inside(at node, whole expr) (m member, r *record) {
	if outer, ok := whole.(*memberExpr); ok && outer.isRecord() {
		return outer.member, c.natives.records[c.storedType(at.loc, outer.Type)]
	}
	if t := typeOf(whole); t.Kind == types.Pointer && c.natives.records[t.Elem] != nil {
		whole = c.pointee(at, whole)
	}
	if r = c.natives.records[typeOf(whole)]; r == nil {
		return m, nil
	}
	_, isPlace := rootOf(whole)
	return member{pointer: c.pointerToAny(at, whole), isInValue: !r.isHandle(), isCopy: !isPlace}, r
}

// nativeField checks a field that is a member, or returns nil if it is none.
func (c *checker) nativeField(e *fieldExpr, whole expr) expr {
	t := typeOf(whole)
	if t.Kind == types.Pointer {
		t = t.Elem
	}
	outer, isMember := whole.(*memberExpr)
	if isInMember := isMember && outer.isRecord(); c.natives.records[t] == nil || !isInMember && t.Field(e.name.text) >= 0 {
		return nil
	}
	isIt := func(f foreign.Field) bool { return f.Name == e.name.text }
	classes := declarersOf(c.natives.records[t].Type, func(class *foreign.Type) bool { return slices.ContainsFunc(class.Fields, isIt) })
	if len(classes) == 0 {
		return nil
	}
	m, r := c.inside(e.node, whole)
	field, paths := classes[0].Fields[slices.IndexFunc(classes[0].Fields, isIt)], r.PathsTo(classes[0])
	if field.IsHidden {
		return c.errorf(e.loc, "the field '%s' of %s is not public", field.Name, t)
	} else if len(classes) > 1 || len(paths) > 1 {
		return c.errorf(e.loc, "%s has the field '%s' from more than one base", t, field.Name)
	}
	if len(paths[0]) > 0 {
		m = m.then(step{bases: paths[0]})
	}
	field.Offset, field.IsConst = field.Offset+m.Offset, field.IsConst || m.IsConst
	m.Field, m.isOverlapping = field, m.isOverlapping || clashes(classes[0].Fields, slices.IndexFunc(classes[0].Fields, isIt))
	return c.member(e.loc, m)
}

// nativeElement checks a subscript of a member that is an array, or returns nil if it is something else.
func (c *checker) nativeElement(e *indexExpr, whole expr) expr {
	array, ok := whole.(*memberExpr)
	if !ok || array.Type.Kind != foreign.Array || array.Type.Count == 0 || len(e.subscripts) == 0 || isSpan(e.subscripts[0]) {
		return nil
	}
	m := array.then(step{array: array.Type, index: checked(c.integer(e.subscripts[0], "an index"))})
	m.Type = array.Type.Elem
	element := c.member(e.loc, m)
	if e.subscripts = e.subscripts[1:]; len(e.subscripts) > 0 {
		return c.subscripted(e, element)
	}
	return element
}

// pointerToMember returns one for the program's own use, or else for C's.
func (c *checker) pointerToMember(at node, e *memberExpr, isForC bool) expr {
	switch {
	case e.Width > 0:
		return c.errorf(at.loc, "nothing can point to the bit-field '%s'", e.Name)
	case !isForC && (e.isInValue || e.Offset%max(e.Type.Align, 1) != 0):
		return c.errorf(at.loc, "only a library's function can be given a pointer to '%s', as Kaleidoscope does not store it as C does", e.Name)
	}
	return c.pointerAt(at.loc, e.member, c.typeOfPointerTo(e))
}

// pointerAt returns a pointer of some type to where a member starts.
func (c *checker) pointerAt(loc ir.Loc, m member, t *types.Type) expr {
	s := &script{checker: c, loc: loc}
	s.add("_view[%s](_whole.owner, %s)", s.typ(t), m.address(s))
	block := s.block().(*blockExpr)
	block.isLasting = !isFleeting(m.pointer)
	return c.expr(block, want{})
}

// typeOfPointerTo takes an array for its first element, as C does.
func (c *checker) typeOfPointerTo(e *memberExpr) *types.Type {
	if e.Type.Kind == foreign.Array {
		return c.pointerToNative(e.loc, e.Type.Elem)
	}
	return c.pointerToNative(e.loc, e.Type)
}

// memberAssignment keeps the order of any other: the operands of the target, the value, and then the way to the target.
func (c *checker) memberAssignment(e *assignExpr, target *memberExpr, w want) expr {
	x, t := &nativeCall{script: &script{checker: c, loc: e.loc}, isKept: true}, target.Type
	m, value := target.member, e.value
	m.steps = slices.Clone(m.steps)
	for i, step := range m.steps {
		if step.array != nil {
			index := x.bind("%s", x.hole(step.index))
			m.steps[i].index = &lateExpr{node{loc: e.loc}, func() expr { return c.expand(e.loc, want{}, index) }}
		}
	}
	current := &lateExpr{node{loc: e.loc}, func() expr { return c.member(e.loc, m) }}
	switch {
	case target.isCopy:
		return c.errorf(target.loc, "'%s' is part of a copy, so it cannot be assigned", target.Name)
	case target.IsConst && !e.isInitial, t.Kind == foreign.Reference:
		return c.errorf(target.loc, "'%s' is constant, so it cannot be assigned", target.Name)
	case e.operator != 0 && scalarOf(t) == nil:
		return c.errorf(e.loc, "'%s' can only be given a whole new value", target.Name)
	case e.operator != 0:
		value = c.compound(e, current)
	}
	switch {
	case t.Kind == foreign.Pointer:
		if !x.pass(c.nativeArgument(value), foreign.Param{Name: target.Name, Type: t}) {
			return invalid(e.loc)
		}
		x.add("var _value: address = %s;", x.args[0])
	case t.Kind == foreign.Array && target.typ.Kind != types.Pointer, isConverted(t), c.rawType(e.loc, t) != types.Address && t.Standard == foreign.NotStandard:
		x.add("var _value: %s = %s;", x.typ(target.typ), x.hole(value))
	default:
		return c.errorf(target.loc, "'%s' cannot be assigned, as its bytes cannot simply be copied", target.Name)
	}
	switch address := m.address(x.script); {
	case t.Kind == foreign.Array:
		x.add("_storeElements(%s, address(%s), _value);", address, x.number(t.Count))
	case isConverted(t):
		x.assignStandard(t, address, "_value")
	case t.Kind == foreign.Record && t.Size == 1 && endOfData(t) == 0: // The byte of an empty class may be another member's.
	default:
		x.add("%s;", x.hole(storeNative(x.part("%s", address), x.part("_value"), target.Field)))
	}
	result := discarded
	if w.takesAssigned(target.typ) { // A bit-field may not hold all that it was given.
		x.add("%s", x.hole(current))
		result = want{}
	}
	body := c.expr(x.block(), result)
	if pointer, ok := m.pointer.(*unaryExpr); ok {
		return &storeExpr{*body.base(), pointer, body}
	}
	return body
}

// nativeLiteral checks the braces of a struct that has members, as assignments to them. For a handle they make an object.
func (c *checker) nativeLiteral(e *literalExpr, r *record) expr {
	s, visible, isGiven := c.newNativeCall(e.loc), r.visible(), map[*name]bool{}
	switch {
	case !r.isHandle():
		s.add("var _record: %s;", s.typ(e.typ))
	case r.Kind != foreign.Record || !isAggregate(r.Type):
		return c.onlyByPointer(e.loc, e.typ)
	default:
		object, ok := s.newAggregate(r.Type)
		if !ok {
			return invalid(e.loc)
		}
		s.add("var _record = %s;", object)
	}
	for i, key := range e.keys {
		named, isName := key.(*nameExpr)
		if key == nil && e.keys[0] == nil && len(e.keys) == len(visible) {
			named, isName = &nameExpr{node: *e.values[i].base(), name: c.names.intern(visible[i].Name)}, true
		}
		if !isName {
			return c.errorf(locOf(e.values[i]), "each value must have the name of its field, unless none does and %s has as many", e.typ)
		} else if isGiven[named.name] {
			return c.errorf(named.loc, "the field '%s' is given twice", named.name.text)
		}
		isGiven[named.name] = true
		target := &fieldExpr{named.node, s.part("_record"), named.name}
		s.add("%s;", s.hole(&assignExpr{node: named.node, target: target, value: e.values[i], isInitial: true}))
	}
	s.add("_record")
	block := s.block().(*blockExpr)
	block.makesObject = true
	return c.expr(block, want{})
}

func (r *record) visible() []foreign.Field {
	return slices.DeleteFunc(r.Members(), func(m foreign.Field) bool { return m.IsHidden })
}

// names returns those of the members and the record's own methods, for suggestions.
func (r *record) names() (all []string) {
	for _, m := range r.visible() {
		all = append(all, m.Name)
	}
	for _, method := range r.Methods() {
		all = append(all, method.Name)
	}
	return all
}

// writer returns the text of what prints a record that is not all fields. It follows no pointer, as nothing says that one is valid.
func (r *record) writer(t *types.Type) string {
	visible := r.visible()
	if r.isHandle() || len(visible) == 0 {
		return `[T](out: address, x: T): void _writeString(out, "` + t.String() + `")`
	}
	var parts []string
	uses := map[string]int{}
	for _, m := range r.Members() {
		uses[m.Name]++
	}
	for _, m := range visible {
		switch {
		case !canBeWritten(m.Name), uses[m.Name] > 1 && !slices.Contains(r.Fields, m): // Its name alone would not find it.
		case isAddress(m.Type), m.Type.Kind == foreign.Array && m.Type.Count == 0:
			parts = append(parts, `_writeString(out, "<pointer>");`)
		default:
			parts = append(parts, "_write(out, x."+m.Name+");")
		}
	}
	return "[T](out: address, x: T): void { _byte(out, '{'); " + strings.Join(parts, "_byte(out, ' ');") + " _byte(out, '}') }"
}
