package memref

import (
	"slices"

	"github.com/ksc/ksc/dialects/internal/shape"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
)

// dense returns the memref that is the result of an op, with no gaps, at an address that is yet to be set.
func dense(f *interp.Frame, op *ir.Op, dynamicSizes []ir.Use) (m *interp.MemRef, bytes int64) {
	t, a := typeOf(op.Result()), Arithmetic{running: f}
	if !HasIdentityLayout(t) {
		f.Refuse("'%s' does not have the identity layout", t)
	}
	sizes := a.Mixed(t.Shape.Items(), dynamicSizes)
	if slices.ContainsFunc(sizes, func(size Extent) bool { return size.Static < 0 }) {
		f.Faultf("has a negative size")
	}
	return a.RowMajor(sizes).over(new(interp.MemRef)), ir.MulSizes(a.Product(sizes).Static, f.SizeOf(t.Elem))
}

// allocate gives an op a result in memory from some place.
func allocate(f *interp.Frame, op *ir.Op, dynamicSizes []ir.Use, place func(bytes int64) uint64) {
	m, bytes := dense(f, op, dynamicSizes)
	m.Allocated = place(bytes)
	m.Aligned = m.Allocated
	f.Set(op, m)
}

// Interpret implements [interp.Op].
func (op AllocOp) Interpret(f *interp.Frame) { allocate(f, op.Op, op.DynamicSizes(), f.Allocate) }

// Interpret implements [interp.Op].
func (op AllocaOp) Interpret(f *interp.Frame) { allocate(f, op.Op, op.DynamicSizes(), f.AllocateStack) }

// Interpret implements [interp.Op].
func (op GetGlobalOp) Interpret(f *interp.Frame) {
	allocate(f, op.Op, nil, func(int64) uint64 { return f.AddressOf(op.Global()) })
}

// Interpret implements [interp.Op]. The array always moves, so that any use of the old one is found.
func (op ReallocOp) Interpret(f *interp.Frame) {
	old := f.MemRef(op.Source())
	allocate(f, op.Op, op.Operands()[1:], func(bytes int64) uint64 {
		moved := f.Allocate(bytes)
		f.Copy(moved, old.Aligned, min(bytes, old.Sizes[0]*f.SizeOf(typeOf(op.Source()).Elem)))
		f.Free(old.Allocated)
		return moved
	})
}

// Interpret implements [interp.Op].
func (op DeallocOp) Interpret(f *interp.Frame) { f.Free(f.MemRef(op.Memref()).Allocated) }

// Interpret implements [interp.Op].
func (op AllocaScopeOp) Interpret(f *interp.Frame) {
	defer f.ReleaseStack(f.StackHeight())
	f.Set(op.Op, f.Run(op.BodyRegion())...)
}

// IsDeclaration implements [interp.Global]. As in MLIR, a private global with no value is not looked for elsewhere.
func (op GlobalOp) IsDeclaration() bool { return op.InitialValue() == nil && !op.IsPrivate() }

// Size implements [interp.Global].
func (op GlobalOp) Size(f *interp.Frame) int64 {
	count, _ := ir.ElementCount(op.Type().(ir.MemRefType))
	return ir.MulSizes(count, f.SizeOf(ir.ElementOf(op.Type())))
}

// Initialize implements [interp.Global].
func (op GlobalOp) Initialize(f *interp.Frame, address uint64) {
	if elements, ok := op.InitialValue().(ir.ElementsAttr); ok {
		f.StoreElements(address, ir.ElementOf(op.Type()), elements)
	}
}

// Interpret implements [interp.Op].
func (op LoadOp) Interpret(f *interp.Frame) {
	f.Set(op.Op, f.Load(f.Element(op.Memref(), f.Indices(op.Indices())), op.Result().Type()))
}

