package interp

import (
	"encoding/binary"

	"github.com/ksc/ksc/ir"
)

// MemRef is the value of a memref. In memory a ranked one is MLIR's descriptor: these fields,
// a word each. An unranked memref is two words: its rank, and the address of such a descriptor.
type MemRef struct {
	Allocated, Aligned uint64
	Offset             int64
	Sizes, Strides     []int64
}

// IsAttribute implements [Value].
func (*MemRef) IsAttribute() {}

const wordSize = 8

func descriptorSize(rank int) int64 { return wordSize * (3 + 2*int64(rank)) }

func (b Bytes) memRef(rank int) *MemRef {
	words := make([]int64, descriptorSize(rank)/wordSize)
	for i := range words {
		words[i] = int64(binary.LittleEndian.Uint64(b.data[wordSize*i:]))
	}
	return &MemRef{uint64(words[0]), uint64(words[1]), words[2], words[3 : 3+rank : 3+rank], words[3+rank:]}
}

// MemRef returns a memref, ranked or not, which must be defined.
func (f *Frame) MemRef(v *ir.Value) *MemRef {
	value := f.Value(v)
	if ranked, ok := value.(*MemRef); ok {
		return ranked
	}
	if ir.IsA[ir.MemRefType](v.Type()) {
		f.Need(value)
	}
	rank, address := f.IntOf(f.Member(value, 0, ir.I64)).Unsigned(), f.IntOf(f.Member(value, wordSize, ir.I64)).Unsigned()
	descriptor := f.read(address, descriptorSize(int(min(rank, MaxMemory))))
	if !descriptor.isKnown(8 * len(descriptor.data)) {
		f.Need(&descriptor)
	}
	return descriptor.memRef(int(rank))
}

// inMemory returns a value as memory or lowered code must have it. An unranked memref gets its
// descriptor only now. That stays on the heap, since nothing says how long it is needed.
func (f *Frame) inMemory(v Value, t ir.Type) Value {
	if a, ok := v.(*Array); ok && ir.IsA[ir.VectorType](t) {
		return f.pack(a, t.(ir.VectorType))
	}
	m, ok := v.(*MemRef)
	if !ok || !ir.IsA[ir.UnrankedMemRefType](t) {
		return v
	}
	descriptor := f.allocate(heap, descriptorSize(len(m.Sizes)), f.op)
	descriptor.encode(m)
	pair := f.NewAggregate(t, nil)
	pair.Set(0, ir.I64, Index(int64(len(m.Sizes))))
	pair.Set(wordSize, ir.I64, Address(descriptor.address()))
	return pair.Value(t)
}

// Element returns the address of an element of a memref. Each index must be within its dimension.
func (f *Frame) Element(v *ir.Value, indices []int64) uint64 {
	m := f.MemRef(v)
	position := m.Offset
	for i, index := range indices {
		f.checkIndex(i, index, m.Sizes[i])
		position += index * m.Strides[i]
	}
	return m.Aligned + uint64(position*f.SizeOf(ir.ElementOf(v.Type())))
}
