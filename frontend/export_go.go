package frontend

import (
	"fmt"
	"slices"

	"github.com/ksc/ksc/frontend/hostabi"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// Go and Kaleidoscope pass each other scalars as C would, and all else in memory, in Kaleidoscope's layout. What Go writes has no owners.

// HostSignatures says, by name, how Go calls each definition, each method and the [hostabi.Entry], and how each extern that Go defines is called.
// A classic program has none.
func (p *Program) HostSignatures() map[string]*hostabi.Signature { return p.checker.hostSignatures }

// HostSignatures says, by name, how each extern that Go defines is called.
func (s *Session) HostSignatures() map[string]*hostabi.Signature { return s.checker.hostSignatures }

func (c *checker) hostSignature(f *function) *hostabi.Signature {
	b := &hostabi.Signature{Loc: f.loc, Symbol: f.symbol.text, Params: f.paramTypes(), Result: f.result, Libraries: c.natives.libraries}
	putUndoably(c, &c.hostSignatures, f.symbol.text, b)
	return b
}

// obstacleInGo says why a value cannot go to Go, or come from it, if that is so.
func obstacleInGo(t *types.Type, isFromGo bool) string {
	seen := map[*types.Type]bool{}
	pending := []*types.Type{t}
	if t.Kind == types.Map {
		pending = []*types.Type{t.Key, t.Elem}
	}
	for ; len(pending) > 0; pending = pending[1:] {
		switch t := pending[0]; {
		case seen[t]:
			continue
		case t.Kind == types.Function:
			return "a function value cannot cross"
		case t.IsHandle:
			return "a pointer to " + t.String() + " can cross only by itself, and not as the result of a Go function"
		case t.Kind == types.Map:
			return "a map can cross only by itself"
		case t.Kind == types.Array && t.Count > 1 && !t.Elem.IsScalar():
			return "only scalars can cross in an array of several dimensions"
		case t.Kind == types.Pointer && isFromGo && t.Elem.HasOwners():
			return "Go cannot point to " + t.Elem.String() + ", which holds counted references"
		case t.Elem != nil:
			pending = append(pending, t.Elem)
		}
		for _, field := range pending[0].Fields {
			pending = append(pending, field.Type)
		}
		seen[pending[0]] = true
	}
	return ""
}

func (f *function) isForwarder() bool { return f.name != nil && f.name.text == hostabi.Forwarder }

func isObject(t *types.Type) bool { return t.Kind == types.Pointer && t.Elem.IsHandle }

// isObjectVariable reports whether a type leads to a pointer to a library's type, which a call may set.
func isObjectVariable(t *types.Type) bool {
	return t.Kind == types.Pointer && t.Elem.Kind == types.Pointer && t.Elem.Elem.Native != nil
}

// forGo returns the type that Go sees.
func (c *checker) forGo(loc ir.Loc, t *types.Type, isParameter bool) *types.Type {
	object := func(class *types.Type) *types.Type {
		return c.structType(loc, c.libraryName(loc, "_Object").structure, []*types.Type{class})
	}
	if isObject(t) {
		return object(t.Elem)
	} else if isParameter && isObjectVariable(t) {
		return c.universe.Pointer(object(t.Elem.Elem))
	}
	return t
}

// inFrame returns the type that stands for another there.
func (c *checker) inFrame(t *types.Type) *types.Type {
	if t.Kind != types.Map {
		return t
	}
	return c.record([]string{"keys", "values"}, []*types.Type{c.universe.Array(t.Key, 1), c.universe.Array(t.Elem, 1)})
}

func (c *checker) frameOf(list []*types.Type) *types.Type {
	names, fields := make([]string, len(list)), make([]*types.Type, len(list))
	for i, t := range list {
		names[i], fields[i] = argument(i), c.inFrame(t)
	}
	return c.record(names, fields)
}

const tooLarge = "its arguments have too many fields"

// canStayOutside reports whether a value needs no copy unless it is kept: a program can store no reference in what it leads to.
func canStayOutside(t *types.Type) bool {
	return t.Kind == types.Text || (t.Kind == types.Array || t.Kind == types.Pointer) && !t.Elem.HasOwners()
}

// adopted returns the text that makes a field of the frame a value of its own type.
func adopted(t *types.Type, i int) string {
	field := "_frame." + argument(i)
	switch {
	case t.Kind == types.Map:
		return "_mapOf(_adopt(_loans, " + field + ".keys), _adopt(_loans, " + field + ".values))"
	case t.HasOwners():
		return "_adopt(_loans, " + field + ")"
	}
	return field
}

// store sets a part of the frame, which holds nothing yet, to a variable.
func (s *script) store(place string, t *types.Type, value string) {
	if t.Kind == types.Map {
		s.add("_initialize(%s.keys, keys(%s)); _initialize(%[1]s.values, values(%[2]s));", place, value)
	} else {
		s.add("_initialize(%s, %s);", place, value)
	}
}

// exportFrame adds the gate by which Go calls a definition that has more than scalars.
func (e *exports) exportFrame(f *function, b *hostabi.Signature) {
	all := f.allTypes()
	for i := range all {
		t := e.forGo(f.loc, all[i], i < len(f.params))
		all[i] = t
		if b.Obstacle = obstacleInGo(t, i < len(f.params)); b.Obstacle != "" {
			return
		}
	}
	last := len(f.params)
	fields, result := all[:last], all[last]
	b.Params, b.Result = fields, result
	if result != types.Void && !result.HasOwners() {
		fields = all
	}
	if b.Frame = e.frameOf(fields); b.Frame == nil {
		b.Obstacle = tooLarge
		return
	}
	s, args := &script{checker: e.checker, loc: f.loc}, make([]expr, last)
	s.add("var _frame = _view[%s](0, %s);", s.typ(e.universe.Pointer(b.Frame)), argument(0))
	setsObjects, lends, after := slices.ContainsFunc(f.paramTypes(), isObjectVariable), false, ""
	for i, t := range b.Params {
		switch field := "_frame." + argument(i); {
		case isObjectVariable(f.params[i].typ):
			s.add("var _variable%d: %s = nil; if %s != nil then _variable%[1]d = &{_fromObject(*%[3]s)};", i, s.typ(f.params[i].typ), field)
			args[i], b.SharesCounts = s.part("_variable%d", i), true
			after += fmt.Sprintf("if %[2]s != nil && u64((*_variable%[1]d).address) != %[2]s.at then *%[2]s = _toObject(*_variable%[1]d);", i, field)
		case canStayOutside(t) && !e.keeps(f):
			args[i] = s.part("%s", field)
		case hostabi.ClassOf(t) == nil:
			args[i], lends = s.part("%s", adopted(t, i)), lends || t.HasOwners()
		case isObject(f.result) || setsObjects || e.keeps(f):
			args[i], b.SharesCounts = s.part("_fromObject(%s)", field), true
		default:
			args[i] = s.part("_lentObject(%s)", field)
		}
	}
	switch call := s.hole(callOf(f, args...)); {
	case isObject(f.result):
		s.store("_frame."+argument(last), result, "_toObject("+call+")")
	case result == types.Void:
		s.add("%s;", call)
	case result.Kind == types.Map:
		s.add("var _map = %s; var _result = &%s;", call, s.hole(checked(zero(f.loc, e.inFrame(result)))))
		s.store("_result", result, "_map")
		s.add("ksc_deliver(_result.address);")
	case result.HasOwners():
		s.add("var _value = %s; var _result = &_value; ksc_deliver(_result.address);", call)
	default:
		s.store("_frame."+argument(last), result, call)
	}
	s.add("%s", after)
	b.Symbol, b.CopiesArguments = hostabi.GatePrefix+f.symbol.text, e.keeps(f)
	e.gates[e.gateTo(f, b.Symbol, []*types.Type{types.Address}, types.Void, s.block(), lends)] = b
}
