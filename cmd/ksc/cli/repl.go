package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/ksc/ksc/frontend"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit"
	"github.com/ksc/ksc/passes"
)

// loop is the REPL.
type loop struct {
	session    *jit.Session
	inputs     *inputs
	output     *programOutput
	interrupts *interrupts
	remarks    *passes.Remarks
	timed      bool // Whether each item's time is printed.
	failed     bool
}

func repl(options jit.Options, in *inputs) (err error) {
	interactive := isTerminal(os.Stdin) && isTerminal(os.Stderr)
	l := &loop{inputs: in, output: &programOutput{tidy: interactive && isTerminal(os.Stdout)}, interrupts: catchInterrupts(), remarks: options.Remarks}
	options.Output = l.output
	input := frontend.Input{Name: standardInputName, ReadLine: plainLines(os.Stdin), Terminal: isTerminal(os.Stdin), Commands: replCommands()}
	if interactive {
		if isDumbTerminal() {
			input.ReadLine = prompting(input.ReadLine)
		} else {
			input.ReadLine = newEditor(l.complete).readLine
		}
		fmt.Fprintln(os.Stderr, "Kaleidoscope. Type :help for help, Ctrl-D to leave.")
	}
	readLine := input.ReadLine
	options.Input = &lineReader{readLine: readLine}
	if interactive {
		options.Input = os.Stdin // A terminal gives a line at a time.
	}
	input.ReadLine = func(continued bool) (string, error) {
		line, err := readLine(continued)
		in.typed.WriteString(strings.TrimSuffix(line, "\n") + "\n")
		return line, err
	}
	if l.session, err = jit.NewSession(input, options); err != nil {
		return err
	}
	if err = errors.Join(l.run(), l.session.Close()); err == nil && l.failed && !interactive {
		return errReported
	}
	return err
}

// lineReader gives a program the loop's own input, and no more of it than the lines that it asks for.
type lineReader struct {
	readLine func(continued bool) (string, error)
	rest     string
}

func (r *lineReader) Read(p []byte) (n int, err error) {
	if r.rest == "" {
		r.rest, err = r.readLine(true)
	}
	n = copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, err
}

// fatalError is a failure to read input or write output, after which the loop cannot go on.
type fatalError struct{ error }

func (e fatalError) Unwrap() error { return e.error }

func isFatal(err error) bool {
	_, fatal := errors.AsType[fatalError](err)
	_, crashed := errors.AsType[*ir.InternalError](err)
	_, exited := errors.AsType[*jit.Exit](err)
	return fatal || crashed || exited
}

func (l *loop) run() error {
	for {
		item, err := l.session.Next()
		if err == nil {
			err = l.interrupts.during(func(ctx context.Context) error { return l.handle(ctx, item) })
		}
		switch {
		case isFatal(err):
			return err
		case errors.Is(err, io.EOF):
			return nil
		case errors.Is(err, errInterrupted):
			l.session.DiscardLine()
			fmt.Fprintln(os.Stderr, "\ninterrupted")
		case err != nil && !errors.Is(err, errAbandoned):
			l.fail(err)
		}
	}
}

func (l *loop) fail(err error) {
	l.failed = true
	report(err)
}

func (l *loop) handle(ctx context.Context, item frontend.Item) error {
	if item.Kind == frontend.Command {
		return l.command(ctx, item)
	}
	for _, warning := range item.Warnings {
		report(warning)
	}
	start := time.Now()
	value, err := l.session.Execute(ctx, item)
	elapsed := time.Since(start)
	l.output.endLine()
	printRemarks(l.remarks)
	if err == nil && item.Kind == frontend.Expression && value.Type != types.Void {
		_, err = io.WriteString(l.output, "Evaluated to "+formatValue(value)+"\n")
	}
	if l.timed {
		fmt.Fprintf(os.Stderr, "time: %.3f ms\n", elapsed.Seconds()*1e3)
	}
	return err
}

// formatValue adds the type, unless the expression is classic.
func formatValue(v jit.Value) string {
	switch v.Type {
	case nil:
		return formatDouble(v.Number)
	case types.Double:
		if v.Text = formatDouble(v.Number); v.Number != 0 && math.Abs(v.Number) < 1e-4 {
			v.Text = strconv.FormatFloat(v.Number, 'g', -1, 64)
		}
	}
	return v.Text + " : " + v.Type.String()
}

// formatDouble is C's %f, with NaN unsigned.
func formatDouble(v float64) string {
	switch {
	case math.IsNaN(v):
		return "nan"
	case math.IsInf(v, 1):
		return "inf"
	case math.IsInf(v, -1):
		return "-inf"
	}
	return strconv.FormatFloat(v, 'f', 6, 64)
}

// programOutput is standard output, with a memory of whether a line is unfinished.
type programOutput struct {
	tidy    bool // Whether to finish such a line, which the prompt would overwrite.
	midLine bool
}

func (o *programOutput) Write(p []byte) (int, error) {
	n, err := os.Stdout.Write(p)
	if err != nil {
		return n, fatalError{err}
	}
	o.midLine = n > 0 && p[n-1] != '\n'
	return n, nil
}

func (o *programOutput) endLine() {
	if o.tidy && o.midLine {
		fmt.Fprintln(o)
	}
}
