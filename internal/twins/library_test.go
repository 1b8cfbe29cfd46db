//go:build linux

package twins_test

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/jit"
)

const (
	count = 300_000
	// A job is given random numbers, and the same as strings. The program reports its best time.
	timing = `def best(): double {
		var least = inf;
		for _ in 0..3 {
			var numbers = zeros[int](%d), words: [string], total: int = 0;
			for i in 0..len(numbers) { numbers[i] = randomInt(1 << 40); words = append(words, string(numbers[i])) };
			var start = clock();
			%s;
			least = min(least, clock() - start);
			println(total)
		};
		least
	};
	printError(string(best()));`
)

func tally[K comparable](keys []K) int {
	m := map[K]int{}
	for range 4 {
		for _, key := range keys {
			m[key]++
		}
	}
	return len(m)
}

func printing[T any](value func(int) T) func([]int, []string) {
	return func(numbers []int, _ []string) {
		out := bufio.NewWriter(io.Discard)
		for _, n := range numbers {
			fmt.Fprintln(out, value(n))
		}
	}
}

// BenchmarkLibrary reports how many times as fast as Go's library Kaleidoscope's is, in memory.
func BenchmarkLibrary(b *testing.B) {
	const tallying = "var m = map[%s]int{}; for _ in 0..4 { for key in %s { m[key] = get(m, key, 0) + 1 } }; total = len(m)"
	for _, job := range []struct {
		name, ours string
		theirs     func(numbers []int, words []string)
	}{
		{"sort-ints", "sort(numbers)", func(numbers []int, _ []string) { slices.Sort(numbers) }},
		{"sort-strings", "sort(words)", func(_ []int, words []string) { slices.Sort(words) }},
		{"sort-by", "sortBy(numbers, def(a, b) a < b)", func(numbers []int, _ []string) { slices.SortFunc(numbers, cmp.Compare) }},
		{"map-ints", fmt.Sprintf(tallying, "int", "numbers"), func(numbers []int, _ []string) { tally(numbers) }},
		{"map-strings", fmt.Sprintf(tallying, "string", "words"), func(_ []int, words []string) { tally(words) }},
		{"print-ints", "for n in numbers { println(n) }", printing(func(n int) int { return n })},
		{"print-doubles", "for n in numbers { println(double(n) / 7e9) }", printing(func(n int) float64 { return float64(n) / 7e9 })},
	} {
		b.Run(job.name, func(b *testing.B) {
			ours, theirs := math.Inf(1), math.Inf(1)
			for b.Loop() {
				var report strings.Builder
				require.NoError(b, jit.Run(b.Context(), jit.Options{Errors: &report}, ksc.Text("job.ks", fmt.Sprintf(timing, count, job.ours))))
				taken, err := strconv.ParseFloat(strings.TrimSpace(report.String()), 64)
				require.NoError(b, err)
				ours = min(ours, taken)
				for range 3 {
					numbers, words := make([]int, count), make([]string, count)
					for i := range numbers {
						numbers[i] = rand.IntN(1 << 40)
						words[i] = strconv.Itoa(numbers[i])
					}
					start := time.Now()
					job.theirs(numbers, words)
					theirs = min(theirs, time.Since(start).Seconds())
				}
			}
			compare(b, ours, theirs)
		})
	}
}
