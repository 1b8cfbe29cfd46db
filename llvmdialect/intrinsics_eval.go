package llvm

import (
	gomath "math"
	"math/big"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/ir"
)

func integerResultOf(op *ir.Op, x *big.Int) ir.Attribute {
	t := op.ResultElement()
	if !ir.IsA[ir.IntegerType](t) {
		return nil
	}
	return ir.IntegerAttrOfInt(t, ir.IntOfBig(ir.BitWidth(t), x))
}

// reversing reverses the order of the groups of some bits.
func reversing(group int) ir.Eval {
	return func(op *ir.Op, in []ir.Attribute) ir.Attribute {
		width, x, reversed := ir.BitsOf(in[0]).Width(), ir.BitsOf(in[0]).BigUnsigned(), new(big.Int)
		if width%group != 0 {
			return nil
		}
		for i := range width {
			reversed.SetBit(reversed, i, x.Bit(width-group-i/group*group+i%group))
		}
		return integerResultOf(op, reversed)
	}
}

func funnel(isLeft bool) ir.Eval {
	return func(op *ir.Op, in []ir.Attribute) ir.Attribute {
		width, both, amount := uint(ir.BitsOf(in[0]).Width()), ir.BitsOf(in[0]).BigUnsigned(), ir.BitsOf(in[2]).BigUnsigned()
		both.Lsh(both, width).Or(both, ir.BitsOf(in[1]).BigUnsigned())
		shift := uint(amount.Mod(amount, big.NewInt(int64(width))).Uint64())
		if isLeft {
			shift = width - shift
		}
		return integerResultOf(op, both.Rsh(both, shift))
	}
}

// exactOp is arithmetic that cannot overflow. It returns nil where it is undefined.
type exactOp func(x, y *big.Int, width int) *big.Int

func exactSum(x, y *big.Int, _ int) *big.Int        { return x.Add(x, y) }
func exactDifference(x, y *big.Int, _ int) *big.Int { return x.Sub(x, y) }

func exactShift(x, y *big.Int, width int) *big.Int {
	if !y.IsUint64() || y.Uint64() >= uint64(width) {
		return nil
	}
	return x.Lsh(x, uint(y.Uint64()))
}

func saturating(exact exactOp, isSigned bool) ir.Eval {
	return func(op *ir.Op, in []ir.Attribute) ir.Attribute {
		x, y := ir.BitsOf(in[0]), ir.BitsOf(in[1])
		read, least := ir.Int.BigUnsigned, ir.IntOf(x.Width(), 0)
		if isSigned {
			read, least = ir.Int.BigSigned, ir.MinSigned(x.Width())
		}
		result := exact(read(x), read(y), x.Width())
		switch greatest := least.Not(); {
		case result == nil:
			return nil
		case result.Cmp(read(least)) < 0:
			result = read(least)
		case result.Cmp(read(greatest)) > 0:
			result = read(greatest)
		}
		return integerResultOf(op, result)
	}
}

func threeWay(compare func(x, y ir.Int) int) ir.Eval {
	return func(op *ir.Op, in []ir.Attribute) ir.Attribute {
		return integerResultOf(op, big.NewInt(int64(compare(ir.BitsOf(in[0]), ir.BitsOf(in[1])))))
	}
}

// evalMulAdd rounds twice, as the back end does.
func evalMulAdd(op *ir.Op, in []ir.Attribute) ir.Attribute {
	if product := arith.MulFDef.Eval(op, in[:2]); product != nil {
		return arith.AddFDef.Eval(op, []ir.Attribute{product, in[2]})
	}
	return nil
}

// roundingToInteger gives nothing for a number that does not fit, where LLVM allows any result.
func roundingToInteger(round func(float64) float64) ir.Eval {
	return func(op *ir.Op, in []ir.Attribute) ir.Attribute {
		if x, ok := arith.ExactFloat(in[0]); ok && ir.IsA[ir.IntegerType](op.ResultElement()) {
			return arith.FPToSIDef.Eval(op, []ir.Attribute{ir.FloatAttrOf(ir.F64, round(x))})
		}
		return nil
	}
}

// scalable returns the float that an op scales, if its result has that type, which is one that C has or promotes.
func scalable(op *ir.Op, in []ir.Attribute) (x float64, t ir.FloatType, ok bool) {
	t, _ = op.ResultElement().(ir.FloatType)
	x, ok = arith.ExactFloat(in[0])
	return x, t, ok && ir.Type(t) == in[0].(ir.FloatAttr).Type() && t.Width() >= 16
}

// evalPowI multiplies in the order of C's run-time libraries, and in f32 at least.
func evalPowI(op *ir.Op, in []ir.Attribute) ir.Attribute {
	x, t, ok := scalable(op, in)
	if !ok {
		return nil
	}
	round := func(x float64) float64 {
		if t == ir.F64 {
			return x
		}
		return float64(float32(x))
	}
	exponent := ir.BitsOf(in[1]).ResizeSigned(64)
	result := math.Power(func(x, y float64) float64 { return round(x * y) }, 1, x, exponent.Abs())
	if exponent.IsNegative() {
		result = round(1 / result)
	}
	return ir.FloatAttrOf(t, result)
}

func evalLdExp(op *ir.Op, in []ir.Attribute) ir.Attribute {
	x, t, ok := scalable(op, in)
	if !ok {
		return nil
	}
	const beyondRange = 1 << 12
	power, _ := ir.BitsOf(in[1]).BigSigned().Float64()
	return ir.FloatAttrOf(t, gomath.Ldexp(x, int(max(-beyondRange, min(power, beyondRange)))))
}

// evalIsFPClass tests a mask whose bits are the signalling and the quiet NaNs, and then all
// the other classes in rising order.
func evalIsFPClass(op *ir.Op, in []ir.Attribute) ir.Attribute {
	number := in[0].(ir.FloatAttr)
	t := number.Type().(ir.FloatType)
	if t.Width() < 16 || t.Width() > 64 || op.ResultElement() != ir.I1 {
		return nil
	}
	x, quietBit := number.Float(), number.Bits()>>(t.Precision()-2)&1
	fromZero := 2 // Zero, subnormal, normal or infinite.
	switch {
	case x == 0:
		fromZero = 0
	case gomath.IsInf(x, 0):
		fromZero = 3
	case gomath.Abs(x) < ir.FloatAttrOfBits(t, 1<<(t.Precision()-1)).Float():
		fromZero = 1
	}
	class := 6 + fromZero
	if gomath.IsNaN(x) {
		class = int(quietBit)
	} else if gomath.Signbit(x) {
		class = 5 - fromZero
	}
	return ir.BoolAttrOf(ir.BitsOf(op.AttrAt(0)).Unsigned()>>class&1 != 0)
}
