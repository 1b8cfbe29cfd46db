package scalar

import (
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// SCCP is Wegman and Zadeck's sparse conditional constant propagation. It presumes each
// value constant and each block unreachable until shown otherwise, so it finds constants
// that go round loops. It leaves the branches that they decide to canonicalisation.
var SCCP = passes.BodyPass("sccp", "propagate constants along the paths that can be taken", (*propagator).run)

// A propagator visits ops from a worklist until no value moves further down the lattice.
type propagator struct {
	facts     []latticeValue // By value id.
	reached   []bool         // By block id.
	pending   []*ir.Op
	isPending []bool // By op id.
}

// latticeValue is what is known of a value: nothing yet, that it is a constant, or that it varies.
type latticeValue struct {
	constant ir.Attribute
	holder   *ir.OpDef // The op that can hold the constant.
	varies   bool
}

var varying = latticeValue{varies: true}

func (p *propagator) run(body *ir.Region) {
	p.facts = ir.Zeroed(p.facts, body.Arena().NumValues())
	p.reached = ir.Zeroed(p.reached, body.Arena().NumBlocks())
	p.isPending = ir.Zeroed(p.isPending, body.Arena().NumValues())
	p.learnAll(body.Entry().Args(), varying)
	p.reach(body.Entry())
	for next := 0; next < len(p.pending); next++ {
		op := p.pending[next]
		if p.isPending[op.ID()] = false; p.reached[op.Block().ID()] {
			p.visit(op)
		}
	}
	p.pending = p.pending[:0]
	p.replace(body, body.Entry())
}

func (p *propagator) enqueue(op *ir.Op) {
	if !p.isPending[op.ID()] {
		p.isPending[op.ID()], p.pending = true, append(p.pending, op)
	}
}

func (p *propagator) reach(block *ir.Block) {
	if block != nil && !p.reached[block.ID()] {
		p.reached[block.ID()] = true
		for op := range block.Ops() {
			p.enqueue(op)
		}
	}
}

func (p *propagator) learn(v *ir.Value, f latticeValue) {
	switch known := &p.facts[v.ID()]; {
	case known.varies, f == latticeValue{}, !f.varies && f.constant == known.constant:
		return
	case known.constant == nil:
		*known = f
	default:
		*known = varying
	}
	for use := range v.Uses() {
		p.enqueue(use.Op())
	}
}

func (p *propagator) learnAll(values []*ir.Value, f latticeValue) {
	for _, v := range values {
		p.learn(v, f)
	}
}

func (p *propagator) propagate(from []ir.Use, to []*ir.Value) {
	for i, v := range to {
		p.learn(v, p.facts[from[i].Value().ID()])
	}
}

func (p *propagator) visit(op *ir.Op) {
	switch {
	case op.Has(ir.ConstantLike):
		p.learn(op.Result(), latticeValue{constant: op.Result().Constant(), holder: op.Def(), varies: op.Result().Constant() == nil})
	case len(op.Successors()) > 0:
		p.learnAll(op.Results(), varying)
		for i, end := p.choices(op, len(op.Successors())); i < end; i++ {
			edge := &op.Successors()[i]
			p.reach(edge.Target())
			p.propagateAlong(edge)
		}
	case op.Has(ir.Terminator) && op.Parent().Def().Flows != nil:
		p.send(op.Parent(), op)
	case op.Has(ir.Exits):
		p.send(op.ExitTarget(), op)
	case len(op.Regions()) > 0 && !op.Has(ir.Isolated):
		p.enter(op)
	default:
		p.evaluate(op)
	}
}

func (p *propagator) propagateAlong(edge *ir.Edge) {
	if args := edge.Target().Args(); len(edge.Args()) == len(args) {
		p.propagate(edge.Args(), args)
	} else {
		p.learnAll(args, varying) // The op is unregistered, and may pass anything.
	}
}

// choices returns the range of an op's successors or regions to which control can go.
func (p *propagator) choices(op *ir.Op, count int) (first, end int) {
	chooser, ok := op.Typed().(ir.Chooser)
	if !ok {
		return 0, count
	}
	selector := p.facts[op.Operand(0).ID()]
	if value, ok := selector.constant.(ir.IntegerAttr); ok {
		first = chooser.Choice(value.Int())
		return first, first + 1
	}
	if selector == (latticeValue{}) {
		return 0, 0
	}
	return 0, count
}

func (p *propagator) enter(op *ir.Op) {
	if op.Def().Flows == nil {
		p.learnAll(op.Results(), varying)
	}
	for i, end := p.choices(op, len(op.Regions())); i < end; i++ {
		if entry := op.Regions()[i].Entry(); entry != nil {
			p.reach(entry)
			p.learnAll(argsBeforeLanes(op, i), varying)
		}
	}
	p.send(op, op)
}

func argsBeforeLanes(op *ir.Op, region int) []*ir.Value {
	args := op.Regions()[region].Entry().Args()
	for _, flow := range op.Def().Flows {
		for _, port := range flow.To {
			if port.Region == region {
				return args[:port.Skip]
			}
		}
	}
	return args
}

// send passes what is known of sender's operands down the lanes of op that start there.
func (p *propagator) send(op, sender *ir.Op) {
	for _, flow := range op.Def().Flows {
		for _, from := range flow.From {
			if op.IsSender(from, sender) {
				for _, to := range flow.To {
					p.propagate(sender.Operands()[from.Skip:], op.Receivers(to))
				}
			}
		}
	}
}

func (p *propagator) evaluate(op *ir.Op) {
	result := varying
	if _, chooses := op.Typed().(ir.Chooser); chooses && len(op.Results()) == 1 {
		// A select is each of the operands that it may choose.
		for i, end := p.choices(op, len(op.Operands())-1); i < end; i++ {
			p.learn(op.Result(), p.facts[op.Operand(1+i).ID()])
		}
		return
	}
	if holder := op.Def().Dialect().Constant; op.Def().Eval != nil && holder != nil {
		operands := make([]ir.Attribute, len(op.Operands()))
		for i := range operands {
			f := p.facts[op.Operand(i).ID()]
			if f == (latticeValue{}) {
				return
			}
			operands[i] = f.constant
		}
		if constant := ir.Evaluate(op, operands); constant != nil {
			result = latticeValue{constant: constant, holder: holder}
		}
	}
	p.learnAll(op.Results(), result)
}

// replace puts the constants that were found at the entry, in place of their values.
func (p *propagator) replace(r *ir.Region, entry *ir.Block) {
	var b ir.Builder
	substitute := func(values []*ir.Value) {
		for _, v := range values {
			if v.ID() < len(p.facts) && p.facts[v.ID()].constant != nil && v.Constant() == nil && v.IsUsed() {
				b.AtStart(entry)
				holder := b.Create(p.facts[v.ID()].holder, v.Type())
				holder.SetAttrAt(0, p.facts[v.ID()].constant)
				v.ReplaceUses(holder.Result())
			}
		}
	}
	for block := range r.Blocks() {
		substitute(block.Args())
		for op := range block.Ops() {
			b.Loc = op.Loc()
			wasUsed := op.IsUsed()
			substitute(op.Results())
			switch {
			case len(op.Regions()) == 0 && wasUsed && !op.IsUsed() && op.IsRemovable():
				op.Erase()
			case !op.Has(ir.Isolated):
				for _, inner := range op.Regions() {
					p.replace(inner, entry)
				}
			}
		}
	}
}
