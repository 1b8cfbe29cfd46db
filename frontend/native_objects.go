package frontend

import (
	"slices"

	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/frontend/types"
)

// An object is a handle in a block of Kaleidoscope's heap. Its destructor runs when the last pointer to it goes.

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

// runtimeResult returns the text of a call of a function that takes a word and returns another.
func (x *nativeCall) runtimeResult(symbol, word string) string {
	t := procedure(1)
	t.Elem = t.Params[0].Type
	return x.hole(x.callNative(x.loc, t, types.Address, false, []expr{symbolAddress(x.loc, symbol), x.part("%s", word)}))
}

// newObject adds a variable for one that has yet to be constructed, and returns its name.
func (x *nativeCall) newObject(t *foreign.Type) (_ string, ok bool) {
	if why := (destructorCheck{}).obstacleToDestroy(t); why != "" {
		x.errorf(x.loc, "%s cannot be made, as %s", cellName(t), why)
		return "", false
	}
	return x.bind("_newObject[%s](%s, %s)", x.typ(x.storedType(x.loc, t)), x.number(t.Size), x.number(t.Align)), true
}

// construction checks T(...), whose arguments are prepared. It gives a value if there can be one, and else an object.
func (c *checker) construction(e *callExpr, t *foreign.Type, constructors []*foreign.Function) expr {
	x, stored := c.newNativeCall(e.loc), c.storedType(e.loc, t)
	switch {
	case t.Kind != foreign.Record || t.IsIncomplete:
		return c.errorf(e.loc, "%s cannot be made, as the library does not say what is in it", stored)
	case t.IsAbstract:
		return c.errorf(e.loc, "%s cannot be made, as it is abstract", stored)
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
	// Debug information does not have the initial values of members, so an implicit constructor cannot be stood in for.
	if best, _ := c.cheapest(constructors, args); isAggregate(t) && (len(constructors) == 0 || len(args) == 1 && len(best) == 0) {
		return c.errorf(e.loc, "the library has no such constructor for %[1]s; write %[1]s{...}, in which any field that is left out is zero", stored)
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
		return from.Kind != foreign.Reference || from.IsMoved || !from.Elem.IsSameAs(t)
	})
	if len(copiers) == 0 {
		return c.errorf(locOf(original), "%s cannot be copied, as the library has no public constructor for that; only one that is made in the call can go by value", cellName(t))
	}
	return c.construction(&callExpr{node: *original.base(), args: []expr{checked(original)}}, t, copiers)
}

// isAggregate reports whether an object can be made a field at a time, from zeros and empty strings.
func isAggregate(t *foreign.Type) bool {
	switch d := destructorOf(t); {
	case t.Kind == foreign.Array:
		return t.Elem.Kind != foreign.Array && t.Elem.Kind != foreign.Record || t.Elem.IsTrivial || t.Elem.Kind == foreign.Array && isAggregate(t.Elem)
	case t.Kind != foreign.Record, isStdString(t), t.Standard != foreign.NotStandard:
		return true
	case t.IsIncomplete, d != nil && !d.IsMemberwise, hasVirtualBase(t):
		return false
	}
	return t.IsTrivial || !slices.ContainsFunc(partsToDestroy(t), func(part foreign.Field) bool { return part.IsHidden || !isAggregate(part.Type) })
}

// newAggregate adds a variable for such an object, and returns its name.
func (x *nativeCall) newAggregate(t *foreign.Type) (object string, ok bool) {
	var start func(t *foreign.Type, offset int64)
	start = func(t *foreign.Type, offset int64) {
		if isStdString(t) {
			x.add("_startString(%s);", x.offset(object+".address", offset))
		} else if t.Standard == foreign.NotStandard && !t.IsTrivial {
			for _, part := range partsToDestroy(t) {
				start(part.Type, offset+part.Offset)
			}
		}
	}
	if object, ok = x.newObject(t); ok {
		start(t, 0)
		x.add("%s", x.destroyer(t, object))
	}
	return object, ok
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
