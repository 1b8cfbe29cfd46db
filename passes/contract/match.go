package contract

import (
	"slices"

	"github.com/ksc/ksc/dialects/linalg"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

// A contraction is an op that can have a kernel.
type contraction struct {
	op        linalg.StructuredOp
	iterators []linalg.Iterator
	sizes     []int64 // Of the loops.
	arrays    []array // The inputs that the body reads, and then the destination.
	formula   formula
}

// An array is an operand in memory.
type array struct {
	operand    int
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

func (c *contraction) result() int { return len(c.arrays) - 1 }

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
	for i, m := range maps {
		if v := op.Operand(i); ir.IsMemRef(v.Type()) && (op.Reads(i) || i == len(maps)-1) {
			a, isLinear := arrayOf(i, v, m)
			if !isLinear || !c.isReused(a) {
				return nil, ""
			}
			c.arrays = append(c.arrays, a)
		}
	}
	if len(c.arrays) < 2 || len(c.arrays) > mostArrays || slices.Contains(c.sizes, 0) {
		return nil, ""
	}
	if obstacle = c.obstacle(maps[len(maps)-1]); obstacle != "" {
		return nil, obstacle
	}
	return c, ""
}

func (c *contraction) obstacle(resultMap ir.AffineMap) string {
	points := int64(1)
	for loop, size := range c.sizes {
		if points = ir.MulSizes(points, size); size != 1 && linalg.UsesLoop(resultMap, loop) != (c.iterators[loop] == linalg.Parallel) {
			return "its parallel loops are not those of its result"
		}
	}
	if points != ir.Dynamic && points < leastPoints {
		return "it is too small"
	}
	if !linalg.IsProjectedPermutation(resultMap) {
		return "its parallel loops are not those of its result"
	}
	for i, a := range c.arrays {
		t := a.memRefType()
		strides, _, isStrided := t.StridesAndOffset()
		switch {
		case !isStrided || t.Space != nil || slices.ContainsFunc(strides, func(n int64) bool { return n < 0 && n != ir.Dynamic }):
			return "an array has an unusual layout"
		case slices.Contains(t.Shape.Items(), 0):
			return "an array is empty"
		case laneBytes(t.Elem) == 0 || t.Elem == ir.I1:
			return "vectors cannot hold its elements"
		case i < c.result() && a.value == c.arrays[c.result()].value:
			return "its result is also an input"
		}
	}
	return c.formula.read(c)
}

func arrayOf(operand int, v *ir.Value, m ir.AffineMap) (a array, isLinear bool) {
	a = array{operand, v, make([]subscript, m.Results.Len())}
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

// precedingFill returns an op shortly before that sets the whole result to one value, which nothing between them can see.
func (c *contraction) precedingFill() (fill *ir.Op, value *ir.Value) {
	const farthest = 16
	result := c.arrays[c.result()].value
	mayBeResult := func(use ir.Use) bool { return ir.IsMemRef(use.Value().Type()) && memref.MayAlias(use.Value(), result) }
	op := c.op.Prev()
	for steps := 0; op != nil && steps < farthest; op, steps = op.Prev(), steps+1 {
		structured, isStructured := linalg.AsStructured(op)
		switch {
		case isStructured:
			if reads, writes := structured.BodyEffects(); reads || writes {
				return nil, nil
			} else if value := filledWith(structured, result); value != nil {
				return op, value
			} else if slices.ContainsFunc(op.Operands(), mayBeResult) {
				return nil, nil
			}
		case !op.OnlyComputes() && !op.Has(ir.OnlyAllocates):
			return nil, nil
		}
	}
	return nil, nil
}

// filledWith returns the value that an op gives to every element of an array, if that is all it does.
func filledWith(op linalg.StructuredOp, array *ir.Value) *ir.Value {
	last := len(op.Operands()) - 1
	if len(op.Destinations()) != 1 || op.Operand(last) != array || !op.IndexingMaps()[last].IsPermutation() {
		return nil
	}
	v := op.Body().Last().Operand(0)
	if v.Block() != op.Body() {
		return v
	} else if v.Op() == nil && op.Operand(v.Index()).Type() == v.Type() {
		return op.Operand(v.Index())
	}
	return nil
}
