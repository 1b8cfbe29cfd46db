package llvm

import (
	gomath "math"
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/ir"
)

const callFormat = "`(` operands `)` attr-dict `:` functional-type(operands, results)"

// intr declares an intrinsic with any effect. An empty format leaves it only the generic form.
func intr(goName, name, summary, format string, in, out []ir.ValueDef, attrs ...ir.AttrDef) *ir.OpDef {
	return &ir.OpDef{Name: intrinsicPrefix + name, GoName: goName, Summary: summary, Format: format, Operands: in, Results: out, Attrs: attrs}
}

func with(traits ir.Trait, def *ir.OpDef) *ir.OpDef {
	def.Traits |= traits
	return def
}

// The operands of the intrinsics that have one type throughout, by their number.
var (
	integerOperands = [...][]ir.ValueDef{1: ir.Values(integers, "in"), ir.Values(integers, "lhs", "rhs"), ir.Values(integers, "high", "low", "amount")}
	floatOperands   = [...][]ir.ValueDef{1: ir.Values(floats, "in"), ir.Values(floats, "lhs", "rhs"), ir.Values(floats, "lhs", "rhs", "addend")}

	integerResult, floatResult, anyResult = result(integers), result(floats), result(anyValue)

	onlyFastMath = attrs(fastMath)
)

// computing makes an intrinsic pure, with a meaning and some further traits.
func computing(eval ir.Eval, traits ir.Trait, def *ir.OpDef) *ir.OpDef {
	def.Eval = eval
	return with(ir.Pure|traits, def)
}

func onIntegers(count int, goName, name, summary string, eval ir.Eval) *ir.OpDef {
	return computing(eval, ir.SameTypes, intr(goName, name, summary, callFormat, integerOperands[count], integerResult))
}

func onFloats(count int, goName, name, summary string, eval ir.Eval) *ir.OpDef {
	return computing(eval, ir.SameTypes, intr(goName, name, summary, callFormat, floatOperands[count], floatResult, onlyFastMath...))
}

// poisoning declares an intrinsic on one integer, with a flag that makes one input give poison.
func poisoning(goName, name, summary, flag string, source *ir.OpDef, isThatInput func(ir.Int) bool) *ir.OpDef {
	def := intr(goName, name, summary, "", integerOperands[1], integerResult, required(flag, ir.BoolKind))
	def.BreaksPromise = func(op *ir.Op, in []ir.Attribute) bool {
		return !ir.BitsOf(op.AttrAt(0)).IsZero() && isThatInput(ir.BitsOf(in[0]))
	}
	return computing(source.Eval, ir.SameTypes, def)
}

func overflowing(goName, name, summary string) *ir.OpDef {
	return with(ir.Pure|ir.SameOperandTypes, intr(goName, name+".with.overflow", summary+", and says whether that overflowed", "", integerOperands[2], anyResult))
}

func rounding(goName, name, summary string, round func(float64) float64) *ir.OpDef {
	return computing(roundingToInteger(round), 0, intr(goName, name, summary, callFormat, floatOperands[1], anyResult))
}

func scaling(goName, name, summary string, eval ir.Eval) *ir.OpDef {
	return computing(eval, ir.Costly, intr(goName, name, summary, callFormat, operands(operand("val", floats), operand("power", integer)), anyResult, fastMath))
}

