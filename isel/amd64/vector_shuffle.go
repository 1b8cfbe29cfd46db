package amd64

import (
	"encoding/binary"
	"slices"

	"github.com/ksc/ksc/asm"
	x86 "github.com/ksc/ksc/asm/amd64"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/ints"
	"github.com/ksc/ksc/isel"
	"github.com/ksc/ksc/isel/simd"
)

// Every shuffle is taken as one of bytes, so that it gets an instruction for the widest lanes that it keeps whole.

func (u unit) selectShuffle(op *ir.Op) asm.Inst {
	given := simd.ShuffleOp{Op: op}.Picks()
	var inputs [2]asm.Reg
	p := picksOf(len(given), func(i int) int {
		input := int(given[i]) / len(given)
		if given[i] < 0 || u.IsUndefined(op.Operand(input)) {
			return anyPick
		}
		inputs[input] = u.Reg(op.Operand(input))
		return int(given[i])
	})
	if inputs == [2]asm.Reg{} {
		return x86.I(x86.ZEROPS, 16)
	}
	return u.shuffle(p.bytes(int(u.lane.Size())), inputs[0], inputs[1])
}

// A move makes the one instruction that a shuffle needs. Finding it emits nothing.
type move func(x, y asm.Reg) asm.Inst

// shuffle returns the last of the instructions that pick bytes from x and y.
func (u unit) shuffle(p picks, x, y asm.Reg) asm.Inst {
	if x == asm.NoReg || slices.Max(p.from(0)) == anyPick && p.usesSecond() {
		x = y
	}
	if x == y || !p.usesSecond() {
		p, y = p.mapped(func(_, pick int) int { return pick % len(p) }), x
	}
	if only := u.direct(p); only != nil {
		return only(x, y)
	}
	if p.usesSecond() {
		if first, second := u.mixThenPermute(p); first != nil {
			mixed := u.reg(first(x, y))
			return second(mixed, mixed)
		}
		if u.permutation(p.from(0)) != nil && u.permutation(p.from(1)) != nil {
			return u.permuteThenMix(p, x, y)
		}
	}
	// Bring each byte into the block that wants it, in one of two registers.
	near, far := blocksFor(p)
	if near == nil && u.Level >= V4 {
		near, far = wordsFor(p, 0), wordsFor(p, 1)
	} else if near == nil {
		return u.permuteThenMix(p, x, y)
	}
	rest, first, second := p.after(blockSize, near, far), u.reg(u.shuffle(near, x, y)), asm.NoReg
	if rest.usesSecond() {
		second = u.reg(u.shuffle(far, x, y))
	}
	return u.shuffle(rest, first, second)
}

// blocksFor returns two shuffles of whole blocks that between them have what each block of p needs.
func blocksFor(p picks) (near, far picks) {
	count := len(p) / blockSize
	near, far = openPicks(count), openPicks(count)
	for i, pick := range p {
		at, block := i/blockSize, pick/blockSize
		if pick != anyPick && !settle(&near[at], block) && !settle(&far[at], block) {
			return nil, nil
		}
		if far[at] == at { // It need not move.
			near[at], far[at] = far[at], near[at]
		}
	}
	return near.bytes(blockSize), far.bytes(blockSize)
}

// wordsFor returns the shuffle of 16-bit lanes that has what the first or the second byte of each needs.
func wordsFor(p picks, which int) picks {
	return picksOf(len(p)/2, func(i int) int { return p[2*i+which] >> 1 }).bytes(2)
}

// mixThenPermute looks for one instruction that gets all the bytes into one register, and another that orders them.
func (u unit) mixThenPermute(p picks) (first, second move) {
	size := len(p)
	blended := openPicks(size)
	for _, pick := range p {
		if pick != anyPick {
			blended[pick%size] = pick
		}
	}
	mixes := []picks{blended}
	for half := range 2 {
		mixes = append(mixes,
			picksOf(size/4, func(i int) int { return i&^3 + i%2*2 + half + i&2/2*size/4 }).bytes(4),
			picksOf(size/8, func(i int) int { return i&^1 + half + i%2*size/8 }).bytes(8),
			picks{half, 2 + half}.bytes(size/2))
	}
	for _, mix := range mixes {
		if rest := p.after(size, mix); rest != nil {
			if first, second = u.direct(mix), u.permutation(rest); first != nil && second != nil {
				return first, second
			}
		}
	}
	return nil, nil
}

