package cli

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/objfile"
	"github.com/ksc/ksc/passes"
)

const usage = `ksc compiles and runs Kaleidoscope and MLIR.

Usage:
  ksc [flags]                 start the REPL, or run piped input through it
  ksc run [flags] FILE... [-- ARG...]
                              compile in memory and run
  ksc [flags] FILE...         build an executable
  ksc -c [flags] FILE...      build an object file for each, or with -o one for all
  ksc -shared [flags] FILE... build a shared library
  ksc -emit=STAGE [FILE...]   print the program as ast, mlir, llvm-dialect, llvm-ir or asm
  ksc opt [flags] [FILE]      run passes on MLIR, as mlir-opt does; see 'ksc opt -h'
  ksc translate --mlir-to-llvmir [FILE]
                              print the llvm dialect as LLVM IR
  ksc bind [-emit=mlir] LIBRARY
                              print what a C or C++ library's debug information declares

Several files are one program. One that ends in .mlir is MLIR. A FILE of - is standard input.

Flags:
  -o OUT                      the file to write (default a.out, FILE.o or libFILE.so)
  -x mlir, -x ks              read the files as that, whatever their names
  -l NAME, -L DIR             use a shared library; look for libraries in a folder
  -O0, -O2                    optimise not at all, or fully (the default; also -O1 and -O3)
  -Os                         optimise, but neither vectorise nor unroll
  -ffast-math                 let floats be regrouped, fused and taken to be finite
  -e NAME                     the function of an MLIR program to run (default main)
  -entry-point-result=TYPE    what it must return: void, i32, i64, f32 or f64
  -shared-libs=FILE,...       use these shared libraries; MLIR's own are built in
  -g                          add debug information; the code stays the same
  -cpu=CPU                    native (the default in memory), x86-64-v2 (the default
                              for files), x86-64-v3 or x86-64-v4
  -target=TARGET              amd64, arm64, linux/ARCH, linux/ARCH/musl, darwin/ARCH,
                              or an LLVM triple (default: this machine)
  -std=llvm                   the for loop of LLVM's tutorial, which runs its body first
  -perf-map                   name the code in memory for perf, in /tmp/perf-PID.map
  -print-ir-after-all         print the IR after each pass, to standard error
  -check-bounds               make an access outside a memref an error
  -interpret                  with run: interpret the IR, and report undefined behaviour
  -check-passes               interpret the program after each pass, and name the first
                              pass that changes what it does
  -verify-each                verify the IR after each pass, and the register allocation
  -remarks                    say what was done to each loop, or why nothing was
  -timing                     print the time of each pass, to standard error

KSC_THREADS=N in the environment bounds the threads that a program's loops run on.
`

type action uint8

const (
	startREPL action = iota
	runProgram
	buildExecutable
	buildObject
	buildLibrary
	emitText
)

// command is what the command line asks for.
type command struct {
	action             action
	stage              ksc.Stage
	inputs             []string
	programArgs        []string
	output             string // Empty if each input has its own.
	perfMap, interpret bool
	options            ksc.Options
	flagError          error // As it was before package flag wrapped it.
}

func parseCommand(args []string) (*command, error) {
	c := &command{options: ksc.Options{Target: ksc.DefaultTarget(), Warn: func(d *ir.Diagnostic) { report(d) }}}
	flags := c.flags()
	if end := slices.Index(args, "--"); end >= 0 {
		args, c.programArgs = args[:end], args[end+1:]
	}
	words, err := parseInterspersed(flags, splitAttached(args))
	if err != nil {
		return nil, cmp.Or(c.flagError, err)
	}
	return c, c.takeWords(words)
}

