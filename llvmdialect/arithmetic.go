package llvm

import (
	"reflect"
	"strings"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/ir"
)

// twin is an op that means what one of another dialect does. One row both declares it,
// with the traits and evaluation of its source, and lowers the source to it.
type twin struct{ def, source *ir.OpDef }

func declarations(table []twin) []*ir.OpDef {
	defs := make([]*ir.OpDef, len(table))
	for i, t := range table {
		defs[i] = t.def
	}
	return defs
}

var arithmeticOps = []twin{
	integerOp("Add", "add", arith.AddIDef, wrapping),
	integerOp("Sub", "sub", arith.SubIDef, wrapping),
	integerOp("Mul", "mul", arith.MulIDef, wrapping),
	integerOp("SDiv", "sdiv", arith.DivSIDef, exact),
	integerOp("UDiv", "udiv", arith.DivUIDef, exact),
	integerOp("SRem", "srem", arith.RemSIDef, plain),
	integerOp("URem", "urem", arith.RemUIDef, plain),
	integerOp("And", "and", arith.AndIDef, plain),
	integerOp("Or", "or", arith.OrIDef, flagged("disjoint", "isDisjoint")),
	integerOp("XOr", "xor", arith.XOrIDef, plain),
	integerOp("Shl", "shl", arith.ShLIDef, wrapping),
	integerOp("LShr", "lshr", arith.ShRUIDef, exact),
	integerOp("AShr", "ashr", arith.ShRSIDef, exact),

	floatOp("FAdd", "fadd", arith.AddFDef),
	floatOp("FSub", "fsub", arith.SubFDef),
	floatOp("FMul", "fmul", arith.MulFDef),
	floatOp("FDiv", "fdiv", arith.DivFDef),
	floatOp("FRem", "frem", arith.RemFDef),
	floatOp("FNeg", "fneg", arith.NegFDef),

	compareOp("ICmp", "icmp", arith.CmpIDef, intsOrPointers),
	compareOp("FCmp", "fcmp", arith.CmpFDef, floats, fastMath),
}

var castOps = []twin{
	castOp("Trunc", "trunc", arith.TruncIDef, wrapping),
	castOp("ZExt", "zext", arith.ExtUIDef, nonNegative),
	castOp("SExt", "sext", arith.ExtSIDef, plain),
	castOp("FPTrunc", "fptrunc", arith.TruncFDef, plain),
	castOp("FPExt", "fpext", arith.ExtFDef, plain),
	castOp("SIToFP", "sitofp", arith.SIToFPDef, plain),
	castOp("UIToFP", "uitofp", arith.UIToFPDef, nonNegative),
	castOp("FPToSI", "fptosi", arith.FPToSIDef, plain),
	castOp("FPToUI", "fptoui", arith.FPToUIDef, plain),
}

// bitOps move bits without computing anything.
var bitOps = []*ir.OpDef{
	{
		Name:    "select",
		Summary: "chooses one of two values",
		Attrs:   []ir.AttrDef{fastMath},
		Operands: []ir.ValueDef{
			{Name: "condition", Type: booleans},
			{Name: "trueValue", Type: anyValue},
			{Name: "falseValue", From: "trueValue"},
		},
		Results: []ir.ValueDef{{Name: "res", From: "trueValue"}},
		Traits:  ir.Pure,
		Format:  "$condition `,` $trueValue `,` $falseValue attr-dict `:` type($condition) `,` type($res)",
	},
	bitsOp("PtrToInt", "ptrtoint", "is the low bits of an address", pointers, integers),
	bitsOp("IntToPtr", "inttoptr", "is an integer, widened with zeros, as an address", integers, pointers),
	bitsOp("Bitcast", "bitcast", "reads the same bits as another type", nonAggregate, nonAggregate),
	bitsOp("AddrSpaceCast", "addrspacecast", "is the same place in another address space", pointers, pointers),
	{
		Name:     "freeze",
		Summary:  "is its operand, or some one value if that is undefined or poison",
		Operands: ir.Values(anyValue, "val"),
		Results:  resultFrom("val", nil),
		Traits:   ir.Pure,
		Format:   "$val attr-dict `:` type($val)",
	},
}

