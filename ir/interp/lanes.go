package interp

import (
	"slices"

	"github.com/ksc/ksc/ir"
)

func isArray(t ir.Type) bool {
	switch t.(type) {
	case ir.VectorType, ir.TensorType, ir.UnrankedTensorType:
		return true
	}
	return false
}

// laneOf returns the type of the elements of a vector or a tensor, and any other type itself.
func laneOf(t ir.Type) ir.Type {
	if isArray(t) {
		return ir.ElementOf(t)
	}
	return t
}

// lanewise extends the meaning of a scalar op to vectors and tensors.
func lanewise(scalar meaning) meaning {
	return func(f *Frame, op *ir.Op) {
		if isArray(op.Result().Type()) {
			f.EachLane(op, func() { scalar(f, op) })
		} else {
			scalar(f, op)
		}
	}
}

// EachLane calls run, which sets the results of op, once for each lane of the operands that are vectors or
// tensors. Meanwhile each of those stands for its element. The results become arrays of what run gave.
// If no operand is an array it calls run just once.
func (f *Frame) EachLane(op *ir.Op, run func()) {
	var operands []*ir.Value
	var saved []Value
	var arrays []*Array
	for _, v := range ir.ValuesOf(op.Operands()) {
		if isArray(v.Type()) {
			operands, saved, arrays = append(operands, v), append(saved, f.Value(v)), append(arrays, f.Array(v))
		}
	}
	t := op.Result().Type()
	if len(arrays) == 0 {
		if isArray(t) {
			f.Refuse("its result has a shape that no operand has")
		}
		run()
		return
	}
	shape := arrays[0].Shape
	for _, other := range arrays[1:] {
		if !slices.Equal(other.Shape, shape) {
			f.Faultf("has operands of shapes %v and %v", shape, other.Shape)
		}
	}
	if isScalar(t) || isArray(t) && !hasShape(t, shape) {
		f.Faultf("has operands of shape %v, but a result of type '%s'", shape, t)
	}
	results := make([]Value, len(op.Results()))
	for i := range results {
		results[i] = f.NewArray(shape, nil)
	}
	for lane := range arrays[0].Elements {
		for i, v := range operands {
			f.values[v.ID()] = arrays[i].Elements[lane]
		}
		run()
		for i, result := range op.Results() {
			results[i].(*Array).Elements[lane] = f.Value(result)
		}
	}
	f.bind(operands, saved)
	f.Set(op, results...)
}

func hasShape(t ir.Type, shape []int64) bool {
	sizes, isRanked := t.(ir.Shaped).Sizes()
	return !isRanked || slices.EqualFunc(sizes, shape, func(size, n int64) bool { return size == n || size == ir.Dynamic })
}

// IsOn reports whether a lane of a mask, which must be defined, is true. A nil mask is true throughout.
func (f *Frame) IsOn(mask *Array, lane int64) bool {
	return mask == nil || !f.IntOf(mask.Elements[lane]).IsZero()
}

// packing is how a vector lies in memory: in rows that are padded, of lanes that are not.
type packing struct {
	lanes, laneBits, rowBits int64
}

func (f *Frame) packingOf(t ir.VectorType) packing {
	size, p := f.SizeOf(t), packing{lanes: 1, laneBits: int64(widthOf(t.Elem))}
	if p.laneBits == 0 {
		f.Refuse("'%s' has no form in memory", t)
	}
	if shape := t.Shape.Items(); len(shape) > 0 {
		p.lanes = shape[len(shape)-1]
	}
	count, _ := ir.ElementCount(t)
	p.rowBits = 8 * size / (count / p.lanes)
	return p
}

// bit returns where a lane starts.
func (p packing) bit(lane int) int64 {
	return int64(lane)/p.lanes*p.rowBits + int64(lane)%p.lanes*p.laneBits
}

// copyBits copies into bits that are not yet set.
func (b Bytes) copyBits(to int64, source Bytes, from, count int64) {
	if (to|from|count)%8 == 0 {
		part := source.slice(from/8, count/8)
		b.slice(to/8, count/8).encode(&part)
		return
	}
	for end := min(from+count, 8*int64(len(source.data))); from < end; from, to = from+1, to+1 {
		b.data[to/8] |= source.data[from/8] >> (from % 8) & 1 << (to % 8)
		b.known[to/8] |= source.known[from/8] >> (from % 8) & 1 << (to % 8)
	}
}

func (f *Frame) pack(a *Array, t ir.VectorType) *Bytes {
	p := f.packingOf(t)
	whole, lane := f.newBytes(f.SizeOf(t)), unset((p.laneBits+7)/8)
	for i, element := range a.Elements {
		lane.encode(element)
		whole.copyBits(p.bit(i), lane, 0, p.laneBits)
	}
	whole.origin = f.op
	return &whole
}

func (f *Frame) unpack(whole Bytes, t ir.VectorType, origin *ir.Op) *Array {
	p := f.packingOf(t)
	a, lane := f.NewVector(t, nil), unset((p.laneBits+7)/8)
	for i := range a.Elements {
		lane.encode(nil)
		lane.copyBits(0, whole, p.bit(i), p.laneBits)
		a.Elements[i] = f.decode(lane, t.Elem, origin)
	}
	return a
}

// Reinterpret returns the value of one type that has the same bits as a value of another.
func (f *Frame) Reinterpret(v Value, from, to ir.Type) Value {
	return f.Member(f.inMemory(v, from), 0, to)
}