var numberIntrinsics = []*ir.OpDef{
	with(ir.Commutative, onIntegers(2, "SMin", "smin", "is the lesser of two signed integers", arith.MinSIDef.Eval)),
	with(ir.Commutative, onIntegers(2, "SMax", "smax", "is the greater of two signed integers", arith.MaxSIDef.Eval)),
	with(ir.Commutative, onIntegers(2, "UMin", "umin", "is the lesser of two unsigned integers", arith.MinUIDef.Eval)),
	with(ir.Commutative, onIntegers(2, "UMax", "umax", "is the greater of two unsigned integers", arith.MaxUIDef.Eval)),
	poisoning("Abs", "abs", "is the magnitude of an integer", "is_int_min_poison", math.AbsIDef, ir.Int.IsMinSigned),
	poisoning("Ctlz", "ctlz", "counts leading zeros", "is_zero_poison", math.CountLeadingZerosDef, ir.Int.IsZero),
	poisoning("Cttz", "cttz", "counts trailing zeros", "is_zero_poison", math.CountTrailingZerosDef, ir.Int.IsZero),
	onIntegers(1, "CtPop", "ctpop", "counts the bits that are set", math.CtPopDef.Eval),
	onIntegers(1, "ByteSwap", "bswap", "reverses the order of bytes", reversing(8)),
	onIntegers(1, "BitReverse", "bitreverse", "reverses the order of bits", reversing(1)),
	onIntegers(3, "Fshl", "fshl", "is the high half of two integers shifted left together", funnel(true)),
	onIntegers(3, "Fshr", "fshr", "is the low half of two integers shifted right together", funnel(false)),
	onIntegers(2, "SAddSat", "sadd.sat", "adds signed integers, stopping at the limits", saturating(exactSum, true)),
	onIntegers(2, "UAddSat", "uadd.sat", "adds unsigned integers, stopping at the limit", saturating(exactSum, false)),
	onIntegers(2, "SSubSat", "ssub.sat", "subtracts signed integers, stopping at the limits", saturating(exactDifference, true)),
	onIntegers(2, "USubSat", "usub.sat", "subtracts unsigned integers, stopping at zero", saturating(exactDifference, false)),
	onIntegers(2, "SShlSat", "sshl.sat", "shifts a signed integer left, stopping at the limits", saturating(exactShift, true)),
	onIntegers(2, "UShlSat", "ushl.sat", "shifts an unsigned integer left, stopping at the limit", saturating(exactShift, false)),
	overflowing("SAddWithOverflow", "sadd", "adds signed integers"),
	overflowing("UAddWithOverflow", "uadd", "adds unsigned integers"),
	overflowing("SSubWithOverflow", "ssub", "subtracts signed integers"),
	overflowing("USubWithOverflow", "usub", "subtracts unsigned integers"),
	overflowing("SMulWithOverflow", "smul", "multiplies signed integers"),
	overflowing("UMulWithOverflow", "umul", "multiplies unsigned integers"),
	computing(threeWay(ir.Int.CompareSigned), ir.SameOperandTypes, intr("SCmp", "scmp", "orders signed integers as -1, 0 or 1", callFormat, integerOperands[2], integerResult)),
	computing(threeWay(ir.Int.CompareUnsigned), ir.SameOperandTypes, intr("UCmp", "ucmp", "orders unsigned integers as -1, 0 or 1", callFormat, integerOperands[2], integerResult)),

	arith.InLibrary("fmin", onFloats(2, "MinNum", "minnum", "is the lesser of two floats, passing over a NaN", arith.MinNumFDef.Eval)),
	arith.InLibrary("fmax", onFloats(2, "MaxNum", "maxnum", "is the greater of two floats, passing over a NaN", arith.MaxNumFDef.Eval)),
	onFloats(2, "Minimum", "minimum", "is the lesser of two floats, or NaN if either is", arith.MinimumFDef.Eval),
	onFloats(2, "Maximum", "maximum", "is the greater of two floats, or NaN if either is", arith.MaximumFDef.Eval),
	arith.InLibrary("fma", onFloats(3, "FMA", "fma", "multiplies and adds with one rounding", math.FmaDef.Eval)),
	onFloats(3, "FMulAdd", "fmuladd", "multiplies and adds with one rounding or two", evalMulAdd),
	onFloats(1, "Rint", "rint", "rounds to a whole number in the present mode", math.RoundEvenDef.Eval),
	onFloats(1, "NearbyInt", "nearbyint", "rounds to a whole number in the present mode, and raises no flag", math.RoundEvenDef.Eval),
	arith.InLibrary("exp10", with(ir.Costly, onFloats(1, "Exp10", "exp10", "is a power of ten", nil))),
	scaling("PowI", "powi", "raises a float to an integer power", evalPowI),
	arith.InLibrary("ldexp", scaling("LdExp", "ldexp", "multiplies a float by a power of two", evalLdExp)),
	with(ir.Pure|ir.Costly, intr("FrExp", "frexp", "splits a float into fraction and exponent", callFormat, floatOperands[1], anyResult, fastMath)),
	with(ir.Pure|ir.Costly, intr("SinCos", "sincos", "is a struct of sine and cosine", callFormat, floatOperands[1], anyResult, fastMath)),
	rounding("LRound", "lround", "is the nearest integer, with ties away from zero", gomath.Round),
	rounding("LLRound", "llround", "is the nearest integer, with ties away from zero", gomath.Round),
	rounding("LRint", "lrint", "rounds to an integer in the present mode", gomath.RoundToEven),
	rounding("LLRint", "llrint", "rounds to an integer in the present mode", gomath.RoundToEven),
	computing(evalIsFPClass, 0, intr("IsFPClass", "is.fpclass", "tests whether a float is in one of a set of classes", "", floatOperands[1], anyResult, required("bit", ir.I32Kind))),
}

// Verify implements [ir.Verifier].
func (op SinCosOp) Verify() error {
	t := op.In().Type()
	if pair, _ := op.Result().Type().(StructType); !slices.Equal(pair.Fields(), []ir.Type{t, t}) {
		return op.Errorf("expected result type to be a struct of two '%s', but got '%s'", t, op.Result().Type())
	}
	return nil
}

var (
	copyOperands = operands(operand("dst", pointer), operand("src", pointer), operand("len", integer))
	fillOperands = operands(operand("dst", pointer), operand("val", ir.Constraint{Only: ir.I8}), operand("len", integer))

	blockAttrs       = slices.Concat(attrs(required("isVolatile", ir.BoolKind)), aliasAttrs, passingAttrs)
	inlineBlockAttrs = append(attrs(ir.AttrOf[ir.IntegerAttr]("len", "an integer")), blockAttrs...)

	onePointer = ir.Values(pointer, "ptr")
)

