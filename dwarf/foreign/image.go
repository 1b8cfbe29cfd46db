package foreign

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/ksc/ksc/asm"
)

// image is what a library's file says, in either format.
type image struct {
	arch              asm.Arch
	isMachO, mayThrow bool
	exports           map[string]*export
	// debug is its DWARF, and shared is what dwz has moved from that to another file, if anything.
	debug, shared sections
	// hasPureSlot says of each exported vtable whether it holds a pure virtual method.
	hasPureSlot map[string]bool
}

// export is a symbol in the version that a new program would be bound to.
type export struct {
	name          string
	address, size uint64
	kind          exportKind
	// hasOtherVersions says that the name also stands for other code or data, perhaps of another type.
	hasOtherVersions bool
}

type exportKind uint8

const (
	exportedCode     exportKind = iota
	exportedResolver            // An ifunc: the address is that of code which chooses the function.
	exportedData
	exportedThreadLocal
)

func (e *export) isFunction() bool { return e.kind <= exportedResolver }

func isMangled(symbol string) bool { return strings.HasPrefix(symbol, "_Z") }

// isLocal reports whether a symbol of C++ is of something that is declared in a function.
func isLocal(symbol string) bool { return strings.HasPrefix(symbol, "_ZZ") }

// noteSymbol looks for signs of exceptions. Any function of C++ that a library imports may throw through it.
func (m *image) noteSymbol(name string, isImported bool) {
	switch name {
	case "__cxa_throw", "__cxa_rethrow", "__gxx_personality_v0", "__cxa_bad_cast", "__cxa_bad_typeid":
		m.mayThrow = true
	default:
		m.mayThrow = m.mayThrow || isImported && isMangled(name)
	}
}

// readImage prefers the given instruction set if the file has several.
func readImage(path string, preferred asm.Arch) (m *image, err error) {
	defer recoverAsError(&err)
	file, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var magic [4]byte
	if _, err := io.ReadFull(file, magic[:]); err != nil {
		return nil, errNotALibrary
	}
	switch string(magic[:]) {
	case elf.ELFMAG:
		return readELF(path, file)
	case "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe":
		return readMachO(path, file, preferred)
	case "!<ar":
		return nil, errors.New("it is a static archive, and only a shared library can be imported")
	}
	if script, _ := io.ReadAll(io.LimitReader(file, 1024)); bytes.Contains(script, []byte("GROUP")) || bytes.Contains(script, []byte("GNU ld")) {
		return nil, errors.New("it is a script for the linker; name the library that it leads to, such as libc.so.6 for libc.so")
	}
	return nil, errNotALibrary
}

var (
	errNotALibrary = errors.New("it is not a shared library in ELF or Mach-O")
	errOtherArch   = errors.New("it is not for amd64 or arm64")
)

// openRegular refuses a device or a pipe, which a damaged link may name and which may never end.
func openRegular(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a file")
	}
	file, err := os.Open(path)
	if failure, ok := errors.AsType[*os.PathError](err); ok {
		return nil, failure.Err
	}
	return file, err
}

// recoverAsError is deferred round the packages under debug/, which do not promise to survive a damaged file.
func recoverAsError(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
}

func damaged(what string, err error) error { return fmt.Errorf("its %s is damaged: %w", what, err) }

// sections holds those of DWARF by name, less the prefix "debug_".
type sections map[string][]byte

// readSections inflates side by side the sections that describe functions and types. The opener gives nil for one that is absent.
func readSections(open func(name string) func() ([]byte, error)) (sections, error) {
	var (
		group errgroup.Group
		mutex sync.Mutex
		all   = sections{}
	)
	for _, name := range []string{"info", "abbrev", "types", "str", "line_str", "str_offsets", "addr", "ranges", "rnglists"} {
		read := open(name)
		if read == nil {
			continue
		}
		group.Go(func() (err error) {
			defer recoverAsError(&err)
			data, err := read()
			if err != nil {
				return damaged("section debug_"+name, err)
			}
			mutex.Lock()
			defer mutex.Unlock()
			all[name] = data
			return nil
		})
	}
	return all, group.Wait()
}

// search records where debug information was looked for.
type search struct{ tried []string }

// try reports whether read could use the file at a path.
func (s *search) try(path string, read func(*os.File) error) bool {
	file, err := openRegular(path)
	if err == nil {
		defer file.Close()
		if err = read(file); err == nil {
			return true
		}
	}
	if !errors.Is(err, os.ErrNotExist) {
		path += " (" + err.Error() + ")"
	}
	s.tried = append(s.tried, path)
	return false
}

func (s *search) failure(advice string) error {
	if len(s.tried) > 0 {
		advice += "; looked for " + strings.Join(s.tried, ", ")
	}
	return errors.New(advice)
}

var (
	errStale   = errors.New("it is of another build")
	errNoDWARF = errors.New("it has no DWARF")
)
