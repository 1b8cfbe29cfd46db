package contract

import (
	"slices"

	"github.com/ksc/ksc/dialects/linalg"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

type extent = memref.Extent

var zero, one = memref.Known(0), memref.Known(1)

// A loop is one of a contraction's, or several that go through memory as one would.
type loop struct {
	id      int // Its position in the op; of several, that of the innermost.
	size    extent
	guess   float64  // The size, or a likely one.
	strides []extent // In each array.
}

func (l *loop) isDynamic() bool { return l.size.Static == ir.Dynamic }

// moves returns the arrays in which the loop goes from one element to another.
func (l *loop) moves() (set arraySet) {
	for i, stride := range l.strides {
		if stride.Static != 0 {
			set |= 1 << i
		}
	}
	return set
}

// A nest is a contraction over flat arrays. It has no loop that runs once.
type nest struct {
	parallel, reductions []*loop  // In the op's order.
	origins              []extent // Where each array is when all counters are zero.
}

// nest works out the loops from their sizes and the strides of each array. It builds no ops for a plan, which needs only what is static.
func (c *contraction) nest(a memref.Arithmetic, sizes []extent, strides [][]extent) nest {
	n := nest{origins: make([]extent, len(c.arrays))}
	for i, array := range c.arrays {
		for d, s := range array.subscripts {
			n.origins[i] = a.Add(n.origins[i], a.Mul(strides[i][d], memref.Known(s.constant)))
		}
	}
	for id, size := range sizes {
		if size.Static == 1 {
			continue
		}
		l := &loop{id, size, c.guess(id), make([]extent, len(c.arrays))}
		for i, array := range c.arrays {
			l.strides[i] = array.strideOf(a, strides[i], id)
		}
		if c.iterators[id] == linalg.Parallel {
			n.parallel = append(n.parallel, l)
		} else if last := len(n.reductions) - 1; last >= 0 && l.absorb(a, n.reductions[last]) {
			n.reductions[last] = l
		} else {
			n.reductions = append(n.reductions, l)
		}
	}
	n.mergeParallel(a)
	return n
}

// strideOf returns how far a step of a loop goes in an array whose dimensions have some strides.
func (a array) strideOf(numbers memref.Arithmetic, strides []extent, id int) (sum extent) {
	for d, s := range a.subscripts {
		sum = numbers.Add(sum, numbers.Mul(strides[d], memref.Known(s.factors[id])))
	}
	return sum
}

// mergeParallel joins any two that fit, since their order does not matter.
func (n *nest) mergeParallel(a memref.Arithmetic) {
	for _, inner := range slices.Clone(n.parallel) {
		for i := 0; i < len(n.parallel) && slices.Contains(n.parallel, inner); i++ {
			if outer := n.parallel[i]; outer != inner && inner.absorb(a, outer) {
				n.parallel, i = slices.Delete(n.parallel, i, i+1), -1
			}
		}
	}
}

// absorb gives l the runs of an outer loop too, if each step of that begins where l ends.
func (l *loop) absorb(a memref.Arithmetic, outer *loop) bool {
	for i, stride := range l.strides {
		if whole := ir.MulSizes(stride.Static, l.size.Static); whole == ir.Dynamic || whole != outer.strides[i].Static {
			return false
		}
	}
	l.size, l.guess = a.Mul(l.size, outer.size), l.guess*outer.guess
	return true
}

func (n *nest) parallelLoop(id int) *loop {
	if i := slices.IndexFunc(n.parallel, func(l *loop) bool { return l.id == id }); i >= 0 {
		return n.parallel[i]
	}
	return nil
}

// The sizes that the cost model takes for those that are dynamic. The first suits any tile.
const likelySize, likelyWindow, likelyBatch = 192, 3, 4

func (c *contraction) guess(id int) float64 {
	if c.sizes[id] != ir.Dynamic {
		return float64(c.sizes[id])
	}
	if subscripts := c.arrays[result].subscripts; len(subscripts) > 2 && subscripts[0].factors[id] != 0 {
		return likelyBatch
	}
	for _, a := range c.arrays {
		for _, s := range a.subscripts {
			if c.iterators[id] == linalg.Reduction && s.factors[id] != 0 && c.moving(s) > 1 {
				return likelyWindow
			}
		}
	}
	return likelySize
}

// runs returns about how often the body of some nested loops runs.
func runs(loops []*loop) float64 {
	product := 1.0
	for _, l := range loops {
		product *= l.guess
	}
	return product
}

// assumeUnitStride takes a last stride that is dynamic to be one, unless another is. It reports whether it has.
func assumeUnitStride(strides []extent) bool {
	last := len(strides) - 1
	if last < 0 || strides[last].Static != ir.Dynamic || slices.Contains(strides, one) {
		return false
	}
	strides[last] = one
	return true
}
