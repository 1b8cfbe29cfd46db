package bufferize

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/bufferization"
	"github.com/ksc/ksc/dialects/cf"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
)

// freer frees the buffers that a function owns.
type freer struct {
	*ownership
	buffers
	flagged map[*ir.Value]bool // The lanes, by their first receiver, that have a flag.
}

// freeBuffers frees each new buffer soon after its last use, unless it is returned.
func freeBuffers(body *ir.Region, c convention) error {
	if err := refuseExits(body); err != nil {
		return err
	}
	o, err := findHoldings(body, c)
	if err != nil {
		return err
	}
	f := &freer{ownership: o, flagged: map[*ir.Value]bool{}}
	steps := f.plan()
	eachJunction(body, func(_ *ir.Op, junctions []junction) {
		for _, j := range junctions {
			f.addFlags(j)
		}
	})
	for _, s := range steps {
		f.take(s)
	}
	return f.err
}

// freeAll is [freeBuffers] under MLIR's convention: whoever makes a buffer or gets one from a call must free it.
func freeAll(function *ir.Op) error {
	isNew := func(v *ir.Value) bool {
		op := v.Op()
		isHeap := op.Def() == memref.AllocDef || op.Def() == memref.ReallocDef || op.Def() == bufferization.CloneDef
		return isCall(op) || isHeap && op.Attr(bufferization.ManualAttr) == nil
	}
	return freeBuffers(function.Regions()[0], convention{isNew: isNew, exposes: takesAddress, handsOver: func(int) bool { return true }})
}

// addFlags gives a junction one more lane for each that only sometimes owns its memory.
func (f *freer) addFlags(j junction) {
	for lane, v := range slices.Clone(j.lanes()) {
		if !isMemRef(v) || !f.of(v).mayOwn || !f.of(v).mayBorrow {
			continue
		}
		f.flagged[v] = true
		for _, r := range j.receivers {
			h := f.of(r.values()[lane])
			h.flag = r.add(ir.I1)
		}
	}
}

// A condition is an i1, or one of these, for which nothing need be built.
var always, never = new(ir.Value), new(ir.Value)

func (h *holding) owns() *ir.Value {
	if h.flag == nil {
		return always
	}
	return h.flag
}

func (r *buffers) and(x, y *ir.Value) *ir.Value {
	switch {
	case x == never || y == always:
		return x
	case y == never || x == always:
		return y
	}
	return arith.AndI(&r.b, x, y)
}

func (r *buffers) or(x, y *ir.Value) *ir.Value {
	switch {
	case x == always || y == never:
		return x
	case y == always || x == never:
		return y
	}
	return arith.OrI(&r.b, x, y)
}

func (r *buffers) truth(condition *ir.Value) *ir.Value {
	if condition == always || condition == never {
		return arith.Constant(&r.b, ir.BoolAttrOf(condition == always))
	}
	return condition
}

// compare returns whether two memrefs are in the same buffer, or with [arith.IntNE] whether they are not.
func (r *buffers) compare(p arith.IntPredicate, x, y *ir.Value) *ir.Value {
	return arith.CmpI(&r.b, p, memref.ExtractAlignedPointerAsIndex(&r.b, x), memref.ExtractAlignedPointerAsIndex(&r.b, y))
}

func (r *buffers) freeIf(condition, buffer *ir.Value) {
	switch condition {
	case never:
	case always:
		memref.Dealloc(&r.b, buffer)
	default:
		scf.IfThen(&r.b, condition, func() { memref.Dealloc(&r.b, buffer) })
	}
}

func (f *freer) take(s step) {
	f.before(s.before)
	needsRoom := slices.ContainsFunc(s.ending, func(b handover) bool { return !b.isSure })
	if s.edge != nil && needsRoom && len(s.before.Successors()) > 1 {
		jump := s.edge.Split(cf.BrDef)
		f.before(jump)
		s.sender = &sender{op: jump, edge: &jump.Successors()[0]}
	}
	if s.sender != nil && s.before.Has(ir.Returns) {
		s.ending = f.handOver(s.before, s.ending)
	}
	flags := slices.Repeat([]*ir.Value{never}, len(s.lanes))
	for _, b := range s.ending {
		owns := b.owner.owns()
		if b.isSure {
			flags[b.heirs[0]] = f.or(flags[b.heirs[0]], owns)
			continue
		}
		for _, lane := range b.heirs {
			sent := s.sender.uses()[lane].Value()
			flags[lane] = f.or(flags[lane], f.and(owns, f.compare(arith.IntEQ, b.owner.value, sent)))
			owns = f.and(owns, f.compare(arith.IntNE, b.owner.value, sent))
		}
		f.freeIf(owns, b.owner.value)
	}
	var passed []*ir.Value
	for lane, v := range s.lanes {
		if f.flagged[v] {
			passed = append(passed, f.truth(flags[lane]))
		}
	}
	if passed != nil {
		s.sender.add(passed...)
	}
}

// handOver gives each result that the caller is to free a buffer of its own, and returns the owners that remain.
func (f *freer) handOver(op *ir.Op, ending []handover) []handover {
	remains := map[*holding]bool{}
	for _, b := range ending {
		remains[b.owner] = true
	}
	for i := range op.Operands() {
		v := op.Operand(i)
		if !isMemRef(v) || !f.handsOver(i) {
			continue
		}
		keep := func() []*ir.Value { return []*ir.Value{v} }
		clone := func() []*ir.Value { return []*ir.Value{f.clone(v, v.Type())} }
		h := f.of(v)
		switch {
		case !remains[h]:
			op.SetOperand(i, clone()[0])
		case h.flag != nil:
			op.SetOperand(i, scf.IfElse(&f.b, h.flag, keep, clone)[0])
		}
		delete(remains, h)
	}
	return slices.DeleteFunc(ending, func(b handover) bool { return !remains[b.owner] })
}
