package objfile

import (
	"bytes"
	"debug/elf"
	"debug/macho"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ksc/ksc/asm"
)

// Library is a shared library that a file can need.
type Library struct {
	Path string // Where it was found.
	Name string // What it is needed as: its SONAME or install name, else its file name.

	system  OS
	exports map[string]export
	needs   []string // The names of the libraries that it needs.
	folder  string   // Where a file that needs it has the loader look, if anywhere.
	// The current and compatibility versions of a Mach-O library.
	currentVersion, compatibleVersion uint32
}

type export struct {
	function bool
	version  string // The default one, in ELF.
}

// Has reports whether the library exports a name.
func (l *Library) Has(name string) bool {
	_, ok := l.exports[name]
	return ok
}

// HasFunction reports whether the library exports a function of the given name.
func (l *Library) HasFunction(name string) bool { return l.exports[name].function }

// FindAtRunTime makes a file that needs the library look for it in its own folder, and then in the one
// where the library is now. That changes Name if no file there goes by it. The C library needs no such help.
func (l *Library) FindAtRunTime() error {
	if l.Name == libSystem || slices.Contains(slices.Concat(systemLibraries[:]...), l.Name) {
		return nil
	}
	path, err := filepath.Abs(l.Path)
	if err != nil {
		return err
	}
	l.folder = filepath.Dir(path)
	name := filepath.Base(l.Name)
	if !isSameFile(filepath.Join(l.folder, name), path) {
		name = filepath.Base(path)
	}
	if l.Name = name; l.system == Darwin {
		l.Name = "@rpath/" + name
	}
	return nil
}

