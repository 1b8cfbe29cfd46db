package abi

import (
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// Join makes a value for each of the Types from one for each of the Pieces.
func (p Passing) Join(b *ir.Builder, pieces []*ir.Value) []*ir.Value {
	var build func(t ir.Type) *ir.Value
	build = func(t ir.Type) *ir.Value {
		members := membersOf(t)
		if members == nil {
			piece := pieces[0]
			pieces = pieces[1:]
			return recast(b, piece, t)
		}
		whole := llvm.Poison(b, t)
		for i, member := range members {
			if x := build(member); ir.IsA[ir.VectorType](t) {
				whole = llvm.InsertElement(b, whole, x, llvm.IntConstant(b, ir.I32, int64(i)))
			} else {
				whole = llvm.InsertValue(b, []int64{int64(i)}, whole, x)
			}
		}
		return whole
	}
	values := make([]*ir.Value, len(p.Types))
	for i, t := range p.Types {
		values[i] = build(t)
	}
	return values
}

// Split is the reverse of [Passing.Join].
func (p Passing) Split(b *ir.Builder, values []*ir.Value) (pieces []*ir.Value) {
	var takeApart func(x *ir.Value)
	takeApart = func(x *ir.Value) {
		members := membersOf(x.Type())
		if members == nil {
			pieces = append(pieces, recast(b, x, p.Pieces[len(pieces)].Type))
		}
		for i := range int64(len(members)) {
			if ir.IsA[ir.VectorType](x.Type()) {
				takeApart(llvm.ExtractElement(b, x, llvm.IntConstant(b, ir.I32, i)))
			} else {
				takeApart(llvm.Extract(b, x, i))
			}
		}
	}
	for _, x := range values {
		takeApart(x)
	}
	return pieces
}

func membersOf(t ir.Type) (members []ir.Type) {
	var count int64
	switch whole := t.(type) {
	case llvm.StructType:
		return whole.Fields()
	case llvm.ArrayType:
		t, count = whole.Elem(), whole.Len()
	case ir.VectorType:
		t, count = whole.Elem, whole.Shape.Items()[0]
	}
	for range count {
		members = append(members, t)
	}
	return members
}

// recast gives the low bits of a scalar another type, with zeros above them.
func recast(b *ir.Builder, x *ir.Value, t ir.Type) *ir.Value {
	switch from := x.Type(); {
	case from == t:
		return x
	case from == llvm.Ptr:
		return llvm.PtrToInt(b, t, x)
	case t == llvm.Ptr:
		return llvm.IntToPtr(b, t, x)
	case ir.BitWidth(from) == ir.BitWidth(t):
		return llvm.Bitcast(b, t, x)
	case !ir.IsInteger(from):
		return recast(b, llvm.Bitcast(b, ir.IntegerType(ir.BitWidth(from)), x), t)
	case ir.BitWidth(from) > ir.BitWidth(t):
		return llvm.Trunc(b, t, x)
	}
	return recast(b, llvm.ZExt(b, ir.IntegerType(ir.BitWidth(t)), x), t)
}

// cut notes the pieces that a value of type t is made of, if it holds what a record of some size has from offset on.
func (p *Passing) cut(t ir.Type, offset, size int64) {
	members := membersOf(t)
	for i, member := range members {
		p.cut(member, offset+int64(i)*ir.SizeOf(member), size)
	}
	if members == nil {
		if left := size - offset; left < ir.SizeOf(t) {
			t = ir.IntegerType(8 * left)
		}
		p.Pieces = append(p.Pieces, Piece{t, offset})
	}
}
