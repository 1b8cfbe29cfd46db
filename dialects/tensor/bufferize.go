package tensor

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/bufferization"
	"github.com/ksc/ksc/dialects/internal/shape"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
)

// The ops that are not [bufferization.Bufferizable] are [Decomposable].

const (
	reads   = bufferization.Reads
	updates = bufferization.Reads | bufferization.Writes
	views   = bufferization.Views
)

// Access implements [bufferization.Bufferizable].
func (EmptyOp) Access(int) bufferization.Access { return 0 }

// IsBlank implements [bufferization.Blank].
func (EmptyOp) IsBlank() bool { return true }

// Bufferize implements [bufferization.Bufferizable].
func (op EmptyOp) Bufferize(r bufferization.Rewriter) {
	r.Replace(op.Op, r.Allocate(op.Result().Type(), ir.ValuesOf(op.DynamicSizes())...))
}

// Access implements [bufferization.Bufferizable].
func (FromElementsOp) Access(int) bufferization.Access { return reads }

// Bufferize implements [bufferization.Bufferizable].
func (op FromElementsOp) Bufferize(r bufferization.Rewriter) {
	b, buffer := r.Builder(), r.Allocate(op.Result().Type())
	var numbers []*ir.Value
	for i, point := range ir.Points(shape.Of(buffer)) {
		indices := make([]*ir.Value, len(point))
		for d, n := range point {
			if n == int64(len(numbers)) {
				numbers = append(numbers, arith.IntConstant(b, ir.Index, n))
			}
			indices[d] = numbers[n]
		}
		memref.Store(b, op.Operand(int(i)), buffer, indices...)
	}
	r.Replace(op.Op, buffer)
}

// Access implements [bufferization.Bufferizable].
func (SplatOp) Access(int) bufferization.Access { return reads }

// Bufferize implements [bufferization.Bufferizable].
func (op SplatOp) Bufferize(r bufferization.Rewriter) {
	buffer := r.Allocate(op.Result().Type(), ir.ValuesOf(op.DynamicSizes())...)
	r.Fill(buffer, op.Input())
	r.Replace(op.Op, buffer)
}

// Access implements [bufferization.Bufferizable].
func (GenerateOp) Access(int) bufferization.Access { return 0 }

// Bufferize implements [bufferization.Bufferizable].
func (op GenerateOp) Bufferize(r bufferization.Rewriter) {
	buffer := r.Allocate(op.Result().Type(), ir.ValuesOf(op.DynamicExtents())...)
	if body := op.Body().Entry(); !fillIfUniform(r, buffer, body) {
		r.ForEach(buffer, func(indices []*ir.Value) { storeYielded(r.Builder(), buffer, body, indices) })
	}
	r.Replace(op.Op, buffer)
}

// fillIfUniform fills a buffer with what a body yields, if that is the same everywhere and safe to compute once.
func fillIfUniform(r bufferization.Rewriter, buffer *ir.Value, body *ir.Block) bool {
	if slices.ContainsFunc(body.Args(), (*ir.Value).IsUsed) {
		return false
	}
	for op := range body.Ops() {
		if !op.CanSpeculate() {
			return false
		}
	}
	r.Fill(buffer, inlineBody(r.Builder(), body, body.Args()))
	return true
}

func storeYielded(b *ir.Builder, buffer *ir.Value, body *ir.Block, indices []*ir.Value) {
	memref.Store(b, inlineBody(b, body, indices), buffer, indices...)
}

// inlineBody moves the ops of a body to where the builder is, and returns what it yields.
func inlineBody(b *ir.Builder, body *ir.Block, indices []*ir.Value) *ir.Value {
	yield, here := body.Last(), b.Create(YieldDef, nil)
	body.MergeBefore(here, indices...)
	element := yield.Operand(0)
	yield.Erase()
	here.Erase()
	return element
}

// Access implements [bufferization.Bufferizable].
func (PadOp) Access(int) bufferization.Access { return reads }

