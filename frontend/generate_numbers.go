package frontend

import (
	gomath "math"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// This file has the operations on numbers. Each is given scalars or vectors, whatever the type of its expression,
// so it also serves for one element of an array.

// chain builds last and the binary expressions down its left side.
func (g *generator) chain(last *binaryExpr) *ir.Value {
	for lhs := g.number(g.chains.push(last)); ; {
		e := g.chains.pop()
		switch {
		case e.typ == types.Double && e.callee == 0 && e.operator != '<' && isClassic(e.operator): // By far the commonest.
			rhs := g.number(e.rhs)
			lhs = g.at(e.loc).Create(operations[e.operator].floating, ir.F64, lhs, rhs).Result()
		case e.operator == tokAnd || e.operator == tokOr:
			lhs = g.shortCircuit(e, lhs)
		case e.isUserDefined:
			base := len(g.arguments)
			g.arguments = append(g.arguments, lhs)
			rhs := g.number(e.rhs)
			g.arguments = append(g.arguments, rhs)
			lhs = g.finishCall(e.loc, g.target(e.callee), e.isTail, base, len(g.cleanups))
		default:
			rhs := g.number(e.rhs)
			if g.at(e.loc); e.callee != 0 {
				g.guard(e.loc, e.callee, func(b *ir.Builder) *ir.Value { return g.all(arith.CmpI(b, arith.IntNE, rhs, g.zero(rhs.Type()))) })
			}
			lhs = g.binary(e, lhs, rhs)
		}
		if e == last {
			return lhs
		}
	}
}

func (g *generator) shortCircuit(e *binaryExpr, lhs *ir.Value) *ir.Value {
	op := scf.If(g.at(e.loc), []ir.Type{ir.I1}, g.truthOf(lhs, e.loc))
	for i, region := range op.Regions() {
		if g.enter(region.AddBlock()); (i == 0) == (e.operator == tokAnd) {
			scf.Yield(g.b, g.truth(e.rhs))
		} else {
			scf.Yield(g.b, arith.IntConstant(g.b, ir.I1, int64(1-i)))
		}
		g.leave()
	}
	return g.changeLanes(op.Result(), types.Bool, e.typ)
}

// all returns whether a condition holds in every lane.
func (g *generator) all(condition *ir.Value) *ir.Value {
	if condition.Type() == ir.I1 {
		return condition
	}
	return vector.Reduction(g.b, vector.And, condition, nil)
}

// widenBools returns i1s as they are in a vector, and any other value as it is.
func (g *generator) widenBools(v *ir.Value) *ir.Value {
	if ir.ElementOf(v.Type()) != ir.I1 {
		return v
	}
	return arith.ExtUI(g.b, ir.WithElement(v.Type(), ir.I8), v)
}

// narrowBools is the reverse, for lanes of some type.
func (g *generator) narrowBools(v *ir.Value, lane *types.Type) *ir.Value {
	if lane != types.Bool || ir.ElementOf(v.Type()) == ir.I1 {
		return v
	}
	return arith.TruncI(g.b, ir.WithElement(v.Type(), ir.I1), v)
}

// truths returns the result of a test as a value of the language.
func (g *generator) truths(v *ir.Value) *ir.Value {
	if v.Type() == ir.I1 {
		return v
	}
	return g.widenBools(v)
}

func (g *generator) like(v *ir.Value, n int64) *ir.Value { return arith.IntConstant(g.b, v.Type(), n) }

func (g *generator) not(b *ir.Builder, v *ir.Value) *ir.Value { return arith.XOrI(b, v, g.like(v, 1)) }

func (g *generator) binary(e *binaryExpr, lhs, rhs *ir.Value) *ir.Value {
	switch lane := typeOf(e.lhs).Lane(); {
	case isComparison(e.operator):
		holds := g.truths(g.compare(e.operator, lane, lhs, rhs))
		return g.changeLanes(holds, types.Bool, e.typ.Lane())
	case isShift(e.operator):
		return g.shift(e.operator, lane, lhs, rhs)
	default:
		return g.arithmetic(e.operator, lane, lhs, rhs)
	}
}

// compare follows IEEE 754, except that '<' on doubles is classic Kaleidoscope's, which holds for a NaN.
func (g *generator) compare(operator token, lane *types.Type, lhs, rhs *ir.Value) *ir.Value {
	if lane == types.Double && operator == '<' {
		return arith.CmpF(g.b, arith.FloatULT, lhs, rhs)
	}
	predicates := comparisons[operator]
	switch lane.Kind {
	case types.Floating:
		return arith.CmpF(g.b, predicates.floating, lhs, rhs)
	case types.Signed:
		return arith.CmpI(g.b, predicates.signed, lhs, rhs)
	}
	return arith.CmpI(g.b, predicates.unsigned, lhs, rhs)
}

var comparisons = [...]struct {
	floating         arith.FloatPredicate
	signed, unsigned arith.IntPredicate
}{
	'<': {arith.FloatOLT, arith.IntSLT, arith.IntULT}, tokLessEqual: {arith.FloatOLE, arith.IntSLE, arith.IntULE},
	'>': {arith.FloatOGT, arith.IntSGT, arith.IntUGT}, tokGreaterEqual: {arith.FloatOGE, arith.IntSGE, arith.IntUGE},
	tokEqual: {arith.FloatOEQ, arith.IntEQ, arith.IntEQ}, tokNotEqual: {arith.FloatUNE, arith.IntNE, arith.IntNE},
}

var operations = [...]*mathFunction{
	'+': addition,
	'-': {floating: arith.SubFDef, signed: arith.SubIDef, unsigned: arith.SubIDef},
	'*': {floating: arith.MulFDef, signed: arith.MulIDef, unsigned: arith.MulIDef},
	'/': {floating: arith.DivFDef, signed: arith.DivSIDef, unsigned: arith.DivUIDef},
	'%': {floating: arith.RemFDef, signed: arith.RemSIDef, unsigned: arith.RemUIDef},
	'&': {signed: arith.AndIDef, unsigned: arith.AndIDef},
	'|': {signed: arith.OrIDef, unsigned: arith.OrIDef},
	'^': {signed: arith.XOrIDef, unsigned: arith.XOrIDef},
}

// arithmetic wraps round, even for the least integer divided by -1, on which the machine would fault.
func (g *generator) arithmetic(operator token, lane *types.Type, lhs, rhs *ir.Value) *ir.Value {
	b, def := g.b, operations[operator].opFor(lane)
	if !isDivision(operator) || lane.Kind != types.Signed {
		return b.Create(def, lhs.Type(), lhs, rhs).Result()
	} else if n, ok := rhs.IntConstant(); ok && !n.IsAllOnes() {
		return b.Create(def, lhs.Type(), lhs, rhs).Result()
	}
	isMinusOne := arith.CmpI(b, arith.IntEQ, rhs, g.like(rhs, -1))
	result := b.Create(def, lhs.Type(), lhs, arith.Select(b, isMinusOne, g.like(rhs, 1), rhs)).Result()
	if operator == '%' {
		return result
	}
	return arith.Select(b, isMinusOne, arith.SubI(b, g.like(lhs, 0), lhs), result)
}

// shift takes its count as unsigned. One that is too large shifts every bit out.
func (g *generator) shift(operator token, lane *types.Type, lhs, count *ir.Value) *ir.Value {
	b, last := g.b, g.like(count, int64(lane.Bits-1))
	isWithin, bounded := arith.CmpI(b, arith.IntULE, count, last), g.resize(arith.MinUI(b, count, last), lhs.Type(), false)
	switch {
	case operator == tokShiftLeft:
		return arith.Select(b, isWithin, arith.ShLI(b, lhs, bounded), g.like(lhs, 0))
	case lane.Kind == types.Signed:
		return arith.ShRSI(b, lhs, bounded)
	}
	return arith.Select(b, isWithin, arith.ShRUI(b, lhs, bounded), g.like(lhs, 0))
}

func (g *generator) resize(v *ir.Value, to ir.Type, isSigned bool) *ir.Value {
	from, lane := ir.ElementOf(v.Type()), ir.ElementOf(to)
	switch isIndex := from == ir.Index || lane == ir.Index; {
	case from == lane:
		return v
	case isIndex && (isSigned || ir.BitWidth(from) == ir.IndexWidth):
		return arith.IndexCast(g.b, to, v)
	case isIndex:
		return arith.IndexCastUI(g.b, to, v)
	case ir.BitWidth(lane) < ir.BitWidth(from):
		return arith.TruncI(g.b, to, v)
	case isSigned:
		return arith.ExtSI(g.b, to, v)
	}
	return arith.ExtUI(g.b, to, v)
}

// changeLanes converts numbers, which must be within the range of an integer that they become.
func (g *generator) changeLanes(v *ir.Value, from, to *types.Type) *ir.Value {
	if from == to {
		return v
	}
	switch b, t := g.b, ir.WithElement(v.Type(), to.IR()); {
	case from.Kind == types.Floating && to == types.Double:
		return arith.ExtF(b, t, v)
	case from.Kind == types.Floating && to == types.Float:
		return arith.TruncF(b, t, v)
	case from.Kind == types.Floating && to.Kind == types.Signed:
		return arith.FPToSI(b, t, v)
	case from.Kind == types.Floating:
		return arith.FPToUI(b, t, v)
	case to.Kind != types.Floating:
		return g.resize(v, t, from.Kind == types.Signed)
	case from.Kind == types.Signed:
		return arith.SIToFP(b, t, v)
	default:
		return arith.UIToFP(b, t, v)
	}
}

// isWithin returns whether floats, once truncated, are within the range of an integer type.
func (g *generator) isWithin(v *ir.Value, from, to *types.Type) *ir.Value {
	b, least, end, above := g.b, 0.0, gomath.Ldexp(1, to.Bits), arith.FloatOGT
	if to.Kind == types.Signed {
		least, end = -end/2, end/2
	}
	below := ir.FloatAttrOf(from.IR().(ir.FloatType), least-1).Float()
	if below == least { // There is no float in between.
		above = arith.FloatOGE
	}
	bound := func(x float64) *ir.Value { return arith.FloatConstant(b, v.Type(), x) }
	return arith.AndI(b, arith.CmpF(b, above, v, bound(below)), arith.CmpF(b, arith.FloatOLT, v, bound(end)))
}

func (g *generator) conversion(e *convertExpr) value {
	from := typeOf(e.operand)
	switch {
	case from.IR() == nil:
		return value{Value: g.result(e.operand, e.typ)}
	case e.typ.Kind == types.Array:
		return g.wholeArray(e)
	}
	v := g.number(e.operand)
	if b := g.at(e.loc); from.Kind != types.Vector && e.typ.Kind == types.Vector {
		return value{Value: vector.Broadcast(b, e.typ.IR(), g.widenBools(v))}
	}
	if e.failure != 0 {
		g.guardWith(g.all(g.isWithin(v, from.Lane(), e.typ.Lane())), func() {
			culprit := v
			if from.Kind == types.Vector {
				fine := g.isWithin(v, from.Elem, e.typ.Elem)
				culprit = vector.Reduction(g.b, vector.MaximumF, arith.Select(g.b, fine, g.identity(greatest, from.Elem, v.Type()), v), nil)
			}
			name := kaleidoscope.Text(g.b, e.typ.Lane().String())
			g.raise(e.loc, g.target(e.failure).callRarely(g.b, g.changeLanes(culprit, from.Lane(), types.Double), name))
		})
	}
	return value{Value: g.changeLanes(v, from.Lane(), e.typ.Lane())}
}

func (g *generator) unary(e *unaryExpr) value {
	switch {
	case e.operator == '&':
		return g.pointer(e)
	case e.operator == '*':
		return g.load(e)
	case e.typ.Kind == types.Array:
		return g.wholeArray(e)
	}
	v := g.number(e.operand)
	g.at(e.loc)
	return value{Value: g.prefix(e, v)}
}

func (g *generator) prefix(e *unaryExpr, v *ir.Value) *ir.Value {
	switch lane := typeOf(e.operand).Lane(); {
	case e.operator == '!' && lane == types.Bool:
		return g.not(g.b, v)
	case e.operator == '!':
		return g.not(g.b, g.truthOf(v, e.loc))
	case e.operator != '-':
		return arith.XOrI(g.b, v, g.like(v, -1))
	case lane.Kind == types.Floating:
		return arith.NegF(g.b, v)
	}
	return arith.SubI(g.b, g.like(v, 0), v)
}

// lanewise applies a math function or a selection. On a scalar, a function gives the bits that libm does.
func (g *generator) lanewise(e *intrinsicExpr, args []*ir.Value) *ir.Value {
	t := args[len(args)-1].Type()
	if e.intrinsic == intrinsicSelect {
		return arith.Select(g.b, g.narrowBools(args[0], types.Bool), args[1], args[2])
	}
	def := e.math.opFor(typeOf(e.args[0]).Lane())
	if e.math.isTest {
		return g.truths(g.b.Create(def, ir.BoolOfShape(t), args...).Result())
	}
	op := g.b.Create(def, t, args...)
	if def.Eval == nil && e.typ.IsScalar() {
		math.RequireLibm(op)
	}
	return op.Result()
}

// identity returns what a reduction starts from, as a scalar or a vector.
func (g *generator) identity(f *mathFunction, lane *types.Type, t ir.Type) *ir.Value {
	switch {
	case f == addition, f == greatest && lane.Kind != types.Floating && lane.Kind != types.Signed:
		return g.zero(t)
	case lane.Kind == types.Floating && f == least:
		return arith.FloatConstant(g.b, t, gomath.Inf(1))
	case lane.Kind == types.Floating:
		return arith.FloatConstant(g.b, t, gomath.Inf(-1))
	case f == greatest:
		return arith.IntConstant(g.b, t, -1<<(lane.Bits-1))
	case lane.Kind == types.Signed:
		return arith.IntConstant(g.b, t, 1<<(lane.Bits-1)-1)
	}
	return arith.IntConstant(g.b, t, -1)
}

// reduceLanes takes those of a vector in order.
func (g *generator) reduceLanes(e *intrinsicExpr) *ir.Value {
	v := g.narrowBools(g.number(e.args[0]), e.typ)
	kind := map[*ir.OpDef]vector.Kind{
		arith.MinimumFDef: vector.MinimumF, arith.MinSIDef: vector.MinSI, arith.MinUIDef: vector.MinUI,
		arith.MaximumFDef: vector.MaximumF, arith.MaxSIDef: vector.MaxSI, arith.MaxUIDef: vector.MaxUI,
	}[e.math.opFor(e.typ)] // Otherwise it is a sum.
	b := g.at(e.loc)
	return vector.Reduction(b, kind, v, g.identity(e.math, e.typ, e.typ.IR()))
}

func (g *generator) intrinsic(e *intrinsicExpr) value {
	switch e.intrinsic {
	case intrinsicMath, intrinsicSelect, intrinsicTranspose:
		if e.typ.Kind == types.Array {
			return g.wholeArray(e)
		}
	case intrinsicReduction:
		if typeOf(e.args[0]).Kind == types.Vector {
			return value{Value: g.reduceLanes(e)}
		}
		return value{Value: g.reduceArray(e)}
	case intrinsicProduct:
		return g.product(e)
	case intrinsicAxisSum:
		return g.axisSum(e)
	case intrinsicLeak:
		g.own(e.args[0])
		return value{}
	}
	mark, args := len(g.cleanups), make([]*ir.Value, len(e.args))
	for i, arg := range e.args {
		args[i] = g.borrow(arg).Value
	}
	g.at(e.loc)
	return value{Value: g.unwind(mark, g.simpleIntrinsic(e, args)), isOwned: e.intrinsic != intrinsicView}
}

func (g *generator) simpleIntrinsic(e *intrinsicExpr, args []*ir.Value) *ir.Value {
	switch e.intrinsic {
	case intrinsicInteger:
		return arith.IntConstant(g.b, e.typ.IR(), e.number)
	case intrinsicSize:
		return arith.IndexCast(g.b, ir.I64, g.size(args[0], int(e.number)))
	case intrinsicBitcast:
		return arith.Bitcast(g.b, e.typ.IR(), args[0])
	case intrinsicView, intrinsicAdoption:
		return kaleidoscope.Pack(g.b, e.typ.IR(), args...)
	case intrinsicBareCall:
		return kaleidoscope.Invoke(g.b, nil, args[0], args[1:]...).Result()
	case intrinsicZeroedArray, intrinsicBareArray:
		for i, size := range args {
			args[i] = arith.IndexCast(g.b, ir.Index, size)
		}
		g.checkSizes(e.loc, e.failure, e.typ, args)
		return g.newArray(e.typ, args, e.intrinsic == intrinsicZeroedArray)
	}
	return g.lanewise(e, args)
}
