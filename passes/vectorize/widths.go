package vectorize

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes/elementary"
)

// An integer gets lanes narrower than its type if it fits them, or if its users need only its low bits.

// widthOf returns zero for a type that registers have no lanes for.
func widthOf(t ir.Type) uint8 {
	switch t := t.(type) {
	case ir.IndexType:
		return ir.IndexWidth
	case ir.IntegerType:
		if width := ir.IntegerWidth(t); width == 1 || width == 8 || width == 16 || width == 32 || width == 64 {
			return uint8(width)
		}
	case ir.FloatType:
		if t == ir.F32 || t == ir.F64 {
			return uint8(t.Width())
		}
	}
	return 0
}

func isInteger(t ir.Type) bool { return ir.IsA[ir.IntegerType](t) || t == ir.Index }

// inferWidths goes forwards for the spans, and then backwards for what each value's users need of it.
func (p *plan) inferWidths() bool {
	p.narrowest = 64
	p.survey(p.body)

	w := widener{plan: p}
	for lane, c := range p.carried {
		if !c.isInduction {
			w.needWhole(c.next)
		} else if p.isTested(lane) {
			w.needWhole(c.arg)
		}
	}
	w.block(p.body)
	slices.Reverse(p.steps)
	return !w.losesSight || p.refuse(usesEarlierIteration)
}

func (p *plan) survey(block *ir.Block) {
	note := func(values []*ir.Value) {
		for _, v := range values {
			s := findSpan(v, p.spanOf)
			f := p.ownFact(v)
			if f.span = s; f.shape != uniform && f.shape != serial && widthOf(v.Type()) > 1 {
				p.narrowest = min(p.narrowest, widthOf(v.Type()))
			}
		}
	}
	note(block.Args())
	for op := block.First(); op != block.Last(); op = op.Next() {
		for _, r := range op.Regions() {
			if r.Entry() != nil {
				p.survey(r.Entry())
			}
		}
		note(op.Results())
	}
}

type widener struct {
	*plan
	live int
}

func (w *widener) need(v *ir.Value, bits uint8) {
	if f := w.factOf(v); f.shape != uniform && bits > f.needed {
		if f.shape != serial && bits > 1 {
			w.live += int(bits - f.needed)
		}
		f.needed = bits
	}
}

func (w *widener) needWhole(v *ir.Value) { w.need(v, widthOf(v.Type())) }

func (w *widener) needAll(uses []ir.Use) {
	for i := range uses {
		w.needWhole(uses[i].Value())
	}
}

// define ends the lives of some values, as the sweep goes backwards, and gives them lanes as wide as their types.
func (w *widener) define(values []*ir.Value) {
	for _, v := range values {
		f := w.factOf(v)
		if f.width = widthOf(v.Type()); f.shape != serial && f.needed > 1 {
			w.live -= int(f.needed)
		}
		if f.shape == derived && v.Op() == nil {
			f.width = w.narrowed(v)
		}
	}
}

// narrowed returns the width for a value whose low bits depend only on the low bits of its operands.
func (w *widener) narrowed(v *ir.Value) uint8 {
	f, whole := w.factOf(v), widthOf(v.Type())
	if f.shape >= partial || !isInteger(v.Type()) {
		return whole
	}
	return min(whole, max(w.narrowest, min(f.needed, leastWidth(f.span))))
}

func (w *widener) block(block *ir.Block) {
	for op := block.Last().Prev(); op != nil; op = op.Prev() {
		w.op(op)
		w.mostLive = max(w.mostLive, w.live)
	}
	w.define(block.Args())
}

func (w *widener) op(op *ir.Op) {
	w.define(op.Results())
	if a, ok := memref.AccessOf(op); ok {
		w.access(w.accessOf(a))
		return
	}
	isLoop := op.Has(ir.Loop)
	for _, result := range op.Results() {
		if !isLoop {
			w.value(result)
		}
	}
	for _, r := range slices.Backward(op.Regions()) {
		if isLoop {
			w.needAll(r.Entry().Last().Operands())
		}
		if r.Entry() != nil {
			w.block(r.Entry())
		}
	}
	if len(op.Regions()) > 0 {
		w.needAll(op.Operands())
	}
}

func (w *widener) access(a *access) {
	if a.IsStore() {
		w.needWhole(a.Element())
	}
	if a.kind == scattered {
		for _, index := range a.Place()[1:] {
			w.need(index.Value(), w.indexWidth(index.Value()))
		}
	}
}

func (p *plan) indexWidth(index *ir.Value) uint8 { return max(32, signedWidth(p.spanOf(index))) }

// formulaValues is what an elementary function counts for. It holds more at once, but spilling those costs less than waiting for its chain.
const formulaValues = 1

