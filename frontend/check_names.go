package frontend

import (
	"math"
	"slices"

	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// variableCalled returns the local or the global that a name stands for, or nil.
func (c *checker) variableCalled(loc ir.Loc, n *name) *variable {
	if n.variable != nil {
		return n.variable
	} else if n.isLibrary {
		c.libraryName(loc, n.text)
	}
	if n.global != nil {
		return &n.global.variable
	}
	return nil
}

// outerName checks a name that is not one of the function's own variables.
func (c *checker) outerName(e *nameExpr, w want) expr {
	if v := c.variableCalled(e.loc, e.name); v != nil {
		e.variable, e.typ, c.current.isTyped = c.capture(v, c.current), v.typ, true
		c.useGlobal(v.global)
		return e
	}
	switch text := e.name.text; {
	case text == "true", text == "false":
		c.current.isTyped = true
		return &constantExpr{node{e.loc, types.Bool}, text == "true"}
	case text == "nil":
		return zero(e.loc, types.Nil)
	case c.isNativeValue(e.name):
		return c.nativeValue(e)
	case constants[text] != 0 && e.name.declaration == nil:
		c.current.isTyped = true
		return &numberExpr{node{e.loc, types.Number}, newLiteral(constants[text], "")}
	case c.isCallable(e.loc, e.name) && c.mayBeFunction(w):
		return c.functionValue(e, nil, w)
	case c.hasTooManyErrors() || slices.Contains(c.unknownVariables, e.name):
		return invalid(e.loc)
	}
	c.unknownVariables = append(c.unknownVariables, e.name)
	return c.errorf(e.loc, "unknown variable '%s'%s", abridge(e.name.text), c.variableHint(e.name))
}

// mayBeFunction is false where the name of a function is more likely a call without its parentheses, or a misspelt variable.
func (c *checker) mayBeFunction(w want) bool {
	if w.typ == anyType {
		return c.options.inSession || c.current.kind == lambda
	}
	return w.typ == nil && c.current.isTyped || w.typ != nil && w.typ.Kind == types.Function
}

func (c *checker) useGlobal(g *global) {
	if g != nil && (c.options.inSession || c.options.Export) {
		d := c.current.detailed()
		d.globals = append(d.globals, g)
	}
}

var constants = map[string]float64{"pi": math.Pi, "inf": math.Inf(1), "nan": math.NaN()}

// hintsForOtherLanguages are what other languages have, and how to say that here.
var hintsForOtherLanguages = map[string]string{
	"func": "a function is declared with 'def'", "fn": "a function is declared with 'def'",
	"const": "a constant is declared with 'global'", "let": "a variable is declared with 'var'",
	"type": "a type is declared as in 'struct Point { x, y }'", "null": "write 'nil'",
	"push": "write xs = append(xs, x)", "make": "write zeros[T](n), or map[K]V{}",
	"and": "write '&&'", "or": "write '||'", "not": "write '!'", "range": "write 'for i in 0..n'", "length": "write len(xs)",
}

func (c *checker) variableHint(n *name) string {
	var visible []string
	for _, s := range c.scope {
		visible = append(visible, s.name.text)
	}
	for _, g := range c.allGlobals {
		visible = append(visible, g.name.text)
	}
	switch hint := suggest(n, visible); {
	case n.isGlobal:
		return "; a global must be declared before the top level uses it"
	case hintsForOtherLanguages[n.text] != "":
		return "; " + hintsForOtherLanguages[n.text]
	case hint == "" && n.declaration != nil, hint == "" && c.builtinCalled(n) != nil:
		return "; to call the function, write " + n.text + "(...)"
	case hint == "" && (n.structure != nil || types.Predeclared(n.text) != nil):
		return "; that is the name of a type"
	case c.options.inSession && c.current.kind == expression && (n.text == "help" || n.text == "quit"):
		return "; the command is ':" + n.text + "'"
	case hint == "" && c.options.inSession && c.assignsAtTop(n):
		return "; to make one that lasts, write 'global " + abridge(n.text) + " = ...'"
	default:
		return hint
	}
}

// assignsAtTop reports whether the item is a top-level assignment to a name.
func (c *checker) assignsAtTop(n *name) bool {
	assignment, ok := c.current.body.(*assignExpr)
	if !ok || c.current.kind != expression {
		return false
	}
	target, ok := assignment.target.(*nameExpr)
	return ok && target.name == n
}

// capture returns a variable as a function sees it, which may be inside the one that has it.
func (c *checker) capture(v *variable, f *function) *variable {
	if v.function == f || v.function == nil {
		return v
	}
	outer := c.capture(v, f.parent)
	if i := slices.IndexFunc(f.captures, func(copied *variable) bool { return copied.outer == outer }); i >= 0 {
		return f.captures[i]
	}
	copied := &variable{loc: v.loc, name: v.name, annotation: v.annotation, typ: v.typ, function: f, outer: outer, slot: f.slots}
	f.captures, f.slots, v.isCaptured = append(f.captures, copied), f.slots+1, true
	return copied
}