// Intrinsics lists the llvm.intr ops. Each has the meaning of a function in C's math
// library, which [LibmName] names.
var Intrinsics = declarations(intrinsicOps)

var intrinsicOps = []twin{
	intrinsic("FAbs", "fabs", math.AbsFDef),
	intrinsic("Ceil", "ceil", math.CeilDef),
	intrinsic("Floor", "floor", math.FloorDef),
	intrinsic("FTrunc", "trunc", math.TruncDef),
	intrinsic("RoundEven", "roundeven", math.RoundEvenDef),
	intrinsic("Round", "round", math.RoundDef),
	intrinsic("Sqrt", "sqrt", math.SqrtDef),
	intrinsic("CopySign", "copysign", math.CopySignDef),
	intrinsic("Sin", "sin", math.SinDef),
	intrinsic("Cos", "cos", math.CosDef),
	intrinsic("Tan", "tan", math.TanDef),
	intrinsic("Asin", "asin", math.AsinDef),
	intrinsic("Acos", "acos", math.AcosDef),
	intrinsic("Atan", "atan", math.AtanDef),
	intrinsic("Atan2", "atan2", math.Atan2Def),
	intrinsic("Sinh", "sinh", math.SinhDef),
	intrinsic("Cosh", "cosh", math.CoshDef),
	intrinsic("Tanh", "tanh", math.TanhDef),
	intrinsic("Exp", "exp", math.ExpDef),
	intrinsic("Exp2", "exp2", math.Exp2Def),
	intrinsic("Log", "log", math.LogDef),
	intrinsic("Log2", "log2", math.Log2Def),
	intrinsic("Log10", "log10", math.Log10Def),
	intrinsic("Pow", "pow", math.PowFDef),
}

const intrinsicPrefix = "intr."

// LibmName returns the C function that computes an llvm.frem or one of the
// [Intrinsics] from its operands, in order, at the op's own type.
func LibmName(op *ir.Op) string {
	name := strings.TrimPrefix(op.Def().Name, intrinsicPrefix)
	if op.Def() == FRemDef {
		name = "fmod"
	}
	if op.Result().Type() == ir.F32 {
		return name + "f"
	}
	return name
}

// FastMath is a set of liberties that may be taken with a floating-point op. They are
// those of [arith.FastMath], in another order.
type FastMath uint32

// The liberties.
const (
	NoNaNs FastMath = 1 << iota
	NoInfinities
	NoSignedZeros
	AllowReciprocal
	Contract
	ApproximateFunctions
	Reassociate
)

var fastMathFlags = &ir.Enum{
	Go: reflect.TypeFor[FastMath](), Mnemonic: "llvm.fastmath", Flags: true, Separator: ", ", All: "fast",
	Cases: []string{"nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"},
}

var fastMath = fastMathFlags.Defaulted("fastmathFlags", 0)

var overflowFlags = &ir.Enum{
	Go: reflect.TypeFor[arith.Overflow](), Storage: ir.I32, Flags: true, Separator: ", ",
	Cases: []string{"nsw", "nuw"},
}

// promise is what an op may claim of its operands, with its syntax before and after them.
type promise struct {
	attrs         []ir.AttrDef
	before, after string
}

var (
	plain       = promise{}
	exact       = flagged("exact", "isExact")
	nonNegative = flagged("nneg", "nonNeg")
	wrapping    = promise{
		attrs: []ir.AttrDef{overflowFlags.Defaulted("overflowFlags", 0)},
		after: " (`overflow` `<` $overflowFlags^ `>`)?",
	}
)

func flagged(keyword, attr string) promise {
	return promise{attrs: []ir.AttrDef{ir.Flag(attr)}, before: "(`" + keyword + "` $" + attr + "^)? "}
}

