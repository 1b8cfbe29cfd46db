package vectorize

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
)

// A shape says how a value changes from one pass of the loop to the next.
type shape uint8

const (
	uniform shape = iota // It stays the same.
	linear               // It is something uniform plus the counter, or minus it.
	varying
	partial // It is part of a reduction, and so means nothing until the lanes are combined.
	serial  // It depends on the pass before, and so is computed for one lane after another.
)

type fact struct {
	shape shape
	falls bool // Of a linear value.
	lane  int  // Of a partial value, among those that the loop carries.
}

// A plan is what is known of a loop whose passes can run side by side, if its accesses allow.
type plan struct {
	op   *ir.Op
	body *ir.Block
	// carried is the arguments of the body, without the counter of a for loop, and inits what they start as.
	carried []*ir.Value
	inits   []ir.Use
	loop    scf.ForOp // Unless it is a while loop, which has a ticker.
	ticker  ticker

	facts      map[*ir.Value]fact
	accesses   []memref.Access
	reductions []*ir.OpDef // By lane.
	steps      []step
	// These are sizes in bytes, of the narrowest element in memory and of the widest that is computed.
	narrowest, widest int

	ops  int // Those admitted so far.
	work int // What vectors would save in each pass, in ops.
	// These say whether some access rises, and whether some falls. If they fall, the first lane has the last pass.
	rises, falls bool
}

// mostOps bounds the body. A longer one has enough to do in each pass.
const mostOps = 96

// laneSize returns zero for a type that registers have no lanes for.
func laneSize(t ir.Type) int {
	switch t {
	case ir.I1, ir.I8:
		return 1
	case ir.I16, ir.I32, ir.I64, ir.Index, ir.F32, ir.F64:
		return ir.BitWidth(t) / 8
	}
	return 0
}

// analyze reports whether an op is a loop that would gain from vectors.
func (p *plan) analyze(op *ir.Op) (ok bool) {
	p.op, p.loop = op, scf.ForOp{}
	switch op.Def() {
	case scf.ForDef:
		p.loop = scf.ForOp{Op: op}
		p.body, p.inits = p.loop.Body().Entry(), p.loop.InitArgs()
		p.carried = p.body.Args()[1:]
		step, isKnown := p.loop.Step().IntConstant()
		trips, isCounted := p.loop.Trips()
		ok = isKnown && p.loop.Counter().Type() == ir.Index && step.Signed() == 1 && (!isCounted || trips >= leastTrips)
	case scf.WhileDef:
		p.body, p.inits = scf.WhileOp{Op: op}.After().Entry(), op.Operands()
		p.carried = p.body.Args()
		p.ticker, ok = tickerOf(scf.WhileOp{Op: op})
	}
	if !ok || !isSimple(p.body, mostOps) {
		return false
	}
	// What looked like a reduction may still do as a serial value.
	return p.try(mayReduce) || slices.ContainsFunc(p.carried, mayReduce) && p.try(func(*ir.Value) bool { return false })
}

// isSimple is a quick first look at the ops of a body.
func isSimple(body *ir.Block, budget int) bool {
	for op := body.First(); op != body.Last(); op = op.Next() {
		if _, isAccess := memref.AccessOf(op); budget == 0 || !isAccess && op.Def() != scf.IfDef && !op.CanSpeculate() {
			return false
		}
		budget--
	}
	return true
}

