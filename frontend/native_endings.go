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

// An ending is what the checker has written for a class.
type ending struct {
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

// An inquiry finds why objects cannot be ended. It has the classes that it has met, as one may hold others of its kind.
type inquiry map[*foreign.Type]bool

func (seen inquiry) obstacleToEnd(t *foreign.Type) string {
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
		return seen.obstacleToEnd(t.Elem)
	case !d.IsMemberwise || hasVirtualBase(t):
		return "the destructor of " + t.Spelling + " cannot be called: " + cmp.Or(d.Obstacle, "the library does not export it")
	}
	for _, part := range partsToEnd(t) {
		if why := seen.obstacleToEnd(part.Type); why != "" {
			return why
		}
	}
	return ""
}

func (seen inquiry) obstacleToDelete(t *foreign.Type) string {
	switch d, own := destructorOf(t), t.Deallocator(); {
	case d != nil && d.IsVirtual && d.Slot >= 0:
		return ""
	case d != nil && d.IsVirtual, t.IsAbstract, t.IsIncomplete, t.Align > newAlign:
		return "the library does not say how to free " + t.Spelling
	case own != nil && own.Obstacle != "":
		return "the operator delete of " + t.Spelling + " cannot be called: " + own.Obstacle
	}
	return seen.obstacleToEnd(t)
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

// end adds what destroys an object.
func (x *nativeCall) end(t *foreign.Type, address string) {
	switch d := destructorOf(t); {
	case t.Kind == foreign.Array:
		index := "_native" + x.unique()
		x.add("for %s in address(1)..%s {", index, x.number(t.Count+1))
		x.end(t.Elem, x.offset(address, t.Size)+" - "+index+" * "+x.number(t.Elem.Size))
		x.add("};")
	case d == nil:
	case isExportedCode(d):
		x.runtimeCall(symbolAddress(x.loc, d.Symbol), address)
	default:
		x.add("%s;", x.hole(callOf(x.endingOf(t).function, x.part("%s", address))))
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
	x.end(t, address)
	x.runtimeCall(symbolAddress(x.loc, symbol), address, x.number(t.Size)) // One that takes no size ignores it.
}

func (x *nativeCall) endingOf(t *foreign.Type) *ending {
	if known := x.natives.endings[t]; known != nil {
		return known
	}
	f := trusted(x.gate(x.loc, "ksc.destructor."+x.unique(), x.parameters(x.loc, []*types.Type{types.Address}), types.Void, nil))
	f.isExported, f.isTyped, f.staysApart = false, true, true
	made := &ending{function: f}
	put(x.checker, &x.natives.endings, t, made)
	body, object := x.newNativeCall(x.loc), argument(0)
	switch t.Standard {
	case foreign.Vector:
		body.add("var _element = _peek(%s); while _element != _peek(%[1]s + 8) {", object)
		body.end(t.Elem, "_element")
		body.add("_element += %s };", body.number(t.Elem.Size))
		body.runtimeCall(symbolAddress(x.loc, operatorDelete), "_peek("+object+")")
	case foreign.UniquePointer:
		body.add("var _held = _peek(%s); if _held != 0 {", object)
		body.delete(t.Elem, "_held")
		body.add("};")
	default:
		for _, part := range partsToEnd(t) {
			body.end(part.Type, body.offset(object, part.Offset))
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
	set(x.checker, &x.natives.hasDestructors, x.natives.hasDestructors || !isConverted(t))
	code := symbolAddress(x.loc, d.Symbol)
	if !isExportedCode(d) {
		made := x.endingOf(t)
		if made.gate == nil {
			set(x.checker, &made.gate, x.nativeGate(x.loc, procedure(1), callOf(made.function, x.part("%s", argument(0)))))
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
	} else if why := (inquiry{}).obstacleToDelete(r.Type); why != "" {
		return c.errorf(e.loc, "%s cannot be deleted, as %s", typeOf(p).Elem, why)
	}
	x := c.newNativeCall(e.loc)
	x.add("var _object = %s; if _isForDelete(_object.owner, _object.address) {", x.hole(checked(p)))
	x.delete(r.Type, "_object.address")
	x.add("}")
	return c.expr(x.block(), discarded)
}
