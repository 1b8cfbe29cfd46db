package bufferize

import (
	"slices"

	"github.com/ksc/ksc/dialects/bufferization"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

// cell holds the layout of a tensor's buffer. Layouts spread from where buffers are made, through the
// whole module, and grow vaguer only where different ones meet.
type cell struct {
	tensor ir.Type
	// layout is nil for the identity. For an unranked tensor, all that counts is whether it is.
	layout  ir.Attribute
	isKnown bool
	isFixed bool
	// isMeeting says that it has any number of sources. Otherwise it has one, of which it is this view, or the same array.
	isMeeting bool
	view      bufferization.View
	users     []*cell
}

func (c *cell) buffer() ir.Type { return bufferType(c.tensor, c.layout) }

func bufferType(tensor ir.Type, layout ir.Attribute) ir.Type {
	if t, ok := tensor.(ir.TensorType); ok {
		return ir.MemRefType{Shape: t.Shape, Elem: t.Elem}.WithLayout(layout)
	}
	return ir.UnrankedMemRefType{Elem: ir.ElementOf(tensor)}
}

// anyLayout returns the layout that every strided buffer of some shape can be cast to.
func anyLayout(t ir.Type) ir.Attribute {
	sizes, _ := t.(ir.Shaped).Sizes()
	return ir.StridedOf(slices.Repeat([]int64{ir.Dynamic}, len(sizes)), ir.Dynamic)
}

// plainest returns the layout of a strided memref as strides, or as nil if it is the identity.
func plainest(t ir.Type) ir.Attribute {
	ranked, ok := t.(ir.MemRefType)
	if !ok {
		return anyLayout(t)
	}
	strides, offset, _ := ranked.StridesAndOffset()
	dense, _, _ := ranked.WithLayout(nil).StridesAndOffset()
	if ranked.Layout == nil || offset == 0 && slices.Equal(strides, dense) && !slices.Contains(dense, ir.Dynamic) {
		return nil
	}
	return ir.StridedOf(strides, offset)
}

// learn takes in the layout of a source, and reports whether that changed the cell's.
func (c *cell) learn(source *cell) bool {
	layout := source.layout
	from, isFromRanked := source.buffer().(ir.MemRefType)
	switch isRanked := ir.IsA[ir.TensorType](c.tensor); {
	case c.isFixed:
		return false
	case c.view != nil:
		layout = c.view.Layout(from)
	case layout != nil && (!isRanked || !isFromRanked):
		layout = anyLayout(c.tensor)
	}
	if c.isMeeting && c.isKnown && layout != c.layout {
		layout = common(c.tensor, c.layout, layout)
	}
	if layout != nil {
		layout = plainest(bufferType(c.tensor, layout))
	}
	isChanged := !c.isKnown || layout != c.layout
	c.layout, c.isKnown = layout, true
	return isChanged
}

// common returns what two different layouts of a tensor's buffer agree on.
func common(tensor ir.Type, a, b ir.Attribute) ir.Attribute {
	if !ir.IsA[ir.TensorType](tensor) {
		return anyLayout(tensor)
	}
	strides, offset, _ := bufferType(tensor, a).(ir.MemRefType).StridesAndOffset()
	others, otherOffset, _ := bufferType(tensor, b).(ir.MemRefType).StridesAndOffset()
	for i := range strides {
		if strides[i] != others[i] {
			strides[i] = ir.Dynamic
		}
	}
	if offset != otherOffset {
		offset = ir.Dynamic
	}
	return ir.StridedOf(strides, offset)
}

// layouts finds the layouts of a module.
type layouts struct {
	all, changed []*cell
}

func (l *layouts) newCell(tensor ir.Type) *cell {
	c := &cell{tensor: tensor}
	l.all = append(l.all, c)
	return c
}

func (l *layouts) fix(c *cell, layout ir.Attribute) {
	c.layout, c.isKnown, c.isFixed, l.changed = layout, true, true, append(l.changed, c)
}

func (c *cell) follow(source *cell) { source.users = append(source.users, c) }

func (l *layouts) spread() {
	for ; len(l.changed) > 0; l.changed = l.changed[1:] {
		for _, user := range l.changed[0].users {
			if user.learn(l.changed[0]) {
				l.changed = append(l.changed, user)
			}
		}
	}
}

// findLayouts gives each tensor in some functions, and in all signatures, a cell with its layout.
func (m *module) findLayouts(functions []*function) {
	var l layouts
	for _, f := range m.functions {
		if f.crossesBoundary() {
			f.signatureCells(&l)
		}
	}
	for _, f := range functions {
		f.cells = make([]*cell, f.body.Arena().NumValues())
		for i, c := range f.parameters {
			f.cells[f.body.Entry().Args()[i].ID()] = c
		}
		f.connectRegion(&l, f.body)
	}
	l.spread()
	for _, c := range l.all {
		if !c.isKnown && c.isMeeting { // Nothing that runs leads to it.
			c.isKnown, l.changed = true, append(l.changed, c)
			l.spread()
		}
	}
}

func (f *function) signatureCells(l *layouts) {
	f.parameters, f.results = make([]*cell, len(f.inputs)), make([]*cell, len(f.outputs))
	for i, t := range f.inputs {
		if !ir.IsTensor(t) {
			continue
		}
		f.parameters[i] = l.newCell(t)
		switch given := f.givenLayout(i); {
		case given != nil:
			l.fix(f.parameters[i], given.Layout)
		case f.isOpen || !f.settings.isWhole:
			l.fix(f.parameters[i], f.settings.boundary.of(t))
		default:
			f.parameters[i].isMeeting = true
		}
	}
	for i, t := range f.outputs {
		if !ir.IsTensor(t) {
			continue
		}
		if f.results[i] = l.newCell(t); f.isOpen || !f.settings.isWhole && f.settings.boundary != inferredLayouts {
			l.fix(f.results[i], f.settings.boundary.of(t))
		} else {
			f.results[i].isMeeting = true
		}
	}
}

// givenLayout returns the type of an argument's buffer if the program has given it a strided layout, or nil.
func (f *function) givenLayout(i int) *ir.MemRefType {
	tensor, isRanked := f.inputs[i].(ir.TensorType)
	rank, layout := -1, f.argumentAttr(i, bufferization.LayoutAttr)
	switch layout := layout.(type) {
	case ir.AffineMap:
		rank = layout.Dims
	case ir.StridedLayout:
		rank = layout.Strides.Len()
	}
	if !isRanked || f.isValue || rank != tensor.Shape.Len() {
		return nil
	}
	t := bufferType(tensor, layout).(ir.MemRefType)
	if _, _, isStrided := t.StridesAndOffset(); !isStrided {
		return nil
	}
	return &t
}

func (f *function) fixesLayouts() bool {
	for i := range f.inputs {
		if f.givenLayout(i) != nil {
			return true
		}
	}
	return false
}

func (f *function) cell(l *layouts, v *ir.Value) *cell {
	if f.cells[v.ID()] == nil {
		f.cells[v.ID()] = l.newCell(v.Type())
	}
	return f.cells[v.ID()]
}

// connectRegion also lists the ops to be rewritten, each after those inside it.
func (f *function) connectRegion(l *layouts, r *ir.Region) {
	r.WalkReachable(func(block *ir.Block) {
		if !block.IsEntry() {
			f.connectJunction(l, junctionAt(block))
		}
		for op := range block.Ops() {
			junctions := junctionsOf(op)
			for _, j := range junctions {
				f.connectJunction(l, j)
			}
			for _, inner := range regionsOf(op) {
				f.connectRegion(l, inner)
			}
			if junctions == nil && f.touchesTensors(op) && (!op.Has(ir.Terminator) || op.Has(ir.Returns)) {
				f.connect(l, op)
				f.work = append(f.work, op)
			}
		}
	})
}

func (f *function) connectJunction(l *layouts, j junction) {
	for lane, v := range j.lanes() {
		if !f.isTensor(v) {
			continue
		}
		meeting := l.newCell(v.Type())
		meeting.isMeeting = true
		for _, r := range j.receivers {
			f.cell(l, r.values()[lane]).follow(meeting)
		}
		for _, s := range j.senders {
			meeting.follow(f.cell(l, s.uses()[lane].Value()))
		}
	}
}

func (f *function) connect(l *layouts, op *ir.Op) {
	if isCall(op) {
		f.connectCall(l, op)
		return
	}
	if tensor, ok := ir.Is[bufferization.ToTensorOp](op); ok && isInPlace(tensor) {
		l.fix(f.cell(l, op.Result()), plainest(tensor.Buffer().Type()))
		return
	}
	if f.isBroadcast(op.Result()) {
		l.fix(f.cell(l, op.Result()), broadcastLayout(op.Result().Type()))
		return
	}
	var outputs []*ir.Value
	if loop, ok := op.Typed().(bufferization.SharedLoop); ok {
		outputs = loop.Shared()
	}
	isPlaced := make([]bool, len(op.Results()))
	for i := range op.Operands() {
		if !f.isTensor(op.Operand(i)) {
			continue
		}
		source := f.cell(l, op.Operand(i))
		switch result, isDestination := bufferization.IsDestination(op, i); {
		case op.Has(ir.Returns):
			f.results[i].follow(source)
		case isDestination:
			f.cell(l, op.Results()[result]).follow(source)
			if isPlaced[result] = true; outputs != nil {
				f.cell(l, outputs[result]).follow(source)
			}
		case f.access(op, i)&bufferization.Views != 0 && f.isTensor(op.Result()):
			c := f.cell(l, op.Result())
			c.follow(source)
			c.view, _ = op.Typed().(bufferization.View)
			isPlaced[0] = true
		}
	}
	for i, result := range op.Results() {
		if f.isTensor(result) && !isPlaced[i] {
			l.fix(f.cell(l, result), nil)
		}
	}
}

func (f *function) connectCall(l *layouts, op *ir.Op) {
	callee, arguments := f.callee(op), op.Operands()[firstArgument(op):]
	for i := range arguments {
		if v := arguments[i].Value(); callee != nil && f.isTensor(v) {
			callee.parameters[i].follow(f.cell(l, v))
		}
	}
	for i, result := range op.Results() {
		switch o := callee.outcomeOf(i); {
		case !f.isTensor(result):
		case callee == nil:
			l.fix(f.cell(l, result), f.settings.boundary.of(result.Type()))
		case o.kind == same:
			f.cell(l, result).follow(f.cell(l, arguments[o.arguments[0]].Value()))
		default:
			f.cell(l, result).follow(callee.results[i])
		}
	}
}

// implies reports whether every buffer of one ranked type has the layout of another.
func implies(from, to ir.MemRefType) bool {
	if from.Layout == to.Layout {
		return true
	}
	have, isStrided := memref.GeometryOf(from)
	want, wantsStrided := memref.GeometryOf(to)
	if !isStrided || !wantsStrided {
		return false
	}
	// Where a dense buffer has a stride that its type leaves open, it is still not free to be any.
	follows := func(have, want memref.Extent) bool {
		return want.Static == ir.Dynamic && to.Layout != nil || have == want && want.Static != ir.Dynamic
	}
	return follows(have.Offset, want.Offset) && slices.EqualFunc(have.Strides, want.Strides, follows) || to.Layout == nil && plainest(from) == nil
}
