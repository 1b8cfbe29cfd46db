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

	machine      elf.Machine
	interpreters [Musl + 1]string // The dynamic loader of each Libc.
	// The dynamic relocations that set a word to the load address plus an addend,
	// to a symbol, and to a symbol plus an addend.
	elfRelative, elfSlot, elfAbsolute uint32
	// The static ones for a 32-bit value, and a 32-bit distance.
	elfAbsolute32, elfDistance32 uint32
	versions                     []symbolVersion // Besides glibcVersions.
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

var libcStart = asm.Ref{Name: "__libc_start_main", Library: true}

// glibcVersions holds for every architecture. Later versions than 2.29 are left out,
// so that files load on older systems.
var glibcVersions = []symbolVersion{
	{libm, "GLIBC_2.23", []string{"lgamma", "lgammaf", "lgammal"}},
	{libm, "GLIBC_2.27", []string{"expf", "exp2f", "logf", "log2f", "powf"}},
	{libm, "GLIBC_2.29", []string{"exp", "exp2", "log", "log2", "pow"}},
}

func archOf(a asm.Arch) *arch {
	switch a {
	case asm.AMD64:
		return &archAMD64
	case asm.ARM64:
		return &archARM64
	}
	return nil
}

func (a *arch) rule(kind asm.RelocKind) relocRule {
	if int(kind) >= len(a.rules) {
		return relocRule{}
	}
	return a.rules[kind]
}

// elfType returns the ELF relocation for a field.
func (a *arch) elfType(kind asm.RelocKind, field []byte) uint32 {
	const linkBit = 1 << 31 // It makes a b a bl.
	if kind == asm.Branch26 && le.Uint32(field)&linkBit == 0 {
		return uint32(elf.R_AARCH64_JUMP26)
	}
	return a.rule(kind).elfType
}
