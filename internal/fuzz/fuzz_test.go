package fuzz_test

import (
	"flag"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/ksc/ksc/internal/testenv"
)

var (
	mutants = flag.Int("mutants", 2000, "how many edited texts each seeded test tries")
	seed    = flag.Uint64("seed", 1, "the seed of those edits")
)

func FuzzKaleidoscope(f *testing.F) {
	fuzz(f, kaleidoscopeSeeds(f), kaleidoscopeEditor, kaleidoscopeProperty)
}

func FuzzTyped(f *testing.F) { fuzz(f, typedSeeds(f), typedEditor, typedProperty) }

func FuzzMLIR(f *testing.F) {
	found := texts(f, "testdata", words("found.txtar"), ".mlir")
	fuzz(f, append(mlirSeeds(f), found...), mlirEditor, mlirProperty)
}

func fuzz(f *testing.F, seeds []string, e *editor, p property) {
	for _, text := range seeds {
		f.Add(text, []byte{})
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

func TestEditedKaleidoscope(t *testing.T) {
	tryEdits(t, kaleidoscopeSeeds(t), kaleidoscopeEditor, kaleidoscopeProperty, *mutants)
}

func TestEditedTyped(t *testing.T) {
	tryEdits(t, typedSeeds(t), typedEditor, typedProperty, *mutants/5)
}

func TestEditedMLIR(t *testing.T) { tryEdits(t, mlirSeeds(t), mlirEditor, mlirProperty, *mutants) }

func TestEditedOutsideMLIR(t *testing.T) {
	if *mutants < 10_000 {
		t.Skip("cutting up the outside suite pays only with -mutants=10000 or more")
	}
	tryEdits(t, pieces(t, texts(t, testenv.Shared(t, "mlir"), words("text/*.mlir run/*.mlir"))), mlirEditor, mlirProperty, *mutants)
}

// tryEdits is fuzzing with no guidance, which can be repeated. It goes on after a fault,
// and reports one text for each kind.
func tryEdits(t *testing.T, seeds []string, e *editor, p property, count int) {
	random := rand.New(rand.NewPCG(*seed, 0))
	details := regexp.MustCompile(`\d+|%\w+|@\w+`)
	reported, valid, text := map[string]bool{}, 0, ""
	for range count {
		if text == "" || random.IntN(4) == 0 {
			text = seeds[random.IntN(len(seeds))]
		}
		edited := e.edit(text, byte(random.Uint32()), random.IntN(1<<16), random.IntN(1<<16))
		if edited == text {
			continue
		}
		watchdog := time.AfterFunc(30*time.Second, func() { panic("this input hangs:\n" + edited) })
		isValid, fault := p.check(edited)
		watchdog.Stop()
		if fault != nil {
			kind, _, _ := strings.Cut(fault.Error(), "\n")
			if kind = details.ReplaceAllString(kind, ""); !reported[kind] {
				reported[kind] = true
				t.Errorf("%v\nThe input:\n%s", fault, edited)
			}
		} else if isValid {
			valid, text = valid+1, edited
		}
	}
	t.Logf("%d seeds; %d of %d edited texts were valid", len(seeds), valid, count)
	assert.Greater(t, valid, count/20, "too few edits get past the verifier")
}
