package engine

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir/ints"
	"github.com/ksc/ksc/objfile"
)

// A callback stands between a pointer and a guarded function, since C may call that with anything in the context register.
// The pointer leads to a stub that names the callback and jumps to its gate. That finds the frame from the stack pointer.
// If the register has it, as when guarded code calls, the gate only jumps on. Otherwise it sets it, and repeats the call.
//
// Stubs and callbacks are never freed, as C may keep a pointer for longer than the code lives.
type callback struct {
	gate     atomic.Uint64 // The stub expects this first.
	function uint64
	// args is how many bytes of the stack the gate copies, and room how far below them it puts the copy.
	args, room uint64
	frames     uint64 // The address of the table of them.
	// ranOutside is set once it has been called on a stack of C's own. Nothing tells when such a call has ended.
	ranOutside atomic.Uint64
	address    uint64 // Of its stub.
}

// The offsets of a callback's words.
const (
	callbackFunction   = int32(unsafe.Offsetof(callback{}.function))
	callbackArgs       = int32(unsafe.Offsetof(callback{}.args))
	callbackRoom       = int32(unsafe.Offsetof(callback{}.room))
	callbackFrames     = int32(unsafe.Offsetof(callback{}.frames))
	callbackRanOutside = int32(unsafe.Offsetof(callback{}.ranOutside))
)

const (
	// gateSaves is what a gate puts between the arguments and their copy, with the return address.
	gateSaves = 32
	// widestArg is the alignment that the copy keeps.
	widestArg = 64
	// unnamedArgs is how many bytes of a variadic function's further arguments are copied. C promises no more than 127 arguments.
	unnamedArgs = stackSlack
	stubSize    = 32
	stubsAtOnce = 128
	// restingCallbacks is how many wait to be reused, so that a stale pointer to one is still likely to be reported.
	restingCallbacks = 1 << 12
)

// callbacks holds those of the process that are not in use.
var callbacks struct {
	sync.Mutex
	fresh, resting []*callback
	all            [][]callback // The collector cannot see that stubs refer to them.
}

func takeCallback() (c *callback, err error) {
	callbacks.Lock()
	defer callbacks.Unlock()
	if len(callbacks.resting) > restingCallbacks {
		c, callbacks.resting = callbacks.resting[0], callbacks.resting[1:]
		return c, nil
	}
	if len(callbacks.fresh) == 0 {
		batch, code := make([]callback, stubsAtOnce), make([]byte, stubsAtOnce*stubSize)
		callbacks.all = append(callbacks.all, batch)
		for i := range batch {
			a := newGateAssembler()
			a.stub(uint64(uintptr(unsafe.Pointer(&batch[i]))))
			copy(code[i*stubSize:], a.Finish("").Data)
		}
		address, err := placePermanently(code)
		if err != nil {
			return nil, err
		}
		for i := range batch {
			batch[i].address, callbacks.fresh = address+uint64(i*stubSize), append(callbacks.fresh, &batch[i])
		}
	}
	c, callbacks.fresh = callbacks.fresh[0], callbacks.fresh[1:]
	return c, nil
}

// newCallback returns one that lasts until it is retired, or the engine is closed.
func (e *Engine) newCallback(function uint64, entry asm.Entry) (*callback, error) {
	outside, err := placeOutside()
	if err != nil {
		return nil, err
	}
	if e.callbackGate == 0 {
		if e.callbackGate, err = e.placeCallbackGate(outside); err != nil {
			return nil, err
		}
	}
	frames, err := frameTable()
	if err != nil {
		return nil, err
	}
	c, err := takeCallback()
	if err != nil {
		return nil, err
	}
	c.function, c.frames = function, uint64(uintptr(unsafe.Pointer(frames)))
	if c.args = ints.AlignUp(uint64(entry.StackArgs), stackAlign); entry.IsVariadic {
		c.args += unnamedArgs
	}
	c.room = ints.AlignUp(c.args+gateSaves, widestArg)
	c.ranOutside.Store(0)
	c.gate.Store(e.callbackGate)
	e.callbacks[c] = struct{}{}
	return c, nil
}

