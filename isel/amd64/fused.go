package amd64

import (
	"github.com/ksc/ksc/asm"
	x86 "github.com/ksc/ksc/asm/amd64"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// A fusion is the two instructions for one choice of signs: they overwrite a factor, and the addend.
type fusion struct{ ontoFactor, ontoAddend asm.Opcode }

// These are for x*y + z, for z - x*y and for x*y - z.
var (
	fusedScalars = [...]fusion{{x86.FMADD213S, x86.FMADD231S}, {x86.FNMADD213S, x86.FNMADD231S}, {x86.FMSUB213S, x86.FMSUB231S}}
	fusedSingles = [...]fusion{{x86.FMADD213PS, x86.FMADD231PS}, {x86.FNMADD213PS, x86.FNMADD231PS}, {x86.FMSUB213PS, x86.FMSUB231PS}}
	fusedDoubles = [...]fusion{{x86.FMADD213PD, x86.FMADD231PD}, {x86.FNMADD213PD, x86.FNMADD231PD}, {x86.FMSUB213PD, x86.FMSUB231PD}}
)

// fusedMultiplyAdd serves scalars too. It overwrites the addend, as suits a running sum, unless that lives on and a factor does not.
func (u unit) fusedMultiplyAdd(op *ir.Op) asm.Inst {
	terms, signs := [...]*ir.Value{op.Operand(0), op.Operand(1), op.Operand(2)}, 0
	for i, term := range terms {
		if neg, ok := ir.DefinedBy[llvm.FNegOp](term); ok && signs == 0 && u.InSameBlock(term) {
			terms[i], signs = neg.Operand(0), 1+i/2
		}
	}
	opcodes, foldability := fusedScalars[signs], u.foldability
	if u.kind.IsVector() {
		if opcodes, foldability = fusedDoubles[signs], u.vectorFoldability; u.lane == isel.F32 {
			opcodes = fusedSingles[signs]
		}
	}
	build := func(opcode asm.Opcode, first, second, last *ir.Value) asm.Inst {
		in := u.inst(opcode, u.Reg(first), u.Reg(second))
		if u.kind.IsVector() {
			return u.withVector(in, 3, last)
		}
		return u.withOperand(in, 3, last, in.Size)
	}

	x, y, addend := terms[0], terms[1], terms[2]
	endsHere := func(v *ir.Value) bool { return v.OnlyUse() != nil && v.Constant() == nil && u.InSameBlock(v) }
	if foldability(x) > foldability(y) {
		x, y = y, x
	}
	if (endsHere(x) || endsHere(y)) && (addend.OnlyUse() == nil || foldability(addend) > foldability(y) || addend.Constant() != nil) {
		return build(opcodes.ontoFactor, x, y, addend)
	}
	return build(opcodes.ontoAddend, addend, x, y)
}
