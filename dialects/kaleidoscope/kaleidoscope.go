// Package kaleidoscope is the dialect of what Kaleidoscope has and the standard
// dialects lack: named, mutable variables.
package kaleidoscope

import "github.com/ksc/ksc/ir"

//go:generate go run ../../ir/opgen

var (
	variable = ir.Constraint{Only: VarType{}}
	number   = ir.Constraint{Only: ir.F64}
)

// Dialect is the kaleidoscope dialect.
var Dialect = ir.Define(&ir.Dialect{Name: "kaleidoscope", ParseType: parseType, Ops: [][]*ir.OpDef{{
	{
		Name:    "var",
		Summary: "declares a variable; argumentNumber counts parameters from 1, and is 0 for a local",
		Attrs: []ir.AttrDef{
			{Name: "name", Kind: ir.StringKind},
			{Name: "argumentNumber", Kind: ir.I64Kind},
		},
		Operands: ir.Values(number, "initial"),
		Results:  ir.Values(variable, "variable"),
		Traits:   ir.OnlyAllocates,
		Format:   "$name `=` $initial attr-dict `:` type($initial)",
	},
	{
		Name:     "read",
		Summary:  "is the present value of a variable",
		Operands: ir.Values(variable, "variable"),
		Results:  ir.Values(number, "value"),
		Traits:   ir.OnlyReads,
		Format:   "$variable attr-dict `:` type($value)",
	},
	{
		Name:     "assign",
		Summary:  "changes the value of a variable",
		Operands: []ir.ValueDef{{Name: "value", Type: number}, {Name: "variable", Type: variable}},
		Format:   "$value `to` $variable attr-dict `:` type($value)",
	},
}}})

// VarType is the type of a variable.
type VarType struct{}

// IsType implements [ir.Type].
func (VarType) IsType() {}

func (VarType) String() string { return "!kaleidoscope.var" }

// Verify implements [ir.Verifier].
func (op VarOp) Verify() error {
	if op.ArgumentNumber() < 0 {
		return op.Errorf("attribute 'argumentNumber' must not be negative")
	}
	for use := range op.Result().Uses() {
		if user := use.Op(); user.Def() != ReadDef && user.Def() != AssignDef {
			return user.Errorf("cannot use a variable, which may only be read and assigned")
		}
	}
	return nil
}

// Variable implements [ir.NamedSlot].
func (op VarOp) Variable() *ir.Variable {
	if op.Loc().Scope() == nil {
		return nil
	}
	return &ir.Variable{Name: string(op.AttrAt(0).(ir.StringAttr)), Type: op.SlotType(), Argument: int(op.ArgumentNumber())}
}

// SlotType implements [ir.Slot].
func (op VarOp) SlotType() ir.Type { return op.Initial().Type() }

// InitialValue implements [ir.Slot].
func (op VarOp) InitialValue(*ir.Builder) *ir.Value { return op.Initial() }

// LoadedAddress implements [ir.SlotLoad].
func (op ReadOp) LoadedAddress() *ir.Value { return op.Variable() }

// Stored implements [ir.SlotStore].
func (op AssignOp) Stored() (address, value *ir.Value) { return op.Variable(), op.Value() }
