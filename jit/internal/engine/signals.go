package engine

import (
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/asm/amd64"
	"github.com/ksc/ksc/asm/arm64"
)

// crashCauses is by Linux's numbers for SIGILL, SIGABRT, SIGBUS, SIGFPE and SIGSEGV.
var crashCauses = [...]asm.Cause{
	4: asm.IllegalInstruction, 6: asm.Aborted, 7: asm.InvalidAccess, 8: asm.ArithmeticFault, 11: asm.InvalidAccess,
}

// catcher is what the process's signal handler reads. A crash is ours if the stack
// pointer is in a stack that is watched: that holds in libraries, and after a wild jump.
type catcher struct {
	previous [len(crashCauses)]uint64 // The handlers that take all other signals.
	first    atomic.Pointer[watch]
}

// A watch is never freed, since a handler on any thread may be reading it. It is reused.
type watch struct {
	stack atomic.Uint64 // The lowest address, or vacant.
	next  *watch
}

// vacant is far from any stack pointer.
const vacant = 1 << 63

func (c *catcher) watch(s *stack) *watch {
	for w := c.first.Load(); w != nil; w = w.next {
		if w.stack.CompareAndSwap(vacant, addressOf(s.mem)) {
			return w
		}
	}
	w := new(watch)
	w.stack.Store(addressOf(s.mem))
	for {
		if w.next = c.first.Load(); c.first.CompareAndSwap(w.next, w) {
			return w
		}
	}
}

// installCatcher puts a handler in front of Go's, for good.
var installCatcher = sync.OnceValues(func() (*catcher, error) {
	c := new(catcher)
	handler, err := placePermanently(assembleHandler(uint64(uintptr(unsafe.Pointer(c)))))
	for signal, cause := range crashCauses {
		if cause != 0 && err == nil {
			err = chainHandler(signal, handler, &c.previous[signal])
		}
	}
	return c, err // Even with an error, some signal may lead to c.
})

// handlerMachine is what the handler needs to know about an instruction set.
type handlerMachine struct {
	assembler interface {
		Emit(asm.Inst)
		NewLabel() asm.Label
		Bind(asm.Label)
		Branch(asm.Cond, asm.Label)
		Finish(name string) *asm.Symbol
	}
	load, store, set, subtract, compare, jump, leave asm.Opcode
	equal, below, always                             asm.Cond
	args, scratch                                    [3]asm.Reg
	// Where Linux's ucontext_t has the stack pointer, the program counter and the context register.
	sp, pc, context int32
}

func hostHandlerMachine() handlerMachine {
	if runtime.GOARCH == "arm64" {
		return handlerMachine{
			new(arm64.Assembler), arm64.LDR, arm64.STR, arm64.MOVI, arm64.SUB, arm64.CMP, arm64.BR, arm64.RET, arm64.EQ, arm64.LO, arm64.Always,
			[...]asm.Reg{arm64.X0, arm64.X1, arm64.X2}, [...]asm.Reg{arm64.X16, arm64.X9, arm64.X10}, 432, 440, 400,
		}
	}
	return handlerMachine{
		new(amd64.Assembler), amd64.MOV, amd64.STORE, amd64.MOVI, amd64.SUB, amd64.CMP, amd64.JMPM, amd64.RET, amd64.Equal, amd64.Below, amd64.Always,
		[3]asm.Reg(intArgsAMD64[:]), [...]asm.Reg{amd64.R11, amd64.R10, amd64.RCX}, 160, 168, 96,
	}
}

// assembleHandler returns a handler that reads the catcher at an address. After a crash
// of ours it makes the thread go on at the trap gate; otherwise it jumps to the previous handler.
func assembleHandler(catcherAt uint64) []byte {
	const infoCode, infoAddress, sentByKill = 8, 16, 0 // Of siginfo_t.
	m := hostHandlerMachine()
	a := m.assembler
	signal, info, saved := m.args[0], m.args[1], m.args[2]
	w, x, y := m.scratch[0], m.scratch[1], m.scratch[2]
	access := func(op asm.Opcode, r, base asm.Reg, offset uintptr) {
		a.Emit(asm.I(op, wordSize, r).WithMem(asm.At(base, int32(offset))))
	}
	set := func(r asm.Reg, n uint64) { a.Emit(asm.I(m.set, wordSize, r).WithImm(int64(n))) }
	branchIf := func(r asm.Reg, cond asm.Cond, n uint64, to asm.Label) {
		set(y, n)
		a.Emit(asm.I(m.compare, wordSize, r, y))
		a.Branch(cond, to)
	}
	search, ours, other := a.NewLabel(), a.NewLabel(), a.NewLabel()

	a.Emit(asm.I(m.load, 4, x).WithMem(asm.At(info, infoCode)))
	branchIf(x, m.equal, sentByKill, other)
	set(w, catcherAt)
	access(m.load, w, w, unsafe.Offsetof(catcher{}.first))
	a.Bind(search)
	branchIf(w, m.equal, 0, other)
	access(m.load, x, saved, uintptr(m.sp))
	access(m.load, y, w, unsafe.Offsetof(watch{}.stack))
	a.Emit(asm.I(m.subtract, wordSize, x, x, y))
	branchIf(x, m.below, stackSize, ours)
	access(m.load, w, w, unsafe.Offsetof(watch{}.next))
	a.Branch(m.always, search)

	a.Bind(ours)
	access(m.load, w, w, unsafe.Offsetof(watch{}.stack))
	set(y, 1<<64-frameOffset)
	a.Emit(asm.I(m.subtract, wordSize, w, w, y))
	const record = unsafe.Offsetof(frame{}.crash)
	access(m.store, signal, w, record+unsafe.Offsetof(crash{}.signal))
	access(m.load, x, info, infoAddress)
	access(m.store, x, w, record+unsafe.Offsetof(crash{}.address))
	access(m.load, x, saved, uintptr(m.pc))
	access(m.store, x, w, record+unsafe.Offsetof(crash{}.pc))
	access(m.load, x, w, asm.ContextTrap)
	access(m.store, x, saved, uintptr(m.pc))
	access(m.store, w, saved, uintptr(m.context))
	a.Emit(asm.I(m.leave, 0))

	a.Bind(other)
	set(w, catcherAt+uint64(unsafe.Offsetof(catcher{}.previous)))
	a.Emit(asm.I(m.load, wordSize, w).WithMem(asm.Mem{Kind: asm.MemBase, Base: w, Index: signal, Shift: 3}))
	a.Emit(asm.I(m.jump, wordSize, w))
	return a.Finish("").Data
}
