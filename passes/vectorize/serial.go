package vectorize

import (
	"math"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
)

// A step is what makes a serial value. The steps run for each lane in turn, after the rest of the body.
// Most add a term to a sum. If an iteration may skip that, it adds -0 instead, which changes nothing.

func (p *plan) admitsStep(op *ir.Op) bool {
	var base *ir.Value
	for i := range op.Operands() {
		if p.factOf(op.Operand(i)).shape == partial {
			return p.refuse(usesEarlierIteration)
		}
	}
	if def := op.Def(); def == arith.AddFDef || def == arith.SubFDef {
		if p.factOf(op.Operand(1)).shape != serial {
			base = op.Operand(0)
		} else if def == arith.AddFDef && p.factOf(op.Operand(0)).shape != serial {
			base = op.Operand(1)
		}
	}
	f := p.ownFact(op.Result())
	f.shape, f.base = serial, base
	return true
}

// commonBase returns the value that each of two is, or adds a term to. It may be nil.
func commonBase(x, y, xBase, yBase *ir.Value) *ir.Value {
	switch {
	case xBase == y:
		return y
	case yBase == x:
		return x
	case xBase == yBase:
		return xBase
	}
	return nil
}

// termOf returns the operand that an op adds to its base, or subtracts.
func (p *plan) termOf(op *ir.Op) *ir.Value {
	if p.factOf(op.Result()).base == op.Operand(0) {
		return op.Operand(1)
	}
	return op.Operand(0)
}

// choiceOf returns the condition and the two values behind the result of a select or an if.
func choiceOf(result *ir.Value) []*ir.Value {
	op := result.Op()
	if op.Def() != scf.IfDef {
		return ir.ValuesOf(op.Operands())
	}
	yielded := func(arm int) *ir.Value { return op.Regions()[arm].Entry().Last().Operand(result.Index()) }
	return []*ir.Value{op.Operand(0), yielded(0), yielded(1)}
}

// isInSight reports whether what stands for a value can be used at the end of the body.
func (p *plan) isInSight(v *ir.Value) bool {
	if p.holds(v) {
		for block := v.Block(); block != p.body; block = block.Region().Op().Block() {
			if p.isGuarded(block) {
				return false
			}
		}
	}
	return true
}

func (e *emitter) noTerm(v *ir.Value) *ir.Value {
	return e.splat(ir.FloatAttrOf(v.Type().(ir.FloatType), math.Copysign(0, -1)))
}

// term returns what v adds to a base.
func (e *emitter) term(v, base *ir.Value) *ir.Value {
	if v == base {
		return e.noTerm(v)
	}
	return e.made[v].term
}

// isSum reports whether an iteration only adds terms to a serial value.
func (p *plan) isSum(c carried) bool {
	v := c.next
	for v != nil && v != c.arg {
		v = p.factOf(v).base
	}
	return v != nil
}

// runSteps takes the serial values through the iterations that the lanes stand for.
func (e *emitter) runSteps(state []*ir.Value) {
	b := &e.b
	for _, v := range e.steps {
		if m := e.made[v]; m != nil && e.mask != nil {
			m.term = arith.Select(b, e.mask, m.term, e.noTerm(v))
		}
	}
	now := map[*ir.Value]*ir.Value{}
	for lane := range e.lanes {
		inLane := func(v *ir.Value) *ir.Value {
			if e.factOf(v).shape == serial {
				return now[v]
			}
			return e.extract(v, lane)
		}
		for i, c := range e.carried {
			now[c.arg] = state[i]
		}
		for _, v := range e.steps {
			switch b.Loc = v.Op().Loc(); {
			case e.factOf(v).base != nil:
				now[v] = arith.AddF(b, now[e.factOf(v).base], vector.Extract(b, e.made[v].term, lane))
			case v.Op().Def() == scf.IfDef:
				choice := choiceOf(v)
				now[v] = arith.Select(b, inLane(choice[0]), inLane(choice[1]), inLane(choice[2]))
			default:
				now[v] = copyOf(b, v.Op(), inLane, v.Type()).Result()
			}
		}
		for i, c := range e.carried {
			if e.factOf(c.arg).shape != serial {
				continue
			}
			if state[i] = inLane(c.next); e.mask != nil && !e.isSum(c) {
				state[i] = arith.Select(b, vector.Extract(b, e.mask, lane), state[i], now[c.arg])
			}
		}
	}
}
