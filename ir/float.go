package ir

import (
	"math"
	"math/big"
)

// FloatType is a binary floating-point type.
type FloatType uint8

// The floating-point types.
const (
	F32 FloatType = iota + 1
	F64
	F16
	BF16
	TF32
	F80
	F128
	F8E5M2
	F8E4M3
	F8E3M4
	F8E4M3FN
	F8E5M2FNUZ
	F8E4M3FNUZ
	F8E4M3B11FNUZ
	F8E8M0FNU
	F6E2M3FN
	F6E3M2FN
	F4E2M1FN
)

// floatFormat is an encoding: from the top, any sign, the exponent and the fraction.
type floatFormat struct {
	name                      string
	width, exponent, fraction int // In bits. The fraction of f80 includes its leading one.
	bias                      int
	specials                  floatSpecials
}

// floatSpecials says which encodings are not finite numbers.
type floatSpecials uint8

const (
	ieeeSpecials   floatSpecials = iota // The highest exponent is for infinities and NaNs.
	nanIsAllOnes                        // There is no infinity.
	nanIsMinusZero                      // There is no infinity, and one zero.
	allValuesFinite
)

var floatFormats = [...]floatFormat{
	F32:           {"f32", 32, 8, 23, 127, ieeeSpecials},
	F64:           {"f64", 64, 11, 52, 1023, ieeeSpecials},
	F16:           {"f16", 16, 5, 10, 15, ieeeSpecials},
	BF16:          {"bf16", 16, 8, 7, 127, ieeeSpecials},
	TF32:          {"tf32", 19, 8, 10, 127, ieeeSpecials},
	F80:           {"f80", 80, 15, 64, 16383, ieeeSpecials},
	F128:          {"f128", 128, 15, 112, 16383, ieeeSpecials},
	F8E5M2:        {"f8E5M2", 8, 5, 2, 15, ieeeSpecials},
	F8E4M3:        {"f8E4M3", 8, 4, 3, 7, ieeeSpecials},
	F8E3M4:        {"f8E3M4", 8, 3, 4, 3, ieeeSpecials},
	F8E4M3FN:      {"f8E4M3FN", 8, 4, 3, 7, nanIsAllOnes},
	F8E5M2FNUZ:    {"f8E5M2FNUZ", 8, 5, 2, 16, nanIsMinusZero},
	F8E4M3FNUZ:    {"f8E4M3FNUZ", 8, 4, 3, 8, nanIsMinusZero},
	F8E4M3B11FNUZ: {"f8E4M3B11FNUZ", 8, 4, 3, 11, nanIsMinusZero},
	F8E8M0FNU:     {"f8E8M0FNU", 8, 8, 0, 127, nanIsAllOnes},
	F6E2M3FN:      {"f6E2M3FN", 6, 2, 3, 1, allValuesFinite},
	F6E3M2FN:      {"f6E3M2FN", 6, 3, 2, 3, allValuesFinite},
	F4E2M1FN:      {"f4E2M1FN", 4, 2, 1, 1, allValuesFinite},
}

// Width returns the type's width in bits.
func (t FloatType) Width() int { return floatFormats[t].width }

// Precision returns how many significant bits a normal number has.
func (t FloatType) Precision() int {
	if t == F80 {
		return 64
	}
	return floatFormats[t].fraction + 1
}

// leastExponent returns the biased exponent of the least normal number.
func (t FloatType) leastExponent() int {
	if t == F8E8M0FNU { // It has neither zero nor subnormals.
		return 0
	}
	return 1
}

// FloatAttr is a floating-point number. It is held as bits, so that 0.0 and -0.0
// differ and a NaN equals itself.
type FloatAttr struct {
	typ  FloatType
	bits uint64
	high uint64 // Of a type wider than 64 bits.
}

// FloatAttrOf returns value, rounded to the nearest number of type t, ties to even.
func FloatAttrOf(t FloatType, value float64) FloatAttr {
	switch t {
	case F32:
		return FloatAttrOfBits(t, uint64(math.Float32bits(float32(value))))
	case F64:
		return FloatAttrOfBits(t, math.Float64bits(value))
	}
	return FloatAttrOf(F64, value).Convert(t)
}