func isSameFile(x, y string) bool {
	first, firstErr := os.Stat(x)
	second, secondErr := os.Stat(y)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// searchPath returns the folders that some libraries are to be looked for in, after the one that stands for the file's own.
func searchPath(own string, libraries []*Library) (folders []string) {
	for _, l := range libraries {
		if folders == nil && (l.folder != "" || strings.HasPrefix(l.Name, "@rpath/")) {
			folders = append(folders, own)
		}
		if l.folder != "" && !slices.Contains(folders, l.folder) {
			folders = append(folders, l.folder)
		}
	}
	return folders
}

// FindLibraries returns the shared libraries that cc's "-l NAME" gives for each name,
// searching dirs in order and nowhere else. Every file needs the C library already, so
// "c", "m", "pthread" and "dl" give nothing.
func FindLibraries(names, dirs []string, system OS, arch asm.Arch) ([]*Library, error) {
	var libraries []*Library
	for _, name := range names {
		if slices.Contains([]string{"c", "m", "pthread", "dl"}, name) {
			continue
		}
		library, err := findLibrary(name, dirs, system, arch)
		if err != nil {
			return nil, fmt.Errorf("cannot use -l%s: %w", name, err)
		}
		if !slices.ContainsFunc(libraries, func(l *Library) bool { return l.Name == library.Name }) {
			libraries = append(libraries, library)
		}
	}
	return libraries, nil
}

var errForeign = errors.New("is for another architecture")

func findLibrary(name string, dirs []string, system OS, arch asm.Arch) (*Library, error) {
	files := []string{"lib" + name + ".so", "lib" + name + ".a"}
	if exact, ok := strings.CutPrefix(name, ":"); ok {
		if files = []string{exact}; filepath.IsAbs(exact) {
			dirs = []string{""}
		}
	} else if system == Darwin {
		files[0] = "lib" + name + ".dylib"
	}
	var foreign error
	for _, dir := range dirs {
		for _, file := range files {
			library, err := OpenLibrary(filepath.Join(dir, file), system, arch)
			switch {
			case errors.Is(err, errForeign):
				foreign = errors.Join(foreign, err) // As in cc, a later folder may have the right one.
			case !errors.Is(err, fs.ErrNotExist):
				return library, err
			}
		}
	}
	if foreign != nil {
		return nil, foreign
	}
	if len(dirs) == 0 {
		return nil, fmt.Errorf("there is no folder to look for %s in; name one with -L", files[0])
	}
	return nil, fmt.Errorf("there is no %s in %s", files[0], strings.Join(dirs, ", "))
}

// OpenLibrary reads the names that a shared library exports, and those of the libraries that it needs.
func OpenLibrary(path string, system OS, arch asm.Arch) (*Library, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	head := make([]byte, 4096)
	n, err := file.ReadAt(head, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	head = head[:n]

	l := &Library{Path: path, Name: filepath.Base(path), system: system, exports: map[string]export{}}
	switch {
	case bytes.HasPrefix(head, []byte("!<arch>\n")), bytes.HasPrefix(head, []byte("!<thin>\n")):
		err = errors.New("is a static archive, and only shared libraries can be linked; write an object file and link it with cc")
	case bytes.IndexByte(head, 0) < 0 && (bytes.Contains(head, []byte("GROUP")) || bytes.Contains(head, []byte("INPUT"))):
		err = errors.New("is a linker script; name the library that it lists instead, such as libc.so.6, in an import or as -l:FILE")
	case system == Darwin:
		err = l.readMachO(file, arch)
	default:
		err = l.readELF(file, arch)
	}
	if err != nil {
		return nil, fmt.Errorf("%s %w", path, err)
	}
	return l, nil
}

func (l *Library) readELF(r io.ReaderAt, arch asm.Arch) error {
	f, err := elf.NewFile(r)
	if err != nil {
		return fmt.Errorf("is not an ELF file: %w", err)
	}
	if a := archOf(arch); a == nil || f.Machine != a.machine || f.Class != elf.ELFCLASS64 || f.Data != elf.ELFDATA2LSB {
		return fmt.Errorf("%w (%v)", errForeign, f.Machine)
	}
	flags, flagsErr := f.DynValue(elf.DT_FLAGS_1)
	if f.Type != elf.ET_DYN || len(flags) > 0 && elf.DynFlag1(flags[0])&elf.DF_1_PIE != 0 {
		return errors.New("is not a shared library")
	}
	names, namesErr := f.DynString(elf.DT_SONAME)
	needs, needsErr := f.ImportedLibraries()
	symbols, err := f.DynamicSymbols()
	if err := errors.Join(flagsErr, namesErr, needsErr, err); err != nil {
		return fmt.Errorf("is damaged: %w", err)
	}
	if l.needs = needs; len(names) > 0 {
		l.Name = names[0]
	}
	for _, s := range symbols {
		// A thread-local variable has no one address.
		if typ := elf.ST_TYPE(s.Info); s.Section != elf.SHN_UNDEF && elf.ST_BIND(s.Info) != elf.STB_LOCAL && !s.VersionIndex.IsHidden() && typ != elf.STT_TLS {
			l.exports[s.Name] = export{typ == elf.STT_FUNC || typ == elf.STT_GNU_IFUNC, s.Version}
		}
	}
	return nil
}

// openMachO returns a Mach-O file, or the part of a universal one, that is for arch.
func openMachO(r io.ReaderAt, arch asm.Arch) (*macho.File, error) {
	if archOf(arch) == nil {
		return nil, errForeign
	}
	cpu := machoCPUs[arch].cpu
	if fat, err := macho.NewFatFile(r); err == nil {
		for _, part := range fat.Arches {
			if part.Cpu == cpu {
				return part.File, nil
			}
		}
		return nil, errForeign
	}
	f, err := macho.NewFile(r)
	if err != nil {
		return nil, fmt.Errorf("is not a Mach-O file: %w", err)
	}
	if f.Cpu != cpu {
		return nil, fmt.Errorf("%w (%v)", errForeign, f.Cpu)
	}
	return f, nil
}

func (l *Library) readMachO(r io.ReaderAt, arch asm.Arch) error {
	f, err := openMachO(r, arch)
	if err != nil {
		return err
	}
	if f.Type != macho.TypeDylib || f.Symtab == nil {
		return errors.New("is not a shared library")
	}
	for _, load := range f.Loads {
		if needed, ok := load.(*macho.Dylib); ok {
			l.needs = append(l.needs, needed.Name)
		}
		if raw := load.Raw(); len(raw) >= dylibCommandSize && macho.LoadCmd(le.Uint32(raw)) == loadCmdIDDylib && uint64(le.Uint32(raw[8:])) < uint64(len(raw)) {
			l.Name, _, _ = strings.Cut(string(raw[le.Uint32(raw[8:]):]), "\x00")
			l.currentVersion, l.compatibleVersion = le.Uint32(raw[16:]), le.Uint32(raw[20:])
		}
	}
	for _, s := range f.Symtab.Syms {
		if s.Type == nlistInSection|nlistExternal && s.Sect > 0 && int(s.Sect) <= len(f.Sections) {
			l.exports[strings.TrimPrefix(s.Name, "_")] = export{function: f.Sections[s.Sect-1].Flags&sectCode != 0}
		}
	}
	return nil
}
