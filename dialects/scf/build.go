package scf

import (
	"slices"

	"github.com/ksc/ksc/ir"
)

// ForEach makes a loop whose counter goes from lower to below upper, by a positive step.
func ForEach(b *ir.Builder, lower, upper, step *ir.Value, body func(i *ir.Value)) {
	ForWith(b, lower, upper, step, nil, func(i *ir.Value, _ []*ir.Value) []*ir.Value {
		body(i)
		return nil
	})
}

// ForWith is [ForEach] for a loop that carries values. The first run is given initial, each
// later one what the run before returned, and the results are what the last one returned.
func ForWith(b *ir.Builder, lower, upper, step *ir.Value, initial []*ir.Value, body func(i *ir.Value, carried []*ir.Value) []*ir.Value) []*ir.Value {
	types := ir.TypesOf(initial)
	op := For(b, types, lower, upper, step, initial...)
	block := op.Body().AddBlock(append([]ir.Type{lower.Type()}, types...)...)
	b.Within(block, func() { Yield(b, body(block.Args()[0], slices.Clone(block.Args()[1:]))...) })
	return slices.Clone(op.Results())
}

// WhileDo makes a loop that runs its body for as long as the i1 that test returns is true.
// It carries values as [ForWith] does, and its results are those that failed the test.
func WhileDo(b *ir.Builder, initial []*ir.Value, test func(carried []*ir.Value) *ir.Value, body func(carried []*ir.Value) []*ir.Value) []*ir.Value {
	return WhilePassing(b, initial, func(carried []*ir.Value) (*ir.Value, []*ir.Value) { return test(slices.Clone(carried)), carried }, body)
}

// WhilePassing is [WhileDo] for a test that also returns the values for the body. The last of those are the results.
func WhilePassing(b *ir.Builder, initial []*ir.Value, test func([]*ir.Value) (*ir.Value, []*ir.Value), body func(passed []*ir.Value) []*ir.Value) []*ir.Value {
	op := While(b, nil, initial...)
	before := op.Before().AddBlock(ir.TypesOf(initial)...)
	b.Within(before, func() {
		condition, passed := test(slices.Clone(before.Args()))
		for _, v := range passed {
			op.AddResult(v.Type())
		}
		Condition(b, condition, passed...)
	})
	after := op.After().AddBlock(ir.TypesOf(op.Results())...)
	b.Within(after, func() { Yield(b, body(slices.Clone(after.Args()))...) })
	return slices.Clone(op.Results())
}

// IfThen makes code that runs only if an i1 is true.
func IfThen(b *ir.Builder, condition *ir.Value, then func()) {
	b.Within(If(b, nil, condition).ThenRegion().AddBlock(), func() {
		then()
		Yield(b)
	})
}

// IfElse makes code that runs one of two branches, and returns the values of that one.
// Both must return values of the same types, or none.
func IfElse(b *ir.Builder, condition *ir.Value, then, otherwise func() []*ir.Value) []*ir.Value {
	op := If(b, nil, condition)
	b.Within(op.ThenRegion().AddBlock(), func() {
		values := then()
		for _, v := range values {
			op.AddResult(v.Type())
		}
		Yield(b, values...)
	})
	b.Within(op.ElseRegion().AddBlock(), func() { Yield(b, otherwise()...) })
	return slices.Clone(op.Results())
}
