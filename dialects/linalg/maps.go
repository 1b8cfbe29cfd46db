package linalg

import (
	"slices"
	"strings"
	"unicode"

	"github.com/ksc/ksc/ir"
)

// Einsum returns the maps that Einstein's notation stands for: "mk,kn->mn" are those of a matrix product.
// Each letter is a loop. Those of the last operand come first, then any more of the one before, and so on.
// An operand with no letters is a scalar. In the first operand, a letter that is also used as
// a capital means the sum of the two counters, so "w,W->w" is a convolution.
func Einsum(notation string) []ir.AffineMap { return einsum(notation, "", nil, nil) }

// einsum is [Einsum] with any order of loops, and factors for the two counters of each window.
func einsum(notation, order string, strides, dilations []int64) []ir.AffineMap {
	operands := strings.Split(strings.Replace(strings.ReplaceAll(notation, " ", ""), "->", ",", 1), ",")
	loops := []rune(order)
	for _, subscripts := range slices.Backward(operands) {
		for _, letter := range subscripts {
			if !slices.Contains(loops, letter) {
				loops = append(loops, letter)
			}
		}
	}
	windows := 0
	scaled := func(loop int, factors []int64) ir.AffineExpr {
		if factors == nil {
			return ir.DimExpr(loop)
		}
		return ir.DimExpr(loop).Mul(ir.ConstantExpr(factors[windows]))
	}
	maps := make([]ir.AffineMap, len(operands))
	for i, subscripts := range operands {
		var results []ir.AffineExpr
		for _, letter := range subscripts {
			loop, tap := slices.Index(loops, letter), slices.Index(loops, unicode.ToUpper(letter))
			if i > 0 || tap < 0 || tap == loop {
				results = append(results, ir.DimExpr(loop))
				continue
			}
			results = append(results, scaled(loop, strides).Add(scaled(tap, dilations)))
			windows++
		}
		maps[i] = ir.AffineMapOf(len(loops), 0, results...)
	}
	return maps
}

// IteratorsOf returns the loops of some maps: those that the last map uses are parallel, and the others reductions.
func IteratorsOf(maps []ir.AffineMap) []Iterator {
	if len(maps) == 0 {
		return nil
	}
	last := maps[len(maps)-1]
	loops := make([]Iterator, last.Dims)
	for i := range loops {
		if !UsesLoop(last, i) {
			loops[i] = Reduction
		}
	}
	return loops
}

// UsesLoop reports whether any subscript of a map depends on a loop.
func UsesLoop(m ir.AffineMap, loop int) bool {
	return slices.ContainsFunc(m.Results.Items(), func(e ir.AffineExpr) bool { return e.Uses(ir.DimExpr(loop)) })
}

// IsProjectedPermutation reports whether each subscript of a map is the counter of a different loop.
func IsProjectedPermutation(m ir.AffineMap) bool {
	results := m.Results.Items()
	for i, e := range results {
		if e.Kind() != ir.AffineDim || slices.Contains(results[:i], e) {
			return false
		}
	}
	return m.Symbols == 0
}

// withoutDims returns the map whose subscripts are the counters of all but some of so many loops.
func withoutDims(loops int, dropped ...int64) ir.AffineMap {
	var results []ir.AffineExpr
	for i := range loops {
		if !slices.Contains(dropped, int64(i)) {
			results = append(results, ir.DimExpr(i))
		}
	}
	return ir.AffineMapOf(loops, 0, results...)
}

// impliedMaps returns the maps of an op that does not list them.
func (op StructuredOp) impliedMaps() []ir.AffineMap {
	k, count := op.kind(), len(op.Operands())
	switch {
	case k.form == windowForm:
		return einsum(k.indexing, k.loops, op.windowFactors(0), op.windowFactors(1))
	case k.indexing != "":
		return einsum(k.indexing, k.loops, nil, nil)
	case count == 0:
		return nil
	case k.form == reduceForm:
		rank := len(shapeOf(op.Operand(0)))
		maps := []ir.AffineMap{ir.IdentityMap(rank), withoutDims(rank, op.listedDimensions()...)}
		return slices.Concat(slices.Repeat(maps[:1], count/2), slices.Repeat(maps[1:], count/2))
	}
	rank := len(shapeOf(op.Operand(count - 1)))
	maps := slices.Repeat([]ir.AffineMap{ir.IdentityMap(rank)}, count)
	switch k.form {
	case broadcastForm:
		maps[0] = withoutDims(rank, op.listedDimensions()...)
	case transposeForm:
		results := make([]ir.AffineExpr, rank)
		for i, from := range op.listedDimensions() {
			results[from] = ir.DimExpr(i)
		}
		maps[0] = ir.AffineMapOf(rank, 0, results...)
	case plainForm, copyForm:
		for i := range maps {
			if len(shapeOf(op.Operand(i))) == 0 {
				maps[i] = ir.AffineMapOf(rank, 0)
			}
		}
	}
	return maps
}

// windows returns along how many dimensions a window slides.
func (k *kind) windows() (count int) {
	for _, letter := range k.indexing {
		if unicode.IsUpper(letter) {
			count++
		}
	}
	return count
}

// windowFactors returns the strides or the dilations, or nil if they are not given.
func (op StructuredOp) windowFactors(attr int) (factors []int64) {
	if dense, ok := op.AttrAt(attr).(ir.DenseAttr); ok {
		for i := range op.kind().windows() {
			factors = append(factors, ir.BitsOf(dense.At(int64(i))).Signed())
		}
	}
	return factors
}
