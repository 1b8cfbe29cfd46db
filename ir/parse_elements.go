package ir

import (
	"encoding/hex"
	"slices"
	"strings"

	"github.com/ksc/ksc/ir/ints"
)

// elementsLiteral is nested lists of elements, whose type the text gives only afterwards.
// It is scanned for its shape and then read again, so that no element is held as text.
type elementsLiteral struct {
	start lexer
	shape []int64 // Empty for one element with no brackets.
	count int
}

func (p *Parser) elementsLiteral() elementsLiteral {
	l := elementsLiteral{start: p.lexer}
	rank := -1
	var scan func(level int)
	scan = func(level int) {
		isList := p.At("[")
		if !isList && rank < 0 {
			rank = level
		}
		if rank >= 0 && isList != (level < rank) {
			p.Failf(p.Loc(), "tensor literal is invalid; ranks are not consistent between elements")
		}
		if !isList {
			l.count++
			p.skipElement()
			return
		}
		if level == len(l.shape) {
			l.shape = append(l.shape, Dynamic)
		}
		var size int64
		p.Nested(func() { p.List("[", "]", func() { size++; scan(level + 1) }) })
		if l.shape[level] != Dynamic && l.shape[level] != size {
			p.Failf(p.Loc(), "tensor literal is invalid; sizes are not consistent between elements")
		}
		if l.shape[level] = size; rank < 0 {
			rank = level + 1
		}
	}
	scan(0)
	return l
}

func (p *Parser) skipElement() {
	switch {
	case p.token.kind == stringToken:
		p.next()
	case p.Accept("("):
		p.numberOrBool()
		p.Expect(",")
		p.numberOrBool()
		p.Expect(")")
	default:
		p.numberOrBool()
	}
}

// reread calls read at each element of a literal.
func (p *Parser) reread(l elementsLiteral, read func()) {
	if l.count == 0 {
		return
	}
	resume := p.lexer
	p.lexer = l.start
	for range l.count {
		for p.At("[") || p.At("]") || p.At(",") {
			p.next()
		}
		read()
	}
	p.lexer = resume
}

// elementsType reads ": type" unless the type is known.
func (p *Parser) elementsType(loc Loc, t Type) Shaped {
	if t == nil {
		p.Expect(":")
		t = p.Type()
	}
	shaped, ok := t.(Shaped)
	if !ok {
		p.Failf(loc, "elements literal must be a shaped type")
	}
	if !HasStaticShape(shaped) {
		p.Failf(loc, "elements literal type must have static shape")
	}
	if _, ok := ElementCount(shaped); !ok {
		p.Failf(loc, "elements literal type has too many elements: the limit is 2^63 - 1")
	}
	return shaped
}

func (p *Parser) denseElements(t Type) Attribute {
	loc := p.Loc()
	p.next()
	p.Expect("<")
	var l elementsLiteral
	if !p.At(">") {
		l = p.elementsLiteral()
	}
	p.Expect(">")
	return p.elementsOf(loc, l, p.elementsType(loc, t))
}

func (p *Parser) elementsOf(loc Loc, l elementsLiteral, t Shaped) ElementsAttr {
	shape, _ := t.Sizes()
	count, _ := ElementCount(t)
	scalar, parts := scalarsOf(t.Element())
	switch {
	case len(l.shape) > 0 && !slices.Equal(l.shape, shape):
		p.Failf(loc, "inferred shape of elements literal (%v) does not match type (%v)", l.shape, shape)
	case l.count == 0 && count != 0:
		p.Failf(loc, "parsed zero elements, but type ('%s') expected at least 1", t)
	case !IsNumber(scalar):
		var elements []string
		p.reread(l, func() { elements = append(elements, p.Quoted()) })
		return denseStringsOf(t, elements...)
	case l.start.token.kind == stringToken:
		return p.hexElements(l.start.token, t)
	}
	var data []byte
	p.reread(l, func() {
		if parts == 2 {
			p.Expect("(")
			data = p.bitsOf(p.numberOrBool(), scalar).AppendBytes(data)
			p.Expect(",")
		}
		if data = p.bitsOf(p.numberOrBool(), scalar).AppendBytes(data); parts == 2 {
			p.Expect(")")
		}
	})
	return DenseOfBytes(t, string(data))
}

func (p *Parser) hexBytes(literal token) []byte {
	digits, isHex := strings.CutPrefix(literal.text[1:len(literal.text)-1], "0x")
	data, err := hex.DecodeString(digits)
	if !isHex || err != nil {
		p.Failf(p.locOf(literal), "expected string containing hex digits starting with `0x`")
	}
	return data
}

