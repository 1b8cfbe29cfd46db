package ksc

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/scalar"
)

// Extension is what another package adds to ksc. With one in [Options.Extensions],
// a program may use its dialects wherever it may use ksc's own.
type Extension struct {
	// Dialects need not repeat those that the passes declare.
	Dialects []*ir.Dialect
	// Passes may all be named to "ksc opt". The compiler runs those that set [passes.Pass.Lowers]
	// before its own, each after any that create what it lowers, and otherwise in this order.
	// Unless [Options.Unoptimized] is set, each is preceded by the passes whose [passes.Pass.Optimizes] is a
	// dialect that it lowers, and those by mem2reg, cse and canonicalize, unless bounds are checked. Nothing is inlined yet.
	Passes []*passes.Pass
}

// extensions is several as one, in which a dialect or a pass may be repeated.
type extensions []Extension

func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

func (all extensions) passes() (list []*passes.Pass) {
	for _, e := range all {
		list = appendNew(list, e.Passes...)
	}
	return list
}

// dialects returns ksc's own too.
func (all extensions) dialects() []*ir.Dialect {
	list := append(Dialects(), ir.Builtin)
	for _, e := range all {
		list = appendNew(list, e.Dialects...)
		for _, pass := range e.Passes {
			list = appendNew(appendNew(list, pass.Lowers...), pass.Creates...)
		}
	}
	return list
}

// check refuses a pass that cannot be run.
func (all extensions) check() error {
	for _, pass := range all.passes() {
		if pass == nil {
			return errors.New("an extension has a nil pass")
		}
		if pass.New == nil {
			return fmt.Errorf("pass '%s' has no New", pass.Name)
		}
	}
	return nil
}

func (all extensions) registry() (*ir.Registry, error) {
	if len(all) == 0 {
		return registry(), nil
	}
	if err := all.check(); err != nil {
		return nil, err
	}
	dialects := all.dialects()
	if name := firstDuplicate(dialects, func(d *ir.Dialect) string { return d.Name }); name != "" {
		return nil, fmt.Errorf("two dialects are named '%s'", name)
	}
	return ir.NewRegistry(dialects...), nil
}

// catalog returns ksc's own passes too.
func (all extensions) catalog() (passes.Catalog, error) {
	catalog := append(Passes(), all.passes()...)
	if name := firstDuplicate(catalog, func(p *passes.Pass) string { return p.Name }); name != "" {
		return nil, fmt.Errorf("two passes are named '%s'", name)
	}
	return catalog, nil
}

// firstDuplicate returns a name that two items have, or "".
func firstDuplicate[T any](items []T, nameOf func(T) string) string {
	seen := make(map[string]bool, len(items))
	for _, item := range items {
		if seen[nameOf(item)] {
			return nameOf(item)
		}
		seen[nameOf(item)] = true
	}
	return ""
}

// lowerings returns the passes that lower a dialect, each after those that create it.
func (all extensions) lowerings() (ordered []*passes.Pass, err error) {
	if err := all.check(); err != nil {
		return nil, err
	}
	waiting := slices.DeleteFunc(all.passes(), func(p *passes.Pass) bool { return len(p.Lowers) == 0 })
	feederOf := func(later *passes.Pass) int {
		return slices.IndexFunc(waiting, func(p *passes.Pass) bool {
			return p != later && slices.ContainsFunc(p.Creates, func(d *ir.Dialect) bool { return slices.Contains(later.Lowers, d) })
		})
	}
	for _, pass := range all.passes() {
		isLowered := func(p *passes.Pass) bool { return slices.Contains(p.Lowers, pass.Optimizes) }
		if pass.Optimizes != nil && !slices.ContainsFunc(waiting, isLowered) {
			return nil, fmt.Errorf("pass '%s' would never run: no extension lowers dialect '%s', which it optimises", pass.Name, pass.Optimizes.Name)
		}
	}
	for len(waiting) > 0 {
		path := []int{0}
		for next := feederOf(waiting[0]); next >= 0; next = feederOf(waiting[next]) {
			if start := slices.Index(path, next); start >= 0 {
				var names []string
				for _, i := range path[start:] {
					names = append(names, "'"+waiting[i].Name+"'")
				}
				return nil, fmt.Errorf("passes %s have no order: each lowers a dialect that another creates", strings.Join(names, " and "))
			}
			path = append(path, next)
		}
		ready := path[len(path)-1]
		ordered = append(ordered, waiting[ready])
		waiting = slices.Delete(waiting, ready, ready+1)
	}
	return ordered, nil
}

