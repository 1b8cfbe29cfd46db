package ir

import "slices"

// parsedGroup is what the text has said so far about a group of operands or results.
type parsedGroup struct {
	refs     []OperandRef
	types    []Type
	inferred Type // Of every value in the group, if types is not written.
}

func (g *parsedGroup) typeAt(i int) Type {
	if g.inferred != nil || i >= len(g.types) {
		return g.inferred
	}
	return g.types[i]
}

// formatted reads an op by its assembly format.
func (p *Parser) formatted(op *Op, syntax *opSyntax) {
	def, first := op.def, len(p.groups)
	for range def.numGroups() { // For so few, this is faster than the call that clears them all.
		p.groups = append(p.groups, parsedGroup{})
	}
	groups := p.groups[first:]
	p.elements(op, groups, syntax.elements)
	for i := range syntax.inferences {
		step := &syntax.inferences[i]
		groups[step.group].inferred = inferType(op, groups, step)
	}
	for i := range def.Operands {
		g := &groups[i]
		if g.inferred == nil {
			p.checkTypeCount(op.loc, g.refs, g.types)
		}
		for j := range g.refs {
			op.addOperand(p.Resolve(g.refs[j], g.typeAt(j)))
		}
	}
	if def.varyingGroups > 1 {
		sizes := make([]int32, len(def.Operands))
		for i := range sizes {
			sizes[i] = int32(len(groups[i].refs))
		}
		op.needExtra().segments = sizes
	}
	for i := len(def.Operands); i < len(groups); i++ {
		if t := groups[i].inferred; t != nil {
			op.AddResult(t)
		}
		for _, t := range groups[i].types {
			op.AddResult(t)
		}
	}
}

func inferType(op *Op, groups []parsedGroup, step *inference) Type {
	var source Type
	switch {
	case step.only != nil:
		return step.only
	case !step.isAttr:
		source = groups[step.source].typeAt(0)
	default:
		if typed, ok := op.AttrAt(step.source).(TypedAttr); ok {
			source = typed.Type()
		}
	}
	if source == nil {
		fail(op.Errorf("needs a typed value to give the type of '%s'", op.def.group(step.group).Name))
	}
	if step.derive == nil {
		return source
	}
	t := step.derive(source)
	if t == nil {
		fail(op.Errorf("cannot derive the type of '%s' from '%s'", op.def.group(step.group).Name, source))
	}
	return t
}

func (p *Parser) elements(op *Op, groups []parsedGroup, elements []element) {
	for i := range elements {
		switch e := &elements[i]; e.kind {
		case literalElement:
			p.Expect(e.text)
		case operandsElement:
			p.operandsElement(op, groups, e.groups)
		case typesElement:
			p.typesElement(op, groups, e.groups)
		case functionalTypeElement:
			loc := p.Loc()
			inputs, results := p.FunctionType()
			p.shareTypes(loc, op, groups, e.groups, inputs)
			p.shareTypes(loc, op, groups, e.results, results)
		case attrElement:
			if d := &op.def.Attrs[e.index]; e.qualified {
				op.SetAttrAt(e.index, d.fromText(p.Attribute()))
			} else {
				op.SetAttrAt(e.index, p.declaredAttr(d))
			}
		case regionElement:
			p.regionsElement(op, e.index)
		case successorElement:
			if e.index < op.def.fixedSuccessors() {
				p.Successor(op)
				continue
			}
			for more := p.atSuccessor(); more; more = p.Accept(",") {
				p.Successor(op)
			}
		case customElement:
			e.directive.Parse(p, DirectiveArgs{op, e.then, groups})
		case clausesElement:
			p.clauses(op, groups, e.then)
		case propDictElement:
			p.properties(op, func(Loc, NamedAttr) bool { return false })
		case attrDictElement:
			if p.At("{") {
				p.checkedAttrDict(op)
			}
		case keywordAttrDictElement:
			p.AttrDictWithKeyword(op)
		case optionalElement:
			if p.atElement(op.def, e.guard()) {
				p.elements(op, groups, e.then)
			} else if e.otherwise != nil {
				p.elements(op, groups, e.otherwise)
			}
		}
	}
}

// checkedAttrDict reports an attribute of the wrong kind at its dictionary, as MLIR does for a format.
func (p *Parser) checkedAttrDict(op *Op) {
	loc := p.Loc()
	p.AttrDict(op)
	for i := range op.def.Attrs {
		if d, a := &op.def.Attrs[i], op.storedAttr(i); a != nil && !d.allows(a) {
			p.Failf(loc, "'%s' op attribute '%s' must be %s", op.Name(), d.Name, d.summary())
		}
	}
}

func (p *Parser) regionsElement(op *Op, index int) {
	read := p.Region
	if op.def.terminator != nil || op.Has(SingleBlock|NoTerminator) {
		read = p.Body
	}
	if index < op.def.fixedRegions() {
		read(op.Regions()[index])
		return
	}
	for more := p.At("{"); more; more = p.Accept(",") {
		read(op.AddRegion())
	}
}

func (p *Parser) clauses(op *Op, groups []parsedGroup, clauses []element) {
	for seen := uint64(0); ; {
		i := slices.IndexFunc(clauses, func(clause element) bool { return p.At(clause.guard().text) })
		if i < 0 {
			return
		}
		if seen&(1<<i) != 0 {
			p.Failf(op.loc, "`%s` clause can appear at most once", p.token.text)
		}
		seen |= 1 << i
		p.elements(op, groups, clauses[i].then)
	}
}