func (e *Engine) placeCallbackGate(outside *outside) (uint64, error) {
	a := newGateAssembler()
	a.callBack(uint64(uintptr(unsafe.Pointer(&outside.frame))))
	gate := a.Finish(objfile.PrivatePrefix + "callback")
	arch, _ := host()
	image, err := objfile.Link([]*asm.Object{{Arch: arch, Symbols: []*asm.Symbol{gate}}}, objfile.LinkOptions{Entry: gate.Name})
	if err == nil {
		_, err = e.place(image)
	}
	if err != nil {
		return 0, err
	}
	e.callbacks = map[*callback]struct{}{}
	return image.Entry(), nil
}

// connectCallbacks makes the pointers to a load's own guarded functions lead through callbacks.
func (e *Engine) connectCallbacks(l *load, image *objfile.Image) (err error) {
	var made map[uint64]*callback
	for p := range image.FunctionPointers() {
		if made == nil {
			made = map[uint64]*callback{}
		}
		if made[p.Function] == nil {
			if made[p.Function], err = e.newCallback(p.Function, p.Entry); err != nil {
				return err
			}
			l.callbacks = append(l.callbacks, made[p.Function])
		}
		if *l.chunk.word(p.Addr) = made[p.Function].address; p.IsReplaceable {
			l.holds++ // The pointer outlives the name.
		}
	}
	return nil
}

// giveCallback gives one to a binding whose address is taken, if it leads to Go or to run-time support.
func (e *Engine) giveCallback(b *binding) (err error) {
	if b.callback == nil && (b.host != nil && b.owner == nil || b.isProvided && b.function) {
		b.callback, err = e.newCallback(b.addr, asm.Entry{IsVariadic: true})
	}
	return err
}

// mustOutlive reports whether C may yet call some callbacks, or be in one: from a thread of its own, or as a library is closed.
func (e *Engine) mustOutlive(list []*callback) bool {
	return len(list) > 0 && len(e.handles) > 0 || slices.ContainsFunc(list, (*callback).mayBeRunning)
}

func (c *callback) mayBeRunning() bool { return c.ranOutside.Load() != 0 }

// retire makes a call of any of some callbacks end the process with a message, rather than run what has taken the place of their code.
func (e *Engine) retire(list []*callback) {
	if len(list) == 0 {
		return
	}
	outside, _ := placeOutside() // It was placed for the first of them.
	for _, c := range list {
		c.gate.Store(outside.gone)
		delete(e.callbacks, c)
	}
	callbacks.Lock()
	defer callbacks.Unlock()
	callbacks.resting = append(callbacks.resting, list...)
}

// outside is for callbacks that no call is waiting for, so that there is no one to give an error to.
type outside struct {
	frame frame // Its limits are zero, and its gates end the process.
	gone  uint64
	texts [3][]byte
}

var placeOutside = sync.OnceValues(func() (*outside, error) {
	const prefix, where = "ksc: error: C called back compiled code ", "from a thread of its own, or after the call from Go had ended"
	o := new(outside)
	write, _, err := systemSymbol("write")
	if err != nil {
		return nil, err
	}
	exit, _, err := systemSymbol("_exit")
	if err != nil {
		return nil, err
	}
	var code []byte
	gates := [...]*uint64{&o.gone, &o.frame.trap, &o.frame.callOut}
	for i, text := range [...]string{
		"whose module has been closed",
		where + ", and that code failed",
		where + ", where that code cannot print or call Go",
	} {
		o.texts[i] = []byte(prefix + text + "\n")
		a := newGateAssembler()
		a.callC(write, 2, addressOf(o.texts[i]), uint64(len(o.texts[i])))
		a.callC(exit, 1)
		*gates[i], code = uint64(len(code)), append(code, a.Finish("").Data...)
	}
	address, err := placePermanently(code)
	for _, gate := range gates {
		*gate += address
	}
	return o, err
})

// The table of frames has a cell for each 64 MiB of the address space, as a stack is larger. The frame of a stack
// pointer is the first above it, in its own cell or the next few, if that is near enough.
const (
	cellShift     = 26
	cellsPerStack = (stackSize-1)>>cellShift + 1
)

type frames [1<<(48-cellShift) + cellsPerStack]atomic.Uint64

var frameTable = sync.OnceValues(func() (*frames, error) {
	mem, err := mapMemory(uint64(unsafe.Sizeof(frames{})))
	if err != nil {
		return nil, fmt.Errorf("cannot map the table of stacks: %w", err)
	}
	return (*frames)(unsafe.Pointer(&mem[0])), nil
})
