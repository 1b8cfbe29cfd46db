package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

const usage = `ksc compiles and runs Kaleidoscope.

Usage:
  ksc [flags]                 start the REPL, or run piped input through it
  ksc run [flags] FILE        compile in memory and run
  ksc [flags] FILE            build an executable
  ksc -c [flags] FILE         build an object file
  ksc -emit=STAGE [FILE]      print the program as ast, mlir, llvm-dialect or asm

A FILE of - is standard input.

Flags:
  -o OUT                      the file to write (default a.out, or FILE.o with -c)
  -O0, -O2                    optimise not at all, or fully (the default; also -O1 and -O3)
  -g                          add debug information; the code stays the same
  -cpu=CPU                    native (the default in memory), x86-64-v2 (the default
                              for files), x86-64-v3 or x86-64-v4
  -target=TARGET              amd64, linux/amd64, or an x86_64 Linux triple
  -std=llvm                   the for loop of LLVM's tutorial, which runs its body first
  -print-ir-after-all         print the IR after each pass, to standard error
  -verify-each                verify the IR after each pass, and the register allocation
  -timing                     print the time of each pass, to standard error
`

type action uint8

const (
	startREPL action = iota
	runProgram
	buildExecutable
	buildObject
	emitText
)

// command is what the command line asks for.
type command struct {
	action        action
	stage         ksc.Stage
	input, output string
	options       ksc.Options
	flagError     error // As it was before package flag wrapped it.
}

func parseCommand(args []string) (*command, error) {
	c := &command{options: ksc.Options{Warn: func(d *ir.Diagnostic) { report(d) }}}
	flags := c.flags()
	var words []string
	for {
		if err := flags.Parse(args); err != nil {
			return nil, cmp.Or(c.flagError, explainFlagError(err, flags))
		}
		if flags.NArg() == 0 {
			return c, c.takeWords(words)
		}
		words, args = append(words, flags.Arg(0)), flags.Args()[1:]
	}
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
	on("emit-object", func() error { return c.choose(buildObject) })
	valued("emit", emit)
	on("dump-mlir", func() error { return emit("mlir") })
	for _, level := range []string{"O0", "O1", "O2", "O3"} {
		on(level, func() error { o.Unoptimized = level == "O0"; return nil })
	}
	valued("cpu", func(name string) (err error) { o.CPU, err = ksc.ParseCPU(name); return err })
	valued("target", func(name string) (err error) { o.Target, err = ksc.ParseTarget(name); return err })
	valued("std", func(name string) error {
		if o.LLVMLoops = name == "llvm"; !o.LLVMLoops && name != "mlir" {
			return fmt.Errorf("unknown standard %q: choose from mlir, llvm", name)
		}
		return nil
	})
	on("print-ir-after-all", func() error { o.Passes.PrintAfterEach = os.Stderr; return nil })
	on("timing", func() error { o.Passes.Timing = new(passes.Timing); return nil })
	flags.BoolVar(&o.Debug, "g", false, "")
	flags.BoolVar(&o.Passes.VerifyEach, "verify-each", false, "")
	return flags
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
		return errors.New("choose one of run, -c and -emit")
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
	switch {
	case len(words) > 1:
		return fmt.Errorf("expected one source file, but got %s%s", strings.Join(words, " "), ir.Suggest(words[0], []string{"run"}))
	case len(words) == 1:
		c.input, c.action = words[0], cmp.Or(c.action, buildExecutable)
	case c.action == emitText:
		c.input = standardStream
	case c.action != startREPL || c.output != "":
		return errors.New("expected a source file")
	}
	switch {
	case filepath.Ext(c.input) == ".mlir":
		return fmt.Errorf("%s: the command reads Kaleidoscope, not MLIR", c.input)
	case c.action == runProgram && c.output != "":
		return errors.New("run writes no file, so -o has no meaning")
	case c.action == buildExecutable:
		c.output = cmp.Or(c.output, "a.out")
	case c.action == buildObject && c.input == standardStream:
		c.output = cmp.Or(c.output, "a.o")
	case c.action == buildObject:
		c.output = cmp.Or(c.output, strings.TrimSuffix(filepath.Base(c.input), filepath.Ext(c.input))+".o")
	}
	if isSameFile(c.input, c.output) || filepath.Ext(c.output) == ".ks" {
		return fmt.Errorf("the output %s would replace a source file", c.output)
	}
	return nil
}
