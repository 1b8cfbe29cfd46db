package ir

import "strings"

// mostInlineMembers is how many members a tuple may have before it gets an alias.
const mostInlineMembers = 16

// CustomType is a type of another dialect that holds types or attributes. One that
// does not may leave its text to its String method.
type CustomType interface {
	Type
	// Print writes all of the type, from the '!' on.
	Print(p *Printer)
}

// Type prints a type.
func (p *Printer) Type(t Type) {
	switch t := t.(type) {
	case nil:
		p.Text("<<NULL TYPE>>")
	case IntegerType:
		p.Text("i")
		p.Integer(int64(t))
	case FloatType:
		p.Text(floatFormats[t].name)
	case IndexType:
		p.Text("index")
	default:
		if name := typeAlias(t); name != "" {
			p.aliased(aliasKey{typ: t}, "!"+name, func() { p.compoundType(t) })
		} else {
			p.compoundType(t)
		}
	}
}

func typeAlias(t Type) string {
	switch t := t.(type) {
	case TupleType:
		if t.Len() > mostInlineMembers {
			return "tuple"
		}
	case Aliased:
		return t.Alias()
	}
	return ""
}

func (p *Printer) compoundType(t Type) {
	p.level++
	switch t := t.(type) {
	case MemRefType:
		p.shapedType("memref<", t.Shape.Items(), nil, t.Elem, elideDefaultType, t.Layout, t.Space)
	case UnrankedMemRefType:
		p.shapedType("memref<*x", nil, nil, t.Elem, elideDefaultType, t.Space)
	case TensorType:
		p.shapedType("tensor<", t.Shape.Items(), nil, t.Elem, keepType, t.Encoding)
	case UnrankedTensorType:
		p.shapedType("tensor<*x", nil, nil, t.Elem, keepType)
	case ComplexType:
		p.shapedType("complex<", nil, nil, t.Elem, keepType)
	case VectorType:
		p.shapedType("vector<", t.Shape.Items(), t.Scalable.Items(), t.Elem, keepType)
	case FunctionType:
		p.Text("(")
		p.Types(t.Inputs.Items())
		p.Text(") -> ")
		p.ResultTypes(t.Results.Items())
	case TupleType:
		p.Text("tuple<")
		p.Types(t.Items())
		p.Text(">")
	case OpaqueType:
		p.opaque("!", t.Dialect, t.Text)
	case CustomType:
		t.Print(p)
	default:
		p.Text(t.String())
	}
	p.level--
}

// shapedType prints a type up to its closing bracket, with those of the attributes that are not nil.
func (p *Printer) shapedType(opening string, shape []int64, scalable []bool, elem Type, elision typeElision, attrs ...Attribute) {
	p.Text(opening)
	for i, size := range shape {
		if scalable != nil && scalable[i] {
			p.list("[", 1, func(int) { p.size(size) }, "]")
		} else {
			p.size(size)
		}
		p.Text("x")
	}
	p.Type(elem)
	for _, a := range attrs {
		if a != nil {
			p.Text(", ")
			p.attribute(a, elision)
		}
	}
	p.Text(">")
}

func (p *Printer) size(size int64) {
	if size == Dynamic {
		p.Text("?")
	} else {
		p.Integer(size)
	}
}

// opaque prints "dialect.text" if the parser can tell where that ends, and else "dialect<text>".
func (p *Printer) opaque(sigil, dialect, text string) {
	name, _, hasBrackets := strings.Cut(text, "<")
	if isWord(name) && name[0] != '_' && !strings.Contains(name, "$") && (!hasBrackets || strings.HasSuffix(text, ">")) {
		p.Text(sigil + dialect + "." + text)
	} else {
		p.Text(sigil + dialect + "<" + text + ">")
	}
}

// Types prints types with commas between them.
func (p *Printer) Types(types []Type) {
	for i, t := range types {
		p.comma(i)
		p.Type(t)
	}
}

// ResultTypes prints what follows an arrow: one type, or any number in parentheses.
func (p *Printer) ResultTypes(types []Type) {
	p.resultTypes(len(types), func(i int) Type { return types[i] })
}

func (p *Printer) resultTypes(count int, typeAt func(i int) Type) {
	if count == 1 && !IsA[FunctionType](typeAt(0)) {
		p.Type(typeAt(0))
	} else {
		p.list("(", count, func(i int) { p.Type(typeAt(i)) }, ")")
	}
}

// OperandTypes prints the types of operands, with commas between them.
func (p *Printer) OperandTypes(uses []Use) {
	for i := range uses {
		p.comma(i)
		if v := uses[i].value; v != nil {
			p.Type(v.typ)
		} else {
			p.Type(nil)
		}
	}
}

// ValueTypes prints the types of values, with commas between them.
func (p *Printer) ValueTypes(values []*Value) {
	for i, v := range values {
		p.comma(i)
		p.Type(v.typ)
	}
}

// FunctionalType prints the type of a function from the operands to the results.
func (p *Printer) FunctionalType(operands []Use, results []*Value) {
	p.Text("(")
	p.OperandTypes(operands)
	p.Text(") -> ")
	p.resultTypes(len(results), func(i int) Type { return results[i].typ })
}
