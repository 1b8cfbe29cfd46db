package frontend

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/ksc/ksc/ir"
)

// String returns the syntax tree: a line for each node, with its place in the source,
// above its indented children.
func (p *Program) String() string {
	var d dumper
	for _, f := range p.items {
		switch {
		case f.kind == expression:
			d.line(0, f.loc, "expression")
		case f.kind == extern:
			d.line(0, f.loc, "extern "+f.signature())
		case f.operator != 0:
			d.line(0, f.loc, "def "+f.signature()+" precedence "+strconv.Itoa(f.precedence))
		default:
			d.line(0, f.loc, "def "+f.signature())
		}
		d.expr(1, "", f.body)
	}
	return d.String()
}

type dumper struct{ strings.Builder }

// maxIndent keeps the dump linear in size. Deeper lines start with their depth.
const maxIndent = 40

func (d *dumper) line(depth int, loc ir.Loc, text string) {
	d.WriteString(strings.Repeat("  ", min(depth, maxIndent)))
	if depth > maxIndent {
		fmt.Fprintf(d, "[%d] ", depth)
	}
	fmt.Fprintf(d, "%s <%d:%d>\n", text, loc.Line(), loc.Column())
}

// expr writes e, if it is present, labelled with the role that it has in its parent.
func (d *dumper) expr(depth int, role string, e expr) {
	switch e := e.(type) {
	case *numberExpr:
		d.line(depth, e.loc, role+"number "+strconv.FormatFloat(e.value.(ir.FloatAttr).Float(), 'g', -1, 64))
	case *variableExpr:
		d.line(depth, e.loc, role+"variable "+e.name.text)
	case *assignExpr:
		d.line(depth, e.loc, role+"assign "+e.target.name.text)
		d.expr(depth+1, "", e.value)
	case *binaryExpr:
		d.chain(depth, role, e)
	case *callExpr:
		d.line(depth, e.loc, role+"call "+e.name.text)
		for _, arg := range e.args {
			d.expr(depth+1, "", arg)
		}
	case *ifExpr:
		d.line(depth, e.loc, role+"if")
		d.expr(depth+1, "condition: ", e.condition)
		d.expr(depth+1, "then: ", e.then)
		d.expr(depth+1, "else: ", e.otherwise)
	case *forExpr:
		d.line(depth, e.loc, role+"for "+e.counter.name.text)
		d.expr(depth+1, "start: ", e.counter.initial)
		d.expr(depth+1, "condition: ", e.condition)
		d.expr(depth+1, "step: ", e.step)
		d.expr(depth+1, "body: ", e.body)
	case *varExpr:
		d.line(depth, e.loc, role+"var")
		for _, b := range e.bindings {
			d.line(depth+1, b.loc, "bind "+b.name.text)
			d.expr(depth+2, "", b.initial)
		}
		d.expr(depth+1, "body: ", e.body)
	}
}

func (d *dumper) chain(depth int, role string, last *binaryExpr) {
	for e := last; e != nil; e, _ = e.lhs.(*binaryExpr) {
		d.line(depth, e.loc, role+"binary "+string(rune(e.operator)))
		depth, role = depth+1, ""
	}
	e := last.innermost()
	for d.expr(depth, "", e.lhs); e != nil; e, depth = e.outer, depth-1 {
		d.expr(depth, "", e.rhs)
	}
}
