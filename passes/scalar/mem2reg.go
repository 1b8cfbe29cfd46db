package scalar

import (
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// Mem2Reg turns memory that is only loaded and stored into SSA values. It works on
// structured and unstructured control flow alike: where stores meet, a structured op
// gets a new lane and a block gets a new argument.
var Mem2Reg = passes.BodyPass("mem2reg", "turn variables into SSA values", (*promoter).run)

// A promoter builds SSA in the classic two steps. It first places the joins of each slot, which other
// IRs call phis. It then walks the dominator tree with each slot's present value, and replaces loads by that.
type promoter struct {
	slots  []slot
	slotOf []int32 // By the id of the address: 1 + the index in slots, or 0.
	joins  joinPlacer
	undo   []binding
}

// A slot is an allocation that is being promoted.
type slot struct {
	op       *ir.Op
	typ      ir.Type
	variable *ir.Variable // Nil without debug information.
	initial  *ir.Value
	value    *ir.Value // At the point that the walk has reached.
}

// A binding is the value that a slot had before a store, to be restored when the walk leaves that block.
type binding struct {
	slot  int32
	value *ir.Value
}

func (p *promoter) run(body *ir.Region) {
	if !body.Arena().MayHoldTrait(ir.OnlyAllocates) {
		return
	}
	p.slots = p.slots[:0]
	p.slotOf = ir.Zeroed(p.slotOf, body.Arena().NumValues())
	p.joins.reset(body.Arena())
	p.findSlots(body)
	if len(p.slots) == 0 {
		return
	}
	p.region(body)
	for _, s := range p.slots {
		// What is left is in unreachable blocks, where any value will do.
		for use := range s.op.Result().Uses() {
			if loaded := use.Op().Result(); loaded != nil {
				loaded.ReplaceUses(s.initial)
			}
			use.Op().Erase()
		}
		s.op.Erase()
	}
}

// findSlots looks only in reachable blocks, as the walk that renames values does.
func (p *promoter) findSlots(r *ir.Region) {
	r.WalkReachable(func(block *ir.Block) {
		for op := range block.Ops() {
			if op.Has(ir.OnlyAllocates) {
				p.consider(op)
			} else if !op.Has(ir.Isolated) {
				for _, inner := range op.Regions() {
					p.findSlots(inner)
				}
			}
		}
	})
}

func (p *promoter) consider(op *ir.Op) {
	candidate, ok := op.Typed().(ir.Slot)
	if !ok || candidate.SlotType() == nil || !ir.IsOnlyLoadedAndStored(op.Result(), candidate.SlotType()) {
		return
	}
	if p.joins.place(int32(len(p.slots)), op) {
		s := slot{op: op, typ: candidate.SlotType()}
		if named, ok := candidate.(ir.NamedSlot); ok {
			s.variable = named.Variable()
		}
		p.slots = append(p.slots, s)
		p.slotOf[op.Result().ID()] = int32(len(p.slots))
	}
}

func (p *promoter) slotAt(address *ir.Value) (index int32, ok bool) {
	if address.ID() >= len(p.slotOf) {
		return 0, false
	}
	return p.slotOf[address.ID()] - 1, p.slotOf[address.ID()] > 0
}

// bind gives a slot a value, from just before an op.
func (p *promoter) bind(index int32, v *ir.Value, from *ir.Op) {
	s := &p.slots[index]
	p.undo = append(p.undo, binding{index, s.value})
	if s.value = v; s.variable != nil {
		from.Bind(s.variable, s.op.Loc(), debugValue(v))
	}
}

// debugValue returns a value that is as good as v to a debugger, and is less likely to be folded away.
func debugValue(v *ir.Value) *ir.Value {
	if alias, ok := ir.Implementer[ir.Alias](v.Op()); ok && alias.Aliased() != nil {
		return alias.Aliased()
	}
	return v
}

func (p *promoter) unbind(height int) {
	for i := len(p.undo) - 1; i >= height; i-- {
		p.slots[p.undo[i].slot].value = p.undo[i].value
	}
	p.undo = p.undo[:height]
}

func (p *promoter) region(r *ir.Region) {
	ir.WalkDominators(r, p.block, p.unbind)
	if r.Entry() == r.Last() {
		return
	}
	// The walk has not seen the edges that leave unreachable blocks.
	for block := range r.Blocks() {
		for edge := range block.Predecessors() {
			if len(edge.Args()) < len(block.Args()) {
				for index := range p.joins.atBlock(block) {
					edge.AddArgs(p.slots[index].initial)
				}
			}
		}
	}
}

func (p *promoter) block(block *ir.Block) (height int) {
	height = len(p.undo)
	for index := range p.joins.atBlock(block) {
		p.bind(index, block.AddArg(p.slots[index].typ), block.First())
	}
	p.ops(block)
	if len(block.Successors()) > 0 {
		block.Last().AddSuccessorArgs(p.addEdgeArgs)
	}
	return height
}

func (p *promoter) addEdgeArgs(edge *ir.Edge, args []*ir.Value) []*ir.Value {
	for index := range p.joins.atBlock(edge.Target()) {
		args = append(args, p.slots[index].value)
	}
	return args
}

func (p *promoter) ops(block *ir.Block) {
	for op := range block.Ops() {
		switch {
		case op.Has(ir.NoMemoryEffect) && len(op.Regions()) == 0, op.Has(ir.Isolated):
		case p.joins.isAtOp(op):
			p.carryThrough(op)
		case op.Has(ir.Exits):
			if p.joins.isAtOp(op.ExitTarget()) {
				p.addLanes(op.ExitTarget(), op)
			}
		case len(op.Regions()) > 0:
			for _, r := range op.Regions() {
				p.region(r)
			}
		default:
			p.access(op)
		}
	}
}

func (p *promoter) access(op *ir.Op) {
	switch typed := op.Typed().(type) {
	case ir.SlotLoad:
		if address := typed.LoadedAddress(); address != nil {
			if index, ok := p.slotAt(address); ok {
				op.Result().ReplaceUses(p.slots[index].value)
				op.Erase()
			}
		}
	case ir.SlotStore:
		if address, value := typed.Stored(); address != nil {
			if index, ok := p.slotAt(address); ok {
				p.bind(index, value, op)
				op.Erase()
			}
		}
	case ir.Slot:
		if index, ok := p.slotAt(op.Result()); ok {
			b := ir.BuilderBefore(op)
			p.slots[index].initial = typed.InitialValue(b)
			p.bind(index, p.slots[index].initial, op)
		}
	}
}

// carryThrough gives each flow of op a lane for each slot that is stored inside it.
func (p *promoter) carryThrough(op *ir.Op) {
	op.FillRegions()
	p.send(op, ir.Outside)
	for i, r := range op.Regions() {
		height := len(p.undo)
		p.receive(op, i, r.Entry().First())
		p.ops(r.Entry())
		p.send(op, i)
		p.unbind(height)
	}
	p.receive(op, ir.Outside, op.Next())
}

func (p *promoter) send(op *ir.Op, region int) {
	for _, flow := range op.Def().Flows {
		for _, port := range flow.From {
			if port.Region == region {
				p.addLanes(op, op.Sender(port))
			}
		}
	}
}

func (p *promoter) addLanes(op, sender *ir.Op) {
	for index := range p.joins.atOp(op) {
		sender.AddOperands(p.slots[index].value)
	}
}

func (p *promoter) receive(op *ir.Op, region int, from *ir.Op) {
	for _, flow := range op.Def().Flows {
		for _, port := range flow.To {
			if port.Region == region {
				for index := range p.joins.atOp(op) {
					p.bind(index, op.AddReceiver(port, p.slots[index].typ), from)
				}
			}
		}
	}
}
