package cf

import "github.com/ksc/ksc/ir/interp"

// Report returns what the program says if the assertion fails.
func (op AssertOp) Report() string {
	return op.Loc().String() + ": error: assertion failed: " + op.Msg()
}

// Interpret implements [interp.Op].
func (op AssertOp) Interpret(f *interp.Frame) {
	if f.Int(op.Arg()).IsZero() {
		f.Stop(&interp.Failure{Message: op.Report(), IsAssertion: true})
	}
}
