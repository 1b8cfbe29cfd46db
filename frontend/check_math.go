package frontend

import (
	"cmp"
	"slices"
	"sync"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// A mathFunction applies to scalars, and to each lane of vectors and arrays. It has an op for each kind of number that it takes.
type mathFunction struct {
	floating, signed, unsigned *ir.OpDef
	isTest                     bool
}

func (f *mathFunction) arity() int { return len(cmp.Or(f.floating, f.signed).Operands) }

func (f *mathFunction) opFor(t *types.Type) *ir.OpDef {
	switch t.Kind {
	case types.Floating:
		return f.floating
	case types.Signed:
		return f.signed
	case types.Unsigned, types.Boolean:
		return f.unsigned
	}
	return nil
}

var (
	addition = &mathFunction{floating: arith.AddFDef, signed: arith.AddIDef, unsigned: arith.AddIDef}
	least    = &mathFunction{floating: arith.MinimumFDef, signed: arith.MinSIDef, unsigned: arith.MinUIDef}
	greatest = &mathFunction{floating: arith.MaximumFDef, signed: arith.MaxSIDef, unsigned: arith.MaxUIDef}
)

var mathFunctions = sync.OnceValue(func() map[string]*mathFunction {
	onBits := func(op *ir.OpDef) *mathFunction { return &mathFunction{signed: op, unsigned: op} }
	table := map[string]*mathFunction{
		"min": least, "max": greatest, "abs": {floating: math.AbsFDef, signed: math.AbsIDef},
		"isNaN": {floating: math.IsNaNDef, isTest: true}, "isInf": {floating: math.IsInfDef, isTest: true},
		"popcount": onBits(math.CtPopDef), "leadingZeros": onBits(math.CountLeadingZerosDef), "trailingZeros": onBits(math.CountTrailingZerosDef),
	}
	for name, known := range classicExterns() {
		if known.op != nil {
			table[name] = &mathFunction{floating: known.op}
		}
	}
	for _, op := range []*ir.OpDef{math.AsinhDef, math.AcoshDef, math.AtanhDef, math.CbrtDef, math.ErfDef, math.ErfcDef} {
		table[op.Library] = &mathFunction{floating: op}
	}
	return table
})

// lanes checks arguments that are applied lane by lane, and returns the type of them all, or nil after an error.
func (c *checker) lanes(e builtinCall, args []expr, keepsBools bool, literals *types.Type) *types.Type {
	for i, arg := range args {
		args[i] = c.expr(arg, want{})
	}
	if slices.ContainsFunc(args, isInvalid) {
		return nil
	}
	t := c.uniteLanes(args, keepsBools)
	if t == nil {
		c.report(c.noteOrigin(e.loc.Errorf("'%s' cannot be applied to %s", e.name.text, typesOf(args)), args[0]))
	} else if t.Kind == types.Literal {
		t = cmp.Or(literals, t.Elem)
		for i, arg := range args {
			args[i] = c.resolveLiteral(arg, t)
		}
	}
	return t
}

func (c *checker) shapeFailure(e *intrinsicExpr) *intrinsicExpr {
	arrays := 0
	for _, arg := range e.args {
		if typeOf(arg).Kind == types.Array {
			arrays++
		}
	}
	if arrays > 1 {
		e.failure = c.certainFailure(e.loc, "_shapeError")
	}
	return e
}

func (c *checker) math(e builtinCall) expr {
	f := mathFunctions()[e.name.text]
	if len(e.args) != f.arity() {
		c.report(c.wrongCount(e.callExpr, e.name.text, f.arity()))
		return c.skipArguments(e.callExpr)
	}
	var literals *types.Type
	if e.want.isRequired() && e.want.typ.IsNumber() && f.opFor(e.want.typ) != nil {
		literals = e.want.typ
	} else if f.floating == nil {
		literals = types.Int
	}
	switch t := c.lanes(e, e.args, false, literals); {
	case t == nil:
		return invalid(e.loc)
	case e.name.text == "abs" && t.Lane().Kind == types.Unsigned:
		return c.convertLanes(e.node, e.args[0], t.Lane())
	case f.opFor(t.Lane()) == nil && f.floating == nil:
		return c.expected(e.args[0], "integers for '"+e.name.text+"'")
	case f.opFor(t.Lane()) == nil:
		return c.expected(e.args[0], "doubles or floats for '"+e.name.text+"'")
	default:
		applied := e.intrinsic(intrinsicMath, t)
		if applied.math = f; f.isTest {
			applied.typ = c.universe.WithLane(t, types.Bool)
		}
		return c.shapeFailure(applied)
	}
}

// extreme checks min or max: of the elements of one argument, or else of all the arguments.
func (c *checker) extreme(e builtinCall) expr {
	if len(e.args) == 1 {
		return c.reduction(e)
	}
	if last := len(e.args) - 1; last > 1 {
		e.args = []expr{&callExpr{node: e.node, name: e.name, args: e.args[:last/2+1]}, &callExpr{node: e.node, name: e.name, args: e.args[last/2+1:]}}
		if last == 2 {
			e.args[1] = e.args[1].(*callExpr).args[0]
		}
	}
	return c.math(e)
}

func (c *checker) reduction(e builtinCall) expr {
	c.values(e)
	t, isLogical := typeOf(e.args[0]), e.name.text == "any" || e.name.text == "all"
	switch {
	case isLogical && (t.Lane() == t || t.Elem != types.Bool):
		return c.expected(e.args[0], "an array or a vector of bools")
	case t.Lane() == t || !t.Elem.IsScalar():
		return c.expected(e.args[0], "an array or a vector of numbers")
	case !isLogical && t.Elem == types.Bool:
		e.args[0] = convert(e.args[0], c.universe.WithLane(t, types.Double))
	}
	result := e.intrinsic(intrinsicReduction, typeOf(e.args[0]).Elem)
	result.math = map[string]*mathFunction{"sum": addition, "min": least, "all": least, "max": greatest, "any": greatest}[e.name.text]
	if t.Kind == types.Array && result.math != addition && !isLogical {
		result.failure = c.certainFailure(e.loc, "_emptyError")
	}
	return result
}

// sum checks that of all the elements, or along one dimension.
func (c *checker) sum(e builtinCall) expr {
	axis := e.args[1:]
	e.args = e.args[:1]
	whole := c.reduction(e)
	if len(axis) == 0 || isInvalid(whole) {
		return whole
	}
	t := typeOf(e.args[0])
	n, ok := smallNumber(axis[0])
	if t.Kind != types.Array || !ok || n >= t.Count {
		return c.errorf(locOf(axis[0]), "the dimension to sum along must be one that %s has, written as a number", t)
	} else if t.Count == 1 {
		return whole
	}
	along := e.intrinsic(intrinsicAxisSum, c.universe.Array(t.Elem, t.Count-1))
	along.number = int64(n)
	return along
}

func (c *checker) transpose(e builtinCall) expr {
	c.values(e)
	if t := typeOf(e.args[0]); t.Kind != types.Array || !t.Elem.IsScalar() {
		return c.expected(e.args[0], "an array of numbers")
	}
	return e.intrinsic(intrinsicTranspose, typeOf(e.args[0]))
}

func (c *checker) selection(e builtinCall) expr {
	if e.args[0] = c.value(e.args[0]); typeOf(e.args[0]).Lane() != types.Bool {
		return c.expected(e.args[0], "bools to select by")
	}
	var literals *types.Type
	if e.want.isRequired() && e.want.typ.Lane().IsNumber() {
		literals = e.want.typ.Lane()
	}
	t, shape := c.lanes(e, e.args[1:], true, literals), shapeOf(e.args)
	if t == nil {
		return invalid(e.loc)
	} else if shape == nil {
		return c.errorf(e.loc, "'select' cannot be applied to %s", typesOf(e.args))
	}
	for i, arg := range e.args {
		e.args[i] = c.spread(arg, shape, typeOf(arg).Lane())
	}
	return c.shapeFailure(e.intrinsic(intrinsicSelect, c.universe.WithLane(shape, t.Lane())))
}
