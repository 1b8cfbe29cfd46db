package bufferize

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// settings say how a module is bufferized.
type settings struct {
	// isWhole is for the driver, which also frees the buffers: a public function then keeps to the
	// convention that [Steps] describes, and the signature of a private one is whatever suits its callers.
	isWhole      bool
	isOptimizing bool

	crossesFunctions  bool
	boundary, unknown layoutChoice
	allowsUnknown     bool
	copyBeforeWrite   bool
	dialects          []string // Nil for all.
	alignment         int64
}

const defaultAlignment = 64

func (s *settings) covers(op *ir.Op) bool {
	return s.dialects == nil || slices.Contains(s.dialects, op.Def().Dialect().Name)
}

// layoutChoice says which layout a buffer has where it cannot be seen.
type layoutChoice uint8

const (
	inferredLayouts layoutChoice = iota // Like dynamicLayouts, but for the results of a function with a body.
	identityLayouts
	dynamicLayouts
)

var layoutChoices = []string{"infer-layout-map", "identity-layout-map", "fully-dynamic-layout-map"}

func (c layoutChoice) of(tensor ir.Type) ir.Attribute {
	if c == identityLayouts && ir.IsA[ir.TensorType](tensor) {
		return nil
	}
	return anyLayout(tensor)
}

// options are the values that a pipeline gives the options of a pass.
type options map[string]string

func flag(name, summary string) passes.Option {
	return passes.Option{Name: name, Summary: summary, Values: []string{"true", "false", "1", "0"}}
}

func (o options) isSet(name string) bool { return o[name] == "true" || o[name] == "1" }

func (o options) layout(name string) layoutChoice {
	return layoutChoice(max(0, slices.Index(layoutChoices, o[name])))
}

func (o options) number(name string, otherwise int64) (int64, error) {
	text, isGiven := o[name]
	if !isGiven {
		return otherwise, nil
	}
	n, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return 0, fmt.Errorf("option '%s' must be a number from 0 to 2147483647, not '%s'", name, text)
	}
	return int64(n), nil
}

func (o options) settings() (s settings, err error) {
	s = settings{
		crossesFunctions: o.isSet("bufferize-function-boundaries"),
		boundary:         o.layout("function-boundary-type-conversion"),
		unknown:          o.layout("unknown-type-conversion"),
		allowsUnknown:    o.isSet("allow-unknown-ops"),
		copyBeforeWrite:  o.isSet("copy-before-write"),
	}
	if list := o["dialect-filter"]; list != "" {
		s.dialects = strings.Split(list, ",")
	}
	if s.alignment, err = o.number("buffer-alignment", defaultAlignment); s.alignment&(s.alignment-1) != 0 {
		err = fmt.Errorf("option 'buffer-alignment' must be 0 or a power of two, not %d", s.alignment)
	}
	return s, err
}

// configurable sets the New and Configure of a pass from one function.
func configurable(pass *passes.Pass, configure func(options) (passes.Runner, error)) *passes.Pass {
	pass.New = func() passes.Runner {
		run, _ := configure(nil)
		return run
	}
	pass.Configure = func(values map[string]string) (func() passes.Runner, error) {
		run, err := configure(values)
		return func() passes.Runner { return run }, err
	}
	return pass
}
