package legalize

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel/simd"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// A derivation says what a vector was made from, for an op that can do better with that.
type derivation struct {
	result, source value
	// For addresses, the source is indices, each of so many bytes from a base.
	base   *ir.Value
	stride int64
}

func (e *emitter) derive(d derivation) {
	if e.derivations == nil {
		e.derivations = map[*ir.Value]derivation{}
	}
	e.derivations[d.result.parts[0]] = d
}

func (e *emitter) derivationOf(x value) (derivation, bool) {
	d := e.derivations[x.parts[0]]
	return d, d.result.t == x.t && slices.Equal(d.result.parts, x.parts)
}

// original returns a mask as it was before [emitter.suited] converted it, or integers before they were extended from i32.
func (e *emitter) original(mask value) value {
	if d, ok := e.derivationOf(mask); ok {
		return d.source
	}
	return mask
}

// canonical returns a value with the parts that its type alone calls for.
func (e *emitter) canonical(x value) value {
	if !x.isMask() {
		return x
	}
	return e.suited(x, maskWidth)
}

// suited is maskFor, but remembers the mask that it was given.
func (e *emitter) suited(x value, width int) value {
	y := e.maskFor(x, width)
	if y.parts[0] != x.parts[0] && y.parts[0].Type() != x.parts[0].Type() {
		e.derive(derivation{result: y, source: e.original(x)})
	}
	return y
}

// widthOfMask returns the width of the lanes that some masks suit, leaving aside constants: that
// of their originals if those agree, and else that of the first as it is now.
func (e *emitter) widthOfMask(masks ...value) int {
	first := masks[max(0, slices.IndexFunc(masks, func(x value) bool { return !x.isConstant() }))]
	mask := e.original(first)
	if slices.ContainsFunc(masks, func(x value) bool { return !x.isConstant() && e.original(x).parts[0].Type() != mask.parts[0].Type() }) {
		mask = first
	}
	if mask.lane() != ir.I1 {
		return ir.BitWidth(mask.lane())
	}
	widths := []int{maskWidth, 64, 16, 8}
	return widths[slices.IndexFunc(widths, func(width int) bool {
		return e.maskLayout(mask.count(), width).lanes == simd.Lanes(mask.parts[0].Type())
	})]
}

// maskFor returns a mask with a part for each register of a vector whose lanes have some width.
func (e *emitter) maskFor(mask value, width int) value {
	l := e.maskLayout(mask.count(), width)
	if wanted := e.partType(l); mask.parts[0].Type() == wanted {
		return mask
	} else if mask = e.original(mask); mask.parts[0].Type() == wanted {
		return mask
	}
	switch {
	case mask.isConstant():
		return e.constantAs(mask.t, l, mask.knownAt)
	case l.lane != ir.I1:
		return e.maskAsLanes(mask, width).as(mask.t)
	case mask.lane() != ir.I1:
		return e.maskFor(e.isNegative(mask.as(mask.lane())), width)
	}
	held := simd.Lanes(mask.parts[0].Type())
	if min(held, l.lanes) < 8 {
		return e.maskOfWords(mask.t, l, e.words(mask))
	}
	return e.assemble(mask.t, l, func(t ir.Type, i int) *ir.Value {
		return e.fromPieces(t, min(held, l.lanes), i*l.lanes, func(t ir.Type, first int) *ir.Value {
			return e.piece(mask.parts[min(first/held, len(mask.parts)-1)], simd.Lanes(t), first%held/simd.Lanes(t))
		})
	})
}

// maskAsLanes returns a mask as integers that are all ones or all zeros.
func (e *emitter) maskAsLanes(mask value, width int) value {
	if t := ir.WithElement(mask.t, integer(width)); mask.lane() == integer(width) {
		return value{t, mask.parts}
	} else if mask = e.original(mask); mask.isConstant() {
		return e.constantVector(t, mask.knownAt)
	} else if mask.lane() == ir.I1 {
		return e.choose(mask, e.number(t, -1), e.number(t, 0))
	}
	return e.resize(mask.as(mask.lane()), width, signed)
}

// maskBits returns an i64 with a bit for each lane of a part of a mask. The others are undefined.
func (e *emitter) maskBits(part *ir.Value) value {
	if _, ok := knownLane(part, 0); ok {
		var bits int64
		for i := range simd.Lanes(part.Type()) {
			lane, _ := knownLane(part, i)
			bits |= lane & 1 << i
		}
		return e.number(ir.I64, bits)
	}
	return e.whole(e.once(simd.MaskBitsDef, part, 0, func() *ir.Value {
		if e.vectors.MaskRegisters && !simd.IsMaskRegister(part.Type()) {
			part = e.isNegative(e.whole(part)).only()
		}
		return simd.MaskBits(&e.b, part)
	}))
}

// maskOfWords is the opposite of [emitter.words] for a mask.
func (e *emitter) maskOfWords(t ir.Type, l layout, words []value) value {
	return e.assemble(t, l, func(part ir.Type, i int) *ir.Value {
		bits := e.lshr(words[i*l.lanes/wordBits], i*l.lanes%wordBits)
		if l.lane == ir.I1 {
			return simd.MaskOf(&e.b, part, bits.only())
		}
		own := e.constantVector(part, func(j int) int64 { return 1 << j })
		return e.compare(arith.IntEQ, e.and(e.splat(e.resize(bits, maskWidth, unsigned), l.lanes), own), own).only()
	})
}

