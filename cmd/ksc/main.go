// Command ksc compiles and runs Kaleidoscope. Run "ksc -h" for its usage.
package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime"

	"golang.org/x/term"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit"
)

// The exit statuses.
const (
	exitFailure     = 1   // An error in the input, or at run time.
	exitUsage       = 2   // A wrong call.
	exitInterrupted = 130 // As a shell reports SIGINT.
)

func main() {
	os.Exit(run(os.Args[1:]))
}

func run(args []string) (status int) {
	c, err := parseCommand(args)
	if errors.Is(err, flag.ErrHelp) {
		fmt.Print(usage)
		return 0
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "ksc: %v\nRun 'ksc -h' for usage.\n", err)
		return exitUsage
	}
	if timing := c.options.Passes.Timing; timing != nil {
		defer fmt.Fprint(os.Stderr, timing)
	}
	if c.action == startREPL {
		tuneHeap(0)
		return repl(c.jitOptions())
	}
	err = c.processFile()
	if errors.Is(err, errInterrupted) {
		return exitInterrupted
	}
	if err != nil {
		report(err)
		return exitFailure
	}
	return 0
}

func (c *command) processFile() error {
	source, err := readSource(c.input)
	if err != nil {
		return err
	}
	tuneHeap(len(source.Text))
	var file []byte
	var mode os.FileMode = 0o666
	switch c.action {
	case runProgram:
		return catchInterrupts().during(func(ctx context.Context) error { return jit.Run(ctx, source, c.jitOptions()) })
	case emitText:
		return c.emit(source)
	case buildObject:
		file, err = ksc.ObjectFile(source, c.options)
	case buildExecutable:
		if runtime.GOOS == "linux" && runtime.GOARCH == "amd64" {
			c.options.HasLibraryFunction = jit.HasLibraryFunction
		}
		mode = 0o777
		file, err = ksc.Executable(source, c.options)
	}
	if err != nil {
		return err
	}
	return writeWhole(c.output, mode, func(w io.Writer) error {
		_, err := w.Write(file)
		return err
	})
}

func (c *command) emit(source *ir.Source) error {
	write := func(w io.Writer) error {
		buffered := bufio.NewWriter(w)
		return errors.Join(ksc.Emit(buffered, source, c.stage, c.options), buffered.Flush())
	}
	return writeWhole(cmp.Or(c.output, standardStream), 0o666, write)
}

func (c *command) jitOptions() jit.Options {
	return jit.Options{Options: c.options, Output: os.Stdout, LineBuffered: isTerminal(os.Stdout)}
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// report prints an error or a warning. A diagnostic says for itself what it is.
func report(err error) {
	if _, ok := errors.AsType[*ir.Diagnostic](err); ok {
		fmt.Fprintln(os.Stderr, err)
	} else {
		fmt.Fprintln(os.Stderr, "error:", err)
	}
}
