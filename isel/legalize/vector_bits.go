package legalize

import (
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/ints"
	"github.com/ksc/ksc/isel/simd"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// bitsIn returns how many bits a scalar or a vector has. Elements are packed with no room between them.
func bitsIn(t ir.Type) int {
	if isVector(t) {
		return simd.Lanes(t) * widthOf(t)
	}
	return widthOf(t)
}

func wordsFor(bits int) int { return ints.CeilDiv(bits, wordBits) }

// splitsBytes reports whether a type is a vector of i2 or i4 that fills whole bytes.
func splitsBytes(t ir.Type) bool {
	return isVector(t) && (widthOf(t) == 2 || widthOf(t) == 4) && bitsIn(t)%8 == 0
}

// reinterpret reads the bits of a scalar or a vector as another type that has as many.
func (e *emitter) reinterpret(x value, t ir.Type) value {
	switch {
	case x.t == t:
		return x
	case isVector(t) && x.isVector() && widthOf(t) == x.width():
		return e.bitcast(x, t)
	case isPlain(t) && isPlain(x.t):
		l := e.layoutOf(simd.Lanes(t), ir.ElementOf(t))
		return e.assemble(t, l, func(_ ir.Type, i int) *ir.Value { return e.recast(x.parts[i], l.lane) })
	case splitsBytes(x.t):
		even, odd := e.deinterleave(x)
		width := 2 * x.width()
		return e.reinterpret(e.or(e.resize(even, width, unsigned), e.shl(odd.as(integer(width)), x.width())), t)
	case splitsBytes(t):
		width := widthOf(t)
		pairs := e.reinterpret(x, e.vectorOf(integer(2*width), simd.Lanes(t)/2))
		return e.interleave(pairs, e.lshr(pairs, width)).as(t)
	}
	return e.fromWords(t, e.words(x))
}

// words returns the bits of a scalar or a vector in i64s. Those past the end are undefined.
func (e *emitter) words(x value) []value {
	words := make([]value, wordsFor(bitsIn(x.t)))
	switch {
	case !x.isVector():
		for i, part := range e.bitsOf(x).parts[:len(words)] {
			words[i] = e.resizePart(part, ir.I64, unsigned)
		}
		return words
	case isPlain(x.t):
		all := value{e.vectorOf(ir.I64, len(words)), make([]*ir.Value, len(x.parts))}
		for i, part := range x.parts {
			all.parts[i] = e.recast(part, ir.I64)
		}
		return e.unroll([]value{all}, func(word []value) value { return word[0] })
	}
	at := 0
	put := func(word value, width int) {
		word = e.resize(word.as(integer(wordBits)), wordBits, unsigned)
		if width < wordBits && at+width < bitsIn(x.t) {
			word = e.and(word, e.number(ir.I64, 1<<width-1))
		}
		i, offset := at/wordBits, at%wordBits
		if offset == 0 {
			words[i] = word
		} else if words[i] = e.or(words[i], e.shl(word, offset)); offset+width > wordBits && i+1 < len(words) {
			words[i+1] = e.lshr(word, wordBits-offset)
		}
		at += width
	}
	if x.isMask() {
		for _, part := range e.original(x).parts {
			put(e.maskBits(part), simd.Lanes(part.Type()))
		}
		return words
	}
	for i := range x.count() {
		for j, word := range e.words(e.element(x, i)) {
			put(word, min(x.width()-j*wordBits, wordBits))
		}
	}
	return words
}

// fromWords is the opposite of words.
func (e *emitter) fromWords(t ir.Type, words []value) value {
	width := widthOf(t)
	switch {
	case !isVector(t):
		part, count := partsOf(integer(width))
		x := e.blank(integer(width), count)
		for i := range x.parts {
			x.parts[i] = e.resizePart(words[min(i, len(words)-1)].only(), part, unsigned).only()
		}
		return e.bitcast(x, t)
	case width == 1:
		return e.maskOfWords(t, e.layoutOf(simd.Lanes(t), ir.I1), words)
	case isPlain(t):
		all, l := e.fromElements(words), e.layoutOf(simd.Lanes(t), ir.ElementOf(t))
		return e.assemble(t, l, func(_ ir.Type, i int) *ir.Value { return e.recast(all.parts[i], l.lane) })
	}
	elements := make([]value, simd.Lanes(t))
	for i := range elements {
		own := make([]value, wordsFor(width))
		for j := range own {
			at := i*width + j*wordBits
			word, offset := at/wordBits, at%wordBits
			if own[j] = e.lshr(words[word], offset); offset > 0 && offset+width-j*wordBits > wordBits && word+1 < len(words) {
				own[j] = e.or(own[j], e.shl(words[word+1], wordBits-offset))
			}
		}
		elements[i] = e.fromWords(ir.ElementOf(t), own)
	}
	return e.fromElements(elements)
}

// reduceMask is [emitter.reduce] for a mask, in which true is 1 without a sign and -1 with one.
func (e *emitter) reduceMask(step *ir.OpDef, x value) value {
	needsAll := step == llvm.AndDef || step == llvm.MulDef || step == llvm.UMinDef || step == llvm.SMaxDef
	isParity := step == llvm.AddDef || step == llvm.XOrDef
	merge := llvm.OrDef
	if isParity {
		merge = llvm.XOrDef
	} else if needsAll {
		merge = llvm.AndDef
	}
	x = e.merged(merge, e.original(x))
	if lanes := e.whole(x.parts[0]); !isParity && x.lane() != ir.I1 && x.count() == lanes.count() && e.vectors.Has(llvm.ReduceUMaxDef, ir.I32) {
		narrow, extreme := e.recast(x.only(), integer(min(lanes.width(), 32))), llvm.ReduceUMaxDef
		if needsAll {
			extreme = llvm.ReduceUMinDef
		}
		return e.resize(e.whole(e.create(extreme, ir.ElementOf(narrow.Type()), narrow)), 1, unsigned)
	}
	total := e.number(ir.I64, 0)
	for i, word := range e.words(x) {
		if needsAll {
			word = e.not(word)
		}
		if rest := x.count() - i*wordBits; rest < wordBits {
			word = e.and(word, e.number(ir.I64, 1<<rest-1))
		}
		if isParity {
			total = e.xor(total, word)
		} else {
			total = e.or(total, word)
		}
	}
	switch {
	case isParity:
		return e.resize(e.ones(total), 1, unsigned)
	case needsAll:
		return e.compareTo(arith.IntEQ, total, 0)
	}
	return e.compareTo(arith.IntNE, total, 0)
}

// merged combines the parts of a mask into one, if it fills them all.
func (e *emitter) merged(def *ir.OpDef, x value) value {
	t := x.parts[0].Type()
	if x.count() != len(x.parts)*simd.Lanes(t) {
		return x
	}
	part := x.parts[0]
	for _, next := range x.parts[1:] {
		part = e.b.Create(def, t, part, next).Result()
	}
	return e.whole(part).as(ir.I1)
}
