package frontend

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/ksc/ksc/dialects/ffi"
	"github.com/ksc/ksc/dialects/kaleidoscope"
	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// A record is a native type that Kaleidoscope sees as a struct.
//
// One that is a value has its size, and a field for each member that Kaleidoscope would store as C does. Filler takes up the rest.
// Any other is a handle, which has no fields and can only be pointed to. Members that are not fields are reached by address.
type record struct {
	*foreign.Type
	hasFiller bool
}

// A spelling lists the structs for the native types that are written alike.
type spelling struct {
	structure *types.Type
	next      *spelling
}

const fillerPrefix = "_filler"

var (
	voidType = &foreign.Type{Kind: foreign.Void, Name: "void", Spelling: "void", IsIncomplete: true}
	charType = &foreign.Type{Kind: foreign.Signed, Spelling: "char", Size: 1, Align: 1, IsChar: true}
	integers = map[foreign.Kind]map[int64]*types.Type{
		foreign.Signed:   {1: types.I8, 2: types.I16, 4: types.I32, 8: types.Int},
		foreign.Unsigned: {1: types.U8, 2: types.U16, 4: types.U32, 8: types.U64},
	}
)

// scalarOf returns nil for a type that is none. A char is a byte, as in a string, whatever its sign.
func scalarOf(t *foreign.Type) *types.Type {
	switch {
	case t.IsChar:
		return types.U8
	case t.Kind == foreign.Bool:
		return types.Bool
	case t.Kind == foreign.Float && t.Size == 4:
		return types.Float
	case t.Kind == foreign.Float:
		return types.Double
	}
	return integers[t.Kind][t.Size]
}

func isAddress(t *foreign.Type) bool { return t.Kind == foreign.Pointer || t.Kind == foreign.Reference }

func isCString(t *foreign.Type) bool { return t.Kind == foreign.Pointer && t.IsConst && t.Elem.IsChar }

func isValueRecord(t *foreign.Type) bool { return t.Kind == foreign.Record && types.HasValuesOf(t) }

// storedType returns the type that stands for a native one where that lies in memory.
func (c *checker) storedType(loc ir.Loc, t *foreign.Type) *types.Type {
	if scalar := scalarOf(t); scalar != nil {
		return scalar
	} else if t.Kind == foreign.Void {
		t = voidType
	} else if isAddress(t) || t.Kind == foreign.Array { // Kaleidoscope's own are larger.
		t = &foreign.Type{
			Kind: foreign.Record, Name: cellName(t), Spelling: "{" + t.Spelling + "}", Size: t.Size, Align: t.Align, IsTrivial: true,
			Fields: []foreign.Field{{Name: "value", Type: t}},
		}
	}
	for known := c.natives.bySpelling[t.Spelling]; known != nil; known = known.next {
		if other := c.natives.records[known.structure].Type; other.IsIncomplete == t.IsIncomplete && other.IsSameAs(t) {
			return known.structure
		}
	}
	return c.newRecord(loc, t)
}

// cellName names the struct that holds one pointer or array of C's.
func cellName(t *foreign.Type) string {
	switch scalar := scalarOf(t); {
	case t.IsChar:
		return "char"
	case scalar != nil:
		return scalar.String()
	case isAddress(t):
		return cellName(t.Elem) + "_pointer"
	case t.Kind == foreign.Array:
		return cellName(t.Elem) + "_" + strconv.FormatInt(t.Count, 10)
	}
	return cmp.Or(t.Name, map[foreign.Kind]string{foreign.Void: "void", foreign.Func: "code"}[t.Kind], "opaque")
}

func (c *checker) newRecord(loc ir.Loc, native *foreign.Type) *types.Type {
	r, text := &record{Type: native}, cellName(native)
	var fields []types.Field
	if !r.isHandle() {
		fields = c.fieldsCovering(loc, r)
	}
	declared := &function{kind: structItem, loc: loc, name: c.names.intern(text), details: noDetails}
	for _, field := range fields {
		declared.params = append(declared.params, variable{loc: loc, name: c.library.intern(field.Name)})
	}
	s := &structure{function: declared, id: text + "#" + c.uniqueSuffix()}
	t := types.NewStruct(text, s.id)
	t.Complete(fields)
	t.IsHandle, t.Native = r.isHandle(), native
	s.instances = map[string]*types.Type{"": t}
	putUndoably(c, &c.structs.declared, t, s)
	c.register(t, r)
	return t
}

