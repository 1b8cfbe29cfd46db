package mlirgen

import (
	"fmt"
	"slices"

	"github.com/ksc/ksc/ir/lists"
)

// These bound the arrays that ops ask for as operands.
const (
	maxRank     = 4
	maxElements = 140
)

func (s shape) isModest() bool { return len(s.sizes) <= maxRank && s.count() <= maxElements }

// along returns the shape that has some of the dimensions of s.
func (s shape) along(dims []int) shape {
	return shape{sizes: at(s.sizes, dims), static: at(s.static, dims)}
}

// replacing returns s with those of another shape in place of the dimensions from first to last-1.
func (s shape) replacing(first, last int, with shape) shape {
	return shape{
		sizes:  slices.Concat(s.sizes[:first], with.sizes, s.sizes[last:]),
		static: slices.Concat(s.static[:first], with.static, s.static[last:]),
	}
}

// resized returns s with another size for one dimension, which stays dynamic if it was.
func (s shape) resized(dim, size int) shape {
	one := denseShape(size)
	if s.static[dim] == dynamic {
		one.static = []int{dynamic}
	}
	return s.replacing(dim, dim+1, one)
}

// merged returns s with one dimension in place of those from first to last-1.
func (s shape) merged(first, last int) shape {
	size, static := 1, 1
	for i := first; i < last; i++ {
		size, static = size*s.sizes[i], staticProduct(static, s.static[i])
	}
	return s.replacing(first, last, shape{sizes: []int{size}, static: []int{static}})
}

// someSize returns one of a few small numbers, so that arrays are often square, or fit each other.
func (g *generator) someSize() int { return pick(g, g.favouriteSizes...) }

func (g *generator) someSizes(rank int) []int {
	for {
		if sizes := repeated(rank, g.someSize); denseShape(sizes...).count() <= 48 {
			return sizes
		}
	}
}

// smaller returns sizes that are no greater than some others.
func (g *generator) smaller(sizes []int) []int {
	return lists.Map(sizes, func(size int) int { return pick(g, size, g.between(1, size)) })
}

// larger returns sizes that are no less than some others, and modest if those are.
func (g *generator) larger(sizes []int) []int {
	if grown := lists.Map(sizes, func(size int) int { return size + pick(g, 0, 0, 1, 2, size) }); denseShape(grown...).isModest() {
		return grown
	}
	return sizes
}

// factor returns a number that divides n.
func (g *generator) factor(n int) int {
	return pick(g, filtered(upTo(n + 1)[1:], func(d int) bool { return n%d == 0 })...)
}

// factors returns so many sizes that have the given product.
func (g *generator) factors(product, rank int) (sizes []int) {
	for ; rank > 1; rank-- {
		size := g.factor(product)
		sizes, product = append(sizes, size), product/size
	}
	return append(sizes, product)
}

// subset returns so many of the numbers below n, in order.
func (g *generator) subset(n, count int) []int {
	return slices.Sorted(slices.Values(g.Perm(n)[:count]))
}

// spread returns a shape with so many more dimensions anywhere among those of s, and where those of s are.
func (g *generator) spread(s shape, more int, size func() int) (wider shape, kept []int) {
	rank := len(s.sizes) + more
	kept = g.subset(rank, len(s.sizes))
	for _, dim := range others(rank, kept) {
		s = s.replacing(dim, dim, denseShape(size()))
	}
	return s, kept
}

func upTo(n int) []int {
	list := make([]int, n)
	for i := range list {
		list[i] = i
	}
	return list
}

// others returns the numbers below n that are not in a list.
func others(n int, list []int) []int {
	return filtered(upTo(n), func(i int) bool { return !slices.Contains(list, i) })
}

func inverse(order []int) []int {
	return lists.Map(upTo(len(order)), func(i int) int { return slices.Index(order, i) })
}

func at[T any](list []T, positions []int) []T {
	return lists.Map(positions, func(i int) T { return list[i] })
}

func repeated[T any](times int, next func() T) []T {
	return lists.Map(upTo(times), func(int) T { return next() })
}

// fitsIn reports whether no size is over its limit.
func fitsIn(sizes, limits []int) bool {
	return !slices.ContainsFunc(upTo(len(sizes)), func(i int) bool { return sizes[i] > limits[i] })
}

// dimensions names those of an affine map.
func dimensions(dims []int) []string {
	return lists.Map(dims, func(dim int) string { return fmt.Sprint("d", dim) })
}

func indexingMap(rank int, results []string) string {
	return fmt.Sprintf("affine_map<(%s) -> (%s)>", commas(dimensions(upTo(rank))), commas(results))
}

// projections groups a map for each of some groups of dimensions.
func projections(rank int, groups ...[]int) string {
	return commas(lists.Map(groups, func(dims []int) string { return indexingMap(rank, dimensions(dims)) }))
}

// iterators groups the kinds of some loops, of which all but the given ones reduce.
func iterators(rank int, parallel []int) string {
	return commas(lists.Map(upTo(rank), func(dim int) string {
		if slices.Contains(parallel, dim) {
			return `"parallel"`
		}
		return `"reduction"`
	}))
}
