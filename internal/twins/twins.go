// Package twins has the example programs as they would be written plainly in Go, with the same methods and the same output.
package twins

import (
	"io"
	"strconv"
)

// A Program is given valid arguments. It leaves the errors of its output for the caller to notice.
type Program func(args []string, in io.Reader, out io.Writer) error

// All returns the programs, by the names of the examples.
func All() map[string]Program {
	return map[string]Program{"nbody": nbody, "raytracer": raytracer, "words": words, "trees": trees, "network": network}
}

func intArgument(args []string, n, otherwise int) int {
	if n < len(args) {
		if number, err := strconv.Atoi(args[n]); err == nil {
			return number
		}
	}
	return otherwise
}
