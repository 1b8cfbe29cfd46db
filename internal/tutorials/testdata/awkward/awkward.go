// Package awkward mixes its declarations with code that needs the generated file.
package awkward

import (
	"math/rand/v2"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/llvmdialect"
)

//go:generate go run github.com/ksc/ksc/ir/opgen

// Neither import has the name of its folder.
var _, pointer = rand.Int, ir.Constraint{Only: llvm.Ptr}

var Dialect = ir.Define(&ir.Dialect{Name: "awkward", Ops: [][]*ir.OpDef{{
	{Name: "tag", Summary: "is a tag", Attrs: []ir.AttrDef{ir.AttrOf[Label]("label", "a label")}, Results: results(pointer)},
}}})

// Its parameter has the name of a function below, as a field above does.
func results(build ir.Constraint) []ir.ValueDef { return ir.Values(build, "result") }

func build(b *ir.Builder, l Label) *ir.Value { return Tag(b, l) }
func Summary(op TagOp) Label                 { return op.Label() }

type Label string

func (Label) IsAttribute()                    {}
func (l Label) Build(b *ir.Builder) *ir.Value { return build(b, l) }
