package kaleidoscope

import (
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
)

// cell is a variable at run time.
type cell struct{ value interp.Value }

func (*cell) IsAttribute() {}

func cellOf(f *interp.Frame, variable *ir.Value) *cell {
	c, ok := f.Value(variable).(*cell)
	if !ok {
		f.Faultf("uses something that is not a variable")
	}
	return c
}

// Interpret implements [interp.Op].
func (op VarOp) Interpret(f *interp.Frame) { f.Set(op.Op, &cell{f.Value(op.Initial())}) }

// Interpret implements [interp.Op].
func (op ReadOp) Interpret(f *interp.Frame) { f.Set(op.Op, cellOf(f, op.Variable()).value) }

// Interpret implements [interp.Op].
func (op AssignOp) Interpret(f *interp.Frame) { cellOf(f, op.Variable()).value = f.Value(op.Value()) }
