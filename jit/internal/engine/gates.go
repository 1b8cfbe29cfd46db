package engine

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/objfile"
)

// gates is the code that switches between Go and native stacks.
// Native code never calls Go: it leaves with a status, and Go may then resume it.
type gates struct {
	enter   uint64 // A C function of a [Call]: calls its frame's target on its stack, and returns a status.
	adapt   uint64 // Likewise, but calls its adapter.
	resume  uint64 // Likewise, but returns the frame's result to the code that called out.
	trap    uint64 // Abandons the native stack.
	callOut uint64 // Leaves with the status that a thunk set, keeping what resume needs.
	image   *objfile.Image
}

// The offsets of a frame's words.
const (
	frameCall        = unsafe.Offsetof(frame{}.call)
	callDoor         = unsafe.Offsetof(Call{}.door)
	callAdapter      = unsafe.Offsetof(Call{}.Adapter)
	frameCallOut     = unsafe.Offsetof(frame{}.callOut)
	frameTarget      = unsafe.Offsetof(frame{}.target)
	frameHostSP      = unsafe.Offsetof(frame{}.hostSP)
	frameNativeSP    = unsafe.Offsetof(frame{}.nativeSP)
	frameInts        = unsafe.Offsetof(frame{}.args) + unsafe.Offsetof(registers{}.ints)
	frameFloats      = unsafe.Offsetof(frame{}.args) + unsafe.Offsetof(registers{}.floats)
	frameIntResult   = unsafe.Offsetof(frame{}.result) + unsafe.Offsetof(Result{}.integer)
	frameException   = unsafe.Offsetof(frame{}.thrown) + unsafe.Offsetof(thrown{}.exception)
	frameSelector    = unsafe.Offsetof(frame{}.thrown) + unsafe.Offsetof(thrown{}.selector)
	frameFloatResult = unsafe.Offsetof(frame{}.result) + unsafe.Offsetof(Result{}.float)
)

// gateAssembler emits the steps that gates are made of, for one instruction set.
type gateAssembler interface {
	// toNative saves the host's registers, takes the frame of the first argument
	// into the context register, and moves to the frame's stack.
	toNative()
	// toHost returns from the gate that last ran toNative, with the status that was set.
	toHost()
	// suspend saves the preserved registers and the stack pointer of native code.
	suspend()
	// restoreAndReturn reloads those registers from the top of the stack.
	restoreAndReturn()
	justReturn()
	setStatus(status)
	moveArgs(direction)
	moveResults(direction)
	// keepException stores what the unwinder gives a pad.
	keepException()
	callTarget()
	callAdapter()
	jumpThroughDoor()
	// refuse returns from a C function with a status.
	refuse(status)
	jumpToCallOut()
	// stub and callBack are the two halves of the way through a [callback]. On a stack of C's own, the frame is the one outside.
	stub(callback uint64)
	callBack(outside uint64)
	// callC calls a function with some integers, on a stack of any alignment, which it does not restore.
	callC(function uint64, args ...uint64)
	NewLabel() asm.Label
	Bind(asm.Label)
	LandAt(asm.Label, asm.Clauses)
	Finish(name string) *asm.Symbol
}

// direction says which way values move between registers and the frame.
type direction uint8

const (
	fromFrame direction = iota
	toFrame
)

// host describes this machine. A system with another instruction set has no engine.
func host() (arch asm.Arch, intArgs int) {
	if runtime.GOARCH == "arm64" {
		return asm.ARM64, intArgsARM64
	}
	return asm.AMD64, len(intArgsAMD64)
}

func newGateAssembler() gateAssembler {
	if runtime.GOARCH == "arm64" {
		return new(gatesARM64)
	}
	return new(gatesAMD64)
}

func (e *Engine) placeGates() (g gates, err error) {
	a := newGateAssembler()
	arch, _ := host()
	object := &asm.Object{Arch: arch}
	var addrs []*uint64
	finish := func(name string, addr *uint64) {
		gate := a.Finish(objfile.PrivatePrefix + name)
		gate.Binding, gate.Unwind = asm.Global, []asm.UnwindStep{{Kind: asm.Outermost}}
		if h := gate.Handlers; h != nil {
			h.Personality, h.Types = gatePersonality, []asm.Ref{standardSelector - 1: standardException, otherSelector - 1: asm.AnyException}
		}
		object.Symbols, addrs = append(object.Symbols, gate), append(addrs, addr)
	}

	// The unwinder restores the context register, as it does any that calls preserve.
	leaveAfterCall := func(keepResults func()) {
		pad := a.NewLabel()
		a.LandAt(pad, asm.Clauses{Catches: []uint32{standardSelector, otherSelector}})
		keepResults()
		a.setStatus(statusReturned)
		a.toHost()
		a.Bind(pad)
		a.keepException()
		a.setStatus(statusThrew)
		a.toHost()
	}
	for _, ref := range [...]asm.Ref{gatePersonality, standardException} {
		const nowhere = 1 // No unwinder knows of the gates while these have it.
		e.bindings[ref] = &binding{name: ref.Name, addr: nowhere, searched: true}
	}

	a.toNative()
	a.moveArgs(fromFrame)
	a.callTarget()
	leaveAfterCall(func() { a.moveResults(toFrame) })
	finish("enter", &g.enter)

	a.toNative()
	a.callAdapter()
	leaveAfterCall(func() {})
	finish("adapt", &g.adapt)

	a.setStatus(statusTrapped)
	a.toHost()
	finish("trap", &g.trap)

	a.moveArgs(toFrame)
	a.suspend()
	a.toHost()
	finish("callout", &g.callOut)

	a.toNative()
	a.moveResults(fromFrame)
	a.restoreAndReturn()
	finish("resume", &g.resume)

	if g.image, err = objfile.Link([]*asm.Object{object}, objfile.LinkOptions{}); err != nil {
		return g, err
	}
	if _, err := e.place(g.image); err != nil {
		return g, err
	}
	for _, addr := range g.image.Exports() {
		*addrs[0], addrs = addr, addrs[1:]
	}
	return g, nil
}

// doorway is code that a call may reach after its engine has gone, so it stays for good.
type doorway struct {
	knock  uint64 // A C function of a [Call]: jumps to where its door leads.
	refuse uint64
}

var placeDoorway = sync.OnceValues(func() (doorway, error) {
	knock, refuse := newGateAssembler(), newGateAssembler()
	knock.jumpThroughDoor()
	refuse.refuse(statusClosed)
	first := knock.Finish("").Data
	address, err := placePermanently(append(first, refuse.Finish("").Data...))
	return doorway{address, address + uint64(len(first))}, err
})

// placePermanently gives code a page of its own, which is never freed.
func placePermanently(code []byte) (uint64, error) {
	mem, err := mapMemory(pageSize())
	if err != nil {
		return 0, fmt.Errorf("cannot map a page for code: %w", err)
	}
	copy(mem, code)
	return addressOf(mem), errors.Join(protect(mem, readExecute), syncCode(mem[:len(code)]))
}

// assembleThunk returns a function that calls out with the given status.
func assembleThunk(why status) []byte {
	a := newGateAssembler()
	a.setStatus(why)
	a.jumpToCallOut()
	return a.Finish("").Data
}
