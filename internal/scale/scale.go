// Package scale makes large programs for tests. Its benchmarks measure how the compiler's
// time and memory grow with its input.
package scale

import (
	"strconv"
	"strings"
)

// Expand repeats n times whatever stands between « and » in a template; the last repeat
// stops at any |. In there $i counts from 0, $j from 1 and $k down to 0, and $r is a
// scattered number below n. Anywhere, $n is n.
func Expand(template string, n int) string {
	var text strings.Builder
	for rest := strings.ReplaceAll(template, "$n", strconv.Itoa(n)); rest != ""; {
		var once, repeated string
		once, rest, _ = strings.Cut(rest, "«")
		repeated, rest, _ = strings.Cut(rest, "»")
		text.WriteString(once)
		item, separator, _ := strings.Cut(repeated, "|")
		parts := strings.Split(item+separator, "$")
		for i := 0; i < n && repeated != ""; i++ {
			if i == n-1 {
				parts = strings.Split(item, "$")
			}
			counters := [...]int{i, i + 1, n - 1 - i, i * 7919 % n}
			text.WriteString(parts[0])
			for _, part := range parts[1:] {
				text.WriteString(strconv.Itoa(counters[strings.IndexByte("ijkr", part[0])]))
				text.WriteString(part[1:])
			}
		}
	}
	return text.String()
}
