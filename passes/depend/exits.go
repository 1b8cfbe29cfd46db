package depend

import "github.com/ksc/ksc/ir"

// EndsByExit reports whether control never comes to the end of a block, which may be nil.
func EndsByExit(block *ir.Block) bool {
	return block != nil && block.Last() != nil && block.Last().Prev() != nil && block.Last().Prev().Has(ir.Exits)
}

// Leaves reports whether control that comes to a block is plainly on its way out of an op around it, by exits that lead past that op.
func Leaves(block *ir.Block, op *ir.Op) bool {
	const mostOps = 100
	left := mostOps
	return EndsByExit(block) && exitsPass(block, op, &left)
}

func exitsPass(block *ir.Block, op *ir.Op, left *int) bool {
	for inner := range block.Ops() {
		if *left--; *left < 0 || inner.Has(ir.Exits) && isInside(inner.Operand(0).Block(), op) {
			return false
		}
		for _, r := range inner.Regions() {
			for nested := range r.Blocks() {
				if !exitsPass(nested, op, left) {
					return false
				}
			}
		}
	}
	return true
}
