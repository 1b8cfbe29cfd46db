// Package isel compiles functions and globals of the llvm dialect to machine code.
// It holds what all targets share: the order of blocks, the demand for values,
// branches, calls and frames. A sub-package for each target holds its rules, and
// makes a [Compiler].
//
// Ops are selected last to first, so an op is reached after all its users. A rule
// asks for an operand in a register with [Selector.Reg], or instead looks through it
// and folds its op into an address, an immediate or a branch. An op with no effect
// whose register no one has asked for is then skipped, whether it was folded or dead.
//
// [Compiler.Function] lists the steps, and is the place to start:
//
//   - block_order.go orders the blocks, and if_convert.go turns short branches into selects.
//   - survey.go goes forwards once, to classify each value and refuse what has no rule.
//   - select.go goes backwards and runs the rules, which are written with values.go, rules.go and address.go.
//     The rules that targets share are in branch.go, switch.go, call.go, divide.go and their neighbours.
//   - Package regalloc allocates registers.
//   - block_placement.go arranges the blocks for fewer jumps, and encode.go has the target write the bytes.
//
// global.go compiles data, and the debug files describe the result to a debugger.
package isel

import (
	"os"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/ints"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/regalloc"
)

// Level is a set of instructions that the code may use. Each target names its own;
// zero is its baseline.
type Level uint8

// Options says what code to make.
type Options struct {
	Level Level
	// Guarded code checks its stack against a limit in a context block, on calls and
	// in loops. See [asm.ContextLimit]. It reports an [asm.Fault] where other code would crash.
	Guarded bool
	// Unoptimized leaves out the analyses, and keeps the blocks in the order of the source.
	Unoptimized bool
	// Apple selects the variant of the calling convention that macOS has on arm64.
	Apple bool
	// CheckAllocation proves each register allocation right. Setting the environment
	// variable KSC_CHECK_ALLOCATION to 1 does that for every compiler in a process.
	CheckAllocation bool
	// RecordsOrigins gives each function an [asm.Trace], in place of any debug information.
	RecordsOrigins bool
	// Defined reports whether a name is defined in the object being built, so that
	// its address is a fixed distance away. If it is nil, none is assumed to be.
	Defined func(name string) bool
	// IsFunction tells those from variables. Guarded code reads a function's address from the GOT,
	// where the loader can put one that suits C. If it is nil, no name is assumed to be.
	IsFunction func(name string) bool
	// Declarations must have been given each symbol of the module.
	Declarations Declarations
}

// Target is what the shared code needs from a target, besides its rules.
type Target interface {
	// Constant returns the instruction that sets a register of size bytes to bits,
	// repeated in each 64-bit lane, and Address one that sets it to an address. They
	// suit [asm.Func.NewConst]. For a [asm.MemGOT], the address is the word there.
	Constant(class asm.Class, size uint8, bits int64) asm.Inst
	Address(m asm.Mem) asm.Inst
	// VectorConstant is Constant for a vector or a mask.
	VectorConstant(k Kind, bytes string) asm.Inst

	// Load and Store take any kind but [Mask], at any alignment.
	Load(k Kind, dst asm.Reg, from asm.Mem)
	Store(k Kind, src asm.Reg, to asm.Mem)

	// These return the last of their instructions, whose result is [Out]. Extend widens
	// the integer v to 64 bits.
	Extend(v *ir.Value, signed bool) asm.Inst
	Compute(op Operator, x, y asm.Reg, n int64) asm.Inst
	Divide(size uint8, x, y asm.Reg, signed, remainder bool) asm.Inst

	// Branch ends a block with an [asm.Branch] on the i1 cond.
	Branch(cond *ir.Value)
	// BranchOn ends it with one on the comparison of all 64 bits of x with n.
	BranchOn(p arith.IntPredicate, x asm.Reg, n int64)
	// TableEntry returns the instruction that loads an entry of a jump table, with its sign.
	TableEntry(table, index asm.Reg) asm.Inst
	// Atomic accesses an integer of kind k. An x to compare has been widened with zeros.
	Atomic(a Atomic, k Kind, dst, address, x, y asm.Reg)
	// Halt stops the process, or only enters a debugger.
	Halt(resumable bool)
	// Call makes a call whose arguments are in place.
	Call(c Call)

	Encoder
}

