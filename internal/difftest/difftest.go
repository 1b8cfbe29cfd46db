// Package difftest looks for wrong code. It runs random programs on the interpreter and on
// each other engine, and shrinks any on which they differ. A typed program says for itself what is right.
//
// An engine is a few commands, so a crash or a hang is one program's failure, and a report can
// say just what to type. Programs are joined into batches, which are programs too.
package difftest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/ksc/ksc/internal/ksgen"
	"github.com/ksc/ksc/internal/mlirgen"
	"github.com/ksc/ksc/internal/typedgen"
)

// How many programs the tests run, from seed 0.
const (
	QuickPrograms = typedEvery // The fewest with a typed program among them.
	LongPrograms  = 1600       // With KSC_LONG=1.
)

// typedEvery is how far apart the seeds of typed programs are. They cannot be joined, and take far longer than the others.
const typedEvery = 401

// Options say what to run.
type Options struct {
	KSC         string // The compiler's path.
	Engines     []Engine
	First       uint64 // The first seed.
	Programs    int
	OnlyArrays  bool // Whether to skip the seeds of all other programs.
	OnlyNests   bool // The same for programs of loop nests.
	OnlyTyped   bool // The same for typed Kaleidoscope.
	MaxFailures int  // The run ends once it has so many.
	Shrink      bool // Whether to make failures small.
}

// Build compiles ksc into a folder, with some flags for go build, and returns its path.
func Build(dir string, flags ...string) (string, error) {
	path := filepath.Join(dir, "ksc")
	args := slices.Concat([]string{"build", "-ldflags=-w", "-o", path}, flags, []string{"github.com/ksc/ksc/cmd/ksc"})
	if output, err := exec.Command("go", args...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, output)
	}
	return path, nil
}

// A language is what the runner needs of one kind of program.
type language struct {
	file     string
	generate func(seed uint64) string
	join     func(programs []string) string
	shrink   func(text string, fails func(string) bool) string
}

var (
	portableMLIR   = &language{"case.mlir", func(seed uint64) string { return mlirgen.Program(seed, true) }, mlirgen.Join, shrinkMLIR}
	anyMLIR        = &language{"case.mlir", func(seed uint64) string { return mlirgen.Program(seed, false) }, mlirgen.Join, shrinkMLIR}
	portableArrays = &language{"case.mlir", func(seed uint64) string { return mlirgen.ArrayProgram(seed, true) }, mlirgen.Join, shrinkMLIR}
	anyArrays      = &language{"case.mlir", func(seed uint64) string { return mlirgen.ArrayProgram(seed, false) }, mlirgen.Join, shrinkMLIR}
	nests          = &language{"case.mlir", mlirgen.NestProgram, mlirgen.Join, shrinkMLIR}
	kaleidoscope   = &language{"case.ks", func(seed uint64) string { text, _ := ksgen.Program(seed); return text }, ksgen.Join, shrinkKaleidoscope}
	// Its programs say what they print, and only their generator can shrink them and still know that.
	typed = &language{file: "case.ks", generate: typedgen.Program}

	arrays = []*language{portableArrays, anyArrays}
)

func languageOf(seed uint64) *language {
	if seed%typedEvery == typedEvery-1 {
		return typed
	}
	switch seed % 8 {
	case 7:
		return kaleidoscope
	case 6, 5:
		if seed%32 == 5 {
			return nests
		}
		return anyMLIR
	case 4:
		if seed%32 == 4 {
			return portableArrays
		}
		return anyArrays
	}
	return portableMLIR
}

// expect returns what a program should print.
func (l *language) expect(s sandbox, text string) outcome {
	if l == typed {
		return outcome{output: typedgen.Output(text)}
	}
	return s.run(interpreter, l.file, text)
}

// Program returns the program for a seed, and a name for its file.
func Program(seed uint64) (file, text string) {
	l := languageOf(seed)
	return l.file, l.generate(seed)
}

// A batch is some programs in one language.
type batch struct {
	*language
	seeds    []uint64
	programs []string
}

func (b batch) part(from, to int) batch {
	return batch{b.language, b.seeds[from:to], b.programs[from:to]}
}

func (b batch) text() string {
	if len(b.programs) == 1 {
		return b.programs[0]
	}
	return b.join(b.programs)
}

// batchSize is enough to hide the start of qemu or LLVM.
const batchSize = 200

// Result is what a run found.
type Result struct {
	// Agreed counts, for each engine, the programs that printed there what they should.
	Agreed   map[string]int
	Failures []Failure
}

var errEnough = errors.New("enough failures")

type run struct {
	Options
	mu sync.Mutex
	Result
}

