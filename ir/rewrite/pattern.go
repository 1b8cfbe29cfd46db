// Package rewrite changes IR by local rules. A [Driver] applies folds and [Pattern]s
// until none applies; a [Converter] lowers ops, and their types, to another dialect.
//
// A dialect gives its patterns to the canonicalize pass by implementing [Canonicalizer] on its
// ops' types. Its lowering is a pass whose runner is [Converter.Run] or [Converter.RunAndRetype].
//
// pattern.go and rewriter.go are what a pattern is written with, driver.go is the worklist that applies
// patterns, and rule.go and convert.go are dialect conversion.
package rewrite

import "github.com/ksc/ksc/ir"

// Pattern is a named rewrite of one kind of op.
type Pattern struct {
	name  string
	root  *ir.OpDef
	apply func(*Rewriter, *ir.Op) Result
}

// NewPattern returns a pattern for ops of type T. The function matches first and
// edits last, through the rewriter: if it declines, it must have changed nothing.
func NewPattern[T ir.Wrapper](name string, apply func(r *Rewriter, op T) Result) Pattern {
	return SharedPattern[T](name, func(r *Rewriter, op *ir.Op) Result { return apply(r, T{op}) })
}

// SharedPattern is [NewPattern] with a function that serves several types of op.
func SharedPattern[T ir.Wrapper](name string, apply func(r *Rewriter, op *ir.Op) Result) Pattern {
	var zero T
	return Pattern{name, zero.Declaration(), apply}
}

// Canonicalizer is an op with patterns that bring it to its simplest form.
type Canonicalizer interface {
	// Patterns is called on the zero value.
	Patterns() []Pattern
}

// Result says whether a pattern applied, and if not, why.
type Result struct{ declined string }

// Applied is the result of a pattern that changed the IR.
var Applied = Result{}

// Decline is the result of a pattern that does not apply, for the given reason.
func Decline(reason string) Result { return Result{reason} }
