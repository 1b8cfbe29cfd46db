package contract

import (
	"fmt"
	"math"
	"slices"

	"github.com/ksc/ksc/dialects/linalg"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// A plan is the choices that make a kernel.
type plan struct {
	machine passes.Machine
	// across and down are the loops that go along the lanes and the rows of a tile. There may be none for down.
	across, down int
	// A tile has so many rows of so many vectors.
	rows, vectors, lanes int64
	// shortens says that the last rows have a tile of their own size.
	shortens bool
	// lag is how many steps each row runs behind the one above, if they share loads in that way.
	lag int64
	// transposed has, for each array, a dimension that a copy of it is to have last, or none.
	transposed []int
	// shared is the arrays that move across a tile but not down it, and packed those of them that are copied to panels.
	// Of these, turned have the reductions along adjacent elements, and not the columns.
	shared, packed, turned arraySet
	// mayNotPack leaves it until the sizes are known whether the one such array is packed.
	mayNotPack bool
	// isBlocked says that the shared arrays may be too large for the cache, and prefetches that the result may be.
	isBlocked, prefetches bool
	// splitsColumns gives each thread blocks of its own to pack.
	splitsColumns bool
	// deepest is about how many points of the reductions a block may have.
	deepest int64
	cycles  float64
}

const none = -1

// width returns how many columns a tile has.
func (p *plan) width() int64 { return p.vectors * p.lanes }

func (p *plan) String() string {
	text := fmt.Sprintf("made a kernel with tiles of %d x %d in vectors of %d", p.rows, p.width(), p.lanes)
	if p.lag > 0 {
		text += ", whose rows share loads"
	}
	if p.isBlocked {
		text += ", in blocks for the cache"
	}
	if p.packed != 0 {
		text += ", with packing"
	}
	if slices.Max(p.transposed) != none {
		text += ", on a transposed copy"
	}
	return text
}

const (
	// A row needs a general register, unless its distance from the first is static.
	mostRows, mostLooseRows = 12, 8
	// Each number of vectors up to the most needs a tile of its own, if the number of columns is dynamic.
	mostVectors, mostLooseVectors = 8, 4
	// These bound the size of the code.
	mostTileOps, mostSlidingOps = 160, 400
	// mostTurnedLanes bounds the code that transposes a square.
	mostTurnedLanes = 16
	cacheLine       = 64
)

// A liberty is a way to read an input whose columns are not adjacent, without a transposed copy.
type liberty uint8

const (
	maySkip liberty = 1 << iota // Load twice as much, and take every other element.
	mayTurn                     // Transpose while packing.
)

// bestPlan tries each parallel loop for the lanes, and each other one for the rows. It returns nil if none will do.
func bestPlan(c *contraction, machine passes.Machine) (best *plan) {
	for id, iterator := range c.iterators {
		if iterator != linalg.Parallel || c.sizes[id] == 1 {
			continue
		}
		for liberties := range maySkip | mayTurn + 1 {
			p := planner{contraction: c, plan: plan{machine: machine, across: id}}
			if !p.layOut(liberties) {
				continue
			}
			for _, down := range p.parallel {
				if down != p.columns && down.moves()&p.turned != 0 {
					continue
				}
				if found := p.bestTile(down); best == nil || found.cycles <= best.cycles {
					best = &found
				}
			}
		}
	}
	return best
}

type planner struct {
	*contraction
	plan
	nest
	columns *loop
}

// layOut decides how to bring the columns of each array side by side. It fails if it cannot, or has no use for a liberty.
func (p *planner) layOut(liberties liberty) bool {
	const leastVectorBytes = 16
	var static memref.Arithmetic
	var taken liberty
	strides := make([][]extent, len(p.arrays))
	p.transposed = slices.Repeat([]int{none}, len(p.arrays))
	for i, a := range p.arrays {
		g, _ := memref.GeometryOf(a.memRefType())
		assumeUnitStride(g.Strides)
		strides[i] = g.Strides
		switch stride := a.strideOf(static, g.Strides, p.across); {
		case stride == one || i != result && stride == zero:
		case i != result && stride.Static == 2 && liberties&maySkip != 0:
			taken |= maySkip
		case i != result && p.formula.reads().has(i) && liberties&mayTurn != 0 && p.hasAdjacentPoints(a, g.Strides):
			taken, p.turned = taken|mayTurn, p.turned|1<<i
		default:
			d := slices.IndexFunc(a.subscripts, func(s subscript) bool { return s.factors[p.across] != 0 })
			p.transposed[i], strides[i] = d, transposedStrides(static, g.Sizes, d)
			if p.cycles += allocCost + p.transposeCycles(a, d); a.strideOf(static, strides[i], p.across) != one {
				return false
			}
		}
	}
	if taken != liberties {
		return false
	}
	p.nest = p.contraction.nest(static, static.Mixed(p.sizes, nil), strides)
	if p.columns = p.parallelLoop(p.across); p.columns == nil {
		return false
	}
	p.lanes = int64(p.machine.VectorBytes) / p.formula.widestLane()
	for p.columns.guess <= float64(p.lanes/2) && p.lanes*p.formula.widestLane() > leastVectorBytes {
		p.lanes /= 2
	}
	return p.turned == 0 || p.lanes <= mostTurnedLanes
}

// hasAdjacentPoints reports whether the reductions go through an array one element at a time.
func (p *planner) hasAdjacentPoints(a array, strides []extent) bool {
	next := int64(1)
	for id, size := range slices.Backward(p.sizes) {
		if p.iterators[id] != linalg.Reduction || size == 1 {
			continue
		}
		if next == ir.Dynamic || a.strideOf(memref.Arithmetic{}, strides, id).Static != next {
			return false
		}
		next = ir.MulSizes(next, size)
	}
	return true
}

// bestTile returns the plan for a loop down the rows. To give the loop of the columns means that a tile is one row.
func (p *planner) bestTile(down *loop) plan {
	best, height, moving, tallest := p.plan, 1.0, arraySet(1<<result), int64(1)
	if best.down = none; down != p.columns {
		best.down, height, moving, tallest = down.id, down.guess, down.moves(), mostRows
	}
	p.planCache(&best, moving)
	choices := []work{p.workOf(moving, best.packed)}
	if lag := p.lagOf(down); lag > 0 {
		choices = append(choices, p.workOf((moving|p.reductions[0].moves())&^p.columns.moves()|1<<result, 0))
		choices[1].lag = lag
	} else if best.isBlocked {
		best.deepest = p.depthOf(&best, choices[0])
	}
	widest, others, least := int64(mostVectors), runs(p.parallel)/height/p.columns.guess, math.Inf(1)
	if p.columns.isDynamic() {
		widest = mostLooseVectors
	}
	for rows := int64(1); rows <= tallest && float64(rows) <= height; rows++ {
		if rows > mostLooseRows && (down.isDynamic() || down.size.Static%rows != 0 || slices.Contains(memref.Statics(down.strides), ir.Dynamic)) {
			continue
		}
		for _, w := range choices {
			for vectors := int64(1); vectors <= widest && (rows*vectors == 1 && w.lag == 0 || p.fits(w, rows, vectors)); vectors++ {
				if cycles, shortens := p.planeCycles(w, down, rows, vectors); others*cycles < least {
					least, best.rows, best.vectors, best.lag, best.shortens = others*cycles, rows, vectors, w.lag, shortens
				}
			}
		}
	}
	if best.down != none && down.isDynamic() {
		least *= 1.1 // It may turn out to be short.
	}
	best.cycles += least
	return best
}

// bytesOf returns the size of one element of each of some arrays.
func (c *contraction) bytesOf(set arraySet) (bytes int64) {
	for i, a := range c.arrays {
		if set.has(i) {
			bytes += laneBytes(a.memRefType().Elem)
		}
	}
	return bytes
}
