// Package runner holds, as IR, the functions of MLIR's runner libraries: those that
// vector.print and memref.copy lower to, and those that tests call to print, compare, sort and shuffle memrefs.
package runner

import (
	_ "embed" // For the library's source.
	"fmt"
	"slices"
	"strings"

	"github.com/ksc/ksc/ir"
)

var (
	//go:embed scalars.mlir
	scalarsText string
	//go:embed memrefs.mlir
	memrefsText string
	//go:embed random.mlir
	randomText string
	//go:embed sort.mlir
	sortTemplate string
)

// These name functions that whoever links the library supplies.
const (
	// Flush passes on what has been printed.
	Flush = "ksc.flush"
	// PutUnbuffered prints a C string ahead of that.
	PutUnbuffered = "ksc.put_unbuffered"
)

// Has reports whether there is a function of that name.
func Has(name string) bool {
	return defines(scalarsText, name) || defines(memrefsText, name) || furtherText(name) != ""
}

// furtherText returns the text that follows memrefs.mlir and defines a function, or "".
func furtherText(name string) string {
	if defines(randomText, name) {
		return randomText
	}
	return typedWrapper(name) + sortFunction(name)
}

func defines(text, name string) bool { return strings.Contains(text, "llvm.func weak @"+name+"(") }

// Source returns a module in the llvm and scf dialects with a weak definition
// of the named function, or nil if there is no such function. What it prints goes to ksc.write.
func Source(name string) *ir.Source {
	text := scalarsText
	switch {
	case defines(scalarsText, name):
	case defines(memrefsText, name):
		text += memrefsText
	default:
		further := furtherText(name)
		if further == "" {
			return nil
		}
		text += memrefsText + further
	}
	return ir.NewSource("runner.mlir", expandStrings(reachableFrom(name, text)))
}

// reachableFrom returns the text of a function and of those that it leads to, as parsing
// the rest would show in start-up. Each function starts a line.
func reachableFrom(root, text string) string {
	var reached strings.Builder
	for names, next := []string{root}, 0; next < len(names); next++ {
		function := functionIn(text, names[next])
		reached.WriteString(function)
		for _, rest, found := strings.Cut(function, "@"); found; _, rest, found = strings.Cut(rest, "@") {
			if name := rest[:strings.IndexAny(rest, "( ")]; !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return reached.String() + "\n"
}

// functionIn returns the text that defines or declares a function, from the end of the line before, or "".
func functionIn(text, name string) string {
	const start = "\nllvm.func "
	for from, symbol := 0, "@"+name+"("; ; {
		at := strings.Index(text[from:], symbol)
		if at < 0 {
			return ""
		}
		from += at + 1
		if line := strings.LastIndexByte(text[:from], '\n'); line >= 0 && strings.HasPrefix(text[line:], start) {
			rest, _, _ := strings.Cut(text[from:], start)
			return text[line : from+len(rest)]
		}
	}
}

// expandStrings turns each string("...") into the address of a global with that text and a zero.
func expandStrings(text string) string {
	var body, globals strings.Builder
	for n := 0; ; n++ {
		before, rest, found := strings.Cut(text, `= string("`)
		body.WriteString(before)
		if !found {
			return globals.String() + body.String()
		}
		var contents string
		contents, text, _ = strings.Cut(rest, `")`)
		fmt.Fprintf(&body, "= llvm.mlir.addressof @ksc.text.%d : !llvm.ptr", n)
		fmt.Fprintf(&globals, "llvm.mlir.global private constant @ksc.text.%d(\"%s\\00\") ", n, contents)
	}
}
