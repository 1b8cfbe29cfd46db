package thunks

import (
	"math"
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/ffi"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// A storage is some bytes, in memory or in the pieces of a value. It deals in whole bytes: in
// pointers, floats, vectors, and integers of any number of bytes.
type storage interface {
	get(t ir.Type, offset int64) *ir.Value
	put(v *ir.Value, offset int64)
}

// memory is the bytes from an address on, which may have any alignment.
type memory struct {
	b       *ir.Builder
	address *ir.Value
}

func (l *lowering) at(address *ir.Value) memory { return memory{&l.Builder, address} }

func (m memory) plus(offset int64) *ir.Value {
	switch {
	case offset == 0:
		return m.address
	case -math.MaxInt32 <= offset && offset <= math.MaxInt32:
		return llvm.GEP(m.b, ir.I8, []int64{offset}, m.address)
	}
	return llvm.ElementAddress(m.b, ir.I8, m.address, llvm.IntConstant(m.b, ir.I64, offset))
}

func (m memory) get(t ir.Type, offset int64) *ir.Value {
	v := llvm.Load(m.b, t, m.plus(offset))
	llvm.LoadOp{Op: v.Op()}.SetAlignment(1)
	return v
}

func (m memory) put(v *ir.Value, offset int64) { llvm.Store(m.b, v, m.plus(offset)).SetAlignment(1) }

// A record is a value that is being read or made.
type record struct {
	l *lowering
	*shape
	// original is the struct that it began as, or nil for zeros.
	original *ir.Value
	// values has each piece that has been put, or else nil. For a struct that was built here, it has them all.
	values  []*ir.Value
	changed []int
}

func (l *lowering) zeroed(t ffi.RecordType) *record {
	s := l.shapeOf(t)
	return &record{l: l, shape: s, values: make([]*ir.Value, len(s.pieces))}
}

// open returns the contents of a value that still has the type of its record.
func (l *lowering) open(v *ir.Value) *record {
	r := l.zeroed(v.Type().(ffi.RecordType))
	r.original = l.Cast(v, r.lowered)
	copy(r.values, l.pieces[r.original])
	return r
}

// close returns the struct. The pieces are kept, so that nothing need be folded to find them again.
func (r *record) close() *ir.Value {
	b, whole := &r.l.Builder, r.original
	if whole == nil {
		whole = llvm.Zero(b, r.lowered)
		for i := range r.values {
			r.values[i] = r.piece(i)
		}
	}
	slices.Sort(r.changed)
	for _, i := range slices.Compact(r.changed) {
		whole = llvm.InsertValue(b, []int64{int64(i)}, whole, r.values[i])
	}
	r.l.pieces[whole] = r.values
	return whole
}

func (r *record) piece(i int) *ir.Value {
	switch {
	case r.values[i] != nil:
		return r.values[i]
	case r.original == nil:
		return zero(&r.l.Builder, r.pieces[i].Type)
	}
	return llvm.Extract(&r.l.Builder, r.original, int64(i))
}

func (r *record) get(t ir.Type, offset int64) *ir.Value {
	b, size := &r.l.Builder, sizeOf(t)
	first, limit := r.overlapping(offset, size)
	if piece := r.pieces[first]; piece.Offset == offset && sizeOf(piece.Type) == size {
		return recast(b, r.piece(first), t)
	}
	var bits *ir.Value
	for i := first; i < limit; i++ {
		bits = combine(b, bits, moveBits(b, r.piece(i), 8*(r.pieces[i].Offset-offset), integerOf(size)))
	}
	return recast(b, bits, t)
}

func (r *record) put(v *ir.Value, offset int64) {
	b, size := &r.l.Builder, sizeOf(v.Type())
	first, limit := r.overlapping(offset, size)
	for i := first; i < limit; i++ {
		piece, bits := r.pieces[i], v
		if width := sizeOf(piece.Type); piece.Offset != offset || width != size {
			bits = moveBits(b, v, 8*(offset-piece.Offset), integerOf(width))
		}
		if from, to := max(offset, piece.Offset), min(offset+size, end(piece)); to-from < sizeOf(piece.Type) {
			bits = combine(b, withoutBits(b, r.piece(i), 8*(from-piece.Offset), 8*(to-from)), bits)
		}
		r.values[i], r.changed = recast(b, bits, piece.Type), append(r.changed, i)
	}
}

func zero(b *ir.Builder, t ir.Type) *ir.Value {
	if ir.IsInteger(t) {
		return arith.IntConstant(b, t, 0)
	} else if float, ok := t.(ir.FloatType); ok {
		return arith.Constant(b, ir.FloatAttrOf(float, 0))
	}
	return llvm.Zero(b, t)
}

func isZero(v *ir.Value) bool {
	n, ok := v.IntConstant()
	return ok && n.IsZero()
}

// recast gives the bits of v another type of their size.
func recast(b *ir.Builder, v *ir.Value, t ir.Type) *ir.Value {
	switch from := v.Type(); {
	case from == t:
		return v
	case from == llvm.Ptr:
		return recast(b, llvm.PtrToInt(b, ir.I64, v), t)
	case t == llvm.Ptr:
		return llvm.IntToPtr(b, t, recast(b, v, ir.I64))
	case ir.IsNumber(from) && ir.IsNumber(t):
		return arith.Bitcast(b, t, v)
	}
	return llvm.Bitcast(b, t, v)
}

func asInteger(b *ir.Builder, v *ir.Value) *ir.Value {
	if ir.IsInteger(v.Type()) {
		return v
	}
	return recast(b, v, integerOf(sizeOf(v.Type())))
}

// resize makes an integer wider, with zeros, or narrower.
func resize(b *ir.Builder, v *ir.Value, t ir.IntegerType) *ir.Value {
	return arith.Resize(b, v, t, false)
}

// moveBits returns what a t holds of the bits of v, when those start so far above its lowest, or below.
func moveBits(b *ir.Builder, v *ir.Value, distance int64, t ir.IntegerType) *ir.Value {
	if isZero(v) {
		return zero(b, t)
	}
	if v = asInteger(b, v); distance < 0 {
		v = arith.ShRUI(b, v, arith.IntConstant(b, v.Type(), -distance))
	}
	if v = resize(b, v, t); distance > 0 {
		v = arith.ShLI(b, v, arith.IntConstant(b, t, distance))
	}
	return v
}

// withoutBits returns the bits of v, with a run of them cleared.
func withoutBits(b *ir.Builder, v *ir.Value, start, count int64) *ir.Value {
	if v = asInteger(b, v); isZero(v) {
		return v
	}
	t := v.Type().(ir.IntegerType)
	run := moveBits(b, arith.IntConstant(b, ir.IntegerType(count), -1), start, t)
	return arith.AndI(b, v, arith.XOrI(b, run, arith.IntConstant(b, t, -1)))
}

// combine returns x | y, where x may be nil.
func combine(b *ir.Builder, x, y *ir.Value) *ir.Value {
	if x == nil || isZero(x) {
		return y
	} else if isZero(y) {
		return x
	}
	return arith.OrI(b, x, y)
}
