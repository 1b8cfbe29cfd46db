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
		converter := rewrite.NewConverter(variableToMemRef,
			rewrite.NewRule(func(c *rewrite.Converter, op kaleidoscope.VarOp) error { return lowerVar(c, op, body) }),
			rewrite.NewRule(func(c *rewrite.Converter, op kaleidoscope.ReadOp) error { return c.Become(op.Op, memref.LoadDef) }),
			rewrite.NewRule(func(c *rewrite.Converter, op kaleidoscope.AssignOp) error { return c.Become(op.Op, memref.StoreDef) }),
		)
		return func(op *ir.Op) error {
			body = op.Regions()[0]
			return converter.Run(op)
		}
	},
}

var cell ir.Type = ir.MemRefType{Elem: ir.F64}

func variableToMemRef(t ir.Type) ir.Type {
	if t == (kaleidoscope.VarType{}) {
		return cell
	}
	return t
}

// lowerVar allocates at the function's entry, so that a variable in a loop takes its stack once.
func lowerVar(c *rewrite.Converter, op kaleidoscope.VarOp, body *ir.Region) error {
	c.AtStart(body.Entry())
	address := memref.Alloca(&c.Builder, cell, nil)
	c.Before(op.Op)
	memref.Store(&c.Builder, op.Initial(), address)
	if variable := op.Variable(); variable != nil {
		op.Bind(variable, op.Loc(), address).Indirect = true
	}
	return c.Replace(op.Op, address)
}
