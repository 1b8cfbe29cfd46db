package frontend

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ksc/ksc/ir"
)

// token is a kind of token. A punctuation character is its own kind.
type token uint8

const (
	tokEnd token = 0 // Of the source, which in a session is one line.

	tokName token = iota + utf8.RuneSelf
	tokNumber
	tokInvalid
	tokDef // The keywords, in the order of their spellings below.
	tokExtern
	tokIf
	tokThen
	tokElse
	tokFor
	tokIn
	tokBinary
	tokUnary
	tokVar
)

var keywords = [...]string{"def", "extern", "if", "then", "else", "for", "in", "binary", "unary", "var"}

func (t token) isPunctuation() bool { return t != tokEnd && t < utf8.RuneSelf }

func isDigit(c byte) bool        { return c-'0' < 10 }
func isLetter(c byte) bool       { return (c|0x20)-'a' < 26 }
func isAlphanumeric(c byte) bool { return isLetter(c) || isDigit(c) }
func isSpace(c byte) bool        { return c == ' ' || c-'\t' <= '\r'-'\t' }

// lexer splits one source after another into tokens.
type lexer struct {
	names *names

	source          *ir.Source
	text            string
	offset          int // Just after the current token.
	line, lineStart int

	// The current token.
	token  token
	start  int
	loc    ir.Loc
	name   *name   // Of a tokName.
	number float64 // Of a tokNumber.
}

// open makes the next scan read the start of source.
func (l *lexer) open(source *ir.Source) {
	if text := withoutLoneReturns(source.Text); text != source.Text {
		skipped := source.SkippedLines
		source = ir.NewSource(source.Name, text)
		source.SkippedLines = skipped
	}
	l.source, l.text, l.token = source, source.Text, tokEnd
	l.start, l.offset, l.line, l.lineStart = 0, 0, 1, 0
}

// withoutLoneReturns turns each CR that ends a line by itself into the LF by which
// locations count lines.
func withoutLoneReturns(text string) string {
	if !strings.Contains(text, "\r") {
		return text
	}
	return strings.NewReplacer("\r\n", "\r\n", "\r", "\n").Replace(text)
}

// checkEncoding refuses a source that is not text in ASCII or UTF-8.
func checkEncoding(source *ir.Source) error {
	text := source.Text
	zeros := strings.Count(text, "\x00")
	hasMark := strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff")
	// In UTF-16, each ASCII character has a zero byte on the same side.
	alternates := len(text) >= 4 && (text[0] == 0) != (text[1] == 0) &&
		(text[0] == 0) == (text[2] == 0) && (text[1] == 0) == (text[3] == 0)
	switch {
	case hasMark || alternates:
		return source.At(1, 1).Errorf("the input is UTF-16; save it as UTF-8")
	case zeros > 0:
		return source.At(1, 1).Errorf("the input is binary data, not text: it contains a zero byte")
	}
	return nil
}

// scan moves to the next token.
func (l *lexer) scan() {
	text, i := l.text, l.skipSpace()
	if i == len(text) {
		if l.token != tokEnd { // What is missing belongs just after the last token.
			l.loc = l.source.At(l.loc.Line()-l.source.SkippedLines, l.loc.Column()+l.offset-l.start)
		}
		l.token, l.start, l.offset = tokEnd, i, i
		return
	}
	l.start, l.loc = i, l.source.At(l.line, i-l.lineStart+1)
	switch c := text[i]; {
	case isLetter(c):
		for i++; i < len(text) && isAlphanumeric(text[i]); {
			i++
		}
		l.name = l.names.intern(text[l.start:i])
		l.token, l.offset = l.name.token, i
	case isDigit(c) || c == '.':
		l.scanNumber()
	case '!' <= c && c <= '~':
		l.token, l.offset = token(c), i+1
	default:
		_, size := utf8.DecodeRuneInString(text[i:])
		l.token, l.offset = tokInvalid, i+size
	}
}

// skipSpace returns the offset of the first byte that is neither space nor comment.
func (l *lexer) skipSpace() int {
	text, i := l.text, l.offset
	for ; i < len(text); i++ {
		switch c := text[i]; {
		case c == ' ':
		case c == '\n':
			l.line, l.lineStart = l.line+1, i+1
		case c == '#':
			i = l.endOfLine(i) - 1
		case !isSpace(c):
			return i
		}
	}
	return i
}

func (l *lexer) endOfLine(from int) int {
	if n := strings.IndexByte(l.text[from:], '\n'); n >= 0 {
		return from + n
	}
	return len(l.text)
}

// Up to 15 digits, and the powers of ten that scale them, are exact as doubles. One
// division then rounds the quotient correctly.
var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

func (l *lexer) scanNumber() {
	text, i := l.text, l.start
	var mantissa int64
	digits, points, decimals := 0, 0, 0
	for ; i < len(text); i++ {
		if c := text[i]; isDigit(c) {
			mantissa = mantissa*10 + int64(c-'0')
			digits++
			decimals += points
		} else if c == '.' {
			points++
		} else {
			break
		}
	}
	l.token, l.offset = tokNumber, i+exponentLength(text[i:])
	switch {
	case digits == 0 || points > 1:
		l.token = tokInvalid
	case digits < len(powersOfTen) && l.offset == i:
		l.number = float64(mantissa) / powersOfTen[decimals]
	default:
		// The only error left is overflow, for which the result is infinity.
		l.number, _ = strconv.ParseFloat(l.spelling(), 64)
	}
}

// exponentLength returns the length of the exponent that text starts with, or 0.
func exponentLength(text string) int {
	if len(text) < 2 || text[0]|0x20 != 'e' {
		return 0
	}
	first := 1
	if text[1] == '+' || text[1] == '-' {
		first++
	}
	end := first
	for end < len(text) && isDigit(text[end]) {
		end++
	}
	if end == first {
		return 0
	}
	return end
}

func (l *lexer) spelling() string { return l.text[l.start:l.offset] }

// startsLine reports whether the current token is the first on its line.
func (l *lexer) startsLine() bool {
	i := l.start
	for i > l.lineStart && isSpace(l.text[i-1]) {
		i--
	}
	return i == l.lineStart
}

// invalidToken says what is wrong with a tokInvalid.
func (l *lexer) invalidToken() *ir.Diagnostic {
	switch r, size := utf8.DecodeRuneInString(l.spelling()); {
	case r == '.' || isDigit(l.text[l.start]):
		return l.loc.Errorf("malformed number '%s'", abridge(l.spelling()))
	case r == utf8.RuneError && size == 1:
		return l.loc.Errorf("byte 0x%02X is not valid UTF-8; outside comments, source must be ASCII", l.text[l.start])
	case r < utf8.RuneSelf:
		return l.loc.Errorf("stray control character %U", r)
	default:
		return l.loc.Errorf("non-ASCII character %#U is allowed only in a comment", r)
	}
}

// abridge shortens a token for a message.
func abridge(text string) string {
	const limit = 60
	if len(text) > limit {
		return text[:limit] + "..."
	}
	return text
}
