package legalize

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel/simd"
	llvm "github.com/ksc/ksc/llvmdialect"
)

func (e *emitter) halfType(t ir.Type) ir.Type { return e.vectorOf(ir.ElementOf(t), simd.Lanes(t)/2) }

// half returns the lower half of a register for 0, and the upper for 1.
func (e *emitter) half(part *ir.Value, which int) *ir.Value {
	t := e.halfType(part.Type())
	if join, ok := ir.DefinedBy[simd.JoinOp](part); ok {
		return join.Operand(which)
	} else if isUndefined(part) {
		return llvm.Poison(&e.b, t)
	} else if part.Constant() != nil {
		return e.constantPart(t, func(i int) int64 {
			bits, _ := knownLane(part, which*simd.Lanes(t)+i)
			return bits
		})
	}
	if _, ok := ir.DefinedBy[simd.SplatOp](part); ok {
		which = 0
	}
	return e.once(simd.HalfDef, part, which, func() *ir.Value { return simd.Half(&e.b, t, int64(which), part) })
}

// joined returns two registers as one of type t.
func (e *emitter) joined(t ir.Type, low, high *ir.Value) *ir.Value {
	if isUndefined(low) && isUndefined(high) {
		return llvm.Poison(&e.b, t)
	}
	if first, ok := ir.DefinedBy[simd.HalfOp](low); ok && first.Index() == 0 {
		second, ok := ir.DefinedBy[simd.HalfOp](high)
		if isUndefined(high) || ok && second.Index() == 1 && second.Input() == first.Input() {
			return first.Input()
		}
	}
	return simd.Join(&e.b, t, low, high)
}

// piece returns run i of some lanes of a register. They fill a smaller one, or the same.
func (e *emitter) piece(part *ir.Value, lanes, i int) *ir.Value {
	if simd.Lanes(part.Type()) == lanes {
		return part
	}
	return e.half(e.piece(part, 2*lanes, i/2), i%2)
}

// fromPieces builds a register from runs of some lanes, given the first lane of each.
func (e *emitter) fromPieces(t ir.Type, lanes, first int, piece func(t ir.Type, first int) *ir.Value) *ir.Value {
	if simd.Lanes(t) == lanes {
		return piece(t, first)
	}
	half := e.halfType(t)
	return e.joined(t, e.fromPieces(half, lanes, first, piece), e.fromPieces(half, lanes, first+simd.Lanes(half), piece))
}

// leastLanes returns how many lanes of a type the smallest register has.
func leastLanes(t ir.Type) int { return 8 * simd.MinBytes / widthOf(t) }

func (e *emitter) laneOf(part *ir.Value, i int) *ir.Value {
	if splat, ok := ir.DefinedBy[simd.SplatOp](part); ok {
		return splat.Input()
	}
	lanes := leastLanes(part.Type())
	part, i = e.piece(part, lanes, i/lanes), i%lanes
	for range lanes {
		with, ok := ir.DefinedBy[simd.WithLaneOp](part)
		if !ok {
			break
		} else if with.Index() == int64(i) {
			return with.Scalar()
		}
		part = with.Input()
	}
	if bits, ok := knownLane(part, i); ok {
		lane := ir.ElementOf(part.Type())
		return llvm.Constant(&e.b, ir.NumberOf(lane, ir.IntOf(ir.BitWidth(lane), bits)))
	}
	return simd.Lane(&e.b, int64(i), part)
}

func (e *emitter) withLane(part *ir.Value, i int, scalar *ir.Value) *ir.Value {
	if sizeOf(part.Type()) == simd.MinBytes {
		return simd.WithLane(&e.b, int64(i), part, scalar)
	}
	halves, lanes := [...]*ir.Value{e.half(part, 0), e.half(part, 1)}, simd.Lanes(part.Type())/2
	halves[i/lanes] = e.withLane(halves[i/lanes], i%lanes, scalar)
	return e.joined(part.Type(), halves[0], halves[1])
}

// element returns one element of a vector.
func (e *emitter) element(x value, i int) value {
	if x.isWide() {
		words := len(x.parts) / x.count()
		return value{x.elem(), x.parts[i*words:][:words]}
	}
	lanes := simd.Lanes(x.parts[0].Type())
	if x.isMask() {
		return e.resize(e.lshr(e.maskBits(x.parts[i/lanes]), i%lanes), 1, unsigned)
	}
	lane := e.whole(e.laneOf(x.parts[i/lanes], i%lanes))
	if ir.IsA[llvm.PointerType](x.elem()) {
		return e.emit(llvm.IntToPtrDef, x.elem(), lane)
	}
	return lane.as(x.elem())
}

// asLane returns a scalar as a lane holds it.
func (e *emitter) asLane(x value) *ir.Value {
	if ir.IsA[llvm.PointerType](x.t) {
		x = e.emit(llvm.PtrToIntDef, ir.I64, x)
	}
	return x.only()
}

// knownBits returns the bits of a constant scalar part.
func knownBits(part *ir.Value) (int64, bool) {
	if float, ok := part.Constant().(ir.FloatAttr); ok && float.Type() == part.Type() {
		return float.Encoding().Signed(), true
	}
	n, ok := constantOf(part)
	return n.Signed(), ok && ir.IsA[ir.IntegerType](part.Type())
}

