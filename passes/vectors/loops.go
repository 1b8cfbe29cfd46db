package vectors

import (
	"slices"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
)

const (
	// maxUnrolledTerms is the most products that a contraction has as straight code, where it may have loops.
	maxUnrolledTerms = 1 << 14
	// stripBits is how much of a result is summed at a time: enough registers to hide the wait for each sum.
	stripBits = 2048
)

// cursor is a point of a space that loops move through.
type cursor struct {
	space
	point []memref.Extent
}

// stored is a buffer that is laid over a space.
type stored struct {
	buffer  *ir.Value
	strides []int64 // For each dimension of the space. Along one that it lacks, zero.
}

// storedIn lays a grid that has a buffer over a space, as [lowerer.lay] does.
func storedIn(g *grid, dims []int, s space) stored {
	strides, stride := make([]int64, len(s.shape)), int64(1)
	for i, d := range slices.Backward(dims) {
		if d != vector.Repeated {
			strides[d] = stride
		}
		stride *= g.shape[i]
	}
	return stored{g.buffer, strides}
}

// store lays a value over a space, in a buffer in which its lanes, if it has any, are side by side.
func (l *lowerer) store(v *ir.Value, dims []int, c cursor) stored {
	g := l.buffered(l.grid(v))
	from := storedIn(g, dims, c.space)
	if c.lane < 0 || from.strides[c.lane] <= 1 {
		return from
	}
	order := c.lanesLast(without(dims, vector.Repeated))
	to := storedIn(l.newBuffered(g.elem, lists.Pick(c.shape, order)), order, c.space)
	l.sweep(c, order, nil, func([]*ir.Value) []*ir.Value {
		return memref.Store(l.Builder, memref.Load(l.Builder, from.buffer, l.offset(from, c)), to.buffer, l.offset(to, c)).Results()
	})
	return to
}

func (l *lowerer) offset(s stored, c cursor) *ir.Value {
	a, offset := l.indices(), memref.Known(0)
	for d, stride := range s.strides {
		if stride != 0 {
			offset = a.Add(offset, a.Mul(c.point[d], memref.Known(stride)))
		}
	}
	return l.index(offset)
}

// strip reads n lanes from a point on.
func (l *lowerer) strip(s stored, c cursor, n int64) *ir.Value {
	if c.lane < 0 || s.strides[c.lane] == 0 {
		return l.splat(memref.Load(l.Builder, s.buffer, l.offset(s, c)), n)
	}
	return vector.Load(l.Builder, ir.VectorOf(ir.ElementOf(s.buffer.Type()), n), s.buffer, l.offset(s, c))
}

// sweep moves a cursor through some dimensions, the slowest first, in loops that carry values as [scf.ForWith] does.
func (l *lowerer) sweep(c cursor, dims []int, carried []*ir.Value, body func([]*ir.Value) []*ir.Value) []*ir.Value {
	for len(dims) > 0 && c.shape[dims[0]] == 1 {
		dims = dims[1:]
	}
	if len(dims) == 0 {
		return body(carried)
	}
	number := func(n int64) *ir.Value { return l.index(memref.Known(n)) }
	return scf.ForWith(l.Builder, number(0), number(c.shape[dims[0]]), number(1), carried, func(i *ir.Value, carried []*ir.Value) []*ir.Value {
		c.point[dims[0]] = memref.ExtentOf(i)
		return l.sweep(c, dims[1:], carried, body)
	})
}

// eachStrip moves a cursor along the lanes, by at most width at a time.
func (l *lowerer) eachStrip(c cursor, width int64, build func(n int64)) {
	if c.lane < 0 {
		build(1)
		return
	}
	n := c.shape[c.lane]
	if n >= width {
		l.count(n/width, true, func(i memref.Extent) {
			c.point[c.lane] = l.indices().Mul(i, memref.Known(width))
			build(width)
		})
	}
	if rest := n % width; rest > 0 {
		c.point[c.lane] = memref.Known(n - rest)
		build(rest)
	}
}

// contractInLoops takes each element of the result through the steps of [lowerer.foldAcrossLanes], and so to the same bits.
// The cast, which may be nil, extends the elements of the operands.
func (l *lowerer) contractInLoops(op vector.ContractOp, f fold, cast *ir.OpDef) {
	c := cursor{space{f.shape, -1}, make([]memref.Extent, len(f.shape))}
	for _, d := range f.kept {
		if f.shape[d] > 1 {
			c.lane = d
		}
	}
	dims, elem := op.Contraction(), ir.ElementOf(f.acc.Type())
	lhs, rhs, acc := l.store(op.LHS(), dims.LHS, c), l.store(op.RHS(), dims.RHS, c), l.store(f.acc, f.kept, c)
	var mask stored
	if l.mask != nil {
		mask = l.store(l.mask, lists.Range(0, len(f.shape)), c)
	}
	factor := func(s stored, n int64) *ir.Value {
		if cast == nil {
			return l.strip(s, c, n)
		}
		return l.Create(cast, ir.VectorOf(elem, n), l.strip(s, c, n)).Result()
	}
	sumOf := func(start *ir.Value, n int64) *ir.Value {
		return l.sweep(c, f.reduced, []*ir.Value{start}, func(sum []*ir.Value) []*ir.Value {
			next := l.combine(f.kind, sum[0], l.combine(vector.Mul, factor(lhs, n), factor(rhs, n)))
			if l.mask != nil {
				next = l.choose(l.strip(mask, c, n), next, sum[0])
			}
			return []*ir.Value{next}
		})[0]
	}
	result := l.newBuffered(elem, shapeOf(f.acc.Type()))
	l.eachStrip(c, max(1, stripBits/int64(max(32, ir.BitWidth(elem)))), func(n int64) {
		l.sweep(c, without(f.kept, c.lane), nil, func([]*ir.Value) []*ir.Value {
			sum := l.strip(acc, c, n)
			if f.accComesLast {
				sum = l.combine(f.kind, sumOf(l.constant(f.kind.Start(elem), n), n), sum)
			} else {
				sum = sumOf(sum, n)
			}
			return vector.Store(l.Builder, sum, result.buffer, l.offset(acc, c)).Results()
		})
	})
	l.define(result)
}
