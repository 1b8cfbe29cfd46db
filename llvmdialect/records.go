package llvm

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/ksc/ksc/ir"
)

// The syntax of the fields that many records have.
var (
	textField    = ir.AttrField[ir.StringAttr]()
	anyField     = ir.AttrField[ir.Attribute]()
	integerField = ir.AttrField[ir.IntegerAttr]()
	idField      = ir.AttrField[ir.DistinctAttr]()
	symbolField  = ir.AttrField[ir.SymbolAttr]()
	typeField    = ir.AttrField[ir.TypeAttr]()
	boolField    = ir.NumberField(ir.I1)
	u32Field     = ir.NumberField(ir.UnsignedType(32))
	u64Field     = ir.NumberField(ir.UnsignedType(64))
	i64Field     = ir.NumberField(ir.I64)
)

// noFields is the format of a record that is only its mnemonic unless it has fields.
const noFields = "{<$*>}"

func record(name, format string, fields ...ir.Field) *ir.RecordDef {
	return &ir.RecordDef{Mnemonic: "llvm." + name, Format: format, Fields: fields}
}

// node declares a record that a module defines once, under an alias.
func node(name string, fields ...ir.Field) *ir.RecordDef {
	d := record(name, "", fields...)
	d.Alias = name
	return d
}

func formatted(format string, d *ir.RecordDef) *ir.RecordDef {
	d.Format = format
	return d
}

func verified(d *ir.RecordDef, verify func(ir.RecordAttr) error) *ir.RecordDef {
	d.Verify = verify
	return d
}

func listOf(item ir.FieldSyntax) ir.FieldSyntax { return ir.ListField("", item, "") }

// choice is a field that holds one of some names, in quotes if it is no keyword.
func choice(names ...string) ir.FieldSyntax {
	syntax := ir.EnumField(&ir.Enum{Cases: names})
	syntax.Print = func(p *ir.Printer, a ir.Attribute) { printName(p, names[a.(ir.EnumAttr).Value]) }
	return syntax
}

func printName(p *ir.Printer, name string) {
	if strings.ContainsAny(name, "-|") {
		p.Quoted(name)
	} else {
		p.Text(name)
	}
}

// family is a field that holds any of several records, by their mnemonics less the dialect.
func family(accepts func(name string) bool) ir.FieldSyntax {
	return ir.FieldSyntax{Print: anyField.Print, Parse: func(p *ir.Parser) ir.Attribute {
		loc, a := p.Loc(), p.Attribute()
		if r, ok := a.(ir.RecordAttr); !ok || !accepts(strings.TrimPrefix(r.Def.Mnemonic, "llvm.")) {
			p.Failf(loc, "invalid kind of attribute specified")
		}
		return a
	}}
}

// stripped is a directive for an op's attribute that is written with no mnemonic.
func stripped(name string, d *ir.RecordDef) *ir.Directive {
	return &ir.Directive{
		Name:  name,
		Parse: func(p *ir.Parser, args ir.DirectiveArgs) { args.SetAttr(0, p.Record(d)) },
		Print: func(p *ir.Printer, args ir.DirectiveArgs) { p.Record(args.Attr(0).(ir.RecordAttr)) },
	}
}

// The records that ops or other records name.
var (
	dereferenceableRecord = record("dereferenceable", "", u64Field.Required("bytes"), boolField.Optional("mayBeNull"))
	blockTagRecord        = record("blocktag", "", u32Field.Required("id"))
	blockAddressRecord    = record("blockaddress", "", symbolField.Required("function"), ir.RecordField(blockTagRecord).Required("tag"))
	vscaleRangeRecord     = record("vscale_range", "", integerField.Required("minRange"), integerField.Required("maxRange"))
	accessGroupRecord     = node("access_group", idField.Required("id"))
	scopeDomainRecord     = node("alias_scope_domain", anyField.Required("id"), textField.Optional("description"))
	aliasScopeRecord      = verified(node("alias_scope",
		anyField.Required("id"), ir.RecordField(scopeDomainRecord).Required("domain"), textField.Optional("description")), verifyAliasScope)
)

func verifyAliasScope(a ir.RecordAttr) error {
	if id := a.Get("id"); !ir.IsAttr[ir.StringAttr](id) && !ir.IsAttr[ir.DistinctAttr](id) {
		return errors.New("id of an alias scope must be a string or a distinct attribute")
	}
	return nil
}

