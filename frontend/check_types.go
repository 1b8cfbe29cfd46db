package frontend

import (
	"slices"

	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// These stop generics that ask for ever more types.
const maxTypeLength, maxInstances = 1000, 50_000

const maxLanes = 64

// structs is what the checker knows of the types that are structs.
type structs struct {
	declared map[*types.Type]*structure
	// incomplete lists those whose fields have yet to be resolved, and open those for which that has begun.
	incomplete []*types.Type
	open       map[*types.Type]bool
	depth      int // Of the calls that are resolving a type.
	mayCycle   map[*types.Type]bool
}

func (c *checker) typeOr(written expr, absent *types.Type) *types.Type {
	if written == nil {
		return absent
	}
	return c.resolveType(written)
}

func (c *checker) resultType(written expr) *types.Type {
	if n, ok := written.(*nameExpr); ok && n.name.text == "void" && n.name.structure == nil {
		return types.Void
	}
	return c.typeOr(written, types.Double)
}

// resolveType returns the type that an expression spells.
func (c *checker) resolveType(written expr) *types.Type {
	t := c.resolvePointee(written)
	if _, isChecked := written.(*checkedExpr); t.IsHandle && !isChecked && !c.current.isLibrary {
		return typeOf(c.onlyByPointer(locOf(written), t))
	}
	return t
}

// resolvePointee also accepts a type that has no values.
func (c *checker) resolvePointee(written expr) *types.Type {
	c.structs.depth++
	t := c.limited(locOf(written), c.spelledType(written))
	c.structs.depth--
	c.completeStructs()
	return t
}

func (c *checker) limited(loc ir.Loc, t *types.Type) *types.Type {
	if len(t.String()) > maxTypeLength {
		return c.badType(loc, "this type is too long: its name has over %d characters", maxTypeLength)
	}
	return t
}

func (c *checker) badType(loc ir.Loc, format string, args ...any) *types.Type {
	return typeOf(c.errorf(loc, format, args...))
}

// resolveTypes returns nil if any has an error.
func (c *checker) resolveTypes(list []expr) []*types.Type {
	resolved := make([]*types.Type, len(list))
	for i, written := range list {
		resolved[i] = c.resolveType(written)
	}
	if slices.Contains(resolved, types.Invalid) {
		return nil
	}
	return resolved
}

func (c *checker) spelledType(written expr) *types.Type {
	switch e := written.(type) {
	case *checkedExpr:
		return e.typ
	case *nameExpr:
		return c.namedType(e)
	case *indexExpr:
		return c.instanceType(e)
	case *listExpr:
		return c.arrayType(e)
	case *unaryExpr:
		if e.operator != '*' {
			break
		} else if elem := c.resolvePointee(e.operand); elem != types.Invalid {
			return c.universe.Pointer(elem)
		}
		return types.Invalid
	case *mapTypeExpr:
		if args := c.resolveTypes([]expr{e.key, e.value}); args != nil {
			if table := c.structType(e.loc, c.libraryName(e.loc, "_Table").structure, args); table != types.Invalid {
				return c.universe.Map(table)
			}
		}
		return types.Invalid
	case *funcTypeExpr:
		if params, result := c.resolveTypes(e.params), c.resultType(e.result); params != nil && result != types.Invalid {
			return c.universe.Function(params, result)
		}
		return types.Invalid
	}
	return c.badType(locOf(written), "expected a type")
}

// typeCalled returns the type, other than a struct, that a name has in the function in hand, or nil.
func (c *checker) typeCalled(n *name) *types.Type {
	for f := c.current; f != nil; f = f.parent {
		if i := slices.Index(f.typeParams, n); i >= 0 && i < len(f.typeArgs) {
			return f.typeArgs[i]
		}
	}
	if n.isLibrary && n.text == "address" {
		return types.Address
	} else if n.structure != nil {
		return nil
	}
	return types.Predeclared(n.text)
}

func (c *checker) structCalled(loc ir.Loc, n *name) *structure {
	if n.isLibrary {
		return c.libraryName(loc, n.text).structure
	}
	return n.structure
}

func (c *checker) namedType(e *nameExpr) *types.Type {
	if t := c.typeCalled(e.name); t != nil {
		return t
	} else if s := c.structCalled(e.loc, e.name); s != nil {
		return c.structType(e.loc, s, nil)
	} else if t := c.nativeType(e.loc, e.name); t != nil {
		return t
	}
	hint := map[string]string{"f64": "double", "float64": "double", "f32": "float", "float32": "float", "byte": "u8", "int64": "int", "int32": "i32", "uint": "u64"}[e.name.text]
	if hint != "" {
		hint = "; did you mean '" + hint + "'?"
	} else {
		known := []string{"double", "float", "int", "bool", "string"}
		for _, s := range c.structs.declared {
			known = append(known, s.name.text)
		}
		hint = suggest(e.name, append(known, c.nativeNames(func(all foreign.Names) []string { return all.Types })...))
	}
	return c.badType(e.loc, "unknown type '%s'%s", abridge(e.name.text), hint)
}

func (c *checker) instanceType(e *indexExpr) *types.Type {
	generic, ok := e.whole.(*nameExpr)
	if !ok {
		return c.badType(e.loc, "expected a type")
	}
	if s := c.structCalled(e.loc, generic.name); s != nil {
		if args := c.resolveTypes(e.subscripts); args != nil {
			return c.structType(generic.loc, s, args)
		}
		return types.Invalid
	}
	if generic.name.text != "vec" {
		if c.namedType(generic) != types.Invalid {
			c.errorf(e.loc, "'%s' takes no type arguments", generic.name.text)
		}
		return types.Invalid
	} else if len(e.subscripts) != 2 {
		return c.badType(e.loc, "a vector needs a type and a number of lanes, as in vec[float, 4]")
	}
	switch elem, lanes := c.resolveType(e.subscripts[0]), c.countIn(e.subscripts[1], "the number of lanes", maxLanes); {
	case elem == types.Invalid || lanes == 0:
		return types.Invalid
	case !elem.IsScalar():
		return c.badType(locOf(e.subscripts[0]), "a vector holds numbers or bools, not %s", elem)
	default:
		c.usesVectors = true
		return c.universe.Vector(elem, lanes)
	}
}

func (c *checker) arrayType(e *listExpr) *types.Type {
	if len(e.items) == 0 || len(e.items) > 2 {
		return c.badType(e.loc, "the type of an array is written [T], or with its rank, [T, 2]")
	}
	elem, rank := c.resolveType(e.items[0]), 1
	if len(e.items) == 2 {
		rank = c.countIn(e.items[1], "a rank", kaleidoscope.MaxRank)
	}
	if elem == types.Invalid || rank == 0 {
		return types.Invalid
	}
	return c.universe.Array(elem, rank)
}

// countIn returns a literal from 1 to a limit, or zero after an error.
func (c *checker) countIn(e expr, what string, limit int) int {
	if n, ok := smallNumber(e); ok && 1 <= n && n <= limit {
		return n
	}
	c.errorf(locOf(e), "%s must be written as a number from 1 to %d", what, limit)
	return 0
}

func smallNumber(e expr) (n int, ok bool) {
	number, ok := e.(*numberExpr)
	if !ok || !number.fits(types.I32, false) {
		return 0, false
	}
	return int(number.value), true
}

// declareStruct makes a struct known. Its fields may name structs that are declared later.
func (c *checker) declareStruct(f *function) {
	if c.isTyped = true; f.name == nil {
		return
	}
	s := &structure{function: f, id: f.name.text}
	switch old := f.name.structure; {
	case f.name.isLibrary:
		s.id = "ksc." + s.id
	case old != nil && !c.options.inSession:
		c.report(f.loc.Errorf("'%s' is already defined", f.name.text).Notef(old.loc, "the first definition is here"))
		return
	case old != nil, types.Predeclared(s.id) != nil, s.id == "void", s.id == "address":
		s.id += "#" + c.uniqueSuffix()
	}
	seen := map[*name]bool{}
	for _, field := range f.params {
		if seen[field.name] {
			c.errorf(field.loc, "'%s' already has a field '%s'", f.name.text, field.name.text)
		}
		seen[field.name] = true
	}
	setUndoably(c, &f.name.structure, s)
}

// checkStruct finds the errors in a struct that is not generic, even if nothing uses it.
func (c *checker) checkStruct(f *function) {
	if f.name != nil && !f.isGeneric() && f.name.structure.function == f {
		c.structType(f.loc, f.name.structure, nil)
	}
}

func (c *checker) structType(loc ir.Loc, s *structure, args []*types.Type) *types.Type {
	key := types.Join(args, (*types.Type).ID)
	switch {
	case s.isBroken:
		return types.Invalid
	case len(args) != len(s.typeParams):
		return c.badType(loc, "'%s' takes %s, but is given %d", s.name.text, plural(len(s.typeParams), "type argument"), len(args))
	case s.instances[key] != nil:
		return s.instances[key]
	case len(c.structs.declared) >= maxInstances:
		return c.badType(loc, "the program needs over %d struct types", maxInstances)
	}
	t := c.limited(loc, types.NewStruct(s.name.text, s.id, args...))
	if t != types.Invalid {
		putUndoably(c, &s.instances, key, t)
		putUndoably(c, &c.structs.declared, t, s)
		c.structs.incomplete = append(c.structs.incomplete, t)
		c.completeStructs()
	}
	return t
}

// completeStructs waits until no type is half resolved, as only then is a struct that holds itself an error.
func (c *checker) completeStructs() {
	if c.structs.depth > 0 {
		return
	}
	c.structs.depth++
	for ; len(c.structs.incomplete) > 0; c.structs.incomplete = c.structs.incomplete[1:] {
		c.complete(c.structs.incomplete[0], 0)
	}
	c.structs.depth--
}

func (c *checker) complete(t *types.Type, depth int) {
	if t.Kind != types.Struct || t.IR() != nil {
		return
	}
	s := c.structs.declared[t]
	if c.structs.open == nil {
		c.structs.open = map[*types.Type]bool{}
	}
	c.structs.open[t] = true
	defer delete(c.structs.open, t)
	fields := make([]types.Field, len(s.params))
	c.within(&function{typeParams: s.typeParams, details: &details{typeArgs: t.Args}}, func() {
		for i, field := range s.params {
			inner := c.typeOr(field.annotation, types.Double)
			if c.structs.open[inner] {
				inner = c.badType(field.loc, "%s cannot hold itself; make '%s' a pointer, *%s, or an array", inner, field.name.text, inner)
			} else if depth < kaleidoscope.MaxWeight {
				c.complete(inner, depth+1)
			}
			if fields[i] = (types.Field{Name: field.name.text, Type: inner}); inner.IR() == nil {
				fields[i].Type = types.Invalid
			}
		}
	})
	if !t.Complete(fields) || depth == kaleidoscope.MaxWeight {
		c.errorf(s.loc, "%s is too large: it has over %d fields, counting theirs", abridge(t.String()), kaleidoscope.MaxWeight)
	}
}

// mayCycle reports whether a value could lead back to the block that it is stored in. A pointer
// may lead into a block of any type, and so may what a function has captured.
func (c *checker) mayCycle(t *types.Type) bool {
	if !t.HasOwners() {
		return false
	} else if t.Kind == types.Pointer || t.Kind == types.Function {
		return true
	} else if known, ok := c.structs.mayCycle[t]; ok {
		return known
	}
	putUndoably(c, &c.structs.mayCycle, t, true) // So it stays if it is met on the way.
	result := t.Elem != nil && c.mayCycle(t.Elem) || t.Key != nil && c.mayCycle(t.Key) ||
		slices.ContainsFunc(t.Fields, func(f types.Field) bool { return c.mayCycle(f.Type) })
	c.structs.mayCycle[t] = result
	return result
}
