package testenv

import (
	"os"
	"slices"
	"strings"
)

// Importing this package has every register allocation checked, in this process and those
// that it starts. A run of benchmarks is spared, since it would measure the checker.
func init() {
	if !slices.ContainsFunc(os.Args, func(arg string) bool { return arg == "-test.bench" || strings.HasPrefix(arg, "-test.bench=") }) {
		os.Setenv("KSC_CHECK_ALLOCATION", "1")
	}
}
