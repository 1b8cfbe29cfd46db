package structured_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/linalg"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/loops"
	"github.com/ksc/ksc/passes/scalar"
	"github.com/ksc/ksc/passes/structured"
)

func (p *program) loopSizes() []int64 {
	sizes := make([]int64, p.IntN(5))
	for i := range sizes {
		if p.IntN(30) > 0 {
			sizes[i] = 1 + p.Int64N(3)
		}
	}
	return sizes
}

// indexingMap favours counters in order, which is where loops merge.
func (p *program) indexingMap(loops int) ir.AffineMap {
	var results []ir.AffineExpr
	for loop := range loops {
		d, other := ir.DimExpr(loop), ir.DimExpr(p.IntN(loops))
		unusual := []ir.AffineExpr{other, ir.ConstantExpr(0), d.Mul(ir.ConstantExpr(2)).Add(other), d.Add(other).FloorDiv(ir.ConstantExpr(3))}
		if choice := p.IntN(20); choice < len(unusual) {
			results = append(results, unusual[choice])
		} else if choice > 9 {
			results = append(results, d)
		}
	}
	return ir.AffineMapOf(loops, 0, results...)
}

func (p *program) permutation(rank int) (permutation []int64, m ir.AffineMap) {
	var results []ir.AffineExpr
	for _, d := range p.Perm(rank) {
		permutation, results = append(permutation, int64(d)), append(results, ir.DimExpr(d))
	}
	return permutation, ir.AffineMapOf(rank, 0, results...)
}

// body mixes some elements and counters, so that any change in their order shows. It may also use the memory of a cell.
func (p *program) body(loops, yields int, cell *ir.Value) linalg.Body {
	b := p.Builder
	return func(elements []*ir.Value) (values []*ir.Value) {
		if loops > 0 && p.IntN(4) == 0 {
			elements = append(elements, arith.IndexCast(b, ir.I32, linalg.Index(b, p.Int64N(int64(loops)))))
		}
		if cell != nil && p.IntN(4) == 0 {
			origin := slices.Repeat([]*ir.Value{arith.IntConstant(b, ir.Index, 0)}, cell.Type().(ir.MemRefType).Shape.Len())
			if elements = append(elements, memref.Load(b, cell, origin...)); p.IntN(2) == 0 {
				memref.Store(b, arith.AddI(b, elements[0], elements[len(elements)-1]), cell, origin...)
			}
		}
		for range yields {
			v := arith.IntConstant(b, ir.I32, 1)
			for _, element := range elements {
				if p.IntN(5) > 0 {
					v = arith.AddI(b, arith.MulI(b, v, arith.IntConstant(b, ir.I32, 31)), element)
				}
			}
			values = append(values, v)
		}
		return values
	}
}

// genericInMemory makes an op whose operands often share their memory.
func genericInMemory(p *program) (arrays []*ir.Value) {
	sizes := p.loopSizes()
	maps := []ir.AffineMap{ir.IdentityMap(len(sizes))}
	for range 1 + p.IntN(3) {
		maps = slices.Insert(maps, p.IntN(2), p.indexingMap(len(sizes)))
	}
	var operands []*ir.Value
	var cell *ir.Value
	for _, m := range maps {
		shape := shapeFor(m, sizes)
		array := p.array(ir.I32, shape...)
		if count, _ := ir.ElementCount(array.Type().(ir.Shaped)); count > 0 {
			for _, other := range arrays {
				if room, _ := ir.ElementCount(other.Type().(ir.Shaped)); room >= count && p.IntN(3) == 0 {
					arithmetic := memref.IndexArithmetic(p.Builder)
					array = memref.Reinterpret(p.Builder, ir.MemRefOf(ir.I32, shape...), other, arithmetic.RowMajor(memref.Extents(shape, nil)))
				}
			}
			cell = array
		}
		arrays, operands = append(arrays, array), append(operands, p.blur(array, 8))
	}
	inputs := p.IntN(len(maps))
	linalg.Generic(p.Builder, maps, nil, operands[:inputs], operands[inputs:], p.body(len(sizes), len(maps)-inputs, cell))
	return arrays
}

