// Package lower holds the passes that take ops to a lower dialect, short of the llvm dialect.
package lower

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/cf"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// SCFToCF turns structured control flow into blocks and branches, in source order.
var SCFToCF = passes.BodyPass("convert-scf-to-cf", "lower structured control flow to branches", (*flattener).region)

// flattener works from the outside in, and from the end of each block backwards, so
// that each op and each block moves at most once.
type flattener struct {
	ir.Builder
	values []*ir.Value
}

func (f *flattener) region(r *ir.Region) {
	for block := r.Entry(); block != nil; block = block.Next() {
		for op := block.Last(); op != nil; {
			previous := op.Prev()
			f.op(op)
			op = previous
		}
	}
}

func (f *flattener) op(op *ir.Op) {
	switch {
	case len(op.Regions()) == 0 || op.Has(ir.Isolated):
	case op.Def() == scf.IfDef:
		f.lowerIf(scf.IfOp{Op: op})
	case op.Def() == scf.WhileDef:
		f.lowerWhile(scf.WhileOp{Op: op})
	case op.Def() == scf.ForDef:
		f.lowerFor(scf.ForOp{Op: op})
	case !op.Has(ir.SingleBlock):
		for _, r := range op.Regions() {
			f.region(r)
		}
	}
}

// spread moves the blocks of op's regions out behind its own, and returns a block
// after them that holds the rest of that one.
func (f *flattener) spread(op *ir.Op) (rest *ir.Block) {
	rest = op.SplitAfter()
	for _, r := range op.Regions() {
		r.MoveBlocksBefore(rest)
	}
	f.Before(op)
	return rest
}

// valuesOf is [ir.ValuesOf] in memory that lasts until the next call.
func (f *flattener) valuesOf(uses []ir.Use) []*ir.Value {
	f.values = f.values[:0]
	for i := range uses {
		f.values = append(f.values, uses[i].Value())
	}
	return f.values
}

// jumpFrom replaces the yield that ends a block with a branch.
func (f *flattener) jumpFrom(block, target *ir.Block) {
	yield := block.Last()
	f.Before(yield)
	cf.Br(&f.Builder, target, f.valuesOf(yield.Operands())...)
	yield.Erase()
}

func replace(op *ir.Op, values []*ir.Value) {
	for i, result := range op.Results() {
		result.ReplaceUses(values[i])
	}
	op.Erase()
}

func (f *flattener) lowerIf(op scf.IfOp) {
	then, otherwise := op.ThenRegion().Entry(), op.ElseRegion().Entry()
	rest := f.spread(op.Op)
	for _, result := range op.Results() {
		rest.AddArg(result.Type())
	}
	if otherwise == nil {
		cf.CondBr(&f.Builder, op.Condition(), then, nil, rest)
	} else {
		cf.CondBr(&f.Builder, op.Condition(), then, nil, otherwise)
		f.jumpFrom(otherwise, rest)
	}
	f.jumpFrom(then, rest)
	replace(op.Op, rest.Args())
}

func (f *flattener) lowerWhile(op scf.WhileOp) {
	test, body := op.Before().Entry(), op.After().Entry()
	rest := f.spread(op.Op)
	cf.Br(&f.Builder, test, f.valuesOf(op.Operands())...)
	f.jumpFrom(body, test)

	condition := scf.ConditionOp{Op: test.Last()}
	f.Before(condition.Op)
	passed := f.valuesOf(condition.Args())
	cf.CondBr(&f.Builder, condition.Condition(), body, passed, rest)
	condition.Erase()
	replace(op.Op, passed)
}

func (f *flattener) lowerFor(op scf.ForOp) {
	body := op.Body().Entry()
	rest := f.spread(op.Op)
	head := rest.Region().AddBlock(ir.TypesOf(body.Args())...)
	head.MoveBefore(body)
	cf.Br(&f.Builder, head, op.LowerBound()).Dest().AddArgs(f.valuesOf(op.InitArgs())...)

	f.AtEnd(head)
	more := arith.CmpI(&f.Builder, arith.IntSLT, head.Args()[0], op.UpperBound())
	cf.CondBr(&f.Builder, more, body, head.Args(), rest)

	yield := body.Last()
	f.Before(yield)
	next := arith.AddI(&f.Builder, body.Args()[0], op.Step())
	cf.Br(&f.Builder, head, next).Dest().AddArgs(f.valuesOf(yield.Operands())...)
	yield.Erase()
	replace(op.Op, head.Args()[1:])
}
