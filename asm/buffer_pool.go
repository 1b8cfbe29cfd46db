package asm

import (
	"bytes"
	"hash/maphash"

	"github.com/ksc/ksc/ir/ints"
)

// Constant returns the address of a copy of data that follows the code. It is
// aligned to its length, which is a power of two.
func (b *Buffer) Constant(data []byte) Mem { return b.intern(data, int32(len(data))) }

// CString returns the address of a copy of text, with a zero after it, that follows the code.
func (b *Buffer) CString(text string) Mem { return b.intern(append([]byte(text), 0), 1) }

func (b *Buffer) intern(data []byte, align int32) Mem {
	if b.poolIndex == nil {
		b.poolIndex, b.seed = map[uint64]int32{}, maphash.MakeSeed()
	}
	size, hash := int32(len(data)), maphash.Bytes(b.seed, data)
	offset, known := b.poolIndex[hash]
	if !known || offset%align != 0 || !bytes.HasPrefix(b.pool[offset:], data) {
		offset = b.reserve(size, align)
		copy(b.pool[offset:], data)
		b.poolIndex[hash] = offset
	}
	return Mem{Kind: MemPool, Disp: offset}
}

func (b *Buffer) reserve(size, align int32) (offset int32) {
	offset = ints.AlignUp(int32(len(b.pool)), align)
	b.pool = append(b.pool, make([]byte, int(offset+size)-len(b.pool))...)
	b.align = max(b.align, uint32(align))
	return offset
}

// EntrySize is the size of an entry of a jump table.
const EntrySize = 4

// Table returns the address of a jump table of n entries that follows the code.
func (b *Buffer) Table(n int) Mem {
	return Mem{Kind: MemPool, Disp: b.reserve(int32(n)*EntrySize, EntrySize)}
}

// SetEntry makes entry i of a table hold the signed distance from the table to target.
func (b *Buffer) SetEntry(table Mem, i int, target Label) {
	b.entries = append(b.entries, entry{table.Disp, table.Disp + int32(i)*EntrySize, target})
}

// An entry is a part of the pool that holds the distance from its table to a label.
type entry struct {
	table, offset int32
	target        Label
}
