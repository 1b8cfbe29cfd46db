package objfile

import (
	"cmp"
	"debug/macho"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/ksc/ksc/ir/ints"
)

const (
	machoPageSize   = 16 << 10 // That of arm64, which suits amd64 too.
	pageZeroSize    = 4 << 30
	mainStackSize   = 64 << 20 // As in the JIT.
	segmentReadOnly = 0x10     // dyld protects the segment once it has filled in the pointers.
	maxLibraries    = 253      // A symbol has one byte for its library, and three values are special.
	// spareCommands is room for install_name_tool to add and lengthen load commands.
	spareCommands = 256

	dyldPath  = "/usr/lib/dyld"
	libSystem = "/usr/lib/libSystem.B.dylib" // Has libc and libm.
	version1  = 1 << 16                      // 1.0.0
)

// machoLinked is an executable or a dylib. dyld binds all its imports when it loads it.
type machoLinked struct {
	*machoFile
	opts      *Options
	libraries []*Library // By ordinal, less one.
	system    int        // The ordinal of libSystem.
	text      *machoSegment

	rebase, bind, exports machoTable
	signature             signature
	uuidOffset            uint64
}

func (f *machoLinked) write() ([]byte, error) {
	executable := f.opts.Kind == Executable
	if !executable && f.opts.Name == "" {
		return nil, errors.New("a Mach-O shared library needs an install name")
	}
	if err := f.listLibraries(); err != nil {
		return nil, err
	}
	linkEdit := f.layOut()
	f.frames.Resolve(f.frameSection.Addr, f.functions.addressOf)
	f.listSymbols(func(s *symbol) bool { return !executable && s.public() }, func(s *symbol) (uint8, uint16) {
		if s.def != nil {
			return 0, 0
		}
		return 0, uint16(f.ordinal(s.Name)) << 8
	})
	f.addDyldInfo()
	f.addDataInCode(f.text.Addr)
	f.addSymbolTables(f.indirectSymbols())

	typ, flags, identifier := macho.TypeDylib, macho.FlagNoReexportedDylibs, path.Base(f.opts.Name)
	if executable { // It is not named after its file, on which its bytes must not depend.
		typ, flags, identifier = macho.TypeExec, macho.FlagPIE, "a.out"
	}
	f.signature = signature{identifier, f.size, f.text.Filesz, executable}
	f.size += f.signature.size()
	linkEdit.Filesz = f.size - linkEdit.Offset
	linkEdit.Memsz = ints.AlignUp(linkEdit.Filesz, machoPageSize)

	out, err := f.finish(typ, flags|macho.FlagNoUndefs|macho.FlagDyldLink|macho.FlagTwoLevel, f.commands())
	if err != nil {
		return nil, err
	}
	if err := f.im.write(); err != nil {
		return nil, err
	}
	f.signature.seal(out, out[f.uuidOffset:][:uuidSize])
	return out, nil
}

// listLibraries puts libSystem last, as cc does, unless it is there: dyld refuses duplicates.
func (f *machoLinked) listLibraries() error {
	f.libraries = slices.Clip(f.opts.Libraries)
	f.system = 1 + slices.IndexFunc(f.libraries, func(l *Library) bool { return l.Name == libSystem })
	if f.system == 0 {
		f.libraries = append(f.libraries, &Library{Name: libSystem, currentVersion: version1, compatibleVersion: version1})
		f.system = len(f.libraries)
	}
	if len(f.libraries) > maxLibraries {
		return fmt.Errorf("a Mach-O file cannot need more than %d libraries", maxLibraries)
	}
	return nil
}

// ordinal returns the number of the library in which dyld is to look for a name.
func (f *machoLinked) ordinal(name string) int {
	return cmp.Or(1+slices.Index(f.libraries, f.opts.provider(name)), f.system)
}

