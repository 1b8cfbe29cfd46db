package bufferize

import "github.com/ksc/ksc/ir"

// A function may have maxLivePairs pairs of an array and a block that it is alive at the start of, and livePairsPerOp
// more for each op. Many arrays across many blocks would otherwise take quadratic time and memory.
const maxLivePairs, livePairsPerOp = 1 << 21, 16

// liveness finds in which blocks values are alive.
type liveness struct {
	order     *order
	pairsLeft int
}

func (o *order) liveness() *liveness { return &liveness{o, maxLivePairs + livePairsPerOp*len(o.ops)} }

// blocks returns those of its own region at whose start a value is still to be used, given the positions of its uses.
func (l *liveness) blocks(v *ir.Value, uses []position) (list []*ir.Block, set map[*ir.Block]bool, err error) {
	home := v.Block()
	if home.Region().HasOneBlock() {
		return nil, nil, nil
	}
	add := func(block *ir.Block) {
		if block == home || set[block] {
			return
		}
		if set == nil {
			set = map[*ir.Block]bool{}
		}
		set[block], list = true, append(list, block)
	}
	for _, at := range uses {
		add(l.order.opIn(home.Region(), at).Block())
	}
	for i := 0; i < len(list); i++ {
		for edge := range list[i].Predecessors() {
			add(edge.Op().Block())
		}
	}
	if l.pairsLeft -= len(list); l.pairsLeft < 0 {
		return nil, nil, home.Region().Op().Errorf("has too many tensors or memrefs that are alive across too many blocks")
	}
	return list, set, nil
}

// leadsTo reports whether some successor of a block is in a set.
func leadsTo(block *ir.Block, set map[*ir.Block]bool) bool {
	edges := block.Successors()
	for i := 0; i < len(edges) && set != nil; i++ {
		if set[edges[i].Target()] {
			return true
		}
	}
	return false
}
