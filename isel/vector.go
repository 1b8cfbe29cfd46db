package isel

import (
	"strings"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel/simd"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// VectorRule is [Selector.Rule] for the ops that package simd describes. The rules of a
// target are set by [Selector.AddVectorRules], when the first vector comes.
func (s *Selector) VectorRule(rule func(*ir.Op), defs ...*ir.OpDef) {
	for _, def := range defs {
		*ir.At(&s.vectorRules, def.ID()) = rule
	}
}

// Lane returns the kind of the lanes of a vector.
func (s *Selector) Lane(v *ir.Value) Kind { return LaneOf(v.Type()) }

// LaneOf is [Selector.Lane] for a type. A scalar is its own lane.
func LaneOf(t ir.Type) Kind { return kindOf(ir.ElementOf(t)) }

// IsUndefined reports whether any bits will do for v.
func (s *Selector) IsUndefined(v *ir.Value) bool {
	return v.Op() != nil && (v.Op().Def() == llvm.PoisonDef || v.Op().Def() == llvm.UndefDef)
}

// Unaliased returns the value whose register v is all or the low part of, by way of bitcasts and the like.
func (s *Selector) Unaliased(of *ir.Value) *ir.Value {
	if v := &s.values[of.ID()]; v.form == alias {
		return s.sources[v.bits]
	}
	return of
}

// Bytes returns a vector as memory would hold it, if it is a constant. A mask register has 8 bytes.
func (s *Selector) Bytes(of *ir.Value) (string, bool) {
	v := &s.values[of.ID()]
	if v.form != literalVector {
		return "", false
	}
	size := int(v.kind.Size())
	dense, ok := of.Constant().(ir.DenseAttr)
	switch {
	case !ok:
		return strings.Repeat("\x00", size), true
	case v.kind != Mask:
		return strings.Repeat(dense.Bytes(), size/len(dense.Bytes())), true
	}
	bits := make([]byte, size)
	for i := range dense.Len() {
		bits[i/8] |= byte(ir.BitsOf(dense.At(i)).Unsigned()) << (i % 8)
	}
	return string(bits), true
}

// VectorConst returns a register of kind k that holds some bytes.
func (s *Selector) VectorConst(k Kind, bytes string) asm.Reg {
	reg, ok := s.vectorConstants[bytes] // Each kind has a size of its own.
	if !ok {
		reg = s.Func.NewConst(k.Class(), k.Size(), s.target.VectorConstant(k, bytes))
		s.vectorConstants[bytes] = reg
	}
	return reg
}

// involvesVectors reports whether an op is one for a vector rule, given what is known of its result.
func (s *Selector) involvesVectors(op *ir.Op, result *value) bool {
	return result.kind.IsVector() || op.Def().Dialect() == simd.Dialect || len(op.Operands()) > 0 && s.Kind(op.Operand(0)).IsVector()
}

// surveyVector reports whether op is for a vector rule, or needs none.
func (s *Selector) surveyVector(op *ir.Op, v *value) bool {
	switch op.Def() {
	case llvm.ConstantDef, llvm.ZeroDef, llvm.UndefDef, llvm.PoisonDef:
		v.form = literalVector
		return true
	case llvm.BitcastDef:
		s.makeAlias(v, op.Operand(0))
		return true
	case simd.HalfDef, simd.LaneDef:
		if op.AttrAt(0).(ir.IntegerAttr).Int().IsZero() && v.kind.Class() != asm.Int {
			s.makeAlias(v, op.Operand(0))
			return true
		}
	case llvm.LoadDef, llvm.StoreDef, llvm.ExtractValueDef, llvm.CallDef:
		return false // The scalar rules take any kind.
	}
	if op.Has(ir.Terminator) {
		return false
	}
	v.isVector, v.hasEffect = true, !op.IsRemovable()
	if id := op.Def().ID(); id >= len(s.vectorRules) || s.vectorRules[id] == nil {
		s.refuse(op, "cannot be compiled to machine code")
	}
	return true
}

// meetVector prepares for a function that has vectors.
func (s *Selector) meetVector(k Kind) {
	if s.vectorConstants == nil {
		if s.vectorConstants = map[string]asm.Reg{}; s.AddVectorRules != nil {
			s.AddVectorRules()
		}
	}
	s.Frame.VectorBytes = max(s.Frame.VectorBytes, k.Size())
}
