package legalize

import (
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/ints"
	llvm "github.com/ksc/ksc/llvmdialect"
)

func (e *emitter) displaced(address *ir.Value, offset int64) *ir.Value {
	if offset == 0 {
		return address
	}
	return llvm.ElementAddress(&e.b, ir.I8, address, e.number(ir.I64, offset).only())
}

// eachPiece cuts the bytes that an integer stores into accesses of legal widths. It gives the
// bit at which each starts.
func eachPiece(width int, visit func(start, width int)) {
	for start, end := 0, (width+7)&^7; start < end; {
		piece := min(wordBits, ints.FloorPowerOfTwo(end-start))
		visit(start, piece)
		start += piece
	}
}

// A place is where an access goes. Its volatile flag may be nil.
type place struct {
	address  *ir.Value
	offset   int64
	volatile ir.Attribute
}

func (p place) plus(bytes int) place {
	p.offset += int64(bytes)
	return p
}

// read and write make one access.
func (e *emitter) read(t ir.Type, from place) value {
	v := llvm.Load(&e.b, t, e.displaced(from.address, from.offset))
	v.Op().SetAttr(volatileFlag, from.volatile)
	return e.whole(v)
}

func (e *emitter) write(x value, to place) {
	llvm.Store(&e.b, x.only(), e.displaced(to.address, to.offset)).SetAttr(volatileFlag, to.volatile)
}

func (e *emitter) loadScalar(t ir.Type, from place) value {
	if isLegal(t) {
		return e.read(t, from)
	}
	x := e.number(integer(container(ir.BitWidth(t))), 0)
	eachPiece(ir.BitWidth(t), func(start, width int) {
		x = e.or(x, e.shl(e.resize(e.read(integer(width), from.plus(start/8)), x.width(), unsigned), start))
	})
	return x.as(t)
}

func (e *emitter) storeScalar(x value, to place) {
	if isLegal(x.t) {
		e.write(x, to)
		return
	}
	width := x.width()
	x = e.filled(e.bitsOf(x), unsigned)
	eachPiece(width, func(start, width int) { e.write(e.resize(e.lshr(x, start), width, unsigned), to.plus(start/8)) })
}

func (e *emitter) load(t ir.Type, address *ir.Value, volatile ir.Attribute) value {
	whole, at := e.blank(t, e.countParts(t)), 0
	scalars(t, func(leaf ir.Type, offset int64) {
		if from := (place{address, offset, volatile}); isVector(leaf) {
			at += copy(whole.parts[at:], e.loadVector(leaf, from).parts)
		} else {
			at += copy(whole.parts[at:], e.loadScalar(leaf, from).parts)
		}
	})
	return whole
}

func (e *emitter) store(whole value, address *ir.Value, volatile ir.Attribute) {
	e.eachLeaf(whole, func(x value, offset int64) {
		if to := (place{address, offset, volatile}); x.isVector() {
			e.storeVector(x, to)
		} else {
			e.storeScalar(x, to)
		}
	})
}

// eachLeaf visits the scalars and vectors in a value, with their offsets in memory.
func (e *emitter) eachLeaf(whole value, visit func(x value, offset int64)) {
	if !isAggregate(whole.t) {
		visit(whole, 0)
		return
	}
	rest := whole.parts
	scalars(whole.t, func(leaf ir.Type, offset int64) {
		count := e.countParts(leaf)
		visit(value{leaf, rest[:count]}, offset)
		rest = rest[count:]
	})
}

const volatileFlag = "volatile_"

func (l *legalizer) expandLoad(op *ir.Op, x []value) value {
	switch t := op.Result().Type(); {
	case isHalf(t):
		return l.whole(l.copyOf(op, ir.I16, x[0].only()).Result()).as(t)
	case llvm.LoadOp{Op: op}.Ordering() != llvm.NotAtomic:
		return l.unsupported(op, x)
	default:
		return l.load(t, x[0].only(), op.Attr(volatileFlag))
	}
}

func (l *legalizer) expandStore(op *ir.Op, x []value) value {
	switch {
	case isHalf(x[0].t):
		l.copyOf(op, nil, x[0].only(), x[1].only())
	case llvm.StoreOp{Op: op}.Ordering() != llvm.NotAtomic:
		l.unsupported(op, x)
	default:
		l.store(x[0], x[1].only(), op.Attr(volatileFlag))
	}
	return value{}
}

// expandExchange leaves a cmpxchg whose result only extractvalue uses.
func (l *legalizer) expandExchange(op *ir.Op, x []value) value {
	if !isLegal(x[2].t) {
		return l.unsupported(op, x)
	}
	both := l.copyOf(op, resultType(op), ir.ValuesOf(op.Operands())...).Result()
	return l.pair(l.whole(llvm.Extract(&l.b, both, 0)), l.whole(llvm.Extract(&l.b, both, 1)))
}

// withWords returns the expansion for an op whose integers are indices or sizes, which become i64.
func withWords(isSigned bool) expansion {
	return func(l *legalizer, op *ir.Op, operands []value) value {
		parts := make([]*ir.Value, len(operands))
		for i, x := range operands {
			if !isLegal(x.t) {
				if !ir.IsA[ir.IntegerType](x.t) {
					return l.unsupported(op, operands)
				}
				x = l.resize(x, wordBits, isSigned)
			}
			parts[i] = x.only()
		}
		if op.Result() == nil {
			l.copyOf(op, nil, parts...)
			return value{}
		}
		return l.whole(l.copyOf(op, op.Result().Type(), parts...).Result())
	}
}
