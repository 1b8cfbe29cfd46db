package threads

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
)

// A calculator builds arithmetic on i64, and folds it as it goes.
type calculator struct {
	ir.Builder
	made []*ir.Op
}

func calculatorBefore(op *ir.Op) *calculator {
	c := new(calculator)
	c.OnCreate = func(op *ir.Op) { c.made = append(c.made, op) }
	c.Before(op)
	return c
}

// sweep erases what has been computed for nothing, but for one value, which may be nil.
func (c *calculator) sweep(wanted *ir.Value) {
	for _, op := range slices.Backward(c.made) {
		if op.Result() != wanted && op.Result() != nil && op.IsMemoryEffectFree() && !op.IsUsed() {
			op.Erase()
		}
	}
}

func (c *calculator) word(n int64) *ir.Value { return arith.IntConstant(&c.Builder, ir.I64, n) }

func (c *calculator) apply(def *ir.OpDef, x, y *ir.Value) *ir.Value {
	return c.folded(c.Create(def, x.Type(), x, y).Result())
}

func (c *calculator) folded(v *ir.Value) *ir.Value {
	folded := ir.Fold(v.Op())
	if constant, ok := folded.Constant.(ir.IntegerAttr); ok {
		return arith.Constant(&c.Builder, constant)
	} else if folded.Value != nil {
		return folded.Value
	}
	return v
}

// convert returns an integer or an index as one of another type.
func (c *calculator) convert(v *ir.Value, t ir.Type, isUnsigned bool) *ir.Value {
	def := arith.ExtSIDef
	switch hasIndex := v.Type() == ir.Index || t == ir.Index; {
	case v.Type() == t:
		return v
	case hasIndex:
		def = arith.IndexCastDef
	case ir.BitWidth(t) < ir.BitWidth(v.Type()):
		def = arith.TruncIDef
	case isUnsigned:
		def = arith.ExtUIDef
	}
	return c.folded(c.Create(def, t, v).Result())
}

// tripsOf returns how many values a counter takes. It cannot fault, even on a step that no loop may have.
func (c *calculator) tripsOf(r scf.Range, isUnsigned bool) *ir.Value {
	lower, upper, step := c.convert(r.Lower, ir.I64, isUnsigned), c.convert(r.Upper, ir.I64, isUnsigned), c.convert(r.Step, ir.I64, isUnsigned)
	greater := arith.MaxSIDef
	if isUnsigned {
		greater = arith.MaxUIDef
	}
	length, one := c.apply(arith.SubIDef, c.apply(greater, upper, lower), lower), c.word(1)
	step = c.apply(arith.MaxUIDef, step, one)
	if n, ok := step.IntConstant(); ok && n.IsOne() {
		return length
	}
	return c.apply(arith.CeilDivUIDef, length, step)
}
