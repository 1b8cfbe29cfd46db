package llvm

import (
	"reflect"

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
	integerOp("Or", "or", arith.OrIDef, disjoint),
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
	castOp("Trunc", "trunc", arith.TruncIDef, integers, integers, narrows, wrapping),
	castOp("ZExt", "zext", arith.ExtUIDef, integers, integers, widens, nonNegative),
	castOp("SExt", "sext", arith.ExtSIDef, integers, integers, widens, plain),
	castOp("FPTrunc", "fptrunc", arith.TruncFDef, floats, floats, narrows, plain),
	castOp("FPExt", "fpext", arith.ExtFDef, floats, floats, widens, plain),
	castOp("SIToFP", "sitofp", arith.SIToFPDef, integers, floats, anyWidths, plain),
	castOp("UIToFP", "uitofp", arith.UIToFPDef, integers, floats, anyWidths, nonNegative),
	castOp("FPToSI", "fptosi", arith.FPToSIDef, floats, integers, anyWidths, plain),
	castOp("FPToUI", "fptoui", arith.FPToUIDef, floats, integers, anyWidths, plain),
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
	bitsOp("PtrToInt", "ptrtoint", "is the low bits of an address", pointers, integers, plain),
	bitsOp("IntToPtr", "inttoptr", "is an integer, widened with zeros, as an address", integers, pointers, promise{attrs: attrs(dereferenceable), after: dereferenceableFormat}),
	bitsOp("Bitcast", "bitcast", "reads the same bits as another type", nonAggregate, nonAggregate, plain),
	bitsOp("AddrSpaceCast", "addrspacecast", "is the same place in another address space", pointers, pointers, plain),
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
// library that has its name.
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
	// isBroken is for a flag that the op's source lacks.
	isBroken func(operands []ir.Attribute) bool
}

var (
	plain       = promise{}
	exact       = flagged("exact", "isExact", nil)
	nonNegative = flagged("nneg", "nonNeg", func(in []ir.Attribute) bool { return ir.BitsOf(in[0]).IsNegative() })
	disjoint    = flagged("disjoint", "isDisjoint", func(in []ir.Attribute) bool { return !ir.BitsOf(in[0]).And(ir.BitsOf(in[1])).IsZero() })
	wrapping    = promise{
		attrs: []ir.AttrDef{overflowFlags.Defaulted("overflowFlags", 0)},
		after: " (`overflow` `<` $overflowFlags^ `>`)?",
	}
)

func flagged(keyword, attr string, isBroken func([]ir.Attribute) bool) promise {
	return promise{attrs: []ir.AttrDef{ir.Flag(attr)}, before: "(`" + keyword + "` $" + attr + "^)? ", isBroken: isBroken}
}

// madeBy returns def, which now heeds the flag.
func (p promise) madeBy(def *ir.OpDef) *ir.OpDef {
	if p.isBroken != nil {
		def.BreaksPromise = func(op *ir.Op, operands []ir.Attribute) bool { return op.AttrAt(0) != nil && p.isBroken(operands) }
	}
	return def
}

// sharedTraits are those that an op takes from its source.
const sharedTraits = ir.Pure | ir.Costly | ir.Commutative | ir.SameTypes | ir.SameOperandTypes

// like starts the declaration of an op that means what source does.
func like(goName, name string, source *ir.OpDef, attrs ...ir.AttrDef) *ir.OpDef {
	return &ir.OpDef{
		Name: name, GoName: goName, Attrs: attrs,
		Summary: source.Summary, Traits: source.Traits & sharedTraits, Eval: source.Eval, BreaksPromise: source.BreaksPromise, Bitwise: source.Bitwise, Library: source.Library,
	}
}

func integerOp(goName, name string, source *ir.OpDef, p promise) twin {
	def := p.madeBy(like(goName, name, source, p.attrs...))
	def.Operands, def.Results = integerOperands[2], integerResult
	def.Format = p.before + "$lhs `,` $rhs" + p.after + " attr-dict `:` type($res)"
	return twin{def, source}
}

