package isel

import (
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// A Sum is an address: Base + Index*Stride + Offset.
type Sum struct {
	Base, Index    *ir.Value
	Stride, Offset int64
}

// IsNear reports whether an offset leaves room in a displacement for the frame, or
// for the distance to a symbol.
func IsNear(offset int64) bool { return -1<<24 < offset && offset < 1<<24 }

// TakeApart moves as much of the arithmetic behind a pointer into a sum as fits.
func (s *Selector) TakeApart(pointer *ir.Value, fits func(Sum) bool) Sum {
	const maxDepth = 4
	sum := Sum{Base: pointer}
	for range maxDepth {
		gep, ok := ir.DefinedBy[llvm.GEPOp](sum.Base)
		if !ok {
			break
		}
		next := sum
		offset := gep.Offset(func(index *ir.Value, stride int64) {
			ok = ok && next.Index == nil && s.mayRepeat(sum.Base)
			next.Index, next.Stride = index, stride
		})
		next.Base, next.Offset = gep.Base(), sum.Offset+offset
		if !ok || !IsNear(next.Offset) || !fits(next) {
			break
		}
		sum = next
	}
	return sum
}

// mayRepeat reports whether v is computed at least as often as the current op, so that its work may be done again here.
func (s *Selector) mayRepeat(v *ir.Value) bool {
	if s.Nearby(v) || s.Unoptimized {
		return s.Nearby(v)
	}
	there, here := s.orderer.loopOf(v.Block()), s.orderer.loopOf(s.op.Block())
	return there == here || there != 0 && s.orderer.nodes[there].loop == here
}
