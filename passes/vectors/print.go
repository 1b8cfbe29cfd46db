package vectors

import (
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
)

// print makes a loop for each dimension, over a copy of the vector in memory.
func (l *lowerer) print(op vector.PrintOp) error {
	if t := vector.TypeOf(op.Source()); vector.PrinterFor(t.Elem).Name == "" {
		return op.Errorf("cannot be lowered: there is no way to print a value of type '%s'", t)
	}
	g, a := l.buffered(l.grid(op.Source())), l.indices()
	put := func(v *ir.Value, after vector.Punctuation) { vector.Print(l.Builder, v).SetPunctuation(after) }
	var descend func(shape []int64, n memref.Extent)
	descend = func(shape []int64, n memref.Extent) {
		if len(shape) == 0 {
			put(memref.Load(l.Builder, g.buffer, l.index(n)), vector.NoPunctuation)
			return
		}
		put(nil, vector.Open)
		first := a.Mul(n, memref.Known(shape[0]))
		l.count(shape[0], true, func(i memref.Extent) {
			if isLater, isNever := l.isBelow(memref.Known(0), i); !isNever {
				scf.IfThen(l.Builder, isLater, func() { put(nil, vector.Comma) })
			}
			descend(shape[1:], a.Add(first, i))
		})
		put(nil, vector.Close)
	}
	descend(g.shape, memref.Known(0))
	switch op.Punctuation() {
	case vector.NoPunctuation:
	case vector.NewLine: // A bare vector.print cannot be read back: the next op's result would be taken for its operand.
		vector.Print(l.Builder, nil).SetStringLiteral("\n")
	default:
		put(nil, op.Punctuation())
	}
	return nil
}
