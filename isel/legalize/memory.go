package legalize

import (
	"math/bits"

	"github.com/ksc/ksc/ir"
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
		piece := min(wordBits, 1<<(bits.Len(uint(end-start))-1))
		visit(start, piece)
		start += piece
	}
}

// load reads a value. Each access that it makes has this volatile flag, which may be nil.
func (e *emitter) load(t ir.Type, address *ir.Value, volatile ir.Attribute) value {
	read := func(t ir.Type, offset int64) value {
		v := llvm.Load(&e.b, t, e.displaced(address, offset))
		v.Op().SetAttr(volatileFlag, volatile)
		return e.whole(v)
	}
	whole, at := e.blank(t, countParts(t)), 0
	scalars(t, func(scalar ir.Type, offset int64) {
		if isLegal(scalar) {
			at += copy(whole.parts[at:], read(scalar, offset).parts)
			return
		}
		x := e.number(integer(container(ir.BitWidth(scalar))), 0)
		eachPiece(ir.BitWidth(scalar), func(start, width int) {
			x = e.or(x, e.shl(e.resize(read(integer(width), offset+int64(start/8)), x.width(), unsigned), start))
		})
		at += copy(whole.parts[at:], x.parts)
	})
	return whole
}

func (e *emitter) store(whole value, address *ir.Value, volatile ir.Attribute) {
	write := func(x value, offset int64) {
		llvm.Store(&e.b, x.only(), e.displaced(address, offset)).SetAttr(volatileFlag, volatile)
	}
	rest := whole.parts
	scalars(whole.t, func(scalar ir.Type, offset int64) {
		count := countParts(scalar)
		x := value{scalar, rest[:count]}
		if rest = rest[count:]; isLegal(scalar) {
			write(x, offset)
			return
		}
		x = e.filled(e.bitsOf(x), unsigned)
		eachPiece(ir.BitWidth(scalar), func(start, width int) {
			write(e.resize(e.lshr(x, start), width, unsigned), offset+int64(start/8))
		})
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
