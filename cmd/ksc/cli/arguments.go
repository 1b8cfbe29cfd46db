package cli

import (
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ksc/ksc/ir"
)

// newFlagSet returns a set that prints nothing, as each command has its own help.
func newFlagSet() *flag.FlagSet {
	flags := flag.NewFlagSet("ksc", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return flags
}

// parseInterspersed reads flags before and after the other arguments, and returns those.
func parseInterspersed(flags *flag.FlagSet, args []string) (words []string, err error) {
	for {
		if err := flags.Parse(args); err != nil {
			return nil, explainFlagError(err, flags)
		}
		if flags.NArg() == 0 {
			return words, nil
		}
		words, args = append(words, flags.Arg(0)), flags.Args()[1:]
	}
}

var otherCompilersFlags = map[string]string{"S": "emit=asm", "emit-llvm": "emit=llvm-ir", "O": "O2", "O4": "O2", "Ofast": "ffast-math", "march": "cpu=native", "mcpu": "cpu=native"}

func explainFlagError(err error, flags *flag.FlagSet) error {
	name, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -")
	if !unknown {
		return err
	}
	if ours := otherCompilersFlags[name]; flags.Lookup(strings.Split(ours, "=")[0]) != nil {
		return fmt.Errorf("unknown flag -%s; did you mean '-%s'?", name, ours) //nolint:revive,staticcheck // It is a question.
	}
	var known []string
	flags.VisitAll(func(f *flag.Flag) { known = append(known, f.Name) })
	return fmt.Errorf("unknown flag -%s%s", name, strings.Replace(suggest(name, known), "'", "'-", 1))
}

// suggest is [ir.Suggest], and also catches swapped letters, which in a short word count as too many edits.
func suggest(word string, known []string) string {
	letters := func(s string) []byte { return slices.Sorted(slices.Values([]byte(s))) }
	for _, candidate := range known {
		if slices.Equal(letters(candidate), letters(word)) {
			return ir.Suggest(candidate, []string{candidate})
		}
	}
	return ir.Suggest(word, known)
}
