package regalloc

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ksc/ksc/asm"
)

// Check proves that an allocation computes what the original function does, or says
// where it does not. It shares no analysis with the allocator: it runs the allocated
// code on the names of values, and requires each instruction to find its inputs
// on every path. It is slow.
func Check(machine *asm.Machine, original *asm.Func, allocated *Result) error {
	c := checker{machine: machine, original: original, Result: allocated, entry: map[asm.Block]contents{original.Layout[0]: {}}}
	stale := map[asm.Block]bool{original.Layout[0]: true}
	for len(stale) > 0 {
		for _, b := range original.Layout {
			if !stale[b] {
				continue
			}
			delete(stale, b)
			if err := c.block(b, stale); err != nil {
				return fmt.Errorf("wrong register allocation in block %d: %w", b, err)
			}
		}
	}
	return nil
}

type checker struct {
	*Result
	machine  *asm.Machine
	original *asm.Func
	entry    map[asm.Block]contents
}

// contents gives the values that each location is known to hold. A location is a
// register, or the complement of the offset of a word of the spill area.
// The lists are never changed in place.
type contents map[int32][]asm.Reg

func common(x, y []asm.Reg) []asm.Reg {
	return slices.DeleteFunc(slices.Clone(x), func(r asm.Reg) bool { return !slices.Contains(y, r) })
}

func (s contents) load(m asm.Mem, size uint8) []asm.Reg {
	names := s[^m.Disp]
	for word := int32(8); word < int32(size); word += 8 {
		names = common(names, s[^(m.Disp+word)])
	}
	return names
}

func (c *checker) block(b asm.Block, stale map[asm.Block]bool) error {
	s := maps.Clone(c.entry[b])
	code, fixed := c.Func.Code(b), map[asm.Reg]asm.Reg{}
	for _, want := range c.original.Code(b) {
		if want.Op == asm.Copy {
			if dst, src := want.Regs[0], want.Regs[1]; dst.Virtual() {
				s[int32(src)] = []asm.Reg{dst}
			} else {
				fixed[dst] = src
			}
			continue
		}
		if code = c.moves(s, code); len(code) == 0 {
			return fmt.Errorf("%+v is missing", want)
		}
		if err := c.inst(s, want, code[0], fixed); err != nil {
			return fmt.Errorf("%+v for %+v: %w", code[0], want, err)
		}
		code = code[1:]
	}
	edges := c.Func.Succs(b)
	if len(code) > 0 || len(edges) != len(c.original.Succs(b)) {
		return errors.New("it ends differently")
	}
	for i, e := range c.original.Succs(b) {
		after, to := maps.Clone(s), edges[i].To
		if int(to) >= len(c.original.Blocks) {
			c.moves(after, c.Func.Code(to))
			to = c.Func.Succs(to)[0].To
		}
		if to != e.To {
			return fmt.Errorf("edge %d leads to block %d", i, to)
		}
		if c.arrive(after, e) {
			stale[to] = true
		}
	}
	return nil
}

// moves runs the allocator's own instructions at the start of code, and returns the rest.
func (c *checker) moves(s contents, code []asm.Inst) []asm.Inst {
	for ; len(code) > 0; code = code[1:] {
		in := code[0]
		whole := func(names []asm.Reg) []asm.Reg {
			return slices.DeleteFunc(slices.Clone(names), func(r asm.Reg) bool { return c.original.Value(r).Size > in.Size })
		}
		reg := int32(in.Regs[0])
		switch in.Op {
		case asm.Copy:
			s[reg] = whole(s[int32(in.Regs[1])])
		case asm.Reload:
			s[reg] = whole(s.load(in.Mem, in.Size))
		case asm.Remat:
			s[reg] = []asm.Reg{asm.Reg(in.Imm)}
		case asm.Spill:
			for word := int32(0); word < int32(in.Size) && in.Mem.Disp+word < c.SpillSize; word += 8 {
				s[^(in.Mem.Disp + word)] = whole(s[reg])
			}
			continue
		default:
			return code
		}
		if !c.mayWrite(in.Regs[0]) {
			delete(s, reg)
		}
	}
	return code
}

// mayWrite reports whether the caller's value in reg is safe from a write.
func (c *checker) mayWrite(reg asm.Reg) bool { return (c.Used | ^c.machine.Preserved).Has(reg) }

