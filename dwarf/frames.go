package dwarf

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/go-delve/delve/pkg/dwarf/frame"

	"github.com/ksc/ksc/asm"
)

// Function is what [NewFrames] needs to know of one.
type Function struct {
	Unwind   []asm.UnwindStep
	CodeSize uint32
	// Personality is zero unless it has an [ExceptionTable]. Functions have the same number if they have the same personality.
	Personality int32
}

// Frames is an .eh_frame section: an entry for each function, after a common one for each personality and for none.
type Frames struct {
	// Data is aligned to 8 bytes. It does not end in the zero word that linkers add.
	Data []byte
	// Entries holds the offset in Data of each function's entry.
	Entries []uint32
	// Pointers are the fields of Data that have yet to be filled in, in order of offset.
	Pointers []Pointer
	form     PointerForm
}

// PointerForm is how a [Pointer] is stored.
type PointerForm uint8

// The forms.
const (
	Relative PointerForm = iota // The 32-bit distance from the field.
	Absolute                    // The 64-bit address.
)

// Pointer is a field that leads to some part of the function with the given index.
type Pointer struct {
	Offset   uint32
	Part     Part
	Function int
}

// Part is what a [Pointer] leads to.
type Part uint8

// The parts of a function.
const (
	Code        Part = iota
	Table            // Its [ExceptionTable].
	Personality      // A word that holds the address of its personality.
	NumParts
)

// How .eh_frame, its header and exception tables encode a number or a pointer.
const (
	address64    = 0x00
	unsignedLEB  = 0x01
	unsigned32   = 0x03
	signed32     = 0x0b
	fromField    = 0x10
	fromHeader   = 0x30
	indirect     = 0x80
	omitted      = 0xff
	savedAlign   = -8
	maxPackedArg = 0x3f // The most that fits in the opcode of a frame instruction.
)

var pointerForms = [...]struct{ encoding, size uint8 }{Relative: {fromField | signed32, 4}, Absolute: {address64, 8}}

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

// A frameWriter makes [Frames].
type frameWriter struct {
	buffer
	Frames
	callFrame
}

// number adds a field of the size of a pointer.
func (w *frameWriter) number(n uint32) {
	if w.u32(n); w.form == Absolute {
		w.u32(0)
	}
}

func (w *frameWriter) pointer(part Part, function int) {
	w.Pointers = append(w.Pointers, Pointer{w.here(), part, function})
	w.number(0)
}

// common adds the entry that a function shares with those of the same personality.
func (w *frameWriter) common(function int, hasPersonality bool) {
	form, augmentation := pointerForms[w.form], "zR" // It has a length, and then the encoding of the code's address.
	if hasPersonality {
		augmentation = "zPLR" // The personality, and the encoding of the table's address, come between.
	}
	start := w.open()
	w.u32(0)
	w.bytes(1) // The version.
	w.text(augmentation)
	w.unsigned(w.codeAlign)
	w.signed(savedAlign)
	if w.bytes(w.returnAddress); hasPersonality {
		w.bytes(3+form.size, indirect|form.encoding)
		w.pointer(Personality, function)
		w.bytes(form.encoding, form.encoding)
	} else {
		w.bytes(1, form.encoding)
	}
	w.step(asm.UnwindStep{Kind: asm.FrameAt, Reg: w.stackPointer, Value: w.pushed})
	if w.pushed != 0 {
		w.step(asm.UnwindStep{Kind: asm.SavedAt, Reg: w.returnAddress, Value: -w.pushed})
	}
	w.closeEntry(start)
}

// NewFrames returns the unwind tables of functions.
func NewFrames(arch asm.Arch, functions []Function, form PointerForm) *Frames {
	const usualEntrySize = 48
	w := &frameWriter{
		buffer{data: make([]byte, 0, usualEntrySize*(1+len(functions)))},
		Frames{Entries: make([]uint32, len(functions)), Pointers: make([]Pointer, 0, len(functions)), form: form},
		callFrames[arch],
	}
	w.common(0, false)
	commons := map[int32]uint32{} // By personality.
	for i, f := range functions {
		common := uint32(0)
		if f.Personality != 0 {
			if common = commons[f.Personality]; common == 0 {
				common, commons[f.Personality] = w.here(), w.here()
				w.common(i, true)
			}
		}
		w.Entries[i] = w.here()
		start := w.open()
		w.u32(start - common)
		w.pointer(Code, i)
		if w.number(f.CodeSize); f.Personality != 0 {
			w.bytes(pointerForms[form].size)
			w.pointer(Table, i)
		} else {
			w.bytes(0) // No augmentation.
		}
		at := uint32(0)
		for _, step := range f.Unwind {
			if step.Offset >= f.CodeSize {
				break
			}
			w.advance((step.Offset - at) / w.codeAlign)
			if step.Kind == asm.Outermost {
				w.bytes(frame.DW_CFA_undefined, w.returnAddress)
			} else {
				w.step(step)
			}
			at = step.Offset
		}
		w.closeEntry(start)
	}
	w.Data = w.data
	return &w.Frames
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

// Resolve fills in the pointers, given the address of Data.
func (f *Frames) Resolve(address uint64, addressOf func(function int, part Part) uint64) {
	for _, p := range f.Pointers {
		if to := addressOf(p.Function, p.Part); f.form == Absolute {
			binary.LittleEndian.PutUint64(f.Data[p.Offset:], to)
		} else {
			binary.LittleEndian.PutUint32(f.Data[p.Offset:], uint32(to-address-uint64(p.Offset)))
		}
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
