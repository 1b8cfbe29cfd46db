package scf

import (
	"slices"

	"github.com/ksc/ksc/dialects/internal/syntax"
	"github.com/ksc/ksc/ir"
)

// gridWords stand in front of the parts of a grid.
var gridWords = [gridParts]string{"=", "to", "step"}

// Parse implements [ir.CustomSyntax]:
//
//	scf.parallel (%i) = (%lower) to (%upper) step (%step) init (%initial) -> types {...} {attributes}
func (op ParallelOp) Parse(p *ir.Parser) {
	counters := syntax.ParseCounters(p)
	for _, word := range gridWords {
		p.Expect(word)
		loc, refs := p.Loc(), syntax.ParseOperands(p, "(", ")")
		if len(refs) != len(counters) {
			p.Failf(loc, "expected %d operands", len(counters))
		}
		syntax.AddIndices(p, op.Op, refs...)
	}
	var initials []ir.OperandRef
	if p.Accept("init") {
		initials = syntax.ParseOperands(p, "(", ")")
	}
	syntax.ParseResults(p, op.Op)
	p.AddOperands(op.Op, initials, ir.TypesOf(op.Results()))
	rank := int32(len(counters))
	op.SetOperandGroups(rank, rank, rank, int32(len(initials)))
	p.Body(op.Body(), counters...)
	p.AttrDict(op.Op)
}

// Print implements [ir.CustomSyntax].
func (op ParallelOp) Print(p *ir.Printer) {
	syntax.PrintCounters(p, op.Body().Entry().Args())
	for part, word := range gridWords {
		syntax.PrintOperands(p, " "+word+" (", op.OperandGroup(part), ")")
	}
	if initials := op.InitVals(); len(initials) > 0 {
		syntax.PrintOperands(p, " init (", initials, ")")
	}
	syntax.PrintBareResults(p, op.Op)
	p.Text(" ")
	p.WholeBody(op.Body())
	p.AttrDict(op.Op)
}

// Parse implements [ir.CustomSyntax]:
//
//	scf.forall (%i) = (0) to (%upper) step (2) shared_outs(%a = %output) -> (types) {...} {attributes}
//	scf.forall (%i) in (%upper) {...}
func (op ForallOp) Parse(p *ir.Parser) {
	counters := syntax.ParseCounters(p)
	static := [gridParts][]int64{lowerBounds: make([]int64, len(counters)), steps: slices.Repeat([]int64{1}, len(counters))}
	var sizes [gridParts]int32
	read := func(part int) {
		static[part] = nil
		p.List("(", ")", func() {
			if p.AtOperand() {
				syntax.AddIndices(p, op.Op, p.Operand())
				static[part] = append(static[part], ir.Dynamic)
				sizes[part]++
			} else {
				static[part] = append(static[part], p.Integer(ir.I64))
			}
		})
	}
	if p.Accept("in") {
		read(upperBounds)
	} else {
		for part, word := range gridWords {
			p.Expect(word)
			read(part)
		}
	}
	op.SetStaticLowerBound(static[lowerBounds])
	op.SetStaticUpperBound(static[upperBounds])
	op.SetStaticStep(static[steps])
	outputs := syntax.ParseCarried(p, "shared_outs", op.Op)
	op.SetOperandGroups(append(sizes[:], int32(len(outputs)))...)
	p.Body(op.Body(), append(counters, outputs...)...)
	if last, ok := ir.Is[InParallelOp](op.Body().Last().Last()); ok {
		last.FillRegions()
	}
	p.AttrDict(op.Op)
}

// Print implements [ir.CustomSyntax].
func (op ForallOp) Print(p *ir.Printer) {
	args, rank := op.Body().Entry().Args(), len(op.StaticStep())
	syntax.PrintCounters(p, args[:rank])
	if op.isAlways(lowerBounds, 0) && op.isAlways(steps, 1) {
		op.printPart(p, "in", upperBounds)
	} else {
		for part, word := range gridWords {
			op.printPart(p, word, part)
		}
	}
	syntax.PrintAssignments(p, " shared_outs(", args[rank:], op.Outputs())
	syntax.PrintResults(p, op.Op)
	if p.Text(" "); len(op.Results()) > 0 {
		p.WholeBody(op.Body())
	} else {
		p.Body(op.Body())
	}
	p.AttrDict(op.Op, "staticLowerBound", "staticUpperBound", "staticStep")
}

func (op ForallOp) printPart(p *ir.Printer, word string, part int) {
	static, dynamic := op.static(part), op.OperandGroup(part)
	syntax.PrintList(p, " "+word+" (", len(static), func(i int) {
		if static[i] == ir.Dynamic {
			p.Value(dynamic[0].Value())
			dynamic = dynamic[1:]
		} else {
			p.Integer(static[i])
		}
	})
}

// isAlways reports whether one part of the grid is the same constant for every counter.
func (op ForallOp) isAlways(part int, want int64) bool {
	return !slices.ContainsFunc(op.constants(part), func(n int64) bool { return n != want })
}

// constants returns one part of the grid, with [ir.Dynamic] for what is not constant.
func (op ForallOp) constants(part int) []int64 {
	known, dynamic := slices.Clone(op.static(part)), op.OperandGroup(part)
	for i, n := range known {
		if n == ir.Dynamic {
			if value, ok := dynamic[0].Value().IntConstant(); ok {
				known[i] = value.Signed()
			}
			dynamic = dynamic[1:]
		}
	}
	return known
}
