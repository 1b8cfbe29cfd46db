package llvm

import (
	"slices"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/ub"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
	"github.com/ksc/ksc/passes/vectors"
)

// convertVector returns nested arrays of a vector's rows, or nil. With rank 0 it is a row of one element.
func convertVector(t ir.VectorType) ir.Type {
	elem, shape, isScalable := ConvertType(t.Elem), t.Shape.Items(), t.Scalable.Items()
	switch {
	case !isScalar(elem), len(isScalable) > 0 && slices.Contains(isScalable[:len(shape)-1], true):
		return nil
	case len(shape) == 0:
		return ir.VectorOf(elem, 1)
	case len(shape) == 1:
		return t.WithElement(elem)
	}
	row := ir.VectorOf(elem, shape[len(shape)-1])
	if len(isScalable) > 0 {
		row.Scalable = ir.ListOf(true)
	}
	whole := ir.Type(row)
	for _, size := range slices.Backward(shape[:len(shape)-1]) {
		whole = ArrayOf(size, whole)
	}
	return whole
}

// maxDenseBytes bounds a sparse constant that is written out in full.
const maxDenseBytes = 1 << 24

// convertElements returns a constant vector as a dense one of rank at least 1, with the type of its elements converted.
func convertElements(a ir.ElementsAttr) ir.Attribute {
	t, ok := a.Type().(ir.VectorType)
	count, fits := ir.ElementCount(t)
	if t.Elem = ConvertType(t.Elem); !ok || !fits || !ir.IsNumber(t.Elem) {
		return a
	}
	if t.Shape.Len() == 0 {
		t.Shape = ir.ListOf[int64](1)
	}
	size := int64(ir.BitWidth(t.Elem)+7) / 8
	switch a := a.(type) {
	case ir.DenseAttr:
		return ir.DenseOfBytes(t, a.Bytes())
	case ir.ResourceAttr:
		if int64(len(a.Resource.Data)) == ir.MulSizes(count, size) {
			return ir.DenseOfBytes(t, a.Resource.Data)
		}
	case ir.SparseAttr:
		if count <= maxDenseBytes/max(size, 1) {
			data := make([]byte, count*size)
			for i, number := range a.Entries() {
				copy(data[i*size:], ir.BitsOf(number).AppendBytes(nil))
			}
			return ir.DenseOfBytes(t, string(data))
		}
	}
	return a
}

// vectorRules returns the rules for the ops that [vectors.IsCore] accepts.
func vectorRules() []rewrite.Rule {
	twins := arithTwins()
	return slices.Concat(seamRules(), vectorMemoryRules(), []rewrite.Rule{
		rewrite.NewRule(lowerExtract), rewrite.NewRule(lowerInsert), rewrite.NewRule(lowerFromElements),
		rewrite.NewRule(lowerBroadcast), rewrite.NewRule(lowerShuffle), rewrite.NewRule(lowerVectorBitcast),
		becomes(vector.FMADef, FMADef),
		rewrite.NewRule(func(c *rewrite.Converter, op vector.ReductionOp) error { return lowerReduction(c, op, twins) }),
		rewrite.NewRule(lowerPrint),
	})
}

// seamRules lower only what unrolling an elementwise op leaves: the taking apart and putting together of its vectors.
func seamRules() []rewrite.Rule {
	return []rewrite.Rule{
		seamRule(lowerExtract), seamRule(lowerInsert),
		seamRule(func(c *rewrite.Converter, op vector.ShapeCastOp) error { return c.Replace(op.Op, op.Source()) }),
		rewrite.NewRule(func(c *rewrite.Converter, op ub.PoisonOp) error {
			if !ir.IsA[ir.VectorType](op.Result().Type()) {
				return nil
			}
			return rename(c, op.Op, PoisonDef)
		}),
	}
}

func seamRule[T ir.Wrapper](lower func(*rewrite.Converter, T) error) rewrite.Rule {
	return rewrite.NewRule(func(c *rewrite.Converter, typed T) error {
		op := struct{ *ir.Op }(typed).Op
		if !vectors.IsSeam(op) {
			return nil
		}
		for i, v := range ir.ValuesOf(op.Operands()) {
			t, err := c.Type(op, v.Type())
			if err != nil {
				return err
			}
			op.SetOperand(i, c.Cast(v, t))
		}
		return lower(c, typed)
	}).Keeping(func(ir.Type) bool { return true })
}

