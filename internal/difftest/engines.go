package difftest

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/internal/typedgen"
)

// An Engine is one way to run a program.
type Engine struct {
	Name string
	// Commands are run in turn, and the last prints the program's output. FILE stands for its file.
	Commands []string
	only     []*language // If it is not for all.
	oneIn    int         // A slow engine takes this share of the programs, one at a time.
}

func (e Engine) takes(l *language) bool { return e.only == nil || slices.Contains(e.only, l) }

var interpreter = Engine{Name: "the interpreter", Commands: []string{"ksc run -interpret FILE"}}

// checkPasses names the pass that changes what a program prints. To interpret a program of nests after every pass would take seconds.
var checkPasses = Engine{Name: "-check-passes", Commands: []string{"ksc run -check-passes FILE"}, oneIn: 100,
	only: []*language{portableMLIR, anyMLIR, portableArrays, anyArrays, kaleidoscope}}

// typedEngines are for typed programs alone. The first and the last find a use after free, and the first a leak too.
var typedEngines = []Engine{
	{Name: "-interpret", only: []*language{typed}, Commands: interpreter.Commands},
	{Name: "the REPL", only: []*language{typed}, Commands: []string{"ksc < FILE"}},
	{Name: "-O2, scribbling on freed memory", only: []*language{typed}, Commands: []string{
		"env KSC_MALLOC=1 GLIBC_TUNABLES=glibc.malloc.tcache_count=0:glibc.malloc.perturb=165 ksc run FILE",
	}},
}

// Lacking returns the CPUs beyond the first whose code this amd64 machine cannot run.
func Lacking() (cpus []ksc.CPU) {
	for _, cpu := range []ksc.CPU{ksc.X86V3, ksc.X86V4} {
		if _, err := ksc.NewCompiler(ksc.Options{CPU: cpu}, ksc.Memory); err != nil && runtime.GOARCH == "amd64" {
			cpus = append(cpus, cpu)
		}
	}
	return cpus
}

// Native returns the engines that need only ksc: each level of optimisation and each CPU that this machine has.
func Native() []Engine {
	inMemory := func(flags string) Engine {
		return Engine{Name: flags, Commands: []string{"ksc run -verify-each " + flags + " FILE"}}
	}
	engines := append([]Engine{inMemory("-O0")}, typedEngines...)
	if runtime.GOARCH != "amd64" {
		engines = append(engines, inMemory("-O2"))
	}
	for _, cpu := range []ksc.CPU{ksc.X86V2, ksc.X86V3, ksc.X86V4} {
		if runtime.GOARCH != "amd64" || slices.Contains(Lacking(), cpu) {
			continue
		}
		// The options that should change nothing each go with one CPU.
		switch flags := "-O2 -cpu=" + cpu.String(); cpu {
		case ksc.X86V2:
			engines = append(engines, Engine{Name: flags, Commands: []string{"ksc -verify-each " + flags + " -o case FILE", "./case"}})
		case ksc.X86V3:
			engines = append(engines, inMemory(flags+" -g"))
		default:
			engines = append(engines, inMemory(flags))
		}
	}
	const otherPasses = "--inline --sccp --canonicalize --cse --sroa --mem2reg --loop-invariant-code-motion --expand-realloc " +
		"--memref-expand --expand-strided-metadata --canonicalize --lower-affine --convert-scf-to-cf --arith-expand --mem2reg --sccp " +
		"--remove-dead-values --canonicalize --cse --symbol-dce"
	const arrayPasses = "--canonicalize --cse --convert-elementwise-to-linalg --linalg-generalize-named-ops --linalg-fuse-elementwise-ops " +
		"--linalg-fold-unit-extent-dims --canonicalize --linalg-specialize-generic-ops --eliminate-empty-tensors --one-shot-bufferize=bufferize-function-boundaries " +
		"--canonicalize --convert-linalg-to-affine-loops --lower-vector-mask --lower-vector-multi-reduction --convert-vector-to-scf"
	through := func(name, passes string, only ...*language) Engine {
		return Engine{Name: name, only: only, Commands: []string{"ksc opt " + passes + " -o passed.mlir FILE", "ksc run -O0 passed.mlir"}}
	}
	return append(engines, checkPasses, through("ksc opt", otherPasses, anyMLIR), through("ksc opt, on arrays", arrayPasses, arrays...))
}

// Valgrind returns the engines that watch executables for a bad access, and for a buffer that is freed twice or never.
func Valgrind() (engines []Engine) {
	for _, flags := range []string{"-O0", "-O2 -cpu=x86-64-v3"} {
		engines = append(engines, Engine{Name: "valgrind " + flags, only: append([]*language{typed}, arrays...), Commands: []string{
			"ksc " + flags + " -o case FILE",
			"env KSC_MALLOC=1 valgrind -q --error-exitcode=1 --undef-value-errors=no --leak-check=full ./case",
			"./case", // Valgrind's own floats are not exact, so the output is taken from a plain run.
		}})
	}
	return engines
}

// Emulated returns the engines that run arm64 code under qemu.
func Emulated() (engines []Engine) {
	for _, level := range []string{"-O0", "-O2"} {
		engines = append(engines, Engine{Name: "arm64 " + level, Commands: []string{
			"ksc -verify-each -target=linux/arm64 " + level + " -o case FILE", "qemu-aarch64 -L " + testenv.ARM64Root + " ./case",
		}})
	}
	return engines
}

