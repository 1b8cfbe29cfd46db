package typedgen

import "strings"

type variable struct {
	name string
	typ  *typ
	// A counter is small. One that is fixed is never assigned, as a loop's or a recursion's end depends on it.
	isCounter, isFixed bool
}

type machine struct {
	globals     map[*variable]*cell
	output      strings.Builder
	fuel, depth int
}

// A frame is one call of a function.
type frame struct {
	*machine
	locals map[*variable]*cell
}

// These keep a program quick, even on the interpreter.
const fuelPerItem, deepestCall, mostOutput = 1500, 40, 12000

// run returns what some items print, or else the position of one that must go.
func run(items []item) (output string, culprit int) {
	m := &machine{globals: map[*variable]*cell{}}
	for i, it := range items {
		if m.fuel = fuelPerItem; it.eval == nil {
			continue
		}
		if _, isUndecided := catch[undecided](func() { it.eval(&frame{m, map[*variable]*cell{}}) }); isUndecided {
			return "", i
		}
	}
	return m.output.String(), -1
}

func (m *machine) spend() {
	if m.fuel--; m.fuel < 0 || m.depth > deepestCall {
		panic(undecided{})
	}
}

func (f *frame) cellOf(v *variable) *cell {
	if c := f.locals[v]; c != nil {
		return c
	}
	return f.globals[v]
}

func (f *frame) bind(v *variable, initial value) { f.locals[v] = &cell{value: initial} }

func (f *frame) evalAll(nodes []node) []value {
	return tabulate(len(nodes), func(i int) value { return nodes[i].eval(f) })
}

// iterate runs the body of a loop once, and reports whether to go on.
func (f *frame) iterate(body node) bool {
	f.spend()
	how, _ := catch[jump](func() { body.eval(f) })
	return how != "break"
}

func printing(operands ...node) node {
	n := strict("println("+holes(len(operands))+")", nil, operands...)
	n.eval = func(f *frame) value {
		var shown []string
		for _, v := range f.evalAll(operands) {
			shown = append(shown, show(v))
		}
		if f.output.Len() > mostOutput && len(operands) > 1 {
			panic(undecided{})
		}
		f.output.WriteString(strings.Join(shown, " ") + "\n")
		return nil
	}
	return n
}
