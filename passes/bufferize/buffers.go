package bufferize

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/bufferization"
	"github.com/ksc/ksc/dialects/linalg"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/dialects/tensor"
	"github.com/ksc/ksc/ir"
)

// buffers builds ops that make, copy and fill buffers. It is the [bufferization.Rewriter].
type buffers struct {
	b         ir.Builder
	served    *ir.OpDef // The kind of op that the builder is beside.
	alignment int64
	// onAllocate, if set, is told of each buffer that must be freed.
	onAllocate func(*ir.Value)
	// splats holds the one element of each constant buffer that has no other.
	splats map[*ir.Value]ir.TypedAttr
	// copiesWithLoops says to copy to or from a buffer with gaps by an op that the loop optimiser can see into.
	copiesWithLoops bool
	err             error
}

func (r *buffers) Builder() *ir.Builder { return &r.b }

func (r *buffers) index(n int64) *ir.Value { return arith.IntConstant(&r.b, ir.Index, n) }

func (r *buffers) Replace(op *ir.Op, values ...*ir.Value) {
	for i, result := range op.Results() {
		if result.IsUsed() {
			result.ReplaceUses(r.conform(values[i], result.Type()))
		}
	}
	op.Erase()
}

// conform returns v with type t. That takes a copy if v is a ranked buffer that may have another layout.
func (r *buffers) conform(v *ir.Value, t ir.Type) *ir.Value {
	if v.Type() == t {
		return v
	}
	if r.needsCopy(v, t) {
		return r.clone(v, t)
	}
	if space := memref.SpaceOf(t); memref.SpaceOf(v.Type()) != space {
		v = memref.MemorySpaceCast(&r.b, inSpace(v.Type(), space), v)
	}
	if v.Type() == t {
		return v
	}
	return memref.Cast(&r.b, t, v)
}

func (r *buffers) needsCopy(v *ir.Value, t ir.Type) bool {
	from, isFromRanked := v.Type().(ir.MemRefType)
	to, isToRanked := t.(ir.MemRefType)
	if !isFromRanked || !isToRanked {
		return false
	}
	if ir.DynamicCount(to.Shape.Items()) < ir.DynamicCount(from.Shape.Items()) {
		from.Shape = to.Shape // The cast vouches for the sizes.
	}
	return !implies(from, to)
}

func inSpace(t ir.Type, space ir.Attribute) ir.Type {
	if ranked, ok := t.(ir.MemRefType); ok {
		ranked.Space = space
		return ranked
	}
	return ir.UnrankedMemRefType{Elem: ir.ElementOf(t), Space: space}
}

// ranked returns the buffer that an unranked one is a cast of, or else its argument.
func ranked(v *ir.Value) *ir.Value {
	if cast, ok := ir.DefinedBy[memref.CastOp](v); ok && ir.IsA[ir.UnrankedMemRefType](v.Type()) {
		return cast.Source()
	}
	return v
}

// clone copies a buffer to a new one of type t.
func (r *buffers) clone(v *ir.Value, t ir.Type) *ir.Value {
	var buffer *ir.Value
	to, isRanked := t.(ir.MemRefType)
	if !isRanked {
		buffer = r.AllocateLike(v, ir.ElementOf(t))
	} else {
		sizes := memref.Extents(to.Shape.Items(), nil)
		for i, size := range sizes {
			if size.Static == ir.Dynamic {
				sizes[i].Value = tensor.SizeValue(&r.b, v, i)
			}
		}
		if buffer = r.allocateFitted(to, sizes); buffer == nil {
			return ir.UnrealizedCast(&r.b, []ir.Type{t}, v).Result()
		}
	}
	r.Copy(v, buffer)
	return r.conform(buffer, t)
}

func (r *buffers) before(op *ir.Op) {
	r.b.Before(op)
	r.served = op.Def()
}

func (r *buffers) after(op *ir.Op) {
	r.b.After(op)
	r.served = op.Def()
}

// allocateFitted makes a buffer that can be cast to t. If there is none, it records the error and returns nil.
func (r *buffers) allocateFitted(t ir.MemRefType, sizes []memref.Extent) *ir.Value {
	if dense := t.WithLayout(nil); implies(dense, t) {
		return r.Allocate(dense, memref.Dynamics(sizes)...)
	}
	g, length, ok := bufferization.Fitted(memref.IndexArithmetic(&r.b), t, sizes)
	if !ok {
		if r.err == nil {
			r.err = r.b.Loc.Errorf("'%s' op needs a new buffer, and none can have the layout of '%s'", r.served.FullName(), t)
		}
		return nil
	}
	return memref.Reinterpret(&r.b, t, r.allocateRow(t.Elem, t.Space, length), g)
}

