package cli

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/lists"
	"github.com/ksc/ksc/objfile"
	"github.com/ksc/ksc/passes"
)

type action uint8

const (
	startREPL action = iota
	runProgram
	buildExecutable
	buildObject
	buildLibrary
	emitText
)

// job is what a command line that compiles asks for.
type job struct {
	action             action
	stage              ksc.Stage
	inputs             []string
	programArgs        []string
	output             string // Empty if each input has its own.
	perfMap, interpret bool
	options            ksc.Options
	flagError          error // As it was before package flag wrapped it.
}

func newJob(in *inputs, extensions []ksc.Extension) *job {
	return &job{options: ksc.Options{Extensions: extensions, Import: in.read, ImportLibrary: foreign.OpenFor, Warn: func(d *ir.Diagnostic) { report(d) }}}
}

// parse reads a command line that compiles.
func (j *job) parse(args []string) error {
	j.options.Target = ksc.DefaultTarget()
	if end := slices.Index(args, "--"); end >= 0 {
		args, j.programArgs = args[:end], args[end+1:]
	}
	words, err := j.parseFlags(j.flags(), args)
	if err != nil {
		return err
	}
	return j.takeWords(words)
}

// parseFlags returns the arguments that are not flags.
func (j *job) parseFlags(flags *flag.FlagSet, args []string) ([]string, error) {
	words, err := parseInterspersed(flags, splitAttached(args))
	return words, cmp.Or(j.flagError, err)
}

// splitAttached spells -lm and -L. as package flag wants them. No other flag starts with either letter.
func splitAttached(args []string) (split []string) {
	for _, arg := range args {
		if len(arg) > 2 && arg[2] != '=' && (arg[:2] == "-l" || arg[:2] == "-L") {
			arg = arg[:2] + "=" + arg[2:]
		}
		split = append(split, arg)
	}
	return split
}

func (j *job) flags() *flag.FlagSet {
	flags := newFlagSet()
	on := func(name string, set func() error) {
		flags.BoolFunc(name, "", func(value string) error {
			if value != "true" {
				return errors.New("it takes no value")
			}
			j.flagError = set()
			return j.flagError
		})
	}
	valued := func(name string, set func(string) error) {
		flags.Func(name, "", func(value string) error {
			j.flagError = set(value)
			return j.flagError
		})
	}
	emit := func(name string) (err error) {
		j.stage, err = ksc.ParseStage(name)
		return cmp.Or(err, j.choose(emitText))
	}
	o := &j.options

	flags.StringVar(&j.output, "o", "", "")
	on("c", func() error { return j.choose(buildObject) })
	on("shared", func() error { return j.choose(buildLibrary) })
	valued("l", func(name string) error { j.options.Libraries = append(j.options.Libraries, name); return nil })
	valued("L", func(dir string) error { j.options.LibraryDirs = append(j.options.LibraryDirs, dir); return nil })
	flags.StringVar(&o.Main, "e", "", "")
	flags.StringVar(&o.MainResult, "entry-point-result", "", "")
	valued("shared-libs", func(paths string) error { j.addSharedLibraries(paths); return nil })
	on("emit-object", func() error { return j.choose(buildObject) })
	valued("emit", emit)
	on("dump-mlir", func() error { return emit("mlir") })
	on("dump-llvm-ir", func() error { return emit("llvm-ir") })
	for _, level := range []string{"O0", "O1", "O2", "O3", "Os"} {
		on(level, func() error { o.Unoptimized, o.Small = level == "O0", level == "Os"; return nil })
	}
	valued("cpu", func(name string) (err error) { o.CPU, err = ksc.ParseCPU(name); return err })
	valued("target", func(name string) (err error) { o.Target, err = ksc.ParseTarget(name); return err })
	valued("std", func(name string) error {
		if o.LLVMLoops = name == "llvm"; !o.LLVMLoops && name != "mlir" {
			return fmt.Errorf("unknown standard %q: choose from mlir, llvm", name)
		}
		return nil
	})
	valued("x", func(name string) error {
		if o.Syntax = map[string]ksc.Syntax{"ks": ksc.KaleidoscopeSyntax, "mlir": ksc.MLIRSyntax}[name]; o.Syntax == ksc.ByName {
			return fmt.Errorf("unknown language %q: choose from ks, mlir", name)
		}
		return nil
	})
	on("print-ir-after-all", func() error { o.Passes.PrintAfterEach = os.Stderr; return nil })
	on("remarks", func() error { o.Remarks = new(passes.Remarks); return nil })
	on("timing", func() error { o.Passes.Timing = new(passes.Timing); return nil })
	flags.BoolVar(&j.perfMap, "perf-map", false, "")
	flags.BoolVar(&j.interpret, "interpret", false, "")
	flags.BoolVar(&o.FastMath, "ffast-math", false, "")
	flags.BoolVar(&o.CheckBounds, "check-bounds", false, "")
	flags.BoolVar(&o.CheckPasses, "check-passes", false, "")
	flags.BoolVar(&o.Debug, "g", false, "")
	flags.BoolVar(&o.Passes.VerifyEach, "verify-each", false, "")
	return flags
}

