package isel

import (
	"cmp"
	"slices"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/regalloc"
)

// A variable is one copy of a variable of the source, or of a piece of one.
type variable struct {
	variableCopy
	declared place
	// home is its offset among the frame's variables, if it lives there.
	home    int32
	hasHome bool
	// argument is which of the function's it starts out as, from 1, and passed is where that is.
	argument int
	passed   asm.Location
}

type variableCopy struct {
	*ir.Variable
	scope int32
}

type declarationCopy struct {
	*ir.Declaration
	scope int32
}

// A boundVariable is what bindings of a variable with some location have been found to be for.
type boundVariable struct {
	*ir.Variable
	loc   ir.Loc
	index int32
}

// bind takes note of a binding in front of op, whose code starts at pos.
func (d *debugger) bind(b *ir.Binding, op *ir.Op, pos int32) {
	recent := &d.recentVariables[uint(b.Loc.Line()*7+b.Loc.Column())%uint(len(d.recentVariables))]
	if recent.Variable != b.Variable || recent.loc != b.Loc {
		if b.Loc.Scope() == nil || b.Variable.Whole == nil && scalarType(b.Variable.Type) == nil {
			return
		}
		*recent = boundVariable{b.Variable, b.Loc, d.indexOf(b, op, pos)}
	}
	n := recent.index
	as := regalloc.Assignment{Pos: pos, Variable: n}
	switch v := b.Value(); {
	case !b.Indirect:
		if as.Value, as.Fixed = d.valueOf(b); as.Value == asm.NoReg && as.Fixed.Kind == 0 && b.Variable.Whole != nil {
			as.Value, as.Fixed, as.Addend = d.baseOf(v)
		}
	case v != nil && d.values[v.ID()].form == local:
		d.variables[n].home, d.variables[n].hasHome = int32(d.values[v.ID()].bits), true
		if d.variables[n].scope != 0 {
			return // Only a parameter is ever anywhere else.
		}
	}
	d.query.Assignments = append(d.query.Assignments, as)
}

// indexOf returns the index of the variable that a binding is for, which it adds if it is new.
func (d *debugger) indexOf(b *ir.Binding, op *ir.Op, pos int32) int32 {
	key := variableCopy{b.Variable, d.tree.of(b.Loc)}
	s, n := &d.tree.scopes[key.scope], int32(len(d.variables))
	switch {
	case s.variables == 0: // Most have only one, and need no entry in the index.
		s.firstVariable = n
	case d.variables[s.firstVariable].variableCopy == key:
		return s.firstVariable
	default:
		if known, ok := d.variableIndex[key]; ok {
			return known
		}
		d.variableIndex[key] = n
	}
	d.variables = append(d.variables, variable{variableCopy: key, declared: placeOf(b.Loc)})
	if s.variables++; key.scope != 0 || key.Argument == 0 && key.Whole == nil {
		return n
	}
	if d.variables[n].argument = key.Argument; key.Whole != nil {
		d.variables[n].argument = argumentOf(b, op)
	}
	// The prologue also unpacks what a closure has captured, and puts parameters in their boxes.
	if key.Whole == nil || d.Unoptimized || op.Block().IsEntry() {
		d.bodyStart, d.bodyPos = uint32(len(d.steps)), pos
	}
	return n
}

// argumentOf returns which of the function's arguments a binding in front of op gives to a piece, from 1, or else 0.
// Its position among the parameters of the source does not say.
func argumentOf(b *ir.Binding, op *ir.Op) int {
	v := b.Value()
	if store := op.Prev(); b.Indirect && store != nil && store.Def() == llvm.StoreDef && store.Operand(1) == v {
		v = store.Operand(0)
	}
	if v == nil || v.Op() != nil || !v.Block().IsEntry() {
		return 0
	}
	return v.Index() + 1
}

