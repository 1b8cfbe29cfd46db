package vectorize

import (
	"math"
	"math/bits"
)

// A layout says how a loop's iterations go into lanes. A main loop takes them for as long as they fill its lanes, and a
// tail takes the rest under a mask. Either may be missing, and without a tail the loop itself takes the rest.
type layout struct {
	lanes     int64
	hasMain   bool
	tailLanes int64
	saving    cost
}

const (
	// leastGain is the share of a loop's time that vectors must save, and leastStep the same for more code.
	leastGain, leastStep = 0.2, 0.04
	// A value may take several registers, which keeps the machine busy while each waits for the last.
	mostRegisters = 4
	mostLanes     = 64
	// mostSteps bounds the scalar ops in a vector loop.
	mostSteps = 128
)

// bestLayout returns one that saves nothing if there is no good one.
func (p *plan) bestLayout() (best layout) {
	scalarIteration, trips := p.pricer(1, false).iteration(), p.trips.count
	natural := int64(p.machine.VectorBytes) * 8 / int64(p.narrowest)
	scalar, least := trips*scalarIteration, trips*scalarIteration*(1-leastGain)/(1-leastStep)
	consider := func(l layout, c cost) {
		if c += p.setUpCost(l.lanes); c < least*(1-leastStep) {
			best, least = l, c
			best.saving = scalar - c
		}
	}
	for lanes := max(natural/4, 2); lanes <= min(natural*mostRegisters, mostLanes, p.mostLanes) && lanes*int64(len(p.steps)) <= mostSteps; lanes *= 2 {
		if lanes < natural && cost(lanes) > 2*trips {
			break
		}
		rest := cost(lanes-1) / 2
		if p.trips.isExact {
			rest = cost(math.Mod(float64(trips), float64(lanes)))
		}
		// One masked loop is less code than two, but an access under a mask cannot be folded into its user.
		hasOneLoop := p.loop.Op == nil || trips < cost(lanes)
		if hasOneLoop || rest > 0 && p.holdsLoops && !p.reachesMemory(spaced) {
			consider(layout{lanes: lanes, tailLanes: lanes}, p.rounds(trips, lanes)*p.pricer(lanes, true).iteration())
		}
		if hasOneLoop {
			continue
		}
		main := (trips - rest) / cost(lanes) * p.pricer(lanes, false).iteration()
		consider(layout{lanes: lanes, hasMain: true}, main+rest*scalarIteration)
		if tail := min(lanes, natural); rest > 0 {
			consider(layout{lanes: lanes, hasMain: true, tailLanes: tail}, main+p.rounds(rest, tail)*p.pricer(tail, true).iteration())
		}
	}
	return best
}

// rounds returns how often a masked loop runs for some iterations.
func (p *plan) rounds(iterations cost, lanes int64) cost {
	if p.trips.isExact {
		return cost(math.Ceil(float64(iterations) / float64(lanes)))
	}
	return iterations/cost(lanes) + 0.5
}

func (p *plan) setUpCost(lanes int64) cost {
	c := 2*iterationCost + cost(6*(len(p.hazards)+len(p.pairs)))
	for _, carried := range p.carried {
		if carried.reduction != nil {
			c += intDelay * cost(bits.Len64(uint64(lanes)))
		}
	}
	return c
}
