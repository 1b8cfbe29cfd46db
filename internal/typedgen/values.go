package typedgen

import (
	"fmt"
	"slices"
	"strings"
)

// A value is an integer, a float32, a float64, a bool, a string, or one of the types below. Only cells and tables change.
type value any

type (
	record []value
	vector []value
	array  []*cell
	matrix struct {
		rows    []array
		columns int
	}
	// A pointer leads to a cell, and then through some fields.
	pointer struct {
		cell   *cell
		fields string
	}
	table struct{ entries []*entry }
	entry struct {
		key, value value
		isDeleted  bool
	}
	closure func(argument value) value
)

// A cell is a variable or an element.
//
// The result of append may or may not share the elements of its operand. Such cells are twins,
// and once one of them is written, nobody can say what the others hold.
type cell struct {
	value  value
	writes *int // To any of the twins.
	seen   int
}

// These are the panics by which evaluation leaves a node early.
type (
	thrown   string
	returned struct{ value }
	jump     string
	// undecided says that the language does not fix what happens, or that it would take too long.
	undecided struct{}
)

func throwf(format string, args ...any) { panic(thrown(fmt.Sprintf(format, args...))) }

// catch runs some code, and returns its panic if that is an E.
func catch[E any](code func()) (caught E, ok bool) {
	defer func() {
		cause := recover()
		if caught, ok = cause.(E); !ok && cause != nil {
			panic(cause)
		}
	}()
	code()
	return caught, false
}

func (c *cell) get() value {
	if c.writes != nil && c.seen != *c.writes {
		panic(undecided{})
	}
	return c.value
}

func (c *cell) set(v value) {
	if c.value = v; c.writes != nil {
		*c.writes++
		c.seen = *c.writes
	}
}

// is reports whether two cells are one.
func (c *cell) is(other *cell) bool {
	if c != other && c != nil && other != nil && c.writes != nil && c.writes == other.writes {
		panic(undecided{})
	}
	return c == other
}

func (p pointer) field(i int) pointer { return pointer{p.cell, p.fields + string(rune(i))} }

func (p pointer) get() value {
	v := p.cell.get()
	for _, i := range p.fields {
		v = v.(record)[i]
	}
	return v
}

func (p pointer) set(v value) {
	last := len(p.fields) - 1
	if last < 0 {
		p.cell.set(v)
		return
	}
	outer := pointer{p.cell, p.fields[:last]}
	whole := slices.Clone(outer.get().(record))
	whole[p.fields[last]] = v
	outer.set(whole)
}

func (p pointer) checked() pointer {
	if p.cell == nil {
		throwf("the pointer is nil")
	}
	return p
}

// longest bounds arrays and strings, which a loop could double each time.
const longest = 400

func arrayFrom(values []value) array {
	xs := make(array, len(values))
	for i, v := range values {
		xs[i] = &cell{value: v}
	}
	return xs
}

func (xs array) values() []value {
	values := make([]value, len(xs))
	for i, c := range xs {
		values[i] = c.get()
	}
	return values
}

func (xs array) appended(more []value) (longer array) {
	if len(xs) > longest {
		panic(undecided{})
	}
	for _, c := range xs {
		if c.writes == nil {
			c.writes = new(int)
		}
		longer = append(longer, new(*c))
	}
	return append(longer, arrayFrom(more)...)
}

func tabulate(n int, element func(i int) value) []value {
	values := make([]value, n)
	for i := range values {
		values[i] = element(i)
	}
	return values
}

func matrixFrom(rows, columns int, element func(i, j int) value) matrix {
	m := matrix{columns: columns}
	for i := range rows {
		m.rows = append(m.rows, arrayFrom(tabulate(columns, func(j int) value { return element(i, j) })))
	}
	return m
}

func checkIndex(index value, length int) int {
	i := index.(integer).bits
	if uint64(i) >= uint64(length) {
		throwf("index %d is out of range for length %d", i, length)
	}
	return int(i)
}

func checkSpan(from, to value, length int) (low, high int) {
	if low, high = int(from.(integer).bits), int(to.(integer).bits); low < 0 || low > high || high > length {
		throwf("slice %d..%d is out of range for length %d", low, high, length)
	}
	return low, high
}

