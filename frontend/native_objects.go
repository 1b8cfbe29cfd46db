package frontend

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/frontend/types"
)

// An object is a handle in a block of Kaleidoscope's heap. Its destructor runs when the last pointer to it goes.

// These are of libstdc++, whose strings are not described by every library that uses them.
const (
	stdString            = "_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE"
	stdStringConstructor = stdString + "C1EPKcmRKS3_" // Of the bytes, their number and an allocator, which is empty.
	stdStringDestructor  = stdString + "D1Ev"
	operatorDelete       = "_ZdlPv"
)

// procedure returns the type of a function that takes so many words and returns nothing.
func procedure(words int) *foreign.Type {
	word := foreign.Param{Type: &foreign.Type{Kind: foreign.Pointer, Size: 8, Align: 8, Elem: voidType}}
	return &foreign.Type{Kind: foreign.Func, Elem: voidType, Params: slices.Repeat([]foreign.Param{word}, words)}
}

// runtimeCall adds a call of a procedure, given the text of its code and of each word.
func (x *nativeCall) runtimeCall(code expr, words ...string) {
	operands := []expr{code}
	for _, word := range words {
		operands = append(operands, x.part("%s", word))
	}
	x.add("%s;", x.hole(x.callNative(x.loc, procedure(len(words)), types.Void, false, operands)))
}

func destructorOf(t *foreign.Type) *foreign.Function {
	if isStdString(t) {
		return &foreign.Function{Symbol: stdStringDestructor}
	}
	return t.Destructor()
}

// obstacleToEnd says why the objects of a type cannot be destroyed, if that is so.
func obstacleToEnd(t *foreign.Type) string {
	for t.Kind == foreign.Array {
		t = t.Elem
	}
	d := destructorOf(t)
	switch {
	case d == nil || d.Symbol != "" && d.Obstacle == "":
		return ""
	case !d.IsMemberwise || hasVirtualBase(t):
		return "the destructor of " + t.Spelling + " cannot be called: " + cmp.Or(d.Obstacle, "the library does not export it")
	}
	for _, part := range partsToEnd(t) {
		if why := obstacleToEnd(part.Type); why != "" {
			return why
		}
	}
	return ""
}

func hasVirtualBase(t *foreign.Type) bool {
	return slices.ContainsFunc(t.Bases, func(base foreign.Base) bool { return base.IsVirtual || hasVirtualBase(base.Type) })
}

// partsToEnd returns the bases and the fields of a class, in the order in which they are destroyed.
func partsToEnd(t *foreign.Type) (parts []foreign.Field) {
	for _, base := range t.Bases {
		parts = append(parts, foreign.Field{Type: base.Type, Offset: base.Offset})
	}
	parts = append(parts, t.Fields...)
	slices.Reverse(parts)
	return parts
}

// end adds what destroys an object. Where the compiler's own destructor was only ever inlined, that does as it would.
func (x *nativeCall) end(t *foreign.Type, address string) {
	if t.Kind == foreign.Array {
		index := "_native" + x.unique()
		x.add("for %s in address(1)..%s {", index, x.number(t.Count+1))
		x.end(t.Elem, x.offset(address, t.Size)+" - "+index+" * "+x.number(t.Elem.Size))
		x.add("};")
	} else if d := destructorOf(t); d != nil && d.Symbol != "" {
		x.runtimeCall(symbolAddress(x.loc, d.Symbol), address)
	} else if d != nil {
		for _, part := range partsToEnd(t) {
			x.end(part.Type, x.offset(address, part.Offset))
		}
	}
}

// newObject adds a variable for one that has yet to be constructed, and returns its name.
func (x *nativeCall) newObject(t *foreign.Type) (_ string, ok bool) {
	if why := obstacleToEnd(t); why != "" {
		x.errorf(x.loc, "%s cannot be made, as %s", cellName(t), why)
		return "", false
	}
	return x.bind("_newObject[%s](%s, %s)", x.typ(x.stored(x.loc, t)), x.number(t.Size), x.number(t.Align)), true
}

// destroyer returns the statement that follows the construction of an object.
func (x *nativeCall) destroyer(t *foreign.Type, object string) string {
	d := destructorOf(t)
	if d == nil {
		return ""
	}
	set(x.checker, &x.natives.hasDestructors, x.natives.hasDestructors || !isStdString(t))
	code := symbolAddress(x.loc, d.Symbol)
	if d.Symbol == "" {
		body := x.newNativeCall(x.loc)
		body.end(t, argument(0))
		code = x.callbackCode(x.loc, x.nativeGate(x.loc, procedure(1), body.part("{%s %s}", &body.text, body.hole(checked(zero(x.loc, types.Void))))))
	}
	return fmt.Sprintf("_destroyWith(%s.owner, %s);", object, x.hole(code))
}

