package rewrite

import (
	"slices"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
)

// Sealed is an op whose regions may be implied by its name, as the body of linalg.matmul is.
// A [Converter] does not lower the ops in such regions.
type Sealed interface {
	IsSealed() bool
}

// Converter lowers each op that it has a rule for, in one sweep and with no rollback.
// Where a lowered op meets one that is not, a builtin.unrealized_conversion_cast joins
// their types, so lowerings may run in any order and the IR verifies between them.
type Converter struct {
	// Builder starts in front of the op that a rule is given, unless that is the root.
	ir.Builder
	// Materialize, if set, is given each result of a cast from several values that is still in
	// use at the end. It builds the converted value, or returns nil to leave the cast.
	Materialize func(b *ir.Builder, v *ir.Value) *ir.Value
	// Discards, if set, is a dialect whose ops are erased at the end if they have no effect and nothing
	// uses them. Those that only describe something to the ops that have rules then need none.
	Discards *ir.Dialect

	rules       []Rule        // By the id of the declaration.
	dialects    []*ir.Dialect // Those that have rules.
	convertType func(ir.Type) ir.Type
	root        *ir.Op
	queue       []*ir.Op
	casts       []*ir.Op
	sourceTypes []ir.Type
	staying     ir.RecentTypes // Some that need no conversion.
	err         error          // The first error of a local rule.

	lastOpenBlock *ir.Block // The last that was found not to be sealed.
}

// NewConverter returns a converter, which keeps its memory from one op to the next.
// convertType returns its argument for a type that stays, and nil for one that cannot
// be lowered. Without it every type stays.
func NewConverter(convertType func(ir.Type) ir.Type, rules ...Rule) *Converter {
	if convertType == nil {
		convertType = func(t ir.Type) ir.Type { return t }
	}
	c := &Converter{convertType: convertType}
	c.OnCreate = c.enqueue
	size := 0
	for _, rule := range rules {
		size = max(size, rule.root.ID()+1)
	}
	c.rules = make([]Rule, size)
	for _, rule := range rules {
		c.rules[rule.root.ID()] = rule
		if d := rule.root.Dialect(); !slices.Contains(c.dialects, d) {
			c.dialects = append(c.dialects, d)
		}
	}
	return c
}

func (c *Converter) ruleFor(op *ir.Op) func(*Converter, *ir.Op) error {
	if id := op.Def().ID(); id < len(c.rules) {
		return c.rules[id].lower
	}
	return nil
}

func (c *Converter) enqueue(op *ir.Op) {
	switch {
	case op.Def() == ir.UnrealizedCastDef:
		c.casts = append(c.casts, op)
	case c.ruleFor(op) != nil && !op.Has(ir.Isolated):
		ir.Push(&c.queue, op)
	}
}

// meet is given each op that was there at the start. It queues the op, or lowers it at once if its rule is local.
func (c *Converter) meet(op *ir.Op) {
	if c.ruleFor(op) == nil {
		if op.Def() == ir.UnrealizedCastDef {
			c.enqueue(op)
		}
		return
	}
	switch rule := &c.rules[op.Def().ID()]; {
	case rule.isAuxiliary || op.Block() != c.lastOpenBlock && c.isSealed(op.Block()):
	case rule.isLocal && c.err == nil && c.needsNoCasts(op, rule):
		c.err = rule.lower(c, op)
	default:
		c.enqueue(op)
	}
}

// needsNoCasts reports whether the operands and results of op have types that stay, or that its rule keeps.
func (c *Converter) needsNoCasts(op *ir.Op, rule *Rule) bool {
	operands := op.Operands()
	for i := range operands {
		if t := operands[i].Value().Type(); !c.staying.Has(t) && !c.leaves(t, rule) {
			return false
		}
	}
	for _, result := range op.Results() {
		if t := result.Type(); !c.staying.Has(t) && !c.leaves(t, rule) {
			return false
		}
	}
	return true
}

// leaves reports whether a value of type t can go to a rule without a cast.
func (c *Converter) leaves(t ir.Type, rule *Rule) bool {
	if rule.keeps != nil && rule.keeps(t) {
		return true
	}
	if c.convertType(t) != t {
		return false
	}
	c.staying.Add(t)
	return true
}

func (c *Converter) isSealed(block *ir.Block) bool {
	if holder := block.Region().Op(); holder != c.root {
		if sealed, ok := holder.Typed().(Sealed); ok && sealed.IsSealed() {
			return true
		}
	}
	c.lastOpenBlock = block
	return false
}

// Run lowers an isolated op and its body. The rule for that op itself must change it
// in place, because other goroutines may be at work on its neighbours.
func (c *Converter) Run(root *ir.Op) error {
	c.root, c.queue, c.casts, c.lastOpenBlock, c.err = root, c.queue[:0], c.casts[:0], nil, nil
	body := root.Regions()[0]
	if arena := body.Arena(); slices.ContainsFunc(c.dialects, arena.MayHold) || arena.MayHold(ir.Builtin) {
		if body.Walk(c.meet); c.err != nil {
			return c.err
		}
	}
	if lower := c.ruleFor(root); lower != nil {
		if err := lower(c, root); err != nil {
			return err
		}
	}
	for next := 0; next < len(c.queue); next++ {
		if op := c.queue[next]; op.Block() != nil {
			if err := c.lower(op); err != nil {
				return err
			}
		}
	}
	if c.Discards != nil && body.Arena().MayHold(c.Discards) {
		c.discard()
	}
	if reconcile(c.casts); c.Materialize != nil {
		c.materialize()
	}
	return nil
}

