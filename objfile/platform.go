package objfile

// Platform is the system that a file is for. The instruction set comes from the objects.
// The zero Platform is Linux with glibc.
type Platform struct {
	OS   OS
	Libc Libc // On Linux.
}

// OS is an operating system, and so a file format.
type OS uint8

// The operating systems.
const (
	Linux  OS = iota // ELF.
	Darwin           // Mach-O.
)

// Libc is an implementation of the C library for Linux.
type Libc uint8

// The C libraries.
const (
	Glibc Libc = iota
	Musl
)
