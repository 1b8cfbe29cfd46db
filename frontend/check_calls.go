package frontend

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

func (c *checker) call(e *callExpr, w want) expr {
	var typeArgs []expr
	switch f := e.function.(type) {
	case nil:
	case *symbolExpr:
		return c.callSymbol(e, f.symbol, nil, w)
	case *fieldExpr:
		return c.methodCall(e, f, w)
	case *indexExpr:
		n, isName := f.whole.(*nameExpr)
		if !isName || c.variableCalled(n.loc, n.name) != nil {
			return c.indirectCall(e, c.value(f))
		} else if n.name.text == "vec" && !c.isCallable(n.loc, n.name) {
			return c.conversion(e, c.resolveType(f))
		}
		e.name, e.function, typeArgs = n.name, nil, f.subscripts
	case *checkedExpr:
		if f.inner == nil {
			return c.conversion(e, f.typ)
		}
		return c.indirectCall(e, f.inner)
	default:
		return c.indirectCall(e, c.value(f))
	}
	n := e.name
	isCode := func(t *types.Type) bool { return t.Kind == types.Function || c.nativeCode(t) != nil }
	if v := n.variable; v != nil && isCode(v.typ) || v == nil && n.declaration == nil && n.global != nil && isCode(n.global.typ) {
		return c.indirectCall(e, c.value(&nameExpr{node: e.node, name: n}))
	}
	if len(typeArgs) == 1 && n.text == "cast" && n.declaration == nil { // Its type is what a pointer leads to, so it may be a handle.
		typeArgs = []expr{writtenType(e.loc, c.resolvePointee(typeArgs[0]))}
	}
	given := c.resolveTypes(typeArgs)
	if given == nil {
		return c.skipArguments(e)
	} else if n.declaration == nil || n.isLibrary {
		return c.predeclaredCall(e, given, w)
	}
	if !c.current.isTyped && n.firstDeclared > c.current.order && !c.unknownFunctions[n] {
		putUndoably(c, &c.unknownFunctions, n, true)
		c.forwardCalls = append(c.forwardCalls, e.loc.Errorf("'%s' is called before it is declared; put 'extern %s' above the call", n.text, n.declaration.signature()).
			Notef(n.declaration.loc, "it is declared here"))
	}
	if n.definition == nil && c.isWideMath(e) {
		return c.predeclaredCall(e, given, w)
	}
	return c.callSymbol(e, &n.symbol, given, w)
}

// isWideMath reports whether a call gives an extern of the math library what only the predeclared function of that name takes.
func (c *checker) isWideMath(e *callExpr) (isWide bool) {
	if !c.isTyped && !c.current.isTyped || mathFunctions()[e.name.text] == nil || !e.name.declaration.hasClassicSignature() {
		return false
	}
	for i, arg := range e.args {
		arg = c.expr(arg, want{})
		e.args[i], isWide = checked(arg), isWide || !fits(typeOf(arg), types.Double)
	}
	return isWide
}

// skipArguments finds the errors in the arguments of a call that has one itself.
func (c *checker) skipArguments(e *callExpr) expr {
	for _, arg := range e.args {
		c.expr(arg, want{typ: types.Invalid})
	}
	return invalid(e.loc)
}

// isCallable reports whether a name is that of a function: the program's, a built-in one or the library's.
func (c *checker) isCallable(loc ir.Loc, n *name) bool {
	return n.declaration != nil || c.builtinCalled(n) != nil || c.librarySymbol(loc, n) != nil || c.nativeFunctions(n) != nil
}

var changersInPlace = []string{"fill", "reverse", "shuffle", "sort", "sortBy"}

func (c *checker) predeclaredCall(e *callExpr, typeArgs []*types.Type, w want) expr {
	n, wasTyped := e.name, c.current.isTyped
	c.current.isTyped = true
	if len(c.natives.libraries) > 0 && !n.isLibrary && len(typeArgs) == 0 {
		if call := c.namedNativeCall(e); call != nil {
			return call
		}
	}
	if t := c.typeCalled(n); t != nil {
		return c.conversion(e, t)
	} else if check := c.builtinCalled(n); check != nil {
		return check(c, builtinCall{e, typeArgs, w})
	} else if s := c.librarySymbol(e.loc, n); s != nil {
		call := c.callSymbol(e, s, typeArgs, w)
		if !isInvalid(call) && slices.Contains(changersInPlace, n.text) {
			c.refuseLostChange(e.args[0])
		}
		return call
	}
	if c.current.isTyped = wasTyped; !c.unknownFunctions[n] && !c.hasTooManyErrors() {
		putUndoably(c, &c.unknownFunctions, n, true)
		c.errorf(e.loc, "unknown function '%s'%s", abridge(n.text), c.functionHint(e.loc, n))
	}
	return c.skipArguments(e)
}