// valueOf returns the register that has a binding's value, or else where that always is.
// Unlike [Selector.Reg], it asks for nothing to be computed.
func (d *debugger) valueOf(b *ir.Binding) (asm.Reg, asm.Location) {
	switch c := b.Constant().(type) {
	case ir.FloatAttr:
		return asm.NoReg, asm.Location{Kind: asm.Constant, Value: int64(c.Bits())}
	case ir.IntegerAttr:
		if kindOf(b.Variable.Type) == I1 {
			return asm.NoReg, asm.Location{Kind: asm.Constant, Value: c.Int().Signed() & 1}
		}
		return asm.NoReg, asm.Location{Kind: asm.Constant, Value: c.Int().Signed()}
	}
	return d.registerOf(b.Value())
}

// baseOf is valueOf for a word that is not computed, but is a constant past one that may be. So is the
// first element of a new array past its block, once the sum has been folded into each access.
func (d *debugger) baseOf(sum *ir.Value) (reg asm.Reg, fixed asm.Location, addend int16) {
	if sum != nil && sum.Type() == ir.I64 && sum.Op() != nil && sum.Op().Def() == llvm.AddDef {
		if n, ok := sum.Op().Operand(1).IntConstant(); ok && n.FitsSigned(16) && n.Signed() > 0 {
			reg, fixed = d.registerOf(sum.Op().Operand(0))
			addend = int16(n.Signed())
		}
	}
	return reg, fixed, addend
}

func (d *debugger) registerOf(of *ir.Value) (asm.Reg, asm.Location) {
	if of == nil {
		return asm.NoReg, asm.Location{}
	}
	v := &d.values[of.ID()]
	if v.form == alias {
		of = d.sources[v.bits]
		v = &d.values[of.ID()]
	}
	if of.Op() == nil && of.Block().IsEntry() {
		// A parameter on the stack stays there, unless a tail call may put its own in that place.
		switch p := d.passed[of.Index()]; {
		case p.reg == asm.NoReg && !d.Frame.TailCalls:
			return asm.NoReg, d.locationOf(p)
		case v.reg == asm.NoReg:
			return p.reg, asm.Location{}
		}
	}
	if v.form != computed && v.form != field {
		return asm.NoReg, asm.Location{}
	}
	return v.reg, asm.Location{}
}

// A passing is the register that an argument comes in, or else its offset from the frame address.
type passing struct {
	reg    asm.Reg
	offset int32
}

func (d *debugger) locationOf(p passing) asm.Location {
	if p.reg == asm.NoReg {
		return asm.Location{Kind: asm.InFrame, Value: int64(p.offset)}
	}
	return asm.Location{Kind: asm.InRegister, Value: int64(d.query.Number(p.reg))}
}

// bindParameters gives the function's parameters their values from its first instruction,
// which is where gdb stops in a function that does not set up a frame pointer.
func (d *debugger) bindParameters() {
	args, bound := d.fn.Body().Entry().Args(), len(d.query.Assignments)
	for n := range d.variables {
		v := &d.variables[n]
		if v.argument == 0 || v.argument > len(args) {
			continue
		}
		p, as := d.passed[v.argument-1], regalloc.Assignment{Variable: int32(n)}
		if v.passed = d.locationOf(p); p.reg == asm.NoReg {
			as.Fixed = v.passed
		} else {
			as.Value = cmp.Or(d.values[args[v.argument-1].ID()].reg, p.reg)
		}
		d.query.Assignments = append(d.query.Assignments, as)
	}
	d.query.Assignments = slices.Insert(d.query.Assignments[:bound], 0, d.query.Assignments[bound:]...)
}

// fromFrame returns the offset of m from the frame address, which is above the arguments
// that the function pops.
func (d *debugger) fromFrame(m asm.Mem) int32 {
	return d.Frame.offset(m) - d.Frame.Depth - d.Frame.Popped
}

func (d *debugger) homeOf(v *variable) asm.Location {
	return asm.Location{Kind: asm.InFrame, Value: int64(d.fromFrame(asm.Mem{Kind: asm.MemLocal, Disp: v.home}))}
}

