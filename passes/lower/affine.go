package lower

import (
	"sync"

	"slices"

	"github.com/ksc/ksc/dialects/affine"
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
	"github.com/ksc/ksc/passes"
)

// Affine turns the affine dialect into scf, memref, vector and arith.
var Affine = &passes.Pass{
	Name:    "lower-affine",
	Summary: "lower the affine dialect to scf, memref, vector and arith",
	Lowers:  []*ir.Dialect{affine.Dialect},
	Creates: []*ir.Dialect{scf.Dialect, memref.Dialect, vector.Dialect, arith.Dialect},
	New: func() passes.Runner {
		converter := sync.OnceValue(func() *rewrite.Converter { return rewrite.NewConverter(nil, affineRules()...) })
		return func(op *ir.Op) error {
			if !op.Regions()[0].Arena().MayHold(affine.Dialect) {
				return nil
			}
			return converter().Run(op)
		}
	},
}

// ExpandIndexOps is the part of [Affine] that joins and splits indices.
var ExpandIndexOps = &passes.Pass{
	Name:    "affine-expand-index-ops",
	Summary: "lower affine.linearize_index and affine.delinearize_index to arith",
	Creates: []*ir.Dialect{arith.Dialect},
	New:     func() passes.Runner { return rewrite.NewConverter(nil, indexRules()...).Run },
}

// affineRule is a rule whose function finishes with the op itself, as no type changes.
func affineRule(def *ir.OpDef, lower func(x *expander, op *ir.Op) error) rewrite.Rule {
	return rewrite.RuleFor(def, func(c *rewrite.Converter, op *ir.Op) error {
		x, loc := expander{Builder: &c.Builder}, op.Loc()
		if err := lower(&x, op); err != nil || !x.badDivisor {
			return err
		}
		return loc.Errorf("'%s' op cannot be lowered: division by a non-positive constant is not supported", def.FullName())
	})
}

func indexRules() []rewrite.Rule {
	expand := func(x *expander, op *ir.Op) error {
		op.ReplaceWith(x.results(op.Typed().(interface{ Application() affine.Application }).Application())...)
		return nil
	}
	return []rewrite.Rule{affineRule(affine.LinearizeIndexDef, expand), affineRule(affine.DelinearizeIndexDef, expand)}
}

func affineRules() []rewrite.Rule {
	return append(indexRules(),
		extremeRule(affine.ApplyDef, nil),
		extremeRule(affine.MinDef, arith.MinSI),
		extremeRule(affine.MaxDef, arith.MaxSI),
		accessRule(affine.LoadDef, memref.LoadDef, 0),
		accessRule(affine.StoreDef, memref.StoreDef, 1),
		accessRule(affine.PrefetchDef, memref.PrefetchDef, 0),
		accessRule(affine.DmaWaitDef, memref.DmaWaitDef, 0),
		affineRule(affine.DmaStartDef, (*expander).lowerDmaStart),
		accessRule(affine.VectorLoadDef, vector.LoadDef, 0),
		accessRule(affine.VectorStoreDef, vector.StoreDef, 1),
		affineRule(affine.ForDef, (*expander).lowerFor),
		affineRule(affine.IfDef, (*expander).lowerIf),
		affineRule(affine.ParallelDef, (*expander).lowerParallel),
	)
}

func extremeRule(def *ir.OpDef, pick binary) rewrite.Rule {
	return affineRule(def, func(x *expander, op *ir.Op) error {
		op.ReplaceWith([]*ir.Value{x.extreme(affine.Applications(op)[0], pick)}...)
		return nil
	})
}

// become turns op into one of another kind with other operands, and ends its regions with scf.yield.
func become(op *ir.Op, def *ir.OpDef, operands ...*ir.Value) {
	op.TruncateOperands(0)
	op.Become(def)
	op.AddOperands(operands...)
	for _, r := range op.Regions() {
		if block := r.Entry(); block != nil {
			block.Last().Become(scf.YieldDef)
		}
	}
}

