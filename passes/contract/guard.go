package contract

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes/depend"
)

// measure finds the geometry of each array and the size of each loop.
func (k *kernel) measure() {
	for _, a := range k.arrays {
		base, g := memref.Metadata(k.b, a.value)
		k.bases, k.geometries = append(k.bases, base), append(k.geometries, g)
	}
	for id, d := range k.op.LoopDimensions() {
		size := memref.Known(k.sizes[id])
		if size.Static == ir.Dynamic {
			size.Value = memref.Dim(k.b, k.op.Operand(d.Operand), k.Value(memref.Known(int64(d.Index))))
		}
		k.counts = append(k.counts, size)
	}
}

// largestCount keeps the reach of a subscript from wrapping round.
const largestCount = 1<<31 - 1

// These are how many points pay for vectors, and for setting a kernel up.
const fewestForVectors, fewestForKernel = 48, 80

// A guard gathers what must hold for a kernel to do as the op would.
type guard struct {
	indexer
	all *ir.Value
}

func (g *guard) require(condition *ir.Value) {
	if g.all != nil {
		condition = arith.AndI(g.b, g.all, condition)
	}
	g.all = condition
}

func isAtMost(x, y extent) bool { return areStatic(x, y) && x.Static <= y.Static }

func (g *guard) requireAtMost(x, y extent) {
	if !isAtMost(x, y) {
		g.require(g.compare(arith.IntSLE, x, y))
	}
}

func (g *guard) requireEqual(x, y extent) {
	if x != y {
		g.require(g.compare(arith.IntEQ, x, y))
	}
}

// hasPoints returns whether the op has at least so many, or nil if its size is known.
// A product that wraps round can only send a huge op to the plain loops, which are right too.
func (k *kernel) hasPoints(least int64) *ir.Value {
	if points := k.Product(k.counts); points.Static == ir.Dynamic {
		return k.compare(arith.IntUGE, points, memref.Known(least))
	}
	return nil
}

// applies returns whether the kernel may run, or nil if it always may. Then it touches only the elements of its arrays.
func (k *kernel) applies() *ir.Value {
	g, written := guard{indexer: k.indexer}, k.arrays[result].value
	for _, count := range k.counts {
		if count.Static == ir.Dynamic {
			g.require(k.compare(arith.IntULT, k.plus(count, -1), memref.Known(largestCount)))
		}
	}
	if pays := k.hasPoints(fewestForKernel); pays != nil {
		g.require(pays)
	}
	var pairs []depend.Pair
	for i, a := range k.arrays {
		k.requireStrides(&g, i)
		for d, s := range a.subscripts {
			k.requireWithin(&g, s, k.geometries[i].Sizes[d], i == result || s.isCounter())
		}
		if i != result && memref.MayAlias(a.value, written) {
			pairs = append(pairs, depend.Pair{a.value, written})
		}
	}
	if !depend.IsOneToOne(written) {
		g.requireOneToOne(k.geometries[result])
	}
	if pairs != nil {
		g.require(depend.AreApart(k.b, pairs))
	}
	return g.all
}

// requireStrides also makes the array's geometry say what the plan has assumed.
func (k *kernel) requireStrides(g *guard, array int) {
	if k.arrays[array].memRefType().Layout == nil {
		return
	}
	strides := k.geometries[array].Strides
	if actual := slices.Clone(strides); assumeUnitStride(strides) {
		g.requireEqual(actual[len(actual)-1], one)
	}
	for _, stride := range strides {
		g.requireAtMost(zero, stride)
	}
}

// requireWithin keeps a subscript inside its dimension. One that gives a loop its size, here or in a stage, must also cover it.
func (k *kernel) requireWithin(g *guard, s subscript, size extent, mustCover bool) {
	least, end := memref.Known(s.constant), memref.Known(s.constant+1)
	for id, factor := range s.factors {
		if factor < 0 {
			least = k.Add(least, k.times(k.plus(k.counts[id], -1), factor))
		} else if factor > 0 {
			end = k.Add(k.plus(end, -factor), k.times(k.counts[id], factor))
		}
	}
	if g.requireAtMost(zero, least); mustCover {
		g.requireEqual(end, size)
	} else {
		g.requireAtMost(end, size)
	}
}

// requireOneToOne makes sure that of any two dimensions, one steps over the whole of the other.
func (g *guard) requireOneToOne(array memref.Geometry) {
	for i, stride := range array.Strides {
		if array.Sizes[i] == one {
			continue
		}
		g.requireAtMost(one, stride)
		for j, other := range array.Strides[:i] {
			whole, otherWhole := g.Mul(stride, array.Sizes[i]), g.Mul(other, array.Sizes[j])
			if array.Sizes[j] != one && !isAtMost(whole, other) && !isAtMost(otherWhole, stride) {
				g.require(arith.OrI(g.b, g.compare(arith.IntSLE, whole, other), g.compare(arith.IntSLE, otherWhole, stride)))
			}
		}
	}
}
