package frontend

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/frontend/types"
)

// A destructor that was only ever inlined is in no library. If the compiler wrote it, or it is that of a
// standard class, the checker writes one that does the same.

const operatorNew, operatorDelete = "_Znwm", "_ZdlPv"

// newAlign is the most that those give.
const newAlign = 16

// A destructor is what the checker has written for a class.
type destructor struct {
	function *function
	gate     *function // By which the heap calls it.
}

func destructorOf(t *foreign.Type) *foreign.Function {
	switch {
	case isStdString(t):
		return &foreign.Function{Symbol: stdStringDestructor}
	case t.Standard == foreign.Vector, t.Standard == foreign.UniquePointer:
		return &foreign.Function{IsMemberwise: true}
	}
	return t.Destructor()
}

func isExportedCode(f *foreign.Function) bool { return f.Symbol != "" && f.Obstacle == "" }

// A destructorCheck finds why objects cannot be destroyed. It has the classes that it has met, as one may hold others of its kind.
type destructorCheck map[*foreign.Type]bool

func (seen destructorCheck) obstacleToDestroy(t *foreign.Type) string {
	for t.Kind == foreign.Array {
		t = t.Elem
	}
	d := destructorOf(t)
	if d == nil || isExportedCode(d) || seen[t] {
		return ""
	}
	switch seen[t] = true; {
	case t.Standard == foreign.UniquePointer:
		return seen.obstacleToDelete(t.Elem)
	case t.Standard == foreign.Vector && (t.Elem.IsIncomplete || t.Elem.Align > newAlign):
		return "the library does not say how to free the elements of " + t.Spelling
	case t.Standard == foreign.Vector:
		return seen.obstacleToDestroy(t.Elem)
	case !d.IsMemberwise || hasVirtualBase(t):
		return "the destructor of " + t.Spelling + " cannot be called: " + cmp.Or(d.Obstacle, "the library does not export it")
	}
	for _, part := range partsToDestroy(t) {
		if why := seen.obstacleToDestroy(part.Type); why != "" {
			return why
		}
	}
	return ""
}

func (seen destructorCheck) obstacleToDelete(t *foreign.Type) string {
	switch d, own := destructorOf(t), t.Deallocator(); {
	case d != nil && d.IsVirtual && d.Slot >= 0:
		return ""
	case d != nil && d.IsVirtual, t.IsAbstract, t.IsIncomplete, t.Align > newAlign:
		return "the library does not say how to free " + t.Spelling
	case own != nil && own.Obstacle != "":
		return "the operator delete of " + t.Spelling + " cannot be called: " + own.Obstacle
	}
	return seen.obstacleToDestroy(t)
}

func hasVirtualBase(t *foreign.Type) bool {
	return slices.ContainsFunc(t.Bases, func(base foreign.Base) bool { return base.IsVirtual || hasVirtualBase(base.Type) })
}

// partsToDestroy returns the bases and the fields of a class, in the order in which they are destroyed.
func partsToDestroy(t *foreign.Type) (parts []foreign.Field) {
	for _, base := range t.Bases {
		parts = append(parts, foreign.Field{Type: base.Type, Offset: base.Offset})
	}
	parts = append(parts, t.Fields...)
	slices.Reverse(parts)
	return parts
}

// destroy adds what destroys an object.
func (x *nativeCall) destroy(t *foreign.Type, address string) {
	switch d := destructorOf(t); {
	case t.Kind == foreign.Array:
		index := "_native" + x.uniqueSuffix()
		x.add("for %s in address(1)..%s {", index, x.number(t.Count+1))
		x.destroy(t.Elem, x.offset(address, t.Size)+" - "+index+" * "+x.number(t.Elem.Size))
		x.add("};")
	case d == nil:
	case isExportedCode(d):
		x.runtimeCall(symbolAddress(x.loc, d.Symbol), address)
	default:
		x.add("%s;", x.hole(callOf(x.synthesizeDestructor(t).function, x.part("%s", address))))
	}
}

// delete adds what destroys and frees an object that new has made.
func (x *nativeCall) delete(t *foreign.Type, address string) {
	if d := destructorOf(t); d != nil && d.IsVirtual {
		x.runtimeCall(virtualCode(x.part("%s", address), d.Slot+1), address)
		return
	}
	symbol := operatorDelete
	if own := t.Deallocator(); own != nil {
		symbol = own.Symbol
	}
	x.destroy(t, address)
	x.runtimeCall(symbolAddress(x.loc, symbol), address, x.number(t.Size)) // One that takes no size ignores it.
}

func (x *nativeCall) synthesizeDestructor(t *foreign.Type) *destructor {
	if known := x.natives.destructors[t]; known != nil {
		return known
	}
	f := trusted(x.gate(x.loc, "ksc.destructor."+x.uniqueSuffix(), x.parameters(x.loc, []*types.Type{types.Address}), types.Void, nil))
	f.isExported, f.isTyped, f.noInline = false, true, true
	made := &destructor{function: f}
	putUndoably(x.checker, &x.natives.destructors, t, made)
	body, object := x.newNativeCall(x.loc), argument(0)
	switch t.Standard {
	case foreign.Vector:
		body.add("var _element = _peek(%s); while _element != _peek(%[1]s + 8) {", object)
		body.destroy(t.Elem, "_element")
		body.add("_element += %s };", body.number(t.Elem.Size))
		body.runtimeCall(symbolAddress(x.loc, operatorDelete), "_peek("+object+")")
	case foreign.UniquePointer:
		body.add("var _held = _peek(%s); if _held != 0 {", object)
		body.delete(t.Elem, "_held")
		body.add("};")
	default:
		for _, part := range partsToDestroy(t) {
			body.destroy(part.Type, body.offset(object, part.Offset))
		}
	}
	f.body = body.block()
	return made
}

// destroyer returns the statement that follows the construction of an object.
func (x *nativeCall) destroyer(t *foreign.Type, object string) string {
	d := destructorOf(t)
	if d == nil {
		return ""
	}
	setUndoably(x.checker, &x.natives.hasDestructors, x.natives.hasDestructors || !isConverted(t))
	code := symbolAddress(x.loc, d.Symbol)
	if !isExportedCode(d) {
		made := x.synthesizeDestructor(t)
		if made.gate == nil {
			setUndoably(x.checker, &made.gate, x.nativeGate(x.loc, procedure(1), callOf(made.function, x.part("%s", argument(0)))))
		}
		code = x.callbackCode(x.loc, made.gate)
	}
	return fmt.Sprintf("_destroyWith(%s.owner, %s);", object, x.hole(code))
}

// deletion checks delete(p), for an object that a library has made with new.
func (c *checker) deletion(e *callExpr) expr {
	p := c.nativePointer(e.args[0])
	if isInvalid(p) {
		return p
	}
	r := c.natives.records[typeOf(p).Elem]
	if r == nil || r.Kind != foreign.Record || !c.mayThrowNatively() {
		return c.expected(p, "a pointer to a class of a library that uses the run time of C++")
	} else if why := (destructorCheck{}).obstacleToDelete(r.Type); why != "" {
		return c.errorf(e.loc, "%s cannot be deleted, as %s", typeOf(p).Elem, why)
	}
	x := c.newNativeCall(e.loc)
	x.add("var _object = %s; if _isForDelete(_object.owner, _object.address) {", x.hole(checked(p)))
	x.delete(r.Type, "_object.address")
	x.add("}")
	return c.expr(x.block(), discarded)
}
