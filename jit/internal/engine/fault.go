package engine

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/objfile"
)

// FaultError reports that a call ended at an op that traps or has no meaning for its
// operands, or in a crash that [Options.CatchCrashes] caught.
type FaultError struct {
	Cause asm.Cause
	// Position is that of the op. That of a crash is known only from debug information.
	asm.Position
	Address uint64 // Of an invalid access.
	// A crash is in a loaded Function, or InLibrary, or at an address that holds no code.
	Function  string
	InLibrary bool
}

func (e *FaultError) Error() string {
	text := e.Cause.String()
	if e.Cause == asm.InvalidAccess {
		text += fmt.Sprintf(" at address %#x", e.Address)
	}
	switch {
	case e.Line != 0:
	case e.InLibrary:
		return text + ", in a library function"
	case e.Function != "" && !strings.HasPrefix(e.Function, objfile.PrivatePrefix):
		return fmt.Sprintf("%s, in '%s'", text, e.Function)
	}
	return text
}

// position returns the place that guarded code has left in f with a fault.
func (f *frame) position() asm.Position {
	if f.fault == 0 {
		return asm.Position{}
	}
	_, line, column := f.fault.Parts()
	return asm.Position{File: cString(f.file), Line: uint32(line), Column: uint32(column)}
}

// crash is what the signal handler leaves in a frame.
type crash struct{ signal, address, pc uint64 }

// explain returns the error for the crash that ended the call on s.
func (e *Engine) explain(s *stack) error {
	c := s.frame.crash
	fault := &FaultError{Cause: crashCauses[c.signal]}
	if fault.Cause == asm.InvalidAccess {
		fault.Address = c.address
	}
	if code, ok := e.codeAt(c.pc); ok {
		fault.Function, fault.Position = code.Name, code.Debug.PositionAt(uint32(c.pc-code.Addr))
	} else if fault.InLibrary = c.pc != fault.Address; fault.InLibrary {
		// The library may hold a lock. Those of stdio let the thread that has them in again.
		runtime.LockOSThread()
	}
	if fault.Address-addressOf(s.mem) < pageSize() {
		s.shrink()
		return &StackOverflowError{}
	}
	return fault
}

func (e *Engine) codeAt(pc uint64) (objfile.Code, bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, functions := range e.code {
		for _, code := range functions {
			if pc-code.Addr < code.Size {
				return code, true
			}
		}
	}
	return objfile.Code{}, false
}
