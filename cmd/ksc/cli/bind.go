package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/frontend"
)

const bindHelp = `ksc bind prints the functions and types that a C or C++ library's debug information declares.

Usage:
  ksc bind [flags] LIBRARY

Examples:
  ksc bind ./libgeo.so              what 'import "./libgeo.so"' gives a program
  ksc bind -emit=mlir ./libgeo.so   the same in the ffi dialect

Flags:
  -emit=ks, -emit=mlir        the language of the declarations (default ks)
  -L DIR                      look for the library in a folder, before the system's
  -o OUT                      the file to write (default: standard output)
`

// bind is "ksc bind".
func bind(args []string, _ *inputs, _ []ksc.Extension) error {
	var options ksc.Options
	flags := newFlagSet()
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
