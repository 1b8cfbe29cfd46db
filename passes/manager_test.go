package passes_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/scalar"
)

// chain returns functions f0, f1 and so on, each of which calls the next.
func chain(t *testing.T, length int) *passes.Unit {
	t.Helper()
	var text strings.Builder
	for i := range length {
		fmt.Fprintf(&text, "func.func @f%d() {\n call @f%d() : () -> ()\n return\n}\n", i, (i+1)%length)
	}
	return parse(t, text.String())
}

func passOf(name string, run passes.Runner) *passes.Pass {
	return &passes.Pass{Name: name, New: func() passes.Runner { return run }}
}

func TestCalleesPublishFirst(t *testing.T) {
	var mu sync.Mutex
	var events, want []string
	note := func(event string) *passes.Pass {
		return passOf(event, func(op *ir.Op) error {
			mu.Lock()
			defer mu.Unlock()
			events = append(events, event+" "+op.SymbolName())
			return nil
		})
	}
	read, publish := note("read"), note("publish")
	read.ReadsCallees, publish.Publishes = true, true
	for i := 99; i >= 0; i-- {
		want = append(want, fmt.Sprint("read f", i), fmt.Sprint("publish f", i))
	}
	for _, workers := range []int{1, 2, 8} {
		unit := chain(t, 100)
		events, unit.Functions[40].Size = nil, workers%8 // It then goes ahead of its turn.
		require.NoError(t, passes.NewManager(passes.Options{Workers: workers}, passes.Nested{Steps: []passes.Step{read, publish}}).Run(unit))
		assert.Equal(t, want, events)
	}
}

func TestAFailedCalleeHoldsNothingUp(t *testing.T) {
	fail := passOf("fail", func(op *ir.Op) error { return op.Errorf("%s failed", op.SymbolName()) })
	fail.ReadsCallees, fail.Publishes = true, true
	err := passes.NewManager(passes.Options{Workers: 8}, passes.Nested{Steps: []passes.Step{fail}}).Run(chain(t, 100))
	assert.ErrorContains(t, err, "f99 failed")
}

func TestNesting(t *testing.T) {
	unit := parse(t, "func.func @a() { return }\nmodule @m { func.func @b() { return } }")
	var seen []string
	note := passOf("note", func(op *ir.Op) error {
		seen = append(seen, op.Name()+" "+op.SymbolName())
		return nil
	})
	functions := passes.Nested{Anchor: "func.func", Steps: []passes.Step{note}}
	modules := passes.Nested{Anchor: "builtin.module", Steps: []passes.Step{note, functions}}
	require.NoError(t, passes.NewManager(passes.Options{Workers: 1}, note, functions, modules).Run(unit))
	assert.Equal(t, []string{"builtin.module ", "func.func a", "builtin.module m", "func.func b"}, seen)
}

func TestVerifyEachNamesThePass(t *testing.T) {
	vandal := passOf("vandal", func(op *ir.Op) error {
		op.Regions()[0].Entry().Last().Erase()
		return nil
	})
	pipeline := passes.Nested{Steps: []passes.Step{scalar.CSE, vandal}}
	assert.NoError(t, passes.NewManager(passes.Options{}, pipeline).Run(chain(t, 1)))
	assert.ErrorContains(t, passes.NewManager(passes.Options{VerifyEach: true}, pipeline).Run(chain(t, 1)), "pass 'vandal'")
}

func TestPrintingDoesNotDependOnWorkers(t *testing.T) {
	dump := func(workers int) string {
		var out strings.Builder
		options := passes.Options{Workers: workers, PrintAfterEach: &out}
		require.NoError(t, passes.NewManager(options, passes.Nested{Steps: []passes.Step{scalar.CSE, scalar.DeadCode}}).Run(chain(t, 50)))
		return out.String()
	}
	assert.Equal(t, 50, strings.Count(dump(1), "IR Dump After cse"))
	assert.Equal(t, dump(1), dump(8))
}