// FloatAttrOfBits returns the number of type t that has the given encoding.
func FloatAttrOfBits(t FloatType, bits uint64) FloatAttr { return FloatAttr{typ: t, bits: bits} }

// FloatAttrOfEncoding is [FloatAttrOfBits] for a type of any width.
func FloatAttrOfEncoding(t FloatType, encoding Int) FloatAttr {
	a := FloatAttrOfBits(t, encoding.bits)
	if encoding.hasHighBits() {
		high, _ := encoding.ShrUnsigned(encoding.with(64))
		a.high = high.bits
	}
	return a
}

// Type returns the number's type.
func (a FloatAttr) Type() Type { return a.typ }

// Bits returns the lowest 64 bits of the number's encoding in its own type.
func (a FloatAttr) Bits() uint64 { return a.bits }

// Encoding returns the number's whole encoding.
func (a FloatAttr) Encoding() Int {
	x := UintOf(a.typ.Width(), a.bits)
	if a.high != 0 {
		high, _ := x.with(a.high).Shl(x.with(64))
		x = x.Or(high)
	}
	return x
}

// Float returns the number, which is exact unless its type is wider than f64.
func (a FloatAttr) Float() float64 {
	if a.typ == F32 {
		return float64(math.Float32frombits(uint32(a.bits)))
	}
	return math.Float64frombits(a.Convert(F64).bits)
}

// Convert returns the nearest number of type t, ties to even. What is too large becomes
// an infinity; failing that a NaN, and failing that the largest number.
func (a FloatAttr) Convert(t FloatType) FloatAttr {
	if t == a.typ {
		return a
	}
	return t.encode(a.decode())
}

// SignedToFloat returns the number of type t that is nearest to a signed x.
func (x Int) SignedToFloat(t FloatType) FloatAttr {
	if !x.isWide() && t == F64 {
		return FloatAttrOf(t, float64(x.Signed()))
	}
	return t.encode(exactFloat{isNegative: x.IsNegative(), mantissa: x.Abs().BigUnsigned()})
}

// UnsignedToFloat returns the number of type t that is nearest to an unsigned x.
func (x Int) UnsignedToFloat(t FloatType) FloatAttr {
	return t.encode(exactFloat{mantissa: x.BigUnsigned()})
}

// ToSigned rounds toward zero. It is undefined unless the result fits the width as a signed number.
func (a FloatAttr) ToSigned(width int) (x Int, defined bool) { return a.toInt(width, Int.BigSigned) }

// ToUnsigned rounds toward zero. It is undefined unless the result fits the width as an unsigned number.
func (a FloatAttr) ToUnsigned(width int) (x Int, defined bool) {
	return a.toInt(width, Int.BigUnsigned)
}

func (a FloatAttr) toInt(width int, read func(Int) *big.Int) (Int, bool) {
	e := a.decode()
	if e.mantissa == nil {
		return IntOf(width, 0), false
	}
	whole := shifted(e.mantissa, e.exponent)
	if e.isNegative {
		whole.Neg(whole)
	}
	x := IntOfBig(width, whole)
	return x, read(x).Cmp(whole) == 0
}

// exactFloat is mantissa times two to the power of exponent. An infinity or NaN has no mantissa.
type exactFloat struct {
	isNegative, isNaN bool
	mantissa          *big.Int
	exponent          int
}

// shifted returns x shifted left, or right for a negative count.
func shifted(x *big.Int, count int) *big.Int {
	if count < 0 {
		return new(big.Int).Rsh(x, uint(-count))
	}
	return new(big.Int).Lsh(x, uint(count))
}

