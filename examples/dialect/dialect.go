// Package regex compiles regular expressions to machine code, by way of a dialect of its own.
// It is the subject of docs/new-dialect.md, and uses only what ksc exports.
package regex

import (
	"github.com/ksc/ksc"
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

//go:generate go run github.com/ksc/ksc/ir/opgen

// Extension teaches ksc the dialect.
var Extension = ksc.Extension{Passes: []*passes.Pass{Lower}}

// TextType is the type of what is searched: a []byte, to Go.
var TextType = ir.MemRefOf(ir.I8, ir.Dynamic)

var pattern = ir.Constraint{Only: PatternType{}}

// Dialect is the regex dialect.
var Dialect = ir.Define(&ir.Dialect{
	Name:      "regex",
	ParseType: parseType,
	ParseAttr: parseAttr,
	Constant:  arith.ConstantDef,
	Ops:       [][]*ir.OpDef{ops},
})

var ops = []*ir.OpDef{
	{
		Name:    "empty",
		Summary: "matches the empty text",
		Results: ir.Values(pattern, "result"),
		Traits:  ir.Pure,
		Format:  "attr-dict",
	},
	{
		Name:    "byte",
		Summary: "matches one byte of a set",
		Attrs:   []ir.AttrDef{ir.AttrOf[ByteSet]("set", "a set of bytes")},
		Results: ir.Values(pattern, "result"),
		Traits:  ir.Pure | ir.ConstantLike,
		Format:  "$set attr-dict",
	},
	{
		Name:     "concat",
		Summary:  "matches one pattern and then another",
		Operands: ir.Values(pattern, "head", "tail"),
		Results:  ir.Values(pattern, "result"),
		Traits:   ir.Pure,
		Format:   "$head `,` $tail attr-dict",
	},
	{
		Name:     "either",
		Summary:  "matches what either of two patterns does",
		Operands: ir.Values(pattern, "lhs", "rhs"),
		Results:  ir.Values(pattern, "result"),
		Traits:   ir.Pure,
		Format:   "$lhs `,` $rhs attr-dict",
	},
	{
		Name:     "repeat",
		Summary:  "matches a pattern from min to max times, or more if max is -1",
		Operands: ir.Values(pattern, "body"),
		Attrs:    []ir.AttrDef{{Name: "min", Kind: ir.I64Kind}, {Name: "max", Kind: ir.I64Kind}},
		Results:  ir.Values(pattern, "result"),
		Traits:   ir.Pure,
		Format:   "$body `from` $min `to` $max attr-dict",
	},
	{
		Name:    "search",
		Summary: "says whether some part of a text matches; its flags tie that part to the text's ends",
		Operands: []ir.ValueDef{
			{Name: "pattern", Type: pattern},
			{Name: "text", Type: ir.Constraint{Only: TextType}},
		},
		Attrs:   []ir.AttrDef{ir.Flag("at_start"), ir.Flag("at_end")},
		Results: ir.Values(ir.BoolLike, "found"),
		Traits:  ir.OnlyReads,
		Format:  "$pattern `in` $text attr-dict",
	},
}

// Unbounded is the max of a [RepeatOp] that has none.
const Unbounded = -1

// maxCount is the greatest min or max of a [RepeatOp].
const maxCount = 1000

// Verify implements [ir.Verifier].
func (op RepeatOp) Verify() error {
	if op.Min() < 0 || op.Max() != Unbounded && op.Max() < op.Min() {
		return op.Errorf("cannot repeat from %d to %d times", op.Min(), op.Max())
	}
	if max(op.Min(), op.Max()) > maxCount {
		return op.Errorf("cannot count past %d", maxCount)
	}
	return nil
}
