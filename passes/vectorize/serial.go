package vectorize

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
)

// A step makes a serial value: by an op, or else by a choice between the last two of its operands.
type step struct {
	op       *ir.Op
	result   *ir.Value
	operands []*ir.Value
}

// mostSteps bounds the scalar ops in the vector loop.
const mostSteps = 64

func (p *plan) addStep(s step) bool {
	p.facts[s.result], p.steps = fact{shape: serial}, append(p.steps, s)
	for _, v := range s.operands {
		switch p.facts[v].shape {
		case partial:
			return false
		case linear, varying:
			p.work -= 2 // It takes that much to fetch it from its lane.
		}
	}
	return laneSize(s.result.Type()) > 0
}

// runSteps takes the serial values through the passes that the lanes stand for, in order.
func (e *emitter) runSteps(carried []*ir.Value) {
	for pass := range e.lanes {
		lane := pass
		if e.falls {
			lane = e.lanes - 1 - pass
		}
		inLane := func(v *ir.Value) *ir.Value {
			if shape := e.facts[v].shape; shape == linear || shape == varying {
				return vector.Extract(&e.b, e.vector(v), lane)
			}
			return e.scalar(v)
		}
		for i, v := range e.carried {
			if e.facts[v].shape == serial {
				e.scalars[v] = carried[i]
			}
		}
		for _, s := range e.steps {
			if s.op != nil {
				e.b.Loc = s.op.Loc()
				e.scalars[s.result] = e.copyOf(s.op, s.result.Type(), inLane)
			} else {
				e.scalars[s.result] = arith.Select(&e.b, inLane(s.operands[0]), inLane(s.operands[1]), inLane(s.operands[2]))
			}
		}
		for i, v := range e.carried {
			if e.facts[v].shape == serial {
				carried[i] = inLane(e.body.Last().Operand(i))
			}
		}
	}
}
