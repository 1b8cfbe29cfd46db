package ir

import (
	"runtime"
	"strings"
	"sync"
)

// The second half of a huge body is read on another core, from a line that seems to start an op of the entry block.
// It takes what it does not define for values that are defined later. If the first parser does arrive at that line,
// and the halves fit, it joins them into just the IR that it would have made. If not, it reads on by itself.

// halvedSize is the length of a body from which that pays.
const halvedSize = 128 << 10

// half is the ops from some offset to the end of a body.
type half struct {
	start int
	of    *Region // The body.
	done  sync.WaitGroup

	// Once it is done.
	parser *Parser
	region Region
	isRead bool
}

// startSecondHalf returns nil if it does not.
func (p *Parser) startSecondHalf(body *skippedBody) *half {
	text := p.text[p.end:body.end]
	if len(text) < halvedSize || runtime.GOMAXPROCS(0) == 1 {
		return nil
	}
	_, firstLine, _ := strings.Cut(text, "\n")
	margin := "\n" + firstLine[:len(firstLine)-len(strings.TrimLeft(firstLine, " \t"))]
	middle := len(text) / 2
	distance := strings.Index(text[middle:], margin+"%")
	if distance < 0 {
		return nil
	}
	lineStart := p.end + middle + distance + 1
	h := &half{start: lineStart + len(margin) - 1, of: body.region, parser: p.helper()}
	h.region.op = body.region.op
	h.done.Go(func() {
		defer func() { _ = recover() }() // The first parser will meet the same fault.
		q := h.parser
		q.line, q.lineStart = body.lexer.line+strings.Count(text[:middle+distance+1], "\n"), lineStart
		q.depth, q.defaultDialect = body.depth+1, h.region.op.def.DefaultDialect
		q.values.expect(min(body.lines, len(text)/shortLine) / 2)
		q.resumeAt(h.start)
		q.ops(h.region.AddBlock())
		h.isRead = q.end == body.end && h.region.HasOneBlock() && len(q.blocks.open) == 0 && q.sharesNothing()
	})
	return h
}

// join is for when the parser has come to the second half or passed it. It reports whether that now ends the block.
func (p *Parser) join(block *Block) bool {
	h := p.secondHalf
	if p.secondHalf = nil; p.start() != h.start || block.region != h.of || !h.of.HasOneBlock() || len(p.values.forward) > 0 {
		return false
	}
	h.done.Wait()
	q := h.parser
	if !h.isRead || !p.values.fits(&q.values) {
		return false
	}
	for key, f := range q.values.forward {
		p.values.lookUp(f.firstUse.text).value(key.index).takeLaterUses(f.placeholder)
	}
	block.takeOps(&h.region)
	p.lexer, p.deferred = q.lexer, append(p.deferred, q.deferred...)
	p.grow(p.Loc(), q.growth)
	return true
}

// lookUp returns what a name stands for at this point, or nil.
func (s *valueScope) lookUp(name string) *binding {
	slot := s.slot(name)
	if b := &s.slots[slot]; s.isVisible(b) {
		return b
	}
	return nil
}

// fits reports whether s has all the values that a later scope lacks, and none of the names that it defines.
func (s *valueScope) fits(later *valueScope) bool {
	for key, f := range later.forward {
		b := s.lookUp(f.firstUse.text)
		if key.isolation != later.isolation || b == nil || key.index >= int(b.count) || b.value(key.index).typ != f.placeholder.typ {
			return false
		}
	}
	clashes := func(own, other int32) bool { return s.isVisible(&s.slots[own]) && later.slots[other].wasDefined }
	for number := range min(len(s.numbered), len(later.numbered)) {
		if own, other := s.numbered[number], later.numbered[number]; own != 0 && other != 0 && clashes(own-1, other-1) {
			return false
		}
	}
	for name, other := range later.named {
		if own, ok := s.named[name]; ok && clashes(own, other) {
			return false
		}
	}
	return true
}

// takeLaterUses is other.ReplaceUses(v), leaving the list of uses as if they had been of v from the first.
func (v *Value) takeLaterUses(other *Value) {
	last := other.uses
	if last == nil {
		return
	}
	for last.value = v; last.next != nil; last.value = v {
		last = last.next
	}
	if last.next = v.uses; last.next != nil {
		last.next.prev = &last.next
	}
	v.uses, other.uses.prev = other.uses, &v.uses
}

// takeOps appends the ops of a region of one block that has an arena of its own, and numbers them on from its own.
func (b *Block) takeOps(from *Region) {
	arena, entry := b.region.arena, from.first
	values, blocks := arena.numValues, arena.numBlocks-1 // The entry's id is not needed.
	from.Walk(func(op *Op) {
		if op.inlineResult.id += values; op.block == entry {
			op.block = b
		}
		if op.extra == nil {
			return
		}
		for _, result := range op.extra.results {
			if result != &op.inlineResult {
				result.id += values
			}
		}
		if op.Has(Isolated) {
			return
		}
		for _, r := range op.extra.regions {
			r.arena = arena
			for inner := r.first; inner != nil; inner = inner.next {
				inner.id += blocks
				for _, arg := range inner.args {
					arg.id += values
				}
			}
		}
	})
	arena.numValues, arena.numBlocks = values+from.arena.numValues, blocks+from.arena.numBlocks
	arena.include(&from.arena.summary)
	if entry.first.prev = b.last; b.last != nil {
		b.last.next = entry.first
	} else {
		b.first = entry.first
	}
	b.last = entry.last
}
