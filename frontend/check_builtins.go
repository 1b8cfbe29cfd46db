package frontend

import (
	"slices"
	"strconv"
	"sync"

	"github.com/ksc/ksc/frontend/types"
)

// A builtinCall is a call of a function that no declaration could describe. Its arguments have yet to be checked.
type builtinCall struct {
	*callExpr
	typeArgs []*types.Type
	want     want
}

type builtin func(c *checker, e builtinCall) expr

// taking returns a builtin that first checks how many arguments it has.
func taking(least, most int, check builtin) builtin {
	return func(c *checker, e builtinCall) expr {
		if len(e.args) < least || len(e.args) > most {
			c.report(c.wrongCount(e.callExpr, e.name.text, min(max(len(e.args), least), most)))
			return c.skipArguments(e.callExpr)
		}
		return check(c, e)
	}
}

const anyNumber = maxNesting

var builtins func() map[string]builtin

func init() { // The table refers to the checker, which refers to it.
	builtins = sync.OnceValue(func() map[string]builtin {
		return map[string]builtin{
			"len": taking(1, 1, (*checker).length), "dim": taking(2, 2, (*checker).dimension),
			"zeros": taking(1, anyNumber, (*checker).zeros), "append": taking(2, anyNumber, (*checker).append),
			"copy":  taking(2, 2, (*checker).copy),
			"print": (*checker).print, "println": (*checker).print,
			"sum": taking(1, 2, (*checker).sum), "any": taking(1, 1, (*checker).reduction), "all": taking(1, 1, (*checker).reduction),
			"min": taking(1, anyNumber, (*checker).extreme), "max": taking(1, anyNumber, (*checker).extreme),
			"transpose": taking(1, 1, (*checker).transpose), "select": taking(3, 3, (*checker).selection),
			"toBits": taking(1, 1, (*checker).bitcast), "fromBits": taking(1, 1, (*checker).bitcast),

			"cast": taking(1, 1, (*checker).cast), "elements": taking(2, 2, (*checker).elements),

			"_adopted": (*checker).view, "_raise": (*checker).raise, "_call": (*checker).bareCall, "_nativeSizeOf": (*checker).fact,
			"_storeElements": (*checker).byKind, "_ownerOf": (*checker).byKind,
			"_view": (*checker).view, "_leak": (*checker).leak, "_initialize": (*checker).initialize,
			"_sizeOf": (*checker).fact, "_hasOwners": (*checker).fact, "_mayCycle": (*checker).fact, "_bareArray": (*checker).zeros,
			"_adopt": (*checker).byKind, "_elementSize": (*checker).byKind,
			"_write": (*checker).byKind, "_equal": (*checker).byKind, "_hash": (*checker).byKind, "_copy": (*checker).byKind,
			"_noInline": (*checker).noInline, "_same": (*checker).byKind, "_divisor": (*checker).byKind, "_convertible": (*checker).byKind,
			"_before": (*checker).byKind, "_arrange": (*checker).byKind, "_keyText": (*checker).byKind,
		}
	})
}

func (c *checker) builtinCalled(n *name) builtin {
	if n.text[0] == '_' && !n.isLibrary {
		return nil
	} else if mathFunctions()[n.text] != nil && builtins()[n.text] == nil {
		return (*checker).math
	}
	return builtins()[n.text]
}

func (e builtinCall) intrinsic(kind intrinsic, t *types.Type) *intrinsicExpr {
	return &intrinsicExpr{node: node{e.loc, t}, intrinsic: kind, args: e.args}
}

// values checks all the arguments, and reports whether they have no errors.
func (c *checker) values(e builtinCall) bool {
	for i, arg := range e.args {
		e.args[i] = c.value(arg)
	}
	return !slices.ContainsFunc(e.args, isInvalid)
}

func (c *checker) length(e builtinCall) expr {
	c.values(e)
	switch t := typeOf(e.args[0]); t.Kind {
	case types.Array, types.Text:
		return e.intrinsic(intrinsicSize, types.Int)
	case types.Map:
		return c.libraryCall(e.loc, "_count", e.args...)
	case types.Vector:
		lanes := e.intrinsic(intrinsicInteger, types.Int)
		lanes.number = int64(t.Count)
		return lanes
	}
	return c.expected(e.args[0], "an array, a string, a vector or a map")
}

