package frontend

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/ksc/ksc/ir"
)

const maxErrors = 20

// checker resolves the names in items and collects what is wrong with them.
type checker struct {
	names    *names
	errors   []*ir.Diagnostic
	warnings []*ir.Diagnostic
	// An unknown function is reported once, and an unknown variable once in each body.
	unknownFunctions map[*name]*ir.Diagnostic
	unknownVariables []*name

	current *function
	scope   []shadow // The variables in scope, by slot.
	callees []*name
}

// shadow records what a variable's name meant before.
type shadow struct {
	name  *name
	outer int
}

func (c *checker) full() bool { return len(c.errors) > maxErrors }

func (c *checker) report(d *ir.Diagnostic) {
	if len(c.errors) == maxErrors {
		d = d.Loc.Errorf("too many errors; stopping here")
	}
	if !c.full() {
		c.errors = append(c.errors, d)
	}
}

// err returns the errors in the order of the source, or nil.
func (c *checker) err() error {
	var files []string
	for _, d := range c.errors {
		files = append(files, d.Loc.Source().Name)
	}
	slices.SortStableFunc(c.errors[:min(len(c.errors), maxErrors)], func(a, b *ir.Diagnostic) int {
		return cmp.Or(slices.Index(files, a.Loc.Source().Name)-slices.Index(files, b.Loc.Source().Name), a.Loc.Line()-b.Loc.Line())
	})
	var all []error
	for _, d := range c.errors {
		all = append(all, d)
	}
	return errors.Join(all...)
}

// checkAgainstFile checks an item against the earlier ones of its file.
func (c *checker) checkAgainstFile(f *function) {
	switch {
	case f.kind == expression:
	case f.kind == definition && f.name.definition != nil:
		c.report(f.loc.Errorf("'%s' is already defined", f.name.text).Notef(f.name.definition.loc, "the first definition is here"))
		f.name.definition.arityUnknown = f.name.definition.arityUnknown || changesArity(f)
	case changesArity(f):
		c.report(arityConflict(f))
		f.arityUnknown, f.name.declaration.arityUnknown = true, true // Calls may follow either.
	case f.name.declaration == nil && c.unknownFunctions[f.name] != nil:
		use := c.unknownFunctions[f.name]
		*use = *use.Loc.Errorf("'%s' is called before it is declared; put 'extern %s' above the call", f.name.text, f.signature()).
			Notef(f.loc, "it is declared here")
	}
}

func changesArity(f *function) bool {
	earlier := f.name.declaration
	return earlier != nil && !earlier.arityUnknown && len(earlier.params) != len(f.params)
}

func arityConflict(f *function) *ir.Diagnostic {
	return f.loc.Errorf("'%s' has %s here, but was declared with %d", f.name.text, count(len(f.params), "parameter"), f.name.arity()).
		Notef(f.name.declaration.loc, "it was declared here")
}

// checkExterns checks the externs that a file calls and leaves to the libraries.
func (c *checker) checkExterns(items []*function) {
	called := map[*name]bool{}
	for _, f := range items {
		for _, callee := range f.callees {
			if callee.definition == nil {
				called[callee] = true
			}
		}
	}
	for _, f := range items {
		if called[f.name] && f.name.declaration == f {
			if err := libraryMismatch(f); err != nil {
				// The calls that disagree with the extern are not further mistakes.
				c.errors = slices.DeleteFunc(c.errors, func(d *ir.Diagnostic) bool {
					return len(d.Notes) > 0 && d.Notes[0].Loc == f.loc
				})
				c.report(err)
			}
		}
	}
}

// libraryMismatch returns an error if f is an extern with the name of a library function
// but not its type.
func libraryMismatch(f *function) *ir.Diagnostic {
	if f.kind == extern && hasOtherTypes(f.name.text) {
		return f.loc.Errorf("the C library's '%s' is not a function on doubles, so Kaleidoscope cannot call it", f.name.text)
	}
	known := libraryFunctionNamed(f.name.text)
	if f.kind != extern || f.arityUnknown || known.arity == 0 || known.arity == len(f.params) {
		return nil
	}
	return f.loc.Errorf("the library's '%s' takes %s, not %d; declare it as '%s'",
		f.name.text, count(known.arity, "argument"), len(f.params), known.declaration(f.name.text))
}

