package cli

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/cmd/ksc/explore"
	"github.com/ksc/ksc/cmd/ksc/internal/heap"
)

const exploreHelp = `ksc explore writes one HTML page that shows a program at each stage of compiling: the source, the IR
after each pass, the machine code, the control-flow graph and the live ranges. It needs no network.

Usage:
  ksc explore [flags] FILE...

Examples:
  ksc explore fib.ks                              writes fib.html, for amd64 and arm64
  ksc explore -cpu=native -o page.html layer.mlir

Flags:
  -o OUT                      the file to write (default: the first file's name, with .html)
  -target=TARGET, -cpu=CPU    show the code of just this machine
  -O0, -O2, -Os, -ffast-math, -check-bounds, -std, -x, -l, -L, -verify-each
                              as in 'ksc -h'
`

// exploreFlags are those of the compiler that mean something for a page.
var exploreFlags = []string{"o", "target", "cpu", "O0", "O1", "O2", "O3", "Os", "ffast-math", "check-bounds", "std", "x", "l", "L", "verify-each"}

// exploreCommand is "ksc explore".
func exploreCommand(args []string, in *inputs, extensions []ksc.Extension) (err error) {
	j := newJob(in, extensions)
	flags := newFlagSet()
	j.flags().VisitAll(func(f *flag.Flag) {
		if slices.Contains(exploreFlags, f.Name) {
			flags.Var(f.Value, f.Name, "")
		}
	})
	if j.inputs, err = j.parseFlags(flags, args); err != nil {
		return usageError{err}
	} else if len(j.inputs) == 0 {
		return usageError{errors.New("expected a source file")}
	}
	isNamed := j.output != ""
	j.output = cmp.Or(j.output, stem(j.inputs[0])+".html")
	if err := cmp.Or(j.checkFiles(), j.options.CPU.Check(j.options.Target)); err != nil {
		return usageError{err}
	}
	heap.Tune(0, heap.Kaleidoscope) // Unlike a compilation, this makes much garbage.
	sources := make([]ksc.Input, len(j.inputs))
	for i, path := range j.inputs {
		if sources[i], err = in.read(path); err != nil {
			return err
		}
	}
	err = j.writeText(func(w io.Writer, options ksc.Options) error { return explore.Write(w, options, sources...) })
	if err == nil && !isNamed {
		fmt.Fprintf(os.Stderr, "Wrote %s; open it in a browser.\n", j.output)
	}
	return err
}
