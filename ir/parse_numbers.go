package ir

import (
	"math"
	"math/big"
	"strconv"
	"strings"
)

// maxWideBits bounds the total width of a text's literals of more than 128 bits, since
// "-1" may stand for megabytes.
const maxWideBits = 1 << 28

// maxDecimalDigits bounds a decimal literal, which takes quadratic time to read.
const maxDecimalDigits = 1 << 16

// number is a literal whose type is not known yet.
type number struct {
	token
	isNegative bool
}

func (p *Parser) number() number {
	isNegative := p.Accept("-")
	n := number{p.token, isNegative}
	if n.kind != integerToken && n.kind != floatToken {
		p.Expected("a number")
	}
	p.next()
	return n
}

// magnitude returns the digits of an integer literal, if they fit in a width.
func (n number) magnitude(width int) (value Int, fits bool) {
	digits, isHex := strings.CutPrefix(n.text, "0x")
	base := 10
	if isHex {
		base = 16
	}
	if small, err := strconv.ParseUint(digits, base, 64); err == nil || width <= 64 {
		return UintOf(width, small), err == nil && small>>width == 0
	}
	if len(strings.TrimLeft(digits, "0")) > width/3 {
		return Int{}, false
	}
	large, _ := new(big.Int).SetString(digits, base)
	return IntOfBig(width, large), large.BitLen() <= width
}

// readNumber is a literal that has been read, whose memory the next like it can share.
type readNumber struct {
	attr Attribute
	typ  Type
}

// typedNumber reads a literal of type t or, if that is nil, with its own type after it.
func (p *Parser) typedNumber(t Type) Attribute {
	n := p.number()
	switch {
	case t != nil:
	case p.Accept(":"):
		t = p.Type()
	case n.kind == floatToken:
		t = F64
	default:
		t = I64
	}
	recent := p.recentNumbers.entry(n.text)
	if recent.word == n.text && !n.isNegative && equalTypes(recent.value.typ, t) {
		return recent.value.attr
	}
	bits := p.bitsOf(n, t)
	a := Attribute(NumberOf(t, bits))
	if !n.isNegative && !bits.isWide() {
		recent.word, recent.value = n.text, readNumber{a, t}
	}
	return a
}

// bitsOf returns a number, or true or false, as the bits of type t.
func (p *Parser) bitsOf(n number, t Type) Int {
	if float, ok := t.(FloatType); ok {
		return p.floatOf(n, float).Encoding()
	}
	if n.kind == wordToken && IntegerWidth(t) == 1 {
		return BoolAttrOf(n.text == "true").value
	}
	return p.integerOf(n, t)
}

// integerOf returns an integer literal. One of a signless type may be written as signed or as unsigned.
func (p *Parser) integerOf(n number, t Type) Int {
	loc, width := p.locOf(n.token), IntegerWidth(t)
	switch {
	case n.kind != integerToken || width == 0 && !IsInteger(t):
		p.Failf(loc, "literal is not valid for type '%s'", t)
	case n.isNegative && IsA[UnsignedType](t):
		p.Failf(loc, "negative integer literal not valid for unsigned integer type")
	case len(n.text) > maxDecimalDigits && !strings.HasPrefix(n.text, "0x"):
		p.Failf(loc, "an integer of more than %d digits must be in hexadecimal", maxDecimalDigits)
	case width > 128:
		if p.wideBits += width; p.wideBits > maxWideBits {
			p.Failf(loc, "wide integer constants have more than %d bits in all", maxWideBits)
		}
	}
	value, fits := n.magnitude(width)
	if n.isNegative {
		value = value.Neg()
	}
	if !fits || value.IsNegative() != n.isNegative && (n.isNegative || IsA[IndexType](t) || IsA[SignedType](t)) {
		p.Failf(loc, "integer constant out of range for type '%s'", t)
	}
	return value
}

func (p *Parser) floatOf(n number, t FloatType) FloatAttr {
	loc := p.locOf(n.token)
	if n.kind == floatToken {
		if n.isNegative && t == F8E8M0FNU {
			p.Failf(loc, "type '%s' has no negative numbers", t)
		}
		return t.literal(n.text, n.isNegative)
	}
	switch {
	case n.kind != integerToken:
		p.Failf(loc, "expected floating point literal")
	case !strings.HasPrefix(n.text, "0x"):
		p.Failf(loc, "unexpected decimal integer literal for a floating point value; add a trailing dot")
	case n.isNegative:
		p.Failf(loc, "hexadecimal float literal should not have a leading minus")
	}
	bits, fits := n.magnitude(t.Width())
	if !fits {
		p.Failf(loc, "hexadecimal float constant out of range for type '%s'", t)
	}
	return FloatAttrOfEncoding(t, bits)
}

// literal rounds a decimal literal once. As in MLIR, a type wider than f64 gets the nearest f64.
func (t FloatType) literal(text string, isNegative bool) FloatAttr {
	const longestExact = 1000
	width := 64
	if t == F32 {
		width = 32
	}
	value, _ := strconv.ParseFloat(text, width) // What is too large is infinite.
	if t.Width() < 32 && value != 0 && !math.IsInf(value, 0) && len(text) <= longestExact {
		return t.nearest(text, isNegative)
	}
	if isNegative {
		value = -value
	}
	return FloatAttrOf(t, value)
}

// Integer reads an integer that fits in type t, with no type after it.
func (p *Parser) Integer(t IntegerType) int64 { return p.integerOf(p.number(), t).Signed() }

func (p *Parser) integerIn(least, most int, what string) int {
	loc, value := p.Loc(), p.Integer(I64)
	if value < int64(least) || value > int64(most) {
		p.Failf(loc, "%s must be from %d to %d", what, least, most)
	}
	return int(value)
}

// numberOrBool reads a number, or true or false.
func (p *Parser) numberOrBool() number {
	if p.At("true") || p.At("false") {
		return number{token: p.expectKind(wordToken, "")}
	}
	return p.number()
}

func (p *Parser) denseArray() Attribute {
	p.next()
	p.Expect("<")
	loc, elem := p.Loc(), p.Type()
	width := BitWidth(elem)
	if !IsNumber(elem) || elem == Index {
		p.Failf(loc, "expected integer or float type, got: '%s'", elem)
	}
	if width == 0 || width != 1 && width%8 != 0 {
		p.Failf(loc, "element type bitwidth must be a multiple of 8")
	}
	var items []int64
	for more := p.Accept(":"); more; more = p.Accept(",") {
		if width == 1 && !p.AtKeyword() {
			p.Failf(p.Loc(), "expected 'true' or 'false' values for i1 type")
		}
		bits := p.bitsOf(p.numberOrBool(), elem)
		if !bits.isWide() {
			items = append(items, bits.Signed())
			continue
		}
		for data := string(bits.ResizeSigned((width + 63) &^ 63).AppendBytes(nil)); data != ""; data = data[8:] {
			items = append(items, IntOfBytes(64, data).Signed())
		}
	}
	p.Expect(">")
	return DenseArrayAttr{elem, ListOf(items...)}
}
