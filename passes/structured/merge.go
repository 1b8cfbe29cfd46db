package structured

import (
	"slices"

	"github.com/ksc/ksc/dialects/linalg"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

// mergeLoops makes one loop of neighbours that, in every operand, either walk through adjoining
// memory together or play no part. The points keep their order, and there is less code with fewer subscripts.
func (n *nest) mergeLoops() {
	isKept := make([]bool, len(n.loops))
	for _, index := range n.op.IndexOps() {
		isKept[index.Dim()] = true
	}
	// Long rows stay if another op goes by them, so that the two nests can take turns.
	const longRow = 128
	if last := len(n.loops) - 1; last > 0 && n.loops[last].static >= longRow &&
		slices.ContainsFunc(n.operands, func(a access) bool { return n.hasRows[a.array] }) && !slices.Contains(n.op.Iterators(), linalg.Reduction) {
		isKept[last] = true
	}
	views := make([]flatView, len(n.operands))
	for i := range views {
		views[i].access = &n.operands[i]
		if t, ok := n.operands[i].array.Type().(ir.MemRefType); ok && t.Layout == nil {
			views[i].shape, views[i].lengths = slices.Clone(t.Shape.Items()), slices.Repeat([]int{1}, t.Shape.Len())
		}
	}
	outer := -1
	for inner := range n.loops {
		if n.loops[inner].static == 1 {
			continue
		}
		if outer >= 0 && !isKept[outer] && !isKept[inner] {
			n.merge(views, outer, inner)
		}
		outer = inner
	}
	for i, v := range views {
		if t, _ := v.array.Type().(ir.MemRefType); v.shape != nil && len(v.shape) < t.Shape.Len() && (n.op.Reads(i) || i >= len(n.op.Inputs())) {
			t.Shape = ir.ListOf(v.shape...)
			v.array = memref.CollapseShape(&n.b, t, memref.Reassociation(v.lengths...), v.array)
		}
	}
}

// flatView is an operand with some of its dimensions taken as one. It has no shape if its layout may forbid that.
type flatView struct {
	*access
	shape   []int64
	lengths []int // How many of the operand's dimensions make each.
}

// merge gives the inner loop the runs of the outer one too, if it can.
func (n *nest) merge(views []flatView, outer, inner int) {
	x, y := &n.loops[outer], &n.loops[inner]
	size := ir.MulSizes(x.static, y.static)
	if size == ir.Dynamic {
		return
	}
	for _, v := range views {
		if !v.canJoin(ir.DimExpr(outer), ir.DimExpr(inner), x.static, y.static) {
			return
		}
	}
	for i := range views {
		v := &views[i]
		if first, last := slices.Index(v.subscripts, ir.DimExpr(outer)), slices.Index(v.subscripts, ir.DimExpr(inner)); first >= 0 {
			for _, length := range v.lengths[first:last] {
				v.lengths[last] += length
			}
			v.shape[last] = size
			v.subscripts, v.shape, v.lengths = slices.Delete(v.subscripts, first, last), slices.Delete(v.shape, first, last), slices.Delete(v.lengths, first, last)
		}
	}
	x.static, y.static = 1, size
}

func (v flatView) canJoin(outer, inner ir.AffineExpr, outerSize, innerSize int64) bool {
	uses := 0
	for _, e := range v.subscripts {
		if e.Uses(outer) || e.Uses(inner) {
			uses++
		}
	}
	first, last := slices.Index(v.subscripts, outer), slices.Index(v.subscripts, inner)
	if uses != 2 || first < 0 || last < first || v.shape == nil {
		return uses == 0
	}
	for i := first + 1; i < last; i++ {
		if v.shape[i] != 1 || v.subscripts[i] != ir.ConstantExpr(0) {
			return false
		}
	}
	return v.shape[first] == outerSize && v.shape[last] == innerSize
}