// recordsByName is made on first use, as most programs have no such attribute and start-up would show it.
var recordsByName = sync.OnceValue(func() map[string]*ir.RecordDef {
	byName := map[string]*ir.RecordDef{}
	for _, d := range records() {
		byName[strings.TrimPrefix(d.Mnemonic, "llvm.")] = d
	}
	return byName
})

func parseRecord(p *ir.Parser, mnemonic string) ir.Attribute {
	switch d := recordsByName()[mnemonic]; {
	case d == nil:
		return nil
	case d.Format == noFields && !p.At("<"):
		return d.Attr()
	default:
		return p.Record(d)
	}
}

func records() []*ir.RecordDef {
	modRef := choice("none", "read", "write", "readwrite")
	// A colon after such a string does not start a type.
	bareText := ir.FieldSyntax{Print: textField.Print, Parse: func(p *ir.Parser) ir.Attribute { return ir.StringAttr(p.Quoted()) }}
	features := verified(record("target_features", "<$features>", ir.ListField("[", textField, "]").Required("features")), verifyFeatures)
	return slices.Concat(debugRecords(), loopRecords(), tbaaRecords(), moduleFlagRecords(), []*ir.RecordDef{
		dereferenceableRecord, blockTagRecord, blockAddressRecord, vscaleRangeRecord, accessGroupRecord, scopeDomainRecord, aliasScopeRecord, features,
		record("zero", noFields), record("undef", noFields), record("poison", noFields),
		record("address_space", "<$space>", u32Field.Required("space")),
		record("framePointerKind", "<$kind>", choice("none", "non-leaf", "all", "reserved", "non-leaf-no-reserve").Required("kind")),
		record("uwtableKind", "<$kind>", choice("none", "sync", "async").Required("kind")),
		record("memory_effects", "", modRef.Required("other"), modRef.Required("argMem"), modRef.Required("inaccessibleMem"),
			modRef.Required("errnoMem"), modRef.Required("targetMem0"), modRef.Required("targetMem1")),
		record("constant_range", "<$bounds>", ir.FieldSyntax{Parse: parseBounds, Print: printBounds}.Required("bounds")),
		record("target", "", textField.Required("triple"), textField.Required("chip"), ir.RecordField(features).Optional("features")),
		record("vec_type_hint", "", typeField.Required("hint"), boolField.Optional("is_signed")),
		record("mlir.workgroup_attribution", "<$num_elements, $element_type>", integerField.Required("num_elements"), typeField.Required("element_type")),
		record("dependent_libraries", "<{$libs}>", listOf(textField).Optional("libs")),
		formatted("<$prefix:$suffix>", node("mmra_tag", bareText.Required("prefix"), bareText.Required("suffix"))),
	})
}

func verifyFeatures(a ir.RecordAttr) error {
	for _, item := range a.Get("features").(ir.ArrayAttr).Items() {
		if name := string(item.(ir.StringAttr)); strings.IndexAny(name, "+-") != 0 || strings.Contains(name, ",") {
			return errors.New("target features must start with '+' or '-', and cannot contain ','")
		}
	}
	return nil
}

// parseBounds reads "i32, 0, 12".
func parseBounds(p *ir.Parser) ir.Attribute {
	loc, t := p.Loc(), p.Type()
	if !ir.IsInteger(t) {
		p.Failf(loc, "expected an integer type, but got '%s'", t)
	}
	var bounds [2]ir.Attribute
	for i := range bounds {
		p.Expect(",")
		bounds[i] = ir.NumberField(t).Parse(p)
	}
	return ir.ArrayAttrOf(bounds[:]...)
}

func printBounds(p *ir.Printer, a ir.Attribute) {
	bounds := a.(ir.ArrayAttr).Items()
	t := bounds[0].(ir.IntegerAttr).Type()
	p.Type(t)
	for _, bound := range bounds {
		if p.Text(", "); t == ir.I1 {
			p.Integer(ir.BitsOf(bound).Signed())
		} else {
			p.AttributeWithoutType(bound)
		}
	}
}

