package simd

import (
	"github.com/ksc/ksc/ir"
)

//go:generate go run ../../ir/opgen

var (
	register = ir.Constraint{Summary: "a vector", Accepts: ir.IsA[ir.VectorType]}

	oneInput  = ir.Values(register, "input")
	twoInputs = ir.Values(register, "lhs", "rhs")
	anyResult = ir.Values(register, "result")
	likeInput = []ir.ValueDef{{Name: "result", From: "input"}}

	address = ir.ValueDef{Name: "address"}
	offsets = ir.ValueDef{Name: "offsets", Type: register}
	mask    = ir.ValueDef{Name: "mask", Type: register}
	stored  = ir.ValueDef{Name: "value", Type: register}
)

func number(name string) []ir.AttrDef { return []ir.AttrDef{{Name: name, Kind: ir.I64Kind}} }

func pure(name, goName, summary string, operands, results []ir.ValueDef, attrs ...ir.AttrDef) *ir.OpDef {
	return &ir.OpDef{Name: name, GoName: goName, Summary: summary, Operands: operands, Results: results, Attrs: attrs, Traits: ir.Pure}
}

func shift(name, goName, summary string) *ir.OpDef {
	return pure(name, goName, summary, oneInput, likeInput, number("amount")...)
}

func read(name, summary string, operands []ir.ValueDef, attrs ...ir.AttrDef) *ir.OpDef {
	return &ir.OpDef{Name: name, Summary: summary, Operands: operands, Results: anyResult, Attrs: attrs, Traits: ir.OnlyReads}
}

func write(name, summary string, operands []ir.ValueDef, attrs ...ir.AttrDef) *ir.OpDef {
	return &ir.OpDef{Name: name, Summary: summary, Operands: operands, Attrs: attrs}
}

// Dialect holds the ops that the llvm dialect has no words for. They have no text of their own.
var Dialect = ir.Define(&ir.Dialect{Name: "simd", Ops: [][]*ir.OpDef{moves, arithmetic, conversions, accesses}})

var moves = []*ir.OpDef{
	pure("splat", "", "repeats a scalar in every lane", ir.Values(ir.AnyType, "input"), anyResult),
	pure("lane", "", "is one lane of 16 bytes", oneInput, []ir.ValueDef{{Name: "result", From: "input", Derive: ir.ElementOf}}, number("index")...),
	pure("with_lane", "", "is 16 bytes with one lane replaced", []ir.ValueDef{oneInput[0], {Name: "scalar"}}, likeInput, number("index")...),
	pure("half", "", "is half 0, the lower, or half 1 of 32 or 64 bytes, or of a mask register", oneInput, anyResult, number("index")...),
	pure("join", "", "is two registers side by side, or two mask registers of 8 lanes or more", ir.Values(register, "low", "high"), anyResult),
	pure("shuffle", "", "picks each lane from two registers of its own type, numbered in a row; -1 picks anything",
		twoInputs, []ir.ValueDef{{Name: "result", From: "lhs"}}, ir.AttrDef{Name: "picks", Kind: ir.I32ArrayKind}),
	pure("blend", "", "picks each lane from one of two registers, as a mask says",
		[]ir.ValueDef{mask, {Name: "yes", Type: register}, {Name: "no", From: "yes"}}, []ir.ValueDef{{Name: "result", From: "yes"}}),
	pure("mask_bits", "", "has a bit for each lane of a mask, from bit 0; the others are undefined", []ir.ValueDef{mask}, ir.Values(ir.Constraint{Only: ir.I64}, "result")),
	pure("mask_of", "", "is a mask register with the low bits of an i64", ir.Values(ir.Constraint{Only: ir.I64}, "bits"), anyResult),
}

var arithmetic = []*ir.OpDef{
	pure("icmp", "ICmp", "is the mask of the lanes for which an arith.IntPredicate holds", twoInputs, anyResult, number("predicate")...),
	pure("fcmp", "FCmp", "is the mask of the lanes for which an arith.FloatPredicate holds", twoInputs, anyResult, number("predicate")...),
	pure("mul_high", "", "is the upper half of the unsigned product of each pair of lanes; it is optional", twoInputs, anyResult),
	shift("shl", "Shl", "shifts left by more than 0 and less than a lane; it is optional for i8"),
	shift("lshr", "LShr", "shifts right like shl, with zeros; it is optional for i8"),
	shift("ashr", "AShr", "shifts right like shl, with the sign; it is optional"),
}

// A conversion to lanes twice as wide reads the low lanes of a register half the size of its result, or of
// 16 bytes if that is more. One to lanes half as wide sets those lanes of such a register, and leaves
// the others undefined. An f16 is its encoding, as an i16.
var conversions = []*ir.OpDef{
	pure("sext", "SExt", "doubles the width of integers, with their signs", oneInput, anyResult),
	pure("zext", "ZExt", "doubles the width of integers, with zeros", oneInput, anyResult),
	pure("pack", "", "is the low half of each lane of two registers of integers, in order, in one register of the same size", twoInputs, anyResult),
	pure("fpext", "FPExt", "turns f32 into f64, or optionally f16 into f32", oneInput, anyResult),
	pure("fptrunc", "FPTrunc", "rounds f64 to f32, or optionally f32 to f16", oneInput, anyResult),
	pure("sitofp", "SIToFP", "turns i32 into f64; it is optional", oneInput, anyResult),
	pure("fptosi", "FPToSI", "turns f64 into i32, toward zero; it is optional", oneInput, anyResult),
}

// These are all optional. They do not touch the memory of a lane that their mask leaves out, and read a zero for it.
// The address of a lane in a gather or scatter is address + offset*scale, with a scale of 1, 2, 4 or 8. Its offsets are signed,
// and as wide as the data, or else i64 for data of 32 bits. If there are then only two, they go with the first two of four lanes,
// and the mask leaves out the others.
var accesses = []*ir.OpDef{
	read("masked_load", "reads some lanes", []ir.ValueDef{address, mask}),
	write("masked_store", "writes some lanes", []ir.ValueDef{address, mask, stored}),
	read("expand_load", "reads adjacent values into some lanes", []ir.ValueDef{address, mask}),
	write("compress_store", "writes some lanes side by side", []ir.ValueDef{address, mask, stored}),
	read("gather", "reads each lane from its own address", []ir.ValueDef{address, mask, offsets}, number("scale")...),
	write("scatter", "writes each lane to its own address, the last one last", []ir.ValueDef{address, mask, offsets, stored}, number("scale")...),
}
