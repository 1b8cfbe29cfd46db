package complex

import "github.com/ksc/ksc/ir"

// NumberAttr is a complex number as an attribute: #complex.number<:f32 1.0, 2.0>. Its parts have one type.
type NumberAttr struct{ Real, Imaginary ir.FloatAttr }

// IsAttribute implements [ir.Attribute].
func (NumberAttr) IsAttribute() {}

// Type implements [ir.TypedAttr].
func (a NumberAttr) Type() ir.Type { return ir.ComplexType{Elem: a.Real.Type()} }

// Print implements [ir.CustomAttr].
func (a NumberAttr) Print(p *ir.Printer) {
	p.Text("#complex.number<:")
	p.Type(a.Real.Type())
	p.Text(" ")
	p.AttributeWithoutType(a.Real)
	p.Text(", ")
	p.AttributeWithoutType(a.Imaginary)
	p.Text("> : ")
	p.Type(a.Type())
}

func parseAttr(p *ir.Parser, mnemonic string) ir.Attribute {
	if mnemonic != "number" {
		return nil
	}
	p.Expect("<")
	p.Expect(":")
	loc, t := p.Loc(), p.Type()
	part := func() ir.FloatAttr {
		x, ok := p.AttributeOfType(t).(ir.FloatAttr)
		if !ok {
			p.Failf(loc, "the parts of a complex number must be floats")
		}
		return x
	}
	a := NumberAttr{Real: part()}
	p.Expect(",")
	a.Imaginary = part()
	if p.Expect(">"); p.Accept(":") && p.Type() != a.Type() {
		p.Failf(loc, "a number with these parts has type '%s'", a.Type())
	}
	return a
}

// AppendResultName implements [ir.ResultNamer].
func (ConstantOp) AppendResultName(name []byte) []byte { return append(name, "cst"...) }
