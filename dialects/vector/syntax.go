package vector

import (
	"slices"

	"github.com/ksc/ksc/dialects/internal/syntax"
	"github.com/ksc/ksc/ir"
)

// maxElements bounds the results of a to_elements, of which a few characters can ask for any number.
const maxElements = 1 << 20

// parseTypes reads any attributes, a colon and so many types.
func parseTypes(p *ir.Parser, op *ir.Op, count int) []ir.Type {
	p.AttrDict(op)
	loc := p.Loc()
	p.Expect(":")
	types := p.Types()
	if len(types) != count {
		p.Failf(loc, "'%s' op takes %d types here, not %d", op.Name(), count, len(types))
	}
	return types
}

func printTypes(p *ir.Printer, uses []ir.Use) {
	p.Text(" : ")
	p.OperandTypes(uses)
}

// needVector ends the parse unless t is a vector.
func needVector(p *ir.Parser, op *ir.Op, t ir.Type) ir.VectorType {
	vector, ok := t.(ir.VectorType)
	if !ok {
		p.Failf(op.Loc(), "'%s' op needs a vector type in place of '%s'", op.Name(), t)
	}
	return vector
}

// Parse implements [ir.CustomSyntax]:
//
//	vector.to_elements %source {attributes} : type
func (op ToElementsOp) Parse(p *ir.Parser) {
	source := p.Operand()
	t := needVector(p, op.Op, parseTypes(p, op.Op, 1)[0])
	if count := laneCount(t); count < 0 || count > maxElements {
		p.Failf(op.Loc(), "'%s' op cannot have over %d results", op.Name(), maxElements)
	}
	op.AddOperands(p.Resolve(source, t))
	op.addResults()
}

// Print implements [ir.CustomSyntax].
func (op ToElementsOp) Print(p *ir.Printer) {
	syntax.PrintOperands(p, " ", op.Operands(), "")
	p.AttrDict(op.Op)
	printTypes(p, op.Operands())
}

// Parse implements [ir.CustomSyntax]:
//
//	vector.shuffle %v1, %v2 [0, 3] {attributes} : type, type
func (op ShuffleOp) Parse(p *ir.Parser) {
	refs := p.Operands()
	var mask []int64
	p.List("[", "]", func() { mask = append(mask, p.Integer(ir.I64)) })
	op.SetMask(mask)
	types := parseTypes(p, op.Op, 2)
	p.AddOperands(op.Op, refs, types)
	op.AddResult(shuffledType(needVector(p, op.Op, types[0]), max(len(mask), 1)))
}

// Print implements [ir.CustomSyntax].
func (op ShuffleOp) Print(p *ir.Printer) {
	syntax.PrintOperands(p, " ", op.Operands(), " [")
	for i, index := range op.Mask() {
		if i > 0 {
			p.Text(", ")
		}
		p.Integer(index)
	}
	p.Text("]")
	p.AttrDict(op.Op, "mask")
	printTypes(p, op.Operands())
}

// Parse implements [ir.CustomSyntax]:
//
//	vector.outerproduct %lhs, %rhs, %acc {attributes} : type, type
func (op OuterProductOp) Parse(p *ir.Parser) {
	refs := p.Operands()
	types := parseTypes(p, op.Op, 2)
	if len(refs) != 2 && len(refs) != 3 {
		p.Failf(op.Loc(), "'%s' op takes two or three operands", op.Name())
	}
	result := outerProductType(needVector(p, op.Op, types[0]), types[1])
	p.AddOperands(op.Op, refs, []ir.Type{types[0], types[1], result}[:len(refs)])
	op.AddResult(result)
}

// Print implements [ir.CustomSyntax]. Like MLIR, it shows attributes only if there is an accumulator.
func (op OuterProductOp) Print(p *ir.Printer) {
	syntax.PrintOperands(p, " ", op.Operands(), "")
	if op.Acc() != nil {
		printAttrs(p, op.DiscardableAttrs().With("kind", op.Attr("kind")))
	}
	printTypes(p, op.Operands()[:2])
}

func printAttrs(p *ir.Printer, attrs ir.DictAttr) {
	p.Text(" ")
	p.Attribute(attrs)
}

