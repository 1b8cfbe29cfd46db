package engine

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/dwarf"
	"github.com/ksc/ksc/objfile"
)

// An unwinder finds the frames of files by itself, and has to be told of code in memory. There is
// none until some library brings C++ with it, so until then a load only keeps what there would be to tell.

// unwinderLibrary is a library that may be the unwinder of C++.
type unwinderLibrary struct {
	name string
	// byEntry says that it takes one function's entry at a time, where libgcc takes a whole section.
	byEntry bool
}

type unwinder struct {
	unwinderLibrary
	register, deregister uint64
}

// tell calls one of the unwinder's functions for some frames.
func (u *unwinder) tell(function uint64, frames *dwarf.Frames) {
	entries := frames.Entries
	if !u.byEntry && len(entries) > 0 {
		entries = []uint32{0}
	}
	for _, entry := range entries {
		callC(function, unsafe.Pointer(&frames.Data[entry]))
	}
}

// keepFrames has the unwinders, now and later, know of a load.
func (e *Engine) keepFrames(l *load, image *objfile.Image) error {
	if e.unreachable != "" && image.HasHandlers() {
		return fmt.Errorf("code in memory cannot catch what %s throws, as that has an unwinder of its own; link it without -static-libgcc, or build an executable", e.unreachable)
	}
	l.unwinding, l.index, e.loads = image.Unwinding(), len(e.loads), append(e.loads, l)
	for i := range e.unwinders {
		l.register(&e.unwinders[i])
	}
	return nil
}

func (l *load) register(u *unwinder) {
	if l.frames == nil {
		l.frames = l.unwinding.Frames()
	}
	u.tell(u.register, l.frames)
}

// dropFrames does nothing for a load that has not come as far as keepFrames.
func (e *Engine) dropFrames(l *load) {
	last := len(e.loads) - 1
	if l.index > last || e.loads[l.index] != l {
		return
	}
	for i := range e.unwinders {
		e.unwinders[i].tell(e.unwinders[i].deregister, l.frames)
	}
	e.loads[last].index = l.index
	e.loads[l.index], e.loads[last] = e.loads[last], nil
	e.loads = e.loads[:last]
}

// The gates catch all, by a personality and a type info that go by these names until there is a run time to have them.
var (
	gatePersonality   = asm.Ref{Name: objfile.PrivatePrefix + "personality"}
	standardException = asm.Ref{Name: objfile.PrivatePrefix + "std.exception"}
)

// The selectors of a gate's pad.
const standardSelector, otherSelector = 1, 2

// cplusplus is the functions of a run time that it takes to finish with an exception.
type cplusplus struct{ beginCatch, endCatch, currentType, demangle uint64 }

// meetCPlusPlus is for a library that has just been opened, and brings a run time.
func (e *Engine) meetCPlusPlus(l library) {
	if l.symbol("_Unwind_RaiseException") == 0 { // It is hidden in there.
		e.unreachable = l.Path
		return
	}
	personality, standard := l.symbol("__gxx_personality_v0"), l.symbol("_ZTISt9exception")
	found := cplusplus{l.symbol("__cxa_begin_catch"), l.symbol("__cxa_end_catch"), l.symbol("__cxa_current_exception_type"), l.symbol("__cxa_demangle")}
	if personality != 0 && standard != 0 && found.beginCatch != 0 && found.endCatch != 0 && e.cplusplus.CompareAndSwap(nil, &found) {
		e.bindings[gatePersonality].redirect(personality, true)
		e.bindings[standardException].redirect(standard, false)
	}
	if e.cplusplus.Load() == nil {
		return
	}
	// Where there are two in the process, only the loader knows which a library has been given.
	for _, candidate := range unwinderLibraries {
		if slices.ContainsFunc(e.unwinders, func(u unwinder) bool { return u.unwinderLibrary == candidate }) {
			continue
		}
		h, isLoaded := findLoaded(candidate.name)
		if !isLoaded {
			continue
		}
		e.handles = append(e.handles, h)
		u := unwinder{candidate, h.symbol("__register_frame"), h.symbol("__deregister_frame")}
		if u.register != 0 && u.deregister != 0 {
			pinnedEngines.Store(e, nil)
			for _, loaded := range e.loads {
				loaded.register(&u)
			}
			e.unwinders = append(e.unwinders, u)
		}
	}
}

// ExceptionError reports that a call ended in an exception of C++ that nothing caught.
type ExceptionError struct {
	Type string // It is empty if the run time does not say.
	What string // Of a std::exception.
}

func (e *ExceptionError) Error() string {
	text := "uncaught C++ exception"
	if e.Type != "" {
		text += fmt.Sprintf(" of type '%s'", e.Type)
	}
	if e.What != "" {
		text += ": " + e.What
	}
	return text
}

// catch finishes with the exception that has reached a gate. It calls through a gate too, as
// what() and the destructor may be guarded code.
func (e *Engine) catch(s *stack) (err error) {
	runtime.LockOSThread() // The exception in hand belongs to a thread.
	defer runtime.UnlockOSThread()
	call := func(function uint64, args ...Value) uint64 {
		if function == 0 || err != nil {
			return 0
		}
		s.prepare(function, args)
		if err = e.execute(nil, s, new(Call), e.gates.enter); err != nil { //nolint:staticcheck // It may be nil.
			return 0
		}
		return s.frame.result.integer
	}
	word := func(address uint64, index uint64) uint64 { return *(*uint64)(pointerTo(address + index*wordSize)) }

	c, thrown, caught := e.cplusplus.Load(), s.frame.thrown, &ExceptionError{}
	const language = 'C'<<16 | '+'<<8 | '+' // The class of an exception starts it: a vendor, the language and a variant.
	isOfCPlusPlus := uint32(word(thrown.exception, 0))>>8 == language
	object := call(c.beginCatch, Value{bits: thrown.exception})
	if info := call(c.currentType); info != 0 && isOfCPlusPlus {
		const notUnique = 1 << 63 // Apple's mark, on arm64.
		name := word(info, 1) &^ notUnique
		if caught.Type = cString(name); strings.HasPrefix(caught.Type, "*") { // GCC's mark, of a local type.
			caught.Type, name = caught.Type[1:], name+1
		}
		if readable := call(c.demangle, Value{bits: name}, Value{}, Value{}, Value{}); readable != 0 {
			caught.Type = cString(readable)
			err = Free(readable)
		}
	}
	if object != 0 && uint32(thrown.selector) == standardSelector {
		const whatSlot = 2 // It follows the two destructors.
		if what := call(word(word(object, 0), whatSlot), Value{bits: object}); what != 0 {
			caught.What = cString(what)
		}
	}
	if call(c.endCatch); err != nil {
		return err
	}
	return caught
}

// thrown is what the unwinder has given a gate's pad.
type thrown struct{ exception, selector uint64 }
