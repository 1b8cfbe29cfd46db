package legalize

import (
	"slices"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/ints"
	"github.com/ksc/ksc/isel/simd"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// has reports whether the machine applies an op to the elements of a vector just as they are.
func (e *emitter) has(def *ir.OpDef, x value) bool {
	if !x.isVector() || x.isWide() || x.lane() != x.elem() || x.isMask() {
		return false
	}
	switch def {
	case llvm.AddDef, llvm.SubDef, llvm.AndDef, llvm.OrDef, llvm.XOrDef, llvm.FAddDef, llvm.FSubDef, llvm.FMulDef, llvm.FDivDef, llvm.SqrtDef:
		return true
	}
	return def != nil && e.vectors.Has(def, x.lane())
}

// lanewise is [emitter.emit] for vectors. The result has lanes as wide as the operands'.
func (e *emitter) lanewise(def *ir.OpDef, elem ir.Type, operands []value) value {
	x := operands[0]
	isShift := def == llvm.ShlDef || def == llvm.LShrDef || def == llvm.AShrDef
	switch {
	case e.has(def, x):
		return e.byPart(x, elem, func(t ir.Type, i int) *ir.Value {
			var buffer [3]*ir.Value
			parts := buffer[:0]
			for _, operand := range operands {
				parts = append(parts, operand.parts[i])
			}
			return e.create(def, t, parts...)
		})
	case isShift && x.width() < 32 && e.vectors.Has(def, ir.I32):
		return e.resize(e.emit(def, ir.I32, e.resize(x, 32, def == llvm.AShrDef), e.resize(operands[1], 32, unsigned)), x.width(), unsigned)
	}
	return e.fromElements(e.unroll(slices.Clone(operands), func(elements []value) value { return e.emit(def, elem, elements...) }))
}

// shiftVector is [emitter.shiftBy] for a vector whose elements fill their lanes.
func (e *emitter) shiftVector(def *ir.OpDef, x value, n int) value {
	shift := simd.ShlDef
	switch def {
	case llvm.LShrDef:
		shift = simd.LShrDef
	case llvm.AShrDef:
		shift = simd.AShrDef
	}
	inLanesOf := func(lane ir.Type) value {
		return e.byPart(x, x.elem(), func(_ ir.Type, i int) *ir.Value {
			input := e.recast(x.parts[i], lane)
			op := e.b.Create(shift, input.Type(), input)
			op.SetAttrAt(0, ir.IntegerAttrOf(ir.I64, int64(n)))
			return e.recast(op.Result(), x.lane())
		})
	}
	switch {
	case def != llvm.AShrDef && x.width() > 8, e.vectors.Has(shift, x.lane()):
		return inLanesOf(x.lane())
	case def == llvm.ShlDef:
		return e.and(inLanesOf(ir.I16), e.number(x.t, -1<<n))
	case def == llvm.LShrDef:
		return e.and(inLanesOf(ir.I16), e.number(x.t, 0xff>>n))
	case n == x.width()-1:
		return e.maskAsLanes(e.isNegative(x), x.width())
	}
	sign := e.number(x.t, 1<<(x.width()-1-n))
	return e.sub(e.xor(e.lshr(x, n), sign), sign)
}

// reduce combines the elements of a vector, in any order. The machine may have the whole reduction.
func (e *emitter) reduce(whole, step *ir.OpDef, x value) value {
	count := x.count()
	switch power := ints.FloorPowerOfTwo(count); {
	case count == 1:
		return e.element(x, 0)
	case x.isMask():
		return e.reduceMask(step, x)
	case count > power:
		return e.combine(step, e.reduce(whole, step, e.slice(x, 0, power)), e.reduce(whole, step, e.slice(x, power, count-power)))
	case count*x.width() == 8*simd.MinBytes && e.has(whole, x):
		return e.whole(e.create(whole, x.lane(), x.only()))
	case x.isWide() || count == 2:
		return e.combine(step, e.reduce(whole, step, e.slice(x, 0, count/2)), e.reduce(whole, step, e.slice(x, count/2, count/2)))
	}
	return e.reduce(whole, step, e.combine(step, e.slice(x, 0, count/2), e.slice(x, count/2, count/2)))
}

// reduceInOrder combines a scalar with each element in turn.
func (e *emitter) reduceInOrder(step *ir.OpDef, start, x value) value {
	for i := range x.count() {
		start = e.combine(step, start, e.element(x, i))
	}
	return start
}
