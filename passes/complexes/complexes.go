// Package complexes lowers the complex dialect to arithmetic on its parts.
//
// The pass is [ToStandard]. The formulas are the dialect's own: see [complex.Expand].
package complexes

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/complex"
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
	"github.com/ksc/ksc/passes"
)

// Named returns the passes that a pipeline can name.
func Named() []*passes.Pass { return []*passes.Pass{ToStandard} }

// ToStandard leaves of the complex dialect only the ops that put numbers together and take them apart.
var ToStandard = WithRange(passes.Pass{
	Name:    "convert-complex-to-standard",
	Summary: "lower complex arithmetic to the arith and math dialects",
	Creates: []*ir.Dialect{arith.Dialect, math.Dialect, complex.Dialect},
}, complex.Improved, func(division complex.Range) passes.Runner { return rewrite.NewConverter(nil, Rules(division)...).Run })

// WithRange completes a pass whose option "complex-range" chooses how it divides.
func WithRange(p passes.Pass, standard complex.Range, runner func(complex.Range) passes.Runner) *passes.Pass {
	const option = "complex-range"
	p.Options = append(slices.Clip(p.Options), passes.Option{
		Name: option, Summary: "whether a division guards against overflow (improved) or not", Values: []string{"improved", "basic", "none"},
	})
	p.New = func() passes.Runner { return runner(standard) }
	p.Configure = func(values map[string]string) (func() passes.Runner, error) {
		division := complex.Basic
		if values[option] == "improved" {
			division = complex.Improved
		}
		return func() passes.Runner { return runner(division) }, nil
	}
	return &p
}

// Rules returns the rules of [ToStandard]. They keep the complex type, whatever else the converter does with it.
func Rules(division complex.Range) []rewrite.Rule {
	expand := func(c *rewrite.Converter, op *ir.Op) error {
		return c.Replace(op, complex.Expand(&c.Builder, op, ir.ValuesOf(op.Operands()), division))
	}
	rules := make([]rewrite.Rule, len(complex.Arithmetic()))
	for i, def := range complex.Arithmetic() {
		rules[i] = rewrite.RuleFor(def, expand).Keeping(ir.IsA[ir.ComplexType])
	}
	return rules
}