// Bufferize implements [bufferization.Bufferizable].
func (op PadOp) Bufferize(r bufferization.Rewriter) {
	b := r.Builder()
	a := memref.IndexArithmetic(b)
	inner := memref.Box(memref.Extents(op.StaticLow(), op.Low()), Sizes(b, op.Source()))
	var sizes []*ir.Value
	for i, high := range memref.Extents(op.StaticHigh(), op.High()) {
		if shape.Of(op.Result())[i] == ir.Dynamic {
			sizes = append(sizes, a.Value(a.Add(a.Add(inner.Offsets[i], inner.Sizes[i]), high)))
		}
	}
	buffer := r.Allocate(op.Result().Type(), sizes...)
	if body := op.Body().Entry(); !fillIfUniform(r, buffer, body) {
		r.ForEach(buffer, func(indices []*ir.Value) {
			scf.IfThen(b, isOutside(b, inner, indices), func() { storeYielded(b, buffer, body, indices) })
		})
	}
	if from, to := op.overlap(b, inner); !slices.Contains(from.Sizes, memref.Known(0)) {
		source := op.Source()
		if !from.Equals(memref.Box(nil, inner.Sizes)) {
			source = memref.ViewSlice(b, source, from, nil)
		}
		r.Copy(source, memref.ViewSlice(b, buffer, to, nil))
	}
	r.Replace(op.Op, buffer)
}

// overlap returns the part of the source that is kept, and where that goes. Padding that is negative cuts some off.
func (op PadOp) overlap(b *ir.Builder, inner memref.Slice) (from, to memref.Slice) {
	a := memref.IndexArithmetic(b)
	atLeastZero := func(e memref.Extent) memref.Extent {
		if e.Value == nil {
			return memref.Known(max(e.Static, 0))
		}
		return memref.ExtentOf(arith.MaxSI(b, e.Value, a.Value(memref.Known(0))))
	}
	negated := func(e memref.Extent) memref.Extent { return a.Mul(e, memref.Known(-1)) }
	from, to = memref.Box(nil, slices.Clone(inner.Sizes)), memref.Box(nil, slices.Clone(inner.Sizes))
	for i, high := range memref.FoldExtents(memref.Extents(op.StaticHigh(), op.High())) {
		low := inner.Folded().Offsets[i]
		from.Offsets[i], to.Offsets[i] = atLeastZero(negated(low)), atLeastZero(low)
		if cut := a.Add(from.Offsets[i], atLeastZero(negated(high))); cut != memref.Known(0) {
			from.Sizes[i] = atLeastZero(a.Add(inner.Sizes[i], negated(cut)))
			to.Sizes[i] = from.Sizes[i]
		}
	}
	return from, to
}

// isOutside computes whether some indices are not in a box.
func isOutside(b *ir.Builder, box memref.Slice, indices []*ir.Value) *ir.Value {
	a, outside := memref.IndexArithmetic(b), arith.Constant(b, ir.BoolAttrOf(false))
	for i, index := range indices {
		within := arith.SubI(b, index, a.Value(box.Offsets[i]))
		outside = arith.OrI(b, outside, arith.CmpI(b, arith.IntUGE, within, a.Value(box.Sizes[i])))
	}
	return outside
}

// Access implements [bufferization.Bufferizable].
func (ExtractOp) Access(int) bufferization.Access { return reads }

// Bufferize implements [bufferization.Bufferizable].
func (op ExtractOp) Bufferize(bufferization.Rewriter) { op.Become(memref.LoadDef) }

// Access implements [bufferization.Bufferizable].
func (InsertOp) Access(int) bufferization.Access { return updates }

// Bufferize implements [bufferization.Bufferizable].
func (op InsertOp) Bufferize(bufferization.Rewriter) {
	bufferization.DropResults(op.Op)
	op.Become(memref.StoreDef)
}

// Access implements [bufferization.Bufferizable].
func (ExtractSliceOp) Access(int) bufferization.Access { return views }

// Layout implements [bufferization.View].
func (op ExtractSliceOp) Layout(source ir.MemRefType) ir.Attribute {
	return sliceType(op, source).Layout
}

