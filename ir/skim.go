package ir

import "strings"

// landmarks are the bytes that a [skimmer] must look at.
const landmarks = `{}"/@`

// skimmer passes over text without dividing it into tokens. Landmarks are far apart, so
// to search for each by itself is faster than to look at every byte.
type skimmer struct {
	ahead [len(landmarks)]int // Where the last search for each ended.
	// symbols is the names, other than quoted ones, that have followed an '@'.
	symbols []string
}

// landmark returns the offset of the first from start, or the length of the text. Start must never fall.
func (s *skimmer) landmark(text string, start int) int {
	first := len(text)
	for i := range s.ahead {
		if s.ahead[i] < start {
			s.ahead[i] = len(text)
			if distance := strings.IndexByte(text[min(start, len(text)):], landmarks[i]); distance >= 0 {
				s.ahead[i] = start + distance
			}
		}
		first = min(first, s.ahead[i])
	}
	return first
}

// closingBrace returns the end of the brace that closes the lexer's token, or of the text.
func (s *skimmer) closingBrace(l *lexer) int {
	text := l.text
	for i, depth := s.landmark(text, l.end), 1; i < len(text); i = s.landmark(text, i+1) {
		switch text[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return i + 1
			}
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '/':
			for i < len(text) && text[i] != '\n' {
				i++
			}
		case '@':
			if end := l.skip(i+1, wordPart); end > i+1 {
				s.symbols = append(s.symbols, text[i+1:end])
			}
		}
	}
	return len(text)
}
