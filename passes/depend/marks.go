package depend

import "github.com/ksc/ksc/ir"

// RareAttr names a unit attribute. A loop that has it, or the second region of any other op, runs too seldom to be worth more code.
const RareAttr = "ksc.rare"

const tinyAttr = "ksc.tiny"

// MarkTiny says that the loops in an op's second region have so few iterations that vectors and threads would slow them.
func MarkTiny(choice *ir.Op) {
	choice.SetAttr(RareAttr, ir.UnitAttr{})
	choice.SetAttr(tinyAttr, ir.UnitAttr{})
}

// IsTiny reports whether a loop is in a region that [MarkTiny] has marked, and not far in.
func IsTiny(loop *ir.Op) bool {
	const deepest = 8
	for range deepest {
		outer := loop.Parent()
		if outer.Has(ir.Isolated) {
			break
		} else if len(outer.Regions()) > 1 && loop.Block().Region() == outer.Regions()[1] && outer.Attr(tinyAttr) != nil {
			return true
		}
		loop = outer
	}
	return false
}