// Parse implements [ir.CustomSyntax]:
//
//	vector.contract {indexing_maps = [...], iterator_types = ["parallel"]} %lhs, %rhs, %acc {attributes} : type, type into type
func (op ContractOp) Parse(p *ir.Parser) {
	loc := p.Loc()
	traits, _ := p.Attribute().(ir.DictAttr)
	names, ok := traits.Get("iterator_types").(ir.ArrayAttr)
	if !ok {
		p.Failf(loc, "expected a dictionary with an array named iterator_types")
	}
	for _, entry := range traits.Entries() {
		op.SetAttr(entry.Name, entry.Value)
	}
	op.SetIteratorTypes(arrayAttrOf(names.Items(), func(a ir.Attribute) ir.Attribute {
		name, _ := a.(ir.StringAttr)
		i := slices.Index(iterators.Cases, string(name))
		if i < 0 {
			p.Failf(loc, `an iterator is "parallel" or "reduction"`)
		}
		return iterators.Attr(uint32(i))
	}))
	refs := p.Operands()
	p.AttrDict(op.Op)
	p.Expect(":")
	types := slices.Clone(p.Types())
	p.Expect("into")
	op.AddResult(p.Type())
	if len(refs) != 3 || len(types) < 2 { // MLIR passes over any further types.
		p.Failf(op.Loc(), "'%s' op takes three operands, and the types of the first two", op.Name())
	}
	p.AddOperands(op.Op, refs, append(types[:2], op.Result().Type()))
}

// Print implements [ir.CustomSyntax].
func (op ContractOp) Print(p *ir.Printer) {
	names := arrayAttrOf(op.Contraction().Iterators, func(i Iterator) ir.Attribute { return ir.StringAttr(iterators.Cases[i]) })
	printAttrs(p, ir.DictAttrOf(
		ir.NamedAttr{Name: "indexing_maps", Value: op.IndexingMaps()},
		ir.NamedAttr{Name: "iterator_types", Value: names},
		ir.NamedAttr{Name: "kind", Value: op.Attr("kind")}))
	syntax.PrintOperands(p, " ", op.Operands(), "")
	p.AttrDict(op.Op, "indexing_maps", "iterator_types", "kind")
	printTypes(p, op.Operands()[:2])
	p.Text(" into ")
	p.Type(op.Result().Type())
}

// parseOptionalOperand reads any comma and value.
func parseOptionalOperand(p *ir.Parser) []ir.OperandRef {
	if p.Accept(",") {
		return []ir.OperandRef{p.Operand()}
	}
	return nil
}

func printOptionalOperand(p *ir.Printer, v *ir.Value) {
	if v != nil {
		p.Text(", ")
		p.Value(v)
	}
}

// finishTransfer gives a transfer the attributes that its text leaves out, and any mask, whose type they decide.
func finishTransfer(p *ir.Parser, op *ir.Op, base ir.Type, t ir.VectorType, mask []ir.OperandRef) {
	if !array.Accepts(base) {
		p.Failf(op.Loc(), "'%s' op needs %s in place of '%s'", op.Name(), array.Summary, base)
	}
	if op.Attr("permutation_map") == nil {
		dims, ok := defaultDims(base, t)
		if !ok {
			p.Failf(op.Loc(), "'%s' op needs a permutation_map to fit '%s' to '%s'", op.Name(), t, base)
		}
		op.SetAttr("permutation_map", mapOf(len(sizesOf(base)), dims))
	}
	m, _ := op.Attr("permutation_map").(ir.AffineMap)
	if op.Attr("in_bounds") == nil {
		op.SetAttr("in_bounds", booleansAttr(make([]bool, m.Results.Len())))
	}
	if mask == nil {
		return
	}
	if ir.IsA[ir.VectorType](ir.ElementOf(base)) || m.Results.Len() != t.Shape.Len() {
		p.Failf(op.Loc(), "'%s' op with a mask needs scalar elements, and a result of its permutation_map for each dimension of its vector", op.Name())
	}
	op.AddOperands(p.Resolve(mask[0], Transfer{Dims: dimsOf(m)}.MaskType(t)))
}

// printTransfer prints from the base to the colon.
func printTransfer(p *ir.Printer, op *ir.Op, indices []ir.Use, padding *ir.Value) {
	t := op.Typed().(AnyTransfer).Transfer()
	p.Value(t.Base)
	syntax.PrintOperands(p, "[", indices, "]")
	printOptionalOperand(p, padding)
	printOptionalOperand(p, t.Mask)
	var elided []string
	if t.IsMinorIdentity() {
		elided = append(elided, "permutation_map")
	}
	if !slices.Contains(t.InBounds, true) {
		elided = append(elided, "in_bounds")
	}
	p.AttrDict(op, elided...)
}