func (a FloatAttr) decode() exactFloat {
	t, f, encoding := a.typ, &floatFormats[a.typ], a.Encoding()
	top := int(shifted(encoding.BigUnsigned(), -f.fraction).Int64())
	exponent, fraction := top&(1<<f.exponent-1), encoding.ResizeUnsigned(f.fraction)
	e := exactFloat{isNegative: top>>f.exponent != 0}
	switch isHighest := exponent == 1<<f.exponent-1; {
	case t == F80 && exponent != 0 && !fraction.IsNegative(),
		f.specials == nanIsAllOnes && isHighest && fraction.IsAllOnes(),
		f.specials == nanIsMinusZero && encoding.IsMinSigned():
		e.isNaN = true
	case f.specials == ieeeSpecials && isHighest:
		e.isNaN = !fraction.ResizeUnsigned(t.Precision() - 1).IsZero()
	default:
		e.mantissa = fraction.BigUnsigned()
		if exponent >= t.leastExponent() {
			e.mantissa.SetBit(e.mantissa, t.Precision()-1, 1)
		}
		e.exponent = max(exponent, t.leastExponent()) - f.bias - (t.Precision() - 1)
	}
	return e
}

func (t FloatType) encode(e exactFloat) FloatAttr {
	f, precision := &floatFormats[t], t.Precision()
	if e.mantissa == nil {
		return t.notFinite(e)
	}
	exponent := t.leastExponent()
	if e.mantissa.Sign() != 0 {
		exponent = max(exponent, e.exponent+e.mantissa.BitLen()-1+f.bias)
	}
	dropped := exponent - f.bias - (precision - 1) - e.exponent
	mantissa := shifted(e.mantissa, -dropped)
	if dropped > 0 && e.mantissa.Bit(dropped-1) == 1 && (mantissa.Bit(0) == 1 || int(e.mantissa.TrailingZeroBits()) < dropped-1) {
		mantissa.Add(mantissa, big.NewInt(1))
	}
	if length := mantissa.BitLen(); length > precision {
		mantissa, exponent = mantissa.Rsh(mantissa, 1), exponent+1
	} else if length < precision {
		exponent = 0
	}
	fraction, highest := IntOfBig(f.fraction, mantissa), 1<<f.exponent-1
	if exponent > highest || exponent == highest && (f.specials == ieeeSpecials || f.specials == nanIsAllOnes && fraction.IsAllOnes()) {
		return t.notFinite(e)
	}
	return t.pack(e.isNegative && (f.specials != nanIsMinusZero || mantissa.Sign() != 0), exponent, fraction)
}

// notFinite returns what stands for a NaN, an infinity or a number that is too large.
func (t FloatType) notFinite(e exactFloat) FloatAttr {
	f := &floatFormats[t]
	fraction := IntOf(f.fraction, -1)
	switch f.specials {
	case nanIsMinusZero:
		return t.pack(true, 0, fraction.Not())
	case ieeeSpecials:
		top := int64(2) // The leading one, which only f80 keeps, and then the quiet bit.
		if e.isNaN {
			top = 3
		}
		fraction = IntOfBig(f.fraction, shifted(big.NewInt(top), t.Precision()-2))
	}
	return t.pack(e.isNegative, 1<<f.exponent-1, fraction)
}

func (t FloatType) pack(isNegative bool, exponent int, fraction Int) FloatAttr {
	f := &floatFormats[t]
	if isNegative {
		exponent |= 1 << f.exponent
	}
	encoding := shifted(big.NewInt(int64(exponent)), f.fraction)
	return FloatAttrOfEncoding(t, IntOfBig(f.width, encoding.Or(encoding, fraction.BigUnsigned())))
}

// nearest returns the number of type t that is nearest to a short decimal literal with no sign.
func (t FloatType) nearest(literal string, isNegative bool) FloatAttr {
	x, _ := new(big.Rat).SetString(literal)
	scale := max(0, t.Precision()+3+x.Denom().BitLen()-x.Num().BitLen())
	mantissa, rest := new(big.Int).QuoRem(shifted(x.Num(), scale), x.Denom(), new(big.Int))
	if rest.Sign() != 0 {
		mantissa.SetBit(mantissa, 0, 1) // Below the bits that are kept, so that this is no tie.
	}
	return t.encode(exactFloat{isNegative: isNegative, mantissa: mantissa, exponent: -scale})
}
