package arm64

import (
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel"
	"github.com/ksc/ksc/isel/simd"
)

// Vectors describes the vector unit of a level.
func Vectors(isel.Level) simd.Machine {
	return simd.Machine{
		Bytes:           simd.MinBytes,
		Has:             func(*ir.OpDef, ir.Type) bool { return false },
		IntPredicates:   []arith.IntPredicate{arith.IntEQ, arith.IntSGT},
		FloatPredicates: []arith.FloatPredicate{arith.FloatOEQ, arith.FloatOGT, arith.FloatOGE},
	}
}

// VectorConstant implements isel.Target.
func (t *target) VectorConstant(k isel.Kind, _ string) asm.Inst {
	return t.Constant(k.Class(), k.Size(), 0)
}
