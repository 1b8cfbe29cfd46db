package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ksc/ksc/ir"
)

func dialectPage(d *ir.Dialect) (string, error) {
	var page strings.Builder
	fmt.Fprintf(&page, "# The %s dialect\n\nThe [index](README.md) explains the notation and the traits.\n", d.Name)
	for _, def := range slices.SortedFunc(d.All(), func(a, b *ir.OpDef) int { return strings.Compare(a.Name, b.Name) }) {
		names, unnamed := traitNames(def.Traits)
		if unnamed != 0 {
			return "", fmt.Errorf("%s has traits %#x, which the table of traits lacks", def.FullName(), unnamed)
		}
		fmt.Fprintf(&page, "\n## %s\n\nIt %s.\n", def.FullName(), escape(def.Summary))
		if _, custom := def.Zero().(ir.CustomSyntax); def.Format != "" {
			fmt.Fprintf(&page, "\n```\n%s %s\n```\n", def.FullName(), def.Format)
		} else if !custom {
			page.WriteString("It has only the generic form.\n")
		}
		if list := facts(def, names); len(list) > 0 {
			fmt.Fprintf(&page, "\n- %s\n", strings.Join(list, "\n- "))
		}
	}
	return page.String(), nil
}

// facts returns a line for each part of a declaration.
func facts(def *ir.OpDef, traits []string) (lines []string) {
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	for _, v := range def.Operands {
		add("Operand `%s`%s: %s", v.Name, counts[v.Count], describeType(def, v))
	}
	for _, v := range def.Results {
		add("Result `%s`%s: %s", v.Name, counts[v.Count], describeType(def, v))
	}
	for _, a := range def.Attrs {
		add("Attribute `%s`%s: %s", a.Name, presence(a), describeAttr(a))
	}
	addNames := func(kind string, names []string, lastRepeats bool) {
		for i, name := range names {
			count := ir.One
			if lastRepeats && i == len(names)-1 {
				count = ir.Variadic
			}
			add("%s `%s`%s", kind, name, counts[count])
		}
	}
	addNames("Region", def.Regions, def.Traits&ir.VariadicRegions != 0)
	addNames("Successor", def.Successors, def.CaseSegments != "")
	if def.Terminator != "" {
		add("Implicit terminator: `%s.%s`", def.Dialect().Name, def.Terminator)
	}
	if def.Parents != nil {
		add("Parent: %s", codeList(def.Parents))
	}
	if len(traits) > 0 {
		add("Traits: %s", strings.Join(traits, ", "))
	}
	return lines
}

var counts = [...]string{ir.Optional: " (optional)", ir.Variadic: " (any number)"}

func describeType(def *ir.OpDef, v ir.ValueDef) string {
	switch {
	case v.Type.Only != nil:
		return fmt.Sprintf("`%s`", v.Type.Only)
	case v.Derive != nil:
		return fmt.Sprintf("a type derived from that of `%s`", v.From)
	case v.From != "":
		return fmt.Sprintf("the type of `%s`", v.From)
	case v.Type.Summary == "" && def.Traits&ir.SameTypes != 0:
		return "the op's one type"
	}
	return escape(cmp.Or(v.Type.Summary, "any type"))
}

func presence(a ir.AttrDef) string {
	switch {
	case a.Default != nil:
		return fmt.Sprintf(" (default `%s`)", describeValue(a.Default))
	case a.IsRequired():
		return ""
	}
	return counts[ir.Optional]
}

func describeValue(a ir.Attribute) string {
	switch enum, isEnum := a.(ir.EnumAttr); {
	case isEnum && !enum.Enum.Flags:
		return enum.Enum.Cases[enum.Value]
	case isEnum && enum.Value == 0:
		return "none"
	}
	return ir.AttrString(a)
}

var attrKinds = [...]string{
	ir.AnyKind:       "any attribute",
	ir.TypedKind:     "an attribute with a type",
	ir.FlagKind:      "a flag",
	ir.StringKind:    "a string",
	ir.SymbolKind:    "a symbol",
	ir.TypeKind:      "a type",
	ir.I32Kind:       "an `i32`",
	ir.I64Kind:       "an `i64`",
	ir.ArrayKind:     "an array",
	ir.I32ArrayKind:  "an `array<i32>`",
	ir.I64ArrayKind:  "an `array<i64>`",
	ir.BoolKind:      "a boolean",
	ir.IndexKind:     "an `index`",
	ir.BoolArrayKind: "an `array<i1>`",
}

func describeAttr(a ir.AttrDef) string {
	if a.Kind != ir.EnumKind {
		return cmp.Or(escape(a.Summary), attrKinds[a.Kind])
	}
	cases := slices.DeleteFunc(append(slices.Clone(a.Enum.Cases), a.Enum.All), func(name string) bool { return name == "" })
	if a.Enum.Flags {
		return "any of " + codeList(cases)
	}
	return "one of " + codeList(cases)
}

func codeList(names []string) string { return "`" + strings.Join(names, "`, `") + "`" }

// escape keeps Markdown from reading plain text as tags or emphasis.
var escape = strings.NewReplacer("<", `\<`, "*", `\*`).Replace