// sliceType returns the type of the subview for a slice. The list of kept dimensions may be empty, but nil would mean all.
func sliceType(op memref.Sliced, source ir.MemRefType) ir.MemRefType {
	return op.Slice().TypeIn(source, append([]int{}, op.KeptDimensions()...))
}

func viewSlice(b *ir.Builder, op memref.Sliced, source *ir.Value) *ir.Value {
	return op.Slice().Create(b, memref.SubViewDef, sliceType(op, source.Type().(ir.MemRefType)), source).Result()
}

// Bufferize implements [bufferization.Bufferizable].
func (op ExtractSliceOp) Bufferize(r bufferization.Rewriter) {
	r.Replace(op.Op, viewSlice(r.Builder(), op, op.Source()))
}

// Access implements [bufferization.Bufferizable].
func (op InsertSliceOp) Access(operand int) bufferization.Access {
	if operand == 0 {
		return reads
	}
	if sizes := shape.Of(op.Dest()); !slices.Contains(sizes, ir.Dynamic) && op.Slice().Equals(memref.Box(nil, memref.Extents(sizes, nil))) {
		return bufferization.Writes
	}
	return updates
}

// Bufferize implements [bufferization.Bufferizable].
func (op InsertSliceOp) Bufferize(r bufferization.Rewriter) {
	r.Copy(op.Source(), viewSlice(r.Builder(), op, op.Dest()))
	r.Replace(op.Op, op.Dest())
}

// Access implements [bufferization.Bufferizable].
func (ParallelInsertSliceOp) Access(operand int) bufferization.Access {
	return [...]bufferization.Access{reads, updates}[operand]
}

// Bufferize implements [bufferization.Bufferizable].
func (op ParallelInsertSliceOp) Bufferize(r bufferization.Rewriter) { InsertSliceOp(op).Bufferize(r) }

// Access implements [bufferization.Bufferizable].
func (CastOp) Access(int) bufferization.Access { return views }

// Bufferize implements [bufferization.Bufferizable].
func (op CastOp) Bufferize(r bufferization.Rewriter) { r.Replace(op.Op, op.Source()) }

// Access implements [bufferization.Bufferizable].
func (BitcastOp) Access(int) bufferization.Access { return reads }

// Bufferize implements [bufferization.Bufferizable]. No view changes the type of the elements, so they are copied.
func (op BitcastOp) Bufferize(r bufferization.Rewriter) {
	b, elem := r.Builder(), ir.ElementOf(op.Result().Type())
	buffer := r.AllocateLike(op.Source(), elem)
	from, to := op.Source(), buffer
	if !ir.IsA[ir.MemRefType](from.Type()) {
		from, to = r.Flat(r.Dense(from)), r.Flat(to)
	}
	r.ForEach(to, func(indices []*ir.Value) {
		memref.Store(b, bitcastScalar(b, memref.Load(b, from, indices...), elem), to, indices...)
	})
	r.Replace(op.Op, buffer)
}

// bitcastScalar is arith.bitcast for integers with a sign too.
func bitcastScalar(b *ir.Builder, v *ir.Value, to ir.Type) *ir.Value {
	signless := func(t ir.Type) ir.Type {
		if ir.IsInteger(t) {
			return ir.IntegerType(ir.IntegerWidth(t))
		}
		return t
	}
	relabel := func(v *ir.Value, t ir.Type) *ir.Value {
		if v.Type() == t {
			return v
		}
		return ir.UnrealizedCast(b, []ir.Type{t}, v).Result()
	}
	if v = relabel(v, signless(v.Type())); v.Type() != signless(to) {
		v = arith.Bitcast(b, signless(to), v)
	}
	return relabel(v, to)
}

// Access implements [bufferization.Bufferizable].
func (ExpandShapeOp) Access(int) bufferization.Access { return views }

// Layout implements [bufferization.View].
func (op ExpandShapeOp) Layout(source ir.MemRefType) ir.Attribute {
	return reshapedLayout(memref.ExpandShapeOp(op), source)
}

