package frontend

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// This file writes the parts of the library that depend on a type's fields, or on a number of arguments.

func kindName(t *types.Type) string {
	if t.Kind == types.Array && t.Count > 1 {
		return "Rows"
	}
	return [...]string{
		types.Boolean: "Bool", types.Signed: "Signed", types.Unsigned: "Unsigned", types.Floating: "Floating", types.Text: "String",
		types.Array: "Array", types.Vector: "Vector", types.Map: "Map", types.Pointer: "Pointer", types.Function: "Function", types.Struct: "Struct",
	}[t.Kind]
}

// dispatch calls the function of a family that suits the kind of its last argument, such as _writeArray of _write.
// Rows fall back on Array, and any kind on Other.
func (c *checker) dispatch(loc ir.Loc, family string, typeArgs []*types.Type, args ...expr) expr {
	t := typeOf(args[len(args)-1])
	if t == types.Invalid {
		return invalid(loc)
	} else if derive := derivations[family]; derive != nil && t.Kind == types.Struct {
		if r := c.natives.records[t]; r != nil && (r.isHandle() || r.hasFiller) && family == "_write" {
			derive = r.writer
		} else if r != nil && r.hasFiller && family != "_adopt" {
			return c.errorf(loc, "values of %s cannot be compared, as some of their bytes may mean nothing", t)
		}
		return c.callChecked(loc, c.derivedFunction(loc, family+"."+t.ID(), func() string { return derive(t) }), typeArgs, args)
	}
	for _, kind := range [...]string{kindName(t), strings.Replace(kindName(t), "Rows", "Array", 1), "Other"} {
		if _, ok := c.library.index()[family+kind]; ok {
			return c.callChecked(loc, c.helper(loc, family+kind), typeArgs, args)
		}
	}
	return c.errorf(loc, map[string]string{"_hash": "a map's keys cannot be or hold %s", "_equal": "values that are or hold %s cannot be compared"}[family], t)
}

// derivedFunction returns a function of the library whose text is made when it is first needed.
func (c *checker) derivedFunction(loc ir.Loc, key string, text func() string) *symbol {
	n := c.library.intern(key)
	if !n.isLoaded {
		c.load(loc, n, itemPosition{source: internalSource("library/derived.ks", "def derived"+text())}, ir.Loc{})
	}
	return &n.symbol
}

func eachField(t *types.Type, format, between string) string {
	parts := make([]string, len(t.Fields))
	for i, field := range t.Fields {
		parts[i] = strings.ReplaceAll(format, "FIELD", field.Name)
	}
	return strings.Join(parts, between)
}

var derivations = map[string]func(*types.Type) string{
	"_write": func(t *types.Type) string {
		return "[T](out: address, x: T): void { _byte(out, '{'); " + eachField(t, "_write(out, x.FIELD);", "_byte(out, ' ');") + " _byte(out, '}') }"
	},
	"_adopt": func(t *types.Type) string {
		return "[T](loans: *[_Loan], x: T): T { var own = x; " + eachField(t, "own.FIELD = _adopt(loans, x.FIELD);", "") + " own }"
	},
	"_equal": func(t *types.Type) string {
		return "[T](a: T, b: T): bool true" + eachField(t, " && a.FIELD == b.FIELD", "")
	},
	"_same": func(t *types.Type) string {
		return "[T](a: T, b: T): bool true" + eachField(t, " && _same(a.FIELD, b.FIELD)", "")
	},
	"_hash": func(t *types.Type) string {
		return "[T](x: T): u64 { var h: u64 = 0; " + eachField(t, "h = _mix(h, _hash(x.FIELD));", "") + " h }"
	},
}

// printer returns print or println for so many arguments.
func (c *checker) printer(loc ir.Loc, name string, arguments int) *symbol {
	return c.derivedFunction(loc, name+strconv.Itoa(arguments), func() string {
		var typeParams, params, writes []string
		for i := range arguments {
			typeParams, params = append(typeParams, fmt.Sprint("T", i)), append(params, fmt.Sprintf("x%d: T%[1]d", i))
			writes = append(writes, fmt.Sprintf("_write(out, x%d);", i))
		}
		between, end, generic := "", "", ""
		if name == "println" {
			between, end = "_byte(out, ' ');", `_byte(out, '\n');`
		}
		if arguments > 0 {
			generic = "[" + strings.Join(typeParams, ", ") + "]"
		}
		return generic + "(" + strings.Join(params, ", ") + "): void { _noInline(); var out = _newPrinter(); " + strings.Join(writes, between) + end + " _emit(out) }"
	})
}
