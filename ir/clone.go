package ir

import "slices"

// Cloner copies ops, within one arena or from one to another. It only reads what it
// copies from another arena, so several goroutines may copy one region at once.
// The zero Cloner is ready to use, and keeps its memory from one job to the next.
type Cloner struct {
	values  []clonedValue // Open addressing, as a job may copy a few values of a huge function. The length is a power of two.
	mapped  []uint32      // The places in use.
	blocks  []*Block      // By the id of the original.
	pending []pendingUse
	bound   []clonedBinding

	call     Loc
	inlining bool
	moved    []movedOrigin // Those that have been put under call.
}

type movedOrigin struct{ from, to *origin }

type clonedValue struct{ from, to *Value }

// pendingUse is an operand whose value was not copied when its op was: it is either
// outside the copy or later in it.
type pendingUse struct {
	op    *Op
	index int
	value *Value
}

type clonedBinding struct{ from, to *Binding }

// Reset forgets what has been copied.
func (c *Cloner) Reset() {
	for _, at := range c.mapped {
		c.values[at] = clonedValue{}
	}
	c.mapped, c.inlining = c.mapped[:0], false
}

// InlineAt marks the locations of the copies, until the next Reset, as called from call.
func (c *Cloner) InlineAt(call Loc) { c.call, c.inlining, c.moved = call, true, c.moved[:0] }

// Map makes copies use to wherever the original uses from.
func (c *Cloner) Map(from, to *Value) {
	if 2*len(c.mapped) >= len(c.values) {
		old, mapped := c.values, c.mapped
		c.values = make([]clonedValue, max(64, 4*len(old)))
		for i, at := range mapped {
			mapped[i] = c.find(old[at].from)
			c.values[mapped[i]] = old[at]
		}
	}
	at := c.find(from)
	if c.values[at].from == nil {
		c.mapped = append(c.mapped, at)
	}
	c.values[at] = clonedValue{from, to}
}

// find returns the place that v has, or would have.
func (c *Cloner) find(v *Value) uint32 {
	mask := uint32(len(c.values) - 1)
	at := uint32(uint64(v.id)*goldenRatio>>32) & mask
	for c.values[at].from != nil && c.values[at].from != v {
		at = (at + 1) & mask
	}
	return at
}

// Lookup returns what v is mapped to, or else v.
func (c *Cloner) Lookup(v *Value) *Value {
	if len(c.mapped) > 0 {
		if known := &c.values[c.find(v)]; known.from != nil {
			return known.to
		}
	}
	return v
}

// Body copies the ops of a block, all but its terminator, in front of an op.
func (c *Cloner) Body(before *Op, from *Block) {
	b := BuilderBefore(before)
	for op := from.first; op != from.last; op = op.next {
		c.op(b, op)
	}
	if !c.inlining || from.first != from.last { // A debugger cannot stop in a callee that has no code.
		c.bindings(before, from.last)
	}
	c.resolvePending(before.arena())
}

// Region appends copies of one region's blocks to another.
func (c *Cloner) Region(to, from *Region) {
	c.region(to, from)
	c.resolvePending(to.arena)
}

func (c *Cloner) bindings(clone, op *Op) {
	for b := range op.Bindings() {
		copied := clone.Bind(b.Variable, c.location(b.Loc), nil)
		copied.Indirect, copied.constant = b.Indirect, b.Constant()
		if b.Value() != nil {
			c.bound = append(c.bound, clonedBinding{b, copied})
		}
	}
}

func (c *Cloner) resolvePending(arena *Arena) {
	for _, b := range c.bound {
		if v := c.Lookup(b.from.value); v.Block().region.arena == arena {
			b.to.setValue(v)
		}
	}
	c.bound = c.bound[:0]
	for _, use := range c.pending {
		use.op.SetOperand(use.index, c.Lookup(use.value))
	}
	c.pending = c.pending[:0]
}

func (c *Cloner) region(to, from *Region) {
	for block := from.first; block != nil; block = block.next {
		clone := to.AddBlock()
		*At(&c.blocks, block.ID()) = clone
		for _, arg := range block.args {
			copied := clone.AddArg(arg.typ)
			if c.Map(arg, copied); block.places != nil {
				copied.placeAt(c.location(arg.Loc()))
			}
		}
	}
	var b Builder
	for block := from.first; block != nil; block = block.next {
		b.AtEnd(c.blocks[block.id])
		for op := block.first; op != nil; op = op.next {
			c.op(&b, op)
		}
	}
}

func (c *Cloner) op(b *Builder, op *Op) {
	var buffer [8]*Value
	operands := buffer[:0]
	for i := range op.operands {
		v := op.operands[i].value
		if mapped := c.Lookup(v); mapped != v {
			operands = append(operands, mapped)
		} else {
			operands = append(operands, nil)
		}
	}
	clone := b.Create(op.def, nil, operands[:len(op.OwnOperands())]...)
	clone.loc, clone.attr = c.location(op.loc), op.attr
	if op.bindings != nil {
		c.bindings(clone, op)
	}
	for i, v := range operands {
		if v == nil {
			c.pending = append(c.pending, pendingUse{clone, i, op.operands[i].value})
		}
	}
	for _, v := range op.Results() {
		c.Map(v, clone.AddResult(v.typ))
	}
	if op.extra == nil {
		return
	}
	extra := clone.needExtra()
	extra.attrs, extra.segments = slices.Clone(op.extra.attrs), op.extra.segments
	extra.discardable = op.extra.discardable
	for i := range op.extra.edges {
		e := &op.extra.edges[i]
		clone.AddSuccessor(c.blocks[e.target.id], operands[e.first:e.first+e.count]...)
	}
	for i, r := range op.extra.regions {
		if i == len(extra.regions) {
			clone.AddRegion()
		}
		if op.Has(Isolated) {
			new(Cloner).Region(extra.regions[i], r)
		} else {
			c.region(extra.regions[i], r)
		}
	}
}

func (c *Cloner) location(loc Loc) Loc {
	switch {
	case !c.inlining:
		return loc
	case loc.origin == nil:
		return c.call
	}
	// Ops share their callers, and so should the copies.
	const recent = 64
	for _, m := range slices.Backward(c.moved[max(0, len(c.moved)-recent):]) {
		if m.from == loc.origin {
			loc.origin = m.to
			return loc
		}
	}
	copied := loc.withCaller(c.location(loc.origin.caller))
	c.moved = append(c.moved, movedOrigin{loc.origin, copied.origin})
	return copied
}
