package objfile

import (
	"debug/elf"

	"github.com/ksc/ksc/asm"
)

// arch is all that the linker knows about an instruction set.
type arch struct {
	rules    []relocRule // By asm.RelocKind.
	padding  byte        // Fills the gaps between functions, and traps if run.
	pageSize uint64      // The largest that a kernel may use.
	// stub jumps to the address in the slot that its relocations refer to.
	stub func() *asm.Symbol
	// start is where a Linux process begins. It has libc run the named function as main.
	start func(main string) *asm.Symbol

	machine     elf.Machine
	interpreter string
	// The dynamic relocations that set a word to the load address plus an addend,
	// to a symbol, and to a symbol plus an addend.
	elfRelative, elfSlot, elfAbsolute uint32
	versions                          []symbolVersion
}

// route says what a relocated field leads to.
type route uint8

const (
	absolute route = iota // The target; the field is a pointer.
	direct                // The target, which is in the image.
	branch                // The target, or a stub that jumps to it.
	viaSlot               // A word that holds the address of the target.
)

// relocRule describes one kind of relocation.
type relocRule struct {
	size    uint8 // Of the field; zero if the architecture has no such kind.
	route   route
	elfType uint32
	// patch makes the PC-relative field at address from lead to address to, if it reaches.
	patch func(field []byte, from, to uint64) bool
}

// symbolVersion lists functions that glibc has in several versions. An import that
// names no version gets the oldest, while C programs and dlsym get this one.
type symbolVersion struct {
	library, version string
	names            []string
}

const (
	libc = "libc.so.6"
	libm = "libm.so.6"
)

func archOf(a asm.Arch) *arch {
	if a == asm.AMD64 {
		return &archAMD64
	}
	return nil
}

func (a *arch) rule(kind asm.RelocKind) relocRule {
	if int(kind) >= len(a.rules) {
		return relocRule{}
	}
	return a.rules[kind]
}
