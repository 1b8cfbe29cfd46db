package llvm

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

// viewOf returns the memory of source as a ranked memref of type t.
func viewOf(c *rewrite.Converter, t ir.Type, source *ir.Value, g memref.Geometry) *ir.Value {
	d, pointer := describe(c, source), pointerTo(source.Type())
	return bundleOf(&c.Builder, t, d.pointer(allocatedField, pointer), d.pointer(alignedField, pointer), g)
}

func replaceWithView(c *rewrite.Converter, op *ir.Op, g memref.Geometry) error {
	return c.Replace(op, viewOf(c, op.Result().Type(), op.Operand(0), g))
}

func lowerStridedView[T interface {
	ir.Wrapper
	memref.StridedView
}](c *rewrite.Converter, view T) error {
	op := struct{ *ir.Op }(view).Op
	return replaceWithView(c, op, view.Apply(words(&c.Builder), describe(c, op.Operand(0)).geometry()))
}

func lowerReinterpretCast(c *rewrite.Converter, op memref.ReinterpretCastOp) error {
	return replaceWithView(c, op.Op, op.Apply(words(&c.Builder), memref.Geometry{}))
}

func lowerMemRefCast[T ir.Wrapper](c *rewrite.Converter, cast T) error {
	b, op := &c.Builder, struct{ *ir.Op }(cast).Op
	source, t := op.Operand(0), op.Result().Type()
	switch {
	case !ir.IsA[ir.MemRefType](t):
		return c.Replace(op, bundleOfFields(b, t, unrankedFields(c, source, isShortLived(op.Result()))...))
	case ir.IsA[ir.MemRefType](source.Type()):
		return replaceWithView(c, op, describe(c, source).geometry())
	}
	return c.Replace(op, Load(b, ConvertType(t), describe(c, source).ranked()))
}

// unrankedFields returns the rank of any memref and the address of its ranked descriptor.
func unrankedFields(c *rewrite.Converter, v *ir.Value, isShortLived bool) []*ir.Value {
	t, isRanked := v.Type().(ir.MemRefType)
	if !isRanked {
		return describe(c, v).fields()
	}
	return []*ir.Value{word(&c.Builder, int64(t.Shape.Len())), spill(&c.Builder, c.Cast(v, ConvertType(t)), isShortLived)}
}

// isShortLived reports whether an unranked memref is only read, and so is not needed once
// the op that made it runs again. A callee may keep it.
func isShortLived(v *ir.Value) bool {
	for use := range v.Uses() {
		switch use.Op().Typed().(type) {
		case memref.CastOp, memref.ReinterpretCastOp, memref.CopyOp, memref.DimOp, memref.RankOp, memref.DeallocOp:
		default:
			return false
		}
	}
	return true
}

func dropPromise[T ir.Wrapper](c *rewrite.Converter, promise T) error {
	op := struct{ *ir.Op }(promise).Op
	return c.Replace(op, ir.ValuesOf(op.Operands())...)
}

func lowerView(c *rewrite.Converter, op memref.ViewOp) error {
	g, err := resultGeometry(c, op.Op, op.Sizes())
	if err != nil {
		return err
	}
	d := describe(c, op.Source())
	start := d.element(ir.I8, op.Operands()[1:2])
	return c.Replace(op.Op, bundleOf(&c.Builder, op.Result().Type(), d.member(allocatedField, allocatedField), start, g))
}

// loadSize reads one size from the shape operand of a reshape.
func loadSize(c *rewrite.Converter, shape *ir.Value, i memref.Extent) *ir.Value {
	b, d, elem := &c.Builder, describe(c, shape), elementOf(shape)
	size := Load(b, elem, advance(b, elem, d.element(elem, nil), words(b).Mul(i, d.extent(stridesField, 0))))
	switch width := ir.IntegerWidth(elem); {
	case width < ir.IndexWidth:
		return SExt(b, ir.I64, size)
	case width > ir.IndexWidth:
		return Trunc(b, ir.I64, size)
	}
	return size
}

func lowerReshape(c *rewrite.Converter, op memref.ReshapeOp) error {
	t, isRanked := op.Result().Type().(ir.MemRefType)
	if !isRanked {
		return lowerUnrankedReshape(c, op)
	}
	sizes := make([]memref.Extent, t.Shape.Len())
	for i, size := range t.Shape.Items() {
		if sizes[i] = memref.Known(size); size == ir.Dynamic {
			sizes[i].Value = loadSize(c, op.Shape(), memref.Known(int64(i)))
		}
	}
	return replaceWithView(c, op.Op, words(&c.Builder).RowMajor(sizes))
}

