package llvm

import (
	"slices"

	"github.com/ksc/ksc/dialects/complex"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
	"github.com/ksc/ksc/passes"
	"github.com/ksc/ksc/passes/complexes"
)

// ConvertComplex lowers the complex dialect, and leaves the program's own ops of arith and math.
// As in MLIR, it divides by the textbook unless an option says otherwise.
var ConvertComplex = complexes.WithRange(passes.Pass{
	Name:    "convert-complex-to-llvm",
	Summary: "lowers the complex dialect to the llvm dialect",
	Lowers:  []*ir.Dialect{complex.Dialect},
	Creates: []*ir.Dialect{Dialect},
}, complex.Basic, func(division complex.Range) passes.Runner {
	formulas := rewrite.Auxiliary(slices.Concat(arithRules(), mathRules())...)
	return rewrite.NewConverter(ConvertType, append(complexRules(division), formulas...)...).Run
})

// pairType returns the struct of two parts that stands for a complex type, or nil.
func pairType(t ir.ComplexType) ir.Type {
	if part := ConvertType(t.Elem); part != nil {
		return StructOf(false, part, part)
	}
	return nil
}

// complexRules returns the rules that lower the complex dialect. They need those for arith and math.
func complexRules(division complex.Range) []rewrite.Rule {
	part := func(i int) func(*rewrite.Converter, *ir.Op) error {
		return func(c *rewrite.Converter, op *ir.Op) error {
			return c.Replace(op, partOf(&c.Builder, op.Operand(0), i))
		}
	}
	return append(complexes.Rules(division),
		rewrite.RuleFor(complex.ReDef, part(0)),
		rewrite.RuleFor(complex.ImDef, part(1)),
		rewrite.NewRule(func(c *rewrite.Converter, op complex.CreateOp) error {
			return c.Replace(op.Op, pairOf(&c.Builder, op.Real(), op.Imaginary()))
		}),
		rewrite.NewRule(lowerComplexConstant),
		rewrite.NewRule(lowerComplexBitcast))
}

func partOf(b *ir.Builder, pair *ir.Value, i int) *ir.Value {
	return ExtractValue(b, pair.Type().(StructType).Fields()[i], []int64{int64(i)}, pair)
}

func pairOf(b *ir.Builder, re, im *ir.Value) *ir.Value {
	return InsertValue(b, []int64{1}, InsertValue(b, []int64{0}, Poison(b, StructOf(false, re.Type(), im.Type())), re), im)
}

// pairAttr returns the parts of a complex constant as the fields of the struct that stands for it.
func pairAttr(pair ir.Type, parts ir.ArrayAttr) ir.ArrayAttr {
	t := pair.(StructType).Fields()[0]
	return ir.ArrayAttrOf(ir.NumberOf(t, ir.BitsOf(parts.Items()[0])), ir.NumberOf(t, ir.BitsOf(parts.Items()[1])))
}

func lowerComplexConstant(c *rewrite.Converter, op complex.ConstantOp) error {
	t, err := c.Type(op.Op, op.Result().Type())
	if err != nil {
		return err
	}
	constant := ConstantOp{c.Create(ConstantDef, t)}
	constant.SetValue(pairAttr(t, op.Value()))
	return c.Replace(op.Op, constant.Result())
}

// lowerComplexBitcast gives the real part the low bits.
func lowerComplexBitcast(c *rewrite.Converter, op complex.BitcastOp) error {
	b, source := &c.Builder, op.Operand(0)
	t, err := c.Type(op.Op, op.Result().Type())
	if err != nil {
		return err
	}
	if t == source.Type() {
		return c.Replace(op.Op, source)
	}
	as := func(t ir.Type, v *ir.Value) *ir.Value {
		if v.Type() == t {
			return v
		}
		return Bitcast(b, t, v)
	}
	if pair, ok := t.(StructType); ok {
		part := pair.Fields()[0]
		half, whole := ir.IntegerType(ir.BitWidth(part)), as(ir.IntegerType(ir.BitWidth(source.Type())), source)
		high := LShr(b, whole, IntConstant(b, whole.Type(), int64(half)))
		return c.Replace(op.Op, pairOf(b, as(part, Trunc(b, half, whole)), as(part, Trunc(b, half, high))))
	}
	whole := ir.IntegerType(ir.BitWidth(t))
	bits := func(i int) *ir.Value { return ZExt(b, whole, as(whole/2, partOf(b, source, i))) }
	return c.Replace(op.Op, as(t, Or(b, bits(0), Shl(b, bits(1), IntConstant(b, whole, int64(whole/2))))))
}
