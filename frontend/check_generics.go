package frontend

import (
	"slices"

	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// A generic is checked only as its instances, each of which is a copy with types for its type parameters.

// inference is what the arguments so far say of a generic's type parameters. Those that are unknown are nil.
type inference struct {
	*checker
	generic *function
	args    []*types.Type
}

func (c *checker) infer(generic *function, given []*types.Type) inference {
	in := inference{c, generic, make([]*types.Type, len(generic.typeParams))}
	copy(in.args, given)
	return in
}

// match learns from the type that is given for a written one, and reports whether they can be the same.
func (in inference) match(written expr, t *types.Type) bool {
	switch e := written.(type) {
	case *nameExpr:
		if i := slices.Index(in.generic.typeParams, e.name); i >= 0 && in.args[i] == nil && t.Kind >= types.Boolean {
			in.args[i] = t
		}
	case *listExpr:
		return t.Kind == types.Array && len(e.items) > 0 && in.match(e.items[0], t.Elem)
	case *unaryExpr:
		return t.Kind == types.Pointer && in.match(e.operand, t.Elem)
	case *mapTypeExpr:
		return t.Kind == types.Map && in.match(e.key, t.Key) && in.match(e.value, t.Elem)
	case *funcTypeExpr:
		return t.Kind == types.Function && slices.EqualFunc(e.params, t.Args, in.match) && in.match(e.result, t.Elem)
	case *indexExpr:
		if t.Kind == types.Vector {
			return len(e.subscripts) > 0 && in.match(e.subscripts[0], t.Elem)
		}
		return t.Kind == types.Struct && in.structs.declared[t].name == e.whole.(*nameExpr).name && slices.EqualFunc(e.subscripts, t.Args, in.match)
	}
	return true
}

// isOpen reports whether a written type has a parameter that is still unknown.
func (in inference) isOpen(written expr) bool {
	switch e := written.(type) {
	case *nameExpr:
		i := slices.Index(in.generic.typeParams, e.name)
		return i >= 0 && in.args[i] == nil
	case *listExpr:
		return slices.ContainsFunc(e.items, in.isOpen)
	case *unaryExpr:
		return in.isOpen(e.operand)
	case *mapTypeExpr:
		return in.isOpen(e.key) || in.isOpen(e.value)
	case *funcTypeExpr:
		return slices.ContainsFunc(e.params, in.isOpen) || in.isOpen(e.result)
	case *indexExpr:
		return slices.ContainsFunc(e.subscripts, in.isOpen)
	}
	return false
}

// known returns a written type, or nil if it is open.
func (in inference) known(written expr) (t *types.Type) {
	if in.isOpen(written) {
		return nil
	}
	scope := &details{typeArgs: in.args, isLibrary: in.generic.isLibrary, neededBy: in.current, neededAt: in.generic.loc}
	in.within(&function{typeParams: in.generic.typeParams, symbol: in.generic.symbol, details: scope}, func() { t = in.resultType(written) })
	return t
}

// wanted returns the parts that are known of an open type, if it is a function's.
func (in inference) wanted(written expr) want {
	function, ok := written.(*funcTypeExpr)
	if !ok {
		return want{}
	}
	partial := &types.Type{Kind: types.Function, Elem: in.known(function.result)}
	for _, param := range function.params {
		partial.Args = append(partial.Args, in.known(param))
	}
	return want{typ: partial}
}

// accepts reports whether a function can be given some checked arguments.
func (c *checker) accepts(f *function, args []expr) bool {
	in := c.infer(f, nil)
	for i, arg := range args {
		if t := typeOf(arg); f.isGeneric() && t.Kind >= types.Boolean && !in.match(f.params[i].annotation, t) {
			return false
		}
	}
	for i, arg := range args {
		t := f.params[i].typ
		if f.isGeneric() {
			t = in.known(f.params[i].annotation)
		}
		if t == nil || t == types.Invalid || !fits(typeOf(arg), t) || typeOf(arg).Kind == types.Literal && t.Kind == types.Vector {
			return false
		}
	}
	return true
}

const functionsRound = 3

// inferenceRound says how long an argument waits for the others to give it a type.
func (c *checker) inferenceRound(arg expr) int {
	switch e := arg.(type) {
	case *listExpr:
		return 1
	case *lambdaExpr:
		return functionsRound
	case *nameExpr:
		if c.variableCalled(e.loc, e.name) == nil && c.isCallable(e.loc, e.name) {
			return functionsRound
		}
	case *checkedExpr:
		if e.typ.Kind < types.Boolean {
			return 2
		}
	}
	return 0
}

// inferInstance returns the instance that a call needs, or nil after an error. It checks the arguments that it has to.
func (c *checker) inferInstance(e *callExpr, s *symbol, given []*types.Type, w want) *symbol {
	f := s.declaration
	in, isDone := c.infer(f, given), make([]bool, len(e.args))
	c.current.isTyped = true // So the name of a function may be a value, anywhere in an argument.
	for round := range functionsRound + 1 {
		if round == 2 && w.isRequired() && w.typ.Kind >= types.Boolean && (w.typ != types.Double || len(e.args) == 0) {
			in.match(f.resultAnnotation, w.typ) // Literals may take their type from where the result goes.
		}
		for i, arg := range e.args {
			written := f.params[i].annotation
			if isDone[i] || !in.isOpen(written) || c.inferenceRound(arg) > round {
				continue
			}
			var hint want
			if c.inferenceRound(arg) == functionsRound { // Nothing else can make use of a part of a type.
				hint = in.wanted(written)
			}
			if arg = c.expr(arg, hint); round >= 2 && typeOf(arg) != types.Nil {
				arg = c.asValue(arg)
			}
			if e.args[i], isDone[i] = checked(arg), typeOf(arg).Kind >= types.Boolean; isInvalid(arg) {
				c.skipArguments(e)
				return nil
			} else if isDone[i] && !in.match(written, typeOf(arg)) {
				c.expected(arg, spell(written)+" for '"+f.params[i].name.text+"' of '"+s.text+"'")
				c.skipArguments(e)
				return nil
			}
		}
	}
	if i := slices.Index(in.args, nil); i >= 0 {
		c.errorf(e.loc, "nothing here says which type %s is; write it, as in %s[int](...)", f.typeParams[i].text, s.text)
		return nil
	}
	return c.instance(e.loc, s, in.args)
}

// spell returns a type as it is written.
func spell(written expr) string {
	all := func(list []expr) (text string) {
		for i, e := range list {
			if i > 0 {
				text += ", "
			}
			text += spell(e)
		}
		return text
	}
	switch e := written.(type) {
	case *nameExpr:
		return e.name.text
	case *numberExpr:
		return e.String()
	case *listExpr:
		return "[" + all(e.items) + "]"
	case *unaryExpr:
		return "*" + spell(e.operand)
	case *mapTypeExpr:
		return "map[" + spell(e.key) + "]" + spell(e.value)
	case *funcTypeExpr:
		return "func(" + all(e.params) + "): " + spell(e.result)
	case *indexExpr:
		return spell(e.whole) + "[" + all(e.subscripts) + "]"
	}
	return "double"
}

// instance returns a generic for some types, or nil after an error. Its body is checked later.
func (c *checker) instance(loc ir.Loc, generic *symbol, args []*types.Type) *symbol {
	key := types.Join(args, (*types.Type).ID)
	if s := generic.instances[key]; s != nil {
		return s
	} else if len(c.synthesized) >= maxInstances {
		c.errorf(loc, "the program needs over %d instances of generic functions", maxInstances)
		return nil
	}
	s := &symbol{text: generic.text + "[" + types.Join(args, (*types.Type).String) + "]", link: generic.linkName() + "[" + key + "]"}
	f := c.instantiate(loc, generic.declaration, s, args)
	s.declaration, s.definition, c.synthesized = f, f, append(c.synthesized, f)
	putUndoably(c, &generic.instances, key, s)
	return s
}

func (c *checker) instantiate(loc ir.Loc, generic *function, s *symbol, args []*types.Type) *function {
	f := generic.clone()
	f.symbol, f.typeArgs, f.neededBy, f.neededAt, f.isTyped = s, args, c.current, loc, true
	c.resolveSignature(f)
	return f
}
