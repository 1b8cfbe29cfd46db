// Package hostabi is the contract between compiled Kaleidoscope and its host, which is whatever runs it:
// package jit, the interpreter, or the start-up code of an executable. It has the symbols that each side
// expects of the other, the way in which values pass to and from Go, and the record of an uncaught error.
package hostabi

import (
	"strings"

	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// The symbols that a program defines.
const (
	// Entry, of type () -> (), runs the top-level expressions in order. It is weak, so that several objects may each have one.
	Entry = "ksc.main"
	// Finish, of type () -> (), releases the globals of a program that is compiled for Go. It is absent if none needs that.
	Finish = "ksc.finish"
	// Release, void (uint64_t block), gives up an object that Go holds. It is present if the program is compiled for Go and imports a library.
	Release = "ksc.release"
	// GatePrefix, followed by a definition's name, is the wrapper that takes its arguments in a frame; see [Signature].
	GatePrefix = "ksc.gate."
	// Forwarder is a definition that Go has written in order to call a library. In its body, the library's functions hide the predeclared ones.
	Forwarder = "ksc_go_forward"
)

// The symbols that the host defines.
const (
	// Write, void (const char *bytes, int64_t length), prints to the standard output.
	Write = "ksc.write"
	// Show has the same type. It is given the value of an expression in a session, as text.
	Show = "ksc.show"
	// Deliver, void (void *result), copies a result before that is released; see [Signature].
	Deliver = "ksc.deliver"
	// Throw, void (void *record), does not return. It is given each error that nothing catches, for [ReadUncaught], and must free the record.
	// It is optional: without it, the error's text goes to the handler of failed assertions.
	Throw = "ksc.throw"
)

// A Signature says how Go calls a function of a typed program, or how the program calls one of Go's.
//
// If there are only scalars, they are passed as C would. Otherwise all go in a frame, in Kaleidoscope's layout.
// A definition takes the address of the frame. If its result holds counted references, it passes the address of the result to [Deliver],
// and then releases it. An extern takes the address of the frame, and false. If its result holds such references, it is called again
// with true once the result has been copied.
type Signature struct {
	Loc    ir.Loc
	Symbol string
	Params []*types.Type
	Result *types.Type
	// Frame is a struct of the arguments, and then of the result unless that is void or is delivered. A map
	// is there, and is delivered, as a struct of two arrays: its keys and its values. With only scalars, Frame is nil.
	Frame *types.Type
	// Obstacle, unless it is empty, says why the function cannot be called.
	Obstacle string
	// CopiesArguments says that the function works on copies, as it could keep them after the call. An array's rows must then have no gaps.
	CopiesArguments bool
	// SharesCounts says that it may change reference counts that other calls can reach, and InitializesGlobals that it gives the globals
	// their values, unless a call has done so. No two calls may do either at once.
	SharesCounts, InitializesGlobals bool
	// Libraries are those that the program imports, whose names Go's types may have.
	Libraries []*foreign.Library
}

// ClassOf returns the library's type that t points to, or nil if t stands for no such pointer. In a [Signature], such a pointer
// is a struct of two words: the block that Go must give to [Release], and the address.
func ClassOf(t *types.Type) *types.Type {
	if t.Kind == types.Struct && len(t.Args) == 1 && strings.HasPrefix(t.ID(), "ksc._Object[") {
		return t.Args[0]
	}
	return nil
}
