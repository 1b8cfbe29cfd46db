package jit

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/frontend/hostabi"
	"github.com/ksc/ksc/frontend/types"
	"github.com/ksc/ksc/ir"
)

// A binding is a name of a library's as a Go function. What Go calls is a forwarder: a definition that passes its arguments on.
type binding struct {
	library *foreign.Library
	// name is the whole of it. Its last part is the member, after any class.
	name, class, member string

	externs strings.Builder
	stubs   map[string]Function // For those.
	// params, result and body are the forwarder's text.
	params       []string
	result, body string
	isAssignment bool
}

func (b *binding) text(body string) string {
	return fmt.Sprintf("%sdef %s(%s): %s %s", &b.externs, hostabi.Forwarder, strings.Join(b.params, ", "), b.result, body)
}

// write makes the parts of the text, for a Go function of some type.
func (b *binding) write(t reflect.Type) error {
	_, in, out, err := goFunctionOf(t)
	if err != nil {
		return err
	} else if b.result, err = b.spellResult(out); err != nil {
		return err
	}
	args := make([]string, len(in))
	for i, t := range in {
		name, spelled := "argument"+strconv.Itoa(i), "string" // That keeps the place of a function, in a frame.
		if args[i] = name; t.Kind() == reflect.Func {
			args[i], err = b.declareCallback(t)
		} else {
			spelled, err = b.spell(t)
		}
		if err != nil {
			return err
		}
		b.params = append(b.params, name+": "+spelled)
	}
	target := b.member
	if b.class != "" && (len(in) == 0 || !b.isReceiver(in[0])) {
		return fmt.Errorf("it must first take a %s", b.class)
	} else if b.class != "" && b.member != "delete" {
		target, args = args[0]+"."+b.member, args[1:]
	}
	switch {
	case !b.isData():
		b.body = target + "(" + strings.Join(args, ", ") + ")"
	case len(args) == 0 && len(out) == 1:
		b.body = target
	case len(args) == 1 && len(out) == 0 && (b.class == "" || in[0].Kind() == reflect.Pointer || isObject(in[0])):
		b.body, b.isAssignment = "{ "+target+" = "+args[0]+"; }", true
	default:
		return errors.New("it is data, so a function must either return it, or take its new value and return nothing")
	}
	return nil
}

func (b *binding) isReceiver(t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return classNamed(b.library, t.Name()) == classNamed(b.library, b.class)
}

// isData reports whether it is a field, a variable or an enumerator, other than a pointer to a function.
func (b *binding) isData() bool {
	var t *foreign.Type
	if b.class != "" {
		t = typeOfField(classNamed(b.library, b.class), b.member)
	} else if b.library.Functions(b.member) != nil {
		return false
	} else if v := b.library.Variable(b.member); v != nil {
		t = cmp.Or(v.Type, &foreign.Type{})
	} else if c := b.library.Constant(b.member); c != nil {
		t = c.Type
	}
	return t != nil && (t.Kind != foreign.Pointer || t.Elem.Kind != foreign.Func)
}

// typeOfField returns nil if a class has no such field, or a method hides it.
func typeOfField(class *foreign.Type, name string) *foreign.Type {
	if i := slices.IndexFunc(class.Fields, func(f foreign.Field) bool { return f.Name == name }); i >= 0 {
		return class.Fields[i].Type
	} else if slices.ContainsFunc(class.Methods(), func(f *foreign.Function) bool { return f.Name == name }) {
		return nil
	}
	for _, base := range class.Bases {
		if t := typeOfField(base.Type, name); t != nil {
			return t
		}
	}
	return nil
}