func (c *checker) register(t *types.Type, r *record) {
	putUndoably(c, &c.natives.records, t, r)
	putUndoably(c, &c.natives.bySpelling, r.Spelling, &spelling{t, c.natives.bySpelling[r.Spelling]})
}

// fieldsCovering returns fields that cover a record, each at the offset that Kaleidoscope will give it.
func (c *checker) fieldsCovering(loc ir.Loc, r *record) []types.Field {
	members := r.Members()
	var own []types.Field
	for i, m := range members {
		isStorable := scalarOf(m.Type) != nil || isValueRecord(m.Type) && m.Type.Size > 0 && m.Type.Standard == foreign.NotStandard
		if !isStorable || m.IsHidden || !canBeWritten(m.Name) || m.Width > 0 || m.Type.Align > r.Align || m.Offset%m.Type.Align != 0 || clashes(members, i) {
			continue
		}
		if t := c.storedType(loc, m.Type); kaleidoscope.Weight(t.IR()) <= int(m.Type.Size) {
			own = append(own, types.Field{Name: m.Name, Type: t, Offset: m.Offset})
		}
	}
	slices.SortFunc(own, func(a, b types.Field) int { return cmp.Compare(a.Offset, b.Offset) })
	if len(own) == len(members) && reproduces(own, r.Type) {
		return own
	}
	// The padding at the end is left out if it can be, as a derived class may have members there that a store must not touch.
	r.hasFiller = true
	for _, fields := range [][]types.Field{filled(own, r.Type, endOfData(r.Type)), filled(own, r.Type, r.Size)} {
		if reproduces(fields, r.Type) {
			return fields
		}
	}
	return filled(nil, r.Type, r.Size)
}

// canBeWritten reports whether a program could spell a name of C's, which may have a dollar sign or any letter.
func canBeWritten(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf || r != '_' && !isAlphanumeric(byte(r)) })
}

func endOfData(t *foreign.Type) (end int64) {
	for _, field := range t.IR().(ffi.RecordType).Fields() {
		end = max(end, field.Offset+field.Size())
	}
	return end
}

// clashes reports whether a member shares its name or its bytes with another.
func clashes(members []foreign.Field, i int) bool {
	for j, other := range members {
		if j != i && (other.Name == members[i].Name || other.Overlaps(members[i])) {
			return true
		}
	}
	return false
}

// filled puts words in the gaps between some fields, and after them up to a limit.
func filled(own []types.Field, whole *foreign.Type, limit int64) (all []types.Field) {
	offset := int64(0)
	fillTo := func(end int64) {
		for offset < end {
			size := whole.Align
			for offset%size != 0 || offset+size > end {
				size /= 2
			}
			all = append(all, types.Field{Name: fillerPrefix + strconv.FormatInt(offset, 10), Type: integers[foreign.Unsigned][size], Offset: offset})
			offset += size
		}
	}
	for _, field := range own {
		fillTo(field.Offset)
		all, offset = append(all, field), field.Offset+field.Type.Layout().Size
	}
	fillTo(limit)
	return all
}

// reproduces reports whether a struct of some fields is laid out as a record is, offset for offset.
func reproduces(fields []types.Field, whole *foreign.Type) bool {
	trial := types.NewStruct("", "")
	return trial.Complete(slices.Clone(fields)) && slices.Equal(trial.Fields, fields) && trial.Layout() == ir.Layout{Size: whole.Size, Align: whole.Align}
}

func (r *record) isHandle() bool { return !isValueRecord(r.Type) }

func (c *checker) pointerToNative(loc ir.Loc, t *foreign.Type) *types.Type {
	return c.universe.Pointer(c.storedType(loc, t))
}

// isCopiedReference reports whether a reference is seen as the value that it leads to.
func isCopiedReference(t *foreign.Type) bool {
	return t.Kind == foreign.Reference && t.IsConst && (scalarOf(t.Elem) != nil || isValueRecord(t.Elem) || isConverted(t.Elem))
}

// valueType returns the type that a program sees when it is given a native value.
func (c *checker) valueType(loc ir.Loc, t *foreign.Type) *types.Type {
	switch {
	case t.Kind == foreign.Void:
		return types.Void
	case isCString(t):
		return types.String
	case c.standardType(t) != nil:
		return c.standardType(t)
	case isCopiedReference(t):
		return c.valueType(loc, t.Elem)
	case isAddress(t):
		return c.pointerToNative(loc, t.Elem)
	case scalarOf(t) != nil, isValueRecord(t):
		return c.storedType(loc, t)
	}
	return c.pointerToNative(loc, t)
}

