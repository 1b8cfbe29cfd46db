package ir

import "slices"

// Operands returns the op's own operands, then those that it passes to each
// successor. The slice is the op's own, and is valid until operands are added or removed.
func (op *Op) Operands() []Use { return op.operands }

// Operand returns the value of one operand.
func (op *Op) Operand(i int) *Value { return op.operands[i].value }

// SetOperand changes the value of one operand.
func (op *Op) SetOperand(i int, v *Value) { op.operands[i].Set(v) }

// OwnOperands returns the operands that are not passed to a successor.
func (op *Op) OwnOperands() []Use {
	if edges := op.Successors(); len(edges) > 0 {
		return op.operands[:edges[0].first]
	}
	return op.operands
}

// OperandGroup returns the operands that belong to one entry of [OpDef.Operands].
func (op *Op) OperandGroup(group int) []Use {
	own, first := op.OwnOperands(), 0
	for g := range group {
		first += op.groupSize(g, len(own))
	}
	return own[first : first+op.groupSize(group, len(own))]
}

func (op *Op) groupSize(group, total int) int {
	switch {
	case op.def.Operands[group].Count == One:
		return 1
	case op.def.varyingGroups == 1:
		return total - len(op.def.Operands) + 1
	case op.extra == nil || op.extra.segments == nil:
		return 0
	}
	return int(op.extra.segments[group])
}

// SetOperandGroups says how many operands each entry of [OpDef.Operands] has. Only
// an op with more than one optional or variadic entry needs it.
func (op *Op) SetOperandGroups(sizes ...int32) { op.needExtra().segments = slices.Clone(sizes) }

// AddOperands appends to the op's own operands.
func (op *Op) AddOperands(values ...*Value) {
	if len(values) == 1 {
		op.addOperand(values[0])
	} else {
		op.insertOperands(len(op.OwnOperands()), values, 0)
	}
}

func (op *Op) addOperand(v *Value) {
	n := len(op.operands)
	if n == cap(op.operands) || v == nil || len(op.Successors()) > 0 {
		op.insertOperands(len(op.OwnOperands()), []*Value{v}, 0)
		return
	}
	op.operands = op.operands[:n+1]
	use := &op.operands[n]
	use.op, use.value = op, v
	use.link()
}

// RemoveOperands removes those of the op's own operands that are at some rising positions.
func (op *Op) RemoveOperands(positions ...int) { op.removeOperands(positions, 0, 0) }

// TruncateOperands removes all but the first n operands. It does not change the op's edges, so they must pass none of those.
func (op *Op) TruncateOperands(n int) {
	for i := range op.operands[n:] {
		op.operands[n+i].Set(nil)
	}
	op.operands = op.operands[:n]
}

// insertOperands inserts values at a position that is before the arguments of
// successor laterEdges and of all after it.
func (op *Op) insertOperands(at int, values []*Value, laterEdges int) {
	old, size := op.operands, len(op.operands)+len(values)
	if size > cap(old) {
		op.operands = op.arena().uses.take(max(size, 2*len(old)))
		for i := range old[:at] {
			old[i].moveTo(&op.operands[i])
		}
	}
	op.operands = op.operands[:size]
	if len(values) > 0 {
		for i := len(old) - 1; i >= at; i-- {
			old[i].moveTo(&op.operands[i+len(values)])
		}
	}
	for i, v := range values {
		op.operands[at+i] = Use{op: op}
		op.operands[at+i].Set(v)
	}
	op.shiftEdges(laterEdges, len(values))
}

// removeOperands removes those at some rising positions, counted from skip, that are
// before the arguments of successor laterEdges.
func (op *Op) removeOperands(positions []int, skip, laterEdges int) {
	if len(positions) == 0 {
		return
	}
	op.shiftEdges(laterEdges, -len(positions))
	kept := skip + positions[0]
	for i := kept; i < len(op.operands); i++ {
		if len(positions) > 0 && i == skip+positions[0] {
			op.operands[i].Set(nil)
			positions = positions[1:]
		} else {
			op.operands[i].moveTo(&op.operands[kept])
			kept++
		}
	}
	op.operands = op.operands[:kept]
}

func (op *Op) shiftEdges(from, by int) {
	edges := op.Successors()
	for i := from; i < len(edges) && by != 0; i++ {
		edges[i].first += int32(by)
	}
}

// OptionalOperand returns the value of an [Optional] entry of [OpDef.Operands], or nil.
func (op *Op) OptionalOperand(group int) *Value {
	if uses := op.OperandGroup(group); len(uses) > 0 {
		return uses[0].value
	}
	return nil
}

// ResultGroup returns the results that belong to one entry of [OpDef.Results].
func (op *Op) ResultGroup(group int) []*Value {
	group += len(op.def.Operands)
	return op.resultsIn(groupRange{group, group + 1})
}

// IfPresent returns a list of v, which is empty if v is nil.
func IfPresent(v *Value) []*Value {
	if v == nil {
		return nil
	}
	return []*Value{v}
}