func (r *buffers) allocateRow(elem ir.Type, space ir.Attribute, length memref.Extent) *ir.Value {
	return r.Allocate(inSpace(ir.MemRefOf(elem, length.Static), space), ir.IfPresent(length.Value)...)
}

func (r *buffers) Allocate(t ir.Type, dynamicSizes ...*ir.Value) *ir.Value {
	if unranked, ok := t.(ir.UnrankedMemRefType); ok {
		t = ir.MemRefOf(unranked.Elem)
	}
	buffer := memref.Alloc(&r.b, t, dynamicSizes)
	if r.alignment > 0 {
		memref.AllocOp{Op: buffer.Op()}.SetAlignment(r.alignment)
	}
	if r.onAllocate != nil {
		r.onAllocate(buffer)
	}
	return buffer
}

func (r *buffers) AllocateLike(buffer *ir.Value, elem ir.Type) *ir.Value {
	buffer = ranked(buffer)
	if t, ok := buffer.Type().(ir.MemRefType); ok {
		return r.Allocate(ir.MemRefType{Shape: t.Shape, Elem: elem}, memref.Dynamics(tensor.Sizes(&r.b, buffer))...)
	}
	shape := memref.Alloc(&r.b, ir.MemRefOf(ir.Index, ir.Dynamic), []*ir.Value{memref.Rank(&r.b, buffer)})
	count := r.count(buffer, func(i, size *ir.Value) { memref.Store(&r.b, size, shape, i) })
	result := memref.Reshape(&r.b, ir.UnrankedMemRefType{Elem: elem}, r.allocateRow(elem, nil, count), shape)
	memref.Dealloc(&r.b, shape)
	return result
}

// count computes the number of elements in an unranked buffer, and builds more for each size with visit.
func (r *buffers) count(buffer *ir.Value, visit func(i, size *ir.Value)) memref.Extent {
	one := r.index(1)
	return memref.ExtentOf(scf.ForWith(&r.b, r.index(0), memref.Rank(&r.b, buffer), one, []*ir.Value{one},
		func(i *ir.Value, sofar []*ir.Value) []*ir.Value {
			size := memref.Dim(&r.b, buffer, i)
			visit(i, size)
			return []*ir.Value{arith.MulI(&r.b, sofar[0], size)}
		})[0])
}

func (r *buffers) Dense(buffer *ir.Value) *ir.Value {
	buffer = ranked(buffer)
	if t, ok := buffer.Type().(ir.MemRefType); ok {
		return r.conform(buffer, t.WithLayout(nil))
	}
	return r.clone(buffer, buffer.Type())
}

func (r *buffers) Flat(buffer *ir.Value) *ir.Value {
	var length memref.Extent
	a := memref.IndexArithmetic(&r.b)
	if buffer = ranked(buffer); ir.IsA[ir.MemRefType](buffer.Type()) {
		length = a.Product(tensor.Sizes(&r.b, buffer))
	} else {
		length = r.count(buffer, func(_, _ *ir.Value) {})
	}
	return memref.Reinterpret(&r.b, ir.MemRefOf(ir.ElementOf(buffer.Type()), length.Static), buffer, a.RowMajor([]memref.Extent{length}))
}

func (r *buffers) Copy(from, to *ir.Value) {
	from, to = ranked(from), ranked(to)
	source, isFromRanked := from.Type().(ir.MemRefType)
	target, isToRanked := to.Type().(ir.MemRefType)
	switch splat := r.splats[from]; {
	case from == to:
	case splat != nil && isToRanked:
		r.Fill(to, arith.Constant(&r.b, splat))
	case r.copiesWithLoops && isFromRanked && isToRanked && ir.IsNumber(source.Elem) && (source.Layout != nil || target.Layout != nil):
		linalg.Copy(&r.b, from, to)
	default:
		memref.Copy(&r.b, from, to)
	}
}

func (r *buffers) Fill(buffer, value *ir.Value) {
	if ir.IsNumber(value.Type()) {
		linalg.Fill(&r.b, value, buffer)
	} else {
		r.ForEach(buffer, func(indices []*ir.Value) { memref.Store(&r.b, value, buffer, indices...) })
	}
}

func (r *buffers) ForEach(buffer *ir.Value, body func(indices []*ir.Value)) {
	bounds := make([]*ir.Value, buffer.Type().(ir.MemRefType).Shape.Len())
	for i := range bounds {
		bounds[i] = tensor.SizeValue(&r.b, buffer, i)
	}
	zero, one := r.index(0), r.index(1)
	var nest func(indices []*ir.Value)
	nest = func(indices []*ir.Value) {
		if len(indices) == len(bounds) {
			body(slices.Clone(indices))
			return
		}
		scf.ForEach(&r.b, zero, bounds[len(indices)], one, func(i *ir.Value) { nest(append(indices, i)) })
	}
	nest(nil)
}
