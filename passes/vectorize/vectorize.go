// Package vectorize runs several passes of an innermost loop side by side, in the lanes of vectors.
//
// The results keep their bits: a reduction is regrouped only if its order cannot matter, and
// otherwise takes its terms from the lanes in turn. The loop itself stays, for the passes that
// are left over, and for all of them if its arrays turn out to overlap.
package vectorize

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// Loops returns the pass for a machine.
func Loops(machine passes.Machine, _ *passes.Remarks) *passes.Pass {
	return passes.BodyPass("vectorize-loops", "run the passes of inner loops side by side", func(e *emitter, body *ir.Region) {
		if e.facts == nil {
			e.facts, e.scalars, e.vectors = map[*ir.Value]fact{}, map[*ir.Value]*ir.Value{}, map[*ir.Value]*ir.Value{}
		}
		e.registerSize = int64(machine.VectorBytes)
		e.region(body)
	})
}

type emitter struct {
	plan
	registerSize, lanes int64

	lowestPass *ir.Value // The counter in the pass that has the lowest addresses.

	b                ir.Builder
	outside          ir.Builder // In front of the new loop.
	scalars, vectors map[*ir.Value]*ir.Value
}

func (e *emitter) region(r *ir.Region) {
	for block := r.Entry(); block != nil; block = block.Next() {
		for op := block.First(); op != nil; op = op.Next() {
			if len(op.Regions()) == 0 || op.Has(ir.Isolated) {
				continue
			}
			if e.analyze(op) {
				e.vectorize()
				continue
			}
			for _, inner := range op.Regions() {
				e.region(inner)
			}
		}
	}
}

const (
	leastLanes = 4
	// mostRegisters is how many one value may take. Several keep the machine busy while each waits for the last.
	mostRegisters = 4
	// leastTrips is how many passes pay for a second loop.
	leastTrips = 16
	// deepestIndex bounds the ops behind an index, which are repeated in front of the loop.
	deepestIndex = 6
)

func (e *emitter) vectorize() {
	e.lanes = max(min(e.registerSize/int64(e.narrowest), mostRegisters*e.registerSize/int64(e.widest)), leastLanes)
	for e.lanes*int64(len(e.steps)) > mostSteps {
		e.lanes /= 2
	}
	switch {
	case e.lanes < leastLanes:
	case e.loop.Op == nil:
		e.vectorizeTicks()
	default:
		e.vectorizeCounted()
	}
}

func (e *emitter) vectorizeCounted() {
	for trips, isCounted := e.loop.Trips(); isCounted && trips < uint64(e.lanes); {
		e.lanes /= 2
	}
	hazards, ok := e.hazards(e.lanes)
	if !ok || slices.ContainsFunc(hazards, func(h hazard) bool {
		return !e.isComputable(h.store.Place(), deepestIndex) || !e.isComputable(h.other.Place(), deepestIndex)
	}) {
		return
	}

	b, loop := &e.b, e.loop
	e.begin()
	count := arith.AndI(b, arith.SubI(b, loop.UpperBound(), loop.LowerBound()), e.index(-e.lanes))
	isWorthwhile := arith.AndI(b, loop.Continues(b, loop.LowerBound()), arith.CmpI(b, arith.IntNE, count, e.index(0)))
	end := arith.AddI(b, loop.LowerBound(), count)
	if e.lowestPass = loop.LowerBound(); e.falls {
		e.lowestPass = arith.SubI(b, end, e.index(1))
	}
	for _, h := range hazards {
		isWorthwhile = arith.AndI(b, isWorthwhile, e.isHarmless(h, count))
	}
	rest := scf.IfElse(b, isWorthwhile,
		func() []*ir.Value { return append([]*ir.Value{end}, e.vectorLoop(loop.LowerBound(), end)...) },
		func() []*ir.Value { return append([]*ir.Value{loop.LowerBound()}, ir.ValuesOf(loop.InitArgs())...) })
	loop.SetOperand(0, rest[0])
	for i, v := range rest[1:] {
		loop.SetOperand(len(loop.Operands())-len(loop.Results())+i, v)
	}
}

// begin starts the code in front of the loop. There the variables that the loop sets are
// unknown to a debugger, since they have a value for each lane.
func (e *emitter) begin() {
	for _, r := range e.op.Regions() {
		r.Walk(func(op *ir.Op) {
			for binding := range op.Bindings() {
				e.op.Bind(binding.Variable, binding.Loc, nil)
			}
		})
	}
	e.b.Before(e.op)
}

func (e *emitter) index(n int64) *ir.Value { return arith.IntConstant(&e.b, ir.Index, n) }

func (e *emitter) typeOf(v *ir.Value) ir.VectorType { return ir.VectorOf(v.Type(), e.lanes) }

// vectorLoop makes the passes of a range, and returns what the first loop carries after them.
func (e *emitter) vectorLoop(start, end *ir.Value) []*ir.Value {
	b := &e.b
	clear(e.scalars)
	clear(e.vectors)
	kinds, initial := make([]vector.Kind, len(e.carried)), ir.ValuesOf(e.inits)
	for lane, arg := range e.carried {
		if e.isTicker(lane) {
			initial[lane] = e.firstTicks()
		} else if e.facts[arg].shape == partial {
			kinds[lane], _ = kindOf(e.reductions[lane], arg.Type())
			initial[lane] = arith.Constant(b, ir.DenseOf(e.typeOf(arg), kinds[lane].Neutral(arg.Type())))
		}
	}
	results := scf.ForWith(b, start, end, e.index(e.lanes), initial, e.vectorBody)
	for lane, arg := range e.carried {
		if e.isTicker(lane) {
			results[lane] = vector.Extract(b, results[lane], 0)
		} else if e.facts[arg].shape == partial {
			results[lane] = vector.Reduction(b, kinds[lane], results[lane], e.inits[lane].Value())
		}
	}
	return results
}

