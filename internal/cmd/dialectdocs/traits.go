package main

import "github.com/ksc/ksc/ir"

// traits lists a set of traits before its members, so that it stands for them.
var traits = []struct {
	bits          ir.Trait
	name, meaning string
}{
	{ir.Pure, "Pure", "NoMemoryEffect and Speculatable: it may be removed, repeated or moved"},
	{ir.NoMemoryEffect, "NoMemoryEffect", "It only computes its results, though it may fault"},
	{ir.Speculatable, "Speculatable", "It cannot fault"},
	{ir.OnlyReads, "OnlyReads", "Its one effect is to read memory"},
	{ir.OnlyTouchesOperands, "OnlyTouchesOperands", "Its only effects are on the memrefs that it is given, so on tensors it has none"},
	{ir.OnlyAllocates, "OnlyAllocates", "Its one effect is to make the memory that it returns"},
	{ir.StackAllocates, "StackAllocates", "That memory is on the stack"},
	{ir.RecursiveEffects, "RecursiveEffects", "It has the effects of the ops inside it"},
	{ir.Costly, "Costly", "It is too slow to be worth speculating"},
	{ir.Divides, "Divides", "With a constant divisor other than 0 and -1, it is neither costly nor able to fault"},
	{ir.Commutative, "Commutative", "Its two operands may be swapped"},
	{ir.ConstantLike, "ConstantLike", "Its result is the value of its first attribute"},
	{ir.SameTypes, "SameTypes", "Its operands and results have one type"},
	{ir.SameOperandTypes, "SameOperandTypes", "Its operands have one type"},
	{ir.SameShapes, "SameShapes", "Its operands and results are all scalars, or have one shape"},
	{ir.Elementwise, "Elementwise", "It applies to each element of vectors or tensors"},
	{ir.Terminator, "Terminator", "It ends a block"},
	{ir.Returns, "Returns", "It leaves its function"},
	{ir.Jump, "Jump", "It only goes to its one successor"},
	{ir.Exits, "Exits", "It passes control to the op that gave it its label"},
	{ir.Loop, "Loop", "It runs its regions any number of times"},
	{ir.Isolated, "Isolated", "Its region uses no value from outside"},
	{ir.SingleBlock, "SingleBlock", "Each of its regions has at most one block"},
	{ir.NoTerminator, "NoTerminator", "Its blocks need no terminator"},
	{ir.GraphRegions, "GraphRegions", "An op inside it may use a value that is defined later"},
	{ir.VariadicRegions, "VariadicRegions", "Its last region stands for any number"},
	{ir.WrapsOp, "WrapsOp", "It changes the meaning of the op inside it, which passes then leave alone"},
	{ir.NoDuplicate, "NoDuplicate", "Others name it by way of its function, so it cannot be copied"},
	{ir.StartsBlock, "StartsBlock", "It is the first of its block, and no block may be put on an edge to there"},
	{ir.Symbol, "Symbol", "It is known by its `sym_name`"},
	{ir.HoldsSymbols, "HoldsSymbols", "It is the scope of the symbols directly inside it"},
	{ir.AffineScope, "AffineScope", "A value defined directly in it is a symbol to affine ops"},
	{ir.NeedsAffineScope, "NeedsAffineScope", "Its operands must be dimensions or symbols of the nearest AffineScope"},
	{ir.AutomaticAllocationScope, "AutomaticAllocationScope", "Stack memory made inside it is freed when control leaves it"},
}

func traitNames(set ir.Trait) (names []string, unnamed ir.Trait) {
	for _, t := range traits {
		if set&t.bits == t.bits {
			names, set = append(names, t.name), set&^t.bits
		}
	}
	return names, set
}
