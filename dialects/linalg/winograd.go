package linalg

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
)

// WinogradOp is one of the three transforms that turn a convolution into a batch of matrix products. It
// has an input and a destination. Along a dimension in which the filter has one tap, it transforms nothing.
type WinogradOp struct{ *ir.Op }

// Destinations implements [ir.DestinationStyle].
func (op WinogradOp) Destinations() []ir.Use { return op.OperandGroup(1) }

// Size returns the attribute fmr.
func (op WinogradOp) Size() WinogradSize { return WinogradSize(op.AttrAt(0).(ir.EnumAttr).Value) }

// dimensions returns how many outputs a tile has, how many taps the filter, and how many inputs a tile.
func (s WinogradSize) dimensions() (m, r, alpha int64) {
	m, r = [...]int64{F2x3: 2, F4x3: 4, F2x5: 2}[s], [...]int64{F2x3: 3, F4x3: 3, F2x5: 5}[s]
	return m, r, m + r - 1
}

// Verify checks that the output has the shape that follows from the input's.
func (op WinogradOp) Verify() error {
	m, r, alpha := op.Size().dimensions()
	in, out := shapeOf(op.Operand(0)), shapeOf(op.Operand(1))
	var want []int64
	switch op.Def() {
	case WinogradFilterTransformDef:
		want = []int64{1, 1, in[3], in[0]}
		for i, taps := range in[1:3] {
			if taps != r && (taps != 1 || in[1] == in[2]) {
				return op.Errorf("needs a filter of %[1]d by %[1]d, %[1]d by 1 or 1 by %[1]d taps", r)
			} else if taps == r {
				want[i] = alpha
			}
		}
	case WinogradInputTransformDef:
		want = []int64{alpha, alpha, in[1], in[2], in[0], in[3]}
		for i, size := range in[1:3] {
			if size != ir.Dynamic && out[i] == 1 {
				want[i] = 1
			} else if size != ir.Dynamic {
				want[2+i] = max(0, (size-(r-1))/m)
			}
		}
	default:
		want = []int64{in[4], in[2], in[3], in[5]}
		for i, size := range in[:2] {
			switch {
			case size == ir.Dynamic || in[2+i] == ir.Dynamic:
				want[1+i] = ir.Dynamic
			case size == alpha:
				want[1+i] = ir.MulSizes(m, in[2+i])
			case size != 1:
				return op.Errorf("dimension #%d of the input must have size %d or 1", i, alpha)
			}
		}
	}
	if t := ir.TensorOf(elementOf(op.Operand(0)), want...); t.Elem != elementOf(op.Operand(1)) || !ir.CompatibleShapes(t, op.Operand(1).Type()) {
		return op.Errorf("the output must be like '%s', but is '%s'", t, op.Operand(1).Type())
	}
	return verifyDestinations(op.Op, op.Destinations())
}

// winogradMatrix is one of G, the transpose of B and the transpose of A. Its entries are the
// nearest f32 to each numerator over the denominator, as MLIR's are whatever the type.
type winogradMatrix struct {
	denominator float32
	rows        [][]float32
}

// winogradMatrices is by size, and then by transform in the order of the declarations. Each dimension
// that has been through all three comes out smaller by the scale.
var winogradMatrices = [...]struct {
	scale      float64
	transforms [3]winogradMatrix
}{
	F2x3: {1, [3]winogradMatrix{
		{2, [][]float32{{-2, 0, 0}, {1, -1, 1}, {1, 1, 1}, {0, 0, 2}}},
		{1, [][]float32{{-1, 0, 1, 0}, {0, -1, 1, 0}, {0, 1, 1, 0}, {0, -1, 0, 1}}},
		{1, [][]float32{{1, 1, 1, 0}, {0, -1, 1, 1}}},
	}},
	F4x3: {32, [3]winogradMatrix{
		{12, [][]float32{{12, 0, 0}, {-4, 4, -4}, {-4, -4, -4}, {1, -2, 4}, {1, 2, 4}, {0, 0, 12}}},
		{16, [][]float32{{4, 0, -5, 0, 1, 0}, {0, 4, -4, -1, 1, 0}, {0, -4, -4, 1, 1, 0}, {0, 4, -2, -4, 2, 0}, {0, -4, -2, 4, 2, 0}, {0, 4, 0, -5, 0, 1}}},
		{8, [][]float32{{1, 2, 2, 1, 1, 0}, {0, -2, 2, -2, 2, 0}, {0, 2, 2, 4, 4, 0}, {0, -2, 2, -8, 8, 4}}},
	}},
	F2x5: {16, [3]winogradMatrix{
		{60, [][]float32{{60, 0, 0, 0, 0}, {10, -10, 10, -10, 10}, {-10, -10, -10, -10, -10}, {-16, 8, -4, 2, -1}, {1, 2, 4, 8, 16}, {0, 0, 0, 0, 60}}},
		{16, [][]float32{{2, 3, -4, -3, 2, 0}, {0, 2, 1, -5, 2, 0}, {0, -2, -5, -1, 2, 0}, {0, 4, -2, -4, 2, 0}, {0, -2, -4, 2, 4, 0}, {0, 2, 3, -4, -3, 2}}},
		{2, [][]float32{{1, 2, 2, 4, 2, 0}, {0, -2, 2, -2, 4, 1}}},
	}},
}

// winogradPlan says how to compute an element of the destination: it is a row of the matrix,
// times a tile of the input, times another row. Maps are from the subscripts of that element.
type winogradPlan struct {
	matrix      ir.DenseAttr
	rows        [2][]ir.AffineMap // Into the matrix; none if the dimension is not transformed.
	tile        []ir.AffineMap    // Into the input, in column-major order.
	scale       float64
	accumulates bool
}

