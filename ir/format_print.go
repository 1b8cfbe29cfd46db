package ir

// elements prints part of a valid op by its assembly format.
func (p *Printer) elements(op *Op, syntax *opSyntax, elements []element) {
	for i := range elements {
		e := &elements[i]
		if e.spaceBefore {
			p.text = append(p.text, ' ')
		}
		switch e.kind {
		case literalElement, spaceElement:
			p.Text(e.text)
		case operandsElement:
			p.Operands(op.operandsIn(e.groups))
		case typesElement:
			p.OperandTypes(op.operandsIn(e.groups))
			p.ValueTypes(op.resultsIn(e.groups))
		case functionalTypeElement:
			p.FunctionalType(op.operandsIn(e.groups), op.resultsIn(e.results))
		case attrElement:
			p.declaredAttr(&op.def.Attrs[e.index], op.AttrAt(e.index))
		case regionElement:
			p.Region(op.Regions()[e.index])
		case successorElement:
			p.Successor(&op.Successors()[e.index])
		case attrDictElement:
			p.AttrDict(op, syntax.shownAttrs...)
		case keywordAttrDictElement:
			p.AttrDictWithKeyword(op, syntax.shownAttrs...)
		case optionalElement:
			if op.hasAnchor(e.anchor) {
				p.elements(op, syntax, e.then)
			} else {
				p.elements(op, syntax, e.otherwise)
			}
		}
	}
}

func (op *Op) hasAnchor(e *element) bool {
	switch e.kind {
	case attrElement:
		return op.storedAttr(e.index) != nil
	case regionElement:
		return op.Regions()[e.index].first != nil
	}
	return len(op.operandsIn(e.groups)) > 0 || len(op.resultsIn(e.groups)) > 0
}

// operandsIn returns the operands in a range of groups; there are none in a range of results.
func (op *Op) operandsIn(r groupRange) []Use {
	switch {
	case r.first >= len(op.def.Operands):
		return nil
	case op.def.varyingGroups == 0:
		return op.operands[r.first:r.end]
	case r.end-r.first == 1:
		return op.OperandGroup(r.first)
	}
	return op.OwnOperands()
}

// resultsIn returns the results in a range of groups. At most one group of results varies.
func (op *Op) resultsIn(r groupRange) []*Value {
	defs, results := op.def.Results, op.Results()
	first, end := r.first-len(op.def.Operands), r.end-len(op.def.Operands)
	if first < 0 {
		return nil
	}
	position := func(group int) int {
		for i := range defs[:group] {
			if defs[i].Count != One {
				return group + len(results) - len(defs)
			}
		}
		return group
	}
	return results[position(first):position(end)]
}

// declaredAttr prints an attribute less whatever its declaration already says.
func (p *Printer) declaredAttr(d *AttrDef, a Attribute) {
	switch {
	case a == nil || d.Kind == FlagKind:
	case d.isSymbolName():
		p.SymbolName(string(a.(StringAttr)))
	case d.Kind == I32Kind || d.Kind == I64Kind:
		p.Integer(a.(IntegerAttr).value.Signed())
	case d.Kind == I32ArrayKind || d.Kind == I64ArrayKind:
		items := a.(DenseArrayAttr).Items()
		p.list("[", len(items), func(i int) { p.Integer(items[i]) }, "]")
	case d.Kind == EnumKind && d.Enum.Mnemonic != "":
		p.bracketedEnum(a.(EnumAttr))
	case d.Kind == EnumKind:
		p.Enum(a.(EnumAttr))
	default:
		p.Attribute(a)
	}
}