// discard erases the unused ops of [Converter.Discards], and those that only they used.
func (c *Converter) discard() {
	var pending []*ir.Op
	c.root.Regions()[0].Walk(func(op *ir.Op) { pending = append(pending, op) })
	for len(pending) > 0 {
		if op := lists.Pop(&pending); op != nil && op.Block() != nil && op.Def().Dialect() == c.Discards && isDead(op) {
			for _, use := range op.Operands() {
				pending = append(pending, use.Value().Op())
			}
			op.Erase()
		}
	}
}

func (c *Converter) materialize() {
	count := len(c.casts)
	for _, cast := range c.casts {
		if cast.Block() == nil || len(cast.Operands()) < 2 || len(cast.Results()) != 1 {
			continue
		}
		c.Before(cast)
		if whole := c.Materialize(&c.Builder, cast.Result()); whole != nil {
			_ = c.Replace(cast, whole) // It cannot fail.
		}
	}
	if len(c.casts) > count {
		reconcile(c.casts)
	}
}

// lower casts the operands of op to their converted types, and runs its rule.
func (c *Converter) lower(op *ir.Op) error {
	c.Before(op)
	c.sourceTypes = c.sourceTypes[:0]
	operands, keeps := op.Operands(), c.rules[op.Def().ID()].keeps
	for i := range operands {
		v := operands[i].Value()
		c.sourceTypes = append(c.sourceTypes, v.Type())
		if c.staying.Has(v.Type()) || keeps != nil && keeps(v.Type()) {
			continue
		}
		t, err := c.Type(op, v.Type())
		if err != nil {
			return err
		}
		if t != v.Type() {
			operands[i].Set(c.Cast(v, t))
		}
	}
	return c.ruleFor(op)(c, op)
}

// Root returns the op that is being lowered with its body.
func (c *Converter) Root() *ir.Op { return c.root }

// Type returns what t is lowered to, or an error at op.
func (c *Converter) Type(op *ir.Op, t ir.Type) (ir.Type, error) {
	if converted := c.convertType(t); converted != nil {
		return converted, nil
	}
	return nil, op.Errorf("cannot be lowered: type '%s' is not supported", t)
}

// SourceType returns the type that an operand of the present op had before it was converted.
func (c *Converter) SourceType(operand int) ir.Type { return c.sourceTypes[operand] }

// Cast returns v as a value of type t.
func (c *Converter) Cast(v *ir.Value, t ir.Type) *ir.Value {
	if v.Type() == t {
		return v
	}
	if source := castSource(v); source != nil && source.Type() == t {
		return source
	}
	return c.Create(ir.UnrealizedCastDef, t, v).Result()
}

// Become turns op into one of another kind, as [ir.Op.Become] does, and converts the
// types of its results and of its successors' arguments.
func (c *Converter) Become(op *ir.Op, def *ir.OpDef) error {
	for _, result := range op.Results() {
		if c.staying.Has(result.Type()) {
			continue
		}
		if err := c.retype(op, result); err != nil {
			return err
		}
	}
	edges := op.Successors()
	for i := range edges {
		if err := c.ConvertArgs(op, edges[i].Target()); err != nil {
			return err
		}
	}
	op.Become(def)
	c.enqueue(op)
	return nil
}

// ConvertArgs converts the types of a block's arguments. An error is reported at op.
func (c *Converter) ConvertArgs(op *ir.Op, block *ir.Block) error {
	for _, arg := range block.Args() {
		if err := c.retype(op, arg); err != nil {
			return err
		}
	}
	return nil
}

// retype converts the type of v, and casts it back for those who use it.
func (c *Converter) retype(op *ir.Op, v *ir.Value) error {
	t, err := c.Type(op, v.Type())
	if err != nil || t == v.Type() {
		return err
	}
	if v.IsUsed() {
		b := c.Builder
		if b.Loc = op.Loc(); v.Op() != nil {
			b.After(v.Op())
		} else {
			b.AtStart(v.Block())
		}
		back := b.Create(ir.UnrealizedCastDef, v.Type(), nil)
		v.ReplaceUses(back.Result())
		back.SetOperand(0, v)
		back.Result().MoveBindings(v)
	}
	v.SetType(t)
	return nil
}

// Replace erases op, with values in place of its results. Its error is for a rule to return.
func (c *Converter) Replace(op *ir.Op, values ...*ir.Value) error {
	if len(values) < len(op.Results()) || slices.Contains(values[:len(op.Results())], nil) {
		return op.Errorf("cannot be lowered: its rule gives no value for one of its %d results", len(op.Results()))
	}
	for i, result := range op.Results() {
		if result.MoveBindings(values[i]); result.IsUsed() {
			c.Before(op)
			result.ReplaceUses(c.Cast(values[i], result.Type()))
		}
	}
	op.Erase()
	return nil
}

// castSource returns the value that v is a one-to-one cast of, or nil.
func castSource(v *ir.Value) *ir.Value {
	if cast, ok := ir.DefinedBy[ir.UnrealizedCastOp](v); ok && len(cast.Operands()) == 1 && len(cast.Results()) == 1 {
		return cast.Operand(0)
	}
	return nil
}

// reconcile removes the casts that undo each other or are unused.
func reconcile(casts []*ir.Op) {
	for _, cast := range casts {
		if cast.Block() == nil || cast.Result() == nil || castSource(cast.Result()) == nil {
			continue
		}
		if source := castSource(cast.Operand(0)); source != nil && source.Type() == cast.Result().Type() {
			cast.Result().ReplaceUses(source)
		}
	}
	for _, cast := range casts {
		for cast != nil && cast.Block() != nil && cast.Def() == ir.UnrealizedCastDef && !cast.IsUsed() {
			var source *ir.Op
			if len(cast.Operands()) > 0 {
				source = cast.Operand(0).Op()
			}
			cast.Erase()
			cast = source
		}
	}
}