func laneNumber(b *ir.Builder, position []memref.Extent) *ir.Value {
	return words(b).Value(position[0])
}

func lowerExtract(c *rewrite.Converter, op vector.ExtractOp) error {
	b := &c.Builder
	if isAggregate(op.Source().Type()) {
		return c.Replace(op.Op, Extract(b, op.Source(), op.StaticPosition()...))
	}
	return c.Replace(op.Op, ExtractElement(b, op.Source(), laneNumber(b, op.Position())))
}

func lowerInsert(c *rewrite.Converter, op vector.InsertOp) error {
	b := &c.Builder
	if isAggregate(op.Dest().Type()) {
		return c.Replace(op.Op, InsertValue(b, op.StaticPosition(), op.Dest(), op.ValueToStore()))
	}
	return c.Replace(op.Op, InsertElement(b, op.Dest(), op.ValueToStore(), laneNumber(b, op.Position())))
}

func lowerFromElements(c *rewrite.Converter, op vector.FromElementsOp) error {
	b, elements := &c.Builder, ir.ValuesOf(op.Operands())
	row := Poison(b, ir.VectorOf(elements[0].Type(), int64(len(elements))))
	for i, element := range elements {
		row = InsertElement(b, row, element, word(b, int64(i)))
	}
	return c.Replace(op.Op, row)
}

// splat returns a row of n lanes that are all one scalar.
func splat(b *ir.Builder, scalar *ir.Value, n int64) *ir.Value {
	t := ir.VectorOf(scalar.Type(), n)
	poison := Poison(b, t)
	first := InsertElement(b, poison, scalar, IntConstant(b, ir.I32, 0))
	if n == 1 {
		return first
	}
	return ShuffleVector(b, t, make([]int64, n), first, poison)
}

func lowerBroadcast(c *rewrite.Converter, op vector.BroadcastOp) error {
	return c.Replace(op.Op, splat(&c.Builder, op.Source(), vector.ShapeOf(op.Result())[0]))
}

func lowerShuffle(c *rewrite.Converter, op vector.ShuffleOp) error {
	return c.Replace(op.Op, ShuffleVector(&c.Builder, ConvertType(op.Result().Type()), op.Mask(), op.V1(), op.V2()))
}

func lowerVectorBitcast(c *rewrite.Converter, op vector.BitcastOp) error {
	if ConvertType(op.Result().Type()) == op.Source().Type() {
		return c.Replace(op.Op, op.Source())
	}
	return c.Become(op.Op, BitcastDef)
}

func reductionOf(kind vector.Kind, elem ir.Type) *ir.OpDef {
	switch {
	case isFloat(elem) && kind == vector.Add:
		return ReduceFAddDef
	case isFloat(elem) && kind == vector.Mul:
		return ReduceFMulDef
	}
	return [...]*ir.OpDef{
		vector.Add: ReduceAddDef, vector.Mul: ReduceMulDef, vector.And: ReduceAndDef, vector.Or: ReduceOrDef, vector.Xor: ReduceXOrDef,
		vector.MinUI: ReduceUMinDef, vector.MinSI: ReduceSMinDef, vector.MinNumF: ReduceFMinDef, vector.MinimumF: ReduceFMinimumDef,
		vector.MaxUI: ReduceUMaxDef, vector.MaxSI: ReduceSMaxDef, vector.MaxNumF: ReduceFMaxDef, vector.MaximumF: ReduceFMaximumDef,
	}[kind]
}

func lowerReduction(c *rewrite.Converter, op vector.ReductionOp, twins []twin) error {
	elem, acc := laneOf(op.Vector().Type()), op.Acc()
	def, operands := reductionOf(op.Kind(), elem), []*ir.Value{op.Vector()}
	if len(def.Operands) > 1 { // It goes in order, from a start.
		if acc == nil {
			acc = Constant(&c.Builder, op.Kind().Start(elem))
		}
		operands, acc = []*ir.Value{acc, op.Vector()}, nil
	}
	reduced := c.Create(def, elem, operands...)
	if isFloat(elem) {
		reduced.SetAttrAt(0, convertAttr(op.Attr("fastmath"), &def.Attrs[0]))
	}
	if acc != nil {
		reduced = c.Create(twinOf(twins, op.Kind().Def(elem)), elem, acc, reduced.Result())
	}
	return c.Replace(op.Op, reduced.Result())
}
