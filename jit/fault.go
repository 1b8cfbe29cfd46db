package jit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"sync"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/frontend/hostabi"
	"github.com/ksc/ksc/jit/internal/engine"
)

// Fault says why a call did not return, and where it was. It reads as a diagnostic.
type Fault struct {
	// Err is one of this package's errors, or the cause of the call's context.
	Err     error
	Message string
	// Function is the name that [Bind] was given, if it was such a call. There is then no place.
	Function string
	// File, Line and Column are the place in the source. Line is zero if that is not known.
	File         string
	Line, Column int
	// Calls are those that an error of Kaleidoscope has passed through, innermost first, but for the last Omitted.
	Calls   []hostabi.Call
	Omitted int
}

func (f *Fault) Error() string {
	text := f.Message
	switch {
	case f.Function != "":
		text = f.Function + ": " + text
	case f.Column != 0:
		text = fmt.Sprintf("%s:%d:%d: error: %s", f.File, f.Line, f.Column, text)
	case f.Line != 0:
		text = fmt.Sprintf("%s:%d: error: %s", f.File, f.Line, text)
	}
	for _, call := range f.Calls {
		text += fmt.Sprintf("\n  in %s at %s:%d:%d", call.Function, call.File, call.Line, call.Column)
	}
	if f.Omitted > 0 {
		text += fmt.Sprintf("\n  and in %d more calls", f.Omitted)
	}
	return text
}

func (f *Fault) Unwrap() error { return f.Err }

// The causes of a [Fault].
var (
	// ErrStackOverflow is for a call that needs more than 64 MiB, or the 10,001st in progress in one runtime.
	ErrStackOverflow = errors.New("stack overflow")
	// ErrDivision is for an integer division by zero, or of the least value by -1.
	ErrDivision = errors.New("invalid integer division")
	// ErrThrown is for an error of Kaleidoscope that nothing has caught: a throw, a bad index, a division by zero and so on.
	ErrThrown = errors.New("uncaught error")
	// ErrException is for an exception of C++ that nothing has caught. The message has its type, and what a std::exception says.
	ErrException = errors.New("uncaught C++ exception")
	// ErrAssertion is for cf.assert, and so for the checks of bounds too.
	ErrAssertion = errors.New("assertion failed")
	// ErrTrap is for an op that traps or is marked unreachable, and for a call of abort.
	ErrTrap = errors.New("the program trapped")
	// ErrCrash is for what [Options.CatchCrashes] catches.
	ErrCrash = errors.New("the program crashed")
)

// ErrClosed is the error of using a module, a runtime or a session after it is closed.
var ErrClosed = engine.ErrClosed

func faultAt(at asm.Position, cause error, message string) *Fault {
	return &Fault{Err: cause, Message: message, File: at.File, Line: int(at.Line), Column: int(at.Column)}
}

// asFault turns an error of the engine into a [*Fault]. That of a Go function stays as it is.
func asFault(err error) error {
	switch e := err.(type) { //nolint:errorlint // One that a Go function has wrapped is that function's.
	case *engine.StackOverflowError:
		return faultAt(e.Position, ErrStackOverflow, e.Error())
	case *engine.CanceledError:
		return faultAt(e.Position, e.Cause, e.Error())
	case *engine.ExceptionError:
		return &Fault{Err: ErrException, Message: e.Error()}
	case *engine.FaultError:
		cause := ErrCrash
		switch e.Cause {
		case asm.DivisionByZero, asm.DivisionOverflow:
			cause = ErrDivision
		case asm.Unreachable, asm.Trapped:
			cause = ErrTrap
		}
		return faultAt(e.Position, cause, e.Error())
	}
	if err == engine.ErrTooManyCalls { //nolint:errorlint // Likewise.
		return &Fault{Err: ErrStackOverflow, Message: err.Error()}
	}
	return err
}

// reportPattern splits the text of an assertion or a trap, which is all that an executable has too.
var reportPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)^(?:(.*?):(\d+)(?::(\d+))?|.*?): error: (.*)$`) })

func faultFrom(report string, cause error) *Fault {
	parts := reportPattern().FindStringSubmatch(report)
	if parts == nil {
		return &Fault{Err: cause, Message: report}
	}
	line, _ := strconv.Atoi(parts[2]) // Without a place, they are zero.
	column, _ := strconv.Atoi(parts[3])
	return &Fault{Err: cause, Message: parts[4], File: parts[1], Line: line, Column: column}
}

func fail(_ context.Context, args engine.Args) (engine.Value, error) {
	return engine.Value{}, faultFrom(args.String(0), ErrAssertion)
}

func faultOf(u hostabi.Uncaught) *Fault {
	f := &Fault{Err: ErrThrown, Message: u.Message, Calls: u.Calls, Omitted: u.Omitted}
	if len(u.Calls) > 0 {
		f.File, f.Line, f.Column = u.Calls[0].File, u.Calls[0].Line, u.Calls[0].Column
	}
	return f
}

// nativeMemory is the memory of this process.
type nativeMemory struct{}

func (nativeMemory) Bytes(address uint64, size int) []byte {
	return bytesAt(pointerAt(uintptr(address)), uintptr(size))
}

func (m nativeMemory) CString(address uint64) string {
	size := 0
	for m.Bytes(address, size+1)[size] != 0 {
		size++
	}
	return string(m.Bytes(address, size))
}

func throw(_ context.Context, args engine.Args) (engine.Value, error) {
	record := uint64(args.Int(0))
	fault := faultOf(hostabi.ReadUncaught(nativeMemory{}, record))
	return engine.Value{}, cmp.Or(engine.Free(record), error(fault))
}

// abort stands in for C's, which would end this whole process.
func abort(context.Context, engine.Args) (engine.Value, error) {
	return engine.Value{}, &Fault{Err: ErrTrap, Message: "the program called abort"}
}