// accessRule lowers an op that has the subscripts of one memref after that operand.
func accessRule(source, target *ir.OpDef, memrefOperand int) rewrite.Rule {
	return affineRule(source, func(x *expander, op *ir.Op) error {
		a, first := affine.Applications(op)[0], memrefOperand+1
		operands := slices.Replace(ir.ValuesOf(op.Operands()), first, first+len(a.Operands), x.results(a)...)
		lowered := x.Create(target, nil, operands...)
		if op.Result() != nil {
			lowered.AddResult(op.Result().Type())
		}
		for _, attr := range source.Attrs {
			if target.AttrIndex(attr.Name) >= 0 {
				lowered.SetAttr(attr.Name, op.Attr(attr.Name))
			}
		}
		op.ReplaceWith(lowered.Results()...)
		return nil
	})
}

// lowerDmaStart also moves the count, which memref.dma_start has in front of the tag.
func (x *expander) lowerDmaStart(op *ir.Op) error {
	var elements [][]*ir.Value
	rest := ir.ValuesOf(op.Operands())
	for _, a := range affine.Applications(op) {
		elements = append(elements, append([]*ir.Value{rest[0]}, x.results(a)...))
		rest = rest[1+len(a.Operands):]
	}
	memref.DmaStart(x.Builder, slices.Concat(elements[0], elements[1], rest[:1], elements[2], rest[1:])...)
	op.Erase()
	return nil
}

func (x *expander) lowerFor(op *ir.Op) error {
	loop, bounds := affine.ForOp{Op: op}, affine.Applications(op)
	if loop.Step() <= 0 {
		return badStep(op)
	}
	operands := []*ir.Value{x.extreme(bounds[0], arith.MaxSI), x.extreme(bounds[1], arith.MinSI), x.constant(loop.Step())}
	become(op, scf.ForDef, append(operands, ir.ValuesOf(loop.Inits())...)...)
	return nil
}

func badStep(op *ir.Op) error { return op.Errorf("cannot be lowered: a step must be positive") }

func (x *expander) lowerIf(op *ir.Op) error {
	isEquality, zero := affine.IfOp{Op: op}.Condition().IsEquality.Items(), x.constant(0)
	var all *ir.Value
	for i, v := range x.results(affine.Applications(op)[0]) {
		relation := arith.IntSGE
		if isEquality[i] {
			relation = arith.IntEQ
		}
		if holds := arith.CmpI(x.Builder, relation, v, zero); all == nil {
			all = holds
		} else {
			all = arith.AndI(x.Builder, all, holds)
		}
	}
	if all == nil {
		all = arith.IntConstant(x.Builder, ir.I1, 1)
	}
	become(op, scf.IfDef, all)
	return nil
}

func (x *expander) lowerParallel(op *ir.Op) error {
	loop := affine.ParallelOp{Op: op}
	lower, upper := loop.Bounds()
	var lowers, uppers, steps, identities []*ir.Value
	for i := range lower {
		if loop.Step(i) <= 0 {
			return badStep(op)
		}
		lowers, uppers = append(lowers, x.extreme(lower[i], arith.MaxSI)), append(uppers, x.extreme(upper[i], arith.MinSI))
		steps = append(steps, x.constant(loop.Step(i)))
	}
	combiners := make([]*ir.OpDef, len(op.Results()))
	for i, result := range op.Results() {
		identity := loop.Reduction(i).Identity(result.Type())
		if combiners[i] = loop.Reduction(i).Combiner(); identity == nil {
			return op.Errorf("cannot be lowered: reduction \"%s\" of '%s' is not supported", memref.AtomicKinds.Cases[loop.Reduction(i)], result.Type())
		}
		identities = append(identities, arith.Constant(x.Builder, identity))
	}
	body := loop.Body().Entry()
	if len(steps) == 0 { // A grid of no dimensions has one point, but scf.parallel needs a counter.
		lowers, uppers, steps = append(lowers, x.constant(0)), append(uppers, x.constant(1)), append(steps, x.constant(1))
		body.AddArg(ir.Index)
	}
	become(op, scf.ParallelDef, slices.Concat(lowers, uppers, steps, identities)...)
	rank := int32(len(steps))
	op.SetOperandGroups(rank, rank, rank, int32(len(identities)))

	reduce := body.Last()
	reduce.Become(scf.ReduceDef)
	for i, combine := range combiners {
		t := reduce.Operand(i).Type()
		x.AtEnd(reduce.AddRegion().AddBlock(t, t))
		scf.ReduceReturn(x.Builder, x.Create(combine, t, x.Block().Args()...).Result())
	}
	return nil
}
