package frontend

import (
	"slices"
	"strconv"

	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// resolveSignature gives types to the parameters and the result of a function that is not generic.
func (c *checker) resolveSignature(f *function) {
	if f.isGeneric() {
		return
	}
	if f.result = types.Double; f.hasClassicSignature() {
		for i := range f.params {
			f.params[i].typ = types.Double
		}
		return
	}
	c.within(f, func() {
		for i := range f.params {
			f.params[i].typ = c.typeOr(f.params[i].annotation, types.Double)
		}
		f.result = c.resultType(f.resultAnnotation)
	})
}

// symbolFor returns the symbol that a def or an extern declares, which may be new. It is nil after an error.
func (c *checker) symbolFor(f *function) *symbol {
	switch {
	case f.isMethod:
		return c.methodSymbol(f)
	case f.operator == 0 || f.hasClassicSignature():
		if f.operator != 0 && f.operator < '!' {
			c.errorf(f.loc, "'%s' is built in for doubles; to define it for other operands, give their types", f.operator)
		} else if isClassic(f.operator) && f.fixity == binary && f.kind == definition {
			c.warnings = append(c.warnings,
				f.loc.Warningf("'%s' keeps its built-in meaning: this sets its precedence, and the body is unused", f.operator))
		}
		return &f.name.symbol
	case f.isBroken:
		return nil
	case f.operator == tokAnd, f.operator == tokOr, f.operator == '=' && f.fixity == binary:
		c.errorf(f.loc, "'%s' cannot be defined for other types", f.operator)
		return nil
	case f.fixity == binary && isClassic(f.operator) && f.hasScalarParams():
		c.errorf(f.loc, "'%s' keeps its built-in meaning on numbers, so it needs an operand of another type", f.operator)
		return nil
	}
	text := f.name.text + "." + c.uniqueSuffix()
	if !f.isGeneric() {
		text = f.name.text + "(" + types.Join(f.paramTypes(), (*types.Type).ID) + ")"
	}
	if i := slices.IndexFunc(f.name.overloads, func(s *symbol) bool { return s.link == text }); i >= 0 {
		return f.name.overloads[i]
	}
	s := &symbol{text: f.name.text, link: text}
	setUndoably(c, &f.name.overloads, append([]*symbol{s}, f.name.overloads...))
	return s
}

func (f *function) hasScalarParams() bool {
	return !f.isGeneric() && !slices.ContainsFunc(f.params, func(v variable) bool { return !v.typ.IsScalar() })
}

func (c *checker) uniqueSuffix() string {
	c.serial++
	return strconv.Itoa(c.serial)
}

func (c *checker) methodSymbol(f *function) *symbol {
	written := withoutPointer(f.params[0].annotation)
	if generic, ok := written.(*indexExpr); ok {
		written = generic.whole
	}
	receiver, ok := written.(*nameExpr)
	if !ok || receiver.name.structure == nil {
		if f.isGeneric() || f.params[0].typ != types.Invalid {
			c.errorf(locOf(written), "a method's receiver must be a struct, or a pointer to one")
		}
		return nil
	}
	s := receiver.name.structure
	if i := slices.IndexFunc(s.params, func(v variable) bool { return v.name == f.name }); i >= 0 {
		c.report(f.loc.Errorf("'%s' already has a field '%s'", s.name.text, f.name.text).Notef(s.params[i].loc, "it is declared here"))
	}
	if s.methods[f.name.text] == nil {
		putUndoably(c, &s.methods, f.name.text, &symbol{text: s.name.text + "." + f.name.text, link: s.id + "." + f.name.text})
	}
	return s.methods[f.name.text]
}

// declare puts a def or an extern into effect.
func (c *checker) declare(f *function) {
	s := f.symbol
	if s.isBridged() {
		setUndoably(c, &s.definition, nil)
		setUndoably(c, &s.link, "")
	}
	if s.declaration == nil {
		if f.kind == definition && !c.options.Export && (s.text == "malloc" || s.text == "free") {
			setUndoably(c, &s.link, "ksc.own."+s.text) // Kernels call C's for their buffers.
		}
		if s.firstDeclared = f.order; s == &f.name.symbol && !f.name.isLibrary {
			setUndoably(c, &c.names.functions, append(c.names.functions, f.name))
		}
	}
	if f.kind == definition {
		setUndoably(c, &s.definition, f)
	}
	if f.kind == definition || s.definition == nil {
		setUndoably(c, &s.declaration, f)
	}
}

// prepare resolves a def or an extern, and reports whether it has a symbol.
func (c *checker) prepare(f *function) bool {
	if f.name == nil {
		return false
	}
	c.resolveSignature(f)
	c.isTyped = c.isTyped || f.isTyped
	if f.kind == extern && f.isGeneric() {
		c.errorf(f.loc, "an extern cannot be generic")
		f.isBroken = true
	}
	f.symbol = c.symbolFor(f)
	return f.symbol != nil
}

// declareInFile checks a def or an extern against the earlier ones of its program, and puts it into effect.
func (c *checker) declareInFile(f *function) {
	if !c.prepare(f) {
		f.body = nil
		return
	}
	switch s := f.symbol; {
	case f.isBroken && s.definition != nil:
	case f.kind == definition && s.definition != nil:
		c.report(f.loc.Errorf("'%s' is already defined", s.text).Notef(s.definition.loc, "the first definition is here"))
		s.definition.isBroken = s.definition.isBroken || changesSignature(f)
	case changesSignature(f):
		c.report(signatureConflict(f))
		f.isBroken, s.declaration.isBroken = true, true // Calls may follow either.
		fallthrough
	default:
		c.declare(f) // Even a bad item declares its name, or each use would be reported too.
	}
}

func changesSignature(f *function) bool {
	earlier := f.symbol.declaration
	return earlier != nil && !earlier.isBroken && !f.isBroken && !sameSignature(f, earlier)
}

func sameSignature(f, g *function) bool {
	return !f.isGeneric() && !g.isGeneric() && f.result == g.result &&
		slices.EqualFunc(f.params, g.params, func(a, b variable) bool { return a.typ == b.typ })
}

func signatureConflict(f *function) *ir.Diagnostic {
	earlier := f.symbol.declaration
	if len(f.params) == len(earlier.params) {
		return f.loc.Errorf("'%s' was declared with other types, as '%s'", f.symbol.text, earlier.signature()).Notef(earlier.loc, "it was declared here")
	}
	return f.loc.Errorf("'%s' has %s here, but was declared with %d", f.symbol.text, plural(len(f.params), "parameter"), len(earlier.params)).
		Notef(earlier.loc, "it was declared here")
}

// checkGlobal declares a global, and makes its item the function that gives it its first value. A global
// that has the name and the type of an earlier one is that one.
func (c *checker) checkGlobal(f *function) {
	if c.isTyped = true; f.name == nil {
		return
	}
	g := &global{variable: variable{loc: f.loc, name: f.name, typ: types.Invalid}, link: "ksc.global." + f.name.text}
	if !f.isBroken {
		g.variable, f.params, f.result = f.params[0], nil, types.Void
		c.within(f, func() {
			if c.options.inSession {
				c.tries++
			}
			c.initialise(&g.variable, false)
			initial := g.initial
			g = c.adoptGlobal(g)
			c.useGlobal(g)
			start := &assignExpr{node: node{f.loc, types.Void}, target: &nameExpr{node{f.loc, g.typ}, f.name, &g.variable}, value: initial}
			if f.body = start; c.options.inSession && len(c.errors) == 0 {
				c.show(f)
			}
			c.noteStore(start, false)
			c.finishBody(f)
		})
	}
	setUndoably(c, &f.name.global, g)
}

func (c *checker) adoptGlobal(g *global) *global {
	switch old := g.name.global; {
	case old != nil && !c.options.inSession:
		c.report(g.loc.Errorf("the global '%s' is already declared", g.name.text).Notef(old.loc, "the first is here"))
	case old != nil && old.typ == g.typ:
		return old
	case old != nil:
		g.link += "." + c.uniqueSuffix()
	}
	if g.global, c.allGlobals = g, append(c.allGlobals, g); !c.options.inSession && isConstant(g.initial, 4) {
		g.constant = g.initial
	}
	return g
}

// isConstant reports whether an expression is a few literals, and cannot fail.
func isConstant(e expr, depth int) bool {
	switch e := e.(type) {
	case *numberExpr, *stringExpr, *constantExpr:
		return true
	case *unaryExpr:
		return depth > 0 && e.operator == '-' && isConstant(e.operand, depth-1)
	case *binaryExpr:
		return depth > 0 && e.callee == 0 && e.typ.IsScalar() && isConstant(e.lhs, depth-1) && isConstant(e.rhs, depth-1)
	}
	return false
}

// checkExterns links the externs that a file calls and does not define.
func (c *checker) checkExterns(items []*function) {
	called := map[*symbol]bool{}
	for _, f := range slices.Concat(items, c.synthesized) {
		for _, callee := range f.callees {
			if callee.definition == nil {
				called[callee.symbol] = true
			}
		}
	}
	for _, f := range items {
		if called[f.symbol] && f.symbol.declaration == f {
			if err := c.linkExtern(f); err != nil {
				// The calls that disagree with the extern are not further mistakes.
				c.errors = slices.DeleteFunc(c.errors, func(d *ir.Diagnostic) bool {
					return len(d.Notes) > 0 && d.Notes[0].Loc == f.loc
				})
				c.report(err)
			}
		}
	}
	c.checkSynthesized()
}

// classicExternMismatch returns an error if a classic extern has the name of a library function but not its type.
func classicExternMismatch(f *function) *ir.Diagnostic {
	if hasOtherTypes(f.name.text) {
		return f.loc.Errorf("the C library's '%s' is not a function on doubles; declare it with the types of its parameters and its result", f.name.text)
	}
	known := classicExternNamed(f.name.text)
	if known.arity == 0 || known.arity == len(f.params) {
		return nil
	}
	return f.loc.Errorf("the library's '%s' takes %s, not %d; declare it as '%s'",
		f.name.text, plural(known.arity, "argument"), len(f.params), known.declaration(f.name.text))
}
