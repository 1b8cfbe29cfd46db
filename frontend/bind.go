package frontend

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// Declarations returns Kaleidoscope that declares what a library has, with the names and the types that an import gives.
// It can stand in for the import, but for the items that only that can provide, which are comments.
func Declarations(library *foreign.Library) (_ string, err error) {
	defer ir.Recover(&err, "bind")
	b := &binder{checker: newChecker(newNames(false), Options{}), declared: map[string]*types.Type{}}
	b.natives.libraries = []*foreign.Library{library}
	names := library.Names()
	var constants, variables, functions strings.Builder
	for _, name := range names.Types {
		if t := library.Type(name); t.Kind == foreign.Record {
			b.mention(b.storedType(ir.Loc{}, t))
		}
	}
	for _, name := range names.Constants {
		constant := library.Constant(name)
		value := fmt.Sprint(constant.Value)
		if constant.Type.Kind != foreign.Signed {
			value = fmt.Sprint(uint64(constant.Value))
		}
		t := cmp.Or(integers[constant.Type.Kind][constant.Type.Size], types.U8)
		constants.WriteString(item(b.isName(name), "global %s: %s = %s", name, t, value))
	}
	for _, name := range names.Variables {
		if v := library.Variable(name); v.Obstacle != "" {
			fmt.Fprintf(&variables, "# %s cannot be used: %s\n", name, v.Obstacle)
		} else {
			variables.WriteString(item(false, "global %s: %s", name, b.memberType(v.Type)))
		}
	}
	for _, name := range names.Functions {
		overloads := library.Functions(name)
		for _, f := range overloads {
			functions.WriteString(b.function("extern "+name, f, len(overloads) == 1 && f.Symbol == name && b.isName(name)))
		}
	}
	sections := []string{fmt.Sprintf("# What an import of %q gives. Without that, the items that are comments cannot be used.\n", filepath.Base(library.Path))}
	for i := 0; i < len(b.structs); i++ {
		sections = append(sections, b.structure(b.structs[i]))
	}
	sections = append(sections, constants.String(), variables.String(), functions.String())
	return strings.Join(slices.DeleteFunc(sections, func(text string) bool { return text == "" }), "\n"), nil
}

// A binder writes declarations, and collects the structs that they mention.
type binder struct {
	*checker
	structs  []*types.Type
	declared map[string]*types.Type
}

func item(isDeclared bool, format string, args ...any) string {
	if isDeclared {
		return fmt.Sprintf(format+";\n", args...)
	}
	return fmt.Sprintf("# "+format+"\n", args...)
}

func (b *binder) isName(text string) bool {
	n := b.names.intern(text)
	return n.token == tokName && n.keyword == notSoftKeyword && canBeWritten(text) && !strings.HasPrefix(text, "binary_") && !strings.HasPrefix(text, "unary_")
}

// label returns the name of a field or a parameter, which only the declaration itself depends on.
func (b *binder) label(text string) string {
	if b.isName(text) {
		return text
	}
	return "_" + strings.ReplaceAll(text, "$", "_")
}

// mention notes the structs in a type, and reports whether their names will stand for them.
func (b *binder) mention(t *types.Type) (ok bool) {
	if t.Kind != types.Struct {
		ok = t.Elem == nil || b.mention(t.Elem)
		for _, param := range t.Args {
			ok = b.mention(param) && ok
		}
		return ok
	}
	name := t.String()
	if b.declared[name] == nil && b.natives.records[t].Type != voidType {
		b.declared[name], b.structs = t, append(b.structs, t)
	}
	ok = name == "void" || b.isName(name) && types.Predeclared(name) == nil && (b.declared[name] == t || t.IsHandle && b.declared[name].IsHandle)
	for _, field := range t.Fields {
		ok = b.mention(field.Type) && ok
	}
	return ok
}