func (p *Parser) atElement(def *OpDef, e *element) bool {
	switch e.kind {
	case literalElement:
		return p.At(e.text)
	case operandsElement:
		return p.AtOperand()
	case typesElement:
		return p.AtType()
	case regionElement:
		return p.At("{")
	case functionalTypeElement:
		return p.At("(")
	case customElement:
		return e.directive.At(p)
	}
	if e.qualified {
		return p.token.kind == hashToken
	}
	return p.atDeclaredAttr(&def.Attrs[e.index])
}

// count returns how many values a range of groups stands for.
func (r groupRange) count(def *OpDef) Count {
	if r.end-r.first == 1 {
		return def.group(r.first).Count
	}
	return Variadic
}

// share divides total items among a range of groups, of which at most one varies.
func (r groupRange) share(def *OpDef, total int, give func(group, first, end int)) (ok bool) {
	first := 0
	for group := r.first; group < r.end; group++ {
		size, count := 1, def.group(group).Count
		if count != One {
			size = total - (r.end - r.first - 1)
		}
		if !count.allows(size) || first+size > total {
			return false
		}
		give(group, first, first+size)
		first += size
	}
	return first == total
}

func (p *Parser) operandsElement(op *Op, groups []parsedGroup, r groupRange) {
	switch count := r.count(op.def); {
	case count == Variadic:
		loc, refs := p.Loc(), p.Operands()
		if !r.share(op.def, len(refs), func(group, first, end int) { groups[group].refs = refs[first:end] }) {
			p.Failf(loc, "'%s' op cannot have %d operands", op.Name(), len(refs))
		}
	case count == One || p.AtOperand():
		p.refs = append(p.refs, p.Operand())
		groups[r.first].refs = p.refs[len(p.refs)-1:]
	}
}

func (p *Parser) typesElement(op *Op, groups []parsedGroup, r groupRange) {
	switch count := r.count(op.def); {
	case count == Variadic:
		loc, types := p.Loc(), []Type(nil)
		if p.AtType() {
			types = p.Types()
		}
		p.shareTypes(loc, op, groups, r, types)
	case count == One || p.AtType():
		groups[r.first].types = p.oneType()
	}
}

func (p *Parser) shareTypes(loc Loc, op *Op, groups []parsedGroup, r groupRange, types []Type) {
	if !r.share(op.def, len(types), func(group, first, end int) { groups[group].types = types[first:end] }) {
		p.Failf(loc, "'%s' op cannot have %d types here", op.Name(), len(types))
	}
}

// isSymbolName reports whether a format writes the attribute as "@name".
func (d *AttrDef) isSymbolName() bool { return d.Kind == StringKind && d.Name == "sym_name" }

// integerType returns the type of an integer attribute, or of the elements of an array.
func (d *AttrDef) integerType() IntegerType {
	switch d.Kind {
	case I32Kind, I32ArrayKind:
		return I32
	case BoolKind, BoolArrayKind:
		return I1
	}
	return I64
}

// boolean reads "true" or "false".
func (p *Parser) boolean() bool {
	if !p.At("true") && !p.At("false") {
		p.Expected("'true' or 'false'")
	}
	return p.next() == "true"
}

// declaredAttr reads an attribute less whatever its declaration already says.
func (p *Parser) declaredAttr(d *AttrDef) Attribute {
	switch {
	case d.Kind == FlagKind:
		return UnitAttr{}
	case d.isSymbolName():
		return StringAttr(p.SymbolName())
	case p.token.kind == hashToken:
		return d.fromText(p.Attribute())
	}
	switch d.Kind {
	case StringKind:
		return StringAttr(p.Quoted())
	case SymbolKind:
		return SymbolAttr(p.SymbolName())
	case TypeKind:
		return TypeAttr{p.Type()}
	case I32Kind, I64Kind:
		return IntegerAttrOf(d.integerType(), p.Integer(d.integerType()))
	case IndexKind:
		return IntegerAttrOf(Index, p.Integer(I64))
	case BoolKind:
		return BoolAttrOf(p.boolean())
	case BoolArrayKind:
		var items []int64
		p.List("[", "]", func() { items = append(items, BoolAttrOf(p.boolean()).Int().Signed()) })
		return DenseArrayAttr{Elem: I1, List: ListOf(items...)}
	case I32ArrayKind, I64ArrayKind:
		var items []int64
		p.List("[", "]", func() { items = append(items, p.Integer(d.integerType())) })
		return DenseArrayAttr{d.integerType(), ListOf(items...)}
	case EnumKind:
		if d.Enum.Mnemonic != "" && !d.Enum.Bare {
			return p.bracketedEnum(d.Enum)
		}
		return p.Enum(d.Enum)
	}
	return p.Attribute()
}

func (p *Parser) atDeclaredAttr(d *AttrDef) bool {
	kind := p.token.kind
	switch {
	case d.Kind == SymbolKind || d.isSymbolName():
		return kind == symbolToken
	case d.Kind == StringKind:
		return kind == stringToken
	case d.Kind == TypeKind:
		return p.AtType()
	case d.Kind == BoolKind:
		return p.At("true") || p.At("false")
	case d.Kind == I32Kind || d.Kind == I64Kind || d.Kind == IndexKind:
		return kind == integerToken || p.At("-")
	case d.Kind == EnumKind && (d.Enum.Mnemonic == "" || d.Enum.Bare):
		return p.AtEnum(d.Enum)
	case d.Kind == EnumKind:
		return p.At("<")
	case d.Kind == AnyKind || d.Kind == TypedKind:
		return slices.Contains([]tokenKind{integerToken, floatToken, stringToken, symbolToken, hashToken}, kind) ||
			slices.Contains([]string{"-", "[", "true", "false", "unit", "array", "dense", "sparse", "dense_resource", "affine_map", "affine_set"}, p.token.text) || p.AtType()
	}
	return p.At("[")
}