// lower takes a unit to ksc's own dialects. It takes the module as a whole, before the pipeline, so that
// a lowering may add and remove symbols and calls, and what it makes is optimised like any other code.
func (all extensions) lower(unit *passes.Unit, o Options, options passes.Options) error {
	if len(all) == 0 {
		return nil
	}
	lowerings, err := all.lowerings()
	if err != nil {
		return err
	}
	unit.DropUnreachable()
	module := unit.Build()
	for i, lowering := range lowerings {
		var steps []passes.Step
		if !o.Unoptimized {
			if !o.CheckBounds { // These would drop or change accesses before they have their checks.
				steps = append(steps, passes.Throughout{scalar.Mem2Reg, scalar.CSE, scalar.Canonicalize()})
			}
			for _, pass := range all.passes() {
				if slices.Contains(lowering.Lowers, pass.Optimizes) {
					steps = append(steps, stepOf(pass))
				}
			}
		}
		if err := passes.NewManager(options, append(steps, stepOf(lowering))...).Run(&passes.Unit{Module: module}); err != nil {
			return err
		}
		isGone := func(d *ir.Dialect) bool {
			lowers := func(p *passes.Pass) bool { return slices.Contains(p.Lowers, d) }
			return isExtensionDialect(d) && lowers(lowering) && !slices.ContainsFunc(lowerings[i+1:], lowers)
		}
		if err := checkLowered(module, lowerings[i:i+1], isGone); err != nil {
			return err
		}
		// The rest of the compiler takes valid IR on trust.
		if err := ir.VerifyAfterPass(module.Op); err != nil {
			return fmt.Errorf("%w\nnote: the IR is invalid after pass '%s'", err, lowering.Name)
		}
	}
	*unit = *passes.UnitOf(module)
	return checkLowered(module, lowerings, isExtensionDialect)
}

func stepOf(pass *passes.Pass) passes.Step {
	if pass.OnModule {
		return pass
	}
	return passes.Throughout{pass}
}

func isExtensionDialect(d *ir.Dialect) bool {
	return d != ir.Builtin && !slices.Contains(Dialects(), d)
}

// checkLowered refuses the first op of a dialect that should be gone.
func checkLowered(module ir.ModuleOp, lowerings []*passes.Pass, isGone func(*ir.Dialect) bool) (err error) {
	module.WalkAll(func(op *ir.Op) {
		dialect := op.Def().Dialect()
		if err != nil || dialect == nil || !isGone(dialect) {
			return
		}
		err = op.Errorf("cannot be compiled: no extension has a pass that lowers dialect '%s'", dialect.Name)
		for _, pass := range lowerings {
			if slices.Contains(pass.Lowers, dialect) {
				err = op.Errorf("cannot be compiled: pass '%s' did not lower it", pass.Name)
			}
		}
	})
	return err
}

// blameUnknownDialect replaces an error that came of compiling a module of another dialect with no extension at all.
// To look for that beforehand would cost every other program time.
func (all extensions) blameUnknownDialect(err error, inputs []Input) error {
	for _, input := range inputs {
		if module, ok := input.(ir.ModuleOp); ok && len(all) == 0 {
			if cause := checkLowered(module, nil, isExtensionDialect); cause != nil {
				return cause
			}
		}
	}
	return err
}
