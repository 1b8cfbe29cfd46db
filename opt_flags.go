package ksc

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

const optUsage = `ksc opt reads MLIR, runs passes on it and prints the result, as mlir-opt does.

Usage:
  ksc opt [flags] [--PASS[=OPTIONS]]... [FILE]

FILE is standard input by default. Passes run in the order given. Flags that start
with mlir- also work without that.

Examples:
  ksc opt --canonicalize --cse program.mlir
  ksc opt --pass-pipeline='builtin.module(func.func(cse))' program.mlir
  ksc -emit=mlir program.ks | ksc opt --mem2reg --inline

Flags:
  -o OUT                        the file to write (default: standard output)
  --pass-pipeline=PIPELINE      the passes as text: 'builtin.module(func.func(cse))'
  --allow-unregistered-dialect  accept the ops, types and attributes of unknown dialects
  --split-input-file[=MARKER]   treat each part between "// -----" lines by itself
  --verify-diagnostics          check errors against "// expected-error {{text}}" comments;
                                with =only-expected, allow further ones
  --verify-each                 verify the IR after each pass, not only after the last
  --check-passes[=FUNCTION]     interpret main, or another function, after each pass, and
                                name the first pass that changes what it does
  --mlir-print-op-generic       print every op in the generic form
  --mlir-print-debuginfo        print locations
  --mlir-print-local-scope      print no aliases
  --mlir-print-ir-before-all    print the IR before each pass, to standard error
  --mlir-print-ir-after-all     print the IR after each pass, to standard error
  --trace-rewrites              print each pattern that is tried, to standard error
  --mlir-timing                 print the time of each pass, to standard error
  --mlir-disable-threading      use one core; the output is the same
  --show-dialects               list the dialects

Passes:
`

// OptCommand is a command line of "ksc opt".
type OptCommand struct {
	Opt
	// Input and Output are paths, or "-" for the standard streams.
	Input, Output string
	// Reply, if set, is all that the command asks for: the help, or the list of dialects.
	Reply string
}

// ParseOpt reads arguments that are spelt as mlir-opt's are. Dumps and traces will go to log.
func ParseOpt(args []string, log io.Writer, added ...Extension) (*OptCommand, error) {
	known, err := extensions(added).registry()
	if err != nil {
		return nil, err
	}
	catalog, err := extensions(added).catalog()
	if err != nil {
		return nil, err
	}
	c := &OptCommand{Opt: Opt{Registry: known}, Output: "-"}
	var pipeline string
	flags := c.flags(&pipeline, catalog, log)
	for ; len(args) > 0; args = args[1:] {
		name, value, hasValue := strings.Cut(strings.TrimLeft(args[0], "-"), "=")
		flag, isFlag := flags[name]
		if !isFlag {
			flag, isFlag = flags["mlir-"+name]
		}
		switch {
		case args[0] == "-" || !strings.HasPrefix(args[0], "-"):
			if c.Input != "" {
				return nil, fmt.Errorf("opt reads one file, but was given '%s' and '%s'", c.Input, args[0])
			}
			c.Input = args[0]
		case isFlag && flag.needsValue && !hasValue:
			if args = args[1:]; len(args) == 0 {
				return nil, fmt.Errorf("flag --%s needs a value", name)
			}
			err = flag.set(args[0])
		case isFlag:
			if err = flag.set(value); err != nil {
				err = fmt.Errorf("flag --%s: %w", name, err)
			}
		case catalog.Find(name) != nil:
			c.Steps, err = catalog.Append(c.Steps, name, value)
		default:
			err = fmt.Errorf("unknown pass or flag '%s'%s", name, ir.Suggest(name, slices.AppendSeq(catalog.Names(), maps.Keys(flags))))
		}
		if err != nil {
			return nil, err
		}
	}
	c.Input, c.Passes.Form = cmp.Or(c.Input, "-"), c.Print
	if pipeline == "" {
		return c, nil
	}
	if len(c.Steps) > 0 {
		return nil, errors.New("give the passes either by name or with --pass-pipeline, not both")
	}
	c.Steps, err = catalog.Parse(pipeline, c.Registry)
	return c, err
}

type optFlag struct {
	needsValue bool
	set        func(value string) error
}

func (c *OptCommand) flags(pipeline *string, catalog passes.Catalog, log io.Writer) map[string]optFlag {
	on := func(set func()) optFlag {
		return optFlag{set: func(value string) error {
			isOn, err := strconv.ParseBool(cmp.Or(value, "true"))
			if err != nil {
				return fmt.Errorf("expected true or false, not '%s'", value)
			}
			if isOn {
				set()
			}
			return nil
		}}
	}
	text := func(to *string) optFlag {
		return optFlag{needsValue: true, set: func(value string) error { *to = value; return nil }}
	}
	help := on(func() { c.Reply = optUsage + describePasses(catalog) })
	return map[string]optFlag{
		"o":                          text(&c.Output),
		"p":                          text(pipeline),
		"pass-pipeline":              text(pipeline),
		"h":                          help,
		"help":                       help,
		"show-dialects":              on(func() { c.Reply = "Available Dialects: " + strings.Join(c.Registry.DialectNames(), ",") + "\n" }),
		"allow-unregistered-dialect": on(func() { c.Registry = c.Registry.AllowingUnregistered() }),
		"split-input-file":           {set: func(marker string) error { c.SplitMarker = cmp.Or(marker, "// -----"); return nil }},
		"verify-diagnostics":         {set: c.setExpectations},
		"verify-each":                on(func() { c.Passes.VerifyEach = true }),
		"check-passes":               {set: func(name string) error { c.CheckPasses = cmp.Or(name, "main"); return nil }},
		"mlir-print-op-generic":      on(func() { c.Print.Generic = true }),
		"mlir-print-debuginfo":       on(func() { c.Print.Locations = true }),
		"mlir-print-local-scope":     on(func() { c.Print.LocalScope = true }),
		"mlir-print-ir-before-all":   on(func() { c.Passes.PrintBeforeEach = log }),
		"mlir-print-ir-after-all":    on(func() { c.Passes.PrintAfterEach = log }),
		"trace-rewrites":             on(func() { c.Passes.Trace = log }),
		"mlir-timing":                on(func() { c.Passes.Timing = new(passes.Timing) }),
		"mlir-disable-threading":     on(func() { c.Passes.Workers = 1 }),
	}
}

func (c *OptCommand) setExpectations(level string) error {
	switch level {
	case "", "all":
		c.Expectations = ExpectExactly
	case "only-expected":
		c.Expectations = ExpectAtLeast
	default:
		return fmt.Errorf("expected all or only-expected, not '%s'", level)
	}
	return nil
}

func describePasses(catalog passes.Catalog) string {
	var text strings.Builder
	for _, name := range slices.Sorted(slices.Values(catalog.Names())) {
		pass := catalog.Find(name)
		fmt.Fprintf(&text, "  --%-35s %s\n", name, pass.Summary)
		for _, option := range pass.Options {
			fmt.Fprintf(&text, "      %-35s %s\n", option.Name, option.Summary)
		}
	}
	return text.String()
}
