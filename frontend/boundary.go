package frontend

import (
	"slices"

	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// This file makes the code by which a program is entered. No error may get past it.

// Show names the function that a session's expression gives its value to, as text. Whoever runs
// it supplies that, as void (const char *bytes, int64_t length).
const Show = "ksc.show"

// symbolExpr stands for a function in a call that the checker makes.
type symbolExpr struct {
	node
	symbol *symbol
}

func callOf(f *function, args ...expr) expr {
	return &callExpr{node: node{loc: f.loc}, function: &symbolExpr{symbol: f.symbol}, args: args}
}

// gate adds a function that is called from outside.
func (c *checker) gate(loc ir.Loc, name string, params []variable, result *types.Type, body expr) *function {
	f := &function{kind: definition, loc: loc, params: params, result: result, body: body, details: &details{isHidden: true, isC: true}, isExported: true}
	f.symbol = &symbol{text: name, declaration: f, definition: f}
	c.made = append(c.made, f)
	return f
}

// shielded returns an expression of some type, after which a statement runs even if it fails. Only then is the error reported.
func (c *checker) shielded(loc ir.Loc, e expr, t *types.Type, after expr) expr {
	const text = "{ var _text: address = 0; var _value = try $0 catch _error { _text = _describe(_error); $1 }; $2; _failWith(_text); _value }"
	return c.template(loc, text, e, checked(zero(loc, t)), after)
}

// entry makes the function that runs the top level. It leaves nothing on the heap.
func (c *checker) entry(loc ir.Loc, starts []*function) *function {
	all, end := &blockExpr{node: node{loc: loc}}, &blockExpr{node: node{loc: loc}}
	for _, f := range starts {
		all.statements = append(all.statements, callOf(f))
	}
	if c.usesHeap && !c.options.Export {
		all.statements = slices.Insert(all.statements, 0, c.template(loc, "ksc_heap_start()"))
		end.statements = c.teardown(loc)
	}
	body := expr(&blockExpr{node: node{loc: loc}, statements: []expr{all, end}})
	if slices.ContainsFunc(starts, func(f *function) bool { return f.symbol.throws }) {
		all.statements = append(all.statements, checked(zero(loc, types.Void)))
		body = c.shielded(loc, all, types.Void, end)
	}
	return c.gate(loc, Entry, nil, types.Void, body)
}

func (c *checker) teardown(loc ir.Loc) (statements []expr) {
	for _, g := range c.madeGlobals {
		if g.typ.HasOwners() && !g.isConstant() && g.name.text != "_suspects" {
			target := checked(&nameExpr{node{loc, g.typ}, g.name, &g.variable})
			statements = append(statements, &assignExpr{node: node{loc: loc}, target: target, value: checked(zero(loc, g.typ))})
		}
	}
	if c.library.intern("_suspect").isLoaded {
		statements = append(statements, c.template(loc, "_collectForGood()"))
	}
	return append(statements, c.template(loc, "ksc_heap_finish()"))
}

// export makes a definition a C symbol under its own name, by way of a wrapper if C could not call it as it is.
func (c *checker) export(f *function) {
	s := f.symbol
	isPlain := func(t *types.Type) bool { return t.IsScalar() || t == types.Void }
	if f.isGeneric() || s != &f.name.symbol || slices.ContainsFunc(append(f.paramTypes(), f.result), func(t *types.Type) bool { return !isPlain(t) }) {
		return
	}
	if f.isExported = !s.throws && !f.needsTailCC(); f.isExported {
		return
	}
	s.link, f.detailed().staysApart = s.text+".body", true // A copy in the wrapper would be hidden from debuggers.
	params, args := make([]variable, len(f.params)), make([]expr, len(f.params))
	for i, param := range f.params {
		params[i] = variable{loc: param.loc, name: &name{symbol: symbol{text: param.name.text}}, typ: param.typ}
		args[i] = &nameExpr{node: node{loc: param.loc}, name: params[i].name}
	}
	body := callOf(f, args...)
	if s.throws {
		body = c.shielded(f.loc, body, f.result, &blockExpr{node: node{loc: f.loc}})
	}
	c.gate(f.loc, s.text, params, f.result, body)
}

// show finishes an item of a session, whose body has been checked as if in a try. It makes that give a double, and show any other value.
func (c *checker) show(f *function) {
	if f.isTyped {
		f.detailed().shown = f.result
	} else if !slices.ContainsFunc(c.callees[c.firstCallee:], func(callee call) bool { return callee.throws }) {
		return
	}
	loc, text := f.loc, "{ ksc_heap_start(); _show($0); 0 }"
	switch f.result {
	case types.Double:
		text = "{ ksc_heap_start(); $0 }"
	case types.Void:
		text = "{ ksc_heap_start(); $0; 0 }"
	case types.String:
		text = "{ ksc_heap_start(); _show(quote($0)); 0 }"
	}
	body := c.shielded(loc, c.template(loc, text, checked(f.body)), types.Double, &blockExpr{node: node{loc: loc}})
	f.body, f.result = c.as(body, want{typ: types.Double}), types.Double
}
