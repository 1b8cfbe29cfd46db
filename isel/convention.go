package isel

import (
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir/ints"
)

// Convention is how a target's C functions pass scalars and vectors. Arguments take the next
// register of their class, and when there is none, the next word of the stack, or as much as they need.
type Convention struct {
	Args    [asm.NumClasses][]asm.Reg
	Results [asm.NumClasses][]asm.Reg
	VaList  VaList
	// ResultAddress takes the argument that is marked llvm.sret. Without one, that is like any other, and is also returned.
	ResultAddress asm.Reg
	// VectorCount, if any, tells a variadic callee how many vector registers hold arguments.
	VectorCount asm.Reg

	StackPointer asm.Reg
	// FramePointer is free for other uses unless the frame is dynamic.
	FramePointer        asm.Reg
	PushesReturnAddress bool
	// ReturnAddress is the register, real or not, by which unwind steps name it.
	ReturnAddress asm.Reg
	// Context holds the context block of guarded code.
	Context asm.Reg
	// TailPointer takes the address of an indirect tail call. It passes nothing, and
	// the epilogue leaves it alone.
	TailPointer asm.Reg
	// VectorsOnly holds the vector registers that a function does without unless it has vectors.
	VectorsOnly asm.RegSet
	// DWARFNumber returns the number by which debuggers know a register.
	DWARFNumber func(asm.Reg) uint8
	LoopAlign   uint8

	// Packed is Apple's rule: a named argument on the stack takes only its own size, and
	// the others of a variadic call each take a word there even if registers are left.
	Packed bool
	// Remainder is where a division leaves one, if anywhere.
	Remainder asm.Reg
}

const (
	stackWord  = 8
	stackAlign = 16
)

// An assigner deals out the places of the arguments of one call.
type assigner struct {
	*Convention
	used  [asm.NumClasses]int
	stack int32
	align int32 // What the arguments on the stack need, if that is more than it always has.
	// named is how many arguments of a variadic call are still to come before the others.
	named    int
	variadic bool
	// passings is for the arguments still to come, as far as any has attributes, and last for the one just placed.
	passings []Passing
	last     Passing
}

// packs reports whether the argument that next has just placed is not widened to a word.
func (a *assigner) packs() bool { return a.Packed && !a.pastNamed() || a.last.stackAlign != 0 }

func (a *assigner) pastNamed() bool { return a.variadic && a.named < 0 }

// next returns the register of the next argument, or else its offset on the stack.
// A variadic callee saves only 16 bytes of each register, so an unnamed vector of more gets none.
func (a *assigner) next(k Kind) (asm.Reg, int32) {
	class := k.Class()
	if a.named--; len(a.passings) == 0 {
		a.last = Passing{}
	} else {
		switch a.last, a.passings = a.passings[0], a.passings[1:]; {
		case a.last.IsForResult && a.ResultAddress != asm.NoReg && k == I64:
			return a.ResultAddress, 0
		case isCopied(a.last):
			return asm.NoReg, a.reserve(ints.AlignUp(max(int32(a.last.Copied.Size), 1), stackWord), int32(a.last.Copied.Align))
		case a.last.stackAlign != 0:
			return asm.NoReg, a.reserve(int32(k.Size()), a.last.stackAlign)
		}
	}
	if n := a.used[class]; n < len(a.Args[class]) && (!a.pastNamed() || !a.Packed && k <= V16) {
		a.used[class]++
		return a.Args[class][n], 0
	}
	size := max(stackWord, int32(k.Size()))
	if a.packs() {
		size = int32(k.Size())
	}
	return asm.NoReg, a.reserve(size, size)
}

// reserve returns the offset of some bytes of the stack.
func (a *assigner) reserve(size, align int32) int32 {
	if align > stackAlign {
		a.align = max(a.align, align)
	}
	a.stack = ints.AlignUp(a.stack, align) + size
	return a.stack - size
}

// An argArea is the stack that the arguments of a call take.
type argArea struct {
	size int32
	// popped is how much of it the callee removes: all under tailcc, else none.
	popped int32
	// align is zero unless it holds a wide vector, which C expects to be aligned to its size, or a record as aligned as one.
	align int32
}

func (a *assigner) area(calleePops bool) argArea {
	if calleePops {
		size := ints.AlignUp(a.stack, stackAlign)
		return argArea{size: size, popped: size}
	}
	return argArea{size: a.stack, align: a.align}
}

// canJump reports whether a function with these incoming arguments can leave it to
// a callee to return for it. The callee's arguments then start shift bytes above its own.
func (incoming argArea) canJump(callee argArea) (shift int32, ok bool) {
	if incoming.popped == incoming.size && callee.popped == callee.size {
		return incoming.size - callee.size, true
	}
	return 0, incoming.popped == 0 && callee.popped == 0 && callee.size <= incoming.size && callee.align <= incoming.align
}
