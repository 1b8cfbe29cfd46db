package ir

import "math"

// maxAffineOperators bounds one expression in a text, since simplifying it can take quadratic time.
const maxAffineOperators = 1 << 12

// AffineOperands gathers the values that stand for dimensions and symbols in expressions
// such as "%i + symbol(%n)". An op's operands are Dims and then Symbols.
type AffineOperands struct {
	Dims, Symbols []OperandRef
	names         map[affineName]AffineExpr
}

type affineName struct {
	text  string
	index int
}

// affineParser reads expressions of declared names or, if hasValues is set, of values.
type affineParser struct {
	*Parser
	inputs    *AffineOperands
	hasValues bool
	operators int
}

// AffineExprOfValues reads an expression of values, and adds those that are new to operands.
func (p *Parser) AffineExprOfValues(operands *AffineOperands) AffineExpr {
	return (&affineParser{Parser: p, inputs: operands, hasValues: true}).sum()
}

// AffineMapOfValues reads brackets around expressions of values, as in "[%i + 1, symbol(%n)]".
// It returns their map and its operands, which are of the index type.
func (p *Parser) AffineMapOfValues(opening, closing string) (AffineMap, []OperandRef) {
	var operands AffineOperands
	var results []AffineExpr
	p.List(opening, closing, func() { results = append(results, p.AffineExprOfValues(&operands)) })
	return AffineMapOf(len(operands.Dims), len(operands.Symbols), results...), append(operands.Dims, operands.Symbols...)
}

// add makes a name the next dimension or symbol.
func (o *AffineOperands) add(ref OperandRef, isSymbol bool) AffineExpr {
	e := DimExpr(len(o.Dims))
	if isSymbol {
		e, o.Symbols = SymbolExpr(len(o.Symbols)), append(o.Symbols, ref)
	} else {
		o.Dims = append(o.Dims, ref)
	}
	if o.names == nil {
		o.names = map[affineName]AffineExpr{}
	}
	o.names[affineName{ref.text, ref.index}] = e
	return e
}

// affineBody reads "affine_map<(dims)[symbols] -> (results)>", or the like with another separator.
func (p *Parser) affineBody(separator string, result func(*affineParser) AffineExpr) AffineMap {
	p.next()
	p.Expect("<")
	m := p.bareAffineBody(separator, result)
	p.Expect(">")
	return m
}

// BareAffineMap reads "(dims)[symbols] -> (results)".
func (p *Parser) BareAffineMap() AffineMap { return p.bareAffineBody("->", (*affineParser).sum) }

func (p *Parser) bareAffineBody(separator string, result func(*affineParser) AffineExpr) AffineMap {
	var inputs AffineOperands
	declare := func(isSymbol bool) {
		name := p.expectKind(wordToken, "bare identifier")
		if _, known := inputs.names[affineName{text: name.text}]; known {
			p.Failf(p.locOf(name), "redefinition of identifier '%s'", name.text)
		}
		inputs.add(refTo(name), isSymbol)
	}
	if p.List("(", ")", func() { declare(false) }); p.At("[") {
		p.List("[", "]", func() { declare(true) })
	}
	p.Expect(separator)
	var results []AffineExpr
	p.List("(", ")", func() { results = append(results, result(&affineParser{Parser: p, inputs: &inputs})) })
	return AffineMapOf(len(inputs.Dims), len(inputs.Symbols), results...)
}

func (p *Parser) integerSet() IntegerSet {
	var isEquality []bool
	m := p.affineBody(":", func(p *affineParser) AffineExpr {
		lhs := p.sum()
		if !p.At(">") && !p.At("<") && !p.At("=") {
			p.Failf(p.Loc(), "expected '== affine-expr' or '>= affine-expr' at end of affine constraint")
		}
		relation := p.next()
		p.Expect("=")
		if isEquality = append(isEquality, relation == "="); relation == "<" {
			return p.sum().Sub(lhs)
		}
		return lhs.Sub(p.sum())
	})
	if len(isEquality) == 0 {
		return IntegerSet{AffineMapOf(m.Dims, m.Symbols, AffineExpr{}), ListOf(true)}
	}
	return IntegerSet{m, ListOf(isEquality...)}
}

func (p *affineParser) operator() string {
	if p.operators++; p.operators > maxAffineOperators {
		p.Failf(p.Loc(), "affine expression has more than %d operators and parentheses", maxAffineOperators)
	}
	return p.next()
}

func (p *affineParser) sum() AffineExpr {
	e := p.product()
	for p.At("+") || p.At("-") {
		if p.operator() == "+" {
			e = e.Add(p.product())
		} else {
			e = e.Sub(p.product())
		}
	}
	return e
}

var affineOperators = [...]string{AffineMul: "*", AffineMod: "mod", AffineFloorDiv: "floordiv", AffineCeilDiv: "ceildiv"}

func (p *affineParser) product() AffineExpr {
	for e := p.term(); ; {
		kind := AffineMul
		for !p.At(affineOperators[kind]) {
			if kind++; kind > AffineCeilDiv {
				return e
			}
		}
		loc, name, rhs := p.Loc(), p.operator(), p.term()
		switch {
		case kind == AffineMul && e.hasDims && rhs.hasDims:
			p.Failf(loc, "non-affine expression: at least one of the multiply operands has to be either a constant or symbolic")
		case kind != AffineMul && rhs.hasDims:
			p.Failf(loc, "non-affine expression: right operand of %s has to be either a constant or symbolic", name)
		}
		e = kind.Binary(e, rhs)
	}
}

