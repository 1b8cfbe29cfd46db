package memref

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
)

// Len returns the size of a memref's first dimension, as an index.
func Len(b *ir.Builder, memref *ir.Value) *ir.Value {
	return Dim(b, memref, arith.IntConstant(b, ir.Index, 0))
}
