package memref

import (
	"math"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
)

// Combiner returns the op that computes the new value from the old and another, or nil for an assignment.
func (k AtomicKind) Combiner() *ir.OpDef {
	return [...]*ir.OpDef{
		AtomicAddF: arith.AddFDef, AtomicAddI: arith.AddIDef, AtomicMulF: arith.MulFDef, AtomicMulI: arith.MulIDef,
		AtomicAndI: arith.AndIDef, AtomicOrI: arith.OrIDef, AtomicXOrI: arith.XOrIDef,
		AtomicMaximumF: arith.MaximumFDef, AtomicMaxNumF: arith.MaxNumFDef, AtomicMaxS: arith.MaxSIDef, AtomicMaxU: arith.MaxUIDef,
		AtomicMinimumF: arith.MinimumFDef, AtomicMinNumF: arith.MinNumFDef, AtomicMinS: arith.MinSIDef, AtomicMinU: arith.MinUIDef,
	}[k]
}

// Identity returns the value of a type that a reduction starts from. It returns nil where
// MLIR has none, and for a type that the arith dialect lacks.
func (k AtomicKind) Identity(t ir.Type) ir.TypedAttr {
	if float, ok := t.(ir.FloatType); ok {
		if x, ok := map[AtomicKind]float64{AtomicAddF: 0, AtomicMulF: 1, AtomicMaximumF: math.Inf(-1), AtomicMinimumF: math.Inf(1)}[k]; ok {
			return ir.FloatAttrOf(float, x)
		}
	} else if n, ok := map[AtomicKind]int64{AtomicAddI: 0, AtomicMulI: 1, AtomicAndI: -1, AtomicOrI: 0}[k]; ok && ir.IsA[ir.IntegerType](t) {
		return ir.IntegerAttrOf(t, n)
	}
	return nil
}
