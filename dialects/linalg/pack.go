package linalg

import (
	"slices"

	"github.com/ksc/ksc/ir"
)

// tiling is what a pack and an unpack share: how a plain tensor corresponds to a packed one.
type tiling struct {
	*ir.Op
	plain, packed *ir.Value
	tiled         []int64 // The dimension of plain that each tile is cut from.
	sizes         []int64 // Of the tiles; each that is dynamic is the next of dynamicSizes.
	dynamicSizes  []ir.Use
	permutation   []int64 // Of the outer dimensions; it may be empty.
}

func (op PackOp) tiling() tiling {
	return tiling{op.Op, op.Source(), op.Dest(), op.InnerDimsPos(), op.StaticInnerTiles(), op.InnerTiles(), op.OuterDimsPerm()}
}

func (op UnpackOp) tiling() tiling {
	return tiling{op.Op, op.Dest(), op.Source(), op.InnerDimsPos(), op.StaticInnerTiles(), op.InnerTiles(), op.OuterDimsPerm()}
}

// Destinations implements [ir.DestinationStyle].
func (op PackOp) Destinations() []ir.Use { return op.OperandGroup(1) }

// Destinations implements [ir.DestinationStyle].
func (op UnpackOp) Destinations() []ir.Use { return op.OperandGroup(1) }

// AppendResultName implements [ir.ResultNamer].
func (PackOp) AppendResultName(name []byte) []byte { return append(name, "pack"...) }

// AppendResultName implements [ir.ResultNamer].
func (UnpackOp) AppendResultName(name []byte) []byte { return append(name, "unpack"...) }

// Verify checks the shapes, and that there is a padding value if the last tiles need one.
func (op PackOp) Verify() error {
	t := op.tiling()
	if err := t.verify(); err != nil {
		return err
	}
	if padding, want := op.PaddingValue(), elementOf(t.plain); padding != nil {
		if padding.Type() != want {
			return op.Errorf("cannot pad elements of type '%s' with '%s'", want, padding.Type())
		}
		return nil
	}
	for i, d := range t.tiled {
		size, divisor := shapeOf(t.plain)[d], t.sizes[i]
		if divisor == ir.Dynamic {
			divisor = shapeOf(t.packed)[t.outer(d)]
		}
		if size != ir.Dynamic && divisor > 0 && size%divisor != 0 {
			return op.Errorf("needs a padding value, as whole tiles do not fill dimension #%d", d)
		}
	}
	return nil
}

// Verify checks the shapes.
func (op UnpackOp) Verify() error { return op.tiling().verify() }

// VerifyConstants checks the sizes of tiles that are constant operands.
func (op PackOp) VerifyConstants() error {
	return op.tiling().verifyConstants(op.PaddingValue() == nil)
}

// VerifyConstants checks the sizes of tiles that are constant operands.
func (op UnpackOp) VerifyConstants() error { return op.tiling().verifyConstants(false) }

func (t tiling) verifyConstants(mustDivide bool) error {
	operands := t.dynamicSizes
	for i, static := range t.sizes {
		if static != ir.Dynamic {
			continue
		}
		tile, isConstant := operands[0].Value().IntConstant()
		switch size := shapeOf(t.plain)[t.tiled[i]]; {
		case !isConstant:
		case tile.IsZero():
			return t.Errorf("cannot have tiles of size 0")
		case mustDivide && size != ir.Dynamic && size%tile.Signed() != 0:
			return t.Errorf("needs a padding value, as whole tiles do not fill dimension #%d", t.tiled[i])
		}
		operands = operands[1:]
	}
	return nil
}

func (t tiling) verify() error {
	plain, packed := shapeOf(t.plain), shapeOf(t.packed)
	switch rank := len(plain); {
	case slices.ContainsFunc(t.sizes, func(size int64) bool { return size < 1 && size != ir.Dynamic }):
		return t.Errorf("the sizes of tiles must be positive")
	case ir.DynamicCount(t.sizes) != len(t.dynamicSizes):
		return t.Errorf("has %d dynamic sizes of tiles, but %d operands for them", ir.DynamicCount(t.sizes), len(t.dynamicSizes))
	case !areDimensions(t.tiled, rank):
		return t.Errorf("'inner_dims_pos' must differ, and be from 0 to below the rank %d", rank)
	case !areDimensions(t.permutation, rank) || len(t.permutation) != 0 && len(t.permutation) != rank:
		return t.Errorf("'outer_dims_perm' must be empty, or list each of the %d dimensions once", rank)
	case len(t.sizes) != len(t.tiled):
		return t.Errorf("tiles %d dimensions, but gives %d sizes", len(t.tiled), len(t.sizes))
	case len(packed) != rank+len(t.sizes):
		return t.Errorf("the packed tensor must have rank %d, but has %d", rank+len(t.sizes), len(packed))
	case !slices.Equal(packed[len(plain):], t.sizes):
		return t.Errorf("the last dimensions of '%s' must be those of a tile", t.packed.Type())
	}
	if want := ir.TensorOf(elementOf(t.packed), t.packedShape(plain, t.sizes)...); !ir.CompatibleShapes(want, t.packed.Type()) {
		return t.Errorf("the packed tensor must be like '%s', but is '%s'", want, t.packed.Type())
	}
	return nil
}

func (t tiling) packedShape(plain, tiles []int64) []int64 {
	outer := slices.Clone(plain)
	for i, d := range t.tiled {
		if outer[d] == ir.Dynamic || tiles[i] == ir.Dynamic {
			outer[d] = ir.Dynamic
		} else {
			outer[d] = outer[d]/tiles[i] + min(outer[d]%tiles[i], 1)
		}
	}
	return append(permuted(outer, t.permutation), tiles...)
}

// outer returns the outer dimension of the packed tensor that stands for one of the plain tensor.
func (t tiling) outer(dimension int64) int {
	if len(t.permutation) == 0 {
		return int(dimension)
	}
	return slices.Index(t.permutation, dimension)
}