// construction checks T(...), whose arguments are prepared. It gives a value if there can be one, and else an object.
func (c *checker) construction(e *callExpr, t *foreign.Type, constructors []*foreign.Function) expr {
	x, stored := c.newNativeCall(e.loc), c.stored(e.loc, t)
	switch {
	case t.Kind != foreign.Record && t.Kind != foreign.Array || t.IsIncomplete:
		return c.errorf(e.loc, "%s cannot be made, as the library does not say what is in it", stored)
	case t.IsAbstract:
		return c.errorf(e.loc, "%s cannot be made, as it is abstract", stored)
	case t.Kind == foreign.Array:
		t = c.natives.records[stored].Type
	}
	object, value := "_object", "*_object"
	if stored.IsHandle {
		made, ok := x.newObject(t)
		if !ok {
			return invalid(e.loc)
		}
		object, value, x.onReturn = made, made, x.destroyer(t, made)
	} else {
		x.add("var _object = &%s;", x.hole(checked(zero(e.loc, stored))))
	}
	// Overloads are chosen before the script is checked, so the object is only a type as yet.
	args := slices.Insert(e.args, 0, expr(&pendingExpr{node{e.loc, c.universe.Pointer(stored)}, x.part("%s", object)}))
	if best, _ := c.cheapest(constructors, args); t.IsTrivial && len(args) == 1 && len(best) == 0 {
		x.add("%s", value)
		return c.expr(x.block(), want{})
	} else if len(constructors) == 0 && t.IsTrivial {
		return c.errorf(e.loc, "%[1]s has no constructor; write %[1]s{...}, or %[1]s() for one that is all zero", stored)
	} else if len(constructors) == 0 {
		return c.errorf(e.loc, "%s cannot be made, as the library has no public constructor for it", stored)
	} else if f := c.choose(e.loc, stored.String(), constructors, args); f != nil {
		return x.finish(f, args, "", value)
	}
	return invalid(e.loc)
}

// copyOf returns a new object that is made from a checked pointer to another, as C++ makes an argument that is passed by value.
func (c *checker) copyOf(original expr, t *foreign.Type) expr {
	copiers := slices.DeleteFunc(slices.Clone(t.Constructors()), func(f *foreign.Function) bool {
		if f.Type == nil || len(f.Type.Params) != 2 {
			return true
		}
		from := f.Type.Params[1].Type
		return from.Kind != foreign.Reference || from.IsMoved || !isSameRecord(from.Elem, t)
	})
	if len(copiers) == 0 {
		return c.errorf(locOf(original), "%s cannot be copied, as the library has no public constructor for that; only one that is made in the call can go by value", cellName(t))
	}
	return c.construction(&callExpr{node: *original.base(), args: []expr{checked(original)}}, t, copiers)
}

// newStdString adds a variable for an object with the bytes of the string in another, and returns its name.
func (x *nativeCall) newStdString(t *foreign.Type, text string) string {
	object, _ := x.newObject(t)
	x.runtimeCall(symbolAddress(x.loc, stdStringConstructor), object+".address", "_startOf("+text+")", text+".size0", object+".address")
	x.add("%s", x.destroyer(t, object))
	x.lenders = append(x.lenders, object)
	return object
}

// deletion checks delete(p), for an object that a library has made with new.
func (c *checker) deletion(e *callExpr) expr {
	p := c.nativePointer(e.args[0])
	if isInvalid(p) {
		return p
	}
	r := c.natives.records[typeOf(p).Elem]
	if r == nil || r.Kind != foreign.Record || r.IsIncomplete {
		return c.expected(p, "a pointer to a class that a library describes")
	}
	x, d := c.newNativeCall(e.loc), destructorOf(r.Type)
	x.add("var _object = %s; if _isForDelete(_object.owner, _object.address) {", x.hole(checked(p)))
	switch address := "_object.address"; {
	case d != nil && d.IsVirtual && d.Slot >= 0:
		x.runtimeCall(virtualCode(x.part("%s", address), d.Slot+1), address)
	case d != nil && d.IsVirtual, obstacleToEnd(r.Type) != "", r.IsAbstract, r.Align > 16:
		return c.errorf(e.loc, "%s cannot be deleted, as the library does not say how", typeOf(p).Elem)
	case freesItself(r.Type):
		return c.errorf(e.loc, "%s cannot be deleted, as it has an operator delete of its own and no virtual destructor", typeOf(p).Elem)
	default:
		x.end(r.Type, address)
		x.runtimeCall(symbolAddress(e.loc, operatorDelete), address)
	}
	x.add("}")
	return c.expr(x.block(), discarded)
}

func freesItself(t *foreign.Type) bool {
	return t.DeclaresDelete() || slices.ContainsFunc(t.Bases, func(base foreign.Base) bool { return freesItself(base.Type) })
}

// mayHoldObject reports whether a variable may be all that puts off a destructor. A call in its scope cannot then give up the frame.
func (c *checker) mayHoldObject(v *variable) bool {
	if len(c.natives.libraries) == 0 || v.initial == nil || !v.isReassigned && !isFleeting(v.initial) {
		return false
	}
	seen := map[*types.Type]bool{nil: true}
	for pending := []*types.Type{v.typ}; len(pending) > 0; pending = pending[1:] {
		t := pending[0]
		if seen[t] || t.Kind == types.Function {
			continue
		} else if seen[t] = true; t.IsHandle && destructorOf(c.natives.records[t].Type) != nil {
			return true
		}
		pending = append(pending, t.Elem, t.Key)
		for _, field := range t.Fields {
			pending = append(pending, field.Type)
		}
	}
	return false
}
