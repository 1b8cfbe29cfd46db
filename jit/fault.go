package jit

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"sync"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/jit/internal/engine"
)

// Fault says why a call did not return, and where it was. It reads as a diagnostic.
type Fault struct {
	// Err is one of this package's errors, or the cause of the call's context.
	Err     error
	Message string
	// File, Line and Column are the place in the source. Line is zero if that is not known.
	File         string
	Line, Column int
}

func (f *Fault) Error() string {
	switch {
	case f.Line == 0:
		return f.Message
	case f.Column == 0:
		return fmt.Sprintf("%s:%d: error: %s", f.File, f.Line, f.Message)
	}
	return fmt.Sprintf("%s:%d:%d: error: %s", f.File, f.Line, f.Column, f.Message)
}

func (f *Fault) Unwrap() error { return f.Err }

// The causes of a [Fault].
var (
	// ErrStackOverflow is for a call that needs more than 64 MiB, or the 10,001st in progress in one runtime.
	ErrStackOverflow = errors.New("stack overflow")
	// ErrDivision is for an integer division by zero, or of the least value by -1.
	ErrDivision = errors.New("invalid integer division")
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
	return &Fault{cause, message, at.File, int(at.Line), int(at.Column)}
}

// explain turns an error of the engine into a [*Fault]. That of a Go function stays as it is.
func explain(err error) error {
	switch e := err.(type) { //nolint:errorlint // One that a Go function has wrapped is that function's.
	case *engine.StackOverflowError:
		return faultAt(e.Position, ErrStackOverflow, e.Error())
	case *engine.CanceledError:
		return faultAt(e.Position, e.Cause, e.Error())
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
	return &Fault{cause, parts[4], parts[1], line, column}
}

func fail(_ context.Context, args engine.Args) (engine.Value, error) {
	return engine.Value{}, faultFrom(args.String(0), ErrAssertion)
}

// abort stands in for C's, which would end this whole process.
func abort(context.Context, engine.Args) (engine.Value, error) {
	return engine.Value{}, &Fault{Err: ErrTrap, Message: "the program called abort"}
}
