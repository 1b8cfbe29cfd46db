package linalg

import (
	"cmp"
	"fmt"
	stdmath "math"
	"strings"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/complex"
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/ir"
)

// implementations has the op that does each function on each kind of number.
var implementations = [len(functionNames)]struct{ float, integer, boolean, complex *ir.OpDef }{
	FunctionExp:         {float: math.ExpDef},
	FunctionLog:         {float: math.LogDef},
	FunctionAbs:         {float: math.AbsFDef},
	FunctionCeil:        {float: math.CeilDef},
	FunctionFloor:       {float: math.FloorDef},
	FunctionNegF:        {float: arith.NegFDef},
	FunctionReciprocal:  {float: arith.DivFDef},
	FunctionRound:       {float: math.RoundDef},
	FunctionSqrt:        {float: math.SqrtDef},
	FunctionRsqrt:       {float: math.RsqrtDef},
	FunctionSquare:      {float: arith.MulFDef},
	FunctionTanh:        {float: math.TanhDef},
	FunctionErf:         {float: math.ErfDef},
	FunctionAdd:         {arith.AddFDef, arith.AddIDef, arith.OrIDef, complex.AddDef},
	FunctionSub:         {arith.SubFDef, arith.SubIDef, nil, complex.SubDef},
	FunctionMul:         {arith.MulFDef, arith.MulIDef, arith.AndIDef, complex.MulDef},
	FunctionDiv:         {arith.DivFDef, arith.DivSIDef, nil, complex.DivDef},
	FunctionDivUnsigned: {integer: arith.DivUIDef},
	FunctionMax:         {arith.MaximumFDef, arith.MaxSIDef, arith.MaxSIDef, nil},
	FunctionMin:         {arith.MinimumFDef, arith.MinSIDef, arith.MinSIDef, nil},
	FunctionMaxUnsigned: {integer: arith.MaxUIDef},
	FunctionMinUnsigned: {integer: arith.MinUIDef},
	FunctionPowF:        {float: math.PowFDef},
}

// on returns the op that does the function on a type, or nil.
func (f Function) on(t ir.Type) *ir.OpDef {
	switch ops := &implementations[f]; {
	case ir.IsA[ir.FloatType](t):
		return ops.float
	case t == ir.I1:
		return ops.boolean
	case ir.IsInteger(t):
		return ops.integer
	case ir.IsA[ir.ComplexType](t):
		return ops.complex
	}
	return nil
}

func (op StructuredOp) function() Function {
	if op.kind().form == elementwiseForm {
		return Function(op.AttrAt(1).(ir.EnumAttr).Value)
	}
	return op.kind().function
}

// hasImpliedBody reports whether the op is a named one.
func (k *kind) hasImpliedBody() bool {
	return k.form != genericForm && k.form != mapForm && k.form != reduceForm
}

// IsSealed implements [rewrite.Sealed]: the body of a named op is not printed, and must stay what the name says.
func (op StructuredOp) IsSealed() bool { return op.kind().hasImpliedBody() }

// arity returns how many inputs a named op takes. It has one destination.
func (op StructuredOp) arity() int {
	switch k := op.kind(); {
	case k.indexing != "":
		return strings.Count(k.indexing, ",") + 1
	case k.form == contractForm:
		return 2
	case k.body != applies || op.function() < FunctionAdd:
		return 1
	case op.function() < FunctionSelect:
		return 2
	}
	return 3
}

// addBlock gives the op a block with an argument for each operand.
func (op StructuredOp) addBlock() *ir.Block {
	block := op.Regions()[0].AddBlock()
	for i := range op.Operands() {
		block.AddArg(elementOf(op.Operand(i)))
	}
	return block
}

// addImpliedBody builds the body of a named op that has the right number of operands.
func (op StructuredOp) addImpliedBody() error {
	k, block := op.kind(), op.addBlock()
	inputs, out := block.Args()[:len(block.Args())-1], block.Args()[len(block.Args())-1]
	b := bodyBuilder{Builder: ir.NewBuilder(block)}
	b.Loc = op.Loc()
	b.isUnsigned = op.Attr("cast") == casts.Attr(castUnsigned) || k.function == FunctionMaxUnsigned || k.function == FunctionMinUnsigned
	result := inputs[0]
	switch {
	case k.body == accumulates:
		factors := [2]*ir.Value{}
		for i := range factors {
			if factors[i] = b.cast(inputs[i], out.Type()); len(inputs) > len(factors) {
				factors[i] = b.apply(FunctionSub, factors[i], b.cast(inputs[len(factors)+i], out.Type()))
			}
		}
		result = b.apply(FunctionAdd, out, b.apply(FunctionMul, factors[:]...))
	case k.body == applies:
		result = b.apply(op.function(), inputs...)
	case k.body == pools:
		result = b.apply(k.function, out, b.cast(inputs[0], out.Type()))
	case k.body == randomizes:
		result = b.cast(b.random(inputs[0], inputs[1], inputs[2]), out.Type())
	case k.form == copyForm:
		result = b.cast(result, out.Type())
	}
	if b.err == nil {
		Yield(b.Builder, result)
	}
	return b.err
}