// lowerUnrankedReshape fills a descriptor on the stack in a loop, from the last dimension to the first.
func lowerUnrankedReshape(c *rewrite.Converter, op memref.ReshapeOp) error {
	b, a := &c.Builder, words(&c.Builder)
	source, pointer := describe(c, op.Source()), pointerTo(op.Source().Type())
	rank := a.Value(describe(c, op.Shape()).extent(sizesField, 0))
	ranked := stackDescriptor(b, rankedSize(b, rank))
	for field, v := range []*ir.Value{source.pointer(allocatedField, pointer), source.pointer(alignedField, pointer), word(b, 0)} {
		Store(b, v, advance(b, ir.I64, ranked, memref.Known(int64(field))))
	}
	sizes := advance(b, ir.I64, ranked, memref.Known(sizesField))
	strides := ElementAddress(b, ir.I64, sizes, rank)
	result := bundleOfFields(b, op.Result().Type(), rank, ranked)

	tail, body := splitAfter(op.Op), op.Block().Region().AddBlock(ir.I64, ir.I64)
	body.MoveBefore(tail)
	repeatWhileLeft := func(left, stride *ir.Value) {
		CondBr(b, ICmp(b, arith.IntEQ, left, word(b, 0)), tail, nil, body, left, stride)
	}
	repeatWhileLeft(rank, word(b, 1))
	b.AtEnd(body)
	i, stride := Sub(b, body.Args()[0], word(b, 1)), body.Args()[1]
	size := loadSize(c, op.Shape(), memref.ExtentOf(i))
	Store(b, size, ElementAddress(b, ir.I64, sizes, i))
	Store(b, stride, ElementAddress(b, ir.I64, strides, i))
	repeatWhileLeft(i, Mul(b, stride, size))
	return c.Replace(op.Op, result)
}

// stackDescriptor makes room for a ranked descriptor of some size.
func stackDescriptor(b *ir.Builder, bytes *ir.Value) *ir.Value {
	address := Alloca(b, ir.I8, bytes)
	AllocaOp{address.Op()}.SetAlignment(wordSize)
	return address
}

func lowerDim(c *rewrite.Converter, op memref.DimOp) error {
	b, a := &c.Builder, words(&c.Builder)
	d, index := describe(c, op.Source()), memref.ExtentOf(op.Index())
	switch {
	case !d.isRanked:
		return c.Replace(op.Op, Load(b, ir.I64, advance(b, ir.I64, d.ranked(), a.Add(index, memref.Known(sizesField)))))
	case index.Static >= 0 && index.Static < int64(len(d.shape)):
		return c.Replace(op.Op, a.Value(d.extent(sizesField, int(index.Static))))
	}
	size := a.Value(d.extent(sizesField, 0))
	for i := 1; i < len(d.shape); i++ {
		size = Select(b, ICmp(b, arith.IntEQ, op.Index(), word(b, int64(i))), a.Value(d.extent(sizesField, i)), size)
	}
	return c.Replace(op.Op, size)
}

func lowerRank(c *rewrite.Converter, op memref.RankOp) error {
	if t, isRanked := op.Memref().Type().(ir.MemRefType); isRanked {
		return c.Replace(op.Op, word(&c.Builder, int64(t.Shape.Len())))
	}
	return c.Replace(op.Op, describe(c, op.Memref()).rank())
}

func lowerAlignedPointer(c *rewrite.Converter, op memref.ExtractAlignedPointerAsIndexOp) error {
	aligned := describe(c, op.Source()).pointer(alignedField, pointerTo(op.Source().Type()))
	return c.Replace(op.Op, PtrToInt(&c.Builder, ir.I64, aligned))
}

func lowerStridedMetadata(c *rewrite.Converter, op memref.ExtractStridedMetadataOp) error {
	fields := describe(c, op.Source()).fields()
	fields[1] = bundleOf(&c.Builder, op.BaseBuffer().Type(), fields[0], fields[1], memref.Geometry{})
	return c.Replace(op.Op, fields[1:]...)
}
