package vector

import (
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
)

// StringPrinter names the function of MLIR's runner library that prints a C string.
const StringPrinter = "printString"

// Printer names the function of that library that prints the punctuation, or is empty.
func (p Punctuation) Printer() string {
	return [...]string{NewLine: "printNewline", Comma: "printComma", Open: "printOpen", Close: "printClose"}[p]
}

// Printer is a function of that library that prints a number.
type Printer struct {
	Name string
	// Takes is the type of its argument, which has the number's bits. IsSigned says how to widen those.
	Takes    ir.Type
	IsSigned bool
}

// PrinterFor returns the printer for a type. It has no name if there is none.
func PrinterFor(t ir.Type) Printer {
	switch width := ir.IntegerWidth(t); {
	case t == ir.F16:
		return Printer{Name: "printF16", Takes: ir.I16}
	case t == ir.BF16:
		return Printer{Name: "printBF16", Takes: ir.I16}
	case t == ir.F32:
		return Printer{Name: "printF32", Takes: t}
	case t == ir.F64:
		return Printer{Name: "printF64", Takes: t}
	case width == 0 || width > 64:
		return Printer{}
	case ir.IsA[ir.UnsignedType](t) || t == ir.Index:
		return Printer{Name: "printU64", Takes: ir.I64}
	default:
		return Printer{Name: "printI64", Takes: ir.I64, IsSigned: width > 1}
	}
}

// Interpret implements [interp.Op].
func (op PrintOp) Interpret(f *interp.Frame) {
	if op.PrintsString() {
		defer f.ReleaseStack(f.StackHeight())
		text := f.AllocateStack(int64(len(op.StringLiteral())) + 1)
		f.Write(text, op.StringLiteral()+"\x00")
		f.Call(StringPrinter, interp.Address(text))
		return
	}
	if v := op.Source(); v != nil {
		printer, resize := PrinterFor(v.Type()), ir.Int.ResizeUnsigned
		if printer.Name == "" {
			f.Refuse("there is no way to print a value of type '%s'", v.Type())
		}
		if printer.IsSigned {
			resize = ir.Int.ResizeSigned
		}
		f.Call(printer.Name, ir.NumberOf(printer.Takes, resize(ir.BitsOf(f.Need(f.Value(v))), ir.BitWidth(printer.Takes))))
	}
	if printer := op.Punctuation().Printer(); printer != "" {
		f.Call(printer)
	}
}
