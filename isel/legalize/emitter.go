package legalize

import (
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// An emitter adds legal ops to a function.
type emitter struct {
	*target
	fn     llvm.FuncOp
	hidden *ir.Value // Where the function leaves its result, if that is too large for registers.
	slots  map[ir.Type]*ir.Value
	b      ir.Builder
	slab   []*ir.Value

	block, arm  int // Numbers for the block in hand, and if it is not zero, for the arm of a fork in it.
	memo        map[memoKey]*ir.Value
	derivations map[*ir.Value]derivation // By the first part of the result.
	forks       []fork
}

// blank returns a value whose parts are yet to be set.
func (e *emitter) blank(t ir.Type, count int) value {
	if count > len(e.slab) {
		e.slab = make([]*ir.Value, max(count, 256))
	}
	parts := e.slab[:count:count]
	e.slab = e.slab[count:]
	return value{t, parts}
}

func (e *emitter) whole(v *ir.Value) value {
	x := e.blank(v.Type(), 1)
	x.parts[0] = v
	return x
}

// concat returns a value with the parts of others, in a list of its own.
func (e *emitter) concat(t ir.Type, pieces ...value) value {
	count := 0
	for _, piece := range pieces {
		count += len(piece.parts)
	}
	x, at := e.blank(t, count), 0
	for _, piece := range pieces {
		at += copy(x.parts[at:], piece.parts)
	}
	return x
}

func (e *emitter) join(low, high value) value { return e.concat(integer(2*low.width()), low, high) }

func (e *emitter) pair(first, second value) value {
	return e.concat(llvm.StructOf(false, first.t, second.t), e.canonical(first), e.canonical(second))
}

// generate returns a value with a new part of each type that it needs.
func (e *emitter) generate(t ir.Type, newPart func(ir.Type) *ir.Value) value {
	x, at := e.blank(t, e.countParts(t)), 0
	scalars(t, func(scalar ir.Type, _ int64) {
		part, count := e.partsOfLeaf(scalar)
		for range count {
			x.parts[at] = newPart(part)
			at++
		}
	})
	return x
}

// emit makes one op on legal types, or applies it to the elements of vectors.
func (e *emitter) emit(def *ir.OpDef, result ir.Type, operands ...value) value {
	if operands[0].isVector() {
		return e.lanewise(def, ir.ElementOf(result), operands)
	}
	var buffer [3]*ir.Value
	parts := buffer[:0]
	for _, x := range operands {
		parts = append(parts, x.only())
	}
	return e.whole(e.create(def, result, parts...))
}

// create makes an op that is defined for all operands, if an attribute can say otherwise.
func (e *emitter) create(def *ir.OpDef, result ir.Type, operands ...*ir.Value) *ir.Value {
	op := e.b.Create(def, result, operands...)
	if len(def.Attrs) > 0 && def.Attrs[0].Kind == ir.BoolKind {
		op.SetAttrAt(0, ir.BoolAttrOf(false))
	}
	return op.Result()
}

func (e *emitter) choose(condition, yes, no value) value {
	if condition.isVector() {
		return e.blend(condition, yes, no)
	} else if yes.isMask() {
		width := e.widthOfMask(yes, no)
		yes, no = e.maskFor(yes, width), e.maskFor(no, width)
	}
	x := e.blank(yes.t, len(yes.parts))
	for i, part := range yes.parts {
		switch {
		case part == no.parts[i]:
			x.parts[i] = part
		case isVector(part.Type()):
			x.parts[i] = e.chooseRegister(condition, part, no.parts[i])
		default:
			x.parts[i] = llvm.Select(&e.b, condition.only(), part, no.parts[i])
		}
	}
	return x
}

func (e *emitter) zero(t ir.Type) value { return e.generate(t, e.zeroPart) }

func (e *emitter) zeroPart(t ir.Type) *ir.Value {
	switch {
	case ir.IsA[ir.IntegerType](t):
		return llvm.IntConstant(&e.b, t, 0)
	case isVector(t):
		return e.constantPart(t, func(int) int64 { return 0 })
	}
	return llvm.Zero(&e.b, t)
}

// freeze gives each undefined lane one value. Selection does that for a scalar.
func (e *emitter) freeze(x value) value {
	if x.isMask() {
		return e.resize(e.freeze(e.resize(x, maskWidth, signed)), 1, unsigned)
	}
	x = e.concat(x.t, x)
	for i, part := range x.parts {
		if isVector(part.Type()) && widthOf(part.Type()) > 1 {
			bits := e.recast(part, integer(widthOf(part.Type())))
			x.parts[i] = e.recast(llvm.Or(&e.b, bits, bits), ir.ElementOf(part.Type()))
		}
	}
	return x
}

// number returns an integer constant, extended with its sign. A vector of any type repeats those bits.
func (e *emitter) number(t ir.Type, n int64) value {
	if isVector(t) {
		return e.constantVector(t, func(int) int64 { return n })
	}
	part, count := partsOf(t)
	x := e.blank(t, count)
	for i := range x.parts {
		x.parts[i], n = llvm.IntConstant(&e.b, part, n), n>>63
	}
	return x
}

func (e *emitter) exact(n ir.Int) value {
	t := integer(n.Width())
	part, count := partsOf(t)
	x := e.blank(t, count)
	for i := range x.parts {
		if i > 0 {
			n, _ = n.ShrUnsigned(ir.IntOf(n.Width(), wordBits))
		}
		x.parts[i] = llvm.IntConstant(&e.b, part, int64(n.Unsigned()))
	}
	return x
}

// exactLike is exact, repeated if x is a vector.
func (e *emitter) exactLike(x value, n ir.Int) value {
	if x.isVector() {
		return e.number(ir.WithElement(x.t, integer(n.Width())), n.Signed())
	}
	return e.exact(n)
}

func (e *emitter) float(t ir.Type, x float64) value {
	constant := ir.FloatAttrOf(ir.ElementOf(t).(ir.FloatType), x)
	if isVector(t) {
		return e.number(t, constant.Encoding().Signed())
	}
	return e.whole(llvm.Constant(&e.b, constant))
}

// bitcast reads the bits of a scalar, or of each element of a vector, as another type.
func (e *emitter) bitcast(x value, t ir.Type) value {
	if x.isVector() {
		lane := e.layoutOf(x.count(), ir.ElementOf(t)).lane
		if lane == x.lane() || x.isMask() {
			return x.as(t)
		}
		return e.byPart(x, ir.ElementOf(t), func(_ ir.Type, i int) *ir.Value { return e.recast(x.parts[i], lane) })
	}
	if part, _ := partsOf(t); part != x.only().Type() {
		return e.emit(llvm.BitcastDef, t, x)
	}
	return x.as(t)
}

func (e *emitter) bitsOf(x value) value { return e.bitcast(x, integer(x.width())) }
