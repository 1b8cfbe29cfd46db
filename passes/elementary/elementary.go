// Package elementary replaces calls of C's math library with arithmetic, which also serves vectors.
//
// Each function is one formula, for scalars and vectors of f32 and f64: it reduces its argument to a short
// interval, on which a polynomial is close enough. A result is less than 1 ULP from the true value, has libm's
// infinities, NaNs and zeros, and depends on no other lane. The few arguments that a formula cannot take go to libm.
//
// [Functions] is the main pass. calculator.go has what the formulas are written with, and each family of functions has a file.
package elementary

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

//go:generate go run ../../internal/cmd/coefficients coefficients_gen.go

// A function says how to compute a kind of op.
type function struct {
	def     *ir.OpDef
	formula func(c calculator, x *ir.Value) *ir.Value
	// needsFMA says that the formula is not within its bound without that. An f32 is then computed in f64.
	needsFMA bool
}

func functionOf(def *ir.OpDef) (function, bool) {
	for _, f := range [...]function{
		{math.ExpDef, calculator.exp, false},
		{math.Exp2Def, calculator.exp2, true},
		{math.LogDef, calculator.log, false},
		{math.Log2Def, calculator.log2, true},
		{math.Log10Def, calculator.log10, true},
		{math.SinDef, calculator.sin, true},
		{math.CosDef, calculator.cos, true},
		{math.TanhDef, calculator.tanh, true},
		{math.ErfDef, calculator.erf, true},
	} {
		if f.def == def {
			return f, true
		}
	}
	return function{}, false
}

// Expands reports whether the passes here would turn an op into arithmetic, were it on vectors.
// Any other that stands for a function of libm costs a call for each lane.
func Expands(op *ir.Op, machine passes.Machine) bool {
	if op.Result() == nil || op.ResultElement() != ir.F32 && op.ResultElement() != ir.F64 {
		return false
	}
	switch f, ok := functionOf(op.Def()); {
	case op.Def() == arith.RemFDef:
		return true
	case math.NeedsLibm(op):
		return false
	case op.Def() == math.PowFDef:
		return op.ResultElement() == ir.F32
	default:
		return ok && (machine.HasFMA || !f.needsFMA || op.ResultElement() == ir.F32)
	}
}

// fits reports whether the result of an op is a scalar or a row, in a place where a branch may stand.
func fits(op *ir.Op) bool {
	parent := op.Parent()
	if _, isFunction := parent.Typed().(ir.Function); parent.Has(ir.Isolated) && !isFunction || parent.Def() == memref.GenericAtomicRMWDef {
		return false
	}
	if t, ok := op.Result().Type().(ir.VectorType); ok {
		return t.Shape.Len() == 1 && t.Scalable.Len() == 0
	}
	return ir.IsA[ir.FloatType](op.Result().Type())
}

func replace(op *ir.Op, machine passes.Machine, build func(c calculator) *ir.Value) {
	b := ir.BuilderBefore(op)
	op.ReplaceWith(build(newCalculator(b, op, machine)))
}

// Remainders returns the pass that expands arith.remf. It is exact.
func Remainders(machine passes.Machine, _ *passes.Remarks) *passes.Pass {
	return exactPass("expand-remainders", "compute the remainders of floats without a call", arith.RemFDef, machine,
		func(op *ir.Op) bool { return Expands(op, machine) },
		func(c calculator) *ir.Value { return c.remainder(c.op.Operand(0), c.op.Operand(1)) })
}

// exactPass replaces some ops of one kind, on scalars and rows alike.
func exactPass(name, summary string, def *ir.OpDef, machine passes.Machine, takes func(*ir.Op) bool, build func(calculator) *ir.Value) *passes.Pass {
	return passes.BodyPass(name, summary, func(_ *struct{}, body *ir.Region) {
		if !body.Arena().MayHoldOp(def) {
			return
		}
		body.Walk(func(op *ir.Op) { // What replaces an op stands in front of it, and so is not visited.
			if op.Def() == def && takes(op) && fits(op) {
				replace(op, machine, build)
			}
		})
	}).Creating(arith.Dialect, math.Dialect, scf.Dialect, vector.Dialect)
}

// FunctionsName is the name of the pass of [Functions], which may change the last bit of a result.
const FunctionsName = "expand-elementary-functions"

// Functions returns the pass that expands math ops on vectors. A scalar one is left to libm, which is as fast, unless
// its function has the like on vectors: an element must not depend on whether a vector loop or its remainder computes it.
func Functions(machine passes.Machine, _ *passes.Remarks) *passes.Pass {
	return passes.BodyPass(FunctionsName, "compute exp, log, tanh and the like on vectors, within 1 ULP", func(_ *struct{}, body *ir.Region) {
		if !body.Arena().MayHold(math.Dialect) || !body.Arena().MayHoldVectors() {
			return
		}
		type kind struct {
			def  *ir.OpDef
			elem ir.Type
		}
		var found []*ir.Op
		var onVectors []kind
		body.Walk(func(op *ir.Op) {
			if op.Def().Dialect() == math.Dialect && Expands(op, machine) && fits(op) {
				found = append(found, op)
				if k := (kind{op.Def(), op.ResultElement()}); k.elem != op.Result().Type() && !slices.Contains(onVectors, k) {
					onVectors = append(onVectors, k)
				}
			}
		})
		for _, op := range found {
			if slices.Contains(onVectors, kind{op.Def(), op.ResultElement()}) {
				replace(op, machine, calculator.function)
			}
		}
	}).Creating(arith.Dialect, math.Dialect, scf.Dialect, vector.Dialect)
}

func (c calculator) function() *ir.Value {
	x := c.op.Operand(0)
	switch f, _ := functionOf(c.op.Def()); {
	case c.op.Def() == math.PowFDef:
		return c.power(x, c.op.Operand(1))
	case f.needsFMA && !c.hasFMA:
		wide := c.widened()
		return arith.TruncF(c.b, c.t, f.formula(wide, wide.extended(x)))
	default:
		return f.formula(c, x)
	}
}
