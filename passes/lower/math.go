package lower

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/cf"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
	"github.com/ksc/ksc/passes/vectors"
)

// MathToLibm turns math ops into calls of C's math library, one for each element of a vector.
var MathToLibm = rulePass("convert-math-to-libm", "lower math ops to calls of the C library", []*ir.Dialect{fn.Dialect, vector.Dialect, arith.Dialect}, func() []rewrite.Rule {
	return rulesWhere(hasLibmType, func(c *rewrite.Converter, op *ir.Op) error { return CallLibm(c, op, "") },
		math.AbsFDef, math.CeilDef, math.FloorDef, math.TruncDef, math.RoundDef, math.RoundEvenDef, math.FmaDef,
		math.SinDef, math.CosDef, math.TanDef, math.AsinDef, math.AcosDef, math.AtanDef, math.Atan2Def,
		math.SinhDef, math.CoshDef, math.TanhDef, math.AsinhDef, math.AcoshDef, math.AtanhDef,
		math.ExpDef, math.Exp2Def, math.ExpM1Def, math.LogDef, math.Log2Def, math.Log10Def, math.Log1pDef,
		math.PowFDef, math.SqrtDef, math.CbrtDef, math.ErfDef, math.ErfcDef)
})

// MathToFuncs turns integer powers into calls of functions that it adds to the module.
var MathToFuncs = rulePass("convert-math-to-funcs", "lower integer powers to calls of generated functions", []*ir.Dialect{fn.Dialect, vector.Dialect, arith.Dialect, cf.Dialect}, func() []rewrite.Rule {
	return rulesWhere(ir.IsNumber, CallPower, math.IPowIDef, math.FPowIDef)
})

// rulesWhere returns rules that lower the ops on scalars and vectors whose element type passes a test, and leave the rest.
func rulesWhere(applies func(ir.Type) bool, lower func(*rewrite.Converter, *ir.Op) error, defs ...*ir.OpDef) []rewrite.Rule {
	rules := make([]rewrite.Rule, len(defs))
	for i, def := range defs {
		rules[i] = rewrite.RuleFor(def, func(c *rewrite.Converter, op *ir.Op) error {
			if t := op.Result().Type(); ir.IsA[ir.TensorType](t) || ir.IsA[ir.UnrankedTensorType](t) || !applies(ir.ElementOf(t)) {
				return nil
			}
			return lower(c, op)
		})
	}
	return rules
}

func hasLibmType(t ir.Type) bool { return ir.IsA[ir.FloatType](t) && width(t) <= 64 }

func unsupportedType(op *ir.Op) error {
	return op.Errorf("cannot be lowered: type '%s' is not supported", op.Result().Type())
}

// laneByLane leaves ops on scalars, which the converter then takes in their turn.
func laneByLane(c *rewrite.Converter, op *ir.Op) error {
	result, err := vectors.LaneByLane(&c.Builder, op)
	if err != nil {
		return err
	}
	return c.Replace(op, result)
}

// CallLibm replaces a math op with a call of its C function, with a prefix before that
// name. A type narrower than f32 goes by way of that.
func CallLibm(c *rewrite.Converter, op *ir.Op, prefix string) error {
	t, name := op.Result().Type(), op.Def().Library
	if ir.IsA[ir.VectorType](t) {
		return laneByLane(c, op)
	} else if !hasLibmType(t) {
		return unsupportedType(op)
	}
	computed := t
	if t != ir.F64 {
		name, computed = name+"f", ir.F32
	}
	args := ir.ValuesOf(op.Operands())
	for i, x := range args {
		args[i] = convertFloat(&c.Builder, x, computed)
	}
	return c.Replace(op, convertFloat(&c.Builder, callHelper(&c.Builder, op, prefix+name, nil, args), t))
}

