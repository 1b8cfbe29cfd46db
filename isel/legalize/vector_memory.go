package legalize

import (
	"math/bits"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/isel/simd"
)

// eachChunk cuts fewer than 16 bytes into lanes, the largest first. They are floats where they can be, as those
// go straight between memory and vector registers.
func eachChunk(size int, visit func(lane ir.Type, index, offset int)) {
	for offset := 0; offset < size; {
		shift := bits.Len(uint(size-offset)) - 1
		visit([...]ir.Type{ir.I8, ir.I16, ir.F32, ir.F64}[shift], offset>>shift, offset)
		offset += 1 << shift
	}
}

// readPart reads a register, or only its first bytes.
func (e *emitter) readPart(t ir.Type, size int, from place) *ir.Value {
	switch whole := sizeOf(t); {
	case size >= whole:
		return e.read(t, from).only()
	case size <= 0:
		return e.undefined(t).only()
	case whole > simd.MinBytes:
		half := e.halfType(t)
		return e.joined(t, e.readPart(half, size, from), e.readPart(half, size-whole/2, from.plus(whole/2)))
	}
	part := e.undefined(t).only()
	eachChunk(size, func(lane ir.Type, index, offset int) {
		part = e.withLane(e.recast(part, lane), index, e.read(lane, from.plus(offset)).only())
	})
	return e.recast(part, ir.ElementOf(t))
}

func (e *emitter) writePart(part *ir.Value, size int, to place) {
	switch whole := sizeOf(part.Type()); {
	case size >= whole:
		e.write(e.whole(part), to)
	case whole > simd.MinBytes:
		if e.writePart(e.half(part, 0), size, to); size > whole/2 {
			e.writePart(e.half(part, 1), size-whole/2, to.plus(whole/2))
		}
	default:
		eachChunk(size, func(lane ir.Type, index, offset int) {
			e.write(e.whole(e.laneOf(e.recast(part, lane), index)), to.plus(offset))
		})
	}
}

// loadVector touches no byte past the vector's last.
func (e *emitter) loadVector(t ir.Type, from place) value {
	total := bitsIn(t)
	switch {
	case isPlain(t):
		return e.assemble(t, e.layoutOf(simd.Lanes(t), ir.ElementOf(t)), func(part ir.Type, i int) *ir.Value {
			return e.readPart(part, total/8-i*sizeOf(part), from.plus(i*sizeOf(part)))
		})
	case splitsBytes(t):
		return e.reinterpret(e.loadVector(e.vectorOf(ir.I8, total/8), from), t)
	}
	words := make([]value, wordsFor(total))
	for i := range words {
		stored := min((total-i*wordBits+7)&^7, wordBits)
		words[i] = e.resize(e.loadScalar(integer(stored), from.plus(8*i)), wordBits, unsigned)
	}
	return e.fromWords(t, words)
}

func (e *emitter) storeVector(x value, to place) {
	switch total := bitsIn(x.t); {
	case isPlain(x.t):
		for i, part := range x.parts {
			e.writePart(part, total/8-i*sizeOf(part.Type()), to.plus(i*sizeOf(part.Type())))
		}
	case splitsBytes(x.t):
		e.storeVector(e.reinterpret(x, e.vectorOf(ir.I8, total/8)), to)
	default:
		for i, word := range e.words(x) {
			e.storeScalar(e.resize(word, min(total-i*wordBits, wordBits), unsigned), to.plus(8*i))
		}
	}
}
