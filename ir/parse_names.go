package ir

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
)

// OperandRef is a value's name as the text has it, before its type is known.
type OperandRef struct {
	// The parts of its token, as a struct of more than four fields is not kept in registers.
	text         string
	line, column int32
	index        int // As in %name#index.
}

func refTo(name token) OperandRef {
	return OperandRef{text: name.text, line: name.line, column: name.column}
}

func (r OperandRef) name() token { return token{r.text, r.line, r.column, valueToken} }

// valueScope maps names to values. A name keeps its slot for the whole parse, so
// that leaving a region costs only as much as the region defined.
type valueScope struct {
	numbered []int32 // The slot of %n, plus one.
	named    map[string]int32
	recent   wordCache[int32] // Of named.
	slots    []binding
	defined  []int32         // The slots that the open regions have bound.
	hidden   []hiddenBinding // What they held before, if anything.
	forward  map[forwardKey]forwardValue
	// A binding is visible only within the isolated op that made it.
	isolation, isolations int32
}

// A binding is an argument, or a run of results.
type binding struct {
	first        *Value
	count        int32
	isolation    int32
	line, column int32
	// These are about the name, and outlast the binding.
	wasDefined, wasAwaited bool
}

func (b *binding) value(index int) *Value {
	if index == 0 {
		return b.first
	}
	return b.first.op.Results()[b.first.Index()+index]
}

type hiddenBinding struct {
	slot int32
	binding
}

type forwardKey struct {
	slot, isolation int32
	index           int
}

// forwardValue stands for a value that is used before the text defines it.
type forwardValue struct {
	placeholder *Value
	firstUse    token
}

type scopeMark struct {
	defined, hidden int
	isolation       int32
}

// expect makes room for about so many names.
func (s *valueScope) expect(names int) {
	names += names / 8
	s.slots, s.defined = slices.Grow(s.slots, max(0, names-len(s.slots))), slices.Grow(s.defined, names)
}

func (s *valueScope) open(isolated bool) scopeMark {
	mark := scopeMark{len(s.defined), len(s.hidden), s.isolation}
	if isolated {
		s.isolations++
		s.isolation = s.isolations
	}
	return mark
}

func (s *valueScope) close(mark scopeMark) {
	for _, slot := range s.defined[mark.defined:] {
		s.slots[slot].first = nil
	}
	for _, h := range s.hidden[mark.hidden:] {
		h.wasAwaited = s.slots[h.slot].wasAwaited
		s.slots[h.slot] = h.binding
	}
	s.defined, s.hidden, s.isolation = s.defined[:mark.defined], s.hidden[:mark.hidden], mark.isolation
}

// slot returns the place in slots for a name. Numbers, the usual names, avoid the map.
func (s *valueScope) slot(name string) int32 {
	const longestNumber = len("%999999")
	if len(name) <= longestNumber && byteClasses[name[1]]&digit != 0 && (name[1] != '0' || len(name) == 2) {
		number := 0
		for i := 1; i < len(name); i++ {
			number = number*10 + int(name[i]-'0')
		}
		return s.numberedSlot(number)
	}
	cached := s.recent.entry(name)
	if cached.word != name {
		slot, ok := s.named[name]
		if !ok {
			slot = s.newSlot()
			s.named[name] = slot
		}
		cached.word, cached.value = name, slot
	}
	return cached.value
}

func (s *valueScope) numberedSlot(number int) int32 {
	if number >= len(s.numbered) {
		extend(&s.numbered, max(2*number, 64))
	}
	if s.numbered[number] == 0 {
		s.numbered[number] = s.newSlot() + 1
	}
	return s.numbered[number] - 1
}

func (s *valueScope) newSlot() int32 {
	Push(&s.slots, binding{})
	return int32(len(s.slots) - 1)
}

func (s *valueScope) isVisible(b *binding) bool { return b.first != nil && b.isolation == s.isolation }

func (p *Parser) definedAt(b *binding) Loc { return p.source.At(int(b.line), int(b.column)) }

func (p *Parser) define(name token, values []*Value) {
	s := &p.values
	slot := s.slot(name.text)
	b := &s.slots[slot]
	if s.isVisible(b) {
		fail(p.locOf(name).Errorf("redefinition of SSA value '%s'", name.text).Notef(p.definedAt(b), "previously defined here"))
	}
	if b.first != nil {
		s.hidden = append(s.hidden, hiddenBinding{slot, *b})
	}
	s.defined = append(s.defined, slot)
	b.first, b.count, b.isolation, b.line, b.column = values[0], int32(len(values)), s.isolation, name.line, name.column
	if b.wasDefined = true; !b.wasAwaited || len(s.forward) == 0 {
		return
	}
	for i, v := range values {
		key := forwardKey{slot, s.isolation, i}
		if f, ok := s.forward[key]; ok {
			if f.placeholder.typ != v.typ {
				fail(p.locOf(name).Errorf("definition of SSA value '%s#%d' has type '%s'", name.text, i, v.typ).
					Notef(p.locOf(f.firstUse), "previously used here with type '%s'", f.placeholder.typ))
			}
			f.placeholder.ReplaceUses(v)
			delete(s.forward, key)
		}
	}
}

