package vector

import (
	"reflect"
	"slices"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
)

// Punctuation is what a print op writes after its value.
type Punctuation uint32

// The kinds of punctuation.
const (
	NoPunctuation Punctuation = iota
	NewLine
	Comma
	Open
	Close
)

var punctuation = &ir.Enum{
	Go: reflect.TypeFor[Punctuation](), Mnemonic: "vector.punctuation",
	Cases: []string{"no_punctuation", "newline", "comma", "open", "close"},
}

var printable = ir.Constraint{Summary: "a number or a vector", Accepts: func(t ir.Type) bool {
	return ir.IntegerWidth(t) > 0 || ir.IsA[ir.FloatType](t) || ir.IsA[ir.VectorType](t)
}}

var printOps = []*ir.OpDef{
	{
		Name:     "print",
		Summary:  "writes a value and some punctuation, or a string, to standard output",
		Operands: ir.Maybe(printable, "source"),
		Attrs: []ir.AttrDef{
			punctuation.Defaulted("punctuation", uint32(NewLine)),
			{Name: "stringLiteral", Kind: ir.StringKind, Optional: true},
		},
		Format: "($source^ `:` type($source))? oilist(`str` $stringLiteral | `punctuation` $punctuation) attr-dict",
	},
}

// PrintsString reports whether the op has a string, which may be empty.
func (op PrintOp) PrintsString() bool { return op.Attr("stringLiteral") != nil }

// Verify implements [ir.Verifier].
func (op PrintOp) Verify() error {
	if op.PrintsString() && (op.Source() != nil || op.Punctuation() != NewLine) {
		return op.Errorf("cannot have a value or punctuation as well as a string")
	}
	return nil
}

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
		f.Call(StringPrinter, nil, interp.Address(text))
		return
	}
	if v := op.Source(); v != nil {
		shape := ShapeOf(v)
		if ir.IsA[ir.VectorType](v.Type()) && len(shape) == 0 {
			shape = []int64{1}
		}
		printNested(f, ir.ElementOf(v.Type()), shape, lanesOf(f, v))
	}
	if printer := op.Punctuation().Printer(); printer != "" {
		f.Call(printer, nil)
	}
}

// printNested prints some numbers, with parentheses for each dimension of their shape.
func printNested(f *interp.Frame, elem ir.Type, shape []int64, lanes []interp.Value) {
	if len(shape) == 0 {
		printNumber(f, elem, lanes[0])
		return
	}
	before := Open
	for part := range slices.Chunk(lanes, len(lanes)/int(shape[0])) {
		f.Call(before.Printer(), nil)
		printNested(f, elem, shape[1:], part)
		before = Comma
	}
	f.Call(Close.Printer(), nil)
}

func printNumber(f *interp.Frame, t ir.Type, number interp.Value) {
	printer, resize := PrinterFor(t), ir.Int.ResizeUnsigned
	if printer.Name == "" {
		f.Refuse("there is no way to print a value of type '%s'", t)
	}
	if printer.IsSigned {
		resize = ir.Int.ResizeSigned
	}
	f.Call(printer.Name, nil, ir.NumberOf(printer.Takes, resize(ir.BitsOf(f.Need(number)), ir.BitWidth(printer.Takes))))
}