// reshapedLayout takes a tensor op as the memref op that is declared like it.
func reshapedLayout(view memref.StridedView, source ir.MemRefType) ir.Attribute {
	if memref.HasIdentityLayout(source) {
		return nil
	}
	g, _ := memref.GeometryOf(source)
	g = view.Apply(memref.Arithmetic{}, g)
	return ir.StridedOf(memref.Statics(g.Strides), g.Offset.Static)
}

// Bufferize implements [bufferization.Bufferizable].
func (op ExpandShapeOp) Bufferize(r bufferization.Rewriter) {
	t, sizes := op.Result().Type(), op.outputSizes()
	if op.Reassociation().Len() == 0 {
		t = ofOnes(t)
		sizes = memref.Extents(t.(ir.MemRefType).Shape.Items(), nil)
	}
	view := memref.ExpandShape(r.Builder(), t, op.Reassociation(), memref.Statics(sizes), op.Src(), memref.Dynamics(sizes)...)
	view.SetType(memref.Reshaped(view.Op()))
	r.Replace(op.Op, view)
}

// ofOnes returns a memref type with every size one, as a reshape to or from rank 0 must have.
func ofOnes(t ir.Type) ir.Type {
	buffer := t.(ir.MemRefType)
	buffer.Shape = ir.ListOf(slices.Repeat([]int64{1}, buffer.Shape.Len())...)
	return buffer
}

// Access implements [bufferization.Bufferizable].
func (CollapseShapeOp) Access(int) bufferization.Access { return views }

// Layout implements [bufferization.View].
func (op CollapseShapeOp) Layout(source ir.MemRefType) ir.Attribute {
	if !memref.IsCollapsible(source, op.Reassociation()) {
		return nil
	}
	return reshapedLayout(memref.CollapseShapeOp(op), source)
}

// Bufferize implements [bufferization.Bufferizable].
func (op CollapseShapeOp) Bufferize(r bufferization.Rewriter) {
	source := op.Src()
	if !memref.IsCollapsible(source.Type().(ir.MemRefType), op.Reassociation()) {
		source = r.Dense(source)
	} else if op.Reassociation().Len() == 0 && ofOnes(source.Type()) != source.Type() {
		source = memref.Cast(r.Builder(), ofOnes(source.Type()), source)
	}
	view := memref.CollapseShape(r.Builder(), op.Result().Type(), op.Reassociation(), source)
	view.SetType(memref.Reshaped(view.Op()))
	r.Replace(op.Op, view)
}

// Access implements [bufferization.Bufferizable].
func (ReshapeOp) Access(operand int) bufferization.Access {
	return [...]bufferization.Access{views, reads}[operand]
}

// Layout implements [bufferization.View].
func (ReshapeOp) Layout(ir.MemRefType) ir.Attribute { return nil }

// Bufferize implements [bufferization.Bufferizable].
func (op ReshapeOp) Bufferize(r bufferization.Rewriter) {
	r.Replace(op.Op, memref.Reshape(r.Builder(), op.Result().Type(), r.Dense(op.Source()), op.Shape()))
}

// Access implements [bufferization.Bufferizable].
func (DimOp) Access(int) bufferization.Access { return 0 }

// Bufferize implements [bufferization.Bufferizable]. A buffer that is only asked for its size need not be made.
func (op DimOp) Bufferize(r bufferization.Rewriter) {
	size := memref.KnownSize(op.Source(), memref.ExtentOf(op.Index()).Static)
	if size == memref.Known(ir.Dynamic) {
		op.Become(memref.DimDef)
	} else {
		r.Replace(op.Op, memref.IndexArithmetic(r.Builder()).Value(size))
	}
}

// Access implements [bufferization.Bufferizable].
func (RankOp) Access(int) bufferization.Access { return 0 }

// Bufferize implements [bufferization.Bufferizable].
func (op RankOp) Bufferize(bufferization.Rewriter) { op.Become(memref.RankDef) }
