package fuzz_test

import (
	"flag"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/ksc/ksc/internal/testenv"
)

var (
	mutants = testenv.Count("mutants", 500, 10_000, "how many edited texts each seeded test tries")
	seed    = flag.Uint64("seed", 1, "the seed of those edits")
)

func FuzzKaleidoscope(f *testing.F) {
	fuzz(f, kaleidoscopeSeeds(f), kaleidoscopeEditor, kaleidoscopeProperty)
}

func FuzzTyped(f *testing.F) { fuzz(f, typedSeeds(f), typedEditor, typedProperty) }

func FuzzMLIR(f *testing.F) {
	found := texts(f, "testdata", words("found.txtar"), ".mlir")
	seeds := mlirSeeds(f)
	if flag.Lookup("test.fuzz").Value.String() == "" {
		// With no edits, a seed in generic form would only repeat its twin, whose round trip goes through that form.
		seeds = slices.DeleteFunc(seeds, func(text string) bool { return strings.Contains(text, `"builtin.module"()`) })
	}
	fuzz(f, append(seeds, found...), mlirEditor, mlirProperty)
}

func fuzz(f *testing.F, seeds []string, e *editor, p property) {
	isFuzzing := flag.Lookup("test.fuzz").Value.String() != ""
	for i, text := range seeds {
		if isFuzzing || i%testenv.Size(4, 1) == 0 {
			f.Add(text, []byte{})
		}
	}
	f.Fuzz(func(t *testing.T, text string, script []byte) {
		if len(text) > 4*maxSeedSize {
			t.Skip()
		}
		text = e.apply(text, script)
		if _, fault := p.check(text); fault != nil {
			t.Fatalf("%v\nThe input:\n%s", fault, text)
		}
	})
}

// A typed program brings much of the library with it, and takes a hundred times as long as a classic one.
func TestEditedKaleidoscope(t *testing.T) {
	var classic, typed []string
	for _, text := range kaleidoscopeSeeds(t) {
		if strings.ContainsAny(text, `{"`) {
			typed = append(typed, text)
		} else {
			classic = append(classic, text)
		}
	}
	tryEdits(t, classic, kaleidoscopeEditor, kaleidoscopeProperty, mutants())
	tryEdits(t, typed, kaleidoscopeEditor, kaleidoscopeProperty, mutants()/40)
}

func TestEditedTyped(t *testing.T) {
	tryEdits(t, typedSeeds(t), typedEditor, typedProperty, mutants()/20)
}

func TestEditedMLIR(t *testing.T) { tryEdits(t, mlirSeeds(t), mlirEditor, mlirProperty, mutants()) }

// Among all the seeds these are too few to be picked often.
func TestEditedForeignMLIR(t *testing.T) {
	seeds := pieces(t, texts(t, "../..", words("dialects/ffi/testdata/*.mlir llvmdialect/thunks/testdata/*.mlir")))
	tryEdits(t, seeds, mlirEditor, mlirProperty, mutants()/2)
}

func TestEditedOutsideMLIR(t *testing.T) {
	if mutants() < 10_000 {
		t.Skip("cutting up the outside suite pays only with KSC_LONG=1, or -mutants=10000 or more")
	}
	tryEdits(t, pieces(t, texts(t, testenv.Shared(t, "mlir"), words("text/*.mlir run/*.mlir"))), mlirEditor, mlirProperty, mutants())
}

// tryEdits is fuzzing with no guidance, which can be repeated.
func tryEdits(t *testing.T, seeds []string, e *editor, p property, count int) {
	random := rand.New(rand.NewPCG(*seed, 0))
	found, text := findings{t: t}, ""
	for range count {
		if text == "" || random.IntN(4) == 0 {
			text = seeds[random.IntN(len(seeds))]
		}
		if edited := e.edit(text, byte(random.Uint32()), random.IntN(1<<16), random.IntN(1<<16)); edited != text && found.try(p, edited) {
			text = edited
		}
	}
	found.requireSomeValid(count)
}

// findings goes on after a fault, and reports one text for each kind.
type findings struct {
	t     *testing.T
	kinds []string
	valid int
}

var details = regexp.MustCompile(`\d+|%\w+|@\w+`)

// try reports whether a text is valid, and finds no fault.
func (f *findings) try(p property, text string) bool {
	watchdog := time.AfterFunc(30*time.Second, func() { panic("this input hangs:\n" + text) })
	isValid, fault := p.check(text)
	if watchdog.Stop(); fault != nil {
		kind, _, _ := strings.Cut(fault.Error(), "\n")
		if kind = details.ReplaceAllString(kind, ""); !slices.Contains(f.kinds, kind) {
			f.kinds = append(f.kinds, kind)
			f.t.Errorf("%v\nThe input:\n%s", fault, text)
		}
	} else if isValid {
		f.valid++
	}
	return isValid && fault == nil
}

func (f *findings) requireSomeValid(count int) {
	f.t.Logf("%d of %d texts were valid", f.valid, count)
	assert.Greater(f.t, f.valid, count/20, "too few texts get past the verifier")
}
