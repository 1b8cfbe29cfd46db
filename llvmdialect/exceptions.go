package llvm

import (
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
	"github.com/ksc/ksc/ir/rewrite"
)

// DefaultPersonality is C++'s. A func.func that has a landing pad and names no other gets it when it is lowered.
const DefaultPersonality = "__gxx_personality_v0"

// LastCall is the callee of an invoke that calls nothing: it goes to its second block if the last call
// before it in its block has thrown. The back end writes every invoke so, and then has only one kind of call.
const LastCall = "ksc.last_call"

const personalityName = "personality"

// Interpret implements [interp.Op]. Nothing that is interpreted can throw.
//
// An invoke must not be an [ir.Call]: the passes that look for those count on an op after each.
func (op InvokeOp) Interpret(f *interp.Frame) {
	if op.Callee() != LastCall {
		f.CallNamed(op.Op, op.Callee(), argumentsOf(op.Op, op.OpBundleSizes()))
	}
	f.Branch(op.NormalDest())
}

// hasOtherPersonality reports whether a function, lowered or not, gives its pads a meaning other than C++'s.
func hasOtherPersonality(function *ir.Op) bool {
	personality := function.Attr(personalityName)
	return personality != nil && personality != ir.SymbolAttr(DefaultPersonality)
}

// CanLeave implements the inliner's Guest. A pad moves only between functions that have the default personality.
func (LandingpadOp) CanLeave(function *ir.Op) bool { return !hasOtherPersonality(function) }

// Enter implements the inliner's Guest.
func (LandingpadOp) Enter(function *ir.Op) bool {
	if hasOtherPersonality(function) {
		return false
	}
	if function.Def() == FuncDef {
		givePersonality(function)
	}
	return true
}

func givePersonality(function *ir.Op) {
	if function.Attr(personalityName) == nil {
		function.SetAttr(personalityName, ir.SymbolAttr(DefaultPersonality))
		function.Request(DefaultPersonality, func(b *ir.Builder) { Func(b, DefaultPersonality, FuncOf(ir.I32, nil, true)) })
	}
}

func supplyPersonality(c *rewrite.Converter, _ LandingpadOp) error {
	if c.Root().Def() == FuncDef {
		givePersonality(c.Root())
	}
	return nil
}
