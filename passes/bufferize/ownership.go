package bufferize

import (
	"slices"

	"github.com/ksc/ksc/dialects/bufferization"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

// holding is a memref and the views of it, as far as freeing goes. At any time one holding owns each
// buffer that is to be freed. Others may be in the same buffer, and then they keep the owner alive.
type holding struct {
	value *ir.Value
	uses  []position // In order.
	// sources are the holdings whose memory it may be in, when it owns none.
	sources []*holding
	// If both of these hold, flag says at run time whether it owns its memory.
	mayOwn, mayBorrow bool
	flag              *ir.Value
	// isLost says that the program does something with it that rules out freeing.
	isLost bool
	// isExposed says that the program may have its address.
	isExposed bool
	liveIn    map[*ir.Block]bool

	// While a block is being planned:
	holder     *ir.Block // The one that must see to it; nil once that is done.
	isUnused   bool      // Whether its last use there is past.
	dependents int       // How many that the block still holds have it as a source.
	mark       int
}

func (h *holding) isSureToOwn() bool { return h.mayOwn && !h.mayBorrow }

// convention is what freeing must be told about a function.
type convention struct {
	// isNew picks the results of ops that own their memory.
	isNew func(*ir.Value) bool
	// borrows is asked of each result of a call that is not new: whether it may be in the memory of an argument.
	borrows func(*ir.Value) bool
	// exposes picks the ops that may take the address of an operand.
	exposes func(*ir.Op) bool
	// handsOver picks the function's results that its caller is to free.
	handsOver func(result int) bool
}

// ownership is what is to be freed in a function.
type ownership struct {
	*order
	convention
	body      *ir.Region
	holdings  []*holding // By value id. Nil for a memref that has nothing to do with any owner.
	all       []*holding
	liveIn    map[*ir.Block][]*holding
	dominance map[*ir.Region]*ir.Dominance
}

// findHoldings gives the memrefs of a body their holdings and uses.
func findHoldings(body *ir.Region, c convention) (*ownership, error) {
	o := &ownership{order: orderOf(body), convention: c, body: body, liveIn: map[*ir.Block][]*holding{}, dominance: map[*ir.Region]*ir.Dominance{}}
	o.holdings = make([]*holding, body.Arena().NumValues())
	inputs := map[*holding][]*ir.Value{}
	eachJunction(body, func(_ *ir.Op, junctions []junction) {
		for _, j := range junctions {
			for _, r := range j.receivers {
				for lane, v := range r.values() {
					if !isMemRef(v) {
						continue
					}
					h := o.add(v)
					for _, s := range j.senders {
						inputs[h] = append(inputs[h], s.uses()[lane].Value())
					}
				}
			}
		}
	})
	for _, op := range o.ops {
		o.visit(op)
	}
	o.spreadLosses(inputs)
	live := o.liveness()
	for _, h := range o.all {
		if h.isExposed {
			o.keepInScope(h)
		}
		slices.Sort(h.uses)
		blocks, set, err := live.blocks(h.value, h.uses)
		if err != nil {
			return nil, err
		}
		h.liveIn = set
		for _, block := range blocks {
			o.liveIn[block] = append(o.liveIn[block], h)
		}
	}
	return o, nil
}

func (o *ownership) of(v *ir.Value) *holding { return o.holdings[v.ID()] }

func (o *ownership) add(v *ir.Value) *holding {
	h := &holding{value: v}
	o.holdings[v.ID()], o.all = h, append(o.all, h)
	return h
}

func (o *ownership) visit(op *ir.Op) {
	var sources []*holding
	for i := range op.Operands() {
		use := &op.Operands()[i]
		h := o.of(use.Value())
		if h == nil {
			continue
		}
		if sources = append(sources, h); needsMemory(use) {
			h.uses = append(h.uses, o.start(op))
		}
		h.isLost = h.isLost || isLost(use) || o.isPastFreeing(h, op)
	}
	if sources != nil && o.exposes(op) {
		for _, h := range sources {
			h.isExposed = true
		}
	}
	for _, result := range op.Results() {
		switch {
		case !isMemRef(result) || o.of(result) != nil:
		case o.isNew(result):
			o.add(result).mayOwn = true
		case memref.ViewedBy(op) != nil:
			o.holdings[result.ID()] = o.of(memref.ViewedBy(op))
		case op.Def() == bufferization.CloneDef || isCall(op) && !o.borrows(result):
			// It is the program's, and what becomes of it says nothing of the operands.
		case sources != nil:
			o.add(result).sources = slices.Clip(sources)
		}
	}
}

// isPastFreeing reports whether a user is inside the terminator of the holding's own block, which nothing can follow.
func (o *ownership) isPastFreeing(h *holding, user *ir.Op) bool {
	last := h.value.Block().Last()
	return o.start(last) < o.start(user) && o.start(user) <= o.end(last)
}

// spreadLosses leaves to the program every buffer that a lost holding may be in.
func (o *ownership) spreadLosses(inputs map[*holding][]*ir.Value) {
	lost := slices.DeleteFunc(slices.Clone(o.all), func(h *holding) bool { return !h.isLost })
	lose := func(h *holding) {
		if h != nil && !h.isLost {
			h.isLost, lost = true, append(lost, h)
		}
	}
	for ; len(lost) > 0; lost = lost[1:] {
		lost[0].mayOwn = false
		for _, source := range lost[0].sources {
			lose(source)
		}
		for _, v := range inputs[lost[0]] {
			lose(o.of(v))
		}
	}
}

// lastUse returns the position of the last use of h in a range, or false if there is none.
func (h *holding) lastUse(first, last position) (position, bool) {
	i, _ := slices.BinarySearch(h.uses, last+1)
	if i == 0 || h.uses[i-1] < first {
		return 0, false
	}
	return h.uses[i-1], true
}
