package legalize

import (
	"slices"
	"sync"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel/simd"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// vectorRules serves the ops that have a vector as an operand or result. One with no rule goes element by element.
var vectorRules = sync.OnceValue(func() []rule {
	var t ruleTable
	for _, def := range []*ir.OpDef{
		llvm.ConstantDef, llvm.ZeroDef, llvm.UndefDef, llvm.PoisonDef, llvm.InsertValueDef, llvm.ExtractValueDef, llvm.LoadDef, llvm.StoreDef,
		llvm.CallDef, llvm.ReturnDef, llvm.BrDef, llvm.CondBrDef, llvm.SwitchDef, llvm.FreezeDef, llvm.SSACopyDef, llvm.DbgValueDef,
	} {
		t.add(always, rulesByID()[def.ID()].expand, def)
	}
	t.add(always, func(l *legalizer, op *ir.Op, x []value) value {
		if x[0].isVector() && !linesUp(op, x) {
			return l.misfit(op)
		}
		return l.choose(x[0], x[1], x[2])
	}, llvm.SelectDef)
	t.addLanewise()
	t.addMoves()
	t.addReductions()
	t.addAccesses()
	t.addMatrices()
	return t
})

// linesUp reports whether an op gives a vector with as many elements as each among its operands has. The verifier does not always ask.
func linesUp(op *ir.Op, operands []value) bool {
	t := resultType(op)
	return isVector(t) && !slices.ContainsFunc(operands, func(x value) bool { return x.isVector() && x.count() != simd.Lanes(t) })
}

// addLanewise lists the ops whose scalar expansions are written in terms that also suit vectors.
func (t *ruleTable) addLanewise() {
	onLanes := func(leastWidth int) expansion {
		return func(l *legalizer, op *ir.Op, x []value) value {
			isOutside := func(x value) bool { return x.width() < leastWidth || x.isWide() }
			switch {
			case slices.ContainsFunc(x, isOutside) || widthOf(resultType(op)) > wordBits:
				return l.expandElements(op, x)
			case resultType(op) == x[0].t && l.has(op.Def(), x[0]) && !isUniformShift(op, x):
				return l.emit(op.Def(), x[0].t, x...)
			}
			return l.ruleFor(op).expand(l, op, x)
		}
	}
	t.add(always, onLanes(1), llvm.AddDef, llvm.SubDef, llvm.MulDef, llvm.AndDef, llvm.OrDef, llvm.XOrDef, llvm.ICmpDef,
		llvm.TruncDef, llvm.ZExtDef, llvm.SExtDef, llvm.SMinDef, llvm.SMaxDef, llvm.UMinDef, llvm.UMaxDef, llvm.SIToFPDef, llvm.UIToFPDef)
	t.add(always, onLanes(2), llvm.Intrinsics...)
	t.add(always, onLanes(2), llvm.ShlDef, llvm.LShrDef, llvm.AShrDef, llvm.SDivDef, llvm.UDivDef, llvm.SRemDef, llvm.URemDef,
		llvm.AbsDef, llvm.SCmpDef, llvm.UCmpDef, llvm.FshlDef, llvm.FshrDef,
		llvm.SAddSatDef, llvm.UAddSatDef, llvm.SSubSatDef, llvm.USubSatDef, llvm.SShlSatDef, llvm.UShlSatDef,
		llvm.SAddWithOverflowDef, llvm.UAddWithOverflowDef, llvm.SSubWithOverflowDef, llvm.USubWithOverflowDef,
		llvm.FAddDef, llvm.FSubDef, llvm.FMulDef, llvm.FDivDef, llvm.FMADef, llvm.FMulAddDef, llvm.FNegDef, llvm.FCmpDef,
		llvm.FPExtDef, llvm.FPTruncDef, llvm.FPToSIDef, llvm.FPToUIDef, llvm.RintDef, llvm.NearbyIntDef, llvm.IsFPClassDef,
		llvm.MinNumDef, llvm.MaxNumDef, llvm.MinimumDef, llvm.MaximumDef)
	t.add(always, func(l *legalizer, op *ir.Op, x []value) value {
		if l.has(op.Def(), x[0]) {
			return l.emit(op.Def(), x[0].t, x...)
		}
		return l.expandElements(op, x)
	}, llvm.CtPopDef, llvm.CtlzDef, llvm.CttzDef, llvm.BitReverseDef)
	t.add(always, func(l *legalizer, op *ir.Op, x []value) value {
		if !isPlain(x[0].t) {
			return l.expandElements(op, x)
		}
		bytes := l.reinterpret(x[0], l.vectorOf(ir.I8, bitsIn(x[0].t)/8))
		return l.reinterpret(l.shuffle(bytes.count(), func(i int) int { return i ^ (x[0].width()/8 - 1) }, bytes), x[0].t)
	}, llvm.ByteSwapDef)
	t.add(always, func(l *legalizer, op *ir.Op, x []value) value {
		if x[0].isWide() || widthOf(resultType(op)) > wordBits {
			return l.expandElements(op, x)
		}
		return l.resize(x[0], widthOf(resultType(op)), unsigned).as(resultType(op))
	}, llvm.PtrToIntDef, llvm.IntToPtrDef, llvm.AddrSpaceCastDef)
}

// isUniformShift reports whether an op shifts all its lanes by one constant, which then needs no register.
func isUniformShift(op *ir.Op, x []value) bool {
	if def := op.Def(); def != llvm.ShlDef && def != llvm.LShrDef && def != llvm.AShrDef {
		return false
	}
	_, isKnown := x[1].knownSplat()
	return isKnown
}

// expandElements applies the scalar form of an op to each element. Its result may be a struct of vectors.
func (l *legalizer) expandElements(op *ir.Op, operands []value) value {
	if op.Result() == nil || !op.Has(ir.NoMemoryEffect) || !slices.ContainsFunc(operands, value.isVector) {
		return l.unsupported(op, operands)
	}
	vectors := []ir.Type{resultType(op)}
	if record, ok := resultType(op).(llvm.StructType); ok {
		vectors = record.Fields()
	}
	count, elems := operands[slices.IndexFunc(operands, value.isVector)].count(), make([]ir.Type, len(vectors))
	for i, t := range slices.Concat(vectors, typesOf(operands)) {
		if isVector(t) && simd.Lanes(t) != count || i < len(vectors) && !isVector(t) {
			return l.misfit(op)
		} else if i < len(vectors) {
			elems[i] = ir.ElementOf(t)
		}
	}
	scalar := elems[0]
	if isAggregate(resultType(op)) {
		scalar = llvm.StructOf(false, elems...)
	}
	model := l.copyOf(op, scalar)
	defer model.Erase()
	results := l.unroll(operands, func(x []value) value { return l.expandScalar(model, x) })
	if l.err != nil {
		return value{}
	} else if !results[0].suits(scalar) {
		return l.misfit(op)
	}
	fields, at := make([]value, len(elems)), 0
	for i, elem := range elems {
		size, elements := l.countParts(elem), make([]value, count)
		for j, result := range results {
			elements[j] = value{elem, result.parts[at:][:size]}
		}
		fields[i], at = l.canonical(l.fromElements(elements)), at+size
	}
	return l.concat(resultType(op), fields...)
}

// expandScalar does what an op would to some operands.
func (l *legalizer) expandScalar(op *ir.Op, operands []value) value {
	r, parts, legal := l.ruleFor(op), make([]*ir.Value, len(operands)), isLegal(resultType(op))
	for i, x := range operands {
		parts[i], legal = x.parts[0], legal && isLegal(x.t)
	}
	switch {
	case legal && !r.isMissing(op):
		return l.whole(l.copyOf(op, resultType(op), parts...).Result())
	case r.expand == nil:
		l.refuse(op, "cannot be compiled to machine code for the type '%s'", operands[0].t)
		return value{}
	}
	return r.expand(l, op, operands)
}

func (t *ruleTable) addMoves() {
	t.add(always, func(l *legalizer, op *ir.Op, x []value) value {
		if bitsIn(x[0].t) != bitsIn(resultType(op)) {
			return l.misfit(op)
		}
		return l.reinterpret(x[0], resultType(op))
	}, llvm.BitcastDef)
	t.add(always, func(l *legalizer, _ *ir.Op, x []value) value { return l.elementAt(x[0], x[1]) }, llvm.ExtractElementDef)
	t.add(always, (*legalizer).expandInsertElement, llvm.InsertElementDef)
	t.add(always, func(l *legalizer, op *ir.Op, x []value) value {
		picks := llvm.ShuffleVectorOp{Op: op}.Mask()
		return l.shuffle(len(picks), func(i int) int {
			if picks[i] < 0 || picks[i] >= int64(2*x[0].count()) {
				return anyLane
			}
			return int(picks[i])
		}, x...)
	}, llvm.ShuffleVectorDef)
	t.add(always, func(l *legalizer, _ *ir.Op, x []value) value { return l.interleave(x[0], x[1]) }, llvm.InterleaveDef)
	t.add(always, func(l *legalizer, op *ir.Op, x []value) value {
		if x[0].count()%2 != 0 {
			return l.misfit(op)
		}
		return l.pair(l.deinterleave(x[0]))
	}, llvm.DeinterleaveDef)
	t.add(always, func(l *legalizer, op *ir.Op, x []value) value {
		first := llvm.VectorExtractOp{Op: op}.Pos()
		if uint64(first) >= uint64(x[0].count()) {
			return l.undefined(resultType(op))
		}
		return l.slice(x[0], int(first), simd.Lanes(resultType(op)))
	}, llvm.VectorExtractDef)
	t.add(always, func(l *legalizer, op *ir.Op, x []value) value {
		first := llvm.VectorInsertOp{Op: op}.Pos()
		if x[0].elem() != x[1].elem() {
			return l.misfit(op)
		} else if uint64(first) >= uint64(x[0].count()) {
			return x[0]
		}
		return l.overlay(x[0], int(first), x[1])
	}, llvm.VectorInsertDef)
	t.add(always, func(l *legalizer, op *ir.Op, _ []value) value {
		elements := make([]value, simd.Lanes(resultType(op)))
		for i := range elements {
			elements[i] = l.number(ir.ElementOf(resultType(op)), int64(i))
		}
		return l.fromElements(elements)
	}, llvm.StepVectorDef)
	t.add(always, func(l *legalizer, op *ir.Op, x []value) value {
		if !simd.IsMaskRegister(resultType(op)) || x[0].t != x[1].t {
			return l.misfit(op)
		}
		count, width := simd.Lanes(resultType(op)), max(x[0].width(), maskWidth)
		room := l.resize(l.saturated(llvm.SubDef, unsigned, x[1], x[0]), width, unsigned)
		room = l.resize(l.extreme(arith.IntULT, room, l.number(room.t, int64(count))), maskWidth, unsigned)
		return l.compare(arith.IntSLT, l.steps(l.vectorOf(room.t, count)), l.splat(room, count))
	}, llvm.ActiveLaneMaskDef)
}

func (t *ruleTable) addReductions() {
	for whole, step := range map[*ir.OpDef]*ir.OpDef{
		llvm.ReduceAddDef: llvm.AddDef, llvm.ReduceMulDef: llvm.MulDef,
		llvm.ReduceAndDef: llvm.AndDef, llvm.ReduceOrDef: llvm.OrDef, llvm.ReduceXOrDef: llvm.XOrDef,
		llvm.ReduceSMinDef: llvm.SMinDef, llvm.ReduceSMaxDef: llvm.SMaxDef, llvm.ReduceUMinDef: llvm.UMinDef, llvm.ReduceUMaxDef: llvm.UMaxDef,
		llvm.ReduceFMinDef: llvm.MinNumDef, llvm.ReduceFMaxDef: llvm.MaxNumDef,
		llvm.ReduceFMinimumDef: llvm.MinimumDef, llvm.ReduceFMaximumDef: llvm.MaximumDef,
	} {
		t.add(always, func(l *legalizer, _ *ir.Op, x []value) value { return l.reduce(whole, step, x[0]) }, whole)
	}
	for whole, step := range map[*ir.OpDef]*ir.OpDef{llvm.ReduceFAddDef: llvm.FAddDef, llvm.ReduceFMulDef: llvm.FMulDef} {
		t.add(always, func(l *legalizer, op *ir.Op, x []value) value {
			if (llvm.ReduceFAddOp{Op: op}).FastmathFlags()&llvm.Reassociate == 0 {
				return l.reduceInOrder(step, x[0], x[1])
			}
			return l.combine(step, x[0], l.reduce(nil, step, x[1]))
		}, whole)
	}
}

func (t *ruleTable) addAccesses() {
	access := func(def, own *ir.OpDef, address, mask, data int) {
		t.add(always, func(l *legalizer, op *ir.Op, x []value) value {
			a := maskedAccess{def: own, address: x[address], mask: x[mask]}
			if data < len(x) {
				a.data = x[data]
			} else {
				a.data = l.undefined(resultType(op))
			}
			if a.data.count() != a.mask.count() || a.address.isVector() && a.address.count() != a.mask.count() {
				l.refuse(op, "needs vectors of one length")
				return value{}
			}
			return l.access(a)
		}, def)
	}
	access(llvm.MaskedLoadDef, simd.MaskedLoadDef, 0, 1, 2)
	access(llvm.MaskedExpandLoadDef, simd.ExpandLoadDef, 0, 1, 2)
	access(llvm.MaskedGatherDef, simd.GatherDef, 0, 1, 2)
	access(llvm.MaskedStoreDef, simd.MaskedStoreDef, 1, 2, 0)
	access(llvm.MaskedCompressStoreDef, simd.CompressStoreDef, 1, 2, 0)
	access(llvm.MaskedScatterDef, simd.ScatterDef, 1, 2, 0)
	t.add(always, (*legalizer).expandAddresses, llvm.GEPDef)
}
