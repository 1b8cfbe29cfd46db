package isel

import (
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// An AddressMode is an address in the form that instructions take: Base + Index*Stride + Offset.
type AddressMode struct {
	Base, Index    *ir.Value
	Stride, Offset int64
}

// IsSmallOffset reports whether an offset leaves room in a displacement for the frame, or
// for the distance to a symbol.
func IsSmallOffset(offset int64) bool { return -1<<24 < offset && offset < 1<<24 }

// MatchAddress moves as much of the arithmetic behind a pointer into an address mode as fits accepts.
func (s *Selector) MatchAddress(pointer *ir.Value, fits func(AddressMode) bool) AddressMode {
	const maxDepth = 4
	sum := AddressMode{Base: pointer}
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
		if !ok || !IsSmallOffset(next.Offset) || !fits(next) {
			break
		}
		sum = next
	}
	return sum
}

// mayRepeat reports whether v is computed at least as often as the current op, so that its work may be done again here.
func (s *Selector) mayRepeat(v *ir.Value) bool {
	if s.InSameBlock(v) || s.Unoptimized {
		return s.InSameBlock(v)
	}
	there, here := s.orderer.loopOf(v.Block()), s.orderer.loopOf(s.op.Block())
	return there == here || there != 0 && s.orderer.nodes[there].loop == here
}
