package twins

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
)

type entry struct {
	word  string
	count int
}

func countWords(text string, counts map[string]int) {
	folded := strings.ToLower(text)
	for i := 0; i < len(folded); i++ {
		start := i
		for i < len(folded) && folded[i] >= 'a' && folded[i] <= 'z' {
			i++
		}
		if i > start {
			counts[folded[start:i]]++
		}
	}
}

func words(args []string, in io.Reader, out io.Writer) error {
	counts, lines := map[string]int{}, bufio.NewScanner(in)
	for lines.Scan() {
		countWords(lines.Text(), counts)
	}
	entries, total := make([]entry, 0, len(counts)), 0
	for word, count := range counts {
		entries, total = append(entries, entry{word, count}), total+count
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if a.count != b.count {
			return cmp.Compare(b.count, a.count)
		}
		return strings.Compare(a.word, b.word)
	})
	for _, e := range entries[:min(intArgument(args, 0, 10), len(entries))] {
		fmt.Fprintf(out, "%7d %s\n", e.count, e.word)
	}
	fmt.Fprintln(out, total, "words,", len(counts), "different")
	return lines.Err()
}
