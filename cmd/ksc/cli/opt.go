package cli

import (
	"fmt"
	"io"
	"os"
	"runtime"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/cmd/ksc/internal/heap"
)

// opt is "ksc opt". Its help comes from [ksc.ParseOpt], which knows the passes.
func opt(args []string, in *inputs, extensions []ksc.Extension) error {
	if len(args) == 1 && isVersionFlag(args[0]) {
		return version(nil, in, extensions)
	}
	c, err := ksc.ParseOpt(args, os.Stderr, extensions...)
	if err != nil {
		return usageError{err}
	}
	if c.Reply != "" {
		_, err = fmt.Print(c.Reply)
		return err
	}
	if isKaleidoscopeName(c.Output) {
		return usageError{replacesSource(c.Output)}
	} else if isKaleidoscopeName(c.Input) {
		return usageError{fmt.Errorf("opt reads MLIR; make that with 'ksc -emit=mlir %s'", c.Input)}
	}
	if c.Passes.Workers > 0 {
		runtime.GOMAXPROCS(c.Passes.Workers)
	}
	if timing := c.Passes.Timing; timing != nil {
		defer fmt.Fprint(os.Stderr, timing)
	}
	sources, err := in.readForJob(heap.MLIR, c.Input)
	if err != nil {
		return err
	}
	return writeWhole(c.Output, 0o666, func(w io.Writer) error { return c.Run(w, sources[0]) })
}
