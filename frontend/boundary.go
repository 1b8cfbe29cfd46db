package frontend

import (
	"slices"

	"github.com/ksc/ksc/frontend/hostabi"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// This file makes the code by which a program is entered. No error may get past it.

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
	describe, fail := "_describe", "_failWith"
	if c.options.links(hostabi.Throw) {
		describe, fail = "_record", "_throwOut"
	}
	text := "{ var _report: address = 0; var _value = try $0 catch _error { _report = " + describe + "(_error); $1 }; $2; " + fail + "(_report); _value }"
	return c.template(loc, text, e, checked(zero(loc, t)), after)
}

// entry makes the function that runs the top level. It leaves nothing on the heap.
func (c *checker) entry(loc ir.Loc, starts []*function) *function {
	all, end := c.running(loc, starts), &blockExpr{node: node{loc: loc}}
	if c.usesHeap && !c.options.Export {
		all.statements = slices.Insert(all.statements, 0, c.template(loc, "ksc_heap_start()"))
		end.statements = c.teardown(loc)
	}
	body := expr(&blockExpr{node: node{loc: loc}, statements: []expr{all, end}})
	if anyThrows(starts) {
		all.statements = append(all.statements, checked(zero(loc, types.Void)))
		body = c.shielded(loc, all, types.Void, end)
	}
	return c.gate(loc, hostabi.Entry, nil, types.Void, body)
}

func (c *checker) teardown(loc ir.Loc) []expr {
	return append(c.releaseGlobals(loc), c.template(loc, "ksc_heap_finish()"))
}

func (c *checker) releaseGlobals(loc ir.Loc) (statements []expr) {
	for _, g := range c.madeGlobals {
		if g.typ.HasOwners() && !g.isConstant() && !g.isSuspects() {
			target := checked(&nameExpr{node{loc, g.typ}, g.name, &g.variable})
			statements = append(statements, &assignExpr{node: node{loc: loc}, target: target, value: checked(zero(loc, g.typ))})
		}
	}
	if c.library.intern("_suspect").isLoaded {
		statements = append(statements, c.template(loc, "_collectForGood()"))
	}
	return statements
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

// Finish returns an expression that releases the session's globals and its heap, and whether there is any need for one.
// There is none unless each global has been compiled, and so has a name that is known.
func (s *Session) Finish(isKnown func(name string) bool) (_ Item, isNeeded bool, err error) {
	defer ir.Recover(&err, "parse")
	c := s.checker
	if !c.usesHeap || slices.ContainsFunc(c.madeGlobals, func(g *global) bool { return !isKnown(g.link) }) {
		return Item{}, false, nil
	}
	loc := ir.NewSource(s.input.Name, "").At(1, 1)
	body := &blockExpr{node: node{loc: loc}, statements: c.teardown(loc), isClosed: true}
	item, err := s.accept(&function{kind: expression, loc: loc, body: body, isTyped: true, details: &details{isHidden: true, globals: slices.Clone(c.madeGlobals)}}, nil)
	return item, err == nil, err
}
