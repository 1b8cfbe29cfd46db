package dwarf

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/go-delve/delve/pkg/dwarf/frame"

	"github.com/ksc/ksc/asm"
)

// Frames is an .eh_frame section: one common entry, and then one for each function.
type Frames struct {
	// Data is aligned to 8 bytes. It does not end in the zero word that linkers add.
	Data []byte
	// Entries holds the offset in Data of each function's entry.
	Entries []uint32
}

// StartField is the offset, within an entry, of its one relocation: the 32-bit
// distance from that field to the function.
const StartField = 8

// How .eh_frame and its header encode a pointer.
const (
	unsigned32   = 0x03
	signed32     = 0x0b
	fromField    = 0x10
	fromHeader   = 0x30
	savedAlign   = -8
	maxPackedArg = 0x3f // The most that fits in the opcode of a frame instruction.
)

// A callFrame is what a call leaves, on one architecture.
type callFrame struct {
	codeAlign                   uint32
	stackPointer, returnAddress uint8
	pushed                      int32 // The size of the return address, if it is on the stack.
}

var callFrames = [...]callFrame{
	asm.AMD64: {codeAlign: 1, stackPointer: 7, returnAddress: 16, pushed: 8},
	asm.ARM64: {codeAlign: 4, stackPointer: 31, returnAddress: 30},
}

// NewFrames returns the unwind tables of functions.
func NewFrames(arch asm.Arch, functions []*asm.Symbol) *Frames {
	const usualEntrySize = 48
	call := callFrames[arch]
	b := &buffer{data: make([]byte, 0, usualEntrySize*(1+len(functions)))}
	start := b.open()
	b.u32(0)
	b.bytes(1, 'z', 'R', 0) // The version, and that the encoding of pointers follows.
	b.unsigned(call.codeAlign)
	b.signed(savedAlign)
	b.bytes(call.returnAddress, 1, fromField|signed32)
	b.step(asm.UnwindStep{Kind: asm.FrameAt, Reg: call.stackPointer, Value: call.pushed})
	if call.pushed != 0 {
		b.step(asm.UnwindStep{Kind: asm.SavedAt, Reg: call.returnAddress, Value: -call.pushed})
	}
	b.closeEntry(start)

	entries := make([]uint32, len(functions))
	for i, f := range functions {
		entries[i] = b.here()
		start := b.open()
		b.u32(start) // The distance back to the common entry.
		b.u32(0)
		b.u32(f.CodeSize)
		b.bytes(0) // No augmentation.
		at := uint32(0)
		for _, step := range f.Unwind {
			if step.Offset >= f.CodeSize {
				break
			}
			b.advance((step.Offset - at) / call.codeAlign)
			if step.Kind == asm.Outermost {
				b.bytes(frame.DW_CFA_undefined, call.returnAddress)
			} else {
				b.step(step)
			}
			at = step.Offset
		}
		b.closeEntry(start)
	}
	return &Frames{b.data, entries}
}

func (b *buffer) closeEntry(start uint32) {
	for b.here()%addressSize != 0 {
		b.bytes(frame.DW_CFA_nop)
	}
	b.close(start)
}

func (b *buffer) advance(delta uint32) {
	switch {
	case delta == 0:
	case delta <= maxPackedArg:
		b.bytes(frame.DW_CFA_advance_loc | byte(delta))
	case delta <= math.MaxUint8:
		b.bytes(frame.DW_CFA_advance_loc1, byte(delta))
	case delta <= math.MaxUint16:
		b.bytes(frame.DW_CFA_advance_loc2)
		b.u16(uint16(delta))
	default:
		b.bytes(frame.DW_CFA_advance_loc4)
		b.u32(delta)
	}
}

// step relies on the numbers of registers being below 128, and so one byte long.
func (b *buffer) step(s asm.UnwindStep) {
	switch s.Kind {
	case asm.FrameAt:
		if s.Value >= 0 {
			b.bytes(frame.DW_CFA_def_cfa, s.Reg)
			b.unsigned(uint32(s.Value))
		} else { // The function has removed its arguments.
			b.bytes(frame.DW_CFA_def_cfa_sf, s.Reg)
			b.signed(int64(s.Value / savedAlign))
		}
	case asm.SavedAt:
		if s.Reg <= maxPackedArg && s.Value <= 0 {
			b.bytes(frame.DW_CFA_offset | s.Reg)
			b.unsigned(uint32(s.Value / savedAlign))
		} else {
			b.bytes(frame.DW_CFA_offset_extended_sf, s.Reg)
			b.signed(int64(s.Value / savedAlign))
		}
	case asm.SavedIn:
		b.bytes(frame.DW_CFA_register, s.Reg, byte(s.Value))
	case asm.Restored:
		if s.Reg <= maxPackedArg {
			b.bytes(frame.DW_CFA_restore | s.Reg)
		} else {
			b.bytes(frame.DW_CFA_restore_extended, s.Reg)
		}
	case asm.Remember:
		b.bytes(frame.DW_CFA_remember_state)
	case asm.Recall:
		b.bytes(frame.DW_CFA_restore_state)
	}
}

// Resolve fills in where the functions are, given the address of Data.
func (f *Frames) Resolve(address uint64, addressOf func(function int) uint64) {
	for i, entry := range f.Entries {
		field := uint64(entry + StartField)
		binary.LittleEndian.PutUint32(f.Data[field:], uint32(addressOf(i)-address-field))
	}
}

// HeaderSize returns the size of what Header returns.
func (f *Frames) HeaderSize() int { return 12 + 8*len(f.Entries) }

// Header returns the .eh_frame_hdr section, by which a running program finds an entry.
// It belongs at headerAddress, which is aligned to 4 bytes, with Data at address.
func (f *Frames) Header(headerAddress, address uint64, addressOf func(function int) uint64) []byte {
	type row struct{ function, entry int32 }
	rows := make([]row, len(f.Entries))
	for i, entry := range f.Entries {
		rows[i] = row{int32(addressOf(i) - headerAddress), int32(address + uint64(entry) - headerAddress)}
	}
	slices.SortFunc(rows, func(x, y row) int { return cmp.Compare(x.function, y.function) })

	b := buffer{data: make([]byte, 0, f.HeaderSize())}
	b.bytes(1, fromField|signed32, unsigned32, fromHeader|signed32)
	b.u32(uint32(address-headerAddress) - b.here())
	b.u32(uint32(len(rows)))
	for _, r := range rows {
		b.u32(uint32(r.function))
		b.u32(uint32(r.entry))
	}
	return b.data
}
