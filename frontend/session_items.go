package frontend

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// attempt calls check, which changes nothing if it finds an error or is only a trial.
func (s *Session) attempt(isTrial bool, check func()) error {
	c := s.checker
	c.errors, c.warnings, c.unknownFunctions, c.synthesized, c.numChecked, c.undo = nil, nil, nil, nil, 0, []func(){}
	globals, mark := len(c.allGlobals), c.universe.Mark()
	check()
	if c.checkSynthesized(); isTrial || len(c.errors) > 0 {
		for _, undo := range slices.Backward(c.undo) {
			undo()
		}
		c.allGlobals = c.allGlobals[:globals]
		c.universe.Forget(mark)
	}
	return c.err()
}

// accept checks what the parser returned and, if nothing is wrong, puts it into effect.
func (s *Session) accept(f *function, syntax *ir.Diagnostic) (Item, error) {
	if syntax != nil {
		return Item{}, syntax
	}
	s.items++
	c, globals := s.checker, len(s.checker.allGlobals)
	var stale []*function
	f.order = s.items
	var mismatch *ir.Diagnostic
	if err := s.attempt(false, func() {
		if stale = s.check(f); f.kind == extern && len(c.errors) == 0 && f.symbol.definition == nil {
			mismatch = c.linkExtern(f)
		}
	}); err != nil {
		return Item{}, err
	}
	s.names.introduce(f)
	item := Item{Kind: ItemKind(f.kind), Loc: f.loc, Type: f.shown, Warnings: c.warnings}
	if f.symbol != nil {
		item.Name, s.symbols[f.symbol.linkName()] = f.symbol.linkName(), f.symbol
	}
	if f.kind == extern {
		item.Name = strings.TrimPrefix(item.Name, bridgePrefix)
	}
	if mismatch != nil {
		if s.misdeclared = append(s.misdeclared, misdeclaration{f, mismatch}); f.hasClassicSignature() { // Any other is likely to be defined later.
			warning := *mismatch
			warning.Severity, item.Warnings = ir.Warning, append(item.Warnings, &warning)
		}
	}
	for _, g := range c.allGlobals[globals:] {
		item.Build, s.globals[g.link] = append(item.Build, g.link), g
	}
	for _, built := range s.commit(f, stale) {
		item.Build, s.symbols[built.symbol.linkName()] = append(item.Build, built.symbol.linkName()), built.symbol
	}
	return item, nil
}

// check checks an item, and returns the definitions that call it in a way that suits only an extern.
func (s *Session) check(f *function) (stale []*function) {
	c := s.checker
	switch f.kind {
	case importItem:
		c.importLibrary(f)
	case structItem:
		c.declareStruct(f)
		c.checkStruct(f)
	case expression, globalItem:
		if f.symbol = (&symbol{text: expressionName, declaration: f, definition: f}); f.kind == globalItem {
			c.checkGlobal(f)
		} else {
			c.checkBody(f)
		}
		c.checkSynthesized()
		s.checkReachableExterns(f)
	default:
		if !c.prepare(f) || len(c.errors) > 0 {
			return nil
		}
		old := f.symbol.declaration
		if old != nil && (old.isGeneric() || f.isGeneric()) && f.kind == definition {
			s.renewInstances(f)
		}
		if changesSignature(f) && !old.isGeneric() {
			s.checkNewSignature(f)
		} else if old != nil && old.isGeneric() && f.kind == extern {
			c.report(signatureConflict(f))
		}
		if f.kind == definition && old != nil && old.kind == extern && (f.needsTailCC() || f.symbol.isBridged() || classicExternNamed(f.name.text).op != nil) {
			stale = slices.Clone(f.symbol.otherCallers())
		}
		c.declare(f)
		c.checkBody(f)
	}
	return stale
}

// commit returns the definitions that must be compiled, now that an item has been accepted.
func (s *Session) commit(f *function, stale []*function) []*function {
	fresh, own := withCode(s.checker.synthesized), withCode([]*function{f})
	if f.kind == definition { // Nothing is ever compiled anew for the sake of an expression.
		fresh, own = append(fresh, own...), nil
	}
	if noteCallers(fresh); s.checker.isTyped {
		affected := withCallers(fresh)
		before := make([]effects, len(affected))
		for i, g := range affected {
			before[i] = g.symbol.effects
		}
		s.checker.findEffects(affected)
		for i, g := range affected {
			if g.symbol.effects != before[i] {
				stale = append(append(stale, g), g.symbol.otherCallers()...)
			}
		}
	}
	seen := map[*function]bool{}
	return slices.DeleteFunc(slices.Concat(stale, fresh, own), func(g *function) bool {
		defer func() { seen[g] = true }()
		return seen[g]
	})
}

