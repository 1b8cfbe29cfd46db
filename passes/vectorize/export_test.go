package vectorize

import (
	"math/rand/v2"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// Force vectorises a loop, if that can be done, in a layout taken at random, whatever that costs. It returns the remark.
func Force(loop *ir.Op, machine passes.Machine, random *rand.Rand) (remark string) {
	c := loopSelector{plan: plan{machine: machine}}
	if c.region(loop.Regions()[len(loop.Regions())-1]).obstacle != nil || !c.analyze(loop) {
		return ""
	}
	l := layout{lanes: 2 << random.IntN(4), hasMain: true}
	for l.lanes > c.mostLanes {
		l.lanes /= 2
	}
	if tail := max(l.lanes>>random.IntN(2), 2); random.IntN(3) > 0 && c.pricer(tail, true).iteration() < never {
		l.tailLanes, l.hasMain = tail, tail < l.lanes || random.IntN(2) == 0
	}
	remark = c.describe(l)
	emit(&c.plan, l)
	return remark
}
