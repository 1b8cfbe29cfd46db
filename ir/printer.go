package ir

import (
	"bufio"
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"
)

// PrintOptions choose among the forms of MLIR's text.
type PrintOptions struct {
	// Generic prints every op in the one form that needs no knowledge of its dialect.
	Generic bool
	// Locations prints loc(...) after each op.
	Locations bool
	// LocalScope prints everything in place, with no aliases.
	LocalScope bool
}

// Printer writes MLIR's text. Dialects use its methods for custom syntax. Except
// where they say so, methods put no space around what they print.
type Printer struct {
	options PrintOptions
	text    []byte
	err     error

	names          namer
	indent         int
	defaultDialect string

	floats  floatFormatter
	entries []NamedAttr
	preds   []int32
	// independent is the ops of the outermost module, if other printers are to print them.
	independent []*Op
	// borrow, if set, gives one of those its body for as long as it is in use.
	borrow func(op *Op, arena *Arena, use func()) error
	// owners, unless it is nil, has the op that was in hand at the start of each line.
	owners []*Op
	inHand *Op
	aliasState
}

// maxIndent is the deepest level that is indented further. Else the text of a long chain
// of else-ifs would be quadratic in its length.
const maxIndent = 64

// flushSize is how much text gathers in one piece.
const flushSize = 32 << 10

// Print writes an op and a newline. The op must be valid unless the form is generic.
// Nothing is read outside the nearest isolated op, which may be op itself.
func Print(w io.Writer, op *Op, options PrintOptions) error {
	return (&Printer{options: options}).file(w, op)
}

func (p *Printer) file(w io.Writer, op *Op) (err error) {
	defer Recover(&err, "print")
	p.root(op)
	p.Text("\n")
	if p.err != nil {
		return p.err
	}
	// A large module is in a piece for each function, and that would be too many calls of the system.
	buffered := bufio.NewWriterSize(w, min(2*flushSize, len(p.text)+len(p.earlier)*flushSize))
	p.finish(p.muted == 0, func(text []byte) { _, _ = buffered.Write(text) }) // Flush repeats any error.
	return cmp.Or(p.err, buffered.Flush())
}

// String returns the op's text with no last newline: in custom form if the op is valid, else generic.
func (op *Op) String() string {
	p := Printer{options: PrintOptions{Generic: Verify(op) != nil}}
	p.root(op)
	p.Text("\n")
	return strings.TrimRight(p.finishString(p.muted == 0), "\n")
}

func (p *Printer) root(op *Op) {
	p.defaultDialect = Builtin.Name
	if p.options.LocalScope || op.block != nil && op.block.region != nil && op.block.region.op != nil {
		p.muted++ // Only a whole file can define aliases.
	}
	if p.independent = p.independentOps(op); p.independent == nil {
		p.names.nameAround(op, p.options.Generic)
	}
	p.op(op)
}

// Text prints text as it is.
func (p *Printer) Text(text string) { p.text = append(p.text, text...) }

// Integer prints a number, with no type.
func (p *Printer) Integer(n int64) { p.text = strconv.AppendInt(p.text, n, 10) }

// list prints brackets around items with commas between them.
func (p *Printer) list(opening string, count int, item func(i int), closing string) {
	p.Text(opening)
	for i := range count {
		p.comma(i)
		item(i)
	}
	p.Text(closing)
}

// comma prints what goes in front of item i of a list.
func (p *Printer) comma(i int) {
	if i > 0 {
		p.text = append(p.text, ',', ' ')
	}
}

// Newline starts a line, indented as far as the op being printed.
func (p *Printer) Newline() { p.newline() }

// Indented calls lines with the indentation one level deeper.
func (p *Printer) Indented(lines func()) {
	p.indent++
	lines()
	p.indent--
}

func (p *Printer) newline() {
	const spaces = "                                                                "
	if len(p.text) >= flushSize {
		p.setAside()
	}
	if p.text = append(p.text, '\n'); p.owners != nil {
		p.owners = append(p.owners, p.inHand)
	}
	for n := 2 * min(p.indent, maxIndent); n > 0; n -= len(spaces) {
		p.Text(spaces[:min(n, len(spaces))])
	}
}

func (p *Printer) op(op *Op) {
	if p.options.Locations {
		p.locatedOp(op)
	} else {
		p.bareOp(op)
	}
}

func (p *Printer) bareOp(op *Op) {
	if results := op.Results(); len(results) > 0 {
		for i := 0; i < len(results); {
			_, count := p.groupOf(results[i])
			if p.text = p.names.appendValue(p.text, results[i]); count > 1 {
				p.Text(":")
				p.Integer(int64(count))
			}
			if i += count; i < len(results) {
				p.Text(", ")
			}
		}
		p.Text(" = ")
	}
	p.OpWithoutResults(op)
}

