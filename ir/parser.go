package ir

import (
	"math"
	"strings"
)

// MaxNesting is how deep regions, types and attributes may nest in a text.
const MaxNesting = 1 << 15

// bytecodeMagic starts a file in MLIR's binary form.
const bytecodeMagic = "ML\xefR"

// CustomSyntax is an op whose text no [OpDef.Format] can describe.
type CustomSyntax interface {
	// Parse reads what follows the op's name. The op has empty regions and nothing else yet.
	Parse(p *Parser)
	// Print writes what follows the name of a valid op, starting with any space.
	Print(p *Printer)
}

// Parser reads MLIR's text. Dialects use its methods for custom syntax. A method that
// meets bad input does not return: it ends the parse, and [Parse] returns the error.
// The slices that methods return are valid until the op or type being read is finished.
type Parser struct {
	lexer
	registry       *Registry
	defaultDialect string
	depth          int

	values valueScope
	blocks blockScope
	aliasTable
	locationTable
	knownTypes map[string]Type // By their text.
	knownOps   map[string]*OpDef

	// Stacks for the ops that are being read.
	refs    []OperandRef
	types   []Type
	groups  []parsedGroup
	results []resultName

	recentOps     wordCache[*OpDef] // By their full names.
	recentNumbers wordCache[readNumber]
	scratch       []byte
	unregistered  map[string]*OpDef

	skipsBodies  bool
	leavesBodies bool // To an [Outline].
	skipped      []skippedBody
	skimmer      skimmer
	secondHalf   *half // Of the body in hand, if another parser is reading that.
}

// resultName is "%name" or "%name:count" in front of an op.
type resultName struct {
	token
	count int
}

// Parse reads a module in custom or generic form. Unless the text is exactly one
// module, its ops are put in a new one. The error is a [*Diagnostic]. Parse checks
// only syntax: call [Verify] before relying on the module.
func Parse(source *Source, registry *Registry) (module ModuleOp, err error) {
	defer Recover(&err, "parse")
	if err := source.CheckSize(); err != nil {
		return module, err
	}
	if strings.HasPrefix(source.Text, bytecodeMagic) {
		return module, Loc{}.Errorf("%s is MLIR bytecode, which ksc does not read; 'mlir-opt %[1]s -o text.mlir' turns it into text", source.Name)
	}
	if len(source.Text) >= parallelSize {
		p := newParser(source, registry)
		if p.skipsBodies = true; catch(func() { module = p.file() }) == nil {
			return module, nil
		}
	}
	err = catch(func() { module = newParser(source, registry).file() })
	return module, err
}

func newParser(source *Source, registry *Registry) *Parser {
	return &Parser{
		lexer:    lexer{source: source, text: source.Text, line: 1},
		registry: registry, defaultDialect: Builtin.Name,
		values:        valueScope{named: map[string]int32{}, forward: map[forwardKey]forwardValue{}},
		blocks:        blockScope{byName: map[blockKey]*namedBlock{}},
		aliasTable:    newAliasTable(),
		locationTable: locationTable{files: map[string]*Source{}},
		knownTypes:    map[string]Type{},
		knownOps:      map[string]*OpDef{},
	}
}

// catch returns the error with which read ends a parse, if it does.
func catch(read func()) (err error) {
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case syntaxError:
			err = failure.diagnostic
		default:
			panic(failure)
		}
	}()
	read()
	return nil
}

func (p *Parser) file() ModuleOp {
	module := NewModule(Loc{origin: &p.source.origin})
	for p.next(); p.token.kind != endToken; {
		switch {
		case p.token.kind == hashToken || p.token.kind == bangToken:
			p.readSkipped()
			p.aliasDefinition()
		case p.At("{-#"):
			p.metadata()
		default:
			p.op(module.Body())
		}
	}
	if !p.leavesBodies {
		p.readSkipped()
	}
	p.closeBlocks(0)
	p.checkForwardValues()
	p.resolveLocations()
	if only, ok := Is[ModuleOp](module.Body().first); ok && only.next == nil {
		module.BodyRegion().op = nil
		return only
	}
	return module
}

// Loc returns the location of the next token.
func (p *Parser) Loc() Loc { return p.locOf(p.token) }

// Failf ends the parse with an error.
func (p *Parser) Failf(loc Loc, format string, args ...any) { fail(loc.Errorf(format, args...)) }

