package contract

import (
	"math"
	"math/bits"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/ints"
)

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
	turnCost      = 4   // For a vector that is transposed as it is packed.
	missCost      = 8   // For a line that no prefetcher has asked for.
	allocCost     = 200
)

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
	misses  float64 // For each row of tiles.
	lag     int64
}

func (p *planner) workOf(movingDown, packed arraySet) (w work) {
	movingAcross, isHeld, ownOps := p.columns.moves(), make([]bool, len(p.formula)), 0.0
	isOwn := func(t term) bool { return t.reads&movingDown != 0 && t.reads&movingAcross != 0 }
	for _, t := range p.formula {
		byRow, byVector := t.reads&movingDown != 0, t.reads&movingAcross != 0
		switch {
		case t.reads == 0, t.kind == element && t.array == result, p.machine.HasFMA && t.isFusedProduct() && isOwn(t):
		case t.kind == operation:
			if *w.ops.at(byRow, byVector) += t.weight(); isOwn(t) {
				ownOps += t.weight()
			}
		case !byVector:
			*w.broadcasts.at(byRow, false)++
			size, stride := p.bytesOf(1<<t.array), p.reductions[len(p.reductions)-1].strides[t.array].Static
			if (stride == ir.Dynamic || stride > 16*cacheLine/size) && p.elements(p.arrays[t.array]) > float64(p.blockBytes()/size) {
				w.misses++
			}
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
	if w.passing = min(ownOps-1, 3); bits.OnesCount16(uint16(p.formula.reads()&movingAcross&movingDown)) > 1 {
		w.passing += 2
	}
	return w
}

func (p *planner) fits(w work, rows, vectors int64) bool {
	held := w.held.in(rows, vectors)
	if rows == 1 { // Each is done with before the next is loaded.
		held = w.held.in(1, 1)
	}
	isShort := w.ops.in(rows, vectors) <= mostTileOps
	if w.lag > 0 {
		isShort = rows > 1 && w.ops.in(rows, vectors)*p.reductions[0].guess <= mostSlidingOps
	}
	return isShort && float64(rows*vectors)+held+max(w.passing, 0) <= float64(p.machine.VectorRegisters)
}

// planeCycles returns the cost of all the rows and columns, and whether it is worth more code to shorten the last tiles.
func (p *planner) planeCycles(w work, down *loop, rows, vectors int64) (cycles float64, shortens bool) {
	const moreCode = 1.01
	strip := p.stripCycles(w, rows, vectors)
	if down == p.columns {
		return strip, false
	}
	cycles = math.Ceil(down.guess/float64(rows)) * strip
	if rest := down.size.Static % rows; !down.isDynamic() && rest != 0 {
		if short := moreCode * (cycles - strip + p.stripCycles(w, rest, vectors)); short < cycles {
			return short, true
		}
	}
	return cycles, false
}

// stripCycles returns the cost of a row of tiles.
func (p *planner) stripCycles(w work, rows, vectors int64) float64 {
	tile := func(vectors int64) float64 {
		loads, broadcasts := w.loads.in(rows, vectors), w.broadcasts.in(rows, vectors)
		wait := latency * p.formula[len(p.formula)-1].weight()
		if w.lag > 0 {
			longer := 1 + float64((rows-1)*w.lag)/p.reductions[0].guess
			loads, wait = loads*longer, wait*longer
		}
		step := max(opCost*w.ops.in(rows, vectors)+vectorCost*loads+broadcastCost*broadcasts+loopCost, loadCost*(loads+broadcasts), wait)
		return runs(p.reductions)*step + float64(rows*vectors) + tileCost
	}
	columns, width := int64(min(p.columns.guess, ir.MaxSize)), vectors*p.lanes
	cycles := float64(columns/width)*tile(vectors) + missCost*w.misses*runs(p.reductions)
	if rest := columns % width; rest > 0 {
		cycles += tile(ints.CeilDiv(rest, p.lanes))
	}
	if columns%p.lanes != 0 && !p.machine.HasMaskedAccess {
		cycles += maskCost * (float64(rows) + runs(p.reductions)*w.loads[1][1]*float64(rows))
	}
	return cycles
}

// elements returns about how many an array has.
func (p *planner) elements(a array) float64 {
	count := 1.0
	for d := range a.subscripts {
		count *= p.length(a, d)
	}
	return count
}

// length returns about the size of one dimension of an array.
func (p *planner) length(a array, d int) float64 {
	if size := a.memRefType().Shape.Items()[d]; size != ir.Dynamic {
		return float64(size)
	}
	reach := 1.0
	for id, factor := range a.subscripts[d].factors {
		reach += math.Abs(float64(factor)) * (p.guess(id) - 1)
	}
	return reach
}

// transposeCycles returns the cost of moving a dimension of an array to its end. That goes by squares, which a short side does not fill.
func (p *planner) transposeCycles(a array, moved int) float64 {
	const side = 16
	after := 1.0
	for d := moved + 1; d < len(a.subscripts); d++ {
		after *= p.length(a, d)
	}
	return transposeCost * p.elements(a) * side / max(min(p.length(a, moved), after, side), 3)
}
