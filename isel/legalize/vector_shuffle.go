package legalize

import (
	"slices"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
	"github.com/ksc/ksc/isel/simd"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// anyLane is the pick for an element that may hold anything.
const anyLane = -1

// shuffle returns count elements, each picked from those of some vectors of one type, numbered in a row.
func (e *emitter) shuffle(count int, pick func(i int) int, sources ...value) value {
	first := sources[0]
	t, each := e.vectorOf(first.elem(), count), first.count()
	switch {
	case first.isWide():
		elements := make([]value, count)
		for i := range elements {
			from := max(pick(i), 0)
			elements[i] = e.element(sources[from/each], from%each)
		}
		return e.concat(t, elements...)
	case lists.All(sources, func(x value) bool { return x.isConstant() }):
		return e.constantVector(t, func(i int) int64 {
			from := max(pick(i), 0)
			return sources[from/each].knownAt(from % each)
		})
	case first.isMask():
		width, lanes := e.widthOfMask(sources...), make([]value, len(sources))
		for i, mask := range sources {
			lanes[i] = e.maskAsLanes(mask, width)
		}
		return e.shuffle(count, pick, lanes...).as(t)
	}

	l, held := e.layoutOf(count, first.lane()), simd.Lanes(first.parts[0].Type())
	picks := slices.Repeat([]origin{{}}, l.parts*l.lanes)
	for i := range count {
		if from := pick(i); from != anyLane {
			if part := sources[from/each].parts[from%each/held]; !isUndefined(part) {
				picks[i] = origin{part, from % each % held}
			}
		}
	}
	if only, ok := repeated(picks); ok {
		return value{t, e.splat(e.whole(e.laneOf(only.part, only.lane)), count).parts}
	}
	return e.assemble(t, l, func(part ir.Type, i int) *ir.Value {
		return e.fromPieces(part, min(held, l.lanes), i*l.lanes, func(t ir.Type, first int) *ir.Value {
			return e.mix(t, picks[first:][:simd.Lanes(t)])
		})
	})
}

// An origin is a lane of a register. With no register it is undefined.
type origin struct {
	part *ir.Value
	lane int
}

// repeated returns the one lane that several picks name, if they name no other.
func repeated(picks []origin) (only origin, ok bool) {
	for _, pick := range picks {
		switch {
		case pick.part == nil:
		case only.part == nil:
			only = pick
		case pick != only:
			return only, false
		default:
			ok = true
		}
	}
	return only, ok
}

// mix makes a register from lanes of any number of others, none smaller than it. It takes in one at a time.
func (e *emitter) mix(t ir.Type, picks []origin) *ir.Value {
	lanes := len(picks)
	if blocks, ok := looseBlocks(picks); ok {
		least := leastLanes(t)
		return e.fromPieces(t, least, 0, func(t ir.Type, first int) *ir.Value {
			if blocks[first/least] == nil {
				return llvm.Poison(&e.b, t)
			}
			return blocks[first/least]
		})
	}
	var inputs []*ir.Value
	for i, pick := range picks {
		if pick.part != nil {
			picks[i] = origin{e.piece(pick.part, lanes, pick.lane/lanes), pick.lane % lanes}
			if !slices.Contains(inputs, picks[i].part) {
				inputs = append(inputs, picks[i].part)
			}
		}
	}
	if len(inputs) == 0 {
		return llvm.Poison(&e.b, t)
	}
	result, indices, isInPlace := inputs[0], slices.Repeat([]int64{anyLane}, lanes), true
	for i, pick := range picks {
		if pick.part == result {
			indices[i], isInPlace = int64(pick.lane), isInPlace && pick.lane == i
		}
	}
	if len(inputs) == 1 && !isInPlace {
		return simd.Shuffle(&e.b, indices, result, result)
	}
	for _, input := range inputs[1:] {
		for i, pick := range picks {
			if pick.part == input {
				indices[i] = int64(lanes + pick.lane)
			}
		}
		result = simd.Shuffle(&e.b, indices, result, input)
		for i, index := range indices {
			if index != anyLane {
				indices[i] = int64(i)
			}
		}
	}
	return result
}

// looseBlocks returns the smallest registers that some picks put in a row, with nil for one that is undefined. That is
// for building a register piece by piece, so one of them must come from a register that is not yet full.
func looseBlocks(picks []origin) (blocks []*ir.Value, ok bool) {
	for i, pick := range picks {
		if pick.part == nil {
			continue
		}
		least := leastLanes(pick.part.Type())
		for simd.Lanes(pick.part.Type()) > least && !isUndefined(pick.part) {
			join, isJoin := ir.DefinedBy[simd.JoinOp](pick.part)
			if !isJoin {
				return nil, false
			}
			half := simd.Lanes(join.Low().Type())
			pick, ok = origin{join.Operand(pick.lane / half), pick.lane % half}, ok || isUndefined(join.High())
		}
		if blocks == nil {
			blocks = make([]*ir.Value, len(picks)/least)
		}
		if block := &blocks[i/least]; !isUndefined(pick.part) {
			if pick.lane != i%least || *block != nil && *block != pick.part {
				return nil, false
			}
			*block = pick.part
		}
	}
	return blocks, ok
}

// slice returns some elements of a vector. Those past its end are undefined.
func (e *emitter) slice(x value, first, count int) value {
	return e.shuffle(count, func(i int) int {
		if first+i >= x.count() {
			return anyLane
		}
		return first + i
	}, x)
}

// chain returns the first elements of vectors of one type, put in a row.
func (e *emitter) chain(count int, pieces []value) value {
	return e.shuffle(count, func(i int) int { return i }, pieces...)
}

// overlay returns a vector with a shorter one in place of some of its elements.
func (e *emitter) overlay(x value, first int, y value) value {
	return e.shuffle(x.count(), func(i int) int {
		if first <= i && i < first+y.count() {
			return x.count() + i - first
		}
		return i
	}, x, e.slice(y, 0, x.count()))
}

func (e *emitter) interleave(x, y value) value {
	return e.shuffle(2*x.count(), func(i int) int { return i/2 + i%2*x.count() }, x, y)
}

func (e *emitter) deinterleave(x value) (even, odd value) {
	return e.shuffle(x.count()/2, func(i int) int { return 2 * i }, x), e.shuffle(x.count()/2, func(i int) int { return 2*i + 1 }, x)
}
