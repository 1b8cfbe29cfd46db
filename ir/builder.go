package ir

// Builder creates ops at a point in a block. Dialect packages have a function for
// each op, such as arith.AddF, that takes a Builder, and some that build a whole
// function, loop or condition around a closure, such as scf.ForEach.
//
// Nothing is checked as it is built: [Verify] reports a mistake, at the op's location.
type Builder struct {
	// Loc is given to each new op. See [Source.At] and [Builder.LocateInGo].
	Loc Loc
	// OnCreate, if set, is told of each new op, which may not be finished yet.
	OnCreate func(*Op)

	block   *Block
	before  *Op
	callers *callers
}

// NewBuilder returns a builder that appends to a block.
func NewBuilder(block *Block) *Builder { return &Builder{block: block} }

// BuilderBefore returns a builder that inserts in front of op, with op's location.
func BuilderBefore(op *Op) *Builder { return &Builder{Loc: op.loc, block: op.block, before: op} }

// BuilderAfter returns a builder that inserts behind op, with op's location.
func BuilderAfter(op *Op) *Builder { return &Builder{Loc: op.loc, block: op.block, before: op.next} }

// AtEnd makes the builder append to a block.
func (b *Builder) AtEnd(block *Block) { b.block, b.before = block, nil }

// AtStart makes the builder insert in front of the ops that a block has now, though behind one with the trait [StartsBlock].
func (b *Builder) AtStart(block *Block) {
	if b.block, b.before = block, block.first; b.before != nil && b.before.Has(StartsBlock) {
		b.before = b.before.next
	}
}

// Before makes the builder insert in front of op, with op's location.
func (b *Builder) Before(op *Op) { b.block, b.before, b.Loc = op.block, op, op.loc }

// After makes the builder insert behind op, with op's location.
func (b *Builder) After(op *Op) { b.block, b.before, b.Loc = op.block, op.next, op.loc }

// Within calls build with the builder at the end of a block, then gives it back its place and location.
func (b *Builder) Within(block *Block, build func()) {
	outer, before, loc := b.block, b.before, b.Loc
	b.AtEnd(block)
	build()
	b.block, b.before, b.Loc = outer, before, loc
}

// Block returns the block that the builder inserts into.
func (b *Builder) Block() *Block { return b.block }

// Create makes an op with one result, or with none if result is nil, and with the
// empty regions that def declares. The op's methods add whatever else it has.
func (b *Builder) Create(def *OpDef, result Type, operands ...*Value) *Op {
	arena := b.block.region.arena
	op := &arena.ops.take(1)[0]
	if op.def, op.loc = def, b.Loc; b.callers != nil && b.Loc.origin == nil {
		op.loc = b.callers.loc()
	}
	arena.note(def)
	op.inlineResult.id = arena.nextValueID()
	if result != nil {
		op.inlineResult.typ, op.inlineResult.op = result, op
		op.result[0] = &op.inlineResult
		arena.noteType(result)
	}
	if len(operands) <= len(op.inlineOperands) {
		op.operands = op.inlineOperands[:len(operands)]
	} else {
		op.operands = arena.uses.take(len(operands))
	}
	for i, v := range operands {
		use := &op.operands[i]
		use.op, use.value = op, v
		if v != nil {
			use.link()
		}
	}
	b.block.insert(op, b.before)
	for range def.fixedRegions() {
		op.AddRegion()
	}
	if b.OnCreate != nil {
		b.OnCreate(op)
	}
	return op
}

// Jump makes an op with the [Jump] trait.
func (b *Builder) Jump(def *OpDef, target *Block, args ...*Value) *Op {
	op := b.Create(def, nil)
	op.AddSuccessor(target, args...)
	return op
}
