package frontend

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// An extern that nothing in the program defines is a function of C, of MLIR or of Go. If it has more than scalars, the checker
// gives it a definition after all: a bridge, which takes the arguments apart and calls a raw extern of numbers and addresses.

const bridgePrefix = "ksc.extern."

func (s *symbol) isBridged() bool { return strings.HasPrefix(s.link, bridgePrefix) }

// argument names a parameter of a bridge or a gate.
func argument(i int) string { return "_argument" + strconv.Itoa(i) }

func (c *checker) parameters(loc ir.Loc, list []*types.Type) []variable {
	params := make([]variable, len(list))
	for i, t := range list {
		params[i] = variable{loc: loc, name: c.library.intern(argument(i)), typ: t}
	}
	return params
}

// trusted lets a function do all that the library may. Like an instance of a generic, it passes on the effects of a program's code.
func trusted(f *function) *function {
	f.isLibrary, f.typeArgs = true, []*types.Type{}
	return f
}

// A bridgeBuilder writes the bridge for one extern.
type bridgeBuilder struct {
	script
	extern *function
	// What the raw extern is given.
	types []*types.Type
	args  []expr
}

func (x *bridgeBuilder) pass(t *types.Type, format string, args ...any) {
	x.types, x.args = append(x.types, t), append(x.args, x.part(format, args...))
}

// declareRawExtern declares the function that is really called.
func (x *bridgeBuilder) declareRawExtern(result *types.Type) *function {
	f := &function{kind: extern, loc: x.loc, name: x.extern.name, params: x.parameters(x.loc, x.types), result: result, details: &details{isLibrary: true}}
	f.symbol = &symbol{text: f.name.text, declaration: f, effects: x.extern.symbol.effects}
	x.synthesized = append(x.synthesized, f)
	return f
}

// call returns the text of a call of the raw extern.
func (x *bridgeBuilder) call(result *types.Type) string {
	return x.hole(callOf(x.declareRawExtern(result), x.args...))
}

func isScalarOrVoid(t *types.Type) bool { return t.IsScalar() || t == types.Void }

func (f *function) allTypes() []*types.Type { return append(f.paramTypes(), f.result) }

func (f *function) hasOnly(accepts func(*types.Type) bool) bool {
	return !slices.ContainsFunc(f.allTypes(), func(t *types.Type) bool { return !accepts(t) })
}

// linkExtern makes an extern without a definition callable, or says why it cannot be.
func (c *checker) linkExtern(f *function) *ir.Diagnostic {
	if f.isBroken || slices.Contains(f.allTypes(), types.Invalid) {
		return nil
	}
	s, linked := f.symbol, c.options.Functions[f.name.text]
	if linked != nil && linked.IsPrivate() {
		linked = nil
	}
	isGo := slices.Contains(c.options.Hosted, s.text) && linked == nil
	if c.options.Export && (isGo || classicExternNamed(s.text).arity == 0) {
		s.overwrites, s.overwritesUserMemory = true, true // It may call the program.
	}
	x := &bridgeBuilder{script: script{checker: c, loc: f.loc}, extern: f}
	var err *ir.Diagnostic
	switch {
	case s != &f.name.symbol && !f.hasOnly(isScalarOrVoid):
		err = f.loc.Errorf("'%s' has no definition, and only Kaleidoscope can give it one", s.text)
	case linked != nil:
		err = x.toMLIR(linked)
	case f.hasClassicSignature() && c.hostSignatures[s.text] == nil: // In a session, an earlier extern may have left one.
		err = classicExternMismatch(f)
	case isGo:
		err = x.toGo()
	default:
		err = x.toC()
	}
	if err == nil && x.text.Len() > 0 {
		bridge := &function{kind: definition, loc: f.loc, name: f.name, symbol: s, isTyped: true, details: &details{isHidden: true}}
		bridge.params, bridge.result, bridge.body = c.parameters(f.loc, f.paramTypes()), f.result, x.block()
		setUndoably(c, &s.link, bridgePrefix+s.text)
		setUndoably(c, &s.definition, trusted(bridge))
		c.synthesized = append(c.synthesized, bridge)
	}
	return err
}