// Interpret implements [interp.Op].
func (op StoreOp) Interpret(f *interp.Frame) {
	f.Store(f.Element(op.Memref(), f.Indices(op.Indices())), op.Value().Type(), f.Value(op.Value()))
}

// Interpret implements [interp.Op].
func (PrefetchOp) Interpret(*interp.Frame) {}

// Interpret implements [interp.Op].
func (op CopyOp) Interpret(f *interp.Frame) {
	from, to, size := f.MemRef(op.Source()), f.MemRef(op.Target()), f.SizeOf(ir.ElementOf(op.Source().Type()))
	if !slices.Equal(from.Sizes, to.Sizes) {
		f.Faultf("copies an array of shape %v to one of shape %v", from.Sizes, to.Sizes)
	}
	var copyPart func(dimension int, source, target int64)
	copyPart = func(d int, source, target int64) {
		if d == len(from.Sizes) {
			f.Copy(to.Aligned+uint64(target*size), from.Aligned+uint64(source*size), size)
			return
		}
		for i := range from.Sizes[d] {
			f.Spend(1)
			copyPart(d+1, source+i*from.Strides[d], target+i*to.Strides[d])
		}
	}
	if !slices.Contains(from.Sizes, 0) {
		copyPart(0, from.Offset, to.Offset)
	}
}

// update replaces an element, and gives an op the one that was there.
func update(f *interp.Frame, op *ir.Op, array *ir.Value, indices []ir.Use, next func(old interp.Value) interp.Value) {
	address, t := f.Element(array, f.Indices(indices)), op.Result().Type()
	old := f.Load(address, t)
	f.Store(address, t, next(old))
	f.Set(op, old)
}

// Interpret implements [interp.Op].
func (op AtomicRMWOp) Interpret(f *interp.Frame) {
	update(f, op.Op, op.Memref(), op.Indices(), func(old interp.Value) interp.Value {
		if combiner := op.Kind().Combiner(); combiner != nil {
			return f.Apply(combiner, op.Op, old, f.Value(op.Value()))
		}
		return f.Value(op.Value())
	})
}

// Interpret implements [interp.Op].
func (op GenericAtomicRMWOp) Interpret(f *interp.Frame) {
	update(f, op.Op, op.Memref(), op.Indices(), func(old interp.Value) interp.Value { return f.Run(op.AtomicBody(), old)[0] })
}

// Interpret implements [interp.Op].
func (op DimOp) Interpret(f *interp.Frame) {
	if !f.Poisoned(op.Op) {
		shape.InterpretDim(f, op.Op, f.MemRef(op.Source()).Sizes)
	}
}

// Interpret implements [interp.Op].
func (op RankOp) Interpret(f *interp.Frame) {
	if !f.Poisoned(op.Op) {
		f.Set(op.Op, interp.Index(int64(len(f.MemRef(op.Memref()).Sizes))))
	}
}

// Interpret implements [interp.Op].
func (op ExtractAlignedPointerAsIndexOp) Interpret(f *interp.Frame) {
	if !f.Poisoned(op.Op) {
		f.Set(op.Op, interp.Index(int64(f.MemRef(op.Source()).Aligned)))
	}
}

// Interpret implements [interp.Op].
func (op ExtractStridedMetadataOp) Interpret(f *interp.Frame) {
	if f.Poisoned(op.Op) {
		return
	}
	m := f.MemRef(op.Source())
	results := []interp.Value{Geometry{}.over(m), interp.Index(m.Offset)}
	for _, n := range slices.Concat(m.Sizes, m.Strides) {
		results = append(results, interp.Index(n))
	}
	f.Set(op.Op, results...)
}

// Interpret implements [interp.Op].
func (op AssumeAlignmentOp) Interpret(f *interp.Frame) { f.Set(op.Op, f.Value(op.Memref())) }

// Interpret implements [interp.Op].
func (op DistinctObjectsOp) Interpret(f *interp.Frame) { f.Set(op.Op, f.Values(op.Memrefs())...) }
