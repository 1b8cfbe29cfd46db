package passes

import "github.com/ksc/ksc/ir"

// stages keeps what the ops of a module were after each pass of one step. Functions go through a
// step one at a time, so the module is never in those states as a whole.
type stages struct {
	module ir.ModuleOp
	all    []stage
	taken  map[*ir.Op]int // How many stages have a copy of each function.
}

type stage struct {
	pass    string
	module  ir.ModuleOp
	isWhole bool // Otherwise it has only the functions that went through the pass.
}

// record notes what a pass has left of the module, or of a function that stands directly in it.
func (s *stages) record(pass string, op *ir.Op) {
	if op == s.module.Op {
		s.all = append(s.all, stage{pass, s.module.Clone(), true})
		return
	}
	if op.Parent() != s.module.Op || !op.Has(ir.Symbol) {
		return
	}
	if s.taken == nil {
		s.taken = map[*ir.Op]int{}
	}
	i := s.taken[op]
	if s.taken[op]++; i == len(s.all) {
		s.all = append(s.all, stage{pass: pass, module: ir.NewModule(s.module.Loc())})
	}
	if !s.all[i].isWhole {
		s.all[i].module.AppendCopy(op)
	}
}

// show hands over each stage, with the symbols that it lacks as they are now.
func (s *stages) show(inspect func(pass string, module ir.ModuleOp) error) error {
	defer func() { s.all, s.taken = nil, nil }()
	for _, stage := range s.all {
		present := ir.Symbols(stage.module.Op)
		for op := range s.module.Body().Ops() {
			if op.Has(ir.Symbol) && present[op.SymbolName()] == nil {
				stage.module.AppendCopy(op)
			}
		}
		if err := inspect(stage.pass, stage.module); err != nil {
			return err
		}
	}
	return nil
}
