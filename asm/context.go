package asm

// Guarded code, which is what runs inside a Go process, reserves one register
// for the address of a context block. These are the offsets of the words of that
// block which compiled code reads; the rest belongs to whoever made the call.
const (
	// ContextLimit holds the lowest stack pointer allowed. Prologues and loop back
	// edges compare against it, so storing all ones there stops the code promptly.
	ContextLimit = 0
	// ContextTrap holds the address that code calls when that comparison fails.
	// The call does not return.
	ContextTrap = 8
)
