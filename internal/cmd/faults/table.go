package main

// A fault is one change to one file.
type fault struct{ name, file, right, wrong string }

var faults = []fault{
	{
		"fold: x + 0.0 is x", "dialects/arith/float.go",
		"isFloat(op.RHS(), math.Copysign(0, -1))", "isFloat(op.RHS(), math.Copysign(0, -1)) || isFloat(op.RHS(), 0)",
	},
	{
		"fold: extui of extsi is extsi", "dialects/arith/cast_chains.go",
		"case width(middle) < width(x), isSigned && !thenSigned:", "case width(middle) < width(x):",
	},
	{
		"fold: divui undoes a product that is only nsw", "dialects/arith/integer.go",
		"(op DivUIOp) Fold() ir.Folded { return foldQuotient(op.Op, NoUnsignedWrap",
		"(op DivUIOp) Fold() ir.Folded { return foldQuotient(op.Op, NoUnsignedWrap|NoSignedWrap",
	},
	{
		"pass: a division is hoisted from a loop that may not run", "passes/loops/hoist.go",
		"op.CanSpeculate()", "op.Has(ir.NoMemoryEffect)",
	},
	{
		"pass: CSE reuses a load after a store", "passes/scalar/cse.go",
		"case op.IsMemoryEffectFree():", "case op.IsMemoryEffectFree(), op.Has(ir.OnlyReads):",
	},
	{
		"pass: SROA takes [0, 1] for [1, 0]", "dialects/memref/slot.go",
		"position = position*size + index", "position += index",
	},
	{
		"selection: amd64 takes minsd for <=, even between zeros", "isel/amd64/condition.go",
		"tiesAreSame := isNonZero(yes) || isNonZero(no)", "tiesAreSame := true",
	},
	{
		"selection: arm64 folds a narrow right shift, stale bits and all", "isel/arm64/integer.go",
		"case def == llvm.LShrDef && k >= isel.I32:", "case def == llvm.LShrDef:",
	},
	{
		"selection: a load is folded across a store", "isel/values.go",
		"v.epoch == s.values[now].epoch", "v.epoch == s.values[now].epoch || s.InSameBlock(of)",
	},
	{
		"allocation: a slot is reused at the instruction that last reads it", "regalloc/slots.go",
		"eventAt(s.end, ends, r)", "eventAt(max(s.start, s.end-1), ends, r)",
	},
	{
		"allocation: an edge stores the wrong one of the unsaved values", "regalloc/edges.go",
		"stillDirty |= asm.Reg(v.reg).Set()", "stillDirty |= asm.Reg(b.reg).Set()",
	},
	{
		"allocation: a register that needs no move is taken for spare", "regalloc/edges.go",
		"m.final |= mv.dst.Set()\n\t\treturn", "return",
	},
	{
		"encoding: amd64 names sil without REX", "asm/amd64/encode.go",
		"&& rm >= RSP", "&& rm >= RDI",
	},
	{
		"encoding: amd64 measures a short branch from its start", "asm/amd64/encode.go",
		"distance-2 == int32(int8(distance-2))", "distance == int32(int8(distance))",
	},
	{
		"encoding: arm64 takes 32.0 for an immediate", "asm/arm64/operands.go",
		"exponent <= 4", "exponent <= 5",
	},
	{
		"encoding: arm64 moves a 33-bit constant as 32 bits", "asm/arm64/encode.go",
		"uint64(n)>>32 == 0", "uint64(n)>>33 == 0",
	},
}