// Expected ends the parse, saying what should have come next.
func (p *Parser) Expected(what string) {
	loc := p.Loc()
	if p.line > p.lastLine && p.lastEnd > 0 { // What is missing belongs on the earlier line.
		loc = p.source.At(p.lastLine, p.lastEnd-p.lastLineStart+1)
	}
	p.Failf(loc, "expected %s", what)
}

// At reports whether the next token is the given keyword or punctuation.
func (p *Parser) At(text string) bool {
	next := p.token.text
	return len(next) == len(text) && next[0] == text[0] && (len(text) == 1 || next == text)
}

// Accept reads the given keyword or punctuation if it is next.
func (p *Parser) Accept(text string) bool {
	if !p.At(text) {
		return false
	}
	p.next()
	return true
}

// Expect reads the given keyword or punctuation.
func (p *Parser) Expect(text string) {
	if !p.At(text) {
		p.Expected("'" + text + "'")
	}
	p.next()
}

func (p *Parser) expectKind(kind tokenKind, what string) token {
	t := p.token
	if t.kind != kind {
		p.Expected(what)
	}
	p.next()
	return t
}

// AtKeyword reports whether a bare word is next.
func (p *Parser) AtKeyword() bool { return p.token.kind == wordToken }

// AtInteger reports whether an integer or its sign is next.
func (p *Parser) AtInteger() bool { return p.token.kind == integerToken || p.At("-") }

// Keyword reads a bare word.
func (p *Parser) Keyword() string { return p.expectKind(wordToken, "a keyword").text }

// List reads brackets around any number of items with commas between them.
func (p *Parser) List(opening, closing string, item func()) {
	p.Expect(opening)
	for more := !p.At(closing); more; more = p.Accept(",") {
		item()
	}
	if !p.Accept(closing) {
		p.Expected("',' or '" + closing + "'")
	}
}

// Nested calls read one level deeper. Syntax that recurs other than through
// the parser's own methods uses it to stay within [MaxNesting].
func (p *Parser) Nested(read func()) {
	if p.depth++; p.depth > MaxNesting {
		p.Failf(p.Loc(), "nesting is deeper than %d levels", MaxNesting)
	}
	read()
	p.depth--
}

// op reads one op and appends it to a block.
func (p *Parser) op(block *Block) {
	refs, types, groups, results := len(p.refs), len(p.types), len(p.groups), len(p.results)
	names := p.resultNames()
	isGeneric := p.token.kind == stringToken
	b := Builder{Loc: p.Loc(), block: block}
	op := b.Create(p.OpName(), nil)
	if isGeneric {
		p.genericOp(op)
	} else {
		p.customOp(op)
	}
	if p.At("loc") {
		p.place(&op.loc, p.trailingLocation())
	}
	p.nameResults(op, names)
	p.refs, p.types, p.groups, p.results = p.refs[:refs], p.types[:types], p.groups[:groups], p.results[:results]
}

func (p *Parser) resultNames() []resultName {
	if p.token.kind != valueToken {
		return nil
	}
	first := len(p.results)
	for more := true; more; more = !p.At("=") && p.Accept(",") {
		p.results = append(p.results, resultName{p.token, 1})
		if p.expectKind(valueToken, "a value name"); p.At(":") {
			p.next()
			p.results[len(p.results)-1].count = p.integerIn(1, math.MaxInt32, "the number of results")
		}
	}
	p.Expect("=")
	return p.results[first:]
}

func (p *Parser) nameResults(op *Op, names []resultName) {
	results, named := op.Results(), 0
	for _, name := range names {
		named += name.count
	}
	if named > 0 && named != len(results) {
		p.Failf(p.locOf(names[0].token), "operation defines %d results but was provided %d to bind", len(results), named)
	}
	for _, name := range names {
		p.define(name.token, results[:name.count])
		results = results[name.count:]
	}
}

// OpName reads the name of an op.
func (p *Parser) OpName() *OpDef {
	if p.token.kind != wordToken {
		return p.findOp()
	}
	cached := p.recentOps.entry(p.token.text)
	if cached.word == p.token.text {
		p.next()
		return cached.value
	}
	def := p.findOp()
	cached.word, cached.value = def.fullName, def
	return def
}

