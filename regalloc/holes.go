package regalloc

import (
	"math/bits"
	"slices"
	"sort"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
)

const wordBits = 64

// These keep the analysis linear. Past either, a value counts as live in all the blocks that it spans.
const (
	mostLiveBlocks  = 256
	farWordsPerInst = 4
)

// liveIn reports whether v may be live on entry to a block.
func (a *Allocator) liveIn(v *value, rank int32) bool {
	if rank <= v.defRank || rank > v.endRank {
		return false
	}
	holes, bit := v.holes, uint32(rank-v.defRank-1)
	if v.endRank-v.defRank > wordBits && holes != 0 {
		holes = a.farHoles[holes-1+uint64(bit/wordBits)]
	}
	return holes>>(bit%wordBits)&1 == 0
}

// findHoles finishes the lifetimes, and finds the blocks that each skips.
func (a *Allocator) findHoles() {
	a.farHoles, a.visited = a.farHoles[:0], a.visited[:0]
	for i := range a.f.Values {
		v := &a.values[int(asm.FirstVirtual)+i]
		v.end = max(v.end, v.def)
		v.slot.start, v.slot.end = v.def, v.end
		if span := v.endRank - v.defRank; span <= 1 || a.ByBlock {
			continue
		} else if span <= wordBits {
			v.holes = ^a.liveBlocks(v)
		} else if len(a.farHoles) < farWordsPerInst*len(a.f.Insts) {
			a.findFarHoles(v, int32(i)+1)
		}
	}
}

// liveBlocks returns a bit for each block after v's own that v is live on entry to.
func (a *Allocator) liveBlocks(v *value) (live uint64) {
	bit := func(rank int32) uint64 { return 1 << uint32(rank-v.defRank-1) } // Zero for v's own block.
	rank := v.defRank
	for _, pos := range a.uses[v.firstUse:v.endUse] {
		for a.blocks[rank].last < pos {
			rank++
		}
		live |= bit(rank)
	}
	for work := live; work != 0; {
		next := v.defRank + 1 + int32(bits.TrailingZeros64(work))
		work &= work - 1
		for _, p := range a.predsOf(&a.blocks[next]) {
			work |= bit(p.rank) &^ live
			live |= bit(p.rank)
		}
	}
	return live
}

// findFarHoles is for a value that spans many blocks. Most such are used nearby, and then only on the way out after an error.
func (a *Allocator) findFarHoles(v *value, stamp int32) {
	if len(a.visited) == 0 {
		a.visited = ir.Zeroed(a.visited, len(a.blocks))
	}
	live := a.stack[:0]
	visit := func(rank int32) {
		if rank > v.defRank && a.visited[rank] != stamp {
			a.visited[rank], live = stamp, append(live, rank)
		}
	}
	for _, pos := range a.uses[v.firstUse:v.endUse] {
		visit(int32(sort.Search(len(a.blocks), func(i int) bool { return a.blocks[i].last >= pos })))
	}
	for i := 0; i < len(live) && len(live) <= mostLiveBlocks; i++ {
		for _, p := range a.predsOf(&a.blocks[live[i]]) {
			if visit(p.rank); len(live) > mostLiveBlocks {
				break
			}
		}
	}
	if a.stack = live; len(live) > mostLiveBlocks {
		return
	}
	v.holes = uint64(len(a.farHoles)) + 1
	a.farHoles = append(a.farHoles, slices.Repeat([]uint64{1<<wordBits - 1}, int(v.endRank-v.defRank+wordBits-1)/wordBits)...)
	for _, rank := range live {
		if bit := uint64(rank - v.defRank - 1); rank <= v.endRank {
			a.farHoles[v.holes-1+bit/wordBits] &^= 1 << (bit % wordBits)
		}
	}
}