func (p *Parser) hexElements(literal token, t Shaped) DenseAttr {
	data, size := p.hexBytes(literal), storageSize(t.Element())
	count, _ := ElementCount(t)
	isValid := len(data) == size || int64(len(data)) == MulSizes(count, int64(size))
	if BitWidth(t.Element()) == 1 {
		data, isValid = unpackBits(data, count)
	}
	if !isValid {
		p.Failf(p.locOf(literal), "elements hex data size is invalid for provided type: '%s'", t)
	}
	if scalar, _ := scalarsOf(t.Element()); BitWidth(scalar)%8 != 0 {
		for step, i := storageSize(scalar), 0; i < len(data); i += step {
			data[i+step-1] &= 1<<(BitWidth(scalar)%8) - 1
		}
	}
	return DenseOfBytes(t, string(data))
}

// unpackBits gives each of count bits a byte. One byte of equal bits is a splat.
func unpackBits(packed []byte, count int64) (data []byte, isValid bool) {
	if len(packed) == 1 && (packed[0] == 0 || packed[0] == 0xFF) {
		return packed, true
	}
	if uint64(len(packed)) != (uint64(count)+7)/8 {
		return nil, false
	}
	data = make([]byte, count)
	for i := range data {
		data[i] = packed[i/8] >> (i % 8)
	}
	return data, true
}

func (p *Parser) sparseElements(known Type) Attribute {
	loc := p.Loc()
	p.next()
	p.Expect("<")
	var indices, values elementsLiteral
	if !p.At(">") {
		if indices = p.elementsLiteral(); indices.start.token.kind == stringToken {
			p.Failf(loc, "expected integer elements, but parsed a string")
		}
		p.Expect(",")
		values = p.elementsLiteral()
	}
	p.Expect(">")
	t := p.elementsType(loc, known)
	shape, _ := t.Sizes()
	rank, indexShape, valueShape := int64(len(shape)), indices.shape, values.shape
	if len(indexShape) == 0 {
		indexShape = []int64{int64(indices.count), rank}
	}
	if len(valueShape) == 0 {
		valueShape = indexShape[:1]
	}
	a := SparseAttr{
		elementsType{t},
		p.elementsOf(loc, indices, TensorOf(I64, indexShape...)).(DenseAttr),
		p.elementsOf(loc, values, TensorOf(t.Element(), valueShape...)),
	}
	hasRows := len(indexShape) == 2 && indexShape[1] == rank || len(indexShape) == 1 && rank == 1
	if !hasRows || len(valueShape) != 1 || valueShape[0] != indexShape[0] {
		p.Failf(loc, "expected shape (%v); inferred shape of indices literal (%v); inferred shape of values literal (%v)", shape, indexShape, valueShape)
	}
	for i := range a.Indices.Len() {
		if a.Indices.At(i).(IntegerAttr).value.bits >= uint64(shape[i%rank]) {
			p.Failf(loc, "sparse index #%d is not contained within the value shape", i/rank)
		}
	}
	return a
}

func (p *Parser) resourceElements(t Type) Attribute {
	p.next()
	p.Expect("<")
	resource := p.resource()
	p.Expect(">")
	loc := p.Loc()
	if t == nil {
		p.Expect(":")
		t = p.Type()
	}
	shaped, ok := t.(Shaped)
	if !ok {
		p.Failf(loc, "`dense_resource` expected a shaped type")
	}
	return ResourceAttr{elementsType{shaped}, resource}
}

func (p *Parser) resource() *Resource {
	name := p.wordOrQuoted()
	if p.resources[name] == nil {
		p.resources[name] = &Resource{Name: name}
	}
	return p.resources[name]
}

func (p *Parser) wordOrQuoted() string {
	if p.token.kind == stringToken {
		return p.Quoted()
	}
	return p.expectKind(wordToken, "a name").text
}

// metadata reads "{-# ... #-}". It drops external resources, which belong to other tools.
func (p *Parser) metadata() {
	p.List("{-#", "#-}", func() {
		loc, section := p.Loc(), p.Keyword()
		if section != "dialect_resources" && section != "external_resources" {
			p.Failf(loc, "unknown key '%s' in file metadata dictionary", section)
		}
		p.Expect(":")
		p.List("{", "}", func() {
			loc, group, isExternal := p.Loc(), p.Keyword(), section == "external_resources"
			if !isExternal && group != Builtin.Name {
				p.Failf(loc, "dialect '%s' has no resources", group)
			}
			p.Expect(":")
			p.List("{", "}", func() {
				if isExternal {
					p.wordOrQuoted()
					p.Expect(":")
					p.next()
				} else {
					p.blob()
				}
			})
		})
	})
}

func (p *Parser) blob() {
	const alignSize = 4
	r := p.resource()
	p.Expect(":")
	loc, data := p.Loc(), string(p.hexBytes(p.expectKind(stringToken, "hex string blob")))
	if len(data) < alignSize {
		p.Failf(loc, "expected hex string blob for key '%s' to encode alignment in first 4 bytes", escaped(r.Name))
	}
	r.Align, r.Data = max(1, uint32(IntOfBytes(8*alignSize, data).bits)), data[alignSize:]
	if !ints.IsPowerOfTwo(r.Align) {
		p.Failf(loc, "expected hex string blob for key '%s' to have a power of two as its alignment", escaped(r.Name))
	}
}
