package typedgen

import (
	"fmt"
	"slices"
	"strings"
)

type kind uint8

const (
	signed kind = iota
	unsigned
	floating
	boolean
	textual
	structKind
	arrayKind
	matrixKind
	vectorKind
	pointerKind
	mapKind
	functionKind
	parameter // The T of a generic function.
)

// A typ is a type. There is one for each name.
type typ struct {
	name      string
	kind      kind
	size      int  // The bits of a number, or the lanes of a vector.
	elem, key *typ // For a function, its result and its parameter.
	fields    []*typ
}

func (t *typ) String() string { return t.name }

var (
	intType, byteType     = &typ{name: "int", size: 64}, &typ{name: "u8", kind: unsigned, size: 8}
	doubleType, floatType = &typ{name: "double", kind: floating, size: 64}, &typ{name: "float", kind: floating, size: 32}
	boolType, stringType  = &typ{name: "bool", kind: boolean}, &typ{name: "string", kind: textual}
	typeParameter         = &typ{name: "T", kind: parameter}

	numberTypes = []*typ{
		intType, byteType, doubleType, floatType, {name: "i8", size: 8}, {name: "i16", size: 16}, {name: "i32", size: 32},
		{name: "u16", kind: unsigned, size: 16}, {name: "u32", kind: unsigned, size: 32}, {name: "u64", kind: unsigned, size: 64},
	}
)

func (t *typ) isInteger() bool { return t.kind <= unsigned }
func (t *typ) isNumber() bool  { return t.kind <= floating }

// hasLanes reports whether arithmetic applies to each element.
func (t *typ) hasLanes() bool {
	return t.kind >= arrayKind && t.kind <= vectorKind && t.elem.isNumber()
}

func (t *typ) isComparable() bool {
	switch t.kind {
	case structKind:
		return !slices.ContainsFunc(t.fields, func(field *typ) bool { return field.kind == arrayKind && field.elem == t || !field.isComparable() })
	case arrayKind:
		return t.elem.isComparable()
	}
	return t.kind < mapKind
}

// universe is the types of one program.
type universe struct {
	byName         map[string]*typ
	types, numbers []*typ // Those that it prefers.
}

// derived returns a type that is made from others.
func (u *universe) derived(t typ) *typ {
	t.name = fmt.Sprintf(map[kind]string{
		arrayKind: "[%[1]s]", matrixKind: "[%[1]s, 2]", vectorKind: "vec[%[1]s, %[3]d]", pointerKind: "*%[1]s",
		mapKind: "map[%[2]s]%[1]s", functionKind: "func(%[2]s): %[1]s",
	}[t.kind], t.elem, t.key, t.size)
	if u.byName[t.name] == nil {
		u.byName[t.name] = &t
	}
	return u.byName[t.name]
}

func (u *universe) arrayOf(t *typ) *typ   { return u.derived(typ{kind: arrayKind, elem: t}) }
func (u *universe) matrixOf(t *typ) *typ  { return u.derived(typ{kind: matrixKind, elem: t}) }
func (u *universe) pointerTo(t *typ) *typ { return u.derived(typ{kind: pointerKind, elem: t}) }

// instance returns a type with another in place of T.
func (u *universe) instance(t, argument *typ) *typ {
	switch {
	case t == typeParameter:
		return argument
	case t == nil || t.elem == nil:
		return t
	}
	return u.derived(typ{kind: t.kind, size: t.size, elem: u.instance(t.elem, argument), key: u.instance(t.key, argument)})
}

func (g *generator) anyType() *typ    { return pick(g, g.types...) }
func (g *generator) numberType() *typ { return pick(g, g.numbers...) }

// typeWhere returns one of the program's types that passes a test, or nil.
func (g *generator) typeWhere(test func(*typ) bool) *typ {
	for _, i := range g.Perm(len(g.types)) {
		if test(g.types[i]) {
			return g.types[i]
		}
	}
	return nil
}

// chooseTypes makes one program in three a numeric one. The rest mostly have types that own memory.
func (g *generator) chooseTypes() {
	g.byName, g.numbers = map[string]*typ{}, []*typ{intType, pick(g, numberTypes...), pick(g, numberTypes...)}
	if g.oneIn(3) {
		g.types, g.favour["kernel"], g.hasLongArrays = slices.Clone(g.numbers), 48, g.oneIn(2)
		for range 5 {
			n := g.numberType()
			vector := g.derived(typ{kind: vectorKind, elem: n, size: pick(g, 2, 3, 4, 8)})
			g.types = append(g.types, pick(g, g.arrayOf(n), g.arrayOf(n), g.arrayOf(n), g.matrixOf(n), g.matrixOf(n), vector))
		}
		return
	}
	g.types = []*typ{g.numberType(), stringType}
	for range 2 + g.IntN(4) {
		g.types = append(g.types, g.newType())
	}
}

func (g *generator) newType() *typ {
	switch elem := g.anyType(); g.IntN(11) {
	case 0, 1, 2:
		return g.arrayOf(elem)
	case 3, 4:
		return g.pointerTo(elem)
	case 5:
		return g.derived(typ{kind: mapKind, key: pick(g, intType, stringType, byteType), elem: elem})
	case 6:
		return g.derived(typ{kind: functionKind, key: g.anyType(), elem: elem})
	}
	return g.newStruct()
}

func (g *generator) newStruct() *typ {
	t := &typ{name: g.name("S"), kind: structKind}
	var fields []string
	for i := range 1 + g.IntN(4) {
		field := pick(g, g.anyType(), g.anyType(), g.anyType(), g.numberType(), boolType, g.pointerTo(t), pick(g, g.pointerTo(t), g.arrayOf(t)))
		if g.oneIn(12) {
			field = g.derived(typ{kind: vectorKind, elem: g.numberType(), size: pick(g, 2, 3, 4, 8)})
		}
		t.fields, fields = append(t.fields, field), append(fields, fmt.Sprintf("%s: %s", fieldName(i), field))
	}
	g.items = append(g.items, item{t.name, node{text: fmt.Sprintf("struct %s { %s }", t, strings.Join(fields, ", "))}})
	if slices.Contains(t.fields, g.pointerTo(t)) {
		g.types = append(g.types, g.pointerTo(t))
	}
	return t
}

func fieldName(i int) string { return string(rune('a' + i)) }
