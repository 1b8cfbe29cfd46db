package frontend

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ksc/ksc/frontend/hostabi"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// exports makes the gates by which C and Go call a program's definitions. It needs their effects.
type exports struct {
	*checker
	globals []*function // Their items.
	start   *function   // Runs those, once some gate needs that.
	// These can reach a global that is not a constant, and one that has owners.
	needStart, mayKeep map[*function]bool
	gates              map[*function]*hostabi.Signature
}

const startedFlag = "_isStarted"

func (p *Program) exports() *exports {
	e := &exports{checker: p.checker, gates: map[*function]*hostabi.Signature{}}
	if e.isTyped {
		p.each(func(f *function) { e.globals = append(e.globals, f) }, globalItem)
		all := withCode(p.items, e.synthesized)
		e.needStart = e.reaching(all, func(g *global) bool { return !g.name.isLibrary })
		e.mayKeep = e.reaching(all, func(g *global) bool { return g.typ.HasOwners() && !g.isSuspects() && !g.isSite() })
	}
	return e
}

// isSite reports whether a global only holds a function while a library has been lent that.
func (g *global) isSite() bool { return strings.HasPrefix(g.typ.ID(), "ksc._Site[") }

// reaching returns the functions that may use some globals, other than by starting them. A function value
// counts as called where it is made, and can get to another call only by way of a global that has owners.
func (e *exports) reaching(all []*function, counts func(*global) bool) map[*function]bool {
	found := map[*function]bool{}
	pending := slices.DeleteFunc(slices.Clone(all), func(f *function) bool {
		return !slices.ContainsFunc(f.globals, func(g *global) bool { return !g.isConstant() && counts(g) })
	})
	for ; len(pending) > 0; pending = pending[1:] {
		if f := pending[0]; !found[f] && f != e.start {
			found[f], pending = true, append(pending, f.symbol.otherCallers()...)
		}
	}
	return found
}

// keeps reports whether a definition could leave a reference to its arguments where it outlasts the call.
// That is in a global, or behind a pointer that C holds.
func (e *exports) keeps(f *function) bool {
	isHandle := func(t *types.Type) bool { return !e.options.ForGo && t.Kind == types.Pointer && t.Elem.HasOwners() }
	return e.mayKeep[f] && f.symbol.overwritesUserMemory || slices.ContainsFunc(f.allTypes(), isHandle)
}

// export makes a definition callable from outside, if its types allow that.
func (e *exports) export(f *function) {
	s := f.symbol
	if f.isGeneric() {
		if e.options.ForGo && s.definition == f {
			putUndoably(e.checker, &e.hostSignatures, s.text, &hostabi.Signature{Loc: f.loc, Obstacle: "it is generic"})
		}
		return
	} else if s != &f.name.symbol && (!f.isMethod || !e.options.ForGo) {
		return
	}
	if !e.options.ForGo || !e.isTyped {
		e.exportToC(f)
		return
	}
	b := e.hostSignature(f)
	if b.InitializesGlobals = e.needStart[f]; f.hasOnly(isScalarOrVoid) {
		e.gates[e.exportToC(f)] = b
	} else {
		e.exportFrame(f, b)
	}
}

// exportToC gives a definition a C symbol under its own name, and returns the function that has it, if any.
func (e *exports) exportToC(f *function) *function {
	sym := f.symbol
	// To widen a result would stand in the way of a tail call.
	needsGate := sym.throws || f.needsTailCC() || e.needStart[f] || sym.hasTailCallChain && isNarrow(f.result)
	if f.isExported = f.hasOnly(isScalarOrVoid) && !needsGate; f.isExported {
		return f
	} else if !isScalarOrVoid(f.result) && f.result.Kind != types.Pointer {
		return nil
	}
	s, result, lends := &script{checker: e.checker, loc: f.loc}, f.result, false
	var params []*types.Type
	var args []expr
	for _, t := range f.paramTypes() {
		switch first := argument(len(params)); {
		case t.IsScalar():
			params, args = append(params, t), append(args, s.part("%s", first))
		case t.Kind == types.Pointer:
			params, args = append(params, types.Address), append(args, s.part("_view[%s](0, %s)", s.typ(t), first))
		case t == types.String, t.Kind == types.Array && obstacleInC(t, false) == "":
			view := fmt.Sprintf("_view[%s](0, %s, %s)", s.typ(t), first, argument(len(params)+1))
			if e.keeps(f) || !canStayOutside(t) {
				view, lends = "_adopt(_loans, "+view+")", true
			}
			params, args = append(params, types.Address, types.Address), append(args, s.part("%s", view))
		default:
			return nil
		}
	}
	body := callOf(f, args...)
	if result.Kind == types.Pointer {
		body, result = s.part("{ var _pointer = %s; _leak(_pointer); _pointer.address }", s.hole(body)), types.Address
	}
	sym.link, f.detailed().noInline = sym.text+".body", true // A copy in the gate would be hidden from debuggers.
	return e.gateTo(f, sym.text, params, result, body, lends)
}

