package engine

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"sync/atomic"
	"unsafe"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir/ints"
)

const (
	stackSize = 64<<20 + stackReserve
	// stackReserve lies between the limits and the guard, for C, which checks no limit. A main thread usually has as much.
	stackReserve = 8 << 20
	// internalReserve lies between the two limits.
	internalReserve = 32 << 10
	// stackSlack lies above the arguments, for a function that takes more than it was passed.
	stackSlack = 1 << 10
	stackAlign = 16
	wordSize   = 8
	maxArgs    = 1 << 16
	// packsStack says that arguments on the stack take only their own size.
	packsStack = runtime.GOOS == "darwin" && runtime.GOARCH == "arm64"
	// stopLimit is a limit that every stack pointer is below.
	stopLimit = math.MaxUint64
)

// frame is the context block of one call, which the context register points to. Go
// and the gates pass everything through it.
type frame struct {
	limit         uint64
	trap          uint64
	fault         asm.Fault
	file          uint64
	internalLimit uint64
	call          uint64 // The address of the [Call], as the last gate was given it.
	callOut       uint64 // Where thunks jump.
	target        uint64 // The function to call.
	// The stack pointers of the two sides, each saved while the other runs.
	hostSP, nativeSP uint64
	args             registers // Of target, then of each host function.
	result           Result    // Of each host function, then of target.
	crash            crash
	thrown           thrown
}

// These compile only if the words are where generated code expects them.
var (
	_ [asm.ContextLimit]byte         = [unsafe.Offsetof(frame{}.limit)]byte{}
	_ [asm.ContextTrap]byte          = [unsafe.Offsetof(frame{}.trap)]byte{}
	_ [asm.ContextFault]byte         = [unsafe.Offsetof(frame{}.fault)]byte{}
	_ [asm.ContextFile]byte          = [unsafe.Offsetof(frame{}.file)]byte{}
	_ [asm.ContextInternalLimit]byte = [unsafe.Offsetof(frame{}.internalLimit)]byte{}
)

// stack is the memory of one call at a time. From the bottom: a guard, the
// reserve, the stack proper, a guard against overrun variables, the frame. Pages cost
// nothing until they are touched.
type stack struct {
	mem   []byte
	frame *frame
	alone [1]*stack      // Itself, as a list that costs a call no allocation.
	watch *watch         // Nil unless crashes are caught.
	cell  *atomic.Uint64 // In the table by which a callback finds the frame.
}

const (
	largestPage        = 64 << 10
	frameOffset        = stackSize - largestPage
	stackTop    uint64 = frameOffset - largestPage
)

func newStack(g gates, c *catcher) (*stack, error) {
	table, err := frameTable()
	if err != nil {
		return nil, err
	}
	mem, err := mapMemory(stackSize)
	if err != nil {
		return nil, fmt.Errorf("cannot map a stack: %w", err)
	}
	if err := errors.Join(protect(mem[:largestPage], noAccess), protect(mem[stackTop:frameOffset], noAccess)); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot guard a stack: %w", err), unmapMemory(mem))
	}
	s := &stack{mem: mem, frame: (*frame)(unsafe.Pointer(&mem[frameOffset]))}
	s.cell = &table[s.frameAddress()>>cellShift]
	s.cell.Store(s.frameAddress())
	s.frame.trap, s.frame.callOut, s.alone[0] = g.trap, g.callOut, s
	if s.reset(); c != nil {
		s.watch = c.watch(s)
	}
	return s, nil
}

func (s *stack) free() error {
	if s.watch != nil {
		s.watch.stack.Store(vacant)
	}
	s.cell.Store(0)
	return unmapMemory(s.mem)
}

func (s *stack) frameAddress() uint64 { return uint64(uintptr(unsafe.Pointer(s.frame))) }

// reset makes the stack ready for a call. One that returns without leaving to Go leaves it so.
func (s *stack) reset() {
	s.frame.internalLimit = addressOf(s.mem) + largestPage + stackReserve
	s.frame.limit = s.frame.internalLimit + internalReserve
	s.rewind()
}

// rewind is reset but for the limit, which a context may yet raise.
func (s *stack) rewind() {
	s.frame.nativeSP, s.frame.fault, s.frame.crash = addressOf(s.mem)+stackTop-stackSlack, 0, crash{}
}

// prepare sets up a call: each argument takes the next register of its class, or,
// when there is none left, the next word of the stack.
func (s *stack) prepare(target uint64, args []Value) {
	f := s.frame
	sp := (stackTop - stackSlack - uint64(len(args))*wordSize) &^ (stackAlign - 1)
	f.target, f.nativeSP = target, addressOf(s.mem)+sp

	_, intArgs := host()
	integers, floats := f.args.ints[:intArgs], f.args.floats[:]
	for _, arg := range args {
		free := &integers
		if arg.float {
			free = &floats
		}
		switch {
		case len(*free) > 0:
			(*free)[0], *free = arg.bits, (*free)[1:]
		case arg.single && packsStack:
			*(*uint32)(unsafe.Pointer(&s.mem[sp])) = uint32(arg.bits)
			sp += wordSize / 2
		default:
			sp = ints.AlignUp(sp, wordSize)
			*(*uint64)(unsafe.Pointer(&s.mem[sp])) = arg.bits
			sp += wordSize
		}
	}
}

// shrink gives back the pages that a deep recursion touched.
func (s *stack) shrink() { discard(s.mem[:stackTop]) }
