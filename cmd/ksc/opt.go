package main

import (
	"fmt"
	"io"
	"os"
	"runtime"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/cmd/ksc/internal/heap"
)

// opt runs "ksc opt" and returns its exit status.
func opt(args []string) int {
	c, err := ksc.ParseOpt(args, ksc.Dialects(), ksc.Passes(), os.Stderr)
	if err != nil {
		fmt.Fprintf(os.Stderr, "ksc: %v\nRun 'ksc opt -h' for usage.\n", err)
		return exitUsage
	}
	if c.Reply != "" {
		fmt.Print(c.Reply)
		return 0
	}
	if c.Passes.Workers > 0 {
		runtime.GOMAXPROCS(c.Passes.Workers)
	}
	if timing := c.Passes.Timing; timing != nil {
		defer fmt.Fprint(os.Stderr, timing)
	}
	source, err := readSource(c.Input)
	if err == nil {
		heap.Tune(len(source.Text))
		err = writeWhole(c.Output, 0o666, func(w io.Writer) error { return c.Run(w, source) })
	}
	if err != nil {
		report(err)
		return exitFailure
	}
	return 0
}