func tbaaRecords() []*ir.RecordDef {
	parent := family(func(name string) bool { return name == "tbaa_root" || name == "tbaa_type_desc" })
	member := record("tbaa_member", "<$typeDesc, $offset>", parent.Required("typeDesc"), i64Field.Required("offset"))
	desc := node("tbaa_type_desc", textField.Required("id"), ir.ListField("{", ir.RecordField(member), "}").Required("members"))
	return []*ir.RecordDef{
		member, desc, formatted(noFields, node("tbaa_root", textField.Optional("id"))),
		node("tbaa_tag", ir.RecordField(desc).Required("base_type"), ir.RecordField(desc).Required("access_type"),
			i64Field.Required("offset"), boolField.Optional("constant")),
	}
}

func loopRecords() []*ir.RecordDef {
	loop := node("loop_annotation")
	all, followup := []*ir.RecordDef{loop}, ir.RecordField(loop).Optional
	count, place := integerField.Optional, ir.AttrField[ir.LocAttr]().Optional
	flag := func(name string) ir.Field { return boolField.Defaulted(name, nil) }
	hint := func(field, name string, fields ...ir.Field) ir.Field {
		d := node(name, fields...)
		all = append(all, d)
		return ir.RecordField(d).Optional(field)
	}
	loop.Fields = []ir.Field{
		flag("disableNonforced"),
		hint("vectorize", "loop_vectorize", flag("disable"), flag("predicateEnable"), flag("scalableEnable"), count("width"),
			followup("followupVectorized"), followup("followupEpilogue"), followup("followupAll")),
		hint("interleave", "loop_interleave", integerField.Required("count")),
		hint("unroll", "loop_unroll", flag("disable"), count("count"), flag("runtimeDisable"), flag("full"),
			followup("followupUnrolled"), followup("followupRemainder"), followup("followupAll")),
		hint("unrollAndJam", "loop_unroll_and_jam", flag("disable"), count("count"), followup("followupOuter"), followup("followupInner"),
			followup("followupRemainderOuter"), followup("followupRemainderInner"), followup("followupAll")),
		hint("licm", "loop_licm", flag("disable"), flag("versioningDisable")),
		hint("distribute", "loop_distribute", flag("disable"),
			followup("followupCoincident"), followup("followupSequential"), followup("followupFallback"), followup("followupAll")),
		hint("pipeline", "loop_pipeline", flag("disable"), count("initiationinterval")),
		hint("peeled", "loop_peeled", count("count")),
		hint("unswitch", "loop_unswitch", flag("partialDisable")),
		flag("mustProgress"), flag("isVectorized"), place("startLoc"), place("endLoc"),
		listOf(ir.RecordField(accessGroupRecord)).Optional("parallelAccesses"),
	}
	return all
}

func moduleFlagRecords() []*ir.RecordDef {
	behavior, count := choice("error", "warning", "require", "override", "append", "append_unique", "max", "min"), u64Field.Required
	detail := record("profile_summary_detailed", "", u32Field.Required("cut_off"), count("min_count"), u32Field.Required("num_counts"))
	return []*ir.RecordDef{
		verified(record("mlir.module_flag", "<$behavior, $key, $value>",
			behavior.Required("behavior"), textField.Required("key"), anyField.Required("value")), verifyModuleFlag),
		record("cgprofile_entry", "", symbolField.Optional("from"), symbolField.Optional("to"), count("count")),
		detail,
		record("profile_summary", "", choice("SampleProfile", "InstrProf", "CSInstrProf").Required("format"),
			count("total_count"), count("max_count"), count("max_internal_count"), count("max_function_count"), count("num_counts"), count("num_functions"),
			u64Field.Defaulted("is_partial_profile", nil), ir.AttrField[ir.FloatAttr]().Optional("partial_profile_ratio"),
			listOf(ir.RecordField(detail)).Required("detailed_summary")),
	}
}

func verifyModuleFlag(a ir.RecordAttr) error {
	switch key, value := a.Get("key").(ir.StringAttr), a.Get("value"); {
	case key == "CG Profile":
		if !ir.IsAttr[ir.ArrayAttr](value) || !recordsAttr("", "llvm.cgprofile_entry").Accepts(value) {
			return errors.New("'CG Profile' key expects an array of '#llvm.cgprofile_entry'")
		}
	case key == "ProfileSummary":
		if !isRecord(value, "llvm.profile_summary") {
			return errors.New("'ProfileSummary' key expects a '#llvm.profile_summary' attribute")
		}
	case !ir.IsAttr[ir.IntegerAttr](value) && !ir.IsAttr[ir.StringAttr](value):
		return fmt.Errorf("only integer and string values are supported for unknown key %q", key)
	}
	return nil
}
