package ranges

import (
	"math/rand/v2"
	"testing"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
)

// sample returns a span whose ends are near powers of two, and a value in it.
func sample(r *rand.Rand, width int) (Span, ir.Int) {
	near := func() int64 {
		return ir.IntOf(width, (1<<r.IntN(width)+r.Int64N(5)-2)*[]int64{1, 1, 1, -1, 0}[r.IntN(5)]).Signed()
	}
	v := near()
	s := Span{v, v}
	for range r.IntN(3) {
		end := near()
		s = s.Join(Span{end, end})
	}
	return s, ir.IntOf(width, v)
}

func TestSpansHoldWhatOpsGive(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, width := range []int{8, 32, 64} {
		b := ir.NewBuilder(ir.NewRegion().AddBlock(ir.IntegerType(width)))
		operand := b.Block().Args()[0]
		for _, def := range []*ir.OpDef{
			arith.AddIDef, arith.SubIDef, arith.MulIDef, arith.MinSIDef, arith.MaxSIDef, arith.MinUIDef, arith.MaxUIDef, arith.AndIDef, arith.OrIDef, arith.XOrIDef,
			arith.ShLIDef, arith.ShRSIDef, arith.ShRUIDef, arith.DivSIDef, arith.DivUIDef, arith.RemSIDef, arith.RemUIDef,
		} {
			op := b.Create(def, operand.Type(), operand, operand)
			for range 10_000 {
				xs, x := sample(r, width)
				ys, y := sample(r, width)
				got, ok := combined(def, xs, ys, width)
				result, isDefined := ir.Evaluate(op, []ir.Attribute{ir.IntegerAttrOfInt(operand.Type(), x), ir.IntegerAttrOfInt(operand.Type(), y)}).(ir.IntegerAttr)
				if ok && isDefined && AnyOf(width).Holds(got) && !got.Holds(Span{result.Int().Signed(), result.Int().Signed()}) {
					t.Fatalf("%s of %d in %v and %d in %v is not in %v", op.Name(), x.Signed(), xs, y.Signed(), ys, got)
				}
			}
		}
	}
}

func TestComparisonsAndWideningLoseNoValue(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 200_000 {
		width, p := []int{8, 32, 64}[r.IntN(3)], arith.IntPredicate(r.IntN(int(arith.IntUGE)+1))
		xs, x := sample(r, width)
		ys, y := sample(r, width)
		if left := xs.given(p, ys); p.Holds(x, y) && !left.Holds(Span{x.Signed(), x.Signed()}) {
			t.Fatalf("%d in %v, by predicate %d with %v, is not in %v", x.Signed(), xs, p, ys, left)
		}
		if wide := xs.widened(ys, width); !wide.Holds(xs.Join(ys)) || !AnyOf(width).Holds(wide) {
			t.Fatalf("%v widened by %v is %v", xs, ys, wide)
		}
	}
}
