package linalg

import (
	"slices"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/internal/syntax"
	"github.com/ksc/ksc/ir"
)

// Parse implements [ir.CustomSyntax].
func (op StructuredOp) Parse(p *ir.Parser) {
	switch form := op.kind().form; {
	case form == genericForm:
		op.parseGeneric(p)
	case form >= mapForm:
		op.parseFunctional(p)
	default:
		op.parseNamed(p)
	}
}

// Print implements [ir.CustomSyntax].
func (op StructuredOp) Print(p *ir.Printer) {
	switch form := op.kind().form; {
	case form == genericForm:
		op.printGeneric(p)
	case form >= mapForm:
		op.printFunctional(p)
	default:
		op.printNamed(p)
	}
}

// AppendResultName implements [ir.ResultNamer].
func (op StructuredOp) AppendResultName(name []byte) []byte {
	names := [...]string{mapForm: "mapped", reduceForm: "reduced", transposeForm: "transposed", broadcastForm: "broadcasted"}
	return append(name, names[op.kind().form]...)
}

// ArgumentName implements [ir.ArgumentNamer].
func (op StructuredOp) ArgumentName(arg *ir.Value) string {
	switch {
	case arg.Index() < op.inputCount():
		return "in"
	case op.kind().form >= mapForm:
		return "init"
	}
	return "out"
}

// parseOperands reads "{attributes} ins(...) outs(...)", of which any part may be missing.
func (op StructuredOp) parseOperands(p *ir.Parser) {
	if p.Accept("<") {
		p.AttrDict(op.Op)
		p.Expect(">")
	}
	p.AttrDict(op.Op)
	inputs := op.parseGroup(p, "ins")
	outputs := op.parseGroup(p, "outs")
	if op.kind().form == reduceForm && inputs != outputs {
		p.Failf(op.Loc(), "'%s' op has %d inputs, but %d destinations", op.Name(), inputs, outputs)
	}
	op.setInputCount(inputs)
}

func (op StructuredOp) parseGroup(p *ir.Parser, keyword string) (count int) {
	if !p.Accept(keyword) {
		return 0
	}
	p.Expect("(")
	refs := p.Operands()
	p.Expect(":")
	p.AddOperands(op.Op, refs, p.Types())
	p.Expect(")")
	return len(refs)
}

func (op StructuredOp) printOperands(p *ir.Printer) {
	for i, uses := range [][]ir.Use{op.Inputs(), op.Destinations()} {
		if len(uses) > 0 {
			p.Text([]string{" ins(", " outs("}[i])
			p.Operands(uses)
			p.Text(" : ")
			p.OperandTypes(uses)
			p.Text(")")
		}
	}
}

func (op StructuredOp) parseGeneric(p *ir.Parser) {
	loc := p.Loc()
	traits, ok := p.Attribute().(ir.DictAttr)
	loops, hasLoops := traits.Get("iterator_types").(ir.ArrayAttr)
	if !ok || !hasLoops {
		p.Failf(loc, "expected a dictionary with an array 'iterator_types'")
	}
	for _, entry := range traits.Entries() {
		op.SetAttr(entry.Name, entry.Value)
	}
	op.SetAttrAt(1, arrayOf(loops.Items(), func(loop ir.Attribute) ir.Attribute {
		name, isString := loop.(ir.StringAttr)
		if !isString {
			return loop
		}
		i := slices.Index(iterators.Cases, string(name))
		if i < 0 {
			p.Failf(p.Loc(), "unknown iterator type %s", ir.AttrString(name))
		}
		return iterators.Attr(uint32(i))
	}))
	op.parseOperands(p)
	if p.Accept("attrs") {
		p.Expect("=")
		p.AttrDict(op.Op)
	}
	p.Region(op.Regions()[0])
	syntax.ParseResults(p, op.Op)
}

