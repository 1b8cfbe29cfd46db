package ir

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// A large text is read in two steps. The first passes over the bodies of functions by
// matching braces, and the second reads those on all cores. If anything goes wrong the text
// is read again in order, so the result and the error are always those of reading in order.

// parallelSize is the length of text from which that pays.
const parallelSize = 64 << 10

// shortLine is a length that the line of an op mostly has at least.
const shortLine = 16

// skippedBody is a function's body that is still to be read.
type skippedBody struct {
	region  *Region
	args    []Argument
	lexer   lexer // At the opening brace.
	end     int   // Of the closing one.
	lines   int
	depth   int
	symbols []string
}

// functionBody reads the body of a function, now or later.
func (p *Parser) functionBody(r *Region, args []Argument) {
	if !p.skipsBodies || !r.op.Has(Isolated) {
		p.readBody(r, args)
		return
	}
	first := len(p.skimmer.symbols)
	body := skippedBody{region: r, args: args, lexer: p.lexer, end: p.skimmer.closingBrace(&p.lexer), depth: p.depth}
	body.symbols = slices.Clip(p.skimmer.symbols[first:])
	text := p.text[p.end:body.end]
	if body.lines = strings.Count(text, "\n"); body.lines > 0 {
		p.line, p.lineStart = p.line+body.lines, p.end+strings.LastIndexByte(text, '\n')+1
	}
	Push(&p.skipped, body)
	p.resumeAt(body.end)
}

func (p *Parser) readBody(r *Region, args []Argument) {
	loc := p.Loc()
	if p.Region(r, args...); r.first == nil {
		p.Failf(loc, "expected non-empty function body")
	}
}

// readSkipped reads the bodies that were passed over. It comes before any further alias, which they must not see.
func (p *Parser) readSkipped() {
	if len(p.skipped) == 0 {
		return
	}
	if p.leavesBodies {
		p.Failf(p.Loc(), "the functions must be read before this")
	}
	var failed atomic.Bool
	var mu sync.Mutex
	var workers []*Parser
	inParallel(len(p.skipped), func() func(int) {
		w := p.helper()
		mu.Lock()
		workers = append(workers, w)
		mu.Unlock()
		return func(i int) {
			if !failed.Load() && !w.readAlone(&p.skipped[i]) {
				failed.Store(true)
			}
		}
	})
	if failed.Load() {
		p.Failf(p.Loc(), "the functions must be read in order")
	}
	for _, w := range workers {
		p.deferred = append(p.deferred, w.deferred...)
		p.grow(p.Loc(), w.growth)
	}
	p.skipped = p.skipped[:0]
}

// helper returns a parser for some of the bodies that p has passed over.
func (p *Parser) helper() *Parser {
	w := newParser(p.source, p.registry)
	w.aliases = p.aliases
	return w
}

// readAlone reports whether a body could be read with no knowledge of the others.
func (p *Parser) readAlone(body *skippedBody) bool {
	p.lexer, p.depth, p.defaultDialect = body.lexer, body.depth, body.region.op.def.DefaultDialect
	const mostOps = 1 << 12 // The text has yet to prove valid.
	ops := min(body.lines, (body.end-p.end)/shortLine)
	body.region.Arena().ops.reserve(min(ops, mostOps))
	if p.secondHalf = p.startSecondHalf(body); p.secondHalf != nil {
		defer p.secondHalf.done.Wait()
		ops /= 2
	}
	p.values.expect(ops)
	err := catch(func() {
		p.readBody(body.region, body.args)
		p.checkForwardValues()
	})
	p.secondHalf = nil
	return err == nil && p.lastEnd == body.end && p.sharesNothing()
}

// sharesNothing reports whether p has read nothing that another parser would have to know of.
func (p *Parser) sharesNothing() bool {
	return len(p.distinct)+len(p.resources)+len(p.files)+len(p.origins)+p.wideBits == 0
}
