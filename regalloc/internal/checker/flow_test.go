package checker

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

// A proof skips a stretch, and would miss any edge that came into it from the side.
func TestStretchesAreEnteredOnlyAtTheirGates(t *testing.T) {
	for seed := range uint64(2000) {
		rng := rand.New(rand.NewPCG(seed, 0))
		c := checker{steps: make([]step, 2+rng.IntN(40))}
		for to := 1; to < len(c.steps); to++ {
			s := &c.steps[to]
			s.arrivals = []arrival{{from: int32(to - 1)}}
			for rng.IntN(4) == 0 {
				s.arrivals = append(s.arrivals, arrival{from: int32(min(max(to+rng.IntN(9)-4, 0), len(c.steps)-1))})
			}
		}
		c.findStretches()
		for at := int32(1); int(at) < len(c.steps); at++ {
			for _, s := range []stretch{c.steps[at].near, c.steps[at].far} {
				closed := s.gate < at && at <= s.last
				for _, inside := range c.steps[s.gate+1 : s.last+1] {
					for _, a := range inside.arrivals {
						closed = closed && s.gate <= a.from && a.from <= s.last
					}
				}
				require.True(t, closed, "seed %d, step %d", seed, at)
			}
		}
	}
}
