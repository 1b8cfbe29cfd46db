package interp

import (
	"bytes"
	"fmt"
	"math"

	"github.com/ksc/ksc/ir"
)

// The limits on what a program holds at one time, in bytes. The interpreter needs as much again.
const (
	MaxMemory = 1 << 31
	MaxStack  = 1 << 28
	MaxValue  = 1 << 26
)

// An address is the number of a block and a place in that block's window. The block stands in the
// middle of its window and its number is not soon used again. So an address is a plain integer,
// and one that has strayed or outlived its block still says which block it came from.
const (
	windowBits = 33
	blockStart = 1 << (windowBits - 1)
	maxBlocks  = 1 << (63 - windowBits)
	blockStep  = 1021 // Odd, so that every number comes round; and a stray index seldom finds another block.
)

const (
	rememberedFrees = 1 << 16 // How many freed blocks can still say where that happened.
	blockOverhead   = 128     // What a block counts for beyond its size.
	bytesPerStep    = 8
	maxFrameValues  = MaxStack / 8
)

// storage says how long a block lasts.
type storage uint8

const (
	heap storage = iota
	stack
	static
	code
)

// block is one allocation.
type block struct {
	Bytes
	number     uint64
	storage    storage
	isConstant bool
	byLibrary  bool // A library allocated it.
	freedBy    *ir.Op
	callee     *symbol // Of code.
}

func (b *block) address() uint64 { return b.number<<windowBits + blockStart }
func (b *block) cost() int64     { return int64(len(b.data)) + blockOverhead }

type memory struct {
	blocks      map[uint64]*block
	recent      [64]*block // A cache of blocks, by the low bits of their numbers.
	last        uint64
	stack       []*block
	freed       []*block
	used        [code + 1]int64
	frameValues int
}

// find returns the block in whose window an address lies, or nil.
func (m *memory) find(address uint64) *block {
	number := address >> windowBits
	cached := &m.recent[number%uint64(len(m.recent))]
	if *cached == nil || (*cached).number != number {
		*cached = m.blocks[number]
	}
	return *cached
}

func (m *memory) forget(b *block) {
	delete(m.blocks, b.number)
	m.recent[b.number%uint64(len(m.recent))] = nil
}

func (m *memory) StackHeight() int { return len(m.stack) }

func (m *memory) ReleaseStack(height int) {
	for len(m.stack) > height {
		top := len(m.stack) - 1
		m.used[stack] -= m.stack[top].cost()
		m.forget(m.stack[top])
		m.stack[top], m.stack = nil, m.stack[:top]
	}
}

func (f *Frame) checkRoom(size int64) {
	if used, most := f.machine.memory.used, f.machine.maxMemory; uint64(size) > uint64(most) || size+used[heap]+used[static]+used[stack] > most {
		f.Refuse("the program needs more than the limit of %d bytes of memory", most)
	}
}

func (f *Frame) allocate(kind storage, size int64, origin *ir.Op) *block {
	m := &f.machine.memory
	if kind == stack && (uint64(size) > MaxStack || size+m.used[stack] > MaxStack) {
		f.overflow()
	}
	if f.checkRoom(size); m.blocks == nil {
		m.blocks = map[uint64]*block{}
	}
	for m.last += blockStep; m.last%maxBlocks == 0 || m.blocks[m.last%maxBlocks] != nil; {
		m.last += blockStep
	}
	b := &block{Bytes: unset(size), number: m.last % maxBlocks, storage: kind}
	b.origin, m.blocks[b.number] = origin, b
	m.used[kind] += b.cost()
	return b
}

// Allocate returns the address of new memory on the heap, which suits any alignment.
func (f *Frame) Allocate(size int64) uint64 {
	b := f.allocate(heap, size, f.inProgram().op)
	b.byLibrary = f.scope.isLibrary
	return b.address()
}

// Leak returns a [*Fault] if some memory that a library has allocated for the program is not freed, and else nil.
func (m *Machine) Leak() error {
	var oldest *block
	count := 0
	for _, b := range m.memory.blocks {
		if b.byLibrary && b.freedBy == nil {
			if count++; oldest == nil || b.number < oldest.number {
				oldest = b
			}
		}
	}
	if oldest == nil {
		return nil
	}
	return &Fault{oldest.origin.Errorf("allocates the first of %d blocks that are never freed", count)}
}

// AllocateStack is [Frame.Allocate] for memory that lasts until the function returns.
func (f *Frame) AllocateStack(size int64) uint64 {
	b := f.allocate(stack, size, f.inProgram().op)
	f.machine.memory.stack = append(f.machine.memory.stack, b)
	return b.address()
}

// StackHeight returns a mark for [Frame.ReleaseStack].
func (f *Frame) StackHeight() int { return f.machine.memory.StackHeight() }

// ReleaseStack ends the memory that the frame has put on the stack since a mark.
func (f *Frame) ReleaseStack(height int) { f.machine.memory.ReleaseStack(max(height, f.stack)) }

// AllocatedSize returns the size of what [Frame.Allocate] gave, which must not be freed yet.
func (f *Frame) AllocatedSize(address uint64) int64 {
	switch b := f.live("frees", address); {
	case b.storage != heap:
		f.fault("frees memory that is not on the heap", b.allocation())
	case address != b.address():
		f.fault("frees an address that is not the start of its allocation", b.allocation())
	default:
		return int64(len(b.data))
	}
	return 0
}

