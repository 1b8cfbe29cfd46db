package bufferize

import (
	"slices"

	"github.com/ksc/ksc/dialects/bufferization"
	"github.com/ksc/ksc/ir"
)

// findReads gives each tensor the list of its reads. A view reads its source only if it is read itself.
func (a *analysis) findReads() error {
	for at := position(len(a.ops) - 1); at >= 0; at-- {
		op := a.ops[at]
		if op.Def() == bufferization.ToBufferDef && a.isTensor(op.Operand(0)) {
			a.findBufferReads(op.Result())
		}
		if loop, ok := op.Typed().(bufferization.SharedLoop); ok {
			a.keepUnwritten(op, loop.Shared())
		}
		for i := range op.Operands() {
			if !a.isTensor(op.Operand(i)) {
				continue
			}
			access := a.access(op, i)
			if a.pins(op, i, access) {
				a.tenant(op.Operand(i)).isPinned = true
			}
			if access&bufferization.Reads != 0 || access&bufferization.Views != 0 && len(a.tenant(op.Result()).reads) > 0 {
				t := a.tenant(op.Operand(i))
				t.reads = append(t.reads, read{at, &op.Operands()[i]})
			}
		}
	}
	live := a.liveness()
	for _, t := range a.tenants {
		if t == nil || len(t.reads) == 0 {
			continue
		}
		if err := a.findLastRead(t, live); err != nil {
			return err
		}
	}
	return nil
}

// keepUnwritten has the end of a parallel loop read each output that its terminator does not write.
func (a *analysis) keepUnwritten(loop *ir.Op, outputs []*ir.Value) {
	for _, output := range outputs {
		t := a.tenant(output)
		if !slices.ContainsFunc(t.reads, func(r read) bool {
			return anchorOf(r.use.Op()).Has(ir.Terminator) && a.access(r.use.Op(), r.use.Index())&bufferization.Writes != 0
		}) {
			t.reads = append(t.reads, read{at: a.end(loop)})
		}
	}
}

// findLastRead puts the reads of t in order, and finds how long it is needed.
func (a *analysis) findLastRead(t *tenant, live *liveness) (err error) {
	slices.SortFunc(t.reads, func(x, y read) int { return int(x.at - y.at) })
	t.last = t.reads[len(t.reads)-1].at
	if !t.value.Block().Region().HasOneBlock() {
		positions := make([]position, len(t.reads))
		for i, r := range t.reads {
			positions[i] = r.at
		}
		var blocks []*ir.Block
		blocks, t.liveIn, err = live.blocks(t.value, positions)
		for _, block := range blocks {
			t.last = max(t.last, a.end(block.Last()))
		}
	}
	return err
}
