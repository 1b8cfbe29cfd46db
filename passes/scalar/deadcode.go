package scalar

import (
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
	"github.com/ksc/ksc/passes"
)

// DeadCode removes the ops, block arguments and lanes that no effect depends on. It
// presumes everything dead until shown otherwise, so unlike canonicalisation it also
// removes a value that only feeds itself round a loop.
var DeadCode = passes.BodyPass("remove-dead-values", "remove what no effect depends on", (*deadCode).run)

// deadCode marks what is live, from the ops with effects back through their operands, and then sweeps the rest.
type deadCode struct {
	body      *ir.Region
	liveOp    []bool // By op id.
	liveValue []bool // By value id.
	pending   []*ir.Value
	positions []int
}

func (d *deadCode) run(body *ir.Region) {
	d.body = body
	d.liveOp = ir.Zeroed(d.liveOp, body.Arena().NumValues())
	d.liveValue = ir.Zeroed(d.liveValue, body.Arena().NumValues())
	d.keepTerminators(body)
	body.Walk(func(op *ir.Op) {
		if !op.IsRemovable() && !op.Has(ir.Terminator) {
			d.keepOp(op)
		}
	})
	for len(d.pending) > 0 {
		v := lists.Pop(&d.pending)
		d.keepSources(v)
	}
	d.sweepArgs(body)
	body.Walk(d.sweep)
}

func (d *deadCode) keepValue(v *ir.Value) {
	if !d.liveValue[v.ID()] {
		d.liveValue[v.ID()] = true
		d.pending = append(d.pending, v)
	}
}

// keepOp keeps an op, those around it, and the operands that it does more with than pass on.
func (d *deadCode) keepOp(op *ir.Op) {
	if d.liveOp[op.ID()] {
		return
	}
	d.liveOp[op.ID()] = true
	operands := op.OwnOperands()
	if op.Def().Flows != nil {
		operands = beforeLanes(operands, op, op)
	}
	if op.Has(ir.Exits) {
		operands = beforeLanes(operands, op.ExitTarget(), op)
	}
	if op.Block().Region() != d.body {
		if op.Has(ir.Terminator) {
			operands = beforeLanes(operands, op.Parent(), op)
		}
		d.keepOp(op.Parent())
	}
	for i := range operands {
		d.keepValue(operands[i].Value())
	}
	if !op.Has(ir.Isolated) {
		for _, r := range op.Regions() {
			d.keepTerminators(r)
		}
	}
}

// beforeLanes returns the operands of sender that come before its lanes of a flow of op.
func beforeLanes(operands []ir.Use, op, sender *ir.Op) []ir.Use {
	for _, flow := range op.Def().Flows {
		for _, port := range flow.From {
			if op.IsSender(port, sender) {
				return operands[:port.Skip]
			}
		}
	}
	return operands
}

func (d *deadCode) keepTerminators(r *ir.Region) {
	for block := range r.Blocks() {
		if last := block.Last(); last != nil && last.Has(ir.Terminator) {
			d.keepOp(last)
		}
	}
}

// keepSources keeps whatever gives v its value.
func (d *deadCode) keepSources(v *ir.Value) {
	switch block := v.Block(); {
	case v.Op() != nil:
		d.keepOp(v.Op())
		d.keepLane(v.Op(), v)
	case !block.IsEntry():
		for edge := range block.Predecessors() {
			d.keepValue(edge.Args()[v.Index()].Value())
		}
	case block.Region() != d.body:
		d.keepLane(block.Region().Op(), v)
	}
}

// keepLane keeps the whole lane of op that v receives, if there is one.
func (d *deadCode) keepLane(op *ir.Op, v *ir.Value) {
	for _, flow := range op.Def().Flows {
		for _, port := range flow.To {
			receivers, lane := op.Receivers(port), v.Index()-port.Skip
			if lane < 0 || lane >= len(receivers) || receivers[lane] != v {
				continue
			}
			for _, from := range flow.From {
				for sender := range op.Senders(from) {
					d.keepValue(sender.Operand(from.Skip + lane))
				}
			}
			for _, to := range flow.To {
				d.keepValue(op.Receivers(to)[lane])
			}
		}
	}
}

func (d *deadCode) sweep(op *ir.Op) {
	if !d.liveOp[op.ID()] {
		op.Erase()
		return
	}
	for _, flow := range op.Def().Flows {
		op.RemoveLanes(flow, d.deadAmong(op.Receivers(flow.To[0])))
	}
	if !op.Has(ir.Isolated) {
		for _, r := range op.Regions() {
			d.sweepArgs(r)
		}
	}
}

func (d *deadCode) sweepArgs(r *ir.Region) {
	var remover ir.ArgRemover
	for block := range r.Blocks() {
		if !block.IsEntry() {
			remover.Remove(block, d.deadAmong(block.Args())...)
		}
	}
	remover.Finish()
}

func (d *deadCode) deadAmong(values []*ir.Value) (positions []int) {
	d.positions = d.positions[:0]
	for i, v := range values {
		if !d.liveValue[v.ID()] {
			d.positions = append(d.positions, i)
		}
	}
	return d.positions
}
