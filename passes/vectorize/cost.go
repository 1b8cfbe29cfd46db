package vectorize

import (
	"math"
	"math/bits"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes/elementary"
)

// A cost is a time, in which a simple instruction that waits for nothing counts one.
type cost float64

var never = cost(math.Inf(1))

const (
	iterationCost cost = 2  // Of going round a loop.
	floatDelay    cost = 9  // Before the result of an operation on floats is there.
	intDelay      cost = 3  // The same for integers.
	divideCost    cost = 14 // Of a division or a square root.
	libraryCost   cost = 60 // Of a call of a mathematical function.
	formulaCost   cost = 28 // Of one that is computed in place.
	stallCost     cost = 6  // Of the ops that queue behind a division, however many registers it takes.
	laneCost      cost = 2  // Of taking an element out of a vector, or putting one in.
	branchCost    cost = 4  // With its share of those that are wrongly predicted.
	// mostRows is how many the registers and the cache can keep up with.
	mostRows = 16
	// partingCost is the share of an inner loop's time that its lanes wait for the last one, for each time that they double.
	partingCost cost = 0.1
	// worstLoss is how many times slower it may become if one lane has nearly all the iterations.
	worstLoss cost = 3
)

// A costModel gives the costs for some number of lanes, where one stands for the loop as it is.
type costModel struct {
	*plan
	lanes  int64
	isTail bool
}

func (p *plan) pricer(lanes int64, isTail bool) costModel { return costModel{p, lanes, isTail} }

// registers returns how many hold so many bits for each lane.
func (p costModel) registers(width int) cost {
	return max(1, cost(p.lanes)*cost(width)/cost(8*p.machine.VectorBytes))
}

func (p costModel) maskCost() cost { return p.registers(int(p.narrowest)) }

// iteration returns the cost of going once round the loop. It is no less than what the next time has to wait for.
func (p costModel) iteration() cost {
	work, delay, lanes := p.block(p.body)+iterationCost, p.delay(p.op), cost(p.lanes)
	if p.lanes == 1 {
		return max(work, delay)
	}
	if p.isTail {
		work += p.maskCost() * cost(2+len(p.carried))
	}
	if spare := cost(p.machine.VectorRegisters - 2); p.registers(p.mostLive) > spare {
		work *= p.registers(p.mostLive) / spare
	}
	for _, v := range p.steps {
		work += lanes * p.stepCost(v)
	}
	for lane, c := range p.carried {
		switch {
		case c.isInduction && !p.isExact(lane):
			work, delay = work+lanes*(1+laneCost), max(delay, lanes*floatDelay)
		case p.isTail && p.factOf(c.arg).shape == serial && !p.isSum(c):
			work += lanes * (laneCost + branchCost)
		}
	}
	return max(work, delay)
}

func (p costModel) stepCost(v *ir.Value) cost {
	if p.factOf(v).base != nil {
		return 1 + laneCost/2
	}
	c := scalarCost(v.Op())
	for _, operand := range choiceOf(v) {
		if p.factOf(operand).shape == varying {
			c += laneCost
		}
	}
	return c
}

func (p costModel) block(block *ir.Block) (sum cost) {
	if block == nil {
		return 0
	}
	for op := block.First(); op != block.Last(); op = op.Next() {
		switch a, isAccess := memref.AccessOf(op); {
		case isAccess:
			sum += p.access(p.accessOf(a))
		case op.Def() == scf.IfDef:
			sum += p.choice(scf.IfOp{Op: op})
		case op.Has(ir.Loop):
			sum += p.innerLoop(op)
		case p.lanes == 1 || p.shapeOf(op.Operands()) == uniform:
			sum += scalarCost(op)
		case p.hasForm(op.Result()):
			sum += p.vectorCost(op)
		}
	}
	return sum
}

func (p costModel) choice(op scf.IfOp) cost {
	both := p.block(op.ThenRegion().Entry()) + p.block(op.ElseRegion().Entry())
	if p.lanes == 1 || p.branches(op) {
		return branchCost + both/2
	}
	for _, v := range op.Results() {
		both += p.registers(int(p.factOf(v).width))
	}
	return both + p.maskCost()
}

func (p costModel) innerIteration(loop *ir.Op) cost {
	work := iterationCost
	for _, r := range loop.Regions() {
		work += p.block(r.Entry())
	}
	return work
}

// mayWaste reports whether an inner loop would lose too much if one lane had nearly all the iterations. That cannot be if
// they come from the counter, and is likely if they come from data, as with the rows of a sparse matrix.
func (p costModel) mayWaste(loop *ir.Op, work cost) bool {
	if loop.Def() == scf.ForDef {
		return p.shapeOf(loop.Operands()[:3]) != derived
	}
	alone := p.pricer(1, false)
	return work > worstLoss*max(alone.innerIteration(loop), alone.delay(loop))
}

func (p costModel) innerLoop(op *ir.Op) cost {
	work, trips := p.innerIteration(op), tripsOf(op).count
	if p.lanes > 1 && p.parts(op) {
		work += branchCost + p.maskCost()*cost(2+len(op.Results()))/2
		if p.mayWaste(op, work) {
			return never
		}
		trips *= 1 + partingCost*cost(bits.Len64(uint64(p.lanes))-1)
	}
	if work == never {
		return never
	}
	return iterationCost + max(trips, 1)*max(work, p.delay(op))
}