//go:embed kaleidoscope.ll
var kaleidoscopeLibrary string

// LLVM returns the engines that use MLIR's and LLVM's own tools.
func LLVM() []Engine {
	// There is no --arith-expand, which takes the two zeros to be equal in a minimum.
	const lowering = "--expand-realloc --memref-expand --expand-strided-metadata --affine-expand-index-ops --lower-affine " +
		"--convert-math-to-funcs --convert-scf-to-cf --convert-arith-to-llvm --convert-vector-to-llvm --convert-to-llvm --reconcile-unrealized-casts"
	// Without the last two options, MLIR's bufferization gets some programs wrong and refuses others.
	const arrayLowering = "--convert-elementwise-to-linalg '--one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops " +
		"copy-before-write function-boundary-type-conversion=identity-layout-map' " +
		"--convert-bufferization-to-memref --convert-linalg-to-loops --lower-vector-mask --lower-vector-multi-reduction --convert-vector-to-scf --convert-complex-to-standard "
	// The CPU's own conversion to bf16 takes subnormal numbers for zero.
	const run = "mlir-runner-22 --mattr=-avx512bf16,-avxneconvert --entry-point-result=void --shared-libs=/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so lowered.mlir"
	return []Engine{
		{Name: "LLVM, from MLIR", only: []*language{portableMLIR}, Commands: []string{"mlir-opt-22 " + lowering + " -o lowered.mlir FILE", run}},
		{Name: "LLVM, from arrays", only: []*language{portableArrays}, Commands: []string{"mlir-opt-22 " + arrayLowering + lowering + " -o lowered.mlir FILE", run}},
		{Name: "LLVM, from Kaleidoscope", only: []*language{kaleidoscope}, Commands: []string{
			"ksc -O0 -emit=llvm-ir -o case.ll FILE", "lli-22 --extra-module=kaleidoscope.ll case.ll",
		}},
	}
}

// A sandbox is a folder in which one goroutine runs engines.
type sandbox struct {
	ctx context.Context
	ksc string
	dir string
}

// An outcome is what a program printed, or why it did not end well.
type outcome struct {
	output   string
	err      error
	timedOut bool
}

func (o outcome) agreesWith(other outcome) bool {
	return o.err == nil && other.err == nil && o.output == other.output
}

// timeLimit is far more than any command needs for a program of some size, even on a busy machine.
func timeLimit(text string) time.Duration {
	if typedgen.Output(text) != "" { // It brings much of the library with it.
		return time.Minute
	}
	return 3*time.Second + time.Duration(len(text))*50*time.Microsecond
}

func (s sandbox) run(engine Engine, file, text string) outcome {
	for name, contents := range map[string]string{file: text, "kaleidoscope.ll": kaleidoscopeLibrary} {
		if err := os.WriteFile(filepath.Join(s.dir, name), []byte(contents), 0o600); err != nil {
			return outcome{err: err}
		}
	}
	var last outcome
	for _, command := range engine.Commands {
		if last = s.execute(wordsOf(strings.ReplaceAll(command, "FILE", file)), timeLimit(text)); last.err != nil {
			return last
		}
	}
	if last.output == "" { // Every program prints.
		last.err = errors.New("there is no output")
	}
	return last
}

// wordsOf splits a command as a shell does, if any quotes are single and stand around a whole word.
func wordsOf(command string) (words []string) {
	for i, part := range strings.Split(command, "'") {
		if i%2 == 1 {
			words = append(words, part)
		} else {
			words = append(words, strings.Fields(part)...)
		}
	}
	return words
}

// cappedBuffer fails rather than take all that an endless loop prints.
type cappedBuffer struct{ buffer bytes.Buffer }

func (b *cappedBuffer) Write(p []byte) (int, error) {
	if b.buffer.Len() > 64<<20 {
		return 0, bytes.ErrTooLarge
	}
	return b.buffer.Write(p)
}

func (s sandbox) execute(words []string, limit time.Duration) outcome {
	ctx, cancel := context.WithTimeout(s.ctx, limit)
	defer cancel()
	var settings []string
	if words[0] == "env" {
		count := slices.IndexFunc(words[1:], func(word string) bool { return !strings.Contains(word, "=") })
		settings, words = words[1:1+count], words[1+count:]
	}
	var input io.Reader
	if at := slices.Index(words, "<"); at >= 0 {
		text, err := os.ReadFile(filepath.Join(s.dir, words[at+1]))
		if err != nil {
			return outcome{err: err}
		}
		words, input = words[:at], bytes.NewReader(text)
	}
	program := words[0]
	if program == "ksc" {
		program = s.ksc
	}
	var stdout, stderr cappedBuffer
	cmd := exec.CommandContext(ctx, program, words[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.dir, &stdout, &stderr
	cmd.Env, cmd.Stdin = append(cmd.Environ(), settings...), input
	err := cmd.Run()
	timedOut := err != nil && ctx.Err() != nil
	if timedOut {
		err = fmt.Errorf("%s did not end in %v", words[0], limit.Round(time.Second))
	} else if err != nil {
		err = fmt.Errorf("%s: %w\n%.1000s", words[0], err, &stderr.buffer)
	}
	return outcome{stdout.buffer.String(), err, timedOut}
}
