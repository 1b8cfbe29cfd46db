package query

import (
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strconv"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/ub"
	"github.com/ksc/ksc/ir"
)

// translator turns expressions into ops that compute them for one row.
type translator struct {
	b       *ir.Builder
	columns []string
	cells   []*ir.Value // The row's, by column.

	source *ir.Source
	files  *token.FileSet
	err    error
}

func (t *translator) translate(name, text string, want ir.Type) *ir.Value {
	t.source, t.files = ir.NewSource(name, text), token.NewFileSet()
	e, err := parser.ParseExprFrom(t.files, name, text, 0)
	if err != nil {
		return t.fail(err, want)
	}
	return t.typed(e, want)
}

// fail notes an error, and returns a value to go on with.
func (t *translator) fail(err error, want ir.Type) *ir.Value {
	t.err = errors.Join(t.err, err)
	return ub.Poison(t.b, want)
}

func (t *translator) place(at token.Pos) ir.Loc {
	position := t.files.Position(at)
	return t.source.At(position.Line, position.Column)
}

var (
	arithmetic = map[token.Token]func(b *ir.Builder, x, y *ir.Value) *ir.Value{
		token.ADD: arith.AddF, token.SUB: arith.SubF, token.MUL: arith.MulF, token.QUO: arith.DivF,
	}
	logic       = map[token.Token]func(b *ir.Builder, x, y *ir.Value) *ir.Value{token.LAND: arith.AndI, token.LOR: arith.OrI}
	comparisons = map[token.Token]arith.FloatPredicate{
		token.EQL: arith.FloatOEQ, token.NEQ: arith.FloatUNE, token.LSS: arith.FloatOLT,
		token.LEQ: arith.FloatOLE, token.GTR: arith.FloatOGT, token.GEQ: arith.FloatOGE,
	}
)

// typed returns a number if want is f64, and a condition if it is i1.
func (t *translator) typed(e ast.Expr, want ir.Type) *ir.Value {
	isNumber := want == ir.F64
	switch e := ast.Unparen(e).(type) {
	case *ast.BasicLit:
		if x, err := strconv.ParseFloat(e.Value, 64); err == nil && isNumber {
			return arith.FloatConstant(t.b, ir.F64, x)
		}
	case *ast.Ident:
		column := slices.Index(t.columns, e.Name)
		if column < 0 {
			return t.fail(t.place(e.Pos()).Errorf("there is no column '%s'%s", e.Name, ir.Suggest(e.Name, t.columns)), want)
		}
		if isNumber {
			return t.cells[column]
		}
	case *ast.UnaryExpr:
		if e.Op == token.SUB && isNumber {
			return arith.NegF(t.b, t.typed(e.X, ir.F64))
		}
	case *ast.BinaryExpr:
		if compute, ok := arithmetic[e.Op]; ok && isNumber {
			return compute(t.b, t.typed(e.X, ir.F64), t.typed(e.Y, ir.F64))
		}
		if combine, ok := logic[e.Op]; ok && !isNumber {
			return combine(t.b, t.typed(e.X, ir.I1), t.typed(e.Y, ir.I1))
		}
		if predicate, ok := comparisons[e.Op]; ok && !isNumber {
			return arith.CmpF(t.b, predicate, t.typed(e.X, ir.F64), t.typed(e.Y, ir.F64))
		}
	}
	if isNumber {
		return t.fail(t.place(e.Pos()).Errorf("expected a number"), want)
	}
	return t.fail(t.place(e.Pos()).Errorf("expected a condition"), want)
}