// Run compares the engines, using all cores. Its error is about the run, not about a program.
func Run(ctx context.Context, options Options) (Result, error) {
	r := &run{Options: options, Result: Result{Agreed: map[string]int{}}}
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	size := batchSize
	if options.OnlyTyped {
		size = 1
	}
	for seeds := range slices.Chunk(r.seeds(), size) {
		if running.Err() == nil {
			group.Go(func() error { return r.checkSeeds(running, seeds) })
		}
	}
	if err := group.Wait(); !errors.Is(err, errEnough) && err != nil {
		return r.Result, err
	}
	for i := 0; r.Shrink && i < len(r.Failures); i++ {
		err := inSandbox(ctx, r.KSC, func(s sandbox) error { r.Failures[i].shrink(s); return nil })
		if err != nil {
			return r.Result, err
		}
	}
	return r.Result, ctx.Err()
}

func (o Options) seeds() (seeds []uint64) {
	for seed := o.First; len(seeds) < o.Programs; seed++ {
		if l := languageOf(seed); (!o.OnlyArrays || slices.Contains(arrays, l)) && (!o.OnlyNests || l == nests) && (!o.OnlyTyped || l == typed) {
			seeds = append(seeds, seed)
		}
	}
	return seeds
}

func inSandbox(ctx context.Context, ksc string, work func(sandbox) error) error {
	dir, err := os.MkdirTemp("", "difftest")
	if err != nil {
		return err
	}
	return errors.Join(work(sandbox{ctx, ksc, dir}), os.RemoveAll(dir))
}

func (r *run) checkSeeds(ctx context.Context, seeds []uint64) error {
	return inSandbox(ctx, r.KSC, func(s sandbox) error {
		for _, l := range []*language{portableMLIR, anyMLIR, portableArrays, anyArrays, nests, kaleidoscope, typed} {
			b := batch{language: l}
			for _, seed := range seeds {
				if languageOf(seed) == l {
					b.seeds, b.programs = append(b.seeds, seed), append(b.programs, l.generate(seed))
				}
			}
			if err := r.checkBatch(s, b); err != nil {
				return err
			}
		}
		return nil
	})
}

// checkBatch stops at the first engine that fails, as the others would mostly repeat it.
func (r *run) checkBatch(s sandbox, b batch) error {
	if len(b.seeds) == 0 {
		return nil
	} else if len(b.seeds) > 1 && b.join == nil {
		return cmp.Or(r.checkBatch(s, b.part(0, 1)), r.checkBatch(s, b.part(1, len(b.seeds))))
	}
	text := b.text()
	want := b.expect(s, text)
	for _, engine := range r.Engines {
		if !engine.takes(b.language) {
			continue
		}
		agreed := len(b.seeds)
		var failure *Failure
		if engine.oneIn > 1 {
			agreed = (agreed + engine.oneIn - 1) / engine.oneIn
			for i := 0; i < agreed && failure == nil; i++ {
				failure = narrow(s, engine, b.part(i, i+1))
			}
		} else if got := s.run(engine, b.file, text); !got.agreesWith(want) {
			// Only a busy machine excuses a failure that does not come again.
			if failure = narrow(s, engine, b); failure == nil && !got.timedOut && !want.timedOut {
				failure = &Failure{Seeds: b.seeds, Engine: engine, Text: text, language: b.language, want: want, got: got, once: true}
			} else if want.timedOut {
				want = b.expect(s, text)
			}
		}
		if err := r.record(s.ctx, engine, agreed, failure); err != nil || failure != nil {
			return err
		}
	}
	return nil
}

func (r *run) record(ctx context.Context, engine Engine, agreed int, failure *Failure) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case ctx.Err() != nil: // The commands were killed.
		return ctx.Err()
	case failure == nil:
		r.Agreed[engine.Name] += agreed
	case len(r.Failures) < r.MaxFailures:
		r.Failures = append(r.Failures, *failure)
	}
	if len(r.Failures) >= r.MaxFailures {
		return errEnough
	}
	return nil
}

// narrow returns the failure of a batch, if it has one, in as few of its programs as halving can find.
func narrow(s sandbox, engine Engine, b batch) *Failure {
	failure := &Failure{Seeds: b.seeds, language: b.language, Engine: engine}
	if !failure.try(s, b.text()) {
		return nil
	}
	if half := len(b.seeds) / 2; half > 0 {
		for _, part := range []batch{b.part(0, half), b.part(half, len(b.seeds))} {
			if smaller := narrow(s, engine, part); smaller != nil {
				return smaller
			}
		}
	}
	return failure
}