func (op WinogradOp) plan(t ir.FloatType) winogradPlan {
	in, out, d := shapeOf(op.Operand(0)), shapeOf(op.Operand(1)), ir.DimExpr
	tables := &winogradMatrices[op.Size()]
	matrix := tables.transforms[op.Def().ID()-WinogradFilterTransformDef.ID()]
	p := winogradPlan{matrix: matrix.dense(t), scale: 1, accumulates: op.Def() == WinogradOutputTransformDef}
	m, _, _ := op.Size().dimensions()
	var row, step [2]ir.AffineExpr
	for axis := range row {
		extent := out[axis]
		if p.accumulates {
			extent = in[axis]
		}
		row[axis], step[axis] = d(axis), ir.ConstantExpr(1)
		if extent == 1 {
			continue
		}
		if step[axis] = ir.ConstantExpr(m); p.accumulates {
			row[axis], p.scale = d(1+axis).Mod(step[axis]), p.scale*tables.scale
		}
		for k := range matrix.rows[0] {
			p.rows[axis] = append(p.rows[axis], ir.AffineMapOf(len(out), 0, row[axis], ir.ConstantExpr(int64(k))))
		}
	}
	for _, point := range ir.Points([]int64{int64(max(len(p.rows[1]), 1)), int64(max(len(p.rows[0]), 1))}) {
		i, j := ir.ConstantExpr(point[1]), ir.ConstantExpr(point[0])
		subscripts := []ir.AffineExpr{d(3), i, j, d(2)}
		if p.accumulates {
			subscripts = []ir.AffineExpr{i, j, d(1).FloorDiv(step[0]), d(2).FloorDiv(step[1]), d(0), d(3)}
		} else if op.Def() == WinogradInputTransformDef {
			subscripts = []ir.AffineExpr{d(4), d(2).Mul(step[0]).Add(i), d(3).Mul(step[1]).Add(j), d(5)}
		}
		p.tile = append(p.tile, ir.AffineMapOf(len(out), 0, subscripts...))
	}
	return p
}

func (m winogradMatrix) dense(t ir.FloatType) ir.DenseAttr {
	var entries []ir.Attribute
	for _, numerator := range slices.Concat(m.rows...) {
		entries = append(entries, ir.FloatAttrOf(t, float64(numerator/m.denominator)))
	}
	return ir.DenseOf(ir.TensorOf(t, int64(len(m.rows)), int64(len(m.rows[0]))), entries...)
}

// transformTile follows a plan, for the interpreter or for a builder. The elements are those of
// the two rows, of the tile and of the destination.
func transformTile[T any](p winogradPlan, elements []T, constant func(float64) T, apply func(def *ir.OpDef, x, y T) T) T {
	old, terms := elements[len(elements)-1], elements[len(p.rows[0])+len(p.rows[1]):len(elements)-1]
	for _, maps := range p.rows {
		row := elements[:len(maps)]
		if elements = elements[len(maps):]; len(row) == 0 {
			continue
		}
		var sums []T
		for column := range slices.Chunk(terms, len(row)) {
			sum := constant(0)
			if p.accumulates && p.scale == 1 && len(terms) == len(row) {
				sum, p.accumulates = old, false
			}
			for k, term := range column {
				sum = apply(arith.AddFDef, sum, apply(arith.MulFDef, row[k], term))
			}
			sums = append(sums, sum)
		}
		terms = sums
	}
	if p.accumulates {
		return apply(arith.AddFDef, apply(arith.MulFDef, constant(p.scale), terms[0]), old)
	}
	return terms[0]
}

// Decompose builds the same as a linalg.generic. It returns nil unless the elements are floats.
func (op WinogradOp) Decompose(b *ir.Builder) *ir.Value {
	t, ok := elementOf(op.Operand(0)).(ir.FloatType)
	if !ok {
		return nil
	}
	p, destination := op.plan(t), op.Operand(1)
	maps := slices.Concat(p.rows[0], p.rows[1], p.tile, []ir.AffineMap{ir.IdentityMap(len(shapeOf(destination)))})
	inputs := slices.Repeat([]*ir.Value{arith.Constant(b, p.matrix)}, len(p.rows[0])+len(p.rows[1]))
	inputs = append(inputs, slices.Repeat([]*ir.Value{op.Operand(0)}, len(p.tile))...)
	return Generic(b, maps, nil, inputs, []*ir.Value{destination}, func(elements []*ir.Value) []*ir.Value {
		return []*ir.Value{transformTile(p, elements,
			func(x float64) *ir.Value { return arith.FloatConstant(b, t, x) },
			func(def *ir.OpDef, x, y *ir.Value) *ir.Value { return b.Create(def, t, x, y).Result() })}
	}).Result()
}

// Interpret implements [interp.Op].
func (op WinogradOp) Interpret(f *interp.Frame) {
	t := needFloat(f, op.Operand(0))
	p, input, output := op.plan(t), f.View(op.Operand(0)), f.Destination(op.Operand(1), op.Result())
	matrix, _ := p.matrix.Shaped().Sizes()
	for _, point := range ir.Points(output.Sizes) {
		var elements []interp.Value
		for _, m := range slices.Concat(p.rows[0], p.rows[1]) {
			entry := subscriptsAt(f, m, point)
			elements = append(elements, p.matrix.At(f.Position(&interp.Array{Shape: matrix}, entry)))
		}
		for _, m := range p.tile {
			elements = append(elements, input.Get(subscriptsAt(f, m, point)))
		}
		f.Spend(int64(len(elements)))
		output.Set(point, transformTile(p, append(elements, output.Get(point)),
			func(x float64) interp.Value { return ir.FloatAttrOf(t, x) },
			func(def *ir.OpDef, x, y interp.Value) interp.Value { return f.Apply(def, op.Op, x, y) }))
	}
}
