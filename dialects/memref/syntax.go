package memref

import (
	"github.com/ksc/ksc/dialects/internal/syntax"
	"github.com/ksc/ksc/ir"
)

// typeAndInitialValue is the end of a memref.global: its type, then "= uninitialized",
// "= elements" or nothing.
var typeAndInitialValue = &ir.Directive{
	Name: "TypeAndInitialValue",
	Parse: func(p *ir.Parser, args ir.DirectiveArgs) {
		t := p.Type()
		memref, ok := t.(ir.MemRefType)
		if !ok || !ir.HasStaticShape(memref) {
			p.Failf(args.Op.Loc(), "type should be static shaped memref, but got '%s'", t)
		}
		args.SetAttr(0, ir.TypeAttr{Value: t})
		switch {
		case !p.Accept("="):
		case p.Accept("uninitialized"):
			args.SetAttr(1, ir.UnitAttr{})
		default:
			args.SetAttr(1, p.AttributeOfType(ir.TensorType{Shape: memref.Shape, Elem: memref.Elem}))
		}
	},
	Print: func(p *ir.Printer, args ir.DirectiveArgs) {
		p.Type(args.Attr(0).(ir.TypeAttr).Value)
		switch value := args.Attr(1); value.(type) {
		case nil:
		case ir.UnitAttr:
			p.Text(" = uninitialized")
		default:
			p.Text(" = ")
			p.AttributeWithoutType(value)
		}
	},
}

// subscripted is "%memref[%i, ...]", whose type comes later in the text.
type subscripted struct {
	memref  ir.OperandRef
	indices []ir.OperandRef
}

func parseSubscripted(p *ir.Parser) subscripted {
	s := subscripted{memref: p.Operand()}
	p.List("[", "]", func() { s.indices = append(s.indices, p.Operand()) })
	return s
}

func (s subscripted) addTo(p *ir.Parser, op *ir.Op, t ir.Type) {
	op.AddOperands(p.Resolve(s.memref, t))
	syntax.AddIndices(p, op, s.indices...)
}

// printSubscripted writes a space, a memref and its indices.
func printSubscripted(p *ir.Printer, operands []ir.Use) {
	p.Text(" ")
	p.Value(operands[0].Value())
	p.Text("[")
	p.Operands(operands[1:])
	p.Text("]")
}

// parseChoice reads a comma and one of two keywords, and reports whether it was the first.
func parseChoice(p *ir.Parser, op *ir.Op, what, yes, no string) bool {
	p.Expect(",")
	word := p.Keyword()
	if word != yes && word != no {
		p.Failf(op.Loc(), "%s has to be '%s' or '%s'", what, yes, no)
	}
	return word == yes
}

// Parse implements [ir.CustomSyntax]:
//
//	memref.prefetch %memref[%i], read, locality<3>, data {attributes} : type
func (op PrefetchOp) Parse(p *ir.Parser) {
	element := parseSubscripted(p)
	op.SetIsWrite(parseChoice(p, op.Op, "the access", "write", "read"))
	p.Expect(",")
	p.Expect("locality")
	p.Expect("<")
	op.SetLocalityHint(p.Integer(ir.I32))
	p.Expect(">")
	op.SetIsDataCache(parseChoice(p, op.Op, "the cache", "data", "instr"))
	p.AttrDict(op.Op)
	p.Expect(":")
	element.addTo(p, op.Op, p.Type())
}

// Print implements [ir.CustomSyntax].
func (op PrefetchOp) Print(p *ir.Printer) {
	printSubscripted(p, op.Operands())
	syntax.PrintPrefetchHints(p, op.IsWrite(), op.LocalityHint(), op.IsDataCache())
	p.AttrDict(op.Op, "isWrite", "localityHint", "isDataCache")
	p.Text(" : ")
	p.Type(op.Memref().Type())
}

// Parse implements [ir.CustomSyntax]:
//
//	memref.dma_start %source[%i], %target[%j], %count, %tag[%k], %stride, %countPerStride {attributes} : type, type, type
func (op DmaStartOp) Parse(p *ir.Parser) {
	source := parseSubscripted(p)
	p.Expect(",")
	target := parseSubscripted(p)
	p.Expect(",")
	count := p.Operand()
	p.Expect(",")
	tag := parseSubscripted(p)
	var stride []ir.OperandRef
	for p.Accept(",") {
		stride = append(stride, p.Operand())
	}
	p.AttrDict(op.Op)
	p.Expect(":")
	types := p.Types()
	if len(types) != 3 {
		p.Failf(op.Loc(), "expected the types of a source, a destination and a tag")
	}
	source.addTo(p, op.Op, types[0])
	target.addTo(p, op.Op, types[1])
	syntax.AddIndices(p, op.Op, count)
	tag.addTo(p, op.Op, types[2])
	syntax.AddIndices(p, op.Op, stride...)
}

// Print implements [ir.CustomSyntax].
func (op DmaStartOp) Print(p *ir.Printer) {
	source, rest := cutSubscripted(op.Operands())
	target, rest := cutSubscripted(rest)
	tag, stride := cutSubscripted(rest[1:])
	printSubscripted(p, source)
	p.Text(",")
	printSubscripted(p, target)
	p.Text(", ")
	p.Value(rest[0].Value())
	p.Text(",")
	printSubscripted(p, tag)
	if len(stride) > 0 {
		p.Text(", ")
		p.Operands(stride)
	}
	p.AttrDict(op.Op)
	p.Text(" : ")
	p.Types([]ir.Type{source[0].Value().Type(), target[0].Value().Type(), tag[0].Value().Type()})
}

