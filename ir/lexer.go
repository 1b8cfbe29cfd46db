package ir

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endToken         tokenKind = iota
	wordToken                  // arith.addf
	valueToken                 // %0
	symbolToken                // @f, @"f"
	blockToken                 // ^bb0
	hashToken                  // #alias
	bangToken                  // !alias
	integerToken               // 12, 0xC
	floatToken                 // 1.5e3
	stringToken                // "text"
	punctuationToken           // (, ->, ...
)

// token is a piece of the source. Its text includes any sigil or quotes, so it
// alone tells a keyword or punctuation from any other token.
type token struct {
	text         string
	line, column int32
	kind         tokenKind
}

// lexer holds the next token of a source. Like the parser, it fails by unwinding to [Parse].
type lexer struct {
	source          *Source
	text            string
	token           token
	end             int // Of the token.
	line, lineStart int
	// Where the token before this one ended.
	lastEnd, lastLine, lastLineStart int
}

// The classes of bytes.
const (
	digit uint8 = 1 << iota
	hexDigit
	wordStart
	wordPart
	namePart // After a sigil.
	punctuation
	alone // Punctuation that starts no longer token.
)

// byteClasses is an array so that scanning a byte costs one load.
var byteClasses = func() (classes [256]uint8) {
	add := func(class uint8, members string) {
		for _, c := range []byte(members) {
			classes[c] |= class
		}
	}
	add(digit|hexDigit|wordPart|namePart, "0123456789")
	add(hexDigit, "abcdefABCDEF")
	add(wordStart|wordPart|namePart, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_")
	add(wordPart|namePart, "$.")
	add(namePart, "-")
	add(punctuation, "()[]{}<>,:=+-*?|")
	add(alone, "()[]}<>,:=+*?|")
	return classes
}()

// isWord reports whether a name may be written without quotes.
func isWord(name string) bool {
	l := lexer{text: name}
	return l.has(0, wordStart) && l.skip(0, wordPart) == len(name)
}

func (l *lexer) byteAt(i int) byte {
	if i < len(l.text) {
		return l.text[i]
	}
	return 0
}

func (l *lexer) has(i int, class uint8) bool { return byteClasses[l.byteAt(i)]&class != 0 }

// skip returns the end of the run of bytes of a class that starts at i.
func (l *lexer) skip(i int, class uint8) int {
	text := l.text
	for i < len(text) && byteClasses[text[i]]&class != 0 {
		i++
	}
	return i
}

// skipBlanks returns the end of the white space and comments that start at i.
func (l *lexer) skipBlanks(i int) int {
	for text := l.text; i < len(text); i++ {
		switch text[i] {
		case ' ', '\t', '\r', 0:
		case '\n':
			l.line, l.lineStart = l.line+1, i+1
		case '/':
			if l.byteAt(i+1) != '/' {
				return i
			}
			length := strings.IndexAny(text[i:], "\r\n")
			if length < 0 {
				return len(text)
			}
			i += length - 1
		default:
			return i
		}
	}
	return i
}

// start returns the offset of the token.
func (l *lexer) start() int { return l.end - len(l.token.text) }

// next returns the text of the token and moves on to the one after it.
func (l *lexer) next() string {
	text := l.token.text
	l.resumeAt(l.end)
	return text
}

// resumeAt moves to the first token from an offset in the present line.
func (l *lexer) resumeAt(offset int) {
	l.lastEnd, l.lastLine, l.lastLineStart = offset, l.line, l.lineStart
	text, start := l.text, offset
	for ; uint(start) < uint(len(text)); start++ {
		if text[start] == ' ' {
			continue
		}
		if text[start] != '\n' {
			break
		}
		l.line, l.lineStart = l.line+1, start+1
	}
	if uint(start) >= uint(len(text)) {
		l.scanFrom(start)
		return
	}
	// The commonest tokens need no call.
	kind, end := punctuationToken, start+1
	if c := text[start]; byteClasses[c]&alone == 0 {
		rest := wordPart
		if kind = wordToken; c == '%' && end < len(text) && text[end]-'0' < 10 {
			kind, rest = valueToken, digit
		} else if byteClasses[c]&wordStart == 0 {
			l.scanFrom(start)
			return
		}
		for uint(end) < uint(len(text)) && byteClasses[text[end]]&rest != 0 {
			end++
		}
	}
	l.take(kind, start, end)
}

func (l *lexer) scanFrom(offset int) {
	start := l.skipBlanks(offset)
	kind, end := l.scan(start)
	l.take(kind, start, end)
}

func (l *lexer) take(kind tokenKind, start, end int) {
	l.token.line, l.token.column, l.token.kind, l.end = int32(l.line), int32(start-l.lineStart+1), kind, end
	l.token.text = l.text[start:end]
}

func (l *lexer) scan(start int) (kind tokenKind, end int) {
	if start == len(l.text) {
		return endToken, start
	}
	c := l.text[start]
	switch class := byteClasses[c]; {
	case class&wordStart != 0:
		return wordToken, l.skip(start+1, wordPart)
	case c == '%':
		return valueToken, l.scanName(start + 1)
	case c == '-' && l.byteAt(start+1) == '>':
		return punctuationToken, start + 2
	case c == '{' && strings.HasPrefix(l.text[start:], "{-#"), c == '#' && strings.HasPrefix(l.text[start:], "#-}"):
		return punctuationToken, start + 3
	case class&punctuation != 0:
		return punctuationToken, start + 1
	case class&digit != 0:
		return l.scanNumber(start)
	case c == '"':
		return stringToken, l.scanString(start)
	case c == '^':
		return blockToken, l.scanName(start + 1)
	case c == '#':
		return hashToken, l.scanName(start + 1)
	case c == '!':
		return bangToken, l.scanName(start + 1)
	case c == '@' && l.byteAt(start+1) == '"':
		return symbolToken, l.scanString(start + 1)
	case c == '@' && l.has(start+1, wordStart):
		return symbolToken, l.skip(start+1, wordPart)
	case c == '@':
		l.failAtOffset(start, "expected a letter, '_' or a string after '@'")
	case strings.HasPrefix(l.text[start:], "..."):
		return punctuationToken, start + 3
	}
	_, size := utf8.DecodeRuneInString(l.text[start:])
	l.failAtOffset(start, "unexpected character %+q", l.text[start:start+size])
	return endToken, start
}

func (l *lexer) scanName(start int) (end int) {
	if l.has(start, digit) {
		return l.skip(start, digit)
	}
	if !l.has(start, namePart) {
		l.failAtOffset(start-1, "expected a name after '%c'", l.text[start-1])
	}
	return l.skip(start, namePart)
}

func (l *lexer) scanNumber(start int) (kind tokenKind, end int) {
	if l.text[start] == '0' && l.byteAt(start+1) == 'x' && l.has(start+2, hexDigit) {
		return integerToken, l.skip(start+2, hexDigit)
	}
	if end = l.skip(start, digit); l.byteAt(end) != '.' {
		return integerToken, end
	}
	end = l.skip(end+1, digit)
	if c := l.byteAt(end); c == 'e' || c == 'E' {
		exponent := end + 1
		if sign := l.byteAt(exponent); sign == '+' || sign == '-' {
			exponent++
		}
		if l.has(exponent, digit) {
			end = l.skip(exponent, digit)
		}
	}
	return floatToken, end
}

func (l *lexer) scanString(start int) (end int) {
	for i := start + 1; i < len(l.text) && l.text[i] != '\n'; i++ {
		switch l.text[i] {
		case '"':
			return i + 1
		case '\\':
			switch {
			case strings.IndexByte(`"\nt`, l.byteAt(i+1)) >= 0:
				i++
			case !l.has(i+1, hexDigit) || !l.has(i+2, hexDigit):
				l.failAtOffset(i, "unknown escape in string literal")
			}
		}
	}
	l.failAtOffset(start, `expected '"' to end the string literal`)
	return start
}

// unquote returns the bytes that a scanned string literal stands for.
func unquote(literal string) string {
	text := literal[1 : len(literal)-1]
	if !strings.Contains(text, `\`) {
		return text
	}
	bytes := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '\\' {
			i++
			if escape := strings.IndexByte(`"\nt`, text[i]); escape >= 0 {
				c = "\"\\\n\t"[escape]
			} else {
				code, _ := strconv.ParseUint(text[i:i+2], 16, 8)
				c, i = byte(code), i+1
			}
		}
		bytes = append(bytes, c)
	}
	return string(bytes)
}

func (l *lexer) locOf(t token) Loc { return l.source.At(int(t.line), int(t.column)) }

func (l *lexer) failAtOffset(offset int, format string, args ...any) {
	fail(l.source.At(l.line, offset-l.lineStart+1).Errorf(format, args...))
}

// syntaxError is what [fail] panics with and [Parse] recovers.
type syntaxError struct{ diagnostic *Diagnostic }

func fail(d *Diagnostic) { panic(syntaxError{d}) }

// wordCache stands in front of a map from words, most of which recur soon. It hashes only a few of their bytes.
type wordCache[V any] [64]cachedWord[V]

type cachedWord[V any] struct {
	word  string
	value V
}

// entry returns the only place that may hold a word, which must not be empty.
func (c *wordCache[V]) entry(word string) *cachedWord[V] {
	n := len(word)
	sample := uint32(n) | uint32(word[n-1])<<8 | uint32(word[max(0, n-2)])<<16 | uint32(word[max(0, n-4)])<<24
	return &c[sample*0x9E3779B1>>26]
}
