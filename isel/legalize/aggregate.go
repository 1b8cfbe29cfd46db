package legalize

import (
	"cmp"
	"maps"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel/simd"
	llvm "github.com/ksc/ksc/llvmdialect"
)

func (l *legalizer) expandExtract(op *ir.Op, x []value) value {
	t, first := l.member(x[0].t, llvm.ExtractValueOp{Op: op}.Position())
	return l.concat(t, value{t, x[0].parts[first : first+l.countParts(t)]})
}

// expandInsert reuses the list of an aggregate that nothing else will read, so a chain takes
// linear time. For that, no two aggregates ever share a list.
func (l *legalizer) expandInsert(op *ir.Op, x []value) value {
	whole := x[0]
	if op.Operand(0).OnlyUse() == nil {
		whole = l.concat(whole.t, whole)
	}
	_, first := l.member(whole.t, llvm.InsertValueOp{Op: op}.Position())
	copy(whole.parts[first:], l.canonical(x[1]).parts)
	return whole
}

func (l *legalizer) expandConstant(op *ir.Op, _ []value) value {
	var pieces []value
	l.flattenConstant(op, op.Result().Type(), op.Attr("value"), &pieces)
	x := l.concat(op.Result().Type(), pieces...)
	if len(x.parts) != l.countParts(x.t) {
		return l.misfit(op)
	}
	return x
}

// flattenConstant appends the scalars of a, which is of type t.
func (l *legalizer) flattenConstant(op *ir.Op, t ir.Type, a ir.Attribute, pieces *[]value) {
	elements := func(count int64, at func(int64) ir.Attribute) {
		var i int64
		scalars(t, func(leaf ir.Type, _ int64) {
			first, size := len(*pieces), 1
			if isVector(leaf) {
				size = simd.Lanes(leaf)
			}
			if i+int64(size) > count {
				return
			} else if x, ok := l.denseVector(leaf, i, at); ok {
				*pieces, i = append(*pieces, x), i+int64(size)
				return
			}
			for range size {
				l.flattenConstant(op, ir.ElementOf(leaf), at(i), pieces)
				i++
			}
			if isVector(leaf) && len(*pieces) == first+size {
				*pieces = append((*pieces)[:first], l.canonical(l.fromElements((*pieces)[first:])))
			}
		})
	}
	switch a := a.(type) {
	case ir.ArrayAttr:
		for i, item := range a.Items() {
			if inner, err := llvm.MemberType(t, []int64{int64(i)}); err == nil {
				l.flattenConstant(op, inner, item, pieces)
			}
		}
	case ir.DenseAttr:
		elements(a.Len(), a.At)
	case ir.SparseAttr:
		if elem := a.Shaped().Element(); ir.IsNumber(elem) {
			entries, zero := maps.Collect(a.Entries()), ir.NumberOf(elem, ir.IntOf(ir.BitWidth(elem), 0))
			elements(a.Len(), func(i int64) ir.Attribute { return cmp.Or(entries[i], ir.Attribute(zero)) })
		}
	case ir.StringAttr:
		elements(int64(len(a)), func(i int64) ir.Attribute { return ir.IntegerAttrOf(ir.I8, int64(a[i])) })
	case ir.IntegerAttr:
		if ir.IsNumber(t) {
			*pieces = append(*pieces, l.bitcast(l.exact(a.Resized(ir.BitWidth(t))), t))
		}
	case ir.FloatAttr:
		if float, ok := t.(ir.FloatType); ok && a.Type() != t {
			a = a.Convert(float)
		}
		if isLegal(t) && a.Type() == t {
			*pieces = append(*pieces, l.whole(llvm.Constant(&l.b, a)))
		} else if ir.BitWidth(t) == ir.BitWidth(a.Type()) {
			*pieces = append(*pieces, l.exact(a.Encoding()).as(t))
		}
	default:
		if name := ir.AttrString(a); name == "#llvm.zero" || name == "#llvm.undef" {
			*pieces = append(*pieces, l.zero(t))
		} else {
			l.refuse(op, "has a kind of value that cannot be compiled to machine code")
		}
	}
}

// denseVector returns a vector from the elements of a constant, starting at first, if they suit its lanes as they are.
func (e *emitter) denseVector(t ir.Type, first int64, at func(int64) ir.Attribute) (value, bool) {
	typed, ok := at(first).(ir.TypedAttr)
	if !isVector(t) || !ok || typed.Type() != ir.ElementOf(t) || widthOf(t) > wordBits {
		return value{}, false
	}
	return e.constantVector(t, func(i int) int64 { return ir.BitsOf(at(first + int64(i))).Signed() }), true
}