// like starts the declaration of an op that means what source does.
func like(goName, name string, source *ir.OpDef, attrs ...ir.AttrDef) *ir.OpDef {
	return &ir.OpDef{
		Name: name, GoName: goName, Attrs: attrs,
		Summary: source.Summary, Traits: source.Traits, Eval: source.Eval,
		Operands: source.Operands, Results: ir.Values(source.Results[0].Type, "res"),
	}
}

func integerOp(goName, name string, source *ir.OpDef, p promise) twin {
	def := like(goName, name, source, p.attrs...)
	def.Operands, def.Results = ir.Values(ir.IntegerLike, "lhs", "rhs"), ir.Values(ir.IntegerLike, "res")
	def.Format = p.before + "$lhs `,` $rhs" + p.after + " attr-dict `:` type($res)"
	return twin{def, source}
}

func floatOp(goName, name string, source *ir.OpDef) twin {
	def := like(goName, name, source, fastMath)
	def.Format = "$operand attr-dict `:` type($res)"
	if len(def.Operands) == 2 {
		def.Format = "$lhs `,` $rhs attr-dict `:` type($res)"
	}
	return twin{def, source}
}

func intrinsic(goName, name string, source *ir.OpDef) twin {
	def := like(goName, intrinsicPrefix+name, source, fastMath)
	def.Format = "`(` $operand `)` attr-dict `:` `(` type($operand) `)` `->` type($res)"
	if len(def.Operands) == 2 {
		def.Format = "`(` $lhs `,` $rhs `)` attr-dict `:` `(` type($lhs) `,` type($rhs) `)` `->` type($res)"
	}
	return twin{def, source}
}

// compareOp shares the predicate attribute of source, which has the same numbering.
func compareOp(goName, name string, source *ir.OpDef, operands ir.Constraint, flags ...ir.AttrDef) twin {
	def := like(goName, name, source, append([]ir.AttrDef{source.Attrs[0]}, flags...)...)
	def.Operands = ir.Values(operands, "lhs", "rhs")
	return twin{def, source}
}

func castOp(goName, name string, source *ir.OpDef, p promise) twin {
	def := like(goName, name, source, p.attrs...)
	def.Operands = ir.Values(source.Operands[0].Type, "arg")
	def.Format = castFormat(p)
	return twin{def, source}
}

func bitsOp(goName, name, summary string, from, to ir.Constraint) *ir.OpDef {
	return &ir.OpDef{
		Name: name, GoName: goName, Summary: summary, Traits: ir.Pure,
		Operands: ir.Values(from, "arg"), Results: ir.Values(to, "res"), Format: castFormat(plain),
	}
}

func castFormat(p promise) string {
	return p.before + "$arg" + p.after + " attr-dict `:` type($arg) `to` type($res)"
}

// Verify implements [ir.Verifier].
func (op TruncOp) Verify() error { return arith.VerifyNarrows(op.Op) }

// Verify implements [ir.Verifier].
func (op FPTruncOp) Verify() error { return arith.VerifyNarrows(op.Op) }

// Verify implements [ir.Verifier].
func (op ZExtOp) Verify() error { return arith.VerifyWidens(op.Op) }

// Verify implements [ir.Verifier].
func (op SExtOp) Verify() error { return arith.VerifyWidens(op.Op) }

// Verify implements [ir.Verifier].
func (op FPExtOp) Verify() error { return arith.VerifyWidens(op.Op) }

// Verify implements [ir.Verifier].
func (op BitcastOp) Verify() error {
	if from, to := op.Arg().Type(), op.Result().Type(); numberWidth(from) != numberWidth(to) {
		return op.Errorf("cannot cast '%s' to '%s': both must be pointers, or numbers of one width", from, to)
	}
	return nil
}

// numberWidth returns the width in bits of an integer or float, or 0 for a pointer.
func numberWidth(t ir.Type) int {
	if float, ok := t.(ir.FloatType); ok {
		return float.Width()
	}
	return ir.IntegerWidth(t)
}