// Parse implements [ir.CustomSyntax]:
//
//	vector.transfer_read %base[%i, %j], %padding, %mask {attributes} : type, vector-type
func (op TransferReadOp) Parse(p *ir.Parser) {
	base, indices := p.Operand(), syntax.ParseOperands(p, "[", "]")
	p.Expect(",")
	padding, mask := p.Operand(), parseOptionalOperand(p)
	types := parseTypes(p, op.Op, 2)
	op.AddOperands(p.Resolve(base, types[0]))
	syntax.AddIndices(p, op.Op, indices...)
	op.AddOperands(p.Resolve(padding, ir.ElementOf(types[0])))
	finishTransfer(p, op.Op, types[0], needVector(p, op.Op, types[1]), mask)
	op.SetOperandGroups(1, int32(len(indices)), 1, int32(len(mask)))
	op.AddResult(types[1])
}

// Print implements [ir.CustomSyntax].
func (op TransferReadOp) Print(p *ir.Printer) {
	p.Text(" ")
	printTransfer(p, op.Op, op.Indices(), op.Padding())
	printTypes(p, op.Operands()[:1])
	p.Text(", ")
	p.Type(op.Result().Type())
}

// Parse implements [ir.CustomSyntax]:
//
//	vector.transfer_write %value, %base[%i, %j], %mask {attributes} : vector-type, type
func (op TransferWriteOp) Parse(p *ir.Parser) {
	value := p.Operand()
	p.Expect(",")
	base, indices, mask := p.Operand(), syntax.ParseOperands(p, "[", "]"), parseOptionalOperand(p)
	types := parseTypes(p, op.Op, 2)
	p.AddOperands(op.Op, []ir.OperandRef{value, base}, types)
	syntax.AddIndices(p, op.Op, indices...)
	finishTransfer(p, op.Op, types[1], needVector(p, op.Op, types[0]), mask)
	op.SetOperandGroups(1, 1, int32(len(indices)), int32(len(mask)))
	if t := writtenType(types[1]); t != nil {
		op.AddResult(t)
	}
}

// Print implements [ir.CustomSyntax].
func (op TransferWriteOp) Print(p *ir.Printer) {
	syntax.PrintOperands(p, " ", op.Operands()[:1], ", ")
	printTransfer(p, op.Op, op.Indices(), nil)
	printTypes(p, op.Operands()[:2])
}

// Parse implements [ir.CustomSyntax]:
//
//	vector.mask %mask, %passthru { op } {attributes} : mask-type -> result-types
func (op MaskOp) Parse(p *ir.Parser) {
	mask, passthru := p.Operand(), parseOptionalOperand(p)
	p.Region(op.MaskRegion())
	op.addYield()
	p.AttrDict(op.Op)
	p.Expect(":")
	op.AddOperands(p.Resolve(mask, p.Type()))
	syntax.ParseResults(p, op.Op)
	if passthru != nil {
		if op.Result() == nil {
			p.Failf(op.Loc(), "'%s' op cannot have a passthru without a result", op.Name())
		}
		op.AddOperands(p.Resolve(passthru[0], op.Result().Type()))
	}
}

// addYield supplies the terminator that the text may leave out, which passes on the results of the one op.
func (op MaskOp) addYield() {
	region := op.MaskRegion()
	if region.Entry() == nil {
		region.AddBlock()
	}
	last := region.Entry().Last()
	if _, ok := ir.Is[YieldOp](last); ok {
		return
	}
	b := ir.NewBuilder(region.Entry())
	b.Loc = op.Loc()
	if yield := Yield(b); last != nil {
		yield.AddOperands(last.Results()...)
	}
}

// Print implements [ir.CustomSyntax].
func (op MaskOp) Print(p *ir.Printer) {
	syntax.PrintOperands(p, " ", op.Operands(), " { ")
	p.OpWithoutResults(op.MaskRegion().Entry().First())
	p.Text(" }")
	p.AttrDict(op.Op)
	printTypes(p, op.Operands()[:1])
	syntax.PrintBareResults(p, op.Op) // MLIR leaves out the parentheses round several, and cannot read that.
}

// AppendResultName implements [ir.ResultNamer].
func (VScaleOp) AppendResultName(name []byte) []byte { return append(name, "vscale"...) }
