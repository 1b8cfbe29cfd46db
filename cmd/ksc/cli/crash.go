package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/ksc/ksc/ir"
)

// inputs is all that the command has read, which is what it takes to repeat a crash.
type inputs struct {
	sources []*ir.Source
	typed   strings.Builder // The lines of a REPL.
}

func (in *inputs) read(path string) (*ir.Source, error) {
	source, err := readSource(path)
	if err == nil {
		in.sources = append(in.sources, source)
	}
	return source, err
}

// reportCrash says that ksc itself has failed, and where the reproducer is.
func reportCrash(crash *ir.InternalError, args []string, in *inputs) {
	fmt.Fprintf(os.Stderr, "ksc: %v\nThis is a fault in the compiler, not in your program.\n", crash)
	file, err := os.CreateTemp("", "ksc-crash-*.txt")
	if err == nil {
		_, err = file.WriteString(reproducer(crash, args, in))
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "A reproducer could not be written:", err)
		return
	}
	fmt.Fprintf(os.Stderr, "Please report it with %s, which holds the command, your source and the stack.\n", file.Name())
}

// reproducer is a txtar archive: a comment, and then each file after a line with its name.
func reproducer(crash *ir.InternalError, args []string, in *inputs) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%v\n\narguments: %q\n%s\n%s\n", crash, args, versionText(), crash.Stack)
	add := func(name, contents string) {
		fmt.Fprintf(&text, "-- %s --\n%s\n", name, strings.TrimSuffix(contents, "\n"))
	}
	for _, source := range in.sources {
		add(source.Name, source.Text)
	}
	if in.typed.Len() > 0 {
		add(standardInputName, in.typed.String())
	}
	return text.String()
}
