// Package objfile links machine code, and writes it as ELF and Mach-O objects,
// executables and shared libraries.
//
// Linking knows no file format. It binds references and drops what nothing reaches
// (resolve.go), gives each symbol, stub and GOT slot an offset in a section
// (layout.go), and, once the sections have addresses, copies and relocates them.
// [Write] wraps the result in a file format; [Link] serves a loader
// that puts it straight into memory.
package objfile

import (
	"iter"

	"github.com/ksc/ksc/asm"
)

// LinkOptions says what [Link] keeps and how it binds.
type LinkOptions struct {
	// Entry names the one function that the image exists to run; it may be Local.
	// If it is empty, the image has every Global and Weak symbol. Either way,
	// whatever those do not reach is dropped.
	Entry string
	// Replaceable makes the image reach its own Global and Weak symbols through
	// [Pointer] words, as it does imports, so that a loader can redirect them.
	// A function's calls to itself, and PC-relative references, stay direct.
	Replaceable bool
}

// Link resolves and lays out objects for loading into memory. The objects must not
// change while the image is in use.
func Link(objects []*asm.Object, opts LinkOptions) (*Image, error) {
	r, err := newResolver(objects)
	if err != nil {
		return nil, err
	}
	im := &Image{resolver: r, replaceable: opts.Replaceable}
	if opts.Entry == "" {
		r.keepIf((*symbol).exported)
	} else {
		if im.start, err = r.entry(opts.Entry); err != nil {
			return nil, err
		}
		r.keep(im.start)
	}
	if err := im.link(); err != nil {
		return nil, err
	}
	return im, nil
}

// Arch returns the instruction set of the image.
func (im *Image) Arch() asm.Arch { return im.target }

// Extent is the room that part of an image needs, in bytes.
type Extent struct{ Size, Align uint64 }

// Memory is room for part of an image.
type Memory struct {
	Addr  uint64 // Where Bytes will be when the code runs.
	Bytes []byte
}

// Extents returns the room needed by the part of the image that never changes,
// which must be executable, and by the part that must be writable.
func (im *Image) Extents() (code, data Extent) {
	for _, s := range im.sections[textSection:relROSection] {
		code.reserve(s.Extent)
	}
	for _, s := range im.sections[relROSection:] {
		data.reserve(s.Extent)
	}
	return code, data
}

// Place writes the image to memory that fits its [Image.Extents]. The two parts must
// be within 2 GiB of each other, and data must start out as zeros. Filling in pointers to imports is left to the caller.
func (im *Image) Place(code, data Memory) error {
	im.assign(code, textSection, relROSection)
	im.assign(data, relROSection, numSections)
	return im.write()
}

// assign packs the sections from first up to end into mem.
func (im *Image) assign(mem Memory, first, end sectionID) {
	var used Extent
	for id := first; id < end; id++ {
		s := &im.sections[id]
		offset := used.reserve(s.Extent)
		s.Memory = Memory{mem.Addr + offset, mem.Bytes[offset:used.Size]}
	}
}

// Entry returns the address of [LinkOptions.Entry] in a placed image.
func (im *Image) Entry() uint64 { return im.addr(im.symbols[im.start].place) }

// Exports yields the Global and Weak symbols of a placed image, with their addresses.
func (im *Image) Exports() iter.Seq2[*asm.Symbol, uint64] {
	return func(yield func(*asm.Symbol, uint64) bool) {
		for i := range im.symbols {
			if s := &im.symbols[i]; s.live && s.exported() && !yield(s.def, im.addr(s.place)) {
				return
			}
		}
	}
}

// Pointer is a 64-bit word, in the writable part of an image, that has to hold the
// address of Target plus Addend.
type Pointer struct {
	Addr   uint64
	Target asm.Ref
	Addend int32
	Call   bool // Only a stub reads the word, to jump there.
	Filled bool // Target is the image's own replaceable symbol, so the word is already right.
}

// Pointers yields the words of a placed image that its loader has a say in, apart from [Image.FunctionPointers].
func (im *Image) Pointers() iter.Seq[Pointer] {
	return func(yield func(Pointer) bool) {
		for _, p := range im.pointers {
			target := &im.symbols[p.target]
			if im.indirect(target) && !im.isToGuarded(p) && !yield(Pointer{im.addr(p.place), target.Ref, p.addend, p.call, target.def != nil}) {
				return
			}
		}
	}
}

// FunctionPointer is a word that holds the address of one of the image's own guarded functions, for any code to call.
type FunctionPointer struct {
	Addr, Function uint64
	Entry          asm.Entry
	IsReplaceable  bool
}

// FunctionPointers yields those of a placed image.
func (im *Image) FunctionPointers() iter.Seq[FunctionPointer] {
	return func(yield func(FunctionPointer) bool) {
		for _, p := range im.pointers {
			target := &im.symbols[p.target]
			if im.isToGuarded(p) && !yield(FunctionPointer{im.addr(p.place), im.addr(target.place), target.def.Entry, im.indirect(target)}) {
				return
			}
		}
	}
}

func (im *Image) isToGuarded(p pointer) bool {
	def := im.symbols[p.target].def
	return def != nil && def.Entry.IsGuarded && !p.call && p.addend == 0
}