// The interpreter runs an scf.parallel in order, so even loops that are wrongly called parallel keep their meaning.
func TestLoopsKeepMeaningWhateverOverlaps(t *testing.T) {
	var all strings.Builder
	for seed := range uint64(600) {
		pipelines := [][]*passes.Pass{
			{structured.ToLoops}, {structured.ToAffineLoops}, {structured.ToParallelLoops},
			{scalar.Canonicalize(), scalar.DeadCode, loops.Hoist, scalar.CSE, structured.ToLoops},
			{structured.FoldUnitDims, scalar.Canonicalize(), structured.Specialize, structured.ToLoops},
		}
		all.WriteString(requireSameMeaning(t, buildProgram(seed, false, genericInMemory), pipelines[seed%5]...))
	}
	require.NotContains(t, all.String(), "linalg.")
	for _, made := range []string{"iter_args", "collapse_shape", "subview", "scf.parallel", "affine.for"} {
		require.Contains(t, all.String(), made)
	}
}

// chainOnTensors makes ops that each read the one before.
func chainOnTensors(p *program) []*ir.Value {
	var next func(shape []int64, depth int) *ir.Value
	next = func(shape []int64, depth int) *ir.Value {
		destination := p.array(ir.I32, shape...)
		permutation, m := p.permutation(len(shape))
		sizes := make([]int64, len(shape))
		for i, d := range permutation {
			sizes[d] = shape[i]
		}
		switch choice := p.IntN(9); {
		case depth == 0:
			return p.blur(destination, 4)
		case choice == 0:
			return linalg.Fill(p.Builder, arith.Constant(p.Builder, p.number(ir.I32)), p.blur(destination, 4))
		case choice == 1:
			return linalg.Copy(p.Builder, next(shape, depth-1), destination)
		case choice < 4:
			return linalg.Transpose(p.Builder, p.sharpen(next(sizes, depth-1), sizes), destination, permutation...)
		case choice == 5:
			return linalg.Elementwise(p.Builder, linalg.FunctionSub, []*ir.Value{next(shape, depth-1), next(shape, 0)}, destination)
		case choice == 6:
			rows := slices.Concat([]int64{2}, shape)
			return linalg.Reduce(p.Builder, p.sharpen(next(rows, depth-1), rows), destination, []int64{0}, func(element, sofar *ir.Value) *ir.Value {
				return arith.SubI(p.Builder, element, sofar)
			})
		case choice == 4:
			sizes = append(sizes, 2) // A reduction.
			m.Dims++
		}
		maps := []ir.AffineMap{p.indexingMap(len(sizes)), ir.IdentityMap(len(sizes)), m}
		inputs := []*ir.Value{next(shapeFor(maps[0], sizes), depth-1), next(sizes, depth-1)}
		return linalg.Generic(p.Builder, maps, nil, inputs, []*ir.Value{p.blur(destination, 6)}, p.body(len(sizes), 1, nil)).Result()
	}
	return []*ir.Value{next(p.loopSizes(), 3)}
}

func TestRewritesOnTensorsKeepMeaning(t *testing.T) {
	for _, pass := range []*passes.Pass{structured.FuseElementwise, structured.FuseProducers(nil), scalar.Canonicalize()} {
		before, after := 0, 0
		for seed := range uint64(200) {
			text := buildProgram(seed, true, chainOnTensors)
			before += strings.Count(text, " outs(")
			after += strings.Count(requireSameMeaning(t, text, pass), " outs(")
		}
		require.Less(t, after, before*9/10, pass.Name)
	}
}

func TestUnitDimensionsOfTensorsFold(t *testing.T) {
	inserts := 0
	for seed := range uint64(100) {
		after := requireSameMeaning(t, buildProgram(seed, true, chainOnTensors), structured.Generalize, structured.FoldUnitDims, structured.Specialize)
		inserts += strings.Count(after, "insert_slice")
	}
	require.Greater(t, inserts, 50)
}
