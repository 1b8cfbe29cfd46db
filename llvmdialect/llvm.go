// Package llvm is MLIR's llvm dialect, the last form that a program takes before
// machine code, with the conversions into it.
//
// Values are integers, floats and pointers. Arrays and structs describe memory only.
package llvm

import "github.com/ksc/ksc/ir"

//go:generate go run ../ir/opgen

// Dialect is the llvm dialect.
var Dialect = ir.Define(&ir.Dialect{
	Name: "llvm",
	Ops: [][]*ir.OpDef{
		constantOps, declarations(arithmeticOps), declarations(castOps), bitOps, Intrinsics,
		memoryOps, globalOps, functionOps, branchOps,
	},
	Enums:     []*ir.Enum{fastMathFlags, linkages, conventions, tailCallKinds},
	ParseType: parseType,
})

var constantOps = []*ir.OpDef{
	{
		Name: "mlir.constant", GoName: "Constant",
		Summary: "is an integer or floating-point constant",
		Attrs:   []ir.AttrDef{{Name: "value", Kind: ir.TypedKind}},
		Results: []ir.ValueDef{{Name: "res", Type: scalar, From: "value", Derive: ConvertType}},
		Traits:  ir.Pure | ir.ConstantLike,
		Format:  "`(` $value `)` attr-dict `:` type($res)",
	},
	nullary("Zero", "mlir.zero", "has no bit set, as a null pointer"),
	nullary("Undef", "mlir.undef", "is any value of its type"),
	nullary("Poison", "mlir.poison", "is a value that must not decide anything"),
}

func nullary(goName, name, summary string) *ir.OpDef {
	return &ir.OpDef{
		Name: name, GoName: goName, Summary: summary, Traits: ir.Pure,
		Results: ir.Values(scalar, "res"),
		Format:  "attr-dict `:` type($res)",
	}
}

// IntConstant makes a constant of an integer type.
func IntConstant(b *ir.Builder, t ir.Type, value int64) *ir.Value {
	return Constant(b, ir.IntegerAttrOf(t, value))
}

var branchOps = []*ir.OpDef{
	{
		Name:       "br",
		Summary:    "goes to a block",
		Successors: []string{"dest"},
		Traits:     ir.Terminator | ir.Jump | ir.Pure,
		Format:     "$dest attr-dict",
	},
	{
		Name:       "cond_br",
		Summary:    "goes to one of two blocks",
		Operands:   ir.Values(ir.BoolLike, "condition"),
		Successors: []string{"trueDest", "falseDest"},
		Traits:     ir.Terminator | ir.Pure,
		Format:     "$condition `,` $trueDest `,` $falseDest attr-dict",
	},
	{
		Name:    "unreachable",
		Summary: "marks a place that the program never gets to",
		Traits:  ir.Terminator,
		Format:  "attr-dict",
	},
}

// Verify implements [ir.Verifier].
func (op BrOp) Verify() error { return verifyScalarOperands(op.Op) }

// Verify implements [ir.Verifier].
func (op CondBrOp) Verify() error { return verifyScalarOperands(op.Op) }

func verifyScalarOperands(op *ir.Op) error {
	for i := range op.Operands() {
		if t := op.Operand(i).Type(); !isScalar(t) {
			return op.Errorf("operand #%d must be %s, but got '%s'", i, scalar.Summary, t)
		}
	}
	return nil
}
