package affine

import (
	"github.com/ksc/ksc/dialects/internal/syntax"
	"github.com/ksc/ksc/ir"
)

func parseAttr[T ir.Attribute](p *ir.Parser, what string) T {
	loc := p.Loc()
	a, ok := p.Attribute().(T)
	if !ok {
		p.Failf(loc, "expected %s", what)
	}
	return a
}

// parseInputs reads "(dimensions)[symbols]" as operands of op.
func parseInputs(p *ir.Parser, op *ir.Op, m ir.AffineMap) {
	dims := syntax.ParseOperands(p, "(", ")")
	syntax.AddIndices(p, op, dims...)
	var symbols []ir.OperandRef
	if p.At("[") {
		symbols = syntax.ParseOperands(p, "[", "]")
	}
	syntax.AddIndices(p, op, symbols...)
	// MLIR lets the operands of these two stand on either side.
	isLoose := op.Def() == MinDef || op.Def() == MaxDef
	if !isLoose && (len(dims) != m.Dims || len(symbols) != m.Symbols) {
		p.Failf(op.Loc(), "'%s' op needs %d dimension and %d symbol operands, but has %d and %d", op.Name(), m.Dims, m.Symbols, len(dims), len(symbols))
	}
}

func printInputs(p *ir.Printer, a Application) {
	if syntax.PrintOperands(p, "(", a.Operands[:a.Map.Dims], ")"); a.Map.Symbols > 0 {
		syntax.PrintOperands(p, "[", a.Operands[a.Map.Dims:], "]")
	}
}

// parseMapOp reads "map(dimensions)[symbols] {attributes}".
func parseMapOp(p *ir.Parser, op *ir.Op) {
	m := parseAttr[ir.AffineMap](p, "an affine map")
	op.SetAttr("map", m)
	parseInputs(p, op, m)
	p.AttrDict(op)
	op.AddResult(ir.Index)
}

func printMapOp(p *ir.Printer, op *ir.Op) {
	a := onlyMap[0].in(op)
	p.Text(" ")
	p.Attribute(a.Map)
	printInputs(p, a)
	p.AttrDict(op, "map")
}

func parseDisjoint(p *ir.Parser, args ir.DirectiveArgs) {
	args.SetAttr(0, ir.UnitAttrIf(p.Accept("disjoint")))
}

func printDisjoint(p *ir.Printer, args ir.DirectiveArgs) {
	if args.Attr(0) != ir.BoolAttrOf(false) {
		p.Text("disjoint ")
	}
}

// access is "%memref[subscripts]", whose type comes later in the text.
type access struct {
	memref  ir.OperandRef
	indices []ir.OperandRef
}

func parseAccess(p *ir.Parser, op *ir.Op, attr string) access {
	memref := p.Operand()
	m, indices := p.AffineMapOfValues("[", "]")
	op.SetAttr(attr, m)
	return access{memref, indices}
}

func (a access) addTo(p *ir.Parser, op *ir.Op, t ir.Type) {
	op.AddOperands(p.Resolve(a.memref, t))
	syntax.AddIndices(p, op, a.indices...)
}

func printAccess(p *ir.Printer, op *ir.Op, s site) {
	a := s.in(op)
	p.Text(" ")
	p.Value(op.Operand(s.first - 1))
	p.Text("[")
	p.AffineMapOfValues(a.Map, a.Operands)
	p.Text("]")
}

func parseMemRefType(p *ir.Parser) ir.MemRefType {
	loc := p.Loc()
	t, ok := p.Type().(ir.MemRefType)
	if !ok {
		p.Failf(loc, "expected a ranked memref type")
	}
	return t
}

// parseAccessTypes reads "{attributes} : memref", and then ", vector" if the op has one.
func parseAccessTypes(p *ir.Parser, op *ir.Op) (memref, value ir.Type) {
	p.AttrDict(op)
	p.Expect(":")
	t := parseMemRefType(p)
	if op.Def() == VectorLoadDef || op.Def() == VectorStoreDef {
		p.Expect(",")
		return t, p.Type()
	}
	return t, t.Element()
}

func printAccessTypes(p *ir.Printer, op *ir.Op, memref, value *ir.Value) {
	p.AttrDict(op, "map")
	p.Text(" : ")
	if p.Type(memref.Type()); op.Def() == VectorLoadDef || op.Def() == VectorStoreDef {
		p.Text(", ")
		p.Type(value.Type())
	}
}

// parseLoad reads "%memref[subscripts] {attributes} : types".
func parseLoad(p *ir.Parser, op *ir.Op) {
	from := parseAccess(p, op, "map")
	memref, value := parseAccessTypes(p, op)
	from.addTo(p, op, memref)
	op.AddResult(value)
}

func printLoad(p *ir.Printer, op *ir.Op) {
	printAccess(p, op, loadSites[0])
	printAccessTypes(p, op, op.Operand(0), op.Result())
}

// parseStore reads "%value, %memref[subscripts] {attributes} : types".
func parseStore(p *ir.Parser, op *ir.Op) {
	stored := p.Operand()
	p.Expect(",")
	to := parseAccess(p, op, "map")
	memref, value := parseAccessTypes(p, op)
	op.AddOperands(p.Resolve(stored, value))
	to.addTo(p, op, memref)
}

