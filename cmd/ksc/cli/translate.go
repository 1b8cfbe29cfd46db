package cli

import (
	"cmp"
	"errors"
	"io"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/cmd/ksc/internal/heap"
)

const translateHelp = `ksc translate prints a module of the llvm dialect as LLVM IR, as mlir-translate does.

Usage:
  ksc translate --mlir-to-llvmir [-o OUT] [FILE]

FILE and OUT are standard input and output by default.

Examples:
  ksc translate --mlir-to-llvmir lowered.mlir
  ksc -emit=llvm-ir program.mlir    for a program that is not lowered yet
`

// translate is "ksc translate".
func translate(args []string, in *inputs, _ []ksc.Extension) error {
	flags := newFlagSet()
	toLLVM, output := flags.Bool("mlir-to-llvmir", false, ""), flags.String("o", standardStream, "")
	files, err := parseInterspersed(flags, args)
	switch {
	case err != nil:
		return usageError{err}
	case !*toLLVM:
		return usageError{errors.New("translate needs --mlir-to-llvmir, which is its only translation")}
	case len(files) > 1:
		return usageError{errors.New("translate takes one file")}
	}
	input := cmp.Or(append(files, standardStream)...)
	if isSameFile(input, *output) || isKaleidoscopeName(*output) {
		return usageError{replacesSource(*output)}
	}
	sources, err := in.readForJob(heap.MLIR, input)
	if err != nil {
		return err
	}
	return writeWhole(*output, 0o666, func(w io.Writer) error { return ksc.Translate(w, sources[0]) })
}
