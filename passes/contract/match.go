package contract

import (
	"slices"

	"github.com/ksc/ksc/dialects/linalg"
	"github.com/ksc/ksc/ir"
)

// A contraction is an op that can have a kernel.
type contraction struct {
	op        linalg.StructuredOp
	iterators []linalg.Iterator
	sizes     []int64 // Of the loops.
	resultMap ir.AffineMap
	arrays    []array // The result, then the inputs that the body reads, then those of the stages.
	formula   formula

	opening, closing []stage
}

// result is the position of the array that is written.
const result = 0

// An array is an operand in memory.
type array struct {
	value      *ir.Value
	subscripts []subscript
}

// A subscript is a constant plus a multiple of each counter.
type subscript struct {
	constant int64
	factors  []int64
}

const (
	// leastPoints is how many runs of the body pay for a kernel.
	leastPoints = 64
	// These bound the search for a plan, and keep the arithmetic on strides from overflowing.
	mostLoops, mostArrays, largestFactor = 16, 8, 1 << 20
)

func (a array) memRefType() ir.MemRefType { return a.value.Type().(ir.MemRefType) }

// match returns the contraction that an op is. If it has the reuse of one but is not, obstacle says why.
func match(op linalg.StructuredOp) (c *contraction, obstacle string) {
	if op.OnTensors() || len(op.Destinations()) != 1 {
		return nil, ""
	}
	c = &contraction{op: op, iterators: op.Iterators()}
	if !slices.Contains(c.iterators, linalg.Reduction) || len(c.iterators) > mostLoops {
		return nil, ""
	}
	c.sizes = op.LoopSizes()
	maps := op.IndexingMaps()
	c.resultMap = maps[len(maps)-1]
	positions := slices.Repeat([]int{none}, len(maps))
	for i, m := range slices.Backward(maps) {
		if v := op.Operand(i); ir.IsMemRef(v.Type()) && (op.Reads(i) || c.arrays == nil) {
			a, isLinear := arrayOf(v, m)
			if !isLinear || !c.isReused(a) {
				return nil, ""
			}
			c.arrays, positions[i] = append(c.arrays, a), len(c.arrays)
		}
	}
	if len(c.arrays) < 2 || len(c.arrays) > mostArrays || slices.Contains(c.sizes, 0) {
		return nil, ""
	}
	if obstacle = c.obstacle(); obstacle == "" {
		c.formula, obstacle = formulaOf(op, positions)
	}
	if obstacle != "" {
		return nil, obstacle
	}
	return c, ""
}

func (c *contraction) obstacle() string {
	points := int64(1)
	for loop, size := range c.sizes {
		points = ir.MulSizes(points, size)
		if !linalg.IsProjectedPermutation(c.resultMap) || size != 1 && linalg.UsesLoop(c.resultMap, loop) != (c.iterators[loop] == linalg.Parallel) {
			return "its parallel loops are not those of its result"
		}
	}
	if points != ir.Dynamic && points < leastPoints {
		return "it is too small"
	}
	for i, a := range c.arrays {
		if obstacle := a.obstacle(); obstacle != "" {
			return obstacle
		} else if i != result && a.value == c.arrays[result].value {
			return "its result is also an input"
		}
	}
	return ""
}

func (a array) obstacle() string {
	t := a.memRefType()
	strides, _, isStrided := t.StridesAndOffset()
	switch {
	case !isStrided || t.Space != nil || slices.ContainsFunc(strides, func(n int64) bool { return n < 0 && n != ir.Dynamic }):
		return "an array has an unusual layout"
	case slices.Contains(t.Shape.Items(), 0):
		return "an array is empty"
	case laneBytes(t.Elem) == 0 || t.Elem == ir.I1:
		return "vectors cannot hold its elements"
	}
	return ""
}

func arrayOf(v *ir.Value, m ir.AffineMap) (a array, isLinear bool) {
	a = array{v, make([]subscript, m.Results.Len())}
	for i, e := range m.Results.Items() {
		a.subscripts[i].factors = make([]int64, m.Dims)
		if !a.subscripts[i].add(e, 1) {
			return a, false
		}
	}
	return a, true
}

// add adds a multiple of e, if that is linear.
func (s *subscript) add(e ir.AffineExpr, times int64) bool {
	isModest := func(n int64) bool { return -largestFactor <= n && n <= largestFactor }
	if n, ok := e.Constant(); ok {
		s.constant += n * times
		return isModest(n)
	}
	switch e.Kind() {
	case ir.AffineDim:
		s.factors[e.Position()] += times
		return true
	case ir.AffineAdd:
		return s.add(e.LHS(), times) && s.add(e.RHS(), times)
	case ir.AffineMul:
		n, ok := e.RHS().Constant()
		return ok && isModest(n) && isModest(n*times) && s.add(e.LHS(), n*times)
	}
	return false
}

// isCounter reports whether s is one counter and no more.
func (s subscript) isCounter() bool {
	first := slices.IndexFunc(s.factors, isNonzero)
	return s.constant == 0 && first >= 0 && s.factors[first] == 1 && !slices.ContainsFunc(s.factors[first+1:], isNonzero)
}

func isNonzero(n int64) bool { return n != 0 }

// moving returns how many of the loops that run more than once a subscript has.
func (c *contraction) moving(s subscript) (loops int) {
	for loop, factor := range s.factors {
		if factor != 0 && c.sizes[loop] != 1 {
			loops++
		}
	}
	return loops
}

// isReused reports whether there are more loops than an array has dimensions for them to move in.
func (c *contraction) isReused(a array) bool {
	spare := 0
	for _, size := range c.sizes {
		if size != 1 {
			spare++
		}
	}
	for _, s := range a.subscripts {
		spare -= min(c.moving(s), 1)
	}
	return spare > 0
}
