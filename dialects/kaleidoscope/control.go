package kaleidoscope

import (
	"slices"

	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

var controlOps = []*ir.OpDef{
	{
		Name: "scope",
		Summary: "runs its body, whose argument is its label, and if an exit names that, its handler; " +
			"with 'catches', the first value that an exit passes is an error, and so is not zero",
		Attrs:   []ir.AttrDef{ir.Flag("catches")},
		Results: ir.Many(ir.AnyType, "results"),
		Regions: []string{"body", "handler"},
		Traits:  ir.RecursiveEffects | ir.SingleBlock,
		Flows: []ir.Flow{
			{From: []ir.Port{{Region: ir.ByLabel, Skip: 1}}, To: []ir.Port{{Region: 1}}},
			{From: []ir.Port{{Region: 0}, {Region: 1}}, To: []ir.Port{{Region: ir.Outside}}},
		},
		Format: "(`catches` $catches^)? (`->` type($results)^)? $body `handler` $handler attr-dict",
	},
	{
		Name:     "exit",
		Summary:  "leaves the body of a scope for its handler, which gets the values",
		Operands: slices.Concat(ir.Values(ir.Constraint{Only: LabelType{}}, "label"), ir.Many(ir.AnyType, "values")),
		Traits:   ir.Exits,
		Format:   "$label (`(` $values^ `:` type($values) `)`)? attr-dict",
	},
	{
		Name:     "guard",
		Summary:  "goes on if a condition holds, as it nearly always does, and otherwise runs a region that ends with an exit",
		Operands: ir.Values(ir.BoolLike, "condition"),
		Regions:  []string{"failure"},
		Traits:   ir.RecursiveEffects | ir.SingleBlock,
		Format:   "$condition `else` $failure attr-dict",
	},
	{
		Name:     "yield",
		Summary:  "ends a region with some values",
		Operands: ir.Many(ir.AnyType, "results"),
		Traits:   ir.Terminator | ir.Pure,
		Parents:  []string{"kaleidoscope.scope", "kaleidoscope.guard"},
		Format:   "attr-dict ($results^ `:` type($results))?",
	},
	{
		Name:    "code",
		Summary: "is the address of a function",
		Attrs:   []ir.AttrDef{{Name: "function", Kind: ir.SymbolKind}},
		Results: ir.Values(ir.IndexLike, "address"),
		Traits:  ir.Pure,
		Format:  "$function attr-dict",
	},
	{
		Name:     "invoke",
		Summary:  "calls the function at an address",
		Operands: slices.Concat(ir.Values(ir.IndexLike, "address"), ir.Many(ir.AnyType, "arguments")),
		Results:  ir.Many(ir.AnyType, "results"),
		Format:   "$address `(` $arguments `)` attr-dict `:` functional-type($arguments, $results)",
	},
}

// TailCallsAttr names a unit attribute of a function that must be able to give up its frame at a call.
const TailCallsAttr = "kaleidoscope.tail_calls"

// Label returns the value by which exits name the scope.
func (op ScopeOp) Label() *ir.Value { return op.Body().Entry().Args()[0] }

// Verify implements [ir.Verifier].
func (op ScopeOp) Verify() error {
	if !op.Body().EndsWith(YieldDef) || !op.Handler().EndsWith(YieldDef) {
		return op.Errorf("must have two regions that end with 'kaleidoscope.yield'")
	} else if !slices.Equal(ir.TypesOf(op.Body().Entry().Args()), []ir.Type{LabelType{}}) {
		return op.Errorf("body must take only a '%s'", LabelType{})
	}
	for use := range op.Label().Uses() {
		if user := use.Op(); user.Def() != ExitDef || use != &user.Operands()[0] {
			return user.Errorf("cannot use a label, which is only for an exit to name")
		}
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op ExitOp) Verify() error {
	if label := op.Label(); label.Op() != nil || op.ExitTarget() == nil || op.ExitTarget().Def() != ScopeDef || label.Block().Region() != op.ExitTarget().Regions()[0] {
		return op.Errorf("must name the label of a 'kaleidoscope.scope'")
	}
	for left := op.Parent(); left != nil && left != op.ExitTarget(); left = left.Parent() {
		if left.Def() != GuardDef && len(left.Def().Flows) == 0 {
			return op.Errorf("cannot leave a '%s'", left.Name())
		}
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op GuardOp) Verify() error {
	if !op.Failure().EndsWith(YieldDef) || len(op.Failure().Entry().Args()) > 0 {
		return op.Errorf("must have a region with no arguments that ends with 'kaleidoscope.yield'")
	}
	if last := op.Failure().Entry().Last(); len(last.Operands()) > 0 || last.Prev() == nil || last.Prev().Def() != ExitDef {
		return op.Errorf("must exit, just before it yields nothing")
	}
	return nil
}

// VerifySymbols implements [ir.SymbolUser].
func (op CodeOp) VerifySymbols(symbols ir.SymbolTable) error {
	if _, ok := ir.Implementer[ir.Function](symbols[op.Function()]); !ok {
		return op.Errorf("'%s' is not a function", op.Function())
	}
	return nil
}

// Patterns implements [rewrite.Canonicalizer].
func (ScopeOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.NewPattern("scope-without-exit", scopeWithoutExit), rewrite.NewPattern("exit-at-end", exitAtEnd), rewrite.NewPattern("pass-error-on", passErrorOn),
	}
}

// A scope that nothing leaves early is its body.
func scopeWithoutExit(r *rewrite.Rewriter, op ScopeOp) rewrite.Result {
	if op.Label().IsUsed() {
		return rewrite.Decline("it has an exit")
	}
	op.Body().Entry().RemoveArgs(0)
	return r.Inline(op.Op, op.Body().Entry())
}

// A scope whose one exit is the last thing that it does is its body and then its handler.
func exitAtEnd(r *rewrite.Rewriter, op ScopeOp) rewrite.Result {
	body, use := op.Body().Entry(), op.Label().OnlyUse()
	if use == nil || use.Op().Next() != body.Last() {
		return rewrite.Decline("it may end in another way")
	}
	passed := ir.ValuesOf(ExitOp{use.Op()}.Values())
	r.Erase(body.Last())
	r.Erase(use.Op())
	body.RemoveArgs(0)
	body.MergeBefore(op.Op)
	return r.Inline(op.Op, op.Handler().Entry(), passed...)
}

// Patterns implements [rewrite.Canonicalizer].
func (GuardOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.NewPattern("decided-guard", decidedGuard)}
}

// A guard that is sure to hold is nothing, and one that is sure to fail is its region.
func decidedGuard(r *rewrite.Rewriter, op GuardOp) rewrite.Result {
	holds, ok := op.Condition().IntConstant()
	if !ok {
		return rewrite.Decline("the condition is not constant")
	} else if holds.IsZero() {
		return r.Inline(op.Op, op.Failure().Entry())
	}
	r.Revisit(op.Failure().Entry().Last().Prev().ExitTarget())
	return r.Erase(op.Op)
}

// Callee implements [ir.Call].
func (InvokeOp) Callee() string { return "" }

// Patterns implements [rewrite.Canonicalizer].
func (InvokeOp) Patterns() []rewrite.Pattern {
	return []rewrite.Pattern{rewrite.NewPattern("known-code", knownCode)}
}

// To invoke a known function is to call it.
func knownCode(r *rewrite.Rewriter, op InvokeOp) rewrite.Result {
	code, ok := ir.DefinedBy[CodeOp](op.Address())
	if !ok {
		return rewrite.Decline("the function is not known")
	}
	call := fn.Call(&r.Builder, ir.TypesOf(op.Results()), code.Function(), ir.ValuesOf(op.Arguments())...)
	call.SetDiscardableAttrs(op.DiscardableAttrs())
	return r.Replace(op.Op, call.Results()...)
}
