package legalize

import (
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel/simd"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// A maskedAccess reads or writes those elements of a vector that a mask picks.
type maskedAccess struct {
	// def is the op of package simd that does the same.
	def *ir.OpDef
	// address is a pointer, or for a gather or a scatter a vector of them.
	address, mask value
	// data is what is written, or else what stands for the elements that are not read.
	data value
}

func (a maskedAccess) reads() bool { return a.def.Traits&ir.OnlyReads != 0 }
func (a maskedAccess) isPacked() bool {
	return a.def == simd.ExpandLoadDef || a.def == simd.CompressStoreDef
}

// access returns the vector that is read, if any.
func (e *emitter) access(a maskedAccess) value {
	isAdjacent := !a.address.isVector() && isPlain(a.data.t)
	if a.mask.isConstant() {
		run := a.mask.knownRun(-1)
		if rest := e.slice(a.mask, min(run, a.mask.count()-1), max(a.mask.count()-run, 1)); run == a.mask.count() || rest.isZero() {
			// One masked instruction is better than pieces of several sizes.
			isRagged := run&(run-1) != 0 && run < a.mask.count() && e.vectors.MaskRegisters
			if run == 0 || isAdjacent && (!isRagged || !e.vectors.Has(a.def, a.data.lane())) {
				return e.accessFirst(a, run)
			}
		}
	}
	switch {
	case !isPlain(a.data.t) || !e.vectors.Has(a.def, a.data.lane()):
		if !isAdjacent || a.mask.isConstant() {
			return e.accessElements(a)
		}
		// Most masks guard the end of an array, and are all true until then.
		return e.either(e.reduceMask(llvm.AndDef, a.mask),
			func() value { return e.accessFirst(a, a.mask.count()) },
			func() value { return e.accessElements(a) })
	case isAdjacent:
		return e.passThrough(a, e.accessParts(a))
	}
	return e.passThrough(a, e.accessScattered(a))
}

func (e *emitter) accessFirst(a maskedAccess, count int) value {
	switch at := (place{address: a.address.parts[0]}); {
	case count > 0 && a.reads():
		return e.overlay(a.data, 0, e.loadVector(e.vectorOf(a.data.elem(), count), at))
	case a.reads():
		return a.data
	case count > 0:
		e.storeVector(e.slice(a.data, 0, count), at)
	}
	return value{}
}

// passThrough completes a read that has left zeros.
func (e *emitter) passThrough(a maskedAccess, read value) value {
	if !a.reads() || a.data.isZero() {
		return read
	}
	return e.choose(a.mask, read, a.data)
}

// exactMask returns a mask for lanes of some width, with those past its end clear.
func (e *emitter) exactMask(mask value, width int) value {
	mask = e.maskFor(mask, width)
	last := len(mask.parts) - 1
	t := mask.parts[last].Type()
	if used := mask.count() - last*simd.Lanes(t); used < simd.Lanes(t) {
		mask = e.concat(mask.t, mask)
		mask.parts[last] = llvm.And(&e.b, mask.parts[last], e.constantPart(t, func(i int) int64 { return int64(i-used) >> 63 }))
	}
	return mask
}

// accessPart makes the op for one register. If that reads, data gives only its type.
func (e *emitter) accessPart(a maskedAccess, data *ir.Value, operands ...*ir.Value) *ir.Op {
	if a.reads() {
		return e.b.Create(a.def, data.Type(), operands...)
	}
	return e.b.Create(a.def, nil, append(operands, data)...)
}

func (e *emitter) accessParts(a maskedAccess) value {
	mask, address, read := e.exactMask(a.mask, a.data.width()), a.address.only(), e.blank(a.data.t, len(a.data.parts))
	for i, part := range a.data.parts {
		read.parts[i] = e.accessPart(a, part, address, mask.parts[i]).Result()
		switch lanes := simd.Lanes(part.Type()); {
		case i == len(read.parts)-1:
		case a.isPacked():
			taken := e.ones(e.resize(e.maskBits(mask.parts[i]), lanes, unsigned))
			address = llvm.ElementAddress(&e.b, a.data.lane(), address, taken.only())
		default:
			address = e.displaced(a.address.only(), int64((i+1)*sizeOf(part.Type())))
		}
	}
	return read
}

// takeApart returns some addresses as indices from one base.
func (e *emitter) takeApart(addresses value) derivation {
	if d, ok := e.derivationOf(addresses); ok {
		return d
	}
	return derivation{source: addresses.as(ir.I64), base: llvm.Zero(&e.b, addresses.elem()), stride: 1}
}

func (e *emitter) accessScattered(a maskedAccess) value {
	d, width := e.takeApart(a.address), a.data.width()
	offsets, scale := d.source, d.stride
	if scale != 1 && scale != 2 && scale != 4 && scale != 8 {
		offsets = e.resize(offsets, wordBits, signed)
		offsets, scale = e.mul(offsets, e.number(offsets.t, scale)), 1
	}
	offsets = e.resize(offsets, max(container(offsets.width()), width), signed)

	count, lanes := a.data.count(), simd.Lanes(offsets.parts[0].Type())
	pieces := make([]value, len(offsets.parts))
	if len(pieces) > 1 { // A mask is sliced as lanes, so make those once.
		a.mask = e.maskAsLanes(a.mask, e.widthOfMask(a.mask)).as(a.mask.t)
	}
	for i, part := range offsets.parts {
		data, mask := e.slice(a.data, i*lanes, lanes), a.mask
		if len(pieces) > 1 {
			used := min(lanes, count-i*lanes)
			mask = e.slice(mask, i*lanes, used)
			if used < lanes {
				mask = e.overlay(e.number(e.vectorOf(ir.I1, lanes), 0), 0, mask)
			}
		}
		op := e.accessPart(a, data.only(), d.base, e.exactMask(mask, width).only(), part)
		if op.SetAttrAt(0, ir.IntegerAttrOf(ir.I64, scale)); a.reads() {
			pieces[i] = value{data.t, []*ir.Value{op.Result()}}
		}
	}
	if !a.reads() {
		return value{}
	}
	return e.chain(count, pieces)
}

// accessElements takes no branch: an element that the mask leaves out goes to a spare place in the frame.
func (e *emitter) accessElements(a maskedAccess) value {
	elem, next := a.data.elem(), a.address.parts[0]
	var d derivation
	if a.address.isVector() {
		d = e.takeApart(a.address)
	}
	elements, isKnown := make([]value, a.data.count()), a.mask.isConstant()
	for i := range elements {
		isOn, address := e.element(a.mask, i), next
		if isKnown && a.mask.knownAt(i) == 0 {
			elements[i] = e.zero(elem)
			continue
		}
		switch {
		case a.address.isVector():
			index := e.resize(e.element(d.source, i), wordBits, signed)
			address = llvm.ElementAddress(&e.b, llvm.ArrayOf(d.stride, ir.I8), d.base, index.only())
		case a.isPacked():
			next = llvm.ElementAddress(&e.b, elem, next, e.resize(isOn, wordBits, unsigned).only())
		default:
			address = e.displaced(address, int64(i)*ir.SizeOf(elem))
		}
		if !isKnown {
			spare := e.slotFor(elem)
			if spare.Type() != address.Type() {
				spare = llvm.AddrSpaceCast(&e.b, address.Type(), spare)
			}
			address = llvm.Select(&e.b, isOn.only(), address, spare)
		}
		if a.reads() {
			elements[i] = e.loadScalar(elem, place{address: address})
		} else {
			e.storeScalar(e.element(a.data, i), place{address: address})
		}
	}
	if !a.reads() {
		return value{}
	} else if a.data.isUndefined() {
		return e.fromElements(elements)
	}
	return e.choose(a.mask, e.fromElements(elements), a.data)
}

// expandAddresses serves a getelementptr that gives a vector.
func (l *legalizer) expandAddresses(op *ir.Op, x []value) value {
	if !linesUp(op, x) {
		return l.misfit(op)
	}
	count := simd.Lanes(resultType(op))
	wide := func(x value) value {
		if !x.isVector() {
			x = l.splat(x, count)
		}
		return l.resize(x, wordBits, signed)
	}
	sum, d, varying := wide(x[0]), derivation{}, 0
	offset := llvm.GEPOp{Op: op}.Offset(func(v *ir.Value, stride int64) {
		if d.source, d.stride = l.valueOf(v), stride; d.source.isVector() && !d.source.isMask() {
			d.source = l.original(d.source)
		}
		if varying++; d.source.isWide() && d.source.isVector() {
			d.source = l.fromElements(l.unroll([]value{d.source}, func(n []value) value { return l.resize(n[0], wordBits, signed) }))
		} else if !d.source.isVector() {
			d.source = wide(l.resize(d.source, wordBits, signed))
		}
		sum = l.add(sum, l.mul(wide(d.source), l.number(sum.t, stride)))
	})
	d.result = l.add(sum, l.number(sum.t, offset)).as(resultType(op))
	if varying == 1 && !x[0].isVector() {
		d.base = l.displaced(x[0].only(), offset)
		l.derive(d)
	}
	return d.result
}
