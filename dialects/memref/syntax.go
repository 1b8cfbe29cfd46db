package memref

import "github.com/ksc/ksc/ir"

// typeAndInitialValue is the end of a memref.global: its type, then "= uninitialized",
// "= elements" or nothing.
var typeAndInitialValue = &ir.Directive{
	Name: "TypeAndInitialValue",
	Parse: func(p *ir.Parser, args ir.DirectiveArgs) {
		t := p.Type()
		memref, ok := t.(ir.MemRefType)
		if !ok || !ir.HasStaticShape(memref) {
			p.Failf(args.Op.Loc(), "type should be static shaped memref, but got '%s'", t)
		}
		args.SetAttr(0, ir.TypeAttr{Value: t})
		switch {
		case !p.Accept("="):
		case p.Accept("uninitialized"):
			args.SetAttr(1, ir.UnitAttr{})
		default:
			args.SetAttr(1, p.AttributeOfType(ir.TensorType{Shape: memref.Shape, Elem: memref.Elem}))
		}
	},
	Print: func(p *ir.Printer, args ir.DirectiveArgs) {
		p.Type(args.Attr(0).(ir.TypeAttr).Value)
		switch value := args.Attr(1); value.(type) {
		case nil:
		case ir.UnitAttr:
			p.Text(" = uninitialized")
		default:
			p.Text(" = ")
			p.AttributeWithoutType(value)
		}
	},
}