// AtOperand reports whether a value's name is next.
func (p *Parser) AtOperand() bool { return p.token.kind == valueToken }

// Operand reads a value's name.
func (p *Parser) Operand() OperandRef {
	if p.token.kind != valueToken {
		p.Expected("SSA operand")
	}
	ref := refTo(p.token)
	p.next()
	if p.token.kind == hashToken && p.has(p.start()+1, digit) {
		index, err := strconv.Atoi(p.token.text[1:])
		if err != nil {
			p.Failf(p.Loc(), "invalid SSA value result number")
		}
		ref.index = index
		p.next()
	}
	return ref
}

// Operands reads any number of values' names, with commas between them.
func (p *Parser) Operands() []OperandRef {
	first := len(p.refs)
	for more := p.AtOperand(); more; more = p.Accept(",") {
		p.refs = append(p.refs, p.Operand())
	}
	return slices.Clip(p.refs[first:])
}

// Resolve returns the value that a name stands for, which must have type t. The text
// may define it later, so make it an operand before reading a region.
func (p *Parser) Resolve(ref OperandRef, t Type) *Value {
	s := &p.values
	slot := s.slot(ref.text)
	if b := &s.slots[slot]; s.isVisible(b) && ref.index < int(b.count) {
		if v := b.value(ref.index); equalTypes(v.typ, t) {
			return v
		}
	}
	return p.resolveUnusual(ref, t, slot)
}

// resolveUnusual is [Parser.Resolve] for a value that is defined later, or is used wrongly.
func (p *Parser) resolveUnusual(ref OperandRef, t Type, slot int32) *Value {
	s := &p.values
	var v *Value
	var prior Loc
	if b := &s.slots[slot]; s.isVisible(b) {
		if ref.index >= int(b.count) {
			p.Failf(p.locOf(ref.name()), "reference to invalid result number")
		}
		v, prior = b.value(ref.index), p.definedAt(b)
	} else {
		key := forwardKey{slot, s.isolation, ref.index}
		f, ok := s.forward[key]
		if !ok {
			f = forwardValue{&Value{typ: t}, ref.name()}
			s.forward[key], b.wasAwaited = f, true
		}
		v, prior = f.placeholder, p.locOf(f.firstUse)
	}
	if v.typ != t {
		fail(p.locOf(ref.name()).Errorf("use of value '%s' expects different type than prior uses: '%s' vs '%s'", ref.text, t, v.typ).
			Notef(prior, "prior use here"))
	}
	return v
}

// AddOperands appends the named values, which must have the given types, to op's operands.
func (p *Parser) AddOperands(op *Op, refs []OperandRef, types []Type) {
	p.checkTypeCount(op.loc, refs, types)
	for i, ref := range refs {
		op.AddOperands(p.Resolve(ref, types[i]))
	}
}

func (p *Parser) checkTypeCount(loc Loc, refs []OperandRef, types []Type) {
	if len(refs) != len(types) {
		p.Failf(loc, "number of operands and types do not match: got %d operands and %d types", len(refs), len(types))
	}
}

func (p *Parser) checkForwardValues() {
	if len(p.values.forward) == 0 {
		return
	}
	first := slices.MinFunc(slices.Collect(maps.Values(p.values.forward)), func(a, b forwardValue) int {
		return cmp.Or(cmp.Compare(a.firstUse.line, b.firstUse.line), cmp.Compare(a.firstUse.column, b.firstUse.column))
	})
	p.Failf(p.locOf(first.firstUse), "use of undeclared SSA value name '%s'", first.firstUse.text)
}

// blockScope maps names to the blocks of the regions that are being read.
type blockScope struct {
	byName map[blockKey]*namedBlock
	open   []*namedBlock
	memory slab[namedBlock]
}

type blockKey struct {
	region *Region
	name   string
}

type namedBlock struct {
	block     *Block
	firstUse  token
	isDefined bool
}

// namedBlock reads a block's name, and makes the block if the name is new.
func (p *Parser) namedBlock(r *Region) *namedBlock {
	name, s := p.expectKind(blockToken, "a block name"), &p.blocks
	named := s.byName[blockKey{r, name.text}]
	if named == nil {
		named = &s.memory.take(1)[0]
		named.block, named.firstUse = r.AddBlock(), name
		s.byName[blockKey{r, name.text}], s.open = named, append(s.open, named)
	}
	return named
}

func (p *Parser) blockUse(r *Region) *Block { return p.namedBlock(r).block }

func (p *Parser) blockDefinition(r *Region) *Block {
	name := p.token
	named := p.namedBlock(r)
	if named.isDefined {
		p.Failf(p.locOf(name), "redefinition of block '%s'", name.text)
	}
	named.isDefined = true
	named.block.MoveToEnd(r)
	return named.block
}

// closeBlocks forgets the names of all but the first few blocks.
func (p *Parser) closeBlocks(keep int) {
	s := &p.blocks
	for _, named := range s.open[keep:] {
		if !named.isDefined {
			p.Failf(p.locOf(named.firstUse), "reference to an undefined block '%s'", named.firstUse.text)
		}
		delete(s.byName, blockKey{named.block.region, named.firstUse.text})
	}
	if s.open = s.open[:keep]; keep == 0 {
		s.memory.reset()
	}
}
