package frontend

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// A nativeCall builds the script for a call of a library. Each argument goes in a variable, which keeps it alive.
type nativeCall struct {
	*script
	args []string // The text of each raw argument.
	// waiting makes some of those, by their places, from memory that a later argument could still change.
	waiting []func()
	// before has the statements that nothing may come between and the call, and onReturn the one for when that has not thrown.
	// after has those that follow even if it has, and last those that may themselves throw.
	before, after, last []string
	onReturn            string
	copied              []copiedPointers
	// lenders has the variables that a pointer in the result may lead into. Of those, so many outlast the script.
	lenders []string
	lasting int
	// isKept says that there is no call, but a store that outlasts the script.
	isKept bool
}

// bind adds a variable with a new name, which it returns.
func (x *nativeCall) bind(format string, args ...any) string {
	name := "_native" + x.uniqueSuffix()
	x.add("var %s = %s;", name, fmt.Sprintf(format, args...))
	return name
}

// afterArguments puts off the making of the next raw argument until all have been evaluated, and returns a stand-in for it.
func (x *nativeCall) afterArguments(raw func() string) string {
	i := len(x.args)
	x.waiting = append(x.waiting, func() { x.args[i] = raw() })
	return "_waiting"
}

// namedNativeCall checks a call of a library's function or type. It returns nil if there is none, or if the call is better left to a predeclared function.
func (c *checker) namedNativeCall(e *callExpr) expr {
	n := e.name
	isPredeclared := func() bool {
		return !c.current.isForwarder() && (c.builtinCalled(n) != nil || c.librarySymbol(e.loc, n) != nil || c.typeCalled(n) != nil)
	}
	if overloads := c.nativeFunctions(n); overloads != nil {
		c.nativeArguments(e)
		if isPredeclared() && !c.suitsBetter(overloads, e) {
			return nil
		}
		return c.overloadedCall(e, n.text, overloads, "")
	} else if v := findNative(c, n, (*foreign.Library).Variable); v != nil && !isPredeclared() {
		return c.indirectCall(e, c.nativeValue(&nameExpr{node: e.node, name: n}))
	} else if n.text == "delete" && len(e.args) == 1 && len(c.natives.libraries) > 0 {
		return c.deletion(e)
	}
	native := findNative(c, n, (*foreign.Library).Type)
	switch {
	case native == nil || isPredeclared() || n.structure != nil && c.natives.records[n.structure.instances[""]] == nil:
		return nil
	case scalarOf(native) != nil:
		return c.conversion(e, scalarOf(native))
	}
	c.nativeArguments(e)
	return c.construction(e, native, native.Constructors())
}

// suitsBetter reports whether a call is for a library's function, rather than for the predeclared one of that name, which takes any number as it is.
func (c *checker) suitsBetter(overloads []*foreign.Function, e *callExpr) bool {
	best, least := c.cheapest(overloads, e.args)
	return len(best) > 0 && best[0].Obstacle == "" && least < narrowing && (least < converting || mathFunctions()[e.name.text] == nil)
}

// nativeMethodCall checks a call of a method of a library's class, or returns nil if there is none.
func (c *checker) nativeMethodCall(e *callExpr, f *fieldExpr, receiver expr, r *record) expr {
	isIt := func(method *foreign.Function) bool { return method.Name == f.name.text }
	classes := declarersOf(r.Type, func(class *foreign.Type) bool { return slices.ContainsFunc(class.Methods(), isIt) })
	if len(classes) == 0 {
		if field := c.nativeField(f, receiver); field != nil {
			return c.indirectCall(e, field)
		}
		return nil
	} else if len(classes) > 1 {
		c.errorf(f.loc, "%s has the method '%s' from more than one base", cellName(r.Type), f.name.text)
		return c.skipArguments(e)
	}
	m, _ := c.inside(f.node, receiver)
	c.nativeArguments(e)
	e.args, e.loc = slices.Insert(e.args, 0, checked(c.pointerAt(f.loc, m, c.pointerToNative(f.loc, r.Type)))), f.loc
	overloads := slices.DeleteFunc(slices.Clone(classes[0].Methods()), func(method *foreign.Function) bool { return !isIt(method) })
	return c.overloadedCall(e, f.name.text, overloads, "")
}

