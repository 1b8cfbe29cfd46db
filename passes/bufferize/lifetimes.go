package bufferize

import (
	"slices"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
)

// step is something to be done in front of an op, or on one of its edges.
type step struct {
	before *ir.Op
	edge   *ir.Edge
	// ending lists the owners that go no further: each is freed, unless a lane takes it over.
	ending []handover
	// sender and lanes are set if values pass through a junction here.
	sender *sender
	lanes  []*ir.Value
}

// handover is an owner, and the lanes that may be in its memory.
type handover struct {
	owner *holding
	heirs []int
	// isSure says that the first of them is the owner itself.
	isSure bool
}

// planner finds where each owner ends. What a lane may own or be in is found on the way, so it goes
// over the function again until it learns nothing new.
type planner struct {
	*ownership
	steps      []step
	dying      [][]*holding // By position: those whose last use is that op, or inside it.
	marks      int
	hasLearned bool
}

func (o *ownership) plan() []step {
	p := &planner{ownership: o, dying: make([][]*holding, len(o.ops)), hasLearned: true}
	for p.hasLearned {
		p.steps, p.hasLearned = p.steps[:0], false
		p.region(o.body, nil, nil)
	}
	return p.steps
}

func (p *planner) newMark() int {
	p.marks++
	return p.marks
}

func (p *planner) holdingsOf(values []*ir.Value) (found []*holding) {
	for _, v := range values {
		if h := p.of(v); h != nil && h.value == v {
			found = append(found, h)
		}
	}
	return found
}

// region plans a region that is given some holdings, and whose terminators may send to some junctions.
func (p *planner) region(r *ir.Region, given []*holding, exits map[*ir.Op]exit) {
	r.WalkReachable(func(block *ir.Block) {
		held := slices.Concat(given, p.survivors(block), p.holdingsOf(block.Args()))
		if block.First() == nil {
			return
		}
		p.free(block.First(), p.hold(block, held, p.start(block.First())))
		for op := range block.Ops() {
			if op.Has(ir.Terminator) {
				p.inside(op)
				p.leave(op, slices.DeleteFunc(held, func(h *holding) bool { return h.holder != block }), exits)
			} else {
				held = append(held, p.op(op)...)
			}
		}
	})
}

// exit is a sender and the junction that it sends to.
type exit struct {
	sender
	junction
}

// survivors returns the holdings of a region that are alive at the start of one of its blocks, and marks them.
func (p *planner) survivors(block *ir.Block) []*holding {
	mark, alive := p.newMark(), slices.Clone(p.liveIn[block])
	for _, h := range alive {
		h.mark = mark
	}
	for i := 0; i < len(alive); i++ {
		for _, source := range alive[i].sources {
			if source.mark != mark && source.value.Block().Region() == block.Region() {
				source.mark, alive = mark, append(alive, source)
			}
		}
	}
	return alive
}

// hold makes a block answer for some holdings from a position on, and returns those that end there at once.
func (p *planner) hold(block *ir.Block, holdings []*holding, from position) (ended []*holding) {
	for _, h := range holdings {
		h.holder, h.isUnused, h.dependents = block, false, 0
	}
	var unused []*holding
	for _, h := range holdings {
		for _, source := range h.sources {
			if source.holder == block {
				source.dependents++
			}
		}
		switch last, isUsed := h.lastUse(from, p.end(block.Last())); {
		case leadsTo(block, h.liveIn):
		case isUsed:
			at := p.start(p.opIn(block.Region(), last))
			p.dying[at] = append(p.dying[at], h)
		default:
			unused = append(unused, h)
		}
	}
	return p.release(block, unused)
}

// release notes that some holdings have had their last use, and returns all that end with that.
func (p *planner) release(block *ir.Block, unused []*holding) (ended []*holding) {
	end := func(h *holding) {
		if h.holder == block && h.isUnused && h.dependents == 0 {
			h.holder, ended = nil, append(ended, h)
		}
	}
	for _, h := range unused {
		h.isUnused = true
		end(h)
	}
	for i := 0; i < len(ended); i++ {
		for _, source := range ended[i].sources {
			if source.holder == block {
				source.dependents--
				end(source)
			}
		}
	}
	return ended
}

func (p *planner) free(before *ir.Op, ended []*holding) {
	if s := (step{before: before, ending: handoversOf(ended)}); s.ending != nil && before != nil {
		p.steps = append(p.steps, s)
	}
}

func handoversOf(ended []*holding) (handovers []handover) {
	for _, h := range ended {
		if h.mayOwn {
			handovers = append(handovers, handover{owner: h})
		}
	}
	return handovers
}

func (p *planner) inside(op *ir.Op) {
	for _, r := range regionsOf(op) {
		p.region(r, nil, nil)
	}
}

// op plans an op that is not a terminator, and returns the holdings of its results.
func (p *planner) op(op *ir.Op) []*holding {
	block, dying := op.Block(), p.dying[p.start(op)]
	p.dying[p.start(op)] = nil
	junctions := junctionsOf(op)
	if slices.ContainsFunc(junctions, func(j junction) bool { return slices.ContainsFunc(j.lanes(), isMemRef) }) {
		dying = p.structured(op, junctions, dying)
	} else {
		p.inside(op)
	}
	results := p.holdingsOf(op.Results())
	p.free(op.Next(), append(p.hold(block, results, p.end(op)+1), p.release(block, dying)...))
	return results
}

