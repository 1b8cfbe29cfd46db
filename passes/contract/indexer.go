package contract

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/ir"
)

// An indexer builds arithmetic and loops on extents, and leaves out whatever is static. So one
// piece of code describes a kernel for static sizes and for dynamic ones.
type indexer struct {
	memref.Arithmetic
	b *ir.Builder
}

// newIndexer returns one that builds in front of an op.
func newIndexer(op *ir.Op) indexer {
	b, constants := &ir.Builder{}, map[int64]*ir.Value{}
	b.Before(op)
	first := arith.IntConstant(b, ir.Index, 0)
	constants[0] = first
	a := memref.IndexArithmetic(b)
	a.Constant = func(_ *ir.Builder, n int64) *ir.Value {
		if constants[n] == nil {
			var front ir.Builder
			front.Before(first.Op())
			constants[n] = arith.IntConstant(&front, ir.Index, n)
		}
		return constants[n]
	}
	return indexer{a, b}
}

func areStatic(x, y extent) bool { return x.Static != ir.Dynamic && y.Static != ir.Dynamic }

func (ix indexer) dynamic(build func(b *ir.Builder, x, y *ir.Value) *ir.Value, x, y extent) extent {
	return memref.ExtentOf(build(ix.b, ix.Value(x), ix.Value(y)))
}

func (ix indexer) plus(x extent, n int64) extent { return ix.Add(x, memref.Known(n)) }

func (ix indexer) times(x extent, n int64) extent { return ix.Mul(x, memref.Known(n)) }

func (ix indexer) sub(x, y extent) extent {
	if y.Static != ir.Dynamic {
		return ix.plus(x, -y.Static)
	}
	return ix.dynamic(arith.SubI, x, y)
}

func (ix indexer) min(x, y extent) extent {
	if areStatic(x, y) {
		return memref.Known(min(x.Static, y.Static))
	}
	return ix.dynamic(arith.MinSI, x, y)
}

func (ix indexer) atLeastOne(x extent) extent {
	if x.Static != ir.Dynamic {
		return memref.Known(max(x.Static, 1))
	}
	return ix.dynamic(arith.MaxSI, x, one)
}

// div is for an x that is not negative and a positive y.
func (ix indexer) div(x, y extent) extent {
	if areStatic(x, y) {
		return memref.Known(x.Static / y.Static)
	} else if y == one {
		return x
	}
	return ix.dynamic(arith.DivUI, x, y)
}

func (ix indexer) ceilDiv(x, y extent) extent { return ix.div(ix.Add(x, ix.plus(y, -1)), y) }

// evenShare returns the size of as few equal parts of a total as can be, if none is to be over a limit.
func (ix indexer) evenShare(total, limit extent) extent {
	return ix.ceilDiv(total, ix.ceilDiv(total, ix.atLeastOne(limit)))
}

func (ix indexer) compare(relation arith.IntPredicate, x, y extent) *ir.Value {
	return arith.CmpI(ix.b, relation, ix.Value(x), ix.Value(y))
}

// A span is the values of a counter: from start to below end.
type span struct{ start, end, step extent }

func upTo(end, step extent) span { return span{zero, end, step} }

// count returns how many values there are, or [ir.Dynamic]. A step is positive.
func (s span) count() int64 {
	if s.start == zero && s.step == s.end && s.end != zero {
		return 1
	} else if !areStatic(s.start, s.end) || s.step.Static == ir.Dynamic {
		return ir.Dynamic
	}
	return max(s.end.Static-s.start.Static+s.step.Static-1, 0) / s.step.Static
}

// isEven reports whether whole steps from zero are known to reach the end.
func (s span) isEven() bool { return areStatic(s.end, s.step) && s.end.Static%s.step.Static == 0 }

// carry makes a loop that passes values from one run to the next.
func (ix indexer) carry(s span, values []*ir.Value, body func(i extent, values []*ir.Value) []*ir.Value) []*ir.Value {
	switch s.count() {
	case 0:
		return values
	case 1:
		return body(s.start, values)
	}
	return scf.ForWith(ix.b, ix.Value(s.start), ix.Value(s.end), ix.Value(s.step), values, func(i *ir.Value, values []*ir.Value) []*ir.Value {
		return body(memref.ExtentOf(i), values)
	})
}

func (ix indexer) each(s span, body func(i extent)) {
	ix.carry(s, nil, func(i extent, _ []*ir.Value) []*ir.Value {
		body(i)
		return nil
	})
}

// grid makes nested loops, which are one scf.parallel if threads are to share them.
func (ix indexer) grid(spans []span, isParallel bool, body func(counters []extent)) {
	counters := make([]extent, len(spans))
	if !isParallel {
		var from func(i int)
		from = func(i int) {
			if i == len(spans) {
				body(counters)
				return
			}
			ix.each(spans[i], func(counter extent) {
				counters[i] = counter
				from(i + 1)
			})
		}
		from(0)
		return
	}
	var starts, ends, steps []*ir.Value
	for i, s := range spans {
		if counters[i] = s.start; s.count() != 1 {
			starts, ends, steps = append(starts, ix.Value(s.start)), append(ends, ix.Value(s.end)), append(steps, ix.Value(s.step))
		}
	}
	if starts == nil {
		body(counters)
		return
	}
	block := scf.Parallel(ix.b, nil, starts, ends, steps).Body().AddBlock()
	for i, s := range spans {
		if s.count() != 1 {
			counters[i] = memref.ExtentOf(block.AddArg(ir.Index))
		}
	}
	ix.b.Within(block, func() {
		body(counters)
		scf.Reduce(ix.b)
	})
}

// choose makes code that runs one of two branches.
func (ix indexer) choose(condition *ir.Value, then, otherwise func()) {
	valueless := func(branch func()) func() []*ir.Value {
		return func() []*ir.Value {
			branch()
			return nil
		}
	}
	scf.IfElse(ix.b, condition, valueless(then), valueless(otherwise))
}
