package interp

import (
	"errors"
	"fmt"

	"github.com/ksc/ksc/ir"
)

// Fault is undefined behaviour, at the op that has it. Its notes say how the program came there.
type Fault struct{ *ir.Diagnostic }

func (f *Fault) Unwrap() error { return f.Diagnostic }

// Failure is an end that the program chose, such as a failed assertion or a trap.
type Failure struct {
	Message     string
	IsAssertion bool
}

func (f *Failure) Error() string { return f.Message }

var (
	// ErrStackOverflow says that the program went past [MaxDepth] or [MaxStack].
	ErrStackOverflow = errors.New("stack overflow")
	// ErrTooLong says that the program went past [Options.MaxSteps].
	ErrTooLong = errors.New("the program runs for too long")
)

// overflowed is [ErrStackOverflow] with a place.
type overflowed struct{ *ir.Diagnostic }

func (o overflowed) Unwrap() []error { return []error{o.Diagnostic, ErrStackOverflow} }

func (f *Frame) overflow() {
	f.Stop(overflowed{f.inProgram().op.Loc().Errorf("%v in the interpreter, which has less room than compiled code", ErrStackOverflow)})
}

// stop is the panic that takes an error to [Machine.Call], so that no op need pass one on.
type stop struct{ error }

// Stop ends the program with an error. It does not return.
func (f *Frame) Stop(err error) { panic(stop{err}) }

// Faultf ends the program with a [Fault] at the op in hand. The message follows the op's name.
func (f *Frame) Faultf(format string, args ...any) { f.fault(fmt.Sprintf(format, args...)) }

// Refuse ends the program because the op in hand cannot be interpreted, for the given reason.
func (f *Frame) Refuse(format string, args ...any) {
	f.Stop(f.inProgram().op.Errorf("cannot be interpreted: "+format, args...))
}

// note is an op that has a part in a fault.
type note struct {
	op   *ir.Op
	text string
}

// maxCallers is how many calls a fault lists.
const maxCallers = 8

func (f *Frame) fault(message string, notes ...note) {
	at := f.inProgram()
	d := at.op.Errorf("%s", message)
	for _, n := range notes {
		if n.op != nil && n.op.Loc().Source() != nil {
			d = d.Notef(n.op.Loc(), "%s", n.text)
		}
	}
	// The last two frames are the host's, and often an entry that the compiler made.
	for caller, left := at.caller, maxCallers; caller != nil && caller.caller != nil && left > 0; caller, left = caller.caller, left-1 {
		if loc := caller.op.Loc(); loc.Line() > 0 && !caller.scope.isLibrary && caller.op.Parent().Loc() != loc {
			d = d.Notef(loc, "called from here")
		}
	}
	f.Stop(&Fault{d})
}

// inProgram returns the innermost frame that is not a library's, as that is where a user can act.
func (f *Frame) inProgram() *Frame {
	for f.scope.isLibrary && f.caller != nil {
		f = f.caller
	}
	return f
}

// Need returns a value that is about to decide something, and so must be defined.
func (f *Frame) Need(v Value) Value {
	switch v := v.(type) {
	case Poison:
		text := "the poison comes from here"
		if v.Reason != "" {
			text = fmt.Sprintf("'%s' op gives poison: %s", v.Origin.Name(), v.Reason)
		}
		f.fault("depends on a poison value", note{v.Origin, text})
	case *Bytes:
		f.fault("depends on a value that was never set, or that was stored as poison", note{v.origin, "the value comes from here"})
	}
	return v
}
