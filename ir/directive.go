package ir

import "slices"

// Directive is a piece of syntax written in Go, which an assembly format calls as
//
//	custom<Name>($operands, type($operands), $attribute, $region, $successor, attr-dict, ref($x), "text")
//
// Its dialect lists it in [Dialect.Directives]. Its functions are part of the
// declarations, so they cannot use the types that opgen generates from those.
type Directive struct {
	Name  string
	Parse func(p *Parser, args DirectiveArgs)
	Print func(p *Printer, args DirectiveArgs)
	// At reports whether the syntax comes next. Only a directive that starts an optional group needs it.
	At func(p *Parser) bool
}

// DirectiveArgs are the arguments of a [Directive], by position. Successors and
// attr-dict need no access: read them into Op with the parser's methods.
type DirectiveArgs struct {
	Op *Op

	elements []element
	groups   []parsedGroup // Nil when printing.
}

// Len returns the number of arguments.
func (a DirectiveArgs) Len() int { return len(a.elements) }

// Text returns an argument that is a quoted string.
func (a DirectiveArgs) Text(i int) string { return a.elements[i].text }

// Attr returns an argument that is an attribute.
func (a DirectiveArgs) Attr(i int) Attribute { return a.Op.AttrAt(a.elements[i].index) }

// SetAttr sets an argument that is an attribute.
func (a DirectiveArgs) SetAttr(i int, value Attribute) { a.Op.SetAttrAt(a.elements[i].index, value) }

// Operands returns, for printing, an argument that is a group of operands.
func (a DirectiveArgs) Operands(i int) []Use { return a.Op.operandsIn(a.elements[i].groups) }

// SetOperands sets an argument that is a group of operands.
func (a DirectiveArgs) SetOperands(i int, refs ...OperandRef) {
	a.groups[a.elements[i].groups.first].refs = refs
}

// Types returns an argument that is the types of a group.
func (a DirectiveArgs) Types(i int) []Type {
	r := a.elements[i].groups
	if a.groups != nil {
		return a.groups[r.first].types
	}
	return append(TypesOf(ValuesOf(a.Op.operandsIn(r))), TypesOf(a.Op.resultsIn(r))...)
}

// SetTypes sets an argument that is the types of a group.
func (a DirectiveArgs) SetTypes(i int, types ...Type) {
	a.groups[a.elements[i].groups.first].types = types
}

// directive returns the dialect's directive of that name, or else a shared one, or nil.
func (d *Dialect) directive(name string) *Directive {
	if i := slices.IndexFunc(d.Directives, func(own *Directive) bool { return own.Name == name }); i >= 0 {
		return d.Directives[i]
	}
	if name == "DynamicIndexList" {
		return &Directive{Name: name, Parse: parseIndexList, Print: printIndexList, At: func(p *Parser) bool { return p.At("[") }}
	}
	return nil
}

// indexListBrackets returns those of custom<DynamicIndexList>($values, $integers), which
// a third argument such as "()" may choose.
func indexListBrackets(args DirectiveArgs) string {
	if args.Len() > 2 {
		return args.Text(2)
	}
	return "[]"
}

// parseIndexList reads "[%a, 4, %b]" as two operands and the array of [Dynamic], 4, [Dynamic].
func parseIndexList(p *Parser, args DirectiveArgs) {
	var integers []int64
	first, brackets := len(p.refs), indexListBrackets(args)
	p.List(brackets[:1], brackets[1:], func() {
		if p.AtOperand() {
			p.refs, integers = append(p.refs, p.Operand()), append(integers, Dynamic)
		} else {
			integers = append(integers, p.Integer(I64))
		}
	})
	args.SetOperands(0, p.refs[first:]...)
	args.SetAttr(1, DenseArrayAttr{Elem: I64, List: ListOf(integers...)})
}

func printIndexList(p *Printer, args DirectiveArgs) {
	values, integers, brackets := args.Operands(0), args.Attr(1).(DenseArrayAttr).Items(), indexListBrackets(args)
	p.list(brackets[:1], len(integers), func(i int) {
		if integers[i] == Dynamic && len(values) > 0 {
			p.Value(values[0].value)
			values = values[1:]
		} else {
			p.Integer(integers[i])
		}
	}, brackets[1:])
}
