package ir

// Type prints a type.
func (p *Printer) Type(t Type) {
	switch t := t.(type) {
	case nil:
		p.Text("<<NULL TYPE>>")
	case IntegerType:
		p.Text("i")
		p.Integer(int64(t))
	case FloatType:
		p.Text("f")
		p.Integer(int64(t.Width()))
	case FunctionType:
		p.Text("(")
		p.Types(t.Inputs.Items())
		p.Text(") -> ")
		p.ResultTypes(t.Results.Items())
	case MemRefType:
		p.Text("memref<")
		p.dimensions(t.Shape.Items())
		p.Type(t.Elem)
		p.Text(">")
	default:
		p.Text(t.String())
	}
}

// typeString is the String method of the builtin types that hold others.
func typeString(t Type) string {
	var p Printer
	p.Type(t)
	return string(p.text)
}

func (p *Printer) dimensions(shape []int64) {
	for _, size := range shape {
		if size == Dynamic {
			p.Text("?")
		} else {
			p.Integer(size)
		}
		p.Text("x")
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
