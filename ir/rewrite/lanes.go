package rewrite

import "github.com/ksc/ksc/ir"

// simplifyLanes removes the lanes of a structured op that nothing reads, and those
// that only ever carry one value from outside it.
func simplifyLanes(r *Rewriter, op *ir.Op) {
	for _, flow := range op.Def().Flows {
		r.positions = r.positions[:0]
		for lane := range op.Receivers(flow.To[0]) {
			if v := invariantOfLane(op, flow, lane); v != nil {
				for _, port := range flow.To {
					r.ReplaceUses(op.Receivers(port)[lane], v)
				}
			} else if isLaneRead(op, flow, lane) {
				continue
			}
			for _, port := range flow.From {
				for sender := range op.Senders(port) {
					r.SetOperand(sender, port.Skip+lane, nil)
				}
			}
			r.positions = append(r.positions, lane)
		}
		op.RemoveLanes(flow, r.positions)
	}
}

func isLaneRead(op *ir.Op, flow ir.Flow, lane int) bool {
	for _, port := range flow.To {
		if op.Receivers(port)[lane].IsUsed() {
			return true
		}
	}
	return false
}

func invariantOfLane(op *ir.Op, flow ir.Flow, lane int) *ir.Value {
	var invariant *ir.Value
	for _, port := range flow.From {
		for sender := range op.Senders(port) {
			v := sender.Operand(port.Skip + lane)
			switch {
			case receives(op, flow, lane, v):
				// It goes round a loop unchanged.
			case invariant != nil && invariant != v, mayBeInside(v, sender, op):
				return nil
			default:
				invariant = v
			}
		}
	}
	return invariant
}

// mayBeInside reports whether an operand of one of op's senders may be defined inside op.
func mayBeInside(v *ir.Value, sender, op *ir.Op) bool {
	const farthest = 32
	for steps := 0; sender != op; sender, steps = sender.Parent(), steps+1 {
		if v.Block() == sender.Block() || steps == farthest || !sender.Block().Region().HasOneBlock() {
			return true
		}
	}
	return false
}

func receives(op *ir.Op, flow ir.Flow, lane int, v *ir.Value) bool {
	for _, port := range flow.To {
		if op.Receivers(port)[lane] == v {
			return true
		}
	}
	return false
}