// Compiler compiles one symbol at a time, and reuses its memory. It is for one
// goroutine. It reads nothing outside the op that it is given, which must be valid, and
// may rewrite some of the ops inside.
type Compiler struct {
	s           *Selector
	machine     asm.Machine
	allocator   *regalloc.Allocator
	allocatable [asm.NumClasses]asm.RegSet
	debugger    debugger
}

// NewCompiler completes a selector that target has given its rules.
func NewCompiler(s *Selector, target Target, machine asm.Machine) *Compiler {
	s.target, s.forms = target, machine.Forms
	s.CheckAllocation = s.CheckAllocation || os.Getenv("KSC_CHECK_ALLOCATION") == "1"
	machine.Forms[asm.Branch].Roles[0] = asm.Use
	machine.Forms[asm.Return].Traits = asm.ReadsImm
	machine.Forms[asm.TailCall].Traits = asm.ReadsImm
	machine.Forms[asm.GrowStack].Roles = [4]asm.Role{asm.Def | asm.Early, asm.Use}
	for _, op := range [...]asm.Opcode{asm.SetStack, asm.Switch, asm.FailIfZero} {
		machine.Forms[op].Roles[0] = asm.Use
	}
	if s.Guarded {
		machine.Allocatable[asm.Int] &^= s.convention.Context.Set()
	}
	c := &Compiler{s: s, machine: machine, allocatable: machine.Allocatable}
	c.allocator, c.debugger.Selector = regalloc.New(&c.machine), s
	c.allocator.ByBlock = s.Unoptimized
	return c
}

// Function compiles an llvm.func that has a body.
func (c *Compiler) Function(op *ir.Op) (*asm.Symbol, error) {
	fn, ok := ir.Is[llvm.FuncOp](op)
	if !ok || fn.Body().Entry() == nil {
		return nil, op.Errorf("is not the definition of an 'llvm.func'")
	}
	s := c.s
	if err := s.selectFunction(fn); err != nil {
		return nil, err
	}
	debug := op.Loc().Scope() != nil && !s.RecordsOrigins
	if debug {
		c.debugger.survey()
	} else if s.RecordsOrigins {
		s.disownParameters()
	}

	if c.machine.Allocatable = c.allocatable; s.Frame.VectorBytes == 0 {
		c.machine.Allocatable[asm.Vector] &^= s.convention.VectorsOnly
	}
	// macOS walks the stack by frame pointers. Where there is a link register, they are always kept.
	s.Frame.Dynamic = s.Frame.Dynamic || s.Apple && s.Frame.Calls && s.convention.PushesReturnAddress
	if s.Frame.Dynamic {
		c.machine.Allocatable[asm.Int] &^= s.convention.FramePointer.Set()
	}
	allocated := c.allocator.Allocate(&s.Func)
	if s.CheckAllocation {
		if err := regalloc.Check(&c.machine, &s.Func, allocated); err != nil {
			return nil, op.Errorf("met a fault in the compiler: %v", err)
		}
	}
	s.Frame.Saved = allocated.Used & c.machine.Preserved
	s.Frame.Spills = ints.AlignUp(allocated.SpillSize, stackAlign)

	s.place(&allocated.Func)
	sym := s.encode(debug || s.RecordsOrigins)
	if debug {
		sym.Debug = c.debugger.describe(sym, &allocated.Func, c.allocator)
	} else if s.RecordsOrigins {
		sym.Trace = s.trace(&allocated.Func, c.allocator.LiveRanges())
	}
	if sym.Handlers != nil {
		sym.Handlers.Personality, sym.Handlers.Types = s.reference(fn.Personality()), s.handling.types
	}
	sym.Binding = binding(fn.Linkage())
	if s.Guarded && s.incoming.popped == 0 {
		sym.Entry = asm.Entry{IsGuarded: true, IsVariadic: fn.IsVariadic(), StackArgs: uint32(s.incoming.size)}
	}
	if align, ok := op.Attr("alignment").(ir.IntegerAttr); ok {
		sym.Align = max(sym.Align, uint32(align.Int().Unsigned()))
	}
	return sym, nil
}

func binding(l llvm.Linkage) asm.Binding {
	switch {
	case l.IsLocal():
		return asm.Local
	case l.IsWeak(), l == llvm.AvailableExternally:
		return asm.Weak
	}
	return asm.Global
}
