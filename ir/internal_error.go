package ir

import (
	"fmt"
	"runtime/debug"
)

// InternalError is a panic in the compiler, which is a fault of its own and not of the input.
type InternalError struct {
	// Stage is the pass, or other part of the work, and Function is what that was given, if it is known.
	Stage, Function string
	// Cause is the value of the panic, as text, and Stack is the goroutine's stack at that time.
	Cause, Stack string
}

func (e *InternalError) Error() string {
	where := ""
	if e.Function != "" {
		where = fmt.Sprintf(", on function '%s'", e.Function)
	}
	return fmt.Sprintf("internal compiler error in '%s'%s: %s", e.Stage, where, e.Cause)
}

// Recover is to be deferred. It turns a panic in some stage of the work into an [*InternalError].
func Recover(err *error, stage string) {
	if cause := recover(); cause != nil {
		*err = internalError(cause, stage)
	}
}

// internalError keeps the stack of a panic that has been passed on from another goroutine.
func internalError(cause any, stage string) *InternalError {
	e, ok := cause.(*InternalError)
	if !ok {
		e = &InternalError{Cause: fmt.Sprint(cause), Stack: string(debug.Stack())}
	}
	e.Stage = stage
	return e
}
