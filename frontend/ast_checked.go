package frontend

import (
	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/ir"
)

// The parser never makes the nodes in this file. The checker and the generator put them in the tree.

// checkedExpr stands for an expression, or with none a type, that needs no more checking.
type checkedExpr struct {
	node
	inner expr
	// spelled is a type of C's that the way it is written gives it, as an argument.
	spelled *foreign.Type
}

// constantExpr is true, or else the zero of its type.
type constantExpr struct {
	node
	isTrue bool
}

// convertExpr changes the type of numbers, or repeats one in each lane. It makes a zero of what has no value.
type convertExpr struct {
	node
	operand expr
	failure callee
}

// currentExpr is what the target of a compound assignment holds. It is the first operand of the value.
type currentExpr struct{ node }

// pendingExpr stands for an expression that has yet to be checked, but whose type is known.
type pendingExpr struct {
	node
	unchecked expr
}

// lateExpr is checked by a function of its own, in the scope where it stands.
type lateExpr struct {
	node
	check func() expr
}

// valueExpr is what the generator has already built.
type valueExpr struct {
	node
	value *ir.Value
}

// intrinsicExpr is a call that becomes ops of its own.
type intrinsicExpr struct {
	node
	intrinsic             intrinsic
	args                  []expr
	math                  *mathFunction
	number                int64 // A dimension, or the value itself.
	failure, otherFailure callee
}

type intrinsic uint8

const (
	intrinsicInteger intrinsic = iota
	intrinsicSize
	intrinsicZeroedArray
	intrinsicBareArray
	intrinsicMath
	intrinsicSelect
	intrinsicTranspose
	intrinsicProduct
	intrinsicReduction
	intrinsicAxisSum
	intrinsicBitcast
	intrinsicView
	intrinsicAdoption
	intrinsicLeak
	intrinsicBareCall
)

// symbolExpr stands for a function in a call that the checker makes.
type symbolExpr struct {
	node
	symbol *symbol
}
