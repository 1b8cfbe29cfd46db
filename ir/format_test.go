package ir_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ksc/ksc/ir"
)

var (
	colours = &ir.Enum{Cases: []string{"red", "", "blue"}, Storage: ir.I32}
	access  = &ir.Enum{Cases: []string{"read", "write"}, Flags: true, Separator: "|", Storage: ir.I32}
)

// testDialect uses the parts of the format notation that the standard dialects do not.
var testDialect = ir.Define(&ir.Dialect{Name: "test", Ops: [][]*ir.OpDef{{
	{
		Name: "attrs",
		Attrs: []ir.AttrDef{
			colours.Defaulted("colour", 0), access.Required("access"), ir.Flag("isLoud"),
			{Name: "count", Kind: ir.I32Kind}, {Name: "path", Kind: ir.I64ArrayKind},
			{Name: "type", Kind: ir.TypeKind}, {Name: "label", Kind: ir.StringKind, Optional: true},
		},
		Format: "($colour^)? `<` $access `>` (`loud` $isLoud^) : (`quiet`)? $count `x` $type `` $path (`as` $label^)? attr-dict",
	},
	{
		Name:     "all",
		Operands: slices.Concat(ir.Values(ir.AnyType, "first"), ir.Many(ir.AnyType, "rest")),
		Results:  slices.Concat(ir.Many(ir.AnyType, "some"), ir.Values(ir.AnyType, "last")),
		Format:   "`(` operands `)` attr-dict `:` functional-type(operands, results)",
	},
	{
		Name:     "optional",
		Operands: []ir.ValueDef{{Name: "a", Count: ir.Optional}, {Name: "b", Count: ir.Optional, Type: ir.IndexLike}},
		Results:  []ir.ValueDef{{Name: "result", Count: ir.Optional}},
		Regions:  []string{"body"},
		Traits:   ir.NoTerminator,
		Format:   "($a^ `:` qualified(type($a)))? (`at` $b^)? (`->` type($result)^)? (`do` $body^)? attr-dict",
	},
	{Name: "generic"},
	{
		Name:     "view",
		Operands: slices.Concat(ir.Many(ir.IndexLike, "offsets"), ir.Many(ir.IndexLike, "sizes")),
		Attrs: []ir.AttrDef{
			{Name: "static_offsets", Kind: ir.I64ArrayKind}, {Name: "static_sizes", Kind: ir.I64ArrayKind},
			{Name: "mask", Kind: ir.BoolArrayKind, Optional: true}, {Name: "rank", Kind: ir.IndexKind, Optional: true},
			{Name: "isSafe", Kind: ir.BoolKind, Optional: true}, ir.Flag("fast"),
			ir.AttrOf[ir.DictAttr]("extra", "a dictionary").OrAbsent(),
		},
		Format: "custom<DynamicIndexList>($offsets, $static_offsets) custom<DynamicIndexList>($sizes, $static_sizes, \"()\") " +
			"oilist(`mask` $mask | `rank` $rank | `safe` $isSafe | `fast` $fast) prop-dict attr-dict",
	},
	{
		Name:     "twin",
		Operands: ir.Values(ir.AnyType, "input"),
		Results:  ir.Values(ir.AnyType, "output"),
		Regions:  []string{"first", "others"},
		Traits:   ir.VariadicRegions | ir.NoTerminator | ir.Elementwise,
		Format:   "$input `:` type($input) `` custom<Arrow>(ref(type($input)), type($output)) $first (`\n` `or` $others^)? attr-dict",
	},
	{
		Name:         "switch",
		Operands:     ir.Values(ir.IndexLike, "flag"),
		Successors:   []string{"fallback", "cases"},
		CaseSegments: "case_operand_segments",
		Traits:       ir.Terminator,
		Format:       "$flag $fallback `[` $cases `]` attr-dict",
	},
}}, Directives: []*ir.Directive{{
	Name: "Arrow", // A second type, unless it equals the first.
	Parse: func(p *ir.Parser, args ir.DirectiveArgs) {
		if args.SetTypes(1, args.Types(0)...); p.Accept("->") {
			args.SetTypes(1, p.Type())
		}
	},
	Print: func(p *ir.Printer, args ir.DirectiveArgs) {
		if to := args.Types(1)[0]; to != args.Types(0)[0] {
			p.Text(" -> ")
			p.Type(to)
		}
	},
}}})

type testOp struct{ *ir.Op }