func (t *table) live() []*entry {
	if t == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(t.entries), func(e *entry) bool { return e.isDeleted })
}

func (t *table) find(key value) *entry {
	for _, e := range t.live() {
		if e.key == key {
			return e
		}
	}
	return nil
}

func (t *table) at(key value) value {
	e := t.find(key)
	if text, isText := key.(string); e == nil && isText {
		throwf("the map has no key '%s'", text)
	} else if e == nil {
		throwf("the map has no key %s", show(key))
	}
	return e.value
}

func (t *table) put(key, v value) {
	if t == nil {
		throwf("a nil map cannot be given a key; make one with braces")
	} else if e := t.find(key); e != nil {
		e.value = v
	} else {
		t.entries = append(t.entries, &entry{key: key, value: v})
	}
}

func zeroOf(t *typ) value {
	switch t.kind {
	case structKind:
		return record(tabulate(len(t.fields), func(i int) value { return zeroOf(t.fields[i]) }))
	case vectorKind:
		return vector(tabulate(t.size, func(int) value { return zeroOf(t.elem) }))
	case signed, unsigned, floating:
		return convert(whole(0), t)
	}
	return map[kind]value{
		boolean: false, textual: "", arrayKind: array(nil), matrixKind: matrix{}, pointerKind: pointer{}, mapKind: (*table)(nil), functionKind: closure(nil),
	}[t.kind]
}

// elementsOf returns what a loop over a value would see, if nothing changed meanwhile. For a struct, it is the fields.
func elementsOf(v value) []value {
	switch v := v.(type) {
	case record:
		return v
	case vector:
		return v
	case string:
		return tabulate(len(v), func(i int) value { return integer{int64(v[i]), byteType} })
	case matrix:
		return tabulate(len(v.rows), func(i int) value { return v.rows[i] })
	}
	return v.(array).values()
}

func lengthOf(v value) int {
	switch v := v.(type) {
	case array:
		return len(v)
	case *table:
		return len(v.live())
	}
	return len(elementsOf(v))
}

func equal(a, b value) bool {
	switch a := a.(type) {
	case record, vector, array, matrix:
		return slices.EqualFunc(elementsOf(a), elementsOf(b), equal)
	case pointer:
		return a.cell.is(b.(pointer).cell) && a.fields == b.(pointer).fields
	}
	return a == b
}

// printer writes values as println does.
type printer struct {
	strings.Builder
	path []pointer // Those being followed.
	left int
}

func show(v value) string {
	p := printer{left: longest}
	p.write(v)
	return p.String()
}

func (p *printer) write(v value) {
	if p.left--; p.left < 0 {
		panic(undecided{})
	}
	switch v := v.(type) {
	case record:
		p.list("{", v, "}")
	case array:
		if len(v) > 0 {
			defer p.enter(pointer{v[0], "elements"})()
		}
		p.list("[", v.values(), "]")
	case vector, matrix:
		p.list("[", elementsOf(v), "]")
	case *table:
		entries := v.live()
		p.list("map[", tabulate(len(entries), func(i int) value { return entries[i] }), "]")
	case *entry:
		p.WriteString(show(v.key) + ":")
		p.write(v.value)
	case closure:
		p.WriteString(map[bool]string{true: "<nil>", false: "<func>"}[v == nil])
	case pointer:
		p.follow(v)
	default:
		p.WriteString(showScalar(v))
	}
}

func (p *printer) list(open string, values []value, end string) {
	p.WriteString(open)
	for i, v := range values {
		if i > 0 {
			p.WriteByte(' ')
		}
		p.write(v)
	}
	p.WriteString(end)
}

func (p *printer) follow(to pointer) {
	switch {
	case to.cell == nil:
		p.WriteString("<nil>")
	case slices.Contains(p.path, to):
		p.WriteString("...")
	default:
		defer p.enter(to)()
		p.WriteByte('&')
		p.write(to.get())
	}
}

// enter gives up on a cycle that is not simply one of pointers, as where that is cut short depends on addresses.
func (p *printer) enter(to pointer) (leave func()) {
	if slices.ContainsFunc(p.path, func(earlier pointer) bool { return earlier.cell.is(to.cell) }) {
		panic(undecided{})
	}
	p.path = append(p.path, to)
	return func() { p.path = p.path[:len(p.path)-1] }
}
