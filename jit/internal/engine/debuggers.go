package engine

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/objfile"
)

// announce tells profilers, debuggers and the catcher of crashes about the code of a load.
func (e *Engine) announce(l *load, image *objfile.Image) (err error) {
	if e.opts.PerfMap != nil {
		var lines []byte
		for code := range image.Code() {
			lines = appendPerfLine(lines, code)
		}
		if err := e.writePerfMap(lines); err != nil {
			return err
		}
	}
	if e.code != nil {
		e.code[l] = slices.Collect(image.Code())
	}
	if e.described != nil {
		l.described, err = e.describe(image)
	}
	return err
}

func appendPerfLine(b []byte, code objfile.Code) []byte {
	return fmt.Appendf(b, "%x %x %s\n", code.Addr, code.Size, strings.ReplaceAll(code.Name, "\n", " "))
}

func (e *Engine) writePerfMap(lines []byte) error {
	if _, err := e.opts.PerfMap.Write(lines); err != nil {
		return fmt.Errorf("cannot write the perf map: %w", err)
	}
	return nil
}

// startDescribing has all code from now on described to debuggers, even that without
// debug information, since a backtrace has to pass through it and end at a gate.
func (e *Engine) startDescribing() error {
	e.described = map[*codeEntry]struct{}{}
	_, err := e.describe(e.gates.image)
	if err != nil {
		e.described = nil
	}
	return err
}

func (e *Engine) describe(image *objfile.Image) (*codeEntry, error) {
	list, err := openCodeList()
	if err != nil {
		return nil, fmt.Errorf("cannot describe code to debuggers: %w", err)
	}
	file, err := image.SymbolFile()
	if err != nil {
		return nil, err
	}
	entry := &codeEntry{file: &file[0], size: uint64(len(file)), list: list}
	list.add(entry)
	e.described[entry] = struct{}{}
	return entry, nil
}

func (e *Engine) retract(entry *codeEntry) {
	entry.list.remove(entry)
	delete(e.described, entry)
}

// codeList is the process's side of the GDB JIT interface: a list of symbol files, and
// a function in which the debugger stops to hear of each change.
type codeList struct {
	mu         sync.Mutex
	descriptor *descriptor
	notify     uint64
	first      *codeEntry // The collector cannot see the descriptor's.
}

// descriptor is gdb's struct jit_descriptor.
type descriptor struct {
	version, action uint32
	relevant, first uint64
}

// codeEntry starts with gdb's struct jit_code_entry. Only the debugger reads it from outside Go.
type codeEntry struct {
	next, previous *codeEntry
	file           *byte
	size           uint64

	list *codeList
}

// The actions of a descriptor.
const (
	codeAdded = iota + 1
	codeRemoved
)

// openCodeList loads a library that has the two symbols that debuggers look for. They
// cannot be Go's, because "go run" and "-ldflags=-s" leave the symbol table out.
var openCodeList = sync.OnceValues(func() (*codeList, error) {
	const descriptorName, notifyName = "__jit_debug_descriptor", "__jit_debug_register_code"
	a := newGateAssembler()
	a.justReturn()
	notify := a.Finish(notifyName)
	notify.Binding = asm.Global
	initial, err := binary.Append(nil, binary.LittleEndian, descriptor{version: 1})
	if err != nil {
		return nil, err
	}
	arch, _ := host()
	object := &asm.Object{Arch: arch, Symbols: []*asm.Symbol{
		notify, {Name: descriptorName, Kind: asm.Writable, Binding: asm.Global, Align: wordSize, Data: initial},
	}}
	library, err := openGenerated(func(system objfile.OS) ([]byte, error) {
		file, _, err := objfile.Write([]*asm.Object{object}, objfile.Options{
			Platform: objfile.Platform{OS: system}, Kind: objfile.Shared, Name: "ksc-jit-debug",
		})
		return file, err
	})
	if err != nil {
		return nil, err
	}
	return &codeList{descriptor: (*descriptor)(pointerTo(library.symbol(descriptorName))), notify: library.symbol(notifyName)}, nil
})

func (l *codeList) add(entry *codeEntry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if entry.next = l.first; entry.next != nil {
		entry.next.previous = entry
	}
	l.first = entry
	l.report(codeAdded, entry)
}

func (l *codeList) remove(entry *codeEntry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if entry.next != nil {
		entry.next.previous = entry.previous
	}
	if entry.previous != nil {
		entry.previous.next = entry.next
	} else {
		l.first = entry.next
	}
	l.report(codeRemoved, entry)
}

func (l *codeList) report(action uint32, entry *codeEntry) {
	d := l.descriptor
	d.action, d.relevant, d.first = action, uint64(uintptr(unsafe.Pointer(entry))), uint64(uintptr(unsafe.Pointer(l.first)))
	callC(l.notify, nil)
	runtime.KeepAlive(entry)
}