func (e *emitter) vectorBody(counter *ir.Value, carried []*ir.Value) []*ir.Value {
	loop := scf.ForOp{Op: e.b.Block().Region().Op()}
	if e.outside.Before(loop.Op); e.loop.Op != nil {
		loop.SetUnsignedCmp(e.loop.UnsignedCmp())
		if e.scalars[e.loop.Counter()] = counter; e.falls {
			e.scalars[e.loop.Counter()] = arith.AddI(&e.b, counter, e.index(e.lanes-1))
		}
	}
	for lane, arg := range e.carried {
		e.vectors[arg] = carried[lane]
	}
	e.block(e.body)
	e.runSteps(carried)
	e.b.Loc = e.op.Loc()
	for lane, arg := range e.carried {
		if e.isTicker(lane) {
			carried[lane] = e.nextTicks(carried[lane])
		} else if e.facts[arg].shape == partial {
			carried[lane] = e.vector(e.body.Last().Operand(lane))
		}
	}
	return carried
}

// scalar returns a uniform or linear value as it is in the first lane.
func (e *emitter) scalar(v *ir.Value) *ir.Value {
	if copied := e.scalars[v]; copied != nil {
		return copied
	}
	return v
}

func (e *emitter) vector(v *ir.Value) *ir.Value {
	if e.vectors[v] != nil {
		return e.vectors[v]
	}
	b, t := &e.b, e.typeOf(v)
	if e.scalars[v] == nil {
		b = &e.outside
	}
	if constant := v.Constant(); ir.IsNumber(v.Type()) && isPlain(constant) {
		e.vectors[v] = arith.Constant(&e.outside, ir.DenseOf(t, constant))
	} else if e.vectors[v] = vector.Broadcast(b, t, e.scalar(v)); e.facts[v].shape == linear {
		steps, advance := vector.Step(&e.outside, ir.VectorOf(ir.Index, e.lanes)), arith.AddI
		if t.Elem != ir.Index {
			steps = arith.IndexCast(&e.outside, t, steps)
		}
		if e.facts[v].falls != e.falls {
			advance = arith.SubI
		}
		e.vectors[v] = advance(b, e.vectors[v], steps)
	}
	return e.vectors[v]
}

func isPlain(constant ir.Attribute) bool {
	switch constant.(type) {
	case ir.IntegerAttr, ir.FloatAttr:
		return true
	}
	return false
}

// copyOf repeats an op with one result, on other operands.
func (e *emitter) copyOf(op *ir.Op, result ir.Type, operand func(*ir.Value) *ir.Value) *ir.Value {
	operands := ir.ValuesOf(op.Operands())
	for i, v := range operands {
		operands[i] = operand(v)
	}
	twin := e.b.Create(op.Def(), result, operands...)
	if groups := op.Def().Operands; slices.ContainsFunc(groups, func(g ir.ValueDef) bool { return g.Count != ir.One }) {
		sizes := make([]int32, len(groups))
		for i := range sizes {
			sizes[i] = int32(len(op.OperandGroup(i)))
		}
		twin.SetOperandGroups(sizes...)
	}
	if e.facts[op.Result()].shape != partial { // A promise that a sum does not overflow is not about its parts.
		for i := range op.Def().Attrs {
			twin.SetAttrAt(i, op.AttrAt(i))
		}
	}
	return twin.Result()
}

func (e *emitter) block(block *ir.Block) {
	for op := block.First(); op != block.Last(); op = op.Next() {
		e.b.Loc = op.Loc()
		if access, ok := memref.AccessOf(op); ok && e.moves(access) {
			e.access(access)
		} else if choice, ok := ir.Is[scf.IfOp](op); ok {
			then, otherwise := choice.ThenRegion().Entry(), choice.ElseRegion().Entry()
			e.block(then)
			e.block(otherwise)
			for i, result := range op.Results() {
				if e.facts[result].shape == serial {
					continue
				}
				e.vectors[result] = arith.Select(&e.b, e.vector(choice.Condition()), e.vector(then.Last().Operand(i)), e.vector(otherwise.Last().Operand(i)))
			}
		} else if result := op.Result(); e.facts[result].shape <= linear {
			e.scalars[result] = e.copyOf(op, result.Type(), e.scalar)
		} else if e.facts[result].shape != serial {
			e.vectors[result] = e.copyOf(op, e.typeOf(result), e.vector)
		}
	}
}

func (e *emitter) access(a memref.Access) {
	place := ir.ValuesOf(a.Place())
	for i, v := range place {
		place[i] = e.scalar(v)
	}
	if a.IsStore() {
		vector.Store(&e.b, e.vector(a.Element()), place[0], place[1:]...)
	} else {
		e.vectors[a.Result()] = vector.Load(&e.b, e.typeOf(a.Result()), place[0], place[1:]...)
	}
}