// try plans with some of the carried values as reductions, and the others as serial.
func (p *plan) try(isReduction func(*ir.Value) bool) bool {
	clear(p.facts)
	p.accesses, p.steps, p.reductions = p.accesses[:0], p.steps[:0], ir.Zeroed(p.reductions, len(p.carried))
	p.narrowest, p.widest, p.ops, p.work, p.rises, p.falls = 8, 1, 0, 0, false, false
	if p.loop.Op != nil {
		p.facts[p.loop.Counter()] = fact{shape: linear}
	}
	hasSerial := false
	for lane, arg := range p.carried {
		switch {
		case p.isTicker(lane):
			p.facts[arg] = fact{shape: varying}
		case isReduction(arg):
			p.facts[arg], p.widest = fact{shape: partial, lane: lane}, max(p.widest, laneSize(arg.Type()))
		default:
			p.facts[arg], hasSerial = fact{shape: serial}, true
		}
	}
	if !p.admitsBlock(p.body) {
		return false
	}
	for lane, arg := range p.carried {
		switch next := p.body.Last().Operand(lane); p.facts[arg].shape {
		case partial:
			if p.reductions[lane] == nil || p.facts[next] != p.facts[arg] {
				return false
			}
		case serial:
			if p.facts[next].shape == partial || laneSize(next.Type()) == 0 {
				return false
			}
		}
	}
	if p.rises && p.falls || p.loop.Op == nil && len(p.accesses) > 0 {
		return false
	}
	return p.work >= leastWork+len(p.steps) || !hasSerial && (p.rises || p.falls)
}

// leastWork is how many ops vectors must save, besides one for each that stays scalar.
const leastWork = 3

func (p *plan) isTicker(lane int) bool { return p.loop.Op == nil && lane == p.ticker.lane }

// mayReduce reports whether the uses of a carried value leave it possible that it is a reduction.
func mayReduce(v *ir.Value) bool {
	for use := range v.Uses() {
		if def := use.Op().Def(); def != arith.SelectDef && def != scf.YieldDef && def != arith.SubIDef {
			if _, ok := kindOf(def, v.Type()); !ok {
				return false
			}
		}
	}
	return laneSize(v.Type()) > 0
}

// kindOf returns the reduction that an op makes, if its result is the same in any order.
func kindOf(def *ir.OpDef, t ir.Type) (vector.Kind, bool) {
	for kind := vector.Add; kind <= vector.MaximumF; kind++ {
		if kind.Def(t) == def {
			return kind, !ir.IsA[ir.FloatType](t) || kind == vector.MinimumF || kind == vector.MaximumF
		}
	}
	return 0, false
}

func (p *plan) admitsBlock(block *ir.Block) bool {
	for op := block.First(); op != block.Last(); op = op.Next() {
		if p.ops++; p.ops > mostOps || !p.admits(op) {
			return false
		}
	}
	return true
}

func (p *plan) shapeOf(operands []ir.Use) (most shape) {
	for i := range operands {
		most = max(most, p.facts[operands[i].Value()].shape)
	}
	return most
}

func (p *plan) admits(op *ir.Op) bool {
	if access, ok := memref.AccessOf(op); ok {
		return op.Block() == p.body && p.admitsAccess(access)
	} else if choice, ok := ir.Is[scf.IfOp](op); ok {
		return p.admitsChoice(choice)
	} else if !op.CanSpeculate() || len(op.Regions()) > 0 || len(op.Results()) != 1 {
		return false
	}
	operands := op.Operands()
	switch most := p.shapeOf(operands); {
	case most == uniform:
		return true
	case most == serial:
		return p.addStep(step{op, op.Result(), ir.ValuesOf(operands)})
	case most == linear && p.staysLinear(op):
		return true
	case op.Has(ir.Divides) && laneSize(op.Result().Type()) > 4: // That would go element by element.
		return false
	case op.Def() == arith.SelectDef:
		return p.pick(op.Result(), op.Operand(0), op.Operand(1), op.Operand(2))
	case !op.Has(ir.Elementwise) || op.Def().Eval == nil: // The last bit of the others is up to a library of scalars.
		return false
	case most == partial:
		return p.accumulate(op)
	}
	if op.IsCostly() {
		p.work += leastWork
	}
	return p.compute(op.Result(), fact{shape: varying}, ir.ValuesOf(operands)...)
}

