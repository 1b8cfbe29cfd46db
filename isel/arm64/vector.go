package arm64

import (
	"encoding/binary"
	"sync"

	"github.com/ksc/ksc/asm"
	a64 "github.com/ksc/ksc/asm/arm64"
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel"
	"github.com/ksc/ksc/isel/simd"
)

const vectorBytes = simd.MinBytes

// Vectors describes the vector unit, which is ARMv8.0's NEON at every level.
func Vectors(isel.Level) simd.Machine {
	return simd.Machine{
		Bytes: vectorBytes,
		Has: func(def *ir.OpDef, lane ir.Type) bool {
			rows := vectorRows()
			return def.ID() < len(rows) && rows[def.ID()].lanes&laneOf(lane) != 0
		},
		IntPredicates: []arith.IntPredicate{
			arith.IntEQ, arith.IntSGT, arith.IntSGE, arith.IntSLT, arith.IntSLE, arith.IntUGT, arith.IntUGE, arith.IntULT, arith.IntULE,
		},
		FloatPredicates: []arith.FloatPredicate{arith.FloatOEQ, arith.FloatOGT, arith.FloatOGE, arith.FloatOLT, arith.FloatOLE},
	}
}

// A laneSet has a bit for each type of lane.
type laneSet uint8

const (
	i8 laneSet = 1 << iota
	i16
	i32
	i64
	f32
	f64

	upTo32   = i8 | i16 | i32
	integers = upTo32 | i64
	floats   = f32 | f64
	anyLane  = integers | floats
)

func laneOf(t ir.Type) laneSet {
	for i, lane := range [...]ir.Type{ir.I8, ir.I16, ir.I32, ir.I64, ir.F32, ir.F64} {
		if t == lane {
			return 1 << i
		}
	}
	return 0
}

// A vectorRow says for which lanes an op is selected, and how. Its rule is given the opcode, and
// returns the last of its instructions, whose result is [out].
type vectorRow struct {
	def    *ir.OpDef
	lanes  laneSet
	rule   func(*target, *ir.Op, asm.Opcode) asm.Inst
	opcode asm.Opcode
}

// vectorRows is indexed by the id of a declaration.
var vectorRows = sync.OnceValue(func() (rows []vectorRow) {
	for _, group := range [][]vectorRow{integerRows(), floatRows(), comparisonRows(), conversionRows(), reductionRows(), moveRows()} {
		for _, row := range group {
			*ir.At(&rows, row.def.ID()) = row
		}
	}
	return rows
})

func (t *target) vectorRules() {
	rows := vectorRows()
	rule := func(op *ir.Op) {
		row := &rows[op.Def().ID()]
		t.Define(op, row.rule(t, op, row.opcode))
	}
	for _, row := range rows {
		if row.def != nil {
			t.VectorRule(rule, row.def)
		}
	}
}

// laneSize returns the bytes in a lane of v.
func (t *target) laneSize(v *ir.Value) uint8 { return t.Lane(v).Size() }

// vector emits an instruction on lanes of some size, and returns its result.
func (t *target) vector(opcode asm.Opcode, size uint8, x, y asm.Reg) asm.Reg {
	return t.Fresh(isel.V16, asm.I(opcode, size, out, x, y))
}

// lanewise is the rule for an op that is one instruction.
func (t *target) lanewise(op *ir.Op, opcode asm.Opcode) asm.Inst {
	in := asm.I(opcode, t.laneSize(op.Operand(0)))
	for i := range op.Operands() {
		in.Regs[1+i] = t.Reg(op.Operand(i))
	}
	return in
}

// then emits in, and returns an instruction that takes its result.
func (t *target) then(in asm.Inst, opcode asm.Opcode, size uint8) asm.Inst {
	return asm.I(opcode, size, out, t.Fresh(isel.V16, in))
}

// VectorConstant implements isel.Target.
func (t *target) VectorConstant(_ isel.Kind, bytes string) asm.Inst {
	if bits, ok := repeatedWord(bytes); ok && a64.IsVectorImmediate(bits) {
		return asm.I(a64.VMOVI, vectorBytes).WithImm(bits)
	}
	return asm.I(a64.LDRF, vectorBytes).WithMem(t.asm.Constant([]byte(bytes)))
}

// repeatedWord returns the low half of a vector, and whether the high half is the same.
func repeatedWord(bytes string) (int64, bool) {
	return int64(binary.LittleEndian.Uint64([]byte(bytes[:8]))), bytes[:8] == bytes[8:]
}

// isFilledWith reports whether v is a constant with these bits in both its halves.
func (t *target) isFilledWith(v *ir.Value, bits int64) bool {
	bytes, ok := t.Bytes(t.Unaliased(v))
	if !ok {
		return false
	}
	word, ok := repeatedWord(bytes)
	return ok && word == bits
}

// producer returns the op of some kind that gives the bits of v, with whatever lanes.
func (t *target) producer(v *ir.Value, def *ir.OpDef) (*ir.Op, bool) {
	op := t.Unaliased(v).Op()
	return op, op != nil && op.Def() == def
}

// soleUse reports whether the register of v is needed only here, and is set in this block.
func (t *target) soleUse(v *ir.Value) bool {
	source := t.Unaliased(v)
	return v.OnlyUse() != nil && source.OnlyUse() != nil && t.InSameBlock(source)
}
