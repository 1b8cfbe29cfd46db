package loops

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes/scalar"
)

// The most ops that are copied to save a test, and the most edges into a block that are looked at.
const mostBeforeTest, mostEdges = 12, 64

// A fact says that a value is some constant, once control has taken a certain edge.
type fact struct {
	value    *ir.Value
	constant ir.Attribute
}

// copyDecidedTests serves flags and the results of inlined functions, which are set on each way in only to be tested.
// It leaves the heads of loops alone, as far as the order of the blocks shows them.
func (c *copier) copyDecidedTests(body *ir.Region) (changed bool) {
	isBehind := make([]bool, body.Arena().NumBlocks())
	for block := body.Entry(); block != nil; block = block.Next() {
		edges := waysIn(block, isBehind)
		for _, edge := range edges {
			if v := retestedIn(block); v != nil && block.OnlyPredecessor() != nil && passedConstant(edge, v) != nil {
				block.Last().SetOperand(0, constantBefore(block.Last(), passedConstant(edge, v)))
				changed = true
			} else if test := c.decidedBy(edge); test != nil && block.OnlyPredecessor() == nil && !isSmallChoice(test) && c.copyUpTo(test, edge) {
				changed = true
				*ir.At(&isBehind, c.copies[0].ID()) = true
			}
		}
		*ir.At(&isBehind, block.ID()) = true
	}
	return changed
}

// waysIn returns the edges into a block if they are few, all go forward, and one may tell something of an argument or a test.
func waysIn(block *ir.Block, isBehind []bool) []*ir.Edge {
	retested := retestedIn(block)
	if len(block.Args()) == 0 && retested == nil {
		return nil
	}
	count, isTelling := 0, false
	for edge := range block.Predecessors() {
		from := edge.Op().Block().ID()
		if count++; count > mostEdges || from >= len(isBehind) || !isBehind[from] || edge.Op().HasManySuccessors() {
			return nil
		}
		isTelling = isTelling || retested != nil && passedConstant(edge, retested) != nil ||
			slices.ContainsFunc(edge.Args(), func(arg ir.Use) bool { return passedConstant(edge, arg.Value()) != nil })
	}
	if !isTelling {
		return nil
	}
	return slices.Collect(block.Predecessors())
}

// passedConstant returns the integer that v is when an edge is taken, or nil.
func passedConstant(edge *ir.Edge, v *ir.Value) ir.Attribute {
	if n, ok := v.Constant().(ir.IntegerAttr); ok {
		return n
	}
	const mostBlocksBack = 4
	for n := 0; v.Type() == ir.I1 && edge != nil && n < mostBlocksBack; n++ {
		from := edge.Op()
		if scalar.IsTwoWay(from) && from.Operand(0) == v {
			return ir.BoolAttrOf(edge == &from.Successors()[from.Typed().(ir.Chooser).Choice(ir.IntOf(1, 1))])
		} else if from.Block() == v.Block() {
			break
		}
		edge = from.Block().OnlyPredecessor()
	}
	return nil
}

// retestedIn returns the condition that a block branches on, if that is from elsewhere and has other uses.
func retestedIn(block *ir.Block) *ir.Value {
	if last := block.Last(); len(last.Successors()) == 2 && scalar.IsTwoWay(last) && last.Operand(0).Block() != block && last.Operand(0).OnlyUse() == nil {
		return last.Operand(0)
	}
	return nil
}

func (c *copier) constant(v *ir.Value) ir.Attribute {
	if i := slices.IndexFunc(c.facts, func(f fact) bool { return f.value == v }); i >= 0 {
		return c.facts[i].constant
	}
	return v.Constant()
}