// staysLinear notes the result of an op on a linear value, if that is linear too.
func (p *plan) staysLinear(op *ir.Op) bool {
	f := p.facts[op.Operand(0)]
	switch op.Def() {
	case arith.AddIDef, arith.SubIDef:
		second := p.facts[op.Operand(1)]
		if f.shape == second.shape {
			return false
		} else if second.shape == linear {
			f = fact{shape: linear, falls: second.falls != (op.Def() == arith.SubIDef)}
		}
	case arith.IndexCastDef, arith.IndexCastUIDef:
		if ir.BitWidth(op.Result().Type()) != ir.IndexWidth {
			return false
		}
	default:
		return false
	}
	p.facts[op.Result()] = f
	return true
}

// compute notes a value that becomes a vector, and those that it needs as vectors.
func (p *plan) compute(result *ir.Value, f fact, operands ...*ir.Value) bool {
	p.facts[result] = f
	p.work++
	return !slices.ContainsFunc(append(operands, result), func(v *ir.Value) bool {
		p.widest = max(p.widest, laneSize(v.Type()))
		return laneSize(v.Type()) == 0
	})
}

func (p *plan) pick(result, condition, yes, no *ir.Value) bool {
	if operands := []*ir.Value{condition, yes, no}; slices.ContainsFunc(operands, func(v *ir.Value) bool { return p.facts[v].shape == serial }) {
		return p.addStep(step{nil, result, operands})
	}
	f := fact{shape: varying}
	if x, y := p.facts[yes], p.facts[no]; x.shape == partial || y.shape == partial {
		if f = x; x != y {
			return false
		}
	}
	return p.facts[condition].shape != partial && p.compute(result, f, condition, yes, no)
}

// admitsChoice takes an if whose arms can both be run.
func (p *plan) admitsChoice(op scf.IfOp) bool {
	then, otherwise := op.ThenRegion().Entry(), op.ElseRegion().Entry()
	if otherwise == nil || !p.admitsBlock(then) || !p.admitsBlock(otherwise) {
		return false
	}
	for i, result := range op.Results() {
		if !p.pick(result, op.Condition(), then.Last().Operand(i), otherwise.Last().Operand(i)) {
			return false
		}
	}
	return true
}

// accumulate takes an op that combines a partial value with another that is not.
func (p *plan) accumulate(op *ir.Op) bool {
	if len(op.Operands()) != 2 {
		return false
	}
	def, sum, term := op.Def(), p.facts[op.Operand(0)], p.facts[op.Operand(1)]
	if def == arith.SubIDef {
		def = arith.AddIDef
	} else if sum.shape != partial {
		sum, term = term, sum
	}
	if _, ok := kindOf(def, op.Result().Type()); !ok || term.shape == partial || p.reductions[sum.lane] != nil && p.reductions[sum.lane] != def {
		return false
	}
	p.reductions[sum.lane] = def
	return p.compute(op.Result(), sum)
}

// admitsAccess takes one to adjacent elements, or a load of one element.
func (p *plan) admitsAccess(a memref.Access) bool {
	place, element := a.Place(), a.Element()
	last := len(place) - 1
	p.accesses = append(p.accesses, a)
	if _, _, ok := a.Array().Type().(ir.MemRefType).StridesAndOffset(); !ok || laneSize(element.Type()) == 0 || element.Type() == ir.I1 {
		return false
	} else if p.shapeOf(place) == uniform {
		return !a.IsStore()
	} else if p.shapeOf(place[:last]) != uniform || p.shapeOf(place[last:]) != linear || !a.HasUnitStride() {
		return false
	}
	falls := p.facts[place[last].Value()].falls
	p.rises, p.falls = p.rises || !falls, p.falls || falls
	p.narrowest, p.widest = min(p.narrowest, laneSize(element.Type())), max(p.widest, laneSize(element.Type()))
	if !a.IsStore() {
		p.facts[element] = fact{shape: varying}
	}
	return p.facts[element].shape < partial
}