// parseInterspersed reads flags before and after the other arguments, and returns those.
func parseInterspersed(flags *flag.FlagSet, args []string) (words []string, err error) {
	for {
		if err := flags.Parse(args); err != nil {
			return nil, explainFlagError(err, flags)
		}
		if flags.NArg() == 0 {
			return words, nil
		}
		words, args = append(words, flags.Arg(0)), flags.Args()[1:]
	}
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

func (c *command) flags() *flag.FlagSet {
	flags := flag.NewFlagSet("ksc", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	on := func(name string, set func() error) {
		flags.BoolFunc(name, "", func(value string) error {
			if value != "true" {
				return errors.New("it takes no value")
			}
			c.flagError = set()
			return c.flagError
		})
	}
	valued := func(name string, set func(string) error) {
		flags.Func(name, "", func(value string) error {
			c.flagError = set(value)
			return c.flagError
		})
	}
	emit := func(name string) (err error) {
		c.stage, err = ksc.ParseStage(name)
		return cmp.Or(err, c.choose(emitText))
	}
	o := &c.options

	flags.StringVar(&c.output, "o", "", "")
	on("c", func() error { return c.choose(buildObject) })
	on("shared", func() error { return c.choose(buildLibrary) })
	valued("l", func(name string) error { c.options.Libraries = append(c.options.Libraries, name); return nil })
	valued("L", func(dir string) error { c.options.LibraryDirs = append(c.options.LibraryDirs, dir); return nil })
	flags.StringVar(&o.Main, "e", "", "")
	flags.StringVar(&o.MainResult, "entry-point-result", "", "")
	valued("shared-libs", func(paths string) error { c.addSharedLibraries(paths); return nil })
	on("emit-object", func() error { return c.choose(buildObject) })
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
	flags.BoolVar(&c.perfMap, "perf-map", false, "")
	flags.BoolVar(&c.interpret, "interpret", false, "")
	flags.BoolVar(&o.FastMath, "ffast-math", false, "")
	flags.BoolVar(&o.CheckBounds, "check-bounds", false, "")
	flags.BoolVar(&o.CheckPasses, "check-passes", false, "")
	flags.BoolVar(&o.Debug, "g", false, "")
	flags.BoolVar(&o.Passes.VerifyEach, "verify-each", false, "")
	return flags
}

// addSharedLibraries reads mlir-runner's list of files. What its own libraries do is built in.
func (c *command) addSharedLibraries(paths string) {
	for path := range strings.SplitSeq(paths, ",") {
		dir, file := filepath.Split(path)
		if file == "" || strings.HasPrefix(file, "libmlir_runner_utils.") || strings.HasPrefix(file, "libmlir_c_runner_utils.") {
			continue
		}
		c.options.Libraries, c.options.LibraryDirs = append(c.options.Libraries, ":"+file), append(c.options.LibraryDirs, cmp.Or(dir, "."))
	}
}

func explainFlagError(err error, flags *flag.FlagSet) error {
	name, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -")
	if !unknown {
		return err
	}
	var known []string
	flags.VisitAll(func(f *flag.Flag) { known = append(known, f.Name) })
	return fmt.Errorf("unknown flag -%s%s", name, ir.Suggest(name, known))
}

func (c *command) choose(a action) error {
	if c.action != startREPL && c.action != a {
		return errors.New("choose one of run, -c, -shared and -emit")
	}
	c.action = a
	return nil
}

// takeWords reads the arguments that are not flags, and checks the command as a whole.
func (c *command) takeWords(words []string) error {
	if len(words) > 0 && words[0] == "help" {
		return flag.ErrHelp
	}
	if len(words) > 0 && words[0] == "run" {
		if err := c.choose(runProgram); err != nil {
			return err
		}
		words = words[1:]
	}
	switch c.inputs = words; {
	case len(words) > 0:
		c.action = cmp.Or(c.action, buildExecutable)
	case c.action == emitText || c.action == runProgram && c.options.Syntax != ksc.ByName:
		c.inputs = []string{standardStream}
	case c.action != startREPL || c.output != "" || c.options.Syntax == ksc.MLIRSyntax:
		return errors.New("expected a source file")
	}
	switch c.action {
	case startREPL, runProgram:
		if c.output != "" {
			return errors.New("run writes no file, so -o has no meaning")
		}
	case buildExecutable:
		c.output = cmp.Or(c.output, "a.out")
	case buildLibrary:
		extension := [...]string{objfile.Linux: ".so", objfile.Darwin: ".dylib"}[c.options.Target.OS]
		c.output = cmp.Or(c.output, "lib"+stem(c.inputs[0])+extension)
	case emitText:
		c.output = cmp.Or(c.output, standardStream)
	}
	return cmp.Or(c.checkAids(), c.checkFiles(), c.options.CPU.Check(c.options.Target))
}

func (c *command) checkAids() error {
	switch checks := c.options.CheckPasses; {
	case len(c.programArgs) > 0 && c.action != runProgram && c.action != startREPL:
		return errors.New("the arguments after -- are for a program that is run")
	case c.interpret && c.action != runProgram:
		return errors.New("-interpret is for 'ksc run'")
	case c.interpret && checks:
		return errors.New("-interpret runs no pass, so there is none to check")
	case checks && c.action != runProgram && c.action != buildExecutable:
		return errors.New("-check-passes needs a whole program: use it with 'ksc run', or to build an executable")
	}
	return nil
}

func (c *command) checkFiles() error {
	outputs := map[string]bool{}
	for _, input := range c.inputs {
		output := cmp.Or(c.output, stem(input)+".o")
		switch extension := filepath.Ext(input); {
		case slices.Contains([]string{".o", ".a", ".so", ".dylib", ".c"}, extension):
			return fmt.Errorf("%s: ksc takes only its own source files; name a shared library with -l, or use -c and link with cc", input)
		case isSameFile(input, output) || filepath.Ext(output) == ".ks" || filepath.Ext(output) == ".mlir" && c.action != emitText:
			return fmt.Errorf("the output %s would replace a source file", output)
		case c.action == buildObject && c.output == "" && outputs[output]:
			return fmt.Errorf("two of the files would be compiled to %s", output)
		}
		outputs[output] = true
	}
	return nil
}

// stem returns what the outputs of a source file are named after.
func stem(input string) string {
	if input == standardStream {
		return "a"
	}
	return strings.TrimSuffix(filepath.Base(input), filepath.Ext(input))
}