func printStore(p *ir.Printer, op *ir.Op) {
	p.Text(" ")
	p.Value(op.Operand(0))
	p.Text(",")
	printAccess(p, op, storeSites[0])
	printAccessTypes(p, op, op.Operand(1), op.Operand(0))
}

// Parse implements [ir.CustomSyntax]:
//
//	affine.prefetch %memref[subscripts], read, locality<3>, data {attributes} : type
func (op PrefetchOp) Parse(p *ir.Parser) {
	isFirstOf := func(what, first, second string) bool {
		p.Expect(",")
		word := p.Keyword()
		if word != first && word != second {
			p.Failf(op.Loc(), "'%s' op %s has to be '%s' or '%s'", op.Name(), what, first, second)
		}
		return word == first
	}
	element := parseAccess(p, op.Op, "map")
	op.SetIsWrite(!isFirstOf("rw specifier", "read", "write"))
	for _, text := range [...]string{",", "locality", "<"} {
		p.Expect(text)
	}
	op.SetLocalityHint(p.Integer(ir.I32))
	p.Expect(">")
	op.SetIsDataCache(isFirstOf("cache type", "data", "instr"))
	memref, _ := parseAccessTypes(p, op.Op)
	element.addTo(p, op.Op, memref)
}

// Print implements [ir.CustomSyntax].
func (op PrefetchOp) Print(p *ir.Printer) {
	printAccess(p, op.Op, loadSites[0])
	syntax.PrintPrefetchHints(p, op.IsWrite(), op.LocalityHint(), op.IsDataCache())
	p.AttrDict(op.Op, "map", "isWrite", "localityHint", "isDataCache")
	p.Text(" : ")
	p.Type(op.Memref().Type())
}

// Parse implements [ir.CustomSyntax]:
//
//	affine.dma_start %source[...], %target[...], %tag[...], %count, %stride, %perStride : type, type, type
func (op DmaStartOp) Parse(p *ir.Parser) { parseTransfer(p, op.Op, dmaMaps[:]...) }

// Parse implements [ir.CustomSyntax]:
//
//	affine.dma_wait %tag[...], %count : type
func (op DmaWaitOp) Parse(p *ir.Parser) { parseTransfer(p, op.Op, "tag_map") }

func parseTransfer(p *ir.Parser, op *ir.Op, maps ...string) {
	var elements []access
	for _, name := range maps {
		elements = append(elements, parseAccess(p, op, name))
		p.Expect(",")
	}
	sizes := p.Operands()
	p.Expect(":")
	for i, element := range elements {
		if i > 0 {
			p.Expect(",")
		}
		element.addTo(p, op, parseMemRefType(p))
	}
	syntax.AddIndices(p, op, sizes...)
}

func printTransfer(p *ir.Printer, op *ir.Op, sites []site) {
	var types []ir.Type
	end := 0
	for _, s := range sites {
		printAccess(p, op, s)
		p.Text(",")
		types, end = append(types, op.Operand(s.first-1).Type()), s.first+mapOf(op, s.attr).Inputs()
	}
	syntax.PrintOperands(p, " ", op.Operands()[end:], " : ")
	p.Types(types)
}

// Print implements [ir.CustomSyntax].
func (op DmaStartOp) Print(p *ir.Printer) { printTransfer(p, op.Op, op.sites()) }

// Print implements [ir.CustomSyntax].
func (op DmaWaitOp) Print(p *ir.Printer) { printTransfer(p, op.Op, op.sites()) }

// Parse implements [ir.CustomSyntax].
func (op ApplyOp) Parse(p *ir.Parser) { parseMapOp(p, op.Op) }

// Print implements [ir.CustomSyntax].
func (op ApplyOp) Print(p *ir.Printer) { printMapOp(p, op.Op) }

// Parse implements [ir.CustomSyntax].
func (op MinOp) Parse(p *ir.Parser) { parseMapOp(p, op.Op) }

// Print implements [ir.CustomSyntax].
func (op MinOp) Print(p *ir.Printer) { printMapOp(p, op.Op) }

// Parse implements [ir.CustomSyntax].
func (op MaxOp) Parse(p *ir.Parser) { parseMapOp(p, op.Op) }

// Print implements [ir.CustomSyntax].
func (op MaxOp) Print(p *ir.Printer) { printMapOp(p, op.Op) }

// Parse implements [ir.CustomSyntax].
func (op LoadOp) Parse(p *ir.Parser) { parseLoad(p, op.Op) }

// Print implements [ir.CustomSyntax].
func (op LoadOp) Print(p *ir.Printer) { printLoad(p, op.Op) }

// Parse implements [ir.CustomSyntax].
func (op VectorLoadOp) Parse(p *ir.Parser) { parseLoad(p, op.Op) }

// Print implements [ir.CustomSyntax].
func (op VectorLoadOp) Print(p *ir.Printer) { printLoad(p, op.Op) }

// Parse implements [ir.CustomSyntax].
func (op StoreOp) Parse(p *ir.Parser) { parseStore(p, op.Op) }

// Print implements [ir.CustomSyntax].
func (op StoreOp) Print(p *ir.Printer) { printStore(p, op.Op) }

// Parse implements [ir.CustomSyntax].
func (op VectorStoreOp) Parse(p *ir.Parser) { parseStore(p, op.Op) }

// Print implements [ir.CustomSyntax].
func (op VectorStoreOp) Print(p *ir.Printer) { printStore(p, op.Op) }