// OpWithoutResults prints an op from its name on, with no location.
func (p *Printer) OpWithoutResults(op *Op) {
	if p.options.Generic {
		p.genericOp(op)
	} else {
		p.customOp(op)
	}
}

func (p *Printer) customOp(op *Op) {
	def, outer := op.def, p.defaultDialect
	syntax := def.syntax()
	p.defaultDialect = def.DefaultDialect
	name := def.fullName
	if def.dialect.Name == outer && !strings.Contains(def.Name, ".") {
		name = def.Name
	}
	switch {
	case syntax.isCustom:
		p.Text(name)
		op.Typed().(CustomSyntax).Print(p)
	case syntax.elements != nil:
		p.Text(name)
		p.elements(op, syntax, syntax.elements)
	default:
		if p.err == nil {
			p.err = syntax.err
		}
		p.genericOp(op)
	}
	p.defaultDialect = outer
}

// Value prints a value's name.
func (p *Printer) Value(v *Value) {
	p.text = p.names.appendValue(p.text, v)
	if v == nil || v.op == nil {
		return
	}
	if first, count := p.groupOf(v); count > 1 {
		p.Text("#")
		p.Integer(int64(int(v.index) - first))
	}
}

// groupOf returns which results share their name with v.
func (p *Printer) groupOf(v *Value) (first, count int) {
	if p.names.byID {
		return int(v.index), 1
	}
	if count = len(v.op.Results()); count > 1 && !p.options.Generic && v.op.namesGroups() {
		_, first, count = v.op.namedGroup(int(v.index))
	}
	return first, count
}

// Argument prints "%name: type" for an argument of a block, and its location if those are asked for.
func (p *Printer) Argument(v *Value) {
	p.Value(v)
	p.Text(": ")
	p.Type(v.typ)
	p.argumentLocation(v)
}

// Operands prints the names of values, with commas between them.
func (p *Printer) Operands(uses []Use) {
	for i := range uses {
		p.comma(i)
		p.Value(uses[i].value)
	}
}

// Successor prints "^block" or "^block(values : types)".
func (p *Printer) Successor(e *Edge) {
	p.blockName(e.target)
	if args := e.Args(); len(args) > 0 {
		p.Text("(")
		p.Operands(args)
		p.Text(" : ")
		p.OperandTypes(args)
		p.Text(")")
	}
}

func (p *Printer) blockName(b *Block) { p.blockNumber(p.names.blockNumber(b)) }

func (p *Printer) blockNumber(number int32) {
	if number < 0 {
		p.Text("^INVALIDBLOCK")
		return
	}
	p.Text("^bb")
	p.Integer(int64(number))
}

// Region prints braces and the blocks between them. It leaves out an op that
// [OpDef.Terminator] names if there is nothing more to it than its name.
func (p *Printer) Region(r *Region) {
	p.region(r, r.first != nil && len(r.first.args) > 0, r.op.def.terminator)
}

// Body is [Printer.Region] for an op that has shown the entry block's arguments itself.
func (p *Printer) Body(r *Region) { p.region(r, false, r.op.def.terminator) }

// WholeBody is [Printer.Body] that never leaves out a terminator.
func (p *Printer) WholeBody(r *Region) { p.region(r, false, nil) }

func (p *Printer) region(r *Region, labelEntry bool, implicit *OpDef) {
	p.Text("{")
	if p.independent != nil {
		p.independentLines()
	}
	for b := r.first; b != nil && p.independent == nil; b = b.next {
		if labelEntry || b != r.first {
			p.newline()
			p.blockHeader(b)
		}
		p.indent++
		for op := b.first; op != nil; op = op.next {
			if op.def != implicit || len(op.operands) > 0 || len(op.DiscardableAttrs().Entries()) > 0 {
				p.inHand = op
				p.newline()
				p.op(op)
			}
		}
		p.indent, p.inHand = p.indent-1, r.op
	}
	p.newline()
	p.Text("}")
}

func (p *Printer) blockHeader(b *Block) {
	p.blockName(b)
	if len(b.args) > 0 {
		p.list("(", len(b.args), func(i int) { p.Argument(b.args[i]) }, ")")
	}
	p.Text(":")

	p.preds = p.preds[:0]
	for e := b.preds; e != nil; e = e.next {
		p.preds = append(p.preds, p.names.blockNumber(e.op.block))
	}
	slices.Sort(p.preds)
	switch {
	case len(p.preds) > 1:
		p.Text("  // ")
		p.Integer(int64(len(p.preds)))
		p.list(" preds: ", len(p.preds), func(i int) { p.blockNumber(p.preds[i]) }, "")
	case len(p.preds) == 1:
		p.Text("  // pred: ")
		p.blockNumber(p.preds[0])
	case !b.IsEntry():
		p.Text("  // no predecessors")
	}
}
