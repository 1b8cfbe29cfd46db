package frontend

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// Go and Kaleidoscope pass each other scalars as C would, and all else in memory, in Kaleidoscope's layout. What Go writes has no owners.

const (
	// GatePrefix starts the symbol of a definition that has a frame. The rest is its name.
	GatePrefix = "ksc.gate."
	// Deliver names a function, void (void *), that a [Border] needs of whoever calls it.
	Deliver = "ksc.deliver"
	// Finish names the function, of type () -> (), that releases the globals of a program that has [Options.ForGo], if any need that.
	Finish = "ksc.finish"
	// Release names the function, void (uint64_t block), by which Go gives up an object. A program has it if that has [Options.ForGo] and imports a library.
	Release = "ksc.release"
	// Forwarder names a definition that Go has written to call a library. No predeclared function gets its calls.
	Forwarder = "ksc_go_forward"
)

// A Border is how a function of a typed program is called from Go, or how it calls one of Go's.
//
// A definition with a Frame takes the address of one. If its result has owners, it passes the address of that to [Deliver],
// and then releases it. An extern with a Frame takes its address and false. If its result has owners, it is called again
// with true once that has been copied.
type Border struct {
	Loc    ir.Loc
	Symbol string
	Params []*types.Type
	Result *types.Type
	// Frame is a struct of the arguments, and then of the result unless that is void or is delivered. A map
	// is there, and is delivered, as a struct of two arrays: its keys and its values. With only scalars there is no Frame.
	Frame *types.Type
	// Obstacle says why it cannot be called, if that is so.
	Obstacle string
	// Keeps says that it copies its arguments, as they could outlast the call. An array's rows must then have no gaps.
	Keeps bool
	// Shares says that it may change counts that other calls can reach, and Starts that it gives the globals
	// their values, unless a call has done so. No two calls may do either at once.
	Shares, Starts bool
	// Libraries are those that the program imports, whose names Go's types may have.
	Libraries []*foreign.Library
}

// Borders returns those of the definitions, the methods, the externs that Go defines and the [Entry], by name. A classic program has none.
func (p *Program) Borders() map[string]*Border { return p.checker.borders }

// Borders returns those of the externs that Go defines, by name.
func (s *Session) Borders() map[string]*Border { return s.checker.borders }

func (c *checker) border(f *function) *Border {
	b := &Border{Loc: f.loc, Symbol: f.symbol.text, Params: f.paramTypes(), Result: f.result, Libraries: c.natives.libraries}
	put(c, &c.borders, f.symbol.text, b)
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

func (f *function) isForwarder() bool { return f.name != nil && f.name.text == Forwarder }

func isObject(t *types.Type) bool { return t.Kind == types.Pointer && t.Elem.IsHandle }

// isObjectVariable reports whether a type leads to a pointer to a library's type, which a call may set.
func isObjectVariable(t *types.Type) bool {
	return t.Kind == types.Pointer && t.Elem.Kind == types.Pointer && t.Elem.Elem.Native != nil
}

// IsValue reports whether Kaleidoscope has values of a library's type, rather than only pointers to it.
func IsValue(t *foreign.Type) bool { return scalarOf(t) != nil || isValueRecord(t) }

// IsSameRecord reports whether two types, perhaps of two libraries, are taken for one.
func IsSameRecord(a, b *foreign.Type) bool { return isSameRecord(a, b) }

// Members returns the fields of a record and of its bases, but for the virtual ones, at their offsets in it.
func Members(t *foreign.Type) []foreign.Field { return membersOf(t) }

// PathToBase returns the way from a class to a public base or to itself, if there is just one.
func PathToBase(from, to *foreign.Type) (path []foreign.Base, ok bool) {
	if paths := basePaths(from, to); len(paths) == 1 {
		return paths[0], true
	}
	return nil, false
}

// ClassOf returns the library's type that a type in a [Border] points to, if it stands for such a pointer: as a struct
// of two words, which are the block that Go must give to [Release], and the address.
func ClassOf(t *types.Type) *types.Type {
	if t.Kind == types.Struct && len(t.Args) == 1 && strings.HasPrefix(t.ID(), "ksc._Object[") {
		return t.Args[0]
	}
	return nil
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

func (x *crossing) toGo() *ir.Diagnostic {
	f := x.extern
	b, all := x.border(f), f.allTypes()
	if f.hasOnly(isBare) {
		return nil
	}
	for i, t := range all {
		if why := obstacleInGo(t, i == len(f.params)); why != "" && (i == len(f.params) || !isObject(t)) {
			return x.refuse("Go", i, why)
		}
	}
	if b.Frame = x.frameOf(slices.DeleteFunc(all, func(t *types.Type) bool { return t == types.Void })); b.Frame == nil {
		return f.loc.Errorf("'%s' cannot be Go's: %s", f.name.text, tooLarge)
	}
	x.add("var _frame = &%s;", x.hole(checked(zero(x.loc, b.Frame))))
	for i, t := range b.Params {
		x.store("_frame."+argument(i), t, argument(i))
	}
	x.types = []*types.Type{types.Address, types.Bool}
	host := x.bare(types.Void)
	call := func(isDone string) {
		x.add("%s;", x.hole(callOf(host, x.part("_frame.address"), x.part("%s", isDone))))
	}
	if call("false"); f.result.HasOwners() {
		x.add("var _loans = _newLoans(); var _result = %s;", adopted(f.result, len(f.params)))
		call("true")
		x.add("_result")
	} else if f.result != types.Void {
		x.add("%s", adopted(f.result, len(f.params)))
	}
	return nil
}

// exportFrame adds the gate by which Go calls a definition that has more than scalars.
func (e *exports) exportFrame(f *function, b *Border) {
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
	setsObjects, after := slices.ContainsFunc(f.paramTypes(), isObjectVariable), ""
	for i, t := range b.Params {
		switch field := "_frame." + argument(i); {
		case isObjectVariable(f.params[i].typ):
			s.add("var _variable%d: %s = nil; if %s != nil then _variable%[1]d = &{_fromObject(*%[3]s)};", i, s.typ(f.params[i].typ), field)
			args[i], b.Shares = s.part("_variable%d", i), true
			after += fmt.Sprintf("if %[2]s != nil && u64((*_variable%[1]d).address) != %[2]s.at then *%[2]s = _toObject(*_variable%[1]d);", i, field)
		case ClassOf(t) == nil:
			args[i] = s.part("%s", adopted(t, i))
		case isObject(f.result) || setsObjects || e.keeps(f):
			args[i], b.Shares = s.part("_fromObject(%s)", field), true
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
	b.Symbol, b.Keeps = GatePrefix+f.symbol.text, e.keeps(f)
	e.gates[e.gateTo(f, b.Symbol, []*types.Type{types.Address}, types.Void, s.block(), true)] = b
}
