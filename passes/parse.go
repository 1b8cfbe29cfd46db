package passes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ksc/ksc/ir"
)

// Catalog is the passes that a pipeline's text may name.
type Catalog []*Pass

// Find returns the pass of that name, or nil.
func (c Catalog) Find(name string) *Pass {
	if i := slices.IndexFunc(c, func(p *Pass) bool { return p.Name == name }); i >= 0 {
		return c[i]
	}
	return nil
}

// Names returns the names of the passes.
func (c Catalog) Names() []string {
	names := make([]string, len(c))
	for i, p := range c {
		names[i] = p.Name
	}
	return names
}

// Append adds the pass of that name, with options as for [Pass.With], to a pipeline.
// Neighbouring passes on functions share a step, so each function goes through them in turn.
func (c Catalog) Append(steps []Step, name, options string) ([]Step, error) {
	pass := c.Find(name)
	if pass == nil {
		return nil, fmt.Errorf("unknown pass '%s'%s", name, ir.Suggest(name, c.Names()))
	}
	pass, err := pass.With(options)
	switch {
	case err != nil:
		return nil, err
	case pass.OnModule:
		return append(steps, pass), nil
	case len(steps) > 0:
		if last, ok := steps[len(steps)-1].(Throughout); ok {
			return append(steps[:len(steps)-1], append(last, pass)), nil
		}
	}
	return append(steps, Throughout{pass}), nil
}

// Parse returns the steps of a pipeline for a module, in MLIR's notation:
//
//	builtin.module(func.func(canonicalize{top-down=true}, cse), symbol-dce)
func (c Catalog) Parse(text string, registry *ir.Registry) ([]Step, error) {
	steps, err := c.parse(text, registry, true)
	if err != nil {
		return nil, err
	}
	if len(steps) == 1 {
		if outer, ok := steps[0].(Nested); ok && (outer.Anchor == "" || outer.Anchor == ir.ModuleDef.FullName()) {
			return outer.Steps, nil
		}
	}
	return nil, fmt.Errorf("a pipeline starts with the op that it runs on, as in 'builtin.module(%s)'", text)
}

func (c Catalog) parse(text string, registry *ir.Registry, onModule bool) (steps []Step, err error) {
	items, err := splitOutsideBrackets(text, ",")
	if err != nil {
		return nil, err
	}
	for _, item := range items {
		name, brackets, inside := item, "", ""
		if i := strings.IndexAny(item, "({"); i >= 0 {
			name, brackets, inside = strings.TrimSpace(item[:i]), item[i:i+1]+item[len(item)-1:], item[i+1:len(item)-1]
		}
		switch pass := c.Find(name); {
		case brackets == "()":
			nested, err := c.nested(name, inside, registry)
			if err != nil {
				return nil, err
			}
			steps = append(steps, nested)
		case brackets != "" && brackets != "{}":
			return nil, fmt.Errorf("expected ',' after the brackets in '%s'", item)
		case pass != nil && pass.OnModule && !onModule:
			return nil, fmt.Errorf("pass '%s' runs on a module, so it cannot be nested in another op", name)
		default:
			if steps, err = c.Append(steps, name, inside); err != nil {
				return nil, err
			}
		}
	}
	return steps, nil
}

func (c Catalog) nested(anchor, text string, registry *ir.Registry) (nested Nested, err error) {
	onModule := true
	if anchor != "any" {
		def, err := registry.Op(anchor)
		if err != nil {
			return nested, err
		}
		if def.Traits&ir.Isolated == 0 {
			return nested, fmt.Errorf("passes cannot run on '%s', which is not isolated from the ops around it", anchor)
		}
		nested.Anchor, onModule = anchor, def.Traits&ir.HoldsSymbols != 0
	}
	nested.Steps, err = c.parse(text, registry, onModule)
	return nested, err
}

// splitOutsideBrackets returns the trimmed parts of text, less empty ones, between the
// separators that are in no brackets or quotes.
func splitOutsideBrackets(text, separators string) (parts []string, err error) {
	const openers, closers = `({"'`, `)}"'`
	var open []byte // What closes each.
	start := 0
	for i, c := range []byte(text) {
		switch opener := strings.IndexByte(openers, c); {
		case len(open) > 0 && c == open[len(open)-1]:
			open = open[:len(open)-1]
		case len(open) > 0 && strings.IndexByte(`"'`, open[len(open)-1]) >= 0:
		case opener >= 0:
			open = append(open, closers[opener])
		case strings.IndexByte(closers, c) >= 0:
			return nil, fmt.Errorf("unexpected '%c' in '%s'", c, text)
		case len(open) == 0 && strings.IndexByte(separators, c) >= 0:
			parts, start = append(parts, strings.TrimSpace(text[start:i])), i+1
		}
	}
	if len(open) > 0 {
		return nil, fmt.Errorf("expected '%c' at the end of '%s'", open[len(open)-1], text)
	}
	return slices.DeleteFunc(append(parts, strings.TrimSpace(text[start:])), func(part string) bool { return part == "" }), nil
}
