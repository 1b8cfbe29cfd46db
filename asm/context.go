package asm

// Guarded code, which is what runs inside a Go process, reserves one register
// for the address of a context block. These are the offsets of the words of that
// block which compiled code uses; the rest belongs to whoever made the call.
const (
	// ContextLimit holds the lowest stack pointer allowed. Prologues and loop back
	// edges compare against it, so storing all ones there stops the code promptly.
	ContextLimit = 0
	// ContextTrap holds the address that code calls when that comparison fails, or
	// it cannot go on for another reason. The call does not return.
	ContextTrap = 8
	// ContextFault takes a [Fault] from code that calls the trap.
	ContextFault = 16
	// ContextFile takes, with a fault, the address of a C string that names its source.
	ContextFile = 24
	// ContextInternalLimit is the limit for the compiler's own library. It is a little lower,
	// so that the code which runs out of stack is the program's, and can say where it was.
	ContextInternalLimit = 32
)

// Cause is why code could not go on.
type Cause uint8

// The causes. Guarded code reports the first five itself; the rest arrive as signals.
const (
	PastLimit Cause = iota + 1
	DivisionByZero
	DivisionOverflow
	Unreachable
	Trapped
	InvalidAccess
	IllegalInstruction
	ArithmeticFault
	Aborted
)

func (c Cause) String() string {
	return [...]string{
		PastLimit:          "stack overflow",
		DivisionByZero:     "integer division by zero",
		DivisionOverflow:   "integer overflow: the least value divided by -1",
		Unreachable:        "reached code that is marked unreachable",
		Trapped:            "the program trapped",
		InvalidAccess:      "invalid memory access",
		IllegalInstruction: "illegal instruction",
		ArithmeticFault:    "arithmetic exception",
		Aborted:            "the program was aborted",
	}[c]
}

// Fault is a cause and its place in the source, in one word. Zero is no fault.
type Fault uint64

// FaultAt returns a fault at a line and column, which are zero if unknown.
func FaultAt(cause Cause, line, column int) Fault {
	return Fault(line)<<32 | Fault(min(column, 1<<24-1))<<8 | Fault(cause)
}

// Parts returns what was given to [FaultAt].
func (f Fault) Parts() (cause Cause, line, column int) {
	return Cause(f), int(f >> 32), int(uint32(f) >> 8)
}
