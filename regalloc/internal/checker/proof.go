package checker

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ksc/ksc/asm"
)

const wordSize = 8

func wordsOf(size uint8) int32 { return (int32(size) + wordSize - 1) / wordSize }

// A place is one word of a register or of the spill area, so slots that overlap share places.
type place int32

// A piece is one word of a value.
type piece struct {
	value asm.Reg
	lane  int32
}

// content is what a place holds, in as many low bytes as are intact: a piece, or else
// whatever origin held on entry to the step.
type content struct {
	piece
	origin place
	intact uint8
}

// A write is what a step leaves in a place.
type write struct {
	step int32
	content
}

// A need is that some content be a certain piece.
type need struct {
	have content
	want piece
}

// A demand is met if all the needs in one of its ways are. An instruction that commutes has two.
type demand struct {
	step, numWays int32
	inst          *asm.Inst
	ways          [2]asm.Span
}

func (c *checker) makePlaces() {
	c.lanes = 1
	for _, v := range c.original.Values {
		c.lanes = max(c.lanes, wordsOf(v.Size))
	}
	c.writes = make([][]write, c.slot(asm.Mem{Disp: c.allocated.SpillSize}))
	c.assumed = map[claim]struct{}{}
}

func (c *checker) register(reg asm.Reg) place { return place(int32(reg) * c.lanes) }

func (c *checker) slot(m asm.Mem) place { return c.register(asm.FirstVirtual) + place(m.Disp/wordSize) }

func (c *checker) read(p place) content {
	if all := c.writes[p]; len(all) > 0 && all[len(all)-1].step == c.now {
		return all[len(all)-1].content
	}
	return content{origin: p, intact: wordSize}
}

func (c *checker) write(p place, what content) {
	all := c.writes[p]
	if len(all) > 0 && all[len(all)-1].step == c.now {
		all = all[:len(all)-1]
	}
	c.writes[p] = append(all, write{c.now, what})
}

// define puts a value in a register, or for NoReg nothing of use.
func (c *checker) define(reg, r asm.Reg) {
	for lane := range c.lanes {
		var what content
		if r != asm.NoReg {
			what = content{piece: piece{r, lane}, intact: wordSize}
		}
		c.write(c.register(reg)+place(lane), what)
	}
}

// transfer moves size bytes, and spoils the rest of so many words.
func (c *checker) transfer(to, from place, size uint8, words int32) {
	for lane := range words {
		var what content
		if left := int32(size) - lane*wordSize; left > 0 && lane < c.lanes {
			what = c.read(from + place(lane))
			what.intact = min(what.intact, uint8(left))
		}
		c.write(to+place(lane), what)
	}
}

// require notes that the value r must now be at p.
func (c *checker) require(p place, r asm.Reg) {
	for lane := range wordsOf(c.original.Value(r).Size) {
		c.needs = append(c.needs, need{c.read(p + place(lane)), piece{r, lane}})
	}
}

// A claim is that a place holds a piece whenever a step is entered. It is true if each
// edge into the step makes it so, given the claims that this leads to, itself among them.
//
// A stale piece, from an earlier trip round a loop, cannot pass: a definition dominates
// its uses, so on some path there has been no earlier trip.
type claim struct {
	step  int32
	place place
	piece
}

type prover struct {
	assumed map[claim]struct{} // Those that are proved, and the recent ones.
	recent  []claim
	effort  int // How many more needs the attempt in hand may look at.
}

// prove gives the ways of a demand turns of growing length, since only the work on
// a true one is of use to later proofs.
func (c *checker) prove(d demand) error {
	var wrong piece
	for ways, effort := d.ways[:d.numWays], 8; len(ways) > 0; effort *= 2 {
		c.effort = effort
		failed, ok := c.attempt(d.step, c.needs[ways[0].Start:ways[0].End])
		switch {
		case ok:
			return nil
		case c.effort >= 0:
			wrong, ways = cmp.Or(wrong, failed), ways[1:]
		default:
			slices.Reverse(ways)
		}
	}
	return fmt.Errorf("it may find something else in place of value %d", wrong.value)
}

// attempt proves some needs, or else leaves nothing more assumed and names one that is in doubt.
func (c *checker) attempt(at int32, needs []need) (doubted piece, ok bool) {
	c.recent = c.recent[:0]
	next := 0
	for _, n := range needs {
		for ok = c.assume(at, n); ok && next < len(c.recent); next++ {
			ok = c.follow(c.recent[next])
		}
		if !ok {
			for _, k := range c.recent {
				delete(c.assumed, k)
			}
			return n.want, false
		}
	}
	return piece{}, true
}

// assume settles a need in a step, or turns it into a claim.
func (c *checker) assume(at int32, n need) bool {
	size := min(wordSize, int32(c.original.Value(n.want.value).Size)-n.want.lane*wordSize)
	if c.effort--; c.effort < 0 || int32(n.have.intact) < size {
		return false
	}
	if n.have.value != asm.NoReg {
		return n.have.piece == n.want
	}
	k := claim{at, n.have.origin, n.want}
	if _, known := c.assumed[k]; !known {
		c.assumed[k], c.recent = struct{}{}, append(c.recent, k)
	}
	return at > 0 && n.have.intact > 0
}

// follow takes a claim back over the steps that leave its place alone, or else over each edge.
func (c *checker) follow(k claim) bool {
	index := k.value - asm.FirstVirtual
	writes, limits := c.writes[k.place], stretch{c.paramStep[index], int32(len(c.steps))}
	next, _ := slices.BinarySearchFunc(writes, k.step, byStep)
	if next > 0 {
		limits.gate = max(limits.gate, writes[next-1].step)
	}
	if next < len(writes) {
		limits.last = writes[next].step - 1
	}
	if gate := c.climb(k.step, limits); gate != k.step {
		return c.assumeAfter(gate, k.place, k.piece)
	}
	for _, a := range c.steps[k.step].arrivals {
		want := k.piece
		if c.paramStep[index] == k.step {
			want.value = a.args[c.paramAt[index]]
		}
		if !c.assumeAfter(a.from, k.place, want) {
			return false
		}
	}
	return true
}

func byStep(w write, at int32) int { return cmp.Compare(w.step, at) }

func (c *checker) assumeAfter(at int32, p place, want piece) bool {
	have := content{origin: p, intact: wordSize}
	if i, written := slices.BinarySearchFunc(c.writes[p], at, byStep); written {
		have = c.writes[p][i].content
	}
	return c.assume(at, need{have, want})
}