func (op testOp) Declaration() *ir.OpDef { return op.Def() }

func init() {
	for _, def := range testDialect.Ops[0] {
		testDialect.Bind(def.Name, func(op *ir.Op) ir.TypedOp { return testOp{op} })
	}
}

const testDialectSample = `module {
  test.attrs blue<read|write> loud -1 x i8[1, 2] as "label" {note}
  test.attrs<none> quiet 2 x f32[]
  %0 = test.optional -> index
  %1:2 = test.all(%0, %0, %0) : (index, index, index) -> (i1, i8)
  %2 = test.all(%1#1) : (i8) -> i1
  test.optional %2 : i1 at %0 do {
  ^bb0(%arg0: index):
    test.optional at %arg0
  }
  "test.generic"() : () -> ()
  test.view [%0, 4] (2, %0) mask [true, false] rank 3 safe false fast <{extra = {a}}> {note}
  test.view [] ()
  func.func @f(%arg0: index, %arg1: vector<2xi8>) {
    %3 = test.twin %arg0 : index {
    }
    %4 = test.twin %arg1 : vector<2xi8> -> vector<2xi1> {
    }
     or {
      "test.generic"() : () -> ()
    }, {
      "test.generic"() : () -> ()
    }
    test.switch %3 ^bb1(%arg0 : index)[^bb2, ^bb1(%3 : index)]
  ^bb1(%5: index):  // 2 preds: ^bb0, ^bb0
    test.switch %5 ^bb2[]
  ^bb2:  // 2 preds: ^bb0, ^bb1
    return
  }
}`

func TestFaultsInFormattedOps(t *testing.T) {
	for _, c := range [][3]string{
		{"rank 3", "rank 3 rank 4", "`rank` clause can appear at most once"},
		{"extra = {a}", "extra = 1", "'extra' must be a dictionary"},
		{"vector<2xi1>", "vector<3xi1>", "must have the same shape"},
		{"vector<2xi1>", "i1", "all results must be non-scalar"},
		{"^bb1(%3 : index)", "^bb1", "branch has 0 operands for successor #2"},
	} {
		_, err := load(strings.Replace(testDialectSample, c[0], c[1], 1))
		assert.ErrorContains(t, err, c[2])
	}
}

func TestFormatNotation(t *testing.T) {
	module := mustLoad(t, testDialectSample)
	assert.Equal(t, testDialectSample, module.String())
	requireRoundTrips(t, module)
}

func TestEveryOpHasASyntax(t *testing.T) {
	for _, dialect := range allDialects {
		for _, def := range slices.Concat(dialect.Ops...) {
			assert.NoError(t, def.CheckFormat())
			_, isCustom := def.Zero().(ir.CustomSyntax)
			assert.True(t, isCustom != (def.Format != "") || dialect == testDialect, def.FullName())
		}
	}
}

func TestMalformedFormats(t *testing.T) {
	for format, want := range map[string]string{
		"attr-dict":                    "lacks $x",
		"$x type($x)":                  "lacks attr-dict",
		"$x attr-dict":                 "does not give the type of $x",
		"$x $x":                        "has $x twice",
		"$y":                           "has $y, which is no operand",
		"type($y)":                     "has the type of $y",
		"type($x":                      "lacks ')'",
		"`to":                          "has a literal with no end",
		"`a b`":                        "has the literal `a b`",
		"($x)?":                        "has an optional group with no variable as its anchor",
		"(attr-dict $x^)?":             "has an optional group that starts with neither",
		"$x^":                          "has '^' or ')' outside",
		"custom<Thing>($x)":            "has custom<Thing>, which",
		"functional-type(results, $x)": "has a functional-type that is not from operands to results",
	} {
		def := &ir.OpDef{Name: "op", Operands: ir.Values(ir.AnyType, "x"), Format: format}
		dialect := ir.Define(&ir.Dialect{Name: "bad", Ops: [][]*ir.OpDef{{def}}})
		want = "the assembly format of 'bad.op' " + want
		assert.ErrorContains(t, def.CheckFormat(), want)
		_, err := ir.Parse(ir.NewSource("", "bad.op"), ir.NewRegistry(dialect))
		assert.ErrorContains(t, err, want)
		op := ir.NewBuilder(ir.NewRegion().AddBlock()).Create(def, nil)
		assert.ErrorContains(t, ir.Print(new(strings.Builder), op, custom), want)
	}
}
