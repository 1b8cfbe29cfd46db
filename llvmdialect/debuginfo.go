package llvm

import (
	"slices"
	"strings"

	"github.com/ksc/ksc/ir"
)

var debugOps = []*ir.OpDef{
	debugOp("DbgDeclare", "dbg.declare", "says where in memory a source variable is", operand("addr", pointer)),
	debugOp("DbgValue", "dbg.value", "says which value a source variable has from here on", operand("value", anyValue)),
	intr("DbgLabel", "dbg.label", "marks the place of a source label", "$label attr-dict", nil, nil, recordAttr("label", "llvm.di_label")),
}

func debugOp(goName, name, summary string, in ir.ValueDef) *ir.OpDef {
	expression := recordAttr("locationExpr", expressionRecord.Mnemonic)
	expression.Default = expressionRecord.Attr()
	format := "qualified($varInfo) (qualified($locationExpr)^)? `=` $" + in.Name + " `:` type($" + in.Name + ") attr-dict"
	return intr(goName, name, summary, format, operands(in), nil, recordAttr("varInfo", "llvm.di_local_variable"), expression)
}

// dwarfName is a field that holds the name of a DWARF constant, as a string.
func dwarfName(prefix string) ir.FieldSyntax {
	return ir.FieldSyntax{
		Parse: func(p *ir.Parser) ir.Attribute {
			loc, name := p.Loc(), p.Keyword()
			if !strings.HasPrefix(name, prefix) {
				p.Failf(loc, "invalid debug info name '%s': expected one that starts with '%s'", name, prefix)
			}
			return ir.StringAttr(name)
		},
		Print: func(p *ir.Printer, a ir.Attribute) { p.Text(string(a.(ir.StringAttr))) },
	}
}

var encodingField = dwarfName("DW_ATE_")

// argumentField is an argument of a DWARF operation: a number, or the encoding to convert to.
var argumentField = ir.FieldSyntax{
	Parse: func(p *ir.Parser) ir.Attribute {
		if p.AtKeyword() {
			return encodingField.Parse(p)
		}
		return u64Field.Parse(p)
	},
	Print: func(p *ir.Printer, a ir.Attribute) {
		if ir.IsAttr[ir.StringAttr](a) {
			encodingField.Print(p, a)
		} else {
			u64Field.Print(p, a)
		}
	},
}

var (
	operationRecord  = record("di_expression_elem", "$opcode{($arguments)}", dwarfName("DW_OP_").Required("opcode"), listOf(argumentField).Optional("arguments"))
	expressionRecord = record("di_expression", "<{[$operations]}>", listOf(ir.RecordField(operationRecord)).Optional("operations"))
)

// flagSet is a field that holds an integer, written as the names of its bits with '|' between them.
// A bit with several names has them all. If both is set, it names the first two bits together.
func flagSet(both string, bits ...string) ir.FieldSyntax {
	parse := func(p *ir.Parser) ir.Attribute {
		loc, read, set := p.Loc(), p.Quoted, int64(0)
		if p.AtKeyword() {
			read = p.Keyword
		}
		for name := range strings.SplitSeq(read(), "|") {
			name = strings.TrimSpace(name)
			switch bit := slices.IndexFunc(bits, func(names string) bool { return slices.Contains(strings.Split(names, "|"), name) }); {
			case name != "" && bit >= 0:
				set |= 1 << bit
			case name != "" && name == both:
				set |= 3
			case name != "Zero":
				p.Failf(loc, "unknown debug info flag '%s'", name)
			}
		}
		return ir.IntegerAttrOf(ir.I32, set)
	}
	return ir.FieldSyntax{Parse: parse, Zero: ir.ZeroOf(ir.I32), Print: func(p *ir.Printer, a ir.Attribute) {
		var names []string
		set := ir.BitsOf(a).Unsigned()
		if both != "" && set&3 == 3 {
			names, set = append(names, both), set&^3
		}
		for bit, name := range bits {
			if set>>bit&1 != 0 {
				names = append(names, name)
			}
		}
		printName(p, strings.Join(names, "|"))
	}}
}

func isDebugType(name string) bool { return isDebugNode(name) && strings.HasSuffix(name, "_type") }

func isDebugNode(name string) bool {
	return strings.HasPrefix(name, "di_") && !strings.Contains(name, "_expression")
}

func isDebugScope(name string) bool {
	switch name {
	case "di_compile_unit", "di_file", "di_lexical_block", "di_lexical_block_file", "di_subprogram", "di_module", "di_namespace", "di_common_block":
		return true
	}
	return isDebugType(name)
}

