// Package checker proves register allocations right. It sees only the code before and
// after, and cannot import the allocator.
//
// It runs each block once on the names of values, and requires each instruction to
// be the original one, within its constraints. An input that a block takes from its
// entry is then followed back along every path to its definition. That skips whatever
// does not write the place in question, so it does not cost blocks times live values.
package checker

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ksc/ksc/asm"
)

// Allocation is what an allocator has made of a function.
type Allocation struct {
	Func      asm.Func
	SpillSize int32
	Used      asm.RegSet // The prologue saves the preserved registers among these.
}

// Check returns the first fault that it finds.
func Check(machine *asm.Machine, original *asm.Func, allocated Allocation) error {
	c := checker{machine: machine, original: original, allocated: allocated}
	if err := c.traceFlow(); err != nil {
		return fmt.Errorf("wrong register allocation: %w", err)
	}
	c.makePlaces()
	for c.now = range int32(len(c.steps)) {
		if err := c.run(&c.steps[c.now]); err != nil {
			return fmt.Errorf("wrong register allocation in block %d: %w", c.steps[c.now].block, err)
		}
	}
	for _, d := range c.demands {
		if err := c.prove(d); err != nil {
			return fmt.Errorf("wrong register allocation in block %d: %+v: %w", c.steps[d.step].block, *d.inst, err)
		}
	}
	return nil
}

type checker struct {
	machine   *asm.Machine
	original  *asm.Func
	allocated Allocation

	steps     []step
	paramStep []int32 // By virtual register: the step that has it as a parameter, or zero.
	paramAt   []int32 // Its position there.

	lanes  int32     // The words of each register.
	writes [][]write // By place, in order of step.
	now    int32     // The step being run.
	// A physical register of the original holds what a Copy has put there for a later
	// instruction, or else, if it is fresh, what an instruction or the caller has left.
	fixed [asm.FirstVirtual]asm.Reg
	fresh asm.RegSet

	needs   []need
	demands []demand
	prover
}

// run runs a block of the allocated code beside the original.
func (c *checker) run(s *step) error {
	code, original := c.allocated.Func.Code(s.block), []asm.Inst{{Op: asm.Jump}}
	if int(s.block) < len(c.original.Blocks) {
		original = c.original.Code(s.block)
	}
	if c.fresh = 0; c.now == 0 {
		c.fresh = ^c.fresh
	} else if from := &c.steps[s.arrivals[0].from]; from.endsAtCall && len(s.arrivals) == 1 {
		c.fresh = from.fresh
	}
	for _, want := range original {
		if want.Op == asm.Copy {
			if err := c.meet(want.Regs[0], want.Regs[1]); err != nil {
				return err
			}
			continue
		}
		if want.Op == asm.AfterCall {
			if err := c.endAtCall(s, code); err != nil {
				return err
			}
		}
		for ; len(code) > 0 && code[0].Op <= asm.Remat; code = code[1:] {
			if err := c.move(&code[0]); err != nil {
				return fmt.Errorf("%+v: %w", code[0], err)
			}
		}
		if len(code) == 0 {
			return fmt.Errorf("%+v is missing", want)
		}
		if err := c.inst(want, &code[0]); err != nil {
			return fmt.Errorf("%+v for %+v: %w", code[0], want, err)
		}
		code = code[1:]
	}
	if len(code) > 0 {
		return errors.New("code follows its end")
	}
	if reg := slices.IndexFunc(c.fixed[:], asm.Reg.Virtual); reg >= 0 {
		return fmt.Errorf("nothing reads fixed register %d", reg)
	}
	return nil
}

// endAtCall requires that no code lie between a call and the blocks after it, as the unwinder would skip that.
func (c *checker) endAtCall(s *step, rest []asm.Inst) error {
	code := c.allocated.Func.Code(s.block)
	if len(rest) != 1 || len(code) < 2 || c.machine.Forms[code[len(code)-2].Op].Traits&asm.Calls == 0 {
		return errors.New("it does not end at a call")
	}
	for i, e := range c.original.Succs(s.block) {
		if c.allocated.Func.Succs(s.block)[i].To != e.To || e.Args.Start != e.Args.End {
			return fmt.Errorf("edge %d, from a call, has code", i)
		}
	}
	s.endsAtCall, s.fresh = true, c.fresh
	return nil
}