// declareCallback adds the extern that stands for a Go function, and returns its name.
func (b *binding) declareCallback(t reflect.Type) (string, error) {
	f, in, out, err := goFunctionOf(t)
	if err != nil {
		return "", fmt.Errorf("a library cannot call %s: %w", t, err)
	} else if len(b.stubs) == maxCallbacks {
		return "", fmt.Errorf("it takes more than %d functions", maxCallbacks)
	}
	result, err := b.spellResult(out)
	if err != nil {
		return "", err
	} else if strings.ContainsAny(result, "*[") || result == "string" {
		return "", fmt.Errorf("a library cannot call %s, as nothing would keep its result alive", t)
	}
	name, params := callbackName(len(b.stubs)), make([]string, len(in))
	for i, t := range in {
		spelled, err := b.spell(t)
		if err != nil {
			return "", err
		}
		params[i] = "argument" + strconv.Itoa(i) + ": " + spelled
	}
	fmt.Fprintf(&b.externs, "extern %s(%s): %s;\n", name, strings.Join(params, ", "), result)
	b.stubs[name] = b.callbackStub(f, in, out)
	return name, nil
}

func (b *binding) spellResult(out []reflect.Type) (string, error) {
	switch len(out) {
	case 0:
		return "void", nil
	case 1:
		return b.spell(out[0])
	}
	return "", errors.New("a function can have only one result, and an error")
}

// spell returns the type in Kaleidoscope for one of Go's.
func (b *binding) spell(t reflect.Type) (string, error) {
	switch zero, kind := reflect.Zero(t), t.Kind(); {
	case t == objectType, kind == reflect.UnsafePointer:
		return "*void", nil
	case zero.CanInt():
		return "i" + strconv.Itoa(t.Bits()), nil
	case zero.CanUint():
		return "u" + strconv.Itoa(t.Bits()), nil
	case zero.CanFloat():
		return map[int]string{32: "float", 64: "double"}[t.Bits()], nil
	case kind == reflect.Bool, kind == reflect.String:
		return kind.String(), nil
	case kind == reflect.Struct:
		native := b.library.Type(t.Name())
		if native == nil {
			return "", fmt.Errorf("%s must have the name of one of the library's types%s", t, ir.Suggest(t.Name(), b.library.Names().Types))
		} else if native.Kind == foreign.Pointer || !isObject(t) && types.HasValuesOf(native) {
			return t.Name(), nil
		}
		return "*" + t.Name(), nil
	case kind == reflect.Pointer && t.Name() == "":
		elem, err := b.spell(t.Elem())
		if t.Elem().Kind() == reflect.Struct && !isObject(t.Elem()) {
			elem = t.Elem().Name()
		}
		return "*" + elem, err
	case kind == reflect.Slice && t.Name() == "":
		elem, err := b.spell(t.Elem())
		return "[" + elem + "]", err
	}
	return "", fmt.Errorf("a library has nothing like %s", t)
}

var (
	mismatch  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^expected (.*?)( for C's .*)?, found ([^;\n]*)`) })
	typeParts = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\*void\b|\): void\b|\): |[][]|\w+`) })
)

// inGoTerms rewords what the checker has said of a forwarder.
func (b *binding) inGoTerms(err error) error {
	parts := mismatch().FindStringSubmatch(err.Error())
	if parts == nil {
		return err
	}
	switch wanted, found := goSpelling(parts[1]), goSpelling(parts[3]); {
	case parts[2] != "", b.isAssignment:
		return fmt.Errorf("it takes %s%s, not %s", wanted, parts[2], found)
	default:
		return fmt.Errorf("it gives %s, not %s", found, wanted)
	}
}

// goSpelling is the reverse of spell.
func goSpelling(text string) string {
	renamed := map[string]string{
		"*void": "unsafe.Pointer", "): void": ")", "): ": ") ", "[": "[]", "]": "", "float": "float32", "double": "float64",
		"i8": "int8", "i16": "int16", "i32": "int32", "int": "int64", "u8": "byte", "u16": "uint16", "u32": "uint32", "u64": "uint64",
	}
	return typeParts().ReplaceAllStringFunc(text, func(part string) string {
		if other, ok := renamed[part]; ok {
			return other
		}
		return part
	})
}
