package regalloc_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/regalloc"
)

const instSize = 2

func track(a *regalloc.Allocator, f *asm.Func, variables int, assignments []regalloc.Assignment) (*asm.Func, [][]asm.Location) {
	for pos := range f.Insts {
		f.Insts[pos].Loc = uint32(pos)
	}
	out := &a.Allocate(f).Func
	q := regalloc.Query{Assignments: assignments, Until: slices.Repeat([]int32{int32(len(f.Insts))}, variables), Number: func(r asm.Reg) uint8 { return uint8(r) }}
	for i := range uint32(len(out.Insts)) {
		q.Extents = append(q.Extents, regalloc.Extent{Range: asm.Range{Start: instSize * i, End: instSize * (i + 1)}})
	}
	return out, a.Track(&q)
}

// A run executes a function and its allocation together. Each result is a number never seen before.
type run struct {
	t           *testing.T
	m           *asm.Machine
	f, out      *asm.Func
	assignments map[uint32]regalloc.Assignment // By position.
	locations   [][]asm.Location

	values    map[asm.Reg]int // Virtual and physical.
	slots     map[int32]int
	variables map[int32]int
	count     int
	checked   [asm.Constant]int
}

func (r *run) fresh() int { r.count++; return r.count }

func (r *run) check(offset uint32) {
	for variable, list := range r.locations {
		for _, l := range list {
			if offset < l.Start || offset >= l.End {
				continue
			}
			got := r.slots[int32(l.Value)]
			if l.Kind == asm.InRegister {
				got = r.values[asm.Reg(l.Value)]
			}
			if want, assigned := r.variables[int32(variable)]; !assigned || got != want {
				require.Failf(r.t, "wrong location", "variable %d at %d: %+v", variable, offset, l)
			}
			r.checked[l.Kind]++
		}
	}
}

// step executes an allocated instruction, and checks before and part way through it.
func (r *run) step(i uint32) {
	r.check(instSize * i)
	switch in := r.out.Insts[i]; in.Op {
	case asm.Copy:
		r.values[in.Regs[0]] = r.values[in.Regs[1]]
	case asm.Spill:
		r.slots[in.Mem.Disp] = r.values[in.Regs[0]]
	case asm.Reload:
		r.values[in.Regs[0]] = r.slots[in.Mem.Disp]
	case asm.Remat:
		r.values[in.Regs[0]] = r.value(asm.Reg(in.Imm))
	default:
		form := r.m.Forms[in.Op]
		if form.Traits&asm.Calls != 0 {
			form.Writes = ^r.m.Preserved
		}
		for reg := range form.Writes.All() {
			r.values[reg] = r.fresh()
		}
		for j, role := range form.Roles {
			if role&asm.Def != 0 {
				r.values[in.Regs[j]] = r.fresh()
				r.values[r.f.Insts[in.Loc].Regs[j]] = r.count
			}
		}
	}
	r.check(instSize*i + 1)
}

func (r *run) value(reg asm.Reg) int {
	if r.f.ConstDef(reg) != nil {
		return -int(reg)
	}
	return r.values[reg]
}

func (r *run) block(b asm.Block) {
	pos, code := r.f.Blocks[b].Insts.Start, r.out.Blocks[b].Insts
	for i := code.Start; i < code.End; i++ {
		for ; pos <= r.out.Insts[i].Loc; pos++ {
			if as, ok := r.assignments[pos]; ok {
				r.variables[as.Variable] = r.value(as.Value)
			}
			if in := r.f.Insts[pos]; in.Op == asm.Copy && in.Regs[0].Virtual() {
				r.values[in.Regs[0]] = r.values[in.Regs[1]]
			}
		}
		r.step(i)
	}
}

func (r *run) walk(random *rand.Rand, blocks int) {
	for b := asm.Block(0); blocks > 0; blocks-- {
		r.block(b)
		edges := r.f.Succs(b)
		if len(edges) == 0 {
			return
		}
		taken := random.IntN(len(edges))
		if via := r.out.Succs(b)[taken].To; via != edges[taken].To {
			for i := r.out.Blocks[via].Insts.Start; i < r.out.Blocks[via].Insts.End; i++ {
				r.step(i)
			}
		}
		var args []int
		for _, arg := range r.f.Args(edges[taken]) {
			args = append(args, r.value(arg))
		}
		b = edges[taken].To
		for i, param := range r.f.Params(b) {
			r.values[param] = args[i]
		}
	}
}

// randomAssignments gives variables the parameters of blocks and the operands of instructions.
func randomAssignments(random *rand.Rand, f *asm.Func, variables int) (list []regalloc.Assignment) {
	for _, b := range f.Layout {
		seen := slices.Clone(f.Params(b))
		code := f.Code(b)
		for i, in := range code {
			betweenOps := in.Op != asm.Copy && (i == 0 || code[i-1].Op != asm.Copy || code[i-1].Regs[0].Virtual())
			if betweenOps && len(seen) > 0 && random.IntN(3) == 0 {
				pos := int32(f.Blocks[b].Insts.Start) + int32(i)
				list = append(list, regalloc.Assignment{Pos: pos, Variable: random.Int32N(int32(variables)), Value: seen[random.IntN(len(seen))]})
			}
			for _, r := range in.Regs {
				if r.Virtual() && f.ConstDef(r) == nil {
					seen = append(seen, r)
				}
			}
		}
	}
	return list
}

func TestTrackedLocationsHoldTheirValues(t *testing.T) {
	var checked [asm.Constant]int
	for _, regs := range []int{4, 6, 15} {
		m := machine(regs)
		a := regalloc.New(m)
		for seed := range uint64(400) {
			blocks, variables, random := 1+int(seed%17), []int{2, 8, 30}[seed/3%3], rand.New(rand.NewPCG(seed, 1))
			if seed%50 == 0 {
				blocks = 150
			}
			f := randomFunc(seed, blocks, 1+int(seed%7), []int{0, 2, 5, 30}[seed%4], []int{3, 10, 60}[seed%3])
			assignments := randomAssignments(random, f, variables)
			r := run{t: t, m: m, f: f, assignments: map[uint32]regalloc.Assignment{}, checked: checked}
			for _, as := range assignments {
				r.assignments[uint32(as.Pos)] = as
			}
			a.ByBlock = seed%5 == 0
			r.out, r.locations = track(a, f, variables, assignments)
			for range 3 {
				r.values, r.slots, r.variables = map[asm.Reg]int{2: r.fresh(), firstVector: r.fresh()}, map[int32]int{}, map[int32]int{}
				r.walk(random, 4*blocks)
			}
			checked = r.checked
		}
	}
	assert.Greater(t, min(checked[asm.InRegister], checked[asm.InFrame]), 100000)
}

func TestADeadValueLastsUntilItIsOverwritten(t *testing.T) {
	f := &asm.Func{}
	x := f.NewReg(asm.Vector, 8)
	f.Place(f.NewBlock())
	f.Append(inst(immediate, x), inst(consume, x), inst(immediate, f.NewReg(asm.Int, 8)), inst(call), inst(ret))
	_, locations := track(regalloc.New(machine(6)), f, 1, []regalloc.Assignment{{Pos: 1, Value: x}})
	assert.Equal(t, []asm.Location{{Range: asm.Range{Start: instSize, End: 3*instSize + 1}, Kind: asm.InRegister, Value: firstVector}}, locations[0])
}
