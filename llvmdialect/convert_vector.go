package llvm

import (
	"crypto/sha256"
	"fmt"

	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/rewrite"
)

// VectorRules returns the rules for the vector dialect.
func VectorRules() []rewrite.Rule { return []rewrite.Rule{rewrite.NewRule(lowerPrint)} }

var punctuationPrinters = [...]string{
	vector.NewLine: "printNewline", vector.Comma: "printComma", vector.Open: "printOpen", vector.Close: "printClose",
}

func lowerPrint(c *rewrite.Converter, op vector.PrintOp) error {
	if op.PrintsString() {
		callRuntime(c, "printString", nil, cString(c, op.StringLiteral()))
		return c.Replace(op.Op)
	}
	if v := op.Source(); v != nil {
		printer, argument := printerFor(&c.Builder, c.SourceType(0), v)
		if printer == "" {
			return op.Errorf("cannot be lowered: there is no way to print a value of type '%s'", c.SourceType(0))
		}
		callRuntime(c, printer, nil, argument)
	}
	if printer := punctuationPrinters[op.Punctuation()]; printer != "" {
		callRuntime(c, printer, nil)
	}
	return c.Replace(op.Op)
}

// printerFor returns the runner's function for a value that had type t, and what to pass it.
func printerFor(b *ir.Builder, t ir.Type, v *ir.Value) (name string, argument *ir.Value) {
	switch t {
	case ir.F16:
		return "printF16", Bitcast(b, ir.I16, v)
	case ir.BF16:
		return "printBF16", Bitcast(b, ir.I16, v)
	case ir.F32:
		return "printF32", v
	case ir.F64:
		return "printF64", v
	}
	name = "printI64"
	if ir.IsA[ir.UnsignedType](t) || t == ir.Index {
		name = "printU64"
	}
	switch width := ir.IntegerWidth(v.Type()); {
	case width == 0 || width > 64:
		return "", nil
	case width == 64:
		return name, v
	case width == 1 || ir.IsA[ir.UnsignedType](t):
		return name, ZExt(b, ir.I64, v)
	}
	return name, SExt(b, ir.I64, v)
}

// cString returns the address of a constant that holds text and a zero.
func cString(c *rewrite.Converter, text string) *ir.Value {
	name := fmt.Sprintf("ksc.string.%.12x", sha256.Sum256([]byte(text)))
	c.Root().Request(name, func(b *ir.Builder) {
		global := Global(b, name, ArrayOf(int64(len(text))+1, ir.I8))
		global.SetValue(ir.StringAttr(text + "\x00"))
		global.SetConstant(true)
		global.SetLinkage(Private)
	})
	return AddressOf(&c.Builder, name)
}