func (c *checker) functionHint(loc ir.Loc, n *name) string {
	if hint := c.linkedHint(n); hint != "" {
		return hint
	} else if known := classicExternNamed(n.text); known.arity != 0 {
		return "; declare it first with '" + known.declaration(n.text) + "'"
	} else if hint := hintsForOtherLanguages[n.text]; hint != "" {
		return "; " + hint
	} else if n.structure != nil {
		return "; a struct is made with braces, as in " + n.text + "{...}"
	} else if v := c.variableCalled(loc, n); v != nil && v.typ != types.Invalid {
		return "; the variable of that name is " + article(v.typ)
	}
	imported := c.nativeNames(func(all foreign.Names) []string { return all.Functions })
	return suggest(n, slices.Concat(c.names.callable(), printers, predeclaredNames(), imported))
}

// predeclaredNames returns the functions that a program may call without declaring them.
func predeclaredNames() []string {
	all := slices.AppendSeq(slices.AppendSeq(libraryExports(), maps.Keys(builtins())), maps.Keys(mathFunctions()))
	return slices.DeleteFunc(all, func(text string) bool { return text[0] == '_' })
}

func (c *checker) wrongCount(e *callExpr, callee string, wanted int) *ir.Diagnostic {
	return e.loc.Errorf("'%s' takes %s, but is given %d", callee, plural(wanted, "argument"), len(e.args))
}

// callSymbol checks a call of a function that may be generic. Any type arguments are the first of its.
func (c *checker) callSymbol(e *callExpr, s *symbol, typeArgs []*types.Type, w want) expr {
	f := s.declaration
	switch {
	case f.isBroken:
		return c.skipArguments(e)
	case len(e.args) != len(f.params):
		d := c.wrongCount(e, s.text, len(f.params))
		if f.isMethod {
			d = c.wrongCount(&callExpr{node: e.node, args: e.args[1:]}, s.text, len(f.params)-1)
		}
		if !f.isLibrary {
			d.Notef(f.loc, "it is declared here")
		}
		c.report(d)
		c.use(s) // Its declaration may be what is wrong.
		return c.skipArguments(e)
	case len(typeArgs) > len(f.typeParams):
		c.errorf(e.loc, "'%s' takes %s, but is given %d", s.text, plural(len(f.typeParams), "type argument"), len(typeArgs))
		return c.skipArguments(e)
	case f.isGeneric():
		if s = c.inferInstance(e, s, typeArgs, w); s == nil {
			return invalid(e.loc)
		}
		f = s.declaration
	}
	for i, arg := range e.args {
		e.args[i] = c.checkAs(arg, want{f.params[i].typ, &f.params[i]})
	}
	if f.resultAnnotation != nil || f.typeArgs != nil {
		c.current.isTyped = true
	}
	e.function, e.callee, e.typ = nil, c.use(s), f.result
	return e
}

// methodCall passes a pointer to the receiver, or what it points to, as the method needs.
func (c *checker) methodCall(e *callExpr, f *fieldExpr, w want) expr {
	receiver := c.value(f.whole)
	t := typeOf(receiver)
	if t.Kind == types.Pointer {
		t = t.Elem
	}
	if t.Field(f.name.text) >= 0 {
		return c.indirectCall(e, c.field(f, receiver))
	}
	var s *symbol
	if declared := c.structs.declared[t]; declared != nil {
		s = declared.methods[f.name.text]
	}
	if r := c.natives.records[t]; s == nil && r != nil {
		if call := c.nativeMethodCall(e, f, receiver, r); call != nil {
			return call
		}
	}
	if s == nil {
		c.noField(f, t, "method")
		return c.skipArguments(e)
	}
	switch _, wantsPointer := s.declaration.params[0].annotation.(*unaryExpr); {
	case wantsPointer && typeOf(receiver) == t:
		receiver = c.pointerTo(*receiver.base(), receiver)
	case !wantsPointer && typeOf(receiver) != t:
		receiver = c.pointee(f.node, receiver)
	}
	e.args, e.loc = append([]expr{checked(receiver)}, e.args...), f.loc
	return c.callSymbol(e, s, nil, w)
}

func (c *checker) indirectCall(e *callExpr, function expr) expr {
	t := typeOf(function)
	if signature := c.nativeCode(t); signature != nil {
		return c.pointerCall(e, function, signature)
	} else if t.Kind != types.Function {
		c.expected(function, "a function to call")
		return c.skipArguments(e)
	} else if len(e.args) != len(t.Args) {
		c.report(c.noteOrigin(c.wrongCount(e, t.String(), len(t.Args)), function))
		return c.skipArguments(e)
	}
	for i, arg := range e.args {
		e.args[i] = c.checkAs(arg, want{t.Args[i], peer{function, "the function"}})
	}
	c.current.detailed().overwrites = true
	e.function, e.callee, e.typ = function, c.certainFailure(e.loc, "_nilCallError"), t.Elem
	return e
}

