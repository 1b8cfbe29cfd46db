package cli

import (
	"cmp"
	"errors"
	"flag"
	"io"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/cmd/ksc/internal/heap"
)

// translate runs "ksc translate".
func translate(args []string, in *inputs) error {
	flags := flag.NewFlagSet("ksc translate", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	toLLVM, output := flags.Bool("mlir-to-llvmir", false, ""), flags.String("o", standardStream, "")
	files, err := parseInterspersed(flags, args)
	switch {
	case err != nil:
		return usageError{err}
	case !*toLLVM:
		return usageError{errors.New("the one translation is --mlir-to-llvmir")}
	case len(files) > 1:
		return usageError{errors.New("translate takes one file")}
	}
	input := cmp.Or(append(files, standardStream)...)
	if isSameFile(input, *output) {
		return usageError{errors.New("the output would replace the source file")}
	}
	sources, err := in.readForJob(heap.MLIR, input)
	if err != nil {
		return err
	}
	return writeWhole(*output, 0o666, func(w io.Writer) error { return ksc.Translate(w, sources[0]) })
}