// checkBody gives each variable its slot and lists the function's callees.
func (c *checker) checkBody(f *function) {
	if f.body == nil {
		return
	}
	if isBuiltin(f.operator) {
		c.warnings = append(c.warnings,
			f.loc.Warningf("'%c' keeps its built-in meaning: this sets its precedence, and the body is unused", f.operator))
	}
	c.current, c.callees, c.unknownVariables = f, c.callees[:0], nil
	for _, param := range f.params {
		c.bind(param)
	}
	c.expr(f.body)
	c.unbind(len(f.params))
	f.callees = slices.Clone(c.callees)
	for _, callee := range f.callees {
		callee.callee = 0
	}
}

func (c *checker) bind(b binding) {
	c.expr(b.initial)
	c.scope = append(c.scope, shadow{b.name, b.name.slot})
	b.name.slot = len(c.scope)
	c.current.slots = max(c.current.slots, len(c.scope))
}

func (c *checker) unbind(n int) {
	for range n {
		last := c.scope[len(c.scope)-1]
		last.name.slot, c.scope = last.outer, c.scope[:len(c.scope)-1]
	}
}

func (c *checker) expr(e expr) {
	switch e := e.(type) {
	case *variableExpr:
		if e.slot = e.name.slot - 1; e.slot < 0 {
			c.unknownVariable(e)
		}
	case *assignExpr:
		c.expr(e.target)
		c.expr(e.value)
	case *binaryExpr:
		e = e.innermost()
		for c.expr(e.lhs); e != nil; e = e.outer {
			if !isBuiltin(e.operator) {
				e.callee = c.calleeIndex(c.names.operator(binary, e.operator))
			}
			c.expr(e.rhs)
		}
	case *callExpr:
		c.call(e)
	case *ifExpr:
		c.expr(e.condition)
		c.expr(e.then)
		c.expr(e.otherwise)
	case *forExpr:
		c.bind(e.counter)
		c.expr(e.condition)
		c.expr(e.step)
		c.expr(e.body)
		c.unbind(1)
	case *varExpr:
		for _, b := range e.bindings {
			c.bind(b)
		}
		c.expr(e.body)
		c.unbind(len(e.bindings))
	}
}

func (c *checker) calleeIndex(n *name) int32 {
	if n.callee == 0 {
		c.callees = append(c.callees, n)
		n.callee = int32(len(c.callees))
	}
	return n.callee - 1
}

func (c *checker) call(e *callExpr) {
	callee := e.name.declaration
	if e.name == c.current.name {
		callee = c.current
	}
	switch {
	case c.full():
	case callee == nil:
		c.unknownFunction(e)
	case len(e.args) != len(callee.params) && !callee.arityUnknown:
		c.report(e.loc.Errorf("'%s' takes %s, but is given %d", e.name.text, count(len(callee.params), "argument"), len(e.args)).
			Notef(callee.loc, "it is declared here"))
	}
	e.callee = c.calleeIndex(e.name)
	for _, arg := range e.args {
		c.expr(arg)
	}
}

func (c *checker) unknownVariable(e *variableExpr) {
	if c.full() || slices.Contains(c.unknownVariables, e.name) {
		return
	}
	c.unknownVariables = append(c.unknownVariables, e.name)
	var visible []string
	for _, variable := range c.scope {
		visible = append(visible, variable.name.text)
	}
	hint := suggest(e.name, visible)
	if f := e.name.declaration; f != nil && hint == "" {
		hint = "; to call the function, write " + e.name.text + "(...)"
	}
	c.report(e.loc.Errorf("unknown variable '%s'%s", abridge(e.name.text), hint))
}

func (c *checker) unknownFunction(e *callExpr) {
	if c.unknownFunctions[e.name] != nil {
		return
	}
	var hint string
	if known := libraryFunctionNamed(e.name.text); known.arity != 0 {
		hint = "; declare it first with '" + known.declaration(e.name.text) + "'"
	} else {
		candidates := append(c.names.callable(), LibraryNames()...)
		if c.current.kind == definition {
			candidates = append(candidates, c.current.name.text)
		}
		hint = suggest(e.name, candidates)
	}
	err := e.loc.Errorf("unknown function '%s'%s", abridge(e.name.text), hint)
	if c.unknownFunctions == nil {
		c.unknownFunctions = map[*name]*ir.Diagnostic{}
	}
	c.unknownFunctions[e.name] = err
	c.report(err)
}

// suggest is [ir.Suggest], except for a name so long that comparing it would be slow.
func suggest(n *name, candidates []string) string {
	if abridge(n.text) != n.text {
		return ""
	}
	return ir.Suggest(n.text, candidates)
}

// signature returns the function's name and parameters as a prototype writes them.
func (f *function) signature() string {
	params := make([]string, len(f.params))
	for i, param := range f.params {
		params[i] = param.name.text
	}
	return f.name.text + "(" + strings.Join(params, " ") + ")"
}