// wrappingMasks is [emitter.wrapping] for masks.
func (e *emitter) wrappingMasks(def *ir.OpDef, x, y value) value {
	switch def {
	case llvm.AddDef, llvm.SubDef:
		def = llvm.XOrDef
	case llvm.MulDef:
		def = llvm.AndDef
	}
	if x.isConstant() {
		x, y = y, x
	}
	if all, ok := y.knownSplat(); ok && def != llvm.XOrDef && !all.IsZero() {
		if def == llvm.AndDef {
			return x
		}
		return y
	}
	width := e.widthOfMask(x, y)
	x, y = e.maskFor(x, width), e.maskFor(y, width)
	return e.assemble(x.t, e.maskLayout(x.count(), width), func(t ir.Type, i int) *ir.Value {
		return e.b.Create(def, t, x.parts[i], y.parts[i]).Result()
	})
}

func (e *emitter) not(x value) value { return e.xor(x, e.number(x.t, -1)) }

// compareParts compares the registers of two vectors, in a way that the machine can.
func (e *emitter) compareParts(create func(*ir.Builder, ir.Type, int64, *ir.Value, *ir.Value) *ir.Value, predicate int64, x, y value) value {
	return e.assemble(e.vectorOf(ir.I1, x.count()), e.maskLayout(x.count(), x.width()), func(t ir.Type, i int) *ir.Value {
		return create(&e.b, t, predicate, x.parts[i], y.parts[i])
	})
}

func (e *emitter) compareVectors(p arith.IntPredicate, x, y value) value {
	switch known := e.vectors.IntPredicates; {
	case x.isMask():
		return e.compareVectors(p, e.maskAsLanes(x, e.widthOfMask(x, y)), e.maskAsLanes(y, e.widthOfMask(x, y)))
	case x.isConstant() && y.isConstant():
		return e.constantVector(e.vectorOf(ir.I1, x.count()), func(i int) int64 {
			if p.Holds(ir.IntOf(x.width(), x.knownAt(i)), ir.IntOf(x.width(), y.knownAt(i))) {
				return 1
			}
			return 0
		})
	case slices.Contains(known, p):
		return e.compareParts(simd.ICmp, int64(p), x, y)
	case slices.Contains(known, p.Swapped()):
		return e.compareParts(simd.ICmp, int64(p.Swapped()), y, x)
	case slices.Contains(known, p.Negated()), slices.Contains(known, p.Negated().Swapped()):
		return e.not(e.compareVectors(p.Negated(), x, y))
	}
	x, y = x.as(x.lane()), y.as(y.lane())
	return e.compareVectors(p+arith.IntSLT-arith.IntULT, e.flipSign(x), e.flipSign(y))
}

func (e *emitter) compareFloatVectors(p arith.FloatPredicate, x, y value) value {
	switch known := e.vectors.FloatPredicates; {
	case p == arith.FloatFalse:
		return e.number(e.vectorOf(ir.I1, x.count()), 0)
	case slices.Contains(known, p):
		return e.compareParts(simd.FCmp, int64(p), x, y)
	case slices.Contains(known, p.Swapped()):
		return e.compareParts(simd.FCmp, int64(p.Swapped()), y, x)
	case p == arith.FloatONE:
		return e.or(e.compareFloatVectors(arith.FloatOLT, x, y), e.compareFloatVectors(arith.FloatOGT, x, y))
	case p == arith.FloatORD:
		return e.and(e.compareFloatVectors(arith.FloatOEQ, x, x), e.compareFloatVectors(arith.FloatOEQ, y, y))
	}
	return e.not(e.compareFloatVectors(p.Negated(), x, y))
}

// blend is [emitter.choose] with a mask.
func (e *emitter) blend(mask, yes, no value) value {
	switch all, isUniform := mask.knownSplat(); {
	case isUniform && all.IsZero():
		return no
	case isUniform:
		return yes
	case yes.isMask():
		if none, ok := no.knownSplat(); ok && none.IsZero() {
			return e.and(mask, yes)
		}
		return e.or(e.and(mask, yes), e.and(e.not(mask), no))
	case yes.isWide():
		return e.fromElements(e.unroll([]value{mask, yes, no}, func(x []value) value { return e.choose(x[0], x[1], x[2]) }))
	}
	mask = e.maskFor(mask, ir.BitWidth(yes.lane()))
	return e.byPart(yes, yes.elem(), func(_ ir.Type, i int) *ir.Value {
		if xor, ok := ir.DefinedBy[llvm.XOrOp](mask.parts[i]); ok {
			if ones, ok := e.whole(xor.RHS()).knownSplat(); ok && ones.Signed() == -1 {
				return simd.Blend(&e.b, xor.LHS(), no.parts[i], yes.parts[i])
			}
		}
		return simd.Blend(&e.b, mask.parts[i], yes.parts[i], no.parts[i])
	})
}

// chooseRegister picks one of two registers or mask registers by a scalar.
func (e *emitter) chooseRegister(condition value, yes, no *ir.Value) *ir.Value {
	t := yes.Type()
	width := widthOf(t)
	if simd.IsMaskRegister(t) {
		return simd.MaskOf(&e.b, t, e.choose(condition, e.maskBits(yes), e.maskBits(no)).only())
	}
	mask := e.once(simd.BlendDef, condition.only(), simd.Lanes(t)*wordBits+width, func() *ir.Value {
		if e.vectors.MaskRegisters {
			return simd.MaskOf(&e.b, e.vectorOf(ir.I1, simd.Lanes(t)), e.resize(condition, wordBits, signed).only())
		}
		return e.splat(e.resize(condition, width, signed), simd.Lanes(t)).only()
	})
	return simd.Blend(&e.b, mask, yes, no)
}
