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
		Format: "($colour^)? `<` $access `>` (`loud` $isLoud^) : (`quiet`)? $count `x` $type `` $path ($label^)? attr-dict",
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
}}})

type testOp struct{ *ir.Op }

func (op testOp) Declaration() *ir.OpDef { return op.Def() }

func init() {
	for _, def := range testDialect.Ops[0] {
		testDialect.Bind(def.Name, func(op *ir.Op) ir.TypedOp { return testOp{op} })
	}
}

const testDialectSample = `module {
  test.attrs blue<read|write> loud -1 x i8[1, 2] "label" {note}
  test.attrs<none> quiet 2 x f32[]
  %0 = test.optional -> index
  %1:2 = test.all(%0, %0, %0) : (index, index, index) -> (i1, i8)
  %2 = test.all(%1#1) : (i8) -> i1
  test.optional %2 : i1 at %0 do {
  ^bb0(%arg0: index):
    test.optional at %arg0
  }
  "test.generic"() : () -> ()
}`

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
