package legalize

import (
	"math/bits"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel/simd"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// maskWidths chooses the lanes that each mask of a function should suit, so that a loop can carry one, or use one
// from outside, without converting it. Masks that meet in logic or in a block's argument are a family, and choose together.
type maskWidths map[*ir.Value]*family

type family struct {
	parent *family
	votes  [4]int // For lanes of 8, 16, 32 and 64 bits.
}

func (w maskWidths) familyOf(mask *ir.Value) *family {
	f := w[mask]
	if f == nil {
		f = new(family)
		w[mask] = f
	}
	for f.parent != nil {
		if f.parent.parent != nil {
			f.parent = f.parent.parent
		}
		f = f.parent
	}
	return f
}

func (w maskWidths) unite(x, y *ir.Value) {
	if !isMask(x) || !isMask(y) || x.Constant() != nil || y.Constant() != nil {
		return
	}
	if f, g := w.familyOf(x), w.familyOf(y); f != g {
		for i, n := range f.votes {
			g.votes[i] += n
		}
		f.parent = g
	}
}

func (w maskWidths) vote(mask, data *ir.Value, weight int) {
	if width := widthOf(data.Type()); isMask(mask) && isVector(data.Type()) && width > 1 && width <= wordBits {
		w.familyOf(mask).votes[bits.Len(uint(container(width)))-4] += weight
	}
}

func isMask(v *ir.Value) bool { return simd.IsMaskRegister(v.Type()) }

// survey counts what an op asks of masks. A user counts for more than a comparison, which may be outside its loop.
func (w maskWidths) survey(op *ir.Op) {
	const maker, user = 1, 2
	switch op.Def() {
	case llvm.ICmpDef, llvm.FCmpDef:
		w.vote(op.Result(), op.Operand(0), maker)
	case llvm.SelectDef, llvm.AndDef, llvm.OrDef, llvm.XOrDef:
		w.vote(op.Operand(0), op.Result(), user)
		for i := range op.Operands() {
			w.unite(op.Operand(i), op.Result())
		}
	case llvm.MaskedLoadDef, llvm.MaskedGatherDef:
		w.vote(op.Operand(1), op.Result(), user)
	case llvm.MaskedStoreDef, llvm.MaskedScatterDef:
		w.vote(op.Operand(2), op.Operand(0), user)
	}
	edges := op.Successors()
	for i := range edges {
		for j, arg := range ir.ValuesOf(edges[i].Args()) {
			w.unite(arg, edges[i].Target().Args()[j])
		}
	}
}

// widthFor returns the choice for a mask. It surveys the function when the first one comes.
func (l *legalizer) widthFor(mask *ir.Value) int {
	if l.widths == nil {
		l.widths = maskWidths{}
		l.fn.Body().Walk(l.widths.survey)
	}
	votes, best := l.widths.familyOf(mask).votes, bits.Len(maskWidth)-4
	for i, n := range votes {
		if n > votes[best] {
			best = i
		}
	}
	return 8 << best
}
