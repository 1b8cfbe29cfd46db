package isel

import "github.com/ksc/ksc/asm"

// Convention is how a target's C functions pass scalars. Arguments take the next
// register of their class, and when there is none, the next word of the stack.
type Convention struct {
	Args   [asm.NumClasses][]asm.Reg
	Result [asm.NumClasses]asm.Reg

	StackPointer asm.Reg
	// FramePointer is free for other uses unless the frame is dynamic.
	FramePointer        asm.Reg
	PushesReturnAddress bool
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
}

// next returns the register of the next argument, or else its offset on the stack.
func (a *assigner) next(k Kind) (asm.Reg, int32) {
	class := k.Class()
	if n := a.used[class]; n < len(a.Args[class]) {
		a.used[class]++
		return a.Args[class][n], 0
	}
	a.stack += stackWord
	return asm.NoReg, a.stack - stackWord
}

// An argArea is the stack that the arguments of a call take.
type argArea struct {
	size int32
	// popped is how much of it the callee removes: all under tailcc, else none.
	popped int32
}

func (a *assigner) area(calleePops bool) argArea {
	if calleePops {
		size := asm.AlignUp(a.stack, stackAlign)
		return argArea{size, size}
	}
	return argArea{size: a.stack}
}

// canJump reports whether a function with these incoming arguments can leave it to
// a callee to return for it. The callee's arguments then start shift bytes above its own.
func (incoming argArea) canJump(callee argArea) (shift int32, ok bool) {
	if incoming.popped == incoming.size && callee.popped == callee.size {
		return incoming.size - callee.size, true
	}
	return 0, incoming.popped == 0 && callee.popped == 0 && callee.size <= incoming.size
}
