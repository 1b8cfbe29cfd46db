package llvm

import (
	"github.com/ksc/ksc/dialects/cf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

// branchRules returns the rules that lower the cf dialect. A failed assertion calls puts and abort.
func branchRules() []rewrite.Rule { return cfRules(printAndAbort) }

// failure builds the calls that end the program when an assertion fails.
type failure func(c *rewrite.Converter, op cf.AssertOp)

func cfRules(fail failure) []rewrite.Rule {
	return []rewrite.Rule{
		becomes(cf.BrDef, BrDef),
		rewrite.NewRule(func(c *rewrite.Converter, op cf.CondBrOp) error { return becomeBranch(c, op.Op, CondBrDef) }).Local(),
		rewrite.NewRule(lowerSwitch),
		rewrite.NewRule(fail.lowerAssertions),
		rewrite.RuleFor(BrDef, convertEdges),
		rewrite.RuleFor(CondBrDef, convertEdges),
		rewrite.RuleFor(SwitchDef, convertEdges),
		rewrite.RuleFor(IndirectBrDef, convertEdges),
		rewrite.RuleFor(InvokeDef, convertEdges),
	}
}

// convertEdges serves a branch that is in this dialect already. Where dialects are mixed,
// a pass such as mem2reg may have given it values of any type to pass.
func convertEdges(c *rewrite.Converter, op *ir.Op) error {
	edges := op.Successors()
	for i := range edges {
		if err := c.ConvertArgs(op, edges[i].Target()); err != nil {
			return err
		}
	}
	return nil
}

func printAndAbort(c *rewrite.Converter, op cf.AssertOp) {
	callRuntime(c, "puts", nil, cString(c, op.Msg()))
	callRuntime(c, "abort", nil)
}

// Fail names a function that the driver supplies, which spares a JIT's process. It takes the report
// of a failed assertion, as a C string, and does not return.
const Fail = "ksc.fail"

func reportAssertion(c *rewrite.Converter, op cf.AssertOp) {
	callRuntime(c, Fail, nil, cString(c, op.Report()))
}

// lowerAssertions lowers the first assertion of a block and all after it. It goes backwards,
// because splitting a block takes time for each op after the split.
func (fail failure) lowerAssertions(c *rewrite.Converter, first cf.AssertOp) error {
	if parent := first.Parent(); parent.Has(ir.SingleBlock) {
		return first.Errorf("cannot be lowered inside '%s', which has room for only one block", parent.Name())
	}
	for op, end := first.Block().Last(), first.Prev(); op != end; {
		previous := op.Prev()
		if assertion, ok := ir.Is[cf.AssertOp](op); ok {
			fail.lowerAssertion(c, assertion)
		}
		op = previous
	}
	return nil
}

func (fail failure) lowerAssertion(c *rewrite.Converter, op cf.AssertOp) {
	c.Before(op.Op)
	branchToFailure(c, op.Block(), op.SplitAfter(), op.Arg(), func() { fail(c, op) })
	op.Erase()
}

// branchToFailure ends a block that was split. It goes on to the rest if a condition holds, and else to what fail builds.
func branchToFailure(c *rewrite.Converter, block, rest *ir.Block, holds *ir.Value, fail func()) {
	failed := rest.Region().AddBlock()
	if rest.Region() != c.Root().Regions()[0] {
		failed.MoveBefore(rest) // Another op may need its own terminator to come last.
	}
	c.AtEnd(block)
	CondBr(&c.Builder, holds, rest, nil, failed)
	c.AtEnd(failed)
	fail()
	Unreachable(&c.Builder)
}

// splitAfter is [ir.Op.SplitAfter] for rules, which meet ops from front to back. It cuts a
// long tail into short blocks, so that later splits do not move the same ops again and again.
func splitAfter(op *ir.Op) *ir.Block {
	const longestTail = 512
	length := 0
	for last := op.Block().Last(); last != op; last = last.Prev() {
		if length++; length > longestTail {
			rest := last.SplitAfter()
			b := ir.NewBuilder(last.Block())
			b.Loc, length = last.Loc(), 2
			Br(b, rest)
		}
	}
	return op.SplitAfter()
}

func lowerSwitch(c *rewrite.Converter, op cf.SwitchOp) error {
	// The flag has lost any sign from its type, and so must the cases.
	cases := make([]ir.Attribute, len(op.CaseDestinations()))
	for i := range cases {
		cases[i] = ir.IntegerAttrOfInt(op.Flag().Type(), op.Case(i))
	}
	op.SetCases(cases)
	return becomeBranch(c, op.Op, SwitchDef)
}

// becomeBranch lowers a branch whose one attribute keeps its name.
func becomeBranch(c *rewrite.Converter, op *ir.Op, target *ir.OpDef) error {
	name, a := op.Def().Attrs[0].Name, op.AttrAt(0)
	if err := c.Become(op, target); err != nil || a == nil {
		return err
	}
	op.SetAttr(name, a)
	return nil
}