// permuteThenMix puts the bytes of each input in their places, and blends the two.
func (u unit) permuteThenMix(p picks, x, y asm.Reg) asm.Inst {
	blend := p.mapped(func(i, pick int) int { return i + pick&len(p) })
	if p.staysWithin(blockSize) && blend.lanes(2) == nil {
		return u.inst(x86.POR, u.reg(u.pickOrClear(p.from(0), x)), u.reg(u.pickOrClear(p.from(1), y)))
	}
	return u.shuffle(blend, u.reg(u.shuffle(p.from(0), x, x)), u.reg(u.shuffle(p.from(1), y, y)))
}

// pickOrClear picks bytes within their blocks, and clears those that are left open.
func (u unit) pickOrClear(p picks, x asm.Reg) asm.Inst {
	return u.inst(x86.PSHUFB, x, u.repeated(p.mapped(func(_, pick int) int { return pick % blockSize }).table(1)))
}

// direct returns the best single instruction for a shuffle, or nil.
func (u unit) direct(p picks) move {
	if !p.usesSecond() {
		return u.permutation(p)
	}
	if p.isInPlace() && u.Level < V4 {
		return u.blendBytes(p)
	}
	for _, find := range [...]func(unit, picks) move{unit.mixWithinBlocks, unit.mixAcrossBlocks} {
		if m := find(u, p); m != nil {
			return m
		} else if m := find(u, p.swapped()); m != nil {
			return func(x, y asm.Reg) asm.Inst { return m(y, x) }
		}
	}
	switch {
	case u.Level < V4:
		return nil
	case p.isInPlace():
		return u.blendBytes(p)
	}
	opcode, size := x86.PERMT2D, 4
	if p.lanes(size) == nil {
		opcode, size = x86.PERMT2W, 2
	}
	if lanes := p.lanes(size); lanes != nil {
		return func(x, y asm.Reg) asm.Inst { return u.inst(opcode, x, u.repeated(lanes.table(size)), y) }
	}
	return nil
}

func (u unit) ofOne(opcode asm.Opcode, imm int64) move {
	return func(x, _ asm.Reg) asm.Inst { return u.inst(opcode, x).WithImm(imm) }
}

func (u unit) ofTwo(opcode asm.Opcode, imm int64) move {
	return func(x, y asm.Reg) asm.Inst { return u.inst(opcode, x, y).WithImm(imm) }
}

// aligning is for the instructions that shift the two inputs as one number, whose upper part comes first.
func (u unit) aligning(opcode asm.Opcode, lanes int) move {
	return func(x, y asm.Reg) asm.Inst { return u.inst(opcode, y, x).WithImm(int64(lanes)) }
}

// permutation is direct for one input.
func (u unit) permutation(p picks) move {
	switch dwords, words := p.lanes(4).repeating(4), p.lanes(2).repeating(8); {
	case p.isInPlace():
		return u.ofOne(same, 0)
	case dwords != nil && u.lane.IsFloat() && u.asm.VEX:
		return u.ofTwo(x86.SHUFPS, dwords.fields(0, 2))
	case dwords != nil:
		return u.ofOne(x86.PSHUFD, dwords.fields(0, 2))
	case !words.staysWithin(4):
	case words[4:].isInPlace():
		return u.ofOne(x86.PSHUFLW, words[:4].fields(0, 2))
	case words[:4].isInPlace():
		return u.ofOne(x86.PSHUFHW, words[4:].fields(0, 2))
	}
	for size := 8; size > 0; size /= 2 {
		if opcode, ok := u.broadcast(size); ok && p.matches(func(i int) int { return i % size }) {
			return u.ofOne(opcode, 0)
		}
	}
	if m := u.mixWithinBlocks(p); m != nil {
		return m
	} else if p.staysWithin(blockSize) {
		return func(x, _ asm.Reg) asm.Inst { return u.pickOrClear(p, x) }
	} else if qwords := p.lanes(8).repeating(4); qwords != nil {
		return u.ofOne(x86.PERMQI, qwords.fields(0, 2))
	} else if m := u.mixAcrossBlocks(p); m != nil {
		return m
	}
	opcode, size := x86.PERMD, 4
	if p.lanes(size) == nil {
		opcode, size = x86.PERMW, 2
	}
	if lanes := p.lanes(size); lanes != nil && u.has(opcode) {
		return func(x, _ asm.Reg) asm.Inst { return u.inst(opcode, u.repeated(lanes.table(size)), x) }
	}
	return nil
}

