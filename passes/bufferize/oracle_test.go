package bufferize_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/dialects/bufferization"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/linalg"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
	"github.com/ksc/ksc/ir/interp/libc"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/bufferize"
)

var registry = ir.NewRegistry(ksc.Dialects()...)

func parse(t testing.TB, text string) ir.ModuleOp {
	t.Helper()
	module, err := ir.Parse(ir.NewSource("test.mlir", text), registry)
	require.NoError(t, err)
	require.NoError(t, ir.Verify(module.Op))
	return module
}

// named returns a pipeline of passes, each of which is a name and then any options.
func named(t testing.TB, list ...string) (steps []passes.Step) {
	t.Helper()
	for _, text := range list {
		name, options, _ := strings.Cut(text, " ")
		for _, pass := range bufferize.Named() {
			if pass.Name != name {
				continue
			}
			configured, err := pass.With(options)
			require.NoError(t, err)
			if pass.OnModule {
				steps = append(steps, configured)
			} else {
				steps = append(steps, passes.Throughout{configured})
			}
		}
	}
	require.Len(t, steps, len(list))
	return steps
}

func apply(module ir.ModuleOp, steps []passes.Step) error {
	return passes.NewManager(passes.Options{VerifyEach: true, Workers: 1}, steps...).Run(passes.UnitOf(module))
}

func after(t testing.TB, text string, steps []passes.Step) ir.ModuleOp {
	t.Helper()
	module := parse(t, text)
	require.NoError(t, apply(module, steps))
	return module
}

func requireNoTensors(t testing.TB, module ir.ModuleOp) {
	t.Helper()
	module.WalkAll(func(op *ir.Op) {
		require.NotEqual(t, bufferization.Dialect, op.Def().Dialect(), op.Name())
		for _, use := range op.Operands() {
			require.False(t, ir.IsTensor(use.Value().Type()), op.Name())
		}
	})
}

// uncounted marks an op that a trace leaves out.
const uncounted = "test.uncounted"

// trace is what a run of a program did.
type trace struct {
	output                string
	allocs, frees, copies int
	peak                  int // The most buffers at one time.
}

// observe interprets a function, which spoils the module. The program may call @show with an i32, and @coin for an i1.
// The interpreter itself stops at a bad access or a second free.
func observe(t testing.TB, module ir.ModuleOp, entry string) (seen trace, err error) {
	t.Helper()
	var output strings.Builder
	var tosses uint32
	hooks := map[string]func(args []interp.Value) []interp.Value{
		"show": func(args []interp.Value) []interp.Value {
			fmt.Fprint(&output, ir.AttrString(args[0]), "\n")
			return nil
		},
		"coin": func([]interp.Value) []interp.Value {
			tosses = tosses*1664525 + 1013904223
			return []interp.Value{ir.BoolAttrOf(tosses>>20&1 == 1)}
		},
	}
	counters := map[*ir.OpDef]*int{memref.AllocDef: &seen.allocs, memref.DeallocDef: &seen.frees, memref.CopyDef: &seen.copies, linalg.CopyDef: &seen.copies}
	var counted []*ir.Op
	module.WalkAll(func(op *ir.Op) {
		if counters[op.Def()] != nil && op.Attr(uncounted) == nil {
			counted = append(counted, op)
		}
	})
	for _, op := range counted {
		b, name, counter := ir.NewBuilder(module.Body()), "count."+op.Name(), counters[op.Def()]
		if hooks[name] == nil {
			fn.Declare(b, name, nil, nil)
			hooks[name] = func([]interp.Value) []interp.Value {
				*counter++
				seen.peak = max(seen.peak, seen.allocs-seen.frees)
				return nil
			}
		}
		b.Before(op)
		fn.Call(b, nil, name)
	}
	host := ksc.Host{System: libc.System{Output: &output}, Function: func(name string) interp.Function {
		if hook := hooks[name]; hook != nil {
			return func(_ *interp.Frame, args []interp.Value) []interp.Value { return hook(args) }
		}
		return nil
	}}
	options := host.Options()
	options.MaxSteps = 1 << 20
	_, err = interp.New(options, module).Call(t.Context(), entry)
	seen.output = output.String()
	return seen, err
}

// check runs @main before and after some passes, and requires the same output and no leak.
func check(t testing.TB, text string, pipelines ...[]passes.Step) (last trace) {
	t.Helper()
	want, err := observe(t, parse(t, text), "main")
	require.NoError(t, err, text)
	for i, steps := range pipelines {
		module := parse(t, text)
		require.NoError(t, apply(module, steps), "pipeline %d of\n%s", i, text)
		requireNoTensors(t, module)
		transformed := module.Clone()
		if last, err = observe(t, module, "main"); err != nil || last.output != want.output || last.allocs != last.frees {
			t.Fatalf("pipeline %d: error %v, %d allocations, %d frees, output\n%q\nand not\n%q\nfrom\n%s\nwhich became\n%s",
				i, err, last.allocs, last.frees, last.output, want.output, text, transformed)
		}
	}
	return last
}

// everyPipeline lists ways to bufferize and free. The last is the driver's without optimisation.
func everyPipeline(t testing.TB) [][]passes.Step {
	const oneShot, free = "one-shot-bufferize bufferize-function-boundaries", "buffer-deallocation-pipeline"
	return [][]passes.Step{
		named(t, oneShot, free, "convert-bufferization-to-memref"),
		named(t, "eliminate-empty-tensors", "empty-tensor-to-alloc-tensor", oneShot+" function-boundary-type-conversion=identity-layout-map",
			"drop-equivalent-buffer-results", "buffer-hoisting", "buffer-loop-hoisting", free, "convert-bufferization-to-memref"),
		bufferize.Steps(true),
		bufferize.Steps(false),
	}
}