func (op StructuredOp) printGeneric(p *ir.Printer) {
	loops := arrayOf(op.Iterators(), func(loop Iterator) ir.Attribute { return ir.StringAttr(iterators.Cases[loop]) })
	p.Text(" ")
	p.Attribute(ir.DictAttrOf(declaredAttrs(op.Op)...).With("iterator_types", loops))
	op.printOperands(p)
	if others := op.DiscardableAttrs(); len(others.Entries()) > 0 {
		p.Text(" attrs =  ")
		p.Attribute(others)
	}
	p.Text(" ")
	p.Region(op.Regions()[0])
	syntax.PrintBareResults(p, op.Op)
}

// declaredAttrs returns those that the generic form shows.
func declaredAttrs(op *ir.Op) (entries []ir.NamedAttr) {
	for i, def := range op.Def().Attrs {
		if a := op.AttrAt(i); a != nil && (!def.Optional || a != def.Default) {
			entries = append(entries, ir.NamedAttr{Name: def.Name, Value: a})
		}
	}
	return entries
}

func (op StructuredOp) parseNamed(p *ir.Parser) {
	form := op.kind().form
	if form == elementwiseForm {
		op.parseAssignment(p, 1)
	}
	if form == contractForm || (form == matmulForm || form == elementwiseForm) && p.At(mapsAttr.Name) {
		op.parseAssignment(p, 0)
	}
	start := p.Loc()
	op.parseOperands(p)
	p.AttrDict(op.Op)
	syntax.ParseResults(p, op.Op)
	if want := op.arity() + 1; len(op.Operands()) != want {
		p.Failf(p.Loc(), "'%s' op takes %d operands, but was given %d", op.Name(), want, len(op.Operands()))
	}
	op.listDefaultMaps()
	if err := op.addImpliedBody(); err != nil {
		p.Failf(start, "'%s' op %v", op.Name(), err)
	}
}

// parseAssignment reads "name = value" for a declared attribute.
func (op StructuredOp) parseAssignment(p *ir.Parser, attr int) {
	def := &op.Def().Attrs[attr]
	p.Expect(def.Name)
	p.Expect("=")
	a := p.Attribute()
	if e, _ := a.(ir.EnumAttr); e.Enum != def.Enum || def.Accepts != nil && !def.Accepts(a) {
		p.Failf(p.Loc(), "'%s' op cannot have %s as its '%s'", op.Name(), ir.AttrString(a), def.Name)
	}
	op.SetAttrAt(attr, a)
}

func (op StructuredOp) printNamed(p *ir.Printer) {
	if op.kind().form == elementwiseForm {
		p.Text(" kind=")
		p.Attribute(op.AttrAt(1))
	}
	if op.hasOwnMaps() {
		p.Text(" indexing_maps = ")
		p.Attribute(op.AttrAt(0))
	}
	shown := op.DiscardableAttrs().With(memoizedMaps, nil)
	for _, entry := range declaredAttrs(op.Op) {
		if entry.Name != mapsAttr.Name && entry.Name != "kind" {
			shown = shown.With(entry.Name, entry.Value)
		}
	}
	printDictionary(p, shown)
	op.printOperands(p)
	syntax.PrintBareResults(p, op.Op)
}

func printDictionary(p *ir.Printer, attrs ir.DictAttr) {
	if len(attrs.Entries()) > 0 {
		p.Text(" ")
		p.Attribute(attrs)
	}
}

// hasOwnMaps reports whether a named op has maps that its name does not imply.
func (op StructuredOp) hasOwnMaps() bool {
	form := op.kind().form
	return form == contractForm || (form == matmulForm || form == elementwiseForm) && !slices.Equal(op.IndexingMaps(), op.impliedMaps())
}

