package jit

import (
	"io"
	"slices"
	"strings"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/jit/internal/engine"
)

// Options are the settings for running code in memory. With the zero Options, code is optimised
// for this machine, can reach only what [IsBasic] accepts, and prints to nowhere.
type Options struct {
	ksc.Options
	// Functions are Go's, by the names under which a program may declare them.
	Functions map[string]Function
	// Allow, if set, decides which other outside symbols code may reach. The default allows what
	// [IsBasic] does, and all that the libraries have, with the run time of C++ if they need that.
	// It guards against mistakes, and is no sandbox:
	// the llvm dialect can compute any address.
	Allow func(name string) bool
	// Output gets what code prints, from one goroutine at a time: others that print wait for it.
	// So it must not use the runtime or its modules.
	Output io.Writer
	// Args, Input and Errors are a Kaleidoscope program's arguments, standard input and standard error. By default
	// the first two are empty, and the last is discarded. It can open files only if Allow accepts "open".
	Args   []string
	Input  io.Reader
	Errors io.Writer
	// LineBuffered is for [Run] and sessions, which otherwise pass on output in blocks, and when the
	// code returns. A [Module] passes on each piece as it is printed.
	LineBuffered bool
	// Interpret makes [Run] use [ksc.Interpret], and no machine code but the libraries'.
	Interpret bool
	// PerfMap gets a line for each function, in the format that perf reads from /tmp/perf-PID.map. That
	// cannot say that an address has been reused, so code then stays until its runtime is closed.
	PerfMap io.Writer
	// CatchCrashes makes a wild access or an illegal instruction end the call with [ErrCrash], rather
	// than end the process. What the code has overwritten stays so, and a library in which it crashed
	// may be left holding a lock. This installs signal handlers for good, which pass all else on to Go's.
	// It has no effect on macOS.
	CatchCrashes bool
}

// IsBasic reports whether a name is that of a function of libm, of one that comes with ksc, such as
// printd, or of one of C's that memrefs and Kaleidoscope's library need for memory, strings and the time.
func IsBasic(name string) bool {
	bare := strings.TrimPrefix(name, "__") // As Apple has exp10.
	return isMath(bare) || isMath(strings.TrimSuffix(bare, "f")) || isAmong(name, memoryNames) || ksc.IsSupportFunction(name)
}

func isMath(name string) bool        { return isAmong(name, mathNames) }
func isAmong(name, list string) bool { return slices.Contains(strings.Fields(list), name) }

const (
	memoryNames = "malloc calloc realloc aligned_alloc free memcpy memmove memset memcmp memchr strcmp strlen strtod strtof clock_gettime abort"
	mathNames   = `acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 expm1 fabs fdim floor
		fma fmax fmin fmod frexp hypot ilogb j0 j1 jn ldexp lgamma llrint llround log log10 log1p log2 logb lrint lround modf nearbyint
		nextafter pow remainder remquo rint round roundeven scalbln scalbn sin sincos sinh sqrt tan tanh tgamma trunc y0 y1 yn`
)

// HasLibraryFunction reports whether this machine's libc or libm has a function.
// It suits [ksc.Options.HasLibraryFunction].
func HasLibraryFunction(name string) (bool, error) { return engine.HasLibraryFunction(name) }
