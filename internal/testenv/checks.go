package testenv

import (
	"os"
	"runtime/debug"
	"slices"
	"strings"
)

// Importing this package has every register allocation checked, in this process and those
// that it starts. A run of benchmarks is spared, since it would measure the checker.
func init() {
	if hasFlag("-test.bench") {
		return
	}
	os.Setenv("KSC_CHECK_ALLOCATION", "1")
	// A test's heap is small, so collecting it at the usual pace takes a quarter of the time.
	// The long run keeps that pace, to stop generated code in more places.
	if hasFlag("-test.timeout") && !Long() && os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
}

// hasFlag works before the flags are parsed. The go command gives each test binary a -test.timeout.
func hasFlag(name string) bool {
	return slices.ContainsFunc(os.Args, func(arg string) bool { return arg == name || strings.HasPrefix(arg, name+"=") })
}
