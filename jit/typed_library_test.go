package jit_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/jit"
	"github.com/ksc/ksc/objfile"
)

// A quiz is lines of input, each with the line that Go's library says a program should answer.
type quiz struct{ questions, answers []string }

func (q *quiz) ask(question string, answer ...any) {
	q.questions, q.answers = append(q.questions, question), append(q.answers, strings.TrimSuffix(fmt.Sprintln(answer...), "\n"))
}

// put runs a program that defines answer(line), and prints a line in that.
func (q *quiz) put(t *testing.T, program string) {
	t.Helper()
	var output strings.Builder
	options := jit.Options{Input: strings.NewReader(strings.Join(q.questions, "\n") + "\n"), Output: &output}
	require.NoError(t, jit.Run(t.Context(), options, ksc.Text("quiz.ks", program+"\nwhile hasInput() { answer(readLine()) };")))
	answers := strings.Split(output.String(), "\n")
	require.Len(t, answers, len(q.answers)+1)
	for i, wanted := range q.answers {
		if answers[i] != wanted { // It is quicker than require.
			require.Equal(t, wanted, answers[i], "line %d: %s", i+1, q.questions[i])
		}
	}
}

// shortest has the digits of strconv, and changes to exponents where fmt does.
func shortest(x float64, bits int) string {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return strings.ToLower(strings.TrimPrefix(fmt.Sprint(x), "+"))
	}
	text := strconv.FormatFloat(x, 'e', -1, bits)
	if exponent, _ := strconv.Atoi(text[strings.IndexByte(text, 'e')+1:]); exponent < -4 || exponent > 20 {
		return text
	}
	return strconv.FormatFloat(x, 'f', -1, bits)
}

