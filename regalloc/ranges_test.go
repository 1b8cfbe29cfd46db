package regalloc_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/regalloc"
)

// covers reports whether a range holds its value just before an instruction of its block.
func covers(r regalloc.LiveRange, i uint32) bool {
	return (r.IsLiveIn || r.Write < i) && (r.IsLiveOut || i <= r.Read)
}

func TestLiveRangesHoldEachOperandWhereItIsRead(t *testing.T) {
	m := partlyPreserving(6)
	a := regalloc.New(m)
	operands, spilled := 0, 0
	for seed := range uint64(200) {
		f := randomFunc(seed, 1+int(seed%17), 1+int(seed%7), []int{0, 2, 5, 30}[seed%4], []int{3, 10, 60}[seed%3])
		a.ByBlock = seed%5 == 0
		result, ranges := &a.Allocate(f).Func, a.LiveRanges()
		for _, b := range f.Layout {
			i := result.Blocks[b].Insts.Start
			for _, original := range f.Code(b) {
				if original.Op == asm.Copy {
					continue
				}
				for result.Insts[i].Op <= asm.Remat {
					i++
				}
				live := slices.DeleteFunc(slices.Clone(ranges[b]), func(r regalloc.LiveRange) bool { return !covers(r, i) })
				homes := map[asm.LiveRange]bool{}
				for _, r := range live {
					homes[asm.LiveRange{Reg: r.Reg, Slot: r.Slot}] = true
				}
				require.Len(t, homes, len(live), "seed %d: two values are in one place", seed)
				for j, role := range m.Forms[original.Op].Roles {
					if in := result.Insts[i]; role&asm.Use != 0 && original.Regs[j].Virtual() && f.ConstDef(original.Regs[j]) == nil {
						at := slices.IndexFunc(live, func(r regalloc.LiveRange) bool {
							return r.Value == original.Regs[j] && (r.Reg != asm.NoReg && slices.Contains(in.Regs[:], r.Reg) || r.Reg == asm.NoReg && in.Mem.Kind == asm.MemSpill && r.Slot == in.Mem.Disp)
						})
						require.GreaterOrEqual(t, at, 0, "seed %d: no range has operand %d of %v", seed, j, in)
						if operands++; live[at].Reg == asm.NoReg {
							spilled++
						}
					}
				}
				i++
			}
		}
	}
	require.Greater(t, spilled, 100)
	require.Greater(t, operands, 2*spilled)
}
