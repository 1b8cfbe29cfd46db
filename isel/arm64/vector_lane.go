package arm64

import (
	"github.com/ksc/ksc/asm"
	a64 "github.com/ksc/ksc/asm/arm64"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel/simd"
)

func moveRows() []vectorRow {
	return []vectorRow{
		{simd.SplatDef, anyLane, (*target).splat, 0},
		{simd.LaneDef, anyLane, (*target).extractLane, 0},
		{simd.WithLaneDef, anyLane, (*target).insertLane, 0},
		{simd.ShuffleDef, anyLane, (*target).shuffle, 0},
	}
}

// A lane is where a scalar is, in the vector register of some value.
type lane struct {
	of    *ir.Value
	index int64
}

// asLane finds the scalar v in a vector register, unless it is only in an integer one.
func (t *target) asLane(v *ir.Value) (lane, bool) {
	if op, ok := ir.DefinedBy[simd.LaneOp](v); ok {
		return lane{op.Input(), op.Index()}, true
	}
	return lane{of: v}, t.Kind(v).IsFloat()
}

// repeated returns the lane that v has in all of its own.
func (t *target) repeated(v *ir.Value) (lane, bool) {
	if op, ok := ir.DefinedBy[simd.SplatOp](v); ok {
		return t.asLane(op.Input())
	}
	if op, ok := ir.DefinedBy[simd.ShuffleOp](v); ok {
		p := picksOf(op)
		if from := p.first(); from != anything && p.mismatches(permutation{a64.DUP, from}, 0, 1) == 0 {
			return lane{op.Operand(from / p.count), int64(from % p.count)}, true
		}
	}
	return lane{}, false
}

func (t *target) splat(op *ir.Op, _ asm.Opcode) asm.Inst {
	return t.splatOf(op.Operand(0), t.laneSize(op.Result()))
}

func (t *target) splatOf(x *ir.Value, size uint8) asm.Inst {
	if pointer, ok := t.FoldableLoad(x); ok {
		return asm.I(a64.LD1R, size, out, t.Reg(pointer))
	}
	if l, ok := t.asLane(x); ok {
		return asm.I(a64.DUP, size, out, t.Reg(l.of)).WithImm(l.index)
	}
	return asm.I(a64.DUPR, size, out, t.Reg(x))
}

func (t *target) extractLane(op *ir.Op, _ asm.Opcode) asm.Inst {
	opcode := a64.UMOV
	if t.Kind(op.Result()).IsFloat() {
		opcode = a64.DUP
	}
	return t.lanewise(op, opcode).WithImm(simd.LaneOp{Op: op}.Index())
}

func (t *target) extendLane(l lane, signed bool) asm.Inst {
	opcode := a64.UMOV
	if signed {
		opcode = a64.SMOV
	}
	return asm.I(opcode, t.laneSize(l.of), out, t.Reg(l.of)).WithImm(l.index)
}

func (t *target) insertLane(op *ir.Op, _ asm.Opcode) asm.Inst {
	vector, x, index := op.Operand(0), op.Operand(1), simd.WithLaneOp{Op: op}.Index()
	size, isAlone := t.laneSize(vector), t.IsUndefined(t.Unaliased(vector))
	// What writes a scalar to a vector register clears the rest of it.
	mayClear := index == 0 && (isAlone || t.isFilledWith(vector, 0))
	pointer, isLoaded := t.FoldableLoad(x)
	l, isLane := t.asLane(x)
	switch {
	case isLoaded && mayClear:
		return t.withAddress(asm.I(a64.LDRF, size), pointer)
	case mayClear && !isLane && (isAlone || size >= 4):
		return asm.I(a64.FMOVTOV, max(size, 4), out, t.Reg(x))
	case isAlone && isLane && l.index == index:
		return asm.I(same, size, out, t.Reg(l.of))
	case isAlone:
		return t.splatOf(x, size)
	case isLoaded:
		return asm.I(a64.LD1, size, out, t.Reg(vector), t.Reg(pointer)).WithImm(index)
	case isLane:
		return asm.I(a64.INS, size, out, t.Reg(vector), t.Reg(l.of)).WithImm(a64.LaneMove(index, l.index))
	}
	return asm.I(a64.INSR, size, out, t.Reg(vector), t.regOrZero(x)).WithImm(index)
}

// storeLane selects the store of v straight from a vector, if it is a lane of one.
func (t *target) storeLane(v, pointer *ir.Value, isVolatile bool) bool {
	op, ok := ir.DefinedBy[simd.LaneOp](v)
	switch k := t.Kind(v); {
	case !ok || !t.InSameBlock(v):
		return false
	case op.Index() == 0:
		t.emitAccess(asm.I(a64.STRF, k.Size(), t.Reg(op.Input())), pointer, isVolatile)
	default:
		t.Emit(asm.I(a64.ST1, k.Size(), t.Reg(op.Input()), t.Reg(pointer)).WithImm(op.Index()))
	}
	return true
}
