package ir

// Op is an operation. What it means is up to its [OpDef]; the Go types that opgen
// generates wrap an *Op and give its parts their names.
//
// Most ops have one result, two operands and at most one attribute that is not its
// default. Those fit in the Op itself; the rest is behind one pointer.
type Op struct {
	def        *OpDef
	extra      *opExtra
	next, prev *Op
	block      *Block
	operands   []Use
	result     [1]*Value // The first result, or nil.
	attr       Attribute // The first declared attribute.
	loc        Loc
	bindings   *Binding // The debug bindings in front of it.

	inlineResult   Value // Its id is the op's id, whether or not it is in use.
	inlineOperands [2]Use
}

type opExtra struct {
	results     []*Value // All of them, once there have been two.
	edges       []Edge
	regions     []*Region
	attrs       []Attribute // The declared attributes after the first.
	segments    []int32     // The size of each operand group, if more than one can vary.
	discardable DictAttr
	requests    []Request
}

func (op *Op) arena() *Arena { return op.block.region.arena }

func (op *Op) needExtra() *opExtra {
	if op.extra == nil {
		op.extra = &op.arena().extras.take(1)[0]
	}
	return op.extra
}

// Def returns the op's declaration.
func (op *Op) Def() *OpDef { return op.def }

// Name returns the op's name with its dialect, as in "arith.addf".
func (op *Op) Name() string { return op.def.fullName }

// Has reports whether the op has all the given traits.
func (op *Op) Has(traits Trait) bool { return op.def.Traits&traits == traits }

// ID returns a small number that no other op in the same [Arena] has.
func (op *Op) ID() int { return int(op.inlineResult.id) }

// Loc returns where the op came from.
func (op *Op) Loc() Loc { return op.loc }

// SetLoc changes where the op came from.
func (op *Op) SetLoc(loc Loc) { op.loc = loc }

// Block returns the block that holds the op, or nil once the op is erased.
func (op *Op) Block() *Block { return op.block }

// Parent returns the op whose region holds this one, or nil.
func (op *Op) Parent() *Op { return op.block.region.op }

// IsWithin reports whether the op is outer, or is at any depth inside it. Both must be in one function.
func (op *Op) IsWithin(outer *Op) bool {
	for op != outer && op.block != outer.block && !op.Has(Isolated) {
		op = op.Parent()
	}
	return op == outer
}

// Next returns the op after this one in its block, or nil.
func (op *Op) Next() *Op { return op.next }

// Prev returns the op before this one in its block, or nil.
func (op *Op) Prev() *Op { return op.prev }

// Become turns the op into one of another kind, in place. It keeps its operands,
// results, successors, regions and discardable attributes, and loses its declared ones.
func (op *Op) Become(def *OpDef) {
	op.def, op.attr = def, nil
	if !op.Has(Isolated) { // Its neighbours may be in other goroutines' hands.
		op.arena().note(def)
	}
	if op.extra != nil {
		op.extra.attrs, op.extra.segments = nil, nil
	}
}

// Result returns the first result, or nil if there is none.
func (op *Op) Result() *Value { return op.result[0] }

// ResultElement returns the type of the first result, or of its elements if it has a shape.
func (op *Op) ResultElement() Type { return ElementOf(op.result[0].typ) }

// Results returns the results. The slice is the op's own, and changes with it.
func (op *Op) Results() []*Value {
	switch {
	case op.result[0] == nil:
		return nil
	case op.extra != nil && op.extra.results != nil:
		return op.extra.results
	}
	return op.result[:]
}

// AddResult gives the op one more result.
func (op *Op) AddResult(t Type) *Value {
	if op.inlineResult.typ == nil {
		op.inlineResult.typ, op.inlineResult.op = t, op
		op.result[0] = &op.inlineResult
		op.arena().noteType(t)
		return op.result[0]
	}
	arena, results := op.arena(), op.Results()
	v := arena.newValue(t)
	v.op, v.index = op, uint32(len(results))
	op.needExtra().results = arena.valueRefs.append(results, v)
	op.result[0] = op.extra.results[0]
	return v
}

// RemoveResults removes the results at some rising positions. They must have no uses.
func (op *Op) RemoveResults(positions ...int) { op.removeResults(positions, 0) }

func (op *Op) removeResults(positions []int, skip int) {
	rest := removeValues(op.Results(), positions, skip)
	if len(rest) == 0 {
		op.result[0], rest = nil, nil
	} else {
		op.result[0] = rest[0]
	}
	if op.extra != nil && op.extra.results != nil {
		op.extra.results = rest
	}
}

// IsUsed reports whether any result has a use.
func (op *Op) IsUsed() bool {
	for _, v := range op.Results() {
		if v.uses != nil {
			return true
		}
	}
	return false
}

// Regions returns the regions. The slice is the op's own.
func (op *Op) Regions() []*Region {
	if op.extra == nil {
		return nil
	}
	return op.extra.regions
}

// AddRegion gives the op one more region, with no blocks.
func (op *Op) AddRegion() *Region {
	arena := op.arena()
	r := &arena.regions.take(1)[0]
	r.op = op
	if !op.Has(Isolated) {
		r.arena = arena
	}
	op.needExtra().regions = arena.regionRefs.append(op.Regions(), r)
	return r
}

// MoveBefore moves the op in front of another in the same [Arena].
func (op *Op) MoveBefore(other *Op) {
	op.leaveBindings()
	op.unlink()
	other.block.insert(op, other)
}

// leaveBindings keeps the op's bindings where they are, when the op goes.
func (op *Op) leaveBindings() {
	if op.bindings != nil && op.next != nil {
		op.next.bindings = joinBindings(op.bindings, op.next.bindings)
	}
	op.bindings = nil
}

func (op *Op) unlink() {
	if op.prev != nil {
		op.prev.next = op.next
	} else {
		op.block.first = op.next
	}
	if op.next != nil {
		op.next.prev = op.prev
	} else {
		op.block.last = op.prev
	}
	op.block, op.prev, op.next = nil, nil, nil
}

// Erase removes the op and all that it holds. Whatever uses its results must go too.
func (op *Op) Erase() {
	op.release()
	op.leaveBindings()
	op.unlink()
}

// ReplaceWith erases the op, with values in place of its results.
func (op *Op) ReplaceWith(values ...*Value) {
	for i, result := range op.Results() {
		result.ReplaceUses(values[i])
	}
	op.Erase()
}

// release takes the op, and those inside it, out of all lists of uses and predecessors.
func (op *Op) release() {
	for i := range op.operands {
		op.operands[i].Set(nil)
	}
	if op.extra == nil {
		return
	}
	for i := range op.extra.edges {
		op.extra.edges[i].setTarget(nil)
	}
	for _, r := range op.extra.regions {
		for b := r.first; b != nil; b = b.next {
			b.release()
		}
	}
}
