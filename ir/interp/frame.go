package interp

import (
	"slices"

	"github.com/ksc/ksc/ir"
)

// Op is an op that says for itself what it does.
type Op interface {
	// Interpret sets each of the op's results. A terminator with successors calls [Frame.Branch].
	// An [ir.Elementwise] op sees only scalars: see [Frame.EachLane].
	Interpret(f *Frame)
}

// Frame is one call of a function, as its ops see it. Its methods end the program
// rather than return an error.
type Frame struct {
	machine *Machine
	scope   *scope
	caller  *Frame
	values  []Value // By id.
	op      *ir.Op  // The one in hand.
	edge    *ir.Edge
	exit    *ir.Op     // The one that is on its way to its scope.
	extra   invocation // The arguments of a variadic function past those that it names.
	tail    invocation // The call that is to take this one's place, if it has a callee.
	called  signature
	stack   int // Its height on entry.
}

// MaxDepth is how deep calls and the regions in them may nest. A region that an [Op] runs counts for
// several, as Go's own stack must not overflow and nothing says how much of it the op takes.
const MaxDepth, opDepth = 1 << 19, 8

// Value returns what v is now.
func (f *Frame) Value(v *ir.Value) Value { return f.values[v.ID()] }

// Values returns what some operands are now.
func (f *Frame) Values(uses []ir.Use) []Value {
	return f.appendValues(make([]Value, 0, len(uses)), uses)
}

func (f *Frame) appendValues(values []Value, uses []ir.Use) []Value {
	for i := range uses {
		values = append(values, f.Value(uses[i].Value()))
	}
	return values
}

// Int returns an integer or an address, which must be defined.
func (f *Frame) Int(v *ir.Value) ir.Int { return f.IntOf(f.Value(v)) }

// IntOf is [Frame.Int] for a value in hand.
func (f *Frame) IntOf(v Value) ir.Int {
	x, ok := v.(ir.IntegerAttr)
	if !ok {
		f.Need(v)
		f.Faultf("needs an integer or an address, but has something else")
	}
	return x.Int()
}

// FloatOf returns a float, which must be defined.
func (f *Frame) FloatOf(v Value) float64 {
	x, ok := f.Need(v).(ir.FloatAttr)
	if !ok {
		f.Faultf("needs a float, but has something else")
	}
	return x.Float()
}

// Indices returns some signed integers, which must be defined.
func (f *Frame) Indices(uses []ir.Use) []int64 {
	indices := make([]int64, len(uses))
	for i := range uses {
		indices[i] = f.Int(uses[i].Value()).Signed()
	}
	return indices
}

// Set gives an op its results.
func (f *Frame) Set(op *ir.Op, results ...Value) { f.bind(op.Results(), results) }

func (f *Frame) bind(to []*ir.Value, values []Value) {
	for i, v := range to {
		f.values[v.ID()] = values[i]
	}
}

// Poisoned is for an op that cannot fault. If some operand is undefined, it makes every result
// so too, and returns true.
func (f *Frame) Poisoned(op *ir.Op) bool {
	for i := range op.Operands() {
		if spoilt := undefined(f.Value(op.Operand(i)), op.Operand(i).Type()); spoilt != nil {
			f.setAll(op, spoilt)
			return true
		}
	}
	return false
}

// SetPoison makes every result of an op poison, for a reason that may be empty.
func (f *Frame) SetPoison(op *ir.Op, reason string) { f.setAll(op, Poison{op, reason}) }

func (f *Frame) setAll(op *ir.Op, v Value) {
	for _, result := range op.Results() {
		f.values[result.ID()] = v
	}
}

// Branch says which edge the terminator in hand takes.
func (f *Frame) Branch(edge *ir.Edge) { f.edge = edge }

// Run runs a region of the op in hand, and returns the operands of the terminator that ends it.
func (f *Frame) Run(r *ir.Region, args ...Value) []Value {
	if last := f.runForOp(r, args); last != nil {
		return f.Values(last.Operands())
	}
	return nil
}

func (f *Frame) runForOp(r *ir.Region, args []Value) *ir.Op {
	f.machine.depth += opDepth
	last := f.run(r, args)
	f.machine.depth -= opDepth
	return last
}

// run returns the terminator that leaves the region, or nil if it is empty or a tail call leaves it.
func (f *Frame) run(r *ir.Region, args []Value) (last *ir.Op) {
	m, outer, block := f.machine, f.op, r.Entry()
	if block == nil {
		return nil
	}
	if m.depth++; m.depth > m.maxDepth {
		f.overflow()
	}
	f.bind(block.Args(), args)
	for op := block.First(); op != nil && f.tail.callee == nil; {
		f.op = op
		f.Spend(1)
		m.meaningOf(op.Def())(f, op)
		if edge := f.edge; edge != nil {
			m.scratch, f.edge = f.appendValues(m.scratch[:0], edge.Args()), nil
			f.bind(edge.Target().Args(), m.scratch)
			op = edge.Target().First()
		} else if last, op = op, op.Next(); f.tail.callee != nil {
			last = nil
		}
	}
	m.depth--
	f.op = outer
	return last
}

// enter returns a frame for the region of a symbol. Stale values do no harm, as each is set before it is used.
func (f *Frame) enter(s *symbol) (inner *Frame) {
	m := f.machine
	if last := len(m.spare) - 1; last >= 0 {
		inner, m.spare = m.spare[last], m.spare[:last]
	} else {
		inner = new(Frame)
	}
	count := 0
	if regions := s.op.Regions(); len(regions) > 0 && regions[0].Entry() != nil {
		count = regions[0].Arena().NumValues()
	}
	*inner = Frame{machine: m, scope: s.scope, caller: f, op: s.op, values: slices.Grow(inner.values[:0], count)[:count], stack: m.memory.StackHeight()}
	if m.memory.frameValues += count; m.memory.frameValues > maxFrameValues {
		f.overflow()
	}
	return inner
}

func (f *Frame) leave(inner *Frame) {
	f.machine.memory.frameValues -= len(inner.values)
	f.machine.spare = append(f.machine.spare, inner)
}
