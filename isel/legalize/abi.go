package legalize

import (
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel/simd"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// ABI is what decides where a target's C functions pass an i128. It takes two integer
// registers, or else 16 aligned bytes of the stack, and never one of each.
type ABI struct {
	// IntRegisters and FloatRegisters count those that hold arguments.
	IntRegisters, FloatRegisters int
	// EvenPairs says that its first register must have an even number.
	EvenPairs bool
	// BackFills says that a later argument takes a register that it had to leave.
	BackFills bool
	// Packed says that a narrow argument takes only its own size on the stack, and that the
	// unnamed ones of a variadic call always go there.
	Packed bool
}

// The conventions of the targets.
var (
	SystemV    = ABI{IntRegisters: 6, FloatRegisters: 8, BackFills: true}
	AAPCS      = ABI{IntRegisters: 8, FloatRegisters: 8, EvenPairs: true}
	AppleARM64 = ABI{IntRegisters: 8, FloatRegisters: 8, Packed: true}
)

// A target is what one goroutine knows of the machine.
type target struct {
	ABI
	vectors simd.Machine
	types   map[vectorKey]ir.Type
}

// resultRegisters is how many results of each class a function can leave in registers.
const resultRegisters = 2

// A signature says how the arguments and result of a function travel as legal scalars.
type signature struct {
	params []ir.Type
	places []int // For each part of each argument, its index in params. The rest are padding.
	named  int   // How many of params come before those of the unnamed arguments.
	// result is void, a scalar or a flat struct. If hidden is set it is void, and the
	// first parameter is the address for the real one.
	result ir.Type
	hidden bool
}

// carriers returns the types in which the parts of a value travel. A half is the low bits of
// an f32, a vector of 8 bytes is an f64, and a mask is lanes.
func (tg *target) carriers(t ir.Type) (types []ir.Type) {
	scalars(t, func(scalar ir.Type, _ int64) {
		part, count := tg.partsOfLeaf(scalar)
		switch {
		case isHalf(scalar):
			part = ir.F32
		case isPlain(scalar) && bitsIn(scalar) == wordBits:
			part = ir.F64
		case simd.IsMaskRegister(part):
			part = tg.vectorOf(integer(maskWidth), simd.Lanes(part))
		}
		for range count {
			types = append(types, part)
		}
	})
	return types
}

func isFloatClass(t ir.Type) bool { return ir.IsA[ir.FloatType](t) || isVector(t) }

func (tg *target) signature(result ir.Type, args []ir.Type, named int) signature {
	s := signature{result: llvm.Void}
	if result != llvm.Void {
		types, floats := tg.carriers(result), 0
		for _, t := range types {
			if isFloatClass(t) {
				floats++
			}
		}
		switch {
		case max(floats, len(types)-floats) > resultRegisters:
			s.hidden = true
		case len(types) > 1:
			s.result = llvm.StructOf(false, types...)
		case len(types) == 1:
			s.result = types[0]
		}
	}

	var ints, floats int
	var stack int64
	hole := -1
	push := func(t ir.Type, isNamed bool) int {
		used, limit := &ints, tg.IntRegisters
		if isFloatClass(t) {
			used, limit = &floats, tg.FloatRegisters
		}
		if isWide := isVector(t) && sizeOf(t) > simd.MinBytes; *used < limit && (isNamed || !tg.Packed && !isWide) {
			*used++
		} else if layout, _ := ir.LayoutOf(t); tg.Packed && isNamed || isVector(t) {
			stack = (stack+layout.Size-1)&-layout.Size + layout.Size
		} else {
			stack = (stack+7)&^7 + 8
		}
		s.params = append(s.params, t)
		return len(s.params) - 1
	}
	if s.hidden {
		push(llvm.Ptr, true)
	}
	s.named = len(s.params)
	for i, arg := range args {
		types, isNamed := tg.carriers(arg), i < named
		isPair, inRegisters := ir.IsA[ir.IntegerType](arg) && len(types) == 2, isNamed || !tg.Packed
		if isPair && inRegisters && (ints == tg.IntRegisters-1 || tg.EvenPairs && ints%2 == 1) {
			if padding := push(ir.I64, isNamed); tg.BackFills {
				hole = padding
			}
		}
		if isPair && (!inRegisters || ints == tg.IntRegisters) && (stack+7)&8 != 0 {
			push(ir.I64, isNamed)
		}
		for _, t := range types {
			if hole >= 0 && !isPair && !isFloatClass(t) {
				s.params[hole], s.places, hole = t, append(s.places, hole), -1
			} else {
				s.places = append(s.places, push(t, isNamed))
			}
		}
		if isNamed {
			s.named = len(s.params)
		}
	}
	return s
}

func (s *signature) funcType(variadic bool) llvm.FuncType {
	return llvm.FuncOf(s.result, s.params[:s.named], variadic)
}
