package bufferize

import (
	"slices"

	"github.com/ksc/ksc/dialects/bufferization"
	"github.com/ksc/ksc/ir"
)

// junction is where control flow brings values together: an [ir.Flow] of an op, or the edges into a
// block. Each sender passes one value in each lane, and each receiver gets one.
type junction struct {
	senders   []sender
	receivers []receiver
}

// sender is the operands of an op from skip on, or else those on one of its edges.
type sender struct {
	op   *ir.Op
	skip int
	edge *ir.Edge
}

// receiver is the arguments of a block, or else the results of an op, from skip on.
type receiver struct {
	block *ir.Block
	op    *ir.Op
	skip  int
}

func (s sender) uses() []ir.Use {
	if s.edge != nil {
		return s.edge.Args()
	}
	return s.op.Operands()[s.skip:]
}

func (r receiver) values() []*ir.Value {
	if r.block != nil {
		return r.block.Args()[r.skip:]
	}
	return r.op.Results()[r.skip:]
}

// lanes returns the values of one receiver, which stand for the lanes.
func (j junction) lanes() []*ir.Value { return j.receivers[0].values() }

func flowsOf(op *ir.Op) []ir.Flow {
	if len(op.Regions()) == 0 {
		return nil
	}
	if carrier, ok := op.Typed().(bufferization.Carrier); ok {
		return carrier.Carries()
	}
	return op.Def().Flows
}

// junctionsOf returns the junctions of a structured op, or nil if it is not known how values pass through it.
func junctionsOf(op *ir.Op) (junctions []junction) {
	for _, flow := range flowsOf(op) {
		var j junction
		for _, port := range flow.From {
			if port.Region == ir.Outside {
				j.senders = append(j.senders, sender{op: op, skip: port.Skip})
				continue
			} else if port.Region == ir.ByLabel {
				for exit := range op.Senders(port) {
					j.senders = append(j.senders, sender{op: exit, skip: port.Skip})
				}
				continue
			}
			for block := range op.Regions()[port.Region].Blocks() {
				if last := block.Last(); len(last.Successors()) == 0 && last.Has(ir.Pure) {
					j.senders = append(j.senders, sender{op: last, skip: port.Skip})
				}
			}
		}
		for _, port := range flow.To {
			r := receiver{op: op, skip: port.Skip}
			if port.Region != ir.Outside {
				r.block = op.Regions()[port.Region].Entry()
			}
			j.receivers = append(j.receivers, r)
		}
		junctions = append(junctions, j)
	}
	return junctions
}

// refuseExits fails if a function leaves a region early, since who owns a buffer is only followed to the ends of regions.
func refuseExits(body *ir.Region) (err error) {
	body.Walk(func(op *ir.Op) {
		if op.Has(ir.Exits) && err == nil {
			err = op.Errorf("cannot stand in a function whose buffers are to be placed or freed")
		}
	})
	return err
}

// junctionAt returns the junction of the edges into a block.
func junctionAt(block *ir.Block) junction {
	j := junction{receivers: []receiver{{block: block}}}
	for edge := range block.Predecessors() {
		j.senders = append(j.senders, sender{op: edge.Op(), edge: edge})
	}
	return j
}

// eachJunction visits the junctions of each op, and then those of each region with several blocks, inner ones
// first. The holder is nil for the latter.
func eachJunction(r *ir.Region, visit func(holder *ir.Op, junctions []junction)) {
	var joins []junction
	for block := range r.Blocks() {
		for op := range block.Ops() {
			if len(op.Regions()) == 0 || op.Has(ir.Isolated) {
				continue
			}
			for _, inner := range op.Regions() {
				eachJunction(inner, visit)
			}
			if junctions := junctionsOf(op); junctions != nil {
				visit(op, junctions)
			}
		}
		if !block.IsEntry() && len(block.Args()) > 0 {
			joins = append(joins, junctionAt(block))
		}
	}
	if joins != nil {
		visit(nil, joins)
	}
}

// passesOn reports whether the operands of a terminator go to a junction.
func passesOn(terminator *ir.Op) bool {
	return len(terminator.Successors()) > 0 || !terminator.Has(ir.Returns) && flowsOf(terminator.Parent()) != nil
}

// resize changes the number of a sender's operands, whose lanes are its last group.
func (s sender) resize(by int, change func()) {
	sizes := make([]int32, len(s.op.Def().Operands))
	for group := range sizes {
		sizes[group] = int32(len(s.op.OperandGroup(group)))
	}
	change()
	if len(sizes) > 1 {
		sizes[len(sizes)-1] += int32(by)
		s.op.SetOperandGroups(sizes...)
	}
}

func (s sender) add(values ...*ir.Value) {
	if s.edge != nil {
		s.edge.AddArgs(values...)
	} else {
		s.resize(len(values), func() { s.op.AddOperands(values...) })
	}
}

func (r receiver) add(t ir.Type) *ir.Value {
	if r.block != nil {
		return r.block.AddArg(t)
	}
	return r.op.AddResult(t)
}

// remove removes some lanes, given in rising order, whose receivers have no uses.
func (j junction) remove(lanes []int) {
	for _, s := range j.senders {
		if s.edge == nil { // An edge loses its values with the block's arguments.
			s.resize(-len(lanes), func() { s.op.RemoveOperands(shifted(lanes, s.skip)...) })
		}
	}
	for _, r := range j.receivers {
		if r.block != nil {
			r.block.RemoveArgs(shifted(lanes, r.skip)...)
		} else {
			r.op.RemoveResults(shifted(lanes, r.skip)...)
		}
	}
}

func shifted(positions []int, by int) []int {
	moved := slices.Clone(positions)
	for i := range moved {
		moved[i] += by
	}
	return moved
}

// without returns a list that lacks the items at some rising positions.
func without[T any](items []T, positions []int) (kept []T) {
	for i, item := range items {
		if len(positions) > 0 && positions[0] == i {
			positions = positions[1:]
		} else {
			kept = append(kept, item)
		}
	}
	return kept
}
