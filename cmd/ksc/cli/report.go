package cli

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/term"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit"
	"github.com/ksc/ksc/passes"
)

// report prints an error or a warning. A diagnostic says for itself what it is.
func report(err error) {
	fault, isFault := errors.AsType[*jit.Fault](err)
	if errors.Is(err, jit.ErrCrash) {
		err = fmt.Errorf("%w; 'ksc run -interpret' finds the op at fault, unless that is in a library", err)
	}
	if _, ok := errors.AsType[*ir.Diagnostic](err); ok || isFault && fault.Line != 0 {
		printDiagnostic(err.Error())
	} else {
		printDiagnostic("error: " + err.Error())
	}
}

func printRemarks(remarks *passes.Remarks) {
	if remarks != nil {
		for _, remark := range remarks.Take() {
			printDiagnostic(remark.String())
		}
	}
}

func printDiagnostic(text string) {
	if usesColour() {
		text = coloured(text)
	}
	fmt.Fprintln(os.Stderr, text)
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func isDumbTerminal() bool { return os.Getenv("TERM") == "dumb" }

func usesColour() bool {
	isOldConsole := runtime.GOOS == "windows" && os.Getenv("TERM")+os.Getenv("WT_SESSION") == "" // It would show the codes.
	return os.Getenv("NO_COLOR") == "" && !isDumbTerminal() && !isOldConsole && isTerminal(os.Stderr)
}

// headline matches the first line of a diagnostic: any place, the severity and the message.
var headline = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(|.*?: )(error|warning|note|remark):(.*)$`) })

// coloured marks headlines and carets. It works on text, since errors come joined and wrapped in others.
func coloured(text string) string {
	const reset, bold, green = "\x1b[0m", "\x1b[1m", "\x1b[1;32m"
	colours := map[string]string{"error": "\x1b[1;31m", "warning": "\x1b[1;35m", "note": "\x1b[1;36m", "remark": "\x1b[1;34m"}
	lines := strings.Split(text, "\n")
	for i := 0; i < len(lines); i++ {
		if i+1 < len(lines) && strings.TrimLeft(lines[i+1], " \t") == "^" {
			i++ // The line above a caret is source, whatever it looks like.
			lines[i] = strings.TrimSuffix(lines[i], "^") + green + "^" + reset
		} else if parts := headline().FindStringSubmatch(lines[i]); parts != nil {
			place, severity, message := parts[1], parts[2], parts[3]
			lines[i] = bold + place + colours[severity] + severity + ":" + reset + bold + message + reset
		}
	}
	return strings.Join(lines, "\n")
}
