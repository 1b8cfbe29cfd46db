package testenv

import (
	"flag"
	"os"
	"strconv"
	"testing"
)

// Long reports whether KSC_LONG=1 asks for every test at its full size.
// Call it within a test: only then does go test's cache see that the result depends on it.
func Long() bool { return os.Getenv("KSC_LONG") == "1" }

// OnlyLong skips a test unless the run is [Long].
func OnlyLong(t testing.TB) {
	if t.Helper(); !Long() {
		t.Skip("it is slow; run it with KSC_LONG=1")
	}
}

// Size returns the second value in a [Long] run, and otherwise the first.
func Size[T any](quick, long T) T {
	if Long() {
		return long
	}
	return quick
}

// Count defines a flag for how much a test tries. Unless the flag is given, [Size] chooses.
func Count[N int | uint64](name string, quick, long N, usage string) func() N {
	var given *N
	flag.Func(name, usage, func(text string) error {
		n, err := strconv.ParseUint(text, 0, 63)
		given = new(N(n))
		return err
	})
	return func() N {
		if given != nil {
			return *given
		}
		return Size(quick, long)
	}
}
