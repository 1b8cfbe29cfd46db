// Package cli is the ksc command: its flags, its terminal and its exit statuses. A dialect gets
// an opt tool, a runner and a compiler of its own from one line:
//
//	func main() { cli.Main(regex.Extension) }
//
// It is for a main package only, because it tunes Go's heap and handles the process's signals.
package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp/libc"
)

// The exit statuses.
const (
	exitFailure     = 1   // An error in the input, or at run time.
	exitUsage       = 2   // A wrong call.
	exitCrash       = 3   // A fault in ksc itself.
	exitInterrupted = 130 // As a shell reports SIGINT.
)

// errReported is a failure whose causes have been printed already.
var errReported = errors.New("there were errors")

// Main runs the command with the arguments of the process, and exits.
func Main(extensions ...ksc.Extension) {
	var in inputs
	args := os.Args[1:]
	os.Exit(conclude(dispatch(args, &in, extensions), args, &in))
}

// usageError is a wrong call.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// conclude says how the command ended, and returns its exit status.
func conclude(err error, args []string, in *inputs) (status int) {
	crash, crashed := errors.AsType[*ir.InternalError](err)
	exit, exited := errors.AsType[*libc.Exit](err)
	_, isUsage := errors.AsType[usageError](err)
	switch {
	case err == nil:
		return 0
	case crashed:
		reportCrash(crash, args, in)
		return exitCrash
	case exited:
		return exit.Status
	case isUsage:
		help := "ksc -h"
		if c, _ := commandIn(args); c.name != "" && c.name != "help" {
			help = "ksc " + c.name + " -h"
		}
		printDiagnostic(fmt.Sprintf("ksc: error: %v\nRun '%s' for usage.", err, help))
		return exitUsage
	case errors.Is(err, errInterrupted):
		return exitInterrupted
	case !errors.Is(err, errReported):
		report(err)
	}
	return exitFailure
}
