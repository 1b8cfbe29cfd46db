package vector

import (
	"math"
	"reflect"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
)

// Kind is how a reduction, a scan or a product combines two numbers.
type Kind uint32

// The kinds. The first two apply to any number.
const (
	Add Kind = iota
	Mul
	MinUI
	MinSI
	MinNumF
	MaxUI
	MaxSI
	MaxNumF
	And
	Or
	Xor
	MinimumF
	MaximumF
)

var kinds = &ir.Enum{Go: reflect.TypeFor[Kind](), Mnemonic: "vector.kind", Cases: []string{
	"add", "mul", "minui", "minsi", "minnumf", "maxui", "maxsi", "maxnumf", "and", "or", "xor", "minimumf", "maximumf",
}}

func (k Kind) String() string { return kinds.Cases[k] }

// Def returns the op of the arith dialect that combines two numbers of a type, or nil if the kind does not apply to it.
func (k Kind) Def(elem ir.Type) *ir.OpDef {
	switch {
	case ir.IsA[ir.FloatType](elem):
		return [MaximumF + 1]*ir.OpDef{
			Add: arith.AddFDef, Mul: arith.MulFDef,
			MinNumF: arith.MinNumFDef, MaxNumF: arith.MaxNumFDef, MinimumF: arith.MinimumFDef, MaximumF: arith.MaximumFDef,
		}[k]
	case ir.IsNumber(elem):
		return [MaximumF + 1]*ir.OpDef{
			Add: arith.AddIDef, Mul: arith.MulIDef, And: arith.AndIDef, Or: arith.OrIDef, Xor: arith.XOrIDef,
			MinUI: arith.MinUIDef, MinSI: arith.MinSIDef, MaxUI: arith.MaxUIDef, MaxSI: arith.MaxSIDef,
		}[k]
	}
	return nil
}

// Combine makes the op of the arith dialect that combines two numbers, or two vectors of them.
func Combine(b *ir.Builder, kind Kind, x, y *ir.Value) *ir.Value {
	return b.Create(kind.Def(ir.ElementOf(x.Type())), x.Type(), x, y).Result()
}

// Neutral returns the number that leaves any other as it is when they are combined. For a sum of floats that is -0.
func (k Kind) Neutral(elem ir.Type) ir.TypedAttr {
	if float, ok := elem.(ir.FloatType); ok {
		return ir.FloatAttrOf(float, [MaximumF + 1]float64{
			Add: math.Copysign(0, -1), Mul: 1, MinNumF: math.NaN(), MaxNumF: math.NaN(), MinimumF: math.Inf(1), MaximumF: math.Inf(-1),
		}[k])
	}
	least := ir.MinSigned(ir.IntegerWidth(elem))
	switch k {
	case Mul:
		return ir.IntegerAttrOf(elem, 1)
	case MinUI, And:
		return ir.IntegerAttrOf(elem, -1)
	case MinSI:
		return ir.IntegerAttrOfInt(elem, least.Not())
	case MaxSI:
		return ir.IntegerAttrOfInt(elem, least)
	}
	return ir.ZeroOf(elem)
}

// Start returns what a reduction with no accumulator starts from. It is [Kind.Neutral], except that a sum starts from +0.
func (k Kind) Start(elem ir.Type) ir.TypedAttr {
	if k == Add {
		return ir.ZeroOf(elem)
	}
	return k.Neutral(elem)
}
