package llvm

import (
	"github.com/ksc/ksc/dialects/memref"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

// MemRefRules returns the rules that lower the memref dialect.
func MemRefRules() []rewrite.Rule {
	return []rewrite.Rule{rewrite.NewRule(lowerAlloca), access(memref.LoadDef, LoadDef, 0), access(memref.StoreDef, StoreDef, 1)}
}

func lowerAlloca(c *rewrite.Converter, op memref.AllocaOp) error {
	t, align := op.Type(), op.Attr(alignment.Name)
	if _, err := c.Type(op.Op, t); err != nil {
		return err
	}
	elem := ConvertType(t.Elem)
	one, _ := layoutOf(elem)
	whole := one
	for _, size := range t.Shape.Items() {
		var fits bool
		if whole, fits = whole.Repeat(size); !fits {
			return op.Errorf("cannot be lowered: '%s' is too large", t)
		}
	}
	count := IntConstant(&c.Builder, ir.I64, whole.Size/one.Size)
	if err := c.Become(op.Op, AllocaDef); err != nil {
		return err
	}
	op.AddOperands(count)
	AllocaOp(op).SetElemType(elem)
	op.SetAttr(alignment.Name, align)
	return nil
}

// access returns the rule for an op whose last operands, from a position on, are a
// memref and its indices. The address of the element takes their place.
func access(source, target *ir.OpDef, at int) rewrite.Rule {
	return rewrite.RuleFor(source, func(c *rewrite.Converter, op *ir.Op) error {
		if indices := op.Operands()[at+1:]; len(indices) > 0 {
			t := c.SourceType(at).(ir.MemRefType)
			op.SetOperand(at, ElementAddress(&c.Builder, ConvertType(t.Elem), op.Operand(at), rowMajor(&c.Builder, t, indices)))
			for last := len(op.Operands()) - 1; last > at; last-- {
				op.RemoveOperand(last)
			}
		}
		return c.Become(op, target)
	})
}

// rowMajor returns how many elements come before the one at the given indices.
func rowMajor(b *ir.Builder, t ir.MemRefType, indices []ir.Use) *ir.Value {
	position := indices[0].Value()
	for i, size := range t.Shape.Items()[1:] {
		position = Add(b, Mul(b, position, IntConstant(b, ir.I64, size)), indices[i+1].Value())
	}
	return position
}
