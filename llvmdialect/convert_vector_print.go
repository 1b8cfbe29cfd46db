package llvm

import (
	"crypto/sha256"
	"fmt"

	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

func lowerPrint(c *rewrite.Converter, op vector.PrintOp) error {
	if op.PrintsString() {
		callRuntime(c, vector.StringPrinter, nil, cString(c, op.StringLiteral()))
		return c.Replace(op.Op)
	}
	if v := op.Source(); v != nil {
		b, printer := &c.Builder, vector.PrinterFor(c.SourceType(0))
		switch {
		case printer.Name == "":
			return op.Errorf("cannot be lowered: there is no way to print a value of type '%s'", c.SourceType(0))
		case v.Type() == printer.Takes:
		case ir.IsA[ir.FloatType](v.Type()):
			v = Bitcast(b, printer.Takes, v)
		case printer.IsSigned:
			v = SExt(b, printer.Takes, v)
		default:
			v = ZExt(b, printer.Takes, v)
		}
		callRuntime(c, printer.Name, nil, v)
	}
	if printer := op.Punctuation().Printer(); printer != "" {
		callRuntime(c, printer, nil)
	}
	return c.Replace(op.Op)
}

// cString returns the address of a constant that holds text and a zero.
func cString(c *rewrite.Converter, text string) *ir.Value { return alignedString(c, text, 1) }

func alignedString(c *rewrite.Converter, text string, align int64) *ir.Value {
	name := fmt.Sprintf("ksc.string.%.12x", sha256.Sum256([]byte(text)))
	if align > 1 {
		name += fmt.Sprint(".", align)
	}
	c.Root().Request(name, func(b *ir.Builder) {
		global := Global(b, name, ArrayOf(int64(len(text))+1, ir.I8))
		global.SetValue(ir.StringAttr(text + "\x00"))
		global.SetConstant(true)
		if global.SetLinkage(Private); align > 1 {
			global.SetAlignment(align)
		}
	})
	return AddressOf(&c.Builder, name)
}
