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

// A nativeCall is the script of one in the making. Each argument goes in a variable, which keeps it alive.
type nativeCall struct {
	*script
	args []string // The text of each raw argument.
	// after has the statements that follow the call even if it throws, and last those that may themselves throw.
	after, last []string
	// lenders has the variables that a pointer in the result may lead into.
	lenders []string
	// isKept says that there is no call, but a store that outlasts the script.
	isKept bool
}

// bind adds a variable with a new name, which it returns.
func (x *nativeCall) bind(format string, args ...any) string {
	name := "_native" + x.unique()
	x.add("var %s = %s;", name, fmt.Sprintf(format, args...))
	return name
}

// namedNativeCall checks a call of a library's function or type. It returns nil if there is none, or if the call is better left to a predeclared function.
func (c *checker) namedNativeCall(e *callExpr) expr {
	n := e.name
	if overloads := c.nativeFunctions(n); overloads != nil {
		c.nativeArguments(e)
		isPredeclared := c.builtinCalled(n) != nil || c.librarySymbol(e.loc, n) != nil || c.typeCalled(n) != nil
		if best, cost := c.cheapest(overloads, e.args); isPredeclared && (len(best) == 0 || cost >= narrowing || best[0].Obstacle != "") {
			return nil
		}
		return c.overloadedCall(e, n.text, overloads, "")
	} else if v := findNative(c, n, (*foreign.Library).Variable); v != nil {
		return c.indirectCall(e, c.nativeValue(&nameExpr{node: e.node, name: n}))
	} else if n.text == "delete" && len(e.args) == 1 && len(c.natives.libraries) > 0 {
		return c.deletion(e)
	}
	native := findNative(c, n, (*foreign.Library).Type)
	switch {
	case native == nil || c.isCallable(e.loc, n) || c.typeCalled(n) != nil || n.structure != nil && c.natives.records[n.structure.instances[""]] == nil:
		return nil
	case scalarOf(native) != nil:
		return c.conversion(e, scalarOf(native))
	}
	c.nativeArguments(e)
	return c.construction(e, native)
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
	s := &script{checker: c, loc: f.loc}
	s.add("_view[%s](_whole.owner, %s)", s.typ(c.pointerToNative(f.loc, r.Type)), m.address(s))
	c.nativeArguments(e)
	e.args, e.loc = slices.Insert(e.args, 0, checked(c.expr(s.block(), want{}))), f.loc
	overloads := slices.DeleteFunc(slices.Clone(classes[0].Methods()), func(method *foreign.Function) bool { return !isIt(method) })
	return c.overloadedCall(e, f.name.text, overloads, "")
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

// cheapest returns the overloads that need the least conversion of some arguments.
func (c *checker) cheapest(overloads []*foreign.Function, args []expr) (best []*foreign.Function, least cost) {
	least = impossible
	for _, f := range overloads {
		if f.Type == nil || len(args) < len(f.Type.Params) || len(args) > len(f.Type.Params) && !f.Type.IsVariadic {
			continue
		}
		total := converting * cost(len(args)-len(f.Type.Params))
		for i, param := range f.Type.Params {
			_, more := c.passing(args[i], param.Type)
			total += more
		}
		if total < least {
			best, least = nil, total
		}
		if total == least && total < impossible {
			best = append(best, f)
		}
	}
	return best, least
}

// choose returns the overload that some arguments are for, or nil after an error.
func (c *checker) choose(loc ir.Loc, name string, overloads []*foreign.Function, args []expr) *foreign.Function {
	if slices.ContainsFunc(args, isInvalid) {
		return nil
	} else if len(overloads) == 1 { // It will say for itself what is wrong.
		return overloads[0]
	}
	best, _ := c.cheapest(overloads, args)
	if len(best) == 1 {
		return best[0]
	}
	d := loc.Errorf("more than one '%s' takes these arguments; convert them to the types of the one that you mean", name)
	if len(best) == 0 {
		d, best = loc.Errorf("no '%s' takes these arguments", name), overloads
	}
	for _, f := range best[:min(len(best), maxErrors)] {
		d.Message += "\n  there is " + f.Spelling
	}
	c.report(d)
	return nil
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
		raw, x.args = types.Void, append(x.args, into+".address")
	}
	operands := []expr{x.part("%s", code)}
	for _, arg := range x.args {
		operands = append(operands, x.part("%s", arg))
	}
	call := x.hole(x.callNative(x.loc, f.Type, raw, into != "", operands))
	if into != "" {
		call = "{" + call + ";" + x.destroyer(t, into) + "}"
	}
	result = x.guarded(call, raw)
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
	if len(x.after) > 0 && x.mayThrowNatively() {
		thrown := x.bind("_noError()")
		call = fmt.Sprintf("try %s catch _error { %s = _error; %s }", call, thrown, x.hole(checked(zero(x.loc, raw))))
		x.last = append(x.last, "_rethrow("+thrown+");")
	}
	if raw == types.Void {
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
	owner := "address(0)"
	for i, lender := range x.lenders {
		if i == 0 && f.Class != nil && f.Type.Elem.Kind == foreign.Reference {
			owner = lender + ".owner"
		} else {
			owner = fmt.Sprintf("_ownerOf(%s, %s, %s)", address, owner, lender)
		}
	}
	return owner
}
