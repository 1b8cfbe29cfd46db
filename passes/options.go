package passes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ksc/ksc/ir"
)

// Option is a setting of a pass, which a pipeline gives as name=value. A name alone means "true".
type Option struct {
	Name, Summary string
	// Values lists what the option may be; nil allows anything.
	Values []string
}

// Ignoring returns the pass with further options that are accepted and change nothing.
// Each is a name, or "name=a|b" if only some values mean what the pass does anyway.
func (p *Pass) Ignoring(options ...string) *Pass {
	copied := *p
	copied.Options = slices.Clip(p.Options)
	for _, text := range options {
		name, values, isLimited := strings.Cut(text, "=")
		option := Option{Name: name, Summary: "has no effect"}
		if isLimited {
			option.Values = strings.Split(values, "|")
			option.Summary = "can only be " + strings.Join(option.Values, " or ")
		}
		copied.Options = append(copied.Options, option)
	}
	return &copied
}

// With returns the pass as some options make it. They are in MLIR's notation: "a=1 b c={x y}".
func (p *Pass) With(options string) (*Pass, error) {
	words, err := splitOutsideBrackets(options, " \t\r\n")
	if err != nil {
		return nil, err
	}
	values := map[string]string{}
	for _, word := range words {
		name, value, hasValue := strings.Cut(word, "=")
		if !hasValue {
			value = "true"
		} else if n := len(value); n >= 2 && slices.Contains([]string{"{}", `""`, "''"}, value[:1]+value[n-1:]) {
			value = value[1 : n-1]
		}
		if err := p.checkOption(name, value); err != nil {
			return nil, err
		}
		values[name] = value
	}
	if p.Configure == nil || len(values) == 0 {
		return p, nil
	}
	configured := *p
	if configured.New, err = p.Configure(values); err != nil {
		return nil, fmt.Errorf("pass '%s': %w", p.Name, err)
	}
	return &configured, nil
}

func (p *Pass) checkOption(name, value string) error {
	var known []string
	for _, option := range p.Options {
		switch {
		case option.Name != name:
			known = append(known, option.Name)
		case option.Values != nil && !slices.Contains(option.Values, value):
			return fmt.Errorf("option '%s' of pass '%s' must be %s, not '%s'", name, p.Name, strings.Join(option.Values, " or "), value)
		default:
			return nil
		}
	}
	return fmt.Errorf("pass '%s' has no option '%s'%s", p.Name, name, ir.Suggest(name, known))
}
