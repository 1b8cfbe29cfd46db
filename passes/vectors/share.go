package vectors

import (
	"cmp"
	"slices"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/ints"
	"github.com/ksc/ksc/ir/lists"
)

// stackBuffer is the memory of one grid.
type stackBuffer struct {
	alloca *ir.Op
	home   *ir.Block // The one that fills it.
	life   span
}

// span is a range of the ops of a function, in the order of its text.
type span struct{ first, last int }

// share gives one stack slot to buffers of about one size that are not in use at the same time.
func share(body *ir.Region, buffers []stackBuffer) {
	buffers = slices.DeleteFunc(buffers, func(b stackBuffer) bool { return b.alloca.Block() == nil || !b.alloca.IsUsed() })
	if len(buffers) < 2 {
		return
	}
	spans := spansOf(body)
	starting := lists.Of(len(buffers), func(i int) *stackBuffer {
		buffers[i].life = buffers[i].lifeIn(spans)
		return &buffers[i]
	})
	ending := slices.Clone(starting)
	slices.SortStableFunc(starting, func(x, y *stackBuffer) int { return cmp.Compare(x.life.first, y.life.first) })
	slices.SortStableFunc(ending, func(x, y *stackBuffer) int { return cmp.Compare(x.life.last, y.life.last) })
	free := map[sizeClass][]*ir.Op{}
	for _, b := range starting {
		for ; ending[0].life.last < b.life.first; ending = ending[1:] {
			free[ending[0].class()] = append(free[ending[0].class()], ending[0].alloca)
		}
		if slots := free[b.class()]; len(slots) > 0 {
			free[b.class()] = outer(slots)
			b.moveTo(last(slots))
		}
	}
}

// sizeClass is the buffers that may share a slot, which is then as long as the longest.
type sizeClass struct {
	elem  ir.Type
	bound int64
}

func lengthOf(alloca *ir.Op) int64 { return alloca.Result().Type().(ir.MemRefType).Shape.Items()[0] }

func (b *stackBuffer) class() sizeClass {
	return sizeClass{ir.ElementOf(b.alloca.Result().Type()), ints.CeilPowerOfTwo(lengthOf(b.alloca))}
}

func (b *stackBuffer) moveTo(slot *ir.Op) {
	if lengthOf(b.alloca) > lengthOf(slot) {
		slot.Result().SetType(b.alloca.Result().Type())
	}
	b.alloca.Result().ReplaceUses(slot.Result())
	b.alloca.Erase()
	b.alloca = slot
}

// lifeIn returns the ops that may run while a buffer holds something: those of its home from its first user to its last,
// with all that is in them. If another block of the region uses it, it is kept throughout.
func (b *stackBuffer) lifeIn(spans []span) span {
	region, life := b.home.Region(), span{first: len(spans)}
	for use := range b.alloca.Result().Uses() {
		user := use.Op()
		for user.Block().Region() != region {
			user = user.Parent()
		}
		if user.Block() != b.home {
			return span{0, len(spans)}
		}
		life = span{min(life.first, spans[user.ID()].first), max(life.last, spans[user.ID()].last)}
	}
	return life
}

// spansOf returns, by op id, the span of each op with those inside it.
func spansOf(body *ir.Region) (spans []span) {
	count := 0
	var number func(r *ir.Region)
	number = func(r *ir.Region) {
		for block := range r.Blocks() {
			for op := range block.Ops() {
				first := count
				if count++; !op.Has(ir.Isolated) {
					for _, inner := range op.Regions() {
						number(inner)
					}
				}
				*ir.At(&spans, op.ID()) = span{first, count - 1}
			}
		}
	}
	number(body)
	return spans
}