var nativeOperators = map[token]string{
	'+': "add", '-': "subtract", '*': "multiply", '/': "divide",
	tokEqual: "equal", tokNotEqual: "not_equal", '<': "less", '>': "greater", tokLessEqual: "less_equal", tokGreaterEqual: "greater_equal",
}

// nativeOperator checks one that a library defines for some checked operands, or returns nil if there is none.
func (c *checker) nativeOperator(e *binaryExpr, operator token) expr {
	classOf := func(operand expr) *record {
		if t := typeOf(operand); t.Kind == types.Pointer && t.Elem.IsHandle {
			return c.natives.records[t.Elem]
		}
		return c.natives.records[typeOf(operand)]
	}
	if nativeOperators[operator] == "" || classOf(e.lhs) == nil && classOf(e.rhs) == nil || typeOf(e.lhs) == types.Nil || typeOf(e.rhs) == types.Nil {
		return nil
	}
	n, args := c.names.intern("operator_"+nativeOperators[operator]), []expr{checked(e.lhs), checked(e.rhs)}
	if best, _ := c.cheapest(c.nativeFunctions(n), args); len(best) > 0 {
		return c.overloadedCall(&callExpr{node: e.node, args: args}, n.text, best, "")
	} else if r := classOf(e.lhs); r != nil {
		if call := c.nativeMethodCall(&callExpr{node: e.node, args: args[1:]}, &fieldExpr{node: e.node, name: n}, e.lhs, r); call != nil {
			return call
		}
	}
	if operator != tokNotEqual {
		return nil
	} else if equal := c.nativeOperator(e, tokEqual); equal != nil {
		return c.expand(e.loc, want{}, "!$0", checked(equal))
	}
	return nil
}

// nativeCode returns the type of the function that a pointer leads to, or nil if it is no such.
func (c *checker) nativeCode(t *types.Type) *foreign.Type {
	if t.Kind != types.Pointer {
		return nil
	} else if r := c.natives.records[t.Elem]; r != nil && r.Kind == foreign.Func {
		return r.Type
	}
	return nil
}

// pointerCall checks a call through a checked pointer to native code.
func (c *checker) pointerCall(e *callExpr, pointer expr, signature *foreign.Type) expr {
	c.nativeArguments(e)
	x := c.newNativeCall(e.loc)
	code := x.bind("&*%s", x.hole(checked(pointer)))
	f := &foreign.Function{Name: "the function", Spelling: signature.Spelling, Type: signature, Obstacle: signature.Obstacle}
	return x.finish(f, e.args, code+".address", "")
}

func (c *checker) newNativeCall(loc ir.Loc) *nativeCall {
	return &nativeCall{script: &script{checker: c, loc: loc}}
}

func (c *checker) overloadedCall(e *callExpr, name string, overloads []*foreign.Function, result string) expr {
	f := c.choose(e.loc, name, overloads, e.args)
	if f == nil {
		return invalid(e.loc)
	}
	return c.newNativeCall(e.loc).finish(f, e.args, "", result)
}

// finish adds a call, and checks the script. Its value is the call's, unless the text of another is given.
func (x *nativeCall) finish(f *foreign.Function, args []expr, code, value string) expr {
	result, ok := x.call(f, args, code)
	if !ok {
		return invalid(x.loc)
	} else if value == "" && result == "" {
		return x.expr(x.block(), discarded)
	}
	x.add("%s", cmp.Or(value, result))
	block := x.block().(*blockExpr)
	block.makesObject = value != "" || f.Type.Elem.Kind == foreign.Record
	block.isLasting = !block.makesObject && x.lasting == len(x.lenders)
	return x.expr(block, want{})
}