// structured plans an op whose lanes may take over those that die in it. It returns the rest of those.
func (p *planner) structured(op *ir.Op, junctions []junction, dying []*holding) (rest []*holding) {
	runsOnce := !op.Has(ir.Loop) && lists.All(op.Regions(), func(r *ir.Region) bool { return r.HasOneBlock() })
	var given []*holding
	for _, h := range dying {
		if _, isUsedInside := h.lastUse(p.start(op)+1, p.end(op)); isUsedInside && !runsOnce {
			rest = append(rest, h)
		} else {
			given = append(given, h)
		}
	}
	given = p.release(op.Block(), given)
	exits := map[*ir.Op]exit{}
	for _, j := range junctions {
		for _, s := range j.senders {
			if exits[s.op] = (exit{s, j}); s.op == op {
				p.send(exit{s, j}, given)
				given = nil
			}
		}
	}
	for _, r := range op.Regions() {
		p.region(r, given, exits)
	}
	return rest
}

// leave plans a terminator, given what its block still holds.
func (p *planner) leave(op *ir.Op, held []*holding, exits map[*ir.Op]exit) {
	p.dying[p.start(op)] = nil
	for _, h := range held {
		h.holder = nil
	}
	for i := range op.Successors() {
		edge := &op.Successors()[i]
		p.survivors(edge.Target())
		ending := slices.DeleteFunc(slices.Clone(held), func(h *holding) bool { return h.mark == p.marks })
		p.send(exit{sender{op: op, edge: edge}, junction{receivers: []receiver{{block: edge.Target()}}}}, ending)
	}
	switch e, isExit := exits[op]; {
	case isExit:
		p.send(e, held)
	case op.Has(ir.Returns):
		p.steps = append(p.steps, step{before: op, ending: handoversOf(held), sender: &sender{op: op}})
	case len(op.Successors()) == 0:
		p.free(op, held)
	}
}

// send passes values to a junction, with the ownership of those ending holdings that they may be in.
func (p *planner) send(e exit, ending []*holding) {
	s := step{before: e.op, edge: e.edge, ending: handoversOf(ending), sender: &e.sender, lanes: e.lanes()}
	handovers := make(map[*holding]*handover, len(ending))
	for _, h := range ending {
		handovers[h] = nil
	}
	for i := range s.ending {
		handovers[s.ending[i].owner] = &s.ending[i]
	}
	for lane, v := range s.lanes {
		if isMemRef(v) {
			p.trace(e, lane, handovers)
		}
	}
	isOwning := make([]bool, len(s.lanes))
	for _, b := range s.ending {
		if b.isSure && b.owner.isSureToOwn() {
			isOwning[b.heirs[0]] = true
		}
		takers := b.heirs
		if b.isSure {
			takers = takers[:1]
		}
		for _, taker := range takers {
			p.eachReceiver(e, taker, func(h *holding, others []*ir.Value) {
				p.learn(&h.mayOwn)
				for _, heir := range b.heirs {
					p.addSource(p.of(others[heir]), h)
				}
			})
		}
	}
	for lane, v := range s.lanes {
		if isMemRef(v) && !isOwning[lane] {
			p.eachReceiver(e, lane, func(h *holding, _ []*ir.Value) { p.learn(&h.mayBorrow) })
		}
	}
	p.steps = append(p.steps, s)
}

// trace finds what the value in a lane may be in. It is heir to those that end, and depends on the rest.
func (p *planner) trace(e exit, lane int, ending map[*holding]*handover) {
	sent := p.of(e.uses()[lane].Value())
	if sent == nil {
		return
	}
	sent.mark = p.newMark()
	for pending := []*holding{sent}; len(pending) > 0; pending = pending[1:] {
		h := pending[0]
		b, isEnding := ending[h]
		switch {
		case !isEnding:
			p.eachReceiver(e, lane, func(receiver *holding, _ []*ir.Value) { p.addSource(receiver, h) })
			continue
		case b != nil && h == sent && !b.isSure:
			b.heirs, b.isSure = slices.Insert(b.heirs, 0, lane), true
		case b != nil:
			b.heirs = append(b.heirs, lane)
		}
		for _, source := range h.sources {
			if source.mark != p.marks {
				source.mark, pending = p.marks, append(pending, source)
			}
		}
	}
}

// eachReceiver visits the holding that each receiver has in a lane, with the values of that receiver.
func (p *planner) eachReceiver(e exit, lane int, visit func(h *holding, values []*ir.Value)) {
	for _, r := range e.receivers {
		visit(p.of(r.values()[lane]), r.values())
	}
}

func (p *planner) learn(fact *bool) {
	p.hasLearned, *fact = p.hasLearned || !*fact, true
}

func (p *planner) addSource(h, source *holding) {
	if h != source && !slices.Contains(h.sources, source) {
		h.sources, p.hasLearned = append(h.sources, source), true
	}
}