// isCall reports whether an op is a function from a library.
func isCall(op *ir.Op) bool { return op.Has(ir.Costly) && op.Def().Eval == nil }

func scalarCost(op *ir.Op) cost {
	switch {
	case op.Has(ir.ConstantLike), isResize(op):
		return 0
	case isCall(op):
		return libraryCost
	case op.Def() == arith.RemFDef:
		return formulaCost
	case op.IsCostly():
		return divideCost
	case op.Has(ir.Divides):
		return 4
	}
	return 1
}

func (p costModel) vectorCost(op *ir.Op) (c cost) {
	f, lanes := p.factOf(op.Result()), cost(p.lanes)
	if f.shape == serial && op.Def() == arith.AddFDef {
		return 0
	}
	width := max(f.width, p.narrowest)
	for i := range op.Operands() {
		operand, wanted := p.factOf(op.Operand(i)), p.operandWidth(op, i)
		if op.Def() == arith.SelectDef && i > 0 {
			wanted = f.width
		}
		if width = max(width, wanted); operand.shape != uniform && operand.width != wanted {
			c += p.registers(int(max(operand.width, wanted)))
		}
	}
	registers, isHard := p.registers(int(width)), width == 64 && !p.machine.HasMasks // Only those machines have all that 64 bits need.
	switch def := op.Def(); {
	case isResize(op) && p.operandWidth(op, 0) == f.width:
		return c
	case elementary.Expands(op, p.machine):
		return c + formulaCost*(3*registers+2)/4 // Its chain is too long for the machine to overlap many iterations.
	case isCall(op), def == arith.RemFDef, op.Has(ir.Divides) && (width == 64 || !op.CanSpeculate()), op.IsCostly() && isInteger(op.Result().Type()),
		isHard && (def == arith.FPToSIDef || def == arith.FPToUIDef || def == arith.UIToFPDef || def == arith.SIToFPDef && p.operandWidth(op, 0) == 64):
		return c + lanes*(scalarCost(op)+laneCost*cost(1+len(op.Operands())))
	case op.Has(ir.Divides), isHard && def == arith.MulIDef:
		return c + 6*registers
	}
	if op.IsCostly() {
		c += stallCost
	}
	return c + max(scalarCost(op), 1)*registers
}

func (p costModel) access(a *access) cost {
	if p.lanes == 1 || a.kind == same {
		return 1
	}
	width, lanes, kind := int(widthOf(a.Element().Type())), cost(p.lanes), a.kindNow(p.isTail)
	registers := p.registers(width)
	switch {
	case kind == spaced && (p.isTail || a.isMasked) && !p.machine.HasMasks:
		if !p.machine.HasMaskedAccess || width < 32 {
			return lanes * (1 + laneCost + branchCost)
		} else if a.IsStore() {
			return 6 * registers
		}
		return 2 * registers
	case kind == spaced && (a.stride == 1 || p.isBackward):
		return registers
	case kind == spaced:
		return registers * cost(2*max(a.stride, 1))
	case p.isTail && a.IsStore():
		return never
	case kind == transposed && p.blockLength(a.Parent(), p.lanes) > 1:
		c := 2*lanes/cost(a.pieceLength()) + registers*cost(bits.Len64(uint64(a.pieceLength()))-1)
		c *= max(1, lanes/mostRows)
		if a.IsStore() { // It leaves lines half written.
			return 2 * c
		}
		return c
	case kind == scattered && !p.gathers(a):
		return lanes * (1 + 2*laneCost)
	}
	return lanes * (1 + laneCost)
}

// delay returns the longest chain of ops from what a loop carries to what it carries next.
func (p costModel) delay(loop *ir.Op) cost {
	for i := range p.facts {
		p.facts[i].ready = -never
	}
	body := loop.Regions()[len(loop.Regions())-1].Entry()
	args, next := body.Args(), body.Last().Operands()
	if loop.Def() == scf.ForDef {
		args = args[1:]
	}
	for lane, arg := range args {
		if lane >= len(next) || !isInduction(arg, next[lane].Value()) || arg.OnlyUse() != nil {
			p.factOf(arg).ready = 0
		}
	}
	return p.chain(body)
}

func (p costModel) chain(block *ir.Block) cost {
	latest := func(op *ir.Op) cost {
		ready := -never
		for i := range op.Operands() {
			ready = max(ready, p.factOf(op.Operand(i)).ready)
		}
		return ready
	}
	for op := block.First(); op != block.Last(); op = op.Next() {
		ready := latest(op)
		for _, r := range op.Regions() {
			if op.Def() == scf.IfDef && r.Entry() != nil {
				ready = max(ready, p.chain(r.Entry()))
			}
		}
		for _, v := range op.Results() {
			p.factOf(v).ready = ready + p.delayOf(v)
		}
	}
	return latest(block.Last())
}

func (p costModel) delayOf(v *ir.Value) cost {
	f, op, delay := p.factOf(v), v.Op(), intDelay
	switch {
	case op.Def() == scf.IfDef, op.Def() == arith.SelectDef:
		if f.base != nil && p.lanes > 1 {
			return 0
		}
	case op.IsCostly():
		delay *= min(scalarCost(op), formulaCost)
	case !isInteger(v.Type()):
		delay = floatDelay
	}
	if f.shape == serial || f.shape == varying && op.Has(ir.Divides) && !op.CanSpeculate() {
		return delay * cost(p.lanes)
	}
	return delay
}
