package structured_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/linalg"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes/structured"
)

// namedPrograms returns a program for each op whose name implies its maps, on each of some types that it allows.
func namedPrograms(t *testing.T) (programs []string) {
	t.Helper()
	for def := range linalg.Dialect.All() {
		switch def {
		case linalg.GenericDef, linalg.MapDef, linalg.ReduceDef, linalg.TransposeDef, linalg.BroadcastDef,
			linalg.ElementwiseDef, linalg.ContractDef, linalg.FillDef, linalg.FillRng2dDef:
			continue
		}
		if _, ok := def.Zero().(linalg.StructuredOp); !ok {
			continue
		}
		count := len(programs)
		for _, types := range [][2]ir.Type{{ir.F32, ir.F32}, {ir.I8, ir.I32}, {ir.I32, ir.I32}} {
			for arity := 1; arity <= 4; arity++ {
				if text, isValid := namedProgram(def, types[0], types[1], arity); isValid {
					programs = append(programs, text)
				}
			}
		}
		require.Greater(t, len(programs), count, def.Name)
	}
	return programs
}

func namedProgram(def *ir.OpDef, input, output ir.Type, arity int) (text string, isValid bool) {
	text = buildProgram(uint64(def.ID()), false, func(p *program) []*ir.Value {
		var attrs []ir.NamedAttr
		if layout := regexp.MustCompile(`_n[cg]*(d?h?w)`).FindStringSubmatch(def.Name); layout != nil {
			attrs = []ir.NamedAttr{linalg.Strides([]int64{2, 1, 3}[:len(layout[1])]...), linalg.Dilations([]int64{3, 2, 1}[:len(layout[1])]...)}
		}
		// An op with the wrong operands can still tell its maps.
		matrix := p.array(output, 2, 3)
		linalg.Named(p.Builder, def, []*ir.Value{matrix, matrix, matrix, matrix}[:arity], matrix, attrs...)
		probe := linalg.StructuredOp{Op: p.Block().Last()}
		maps := probe.IndexingMaps()
		if probe.Erase(); len(maps) != arity+1 {
			return nil
		}
		loops := []int64{2, 3, 1, 2, 1, 2, 1, 2, 2}[:maps[0].Dims]
		var operands []*ir.Value
		for i, m := range maps {
			switch shape := shapeFor(m, loops); {
			case i == arity:
				operands = append(operands, p.array(output, shape...))
			case len(shape) == 0:
				operands = append(operands, arith.Constant(p.Builder, p.number(ir.I32)))
			case def == linalg.SelectDef && i == 0:
				operands = append(operands, p.array(ir.I1, shape...))
			default:
				operands = append(operands, p.array(input, shape...))
			}
		}
		destination := linalg.Named(p.Builder, def, operands[:arity], operands[arity], attrs...)
		isValid = ir.Verify(p.Block().Last()) == nil
		return []*ir.Value{destination}
	})
	return text, isValid
}

func TestNamedOps(t *testing.T) {
	programs := namedPrograms(t)
	t.Run("loops", func(t *testing.T) {
		for _, text := range programs {
			require.NotContains(t, requireSameMeaning(t, text, structured.ToLoops), "linalg.")
		}
	})
	t.Run("names come back", func(t *testing.T) {
		for _, text := range programs {
			require.NotContains(t, requireSameMeaning(t, text, structured.Generalize, structured.Specialize), "linalg.generic")
		}
	})
	t.Run("MLIR gives the same maps and bodies", func(t *testing.T) {
		const separator = "\n// -----\n"
		generalize := func(texts []string) []string {
			output := testenv.Run(t, strings.Join(texts, separator), testenv.Tool(t, "mlir-opt-22"), "--split-input-file", "--linalg-generalize-named-ops")
			return strings.Split(output, separator)
		}
		ours := make([]string, len(programs))
		for i, text := range programs {
			ours[i] = transform(t, text, structured.Generalize).String()
			require.Contains(t, ours[i], "linalg.generic")
		}
		require.Equal(t, generalize(programs), generalize(ours))
	})
}
