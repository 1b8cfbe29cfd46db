package libc

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// conversionPattern has groups for the flags, width, precision, length and kind of a conversion.
var conversionPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`%([-+ #0]*)(\*|\d{0,6})(\.\*|\.\d{0,6})?([hljzt]*)(.?)`)
})

// conversion is one of printf's. A precision that is not given is negative.
type conversion struct {
	flags            string
	width, precision int
	length, kind     string
}

// format takes the arguments of printf, and returns the text.
func (c *call) format() string {
	return conversionPattern().ReplaceAllStringFunc(c.text(), func(written string) string {
		parts := conversionPattern().FindStringSubmatch(written)
		v := conversion{flags: parts[1], width: c.measure(parts[2]), precision: -1, length: parts[4], kind: parts[5]}
		if v.width < 0 {
			v.flags, v.width = v.flags+"-", -v.width
		}
		if parts[3] != "" {
			v.precision = c.measure(parts[3][1:])
		}
		return c.convert(v, written)
	})
}

func (c *call) measure(digits string) int {
	const most = 999_999 // Package fmt takes no more.
	if digits == "*" {
		return int(max(-most, min(c.number(), most)))
	}
	n, _ := strconv.Atoi(digits) // No digit means zero.
	return n
}

func (c *call) convert(v conversion, written string) string {
	switch v.kind {
	case "%":
		return "%"
	case "c":
		return v.pad("", string([]byte{byte(c.number())}), false)
	case "s":
		return v.pad("", c.ReadString(c.address(), int64(min(uint64(v.precision), math.MaxInt64))), false)
	case "p":
		if address := c.address(); address != 0 {
			if c.hidesAddresses {
				address = 1
			}
			return v.pad("0x", strconv.FormatUint(address, 16), false)
		}
		return v.pad("", "(nil)", false)
	case "d", "i", "u", "o", "x", "X":
		return v.integer(c.number())
	case "f", "F", "e", "E", "g", "G":
		return v.float(c.FloatOf(c.next()))
	}
	c.Refuse("the interpreter's printf has no conversion %q", written)
	return ""
}

func (v conversion) has(flag string) bool { return strings.Contains(v.flags, flag) }

func (v conversion) sign(isNegative bool) string {
	switch {
	case isNegative:
		return "-"
	case v.has("+"):
		return "+"
	case v.has(" "):
		return " "
	}
	return ""
}

// pad fills the width. Zeros, where they are allowed, go after the prefix.
func (v conversion) pad(prefix, body string, allowsZeros bool) string {
	if v.kind < "a" {
		prefix, body = strings.ToUpper(prefix), strings.ToUpper(body)
	}
	switch room := max(0, v.width-len(prefix)-len(body)); {
	case v.has("-"):
		return prefix + body + strings.Repeat(" ", room)
	case v.has("0") && allowsZeros:
		return prefix + strings.Repeat("0", room) + body
	default:
		return strings.Repeat(" ", room) + prefix + body
	}
}

func (v conversion) integer(n int64) string {
	unused := map[string]int{"hh": 56, "h": 48, "": 32}[v.length]
	magnitude, base, prefix := uint64(n)<<unused>>unused, 10, ""
	switch n = n << unused >> unused; v.kind {
	case "d", "i":
		magnitude, prefix = uint64(max(n, -n)), v.sign(n < 0)
	case "o":
		base = 8
	case "x", "X":
		if base = 16; v.has("#") && n != 0 {
			prefix = "0x"
		}
	}
	digits := strconv.FormatUint(magnitude, base)
	if n == 0 && v.precision == 0 {
		digits = ""
	}
	digits = strings.Repeat("0", max(0, v.precision-len(digits))) + digits
	if base == 8 && v.has("#") && !strings.HasPrefix(digits, "0") {
		digits = "0" + digits
	}
	return v.pad(prefix, digits, v.precision < 0)
}

func (v conversion) float(x float64) string {
	sign := v.sign(math.Signbit(x))
	switch {
	case math.IsNaN(x):
		return v.pad(sign, "nan", false)
	case math.IsInf(x, 0):
		return v.pad(sign, "inf", false)
	case v.precision < 0:
		v.precision = 6
	}
	verb := "%.*" + strings.ToLower(v.kind)
	if v.has("#") {
		verb = "%#" + verb[1:]
	}
	if strings.EqualFold(v.kind, "g") {
		v.precision = max(v.precision, 1)
	}
	return v.pad(sign, fmt.Sprintf(verb, v.precision, math.Abs(x)), true)
}