// parseFunctional reads a map, a reduce, a transpose or a broadcast.
func (op StructuredOp) parseFunctional(p *ir.Parser) {
	var payload *ir.Op
	if !op.kind().hasImpliedBody() && p.Accept("{") {
		b := ir.NewBuilder(op.Regions()[0].AddBlock())
		b.Loc = op.Loc()
		payload = b.Create(p.OpName(), nil)
		p.AttrDict(payload)
		p.Expect("}")
	}
	op.parseOperands(p)
	if len(op.Operands()) == 0 || op.kind().hasImpliedBody() && len(op.Operands()) != 2 {
		p.Failf(op.Loc(), "'%s' op cannot have %d operands", op.Name(), len(op.Operands()))
	}
	op.addResults(ir.ValuesOf(op.Destinations()))
	if attrs := op.Def().Attrs; attrs != nil {
		p.Expect(attrs[0].Name)
		p.Expect("=")
		var items []int64
		p.List("[", "]", func() { items = append(items, p.Integer(ir.I64)) })
		op.SetAttrAt(0, integerArray(items))
	}
	p.AttrDict(op.Op)
	switch {
	case op.kind().hasImpliedBody():
		_ = op.addImpliedBody() // It converts nothing, and so cannot fail.
	case payload != nil:
		op.completePayload(payload)
	default:
		var args []ir.Argument
		p.List("(", ")", func() { args = append(args, p.Argument()) })
		p.Region(op.Regions()[0], args...)
	}
}

// completePayload makes a body of an op that has only a name and attributes.
func (op StructuredOp) completePayload(payload *ir.Op) {
	for i := range op.Operands() {
		op.Body().AddArg(elementOf(op.Operand(i)))
	}
	payload.AddOperands(op.payloadOperands()...)
	b := ir.BuilderAfter(payload)
	Yield(b, payload.AddResult(elementOf(op.Operand(len(op.Operands())-1))))
}

// payloadOperands returns what the one op of a body takes, if the text gives only its name.
func (op StructuredOp) payloadOperands() []*ir.Value {
	args := op.Body().Args()
	last := len(args) - 1
	if op.kind().form == reduceForm {
		return slices.Concat(args[last:], args[:last])
	}
	return args[:last]
}

// payload returns the one op of a body that can be written as its name, or nil.
func (op StructuredOp) payload() *ir.Op {
	first, yield := op.Body().First(), op.Body().Last()
	if op.kind().hasImpliedBody() || first.Next() != yield || len(first.Operands()) == 0 || len(first.Regions()) > 0 ||
		!ir.UsesExactly(first.Operands(), op.payloadOperands()) || !ir.UsesExactly(yield.Operands(), first.Results()) ||
		len(first.Results()) != 1 || len(yield.DiscardableAttrs().Entries()) > 0 {
		return nil
	}
	return first
}

func (op StructuredOp) printFunctional(p *ir.Printer) {
	payload := op.payload()
	if payload != nil {
		p.Text(" { " + payload.Name())
		shown := payload.DiscardableAttrs()
		for _, entry := range declaredAttrs(payload) {
			if entry.Value != arith.AddFDef.Attrs[0].Default { // Of all defaults, MLIR leaves out only that of fastmath.
				shown = shown.With(entry.Name, entry.Value)
			}
		}
		printDictionary(p, shown)
		p.Text(" }")
	}
	op.printOperands(p)
	if attrs := op.Def().Attrs; attrs != nil {
		p.Text(" " + attrs[0].Name + " = [")
		for i, item := range op.listedDimensions() {
			if i > 0 {
				p.Text(", ")
			}
			p.Integer(item)
		}
		p.Text("] ")
	}
	printDictionary(p, op.DiscardableAttrs())
	if payload == nil && !op.kind().hasImpliedBody() {
		p.Indented(func() {
			p.Newline()
			args := op.Body().Args()
			syntax.PrintList(p, "(", len(args), func(i int) { p.Argument(args[i]) })
			p.Text(" ")
			p.Body(op.Regions()[0])
		})
	}
}

// Parse implements [ir.CustomSyntax].
func (op YieldOp) Parse(p *ir.Parser) {
	refs := p.Operands()
	if p.AttrDict(op.Op); len(refs) > 0 {
		p.Expect(":")
		p.AddOperands(op.Op, refs, p.Types())
	}
}

// Print implements [ir.CustomSyntax].
func (op YieldOp) Print(p *ir.Printer) {
	if len(op.Values()) > 0 {
		p.Text(" ")
		p.Operands(op.Values())
	}
	if p.AttrDict(op.Op); len(op.Values()) > 0 {
		p.Text(" : ")
		p.OperandTypes(op.Values())
	}
}
