// Package cli is the ksc command: its flags, its terminal and its exit statuses. A dialect gets
// an opt tool, a runner and a compiler of its own from one line:
//
//	func main() { cli.Main(regex.Extension) }
//
// It is for a main package only, because it tunes Go's heap and handles the process's signals.
package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/term"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/cmd/ksc/internal/heap"
	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp/libc"
	"github.com/ksc/ksc/jit"
	"github.com/ksc/ksc/objfile"
	"github.com/ksc/ksc/passes"
)

// The exit statuses.
const (
	exitFailure     = 1   // An error in the input, or at run time.
	exitUsage       = 2   // A wrong call.
	exitCrash       = 3   // A fault in ksc itself.
	exitInterrupted = 130 // As a shell reports SIGINT.
)

// errReported is a failure whose causes have been printed already.
var errReported = errors.New("there were errors")

// Main runs the command with the arguments of the process, and exits.
func Main(extensions ...ksc.Extension) {
	var in inputs
	args := os.Args[1:]
	os.Exit(conclude(dispatch(args, &in, extensions), args, &in))
}

// usageError is a wrong call.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func dispatch(args []string, in *inputs, extensions []ksc.Extension) (err error) {
	defer ir.Recover(&err, "command")
	switch subcommand := cmp.Or(args[:min(len(args), 1)]...); subcommand {
	case "opt":
		return opt(args[1:], in, extensions)
	case "bind":
		return bind(args[1:])
	case "translate":
		return translate(args[1:], in)
	}
	return compile(args, in, extensions)
}

// conclude says how the command ended, and returns its exit status.
func conclude(err error, args []string, in *inputs) (status int) {
	crash, crashed := errors.AsType[*ir.InternalError](err)
	exit, exited := errors.AsType[*libc.Exit](err)
	if errors.Is(err, flag.ErrHelp) {
		_, err = fmt.Print(usage)
	}
	_, isUsage := errors.AsType[usageError](err)
	switch {
	case err == nil:
		return 0
	case crashed:
		reportCrash(crash, args, in)
		return exitCrash
	case exited:
		return exit.Status
	case isUsage:
		help := "ksc -h"
		if args[0] == "opt" {
			help = "ksc opt -h"
		}
		fmt.Fprintf(os.Stderr, "ksc: %v\nRun '%s' for usage.\n", err, help)
		return exitUsage
	case errors.Is(err, errInterrupted):
		return exitInterrupted
	case !errors.Is(err, errReported):
		report(err)
	}
	return exitFailure
}

// compile runs every form of the command but opt, bind and translate.
func compile(args []string, in *inputs, extensions []ksc.Extension) error {
	c, err := parseCommand(args)
	if err != nil {
		return usageError{err}
	}
	c.options.Extensions, c.options.Import, c.options.ImportLibrary = extensions, in.read, foreign.OpenFor
	if timing := c.options.Passes.Timing; timing != nil {
		defer fmt.Fprint(os.Stderr, timing)
	}
	defer printRemarks(c.options.Remarks)
	if c.interpret || c.options.CheckPasses {
		c.options.InterpreterMemory = heap.Spare()
	}
	if c.options.Target.IsHost() {
		c.options.HasLibraryFunction = jit.HasLibraryFunction
	}
	if c.action == startREPL {
		heap.Tune(0, heap.Kaleidoscope)
		return c.inMemory(func(options jit.Options) error { return repl(options, in) })
	}
	return c.processFiles(in)
}

func (c *command) processFiles(in *inputs) (err error) {
	texts, err := in.readForJob(c.appetite(), c.inputs...)
	if err != nil {
		return err
	}
	sources := make([]ksc.Input, len(texts))
	for i, text := range texts {
		sources[i] = text
	}
	switch {
	case c.action == runProgram:
		return c.inMemory(func(options jit.Options) error {
			return catchInterrupts().during(func(ctx context.Context) error { return jit.Run(ctx, options, sources...) })
		})
	case c.action == emitText:
		return writeWhole(c.output, 0o666, func(w io.Writer) error {
			buffered := bufio.NewWriter(w)
			return errors.Join(ksc.Emit(buffered, c.stage, c.options, sources...), buffered.Flush())
		})
	case c.output != "":
		return c.build(c.output, sources...)
	}
	for i, source := range sources {
		err = errors.Join(err, c.build(stem(c.inputs[i])+".o", source))
	}
	return err
}

// appetite is a guess, from the name of the first input.
func (c *command) appetite() heap.Appetite {
	switch {
	case filepath.Ext(c.inputs[0]) == ".mlir":
		return heap.MLIR
	case c.options.Debug:
		return heap.KaleidoscopeWithDebug
	}
	return heap.Kaleidoscope
}

func (c *command) build(output string, sources ...ksc.Input) error {
	kind, mode := objfile.Executable, os.FileMode(0o777)
	switch c.action {
	case buildObject:
		kind, mode = objfile.Relocatable, 0o666
	case buildLibrary:
		kind, c.options.LibraryName = objfile.Shared, filepath.Base(output)
		if c.options.Target.OS == objfile.Darwin {
			c.options.LibraryName = "@rpath/" + c.options.LibraryName
		}
	}
	libraries, err := c.options.FindLibraries()
	if err != nil {
		return err
	}
	for _, library := range libraries {
		if isSameFile(library.Path, output) {
			return usageError{fmt.Errorf("the output %s would replace a library that it needs", output)}
		}
	}
	c.options.ImportLibrary = func(path string, arch asm.Arch) (*foreign.Library, error) {
		if isSameFile(path, output) {
			return nil, errors.New("the output would replace it; name another with -o")
		}
		return foreign.OpenFor(path, arch)
	}
	file, err := ksc.Build(kind, c.options, sources...)
	if err != nil {
		return err
	}
	return writeWhole(output, mode, func(w io.Writer) error {
		_, err := w.Write(file)
		return err
	})
}

// inMemory does some work that runs code in this process.
func (c *command) inMemory(work func(jit.Options) error) error {
	options := jit.Options{
		Options: c.options, Allow: func(string) bool { return true }, Interpret: c.interpret,
		Args: c.programArgs, Input: os.Stdin, Errors: os.Stderr,
		Output: os.Stdout, LineBuffered: isTerminal(os.Stdout), CatchCrashes: true,
	}
	if !c.perfMap {
		return work(options)
	}
	// Perf looks nowhere else. A file or link that is there already is not ours to write through.
	path := fmt.Sprintf("/tmp/perf-%d.map", os.Getpid())
	os.Remove(path)
	return writeFile(path, os.O_CREATE|os.O_EXCL, 0o600, func(w io.Writer) error {
		options.PerfMap = w
		return work(options)
	})
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// report prints an error or a warning. A diagnostic says for itself what it is.
func report(err error) {
	fault, isFault := errors.AsType[*jit.Fault](err)
	if errors.Is(err, jit.ErrCrash) {
		err = fmt.Errorf("%w; 'ksc run -interpret' finds the op at fault, unless that is in a library", err)
	}
	if _, ok := errors.AsType[*ir.Diagnostic](err); ok || isFault && fault.Line != 0 {
		fmt.Fprintln(os.Stderr, err)
	} else {
		fmt.Fprintln(os.Stderr, "error:", err)
	}
}

func printRemarks(remarks *passes.Remarks) {
	if remarks != nil {
		for _, remark := range remarks.Take() {
			fmt.Fprintln(os.Stderr, remark)
		}
	}
}