// leastMagnitude is an index only with a minus sign.
const leastMagnitude = "9223372036854775808"

func (p *affineParser) term() AffineExpr {
	loc := p.Loc()
	switch {
	case p.At("-"):
		if p.operator(); p.Accept(leastMagnitude) {
			return ConstantExpr(math.MinInt64)
		}
		return p.term().Neg()
	case p.At("("):
		p.operator()
		e := p.sum()
		p.Expect(")")
		return e
	case p.token.kind == integerToken:
		return ConstantExpr(p.integerOf(p.number(), Index).Signed())
	case p.hasValues && p.Accept("symbol"):
		p.Expect("(")
		e := p.value(true)
		p.Expect(")")
		return e
	case p.hasValues && p.AtOperand():
		return p.value(false)
	case !p.AtKeyword():
		p.Failf(loc, "expected affine expression")
	}
	name := p.next()
	e, known := p.inputs.names[affineName{text: name}]
	if !known {
		p.Failf(loc, "use of undeclared identifier '%s'", name)
	}
	return e
}

func (p *affineParser) value(isSymbol bool) AffineExpr {
	ref := p.Operand()
	if e, known := p.inputs.names[affineName{ref.text, ref.index}]; known {
		return e
	}
	return p.inputs.add(ref, isSymbol)
}

// AffineMapOfValues prints the results of a map in terms of its operands, with no brackets.
func (p *Printer) AffineMapOfValues(m AffineMap, operands []Use) {
	for i, e := range m.Results.Items() {
		p.comma(i)
		p.AffineExprOfValues(e, operands[:m.Dims], operands[m.Dims:])
	}
}

// AffineExprOfValues prints an expression in terms of values.
func (p *Printer) AffineExprOfValues(e AffineExpr, dims, symbols []Use) {
	p.affineExpr(e, false, func(name AffineExpr) {
		if name.kind == AffineDim {
			p.Value(dims[name.value].value)
		} else {
			p.Text("symbol(")
			p.Value(symbols[name.value].value)
			p.Text(")")
		}
	})
}

func (p *Printer) affineName(name AffineExpr) {
	if name.kind == AffineDim {
		p.Text("d")
	} else {
		p.Text("s")
	}
	p.Integer(name.value)
}

// affineBody prints a map, or a set with a relation after each result.
func (p *Printer) affineBody(opening string, m AffineMap, separator string, isEquality []bool) {
	p.Text(opening)
	p.bareAffineBody(m, separator, isEquality)
	p.Text(">")
}

// BareAffineMap writes what [Parser.BareAffineMap] reads.
func (p *Printer) BareAffineMap(m AffineMap) { p.bareAffineBody(m, " -> (", nil) }

func (p *Printer) bareAffineBody(m AffineMap, separator string, isEquality []bool) {
	if p.list("(", m.Dims, func(i int) { p.affineName(DimExpr(i)) }, ")"); m.Symbols > 0 {
		p.list("[", m.Symbols, func(i int) { p.affineName(SymbolExpr(i)) }, "]")
	}
	p.list(separator, m.Results.Len(), func(i int) {
		switch p.affineExpr(m.Results.Items()[i], false, p.affineName); {
		case isEquality == nil:
		case isEquality[i]:
			p.Text(" == 0")
		default:
			p.Text(" >= 0")
		}
	}, ")")
}

// affineExpr prints an expression, in parentheses if it is binary and isOperand is set.
func (p *Printer) affineExpr(e AffineExpr, isOperand bool, name func(AffineExpr)) {
	switch negated, factor, _ := e.byConstant(AffineMul); {
	case e.kind == AffineConstant:
		p.Integer(e.value)
	case !e.IsBinary():
		name(e)
	case isOperand:
		p.Text("(")
		p.affineExpr(e, false, name)
		p.Text(")")
	case e.kind == AffineAdd:
		p.affineExpr(e.LHS(), false, name)
		p.addend(e.RHS(), name)
	case factor == -1:
		p.Text("-")
		p.affineExpr(negated, true, name)
	default:
		p.affineExpr(e.LHS(), true, name)
		p.Text(" " + affineOperators[e.kind] + " ")
		p.affineExpr(e.RHS(), true, name)
	}
}

func (p *Printer) addend(e AffineExpr, name func(AffineExpr)) {
	switch term, factor, _ := e.byConstant(AffineMul); {
	case factor == -1:
		p.Text(" - ")
		p.affineExpr(term, term.kind == AffineAdd, name)
	case factor < 0 && factor != math.MinInt64:
		p.Text(" - ")
		p.affineExpr(term, true, name)
		p.Text(" * ")
		p.Integer(-factor)
	case e.kind == AffineConstant && e.value < 0 && e.value != math.MinInt64:
		p.Text(" - ")
		p.Integer(-e.value)
	default:
		p.Text(" + ")
		p.affineExpr(e, false, name)
	}
}

// String returns the expression with the names d0, s0 and so on.
func (e AffineExpr) String() string {
	var p Printer
	p.affineExpr(e, false, p.affineName)
	return string(p.text)
}