func (c *checker) dimension(e builtinCall) expr {
	array := c.value(e.args[0])
	t := typeOf(array)
	if t.Kind != types.Array {
		return c.expected(array, "an array")
	}
	n, ok := smallNumber(e.args[1])
	if !ok {
		text := "var _array = $0, _axis = $1 in "
		for i := range t.Count {
			text += "if _axis == " + strconv.Itoa(i) + " then dim(_array, " + strconv.Itoa(i) + ") else "
		}
		return c.expand(e.loc, want{}, text+`throw "the array has no dimension " + string(_axis)`, checked(array), checked(c.integer(e.args[1], "a dimension")))
	} else if n >= t.Count {
		return c.errorf(locOf(e.args[1]), "%s has no dimension %d; the first is 0", t, n)
	}
	size := e.intrinsic(intrinsicSize, types.Int)
	size.args, size.number = []expr{array}, int64(n)
	return size
}

func (c *checker) zeros(e builtinCall) expr {
	elem := types.Double
	if len(e.typeArgs) > 0 {
		elem = e.typeArgs[0]
	} else if e.want.isRequired() && e.want.typ.Kind == types.Array {
		elem = e.want.typ.Elem
	}
	for i, arg := range e.args {
		e.args[i] = c.integer(arg, "a size")
	}
	written := &listExpr{node: e.node, items: []expr{writtenType(e.loc, elem), &numberExpr{e.node, newLiteral(float64(len(e.args)), "")}}}
	array := e.intrinsic(intrinsicBareArray, c.resolveType(written))
	if e.name.text == "zeros" {
		array.intrinsic, array.failure = intrinsicZeroedArray, c.certainFailure(e.loc, "_sizeError")
	} else if c.mayCycle(elem) { // The collector may look at all the elements as soon as one is stored.
		array.intrinsic = intrinsicZeroedArray
	}
	return array
}

func (c *checker) append(e builtinCall) expr {
	if _, isList := e.args[0].(*listExpr); !isList || !e.want.isRequired() || e.want.typ.Kind != types.Array {
		e.want = want{}
	}
	array := c.asValue(c.expr(e.args[0], e.want))
	if t := typeOf(array); t.Kind != types.Array || t.Count != 1 {
		return c.expected(array, "an array of one dimension to append to")
	}
	return c.growth(e.loc, growth{array: array, elements: e.args[1:], isCopy: true, hasValue: true})
}

func (c *checker) copy(e builtinCall) expr {
	to := c.value(e.args[0])
	t := typeOf(to)
	if c.refuseLostChange(to); t.Kind != types.Array {
		return c.expected(to, "an array to copy to")
	}
	from := c.expr(e.args[1], want{typ: t})
	if v := typeOf(from); v.Kind == types.Vector && t == c.universe.Array(v.Elem, 1) {
		return c.libraryCall(e.loc, "_storeVector", to, from)
	}
	return c.dispatch(e.loc, "_copy", nil, to, c.coerce(from, want{t, peer{to, "the array that it is copied to"}}))
}

func (c *checker) print(e builtinCall) expr {
	if !c.values(e) {
		return invalid(e.loc)
	}
	return c.callChecked(e.loc, c.printer(e.loc, e.name.text, len(e.args)), nil, e.args)
}

// conversion checks a call of a type.
func (c *checker) conversion(e *callExpr, to *types.Type) expr {
	if to == types.Invalid {
		return c.skipArguments(e)
	} else if len(e.args) != 1 {
		c.report(c.wrongCount(e, to.String(), 1))
		return c.skipArguments(e)
	}
	x := c.expr(e.args[0], want{})
	if isWholeLiteral(x) && to.Lane().IsNumber() || typeOf(x) == types.Integer && to.Lane().IsInteger() || typeOf(x) == types.Number && to.Lane().Kind == types.Floating {
		x = c.resolveLiteral(x, to.Lane())
	}
	x = c.asValue(x)
	switch from := typeOf(x); {
	case from == to || from == types.Invalid:
		return x
	case to == types.String && from == c.universe.Array(types.U8, 1):
		return c.libraryCall(e.loc, "_stringOf", x)
	case to == types.String:
		return c.libraryCall(e.loc, "_text", x)
	case from == types.String && to.IsNumber():
		return c.callChecked(e.loc, c.helper(e.loc, "_parse"+kindName(to)), []*types.Type{to}, []expr{x})
	case to.Kind == types.Vector && from == c.universe.Array(to.Elem, 1):
		return c.callChecked(e.loc, c.helper(e.loc, "_loadVector"), []*types.Type{to}, []expr{x})
	case !from.Lane().IsScalar() || !to.Lane().IsScalar() || to.Lane() == types.Bool && from.Lane() != types.Bool,
		to.Kind == types.Array, to.Kind == types.Vector && from.Lane() != from && (from.Kind != types.Vector || from.Count != to.Count):
		c.report(c.noteOrigin(e.loc.Errorf("%s cannot be converted to %s", from, to), x))
		return invalid(e.loc)
	case to.Kind == types.Vector && from.IsScalar():
		return convert(c.convertLanes(e.node, x, to.Elem), to)
	default:
		return c.convertLanes(e.node, x, to.Lane())
	}
}