// locateVariables fills in the variables of the scopes. The function's own code starts at body.
func (d *debugger) locateVariables(allocator *regalloc.Allocator, debug *asm.Debug, body asm.Range) {
	q := &d.query
	q.SpillBase, q.Until, d.order = d.fromFrame(asm.Mem{Kind: asm.MemSpill}), q.Until[:0], d.order[:0]
	for n := range d.variables {
		until := d.tree.scopes[d.variables[n].scope].until
		if d.variables[n].hasHome {
			until = d.bodyPos
		}
		q.Until, d.order = append(q.Until, until), append(d.order, int32(n))
	}
	// A debugger cannot stop in a scope that has been left without code.
	q.Assignments = slices.DeleteFunc(q.Assignments, func(as regalloc.Assignment) bool {
		return d.tree.scopes[d.variables[as.Variable].scope].ranges == 0
	})
	for i := range q.Assignments {
		as := &q.Assignments[i]
		if v := &d.variables[as.Variable]; v.hasHome && as.Pos > 0 {
			as.Fixed = d.homeOf(v)
		}
	}
	tracked, room := allocator.Track(q), 0
	for _, list := range tracked {
		room += len(list) + 1
	}
	room += len(d.passed)

	all, pieces := make([]asm.Location, 0, room), make([]asm.Piece, len(d.variables))
	d.wholes = emptied(d.wholes)
	add := func(l asm.Location, start, end uint32) {
		if l.Range = (asm.Range{Start: start, End: end}); start < end {
			all = asm.AppendLocation(all, l)
		}
	}
	slices.SortStableFunc(d.order, func(x, y int32) int { return cmp.Compare(d.variables[x].Argument, d.variables[y].Argument) })
	for _, n := range d.order {
		v := &d.variables[n]
		if d.tree.scopes[v.scope].ranges == 0 {
			continue
		}
		// A variable with a home is there throughout, once a parameter has been stored in it.
		settled := body.End
		if v.hasHome {
			settled = 0
		}
		if v.passed.Kind != 0 || v.scope == 0 && v.Whole != nil {
			settled = max(settled, body.Start)
		}
		if v.passed.Kind != 0 {
			add(v.passed, 0, q.Extents[0].Start)
		}
		for _, l := range tracked[n] {
			add(l, l.Start, min(l.End, settled))
		}
		add(d.homeOf(v), settled, body.End)

		pieces[n] = asm.Piece{Offset: v.Offset, IsLowBit: v.Type == ir.I1 && (!v.hasHome || v.passed.Kind != 0), Locations: slices.Clip(all)}
		d.addPiece(&debug.Scopes[d.tree.scopes[v.scope].index], v, pieces[n:n+1:n+1])
		all, debug.HasSourceTypes = all[len(all):], debug.HasSourceTypes || v.Whole != nil
	}
}

// addPiece adds a list of one piece to a scope, as a variable unless the scope has other pieces of that.
func (d *debugger) addPiece(s *asm.Scope, v *variable, piece []asm.Piece) {
	out := asm.Variable{Name: v.Name, Position: v.declared.position(), Parameter: v.Argument > 0, Pieces: piece}
	if v.Whole == nil {
		out.Type = scalarType(v.Type)
		piece[0].Size, s.Variables = out.Type.Size, append(s.Variables, out)
		return
	}
	piece[0].Size = ir.SizeOf(v.Type)
	key := declarationCopy{v.Whole, v.scope}
	if i, known := d.wholes[key]; known {
		whole := &s.Variables[i]
		if at, has := slices.BinarySearchFunc(whole.Pieces, v.Offset, func(p asm.Piece, offset int64) int { return cmp.Compare(p.Offset, offset) }); !has {
			whole.Pieces = slices.Insert(whole.Pieces, at, piece[0])
		}
		return
	}
	out.Type, out.IsBoxed, out.BoxOffset = v.Whole.Type, v.Whole.IsBoxed, v.Whole.BoxOffset
	d.wholes[key], s.Variables = int32(len(s.Variables)), append(s.Variables, out)
}
