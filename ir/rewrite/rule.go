package rewrite

import (
	"slices"

	"github.com/ksc/ksc/ir"
)

// Rule lowers one kind of op.
type Rule struct {
	root  *ir.OpDef
	lower func(*Converter, *ir.Op) error
	keeps func(ir.Type) bool
	// isAuxiliary says that it is only for the ops that other rules make.
	isAuxiliary bool
	isLocal     bool
}

// NewRule returns a rule for ops of type T. When the function is called, the op's
// operands already have their converted types. It must finish with the op through
// [Converter.Become] or [Converter.Replace], or return an error.
func NewRule[T ir.Wrapper](lower func(c *Converter, op T) error) Rule {
	var zero T
	return RuleFor(zero.Declaration(), func(c *Converter, op *ir.Op) error { return lower(c, T{op}) })
}

// RuleFor is [NewRule] for a function that serves several kinds of op.
func RuleFor(root *ir.OpDef, lower func(c *Converter, op *ir.Op) error) Rule {
	return Rule{root: root, lower: lower}
}

// Keeping returns a copy of the rule whose operands are not converted for it if their types pass a test. The rule deals with those itself.
func (r Rule) Keeping(keeps func(ir.Type) bool) Rule {
	r.keeps = keeps
	return r
}

// Local returns a copy of the rule that may run early, for speed: an op whose types need no conversion is lowered as soon
// as it is found, while it is in cache. The rule must erase no op, must not depend on whether others have been
// lowered, and must use neither [Converter.SourceType] nor the builder's place.
func (r Rule) Local() Rule {
	r.isLocal = true
	return r
}

// Auxiliary returns copies of some rules that apply only to the ops that other rules make. Ops that were there before are left alone.
func Auxiliary(rules ...Rule) []Rule {
	rules = slices.Clone(rules)
	for i := range rules {
		rules[i].isAuxiliary = true
	}
	return rules
}