func (w *widener) value(v *ir.Value) {
	f, op := w.factOf(v), v.Op()
	switch {
	case f.shape == serial:
		w.serial(v)
	case f.needed == 0:
	case op.Def() == scf.IfDef, op.Def() == arith.SelectDef:
		choice := choiceOf(v)
		f.width = w.narrowed(v)
		w.needWhole(choice[0])
		w.need(choice[1], f.width)
		w.need(choice[2], f.width)
	default:
		if f.width = w.widthFor(op); elementary.Expands(op, w.machine) {
			w.mostLive = max(w.mostLive, w.live+formulaValues*int(f.width))
		}
		for i := range op.Operands() {
			w.need(op.Operand(i), w.operandWidth(op, i))
		}
	}
}

func (w *widener) serial(v *ir.Value) {
	f, op := w.factOf(v), v.Op()
	if f.base != nil && (op.Def() == arith.AddFDef || op.Def() == arith.SubFDef) {
		w.needWhole(w.termOf(op))
	} else if f.base != nil {
		w.needWhole(op.Operand(0))
	}
	if f.needed == 0 {
		return
	}
	operands := choiceOf(v)
	if f.base != nil {
		operands = []*ir.Value{f.base}
	}
	for _, operand := range append(operands, v) {
		w.needWhole(operand)
		w.losesSight = w.losesSight || !w.isInSight(operand)
	}
	w.steps = append(w.steps, v)
}

func isResize(op *ir.Op) bool {
	def := op.Def()
	return def == arith.ExtSIDef || def == arith.ExtUIDef || def == arith.TruncIDef || def == arith.IndexCastDef || def == arith.IndexCastUIDef
}

// widthFor returns the width of the lanes of an op's result.
func (w *widener) widthFor(op *ir.Op) uint8 {
	v := op.Result()
	whole := widthOf(v.Type())
	if w.factOf(v).shape >= partial || whole < 16 {
		return whole
	}
	switch op.Def() {
	case arith.AddIDef, arith.SubIDef, arith.AndIDef, arith.OrIDef, arith.XOrIDef:
		return w.narrowed(v)
	case arith.MulIDef: // Few machines multiply, shift or divide bytes.
		return max(w.narrowed(v), 16)
	case arith.ShLIDef:
		return w.shiftable(op, max(w.narrowed(v), 16))
	case arith.ShRSIDef, arith.ShRUIDef:
		return w.shiftable(op, max(w.exactWidth(op), 16))
	case arith.DivSIDef, arith.DivUIDef, arith.RemSIDef, arith.RemUIDef:
		if op.CanSpeculate() {
			return max(w.exactWidth(op), 16)
		}
	case arith.MinSIDef, arith.MaxSIDef, arith.MinUIDef, arith.MaxUIDef:
		return w.exactWidth(op)
	}
	if isResize(op) {
		return w.narrowed(v)
	}
	return whole
}

// shiftable returns a width for a shift, which must be greater than its amount.
func (p *plan) shiftable(op *ir.Op, width uint8) uint8 {
	if amount := p.spanOf(op.Operand(1)); amount.Low < 0 || amount.High >= int64(width) {
		return widthOf(op.Result().Type())
	}
	return width
}

// exactWidth returns the narrowest lanes in which an op on integers sees the numbers that it would in their type.
func (p *plan) exactWidth(op *ir.Op) uint8 {
	whole, s := widthOf(op.Operand(0).Type()), p.spanOf(op.Operand(0)).Join(p.spanOf(op.Operand(1)))
	if whole < 16 {
		return whole
	} else if op.Def() != arith.CmpIDef {
		s = s.Join(p.spanOf(op.Result()))
	}
	width := signedWidth(s)
	switch op.Def() {
	case arith.CmpIDef:
		if predicate := (arith.CmpIOp{Op: op}).Predicate(); predicate < arith.IntSLT || predicate >= arith.IntULT {
			width = leastWidth(s)
		}
	case arith.MinUIDef, arith.MaxUIDef:
		width = leastWidth(s)
	case arith.ShRUIDef, arith.DivUIDef, arith.RemUIDef:
		if width = leastWidth(s); s.Low < 0 {
			return whole
		}
	}
	return min(whole, max(width, p.narrowest))
}

// operandWidth returns the lanes that an op takes an operand in, once its result has a width.
func (p *plan) operandWidth(op *ir.Op, i int) uint8 {
	whole, result := widthOf(op.Operand(i).Type()), p.factOf(op.Result()).width
	switch {
	case !isInteger(op.Operand(i).Type()):
	case isResize(op) && result == 1:
	case isResize(op):
		return min(whole, result)
	case op.Def() == arith.CmpIDef:
		return p.exactWidth(op)
	case op.Def() == arith.SIToFPDef: // Few machines convert 64 bits.
		return min(whole, p.indexWidth(op.Operand(0)))
	case op.Has(ir.SameTypes):
		return result
	}
	return whole
}