// meet runs a Copy of the original, where a value meets a fixed register.
func (c *checker) meet(dst, src asm.Reg) error {
	if !dst.Virtual() {
		c.fixed[dst] = src
		return nil
	}
	if !c.fresh.Has(src) || !c.suits(src, dst) {
		return fmt.Errorf("value %d does not arrive in register %d", dst, src)
	}
	c.define(src, dst)
	return nil
}

// move runs one of the allocator's own instructions.
func (c *checker) move(in *asm.Inst) error {
	reg := in.Regs[0]
	class, ok := c.classOf(reg)
	if !ok {
		return fmt.Errorf("register %d is reserved", reg)
	}
	if (in.Op == asm.Spill || in.Op == asm.Reload) && !c.isSlot(in.Mem, in.Size) {
		return errors.New("the slot is misaligned or outside the spill area")
	}
	if in.Op == asm.Spill {
		c.transfer(c.slot(in.Mem), c.register(reg), in.Size, wordsOf(in.Size))
		return nil
	}
	switch constant := asm.Reg(in.Imm); in.Op {
	case asm.Reload:
		c.transfer(c.register(reg), c.slot(in.Mem), in.Size, c.lanes)
	case asm.Copy:
		if !c.machine.Allocatable[class].Has(in.Regs[1]) {
			return errors.New("it copies from another class")
		}
		c.transfer(c.register(reg), c.register(in.Regs[1]), in.Size, c.lanes)
	default:
		if !constant.Virtual() || int(constant-asm.FirstVirtual) >= len(c.original.Values) ||
			c.original.ConstDef(constant) == nil || !c.suits(reg, constant) {
			return errors.New("it names no constant of its class")
		}
		c.define(reg, constant)
	}
	c.fresh &^= reg.Set()
	return c.checkSaved(reg.Set())
}

func (c *checker) classOf(reg asm.Reg) (asm.Class, bool) {
	class := slices.IndexFunc(c.machine.Allocatable[:], func(s asm.RegSet) bool { return s.Has(reg) })
	return asm.Class(class), class >= 0
}

// suits reports whether reg may be given to the value r.
func (c *checker) suits(reg, r asm.Reg) bool {
	return c.machine.Allocatable[c.original.Value(r).Class].Has(reg)
}

// checkSaved requires the prologue to save those of some registers that the caller relies on.
func (c *checker) checkSaved(written asm.RegSet) error {
	if lost := written & c.machine.Preserved &^ c.allocated.Used; lost != 0 {
		return fmt.Errorf("it overwrites the caller's register %d", lost.First())
	}
	return nil
}

func (c *checker) isSlot(m asm.Mem, size uint8) bool {
	room := wordsOf(size) * wordSize
	return m.Kind == asm.MemSpill && m.Base == asm.NoReg && m.Index == asm.NoReg &&
		room > 0 && m.Disp >= 0 && m.Disp%room == 0 && m.Disp <= c.allocated.SpillSize-room
}

// inst runs got, which stands for want.
func (c *checker) inst(want asm.Inst, got *asm.Inst) error {
	if got.Op != want.Op || got.Size != want.Size || got.Cond != want.Cond || got.Imm != want.Imm {
		return errors.New("it is another instruction")
	}
	form := &c.machine.Forms[want.Op]
	fixed := form.Reads
	if form.Traits&asm.ReadsImm != 0 {
		fixed |= asm.RegSet(want.Imm)
	}
	d := demand{step: c.now, inst: got}
	var first error
	for order := range 2 {
		start := len(c.needs)
		if err := c.inputs(&want, got, form, fixed); err == nil {
			d.ways[d.numWays] = asm.Span{Start: uint32(start), End: uint32(len(c.needs))}
			d.numWays++
		} else if order == 0 {
			first = err
		}
		if form.Traits&asm.Commutes == 0 || want.Regs[2] == asm.NoReg {
			break
		}
		want.Regs[1], want.Regs[2] = want.Regs[2], want.Regs[1]
	}
	if d.numWays == 0 {
		return first
	}
	if d.ways[0].Start != d.ways[0].End {
		c.demands = append(c.demands, d)
	}
	for reg := range fixed.All() {
		c.fixed[reg] = asm.NoReg
	}
	return c.outputs(&want, got, form, fixed)
}