// addSharedLibraries reads mlir-runner's list of files. What its own libraries do is built in.
func (j *job) addSharedLibraries(paths string) {
	for path := range strings.SplitSeq(paths, ",") {
		dir, file := filepath.Split(path)
		if file == "" || strings.HasPrefix(file, "libmlir_runner_utils.") || strings.HasPrefix(file, "libmlir_c_runner_utils.") {
			continue
		}
		j.options.Libraries, j.options.LibraryDirs = append(j.options.Libraries, ":"+file), append(j.options.LibraryDirs, cmp.Or(dir, "."))
	}
}

func (j *job) choose(a action) error {
	if j.action != startREPL && j.action != a {
		return errors.New("choose one of run, -c, -shared and -emit")
	}
	j.action = a
	return nil
}

// takeWords reads the arguments that are not flags, and checks the command as a whole.
func (j *job) takeWords(words []string) error {
	if len(words) > 0 && words[0] == "run" {
		if err := j.choose(runProgram); err != nil {
			return err
		}
		words = words[1:]
	} else if len(words) > 0 && isBareWord(words[0]) {
		return notACommand(words[0])
	}
	switch j.inputs = words; {
	case len(words) > 0:
		j.action = cmp.Or(j.action, buildExecutable)
	case j.action == emitText || j.action == runProgram && j.options.Syntax != ksc.ByName:
		j.inputs = []string{standardStream}
	case j.action != startREPL || j.output != "" || j.options.Syntax == ksc.MLIRSyntax:
		return errors.New("expected a source file")
	}
	switch j.action {
	case startREPL, runProgram:
		if j.output != "" {
			return errors.New("run writes no file, so -o has no meaning")
		}
	case buildExecutable:
		j.output = cmp.Or(j.output, "a.out")
	case buildLibrary:
		extension := [...]string{objfile.Linux: ".so", objfile.Darwin: ".dylib"}[j.options.Target.OS]
		j.output = cmp.Or(j.output, "lib"+stem(j.inputs[0])+extension)
	case emitText:
		j.output = cmp.Or(j.output, standardStream)
	}
	return cmp.Or(j.checkModes(), j.checkFiles(), j.options.CPU.Check(j.options.Target))
}

// checkModes refuses flags that mean nothing for the action.
func (j *job) checkModes() error {
	switch checks := j.options.CheckPasses; {
	case len(j.programArgs) > 0 && j.action != runProgram && j.action != startREPL:
		return errors.New("the arguments after -- are for a program that is run")
	case j.action == runProgram && slices.ContainsFunc(j.inputs[1:], isBareWord):
		return fmt.Errorf("there is no file '%s'; the program's own arguments go after --", j.inputs[1+slices.IndexFunc(j.inputs[1:], isBareWord)])
	case j.options.Main != "" && lists.All(j.inputs, isKaleidoscopeName) && j.options.Syntax != ksc.MLIRSyntax:
		return errors.New("-e names the function that an MLIR program starts from; to evaluate some text, pipe it to ksc")
	case j.interpret && j.action != runProgram:
		return errors.New("-interpret is for 'ksc run'")
	case j.interpret && checks:
		return errors.New("-interpret runs no pass, so there is none to check")
	case checks && j.action != runProgram && j.action != buildExecutable:
		return errors.New("-check-passes needs a whole program: use it with 'ksc run', or to build an executable")
	}
	return nil
}

// checkFiles refuses inputs that are not source, and outputs that would destroy something.
func (j *job) checkFiles() error {
	outputs := map[string]bool{}
	for _, input := range j.inputs {
		output := cmp.Or(j.output, stem(input)+".o")
		switch extension := filepath.Ext(input); {
		case slices.Contains([]string{".o", ".a", ".so", ".dylib", ".c"}, extension):
			return fmt.Errorf("%s: ksc takes only its own source files; name a shared library with -l, or use -c and link with cc", input)
		case isSameFile(input, output) || isKaleidoscopeName(output) || filepath.Ext(output) == ".mlir" && j.action != emitText:
			return replacesSource(output)
		case j.action == buildObject && j.output == "" && outputs[output]:
			return fmt.Errorf("two of the files would be compiled to %s", output)
		}
		outputs[output] = true
	}
	return nil
}

func isKaleidoscopeName(path string) bool { return filepath.Ext(path) == ".ks" }

func replacesSource(output string) error {
	return fmt.Errorf("the output %s would replace a source file", output)
}

// stem returns what the outputs of a source file are named after.
func stem(input string) string {
	if input == standardStream {
		return "a"
	}
	return strings.TrimSuffix(filepath.Base(input), filepath.Ext(input))
}
