package lower

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

// These passes state some memref ops in terms of simpler ones. The conversion to the llvm
// dialect needs none of them.
var (
	ExpandStridedMetadata = rulePass("expand-strided-metadata", "compute the offsets, sizes and strides of views with arith ops",
		[]*ir.Dialect{memref.Dialect, arith.Dialect}, func() []rewrite.Rule {
			return []rewrite.Rule{
				rewrite.RuleFor(memref.SubViewDef, expandView),
				rewrite.RuleFor(memref.ExpandShapeDef, expandView),
				rewrite.RuleFor(memref.CollapseShapeDef, expandView),
			}
		})
	ExpandRealloc = rulePass("expand-realloc", "turn memref.realloc into a test, an allocation and a copy",
		[]*ir.Dialect{memref.Dialect, arith.Dialect, scf.Dialect}, func() []rewrite.Rule { return []rewrite.Rule{rewrite.NewRule(expandRealloc)} })
	ExpandMemRef = rulePass("memref-expand", "turn each ranked memref.reshape into a memref.reinterpret_cast",
		[]*ir.Dialect{memref.Dialect, arith.Dialect}, func() []rewrite.Rule { return []rewrite.Rule{rewrite.NewRule(expandReshape)} })
)

func expandView(c *rewrite.Converter, op *ir.Op) error {
	a, base := memref.IndexArithmetic(&c.Builder), op.Operand(0)
	var g memref.Geometry
	if earlier, ok := ir.DefinedBy[memref.ReinterpretCastOp](base); ok {
		base, g = earlier.Source(), earlier.Apply(a, g)
	} else {
		base, g = memref.Metadata(&c.Builder, base)
	}
	g = op.Typed().(memref.StridedView).Apply(a, g)
	return c.Replace(op, memref.Reinterpret(&c.Builder, op.Result().Type().(ir.MemRefType), base, g))
}

func expandReshape(c *rewrite.Converter, op memref.ReshapeOp) error {
	t, isRanked := op.Result().Type().(ir.MemRefType)
	if !isRanked || t.Space != memref.SpaceOf(op.Source().Type()) {
		return nil
	}
	b, a := &c.Builder, memref.IndexArithmetic(&c.Builder)
	sizes := make([]memref.Extent, t.Shape.Len())
	for i, static := range t.Shape.Items() {
		if sizes[i] = memref.Known(static); static == ir.Dynamic {
			size := memref.Load(b, op.Shape(), a.Constant(b, int64(i)))
			if size.Type() != ir.Index {
				size = arith.IndexCast(b, ir.Index, size)
			}
			sizes[i].Value = size
		}
	}
	return c.Replace(op.Op, memref.Reinterpret(b, t, op.Source(), a.RowMajor(sizes)))
}

func expandRealloc(c *rewrite.Converter, op memref.ReallocOp) error {
	b, a := &c.Builder, memref.IndexArithmetic(&c.Builder)
	old, oldType, t := op.Source(), op.Source().Type().(ir.MemRefType), op.Result().Type().(ir.MemRefType)
	oldCount := memref.Dim(b, old, a.Constant(b, 0))
	sizes := a.Mixed(t.Shape.Items(), op.Operands()[1:])
	grow := func() []*ir.Value {
		grown := memref.Alloc(b, t, ir.IfPresent(op.DynamicResultSize()))
		grown.Op().SetAttr("alignment", op.Attr("alignment"))
		memref.Copy(b, old, memref.Reinterpret(b, oldType, grown, a.RowMajor([]memref.Extent{memref.ExtentOf(oldCount)})))
		memref.Dealloc(b, old)
		return []*ir.Value{grown}
	}
	keep := func() []*ir.Value { return []*ir.Value{memref.Reinterpret(b, t, old, a.RowMajor(sizes))} }
	return c.Replace(op.Op, scf.IfElse(b, arith.CmpI(b, arith.IntULT, oldCount, a.Value(sizes[0])), grow, keep)...)
}
