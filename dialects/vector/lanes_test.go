package vector_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/dialects/vector"
	"github.com/ksc/ksc/ir"
)

const laneCount = 3

// numbers makes a constant whose lanes suit any op, as divisors or amounts to shift by.
func (w writer) numbers(elem ir.Type) *ir.Value {
	lanes := make([]ir.Attribute, laneCount)
	for i := range lanes {
		if float, ok := elem.(ir.FloatType); ok {
			lanes[i] = ir.FloatAttrOf(float, 1+w.Float64()*9)
		} else {
			lanes[i] = ir.IntegerAttrOf(elem, 1+w.Int64N(7))
		}
	}
	return arith.Constant(w.b, ir.DenseOf(ir.VectorOf(elem, laneCount), lanes...))
}

// apply makes an op whose results are all of one type, or like its first operand but for the last.
func (w writer) apply(def *ir.OpDef, result ir.Type, operands []*ir.Value) *ir.Op {
	op := w.b.Create(def, nil, operands...)
	for range def.Results[1:] {
		op.AddResult(operands[0].Type())
	}
	op.AddResult(ir.WithElement(operands[0].Type(), result))
	for i, a := range def.Attrs {
		if a.IsRequired() {
			op.SetAttrAt(i, a.Enum.Attr(2)) // A predicate.
		}
	}
	return op
}

// onVectors makes a valid op of some kind on constant vectors.
func (w writer) onVectors(def *ir.OpDef) *ir.Op {
	elements := []ir.Type{ir.I32, ir.F32, ir.F64, ir.I8, ir.I1, ir.Index}
	for _, choice := range ir.Points(slices.Repeat([]int64{int64(len(elements))}, 3)) {
		operands := []*ir.Value{w.numbers(elements[choice[0]])}
		for range def.Operands[1:] {
			operands = append(operands, w.numbers(elements[choice[1]]))
		}
		op := w.apply(def, elements[choice[2]], operands)
		if ir.Verify(op) == nil {
			return op
		}
		op.Erase()
		for _, v := range operands {
			v.Op().Erase()
		}
	}
	return nil
}

func TestElementwiseOpsDoToEachLaneWhatTheyDoToAScalar(t *testing.T) {
	for _, def := range slices.Concat(slices.Collect(arith.Dialect.All()), slices.Collect(math.Dialect.All())) {
		if def.Traits&ir.Elementwise == 0 || strings.HasPrefix(def.Name, "scaling_") {
			continue
		}
		whole := randomProgram(t, 3, func(w writer) {
			op := w.onVectors(def)
			require.NotNil(t, op, def.Name)
			for _, result := range op.Results() {
				w.show(result)
			}
		})
		byLane := randomProgram(t, 3, func(w writer) {
			op := w.onVectors(def)
			for i := range op.Results() {
				for lane := range int64(laneCount) {
					var operands []*ir.Value
					for _, v := range ir.ValuesOf(op.Operands()) {
						operands = append(operands, vector.Extract(w.b, v, lane))
					}
					w.show(w.apply(def, ir.ElementOf(op.Results()[len(op.Results())-1].Type()), operands).Results()[i])
				}
			}
		})
		want, err := interpret(after(t, byLane))
		require.NoError(t, err, def.Name)
		folded := after(t, whole, simplifying()...)
		for _, module := range []ir.ModuleOp{after(t, whole), folded} {
			got, err := interpret(module)
			require.NoError(t, err, def.Name)
			assert.Equal(t, want, got, def.Name)
		}
		if def.Eval != nil {
			assert.NotContains(t, folded.String(), def.FullName()+" ")
		}
	}
}