func debugRecords() []*ir.RecordDef {
	var all []*ir.RecordDef
	add := func(d *ir.RecordDef) ir.FieldSyntax {
		all = append(all, d)
		return ir.RecordField(d)
	}
	text, number, size, flag, bound := textField.Optional, u32Field.Optional, u64Field.Optional, boolField.Optional, anyField.Optional
	scope, typ, anyNode := family(isDebugScope), family(isDebugType), family(isDebugNode)
	nodes, tag, name, line := listOf(anyNode).Optional, dwarfName("DW_TAG_").Optional("tag"), text("name"), number("line")
	flags := flagSet("Public", "Private", "Protected", "FwdDecl", "AppleBlock", "ReservedBit4", "Virtual", "Artificial", "Explicit",
		"Prototyped", "ObjcClassComplete", "ObjectPointer", "Vector", "StaticMember", "LValueReference", "RValueReference", "ExportSymbols",
		"SingleInheritance|MultipleInheritance|VirtualInheritance", "", "IntroducedVirtual", "BitField", "NoReturn", "", "TypePassByValue",
		"TypePassByReference", "EnumClass", "Thunk", "NonTrivial", "BigEndian", "LittleEndian", "AllCallsDescribed").Optional("flags")
	subprogramFlags := flagSet("", "Virtual", "PureVirtual", "LocalToUnit", "Definition", "Optimized", "Pure", "Elemental", "Recursive",
		"MainSubprogram", "Deleted", "", "ObjCDirect").Optional("subprogramFlags")

	add(operationRecord)
	expression := add(expressionRecord).Optional
	anyFile := add(formatted("<$name in $directory>", node("di_file", textField.Required("name"), textField.Required("directory"))))
	file := anyFile.Optional("file")
	unit := add(node("di_compile_unit", idField.Required("id"), dwarfName("DW_LANG_").Required("sourceLanguage"), anyFile.Required("file"),
		text("producer"), boolField.Required("isOptimized"), choice("None", "Full", "LineTablesOnly", "DebugDirectivesOnly").Required("emissionKind"),
		choice("Default", "GNU", "None", "Apple").Optional("nameTableKind"), text("splitDebugFilename")))

	add(formatted(noFields, node("di_null_type")))
	add(node("di_basic_type", tag, textField.Required("name"), size("sizeInBits"), encodingField.Optional("encoding")))
	add(node("di_composite_type", idField.Optional("recId"), flag("isRecSelf"), tag, name, file, line, scope.Optional("scope"), typ.Optional("baseType"),
		flags, size("sizeInBits"), size("alignInBits"),
		expression("dataLocation"), expression("rank"), expression("allocated"), expression("associated"), nodes("elements")))
	add(node("di_derived_type", tag, name, typ.Optional("baseType"), size("sizeInBits"), number("alignInBits"), size("offsetInBits"),
		u32Field.Defaulted("dwarfAddressSpace", nil), anyNode.Optional("extraData")))
	add(node("di_string_type", tag, textField.Required("name"), size("sizeInBits"), number("alignInBits"), anyNode.Optional("stringLength"),
		expression("stringLengthExp"), expression("stringLocationExp"), encodingField.Optional("encoding")))
	signature := add(node("di_subroutine_type", dwarfName("DW_CC_").Optional("callingConvention"), listOf(typ).Optional("types")))
	add(record("di_subrange", "", bound("count"), bound("lowerBound"), bound("upperBound"), bound("stride")))
	add(record("di_generic_subrange", "", bound("count"), anyField.Required("lowerBound"), bound("upperBound"), anyField.Required("stride")))

	global := add(node("di_global_variable", scope.Optional("scope"), name, text("linkageName"), anyFile.Required("file"), u32Field.Required("line"),
		typ.Required("type"), flag("isLocalToUnit"), flag("isDefined"), number("alignInBits")))
	add(node("di_global_variable_expression", global.Required("var"), expression("expr")))
	add(node("di_local_variable", scope.Required("scope"), name, file, line, number("arg"), number("alignInBits"), typ.Optional("type"), flags))
	add(node("di_label", scope.Required("scope"), name, file, line))

	add(node("di_subprogram", idField.Optional("recId"), flag("isRecSelf"), idField.Optional("id"), unit.Optional("compileUnit"), scope.Optional("scope"),
		name, text("linkageName"), file, line, number("scopeLine"), subprogramFlags, signature.Optional("type"), nodes("retainedNodes"), nodes("annotations")))
	add(node("di_lexical_block", scope.Required("scope"), file, line, number("column")))
	add(node("di_lexical_block_file", scope.Required("scope"), file, u32Field.Required("discriminator")))
	add(node("di_module", file, scope.Optional("scope"), name, text("configMacros"), text("includePath"), text("apinotes"), line, flag("isDecl")))
	add(node("di_namespace", name, scope.Optional("scope"), boolField.Required("exportSymbols")))
	add(node("di_common_block", scope.Required("scope"), global.Optional("decl"), textField.Required("name"), file, line))
	add(node("di_imported_entity", tag, scope.Required("scope"), anyNode.Required("entity"), file, line, name, nodes("elements")))
	add(record("di_annotation", "", textField.Required("name"), textField.Required("value")))
	return all
}
