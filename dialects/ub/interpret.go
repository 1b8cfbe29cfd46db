package ub

import "github.com/ksc/ksc/ir/interp"

// Interpret implements [interp.Op].
func (op PoisonOp) Interpret(f *interp.Frame) { f.SetPoison(op.Op, "") }

// Interpret implements [interp.Op].
func (UnreachableOp) Interpret(f *interp.Frame) { f.Faultf("was reached") }
