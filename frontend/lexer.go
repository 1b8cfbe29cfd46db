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

	// The parser makes these of two characters that stand together, in the order of their spellings below.
	tokLessEqual token = iota
	tokGreaterEqual
	tokEqual
	tokNotEqual
	tokAnd
	tokOr
	tokShiftLeft
	tokShiftRight
)

var digraphs = [...]string{tokLessEqual: "<=", ">=", "==", "!=", "&&", "||", "<<", ">>"}

const (
	tokName token = iota + utf8.RuneSelf
	tokNumber
	tokDot
	tokDots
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

// String spells an operator.
func (t token) String() string {
	if int(t) < len(digraphs) {
		return digraphs[t]
	}
	return string(rune(t))
}

func isDigit(c byte) bool        { return c-'0' < 10 }
func isLetter(c byte) bool       { return (c|0x20)-'a' < 26 }
func isAlphanumeric(c byte) bool { return isLetter(c) || isDigit(c) }
func isSpace(c byte) bool        { return c == ' ' || c-'\t' <= '\r'-'\t' }

// lexer splits one source after another into tokens.
type lexer struct {
	names *names
	// hasFixedLoc gives every token the present location.
	hasFixedLoc bool

	source          *ir.Source
	text            string
	offset          int // Just after the current token.
	line, lineStart int

	// The current token.
	token    token
	start    int
	loc      ir.Loc
	name     *name   // Of a tokName.
	number   float64 // Of a tokNumber, which may then have more digits than that holds.
	isLong   bool
	hasPoint bool
	// isClassic is cleared by a name or a number that classic Kaleidoscope does not have.
	isClassic bool
	// previousEnd is the offset just after the token before, or -1 if that was in another source.
	previousEnd int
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
	if l.previousEnd = l.offset; l.token == tokEnd {
		l.previousEnd = -1
	}
	text, i := l.text, l.skipSpace()
	if i == len(text) {
		if l.token != tokEnd && !l.hasFixedLoc { // What is missing belongs just after the last token.
			l.loc = l.source.At(l.loc.Line()-l.source.SkippedLines, l.loc.Column()+l.offset-l.start)
		}
		l.token, l.start, l.offset = tokEnd, i, i
		return
	}
	if l.start = i; !l.hasFixedLoc {
		l.loc = l.source.At(l.line, i-l.lineStart+1)
	}
	switch c := text[i]; {
	case isLetter(c):
		for i++; i < len(text) && isAlphanumeric(text[i]); {
			i++
		}
		if i < len(text) && text[i] == '_' {
			i = l.endOfLongName(i)
		}
		l.name = l.names.intern(text[l.start:i])
		l.token, l.offset = l.name.token, i
	case c == '_' && l.names.hasUnderscores() && (l.token != tokBinary && l.token != tokUnary):
		l.offset = l.endOfLongName(i)
		l.name, l.token = l.names.intern(text[l.start:l.offset]), tokName
	case c == '.' && l.at(i+1) == '.':
		l.token, l.offset = tokDots, i+2
	case c == '.' && (isLetter(l.at(i+1)) || l.at(i+1) == '_'):
		l.token, l.offset = tokDot, i+1
	case isDigit(c) || c == '.':
		l.scanNumber()
	case '!' <= c && c <= '~':
		l.token, l.offset = token(c), i+1
	default:
		_, size := utf8.DecodeRuneInString(text[i:])
		l.token, l.offset = tokInvalid, i+size
	}
}

// at returns a byte of the text, or zero past its end.
func (l *lexer) at(offset int) byte {
	if offset < len(l.text) {
		return l.text[offset]
	}
	return 0
}

// endOfLongName returns where a name ends that has come to an underscore.
func (l *lexer) endOfLongName(i int) int {
	sofar := l.text[l.start:i]
	if !l.names.hasUnderscores() || (sofar == "binary" || sofar == "unary") && !isLetter(l.at(i+1)) {
		return i
	}
	for l.isClassic = false; isAlphanumeric(l.at(i)) || l.at(i) == '_'; {
		i++
	}
	return i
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
		} else if c == '.' && l.at(i+1) != '.' {
			points++
		} else {
			if c != '_' || !isDigit(text[i-1]) || !isDigit(l.at(i+1)) || !l.names.hasUnderscores() {
				break
			}
			l.isClassic = false
		}
	}
	l.token, l.offset, l.isLong = tokNumber, i+exponentLength(text[i:]), false
	l.hasPoint = points > 0 || l.offset > i
	switch {
	case l.at(i) == 'x' && text[l.start:i] == "0" && l.scanHexadecimal():
	case digits == 0 || points > 1:
		l.token = tokInvalid
	case digits < len(powersOfTen) && l.offset == i:
		l.number = float64(mantissa) / powersOfTen[decimals]
	default:
		// The only error left is overflow, for which the result is infinity.
		l.number, _ = strconv.ParseFloat(l.digits(), 64)
		l.isLong = true
	}
}

func (l *lexer) digits() string { return strings.ReplaceAll(l.spelling(), "_", "") }

// scanHexadecimal goes on from the 0 of 0xff, unless what follows is the name of a function.
func (l *lexer) scanHexadecimal() bool {
	end := l.offset
	for isAlphanumeric(l.at(end)) || l.at(end) == '_' && l.names.hasUnderscores() {
		end++
	}
	if known := l.names.byText[l.text[l.offset:end]]; known != nil && known.isFunction {
		return false
	}
	l.offset, l.isLong, l.isClassic = end, true, false
	n, err := strconv.ParseUint(l.digits(), 0, 64)
	if l.number = float64(n); err != nil {
		l.token = tokInvalid
	}
	return true
}

// scanQuoted extends the token, which is a quote, to the one that closes it on the same line.
func (l *lexer) scanQuoted() (isClosed bool) {
	i := l.start + 1
	for ; i < len(l.text) && l.text[i] != '\n' && l.text[i] != byte(l.token); i++ {
		if l.text[i] == '\\' && l.at(i+1) != '\n' && i+1 < len(l.text) {
			i++
		}
	}
	if l.offset = i; l.at(i) != byte(l.token) {
		return false
	}
	l.offset++
	return true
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

// isAdjacent reports whether no space is in front of the current token.
func (l *lexer) isAdjacent() bool { return l.start == l.previousEnd }

// peekOnLine returns the first byte after the current token that is on its line and is no space, or zero.
func (l *lexer) peekOnLine() byte {
	i := l.offset
	for l.at(i) == ' ' || l.at(i) == '\t' || l.at(i) == '\r' {
		i++
	}
	if c := l.at(i); c != '\n' && c != '#' {
		return c
	}
	return 0
}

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
		return l.loc.Errorf("byte 0x%02X is not valid UTF-8; outside comments and strings, source must be ASCII", l.text[l.start])
	case r < utf8.RuneSelf:
		return l.loc.Errorf("stray control character %U", r)
	default:
		return l.loc.Errorf("non-ASCII character %#U is allowed only in a comment or a string", r)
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
