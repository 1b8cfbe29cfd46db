package asmtest

import (
	"encoding/binary"
	"math"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/asm/amd64"
	"github.com/ksc/ksc/asm/arm64"
)

type assembler interface {
	Emit(asm.Inst)
	Finish(name string) *asm.Symbol
	Symbol(asm.Ref) asm.Mem
	GOT(asm.Ref) asm.Mem
	Constant([]byte) asm.Mem
	NewLabel() asm.Label
	Bind(asm.Label)
	Branch(asm.Cond, asm.Label)
}

// Body assembles the inside of a function, in which the stack is aligned for calls.
// Integers have 64 bits.
type Body struct {
	assembler
	arm bool

	Result  asm.Reg // On arm64 it is Args[0].
	Args    [2]asm.Reg
	Scratch asm.Reg
	// Preserved survive calls. The function restores only the first for its own caller.
	Preserved []asm.Reg
}

func newBody(a Arch) *Body {
	if a == ARM64 {
		return &Body{new(arm64.Assembler), true, arm64.X0, [...]asm.Reg{arm64.X0, arm64.X1}, arm64.X10, []asm.Reg{
			arm64.X19, arm64.X20, arm64.X21, arm64.X22, arm64.X23, arm64.X24, arm64.X25, arm64.X26, arm64.X28, arm64.FP,
		}}
	}
	return &Body{new(amd64.Assembler), false, amd64.RAX, [...]asm.Reg{amd64.RDI, amd64.RSI}, amd64.R10, []asm.Reg{
		amd64.RBX, amd64.RBP, amd64.R12, amd64.R13, amd64.R14,
	}}
}

// either chooses by the instruction set.
func either[T any](b *Body, onAMD64, onARM64 T) T {
	if b.arm {
		return onARM64
	}
	return onAMD64
}

func (b *Body) op(onAMD64, onARM64 asm.Opcode, regs ...asm.Reg) asm.Inst {
	return asm.I(either(b, onAMD64, onARM64), 8, regs...)
}

// enter emits the prologue, and returns unwind rules that hold until the last instruction.
func (b *Body) enter() []asm.UnwindStep {
	if b.arm {
		b.Emit(asm.I(arm64.STP, 8, arm64.X19, arm64.LR).WithMem(asm.At(arm64.SP, -16)).WithCond(arm64.PreIndex))
		return []asm.UnwindStep{
			{Offset: 4, Kind: asm.FrameAt, Reg: 31, Value: 16},
			{Offset: 4, Kind: asm.SavedAt, Reg: 19, Value: -16},
			{Offset: 4, Kind: asm.SavedAt, Reg: 30, Value: -8},
		}
	}
	b.Emit(asm.I(amd64.PUSH, 8, amd64.RBX))
	return []asm.UnwindStep{{Offset: 1, Kind: asm.FrameAt, Reg: 7, Value: 16}, {Offset: 1, Kind: asm.SavedAt, Reg: 3, Value: -16}}
}

func (b *Body) leave() {
	b.Emit(either(b, asm.I(amd64.POP, 8, amd64.RBX),
		asm.I(arm64.LDP, 8, arm64.X19, arm64.LR).WithMem(asm.At(arm64.SP, 16)).WithCond(arm64.PostIndex)))
	b.Emit(asm.I(either(b, amd64.RET, arm64.RET), 0))
}

// Set loads an integer.
func (b *Body) Set(r asm.Reg, value int64) { b.Emit(b.op(amd64.MOVI, arm64.MOVI, r).WithImm(value)) }

// SetDouble loads the first floating-point argument from a constant.
func (b *Body) SetDouble(value float64) {
	constant := b.Constant(binary.LittleEndian.AppendUint64(nil, math.Float64bits(value)))
	b.Emit(b.op(amd64.MOVS, arm64.LDRF, either(b, amd64.X0, arm64.V0)).WithMem(constant))
}

// Move copies a register.
func (b *Body) Move(to, from asm.Reg) { b.Emit(b.op(amd64.MOV, arm64.MOV, to, from)) }

// Add adds a register to another.
func (b *Body) Add(to, from asm.Reg) { b.Emit(b.op(amd64.ADD, arm64.ADD, to, to, from)) }

// KeepLow clears all but the given number of low bits.
func (b *Body) KeepLow(r asm.Reg, bits int) {
	b.Emit(b.op(amd64.ANDI, arm64.ANDI, r, r).WithImm(1<<bits - 1))
}

// Load reads memory.
func (b *Body) Load(r asm.Reg, mem asm.Mem) { b.Emit(b.op(amd64.MOV, arm64.LDR, r).WithMem(mem)) }

// Store writes memory.
func (b *Body) Store(r asm.Reg, mem asm.Mem) { b.Emit(b.op(amd64.STORE, arm64.STR, r).WithMem(mem)) }

// Named returns the PC-relative address of a symbol.
func (b *Body) Named(name string) asm.Mem { return b.Symbol(asm.Ref{Name: name}) }

// PointTo computes the address of a symbol of the same object.
func (b *Body) PointTo(r asm.Reg, name string) {
	b.Emit(b.op(amd64.LEA, arm64.ADR, r).WithMem(b.Named(name)))
}

// AddressOf loads the address of a symbol from the GOT.
func (b *Body) AddressOf(r asm.Reg, name string) { b.Load(r, b.GOT(asm.Ref{Name: name})) }

// Call calls whatever a name binds to.
func (b *Body) Call(name string) { b.Emit(b.op(amd64.CALL, arm64.BL).WithMem(b.Named(name))) }

// CallLibrary calls a function of the system's libraries, which on Linux may be variadic.
func (b *Body) CallLibrary(name string) {
	if !b.arm {
		b.Set(amd64.RAX, 8)
	}
	b.Emit(b.op(amd64.CALL, arm64.BL).WithMem(b.Symbol(asm.Ref{Name: name, Library: true})))
}

// CallThrough calls the function whose address is in memory.
func (b *Body) CallThrough(mem asm.Mem) {
	if b.arm {
		b.Load(b.Scratch, mem)
		b.Emit(asm.I(arm64.BLR, 8, b.Scratch))
	} else {
		b.Emit(asm.I(amd64.CALLM, 8).WithMem(mem))
	}
}

func (b *Body) branchIf(x asm.Reg, cond asm.Cond, y asm.Reg, to asm.Label) {
	b.Emit(b.op(amd64.CMP, arm64.CMP, x, y))
	b.Branch(cond, to)
}

// Poll emits the check that guarded code has in prologues and on back edges.
func (b *Body) Poll() {
	context, sp, fine := either(b, amd64.R15, arm64.X27), either(b, amd64.R11, arm64.X11), b.NewLabel()
	b.Move(sp, either(b, amd64.RSP, arm64.SP))
	b.Load(b.Scratch, asm.At(context, asm.ContextLimit))
	b.branchIf(sp, either(b, amd64.AboveEqual, arm64.HS), b.Scratch, fine)
	b.CallThrough(asm.At(context, asm.ContextTrap))
	b.Bind(fine)
}

// Repeat emits a loop that runs as often as the first argument says; zero means for ever.
func (b *Body) Repeat(body func()) {
	top, left := b.NewLabel(), b.Preserved[0]
	b.Move(left, b.Args[0])
	b.Bind(top)
	body()
	b.Emit(b.op(amd64.ADDI, arm64.ADDI, left, left).WithImm(-1))
	b.Set(b.Scratch, 0)
	b.branchIf(left, either(b, amd64.NotEqual, arm64.NE), b.Scratch, top)
}