// Parse implements [ir.CustomSyntax]:
//
//	memref.alloca_scope -> (types) {...} {attributes}
func (op AllocaScopeOp) Parse(p *ir.Parser) {
	if p.Accept("->") {
		for _, t := range p.ResultTypes() {
			op.AddResult(t)
		}
	}
	p.Body(op.BodyRegion())
	p.AttrDict(op.Op)
}

// Print implements [ir.CustomSyntax].
func (op AllocaScopeOp) Print(p *ir.Printer) {
	p.Text("  ")
	if len(op.Results()) > 0 {
		p.Text("-> (")
		p.ValueTypes(op.Results())
		p.Text(") ")
	}
	p.Body(op.BodyRegion())
	p.AttrDict(op.Op)
}

// Parse implements [ir.CustomSyntax]:
//
//	memref.distinct_objects %a, %b {attributes} : types
func (op DistinctObjectsOp) Parse(p *ir.Parser) {
	refs := p.Operands()
	p.AttrDict(op.Op)
	p.Expect(":")
	types := p.Types()
	p.AddOperands(op.Op, refs, types)
	for _, t := range types {
		op.AddResult(t)
	}
}

// Print implements [ir.CustomSyntax].
func (op DistinctObjectsOp) Print(p *ir.Printer) {
	p.Text(" ")
	p.Operands(op.Operands())
	p.AttrDict(op.Op)
	p.Text(" : ")
	p.OperandTypes(op.Operands())
}

// Parse implements [ir.CustomSyntax]:
//
//	memref.transpose %in (i, j) -> (j, i) {attributes} : type to type
func (op TransposeOp) Parse(p *ir.Parser) {
	in := p.Operand()
	op.SetPermutation(p.BareAffineMap())
	p.AttrDict(op.Op)
	p.Expect(":")
	op.AddOperands(p.Resolve(in, p.Type()))
	p.Expect("to")
	op.AddResult(p.Type())
}

// Print implements [ir.CustomSyntax].
func (op TransposeOp) Print(p *ir.Printer) {
	p.Text(" ")
	p.Value(op.In())
	p.Text(" ")
	p.BareAffineMap(op.Permutation())
	p.AttrDict(op.Op, "permutation")
	p.Text(" : ")
	p.Type(op.In().Type())
	p.Text(" to ")
	p.Type(op.Result().Type())
}

// AppendResultName implements [ir.ResultNamer].
func (AllocOp) AppendResultName(name []byte) []byte { return append(name, "alloc"...) }

// AppendResultName implements [ir.ResultNamer].
func (AllocaOp) AppendResultName(name []byte) []byte { return append(name, "alloca"...) }

// AppendResultName implements [ir.ResultNamer].
func (AssumeAlignmentOp) AppendResultName(name []byte) []byte { return append(name, "assume_align"...) }

// AppendResultName implements [ir.ResultNamer].
func (CastOp) AppendResultName(name []byte) []byte { return append(name, "cast"...) }

// AppendResultName implements [ir.ResultNamer].
func (DimOp) AppendResultName(name []byte) []byte { return append(name, "dim"...) }

// AppendResultName implements [ir.ResultNamer].
func (ExtractAlignedPointerAsIndexOp) AppendResultName(name []byte) []byte {
	return append(name, "intptr"...)
}

// AppendResultName implements [ir.ResultNamer].
func (MemorySpaceCastOp) AppendResultName(name []byte) []byte { return append(name, "memspacecast"...) }

// AppendResultName implements [ir.ResultNamer].
func (ReinterpretCastOp) AppendResultName(name []byte) []byte {
	return append(name, "reinterpret_cast"...)
}

// AppendResultName implements [ir.ResultNamer].
func (ReshapeOp) AppendResultName(name []byte) []byte { return append(name, "reshape"...) }

// AppendResultName implements [ir.ResultNamer].
func (ExpandShapeOp) AppendResultName(name []byte) []byte { return append(name, "expand_shape"...) }

// AppendResultName implements [ir.ResultNamer].
func (CollapseShapeOp) AppendResultName(name []byte) []byte { return append(name, "collapse_shape"...) }

// AppendResultName implements [ir.ResultNamer].
func (SubViewOp) AppendResultName(name []byte) []byte { return append(name, "subview"...) }

// AppendResultName implements [ir.ResultNamer].
func (TransposeOp) AppendResultName(name []byte) []byte { return append(name, "transpose"...) }

// AppendResultName implements [ir.ResultNamer].
func (ViewOp) AppendResultName(name []byte) []byte { return append(name, "view"...) }

// NamedGroup implements [ir.GroupNamer].
func (op ExtractStridedMetadataOp) NamedGroup(i int) (name string, first, count int) {
	switch rank := len(op.Results())/2 - 1; {
	case i < 2:
		return op.Def().Results[i].Name, i, 1
	case i < 2+rank:
		return "sizes", 2, rank
	default:
		return "strides", 2 + rank, len(op.Results()) - 2 - rank
	}
}