func (b *binder) memberType(t *foreign.Type) string {
	switch {
	case t.Kind != foreign.Array:
		return b.valueType(ir.Loc{}, t).String()
	case t.Count == 0 || b.storedType(ir.Loc{}, t.Elem).IsHandle:
		return b.pointerToNative(ir.Loc{}, t.Elem).String()
	case t.Elem.IsChar:
		return fmt.Sprintf("string  # Of at most %d bytes", t.Count-1)
	}
	return fmt.Sprintf("[%s]  # Of %d", b.storedType(ir.Loc{}, t.Elem), t.Count)
}

func (b *binder) structure(t *types.Type) string {
	var text strings.Builder
	r, fields := b.natives.records[t], make([]string, len(t.Fields))
	for i, field := range t.Fields {
		fields[i] = " " + b.label(field.Name) + ": " + field.Type.String()
	}
	if len(r.Bases) > 0 || r.Spelling != t.String() && r.Kind == foreign.Func {
		fmt.Fprintf(&text, "# %s\n", r.heading())
	}
	text.WriteString(item(b.mention(t), "struct %s {%s }", t, strings.Join(fields, ",")))
	for _, m := range r.visible() {
		if t.Field(m.Name) < 0 {
			text.WriteString(item(false, "  %s: %s", m.Name, b.memberType(m.Type)))
		}
	}
	for _, f := range r.Constructors() {
		making := *f
		if f.Type != nil {
			making.Type = &foreign.Type{Kind: foreign.Func, Params: f.Type.Params, IsVariadic: f.Type.IsVariadic, Elem: r.Type}
		}
		text.WriteString(b.function("  "+t.String(), &making, false))
	}
	for _, f := range r.Methods() {
		text.WriteString(b.function("  "+f.Name, f, false))
	}
	return text.String()
}

func (r *record) heading() string {
	var bases []string
	for _, base := range r.Bases {
		bases = append(bases, base.Type.Spelling)
	}
	if bases == nil {
		return r.Spelling
	}
	return r.Spelling + " is derived from " + strings.Join(bases, ", ")
}

// function returns the line for one, which is an extern if it may be and its types allow that.
func (b *binder) function(start string, f *foreign.Function, mayBeExtern bool) string {
	if f.Obstacle != "" {
		return item(false, "%s cannot be called: %s", strings.TrimPrefix(start, "extern "), f.Obstacle)
	}
	spell := func(native *foreign.Type, isResult bool) string {
		t := b.valueType(ir.Loc{}, native)
		if native.Kind == foreign.Pointer && native.Elem.Kind == foreign.Func && !isResult {
			if callback, why := b.callbackType(ir.Loc{}, native.Elem); why == "" && isPlainlyPassed(b.checker, native.Elem) {
				t = callback
			}
		}
		mayBeExtern = b.mention(t) && mayBeExtern && obstacleInC(t, isResult) == ""
		return t.String()
	}
	var params []string
	for i, param := range f.Type.Params {
		if i > 0 || f.Class == nil {
			params = append(params, b.label(cmp.Or(param.Name, fmt.Sprint("x", i)))+": "+spell(param.Type, false))
		}
	}
	if f.Type.IsVariadic {
		params = append(params, "...")
	}
	result := spell(f.Type.Elem, true)
	return item(mayBeExtern && isPlainlyPassed(b.checker, f.Type), "%s(%s): %s", start, strings.Join(params, ", "), result)
}

// isPlainlyPassed reports whether the types that a program sees say all that there is to know of how a function is called.
func isPlainlyPassed(c *checker, function *foreign.Type) bool {
	var isAllFields func(t *types.Type) bool
	isAllFields = func(t *types.Type) bool {
		r := c.natives.records[t]
		return r == nil || !r.isHandle() && !r.hasFiller && !slices.ContainsFunc(t.Fields, func(f types.Field) bool { return !isAllFields(f.Type) })
	}
	return !function.IsVariadic && !slices.ContainsFunc(append([]foreign.Param{{Type: function.Elem}}, function.Params...), func(p foreign.Param) bool {
		return p.Type.Kind == foreign.Reference || p.Type.Kind == foreign.Record && !isAllFields(c.storedType(ir.Loc{}, p.Type))
	})
}
