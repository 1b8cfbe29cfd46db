package linalg

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/dialects/tensor"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
)

// plainSubscripts returns those that some subscripts of the packed tensor stand for.
// Join makes one from which tile it is in, and where in that.
func plainSubscripts[T any](t tiling, packed []T, join func(tile int, outer, inner T) T) []T {
	plain := make([]T, len(packed)-len(t.tiled))
	for d := range plain {
		plain[d] = packed[t.outer(int64(d))]
	}
	for tile, d := range t.tiled {
		plain[d] = join(tile, plain[d], packed[len(plain)+tile])
	}
	return plain
}

// packedSubscripts is the inverse of [plainSubscripts].
func packedSubscripts[T any](t tiling, plain []T, split func(tile int, subscript T) (outer, inner T)) []T {
	outer, inner := slices.Clone(plain), make([]T, len(t.tiled))
	for tile, d := range t.tiled {
		outer[d], inner[tile] = split(tile, plain[d])
	}
	return append(permuted(outer, t.permutation), inner...)
}

// mayOverhang reports whether the last tile may reach past the end of its dimension.
func (t tiling) mayOverhang(tile int) bool {
	size := shapeOf(t.plain)[t.tiled[tile]]
	return size == ir.Dynamic || t.sizes[tile] == ir.Dynamic || size%t.sizes[tile] != 0 || shapeOf(t.packed)[t.outer(t.tiled[tile])] == ir.Dynamic
}

func (t tiling) overhanging() (dimensions []int64) {
	for tile, d := range t.tiled {
		if t.mayOverhang(tile) {
			dimensions = append(dimensions, d)
		}
	}
	return dimensions
}

func (t tiling) sizeValues(b *ir.Builder) (values []*ir.Value) {
	for _, size := range memref.Extents(t.sizes, t.dynamicSizes) {
		values = append(values, memref.IndexArithmetic(b).Value(size))
	}
	return values
}

// Decompose builds the same as a linalg.generic. It returns nil if the elements of the two tensors differ.
func (op PackOp) Decompose(b *ir.Builder) *ir.Value {
	t := op.tiling()
	if elementOf(t.plain) != elementOf(t.packed) {
		return nil
	}
	var padded []int64
	if op.PaddingValue() != nil {
		padded = t.overhanging()
	}
	if len(t.dynamicSizes) == 0 && padded == nil {
		return gather(b, t.plain, t.packed, plainSubscripts(t, counters(t.packed), func(tile int, outer, inner ir.AffineExpr) ir.AffineExpr {
			return outer.Mul(ir.ConstantExpr(t.sizes[tile])).Add(inner)
		}))
	}
	sizes, limits := t.sizeValues(b), make([]*ir.Value, len(padded))
	for i, d := range padded {
		limits[i] = tensor.SizeValue(b, t.plain, int(d))
	}
	return generate(b, t.packed, func(packed []*ir.Value) *ir.Value {
		plain := plainSubscripts(t, packed, func(tile int, outer, inner *ir.Value) *ir.Value {
			return arith.AddI(b, arith.MulI(b, outer, sizes[tile]), inner)
		})
		if padded == nil {
			return tensor.Extract(b, t.plain, plain...)
		}
		isInside := arith.CmpI(b, arith.IntULT, plain[padded[0]], limits[0])
		for i, d := range padded[1:] {
			isInside = arith.AndI(b, isInside, arith.CmpI(b, arith.IntULT, plain[d], limits[i+1]))
		}
		return scf.IfElse(b, isInside,
			func() []*ir.Value { return []*ir.Value{tensor.Extract(b, t.plain, plain...)} },
			func() []*ir.Value { return []*ir.Value{op.PaddingValue()} })[0]
	})
}

