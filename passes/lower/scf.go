// Package lower holds the passes that take ops to a lower dialect, short of the llvm dialect,
// whose own package has the conversions into it.
//
//   - [Affine] lowers the affine dialect, and [SCFToCF] turns structured control flow into branches.
//   - [ExpandArith], [ExpandMemRef] and their like write an op with simpler ones of its own level.
//   - [MathToLibm] and [MathToFuncs] turn math ops into calls.
//   - [CheckBounds] adds run-time checks to accesses.
//   - [ReconcileCasts] removes the casts that conversions leave between them.
//
// memref.go is a short example of a lowering that is written as rules for a [rewrite.Converter].
package lower

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/cf"
	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// SCFToCF turns structured control flow into blocks and branches, in source order.
// The points of a parallel loop that is still there are taken in order.
var SCFToCF = &passes.Pass{
	Name:    "convert-scf-to-cf",
	Summary: "lower structured control flow to branches",
	Lowers:  []*ir.Dialect{scf.Dialect},
	Creates: []*ir.Dialect{cf.Dialect, arith.Dialect},
	New:     func() passes.Runner { return new(scfLowering).run },
}

// SCFToRotatedCF is [SCFToCF] with the test of each counted loop at its end, so that each iteration takes one branch.
var SCFToRotatedCF = func() *passes.Pass {
	pass := *SCFToCF
	pass.New = func() passes.Runner { return (&scfLowering{rotates: true}).run }
	return &pass
}()

// scfLowering works from the outside in, and from the end of each block backwards, so
// that each op and each block moves at most once.
type scfLowering struct {
	ir.Builder
	rotates bool
	values  []*ir.Value
	err     error
	// handlers has the block to which each exit goes, from when its scope is lowered until it is.
	handlers map[*ir.Op]*ir.Block
}

func (f *scfLowering) run(op *ir.Op) error {
	f.err = nil
	if f.region(op.Regions()[0]); len(f.handlers) > 0 {
		return f.strandedExit()
	}
	return f.err
}

func (f *scfLowering) region(r *ir.Region) {
	for block := r.Entry(); block != nil; block = block.Next() {
		for op := block.Last(); op != nil; {
			previous := op.Prev()
			f.op(op)
			op = previous
		}
	}
}

func (f *scfLowering) op(op *ir.Op) {
	switch {
	case op.Has(ir.Exits):
		f.lowerExit(op)
	case len(op.Regions()) == 0 || op.Has(ir.Isolated):
	case op.Def() == kaleidoscope.ScopeDef:
		f.lowerScope(kaleidoscope.ScopeOp{Op: op})
	case op.Def() == kaleidoscope.GuardDef:
		f.lowerGuard(kaleidoscope.GuardOp{Op: op})
	case op.Def() == scf.IfDef:
		f.lowerIf(scf.IfOp{Op: op})
	case op.Def() == scf.WhileDef:
		f.lowerWhile(scf.WhileOp{Op: op})
	case op.Def() == scf.ForDef && f.rotates:
		f.lowerRotatedFor(scf.ForOp{Op: op})
	case op.Def() == scf.ForDef:
		f.lowerFor(scf.ForOp{Op: op})
	case op.Def() == scf.ExecuteRegionDef:
		f.lowerExecuteRegion(scf.ExecuteRegionOp{Op: op})
	case op.Def() == scf.IndexSwitchDef:
		f.lowerIndexSwitch(scf.IndexSwitchOp{Op: op})
	case op.Def() == scf.ParallelDef, op.Def() == scf.ForallDef:
		f.lowerGrid(op)
	case !op.Has(ir.SingleBlock):
		for _, r := range op.Regions() {
			f.region(r)
		}
	}
}

// inlineRegions moves the blocks of op's regions out behind its own, and returns a block
// after them that holds the rest of that one.
func (f *scfLowering) inlineRegions(op *ir.Op) (rest *ir.Block) {
	rest = op.SplitAfter()
	for _, r := range op.Regions() {
		r.MoveBlocksBefore(rest)
	}
	f.Before(op)
	return rest
}

// valuesOf is [ir.ValuesOf] in memory that lasts until the next call.
func (f *scfLowering) valuesOf(uses []ir.Use) []*ir.Value {
	f.values = f.values[:0]
	for i := range uses {
		f.values = append(f.values, uses[i].Value())
	}
	return f.values
}

// jumpFrom replaces the yield that ends a block with a branch.
func (f *scfLowering) jumpFrom(block, target *ir.Block) {
	yield := block.Last()
	f.Before(yield)
	cf.Br(&f.Builder, target, f.valuesOf(yield.Operands())...)
	yield.Erase()
}

func (f *scfLowering) lowerIf(op scf.IfOp) {
	then, otherwise := op.ThenRegion().Entry(), op.ElseRegion().Entry()
	rest := f.inlineRegions(op.Op)
	if otherwise == nil {
		cf.CondBr(&f.Builder, op.Condition(), then, nil, rest)
	} else {
		cf.CondBr(&f.Builder, op.Condition(), then, nil, otherwise)
	}
	f.join(op.Op, rest)
}

