package frontend

import (
	"slices"
	"strings"

	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// A cost says how far an argument is from its parameter. Overloads are chosen by the sum.
type cost int

const (
	exact      cost = 0
	twin       cost = 1 // C++ has two types where Kaleidoscope has one, and this is the rarer.
	adjusting  cost = 2
	converting cost = 32
	narrowing  cost = 1 << 12 // It may throw.
	impossible cost = 1 << 24
)

// cheapest returns the overloads that need the least conversion of some arguments.
func (c *checker) cheapest(overloads []*foreign.Function, args []expr) (best []*foreign.Function, least cost) {
	least = impossible
	for _, f := range overloads {
		if f.Type == nil || len(args) < len(f.Type.Params) || len(args) > len(f.Type.Params) && !f.Type.IsVariadic {
			continue
		}
		total := converting * cost(len(args)-len(f.Type.Params))
		for i, param := range f.Type.Params {
			_, more := c.passing(args[i], param.Type)
			if i == 0 && f.Class != nil && more < impossible { // A base's method that "using" brings in counts as the class's own.
				more = costOfConst(param.Type)
			}
			total += more
		}
		if total < least {
			best, least = nil, total
		}
		if total == least && total < impossible {
			best = append(best, f)
		}
	}
	return best, least
}

// costOfConst lets a method that is not const win over its twin.
func costOfConst(pointer *foreign.Type) cost {
	if pointer.IsConst {
		return adjusting
	}
	return exact
}

// choose returns the overload that some arguments are for, or nil after an error.
func (c *checker) choose(loc ir.Loc, name string, overloads []*foreign.Function, args []expr) *foreign.Function {
	if slices.ContainsFunc(args, isInvalid) {
		return nil
	} else if len(overloads) == 1 { // It will say for itself what is wrong.
		return overloads[0]
	}
	best, _ := c.cheapest(overloads, args)
	if len(best) == 1 {
		return best[0]
	}
	d := loc.Errorf("more than one '%s' takes these arguments; convert them to the types of the one that you mean", name)
	if len(best) == 0 {
		d, best = loc.Errorf("no '%s' takes these arguments", name), overloads
	}
	for _, f := range best[:min(len(best), maxErrors)] {
		d.Message += "\n  there is " + f.Spelling
	}
	c.report(d)
	return nil
}

func (c *checker) passingScalar(arg expr, t *foreign.Type) (passing, cost) {
	how, least := conversionOf(arg, scalarOf(t))
	spelled := spelledAs(arg)
	switch isLiteral := typeOf(arg) != nil && typeOf(arg).Kind == types.Literal; {
	case how == nil:
	case spelled != nil && (t.IsEnum && spelled.Name == t.Name || t.IsChar && spelled.IsChar):
		least = exact
	case t.IsEnum && (spelled != nil || isLiteral): // C++ would not convert it.
		least += 2 * converting
	case spelled != nil && (spelled.IsEnum || spelled.IsChar):
		least += adjusting
	}
	if strings.Contains(t.Spelling, "long long") || scalarOf(t) == types.U8 && !t.IsChar && !t.IsEnum {
		least += twin
	}
	return how, least
}

// spelledAs returns the scalar type of C's that a prepared argument is known to have, or nil.
func spelledAs(arg expr) *foreign.Type {
	if m, ok := inner(arg).(*memberExpr); ok && scalarOf(m.Type) != nil {
		return m.Type
	} else if e, ok := arg.(*checkedExpr); ok {
		return e.spelled
	}
	return nil
}

// spellingOf is spelledAs before the check: for an enumerator, a character or a conversion.
func (c *checker) spellingOf(e expr) *foreign.Type {
	switch e := e.(type) {
	case *numberExpr:
		if e.isCharacter {
			return charType
		}
	case *nameExpr:
		if constant := findNative(c, e.name, (*foreign.Library).Constant); constant != nil && e.name.variable == nil && e.name.global == nil {
			return constant.Type
		}
	case *callExpr:
		if n := e.name; n == nil || n.variable != nil || c.isCallable(e.loc, n) {
			break
		} else if t := c.typeCalled(n); t != nil && t.IsInteger() {
			return c.describe(t)
		} else if native := findNative(c, n, (*foreign.Library).Type); native != nil && scalarOf(native) != nil {
			return native
		}
	}
	return nil
}

// conversionOf is passing by Kaleidoscope's types alone.
func conversionOf(arg expr, to *types.Type) (passing, cost) {
	plainly := func(x *nativeCall) string { return x.bindAs(arg, to) }
	switch from := typeOf(arg); {
	case from == to, from == types.Never:
		return plainly, exact
	case from == nil, to == types.Bool:
	case from.Kind == types.Literal && to.IsInteger() && isOutOfRange(inner(arg), to):
		return plainly, narrowing
	case from.Kind == types.Literal && isWrittenWhole(inner(arg)): // As in C++, 1 is rather an int, and 1.0 a double.
		likeliest := []*types.Type{types.I32, types.Int, types.U32, types.U64, types.I16, types.U16, types.I8, types.U8, types.Double, types.Float}
		return plainly, adjusting * cost(slices.Index(likeliest, to))
	case from.Kind == types.Literal && to == types.Double:
		return plainly, exact
	case from.Kind == types.Literal && to == types.Float:
		return plainly, adjusting
	case from.IsInteger() && to.IsInteger():
		checking := func(x *nativeCall) string { return x.bind("_narrow[%s](%s)", x.typ(to), x.hole(arg)) }
		if from.Bits < to.Bits && (from.Kind == types.Unsigned || to.Kind == types.Signed) {
			return checking, converting + cost(to.Bits/8)
		}
		return checking, narrowing - cost(to.Bits/8) + 8
	case from == types.Float && to == types.Double:
		return func(x *nativeCall) string { return x.bind("double(%s)", x.hole(arg)) }, converting
	}
	return nil, impossible
}

// isOutOfRange reports whether a checked literal is a whole number that an integer type does not have.
func isOutOfRange(e expr, t *types.Type) bool {
	negation, isNegated := e.(*unaryExpr)
	if isNegated = isNegated && negation.operator == '-'; isNegated {
		e = negation.operand
	}
	number, ok := e.(*numberExpr)
	return ok && !number.hasPoint && !number.fits(t, isNegated)
}

// isWrittenWhole reports whether a checked expression of literals has no point in any of them.
func isWrittenWhole(e expr) bool {
	for {
		switch part := e.(type) {
		case *numberExpr:
			return !part.hasPoint
		case *unaryExpr:
			e = part.operand
		case *ifExpr:
			return isWrittenWhole(part.then) && isWrittenWhole(part.otherwise)
		case *binaryExpr:
			if e = part.lhs; part.operator == '/' || !isWrittenWhole(part.rhs) {
				return false
			}
		default:
			return typeOf(e) == types.Integer
		}
	}
}
