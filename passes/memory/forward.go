package memory

import (
	"slices"

	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// Forward replaces a load with what an earlier access left in the same element, erases a store that the next overwrites, and then carries
// through each loop the elements that stay the same in it. Equal indices must be one value.
var Forward = passes.BodyPass("forward-memref-accesses", "keep the elements of memrefs in registers", (*forwarder).run)

// Reuse is [Forward], but carries nothing, and so leaves loops as plain as they were.
var Reuse = passes.BodyPass("reuse-memref-accesses", "replace loads with what earlier accesses have left", func(f *forwarder, body *ir.Region) {
	f.leavesLoops = true
	f.run(body)
})

type forwarder struct {
	leavesLoops bool
	survey      survey
	// What is known at the ends of the blocks of the regions in hand, and by block id, 1 + the index of that.
	ends  []known
	endOf []int32
}

// known is the latest accesses whose elements have not been written since.
type known struct {
	accesses [20]memref.Access
	count    int
	// unread is the first of them since which nothing may have read memory, apart from the others listed.
	unread int
}

func (k *known) add(a memref.Access) {
	if k.count == len(k.accesses) {
		k.remove(0)
	}
	k.accesses[k.count] = a
	k.count++
}

func (k *known) remove(i int) {
	if k.count = i + copy(k.accesses[i:], k.accesses[i+1:k.count]); i < k.unread {
		k.unread--
	}
}

func (k *known) removeIf(isStale func(memref.Access) bool) {
	for i := k.count - 1; i >= 0; i-- {
		if isStale(k.accesses[i]) {
			k.remove(i)
		}
	}
}

func (k *known) clear() { k.count, k.unread = 0, 0 }

// read notes a load that stays.
func (k *known) read(load memref.Access) {
	for i := k.count - 1; i >= k.unread; i-- {
		if a := k.accesses[i]; a.IsStore() && a.MayOverlap(load) {
			k.unread = i + 1
		}
	}
}

// overwrite notes a store, and erases an earlier one to the same place if nothing can have seen that.
func (k *known) overwrite(store memref.Access) {
	for i := k.unread; i < k.count; i++ {
		if earlier := k.accesses[i]; earlier.IsStore() && earlier.Block() == store.Block() && earlier.IsAt(store) {
			k.remove(i)
			earlier.Erase()
			break
		}
	}
	k.removeIf(store.MayOverlap)
}

func (f *forwarder) run(body *ir.Region) {
	if body.Arena().MayHold(memref.Dialect) {
		f.endOf = ir.Zeroed(f.endOf, body.Arena().NumBlocks())
		f.region(body, &known{})
	}
}

// atStart returns what is known on every way into a block. Nothing is, on one from a block that is yet to come.
func (f *forwarder) atStart(block *ir.Block) (k known) {
	isFirst := true
	for edge := range block.Predecessors() {
		index := *ir.At(&f.endOf, edge.Op().Block().ID())
		if index == 0 {
			return known{}
		}
		if end := &f.ends[index-1]; isFirst {
			k, isFirst = *end, false
		} else {
			k.removeIf(func(a memref.Access) bool { return !slices.Contains(end.accesses[:end.count], a) })
		}
	}
	return k
}

func (f *forwarder) region(r *ir.Region, outer *known) {
	if r.Entry() == nil {
		return
	}
	k, height := *outer, len(f.ends)
	for block := r.Entry(); block != nil; block = block.Next() {
		if !block.IsEntry() {
			k = f.atStart(block)
		}
		for op := range block.Ops() {
			if !op.Has(ir.NoMemoryEffect) || len(op.Regions()) > 0 {
				f.op(op, &k)
			}
		}
		if k.count > 0 && len(block.Successors()) > 0 {
			f.ends = append(f.ends, k)
			*ir.At(&f.endOf, block.ID()) = int32(len(f.ends))
		}
	}
	f.ends = f.ends[:height]
}

func (f *forwarder) op(op *ir.Op, k *known) {
	access, isAccess := memref.AccessOf(op)
	switch {
	case isAccess && access.IsStore():
		k.overwrite(access)
		k.add(access)
	case isAccess:
		if i := slices.IndexFunc(k.accesses[:k.count], access.IsAt); i >= 0 && isNumber(access) {
			op.ReplaceWith(k.accesses[i].Element())
		} else {
			k.read(access)
			k.add(access)
		}
	case op.Has(ir.Isolated):
	default:
		k.unread = k.count
		first := firstRegions(op)
		for _, r := range op.Regions()[:first] {
			f.region(r, k)
		}
		if keeper, ok := op.Typed().(memref.Keeper); ok {
			k.removeIf(func(a memref.Access) bool { return keeper.MayChange(a.Array()) })
		} else if mayWrite(op) {
			k.clear()
		} else if k.count > 0 && len(op.Regions()) > 0 {
			f.forgetWrites(op, k)
		}
		for _, r := range op.Regions()[first:] {
			f.region(r, k)
		}
		if !f.leavesLoops {
			f.carryElements(op)
		}
	}
}

// firstRegions returns how many of an op's regions can run only before it has done anything else.
func firstRegions(op *ir.Op) int {
	switch {
	case op.Def().Flows == nil || op.Has(ir.Loop) || !op.Has(ir.RecursiveEffects):
		return 0
	case isChooser(op):
		return len(op.Regions())
	}
	return 1
}

func (f *forwarder) forgetWrites(op *ir.Op, k *known) {
	if f.survey.take(op); f.survey.writesMore {
		k.clear()
	}
	k.removeIf(f.survey.isKept)
	for _, access := range f.survey.accesses {
		if access.IsStore() {
			k.removeIf(access.MayOverlap)
		}
	}
}

// isNumber leaves out large vectors, and memrefs, which would be no better off out of memory.
func isNumber(a memref.Access) bool { return ir.IsNumber(a.Element().Type()) }