func isWholeLiteral(e expr) bool {
	if negation, ok := e.(*unaryExpr); ok && negation.operator == '-' {
		e = negation.operand
	}
	number, ok := e.(*numberExpr)
	if ok {
		_, ok = number.integer()
	}
	return ok
}

func (c *checker) convertLanes(at node, x expr, lane *types.Type) expr {
	from := typeOf(x)
	e := &convertExpr{node: node{at.loc, c.universe.WithLane(from, lane)}, operand: x}
	switch {
	case from.Lane() == lane && from.Kind != types.Array: // An array is copied.
		return x
	case from.Lane().Kind != types.Floating || !lane.IsInteger():
	case from.Kind == types.Array: // Nothing can leave the loop over its elements.
		e.operand = vetted(c.dispatch(at.loc, "_convertible", []*types.Type{lane}, x))
	default:
		e.failure = c.certainFailure(at.loc, "_conversionError")
	}
	return e
}

func (c *checker) bitcast(e builtinCall) expr {
	pairs := map[*types.Type]*types.Type{types.Double: types.U64, types.Float: types.U32}
	if e.name.text == "fromBits" {
		pairs, e.args[0] = map[*types.Type]*types.Type{types.U64: types.Double, types.U32: types.Float}, checked(c.resolveLiteral(c.expr(e.args[0], want{}), types.U64))
	}
	if c.values(e); pairs[typeOf(e.args[0])] == nil {
		return c.expected(e.args[0], map[string]string{"toBits": "a double or a float", "fromBits": "a u64 or a u32"}[e.name.text])
	}
	return e.intrinsic(intrinsicBitcast, pairs[typeOf(e.args[0])])
}

// The rest are the library's own, which is trusted to call them properly.

func (c *checker) view(e builtinCall) expr {
	for i, arg := range e.args {
		e.args[i] = convert(c.resolveLiteral(c.expr(arg, want{}), types.Address), types.Address)
	}
	if e.name.text == "_adopted" {
		return e.intrinsic(intrinsicAdoption, e.typeArgs[0])
	}
	return e.intrinsic(intrinsicView, e.typeArgs[0])
}

func (c *checker) raise(e builtinCall) expr {
	c.values(e)
	c.mayFail(e.loc)
	return &jumpExpr{node{e.loc, types.Never}, wordThrow, e.args[0]}
}

func (c *checker) bareCall(e builtinCall) expr {
	c.values(e)
	return e.intrinsic(intrinsicBareCall, types.Void)
}

func (c *checker) leak(e builtinCall) expr {
	c.values(e)
	return e.intrinsic(intrinsicLeak, types.Void)
}

func (c *checker) initialize(e builtinCall) expr {
	return c.assignment(&assignExpr{node: e.node, target: e.args[0], value: e.args[1], isInitial: true}, discarded)
}

func (c *checker) noInline(e builtinCall) expr {
	c.current.noInline = true
	return zero(e.loc, types.Void)
}

func (c *checker) fact(e builtinCall) expr {
	switch t := e.typeArgs[0]; e.name.text {
	case "_hasOwners":
		return &constantExpr{node{e.loc, types.Bool}, t.HasOwners()}
	case "_mayCycle":
		return &constantExpr{node{e.loc, types.Bool}, c.mayCycle(t)}
	}
	size := e.intrinsic(intrinsicInteger, types.Address)
	size.number = e.typeArgs[0].Layout().Size
	if r := c.natives.records[e.typeArgs[0]]; r != nil && e.name.text == "_nativeSizeOf" {
		size.number = r.Size
	}
	return size
}

func (c *checker) byKind(e builtinCall) expr {
	if !c.values(e) {
		return invalid(e.loc)
	}
	return c.dispatch(e.loc, e.name.text, e.typeArgs, e.args...)
}