func (x *bridgeBuilder) toC() *ir.Diagnostic {
	f := x.extern
	if fixed := fixedParameters(f.name.text); fixed > 0 && len(f.params) > fixed && !x.options.links(f.name.text) {
		return f.loc.Errorf("the C library's '%s' is variadic, so an extern cannot give it more than %s; import the library instead", f.name.text, plural(fixed, "argument"))
	} else if f.hasOnly(isScalarOrVoid) {
		return nil
	}
	for i, t := range f.allTypes() {
		if why := obstacleInC(t, i == len(f.params)); why != "" {
			return x.refuse("C", i, why)
		}
	}
	if slices.ContainsFunc(f.allTypes(), needsDescription) {
		x.callDescribed()
		return nil
	}
	for i := range f.params {
		x.passToC(i)
	}
	x.add("%s", x.resultFromC())
	return nil
}

// refuse blames a parameter, or the result, which comes after them.
func (x *bridgeBuilder) refuse(language string, i int, why string) *ir.Diagnostic {
	f := x.extern
	if i == len(f.params) {
		return f.loc.Errorf("'%s' has no definition, and %s cannot return %s: %s", f.name.text, language, f.result, why)
	}
	return f.params[i].loc.Errorf("'%s' has no definition, and %s cannot be given %s: %s", f.name.text, language, f.params[i].typ, why)
}

// obstacleInC says why a function of C cannot take or return a type, if that is so.
func obstacleInC(t *types.Type, isResult bool) string {
	switch t.Kind {
	case types.Struct, types.Function:
		return obstacleByValue(t, isResult)
	case types.Vector:
		return "a vector goes only by pointer"
	case types.Map:
		return "C has no maps"
	case types.Array, types.Pointer:
		switch {
		case t.Kind == types.Array && isResult:
			return "nothing would say how long it is"
		case t.Count > 1:
			return "its rows may have gaps between them"
		case t.Elem.HasOwners():
			return t.Elem.String() + " holds counted references"
		}
	}
	return ""
}

func (x *bridgeBuilder) passToC(i int) {
	switch t := x.extern.params[i].typ; t.Kind {
	case types.Text:
		x.add("var _text%d = _toC(%s);", i, argument(i))
		x.pass(types.Address, "_text%d.address", i)
	case types.Array, types.Pointer:
		x.pass(types.Address, "%s.address", argument(i))
	default:
		x.pass(t, "%s", argument(i))
	}
}

// resultFromC returns the text of the call. A string is copied while the arguments, which it may be a part of, are still there.
func (x *bridgeBuilder) resultFromC() string {
	switch t := x.extern.result; t.Kind {
	case types.Text:
		return "var _result = _stringFromC(" + x.call(types.Address) + ") in _result"
	case types.Pointer:
		return "_view[" + x.typ(t) + "](0, " + x.call(types.Address) + ")"
	case types.Nothing:
		return x.call(t) + ";"
	default:
		return "var _result = " + x.call(t) + " in _result"
	}
}

// fixedParameters returns how many a variadic function of the C library has, and zero for any other name.
func fixedParameters(name string) int {
	switch name {
	case "printf", "scanf", "syscall", "prctl":
		return 1
	case "fprintf", "sprintf", "dprintf", "asprintf", "fscanf", "sscanf", "syslog", "open", "fcntl", "ioctl", "execl", "execle", "execlp":
		return 2
	case "snprintf", "openat":
		return 3
	}
	return 0
}

// extensions returns the attributes by which C's conventions widen the narrow integers among some types.
func extensions(list ...*types.Type) ir.Attribute {
	all := make([]ir.Attribute, len(list))
	for i, t := range list {
		if all[i] = (ir.DictAttr{}); isNarrow(t) && t.Kind == types.Signed {
			all[i] = ir.DictAttr{}.With("llvm.signext", ir.UnitAttr{})
		} else if isNarrow(t) {
			all[i] = ir.DictAttr{}.With("llvm.zeroext", ir.UnitAttr{})
		}
	}
	return ir.ArrayAttr{List: ir.ListOf(all...)}
}

func isNarrow(t *types.Type) bool { return t == types.Bool || t.IsInteger() && t.Bits < 32 }