// call adds one, of the function's own code unless the text of an address is given. It returns the text of any result.
func (x *nativeCall) call(f *foreign.Function, args []expr, code string) (result string, ok bool) {
	if f.Obstacle != "" {
		x.errorf(x.loc, "'%s' cannot be called: %s", f.Name, f.Obstacle)
		return "", false
	} else if !x.passAll(f, args) {
		return "", false
	}
	for _, pass := range x.waiting {
		pass()
	}
	if f.IsVirtual && code == "" {
		x.args[0] = x.bind("%s", x.args[0])
		code = x.hole(virtualCode(x.part("%s", x.args[0]), f.Slot))
	} else if code == "" {
		code = x.hole(symbolAddress(x.loc, f.Symbol))
	}
	t, into := f.Type.Elem, ""
	raw := x.rawType(x.loc, t)
	if t.Kind == foreign.Record && raw == types.Address {
		if into, ok = x.newObject(t); !ok {
			return "", false
		}
		raw, x.args, x.onReturn = types.Void, append(x.args, into+".address"), x.destroyer(t, into)
	}
	operands := []expr{x.part("%s", code)}
	for _, arg := range x.args {
		operands = append(operands, x.part("%s", arg))
	}
	result = x.guarded(x.hole(x.callNative(x.loc, f.Type, raw, into != "", operands)), raw)
	switch {
	case into != "":
		return x.fromRaw(t, into+".address", into+".owner"), true
	case raw == types.Void:
		return "", true
	}
	return x.fromRaw(t, result, x.lender(f, result)), true
}

func (x *nativeCall) passAll(f *foreign.Function, args []expr) (ok bool) {
	params, hidden := f.Type.Params, 0
	if f.Class != nil {
		hidden = 1
	}
	if len(args) < len(params) || len(args) > len(params) && !f.Type.IsVariadic {
		d := x.wrongCount(&callExpr{node: node{loc: x.loc}, args: args[hidden:]}, f.Name, len(params)-hidden)
		d.Message += "; it is " + f.Spelling
		x.report(d)
		return false
	}
	x.checkFormat(f, args)
	ok = true
	for i, arg := range args {
		if i < len(params) {
			ok = x.pass(arg, params[i]) && ok
		} else {
			ok = x.passVariadic(arg) && ok
		}
	}
	return ok
}

// guarded adds the text of a call and what must follow it, and returns the variable that has any result.
func (x *nativeCall) guarded(call string, raw *types.Type) (result string) {
	if x.onReturn != "" {
		call = "{" + call + ";" + x.onReturn + "}"
	}
	for _, pointers := range x.copied {
		x.after = append(x.after, x.takeBack(pointers))
	}
	if len(x.after) > 0 && x.mayThrowNatively() {
		thrown := x.bind("_noError()")
		call = fmt.Sprintf("try %s catch _error { %s = _error; %s }", call, thrown, x.hole(checked(zero(x.loc, raw))))
		x.last = append(x.last, "_rethrow("+thrown+");")
	}
	if x.add("%s", strings.Join(x.before, "")); raw == types.Void {
		x.add("%s;", call)
	} else {
		result = x.bind("%s", call)
	}
	slices.Reverse(x.after)
	x.add("%s", strings.Join(slices.Concat(x.after, x.last), ""))
	return result
}

// lender returns the text of the block that an address in the result keeps alive: an argument that it
// leads into, or the object whose method has given a reference.
func (x *nativeCall) lender(f *foreign.Function, address string) string {
	if f.Class != nil && f.Type.Elem.Kind == foreign.Reference {
		return ownerAmong(x.lenders[1:], address, x.lenders[0]+".owner")
	}
	return ownerAmong(x.lenders, address, "address(0)")
}

func ownerAmong(lenders []string, address, otherwise string) string {
	for _, lender := range lenders {
		otherwise = fmt.Sprintf("_ownerOf(%s, %s, %s)", address, otherwise, lender)
	}
	return otherwise
}
