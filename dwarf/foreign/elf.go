package foreign

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ksc/ksc/asm"
)

// debugRoot is where distributions install debug information.
const debugRoot = "/usr/lib/debug"

func readELF(path string, file *os.File) (*image, error) {
	f, err := elf.NewFile(file)
	if err != nil {
		return nil, damaged("ELF header", err)
	}
	m := &image{arch: map[elf.Machine]asm.Arch{elf.EM_X86_64: asm.AMD64, elf.EM_AARCH64: asm.ARM64}[f.Machine]}
	switch {
	case m.arch == 0 || f.Class != elf.ELFCLASS64 || f.Data != elf.ELFDATA2LSB:
		return nil, errOtherArch
	case f.Type != elf.ET_DYN:
		return nil, errors.New("it is not a shared library; link it with -shared")
	}
	symbols, err := f.DynamicSymbols()
	if err != nil {
		return nil, damaged("table of exports", err)
	}
	m.addELFSymbols(f, symbols)
	if err := m.findPureSlots(f, symbols); err != nil {
		return nil, damaged("table of relocations", err)
	}
	if elfSection(f, "info") != nil {
		return m, m.readELFDebug(path, f)
	}
	return m, m.findELFDebug(path, f)
}

func (m *image) addELFSymbols(f *elf.File, symbols []elf.Symbol) {
	m.exports = make(map[string]*export, len(symbols))
	var older []elf.Symbol
	for _, s := range symbols {
		m.noteSymbol(s.Name, s.Section == elf.SHN_UNDEF)
		if s.Section == elf.SHN_UNDEF || int(s.Section) >= len(f.Sections) || elf.ST_BIND(s.Info) == elf.STB_LOCAL {
			continue
		}
		if s.HasVersion && s.VersionIndex.IsHidden() {
			older = append(older, s)
			continue
		}
		e := &export{name: s.Name, address: s.Value, size: s.Size, kind: exportedData}
		switch kind := elf.ST_TYPE(s.Info); {
		case kind == elf.STT_GNU_IFUNC:
			e.kind = exportedResolver
		case kind == elf.STT_TLS:
			e.kind = exportedThreadLocal
		case kind == elf.STT_FUNC, kind == elf.STT_NOTYPE && f.Sections[s.Section].Flags&elf.SHF_EXECINSTR != 0:
			e.kind = exportedCode
		}
		m.exports[s.Name] = e
	}
	for _, s := range older {
		if e := m.exports[s.Name]; e != nil && (e.address != s.Value || e.size != s.Size) {
			e.hasOtherVersions = true
		}
	}
}

// findPureSlots reads from the vtables what gcc leaves out of DWARF: which classes are abstract.
func (m *image) findPureSlots(f *elf.File, symbols []elf.Symbol) error {
	pure := 1 + slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == "__cxa_pure_virtual" })
	table := f.Section(".rela.dyn")
	if pure == 0 || table == nil {
		return nil
	}
	data, err := table.Data()
	if err != nil {
		return err
	}
	var slots []uint64
	for size := binary.Size(elf.Rela64{}); len(data) >= size; data = data[size:] {
		if int(elf.R_SYM64(f.ByteOrder.Uint64(data[8:]))) == pure {
			slots = append(slots, f.ByteOrder.Uint64(data))
		}
	}
	slices.Sort(slots)
	m.hasPureSlot = map[string]bool{}
	for name, e := range m.exports {
		if strings.HasPrefix(name, "_ZTV") {
			i, _ := slices.BinarySearch(slots, e.address)
			m.hasPureSlot[name] = i < len(slots) && slots[i] < e.address+e.size
		}
	}
	return nil
}

// findELFDebug looks for a separate file where gdb would.
func (m *image) findELFDebug(path string, f *elf.File) error {
	var s search
	id := buildID(f)
	name, checksum := readLink(f, ".gnu_debuglink")
	for _, candidate := range slices.Concat(pathsByID(id), pathsByLink(path, name)) {
		found := s.try(candidate, func(file *os.File) error {
			separate, err := elf.NewFile(file)
			switch {
			case err != nil:
				return err
			case !bytes.Equal(buildID(separate), id), len(id) == 0 && !hasChecksum(file, checksum):
				return errStale
			}
			return m.readELFDebug(candidate, separate)
		})
		if found {
			return nil
		}
	}
	return s.failure("it has no debug information: build it with -g and do not strip it, or install its -dbg, -dbgsym or -debuginfo package")
}

func (m *image) readELFDebug(path string, f *elf.File) (err error) {
	if m.debug, err = readELFSections(f); err != nil {
		return err
	}
	name, id := readLink(f, ".gnu_debugaltlink")
	if name == "" {
		return nil
	}
	if !filepath.IsAbs(name) {
		name = filepath.Join(realFolder(path), name)
	}
	var s search
	for _, candidate := range append([]string{name}, pathsByID(id)...) {
		found := s.try(candidate, func(file *os.File) error {
			shared, err := elf.NewFile(file)
			switch {
			case err != nil:
				return err
			case !bytes.Equal(buildID(shared), id):
				return errStale
			}
			m.shared, err = readELFSections(shared)
			return err
		})
		if found {
			return nil
		}
	}
	return s.failure("dwz has moved part of its debug information to a file that is missing")
}

func elfSection(f *elf.File, name string) *elf.Section {
	for _, prefix := range []string{".debug_", ".zdebug_"} {
		if s := f.Section(prefix + name); s != nil && s.Type != elf.SHT_NOBITS {
			return s
		}
	}
	return nil
}

func readELFSections(f *elf.File) (sections, error) {
	if elfSection(f, "info") == nil && elfSection(f, "str") == nil {
		return nil, errNoDWARF
	}
	return readSections(func(name string) func() ([]byte, error) {
		if s := elfSection(f, name); s != nil {
			return s.Data
		}
		return nil
	})
}

// contents returns nothing for a section that is absent or unreadable.
func contents(f *elf.File, name string) []byte {
	if s := f.Section(name); s != nil {
		if data, err := s.Data(); err == nil {
			return data
		}
	}
	return nil
}

func buildID(f *elf.File) []byte {
	const header = 16 // Two sizes, the type of the note, and "GNU".
	note := contents(f, ".note.gnu.build-id")
	return note[min(header, len(note)):]
}

// readLink splits a section into the name of a file and what identifies that.
func readLink(f *elf.File, section string) (name string, identity []byte) {
	before, after, _ := bytes.Cut(contents(f, section), []byte{0})
	return string(before), after
}

// hasChecksum compares a file with the CRC that ends a link.
func hasChecksum(file *os.File, link []byte) bool {
	sum := crc32.NewIEEE()
	_, err := io.Copy(sum, file)
	return err == nil && bytes.HasSuffix(link, binary.LittleEndian.AppendUint32(nil, sum.Sum32()))
}

func pathsByID(id []byte) []string {
	if len(id) < 2 {
		return nil
	}
	return []string{filepath.Join(debugRoot, ".build-id", hex.EncodeToString(id[:1]), hex.EncodeToString(id[1:])+".debug")}
}

func pathsByLink(library, name string) []string {
	if name == "" {
		return nil
	}
	folder := realFolder(library)
	name = filepath.Base(name)
	return []string{filepath.Join(folder, name), filepath.Join(folder, ".debug", name), filepath.Join(debugRoot, folder, name)}
}

func realFolder(path string) string { return filepath.Dir(realPath(path)) }

func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