// callHelper calls a private function whose result has the type of its first argument, and
// requests it. Without a body, the function is only declared.
func callHelper(b *ir.Builder, user *ir.Op, name string, body func(b *ir.Builder, x, y *ir.Value) *ir.Value, args []*ir.Value) *ir.Value {
	inputs, owner := ir.TypesOf(args), user.Parent()
	for !owner.Has(ir.Isolated) {
		owner = owner.Parent()
	}
	owner.Request(name, func(b *ir.Builder) {
		if body == nil {
			fn.Declare(b, name, inputs, inputs[:1])
			return
		}
		fn.Define(b, name, inputs, inputs[:1], func(args []*ir.Value) []*ir.Value {
			return []*ir.Value{body(b, args[0], args[1])}
		}).SetSymVisibility("private")
	})
	return fn.Call(b, inputs[:1], name, args...).Result()
}

// CallPower replaces a math.ipowi or math.fpowi with a call of a function that computes it.
func CallPower(c *rewrite.Converter, op *ir.Op) error {
	if t := op.Result().Type(); ir.IsA[ir.VectorType](t) {
		return laneByLane(c, op)
	} else if !ir.IsNumber(t) {
		return unsupportedType(op)
	}
	name, body := "__mlir_math_"+op.Def().Name+"_"+op.Operand(0).Type().String(), integerPower
	if op.Def() == math.FPowIDef {
		name, body = name+"_"+op.Operand(1).Type().String(), floatPower
	}
	return c.Replace(op, callHelper(&c.Builder, op, name, body, ir.ValuesOf(op.Operands())))
}

// integerPower reads a negative exponent as unsigned, which keeps its parity. That is
// right for a base of 1 or -1, and any other gives 0.
func integerPower(b *ir.Builder, base, exponent *ir.Value) *ir.Value {
	number := func(k int64) *ir.Value { return arith.IntConstant(b, base.Type(), k) }
	power := squareAndMultiply(b, arith.MulI, number(1), base, exponent)
	isUnit := arith.OrI(b, arith.CmpI(b, arith.IntEQ, base, number(1)), arith.CmpI(b, arith.IntEQ, base, number(-1)))
	isWhole := arith.OrI(b, isUnit, arith.CmpI(b, arith.IntSGE, exponent, number(0)))
	return arith.Select(b, isWhole, power, number(0))
}

// floatPower multiplies in MLIR's order, and so rounds alike: the least exponent, which
// has no negation, is the greatest and then one factor more.
func floatPower(b *ir.Builder, base, exponent *ir.Value) *ir.Value {
	t := exponent.Type()
	one, zero := arith.FloatConstant(b, base.Type(), 1), arith.IntConstant(b, t, 0)
	isLeast := arith.CmpI(b, arith.IntEQ, exponent, arith.Constant(b, ir.IntegerAttrOfInt(t, ir.MinSigned(width(t)))))
	isNegative := arith.CmpI(b, arith.IntSLT, exponent, zero)
	count := stepIf(b, isLeast, arith.Select(b, isNegative, arith.SubI(b, zero, exponent), exponent), -1)
	power := squareAndMultiply(b, arith.MulF, one, base, count)
	power = arith.Select(b, isLeast, arith.MulF(b, power, base), power)
	return arith.Select(b, isNegative, arith.DivF(b, one, power), power)
}

// squareAndMultiply builds a loop that raises base to an unsigned power, and leaves b after it.
func squareAndMultiply(b *ir.Builder, times func(b *ir.Builder, x, y *ir.Value) *ir.Value, one, base, count *ir.Value) *ir.Value {
	if count.Type() == ir.I1 { // It could not be shifted by one.
		return arith.Select(b, count, base, one)
	}
	region := b.Block().Region()
	loop, done := region.AddBlock(base.Type(), base.Type(), count.Type()), region.AddBlock()
	zero, lowBit := arith.IntConstant(b, count.Type(), 0), arith.IntConstant(b, count.Type(), 1)
	cf.Br(b, loop, one, base, count)

	b.AtEnd(loop)
	power, square, rest := loop.Args()[0], loop.Args()[1], loop.Args()[2]
	isOdd := arith.CmpI(b, arith.IntNE, arith.AndI(b, rest, lowBit), zero)
	power = arith.Select(b, isOdd, times(b, power, square), power)
	rest = arith.ShRUI(b, rest, lowBit)
	cf.CondBr(b, arith.CmpI(b, arith.IntEQ, rest, zero), done, nil, loop, power, times(b, square, square), rest)
	b.AtEnd(done)
	return power
}
