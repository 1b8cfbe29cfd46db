package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/frontend"
)

// bind runs "ksc bind".
func bind(args []string) error {
	var options ksc.Options
	flags := flag.NewFlagSet("ksc bind", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	language, output := flags.String("emit", "ks", ""), flags.String("o", standardStream, "")
	flags.Func("L", "", func(dir string) error {
		options.LibraryDirs = append(options.LibraryDirs, dir)
		return nil
	})
	files, err := parseInterspersed(flags, args)
	switch {
	case err != nil:
		return usageError{err}
	case len(files) != 1:
		return usageError{errors.New("bind takes one library")}
	case *language != "ks" && *language != "mlir":
		return usageError{fmt.Errorf("bind can emit ks or mlir, not %q", *language)}
	}
	path := options.LocateLibrary(files[0], files[0])
	if isSameFile(path, *output) {
		return usageError{errors.New("the output would replace the library")}
	}
	library, err := foreign.Open(path)
	if err != nil {
		return err
	}
	var text string
	if *language == "mlir" {
		text = library.Declarations().String() + "\n"
	} else if text, err = frontend.Declarations(library); err != nil {
		return err
	}
	return writeWhole(*output, 0o666, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	})
}
