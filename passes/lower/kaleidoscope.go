package lower

import (
	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
	"github.com/ksc/ksc/passes"
)

// KaleidoscopeToMemRef gives each variable that is left a place on the stack.
var KaleidoscopeToMemRef = &passes.Pass{
	Name:    "convert-kaleidoscope-to-memref",
	Summary: "lower variables to stack memory",
	Lowers:  []*ir.Dialect{kaleidoscope.Dialect},
	Creates: []*ir.Dialect{memref.Dialect},
	New: func() passes.Runner {
		var body *ir.Region
		converter := rewrite.NewConverter(nil,
			rewrite.NewRule(func(c *rewrite.Converter, op kaleidoscope.VarOp) error { return lowerVar(c, op, body) }),
		)
		return func(op *ir.Op) error {
			body = op.Regions()[0]
			return converter.Run(op)
		}
	},
}

// lowerVar allocates at the function's entry, so that a variable in a loop takes its stack once.
func lowerVar(c *rewrite.Converter, op kaleidoscope.VarOp, body *ir.Region) error {
	if ir.IsA[kaleidoscope.Composite](op.Stored()) {
		return op.Errorf("cannot be lowered until its value has been flattened")
	}
	c.AtStart(body.Entry())
	address := memref.Alloca(&c.Builder, ir.MemRefType{Elem: op.Stored()}, nil)
	c.Before(op.Op)
	memref.Store(&c.Builder, op.Initial(), address)
	if variable := op.Variable(); variable != nil {
		op.Bind(variable, op.Loc(), address).Indirect = true
	}
	for use := range op.Result().Uses() {
		if use.Set(address); use.Op().Def() == kaleidoscope.ReadDef {
			use.Op().Become(memref.LoadDef)
		} else {
			use.Op().Become(memref.StoreDef)
		}
	}
	op.Erase()
	return nil
}
