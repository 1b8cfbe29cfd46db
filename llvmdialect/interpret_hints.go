package llvm

import (
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
)

// These ops only tell an optimiser, a debugger or another thread something.

func discard(f *interp.Frame, op *ir.Op) {
	if !f.Poisoned(op) {
		f.Unset(address(f, op.Operand(0)))
	}
}

func passOn(f *interp.Frame, op *ir.Op) { f.Set(op, f.Value(op.Operand(0))) }

// Interpret implements [interp.Op].
func (op InvariantStartOp) Interpret(f *interp.Frame) { f.Set(op.Op, interp.Address(0)) }

// Interpret implements [interp.Op].
func (op AddrSpaceCastOp) Interpret(f *interp.Frame) { passOn(f, op.Op) }

// Interpret implements [interp.Op].
func (op ExpectOp) Interpret(f *interp.Frame) { passOn(f, op.Op) }

// Interpret implements [interp.Op].
func (op ExpectWithProbabilityOp) Interpret(f *interp.Frame) { passOn(f, op.Op) }

// Interpret implements [interp.Op].
func (op SSACopyOp) Interpret(f *interp.Frame) { passOn(f, op.Op) }

// Interpret implements [interp.Op].
func (op LaunderInvariantGroupOp) Interpret(f *interp.Frame) { passOn(f, op.Op) }

// Interpret implements [interp.Op].
func (op StripInvariantGroupOp) Interpret(f *interp.Frame) { passOn(f, op.Op) }

// Interpret implements [interp.Op].
func (PrefetchOp) Interpret(*interp.Frame) {}

// Interpret implements [interp.Op].
func (FenceOp) Interpret(*interp.Frame) {}

// Interpret implements [interp.Op].
func (op LifetimeStartOp) Interpret(f *interp.Frame) { discard(f, op.Op) }

// Interpret implements [interp.Op].
func (op LifetimeEndOp) Interpret(f *interp.Frame) { discard(f, op.Op) }

// Interpret implements [interp.Op].
func (InvariantEndOp) Interpret(*interp.Frame) {}

// Interpret implements [interp.Op].
func (DbgDeclareOp) Interpret(*interp.Frame) {}

// Interpret implements [interp.Op].
func (DbgValueOp) Interpret(*interp.Frame) {}

// Interpret implements [interp.Op].
func (DbgLabelOp) Interpret(*interp.Frame) {}