func (p *Parser) findOp() *OpDef {
	name := p.token.text
	if p.token.kind == stringToken {
		name = unquote(name)
	} else if p.token.kind != wordToken {
		p.Failf(p.Loc(), "expected an operation")
	}
	var def *OpDef
	if p.token.kind != wordToken || strings.Contains(name, ".") {
		def = p.opNamed(name)
	} else {
		p.scratch = append(append(append(p.scratch[:0], p.defaultDialect...), '.'), name...)
		if def = p.knownOps[string(p.scratch)]; def == nil {
			def = p.opNamed(string(p.scratch))
		}
	}
	if dialect, _, _ := strings.Cut(name, "."); def == nil && p.token.kind == stringToken && name != "" &&
		p.registry.allowsUnregistered && p.registry.dialects[dialect] == nil {
		def = p.unregisteredDef(name)
	}
	if def == nil {
		fail(p.registry.unknownOp(p.Loc(), name))
	}
	p.next()
	return def
}

func (p *Parser) opNamed(fullName string) *OpDef {
	def := p.knownOps[fullName]
	if def == nil {
		def = p.registry.op(fullName)
		p.knownOps[fullName] = def
	}
	return def
}

func (p *Parser) customOp(op *Op) {
	outer := p.defaultDialect
	p.defaultDialect = op.def.DefaultDialect
	switch syntax := op.def.syntax(); {
	case syntax.err != nil:
		p.Failf(op.loc, "%v", syntax.err)
	case syntax.isCustom:
		op.Typed().(CustomSyntax).Parse(p)
	case op.def.Format != "":
		p.formatted(op, syntax)
	default:
		fail(op.Errorf("has no custom form; write it in generic form"))
	}
	p.defaultDialect = outer
}

// atSuccessor reports whether a block's name is next.
func (p *Parser) atSuccessor() bool { return p.token.kind == blockToken }

// Successor reads "^block" or "^block(values : types)" and adds that edge to op.
func (p *Parser) Successor(op *Op) {
	op.AddSuccessor(p.blockUse(op.block.region))
	if !p.Accept("(") {
		return
	}
	loc, refs := p.Loc(), p.Operands()
	if len(refs) > 0 {
		p.Expect(":")
		types := p.Types()
		p.checkTypeCount(loc, refs, types)
		for i, ref := range refs {
			op.extra.edges[len(op.extra.edges)-1].AddArgs(p.Resolve(ref, types[i]))
		}
	}
	p.Expect(")")
}

// Argument is an argument of an entry block that an op's own syntax declares.
type Argument struct {
	Name OperandRef
	Type Type

	written writtenLocation
}

// Argument reads "%name: type" and any location.
func (p *Parser) Argument() Argument {
	name := p.Operand()
	p.Expect(":")
	return Argument{Name: name, Type: p.Type(), written: p.trailingLocation()}
}

// Region reads braces and the blocks between them into an empty region. If args are
// given, they are those of the entry block, which then has no label.
func (p *Parser) Region(r *Region, args ...Argument) {
	p.Nested(func() {
		p.Expect("{")
		values, blocks := p.values.open(r.op.Has(Isolated)), len(p.blocks.open)
		if p.token.kind == blockToken && len(args) > 0 {
			p.Failf(p.Loc(), "invalid block name in region with named arguments")
		}
		if len(args) > 0 || p.token.kind != blockToken && !p.At("}") {
			entry := r.AddBlock()
			for _, arg := range args {
				p.addArgument(entry, arg)
			}
			p.ops(entry)
		}
		for p.token.kind == blockToken {
			p.ops(p.blockHeader(r))
		}
		p.Expect("}")
		p.closeBlocks(blocks)
		p.values.close(values)
	})
}

func (p *Parser) ops(block *Block) {
	for p.token.kind != blockToken && p.token.kind != endToken && !p.At("}") {
		if h := p.secondHalf; h != nil && p.start() >= h.start && p.join(block) {
			return
		}
		p.op(block)
	}
}

func (p *Parser) blockHeader(r *Region) *Block {
	block := p.blockDefinition(r)
	if p.At("(") {
		p.List("(", ")", func() { p.addArgument(block, p.Argument()) })
	}
	p.Expect(":")
	return block
}

func (p *Parser) addArgument(block *Block, arg Argument) {
	if arg.Name.index != 0 {
		p.Failf(p.locOf(arg.Name.name()), "result number not allowed in argument list")
	}
	v := block.AddArg(arg.Type)
	p.define(arg.Name.name(), block.args[v.index:v.index+1])
	p.place(v.placeAt(p.locOf(arg.Name.name())), arg.written)
}

// Body is [Parser.Region] for a region that always has a block, and in which the text
// may leave out the op that [OpDef.Terminator] names.
func (p *Parser) Body(r *Region, args ...Argument) {
	p.Region(r, args...)
	r.fill()
}
