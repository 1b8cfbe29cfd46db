package symbols

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// Specialize fits each private function to what all its calls pass. A number that is always the same
// is no longer passed, and such a size goes into its memref's type. The function is also told which
// memrefs it only reads and writes ([memref.Borrowed]).
var Specialize = &passes.Pass{
	Name: "specialize-private-functions", Summary: "fit private functions to what their callers pass", OnModule: true,
	New: func() passes.Runner { return specialize },
}

// IsLarge reports whether it is better to take the functions of a unit one at a time.
func IsLarge(unit *passes.Unit) bool { return len(unit.Functions) > 200 }

// IsWorthSpecializing reports whether a unit is small enough to be seen whole, and has work for [Specialize].
func IsWorthSpecializing(unit *passes.Unit) bool {
	return !IsLarge(unit) && slices.ContainsFunc(unit.Functions, func(f passes.Function) bool { return isPlainPrivate(f.Op) }) &&
		!slices.ContainsFunc(unit.Functions, func(f passes.Function) bool { return f.Build != nil })
}

// mostParams is how many parameters a set of them has room for.
const mostParams = 63

// isPlainPrivate leaves out a function whose attributes may say something of how it is called.
func isPlainPrivate(op *ir.Op) bool {
	f, ok := ir.Is[fn.FuncOp](op)
	return ok && op.IsPrivate() && f.Body().Entry() != nil && f.Type().Inputs.Len() > 0 && f.Type().Inputs.Len() <= mostParams &&
		f.ArgAttrs().Len() == 0 && len(op.DiscardableAttrs().Entries()) == 0
}

// A callee is a function that is reached only by the calls listed.
type callee struct {
	fn.FuncOp
	calls    []site
	escaping map[*ir.Value]bool // All its parameters but the memrefs of which it needs only the elements and the sizes.
	isDone   bool
}

type site struct {
	*ir.Op
	caller *ir.Op
}

type specializer map[string]*callee

func specialize(module *ir.Op) error {
	s := specializer{}
	var all []*callee
	for op := range module.Regions()[0].Entry().Ops() {
		if isPlainPrivate(op) {
			c := &callee{FuncOp: fn.FuncOp{Op: op}, escaping: map[*ir.Value]bool{}}
			s[op.SymbolName()], all = c, append(all, c)
		}
	}
	for op := range module.Regions()[0].Entry().Ops() {
		s.findCalls(op)
	}
	all = slices.DeleteFunc(all, func(c *callee) bool { return s[c.SymName()] == nil })
	for _, c := range all {
		for _, param := range c.params() {
			if !s.isOnlyAccessed(param) {
				s.escape(param)
			}
		}
	}
	for _, c := range all {
		s.fit(c)
	}
	return nil
}

func (c *callee) params() []*ir.Value { return c.Body().Entry().Args() }

func (s specializer) findCalls(holder *ir.Op) {
	holder.WalkAll(func(op *ir.Op) {
		op.SymbolUses(func(path []string) {
			call, isCall := ir.Is[fn.CallOp](op)
			switch c := s[path[0]]; {
			case c == nil:
			case isCall && functionAround(op) == holder && call.ArgAttrs().Len() == 0 && len(op.DiscardableAttrs().Entries()) == 0:
				c.calls = append(c.calls, site{op, holder})
			default:
				delete(s, path[0])
			}
		})
	})
}

func functionAround(op *ir.Op) *ir.Op {
	for op = op.Parent(); !op.Has(ir.Isolated); {
		op = op.Parent()
	}
	return op
}

// isOnlyAccessed reports whether a memref is only read, written, measured and passed to a callee.
func (s specializer) isOnlyAccessed(v *ir.Value) bool {
	if t, ok := v.Type().(ir.MemRefType); !ok || t.Layout != nil {
		return false
	}
	for use := range v.Uses() {
		access, isAccess := memref.AccessOf(use.Op())
		call, isCall := ir.Is[fn.CallOp](use.Op())
		if isPlain := isAccess && access.Element() != v || use.Op().Def() == memref.DimDef || isCall && s[call.Callee()] != nil; !isPlain {
			return false
		}
	}
	return true
}

// escape notes that a parameter escapes, and so does each one that is passed for it.
func (s specializer) escape(param *ir.Value) {
	for pending := []*ir.Value{param}; len(pending) > 0; pending = pending[1:] {
		v := pending[0]
		if v.Op() != nil || !v.Block().IsEntry() {
			continue
		}
		owner := v.Block().Region().Op()
		if c := s[owner.SymbolName()]; c != nil && c.Op == owner && !c.escaping[v] {
			c.escaping[v] = true
			for _, call := range c.calls {
				pending = append(pending, call.Operand(v.Index()))
			}
		}
	}
}