// holds reports whether operand i of in is the value r.
func (c *checker) holds(s contents, in asm.Inst, i int, r asm.Reg) bool {
	switch {
	case !r.Virtual():
		return in.Regs[i] == r
	case in.Regs[i] != asm.NoReg:
		return slices.Contains(s[int32(in.Regs[i])], r)
	case c.machine.Forms[in.Op].Roles[i]&asm.MayBeMemory == 0 || in.Size > max(8, c.original.Value(r).Size):
		return false
	case in.Mem.Kind == asm.MemSpill:
		return slices.Contains(s.load(in.Mem, c.original.Value(r).Size), r)
	}
	def := c.original.ConstDef(r)
	return def != nil && c.machine.Forms[def.Op].Traits&asm.Loads != 0 && def.Mem == in.Mem
}

func (c *checker) inst(s contents, want, got asm.Inst, fixed map[asm.Reg]asm.Reg) error {
	if got.Op != want.Op || got.Size != want.Size || got.Cond != want.Cond || got.Imm != want.Imm {
		return errors.New("it is another instruction")
	}
	form := c.machine.Forms[want.Op]
	if form.Traits&asm.Commutes != 0 && (!c.holds(s, got, 1, want.Regs[1]) || !c.holds(s, got, 2, want.Regs[2])) {
		want.Regs[1], want.Regs[2] = want.Regs[2], want.Regs[1]
	}
	inputs := got.Mem.Base.Set() | got.Mem.Index.Set()
	for i, role := range form.Roles {
		if role&asm.Use != 0 {
			if !c.holds(s, got, i, want.Regs[i]) {
				return fmt.Errorf("operand %d may hold something else", i)
			}
			inputs |= got.Regs[i].Set()
		}
	}
	if want.Mem.Kind != asm.NoMem {
		address := asm.Inst{Regs: [4]asm.Reg{got.Mem.Base, got.Mem.Index}}
		got.Mem.Base, got.Mem.Index = want.Mem.Base, want.Mem.Index
		if got.Mem != want.Mem || !c.holds(s, address, 0, want.Mem.Base) || !c.holds(s, address, 1, want.Mem.Index) {
			return errors.New("the address may differ")
		}
	}
	for reg := range fixedInputs(&want, &form).All() {
		if r, ok := fixed[reg]; ok && !slices.Contains(s[int32(reg)], r) {
			return fmt.Errorf("fixed register %d may hold something else", reg)
		}
		delete(fixed, reg)
	}

	clobbered := form.Writes
	if form.Traits&asm.Calls != 0 {
		clobbered |= ^c.machine.Preserved
	}
	for reg := range clobbered.All() {
		delete(s, int32(reg))
	}
	for i, role := range form.Roles {
		if role&asm.Def == 0 {
			continue
		}
		reg := got.Regs[i]
		if !c.machine.Allocatable[c.original.Value(want.Regs[i]).Class].Has(reg) || !c.mayWrite(reg) ||
			role&asm.Tied != 0 && reg != got.Regs[1] || role&asm.Early != 0 && inputs.Has(reg) {
			return fmt.Errorf("result %d breaks a constraint", i)
		}
		s[int32(reg)] = []asm.Reg{want.Regs[i]}
	}
	return nil
}

// arrive passes the arguments of e, and reports whether less is now known of its target.
func (c *checker) arrive(s contents, e asm.Edge) (changed bool) {
	becomes, isParam := map[asm.Reg][]asm.Reg{}, map[asm.Reg]bool{}
	for i, param := range c.original.Params(e.To) {
		arg := c.original.Args(e)[i]
		becomes[arg], isParam[param] = append(becomes[arg], param), true
	}
	for location, names := range s {
		var renamed []asm.Reg
		for _, r := range names {
			if renamed = append(renamed, becomes[r]...); !isParam[r] {
				renamed = append(renamed, r)
			}
		}
		s[location] = renamed
	}
	known, seen := c.entry[e.To]
	if !seen {
		c.entry[e.To] = s
	}
	for location, names := range known {
		known[location] = common(names, s[location])
		changed = changed || len(known[location]) < len(names)
	}
	return changed || !seen
}
