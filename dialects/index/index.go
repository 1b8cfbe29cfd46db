// Package index is MLIR's dialect of arithmetic on sizes and subscripts. An index has
// [ir.IndexWidth] bits on every target, so most ops mean just what one of arith does.
package index

import (
	"iter"
	"reflect"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/ir"
)

//go:generate go run ../../ir/opgen

// Dialect is the index dialect. Its ops fold to arith.constant, which holds every type that they give.
var Dialect = ir.Define(&ir.Dialect{
	Name:     "index",
	Ops:      [][]*ir.OpDef{binaryOps(), otherOps},
	Enums:    []*ir.Enum{predicates},
	Constant: arith.ConstantDef,
})

var binaries = [...]struct {
	goName, name string
	meaning      *ir.OpDef
}{
	{"Add", "add", arith.AddIDef},
	{"Sub", "sub", arith.SubIDef},
	{"Mul", "mul", arith.MulIDef},
	{"DivS", "divs", arith.DivSIDef},
	{"DivU", "divu", arith.DivUIDef},
	{"CeilDivS", "ceildivs", arith.CeilDivSIDef},
	{"CeilDivU", "ceildivu", arith.CeilDivUIDef},
	{"FloorDivS", "floordivs", arith.FloorDivSIDef},
	{"RemS", "rems", arith.RemSIDef},
	{"RemU", "remu", arith.RemUIDef},
	{"MaxS", "maxs", arith.MaxSIDef},
	{"MaxU", "maxu", arith.MaxUIDef},
	{"MinS", "mins", arith.MinSIDef},
	{"MinU", "minu", arith.MinUIDef},
	{"Shl", "shl", arith.ShLIDef},
	{"ShrS", "shrs", arith.ShRSIDef},
	{"ShrU", "shru", arith.ShRUIDef},
	{"And", "and", arith.AndIDef},
	{"Or", "or", arith.OrIDef},
	{"XOr", "xor", arith.XOrIDef},
}

func binaryOps() []*ir.OpDef {
	defs, values := make([]*ir.OpDef, len(binaries)), ir.Values(ir.IndexLike, "lhs", "rhs", "result")
	for i, op := range binaries {
		defs[i] = &ir.OpDef{
			Name: op.name, GoName: op.goName, Summary: op.meaning.Summary, Eval: op.meaning.Eval, Bitwise: op.meaning.Bitwise,
			Traits:   op.meaning.Traits &^ ir.Elementwise,
			Operands: values[:2],
			Results:  values[2:],
			Format:   "$lhs `,` $rhs attr-dict",
		}
	}
	return defs
}

// Binaries yields each op that takes two indices to a third, with the op of arith that means the same.
func Binaries() iter.Seq2[*ir.OpDef, *ir.OpDef] {
	return func(yield func(def, meaning *ir.OpDef) bool) {
		for i, def := range Dialect.Ops[0] {
			if !yield(def, binaries[i].meaning) {
				return
			}
		}
	}
}

var predicates = &ir.Enum{
	Go: reflect.TypeFor[arith.IntPredicate](), Mnemonic: "index.cmp_predicate", Bare: true,
	Cases: arith.CmpIDef.Attrs[0].Enum.Cases,
}

var otherOps = []*ir.OpDef{
	cast("CastS", "casts", arith.IndexCastDef),
	cast("CastU", "castu", arith.IndexCastUIDef),
	{
		Name:     "cmp",
		Summary:  "compares two indices",
		Attrs:    []ir.AttrDef{predicates.Required("pred")},
		Operands: ir.Values(ir.IndexLike, "lhs", "rhs"),
		Results:  ir.Values(ir.BoolLike, "result"),
		Traits:   ir.Pure,
		Format:   "$pred `(` $lhs `,` $rhs `)` attr-dict",
		Eval:     arith.CmpIDef.Eval,
	},
	{
		Name: "sizeof", GoName: "SizeOf",
		Summary: "is the width of an index in bits",
		Results: ir.Values(ir.IndexLike, "result"),
		Traits:  ir.Pure,
		Format:  "attr-dict",
		Eval:    func(*ir.Op, []ir.Attribute) ir.Attribute { return ir.IntegerAttrOf(ir.Index, ir.IndexWidth) },
	},
	constant("constant", "is a constant index", ir.IndexKind, ir.IndexLike),
	constant("bool.constant", "is true or false", ir.BoolKind, ir.BoolLike),
}

func constant(name, summary string, kind ir.AttrKind, t ir.Constraint) *ir.OpDef {
	return &ir.OpDef{
		Name: name, Summary: summary, Traits: ir.Pure | ir.ConstantLike,
		Attrs:   []ir.AttrDef{{Name: "value", Kind: kind}},
		Results: ir.Values(t, "result"),
		Format:  "attr-dict $value",
	}
}

var integerOrIndex = ir.Constraint{Summary: "integer or index", Accepts: func(t ir.Type) bool { return ir.IsInteger(t) || t == ir.Index }}

func cast(goName, name string, meaning *ir.OpDef) *ir.OpDef {
	return &ir.OpDef{
		Name: name, GoName: goName, Summary: meaning.Summary, Traits: ir.Pure,
		Operands: ir.Values(integerOrIndex, "input"),
		Results:  ir.Values(integerOrIndex, "output"),
		Format:   "$input attr-dict `:` type($input) `to` type($output)",
		Eval: func(op *ir.Op, in []ir.Attribute) ir.Attribute {
			if !ir.IntOrIndex.Accepts(op.Result().Type()) {
				return nil // No constant op holds an integer type with a sign.
			}
			return meaning.Eval(op, in)
		},
	}
}

// Verify implements [ir.Verifier].
func (op CastSOp) Verify() error { return arith.VerifyIndexCast(op.Op) }

// Verify implements [ir.Verifier].
func (op CastUOp) Verify() error { return arith.VerifyIndexCast(op.Op) }
