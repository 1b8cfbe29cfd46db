package affine

import (
	"slices"

	"github.com/ksc/ksc/dialects/internal/syntax"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

// Parse implements [ir.CustomSyntax]:
//
//	affine.for %i = max map(%a)[%b] to %n step 2 iter_args(%x = %initial) -> (types) {...} {attributes}
func (op ForOp) Parse(p *ir.Parser) {
	counter := ir.Argument{Name: p.Operand(), Type: ir.Index}
	p.Expect("=")
	lower := op.parseBound(p, "max")
	p.Expect("to")
	upper := op.parseBound(p, "min")
	op.SetLowerBoundMap(lower)
	op.SetUpperBoundMap(upper)
	if op.SetStep(1); p.Accept("step") {
		loc := p.Loc()
		if op.SetStep(p.Integer(ir.I64)); op.Step() < 0 {
			p.Failf(loc, "expected step to be representable as a positive signed integer")
		}
	}
	carried := syntax.ParseCarried(p, "iter_args", op.Op)
	op.SetOperandGroups(int32(lower.Inputs()), int32(upper.Inputs()), int32(len(carried)))
	p.Body(op.Body(), append([]ir.Argument{counter}, carried...)...)
	p.AttrDict(op.Op)
}

func (op ForOp) parseBound(p *ir.Parser, prefix string) ir.AffineMap {
	hasPrefix, loc := p.Accept(prefix), p.Loc()
	if p.AtOperand() {
		syntax.AddIndices(p, op.Op, p.Operand())
		return ir.AffineMapOf(0, 1, ir.SymbolExpr(0))
	}
	switch bound := p.AttributeOfType(ir.Index).(type) {
	case ir.IntegerAttr:
		return ir.AffineMapOf(0, 0, ir.ConstantExpr(bound.Int().Signed()))
	case ir.AffineMap:
		if parseInputs(p, op.Op, bound); bound.Results.Len() > 1 && !hasPrefix {
			p.Failf(loc, "loop bound affine map with multiple results requires '%s' prefix", prefix)
		}
		return bound
	}
	p.Failf(op.Loc(), "expected valid affine map representation for loop bounds")
	return ir.AffineMap{}
}

// Print implements [ir.CustomSyntax].
func (op ForOp) Print(p *ir.Printer) {
	args := op.Body().Entry().Args()
	p.Text(" ")
	p.Value(args[0])
	p.Text(" = ")
	printBound(p, "max ", Application{op.LowerBoundMap(), op.LowerBoundOperands()})
	p.Text(" to ")
	printBound(p, "min ", Application{op.UpperBoundMap(), op.UpperBoundOperands()})
	if op.Step() != 1 {
		p.Text(" step ")
		p.Integer(op.Step())
	}
	syntax.PrintAssignments(p, " iter_args(", args[1:], op.Inits())
	syntax.PrintResults(p, op.Op)
	p.Text(" ")
	p.Body(op.Body())
	p.AttrDict(op.Op, "lowerBoundMap", "upperBoundMap", "step")
}

func printBound(p *ir.Printer, prefix string, bound Application) {
	m, results := bound.Map, bound.Map.Results.Items()
	switch constant, isConstant := m.Constant(); {
	case isConstant && m.Inputs() == 0:
		p.Integer(constant)
	case len(results) == 1 && m.Inputs() == 1 && results[0] == ir.SymbolExpr(0):
		p.Operands(bound.Operands)
	default:
		if len(results) > 1 {
			p.Text(prefix)
		}
		p.Attribute(m)
		printInputs(p, bound)
	}
}

// Parse implements [ir.CustomSyntax]:
//
//	affine.if set(%a)[%b] -> types {...} else {...} {attributes}
func (op IfOp) Parse(p *ir.Parser) {
	op.SetCondition(parseAttr[ir.IntegerSet](p, "an integer set"))
	parseInputs(p, op.Op, op.Condition().Map)
	syntax.ParseResults(p, op.Op)
	if p.Body(op.ThenRegion()); p.Accept("else") {
		p.Body(op.ElseRegion())
	}
	p.AttrDict(op.Op)
}

// Print implements [ir.CustomSyntax].
func (op IfOp) Print(p *ir.Printer) {
	p.Text(" ")
	p.Attribute(op.Condition())
	printInputs(p, Application{op.Condition().Map, op.Operands()})
	syntax.PrintBareResults(p, op.Op)
	p.Text(" ")
	if p.Body(op.ThenRegion()); op.ElseRegion().Entry() != nil {
		p.Text(" else ")
		p.Body(op.ElseRegion())
	}
	p.AttrDict(op.Op, "condition")
}

// Parse implements [ir.CustomSyntax]:
//
//	affine.parallel (%i, %j) = (0, max(%a, 1)) to (symbol(%n), 8) step (1, 2) reduce ("addf") -> types {...} {attributes}
func (op ParallelOp) Parse(p *ir.Parser) {
	counters := syntax.ParseCounters(p)
	p.Expect("=")
	op.parseBounds(p, "max", "lowerBoundsMap", "lowerBoundsGroups")
	p.Expect("to")
	op.parseBounds(p, "min", "upperBoundsMap", "upperBoundsGroups")
	steps := slices.Repeat([]ir.Attribute{ir.IntegerAttrOf(ir.I64, 1)}, len(counters))
	if p.Accept("step") {
		m, _ := p.AffineMapOfValues("(", ")")
		steps = nil
		for _, e := range m.Results.Items() {
			step, ok := e.Constant()
			if !ok {
				p.Failf(op.Loc(), "steps must be constant integers")
			}
			steps = append(steps, ir.IntegerAttrOf(ir.I64, step))
		}
	}
	var reductions []ir.Attribute
	if p.Accept("reduce") {
		p.List("(", ")", func() {
			loc, name := p.Loc(), p.Quoted()
			kind := slices.Index(memref.AtomicKinds.Cases, name)
			if kind < 0 {
				p.Failf(loc, "invalid reduction value: %q", name)
			}
			reductions = append(reductions, ir.IntegerAttrOf(ir.I64, int64(kind)))
		})
	}
	op.SetSteps(ir.ArrayAttrOf(steps...))
	op.SetReductions(ir.ArrayAttrOf(reductions...))
	syntax.ParseResults(p, op.Op)
	p.Body(op.Body(), counters...)
	p.AttrDict(op.Op)
}

// parseBounds reads the lower or upper bounds of all counters as one map. A value may be
// a dimension in those of one counter and a symbol in those of another.
func (op ParallelOp) parseBounds(p *ir.Parser, keyword, mapName, groupsName string) {
	var all inputs
	var results []ir.AffineExpr
	var sizes []ir.Attribute
	p.List("(", ")", func() {
		var own ir.AffineOperands
		var group []ir.AffineExpr
		read := func() { group = append(group, p.AffineExprOfValues(&own)) }
		if p.Accept(keyword) {
			p.List("(", ")", read)
		} else {
			read()
		}
		var dims, symbols []ir.AffineExpr
		for _, ref := range own.Dims {
			dims = append(dims, all.add(p.Resolve(ref, ir.Index), false))
		}
		for _, ref := range own.Symbols {
			symbols = append(symbols, all.add(p.Resolve(ref, ir.Index), true))
		}
		for _, e := range group {
			results = append(results, e.Replace(dims, symbols))
		}
		sizes = append(sizes, ir.IntegerAttrOf(ir.I32, int64(len(group))))
	})
	op.SetAttr(mapName, all.mapOf(results))
	op.SetAttr(groupsName, ir.DenseOf(ir.TensorOf(ir.I32, int64(len(sizes))), sizes...))
	op.AddOperands(all.operands()...)
}

// Print implements [ir.CustomSyntax].
func (op ParallelOp) Print(p *ir.Printer) {
	lower, upper := op.Bounds()
	syntax.PrintCounters(p, op.Body().Entry().Args())
	printBounds(p, " = (", "max(", lower)
	printBounds(p, " to (", "min(", upper)
	if slices.ContainsFunc(op.Steps().Items(), func(step ir.Attribute) bool { return !ir.BitsOf(step).IsOne() }) {
		syntax.PrintList(p, " step (", len(lower), func(i int) { p.Integer(op.Step(i)) })
	}
	if results := len(op.Results()); results > 0 {
		syntax.PrintList(p, " reduce (", results, func(i int) { p.Quoted(memref.AtomicKinds.Cases[op.Reduction(i)]) })
	}
	syntax.PrintResults(p, op.Op)
	p.Text(" ")
	p.Body(op.Body())
	p.AttrDict(op.Op, "reductions", "lowerBoundsMap", "lowerBoundsGroups", "upperBoundsMap", "upperBoundsGroups", "steps")
}

func printBounds(p *ir.Printer, opening, groupOpening string, bounds []Application) {
	syntax.PrintList(p, opening, len(bounds), func(i int) {
		if bounds[i].Map.Results.Len() > 1 {
			p.Text(groupOpening)
			defer p.Text(")")
		}
		p.AffineMapOfValues(bounds[i].Map, bounds[i].Operands)
	})
}
