// Package export writes a module of the llvm dialect as the text of LLVM IR, for LLVM 22.
// It leaves out debug information and the metadata that only guides LLVM's optimiser.
package export

import (
	"fmt"
	"io"
	"strings"

	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
)

// Write writes a valid module, whole or not at all. The error names the first op that
// has no form in LLVM IR.
func Write(w io.Writer, module ir.ModuleOp) error {
	e := exporter{named: map[string]bool{}, detours: map[*ir.Edge]string{}}
	for _, key := range [...][2]string{{"llvm.data_layout", "datalayout"}, {"llvm.target_triple", "triple"}} {
		if value, ok := module.Attr(key[0]).(ir.StringAttr); ok {
			fmt.Fprintf(&e.header, "target %s = %s\n", key[1], quote(string(value)))
		}
	}
	structors := map[string][]string{}
	for e.op = range module.Body().Ops() {
		switch op := e.op.Typed().(type) {
		case llvm.FuncOp:
			e.function(op)
		case llvm.GlobalOp:
			e.global(op)
		case llvm.AliasOp:
			e.printf("%s = %salias %s, %s\n", symbol(op.SymName()), e.linkage(), e.typ(op.AliasType()), e.initializer(op.Initializer()))
		case llvm.IFuncOp:
			e.printf("%s = %sifunc %s, ptr %s\n", symbol(op.SymName()), e.linkage(), e.typ(op.IFuncType()), symbol(op.Resolver()))
		case llvm.GlobalCtorsOp, llvm.GlobalDtorsOp:
			list := "llvm." + strings.TrimPrefix(e.op.Name(), "llvm.mlir.")
			structors[list] = append(structors[list], e.structors()...)
		case llvm.ComdatOp:
			for selector := range op.Body().Entry().Ops() {
				fmt.Fprintf(&e.header, "$%s = comdat %s\n", identifier(selector.SymbolName()), caseOf(selector.Attr("comdat")))
			}
		case llvm.ModuleFlagsOp, llvm.LinkerOptionsOp:
		default:
			e.refuse()
		}
	}
	for _, list := range []string{"llvm.global_ctors", "llvm.global_dtors"} {
		if entries := structors[list]; len(entries) > 0 {
			e.printf("@%s = appending global [%d x { i32, ptr, ptr }] [%s]\n", list, len(entries), strings.Join(entries, ", "))
		}
	}
	if e.err != nil {
		return e.err
	}
	_, err := io.WriteString(w, e.header.String()+e.body.String())
	return err
}

type exporter struct {
	header, body strings.Builder
	named        map[string]bool // The structs that the header defines.
	detours      map[*ir.Edge]string
	dominance    ir.Dominance
	op           *ir.Op // The one being written.
	err          error

	folded   map[*ir.Value]ir.Attribute // In the initializer being written.
	operands int                        // In the constant expression being written.
}

func (e *exporter) printf(format string, args ...any) { fmt.Fprintf(&e.body, format, args...) }

func (e *exporter) failf(format string, args ...any) string {
	if e.err == nil {
		e.err = e.op.Errorf(format, args...)
	}
	return ""
}

func (e *exporter) refuse() {
	if e.op.Def().Dialect() == llvm.Dialect {
		e.failf("cannot be written as LLVM IR")
	} else {
		e.failf("is not in the llvm dialect; lower it first, or use 'ksc -emit=llvm-ir'")
	}
}

// caseOf returns the name of an enum's value. MLIR puts an underscore before those that C++ reserves.
func caseOf(a ir.Attribute) string {
	value := a.(ir.EnumAttr)
	return strings.TrimPrefix(value.Enum.Cases[value.Value], "_")
}

// word returns the name of the op's enum attribute and a space, or "" if it is the enum's first case.
func (e *exporter) word(attr string) string {
	if value, ok := e.op.Attr(attr).(ir.EnumAttr); ok && value.Value != 0 {
		return caseOf(value) + " "
	}
	return ""
}

// flag returns text if the op has the attribute, and that is not false.
func (e *exporter) flag(attr, text string) string {
	if a := e.op.Attr(attr); a == nil || a == ir.BoolAttrOf(false) {
		return ""
	}
	return text
}

// number returns the op's integer attribute after a prefix, or "" if that is absent or zero.
func (e *exporter) number(attr, prefix, suffix string) string {
	if a, ok := e.op.Attr(attr).(ir.IntegerAttr); ok && !a.Int().IsZero() {
		return fmt.Sprint(prefix, a.Int().Unsigned(), suffix)
	}
	return ""
}

// text is number for a string attribute.
func (e *exporter) text(attr, prefix, suffix string) string {
	if a, ok := e.op.Attr(attr).(ir.StringAttr); ok {
		return prefix + quote(string(a)) + suffix
	}
	return ""
}

func (e *exporter) linkage() string {
	return e.word("linkage") + e.flag("dso_local", "dso_local ") + e.word("visibility_") + e.flag("thread_local_", "thread_local ")
}

func (e *exporter) comdat(prefix string) string {
	if path, ok := e.op.Attr("comdat").(ir.NestedSymbolAttr); ok {
		return prefix + "comdat($" + identifier(path.Items()[path.Len()-1]) + ")"
	}
	return ""
}

func (e *exporter) global(op llvm.GlobalOp) {
	linkage, kind, contents := e.linkage(), "global", e.typ(op.GlobalType())
	if op.Constant() {
		kind = "constant"
	}
	switch {
	case op.Initializer().Entry() != nil:
		contents = e.initializer(op.Initializer())
	case op.Value() != nil:
		contents += " " + e.literal(op.GlobalType(), op.Value())
	case !op.IsDeclaration():
		contents += " undef"
	case op.Linkage() == llvm.External:
		linkage = "external " + linkage
	}
	e.printf("%s = %s%s%s%s%s %s%s%s%s\n", symbol(op.SymName()), linkage, e.word("unnamed_addr"), e.number("addr_space", "addrspace(", ") "),
		e.flag("externally_initialized", "externally_initialized "), kind, contents,
		e.text("section", ", section ", ""), e.comdat(", "), e.number("alignment", ", align ", ""))
}

func (e *exporter) structors() (entries []string) {
	functions, priorities, data := e.op.AttrAt(0).(ir.ArrayAttr), e.op.AttrAt(1).(ir.ArrayAttr), e.op.AttrAt(2).(ir.ArrayAttr)
	address := func(a ir.Attribute) string {
		if name, ok := a.(ir.SymbolAttr); ok {
			return symbol(string(name))
		}
		return "null"
	}
	for i, function := range functions.Items() {
		entries = append(entries, fmt.Sprintf("{ i32, ptr, ptr } { i32 %s, ptr %s, ptr %s }",
			e.literal(ir.I32, priorities.Items()[i]), address(function), address(data.Items()[i])))
	}
	return entries
}

func symbol(name string) string { return "@" + identifier(name) }

// identifier quotes a name unless LLVM can read it bare.
func identifier(name string) string {
	const bare = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_.$-"
	if name != "" && strings.Contains(bare, name[:1]) && strings.Trim(name, bare+"0123456789") == "" {
		return name
	}
	return quote(name)
}

func quote(text string) string {
	quoted := []byte{'"'}
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			quoted = fmt.Appendf(quoted, `\%02X`, c)
		} else {
			quoted = append(quoted, c)
		}
	}
	return string(quoted) + `"`
}

// join returns the text of each item, with commas between.
func join[T any](items []T, text func(i int, item T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(i, item)
	}
	return strings.Join(texts, ", ")
}
