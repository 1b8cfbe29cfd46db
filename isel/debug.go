package isel

import (
	"slices"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/regalloc"
)

// A debugger describes a function whose location has a scope. It only watches: of the
// machine code it changes just the Loc of each instruction, to an index into steps.
type debugger struct {
	*Selector
	steps []step
	// The first step, and instruction, at which the parameters are in place.
	bodyStart uint32
	bodyPos   int32

	tree          scopeTree
	variables     []variable
	variableIndex map[variableCopy]int32
	passed        []passing
	query         regalloc.Query

	lines []asm.Line
	order []int32
}

// A step is an op that has code. Step 0 is the prologue.
type step struct {
	place
	scope int32
	// A return or a jump to a join has the place of a whole expression, which is behind it.
	returns, joins bool
}

// survey reads the locations and bindings of the function just selected.
func (d *debugger) survey() {
	d.tree.reset(d.fn.Loc().Scope())
	d.steps, d.bodyStart, d.bodyPos = append(d.steps[:0], step{place: placeOf(d.fn.Loc())}), 1, 0
	d.variables, d.variableIndex = d.variables[:0], emptied(d.variableIndex)
	d.query.Assignments, d.query.Number, d.passed = d.query.Assignments[:0], d.convention.DWARFNumber, d.passed[:0]

	code, pos := d.Func.Insts, int32(0)
	a := assigner{Convention: d.convention}
	for _, param := range d.fn.Body().Entry().Args() {
		reg, offset := a.next(d.Kind(param))
		if d.passed = append(d.passed, passing{reg, offset - d.Frame.Popped}); d.values[param.ID()].reg != asm.NoReg {
			code[pos].Loc = 0 // One instruction receives each.
			pos++
		}
	}
	for _, b := range d.orderer.order {
		for op := b.First(); op != nil; op = op.Next() {
			if d.isAbsorbedReturn(op, pos) {
				break
			}
			for binding := range op.Bindings() {
				d.bind(binding, pos)
			}
			start := pos
			for ; int(pos) < len(code) && code[pos].Loc == uint32(op.ID()); pos++ {
				code[pos].Loc = uint32(len(d.steps))
			}
			if pos > start {
				d.addStep(op, pos-1)
			}
		}
	}
	d.tree.spreadUntil()
	d.bindParameters()
}

// isAbsorbedReturn reports whether op is a return that a tail call has left without code.
func (d *debugger) isAbsorbedReturn(op *ir.Op, pos int32) bool {
	return op.Def() == llvm.ReturnDef && uint32(pos) == d.Func.Blocks[d.blocks[op.Block().ID()]].Insts.End
}

// addStep gives an op that has no location that of the step before.
func (d *debugger) addStep(op *ir.Op, lastPos int32) {
	s := d.steps[len(d.steps)-1]
	if loc, ok := visible(op.Loc()); ok {
		s.place, s.scope = placeOf(loc), d.tree.of(loc)
	}
	s.returns, s.joins = op.Def() == llvm.ReturnDef, op.Def() == llvm.BrDef && !d.orderer.isLoopHead(op.Successors()[0].Target())
	d.tree.scopes[s.scope].until = lastPos
	d.steps = append(d.steps, s)
}

// describe returns the debug information of sym, which was encoded from f.
func (d *debugger) describe(sym *asm.Symbol, f *asm.Func, allocator *regalloc.Allocator) *asm.Debug {
	d.findExtents(f)
	body := asm.Range{Start: d.findLines(), End: sym.CodeSize}
	debug := &asm.Debug{Lines: slices.Clone(d.lines), Scopes: d.tree.flatten(sym.CodeSize)}
	if len(d.variables) > 0 {
		d.locateVariables(allocator, debug.Scopes, body)
	}
	return debug
}

// findExtents gives each instruction the code from its own mark to the next.
func (d *debugger) findExtents(f *asm.Func) {
	d.query.Extents = ir.Zeroed(d.query.Extents, len(f.Insts))
	marks := d.buffer.Marks()
	for _, b := range d.placer.placed {
		// A block that is left out has no code, and variables are not followed through a copy.
		if span := f.Blocks[b.id].Insts; !b.isExtra {
			extents := d.query.Extents[span.Start:span.End]
			for i := range extents {
				extents[i].Range = asm.Range{Start: marks[i], End: marks[i+1]}
			}
			extents[len(extents)-1].Leaves = len(b.targets) == 0 || slices.Contains(b.targets, d.exit)
		}
		marks = marks[len(b.code):]
	}
}

// findLines makes the line table and the ranges of scopes, and returns where the prologue ends.
//
// A statement starts where the line or the inlined call changes, and where a branch may
// land. The allocator's code has the step that it serves, so it never starts one out of
// order, and nor does the code of an edge.
func (d *debugger) findLines() (bodyOffset uint32) {
	d.lines = append(d.lines[:0], asm.Line{Position: d.steps[0].position(), Statement: true})
	last, stated, inPrologue, landing := &d.steps[0], &d.steps[0], true, false
	marks := d.buffer.Marks()
	for _, b := range d.placer.placed {
		isEdge := int(b.id) >= len(d.Func.Blocks) || b.code[0].Op == enterOp
		landing = landing || !isEdge && !inPrologue
		for i := range b.code {
			at, s := asm.Range{Start: marks[0], End: marks[1]}, &d.steps[b.code[i].Loc]
			marks = marks[1:]
			endsPrologue := inPrologue && b.code[i].Loc >= d.bodyStart
			if at.Start == at.End || inPrologue && !endsPrologue || s == last && !landing {
				continue
			}
			line := asm.Line{Position: s.position(), Offset: at.Start, PrologueEnd: endsPrologue}
			switch {
			case endsPrologue:
				line.Statement, inPrologue, bodyOffset = true, false, at.Start
			case isEdge || s.returns:
			case landing:
				line.Statement = true
			case !s.joins:
				line.Statement = s.line != stated.line || s.source != stated.source || d.tree.scopes[s.scope].frame != d.tree.scopes[stated.scope].frame
			}
			if line.Statement {
				stated = s
			}
			if at.Start == 0 {
				d.lines[0] = line
			} else if line.Statement || s.place != last.place {
				d.lines = append(d.lines, line)
			}
			d.tree.enter(s.scope, at.Start)
			last, landing = s, false
		}
	}
	return bodyOffset
}
