package contract

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/ksc/ksc/dialects/linalg"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// A plan is the choices that make a kernel.
type plan struct {
	// across and down are the loops that go along the lanes and the rows of a tile. There may be none for down.
	across, down int
	// A tile has so many rows of so many vectors.
	rows, vectors, lanes int64
	// transposed has, for each array, a dimension that a copy of it is to have last, or none.
	transposed []int
	// shared is the arrays that move across a tile but not down it, and packed those of them that are copied to panels.
	shared, packed arraySet
	// isBlocked says that the shared arrays may be too large for the cache.
	isBlocked bool
	// masksAreFree says that one kind of tile can serve with and without a mask.
	masksAreFree bool
	cycles       float64
}

const none = -1

// width returns how many columns a tile has.
func (p *plan) width() int64 { return p.vectors * p.lanes }

func (p *plan) String() string {
	text := fmt.Sprintf("made a kernel with tiles of %d x %d in vectors of %d", p.rows, p.width(), p.lanes)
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

// What things cost, in cycles. Only their proportions matter.
const (
	opCost        = 0.25
	vectorCost    = 0.16 // A load that may come from the second cache,
	broadcastCost = 0.08 // and one that hardly ever does. Both run beside the arithmetic,
	loadCost      = 0.5  // unless there are too many.
	latency       = 3    // From one step of a sum to the next.
	loopCost      = 0.25
	tileCost      = 12
	maskCost      = 6   // For a vector, on a machine with no masked access.
	transposeCost = 0.6 // For an element.
	allocCost     = 200
)

const (
	// A row needs a general register, unless its distance from the first is static.
	mostRows, mostLooseRows = 12, 8
	// Each number of vectors up to the most needs a tile of its own, if the number of columns is dynamic.
	mostVectors, mostLooseVectors = 8, 4
	// mostTileOps bounds the size of the code.
	mostTileOps = 160
	// nearBytes stay in the first cache, and blockBytes in the second, with room for what passes through.
	nearBytes, blockBytes = 24 << 10, 256 << 10
	// leastReuse is how many rows pay for packing.
	leastReuse = 24
)

// bestPlan tries each parallel loop for the lanes, and each other one for the rows. It returns nil if none will do.
func bestPlan(c *contraction, machine passes.Machine) (best *plan) {
	for id, iterator := range c.iterators {
		if iterator != linalg.Parallel || c.sizes[id] == 1 {
			continue
		}
		for _, widestStride := range [...]int64{2, 1} {
			p := planner{contraction: c, machine: machine, plan: plan{across: id, masksAreFree: machine.HasMasks}}
			if !p.layOut(widestStride) {
				continue
			}
			for _, down := range p.parallel {
				if found := p.bestTile(down); best == nil || found.cycles < best.cycles {
					best = &found
				}
			}
			if !p.skips {
				break
			}
		}
	}
	return best
}

type planner struct {
	*contraction
	machine passes.Machine
	plan
	nest
	columns *loop
	skips   bool // Some input has its lanes at every other element.
}

// layOut decides which arrays to transpose so that the lanes are no further apart than a stride.
func (p *planner) layOut(widestStride int64) bool {
	var static memref.Arithmetic
	strides := make([][]extent, len(p.arrays))
	p.transposed = slices.Repeat([]int{none}, len(p.arrays))
	for i, a := range p.arrays {
		g, _ := memref.GeometryOf(a.memRefType())
		assumeUnitStride(g.Strides)
		stride, dimension := zero, none
		for d, s := range a.subscripts {
			if factor := s.factors[p.across]; factor != 0 {
				stride, dimension = static.Add(stride, static.Mul(g.Strides[d], memref.Known(factor))), d
			}
		}
		if strides[i] = g.Strides; !p.suits(i, stride, widestStride) {
			p.transposed[i], strides[i] = dimension, transposedStrides(static, g.Sizes, dimension)
			p.cycles += allocCost + transposeCost*p.elements(a)
		}
	}
	p.nest = p.contraction.nest(static, static.Mixed(p.sizes, nil), strides)
	if p.columns = p.parallelLoop(p.across); p.columns == nil {
		return false
	}
	for i, stride := range p.columns.strides {
		if p.skips = p.skips || stride.Static == 2; !p.suits(i, stride, widestStride) {
			return false
		}
	}
	const leastVectorBytes = 16
	p.lanes = int64(p.machine.VectorBytes) / p.formula.widestLane()
	for p.columns.guess <= float64(p.lanes/2) && p.lanes*p.formula.widestLane() > leastVectorBytes {
		p.lanes /= 2
	}
	return true
}

func (p *planner) suits(array int, stride extent, widest int64) bool {
	return stride == one || array != p.result() && 0 <= stride.Static && stride.Static <= widest
}

// elements returns about how many an array has.
func (p *planner) elements(a array) float64 {
	count := 1.0
	for d, size := range a.memRefType().Shape.Items() {
		reach := float64(size)
		if size == ir.Dynamic {
			reach = 1
			for id, factor := range a.subscripts[d].factors {
				reach += math.Abs(float64(factor)) * (p.guess(id) - 1)
			}
		}
		count *= reach
	}
	return count
}

// bestTile returns the plan for a loop down the rows. To give the loop of the columns means that a tile is one row.
func (p *planner) bestTile(down *loop) plan {
	best, height, moving, tallest := p.plan, 1.0, arraySet(1<<p.result()), int64(1)
	if best.down = none; down != p.columns {
		best.down, height, moving, tallest = down.id, down.guess, down.moves(), mostRows
	}
	p.planCache(&best, moving)
	work := p.workOf(moving, best.packed)
	widest, others, least := int64(mostVectors), runs(p.parallel)/height/p.columns.guess, math.Inf(1)
	if p.columns.size.Static == ir.Dynamic {
		widest = mostLooseVectors
	}
	for rows := int64(1); rows <= tallest && float64(rows) <= height; rows++ {
		if rows > mostLooseRows && (down.size.Static == ir.Dynamic || down.size.Static%rows != 0 || slices.Contains(memref.Statics(down.strides), ir.Dynamic)) {
			continue
		}
		for vectors := int64(1); vectors <= widest && (rows*vectors == 1 || p.fits(work, rows, vectors)); vectors++ {
			if cycles := others * math.Ceil(height/float64(rows)) * p.stripCycles(work, rows, vectors); cycles < least {
				least, best.rows, best.vectors = cycles, rows, vectors
			}
		}
	}
	best.cycles += least
	return best
}

// planCache decides what to do with the shared arrays, and adds what that costs.
func (p *planner) planCache(to *plan, movingDown arraySet) {
	to.shared = p.columns.moves() &^ movingDown
	isStatic := p.columns.size.Static != ir.Dynamic && !slices.ContainsFunc(p.reductions, func(l *loop) bool { return l.size.Static == ir.Dynamic })
	bytes := runs(p.reductions) * p.columns.guess * float64(p.bytesOf(to.shared))
	to.isBlocked = to.shared != 0 && (!isStatic || bytes > blockBytes)
	reuse := runs(slices.DeleteFunc(slices.Clone(p.parallel), func(l *loop) bool { return l.moves()&to.shared != 0 }))
	isRagged := p.columns.size.Static%p.lanes != 0
	for i := range p.arrays {
		if !to.shared.has(i) || reuse < leastReuse {
			continue
		}
		isPanel := !isRagged && p.columns.size.Static <= mostLooseVectors*p.lanes && len(p.reductions) == 1 && p.reductions[0].strides[i] == p.columns.size
		if !isStatic || p.columns.strides[i] != one || bytes > nearBytes && !isPanel || isRagged && !p.machine.HasMaskedAccess {
			to.packed |= 1 << i
			to.cycles += runs(p.parallel) / reuse / p.columns.guess * (allocCost + 2*runs(p.reductions)*math.Ceil(p.columns.guess/float64(p.lanes)))
		}
	}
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

// A tally counts something in a tile by whether each row has its own, and whether each vector in a row has.
type tally [2][2]float64

func (t *tally) at(byRow, byVector bool) *float64 {
	row := &t[0]
	if byRow {
		row = &t[1]
	}
	if byVector {
		return &row[1]
	}
	return &row[0]
}

func (t *tally) in(rows, vectors int64) float64 {
	return t[0][0] + t[0][1]*float64(vectors) + float64(rows)*(t[1][0]+t[1][1]*float64(vectors))
}

// work is what one step of the reductions takes.
type work struct {
	ops, loads, broadcasts tally
	// held is the registers for terms that several vectors of the tile use, and passing those for the rest.
	held    tally
	passing float64
}

func (p *planner) workOf(movingDown, packed arraySet) (w work) {
	movingAcross, isHeld, ownOps := p.columns.moves(), make([]bool, len(p.formula)), 0.0
	isOwn := func(t term) bool { return t.reads&movingDown != 0 && t.reads&movingAcross != 0 }
	for _, t := range p.formula {
		byRow, byVector := t.reads&movingDown != 0, t.reads&movingAcross != 0
		switch {
		case t.reads == 0, t.kind == element && t.array == p.result(), p.machine.HasFMA && t.isFusedProduct() && isOwn(t):
		case t.kind == operation:
			if *w.ops.at(byRow, byVector)++; isOwn(t) {
				ownOps++
			}
		case !byVector:
			*w.broadcasts.at(byRow, false)++
		case p.columns.strides[t.array] != one && !packed.has(t.array):
			*w.loads.at(byRow, true) += 2
			*w.ops.at(byRow, true) += 2
		default:
			*w.loads.at(byRow, true)++
		}
		for _, input := range t.inputs {
			if from := p.formula[input]; isOwn(t) && !isOwn(from) && !isHeld[input] {
				isHeld[input] = true
				*w.held.at(false, from.reads&movingAcross != 0)++
			}
		}
	}
	if w.passing = min(ownOps-1, 3); bits.OnesCount16(uint16(movingAcross&movingDown)) > 1 {
		w.passing += 2
	}
	return w
}

func (p *planner) fits(w work, rows, vectors int64) bool {
	held := w.held.in(rows, vectors)
	if rows == 1 { // Each is done with before the next is loaded.
		held = w.held.in(1, 1)
	}
	return float64(rows*vectors)+held+max(w.passing, 0) <= float64(p.machine.VectorRegisters) && w.ops.in(rows, vectors) <= mostTileOps
}

// stripCycles returns the cost of a row of tiles.
func (p *planner) stripCycles(w work, rows, vectors int64) float64 {
	tile := func(vectors int64) float64 {
		loads, broadcasts := w.loads.in(rows, vectors), w.broadcasts.in(rows, vectors)
		step := max(opCost*w.ops.in(rows, vectors)+vectorCost*loads+broadcastCost*broadcasts+loopCost, loadCost*(loads+broadcasts), latency)
		return runs(p.reductions)*step + float64(rows*vectors) + tileCost
	}
	columns, width := int64(min(p.columns.guess, ir.MaxSize)), vectors*p.lanes
	cycles := float64(columns/width) * tile(vectors)
	if rest := columns % width; rest > 0 {
		cycles += tile((rest + p.lanes - 1) / p.lanes)
	}
	if columns%p.lanes != 0 && !p.machine.HasMaskedAccess {
		cycles += maskCost * (float64(rows) + runs(p.reductions)*w.loads[1][1]*float64(rows))
	}
	return cycles
}
