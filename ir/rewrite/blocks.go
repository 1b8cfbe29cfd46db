package rewrite

import "github.com/ksc/ksc/ir"

// flowSimplifier tidies the control-flow graphs of the regions that may have several blocks.
type flowSimplifier struct {
	regions   []*ir.Region
	reachable []bool      // By block id.
	order     []*ir.Block // The reachable blocks of one region, each after those that dominate it.
}

func (s *flowSimplifier) simplify(r *Rewriter) {
	s.reachable = ir.Zeroed(s.reachable, r.root.Arena().NumBlocks())
	for _, region := range s.regions {
		if region.Entry() == region.Last() || region != r.root && region.Op().Block() == nil {
			continue
		}
		s.eraseUnreachable(r, region)
		// Backwards, so that an edge into a chain of empty blocks is redirected once.
		for b := region.Last(); !b.IsEntry(); {
			previous := b.Prev()
			bypass(r, b)
			b = previous
		}
		// In this order, the uses of an argument that is passed from block to block move once.
		for _, b := range s.order {
			if b.Region() == nil {
				continue
			}
			simplifyArgs(r, b)
			for absorbSuccessor(r, b) {
			}
		}
		if r.remover.Finish(); region.HasOneBlock() {
			r.revisitHolder(region.Entry())
		}
	}
}

func (s *flowSimplifier) eraseUnreachable(r *Rewriter, region *ir.Region) {
	s.order = append(s.order[:0], region.Entry())
	s.reachable[region.Entry().ID()] = true
	for next := 0; next < len(s.order); next++ {
		edges := s.order[next].Successors()
		for i := range edges {
			if target := edges[i].Target(); !s.reachable[target.ID()] {
				s.reachable[target.ID()] = true
				s.order = append(s.order, target)
			}
		}
	}
	for b := range region.Blocks() {
		if !s.reachable[b.ID()] {
			r.eraseBlock(b)
		}
	}
}

func (r *Rewriter) eraseBlock(b *ir.Block) {
	for b.Last() != nil {
		r.Erase(b.Last())
	}
	b.Erase()
}

// bypass erases a block that only jumps on, and sends its predecessors straight there.
func bypass(r *Rewriter, b *ir.Block) {
	jump := b.First()
	if !jump.Has(ir.Jump) || jump.Successors()[0].Target() == b {
		return
	}
	for _, arg := range b.Args() {
		for use := range arg.Uses() {
			if use.Op() != jump {
				return
			}
		}
	}
	onward := &jump.Successors()[0]
	if onward.Target().OnlyPredecessor() != nil {
		return // It will absorb its successor instead.
	}
	// Else every arm of a chain of ifs would come to pass the variables that any other one sets.
	const mostAdded = 8
	if b.OnlyPredecessor() == nil && len(onward.Args()) > len(b.Args())+mostAdded {
		return
	}
	for edge := range b.Predecessors() {
		if edge.Op().HasManySuccessors() && len(edge.Args()) != len(onward.Args()) || !edge.CanPass(onward.Args()) {
			return
		}
	}
	onward.Target().ForgetBindingsOf(jump)
	for edge := range b.Predecessors() {
		args := ir.ValuesOf(onward.Args())
		for i, v := range args {
			if v.Op() == nil && v.Block() == b {
				args[i] = edge.Args()[v.Index()].Value()
			}
		}
		dropped := ir.ValuesOf(edge.Args())
		edge.Redirect(onward.Target(), args...)
		for _, v := range dropped {
			r.lostUse(v)
		}
		r.Revisit(edge.Op())
	}
	b.Erase()
}

// simplifyArgs removes the arguments of a block that are unused or always the same value.
func simplifyArgs(r *Rewriter, b *ir.Block) {
	if b.IsEntry() {
		return
	}
	r.positions = r.positions[:0]
	for i, arg := range b.Args() {
		if only := onlyIncoming(b, arg); only != nil {
			r.flowChanged = r.flowChanged || arg.IsUsed() // It may have been all that made another argument vary.
			r.ReplaceUses(arg, only)
		} else if arg.IsUsed() {
			continue
		}
		for edge := range b.Predecessors() {
			use := &edge.Args()[i]
			v := use.Value()
			use.Set(nil)
			r.lostUse(v)
		}
		r.positions = append(r.positions, i)
	}
	r.remover.Remove(b, r.positions...)
}

func onlyIncoming(b *ir.Block, arg *ir.Value) *ir.Value {
	var only *ir.Value
	for edge := range b.Predecessors() {
		if v := edge.Args()[arg.Index()].Value(); v != arg && v != only {
			if only != nil {
				return nil
			}
			only = v
		}
	}
	return only
}

// absorbSuccessor merges into b the block that it jumps to, if nothing else leads there.
func absorbSuccessor(r *Rewriter, b *ir.Block) bool {
	jump := b.Last()
	if !jump.Has(ir.Jump) {
		return false
	}
	next := jump.Successors()[0].Target()
	if next == b || next.OnlyPredecessor() == nil {
		return false
	}
	simplifyArgs(r, next)
	next.MergeBefore(jump)
	jump.Erase()
	return true
}
