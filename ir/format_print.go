package ir

import "slices"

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
			if a := op.AttrAt(e.index); e.qualified && a != nil {
				p.Attribute(a)
			} else {
				p.declaredAttr(&op.def.Attrs[e.index], a)
			}
		case regionElement:
			for i, r := range op.regionGroup(e.index) {
				p.comma(i)
				p.Region(r)
			}
		case successorElement:
			edges := op.Successors()[e.index:]
			if e.index < op.def.fixedSuccessors() {
				edges = edges[:1]
			}
			for i := range edges {
				p.comma(i)
				p.Successor(&edges[i])
			}
		case customElement:
			e.directive.Print(p, DirectiveArgs{Op: op, elements: e.then})
		case clausesElement:
			p.elements(op, syntax, e.then)
		case newlineElement:
			p.newline()
		case propDictElement:
			p.properties(op, syntax.shownAttrs, false)
		case attrDictElement:
			p.AttrDict(op, syntax.notInAttrDict...)
		case keywordAttrDictElement:
			p.AttrDictWithKeyword(op, syntax.notInAttrDict...)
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
		regions := op.regionGroup(e.index)
		return len(regions) > 0 && (regions[0].first != nil || e.index == op.def.fixedRegions())
	case customElement, clausesElement:
		return slices.ContainsFunc(e.then, func(part element) bool { return part.isVariable() && op.hasAnchor(&part) })
	case functionalTypeElement:
		return len(op.operandsIn(e.groups)) > 0 || len(op.resultsIn(e.results)) > 0
	}
	return len(op.operandsIn(e.groups)) > 0 || len(op.resultsIn(e.groups)) > 0
}

// regionGroup returns the regions that one entry of [OpDef.Regions] stands for.
func (op *Op) regionGroup(index int) []*Region {
	if index < op.def.fixedRegions() {
		return op.Regions()[index : index+1]
	}
	return op.Regions()[index:]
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
	case d.Kind == BoolArrayKind:
		items := a.(DenseArrayAttr).Items()
		p.list("[", len(items), func(i int) { p.Attribute(BoolAttrOf(items[i] != 0)) }, "]")
	case d.Kind == I32Kind || d.Kind == I64Kind || d.Kind == IndexKind:
		p.Integer(a.(IntegerAttr).value.Signed())
	case d.Kind == I32ArrayKind || d.Kind == I64ArrayKind:
		items := a.(DenseArrayAttr).Items()
		p.list("[", len(items), func(i int) { p.Integer(items[i]) }, "]")
	case d.Kind == EnumKind && d.Enum.Mnemonic != "" && !d.Enum.Bare:
		p.bracketedEnum(a.(EnumAttr))
	case d.Kind == EnumKind:
		p.Enum(a.(EnumAttr))
	default:
		p.Attribute(a)
	}
}
