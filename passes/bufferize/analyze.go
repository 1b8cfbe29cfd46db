package bufferize

import (
	"github.com/ksc/ksc/dialects/bufferization"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

// plan is what must change in a function so that every op can then work in place.
type plan struct {
	edits map[*ir.Use]edit
	// copiedSlices holds each slice that gets a buffer of its own, so that its source can be written.
	copiedSlices map[*ir.Op]bool
	// idle holds the insertions whose source is in its place already.
	idle map[*ir.Op]bool
	// givenAway holds each to_buffer whose result is a copy that is the program's to free.
	givenAway map[*ir.Op]bool
	// dropped lists the ops by which the program frees what is not its own.
	dropped []*ir.Op
}

// edit gives an operand another buffer.
type edit struct {
	// reuse, if set, is the tensor whose buffer it takes. Otherwise that is new.
	reuse *ir.Value
	// isBlank says that the new buffer needs only the shape.
	isBlank bool
}

// analysis finds the plan of a function, in a walk that gives each tensor a place. It changes nothing.
type analysis struct {
	*function
	*order
	plan

	tenants []*tenant // By value id.
	parts   parts
	returns []*ir.Op
	err     error
	// blamed holds the slices that alone kept some larger tensor from being written in place.
	blamed map[*ir.Op]bool

	loops      []position // The start of each loop around the op in hand.
	blockStart position   // Of the innermost block around it that has neighbours.
	looks      int        // How many reads and tenants the claim in hand has been held against.
}

// walk analyses the function, given which slices are copied.
func (f *function) walk(copiedSlices map[*ir.Op]bool) (*analysis, error) {
	a := &analysis{
		function: f, order: f.ordered, tenants: make([]*tenant, f.body.Arena().NumValues()), parts: parts{}, blockStart: -1,
		plan:   plan{edits: map[*ir.Use]edit{}, copiedSlices: copiedSlices, idle: map[*ir.Op]bool{}, givenAway: map[*ir.Op]bool{}},
		blamed: map[*ir.Op]bool{},
	}
	if err := a.findReads(); err != nil {
		return nil, err
	}
	for i, arg := range f.body.Entry().Args() {
		if f.isTensor(arg) {
			s := newStorage(argument, -1, f.mayOverwriteArgument(i))
			s.index = i
			s.whole.house(a.tenant(arg), false)
		}
	}
	a.region(f.body, nil)
	return a, nil
}

func (a *analysis) tenant(v *ir.Value) *tenant {
	if a.tenants[v.ID()] == nil {
		a.tenants[v.ID()] = &tenant{value: v}
	}
	return a.tenants[v.ID()]
}

func (a *analysis) placeOf(v *ir.Value) *place { return a.tenant(v).place }

func (a *analysis) loopStart() position {
	if len(a.loops) == 0 {
		return -1
	}
	return a.loops[len(a.loops)-1]
}

// newPlace returns all of a new local storage.
func newPlace(born position) *place { return &newStorage(local, born, true).whole }

// access says what any op does to the buffer of an operand.
func (f *function) access(op *ir.Op, operand int) bufferization.Access {
	switch typed := op.Typed().(type) {
	case bufferization.Bufferizable:
		return typed.Access(operand)
	case bufferization.ToBufferOp:
		if typed.ReadOnly() {
			return bufferization.Views
		}
		return bufferization.Reads | bufferization.Writes
	case bufferization.DeallocTensorOp:
		return 0
	case ir.Call:
		if callee := f.callee(op); callee != nil {
			return callee.promise().arguments[operand-firstArgument(op)]
		}
	}
	return bufferization.Updating(op, operand)
}

// region walks a region, and gives each terminator that leaves it to leave, if that is set.
func (a *analysis) region(r *ir.Region, leave func(terminator *ir.Op)) {
	outer := a.blockStart
	r.WalkReachable(func(block *ir.Block) {
		if !r.HasOneBlock() {
			a.blockStart = a.start(block.First())
		}
		for _, arg := range block.Args() {
			if a.isTensor(arg) && a.placeOf(arg) == nil {
				newPlace(a.start(block.First())).house(a.tenant(arg), false)
			}
		}
		for op := range block.Ops() {
			if op.Has(ir.Terminator) && len(op.Successors()) == 0 && leave != nil {
				leave(op)
			} else {
				a.op(op)
			}
		}
	})
	a.blockStart = outer
}

// repeated walks a region of op that may run any number of times.
func (a *analysis) repeated(op *ir.Op, r *ir.Region, leave func(terminator *ir.Op)) {
	a.loops = append(a.loops, a.start(op)+1)
	a.region(r, leave)
	a.loops = a.loops[:len(a.loops)-1]
}

func (a *analysis) op(op *ir.Op) {
	if junctions := junctionsOf(op); junctions != nil {
		if op.Has(ir.Loop) {
			a.loop(op, junctions)
		} else {
			a.choice(op)
		}
		return
	}
	if !a.touchesTensors(op) {
		a.inside(op)
		return
	}
	switch typed := op.Typed().(type) {
	case bufferization.ToTensorOp:
		a.toTensor(typed)
	case bufferization.ToBufferOp:
		a.toBuffer(typed)
	case bufferization.DeallocTensorOp:
		if a.placeOf(typed.Tensor()).storage.origin != foreign {
			a.dropped = append(a.dropped, op)
		}
	default:
		switch {
		case isCall(op):
			a.call(op)
		case op.Has(ir.Returns):
			a.returns = append(a.returns, op)
		case len(op.Successors()) > 0:
			a.jump(op)
		case op.Has(ir.ConstantLike):
			newStorage(constant, a.start(op), false).whole.house(a.tenant(op.Result()), false)
		default:
			a.ordinary(op)
		}
	}
}

// inside walks the regions of an op through which no tensor passes.
func (a *analysis) inside(op *ir.Op) {
	for _, r := range regionsOf(op) {
		a.repeated(op, r, nil)
	}
}

// ordinary is for an op that is [bufferization.Bufferizable] or an [ir.DestinationStyle].
func (a *analysis) ordinary(op *ir.Op) {
	places := make([]*place, len(op.Results()))
	isBlank := makesBlank(op)
	for i := range op.Operands() {
		if !a.isTensor(op.Operand(i)) {
			continue
		}
		switch access := a.access(op, i); {
		case access&bufferization.Views != 0:
			source := a.tenant(op.Operand(i))
			places[0], isBlank = a.view(op, source.place), source.isBlank
		case access&bufferization.Writes != 0:
			written := a.write(op, i, access)
			if result, ok := bufferization.IsDestination(op, i); ok {
				places[result] = written
			}
		}
	}
	if loop, ok := op.Typed().(bufferization.SharedLoop); ok {
		for _, output := range loop.Shared() {
			newStorage(shared, a.start(op)+1, true).whole.house(a.tenant(output), false)
		}
	}
	a.inside(op)
	for i, result := range op.Results() {
		if a.isTensor(result) {
			if places[i] == nil {
				places[i] = newPlace(a.start(op))
			}
			places[i].house(a.tenant(result), isBlank)
		}
	}
}

func (a *analysis) view(op *ir.Op, source *place) *place {
	switch typed := op.Typed().(type) {
	case memref.Sliced:
		switch {
		case a.copiedSlices[op]:
			return newPlace(a.start(op))
		case mayRepeat(typed.Slice().Folded()) && !a.mustStay(op):
			return &borrow([]*place{source}, a.start(op)).whole // A write to one of its elements would change others.
		}
		return a.parts.of(source, typed)
	case bufferization.View:
		return source.somePart(true)
	}
	return source
}

// write finds a place that op may change, with the elements of an operand if it needs them.
func (a *analysis) write(op *ir.Op, operand int, access bufferization.Access) *place {
	t := a.tenant(op.Operand(operand))
	c := claim{op: op, operand: operand, place: t.place, isBlind: t.isBlank || access&bufferization.Reads == 0}
	sliced, isSliced := op.Typed().(memref.Sliced)
	if callee := a.callee(op); callee != nil && callee.body.Entry() == nil {
		c.place = &t.place.storage.whole // It is given the address of that, and nothing says that it keeps to its part.
	}
	switch {
	case isSliced:
		if c.place = a.parts.of(t.place, sliced); a.insert(c) {
			return t.place
		}
	case a.mayOverwrite(t, c) || a.insists(t, c):
		c.grant()
		return t.place
	default:
		if reused := a.reuse(c); reused != nil {
			return reused
		}
		a.blameSlices(c)
	}
	return a.detach(c.use(), c.isBlind)
}

// mayOverwrite is mayWrite for an op that could as well have a new buffer. A blank tensor gets one
// for each use, so that those neither wait for one another nor hold memory long before they need it.
func (a *analysis) mayOverwrite(t *tenant, c claim) bool {
	isUntouched := t.isBlank && !t.place.isSliced && !t.place.storage.isWritten
	return !a.settings.copyBeforeWrite && !isUntouched && a.mayWrite(c)
}

func (c claim) grant() { c.place.storage.isWritten, c.place.storage.claimedBy = true, c.op }

// detach gives an operand a new buffer.
func (a *analysis) detach(use *ir.Use, isBlind bool) *place {
	a.edits[use] = edit{isBlank: isBlind || a.tenant(use.Value()).isBlank}
	p := newPlace(a.start(use.Op()))
	p.storage.isWritten = true
	return p
}

// insert reports whether an op that copies its first operand to the claimed slice can do so in place.
func (a *analysis) insert(c claim) bool {
	source, dest := &c.op.Operands()[0], a.tenant(c.use().Value())
	from := a.placeOf(source.Value())
	if from == c.place {
		a.idle[c.op] = true
		return true
	}
	if c.op.Result() == nil { // It writes an output of a parallel loop, so there is no other way.
		if s := from.storage; s.origin == borrowed || s.origin == shared && s.born == c.place.storage.born {
			a.detach(source, false)
		}
		return true
	}
	if !a.mayOverwrite(dest, c) {
		if c.spared = source; !a.mayOverwrite(dest, c) {
			a.blameSlices(c)
			return false
		}
		a.detach(source, false) // It is the smaller of the two.
	}
	c.grant()
	return true
}

// reuse lets an op that does not read a destination write an input instead, if nothing else needs that.
func (a *analysis) reuse(c claim) *place {
	pointwise, ok := c.op.Typed().(bufferization.Pointwise)
	if !ok || !c.isBlind || a.settings.copyBeforeWrite {
		return nil
	}
	for i := range c.op.Operands() {
		input := c.op.Operand(i)
		if input.Type() != c.use().Value().Type() || a.access(c.op, i) != bufferization.Reads {
			continue
		}
		t := a.tenant(input)
		instead := claim{op: c.op, operand: c.operand, place: t.place}
		// Another's memory might have to be copied first by the caller, and a part might be left with gaps.
		if t.place.storage.origin == local && !t.isBlank && !t.place.isSliced && pointwise.InStep(i, c.operand) && a.mayWrite(instead) {
			a.edits[c.use()] = edit{reuse: input}
			instead.grant()
			return t.place
		}
	}
	return nil
}