// fit takes the callers first, so that it sees what they have learnt.
func (s specializer) fit(c *callee) {
	if c == nil || c.isDone {
		return
	}
	c.isDone = true
	for _, call := range c.calls {
		s.fit(s[call.caller.SymbolName()])
	}
	for i, param := range slices.Backward(c.params()) {
		if !c.escaping[param] {
			c.fixSizes(i)
		} else if !ir.IsMemRef(param.Type()) {
			c.fixNumber(i)
		}
	}
	c.SetFunctionType(ir.FunctionOf(ir.TypesOf(c.params()), c.Type().Results.Items()))

	borrowed := int64(0)
	for i, param := range c.params() {
		if !c.escaping[param] {
			borrowed |= 1 << i
		}
	}
	if borrowed != 0 {
		mark := ir.DictAttr{}.With(memref.Borrowed, ir.IntegerAttrOf(ir.I64, borrowed))
		c.SetDiscardableAttrs(mark)
		for _, call := range c.calls {
			call.SetDiscardableAttrs(mark)
		}
	}
}

// agreed returns what every call gives for parameter i, or nil. A call that only passes it on has no say.
func (c *callee) agreed(i int, of func(*ir.Value) ir.Attribute) (all ir.Attribute) {
	for _, call := range c.calls {
		if arg := call.Operand(i); arg != c.params()[i] {
			one := of(arg)
			if one == nil || all != nil && all != one {
				return nil
			}
			all = one
		}
	}
	return all
}

func (c *callee) builder() *ir.Builder {
	b := &ir.Builder{}
	b.AtStart(c.Body().Entry())
	b.Loc = c.Loc()
	return b
}

func (c *callee) fixNumber(i int) {
	param := c.params()[i]
	value, ok := c.agreed(i, func(v *ir.Value) ir.Attribute { return numberIn(v, numberDepth) }).(ir.TypedAttr)
	if !ok || value.Type() != param.Type() {
		return
	}
	for _, call := range c.calls {
		call.RemoveOperands(i)
	}
	param.ReplaceUses(arith.Constant(c.builder(), value))
	c.Body().Entry().RemoveArgs(i)
}

func (c *callee) fixSizes(i int) {
	param := c.params()[i]
	vague := param.Type().(ir.MemRefType)
	sizes := slices.Clone(vague.Shape.Items())
	for d := range sizes {
		if size, ok := c.agreed(i, func(v *ir.Value) ir.Attribute { return sizeOf(v, d, numberDepth) }).(ir.IntegerAttr); ok && sizes[d] == ir.Dynamic && !size.Int().IsNegative() {
			sizes[d] = size.Int().Signed()
		}
	}
	exact := vague
	exact.Shape = ir.ListOf(sizes...)
	if _, fits := ir.ElementCount(exact); exact == vague || !fits && ir.HasStaticShape(exact) {
		return
	}
	cast := memref.Cast(c.builder(), vague, param)
	param.ReplaceUses(cast)
	param.SetType(exact)
	cast.Op().SetOperand(0, param)
	var b ir.Builder
	for _, call := range c.calls {
		b.Before(call.Op)
		call.SetOperand(i, memref.Cast(&b, exact, call.Operand(i)))
	}
}

// numberDepth bounds the search for a constant, in functions that have yet to be folded.
const numberDepth = 8

// numberIn returns the scalar that v is sure to be, or nil.
func numberIn(v *ir.Value, depth int) ir.Attribute {
	op := v.Op()
	switch {
	case op == nil || depth == 0 || !ir.IsSignlessNumber(v.Type()):
		return nil
	case op.Has(ir.ConstantLike):
		return v.Constant()
	case op.Def() == memref.DimDef:
		if d, ok := numberIn(op.Operand(1), depth-1).(ir.IntegerAttr); ok {
			return sizeOf(op.Operand(0), int(d.Int().Signed()), depth-1)
		}
	case op.Def().Eval != nil && op.Def().Dialect() == arith.Dialect && op.Result() != nil:
		operands := make([]ir.Attribute, len(op.Operands()))
		for i := range operands {
			if operands[i] = numberIn(op.Operand(i), depth-1); operands[i] == nil {
				return nil
			}
		}
		return ir.Evaluate(op, operands)
	}
	return nil
}

// sizeOf returns size d of a memref if that is plain, or else nil.
func sizeOf(v *ir.Value, d, depth int) ir.Attribute {
	t, isRanked := v.Type().(ir.MemRefType)
	switch op := v.Op(); {
	case !isRanked || d < 0 || d >= t.Shape.Len() || depth == 0:
	case t.Shape.Items()[d] != ir.Dynamic:
		return ir.IntegerAttrOf(ir.Index, t.Shape.Items()[d])
	case op == nil:
	case op.Def() == memref.CastDef:
		return sizeOf(op.Operand(0), d, depth-1)
	case op.Def() == memref.AllocDef, op.Def() == memref.AllocaDef:
		return numberIn(op.Operand(ir.DynamicCount(t.Shape.Items()[:d])), depth-1)
	}
	return nil
}
