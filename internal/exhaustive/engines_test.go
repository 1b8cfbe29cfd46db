package exhaustive

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
)

var (
	byteEdges  = []int64{-128, -127, -64, -3, -2, -1, 0, 1, 2, 3, 7, 8, 15, 64, 126, 127}
	indexEdges = []int64{
		math.MinInt64, math.MinInt64 + 1, -1 << 62, -1 << 32, math.MinInt32 - 1, math.MinInt32, -4096, -7, -3, -2, -1,
		0, 1, 2, 3, 7, 10, 63, 64, 4095, math.MaxInt32, 1 << 31, 1<<32 - 1, 1 << 32, 1 << 62, math.MaxInt64 - 1, math.MaxInt64,
	}
)

func valuesOf(t ir.Type) (values []int64) {
	if t == ir.Index {
		return indexEdges
	}
	for x := range int64(256) {
		values = append(values, x-128)
	}
	return values
}

func (c *testCase) matches(got uint64, want int64) bool {
	return (got^uint64(want))<<(64-ir.BitWidth(c.out)) == 0
}

func (c *testCase) parse(t *testing.T, registry *ir.Registry) ir.ModuleOp {
	text := fmt.Sprintf("func.func @f(%%x: %[1]s, %%y: %[1]s) -> %[2]s {\n%[3]s\nreturn %%r : %[2]s\n}", c.in, c.out, c.text)
	module, err := ir.Parse(ir.NewSource("case.mlir", text), registry)
	require.NoError(t, err)
	require.NoError(t, ir.Verify(module.Op))
	return module
}

// eachPair stops at the first pair of operands about which check has something to say.
func (c *testCase) eachPair(t *testing.T, check func(x, y ir.Attribute, want int64, defined bool) (complaint string)) {
	values := valuesOf(c.in)
	constants := make([]ir.Attribute, len(values))
	for i, x := range values {
		constants[i] = ir.IntegerAttrOf(c.in, x)
	}
	for j, y := range values {
		for i, x := range values {
			want, defined := c.want(x, y)
			if complaint := check(constants[i], constants[j], want, defined); complaint != "" {
				t.Errorf("%s\nof %d and %d %s; want %d, defined: %t", c.text, x, y, complaint, want, defined)
				return
			}
		}
		if c.isUnary() {
			return
		}
	}
}

// Ops that fold by patterns have no Eval. They meet constants in the tests of machine code.
func TestFolding(t *testing.T) {
	t.Parallel()
	registry := ir.NewRegistry(ksc.Dialects()...)
	for _, c := range allCases() {
		body := c.parse(t, registry).Body().First().Regions()[0]
		ops := slices.Collect(body.Entry().Ops())
		ops = ops[:len(ops)-1]
		if slices.ContainsFunc(ops, func(op *ir.Op) bool { return op.Def().Eval == nil }) {
			continue
		}
		values, args := make([]ir.Attribute, body.Arena().NumValues()), body.Entry().Args()
		var in []ir.Attribute
		c.eachPair(t, func(x, y ir.Attribute, want int64, defined bool) string {
			var got ir.Attribute
			values[args[0].ID()], values[args[1].ID()] = x, y
			for _, op := range ops {
				in = in[:0]
				for i := range op.Operands() {
					in = append(in, values[op.Operand(i).ID()])
				}
				got = ir.Evaluate(op, in)
				values[op.Result().ID()] = got
			}
			if defined && (got == nil || !c.matches(ir.BitsOf(got).Unsigned(), want)) || c.divides != noDivision && ir.BitsOf(y).IsZero() && got != nil {
				return fmt.Sprint("folds to ", got)
			}
			return ""
		})
	}
}

func TestInterpreter(t *testing.T) {
	t.Parallel()
	registry := ir.NewRegistry(ksc.Dialects()...)
	for i, c := range allCases() {
		if i%testenv.Size(4, 1) != 0 { // It mostly shares its arithmetic with folding.
			continue
		}
		machine, ctx := interp.New(interp.Options{}, c.parse(t, registry)), t.Context()
		c.eachPair(t, func(x, y ir.Attribute, want int64, defined bool) string {
			results, err := machine.Call(ctx, "f", x, y)
			if _, isFault := errors.AsType[*interp.Fault](err); isFault && !defined && c.divides != noDivision {
				return ""
			} else if err != nil {
				return err.Error()
			}
			if _, isPoison := results[0].(interp.Poison); isPoison == defined || defined && !c.matches(ir.BitsOf(results[0]).Unsigned(), want) {
				return fmt.Sprint("gives ", results[0])
			}
			return ""
		})
	}
}

// computesOnIntegers reports whether an op may make a value from nothing but integers.
func computesOnIntegers(def *ir.OpDef) bool {
	takesInteger := func(v ir.ValueDef) bool {
		return slices.ContainsFunc([]ir.Type{ir.I1, ir.I8, ir.Index}, func(t ir.Type) bool {
			return v.Type.Only == t || v.Type.Only == nil && (v.Type.Accepts == nil || v.Type.Accepts(t))
		})
	}
	return len(def.Operands) > 0 && len(def.Results) > 0 && len(def.Regions) == 0 &&
		!slices.ContainsFunc(def.Operands, func(v ir.ValueDef) bool { return !takesInteger(v) })
}

func TestEveryIntegerOpHasCases(t *testing.T) {
	// These compute no number from their operands' values, or nothing that ksc can run.
	others := strings.Fields(`func.call memref.alloc memref.alloca llvm.alloca llvm.call llvm.invoke llvm.landingpad
		llvm.call_intrinsic llvm.inline_asm llvm.intr.is.constant llvm.intr.get.active.lane.mask
		llvm.intr.experimental.constrained.uitofp llvm.intr.experimental.constrained.sitofp
		llvm.intr.experimental.constrained.fptrunc llvm.intr.experimental.constrained.fpext
		complex.bitcast tensor.empty tensor.from_elements tensor.splat vector.from_elements vector.broadcast vector.create_mask
		kaleidoscope.var kaleidoscope.pack kaleidoscope.new kaleidoscope.new_array kaleidoscope.allocate kaleidoscope.view kaleidoscope.invoke`)
	cases := allCases()
	for _, dialect := range ksc.Dialects() {
		for def := range dialect.All() {
			if dialect.Name == "ffi" || !computesOnIntegers(def) || slices.Contains(others, def.FullName()) {
				continue
			}
			var texts []string
			name := regexp.MustCompile(regexp.QuoteMeta(def.FullName()) + `[ "(].*`)
			for _, c := range cases {
				texts = append(texts, name.FindAllString(c.text, -1)...)
			}
			if !assert.NotEmpty(t, texts, "%s has no case", def.FullName()) {
				continue
			}
			all := strings.Join(texts, "\n")
			for _, attr := range def.Attrs {
				if attr.Enum != nil && !slices.Contains(attr.Enum.Cases, "nnan") {
					for _, word := range attr.Enum.Cases {
						assert.Contains(t, all, word, def.FullName())
					}
				}
			}
			if def.BreaksPromise != nil {
				assert.Regexp(t, `overflow<|exact|disjoint|nneg|poison = true`, all, "no case has the flag of %s", def.FullName())
			}
		}
	}
}