// inputs notes what got must find in its operands, and in some fixed registers.
func (c *checker) inputs(want, got *asm.Inst, form *asm.Form, fixed asm.RegSet) error {
	mem, memoryIsFree := got.Mem, want.Mem.Kind == asm.NoMem
	for i, role := range form.Roles {
		var err error
		switch r := want.Regs[i]; {
		case role&asm.Def != 0:
		case role&asm.MayBeMemory != 0 && r.Virtual() && got.Regs[i] == asm.NoReg && memoryIsFree:
			err = c.inMemory(got, r)
			mem, memoryIsFree = want.Mem, false
		case role&asm.Use != 0:
			err = c.inRegister(got.Regs[i], r)
		}
		if err != nil {
			return fmt.Errorf("operand %d: %w", i, err)
		}
	}
	if err := errors.Join(c.inRegister(mem.Base, want.Mem.Base), c.inRegister(mem.Index, want.Mem.Index)); err != nil {
		return fmt.Errorf("the address: %w", err)
	}
	if mem.Base, mem.Index = want.Mem.Base, want.Mem.Index; mem != want.Mem {
		return errors.New("the address differs")
	}
	for reg := range fixed.All() {
		if r := c.fixed[reg]; r != asm.NoReg {
			c.require(c.register(reg), r)
		} else if !c.fresh.Has(reg) {
			return fmt.Errorf("fixed register %d is not set", reg)
		}
	}
	return nil
}

func (c *checker) inRegister(reg, r asm.Reg) error {
	if r.Virtual() && c.suits(reg, r) {
		c.require(c.register(reg), r)
		return nil
	}
	if r.Virtual() || reg != r {
		return fmt.Errorf("register %d cannot stand for %d", reg, r)
	}
	if _, allocatable := c.classOf(reg); allocatable && !c.fresh.Has(reg) {
		return fmt.Errorf("register %d is not set", reg)
	}
	return nil
}

// inMemory requires the memory operand of in to be the value r.
func (c *checker) inMemory(in *asm.Inst, r asm.Reg) error {
	size, def := c.original.Value(r).Size, c.original.ConstDef(r)
	switch {
	case wordsOf(in.Size) > wordsOf(size):
		return errors.New("it reads past the value")
	case c.isSlot(in.Mem, size):
		c.require(c.slot(in.Mem), r)
	case def == nil || c.machine.Forms[def.Op].Traits&asm.Loads == 0 || def.Mem != in.Mem:
		return fmt.Errorf("value %d is not at that address", r)
	}
	return nil
}

// outputs writes the registers that got overwrites, and those of its results.
func (c *checker) outputs(want, got *asm.Inst, form *asm.Form, inputs asm.RegSet) error {
	clobbered := form.Writes
	if form.Traits&asm.Calls != 0 {
		clobbered |= ^c.machine.Preserved
		for reg := range c.machine.PartlyPreserved.All() {
			for lane := wordsOf(asm.PreservedPart); lane < c.lanes; lane++ {
				c.write(c.register(reg)+place(lane), content{})
			}
		}
	}
	for _, class := range c.machine.Allocatable {
		for reg := range (clobbered & class).All() {
			c.define(reg, asm.NoReg)
		}
	}
	inputs |= got.Mem.Base.Set() | got.Mem.Index.Set()
	for i, role := range form.Roles {
		if role&asm.Use != 0 {
			inputs |= got.Regs[i].Set()
		}
	}
	written := form.Writes
	c.fresh |= clobbered
	for i, role := range form.Roles {
		switch reg := got.Regs[i]; {
		case role&asm.Def == 0:
		case !c.suits(reg, want.Regs[i]):
			return fmt.Errorf("result %d is in a reserved register, or one of another class", i)
		case written.Has(reg):
			return fmt.Errorf("result %d shares its register with another", i)
		case role&asm.Tied != 0 && reg != got.Regs[1]:
			return fmt.Errorf("result %d is not in the register of its tied input", i)
		case role&asm.Early != 0 && inputs.Has(reg):
			return fmt.Errorf("result %d overwrites an input early", i)
		default:
			c.define(reg, want.Regs[i])
			written, c.fresh = written|reg.Set(), c.fresh&^reg.Set()
		}
	}
	return c.checkSaved(written)
}