// checkNewSignature lets a def replace a def, or an extern an extern, that nothing else calls.
func (s *Session) checkNewSignature(f *function) {
	old, callers := f.symbol.declaration, f.symbol.otherCallers()
	if f.kind != old.kind {
		s.checker.report(signatureConflict(f))
	} else if len(callers) > 0 {
		kept := "types"
		if len(f.params) != len(old.params) {
			kept = plural(len(old.params), "parameter")
		}
		s.checker.report(mustKeep(f, kept, callers[0]))
	}
}

func mustKeep(f *function, what string, caller *function) *ir.Diagnostic {
	if caller.kind == lambda {
		return f.loc.Errorf("'%s' must keep its %s, because a function value calls it", f.symbol.text, what).Notef(caller.loc, "that is made here")
	}
	return f.loc.Errorf("'%s' must keep its %s, because '%s' calls it", f.symbol.text, what, caller.symbol.text).
		Notef(caller.loc, "'%s' is defined here", caller.symbol.text)
}

// renewInstances gives a generic's new body to those of its instances that some definition calls, and forgets the rest.
func (s *Session) renewInstances(f *function) {
	c, old := s.checker, f.symbol.instances
	setUndoably(c, &f.symbol.instances, nil)
	for _, key := range slices.Sorted(maps.Keys(old)) {
		instance := old[key]
		earlier, callers := instance.definition, instance.otherCallers()
		if len(callers) == 0 {
			setUndoably(c, &instance.definition, nil)
			continue
		}
		var renewed *function
		if len(f.typeParams) == len(earlier.typeArgs) {
			renewed = c.instantiate(callers[0].loc, f, instance, earlier.typeArgs)
		}
		if renewed == nil || !sameSignature(renewed, earlier) {
			c.report(mustKeep(f, "types", callers[0]))
			return
		}
		c.declare(renewed)
		c.synthesized = append(c.synthesized, renewed)
		putUndoably(c, &f.symbol.instances, key, instance)
	}
}

// checkReachableExterns refuses an expression that could call a library function with the wrong arguments.
func (s *Session) checkReachableExterns(e *function) {
	s.misdeclared = slices.DeleteFunc(s.misdeclared, func(f misdeclaration) bool { return f.symbol.declaration != f.function })
	for _, f := range s.misdeclared {
		reaches := map[*symbol]bool{f.symbol: true}
		for _, caller := range withCallers(f.symbol.otherCallers()) {
			reaches[caller.symbol] = true
		}
		calls := func(g *function) bool {
			return slices.ContainsFunc(g.callees, func(c call) bool { return reaches[c.symbol] })
		}
		if len(s.checker.errors) == 0 && (calls(e) || slices.ContainsFunc(s.checker.synthesized, calls)) {
			err := *f.why
			s.checker.report(err.Notef(e.loc, "this expression needs it"))
		}
	}
}

// TypeOf returns the type of an expression, which it does not run. That changes nothing.
func (s *Session) TypeOf(source *ir.Source) (_ *types.Type, err error) {
	defer ir.Recover(&err, "parse")
	p := newParser(s.names)
	if p.open(source); !p.startItem() {
		return nil, source.At(1, 1).Errorf("expected an expression")
	}
	f, malformed := p.item()
	if malformed != nil {
		return nil, malformed
	} else if f.kind != expression || p.startItem() {
		return nil, f.loc.Errorf("expected one expression")
	}
	f.order, f.isTyped, f.symbol = s.items+1, true, &symbol{text: expressionName}
	err = s.attempt(true, func() { s.checker.checkBody(f) })
	return cmp.Or(f.shown, types.Invalid), err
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
	body := c.withFinally(loc, c.template(loc, text, checked(f.body)), types.Double, &blockExpr{node: node{loc: loc}})
	f.body, f.result = c.checkAs(body, want{typ: types.Double}), types.Double
}

// Finish returns an expression that releases the session's globals and its heap, and whether there is any need for one.
// There is none unless each global has been compiled, and so has a name that is known.
func (s *Session) Finish(isKnown func(name string) bool) (_ Item, isNeeded bool, err error) {
	defer ir.Recover(&err, "parse")
	c := s.checker
	if !c.usesHeap || slices.ContainsFunc(c.allGlobals, func(g *global) bool { return !isKnown(g.link) }) {
		return Item{}, false, nil
	}
	loc := ir.NewSource(s.input.Name, "").At(1, 1)
	body := &blockExpr{node: node{loc: loc}, statements: c.teardown(loc), isClosed: true}
	item, err := s.accept(&function{kind: expression, loc: loc, body: body, isTyped: true, details: &details{isHidden: true, globals: slices.Clone(c.allGlobals)}}, nil)
	return item, err == nil, err
}
