package frontend

import (
	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/frontend/types"
)

// The strings and vectors of C++ are copied to and from Kaleidoscope's own. Most of their code is inline, and so is in no library.

// These are of libstdc++.
const (
	stdString            = "_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE"
	stdStringConstructor = stdString + "C1EPKcmRKS3_" // Of the bytes, their number and an allocator, which is empty.
	stdStringAssign      = stdString + "6assignEPKcm"
	stdStringDestructor  = stdString + "D1Ev"
)

func isStdString(t *foreign.Type) bool {
	return t.Kind == foreign.Record && t.Name == "std_string" && !t.IsTrivial
}

// isConverted reports whether a class is seen as a string or an array, from which an object of it can be made.
func isConverted(t *foreign.Type) bool {
	return isStdString(t) || t.Standard == foreign.Vector && (scalarOf(t.Elem) != nil || isValueRecord(t.Elem) || isStdString(t.Elem))
}

// standardType returns the type that a program sees for a class of C++'s library, or nil if that has none of its own.
func (c *checker) standardType(t *foreign.Type) *types.Type {
	switch loc := c.current.loc; {
	case isStdString(t), t.Standard == foreign.StringView:
		return types.String
	case isConverted(t) && isStdString(t.Elem):
		return c.universe.Array(types.String, 1)
	case isConverted(t):
		return c.universe.Array(c.storedType(loc, t.Elem), 1)
	case t.Standard == foreign.UniquePointer:
		return c.pointerToNative(loc, t.Elem)
	}
	return nil
}

// fromStandard is [script.fromRaw] for such a class.
func (s *script) fromStandard(t *foreign.Type, raw, owner string) string {
	switch value := s.standardType(t); {
	case t.Standard == foreign.StringView:
		return "_stringFromView(" + raw + ")"
	case t.Standard == foreign.UniquePointer:
		return "_view[" + s.typ(value) + "](" + owner + ", _peek(" + raw + "))"
	case value == types.String:
		return "_stringFromCPlusPlus(" + raw + ")"
	case value.Elem == types.String:
		return "_stringsFromVector(" + raw + ")"
	default:
		return "_copyOfVector[" + s.typ(value.Elem) + "](" + raw + ")"
	}
}

// passingStandard returns how a string or an array goes to such a class, or to a reference that leaves it as it is. It is nil for any other.
func (c *checker) passingStandard(arg expr, param *foreign.Type) (passing, cost) {
	t, more := param, converting
	if param.Kind == foreign.Reference && (param.IsConst || param.IsMoved) {
		t = param.Elem
	}
	if param.IsMoved {
		more += twin
	}
	value := c.standardType(t)
	if _, isList := arg.(*listExpr); value == nil || value.Kind == types.Pointer || typeOf(arg) != value && (!isList || value.Kind != types.Array) {
		return nil, impossible
	} else if t.Standard == foreign.StringView {
		more += adjusting
	}
	return func(x *nativeCall) string {
		given := x.bindAs(arg, value)
		switch isLent := param.IsConst && param != t; {
		case given == "":
			return ""
		case t.Standard == foreign.StringView:
			view := x.bind("_viewOfString[%s](%s)", x.typ(x.storedType(x.loc, t)), given)
			if param == t {
				return view
			}
			return x.passCopy(view)
		case isLent && value == types.String: // What cannot change needs no memory of its own.
			text := given + ".address"
			if _, isLiteral := inner(arg).(*stringExpr); !isLiteral { // That ends in a zero already.
				x.lenders = append(x.lenders, x.bind("_toC(%s)", given))
				text = x.lenders[len(x.lenders)-1] + ".address"
			}
			return x.bind("&_Words{%s, %s.size0, %[2]s.size0, 0}", text, given) + ".address"
		case isLent && value.Elem != types.String:
			x.lenders = append(x.lenders, given)
			return x.bind("&_Words{%s.address, _endOf(%[1]s), _endOf(%[1]s), 0}", given) + ".address"
		}
		return x.newStandard(t, given) + ".address"
	}, more
}

// newStandard adds a variable for an object with the contents of the string or the array in another, and returns its name.
func (x *nativeCall) newStandard(t *foreign.Type, value string) string {
	object, _ := x.newObject(t)
	x.lenders = append(x.lenders, object)
	address := object + ".address"
	if isStdString(t) {
		x.constructString(address, value)
		x.add("%s", x.destroyer(t, object))
		return object
	}
	// The end of the elements moves as each is made, so the vector can be destroyed at any time.
	bytes := x.bind("%s.size0 * %s", value, x.number(t.Elem.Size))
	x.add("%s _startVector(%s, %s, %s);", x.destroyer(t, object), address, x.runtimeResult(operatorNew, bytes), bytes)
	if !isStdString(t.Elem) {
		x.add("_fillVector(%s, %s.address, %s);", address, value, bytes)
		return object
	}
	x.add("for _text in %s {", value)
	x.constructString("_peek("+address+" + 8)", "_text")
	x.add("_poke(%s + 8, _peek(%[1]s + 8) + %s) };", address, x.number(t.Elem.Size))
	return object
}

func (x *nativeCall) constructString(address, text string) {
	x.runtimeCall(symbolAddress(x.loc, stdStringConstructor), address, "_startOf("+text+")", text+".size0", address)
}

// passStandardVariable gives a string or a vector that the callee may change.
func (x *nativeCall) passStandardVariable(pointer expr, t *foreign.Type) string {
	variable := x.bind("%s", x.hole(pointer))
	return x.afterArguments(func() string {
		object := x.newStandard(t, x.bind("*%s", variable))
		x.after = append(x.after, "*"+variable+" = "+x.fromStandard(t, object+".address", "0")+";")
		return object + ".address"
	})
}

// assignStandard adds what gives a string or a vector the contents of a variable.
func (x *nativeCall) assignStandard(t *foreign.Type, address, value string) {
	if isStdString(t) {
		x.runtimeCall(symbolAddress(x.loc, stdStringAssign), address, "_startOf("+value+")", value+".size0")
	} else {
		x.add("_swapVectors(%s, %s.address);", address, x.newStandard(t, value))
	}
}