// unpacks interleave the lower or the upper halves of each block. They are by the size of a lane, and for integers, then floats.
var unpacks = [...][2][2]asm.Opcode{
	1: {{x86.PUNPCKLBW, x86.PUNPCKLBW}, {x86.PUNPCKHBW, x86.PUNPCKHBW}},
	2: {{x86.PUNPCKLWD, x86.PUNPCKLWD}, {x86.PUNPCKHWD, x86.PUNPCKHWD}},
	4: {{x86.PUNPCKLDQ, x86.UNPCKLPS}, {x86.PUNPCKHDQ, x86.UNPCKHPS}},
	8: {{x86.PUNPCKLQDQ, x86.UNPCKLPD}, {x86.PUNPCKHQDQ, x86.UNPCKHPD}},
}

func (u unit) mixWithinBlocks(p picks) move {
	each := p.repeating(blockSize)
	for size := 8; size > 0 && each != nil; size /= 2 {
		lanes := each.lanes(size)
		for half, opcodes := range unpacks[size] {
			if !lanes.matches(func(i int) int { return half*len(lanes)/2 + i/2 + i%2*len(lanes) }) {
				continue
			} else if u.lane.IsFloat() {
				return u.ofTwo(opcodes[1], 0)
			}
			return u.ofTwo(opcodes[0], 0)
		}
	}
	if qwords := p.lanes(8); qwords.matches(func(i int) int { return i&^1 + qwords[i]&1 + i%2*len(qwords) }) {
		return u.ofTwo(x86.SHUFPD, qwords.fields(0, 1))
	}
	dwords := p.lanes(4).repeating(4)
	if dwords.matches(func(i int) int { return dwords[i]&3 + i/2*4 }) {
		return u.ofTwo(x86.SHUFPS, dwords.fields(0, 2))
	}
	if by, ok := each.rotation(); ok {
		return u.aligning(x86.PALIGNR, by)
	}
	for at, pick := range dwords {
		inserted := picks{0, 1, 2, 3}
		if inserted[at] = 4 + pick&3; u.kind == isel.V16 && dwords.matches(func(i int) int { return inserted[i] }) {
			return u.ofTwo(x86.MOVELANEPS, int64(pick&3<<6|at<<4))
		}
	}
	return nil
}

func (u unit) mixAcrossBlocks(p picks) move {
	switch blocks := p.lanes(blockSize); {
	case u.kind == isel.V16:
		return nil
	case p.lanes(len(p) / 2).matches(func(i int) int { return 2 * i }):
		return u.upperHalfFrom
	case u.Level < V4 && blocks != nil:
		return u.ofTwo(x86.PERM2F128, blocks.fields(0, 4))
	case u.Level < V4:
		return nil
	case blocks.matches(func(i int) int { return blocks[i]%len(blocks) + 2*i&len(blocks) }):
		return u.ofTwo(x86.SHUFF32X4, blocks.fields(0, len(blocks)/2))
	}
	if by, ok := p.lanes(4).rotation(); ok {
		return u.aligning(x86.ALIGND, by)
	}
	return nil
}

// blendBytes serves any shuffle that leaves each byte in its place.
func (u unit) blendBytes(p picks) move {
	sources := func(p picks) int64 { return p.fields(int(ints.Log2(int64(len(p)))), 1) }
	bytes := unit{u.target, u.kind, isel.I8}
	switch dwords, words := p.lanes(4), p.lanes(2).repeating(8); {
	case u.Level >= V4:
		mask := string(binary.LittleEndian.AppendUint64(nil, uint64(sources(p))))
		return func(x, y asm.Reg) asm.Inst { return bytes.choose(u.VectorConst(isel.Mask, mask), y, x) }
	case dwords != nil:
		return u.ofTwo(x86.BLENDPS, sources(dwords))
	case words != nil:
		return u.ofTwo(x86.PBLENDW, sources(words))
	}
	signs := p.mapped(func(_, pick int) int { return -(pick / len(p)) }).table(1)
	return func(x, y asm.Reg) asm.Inst { return bytes.choose(u.repeated(signs), y, x) }
}
