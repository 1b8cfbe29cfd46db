package ir_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
)

func opWith(attr string) string { return `"t.o"() {a = ` + attr + "} : () -> ()\n" }

func reprint(text string, dialects ...*ir.Dialect) (string, error) {
	module, err := ir.Parse(ir.NewSource("in.mlir", text), ir.NewRegistry(dialects...).AllowingUnregistered())
	if err != nil {
		return "", err
	}
	return module.String(), nil
}

// agreeWithMLIR requires the same output as mlir-opt gives, or that both refuse the text.
func agreeWithMLIR(t *testing.T, text string) {
	command := exec.Command(testenv.Tool(t, "mlir-opt-22"), "--allow-unregistered-dialect")
	command.Stdin = strings.NewReader(text)
	want, refusal := command.Output()
	got, err := reprint(text)
	assert.Equal(t, refusal != nil, err != nil, "%.200s: %v", text, err)
	assert.Equal(t, strings.TrimSpace(string(want)), got)
}

func attributeSamples(t *testing.T) []string {
	text, err := os.ReadFile("testdata/attributes.txt")
	require.NoError(t, err)
	return strings.Split(strings.TrimSpace(string(text)), "\n")
}

func TestBuiltinAttributesMatchMLIR(t *testing.T) {
	for _, sample := range attributeSamples(t) {
		agreeWithMLIR(t, opWith(sample))
	}
}

// MLIR prints these in decimal, which it reads back as other numbers.
func TestFloatsFinerThanF64KeepTheirBits(t *testing.T) {
	for _, literal := range []string{"0x3FFF0000000000000000000000000001 : f128", "0x1 : f80", "0x1 : f128"} {
		got, err := reprint(opWith(literal))
		require.NoError(t, err)
		assert.Contains(t, got, literal)
	}
}

func TestIntegersTooLongForDecimalReadBack(t *testing.T) {
	literal := "-0x" + strings.Repeat("f", 60_000) + " : i300000"
	got, err := reprint(opWith(literal))
	require.NoError(t, err)
	assert.True(t, strings.Contains(got, literal))
}

func TestDamagedAttributesAreRefusedOrStable(t *testing.T) {
	random, samples := rand.New(rand.NewPCG(1, 2)), attributeSamples(t)
	for range 20000 {
		a, b := samples[random.IntN(len(samples))], samples[random.IntN(len(samples))]
		at, from := random.IntN(len(a)), random.IntN(len(b))
		text := opWith(a[:at] + b[from:min(len(b), from+random.IntN(4))] + a[min(len(a), at+random.IntN(4)):])
		if once, err := reprint(text); err == nil {
			_, err = reprint(once)
			require.NoError(t, err, "%s\n%s", text, once)
		}
	}
}

func TestAffineSimplificationMatchesMLIR(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var expr func(depth, leaves int) string
	expr = func(depth, leaves int) string {
		const symbolic = 7
		if depth == 0 || random.IntN(6) == 0 {
			return []string{"0", "1", "2", "4", "-2", "m", "n", "i", "j", "i"}[random.IntN(leaves)]
		}
		if operator := random.IntN(8); operator < 4 {
			return "(" + expr(depth-1, leaves) + []string{" * ", " mod ", " floordiv ", " ceildiv "}[operator] + expr(depth/3, symbolic) + ")"
		}
		return "(" + expr(depth-1, leaves) + []string{" + ", " - "}[random.IntN(2)] + expr(depth-1, leaves) + ")"
	}
	var text strings.Builder
	for range 3000 {
		text.WriteString(opWith("affine_map<(i, j)[m, n] -> (" + expr(4, 10) + ")>"))
	}
	agreeWithMLIR(t, text.String())
}

func TestAffineMapsComposeAndGiveStrides(t *testing.T) {
	d0, d1, s0, c := ir.DimExpr(0), ir.DimExpr(1), ir.SymbolExpr(0), ir.ConstantExpr
	outer := ir.AffineMapOf(2, 1, d0.Mul(s0).Add(d1.Mul(c(2))).Add(c(5)))
	inner := ir.AffineMapOf(1, 1, d0.FloorDiv(c(4)), d0.Mod(s0))
	results, defined := outer.Compose(inner).Eval([]int64{-7, 10, 3})
	assert.True(t, defined)
	assert.Equal(t, []int64{-2*10 + 2*2 + 5}, results)
	_, defined = inner.Eval([]int64{1, 0})
	assert.False(t, defined)

	strides, offset, ok := ir.MemRefOf(ir.F32, 3, 4).WithLayout(outer).StridesAndOffset()
	assert.Equal(t, []any{[]int64{ir.Dynamic, 2}, int64(5), true}, []any{strides, offset, ok})
	strides, _, _ = ir.MemRefOf(ir.F32, 2, ir.Dynamic, 3, 4).StridesAndOffset()
	assert.Equal(t, []int64{ir.Dynamic, 12, 4, 1}, strides)
}

