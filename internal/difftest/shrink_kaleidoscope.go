package difftest

import (
	"slices"
	"strings"
)

// shrinkKaleidoscope relies on the generator's layout: an item on each line, and parentheses round each operation.
func shrinkKaleidoscope(text string, fails func(string) bool) string {
	edits := []edit{dropLines, replaceGroups(func(string) string { return "0" }), replaceGroups(func(string) string { return "1" })}
	for i := range 3 {
		edits = append(edits, replaceGroups(func(group string) string {
			inside := group[strings.IndexByte(group, '(')+1:]
			if inner := outermost(groups(inside)); i < len(inner) {
				return inside[inner[i].start:inner[i].end]
			}
			return group
		}))
	}
	return shrinkWith(edits, text, fails)
}

func dropLines(text string, first, last int) (string, int) {
	lines := slices.Collect(strings.Lines(text))
	places := len(lines)
	return strings.Join(slices.Delete(lines, min(first, places), min(last, places)), ""), places
}

// A span is where a group is: some parentheses, with the name before them if they are a call's.
type span struct{ start, end int }

// groups returns those of a text in the order in which they start, apart from lists of parameters.
func groups(text string) (spans []span) {
	var open []int
	for i, c := range []byte(text) {
		if c == '(' {
			name := strings.TrimRight(text[:i], "abcdefghijklmnopqrstuvwxyz0123456789")
			open, spans = append(open, len(spans)), append(spans, span{start: len(name)})
		} else if c == ')' && len(open) > 0 {
			spans[open[len(open)-1]].end, open = i+1, open[:len(open)-1]
		}
	}
	return slices.DeleteFunc(spans, func(s span) bool {
		item := text[strings.LastIndexAny(text[:s.start], ";\n")+1 : s.start]
		return !strings.Contains(item, "(") && (strings.Contains(item, "def") || strings.Contains(item, "extern"))
	})
}

func outermost(spans []span) (kept []span) {
	for _, s := range spans {
		if len(kept) == 0 || s.start >= kept[len(kept)-1].end {
			kept = append(kept, s)
		}
	}
	return kept
}

func replaceGroups(replacement func(group string) string) edit {
	return func(text string, first, last int) (string, int) {
		spans := groups(text)
		for _, s := range slices.Backward(outermost(spans[min(first, len(spans)):min(last, len(spans))])) {
			text = text[:s.start] + replacement(text[s.start:s.end]) + text[s.end:]
		}
		return text, len(spans)
	}
}
