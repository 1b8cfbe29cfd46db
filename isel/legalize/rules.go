package legalize

import (
	"math"
	"sync"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// An expansion emits legal ops that do what op does to its own operands, and returns the result.
type expansion func(l *legalizer, op *ir.Op, x []value) value

// A rule says how to expand one kind of op, and when that is needed though its types are legal.
type rule struct {
	expand expansion
	need   need
}

type need uint8

const (
	ifIllegal need = iota
	unlessCountable
	always
)

func (r *rule) isMissing(op *ir.Op) bool {
	return r.need != ifIllegal && (r.need == always || !isCountable(op.Result().Type()))
}

type ruleTable []rule

func (t *ruleTable) add(when need, expand expansion, defs ...*ir.OpDef) {
	for _, def := range defs {
		*ir.At((*[]rule)(t), def.ID()) = rule{expand, when}
	}
}

var rulesByID = sync.OnceValue(func() []rule {
	var t ruleTable
	t.addStructure()
	t.addIntegers()
	t.addIntegerIntrinsics()
	t.addFloats()
	t.addFloatIntrinsics()
	t.addHints()
	return t
})

func resultType(op *ir.Op) ir.Type { return op.Result().Type() }
func resultWidth(op *ir.Op) int    { return widthOf(resultType(op)) }

func (t *ruleTable) addStructure() {
	t.add(ifIllegal, (*legalizer).expandConstant, llvm.ConstantDef)
	t.add(ifIllegal, (*legalizer).expandInsert, llvm.InsertValueDef)
	t.add(ifIllegal, (*legalizer).expandExtract, llvm.ExtractValueDef)
	t.add(ifIllegal, (*legalizer).expandLoad, llvm.LoadDef)
	t.add(ifIllegal, (*legalizer).expandStore, llvm.StoreDef)
	t.add(ifIllegal, (*legalizer).expandExchange, llvm.CmpXchgDef)
	t.add(ifIllegal, (*legalizer).expandCall, llvm.CallDef)
	t.add(ifIllegal, (*legalizer).expandLandingpad, llvm.LandingpadDef)
	t.add(ifIllegal, (*legalizer).expandSwitch, llvm.SwitchDef)
	t.add(ifIllegal, withWords(signed), llvm.GEPDef)
	t.add(ifIllegal, withWords(unsigned), llvm.AllocaDef, llvm.IntToPtrDef, llvm.MemcpyDef, llvm.MemmoveDef, llvm.MemsetDef)
	t.add(ifIllegal, func(l *legalizer, op *ir.Op, _ []value) value { return l.zero(resultType(op)) }, llvm.ZeroDef, llvm.UndefDef)
	t.add(ifIllegal, func(l *legalizer, op *ir.Op, _ []value) value { return l.undefined(resultType(op)) }, llvm.PoisonDef)
	t.add(ifIllegal, func(l *legalizer, _ *ir.Op, x []value) value { return l.choose(x[0], x[1], x[2]) }, llvm.SelectDef)
	t.add(ifIllegal, func(l *legalizer, op *ir.Op, x []value) value { return l.bitcast(x[0], resultType(op)) }, llvm.BitcastDef)
	t.add(ifIllegal, func(l *legalizer, op *ir.Op, x []value) value {
		return l.resize(l.emit(llvm.PtrToIntDef, ir.I64, x[0]), resultWidth(op), unsigned)
	}, llvm.PtrToIntDef)
	t.add(always, func(l *legalizer, _ *ir.Op, x []value) value {
		return l.emit(llvm.IntToPtrDef, x[0].t, l.and(l.emit(llvm.PtrToIntDef, ir.I64, x[0]), l.resize(x[1], wordBits, signed)))
	}, llvm.PtrMaskDef)
	t.add(ifIllegal, func(l *legalizer, op *ir.Op, _ []value) value {
		l.branch(op, ir.ValuesOf(op.OwnOperands())...)
		return value{}
	}, llvm.BrDef, llvm.CondBrDef, llvm.IndirectBrDef)
	t.add(ifIllegal, func(l *legalizer, _ *ir.Op, x []value) value {
		l.leave(x[0])
		return value{}
	}, llvm.ReturnDef)
}

// binary returns the expansion that passes an op's kind and two operands to a method.
func binary(method func(e *emitter, def *ir.OpDef, x, y value) value) expansion {
	return func(l *legalizer, op *ir.Op, x []value) value { return method(&l.emitter, op.Def(), x[0], x[1]) }
}

// combine applies one of the ops that a reduction can repeat.
func (e *emitter) combine(def *ir.OpDef, x, y value) value {
	if e.has(def, x) || (x.t == ir.F32 || x.t == ir.F64) && e.vectors.Has(def, x.t) {
		return e.emit(def, x.t, x, y)
	}
	switch def {
	case llvm.SMinDef:
		return e.extreme(arith.IntSLT, x, y)
	case llvm.SMaxDef:
		return e.extreme(arith.IntSGT, x, y)
	case llvm.UMinDef:
		return e.extreme(arith.IntULT, x, y)
	case llvm.UMaxDef:
		return e.extreme(arith.IntUGT, x, y)
	case llvm.MinNumDef, llvm.MinimumDef:
		return e.extremeFloat(arith.FloatOLT, def == llvm.MinimumDef, x, y)
	case llvm.MaxNumDef, llvm.MaximumDef:
		return e.extremeFloat(arith.FloatOGT, def == llvm.MaximumDef, x, y)
	case llvm.FAddDef, llvm.FMulDef:
		return e.arithmetic(def, x, y)
	}
	return e.wrapping(def, x, y)
}

func (t *ruleTable) addIntegers() {
	t.add(ifIllegal, binary((*emitter).wrapping), llvm.AddDef, llvm.SubDef, llvm.MulDef, llvm.AndDef, llvm.OrDef, llvm.XOrDef)
	t.add(ifIllegal, binary((*emitter).shift), llvm.ShlDef, llvm.LShrDef, llvm.AShrDef)
	t.add(ifIllegal, binary((*emitter).divide), llvm.SDivDef, llvm.UDivDef, llvm.SRemDef, llvm.URemDef)
	t.add(ifIllegal, func(l *legalizer, op *ir.Op, x []value) value {
		return l.compare(llvm.ICmpOp{Op: op}.Predicate(), x[0], x[1])
	}, llvm.ICmpDef)
	t.add(ifIllegal, func(l *legalizer, op *ir.Op, x []value) value {
		return l.resize(x[0], resultWidth(op), op.Def() == llvm.SExtDef)
	}, llvm.TruncDef, llvm.ZExtDef, llvm.SExtDef)
}

func (t *ruleTable) addIntegerIntrinsics() {
	unary := func(def *ir.OpDef, when need, method func(*emitter, value) value) {
		t.add(when, func(l *legalizer, _ *ir.Op, x []value) value {
			return l.resize(method(&l.emitter, x[0]), x[0].width(), unsigned)
		}, def)
	}
	unary(llvm.AbsDef, always, (*emitter).abs)
	unary(llvm.BitReverseDef, always, (*emitter).reverseBits)
	unary(llvm.ByteSwapDef, unlessCountable, (*emitter).swapBytes)
	unary(llvm.CtPopDef, unlessCountable, (*emitter).ones)
	unary(llvm.CtlzDef, unlessCountable, (*emitter).leadingZeros)
	unary(llvm.CttzDef, unlessCountable, (*emitter).trailingZeros)

	t.add(always, binary((*emitter).combine), llvm.SMinDef, llvm.SMaxDef, llvm.UMinDef, llvm.UMaxDef)

	order := func(def *ir.OpDef, less arith.IntPredicate) {
		t.add(always, func(l *legalizer, op *ir.Op, x []value) value {
			oneIfLess := func(a, b value) value { return l.resize(l.compare(less, a, b), resultWidth(op), unsigned) }
			return l.sub(oneIfLess(x[1], x[0]), oneIfLess(x[0], x[1]))
		}, def)
	}
	order(llvm.SCmpDef, arith.IntSLT)
	order(llvm.UCmpDef, arith.IntULT)

	t.add(always, func(l *legalizer, _ *ir.Op, x []value) value { return l.funnel(llvm.ShlDef, x[0], x[1], x[2]) }, llvm.FshlDef)
	t.add(always, func(l *legalizer, _ *ir.Op, x []value) value { return l.funnel(llvm.LShrDef, x[0], x[1], x[2]) }, llvm.FshrDef)

	checked := func(plain, onSigned, onUnsigned *ir.OpDef) {
		t.add(always, func(l *legalizer, op *ir.Op, x []value) value {
			result, overflows := l.checked(plain, op.Def() == onSigned, x[0], x[1])
			return l.pair(result, overflows)
		}, onSigned, onUnsigned)
	}
	checked(llvm.AddDef, llvm.SAddWithOverflowDef, llvm.UAddWithOverflowDef)
	checked(llvm.SubDef, llvm.SSubWithOverflowDef, llvm.USubWithOverflowDef)
	checked(llvm.MulDef, llvm.SMulWithOverflowDef, llvm.UMulWithOverflowDef)

	saturated := func(plain, onSigned, onUnsigned *ir.OpDef) {
		t.add(always, func(l *legalizer, op *ir.Op, x []value) value {
			return l.saturated(plain, op.Def() == onSigned, x[0], x[1])
		}, onSigned, onUnsigned)
	}
	saturated(llvm.AddDef, llvm.SAddSatDef, llvm.UAddSatDef)
	saturated(llvm.SubDef, llvm.SSubSatDef, llvm.USubSatDef)
	saturated(llvm.ShlDef, llvm.SShlSatDef, llvm.UShlSatDef)
}

func (t *ruleTable) addFloats() {
	inF32 := func(l *legalizer, op *ir.Op, x []value) value { return l.arithmetic(op.Def(), x...) }
	t.add(ifIllegal, inF32, llvm.FAddDef, llvm.FSubDef, llvm.FMulDef, llvm.FDivDef, llvm.FRemDef, llvm.Exp10Def)
	t.add(ifIllegal, inF32, llvm.Intrinsics...)
	t.add(ifIllegal, func(l *legalizer, _ *ir.Op, x []value) value { return l.fused(x[0], x[1], x[2]) }, llvm.FMADef)

	// These change only the sign, even of a NaN.
	t.add(ifIllegal, func(l *legalizer, _ *ir.Op, x []value) value { return l.bitcast(l.flipSign(x[0]), x[0].t) }, llvm.FNegDef)
	t.add(ifIllegal, func(l *legalizer, _ *ir.Op, x []value) value { return l.bitcast(l.magnitude(x[0]), x[0].t) }, llvm.FAbsDef)
	t.add(ifIllegal, func(l *legalizer, _ *ir.Op, x []value) value {
		return l.bitcast(l.or(l.magnitude(x[0]), l.signBit(x[1])), x[0].t)
	}, llvm.CopySignDef)

	t.add(ifIllegal, func(l *legalizer, op *ir.Op, x []value) value {
		return l.compareFloats(llvm.FCmpOp{Op: op}.Predicate(), x[0], x[1])
	}, llvm.FCmpDef)
	t.add(ifIllegal, func(l *legalizer, op *ir.Op, x []value) value { return l.convert(x[0], resultType(op)) }, llvm.FPExtDef, llvm.FPTruncDef)
	t.add(ifIllegal, func(l *legalizer, op *ir.Op, x []value) value {
		return l.toFloat(x[0], resultType(op), op.Def() == llvm.SIToFPDef)
	}, llvm.SIToFPDef, llvm.UIToFPDef)
	t.add(ifIllegal, func(l *legalizer, op *ir.Op, x []value) value {
		return l.toInteger(x[0], resultType(op), op.Def() == llvm.FPToSIDef)
	}, llvm.FPToSIDef, llvm.FPToUIDef)
}

func (t *ruleTable) addFloatIntrinsics() {
	t.add(always, (*legalizer).expandExtreme, llvm.MinNumDef, llvm.MinimumDef, llvm.MaxNumDef, llvm.MaximumDef)

	t.add(always, func(l *legalizer, _ *ir.Op, x []value) value {
		if wide := l.promoted(x[0]); !l.vectors.Has(llvm.RoundDef, wide.elem()) {
			return l.convert(l.roundAway(wide), x[0].t)
		}
		return l.arithmetic(llvm.RoundDef, x[0])
	}, llvm.RoundDef)
	// The rounding mode is always the default.
	t.add(always, func(l *legalizer, _ *ir.Op, x []value) value { return l.arithmetic(llvm.RoundEvenDef, x[0]) }, llvm.RintDef, llvm.NearbyIntDef)
	toInteger := func(rounding *ir.OpDef, defs ...*ir.OpDef) {
		t.add(always, func(l *legalizer, op *ir.Op, x []value) value {
			if !ir.IsA[ir.IntegerType](resultType(op)) {
				return l.misfit(op)
			}
			return l.toInteger(l.arithmetic(rounding, l.promoted(x[0])), resultType(op), signed)
		}, defs...)
	}
	toInteger(llvm.RoundDef, llvm.LRoundDef, llvm.LLRoundDef)
	toInteger(llvm.RoundEvenDef, llvm.LRintDef, llvm.LLRintDef)

	t.add(always, func(l *legalizer, _ *ir.Op, x []value) value {
		return l.arithmetic(llvm.FAddDef, l.arithmetic(llvm.FMulDef, x[0], x[1]), x[2])
	}, llvm.FMulAddDef)
	t.add(always, func(l *legalizer, _ *ir.Op, x []value) value {
		return l.pair(l.arithmetic(llvm.SinDef, x[0]), l.arithmetic(llvm.CosDef, x[0]))
	}, llvm.SinCosDef)
	t.add(always, func(l *legalizer, op *ir.Op, x []value) value {
		return l.isInClasses(x[0], op.Attr("bit").(ir.IntegerAttr).Int().Unsigned())
	}, llvm.IsFPClassDef)
	t.add(always, func(l *legalizer, _ *ir.Op, x []value) value {
		return l.convert(l.callHelper("powi", (*emitter).definePower, l.promoted(x[0]), l.resize(x[1], wordBits, signed)), x[0].t)
	}, llvm.PowIDef)
	t.add(always, func(l *legalizer, _ *ir.Op, x []value) value {
		n := x[1] // C takes an int.
		if n.width() > 32 {
			n = l.extreme(arith.IntSGT, l.extreme(arith.IntSLT, n, l.number(n.t, math.MaxInt32)), l.number(n.t, math.MinInt32))
		}
		wide := l.promoted(x[0])
		return l.convert(l.emit(llvm.LdExpDef, wide.t, wide, l.resize(n, 32, signed)), x[0].t)
	}, llvm.LdExpDef)
	t.add(always, func(l *legalizer, op *ir.Op, x []value) value {
		power, err := llvm.MemberType(resultType(op), []int64{1})
		if err != nil || !ir.IsA[ir.IntegerType](power) || resultType(op) != llvm.StructOf(false, x[0].t, power) {
			return l.misfit(op)
		}
		fraction, exponent := l.decompose(l.convert(x[0], ir.F64))
		return l.pair(l.convert(fraction, x[0].t), l.resize(exponent, ir.BitWidth(power), signed))
	}, llvm.FrExpDef)
}

// addHints drops what only an optimiser reads.
func (t *ruleTable) addHints() {
	t.add(always, func(*legalizer, *ir.Op, []value) value { return value{} },
		llvm.AssumeDef, llvm.PrefetchDef, llvm.LifetimeStartDef, llvm.LifetimeEndDef, llvm.InvariantEndDef,
		llvm.DbgDeclareDef, llvm.DbgValueDef, llvm.DbgLabelDef)
	t.add(always, func(l *legalizer, _ *ir.Op, x []value) value { return l.concat(x[0].t, x[0]) },
		llvm.ExpectDef, llvm.ExpectWithProbabilityDef, llvm.SSACopyDef, llvm.LaunderInvariantGroupDef, llvm.StripInvariantGroupDef)
	t.add(always, func(l *legalizer, _ *ir.Op, x []value) value { return l.freeze(x[0]) }, llvm.FreezeDef)
	t.add(always, func(l *legalizer, op *ir.Op, _ []value) value { return l.zero(resultType(op)) }, llvm.InvariantStartDef)
	t.add(always, func(l *legalizer, op *ir.Op, _ []value) value {
		return l.whole(llvm.Constant(&l.b, ir.BoolAttrOf(op.Operand(0).Constant() != nil)))
	}, llvm.IsConstantDef)
}

// expandSwitch widens a narrow selector, and replaces a wide one by the number of its case.
func (l *legalizer) expandSwitch(op *ir.Op, x []value) value {
	old, selector := llvm.SwitchOp{Op: op}, l.filled(x[0], unsigned)
	cases := make([]ir.Attribute, len(old.CaseDestinations()))
	if len(selector.parts) == 1 {
		for i := range cases {
			cases[i] = ir.IntegerAttrOfInt(selector.t, old.Case(i).ResizeUnsigned(selector.width()))
		}
	} else {
		number := l.number(ir.I32, -1)
		for i := len(cases) - 1; i >= 0; i-- {
			matches := l.compare(arith.IntEQ, selector, l.exact(old.Case(i).ResizeUnsigned(selector.width())))
			number, cases[i] = l.choose(matches, l.number(ir.I32, int64(i)), number), ir.IntegerAttrOf(ir.I32, int64(i))
		}
		selector = number
	}
	if twin := (llvm.SwitchOp{Op: l.branch(op, selector.only())}); len(cases) > 0 {
		twin.SetCaseValues(ir.DenseOf(ir.VectorOf(selector.t, int64(len(cases))), cases...))
	}
	return value{}
}
