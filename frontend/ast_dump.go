package frontend

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/ksc/ksc/ir"
)

// String returns the syntax tree: a line for each node, with its place in the source,
// above its indented children.
func (p *Program) String() string {
	var d dumper
	r := newReader(p.checker.options) // The checker has changed the program's own tree.
	r.readAll(p.sources)
	for _, f := range r.items {
		d.item(f)
	}
	return d.String()
}

type dumper struct {
	strings.Builder
	depth int
}

// maxIndent keeps the dump linear in size. Deeper lines start with their depth.
const maxIndent = 40

func (d *dumper) line(loc ir.Loc, text string) {
	d.WriteString(strings.Repeat("  ", min(d.depth, maxIndent)))
	if d.depth > maxIndent {
		fmt.Fprintf(d, "[%d] ", d.depth)
	}
	fmt.Fprintf(d, "%s <%d:%d>\n", text, loc.Line(), loc.Column())
}

func (d *dumper) item(f *function) {
	switch text := [...]string{"expression", "def ", "extern ", "struct ", "global", "import"}[f.kind]; {
	case f.kind == structItem:
		d.line(f.loc, text+f.name.text)
	case f.kind != definition && f.kind != extern:
		d.line(f.loc, text)
	case f.precedence != 0:
		d.line(f.loc, text+f.signature()+" precedence "+strconv.Itoa(int(f.precedence)))
	default:
		d.line(f.loc, text+f.signature())
	}
	d.depth++
	for _, param := range f.typeParams {
		d.line(f.loc, "type parameter "+param.text)
	}
	if f.kind > extern || !f.hasClassicSignature() {
		d.variables(&f.params)
	}
	d.one("result", &f.resultAnnotation)
	d.one("", &f.body)
	d.depth--
}

// one writes e, if it is present, labelled with the role that it has in its parent.
func (d *dumper) one(role string, e *expr) {
	if role != "" {
		role += ": "
	}
	switch e := (*e).(type) {
	case nil:
	case *binaryExpr:
		d.chain(role, e)
	default:
		d.line(locOf(e), role+labelOf(e))
		d.depth++
		e.parts(d)
		d.depth--
	}
}

func (d *dumper) many(role string, list *[]expr) {
	for i := range *list {
		d.one(role, &(*list)[i])
	}
}

func (d *dumper) variables(list *[]variable) {
	for _, v := range *list {
		d.line(v.loc, "bind "+v.name.text)
		d.depth++
		d.one("type", &v.annotation)
		d.one("", &v.initial)
		d.depth--
	}
}

func (d *dumper) chain(role string, last *binaryExpr) {
	var chain chainStack
	first := chain.push(last)
	for _, e := range chain {
		d.line(e.loc, role+"binary "+e.operator.String())
		d.depth, role = d.depth+1, ""
	}
	for d.one("", &first); len(chain) > 0; d.depth-- {
		d.one("", &chain.pop().rhs)
	}
}

func labelOf(e expr) string {
	switch e := e.(type) {
	case *numberExpr:
		return "number " + strconv.FormatFloat(e.value, 'g', -1, 64)
	case *stringExpr:
		return "string " + strconv.Quote(e.text)
	case *nameExpr:
		return "name " + e.name.text
	case *assignExpr:
		return strings.TrimSpace("assign " + e.operator.String())
	case *unaryExpr:
		return "unary " + e.operator.String()
	case *callExpr:
		if e.name != nil {
			return "call " + e.name.text
		}
	case *fieldExpr:
		return "field " + e.name.text
	case *jumpExpr:
		return softKeywords[e.keyword]
	}
	return strings.TrimSuffix(reflect.TypeOf(e).Elem().Name(), "Expr")
}
