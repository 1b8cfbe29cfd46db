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
)

type fact struct {
	shape shape
	falls bool // Of a linear value.
	lane  int  // Of a partial value, among those that the loop carries.
}

// A plan is what is known of a loop whose passes can run side by side, if its accesses allow.
type plan struct {
	loop       scf.ForOp
	facts      map[*ir.Value]fact
	accesses   []memref.Access
	reductions []*ir.OpDef // By lane.
	// These are sizes in bytes, of the narrowest element in memory and of the widest that is computed.
	narrowest, widest int
	ops               int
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

func (p *plan) analyze(loop scf.ForOp) bool {
	body := loop.Body().Entry()
	if step, ok := loop.Step().IntConstant(); !ok || loop.Counter().Type() != ir.Index || step.Signed() != 1 || !mayReduce(body.Args()[1:]) {
		return false
	}
	clear(p.facts)
	*p = plan{loop: loop, facts: p.facts, accesses: p.accesses[:0], reductions: ir.Zeroed(p.reductions, len(loop.Results())), narrowest: 8, widest: 1}
	p.facts[loop.Counter()] = fact{shape: linear}
	for lane, arg := range body.Args()[1:] {
		p.facts[arg], p.widest = fact{shape: partial, lane: lane}, max(p.widest, laneSize(arg.Type()))
	}
	if !p.admitsBlock(body) {
		return false
	}
	for lane, def := range p.reductions {
		if def == nil || p.facts[body.Last().Operand(lane)] != (fact{shape: partial, lane: lane}) {
			return false
		}
	}
	return p.rises != p.falls
}

// mayReduce is a quick first look at the values that a loop carries.
func mayReduce(carried []*ir.Value) bool {
	for _, v := range carried {
		if laneSize(v.Type()) == 0 {
			return false
		}
		for use := range v.Uses() {
			if def := use.Op().Def(); def != arith.SelectDef && def != scf.YieldDef && def != arith.SubIDef {
				if _, ok := kindOf(def, v.Type()); !ok {
					return false
				}
			}
		}
	}
	return true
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
		return op.Block() == p.loop.Body().Entry() && p.admitsAccess(access)
	} else if choice, ok := ir.Is[scf.IfOp](op); ok {
		return p.admitsChoice(choice)
	} else if !op.CanSpeculate() || len(op.Regions()) > 0 || len(op.Results()) != 1 {
		return false
	}
	operands := op.Operands()
	switch most := p.shapeOf(operands); {
	case most == uniform:
		return true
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
	return !slices.ContainsFunc(append(operands, result), func(v *ir.Value) bool {
		p.widest = max(p.widest, laneSize(v.Type()))
		return laneSize(v.Type()) == 0
	})
}

func (p *plan) pick(result, condition, yes, no *ir.Value) bool {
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
	return p.facts[element].shape != partial
}