// Decompose builds the same as a linalg.generic. It returns nil if the elements of the two tensors differ.
func (op UnpackOp) Decompose(b *ir.Builder) *ir.Value {
	t := op.tiling()
	if elementOf(t.plain) != elementOf(t.packed) {
		return nil
	}
	if len(t.dynamicSizes) == 0 && !slices.Contains(t.sizes, 1) || len(t.overhanging()) == 0 {
		return gather(b, t.packed, t.plain, packedSubscripts(t, counters(t.plain), func(tile int, e ir.AffineExpr) (outer, inner ir.AffineExpr) {
			return e.FloorDiv(ir.ConstantExpr(t.sizes[tile])), e.Mod(ir.ConstantExpr(t.sizes[tile]))
		}))
	}
	sizes := t.sizeValues(b)
	return generate(b, t.plain, func(plain []*ir.Value) *ir.Value {
		return tensor.Extract(b, t.packed, packedSubscripts(t, plain, func(tile int, v *ir.Value) (outer, inner *ir.Value) {
			return arith.DivUI(b, v, sizes[tile]), arith.RemUI(b, v, sizes[tile])
		})...)
	})
}

func counters(array *ir.Value) []ir.AffineExpr {
	return ir.IdentityMap(len(shapeOf(array))).Results.Items()
}

// gather sets each element of a destination to one of a source.
func gather(b *ir.Builder, source, destination *ir.Value, subscripts []ir.AffineExpr) *ir.Value {
	rank := len(shapeOf(destination))
	maps := []ir.AffineMap{ir.AffineMapOf(rank, 0, subscripts...), ir.IdentityMap(rank)}
	return Generic(b, maps, nil, []*ir.Value{source}, []*ir.Value{destination}, func(elements []*ir.Value) []*ir.Value { return elements[:1] }).Result()
}

// generate sets each element of a destination to a function of its subscripts.
func generate(b *ir.Builder, destination *ir.Value, element func(subscripts []*ir.Value) *ir.Value) *ir.Value {
	subscripts := make([]*ir.Value, len(shapeOf(destination)))
	return Generic(b, []ir.AffineMap{ir.IdentityMap(len(subscripts))}, nil, nil, []*ir.Value{destination}, func([]*ir.Value) []*ir.Value {
		for i := range subscripts {
			subscripts[i] = Index(b, int64(i))
		}
		return []*ir.Value{element(subscripts)}
	}).Result()
}

// runningSizes returns those of the tiles, which must be the last of the packed tensor.
func (t tiling) runningSizes(f *interp.Frame) []int64 {
	if elementOf(t.plain) != elementOf(t.packed) {
		f.Refuse("its tensors have different elements")
	}
	sizes, dynamic := slices.Clone(t.sizes), f.Indices(t.dynamicSizes)
	for i := range sizes {
		if sizes[i] == ir.Dynamic {
			sizes[i], dynamic = dynamic[0], dynamic[1:]
		}
	}
	if slices.Contains(sizes, 0) || !slices.Equal(sizes, f.Array(t.packed).Shape[len(shapeOf(t.plain)):]) {
		f.Faultf("has tiles of sizes %v, which are empty or not those of the packed tensor", sizes)
	}
	return sizes
}

// Interpret implements [interp.Op].
func (op PackOp) Interpret(f *interp.Frame) {
	t := op.tiling()
	sizes, plain, packed := t.runningSizes(f), f.View(t.plain), f.Destination(t.packed, op.Result())
	for _, point := range ir.Points(packed.Sizes) {
		subscripts := plainSubscripts(t, point, func(tile int, outer, inner int64) int64 { return outer*sizes[tile] + inner })
		if op.PaddingValue() != nil && slices.ContainsFunc(t.tiled, func(d int64) bool { return subscripts[d] >= plain.Sizes[d] }) {
			packed.Set(point, f.Value(op.PaddingValue()))
		} else {
			packed.Set(point, plain.Get(subscripts))
		}
	}
}

// Interpret implements [interp.Op].
func (op UnpackOp) Interpret(f *interp.Frame) {
	t := op.tiling()
	sizes, plain, packed := t.runningSizes(f), f.Destination(t.plain, op.Result()), f.View(t.packed)
	for _, point := range ir.Points(plain.Sizes) {
		plain.Set(point, packed.Get(packedSubscripts(t, point, func(tile int, i int64) (outer, inner int64) { return i / sizes[tile], i % sizes[tile] })))
	}
}