// gateTo adds a gate whose body calls a definition. If it lends, that has the _loans for _adopt.
func (e *exports) gateTo(f *function, name string, params []*types.Type, result *types.Type, body expr, lends bool) *function {
	loc, mayThrow := f.loc, f.symbol.throws || lends
	if e.needStart[f] {
		body = e.template(loc, "{ if !"+startedFlag+" then $0; $1 }", callOf(e.starter()), body)
		mayThrow = mayThrow || anyThrows(e.globals)
	}
	loans, after := "var _loans: *[_Loan]", expr(&blockExpr{node: node{loc: loc}})
	if lends && e.keeps(f) {
		loans, after = "var _loans = _newLoans()", e.template(loc, "{ _repay(_loans); _loans = nil; }")
	}
	if mayThrow {
		body = e.withFinally(loc, body, result, after)
	}
	if lends {
		body = e.template(loc, "{ "+loans+"; $0 }", body)
	}
	gate := e.gate(loc, name, e.parameters(loc, params), result, body)
	if e.isTyped {
		trusted(gate)
	}
	return gate
}

func anyThrows(functions []*function) bool {
	return slices.ContainsFunc(functions, func(f *function) bool { return f.symbol.throws })
}

func (e *exports) starter() *function {
	if e.start == nil {
		loc := e.globals[0].loc
		e.start = e.gate(loc, "ksc.globals", nil, types.Void, e.runItems(loc, e.globals))
		e.start.isExported, e.start.noInline = false, true
	}
	return e.start
}

// runItems returns statements that run some items. If the program is exported, those of globals run only until the last of them has succeeded.
func (c *checker) runItems(loc ir.Loc, items []*function) *blockExpr {
	all, afterGlobals := &blockExpr{node: node{loc: loc}}, 0
	for i, f := range items {
		call := callOf(f)
		if f.kind == globalItem && c.options.Export {
			call, afterGlobals = c.template(loc, "if !"+startedFlag+" then $0", call), i+1
		}
		all.statements = append(all.statements, call)
	}
	if afterGlobals > 0 {
		all.statements = slices.Insert(all.statements, afterGlobals, c.template(loc, startedFlag+" = true"))
	}
	return all
}

// addFinish adds the function that releases the globals. All else must have been checked.
func (e *exports) addFinish() {
	if !e.options.ForGo || len(e.allGlobals) == 0 {
		return
	}
	loc := e.allGlobals[0].loc
	if statements := e.releaseGlobals(loc); len(statements) > 0 {
		e.gate(loc, hostabi.Finish, nil, types.Void, &blockExpr{node: node{loc: loc}, statements: statements, isClosed: true})
	}
}

// addRelease adds the function by which Go gives up an object.
func (e *exports) addRelease(loc ir.Loc) {
	if e.options.ForGo && len(e.natives.libraries) > 0 {
		body := e.template(loc, "{ var _object = _adopted[*void](address("+argument(0)+"), 0); }")
		gate := trusted(e.gate(loc, hostabi.Release, e.parameters(loc, []*types.Type{types.U64}), types.Void, body))
		e.hostSignature(gate).SharesCounts = true
	}
}

// findSharing completes the signatures for Go, given all the functions with their callers.
func (e *exports) findSharing(all []*function) {
	sharing := e.reaching(all, func(g *global) bool { return g.typ.HasOwners() })
	for gate, b := range e.gates {
		b.SharesCounts = b.SharesCounts || sharing[gate]
	}
}