// Free ends what [Frame.Allocate] gave. It does nothing with a null address.
func (f *Frame) Free(address uint64) {
	if address == 0 {
		return
	}
	m := &f.machine.memory
	m.used[heap] -= f.AllocatedSize(address) + blockOverhead
	b := m.find(address)
	b.data, b.known, b.freedBy = nil, nil, f.inProgram().op
	if m.freed = append(m.freed, b); len(m.freed) > rememberedFrees {
		m.forget(m.freed[0])
		m.freed = m.freed[1:]
	}
}

func (b *block) allocation() note { return note{b.origin, "the memory comes from here"} }

// live returns the block of an address that the op in hand does something with.
func (f *Frame) live(verb string, address uint64) *block {
	b := f.machine.memory.find(address)
	switch number, last := address>>windowBits, f.machine.memory.last; {
	case b != nil && b.freedBy == nil:
	case b != nil:
		f.fault(verb+" memory that has been freed", note{b.freedBy, "it was freed here"}, b.allocation())
	case address < 1<<16:
		f.fault(verb + " memory through a null pointer")
	case number == 0 || number > last || last < maxBlocks && number%blockStep != 0:
		f.fault(fmt.Sprintf("%s memory at %#x, where nothing was allocated", verb, address))
	default:
		f.fault(verb + " memory that is gone: it was on the stack of a function or scope that has ended, or was freed long ago")
	}
	return b
}

func (f *Frame) access(verb string, address uint64, size int64) (*block, Bytes) {
	b := f.live(verb, address)
	offset := int64(address - b.address())
	if offset < 0 || size < 0 || size > int64(len(b.data))-offset {
		f.fault(fmt.Sprintf("is out of bounds: it %s %d bytes at offset %d of %d", verb, uint64(size), offset, len(b.data)), b.allocation())
	}
	f.Spend(size / bytesPerStep)
	return b, Bytes{b.data[offset : offset+size], b.known[offset : offset+size], f.op}
}

func (f *Frame) read(address uint64, size int64) Bytes {
	_, view := f.access("reads", address, size)
	return view
}

func (f *Frame) write(address uint64, size int64) Bytes {
	b, view := f.access("writes", address, size)
	if b.isConstant {
		f.fault("writes memory that is constant", b.allocation())
	}
	return view
}

// Load returns the value of type t at an address.
func (f *Frame) Load(address uint64, t ir.Type) Value {
	return f.decode(f.read(address, f.storedSize(t)), t, f.inProgram().op)
}

// Store puts a value of type t at an address.
func (f *Frame) Store(address uint64, t ir.Type, v Value) {
	f.write(address, f.storedSize(t)).encode(f.inMemory(v, t))
}

// Unset makes the memory from an address to the end of its allocation as if it had never been written.
func (f *Frame) Unset(address uint64) {
	b, _ := f.access("writes", address, 0)
	f.write(address, int64(len(b.data))-int64(address-b.address())).encode(nil)
}

// Copy copies bytes, set or not, between places that may overlap.
func (f *Frame) Copy(to, from uint64, size int64) {
	if size != 0 {
		source := f.read(from, size)
		f.write(to, size).encode(&source)
	}
}

// CopyApart is [Frame.Copy] between places that must be the same or else not overlap.
func (f *Frame) CopyApart(to, from uint64, size int64) {
	if f.Copy(to, from, size); to != from && max(to, from)-min(to, from) < uint64(size) {
		f.Faultf("copies between places that overlap")
	}
}

// Fill puts a value of type t in each of some elements.
func (f *Frame) Fill(address uint64, t ir.Type, v Value, count int64) {
	if size := f.SizeOf(t); count != 0 && size != 0 {
		all := f.write(address, ir.MulSizes(size, count))
		all.slice(0, size).encode(f.inMemory(v, t))
		for done := size; done < size*count; done *= 2 {
			copy(all.data[done:], all.data[:done])
			copy(all.known[done:], all.known[:done])
		}
	}
}

// Read returns some bytes, which must all be set. They last until the next write.
func (f *Frame) Read(address uint64, size int64) []byte {
	if size == 0 {
		return nil
	}
	view := f.read(address, size)
	if !view.isKnown(8 * int(size)) {
		f.fault("depends on memory that was never set", f.machine.memory.find(address).allocation())
	}
	return view.data
}

// ReadString returns the bytes before the first zero, or the first limit bytes if that is sooner.
func (f *Frame) ReadString(address uint64, limit int64) string {
	b, _ := f.access("reads", address, 0)
	rest := b.data[address-b.address():]
	length := int64(bytes.IndexByte(rest, 0))
	if length < 0 {
		length = int64(len(rest))
	}
	return string(f.Read(address, min(length+1, limit))[:min(length, limit)])
}

// String returns the C string at an address.
func (f *Frame) String(address Value) string {
	return f.ReadString(f.IntOf(address).Unsigned(), math.MaxInt64)
}

// Write puts some bytes at an address.
func (f *Frame) Write(address uint64, data string) {
	if data != "" {
		view := f.write(address, int64(len(data)))
		copy(view.data, data)
		markKnown(view.known)
	}
}
