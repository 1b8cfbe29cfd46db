package frontend

import (
	"fmt"
	"strings"

	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// C calls a function value through a gate that belongs to the place where it is passed. As C has nowhere
// to carry what that has captured, or its error, they go by way of a global: a _Site, which is active during the call.

// passFunction returns the text of a pointer to native code that calls a prepared argument.
func (x *nativeCall) passFunction(arg expr, signature *foreign.Type) string {
	wanted, why := x.callbackType(x.loc, signature)
	if why != "" {
		x.errorf(locOf(arg), "no function can be given for C's %s: %s", signature.Spelling, why)
		return ""
	}
	function := x.expr(arg, want{typ: wanted})
	if t := typeOf(function); t.Kind != types.Function || !x.suitsCallback(t, wanted) {
		x.expected(function, wanted.String()+" for C's "+signature.Spelling)
		return ""
	}
	made, isStatic := function.(*lambdaExpr)
	if isStatic = isStatic && len(made.function.captures) == 0; x.isKept && !isStatic {
		x.errorf(locOf(arg), "C can only keep a function that is named or written here, and captures no variable")
		return ""
	}
	site, given := x.newSite(typeOf(function)), ""
	if !x.isKept {
		given = x.bind("%s", x.hole(checked(function)))
		outer, failure := "_native"+x.uniqueSuffix(), x.bind("_noError()")
		x.before = append(x.before, fmt.Sprintf("var %s = %s; %[2]s = _activeSite(%s);", outer, site, given))
		x.after = append(x.after, fmt.Sprintf("%s = %s.error; %[2]s = %s;", failure, site, outer))
		x.last = append(x.last, "_rethrow("+failure+");")
	}
	code := func(static *lambdaExpr) string {
		return x.hole(x.callbackCode(x.loc, x.callbackGate(signature, typeOf(function), site, static)))
	}
	if !isStatic {
		return "(if " + given + " == nil then address(0) else " + code(nil) + ")"
	}
	setUndoably(x.checker, &x.natives.keepable, append(x.natives.keepable, made.function))
	return code(made)
}

// callbackType returns the type of the functions that C can call as a signature says, or why there are none.
func (c *checker) callbackType(loc ir.Loc, signature *foreign.Type) (_ *types.Type, obstacle string) {
	result := signature.Elem
	switch {
	case signature.Obstacle != "":
		return nil, signature.Obstacle
	case signature.IsVariadic:
		return nil, "it is variadic"
	case result.Kind == foreign.Reference || result.Kind == foreign.Record && !isValueRecord(result):
		return nil, "its result is not a simple value"
	}
	params := make([]*types.Type, len(signature.Params))
	for i, param := range signature.Params {
		if params[i] = c.valueType(loc, param.Type); param.Type.Kind == foreign.Record && !isValueRecord(param.Type) {
			return nil, "it takes " + param.Type.Spelling + " by value"
		}
	}
	if result.Kind == foreign.Pointer { // Nothing would keep a string alive.
		return c.universe.Function(params, c.pointerToNative(loc, result.Elem)), ""
	}
	return c.universe.Function(params, c.valueType(loc, result)), ""
}

// suitsCallback lets a function say what a pointer to void leads to, and have a result that C does not want.
func (x *nativeCall) suitsCallback(t, wanted *types.Type) bool {
	toVoid := x.pointerToNative(x.loc, voidType)
	suits := func(own, other *types.Type) bool {
		return own == other || other == toVoid && own.Kind == types.Pointer && !own.Elem.HasOwners()
	}
	ok := len(t.Args) == len(wanted.Args) && (wanted.Elem == types.Void || suits(t.Elem, wanted.Elem))
	for i := 0; ok && i < len(t.Args); i++ {
		ok = suits(t.Args[i], wanted.Args[i])
	}
	return ok
}

// newSite returns the name of a new global of the library.
func (x *nativeCall) newSite(function *types.Type) string {
	n := x.library.intern("_site" + x.uniqueSuffix())
	t := x.resolveType(x.part("_Site[%s]", x.typ(function)))
	g := &global{variable: variable{loc: x.loc, name: n, typ: t}, link: libraryPrefix + n.text}
	g.global, x.allGlobals = g, append(x.allGlobals, g)
	setUndoably(x.checker, &n.global, g)
	return n.text
}

// callbackGate makes what C calls. Given a function that captures nothing, it calls that even if the site is not active.
func (x *nativeCall) callbackGate(signature *foreign.Type, t *types.Type, site string, static *lambdaExpr) *function {
	s, raw := &script{checker: x.checker, loc: x.loc}, x.rawType(x.loc, signature.Elem)
	args := make([]string, len(t.Args))
	for i, param := range signature.Params {
		if args[i] = s.fromRaw(param.Type, argument(i), "0"); t.Args[i].Kind == types.Pointer {
			args[i] = "_view[" + s.typ(t.Args[i]) + "](0, " + argument(i) + ")"
		}
	}
	function := "_functionOf(" + site + ")"
	if static != nil {
		function = s.hole(&lateExpr{node{loc: x.loc}, func() expr { return x.closureOf(static.loc, static.function) }})
	}
	call, nothing := fmt.Sprintf("{ var _function = %s; _function(%s) }", function, strings.Join(args, ", ")), s.hole(checked(zero(x.loc, raw)))
	switch raw {
	case types.Address:
		call = "{ var _pointer = " + call + "; _leak(_pointer); _pointer.address }"
	case types.Void:
		call = "{" + call + ";" + nothing + "}"
	}
	// Once it has failed, C must be let run to its end, but the function is called no more.
	s.add("if %[1]s.error != nil then %[2]s else try %[3]s catch _error { if !%[1]s.isActive then _rethrow(_error); %[1]s.error = _error; %[2]s }", site, nothing, call)
	return x.nativeGate(x.loc, signature, s.block())
}

// nativeGate makes a function that native code can call. Its body has raw arguments, and a raw result.
func (c *checker) nativeGate(loc ir.Loc, signature *foreign.Type, body expr) *function {
	params, result := make([]*types.Type, len(signature.Params)), c.rawType(loc, signature.Elem)
	for i, param := range signature.Params {
		params[i] = c.rawType(loc, param.Type)
	}
	body = c.withFinally(loc, body, result, &blockExpr{node: node{loc: loc}})
	gate := trusted(c.gate(loc, "ksc.callback."+c.uniqueSuffix(), c.parameters(loc, params), result, body))
	gate.isExported, gate.isTyped, gate.native = false, true, signature
	return gate
}
