// Package simd is what the legaliser and a target's vector rules agree on: the types that fit a
// register, and the few ops on them from which the legaliser builds all others.
//
// A register holds 16, 32 or 64 bytes, up to [Machine.Bytes], as lanes of i8, i16, i32, i64, f32 or
// f64. A mask goes with a register and has as many lanes. Where there are mask registers its lanes
// are i1. Elsewhere they are integers as wide as the register's, each all ones or all zeros.
//
// Every target selects these ops of the llvm dialect on registers: constant, poison, load, store,
// bitcast, add, sub, and, or, xor, fadd, fsub, fmul, fdiv and sqrt, with the three bitwise ones on mask
// registers too. Any other op of that dialect whose operands and result have lanes of one width is used
// if [Machine.Has] it. So is a reduction of 16 bytes, and a minimum or maximum of two floats.
// The ops of this dialect say if they are optional.
package simd

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
)

// MinBytes is the size of the smallest register.
const MinBytes = 16

// Machine says what the vector unit of a CPU can do.
type Machine struct {
	// Bytes is the size of the largest register.
	Bytes int
	// MaskRegisters says that masks have registers of their own.
	MaskRegisters bool
	// Has reports whether an optional op is selected, at every size of register, for a type of lane.
	// That is the lane of the data for an access to memory, and else that of the first operand.
	Has func(def *ir.OpDef, lane ir.Type) bool
	// These list the predicates that [ICmpOp] and [FCmpOp] may have. The legaliser can
	// make the rest from eq and sgt, and from oeq with olt and ole, or with ogt and oge.
	IntPredicates   []arith.IntPredicate
	FloatPredicates []arith.FloatPredicate
}

// Lanes returns the number of lanes of a register or a mask.
func Lanes(t ir.Type) int { return int(t.(ir.VectorType).Shape.Items()[0]) }

// IsMaskRegister reports whether t is the type of a mask register.
func IsMaskRegister(t ir.Type) bool {
	vector, ok := t.(ir.VectorType)
	return ok && vector.Elem == ir.I1
}
