package amd64

import (
	"github.com/ksc/ksc/asm"
	x86 "github.com/ksc/ksc/asm/amd64"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel"
	"github.com/ksc/ksc/isel/simd"
)

func (r ruleTable) addMoves() {
	r.add(simd.SplatDef, V2, unit.splat, allLanes...)
	r.add(simd.LaneDef, V2, unit.integerLane, intLanes...)
	r.add(simd.LaneDef, V2, unit.floatLane, floatLanes...)
	r.add(simd.WithLaneDef, V2, unit.withLane, allLanes...)
	r.add(simd.HalfDef, V3, unit.half, allLanes...)
	r.add(simd.JoinDef, V3, unit.join, allLanes...)
	r.add(simd.ShuffleDef, V2, unit.selectShuffle, allLanes...)
}

// locate returns the value in whose register v is found, and how many bytes up.
func (t *target) locate(v *ir.Value) (whole *ir.Value, offset int) {
	for {
		v = t.Unaliased(v)
		if op := v.Op(); op == nil || op.Def() != simd.LaneDef && op.Def() != simd.HalfDef || !t.InSameBlock(v) {
			return v, offset
		}
		offset += int(simd.LaneOp{Op: v.Op()}.Index()) * int(t.Kind(v).Size())
		v = v.Op().Operand(0)
	}
}

// broadcast returns the instruction that repeats the first lane of a register or of memory, if there is one.
func (u unit) broadcast(size int) (asm.Opcode, bool) {
	opcode := [...]asm.Opcode{1: x86.PBROADCASTB, 2: x86.PBROADCASTW, 4: x86.BROADCASTSS, 8: x86.BROADCASTSD}[size]
	if size == 8 && u.kind == isel.V16 {
		opcode = x86.MOVDDUP
	}
	return opcode, u.has(opcode)
}

func (u unit) splat(op *ir.Op) asm.Inst {
	scalar, size := op.Operand(0), int(u.lane.Size())
	if opcode, ok := u.broadcast(size); ok {
		if address, ok := u.loadedFrom(scalar, u.lane.Size()); ok {
			return u.inst(opcode).WithMem(u.address(address))
		}
	}
	var x asm.Reg
	whole, offset := u.locate(scalar)
	switch {
	case u.Kind(whole).Class() == asm.Vector:
		for x = u.Reg(whole); offset >= u.size(); {
			u.kind++
		}
	case u.Level >= V4:
		return u.inst(integers(x86.PBROADCASTBR, x86.PBROADCASTWR, x86.PBROADCASTDR, x86.PBROADCASTQR)[u.lane], u.Reg(scalar))
	default:
		x = u.sized(isel.V16).reg(u.firstLane(scalar))
	}
	return u.shuffle(picksOf(u.size(), func(i int) int { return offset + i%size }), x, x)
}

// firstLane returns an instruction that puts a scalar in the first lane, and anything in the others.
func (u unit) firstLane(scalar *ir.Value) asm.Inst {
	if address, ok := u.loadedFrom(scalar, u.lane.Size()); ok && u.lane >= isel.I32 {
		return x86.I(x86.MOVS, u.lane.Size()).WithMem(u.address(address))
	} else if u.lane.IsFloat() {
		return u.inst(same, u.Reg(scalar))
	}
	return x86.I(x86.MOVDTOX, u.lane.Width(), out, u.Reg(scalar))
}

func (u unit) integerLane(op *ir.Op) asm.Inst {
	x, index := u.Reg(op.Operand(0)), simd.LaneOp{Op: op}.Index()
	if index == 0 {
		return x86.I(x86.MOVDTOR, u.lane.Width(), out, x)
	}
	return x86.I(integers(x86.PEXTRB, x86.PEXTRW, x86.PEXTRD, x86.PEXTRD)[u.lane], u.lane.Size(), out, x).WithImm(index)
}

func (u unit) floatLane(op *ir.Op) asm.Inst {
	x, size := u.Reg(op.Operand(0)), int(u.lane.Size())
	return u.shuffle(picksOf(u.size()/size, func(int) int { return int(simd.LaneOp{Op: op}.Index()) }).bytes(size), x, x)
}