// layOut adds and positions the segments. It returns the last, __LINKEDIT, which has no size yet.
func (f *machoLinked) layOut() *machoSegment {
	addr := uint64(0)
	if f.opts.Kind == Executable {
		f.addSegment("__PAGEZERO", 0).Memsz, addr = pageZeroSize, pageZeroSize
	}
	first := len(f.segments)
	f.text = f.addSegment("__TEXT", protRead|protExecute)
	f.addImage("__TEXT", textSection, stubSection, exceptSection, readOnlySection)
	f.addFrames()
	f.addDataSegment("__DATA_CONST", segmentReadOnly, gotSection, relROSection)
	f.addDataSegment("__DATA", 0, dataSection, zeroSection)
	if len(f.debug) > 0 {
		// Go leaves this segment unmapped, but dyld and ld refuse a dylib that does.
		f.addSegment("__DWARF", protRead)
		f.addDebug()
	}
	linkEdit := f.addSegment("__LINKEDIT", protRead)

	skip := f.commands().end() + spareCommands // __TEXT starts with the header.
	for _, s := range f.segments[first:] {
		f.position(s, addr, skip)
		f.size, s.Filesz = ints.AlignUp(f.size, machoPageSize), ints.AlignUp(s.Filesz, machoPageSize)
		s.Memsz = ints.AlignUp(max(s.Memsz, s.Filesz, 1), machoPageSize)
		addr, skip = addr+s.Memsz, 0
	}
	return linkEdit
}

func (f *machoLinked) addDataSegment(name string, flags uint32, ids ...sectionID) {
	if slices.ContainsFunc(ids, func(id sectionID) bool { return f.im.sections[id].Align != 0 }) {
		f.addSegment(name, protRead|protWrite).Flag = flags
		f.addImage(name, ids...)
	}
}

// indirectSymbols returns the table that tells tools what each stub, and then each GOT slot, stands for.
func (f *machoLinked) indirectSymbols() []byte {
	const local = 0x80000000
	var stubs, slots []byte
	for _, p := range f.im.pointers {
		if p.place.section != gotSection {
			continue
		}
		index := f.symbols.index[p.target]
		if index < f.symbols.locals {
			index = local
		}
		slots = le.AppendUint32(slots, index)
		if p.call {
			stubs = le.AppendUint32(stubs, index)
		}
	}
	if s := f.byID[stubSection]; s != nil {
		s.Reserve2 = uint32(len(f.im.arch.stub().Data))
	}
	if s := f.byID[gotSection]; s != nil {
		s.Reserve1 = uint32(len(stubs) / 4)
	}
	return append(stubs, slots...)
}

const uuidSize = 16

func (f *machoLinked) commands() *loadCommands {
	text := func(s string) []byte { return append([]byte(s), 0) }
	c := f.machoFile.commands()
	c.add(loadCmdUUID, commandHead{}, [uuidSize]byte{})
	f.uuidOffset = c.end() - uuidSize
	var weakAndLazyBind [2][2]uint32
	c.add(loadCmdDyldInfoOnly, commandHead{}, f.rebase.span(), f.bind.span(), weakAndLazyBind, f.exports.span())
	if f.opts.Kind == Executable {
		c.add(loadCmdLoadDylinker, commandHead{}, uint32(pathCommandSize), text(dyldPath))
		c.add(loadCmdMain, commandHead{}, f.im.Entry()-f.text.Addr, uint64(mainStackSize))
	} else {
		c.add(loadCmdIDDylib, macho.DylibCmd{Name: dylibCommandSize}, text(f.opts.Name))
	}
	for _, l := range f.libraries {
		c.add(macho.LoadCmdDylib, macho.DylibCmd{Name: dylibCommandSize, CurrentVersion: l.currentVersion, CompatVersion: l.compatibleVersion}, text(l.Name))
	}
	for _, folder := range searchPath("@loader_path", f.libraries) {
		c.add(macho.LoadCmdRpath, macho.RpathCmd{Path: pathCommandSize}, text(folder))
	}
	c.add(loadCmdCodeSignature, commandHead{}, uint32(f.signature.limit), uint32(f.signature.size()))
	return c
}