// lambda checks a function that is written where it is used. What it leaves out comes from the type
// that is wanted, of which parts may be nil.
func (c *checker) lambda(e *lambdaExpr, w want) expr {
	outer, id := c.current, c.uniqueSuffix()
	f := &function{
		kind: lambda, loc: e.loc, params: e.params, resultAnnotation: e.result, body: e.body, isTyped: true,
		details: &details{parent: outer, isLibrary: outer.isLibrary, isHidden: outer.isHidden || e.isAdapter, neededBy: outer.neededBy, neededAt: outer.neededAt},
	}
	f.symbol = &symbol{text: "def", link: "ksc.lambda." + id, declaration: f, definition: f}
	given := make([]*types.Type, len(f.params))
	if w.isRequired() && w.typ.Kind == types.Function && len(w.typ.Args) == len(given) {
		given, f.result = w.typ.Args, w.typ.Elem
	} else if w.typ == types.Invalid {
		return invalid(e.loc)
	}
	for i := range f.params {
		f.params[i].typ = c.typeOr(f.params[i].annotation, cmp.Or(given[i], types.Double))
	}
	if f.resultAnnotation != nil {
		f.result = c.resultType(f.resultAnnotation)
	}
	c.synthesized = append(c.synthesized, f)
	c.checkBody(f)
	if f.result == nil || f.result == types.Invalid || slices.Contains(f.paramTypes(), types.Invalid) {
		return invalid(e.loc)
	}
	weight := 0
	for _, v := range f.captures {
		weight += 3 + kaleidoscope.Weight(v.typ.IR())
	}
	if weight > kaleidoscope.MaxWeight {
		return c.errorf(e.loc, "this function captures too much; put some of it behind a pointer")
	}
	setUndoably(c, &c.library.trace, c.helper(e.loc, "_trace"))
	return c.closureOf(e.loc, f)
}

func (c *checker) closureOf(loc ir.Loc, f *function) expr {
	return &lambdaExpr{node: node{loc, c.limited(loc, c.universe.Function(f.paramTypes(), f.result))}, function: f, callee: c.refer(f.symbol)}
}

// functionValue makes a named function a value, by wrapping it in one that has no name.
func (c *checker) functionValue(e *nameExpr, typeArgs []expr, w want) expr {
	var params []*types.Type
	s := &e.name.symbol
	if s.declaration == nil {
		s = c.librarySymbol(e.loc, e.name)
	}
	if given := c.resolveTypes(typeArgs); given == nil || s != nil && s.declaration.isBroken {
		return invalid(e.loc)
	} else if s != nil && len(given) == len(s.declaration.typeParams) && len(given) > 0 {
		if s = c.instance(e.loc, s, given); s == nil {
			return invalid(e.loc)
		}
	}
	call := &callExpr{node: e.node, name: e.name}
	adapter := &lambdaExpr{node: e.node, body: call, isAdapter: true}
	switch math, imported := mathFunctions()[e.name.text], c.nativeFunctions(e.name); {
	case s != nil && !s.declaration.isGeneric():
		params, adapter.result = s.declaration.paramTypes(), writtenType(e.loc, s.declaration.result)
	case w.isRequired() && w.typ.Kind == types.Function:
		params = w.typ.Args
	case len(imported) == 1 && imported[0].Type != nil && s == nil && math == nil:
		for _, param := range imported[0].Type.Params {
			params = append(params, c.valueType(e.loc, param.Type))
		}
		adapter.result = writtenType(e.loc, c.valueType(e.loc, imported[0].Type.Elem))
	case s == nil && math != nil:
		params = slices.Repeat([]*types.Type{types.Double}, math.arity())
	default:
		return c.errorf(e.loc, "nothing here says which types '%[1]s' is for; to call it, write %[1]s(...)", e.name.text)
	}
	if len(typeArgs) > 0 {
		call.function = &indexExpr{node: e.node, whole: e, subscripts: typeArgs}
	}
	for i, t := range params {
		v := variable{loc: e.loc, name: &name{symbol: symbol{text: "argument" + strconv.Itoa(i)}, isLibrary: true}}
		if t != nil {
			v.annotation = writtenType(e.loc, t)
		}
		adapter.params, call.args = append(adapter.params, v), append(call.args, &nameExpr{node: e.node, name: v.name})
	}
	return c.lambda(adapter, w)
}
