package memref

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
)

// Len returns the size of a memref's first dimension, as an index.
func Len(b *ir.Builder, memref *ir.Value) *ir.Value {
	return Dim(b, memref, arith.IntConstant(b, ir.Index, 0))
}

// DefineConstant makes a private global that holds some elements and never changes. [GetGlobal] refers to it.
func DefineConstant(b *ir.Builder, name string, contents ir.DenseAttr) GlobalOp {
	shape, _ := contents.Shaped().Sizes()
	op := Global(b, name, ir.MemRefOf(contents.Shaped().Element(), shape...))
	op.SetSymVisibility("private")
	op.SetConstant(true)
	op.SetInitialValue(contents)
	return op
}
