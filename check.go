package ksc

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
	"github.com/ksc/ksc/ir/interp/libc"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/elementary"
)

// PassError says that a program does something else after a pass than it did before.
type PassError struct {
	Pass string
	// Function is one whose change is enough to cause that. It is empty if none was found.
	Function string
	// Difference says what changed, in some lines.
	Difference string
}

func (e *PassError) Error() string {
	where := ""
	if e.Function != "" {
		where = fmt.Sprintf(", in function '%s'", e.Function)
	}
	return fmt.Sprintf("pass '%s' changed what the program does%s\n%s", e.Pass, where, e.Difference)
}

// passChecker interprets a program after each pass, and compares that with what it did at first.
type passChecker struct {
	ctx     context.Context //nolint:containedctx // It lasts for one compilation.
	entry   string
	modules []ir.ModuleOp // As they were at first, but for the one in hand, which is as the last pass left it.
	current int
	digest  string // Of the text that was last run.
	host    Host
	options interp.Options
	first   behaviour
}

// behaviour is what can be seen of a run.
type behaviour struct {
	output string
	end    error
}

// slowdown is how many times more steps a lowered program may take before it counts as endless.
const slowdown, leastSteps = 200, 1 << 22

// newPassChecker fails if the program has no one behaviour that passes must keep.
func newPassChecker(ctx context.Context, entry string, memory int64, modules ...ir.ModuleOp) (*passChecker, error) {
	c := &passChecker{ctx: ctx, entry: entry}
	for _, module := range modules {
		if err := refuseForeign(passes.UnitOf(module)); err != nil {
			return nil, err
		}
		c.modules = append(c.modules, module.Clone())
	}
	c.options = c.host.Options()
	c.options.Memory = memory
	var steps int64
	if c.first, steps = c.run(); !endedAsWritten(c.first.end) {
		if steps == 0 { // It could not be started.
			return nil, c.first.end
		}
		return nil, fmt.Errorf("%w\nnote: the passes cannot be checked, because the program does this before any of them", c.first.end)
	}
	c.options.MaxSteps = max(slowdown*steps, leastSteps)
	return c, nil
}

// endedAsWritten reports whether a run ended as the program says it should.
func endedAsWritten(end error) bool {
	_, exited := errors.AsType[*libc.Exit](end)
	return end == nil || exited || isFailure(end)
}

func isFailure(end error) bool {
	_, ok := errors.AsType[*interp.Failure](end)
	return ok
}

func (c *passChecker) run() (b behaviour, steps int64) {
	var output strings.Builder
	c.host.System = libc.System{Output: &output, Errors: &output, Repeatable: true}
	modules, err := flattened(c.modules)
	if err != nil {
		return behaviour{end: err}, 0
	}
	machine := interp.New(c.options, modules...)
	results, end := machine.Call(c.ctx, c.entry)
	if end == nil {
		end = c.host.leak(machine)
	}
	for _, result := range results {
		switch x := result.(type) {
		case ir.IntegerAttr:
			fmt.Fprintln(&output, "result:", x.Int().BigSigned())
		case ir.FloatAttr:
			fmt.Fprintln(&output, "result:", x.Float())
		case interp.Poison:
			end = fmt.Errorf("'%s' returns poison", c.entry)
		case *interp.Bytes:
			end = fmt.Errorf("'%s' returns an aggregate, or a value that was never set", c.entry)
		}
	}
	// The sign of a NaN is free to change. So is where printMemref says that its elements are, as they may be a tensor's.
	arbitrary := regexp.MustCompile(`-(nan)|(base@ = )0x[0-9a-f]+|( offset = )-?\d+|( strides = )\[[-\d, ]*\]`)
	return behaviour{arbitrary.ReplaceAllString(output.String(), "$1$2$3$4"), end}, machine.Steps()
}

// flattened returns the modules as the interpreter can run them. Those that must change are copied.
func flattened(modules []ir.ModuleOp) ([]ir.ModuleOp, error) {
	modules = slices.Clone(modules)
	for i, module := range modules {
		if passes.UnitOf(module).HasComposites {
			modules[i] = module.Clone()
			if err := lowerComposites(passes.UnitOf(modules[i]), passes.Options{}); err != nil {
				return nil, err
			}
		}
	}
	return modules, nil
}

// inspect is [passes.Options.Inspect] for the module in hand.
func (c *passChecker) inspect(pass string, module ir.ModuleOp) error {
	before, last, digest := c.modules[c.current], c.digest, sha256.New()
	if err := ir.Print(digest, module.Op, ir.PrintOptions{Generic: true}); err != nil {
		return err
	}
	if c.modules[c.current], c.digest = module, string(digest.Sum(nil)); c.digest == last {
		return nil
	}
	now, _ := c.run()
	if pass == elementary.FunctionsName && ending(now.end) == ending(c.first.end) { // It may round otherwise than libm.
		c.first = now
	}
	if difference := c.first.differenceFrom(now); difference != "" && c.ctx.Err() == nil {
		return &PassError{pass, c.culprit(before, module), difference}
	}
	return context.Cause(c.ctx)
}

// culprit halves the list of symbols until taking one more from after, and not from before, spoils the program.
func (c *passChecker) culprit(before, after ir.ModuleOp) string {
	symbols, old := slices.Collect(after.Body().Ops()), ir.Symbols(before.Op)
	isSound := func(count int) bool {
		mixed := ir.NewModule(after.Loc())
		for i, op := range symbols {
			if earlier := old[op.SymbolName()]; i >= count && earlier != nil {
				op = earlier
			}
			if op.Has(ir.Symbol) {
				mixed.AppendCopy(op)
			}
		}
		c.modules[c.current] = mixed
		now, _ := c.run()
		return c.first.differenceFrom(now) == ""
	}
	if count := sort.Search(len(symbols), func(count int) bool { return !isSound(count) }); count > 0 {
		return symbols[count-1].SymbolName()
	}
	return ""
}

// differenceFrom returns "" if a later run is as good as this one. An assertion may come to print its message and abort.
func (b behaviour) differenceFrom(later behaviour) string {
	switch message, printedMore := strings.CutPrefix(later.output, b.output); {
	case printedMore && message != "" && isFailure(b.end) && isFailure(later.end) && strings.HasSuffix(b.end.Error()+"\n", ": "+message):
		return ""
	case ending(b.end) != ending(later.end):
		return fmt.Sprintf("  before: %s\n  after:  %s", ending(b.end), ending(later.end))
	case b.output == later.output:
		return ""
	}
	// Only the last part of each has no newline, so they differ before either runs out.
	was, is := strings.SplitAfter(b.output, "\n"), strings.SplitAfter(later.output, "\n")
	line := 0
	for was[line] == is[line] {
		line++
	}
	return fmt.Sprintf("  line %d of its output\n  before: %.200q\n  after:  %.200q", line+1, was[line], is[line])
}

func ending(end error) string {
	if end == nil {
		return "the program returns"
	}
	return end.Error()
}
