package foreign

import (
	"bytes"
	"debug/macho"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ksc/ksc/asm"
)

// From <mach-o/nlist.h> and <mach-o/loader.h>.
const (
	symbolImported       = 0x01 // N_EXT | N_UNDF
	symbolExported       = 0x0f // N_EXT | N_SECT
	symbolIsResolver     = 0x100
	sectionTypeMask      = 0xff
	sectionThreadLocal   = 0x13
	sectionHasCode       = 0x80000400
	loadUUID             = 0x1b
	maxSectionNameLength = 16
)

func machOArch(f *macho.File) asm.Arch {
	return map[macho.Cpu]asm.Arch{macho.CpuAmd64: asm.AMD64, macho.CpuArm64: asm.ARM64}[f.Cpu]
}

// openMachO picks a part of a file that may be fat.
func openMachO(file *os.File, preferred asm.Arch) (*macho.File, error) {
	fat, err := macho.NewFatFile(file)
	if errors.Is(err, macho.ErrNotFat) {
		return macho.NewFile(file)
	} else if err != nil {
		return nil, err
	}
	best := fat.Arches[0].File
	for _, part := range fat.Arches {
		if machOArch(best) == 0 || machOArch(best) != preferred && machOArch(part.File) == preferred {
			best = part.File
		}
	}
	return best, nil
}

func readMachO(path string, file *os.File, preferred asm.Arch) (*image, error) {
	f, err := openMachO(file, preferred)
	if err != nil {
		return nil, damaged("Mach-O header", err)
	}
	m := &image{arch: machOArch(f), isMachO: true, exports: map[string]*export{}}
	switch {
	case m.arch == 0:
		return nil, errOtherArch
	case f.Type != macho.TypeDylib && f.Type != macho.TypeBundle || f.Symtab == nil:
		return nil, errors.New("it is not a shared library; link it with -dynamiclib")
	}
	for _, s := range f.Symtab.Syms {
		m.addMachOSymbol(f, s)
	}
	if f.Section("__debug_info") != nil {
		return m, m.readMachODebug(f)
	}
	var s search
	for _, library := range slices.Compact([]string{filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path)), realPath(path)}) {
		found := s.try(filepath.Join(library+".dSYM", "Contents", "Resources", "DWARF", filepath.Base(library)), func(file *os.File) error {
			separate, err := openMachO(file, m.arch)
			switch {
			case err != nil:
				return err
			case separate.Cpu != f.Cpu || !bytes.Equal(uuid(separate), uuid(f)):
				return errStale
			}
			return m.readMachODebug(separate)
		})
		if found {
			return m, nil
		}
	}
	return nil, s.failure("it has no debug information: build it with -g, and run dsymutil on it while its object files are still there")
}

func (m *image) addMachOSymbol(f *macho.File, s macho.Symbol) {
	name, isC := strings.CutPrefix(s.Name, "_")
	m.noteSymbol(name, s.Type == symbolImported)
	if !isC || s.Type != symbolExported || s.Sect == 0 || int(s.Sect) > len(f.Sections) {
		return
	}
	e := &export{name: name, address: s.Value, kind: exportedData}
	switch flags := f.Sections[s.Sect-1].Flags; {
	case flags&sectionTypeMask == sectionThreadLocal:
		e.kind = exportedThreadLocal
	case s.Desc&symbolIsResolver != 0:
		e.kind = exportedResolver
	case flags&sectionHasCode != 0:
		e.kind = exportedCode
	}
	m.exports[name] = e
}

func (m *image) readMachODebug(f *macho.File) (err error) {
	if f.Section("__debug_info") == nil {
		return errNoDWARF
	}
	m.debug, err = readSections(func(name string) func() ([]byte, error) {
		name = "__debug_" + name
		if s := f.Section(name[:min(len(name), maxSectionNameLength)]); s != nil {
			return s.Data
		}
		return nil
	})
	return err
}

func uuid(f *macho.File) []byte {
	for _, load := range f.Loads {
		if raw := load.Raw(); len(raw) >= 4 && f.ByteOrder.Uint32(raw) == loadUUID {
			return raw
		}
	}
	return nil
}