func (u unit) withLane(op *ir.Op) asm.Inst {
	x, scalar, index := op.Operand(0), op.Operand(1), simd.WithLaneOp{Op: op}.Index()
	if index == 0 && u.IsUndefined(u.Unaliased(x)) {
		return u.firstLane(scalar)
	}
	size := u.lane.Size()
	in := x86.I(bySize(x86.PINSRB, x86.PINSRW, x86.PINSRD, x86.PINSRD)[u.lane], size, out, u.Reg(x)).WithImm(index)
	address, isLoaded := u.loadedFrom(scalar, size)
	switch {
	case u.lane == isel.F32:
		in.Op, in.Imm = x86.INSERTPS, index<<4
	case u.lane == isel.F64 && !isLoaded:
		p := picks{0, 1}
		p[index] = len(p)
		return u.shuffle(p.bytes(int(size)), u.Reg(x), u.Reg(scalar))
	}
	if isLoaded {
		return in.WithMem(u.address(address))
	}
	in.Regs[2] = u.Reg(scalar)
	return in
}

func (u unit) half(op *ir.Op) asm.Inst {
	whole, offset := u.locate(op.Result())
	return u.extraction(whole, offset, u.Kind(op.Result()), x86.EXTRACTF128, x86.EXTRACTF32X8, out)
}

// extraction returns the instruction that takes a register of kind k from some bytes up in another.
func (t *target) extraction(whole *ir.Value, offset int, k isel.Kind, of16, of32 asm.Opcode, result ...asm.Reg) asm.Inst {
	in := x86.I(of16, t.Kind(whole).Size(), append(result, t.Reg(whole))...).WithImm(int64(offset / int(k.Size())))
	if k == isel.V32 {
		in.Op = of32
	}
	return in
}

func (u unit) join(op *ir.Op) asm.Inst {
	low, high := u.Reg(op.Operand(0)), op.Operand(1)
	if u = u.sized(u.Kind(op.Result())); u.IsUndefined(u.Unaliased(high)) {
		return u.inst(same, low)
	}
	if quarters, ok := u.Absorbed(high, simd.JoinDef); ok && u.vectorFoldability(quarters.Operand(0)) > 1 { // From memory, an insertion is only a blend.
		low = u.reg(u.withVector(u.inst(x86.INSERTF128, low).WithImm(2), 2, quarters.Operand(0)))
		return u.withVector(u.inst(x86.INSERTF128, low).WithImm(3), 2, quarters.Operand(1))
	}
	return u.withVector(u.upperHalfFrom(low, asm.NoReg), 2, high)
}

// upperHalfFrom returns the instruction that gives the lower half of x and then that of y.
func (u unit) upperHalfFrom(x, y asm.Reg) asm.Inst {
	if u.kind == isel.V64 {
		return u.inst(x86.INSERTF32X8, x, y).WithImm(1)
	}
	return u.inst(x86.INSERTF128, x, y).WithImm(1)
}

// storePart stores v straight from the vector that it is a lane or a half of, and reports whether it could.
func (t *target) storePart(v *ir.Value, to asm.Mem) bool {
	k := t.Kind(v)
	if !t.CanFold(v) || t.Unaliased(v) != v {
		return false
	}
	lane, isLane := ir.DefinedBy[simd.LaneOp](v)
	switch {
	case v.Op().Def() == simd.HalfDef:
		whole, offset := t.locate(v)
		t.Emit(t.extraction(whole, offset, k, x86.STOREF128, x86.STOREF32X8).WithMem(to))
	case !isLane:
		return false
	case lane.Index() == 0 && k >= isel.I32:
		t.Emit(x86.I(x86.STORES, k.Size(), t.Reg(lane.Input())).WithMem(to))
	default:
		opcode := bySize(x86.STORELANEB, x86.STORELANEW, x86.STORELANED, x86.STORELANED)[k]
		t.Emit(x86.I(opcode, k.Size(), t.Reg(lane.Input())).WithMem(to).WithImm(lane.Index()))
	}
	return true
}
