package frontend

import (
	"slices"

	"github.com/ksc/ksc/frontend/hostabi"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// This file makes the entry, which runs a program's top level, and has what all gates share. No error may get past a gate.

func callOf(f *function, args ...expr) expr {
	return &callExpr{node: node{loc: f.loc}, function: &symbolExpr{symbol: f.symbol}, args: args}
}

// gate adds a function that is called from outside.
func (c *checker) gate(loc ir.Loc, name string, params []variable, result *types.Type, body expr) *function {
	f := &function{kind: definition, loc: loc, params: params, result: result, body: body, details: &details{isHidden: true, isC: true}, isExported: true}
	f.symbol = &symbol{text: name, declaration: f, definition: f}
	c.synthesized = append(c.synthesized, f)
	return f
}

// withFinally returns an expression of some type, after which a statement runs even if it fails. Only then is the error reported.
func (c *checker) withFinally(loc ir.Loc, e expr, t *types.Type, after expr) expr {
	describe, fail := "_describe", "_failWith"
	if c.options.links(hostabi.Throw) {
		describe, fail = "_record", "_throwOut"
	}
	text := "{ var _report: address = 0; var _value = try $0 catch _error { _report = " + describe + "(_error); $1 }; $2; " + fail + "(_report); _value }"
	return c.template(loc, text, e, checked(zero(loc, t)), after)
}

// entry makes the function that runs the top level. It leaves nothing on the heap.
func (c *checker) entry(loc ir.Loc, starts []*function) *function {
	all, end := c.runItems(loc, starts), &blockExpr{node: node{loc: loc}}
	if c.usesHeap && !c.options.Export {
		all.statements = slices.Insert(all.statements, 0, c.template(loc, "ksc_heap_start()"))
		end.statements = c.teardown(loc)
	}
	body := expr(&blockExpr{node: node{loc: loc}, statements: []expr{all, end}})
	if anyThrows(starts) {
		all.statements = append(all.statements, checked(zero(loc, types.Void)))
		body = c.withFinally(loc, all, types.Void, end)
	}
	return c.gate(loc, hostabi.Entry, nil, types.Void, body)
}

func (c *checker) teardown(loc ir.Loc) []expr {
	return append(c.releaseGlobals(loc), c.template(loc, "ksc_heap_finish()"))
}

func (c *checker) releaseGlobals(loc ir.Loc) (statements []expr) {
	for _, g := range c.allGlobals {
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