func TestFloatConversionsRoundOnce(t *testing.T) {
	assert.Equal(t, uint64(0x3C00), ir.FloatAttrOf(ir.F16, 1+0x1p-11).Bits(), "a tie goes to even")
	assert.Equal(t, uint64(0x3C01), ir.FloatAttrOf(ir.F16, 1+0x1p-11+0x1p-40).Bits())
	assert.Equal(t, uint64(0x5D81), ir.IntOf(64, 1<<60+1<<52+1).SignedToFloat(ir.BF16).Bits())
	random := rand.New(rand.NewPCG(5, 6))
	for range 5000 {
		x, n := math.Ldexp(random.NormFloat64(), random.IntN(320)-170), random.Uint64()>>random.IntN(64)
		require.Equal(t, ir.FloatAttrOf(ir.F32, x), ir.FloatAttrOf(ir.F128, x).Convert(ir.F80).Convert(ir.F32))
		wide := ir.UintOf(64, n).UnsignedToFloat(ir.F128)
		require.Equal(t, float64(n), wide.Float())
		back, defined := wide.ToSigned(64)
		require.Equal(t, []any{n, n < 1<<63}, []any{back.Unsigned(), defined})
	}
}

func TestRecordsAndTheirAliases(t *testing.T) {
	text, number := ir.AttrField[ir.StringAttr](), ir.NumberField(ir.UnsignedType(32))
	file := &ir.RecordDef{Mnemonic: "d.file", Alias: "file", Format: "<$name in $directory{, line $line}>",
		Fields: []ir.Field{text.Required("name"), text.Required("directory"), number.Optional("line")}}
	hint := &ir.RecordDef{Mnemonic: "d.hint", Fields: []ir.Field{ir.NumberField(ir.I1).Optional("on")}}
	unit := &ir.RecordDef{Mnemonic: "d.unit", Alias: "a_unit",
		Fields: []ir.Field{
			ir.ListField("", ir.RecordField(file), "").Optional("files"), number.Required("size"), ir.RecordField(hint).Optional("hint"),
		},
		Verify: func(a ir.RecordAttr) error {
			if a.Get("size") == ir.ZeroOf(ir.UnsignedType(32)) {
				return errors.New("empty unit")
			}
			return nil
		}}
	dialect := ir.Define(&ir.Dialect{Name: "d", Records: []*ir.RecordDef{file, hint, unit}})

	got, err := reprint(opWith(`#d.unit<hint = #d<hint<on = true>>, files = <"a" in "b", line 0>, #d.file<"c" in "d", line 7>, size = 2>`), dialect)
	require.NoError(t, err)
	assert.Equal(t, `#file = #d.file<"a" in "b">
#file1 = #d.file<"c" in "d", line 7>
#a_unit = #d.unit<files = #file, #file1, size = 2, hint = <on = true>>
module {
  "t.o"() {a = #a_unit} : () -> ()
}`, got)
	for attr, want := range map[string]string{
		"#d.unit<>": "missing required parameter: size", "#d.unit<size = 0>": "empty unit",
		"#d.unit<size = 1, size = 1>": "duplicate or unknown", "#d.unit<size = 1, files = #d.hint<>>": "invalid kind",
	} {
		_, err := reprint(opWith(attr), dialect)
		assert.ErrorContains(t, err, want)
	}

	// Each level uses the last twice, so anything but sharing would never end.
	pair := &ir.RecordDef{Mnemonic: "e.pair", Alias: "pair", Fields: []ir.Field{ir.AttrField[ir.Attribute]().Optional("of")}}
	graph := "#p0 = #e.pair<>\n"
	for i := range 200 {
		graph += fmt.Sprintf("#p%d = #e.pair<of = [#p%d, #p%[2]d]>\n", i+1, i)
	}
	got, err = reprint(graph+opWith("#p200"), ir.Define(&ir.Dialect{Name: "e", Records: []*ir.RecordDef{pair}}))
	require.NoError(t, err)
	assert.Contains(t, got, "#pair200 = #e.pair<of = [#pair199, #pair199]>")
}
