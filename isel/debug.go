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
	steps      []step
	lastOrigin scopeOrigin // That of the last step.
	// The first step, and instruction, at which the parameters are in place.
	bodyStart uint32
	bodyPos   int32

	tree            scopeTree
	variables       []variable
	variableIndex   map[variableCopy]int32
	recentVariables [64]boundVariable         // In front of variableIndex, by position.
	wholes          map[declarationCopy]int32 // Each one's index among the variables of its scope.
	passed          []passing
	query           regalloc.Query

	lines       []asm.Line // The functions so far have what comes before it.
	otherFiles  []string
	fileNumbers map[string]int32
	spareLines  int
	order       []int32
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
	function := d.fn.Loc().Scope()
	for function.Parent != nil { // A loop that threads share has the location of that loop.
		function = function.Parent
	}
	d.tree.reset(function)
	d.steps = append(slices.Grow(d.steps[:0], len(d.Func.Insts)+1), step{place: placeOf(d.fn.Loc())})
	d.bodyStart, d.bodyPos, d.lastOrigin = 1, 0, scopeOrigin{source: function}
	d.variables, d.variableIndex = d.variables[:0], emptied(d.variableIndex)
	clear(d.recentVariables[:])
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
			if op.Def() == llvm.ReturnDef && d.isAbsorbed(op, pos) {
				break
			}
			for binding := range op.Bindings() {
				d.bind(binding, op, pos)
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

// isAbsorbed reports whether a tail call has left a return without code.
func (d *debugger) isAbsorbed(op *ir.Op, pos int32) bool {
	return uint32(pos) == d.Func.Blocks[d.blocks[op.Block().ID()]].Insts.End
}

// addStep gives an op that has no location that of the step before.
func (d *debugger) addStep(op *ir.Op, lastPos int32) {
	n := len(d.steps)
	d.steps = append(d.steps, d.steps[n-1])
	s, loc := &d.steps[n], op.Loc()
	if caller, _ := loc.Caller(); d.lastOrigin == (scopeOrigin{loc.Scope(), caller}) && loc.Source() == s.source {
		s.line, s.column = uint32(loc.Line()), uint32(loc.Column())
	} else if loc, ok := visible(loc); ok {
		caller, _ = loc.Caller()
		s.place, s.scope, d.lastOrigin = placeOf(loc), d.tree.of(loc), scopeOrigin{loc.Scope(), caller}
	}
	s.returns, s.joins = op.Def() == llvm.ReturnDef, op.Def() == llvm.BrDef && !d.orderer.isLoopHead(op.Successors()[0].Target())
	d.tree.scopes[s.scope].until = lastPos
}

// describe returns the debug information of sym, which was encoded from f.
func (d *debugger) describe(sym *asm.Symbol, f *asm.Func, allocator *regalloc.Allocator) *asm.Debug {
	body := asm.Range{Start: d.findLines(), End: sym.CodeSize}
	debug := &asm.Debug{Lines: slices.Clip(d.lines), OtherFiles: d.otherFiles, Scopes: d.tree.flatten(sym.CodeSize)}
	debug.HasSourceTypes = d.tree.scopes[0].source.SourceResult != nil
	if d.lines = d.lines[len(d.lines):]; len(d.variables) > 0 {
		d.findExtents(f)
		d.locateVariables(allocator, debug, body)
	}
	return debug
}

// findExtents gives each instruction the code from its own mark to the next.
func (d *debugger) findExtents(f *asm.Func) {
	d.query.Extents = ir.Zeroed(d.query.Extents, len(f.Insts))
	marks := d.buffer.Marks()
	for i := range d.placer.placed {
		b := &d.placer.placed[i]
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
	if cap(d.lines) < len(d.steps) {
		const mostSpare = 1 << 14
		d.lines = make([]asm.Line, 0, len(d.steps)+d.spareLines)
		d.spareLines = min(2*d.spareLines+len(d.steps), mostSpare)
	}
	d.lines = append(d.lines, asm.Line{Line: d.steps[0].line, Column: d.steps[0].column, Statement: true})
	d.otherFiles, d.fileNumbers = nil, emptied(d.fileNumbers)
	last, stated, inPrologue, landing := &d.steps[0], &d.steps[0], true, false
	marks, steps := d.buffer.Marks(), d.steps
	for i := range d.placer.placed {
		b := &d.placer.placed[i]
		isEdge := int(b.id) >= len(d.Func.Blocks) || b.code[0].Op == enterOp
		landing = landing || !isEdge && !inPrologue
		for i := range b.code {
			n, offset := b.code[i].Loc, marks[i]
			s := &steps[n]
			if s == last && !landing || offset == marks[i+1] || inPrologue && n < d.bodyStart {
				continue
			}
			isStatement := false
			switch {
			case inPrologue:
				isStatement, bodyOffset = true, offset
			case isEdge || s.returns:
			case landing:
				isStatement = true
			case !s.joins:
				isStatement = s.line != stated.line || s.source != stated.source ||
					s.scope != stated.scope && d.tree.scopes[s.scope].frame != d.tree.scopes[stated.scope].frame
			}
			if isStatement {
				stated = s
			}
			if offset == 0 {
				d.lines = d.lines[:0]
			}
			if offset == 0 || isStatement || s.place != last.place {
				d.lines = append(d.lines, asm.Line{})
				row := &d.lines[len(d.lines)-1] // To copy a row just after filling it in would stall.
				row.Offset, row.Line, row.Column, row.Statement, row.PrologueEnd = offset, s.line, s.column, isStatement, inPrologue
				if s.source != steps[0].source {
					row.File = d.fileNumber(s.source.Name)
				}
			}
			if s.scope != d.tree.current {
				d.tree.enter(s.scope, offset)
			}
			last, landing, inPrologue = s, false, false
		}
		marks = marks[len(b.code):]
	}
	return bodyOffset
}

// fileNumber returns an [asm.Line.File].
func (d *debugger) fileNumber(name string) uint32 {
	if name != d.tree.scopes[0].source.Loc.Source().Name && d.fileNumbers[name] == 0 {
		d.otherFiles = append(d.otherFiles, name)
		d.fileNumbers[name] = int32(len(d.otherFiles))
	}
	return uint32(d.fileNumbers[name])
}
