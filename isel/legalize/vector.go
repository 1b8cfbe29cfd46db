package legalize

import (
	"cmp"
	"slices"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/ints"
	"github.com/ksc/ksc/ir/lists"
	"github.com/ksc/ksc/isel/simd"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// A layout is how a vector is held: in the fewest and smallest registers of one type that take it.
// The lanes past its end are undefined.
type layout struct {
	lane         ir.Type
	lanes, parts int // Lanes in each part.
}

// maskWidth is the width of the lanes that a mask suits where its maker cannot be seen: in an
// aggregate, or as a function's argument. Elsewhere [maskWidths] chooses, and its parts tell the choice.
const maskWidth = 32

func (tg *target) layoutOf(count int, elem ir.Type) layout {
	if elem == ir.I1 {
		return tg.maskLayout(count, maskWidth)
	}
	lane, words := partsOf(elem)
	if ir.IsA[llvm.PointerType](elem) {
		lane = ir.I64
	} else if words > 1 {
		return layout{lane, 0, count * words}
	}
	size := ir.BitWidth(lane) / 8
	lanes := min(max(ints.CeilPowerOfTwo(count*size), simd.MinBytes), tg.vectors.Bytes) / size
	return layout{lane, lanes, ints.CeilDiv(count, lanes)}
}

func (tg *target) maskLayout(count, width int) layout {
	l := tg.layoutOf(count, integer(width))
	if tg.vectors.MaskRegisters {
		l.lane = ir.I1
	}
	return l
}

func isVector(t ir.Type) bool { return ir.IsA[ir.VectorType](t) }

func (x value) isVector() bool { return isVector(x.t) }
func (x value) elem() ir.Type  { return ir.ElementOf(x.t) }
func (x value) count() int     { return simd.Lanes(x.t) }
func (x value) isMask() bool   { return simd.IsMaskRegister(x.t) }

// lane returns the type of the lanes of a vector's registers.
func (x value) lane() ir.Type { return ir.ElementOf(x.parts[0].Type()) }

// isWide reports whether the elements of a vector are too wide for lanes. It is then their parts in a row.
func (x value) isWide() bool { return x.width() > wordBits }

// isPlain reports whether a type is a vector whose registers are just as it is in memory.
func isPlain(t ir.Type) bool {
	width := widthOf(t)
	return isVector(t) && width >= 8 && width <= wordBits && width == container(width)
}

type vectorKey struct {
	elem  ir.Type
	count int
}

// vectorOf is [ir.VectorOf] without its lock.
func (tg *target) vectorOf(elem ir.Type, count int) ir.Type {
	t := tg.types[vectorKey{elem, count}]
	if t == nil {
		if tg.types == nil {
			tg.types = map[vectorKey]ir.Type{}
		}
		t = ir.VectorOf(elem, int64(count))
		tg.types[vectorKey{elem, count}] = t
	}
	return t
}

func (tg *target) partType(l layout) ir.Type {
	if l.lanes == 0 {
		return l.lane
	}
	return tg.vectorOf(l.lane, l.lanes)
}

func sizeOf(register ir.Type) int { return simd.Lanes(register) * widthOf(register) / 8 }

// registerOf returns the type of a register of some bytes.
func (tg *target) registerOf(lane ir.Type, size int) ir.Type {
	return tg.vectorOf(lane, 8*size/ir.BitWidth(lane))
}

// assemble returns a vector from a function that makes each of its registers.
func (e *emitter) assemble(t ir.Type, l layout, part func(t ir.Type, i int) *ir.Value) value {
	x, partType := e.blank(t, l.parts), e.partType(l)
	for i := range x.parts {
		x.parts[i] = part(partType, i)
	}
	return x
}

// byPart is assemble for a vector that has as many elements as another.
func (e *emitter) byPart(like value, elem ir.Type, part func(t ir.Type, i int) *ir.Value) value {
	return e.assemble(e.vectorOf(elem, like.count()), e.layoutOf(like.count(), elem), part)
}

// recast reads a register as other lanes.
func (e *emitter) recast(part *ir.Value, lane ir.Type) *ir.Value {
	if ir.ElementOf(part.Type()) == lane {
		return part
	}
	if cast, ok := ir.DefinedBy[llvm.BitcastOp](part); ok {
		return e.recast(cast.Operand(0), lane)
	}
	t := e.registerOf(lane, sizeOf(part.Type()))
	if isUndefined(part) {
		return llvm.Poison(&e.b, t)
	}
	if dense, ok := part.Constant().(ir.DenseAttr); ok && widthOf(t) == widthOf(part.Type()) {
		return llvm.Constant(&e.b, ir.DenseOfBytes(t.(ir.VectorType), dense.Bytes()))
	}
	return llvm.Bitcast(&e.b, t, part)
}

func isUndefined(part *ir.Value) bool { return part.Op() != nil && part.Op().Def() == llvm.PoisonDef }

func (x value) isUndefined() bool {
	return lists.All(x.parts, isUndefined)
}

// undefined returns a value whose vectors may hold anything.
func (e *emitter) undefined(t ir.Type) value {
	return e.generate(t, func(part ir.Type) *ir.Value {
		if isVector(part) && !simd.IsMaskRegister(part) {
			return llvm.Poison(&e.b, part)
		}
		return e.zeroPart(part)
	})
}

// constantPart returns a register with the low bits of some numbers.
func (e *emitter) constantPart(t ir.Type, lane func(i int) int64) *ir.Value {
	var buffer [64]byte
	data, width := buffer[:0], widthOf(t)
	for i := range simd.Lanes(t) {
		data = ir.IntOf(width, lane(i)).AppendBytes(data)
	}
	return llvm.Constant(&e.b, ir.DenseOfBytes(t.(ir.VectorType), string(data)))
}

// constantAs returns a vector of some bits. Its last element is repeated, so that a splat stays one.
func (e *emitter) constantAs(t ir.Type, l layout, element func(i int) int64) value {
	last, isMask := simd.Lanes(t)-1, simd.IsMaskRegister(t)
	return e.assemble(t, l, func(part ir.Type, i int) *ir.Value {
		return e.constantPart(part, func(j int) int64 {
			bits := element(min(i*l.lanes+j, last))
			if isMask {
				return -(bits & 1)
			}
			return bits
		})
	})
}

func (e *emitter) constantVector(t ir.Type, element func(i int) int64) value {
	return e.constantAs(t, e.layoutOf(simd.Lanes(t), ir.ElementOf(t)), element)
}

// steps returns the integers from zero.
func (e *emitter) steps(t ir.Type) value {
	return e.constantVector(t, func(i int) int64 { return int64(i) })
}

// knownLane returns the bits of a lane of a constant register, with their sign.
func knownLane(part *ir.Value, i int) (bits int64, ok bool) {
	dense, ok := part.Constant().(ir.DenseAttr)
	if !ok {
		return 0, isUndefined(part)
	}
	width, data := widthOf(part.Type()), dense.Bytes()
	return ir.IntOfBytes(width, data[i*((width+7)/8)%len(data):]).Signed(), true
}

// isConstant reports whether [value.knownAt] has every element of a vector.
func (x value) isConstant() bool {
	return !x.isWide() && !slices.ContainsFunc(x.parts, func(part *ir.Value) bool {
		_, ok := knownLane(part, 0)
		return !ok
	})
}

func (x value) knownAt(i int) int64 {
	lanes := simd.Lanes(x.parts[0].Type())
	bits, _ := knownLane(x.parts[i/lanes], i%lanes)
	return bits
}

// knownRun returns how many elements of a constant, from the first, have some bits.
func (x value) knownRun(bits int64) (n int) {
	for n < x.count() && x.knownAt(n) == bits {
		n++
	}
	return n
}

// knownSplat returns the lane that a constant repeats.
func (x value) knownSplat() (n ir.Int, ok bool) {
	if !x.isConstant() || x.knownRun(x.knownAt(0)) < x.count() {
		return n, false
	}
	return ir.IntOf(ir.BitWidth(x.lane()), x.knownAt(0)), true
}

// A memoKey names something that was made from a register, and where.
type memoKey struct {
	def                 *ir.OpDef
	from                *ir.Value
	variant, block, arm int
}

// once makes a value unless the same was made a little earlier, as no later pass merges equal ops.
func (e *emitter) once(def *ir.OpDef, from *ir.Value, variant int, create func() *ir.Value) *ir.Value {
	key := memoKey{def, from, variant, e.block, e.arm}
	v := cmp.Or(e.memo[memoKey{def, from, variant, e.block, 0}], e.memo[key])
	if v == nil {
		if v = create(); e.memo == nil {
			e.memo = map[memoKey]*ir.Value{}
		}
		e.memo[key] = v
	}
	return v
}