// expandInsertElement hands its list of parts on to a like op that is its only user, so a chain takes linear time.
func (l *legalizer) expandInsertElement(op *ir.Op, operands []value) value {
	x, element, index := operands[0], operands[1], l.resize(operands[2], wordBits, unsigned)
	i, isKnown := index.known()
	if !isKnown {
		return l.withElementAt(x, index, element)
	}
	t := x.t
	if x.isMask() {
		width := l.widthOfMask(x)
		x, element = l.maskAsLanes(x, width), l.resize(element, width, signed)
	}
	if !*ir.At(&l.isUnshared, op.Operand(0).ID()) {
		x = l.concat(x.t, x)
	}
	*ir.At(&l.isUnshared, op.Result().ID()) = op.Result().OnlyUse() != nil
	l.setElement(x, int(min(i, uint64(x.count()-1))), element)
	return value{t, x.parts}
}

// setElement changes the list of parts of a vector that is not a mask.
func (e *emitter) setElement(x value, i int, element value) {
	if x.isWide() {
		copy(x.parts[i*len(element.parts):], element.parts)
		return
	}
	lanes := simd.Lanes(x.parts[0].Type())
	x.parts[i/lanes] = e.withLane(x.parts[i/lanes], i%lanes, e.asLane(element))
}

// fromElements returns the vector of some scalars.
func (e *emitter) fromElements(elements []value) value {
	elem, count := elements[0].t, len(elements)
	t := e.vectorOf(elem, count)
	if elements[0].width() > wordBits {
		return e.concat(t, elements...)
	}
	lanes, bits, isConstant := make([]*ir.Value, count), make([]int64, count), true
	for i, x := range elements {
		if elem == ir.I1 {
			x = e.resize(x, maskWidth, signed)
		}
		var known bool
		lanes[i] = e.asLane(x)
		bits[i], known = knownBits(lanes[i])
		isConstant = isConstant && known
	}
	if isConstant {
		return e.constantVector(t, func(i int) int64 { return bits[i] })
	}
	l := e.layoutOf(count, lanes[0].Type())
	return e.assemble(t, l, func(part ir.Type, i int) *ir.Value {
		return e.fromPieces(part, leastLanes(part), i*l.lanes, func(t ir.Type, first int) *ir.Value {
			piece := llvm.Poison(&e.b, t)
			for j, lane := range lanes[min(first, count):min(first+simd.Lanes(t), count)] {
				piece = simd.WithLane(&e.b, int64(j), piece, lane)
			}
			return piece
		})
	})
}

// unroll applies a function to the elements of vectors, one position after another. It
// gives it scalars as they are.
func (e *emitter) unroll(operands []value, apply func(elements []value) value) []value {
	results := make([]value, operands[slices.IndexFunc(operands, value.isVector)].count())
	for i := range results {
		elements := slices.Clone(operands)
		for j, x := range operands {
			if x.isVector() {
				elements[j] = e.element(x, i)
			}
		}
		results[i] = apply(elements)
	}
	return results
}

// splat repeats a scalar.
func (e *emitter) splat(x value, count int) value {
	t := e.vectorOf(x.t, count)
	switch bits, isKnown := knownBits(x.parts[0]); {
	case x.width() > wordBits:
		return e.concat(t, slices.Repeat([]value{x}, count)...)
	case isKnown:
		return e.number(t, bits)
	case x.t == ir.I1:
		return e.splat(e.resize(x, maskWidth, signed), count).as(t)
	}
	l := e.layoutOf(count, x.t)
	part := simd.Splat(&e.b, e.partType(l), e.asLane(x))
	return e.assemble(t, l, func(ir.Type, int) *ir.Value { return part })
}

// clamped returns an index of any type as an i64 within a vector. One outside may give any element.
func (e *emitter) clamped(index value, count int) value {
	index, last := e.resize(index, wordBits, unsigned), e.number(ir.I64, int64(count-1))
	if n, ok := index.known(); ok {
		return e.number(ir.I64, int64(min(n, uint64(count-1))))
	} else if count&(count-1) == 0 {
		return e.and(index, last)
	}
	return e.extreme(arith.IntULT, index, last)
}

// elementAt is element for an index that may be known only at run time.
func (e *emitter) elementAt(x, index value) value {
	index = e.clamped(index, x.count())
	if i, ok := index.known(); ok {
		return e.element(x, int(i))
	} else if x.isMask() && x.count() <= wordBits {
		return e.resize(e.shift(llvm.LShrDef, e.words(x)[0], index), 1, unsigned)
	} else if x.isMask() {
		return e.resize(e.elementAt(e.maskAsLanes(x, e.widthOfMask(x)), index), 1, unsigned)
	}
	size := widthOf(x.parts[0].Type()) / 8
	if !x.isWide() {
		size = sizeOf(x.parts[0].Type())
	}
	slot := e.slotFor(llvm.ArrayOf(int64(size*len(x.parts)/8), ir.I64))
	for i, part := range x.parts {
		llvm.Store(&e.b, part, e.displaced(slot, int64(i*size)))
	}
	stored := x.elem()
	if ir.IsA[ir.IntegerType](stored) {
		stored = integer(container(x.width()))
	}
	address := llvm.ElementAddress(&e.b, stored, slot, index.only())
	return e.load(stored, address, nil).as(x.elem())
}

// withElementAt returns a vector with the element at such an index replaced.
func (e *emitter) withElementAt(x, index, element value) value {
	width := min(container(x.width()), wordBits)
	if width < maskWidth && x.count() > 1<<width || x.isMask() {
		width = maskWidth
	}
	wanted := e.splat(e.resize(index, width, unsigned), x.count())
	return e.choose(e.compare(arith.IntEQ, e.steps(wanted.t), wanted), e.splat(element, x.count()), x)
}