// decidedBy returns the last branch or select near the start of a block whose choice is known on an edge into it, or nil.
func (c *copier) decidedBy(edge *ir.Edge) (test *ir.Op) {
	c.facts = c.facts[:0]
	for i, arg := range edge.Target().Args() {
		if n := passedConstant(edge, edge.Args()[i].Value()); n != nil {
			c.facts = append(c.facts, fact{arg, n})
		}
	}
	if v := retestedIn(edge.Target()); v != nil && passedConstant(edge, v) != nil {
		c.facts = append(c.facts, fact{v, passedConstant(edge, v)})
	}
	op := edge.Target().First()
	for n := 0; op != nil && n < mostBeforeTest && len(c.facts) > 0 && len(op.Regions()) == 0; op, n = op.Next(), n+1 {
		var result ir.Attribute
		if chooser, ok := op.Typed().(ir.Chooser); ok {
			outcome, ok := c.constant(op.Operand(0)).(ir.IntegerAttr)
			if !ok {
				continue
			}
			if test = op; op.Result() != nil {
				result = c.constant(op.Operand(1 + chooser.Choice(outcome.Int())))
			}
		} else if op.Def().Eval != nil && op.Result() != nil && ir.IntOrIndex.Accepts(op.Result().Type()) {
			result = c.evaluate(op)
		}
		if result != nil {
			c.facts = append(c.facts, fact{op.Result(), result})
		}
	}
	return test
}

// evaluate tries both values for one i1 that is not known.
func (c *copier) evaluate(op *ir.Op) ir.Attribute {
	operands, unknown := make([]ir.Attribute, len(op.Operands())), -1
	for i := range operands {
		if operands[i] = c.constant(op.Operand(i)); operands[i] != nil {
			continue
		}
		if unknown >= 0 || op.Operand(i).Type() != ir.I1 {
			return nil
		}
		unknown, operands[i] = i, ir.BoolAttrOf(false)
	}
	result := ir.Evaluate(op, operands)
	if unknown >= 0 {
		if operands[unknown] = ir.BoolAttrOf(true); ir.Evaluate(op, operands) != result {
			return nil
		}
	}
	return result
}

// isSmallChoice reports whether a branch only picks between a few cheap values. It is better left whole, to become selects.
func isSmallChoice(branch *ir.Op) bool {
	join := func(e *ir.Edge) *ir.Block {
		const most = 2
		arm := e.Target()
		op := arm.First()
		for n := 0; n < most && op != arm.Last() && op.CanSpeculate() && !op.IsCostly(); n++ {
			op = op.Next()
		}
		if op.Has(ir.Jump) && arm.OnlyPredecessor() != nil {
			return op.Successors()[0].Target()
		}
		return arm
	}
	return scalar.IsTwoWay(branch) && join(&branch.Successors()[0]) == join(&branch.Successors()[1])
}

// copyUpTo gives an edge its own copy of its target, as far as an op.
func (c *copier) copyUpTo(last *ir.Op, edge *ir.Edge) bool {
	block := edge.Target()
	if last != block.Last() {
		rest := last.SplitAfter()
		b := ir.NewBuilder(block)
		b.Loc = last.Loc()
		b.Jump(c.jump, rest)
	}
	if _, ok := canCopy([]*ir.Block{block}, 2*mostBeforeTest); !ok {
		return false
	}
	for i, v := range ir.ValuesOf(edge.Args()) {
		if n := passedConstant(edge, v); n != nil && v.Constant() == nil {
			edge.Args()[i].Set(constantBefore(edge.Op(), n))
		}
	}
	spillEscapes([]*ir.Block{block})
	var outcome ir.Attribute
	if v := retestedIn(block); v != nil {
		outcome = passedConstant(edge, v)
	}
	if end := c.copyFor(edge, []*ir.Block{block})[0].Last(); outcome != nil {
		end.SetOperand(0, constantBefore(end, outcome))
	}
	return true
}

func constantBefore(op *ir.Op, n ir.Attribute) *ir.Value {
	return arith.Constant(ir.BuilderBefore(op), n.(ir.TypedAttr))
}
