// Package contract generates kernels for contractions and convolutions: the structured linalg ops
// that use each element of their arrays many times.
//
// Once its arrays are taken as flat memory, such an op is only some loops, each with a size and a
// stride in each array. One parallel loop goes across the lanes of vectors and another across rows
// of them, which makes a tile of the result that stays in registers while the reductions run.
// The rows of a tile share what does not move with them, so that is the operand worth keeping in cache.
// It is taken a block at a time, and packed if that pays:
//
//	for each block of columns
//	  for each block of the outermost reduction
//	    pack the block, as a panel for each tile across
//	    for each tile down, in parallel
//	      for each panel
//	        load the tile, run the reductions, store the tile
//
// The reductions keep their order and the body keeps its ops, so the results keep their bits.
//
// An array whose columns are not adjacent is transposed, as it is packed or else beforehand. Cheap
// elementwise ops just before and after, such as a fill and a bias, are done on the tile.
//
// At the lower edge a tile has fewer rows, or repeats its last. At the right edge it has fewer
// vectors, and the last is masked. What cannot be known until the code runs is tested then, and
// the op itself stays for when the test fails.
package contract

import (
	"slices"

	"github.com/ksc/ksc/dialects/linalg"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/depend"
)

// Kernels returns the pass for a machine.
func Kernels(machine passes.Machine, remarks *passes.Remarks) *passes.Pass {
	return passes.BodyPass("generate-contraction-kernels", "tile, pack and vectorise contractions and convolutions on memrefs", func(_ *struct{}, body *ir.Region) {
		if !body.Arena().MayHold(linalg.Dialect) {
			return
		}
		var found []*contraction
		body.Walk(func(op *ir.Op) {
			if structured, ok := linalg.AsStructured(op); ok {
				if c, obstacle := match(structured); c != nil {
					found = append(found, c)
				} else if obstacle != "" {
					remarks.Addf(op.Loc(), "no kernel for this contraction: %s", obstacle)
				}
			}
		})
		for _, c := range found {
			c.findStages()
			if p := bestPlan(c, machine); p != nil {
				remarks.Addf(c.op.Loc(), "%s", p)
				for _, s := range slices.Concat(c.opening, c.closing) {
					remarks.Addf(s.op.Loc(), "made part of the kernel at line %d", c.op.Loc().Line())
				}
				replace(c, p)
			} else {
				remarks.Addf(c.op.Loc(), "no kernel for this contraction: no parallel loop goes along adjacent elements")
			}
		}
	})
}

func replace(c *contraction, p *plan) {
	k := &kernel{contraction: c, plan: p, indexer: newIndexer(c.op.Op)}
	originals := c.originals()
	k.measure()
	var fallback *ir.Region
	// choose builds a choice between something better and the original ops.
	choose := func(condition *ir.Value, better func()) *ir.Op {
		choice := scf.If(k.b, nil, condition)
		k.b.Within(choice.ThenRegion().AddBlock(), func() {
			better()
			scf.Yield(k.b)
		})
		if fallback != nil {
			new(ir.Cloner).Region(choice.ElseRegion(), fallback)
			return choice.Op
		}
		fallback = choice.ElseRegion()
		end := scf.Yield(ir.NewBuilder(fallback.AddBlock()))
		end.SetLoc(c.op.Loc())
		for _, op := range originals {
			op.MoveBefore(end.Op)
		}
		return choice.Op
	}
	guarded := func() {
		if applies := k.applies(); applies != nil {
			choose(applies, k.emit)
		} else {
			k.emit()
		}
	}
	if isLarge := k.hasPoints(fewestForVectors); isLarge != nil {
		depend.MarkTiny(choose(isLarge, guarded))
	} else {
		guarded()
	}
	if fallback == nil {
		for _, op := range originals {
			op.Erase()
		}
	}
}
