package kaleidoscope

import (
	"slices"

	"github.com/ksc/ksc/ir"
)

func (VarType) String() string       { return "!kaleidoscope.var" }
func (LabelType) String() string     { return "!kaleidoscope.label" }
func (StringType) String() string    { return "!kaleidoscope.string" }
func (ClosureType) String() string   { return "!kaleidoscope.closure" }
func (t StructType) String() string  { return ir.TypeString(t) }
func (t ArrayType) String() string   { return ir.TypeString(t) }
func (t PointerType) String() string { return ir.TypeString(t) }

// Print implements [ir.CustomType]:
//
//	!kaleidoscope.struct<"Point", ("x": f64, "y": f64)>
func (t StructType) Print(p *ir.Printer) {
	p.Text("!kaleidoscope.struct<")
	if p.Quoted(t.Name); !t.isOnlyName {
		p.Text(", (")
		for i, member := range t.Members() {
			if i > 0 {
				p.Text(", ")
			}
			p.Quoted(member.Name)
			p.Text(": ")
			p.Type(member.Type)
		}
		p.Text(")")
	}
	p.Text(">")
}

// Print implements [ir.CustomType]:
//
//	!kaleidoscope.array<f64, 2>
func (t ArrayType) Print(p *ir.Printer) {
	p.Text("!kaleidoscope.array<")
	if p.Type(t.Elem); t.Rank > 1 {
		p.Text(", ")
		p.Integer(int64(t.Rank))
	}
	p.Text(">")
}

// Print implements [ir.CustomType].
func (t PointerType) Print(p *ir.Printer) {
	p.Text("!kaleidoscope.pointer<")
	p.Type(t.Elem)
	p.Text(">")
}

func parseType(p *ir.Parser, mnemonic string) (t ir.Type) {
	switch mnemonic {
	case "var":
		return VarType{}
	case "label":
		return LabelType{}
	case "string":
		return StringType{}
	case "closure":
		return ClosureType{}
	case "struct":
		t = parseStruct(p)
	case "array":
		t = parseArray(p)
	case "pointer":
		t = PointerType{parseElement(p)}
	default:
		return nil
	}
	p.Expect(">")
	return t
}

func parseElement(p *ir.Parser) ir.Type {
	p.Expect("<")
	loc, t := p.Loc(), p.Type()
	if !isStorable(t) && !ir.IsA[StructType](t) {
		p.Failf(loc, "an element must be %s, not '%s'", storable.Summary, t)
	}
	return ByName(t)
}

func parseArray(p *ir.Parser) ir.Type {
	t := ArrayType{parseElement(p), 1}
	if p.Accept(",") {
		loc := p.Loc()
		if t.Rank = int(p.Integer(ir.IntegerType(32))); t.Rank < 1 || t.Rank > MaxRank {
			p.Failf(loc, "a rank must be from 1 to %d", MaxRank)
		}
	}
	return t
}

func parseStruct(p *ir.Parser) ir.Type {
	p.Expect("<")
	start, name := p.Loc(), p.Quoted()
	if !p.Accept(",") {
		return NamedStruct(name)
	}
	var members []Member
	p.List("(", ")", func() {
		loc, member := p.Loc(), Member{Name: p.Quoted()}
		p.Expect(":")
		switch member.Type = p.Type(); {
		case !isStorable(member.Type):
			p.Failf(loc, "a member must be %s, not '%s'", storable.Summary, member.Type)
		case len(members) <= MaxWeight && slices.ContainsFunc(members, func(m Member) bool { return m.Name == member.Name }):
			p.Failf(loc, "there is already a member '%s'", member.Name)
		}
		members = append(members, member)
	})
	t, fits := StructOf(name, members...)
	if !fits {
		p.Failf(start, "a struct may have at most %d members, counting theirs", MaxWeight)
	}
	return t
}