// rawType returns the type in which a native value goes to an op of the ffi dialect, or comes from one.
func (c *checker) rawType(loc ir.Loc, t *foreign.Type) *types.Type {
	if t.Kind == foreign.Void {
		return types.Void
	} else if scalarOf(t) != nil || isValueRecord(t) {
		return c.storedType(loc, t)
	}
	return types.Address
}

// fromRaw returns the text that makes a program's value of a raw one. If that is an address, a block may own it.
func (s *script) fromRaw(t *foreign.Type, raw, owner string) string {
	switch value := s.valueType(s.loc, t); {
	case isCString(t):
		return "_stringFromC(" + raw + ")"
	case s.standardType(t) != nil:
		return s.fromStandard(t, raw, owner)
	case isCopiedReference(t) && isConverted(t.Elem):
		return s.fromStandard(t.Elem, raw, owner)
	case isCopiedReference(t):
		return s.fromRaw(t.Elem, "*_view[*"+s.typ(s.storedType(s.loc, t.Elem))+"](0, "+raw+")", owner)
	case value.Kind == types.Pointer:
		return "_view[" + s.typ(value) + "](" + owner + ", " + raw + ")"
	}
	return raw
}

// nativeType returns what a name stands for in the libraries, or nil.
func (c *checker) nativeType(loc ir.Loc, n *name) *types.Type {
	switch t := findNative(c, n, (*foreign.Library).Type); {
	case n.text == "void":
		return c.storedType(loc, voidType)
	case t == nil:
		return nil
	case isAddress(t):
		return c.pointerToNative(loc, t.Elem)
	default:
		stored := c.storedType(loc, t)
		if stored.Kind == types.Struct {
			setUndoably(c, &n.structure, c.structs.declared[stored]) // So that the program can give it methods.
		}
		return stored
	}
}

// onlyByPointer reports that a handle is used as a value.
func (c *checker) onlyByPointer(loc ir.Loc, t *types.Type) expr {
	r, why := c.natives.records[t], "Kaleidoscope has no values of it"
	switch {
	case r.Type == voidType:
		return c.errorf(loc, "void has no values; give a pointer to it another type with cast[T](p)")
	case r.Kind != foreign.Record:
	case r.IsIncomplete:
		why = "the library does not say what is in it"
	case !r.IsTrivial:
		why = "its bytes cannot simply be copied; " + t.String() + "(...) makes one"
	default:
		why = "it is too large or too strictly aligned for a value; " + t.String() + "{...} makes one"
	}
	return c.errorf(loc, "%s can only be used through a pointer, as %s", t, why)
}

// handleValue checks *p, where that leads to a handle. Only a string or a vector has a value, as it does in a field.
func (c *checker) handleValue(e *unaryExpr) expr {
	m, r := c.inside(e.node, e.operand)
	if !isConverted(r.Type) {
		return c.onlyByPointer(e.loc, typeOf(e.operand).Elem)
	}
	m.Name, m.Type = r.Spelling, r.Type
	return c.member(e.loc, m)
}

// declarersOf returns the nearest classes that have something, among one and its public bases. What another of them hides is left out.
func declarersOf(t *foreign.Type, has func(*foreign.Type) bool) (found []*foreign.Type) {
	seen := map[*foreign.Type]bool{}
	for pending := []*foreign.Type{t}; len(pending) > 0; pending = pending[1:] {
		if class := pending[0]; seen[class] {
			continue
		} else if seen[class] = true; has(class) {
			found = append(found, class)
			continue
		}
		for _, base := range pending[0].Bases {
			if !base.IsHidden {
				pending = append(pending, base.Type)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(found), func(base *foreign.Type) bool {
		return slices.ContainsFunc(found, func(derived *foreign.Type) bool { return derived != base && len(derived.PathsTo(base)) > 0 })
	})
}

// upcast returns the text of the address of a base, given that of an object.
func (s *script) upcast(address string, path []foreign.Base) string {
	for _, base := range path {
		address = s.hole(baseAddress(s.part("%s", address), base))
	}
	return address
}
