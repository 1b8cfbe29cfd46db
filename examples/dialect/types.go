package regex

import "github.com/ksc/ksc/ir"

// PatternType is the type of a regular expression: !regex.pattern.
type PatternType struct{}

// IsType implements [ir.Type].
func (PatternType) IsType() {}

func (PatternType) String() string { return "!regex.pattern" }

func parseType(_ *ir.Parser, mnemonic string) ir.Type {
	if mnemonic == "pattern" {
		return PatternType{}
	}
	return nil
}

// ByteSet is an attribute that lists bytes and ranges of them: #regex.set<"_", "a" to "z">.
type ByteSet [256]bool

// Range returns the set of the bytes from low to high.
func Range(low, high byte) (s ByteSet) {
	for c := int(low); c <= int(high); c++ {
		s[c] = true
	}
	return s
}

// Union returns the bytes that are in either set.
func (s ByteSet) Union(other ByteSet) ByteSet {
	for c := range s {
		s[c] = s[c] || other[c]
	}
	return s
}

// Complement returns the bytes that are not in the set.
func (s ByteSet) Complement() ByteSet {
	for c := range s {
		s[c] = !s[c]
	}
	return s
}

// IsAttribute implements [ir.Attribute].
func (ByteSet) IsAttribute() {}

// Print implements [ir.CustomAttr].
func (s ByteSet) Print(p *ir.Printer) {
	p.Text("#regex.set<")
	for c, separator := 0, ""; c < len(s); c++ {
		if !s[c] {
			continue
		}
		p.Text(separator)
		p.Quoted(string([]byte{byte(c)}))
		low := c
		for c+1 < len(s) && s[c+1] {
			c++
		}
		if separator = ", "; c > low {
			p.Text(" to ")
			p.Quoted(string([]byte{byte(c)}))
		}
	}
	p.Text(">")
}

func parseAttr(p *ir.Parser, mnemonic string) ir.Attribute {
	if mnemonic != "set" {
		return nil
	}
	var set ByteSet
	p.List("<", ">", func() {
		loc, low := p.Loc(), parseByte(p)
		high := low
		if p.Accept("to") {
			high = parseByte(p)
		}
		if high < low {
			p.Failf(loc, "the range runs backwards")
		}
		set = set.Union(Range(low, high))
	})
	return set
}

func parseByte(p *ir.Parser) byte {
	loc, text := p.Loc(), p.Quoted()
	if len(text) != 1 {
		p.Failf(loc, "expected one byte")
	}
	return text[0]
}
