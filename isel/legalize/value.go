package legalize

import (
	"fmt"
	"math/bits"

	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// The limits on one value. Memory may hold larger aggregates.
const (
	MaxIntegerWidth = 1024
	MaxScalars      = 4096
)

const wordBits = 64

// A value is a value of any type, as parts of legal types:
//   - An integer fills its container, lowest word first. The bits beyond its width are undefined.
//   - An f16 or bf16 is its encoding, as an i16.
//   - An aggregate is the parts of its members, in order.
type value struct {
	t     ir.Type
	parts []*ir.Value
}

func (x value) only() *ir.Value    { return x.parts[0] }
func (x value) width() int         { return ir.BitWidth(x.t) }
func (x value) as(t ir.Type) value { return value{t, x.parts} }

// halves splits an integer of several words that fills its container.
func (x value) halves() (low, high value) {
	t, n := integer(x.width()/2), len(x.parts)/2
	return value{t, x.parts[:n]}, value{t, x.parts[n:]}
}

// constantOf returns a constant at the width of its type, which its attribute need not have.
func constantOf(part *ir.Value) (n ir.Int, ok bool) {
	if n, ok = part.IntConstant(); ok && n.Width() != ir.BitWidth(part.Type()) {
		n = n.ResizeSigned(ir.BitWidth(part.Type()))
	}
	return n, ok
}

// known returns the lowest word of an integer, if that is a constant.
func (x value) known() (uint64, bool) {
	n, ok := constantOf(x.parts[0])
	return n.Unsigned(), ok
}

func (x value) isZero() bool {
	for _, part := range x.parts {
		if n, ok := constantOf(part); !ok || !n.IsZero() {
			return false
		}
	}
	return true
}

func integer(width int) ir.Type { return ir.IntegerType(width) }

// container returns the width at which an integer is held.
func container(width int) int {
	if width == 1 {
		return 1
	}
	return max(8, 1<<bits.Len(uint(width-1)))
}

// isOdd reports whether an integer leaves part of its container undefined.
func (x value) isOdd() bool { return x.width() != container(x.width()) }

func isLegal(t ir.Type) bool {
	switch t := t.(type) {
	case ir.FloatType:
		return t == ir.F64 || t == ir.F32
	case ir.IntegerType:
		return t == ir.I64 || t == ir.I1 || t == ir.I32 || t == ir.I8 || t == ir.I16
	case llvm.PointerType:
		return true
	}
	return false
}

func isHalf(t ir.Type) bool { return t == ir.F16 || t == ir.BF16 }

func isAggregate(t ir.Type) bool { return ir.IsA[llvm.StructType](t) || ir.IsA[llvm.ArrayType](t) }

// partsOf returns the type and number of the parts of a scalar.
func partsOf(scalar ir.Type) (part ir.Type, count int) {
	if width, ok := scalar.(ir.IntegerType); ok {
		c := container(int(width))
		return integer(min(c, wordBits)), max(c/wordBits, 1)
	}
	if isHalf(scalar) {
		return ir.I16, 1
	}
	return scalar, 1
}

func countParts(t ir.Type) (count int) {
	switch t := t.(type) {
	case llvm.StructType:
		for _, field := range t.Fields() {
			count += countParts(field)
		}
	case llvm.ArrayType:
		if t.Len() > 0 {
			count = int(t.Len()) * countParts(t.Elem())
		}
	default:
		_, count = partsOf(t)
	}
	return count
}

// eachScalar visits the scalars of a type in order, with their offsets in memory. It
// stops early, and returns false, if visit does. An aggregate with no members is visited as nil.
func eachScalar(t ir.Type, offset int64, visit func(scalar ir.Type, offset int64) bool) bool {
	switch t := t.(type) {
	case llvm.StructType:
		for i, field := range t.Fields() {
			if !eachScalar(field, offset+t.Offset(i), visit) {
				return false
			}
		}
		return len(t.Fields()) > 0 || visit(nil, offset)
	case llvm.ArrayType:
		elem, _ := ir.LayoutOf(t.Elem())
		for i := range t.Len() {
			if !eachScalar(t.Elem(), offset+i*elem.Size, visit) {
				return false
			}
		}
		return t.Len() > 0 || visit(nil, offset)
	}
	return visit(t, offset)
}

// scalars is eachScalar for a type that has no obstacle.
func scalars(t ir.Type, visit func(scalar ir.Type, offset int64)) {
	eachScalar(t, 0, func(scalar ir.Type, offset int64) bool {
		if scalar != nil {
			visit(scalar, offset)
		}
		return true
	})
}

// obstacle returns why values of a type cannot be split, or "".
func obstacle(t ir.Type) (reason string) {
	if isAggregate(t) {
		if _, sized := ir.LayoutOf(t); !sized {
			return "that has no size, or is too large"
		}
	}
	count := 0
	eachScalar(t, 0, func(scalar ir.Type, _ int64) bool {
		width, isInteger := scalar.(ir.IntegerType)
		switch count++; {
		case count > MaxScalars:
			reason = fmt.Sprintf("that is over the limit of %d scalars in one value, so keep it in memory", MaxScalars)
		case isInteger && (width == 0 || width > MaxIntegerWidth):
			reason = fmt.Sprintf("machine code can hold integers of 1 to %d bits", MaxIntegerWidth)
		case scalar != nil && !isInteger && !isHalf(scalar) && !isLegal(scalar):
			reason = "machine code can hold only integers, f16, bf16, f32, f64, pointers, and structs and arrays of them"
		}
		return reason == ""
	})
	return reason
}

// member returns the type of a member of an aggregate, and the index of its first part.
func member(t ir.Type, position []int64) (inner ir.Type, first int) {
	for _, i := range position {
		switch outer := t.(type) {
		case llvm.StructType:
			for _, field := range outer.Fields()[:i] {
				first += countParts(field)
			}
			t = outer.Fields()[i]
		case llvm.ArrayType:
			t = outer.Elem()
			first += int(i) * countParts(t)
		}
	}
	return t, first
}

// An emitter adds legal ops to a function.
type emitter struct {
	abi    ABI
	fn     llvm.FuncOp
	hidden *ir.Value // Where the function leaves its result, if that is too large for registers.
	slots  map[ir.Type]*ir.Value
	b      ir.Builder
	slab   []*ir.Value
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
	return e.concat(llvm.StructOf(false, first.t, second.t), first, second)
}

// generate returns a value with a new part of each type that it needs.
func (e *emitter) generate(t ir.Type, newPart func(ir.Type) *ir.Value) value {
	x, at := e.blank(t, countParts(t)), 0
	scalars(t, func(scalar ir.Type, _ int64) {
		part, count := partsOf(scalar)
		for range count {
			x.parts[at] = newPart(part)
			at++
		}
	})
	return x
}

// emit makes one op, on legal types.
func (e *emitter) emit(def *ir.OpDef, result ir.Type, operands ...value) value {
	var buffer [3]*ir.Value
	parts := buffer[:0]
	for _, x := range operands {
		parts = append(parts, x.only())
	}
	return e.whole(e.b.Create(def, result, parts...).Result())
}

func (e *emitter) choose(condition, yes, no value) value {
	x := e.blank(yes.t, len(yes.parts))
	for i, part := range yes.parts {
		if x.parts[i] = part; part != no.parts[i] {
			x.parts[i] = llvm.Select(&e.b, condition.only(), part, no.parts[i])
		}
	}
	return x
}

func (e *emitter) zero(t ir.Type) value {
	return e.generate(t, func(part ir.Type) *ir.Value {
		if ir.IsA[ir.IntegerType](part) {
			return llvm.IntConstant(&e.b, part, 0)
		}
		return llvm.Zero(&e.b, part)
	})
}

// number returns an integer constant, extended with its sign.
func (e *emitter) number(t ir.Type, n int64) value {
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

func (e *emitter) float(t ir.Type, x float64) value {
	return e.whole(llvm.Constant(&e.b, ir.FloatAttrOf(t.(ir.FloatType), x)))
}

// bitcast reads the bits of a scalar as another type.
func (e *emitter) bitcast(x value, t ir.Type) value {
	if part, _ := partsOf(t); part != x.only().Type() {
		return e.emit(llvm.BitcastDef, t, x)
	}
	return x.as(t)
}

func (e *emitter) bitsOf(x value) value { return e.bitcast(x, integer(x.width())) }
