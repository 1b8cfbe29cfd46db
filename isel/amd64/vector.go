package amd64

import (
	"encoding/binary"
	"strings"
	"sync"

	"github.com/ksc/ksc/asm"
	x86 "github.com/ksc/ksc/asm/amd64"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel"
	"github.com/ksc/ksc/isel/simd"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// At V4 a function with vectors has all 32 registers, so each of its instructions must have an EVEX form.

// Vectors describes the vector unit of a level.
func Vectors(level isel.Level) simd.Machine {
	m := simd.Machine{
		Bytes:         simd.MinBytes << level,
		MaskRegisters: level >= V4,
		Has:           func(def *ir.OpDef, lane ir.Type) bool { return ruleFor(def, isel.LaneOf(lane), level) != nil },
	}
	m.IntPredicates, m.FloatPredicates = predicates(level)
	return m
}

// A vectorRule returns the last of the instructions that do an op.
type vectorRule func(u unit, op *ir.Op) asm.Inst

// A ruleTable has the rule for each op, kind of lane and level, if there is one.
type ruleTable map[*ir.OpDef]*[isel.F64 + 1][V4 + 1]vectorRule

var vectorRules = sync.OnceValue(func() ruleTable {
	r := ruleTable{}
	r.addIntegers()
	r.addLogic()
	r.addShifts()
	r.addFloats()
	r.addComparisons()
	r.addConversions()
	r.addMoves()
	r.addAccesses()
	return r
})

func ruleFor(def *ir.OpDef, lane isel.Kind, level isel.Level) vectorRule {
	if rules := vectorRules()[def]; rules != nil {
		return rules[lane][level]
	}
	return nil
}

var (
	intLanes   = []isel.Kind{isel.I8, isel.I16, isel.I32, isel.I64}
	floatLanes = []isel.Kind{isel.F32, isel.F64}
	allLanes   = []isel.Kind{isel.I8, isel.I16, isel.I32, isel.I64, isel.F32, isel.F64}
)

// add sets a rule from some level up, in place of any that was there.
func (r ruleTable) add(def *ir.OpDef, from isel.Level, rule vectorRule, lanes ...isel.Kind) {
	if r[def] == nil {
		r[def] = new([isel.F64 + 1][V4 + 1]vectorRule)
	}
	for _, lane := range lanes {
		for level := from; level <= V4; level++ {
			r[def][lane][level] = rule
		}
	}
}

// byLane has an instruction for some kinds of lane.
type byLane [isel.F64 + 1]asm.Opcode

func integers(i8, i16, i32, i64 asm.Opcode) byLane {
	return byLane{isel.I8: i8, isel.I16: i16, isel.I32: i32, isel.I64: i64}
}

func floats(f32, f64 asm.Opcode) byLane { return byLane{isel.F32: f32, isel.F64: f64} }

// bySize is for instructions that only move lanes.
func bySize(one, two, four, eight asm.Opcode) byLane {
	return byLane{isel.I8: one, isel.I16: two, isel.I32: four, isel.I64: eight, isel.F32: four, isel.F64: eight}
}

// each adds rules that are built on one instruction, at the levels that have it.
func (r ruleTable) each(def *ir.OpDef, rule func(unit, *ir.Op, asm.Opcode) asm.Inst, opcodes byLane) {
	for lane, opcode := range opcodes {
		if opcode != 0 {
			r.add(def, levelOf(opcode), func(u unit, op *ir.Op) asm.Inst { return rule(u, op, opcode) }, isel.Kind(lane))
		}
	}
}

func levelOf(opcode asm.Opcode) isel.Level {
	switch {
	case x86.NeedsEVEX(opcode):
		return V4
	case x86.NeedsVEX(opcode):
		return V3
	}
	return V2
}

func (t *target) addVectorRules() {
	rule := t.selectVector
	t.vectorRules = vectorRules()
	for def := range t.vectorRules {
		t.VectorRule(rule, def)
	}
}

func (t *target) selectVector(op *ir.Op) {
	if in := t.instructionFor(op); op.Result() == nil {
		t.Emit(in)
	} else {
		t.Define(op, in)
	}
}

// instructionFor applies the rule for an op, which need not be the current one.
func (t *target) instructionFor(op *ir.Op) asm.Inst {
	u := t.unitFor(op)
	return t.vectorRules[op.Def()][u.lane][t.Level](u, op)
}

func (t *target) unitFor(op *ir.Op) unit {
	data := dataOf(op)
	return unit{t, t.Kind(data), t.Lane(data)}
}

// dataOf returns the vector whose lanes decide the rule for an op.
func dataOf(op *ir.Op) *ir.Value {
	switch {
	case op.Result() == nil, op.Def() == simd.BlendDef:
		return op.Operand(len(op.Operands()) - 1)
	case !ir.IsA[ir.VectorType](op.Operand(0).Type()):
		return op.Result()
	}
	return op.Operand(0)
}

// A unit makes instructions for one size of register and kind of lane.
type unit struct {
	*target
	kind, lane isel.Kind
}

func (u unit) sized(k isel.Kind) unit { return unit{u.target, k, u.lane} }

func (u unit) size() int { return int(u.kind.Size()) }

func (u unit) has(opcode asm.Opcode) bool { return opcode != 0 && levelOf(opcode) <= u.Level }

// inst returns an instruction with some inputs.
func (u unit) inst(opcode asm.Opcode, inputs ...asm.Reg) asm.Inst {
	in := x86.I(opcode, u.kind.Size())
	copy(in.Regs[1:], inputs)
	return in
}

// reg emits an instruction, and returns its result.
func (u unit) reg(in asm.Inst) asm.Reg {
	if in.Op == same {
		return in.Regs[1]
	}
	return u.Fresh(u.kind, in)
}

func (u unit) do(opcode asm.Opcode, inputs ...asm.Reg) asm.Reg {
	return u.reg(u.inst(opcode, inputs...))
}

// repeated returns a constant that repeats some bytes.
func (u unit) repeated(bytes string) asm.Reg {
	return u.VectorConst(u.kind, strings.Repeat(bytes, u.size()/len(bytes)))
}

// number returns a constant with n in each lane of some kind.
func (u unit) number(lane isel.Kind, n int64) asm.Reg {
	return u.repeated(string(binary.LittleEndian.AppendUint64(nil, uint64(n))[:lane.Size()]))
}

// knownBytes is [isel.Selector.Bytes] through aliases.
func (t *target) knownBytes(v *ir.Value) (string, bool) {
	bytes, ok := t.Bytes(t.Unaliased(v))
	if !ok {
		return "", false
	}
	return bytes[:t.Kind(v).Size()], true
}

func (t *target) isZero(v *ir.Value) bool {
	bytes, ok := t.knownBytes(v)
	return ok && strings.Trim(bytes, "\x00") == ""
}

func (t *target) isOnes(v *ir.Value) bool {
	bytes, ok := t.knownBytes(v)
	return ok && isFull(bytes, t.Kind(v), simd.Lanes(v.Type()))
}

func isFull(bytes string, k isel.Kind, lanes int) bool {
	if k == isel.Mask {
		return ^binary.LittleEndian.Uint64([]byte(bytes))<<(64-lanes) == 0
	}
	return strings.Count(bytes, "\xff") == len(bytes)
}

// VectorConstant implements isel.Target.
func (t *target) VectorConstant(k isel.Kind, bytes string) asm.Inst {
	isZero, load := strings.Trim(bytes, "\x00") == "", x86.MOVAPS
	switch {
	case isZero && k == isel.Mask:
		return x86.I(x86.KZERO, 8)
	case isZero:
		return x86.I(x86.ZEROPS, 16)
	case isFull(bytes, k, 64):
		return t.ones(k)
	case k == isel.Mask:
		load = x86.KMOV
	case k > isel.V16: // A whole 16 bytes are kept, as an instruction can then read them in place.
		for i, broadcast := range [...]asm.Opcode{x86.BROADCASTSS, x86.BROADCASTSD, x86.BROADCASTF128} {
			if period := 4 << i; bytes[period:] == bytes[:len(bytes)-period] {
				load, bytes = broadcast, bytes[:period]
				break
			}
		}
	}
	return x86.I(load, k.Size()).WithMem(t.asm.Constant([]byte(bytes)))
}

func (t *target) ones(k isel.Kind) asm.Inst {
	switch {
	case k == isel.Mask:
		return x86.I(x86.KONES, 8)
	case t.Level >= V4:
		return x86.I(x86.ONESZ, k.Size()).WithImm(0xFF)
	}
	return x86.I(x86.ONES, k.Size())
}

// plain is the rule for an op that is one instruction.
func plain(u unit, op *ir.Op, opcode asm.Opcode) asm.Inst {
	if len(op.Operands()) == 1 {
		return u.withVector(u.inst(opcode), 1, op.Operand(0))
	}
	x, y := u.Operands(op, u.vectorFoldability)
	return u.withVector(u.inst(opcode, u.Reg(x)), 2, y)
}

func (r ruleTable) addFloats() {
	r.each(llvm.FAddDef, plain, floats(x86.ADDPS, x86.ADDPD))
	r.each(llvm.FSubDef, plain, floats(x86.SUBPS, x86.SUBPD))
	r.each(llvm.FMulDef, plain, floats(x86.MULPS, x86.MULPD))
	r.each(llvm.FDivDef, plain, floats(x86.DIVPS, x86.DIVPD))
	r.each(llvm.SqrtDef, plain, floats(x86.SQRTPS, x86.SQRTPD))
	r.add(llvm.FNegDef, V2, func(u unit, op *ir.Op) asm.Inst {
		return u.inst(x86.XORPS, u.Reg(op.Operand(0)), u.number(u.lane, -1<<(u.lane.Bits()-1)))
	}, floatLanes...)
	r.add(llvm.FMADef, V3, unit.fusedMultiplyAdd, floatLanes...)
	for def, mode := range map[*ir.OpDef]int64{
		llvm.RoundEvenDef: toNearest, llvm.FloorDef: downward, llvm.CeilDef: upward, llvm.FTruncDef: towardZero,
	} {
		round := func(u unit, op *ir.Op, opcode asm.Opcode) asm.Inst { return plain(u, op, opcode).WithImm(mode) }
		r.each(def, round, floats(x86.ROUNDPS, x86.ROUNDPD))
	}
}
