package passes

import (
	"io"

	"github.com/ksc/ksc/ir"
)

// Pass is a transformation of an isolated op, usually a function.
type Pass struct {
	// Name is MLIR's name for the pass, where MLIR has one.
	Name    string
	Summary string
	// New returns a runner for one goroutine, which may keep memory from one op to the next.
	New func() Runner
	// NewTraced, if set, is New for a runner that writes a line for each rewrite that it tries.
	NewTraced func(trace io.Writer) Runner
	// OnModule says that the pass is given a whole module, and not each function in it.
	OnModule bool

	// Lowers lists the dialects whose ops the pass does away with, and Creates those of the ops that it may
	// make, besides builtin. The driver orders the passes of extensions by them. If either
	// is set, [Options.VerifyEach] checks that the pass creates no others.
	Lowers, Creates []*ir.Dialect
	// Optimizes, if set, is a dialect before whose lowering an optimising driver runs the pass.
	Optimizes *ir.Dialect

	// Options are the settings that a pipeline's text may give.
	Options []Option
	// Configure returns what replaces New when some of the options are given, by name.
	Configure func(values map[string]string) (func() Runner, error)

	// Publishes and ReadsCallees let functions learn from one another. A pass that
	// reads callees starts only when each function that this one refers to has been
	// through the pipeline's last publishing pass. In a cycle, one reference is exempt.
	Publishes, ReadsCallees bool
	// Resumes, if set, picks out the requested functions that start at this pass, having been cut out of others after it.
	Resumes func(function *ir.Op) bool
}

// Runner applies a pass to an op. It must not change or read anything outside that op.
type Runner func(op *ir.Op) error

// BodyPass returns a pass that gives the body of each op that has one to a method of
// a T, of which each goroutine has its own.
func BodyPass[T any](name, summary string, run func(state *T, body *ir.Region)) *Pass {
	return &Pass{Name: name, Summary: summary, New: func() Runner {
		state := new(T)
		return func(op *ir.Op) error {
			if body := op.Regions()[0]; body.Entry() != nil {
				run(state, body)
			}
			return nil
		}
	}}
}

// Sequence returns one runner for some passes, for a pass that needs them only now and then.
func Sequence(list ...*Pass) Runner {
	var runners []Runner
	return func(op *ir.Op) error {
		for i, pass := range list {
			if i == len(runners) {
				runners = append(runners, pass.New())
			}
			if err := runners[i](op); err != nil {
				return err
			}
		}
		return nil
	}
}

// Creating returns the pass with [Pass.Creates] set.
func (p *Pass) Creating(dialects ...*ir.Dialect) *Pass {
	copied := *p
	copied.Creates = dialects
	return &copied
}

// Step is a [*Pass], a [Nested] pipeline or a [Throughout].
type Step interface{ isStep() }

// Nested is a pipeline for each isolated op directly inside the present one. Each op
// goes through all of it in turn, and different ops do so in parallel.
type Nested struct {
	// Anchor is the name of the ops that it applies to; "" means all.
	Anchor string
	Steps  []Step
}

// Throughout is passes for the present op, or if that is a module, for each function at
// any depth in it and then for the ops that stand directly in it.
type Throughout []*Pass

func (Throughout) isStep() {}
func (*Pass) isStep()      {}
func (Nested) isStep()     {}
