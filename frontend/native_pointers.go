package frontend

import (
	"fmt"

	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// A pointer of C's is only an address. This file gives one for a pointer, an array or a string, and has the builtins that go the other way.

func (c *checker) passingPointer(arg expr, t *foreign.Type) (passing, cost) {
	from, to := typeOf(arg), t.Elem
	m, isMember := inner(arg).(*memberExpr)
	_, isList := arg.(*listExpr)
	switch {
	case from == types.Nil:
		return func(*nativeCall) string { return "address(0)" }, exact
	case to.Kind == foreign.Func && (from == nil && !isList || from != nil && from.Kind == types.Function):
		return func(x *nativeCall) string { return x.passFunction(arg, to) }, exact
	case isList && isAddress(to):
		return func(x *nativeCall) string {
			return x.passPointers(checked(c.checkAs(arg, want{typ: c.universe.Array(c.valueOrText(x, to), 1)})), to)
		}, exact
	case isList && !c.storedType(locOf(arg), to).IsHandle:
		return func(x *nativeCall) string {
			return x.lend(checked(c.checkAs(arg, want{typ: c.universe.Array(c.storedType(x.loc, to), 1)})))
		}, exact
	case from == nil:
		return nil, impossible
	case isMember && m.Type.Kind == foreign.Array && from.Kind != types.Pointer: // It is not a copy that C is given.
		return c.passingPointer(checked(c.pointerToMember(m.node, m, true)), t)
	case from == types.String && t.IsConst && (to.IsChar || to.Kind == foreign.Void || to.Size == 1 && scalarOf(to) == types.U8):
		return func(x *nativeCall) string { return x.passText(arg) }, exact
	case from.Kind == types.Pointer && isConverted(to) && from.Elem == c.standardType(to):
		return func(x *nativeCall) string { return x.passStandardVariable(arg, to) }, converting
	case from.Kind != types.Pointer && (from.Kind != types.Array || from.Count > 1):
		return nil, impossible
	case from.Elem.HasOwners():
		return c.passingIndirect(arg, to)
	}
	path, more := c.reaching(from, to)
	if more += costOfConst(t); more >= impossible {
		return nil, impossible
	}
	return func(x *nativeCall) string {
		if address := x.lend(arg); address != "" {
			return x.upcast(address, path)
		}
		return ""
	}, more
}

// valueOrText is valueType, but a string for any pointer to char, as the elements of an argv are.
func (c *checker) valueOrText(x *nativeCall, t *foreign.Type) *types.Type {
	if t.Elem.IsChar {
		return types.String
	}
	return c.valueType(x.loc, t)
}

// reaching returns the way from what a pointer or an array leads to, to a native type.
func (c *checker) reaching(from *types.Type, to *foreign.Type) ([]foreign.Base, cost) {
	r, scalar := c.natives.records[from.Elem], scalarOf(to)
	switch {
	case scalar == from.Elem, from.Elem == c.storedType(c.current.loc, to):
		return nil, exact
	case to.Kind == foreign.Void, r != nil && r.Type == voidType:
		return nil, 4 * converting
	case to.Size == 1 && scalar != nil && scalar.IsInteger() && (from.Elem == types.U8 || from.Elem == types.I8):
		return nil, converting
	case to.Kind == foreign.Array && from.Kind == types.Array:
		return c.reaching(from, to.Elem)
	case r != nil:
		if paths := r.PathsTo(to); len(paths) == 1 && (from.Kind == types.Pointer || len(paths[0]) == 0) {
			return paths[0], 2 * adjusting * cost(len(paths[0]))
		}
	}
	return nil, impossible
}

// passingIndirect is for a pointer to pointers, which are smaller in C and so are copied.
func (c *checker) passingIndirect(arg expr, to *foreign.Type) (passing, cost) {
	from := typeOf(arg)
	if to.Kind != foreign.Pointer {
		return nil, impossible
	}
	isText := from.Kind == types.Array && from.Elem == types.String && to.Elem.IsChar
	if !isText && (from.Elem.Kind != types.Pointer || from.Elem.Elem.HasOwners()) {
		return nil, impossible
	} else if !isText && to.Elem.Kind != foreign.Void && from.Elem.Elem != c.storedType(locOf(arg), to.Elem) {
		return nil, impossible
	}
	return func(x *nativeCall) string { return x.passPointers(arg, to) }, exact
}

func (x *nativeCall) passPointers(arg expr, to *foreign.Type) string {
	if isInvalid(arg) {
		return ""
	} else if x.isKept {
		x.errorf(locOf(arg), "C can only be lent pointers to pointers for a call, as %s is smaller than Kaleidoscope's", to.Spelling)
		return ""
	}
	t, given := typeOf(arg), x.bind("%s", x.hole(arg))
	return x.afterArguments(func() string {
		if t.Elem == types.String {
			starts := x.bind("_startsOf(%s)", given)
			x.lenders = append(x.lenders, x.bind("_byAddress(%s)", starts))
			return x.bind("_addressesOf(%s)", starts) + ".address"
		}
		pointers, before := given, "_byAddress"
		if t.Kind == types.Pointer {
			pointers, before = x.bind("_justOne(%s)", given), "_firstOf"
		}
		addresses := x.bind("_addressesOf(%s)", pointers)
		x.lenders, x.copied = append(x.lenders, x.bind("%s(%s)", before, pointers)), append(x.copied, copiedPointers{pointers, addresses, t.Elem})
		return "(if " + pointers + ".address == 0 then 0 else " + addresses + ".address)"
	})
}

// copiedPointers names the variables for an array of pointers, and for the addresses that C is given in its place.
type copiedPointers struct {
	pointers, addresses string
	typ                 *types.Type // Of each.
}

// takeBack returns the statement that gives the pointers the addresses that C has left. Each keeps alive any argument that it leads into.
func (x *nativeCall) takeBack(c copiedPointers) string {
	const text = "for _i in 0..len(%[1]s) { var _at = %[2]s[_i]; if _at != %[1]s[_i].address then %[1]s[_i] = _view[%[3]s](_ownerOf(_at, %[4]s, %[1]s[_i]), _at) };"
	return fmt.Sprintf(text, c.pointers, c.addresses, x.typ(c.typ), ownerAmong(x.lenders, "_at", "address(0)"))
}

// toBase returns a checked pointer to a class as one to a base of that, or nil if it is not such.
func (c *checker) toBase(e expr, to *types.Type) expr {
	from := typeOf(e)
	if from.Kind != types.Pointer || to.Kind != types.Pointer || c.natives.records[from.Elem] == nil || c.natives.records[to.Elem] == nil {
		return nil
	}
	paths := c.natives.records[from.Elem].PathsTo(c.natives.records[to.Elem].Type)
	if len(paths) != 1 {
		return nil
	}
	return c.pointerAt(locOf(e), member{pointer: e}.then(step{bases: paths[0]}), to)
}

// nativePointer checks a builtin's argument that must be a pointer to what has no owners.
func (c *checker) nativePointer(e expr) expr {
	if e = c.value(e); typeOf(e).Kind != types.Pointer || typeOf(e).Elem.HasOwners() {
		return c.expected(e, "a pointer to something that C could hold")
	}
	return e
}

// voidPointer returns one that has no owner, given an unchecked address.
func (c *checker) voidPointer(loc ir.Loc, address expr) expr {
	block := c.template(loc, "{ _view[*void](0, $0) }", address).(*blockExpr)
	block.isLasting = true
	return c.expr(block, want{})
}

// cast checks cast[T](p), which is as unsafe as C's.
func (c *checker) cast(e builtinCall) expr {
	if len(e.typeArgs) != 1 || e.typeArgs[0].HasOwners() {
		return c.errorf(e.loc, "cast needs a type that C could hold, as in cast[i32](p)")
	}
	x := c.resolveLiteral(c.expr(e.args[0], want{}), types.U64)
	if typeOf(x).IsInteger() {
		x = c.voidPointer(e.loc, c.template(e.loc, "address($0)", checked(x)))
	} else if typeOf(x) != c.pointerToNative(e.loc, voidType) {
		return c.expected(x, "a *void from a library, or an address as an integer")
	}
	return c.pointerAt(e.loc, member{pointer: x}, c.universe.Pointer(e.typeArgs[0]))
}

// elements checks elements(p, n), the array of C's that starts at a pointer.
func (c *checker) elements(e builtinCall) expr {
	p := c.nativePointer(e.args[0])
	if isInvalid(p) {
		return p
	} else if typeOf(p).Elem.IsHandle {
		return c.onlyByPointer(locOf(p), typeOf(p).Elem)
	}
	return c.libraryCall(e.loc, "_elementsAt", p, c.integer(e.args[1], "a length"))
}
