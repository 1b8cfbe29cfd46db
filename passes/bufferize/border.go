package bufferize

import (
	"slices"

	"github.com/ksc/ksc/dialects/bufferization"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
)

// This file is about the ops by which a program sees a tensor as a memref, or the other way round.

// isInPlace reports whether the tensor lives in the memref, and not in a copy.
func isInPlace(op bufferization.ToTensorOp) bool {
	t, isRanked := op.Buffer().Type().(ir.MemRefType)
	_, _, isStrided := t.StridesAndOffset()
	return op.Restrict() && (isStrided || !isRanked)
}

func (a *analysis) toTensor(op bufferization.ToTensorOp) {
	p := newPlace(a.start(op.Op))
	if isInPlace(op) {
		p.storage.origin, p.storage.isWritable = foreign, op.Writable()
	}
	p.house(a.tenant(op.Result()), false)
}

// findBufferReads makes each use of the program's memref a read, so that its storage is kept for it.
func (a *analysis) findBufferReads(buffer *ir.Value) {
	t := a.tenant(buffer)
	for _, user := range a.fateOf(buffer).users {
		t.reads = append(t.reads, read{at: a.start(user)})
	}
}

func (a *analysis) toBuffer(op bufferization.ToBufferOp) {
	fate := a.fateOf(op.Result())
	if fate.escapes {
		if a.settings.isWhole || !a.mayMove(op.Op, 0, false) {
			a.givenAway[op.Op] = true
		} else {
			a.placeOf(op.Tensor()).storage.freeze()
		}
		return
	}
	p := a.placeOf(op.Tensor())
	if !op.ReadOnly() {
		p = a.write(op.Op, 0, bufferization.Reads|bufferization.Writes).somePart(false)
	}
	if p.house(a.tenant(op.Result()), false); fate.isOutOfSight {
		p.storage.freeze()
	}
	if p.storage.origin != foreign {
		a.dropped = append(a.dropped, fate.frees...)
	}
}

// pins reports whether op makes an operand pinned. The ops that come later must have been asked.
func (a *analysis) pins(op *ir.Op, operand int, access bufferization.Access) bool {
	result, isDestination := bufferization.IsDestination(op, operand)
	if isDestination && op.Def() == bufferization.MaterializeInDestinationDef {
		return true
	}
	return (isDestination || access&bufferization.Views != 0) && result < len(op.Results()) && a.tenant(op.Results()[result]).isPinned
}

// mustStay reports whether the program has asked for a view to be written in just the storage that it can see.
func (a *analysis) mustStay(view *ir.Op) bool {
	return a.tenant(view.Result()).isPinned && a.placeOf(view.Operand(0)).storage.isVisible()
}

// isVisible reports whether the storage can be written, and has a name outside the tensors of the function.
func (s *storage) isVisible() bool {
	return s.isWritable && (s.origin == argument || s.origin == foreign)
}

// insists reports whether a claim that mayWrite refuses is granted all the same, because the program has asked for
// just that buffer. If that cannot be, and the program could tell, it is an error.
func (a *analysis) insists(t *tenant, c claim) bool {
	s := t.place.storage
	if c.op.Def() != bufferization.MaterializeInDestinationDef || !s.isVisible() {
		return false
	}
	outermost, _ := slices.BinarySearch(a.loops, s.born+1)
	if outermost < len(a.loops) && s.lastRead < a.loops[outermost]-1 || outermost == len(a.loops) && a.isUnopposed(c) {
		return true
	}
	if a.err == nil && (s.origin == foreign || !a.settings.isWhole || a.isOpen) {
		a.err = c.op.Errorf("cannot write to its destination, whose elements are still needed")
	}
	return false
}

// fate is what a program does with a memref and the views of it.
type fate struct {
	users, frees []*ir.Op
	// escapes says that it goes where it cannot be followed, or to a function that may free it.
	escapes bool
	// isOutOfSight says that it may be read by way of a tensor or an address.
	isOutOfSight bool
}

func (m *module) fateOf(buffer *ir.Value) fate { return m.follow(buffer, false) }

// fateInCallee is the same for all that pass a memref to one parameter, and so is found once.
func (m *module) fateInCallee(parameter *ir.Value) fate {
	f, isKnown := m.fates[parameter]
	if !isKnown {
		f = m.follow(parameter, true)
		m.fates[parameter] = f
	}
	return f
}

// follow finds the fate of a memref. The ops of a callee are not listed.
func (m *module) follow(buffer *ir.Value, isInCallee bool) (f fate) {
	seen, pending := map[*ir.Value]bool{}, []*ir.Value{buffer}
	add := func(v *ir.Value) {
		if isMemRef(v) && !seen[v] {
			seen[v], pending = true, append(pending, v)
		}
	}
	for ; len(pending) > 0; pending = pending[1:] {
		for use := range pending[0].Uses() {
			op := use.Op()
			if !isInCallee && op.Def() == memref.DeallocDef {
				f.frees = append(f.frees, op)
				continue
			}
			if !isInCallee {
				f.users = append(f.users, op)
			}
			f.isOutOfSight = f.isOutOfSight || takesAddress(op)
			f.escapes = f.escapes || isLost(use) || op.Has(ir.Terminator) || flowsOf(op) != nil
			switch callee := m.callee(op); {
			case callee != nil && callee.body.Entry() != nil:
				if parameter := callee.body.Entry().Args()[use.Index()-firstArgument(op)]; isInCallee {
					add(parameter)
				} else {
					there := m.fateInCallee(parameter)
					f.escapes, f.isOutOfSight = f.escapes || there.escapes, f.isOutOfSight || there.isOutOfSight
				}
			case memref.ViewedBy(op) == use.Value():
				for _, result := range op.Results() {
					add(result)
				}
			case op.Def() != bufferization.CloneDef && slices.ContainsFunc(op.Results(), isMemRef):
				f.escapes = true
			}
		}
	}
	return f
}