func TestFloatsPrintAsTheShortestTextThatReadsBack(t *testing.T) {
	var q quiz
	ask := func(double uint64, single uint32) {
		if math.Float32frombits(single&^(1<<31)) == 0x1p-12 {
			single = 0 // It is halfway between two shortest texts, and this once strconv takes the odd one.
		}
		q.ask(fmt.Sprint(double, single), shortest(math.Float64frombits(double), 64), shortest(float64(math.Float32frombits(single)), 32))
	}
	around := func(double uint64, single uint32) {
		ask(double-1, single-1)
		ask(double, single)
		ask(double+1, single+1)
	}
	for n := range uint32(2048) {
		around(uint64(n)<<52, n<<23)
		ask(uint64(n), n)
		around(math.Float64bits(math.Pow10(int(n%640)-325)), math.Float32bits(float32(math.Pow10(int(n%90)-47))))
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 30000 {
		ask(random.Uint64(), random.Uint32())
		short := float64(random.Int64()>>random.IntN(64)) * math.Pow(2, float64(random.IntN(40)-20)) / math.Pow10(random.IntN(3))
		ask(math.Float64bits(short), math.Float32bits(float32(short)))
	}
	q.put(t, `def answer(line: string): void var both = fields(line) in println(fromBits(u64(both[0])), fromBits(u32(both[1])));`)
}

func TestFixedDecimalsAreRoundedExactly(t *testing.T) {
	var q quiz
	random := rand.New(rand.NewPCG(2, 2))
	for i := range 6000 {
		x := []float64{random.NormFloat64(), float64(random.IntN(4000)) / 256, float64(random.IntN(4000)) / 1000, math.Ldexp(random.Float64(), random.IntN(200)-100)}[i%4]
		decimals := random.IntN(1 + random.IntN(30))
		if i%100 == 0 {
			x, decimals = math.Ldexp(random.Float64(), random.IntN(2100)-1080), random.IntN(1101)
		}
		q.ask(fmt.Sprint(math.Float64bits(x), decimals), strconv.FormatFloat(x, 'f', decimals, 64))
	}
	q.put(t, `def answer(line: string): void var both = fields(line) in println(fixed(fromBits(u64(both[0])), int(both[1])));`)
}

func orBad[T any](x T, err error) any {
	if err != nil {
		return "bad"
	}
	return x
}

func TestStringsBecomeTheNumbersThatStrconvSays(t *testing.T) {
	texts := strings.Split("|.|-|+.e1|1e|1e+|1.2.3| 1|1 |--1|inf|-Infinity|nan|infin|-0|0e99999999999999999999|1e99999999999999999999|1e-99999999999999999999|"+
		"9007199254740993|9007199254740993.0000000000000001|1.7976931348623158e308|1.7976931348623159e308|2.4703282292062327e-324|2.4703282292062328e-324|"+
		"1.00000005960464477539062500001|9223372036854775807|9223372036854775808|-9223372036854775809|18446744073709551615|18446744073709551616|"+
		"184467440737095516150|-128|-129|127|128", "|")
	random := rand.New(rand.NewPCG(3, 3))
	digits := func(most int) string { return randomText(random, "0123456789", random.IntN(most)) }
	for range 3000 {
		texts = append(texts, digits(22), "-"+digits(4), digits(12)+"."+digits(12), digits(9)+"."+digits(14)+"e"+strconv.Itoa(random.IntN(700)-350), randomText(random, "01.eE+-", 4))
	}
	var q quiz
	for _, text := range texts {
		double, doubleError := strconv.ParseFloat(text, 64)
		single, singleError := strconv.ParseFloat(text, 32)
		unsigned := strings.TrimPrefix(text, "+")
		if n, err := strconv.Atoi(text); err == nil && n == 0 {
			unsigned = "0"
		}
		q.ask(text, orBad(strconv.ParseInt(text, 10, 64)), orBad(strconv.ParseInt(text, 10, 8)), orBad(strconv.ParseUint(unsigned, 10, 64)),
			orBad(shortest(double, 64), doubleError), orBad(shortest(single, 32), singleError))
	}
	q.put(t, `def as[T](s: string): string try string(T(s)) catch e "bad";
		def answer(s: string): void println(as[int](s), as[i8](s), as[u64](s), as[double](s), as[float](s));`)
}

func randomText(random *rand.Rand, alphabet string, length int) string {
	text := make([]byte, length)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(text)
}

func TestStringsAreCutAsGoCutsThem(t *testing.T) {
	var q quiz
	random, isBlank := rand.New(rand.NewPCG(4, 4)), func(r rune) bool { return r == ' ' || r == '\t' }
	for i := range 4000 {
		alphabet := []string{"ab", "aaaaaaaaaaaaaaaaaaab", "aB \t", "a\x80\x90\xa0\xbf\xc1\xc2\xe0\xed\xf0\xf4"}[i%4]
		s, part := randomText(random, alphabet, random.IntN(200)), randomText(random, alphabet, random.IntN(1+random.IntN(40)))
		q.ask(s+"|"+part, strings.Index(s, part), strings.Split(s, part), strings.ReplaceAll(s, part, "xy"), strings.FieldsFunc(s, isBlank), []rune(s), string([]rune(s)))
	}
	q.put(t, `def answer(line: string): void {
		var s = split(line, "|")[0], part = split(line, "|")[1], again = "";
		for code in codePoints(s) { again += character(code) };
		println(find(s, part), split(s, part), replace(s, part, "xy"), fields(s), codePoints(s), again)
	};`)
}

func TestArraysOfAnyPatternAreSorted(t *testing.T) {
	var q quiz
	random := rand.New(rand.NewPCG(5, 5))
	for i := range 300 {
		numbers, words := make([]int, random.IntN(2+i*2)), []string{}
		for j := range numbers {
			numbers[j] = []int{random.IntN(1000), random.IntN(3), j, -j, min(j, len(numbers)-j), j % 17, j + 50*(random.IntN(40)/39)}[i%7]
			words = append(words, fmt.Sprintf("%0*d", []int{0, 9, 45}[i%3], numbers[j]))
		}
		falling := slices.SortedFunc(slices.Values(numbers), func(a, b int) int { return cmp.Compare(b, a) })
		q.ask(strings.Join(words, " "), slices.Sorted(slices.Values(numbers)), falling, slices.Sorted(slices.Values(words)))
	}
	q.put(t, `def answer(line: string): void {
		var words = fields(line), rising: [int];
		for word in words { rising = append(rising, int(word)) };
		var falling = clone(rising);
		sort(rising); sortBy(falling, def(a, b) a > b); sort(words);
		println(rising, falling, words)
	};`)
}

// The comparison is McIlroy's adversary, which settles each value only when it must, so as to make every pivot bad.
func TestNoOrderMakesSortingQuadratic(t *testing.T) {
	q := quiz{[]string{"20000"}, []string{"true true"}}
	q.put(t, `def answer(line: string): void {
		var n = int(line), value = zeros[int](n) + n, items = zeros[int](n), settled: int = 2, candidate: int = 0, calls: int = 0;
		for i in 0..n { items[i] = i };
		value[0] = 1; value[1] = 0;
		sortBy(items, def(a, b) {
			calls += 1;
			if value[a] == n && value[b] == n { value[if a == candidate then a else b] = settled; settled += 1 };
			if value[a] == n then candidate = a else if value[b] == n then candidate = b;
			value[a] < value[b]
		});
		var isSorted = true;
		for i in 1..n { if value[items[i]] < value[items[i - 1]] then isSorted = false };
		println(isSorted, calls < 100 * n)
	};`)
}

// A walk is a loop over the map, which makes the next change at each entry that it comes to.
func TestMapsKeepTheirOrderWhileTheyChange(t *testing.T) {
	type entry struct {
		key       string
		value     int
		isDeleted bool
	}
	var q quiz
	var entries []*entry
	live, random := map[string]*entry{}, rand.New(rand.NewPCG(6, 6))
	for round := range 300 {
		var changes, seen []string
		change := func() {
			n := random.IntN(200)
			key := strings.Repeat("k", n%19) + strconv.Itoa(n)
			if e := live[key]; random.IntN(100) < []int{10, 50, 99}[round/20%3] {
				if changes = append(changes, "-"+key); e != nil {
					e.isDeleted = true
				}
				delete(live, key)
				return
			} else if e == nil {
				live[key] = &entry{key: key}
				entries = append(entries, live[key])
			}
			changes = append(changes, "+"+key)
			live[key].value++
		}
		for range 30 {
			change()
		}
		for i := 0; i < len(entries); i++ {
			if e := entries[i]; !e.isDeleted {
				seen = append(seen, fmt.Sprint(e.key, ":", e.value))
				change()
			}
		}
		q.ask(strings.Join(changes, " "), seen, len(live))
	}
	q.put(t, `global m = map[string]int{};
		def change(c: string): void if c[0] == '-' then delete(m, c[1..]) else m[c[1..]] = get(m, c[1..], 0) + 1;
		def answer(line: string): void {
			var changes = fields(line), seen: [string];
			for c in changes[..30] { change(c) };
			for key, value in m { change(changes[30 + len(seen)]); seen = append(seen, key + ":" + string(value)) };
			println(seen, len(m))
		};`)
}

func TestAProgramReachesOnlyWhatTheOptionsGive(t *testing.T) {
	for _, interpret := range []bool{false, true} {
		path := filepath.Join(t.TempDir(), "file")
		program := ksc.Text("world.ks", fmt.Sprintf(`
			println(args(), try readLine() catch e e, quote(readAll()), double("1e-30"));
			println(try { writeFile(%q, "text"); readFile(%[1]q) } catch e e);
			printError("late"); exit(259); println("never");`, path))
		run := func(options jit.Options) string {
			var output strings.Builder
			options.Output, options.Interpret = &output, interpret
			var exit *jit.Exit
			require.ErrorAs(t, jit.Run(t.Context(), options, program), &exit)
			assert.Equal(t, 3, exit.Status)
			return output.String()
		}
		assert.Equal(t, "[] standard input has no more lines \"\" 1e-30\ncannot create "+path+": operation not permitted\n", run(jit.Options{}))
		assert.NoFileExists(t, path)

		var errors strings.Builder
		assert.Equal(t, "[a b] one \"two\\n\" 1e-30\ntext\n", run(jit.Options{
			Args: []string{"a", "b"}, Input: iotest.OneByteReader(strings.NewReader("one\r\ntwo\n")), Errors: &errors,
			Allow: func(name string) bool { return name == "open" || jit.IsBasic(name) },
		}))
		assert.Equal(t, "late\n", errors.String())
		require.NoError(t, os.Remove(path))
	}
}

func TestAProgramCompilesOnlyTheLibraryThatItNeeds(t *testing.T) {
	compiled := func(text string) string {
		file, err := ksc.Build(objfile.Executable, ksc.Options{}, ksc.Text("small.ks", text))
		require.NoError(t, err)
		return strings.Join(regexp.MustCompile(`ksc\.[\w.]+`).FindAllString(string(file), -1), " ")
	}
	assert.NotRegexp(t, `ksc\.(heap|system)`, compiled(`println(1.5, "text", true);`))
	assert.NotRegexp(t, `_writeFloat|ksc\.system`, compiled(`println([int]{1}[2]);`))
	assert.Regexp(t, `_writeFloat.* ksc\.heap\.`, compiled(`println(string(1.5));`))
}
