package passes

import (
	"slices"

	"github.com/ksc/ksc/ir"
)

// heldToDeclaration returns a runner that fails if the pass makes an op, or asks for a
// symbol that holds one, of a dialect that [Pass.Creates] lacks.
func (p *Pass) heldToDeclaration(run Runner) Runner {
	return func(root *ir.Op) (err error) {
		before, requested := map[*ir.Op]*ir.OpDef{}, len(root.Requests())
		root.WalkAll(func(op *ir.Op) { before[op] = op.Def() })
		if err := run(root); err != nil {
			return err
		}
		allowed := p.Creates
		check := func(op *ir.Op) {
			dialect := op.Def().Dialect()
			if err == nil && before[op] != op.Def() && dialect != ir.Builtin && !slices.Contains(allowed, dialect) {
				err = op.Errorf("was made by pass '%s', which does not declare that it creates that dialect", p.Name)
			}
		}
		root.WalkAll(check)
		allowed = slices.Concat(p.Creates, p.Lowers) // A new symbol goes through this pass in its turn.
		for _, request := range root.Requests()[min(requested, len(root.Requests())):] {
			scratch := ir.NewModule(root.Loc())
			b := ir.NewBuilder(scratch.Body())
			b.Loc = root.Loc()
			request.Build(b)
			scratch.WalkAll(check)
		}
		return err
	}
}