const pointerFormat = "$ptr attr-dict `:` type($ptr)"

var effectIntrinsics = []*ir.OpDef{
	intr("Memcpy", "memcpy", "copies bytes between places that do not overlap", "", copyOperands, nil, blockAttrs...),
	intr("Memmove", "memmove", "copies bytes between places that may overlap", "", copyOperands, nil, blockAttrs...),
	intr("Memset", "memset", "fills memory with a byte", "", fillOperands, nil, blockAttrs...),
	intr("MemcpyInline", "memcpy.inline", "copies bytes and calls no function", "", copyOperands[:2], nil, inlineBlockAttrs...),
	intr("MemsetInline", "memset.inline", "fills memory and calls no function", "", fillOperands[:2], nil, inlineBlockAttrs...),
	intr("Prefetch", "prefetch", "hints that memory will be used", "", ir.Values(pointer, "addr"), nil,
		required("rw", ir.I32Kind), required("hint", ir.I32Kind), required("cache", ir.I32Kind)),
	intr("StackSave", "stacksave", "is the stack pointer", "attr-dict `:` type($res)", nil, anyResult),
	intr("StackRestore", "stackrestore", "sets the stack pointer to a saved one", pointerFormat, onePointer, nil),
	intr("LifetimeStart", "lifetime.start", "says that stack memory comes into use", pointerFormat, onePointer, nil),
	intr("LifetimeEnd", "lifetime.end", "says that stack memory goes out of use", pointerFormat, onePointer, nil),
	intr("InvariantStart", "invariant.start", "says that memory stops changing", "$size `,` "+pointerFormat,
		onePointer, result(ir.Constraint{Only: Ptr}), required("size", ir.I64Kind)),
	intr("InvariantEnd", "invariant.end", "says that memory may change again", "$start `,` $size `,` "+pointerFormat,
		operands(operand("start", ir.Constraint{Only: Ptr}), onePointer[0]), nil, required("size", ir.I64Kind)),
	with(ir.SameTypes, intr("LaunderInvariantGroup", "launder.invariant.group", "is its address in a new invariant group", pointerFormat, onePointer, anyResult)),
	with(ir.SameTypes, intr("StripInvariantGroup", "strip.invariant.group", "is its address in no invariant group", pointerFormat, onePointer, anyResult)),
	with(ir.Pure, intr("PtrMask", "ptrmask", "clears bits of an address", "$ptr `,` $mask attr-dict `:` functional-type(operands, results)",
		operands(operand("ptr", pointers), operand("mask", integers)), resultFrom("ptr", nil))),
	with(ir.Pure, intr("ThreadLocalAddress", "threadlocal.address", "is the address of this thread's copy of a global", "", ir.Values(pointer, "global"), anyResult)),

	intr("VaStart", "vastart", "starts a list of the variadic arguments", "$arg_list attr-dict `:` type($arg_list)", ir.Values(pointer, "arg_list"), nil),
	intr("VaEnd", "vaend", "ends a list of variadic arguments", "$arg_list attr-dict `:` type($arg_list)", ir.Values(pointer, "arg_list"), nil),
	intr("VaCopy", "vacopy", "copies a list of variadic arguments", "$src_list `to` $dest_list attr-dict `:` type(operands)", ir.Values(pointer, "dest_list", "src_list"), nil),

	intr("Trap", "trap", "ends the program with a fault", "attr-dict", nil, nil),
	intr("DebugTrap", "debugtrap", "stops in the debugger", "attr-dict", nil, nil),
	intr("UBSanTrap", "ubsantrap", "ends the program with a numbered fault", "prop-dict attr-dict", nil, nil, ir.AttrOf[ir.IntegerAttr]("failureKind", "an i8")),

	with(ir.Pure|ir.SameTypes, intr("Expect", "expect", "is its first operand, which is likely to equal its second",
		"$val `,` $expected attr-dict `:` type($val)", ir.Values(integer, "val", "expected"), integerResult)),
	with(ir.Pure|ir.SameTypes, intr("ExpectWithProbability", "expect.with.probability", "is its first operand, which equals its second with a given probability",
		"$val `,` $expected `,` custom<Double>($prob) attr-dict `:` type($val)", ir.Values(integer, "val", "expected"), integerResult, ir.AttrOf[ir.FloatAttr]("prob", "an f64"))),
	with(ir.Pure|ir.SameTypes, intr("SSACopy", "ssa.copy", "is its operand", "$val attr-dict `:` type($val)", ir.Values(ir.AnyType, "val"), anyResult)),
	with(ir.Pure, intr("IsConstant", "is.constant", "is true only if its operand is known to be a constant", "", ir.Values(anyValue, "val"), result(ir.BoolLike))),
}

var doubleDirective = &ir.Directive{
	Name:  "Double",
	Parse: func(p *ir.Parser, args ir.DirectiveArgs) { args.SetAttr(0, p.AttributeOfType(ir.F64)) },
	Print: func(p *ir.Printer, args ir.DirectiveArgs) { p.AttributeWithoutType(args.Attr(0)) },
}