func floatOp(goName, name string, source *ir.OpDef) twin {
	def := like(goName, name, source, onlyFastMath...)
	def.Operands, def.Results = floatOperands[len(source.Operands)], floatResult
	def.Format = "$in attr-dict `:` type($res)"
	if len(def.Operands) == 2 {
		def.Format = "$lhs `,` $rhs attr-dict `:` type($res)"
	}
	return twin{def, source}
}

func intrinsic(goName, name string, source *ir.OpDef) twin {
	t := floatOp(goName, intrinsicPrefix+name, source)
	t.def.Format = callFormat
	return t
}

// compareOp shares the predicate attribute of source, which has the same numbering.
func compareOp(goName, name string, source *ir.OpDef, operands ir.Constraint, flags ...ir.AttrDef) twin {
	def := like(goName, name, source, append([]ir.AttrDef{source.Attrs[0]}, flags...)...)
	def.Operands = ir.Values(operands, "lhs", "rhs")
	def.Results = resultFrom("lhs", ir.BoolOfShape)
	return twin{def, source}
}

func widens(from, to int) bool  { return from < to }
func narrows(from, to int) bool { return from > to }
func anyWidths(_, _ int) bool   { return true }

// castOp evaluates only between numbers whose widths suit it, as MLIR's verifier lets others through.
func castOp(goName, name string, source *ir.OpDef, from, to ir.Constraint, suits func(from, to int) bool, p promise) twin {
	def := p.madeBy(like(goName, name, source, p.attrs...))
	def.Operands, def.Results, def.Format = ir.Values(from, "arg"), result(to), castFormat(p)
	def.Eval = func(op *ir.Op, operands []ir.Attribute) ir.Attribute {
		if t := op.ResultElement(); !ir.IsNumber(t) || !suits(ir.BitWidth(ir.ElementOf(op.Operand(0).Type())), ir.BitWidth(t)) {
			return nil
		}
		return source.Eval(op, operands)
	}
	return twin{def, source}
}

func bitsOp(goName, name, summary string, from, to ir.Constraint, p promise) *ir.OpDef {
	return &ir.OpDef{
		Name: name, GoName: goName, Summary: summary, Traits: ir.Pure,
		Operands: ir.Values(from, "arg"), Results: ir.Values(to, "res"), Attrs: p.attrs, Format: castFormat(p),
	}
}

func castFormat(p promise) string {
	return p.before + "$arg" + p.after + " attr-dict `:` type($arg) `to` type($res)"
}

func verifyExtension(op *ir.Op) error {
	switch from, to := op.Operand(0).Type(), op.Result().Type(); {
	case !sameLanes(from, to):
		return op.Errorf("input and output must be integers, or vectors of one shape")
	case ir.IntegerWidth(laneOf(to)) <= ir.IntegerWidth(laneOf(from)):
		return op.Errorf("integer width of the output type is smaller or equal to the integer width of the input type")
	}
	return nil
}

// Verify implements [ir.Verifier].
func (op ZExtOp) Verify() error { return verifyExtension(op.Op) }

// Verify implements [ir.Verifier].
func (op SExtOp) Verify() error { return verifyExtension(op.Op) }

// Verify implements [ir.Verifier].
func (op IntToPtrOp) Verify() error { return verifyDereferenceable(op.Op, op.Dereferenceable()) }

// Verify implements [ir.Verifier].
func (op BitcastOp) Verify() error {
	switch from, to := op.Arg().Type(), op.Result().Type(); {
	case pointers.Accepts(from) != pointers.Accepts(to):
		return op.Errorf("can only cast pointers from and to pointers")
	case !pointers.Accepts(from):
	case isVector(from) != isVector(to):
		return op.Errorf("cannot cast between a pointer and a vector of pointers")
	case laneOf(from) != laneOf(to):
		return op.Errorf("cannot cast pointers of different address spaces, use 'llvm.addrspacecast' instead")
	}
	return nil
}