// bodyBuilder computes with elements of any type.
type bodyBuilder struct {
	*ir.Builder
	isUnsigned bool // How to convert integers.
	err        error
}

func (b *bodyBuilder) apply(f Function, args ...*ir.Value) *ir.Value {
	if f == FunctionSelect {
		return arith.Select(b.Builder, args[0], args[1], args[2])
	}
	t := args[0].Type()
	def := f.on(t)
	if last := args[len(args)-1].Type(); def == nil || f.on(last) == nil || ir.IsA[ir.FloatType](t) != ir.IsA[ir.FloatType](last) {
		b.err = cmp.Or(b.err, fmt.Errorf("cannot apply '%s' to %s", functionNames[f], ir.TypesOf(args)))
		return args[0]
	}
	switch f {
	case FunctionReciprocal:
		args = []*ir.Value{arith.FloatConstant(b.Builder, t, 1), args[0]}
	case FunctionSquare:
		args = []*ir.Value{args[0], args[0]}
	}
	return b.Create(def, t, args...).Result()
}

// cast converts a number. It returns what it cannot convert as it is, for the verifier to find.
func (b *bodyBuilder) cast(v *ir.Value, to ir.Type) *ir.Value {
	from := v.Type()
	if pair, ok := to.(ir.ComplexType); ok && from != to {
		return b.castToComplex(v, pair)
	}
	bySign := func(signed, unsigned *ir.OpDef) *ir.OpDef {
		if b.isUnsigned {
			return unsigned
		}
		return signed
	}
	var def *ir.OpDef
	switch fromFloat, toFloat := ir.IsA[ir.FloatType](from), ir.IsA[ir.FloatType](to); {
	case from == ir.Index && ir.IsInteger(to):
		def = arith.IndexCastDef
	case !fromFloat && !ir.IsInteger(from), !toFloat && !ir.IsInteger(to):
		return v
	case fromFloat && !toFloat:
		def = bySign(arith.FPToSIDef, arith.FPToUIDef)
	case toFloat && !fromFloat:
		def = bySign(arith.SIToFPDef, arith.UIToFPDef)
	case ir.BitWidth(from) == ir.BitWidth(to):
		return v
	case ir.BitWidth(from) < ir.BitWidth(to) && toFloat:
		def = arith.ExtFDef
	case ir.BitWidth(from) < ir.BitWidth(to):
		def = bySign(arith.ExtSIDef, arith.ExtUIDef)
	case toFloat:
		def = arith.TruncFDef
	default:
		def = arith.TruncIDef
	}
	return b.Create(def, to, v).Result()
}

func (b *bodyBuilder) castToComplex(v *ir.Value, to ir.ComplexType) *ir.Value {
	if !ir.IsA[ir.FloatType](to.Elem) {
		return v
	}
	if !ir.IsA[ir.ComplexType](v.Type()) {
		return complex.Create(b.Builder, to, b.cast(v, to.Elem), arith.FloatConstant(b.Builder, to.Elem, 0))
	}
	re, im := complex.Re(b.Builder, v), complex.Im(b.Builder, v)
	return complex.Create(b.Builder, to, b.cast(re, to.Elem), b.cast(im, to.Elem))
}

// random takes one step of a linear congruential generator for each subscript, and scales the result.
func (b *bodyBuilder) random(low, high, seed *ir.Value) *ir.Value {
	const multiplier, increment, inverseRange = 1103515245, 12345, 2.3283064e-10
	state := seed
	for loop := range int64(2) {
		state = b.apply(FunctionAdd, b.cast(Index(b.Builder, loop), ir.I32), state)
		state = b.apply(FunctionMul, state, arith.IntConstant(b.Builder, ir.I32, multiplier))
		state = b.apply(FunctionAdd, state, arith.IntConstant(b.Builder, ir.I32, increment))
	}
	number := b.apply(FunctionAdd, arith.FloatConstant(b.Builder, ir.F64, stdmath.MaxInt32), b.cast(state, ir.F64))
	scale := b.apply(FunctionMul, b.apply(FunctionSub, high, low), arith.FloatConstant(b.Builder, ir.F64, inverseRange))
	return b.apply(FunctionAdd, b.apply(FunctionMul, number, scale), low)
}