// join finishes with an op whose regions have been inlined: its yields pass its results to rest.
func (f *scfLowering) join(op *ir.Op, rest *ir.Block) {
	for _, result := range op.Results() {
		rest.AddArg(result.Type())
	}
	for block := rest.Prev(); block != op.Block(); block = block.Prev() {
		if def := block.Last().Def(); def == scf.YieldDef || def == kaleidoscope.YieldDef {
			f.jumpFrom(block, rest)
		}
	}
	op.ReplaceWith(rest.Args()...)
}

func (f *scfLowering) lowerExecuteRegion(op scf.ExecuteRegionOp) {
	entry := op.Body().Entry()
	rest := f.inlineRegions(op.Op)
	cf.Br(&f.Builder, entry)
	f.join(op.Op, rest)
}

func (f *scfLowering) lowerIndexSwitch(op scf.IndexSwitchOp) {
	rest := f.inlineRegions(op.Op)
	block := op.Block().Next()
	branch := cf.Switch(&f.Builder, arith.IndexCast(&f.Builder, ir.I64, op.Arg()), block)
	cases := make([]ir.Attribute, len(op.Cases()))
	for i, value := range op.Cases() {
		block, cases[i] = block.Next(), ir.IntegerAttrOf(ir.I64, value)
		branch.AddSuccessor(block)
	}
	branch.SetCases(cases)
	f.join(op.Op, rest)
}

func (f *scfLowering) lowerWhile(op scf.WhileOp) {
	test, body := op.Before().Entry(), op.After().Entry()
	rest := f.inlineRegions(op.Op)
	cf.Br(&f.Builder, test, f.valuesOf(op.Operands())...)
	f.jumpFrom(body, test)

	condition := scf.ConditionOp{Op: test.Last()}
	f.Before(condition.Op)
	passed := f.valuesOf(condition.Args())
	cf.CondBr(&f.Builder, condition.Condition(), body, passed, rest)
	condition.Erase()
	op.ReplaceWith(passed...)
}

// lowerFor makes
//
//	before: br head(lower, initial...)
//	head:   cond_br counter < upper, body, rest
//	body:   ...; br head(counter + step, yielded...)
func (f *scfLowering) lowerFor(op scf.ForOp) {
	body := op.Body().Entry()
	rest := f.inlineRegions(op.Op)
	head := rest.Region().AddBlock(ir.TypesOf(body.Args())...)
	head.MoveBefore(body)
	cf.Br(&f.Builder, head, op.LowerBound()).Dest().AddArgs(f.valuesOf(op.InitArgs())...)

	f.AtEnd(head)
	cf.CondBr(&f.Builder, op.Continues(&f.Builder, head.Args()[0]), body, head.Args(), rest)

	yield := body.Last()
	f.Before(yield)
	next := arith.AddI(&f.Builder, body.Args()[0], op.Step())
	cf.Br(&f.Builder, head, next).Dest().AddArgs(f.valuesOf(yield.Operands())...)
	yield.Erase()
	op.ReplaceWith(head.Args()[1:]...)
}

// lowerRotatedFor tests the counter at the end of the body, and in front of the loop too unless that is sure to run.
func (f *scfLowering) lowerRotatedFor(op scf.ForOp) {
	body, yield := op.Body().Entry(), op.Body().Entry().Last()
	trips, _ := op.Trips()
	rest := f.inlineRegions(op.Op)
	enter := func(counter *ir.Value, carried []ir.Use) {
		branch := cf.CondBr(&f.Builder, op.Continues(&f.Builder, counter), body, []*ir.Value{counter}, rest)
		branch.Successors()[0].AddArgs(f.valuesOf(carried)...)
		if trips == 0 {
			branch.Successors()[1].AddArgs(f.values...)
		}
	}
	if trips == 0 {
		enter(op.LowerBound(), op.InitArgs())
	} else {
		cf.Br(&f.Builder, body, op.LowerBound()).Dest().AddArgs(f.valuesOf(op.InitArgs())...)
	}

	f.AtEnd(body)
	f.Loc = op.Loc()
	enter(arith.AddI(&f.Builder, body.Args()[0], op.Step()), yield.Operands())
	results := f.values
	if trips == 0 {
		for _, result := range op.Results() {
			rest.AddArg(result.Type())
		}
		results = rest.Args()
	}
	yield.Erase()
	op.ReplaceWith(results...)
}

// lowerGrid turns a parallel loop into a nest of one op for each range, and lowers that.
func (f *scfLowering) lowerGrid(op *ir.Op) {
	if !scf.IsGrid(op) {
		f.err = op.Errorf("cannot be lowered while it has tensors as outputs")
		return
	}
	f.Before(op)
	outermost := scf.ExecuteRegion(&f.Builder, ir.TypesOf(op.Results())) // The grid may have no dimensions.
	f.AtEnd(outermost.Body().AddBlock())
	_, results := scf.Unnest(&f.Builder, op)
	scf.Yield(&f.Builder, results...)
	op.ReplaceWith(outermost.Results()...)
	f.lowerExecuteRegion(outermost)
}
