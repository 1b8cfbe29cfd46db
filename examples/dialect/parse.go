package regex

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ksc/ksc/dialects/arith"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/ir"
)

// Parse returns a module whose function "match" says whether a text holds a match of an expression.
//
// An expression is about bytes, not runes. It may use . [a-z] [^a-z] ( ) | * + ? {m} {m,} {m,n}, and a backslash
// before punctuation. An alternative outside all parentheses may start with ^ and end with $.
func Parse(expression string) (ir.ModuleOp, error) {
	source := ir.NewSource("pattern", expression)
	module := ir.NewModule(source.At(1, 1))
	p := parser{b: ir.NewBuilder(module.Body()), source: source, rest: expression}
	fn.Define(p.at(module.Loc()), "match", []ir.Type{TextType}, []ir.Type{ir.I1}, func(args []*ir.Value) []*ir.Value {
		return []*ir.Value{p.searches(args[0])}
	})
	if p.rest != "" {
		p.fail(p.loc(), "unexpected "+strconv.Quote(p.rest[:1]))
	}
	return module, p.err
}

// parser builds ops as it reads. After an error it sees no more text.
type parser struct {
	b      *ir.Builder
	source *ir.Source
	rest   string
	depth  int
	err    error
}

const maxDepth = 1000

func (p *parser) loc() ir.Loc { return p.source.At(1, len(p.source.Text)-len(p.rest)+1) }

// at returns the builder, set to a location.
func (p *parser) at(loc ir.Loc) *ir.Builder {
	p.b.Loc = loc
	return p.b
}

func (p *parser) fail(loc ir.Loc, message string) {
	if p.rest = ""; p.err == nil {
		p.err = loc.Errorf("%s", message)
	}
}

// atAny reports whether one of some bytes is next.
func (p *parser) atAny(bytes string) bool {
	return p.rest != "" && strings.IndexByte(bytes, p.rest[0]) >= 0
}

func (p *parser) accept(text string) (ok bool) {
	p.rest, ok = strings.CutPrefix(p.rest, text)
	return ok
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.fail(p.loc(), "expected "+strconv.Quote(text))
	}
}

// searches reads the whole expression. Alternatives with the same anchors share a search.
func (p *parser) searches(text *ir.Value) *ir.Value {
	type search struct {
		atStart, atEnd bool
		pattern        *ir.Value
	}
	var searches []search
	for more := true; more; more = p.accept("|") {
		loc, s := p.loc(), search{atStart: p.accept("^"), pattern: p.sequence(), atEnd: p.accept("$")}
		if i := slices.IndexFunc(searches, func(t search) bool { return t.atStart == s.atStart && t.atEnd == s.atEnd }); i >= 0 {
			searches[i].pattern = Either(p.at(loc), searches[i].pattern, s.pattern)
		} else {
			searches = append(searches, s)
		}
	}
	found := arith.IntConstant(p.b, ir.I1, 0)
	for _, s := range searches {
		op := SearchOp{Search(p.at(s.pattern.Loc()), s.pattern, text).Op()}
		op.SetAtStart(s.atStart)
		op.SetAtEnd(s.atEnd)
		found = arith.OrI(p.b, found, op.Result())
	}
	return found
}

func (p *parser) alternatives() *ir.Value {
	v := p.sequence()
	for loc := p.loc(); p.accept("|"); loc = p.loc() {
		other := p.sequence()
		v = Either(p.at(loc), v, other)
	}
	return v
}

// sequence nests to the right, so that the first item is the head of the outermost op.
func (p *parser) sequence() *ir.Value {
	var items []*ir.Value
	for p.rest != "" && !p.atAny("|)$") {
		items = append(items, p.repeat(p.atom()))
	}
	v := Empty(p.at(p.loc()))
	for _, item := range slices.Backward(items) {
		v = Concat(p.at(item.Loc()), item, v)
	}
	return v
}

func (p *parser) repeat(body *ir.Value) *ir.Value {
	switch b := p.at(p.loc()); {
	case p.accept("*"):
		return Repeat(b, 0, Unbounded, body)
	case p.accept("+"):
		return Repeat(b, 1, Unbounded, body)
	case p.accept("?"):
		return Repeat(b, 0, 1, body)
	case p.accept("{"):
		least := p.count()
		most := least
		if p.accept(",}") {
			return Repeat(b, least, Unbounded, body)
		}
		if p.accept(",") {
			most = p.count()
		}
		p.expect("}")
		return Repeat(b, least, most, body)
	}
	return body
}

func (p *parser) count() int64 {
	rest := strings.TrimLeft(p.rest, "0123456789")
	n, err := strconv.ParseInt(p.rest[:len(p.rest)-len(rest)], 10, 64)
	if err != nil {
		p.fail(p.loc(), "expected a count")
		return 0
	}
	p.rest = rest
	return n
}

func (p *parser) atom() *ir.Value {
	switch b := p.at(p.loc()); {
	case p.accept("("):
		if p.depth++; p.depth > maxDepth {
			p.fail(b.Loc, "the parentheses nest too deeply")
		}
		v := p.alternatives()
		p.expect(")")
		p.depth--
		return v
	case p.accept("."):
		return Byte(b, Range('\n', '\n').Complement())
	case p.accept("[^"):
		return Byte(b, p.class().Complement())
	case p.accept("["):
		return Byte(b, p.class())
	default:
		c := p.literal("*+?{^")
		return Byte(b, Range(c, c))
	}
}

func (p *parser) class() (set ByteSet) {
	for more := true; more; more = p.rest != "" && p.rest[0] != ']' {
		loc, low := p.loc(), p.literal("[]")
		high := low
		if !strings.HasPrefix(p.rest, "-]") && p.accept("-") {
			high = p.literal("[]")
		}
		if high < low {
			p.fail(loc, "the range runs backwards")
		}
		set = set.Union(Range(low, high))
	}
	p.expect("]")
	return set
}

// literal reads a byte, which needs a backslash if it is special.
func (p *parser) literal(special string) (c byte) {
	loc, isEscaped := p.loc(), p.accept(`\`)
	switch {
	case p.rest == "":
		p.fail(loc, "the pattern ends too soon")
	case isEscaped && !p.atAny(`\.+*?()|[]{}^$-`):
		p.fail(loc, "unknown escape")
	case !isEscaped && p.atAny(special):
		p.fail(loc, "unexpected "+strconv.Quote(p.rest[:1]))
	default:
		c, p.rest = p.rest[0], p.rest[1:]
	}
	return c
}
