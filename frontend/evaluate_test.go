package frontend_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/dialects/arith"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/dialects/scf"
	"github.com/ksc/ksc/frontend"
	"github.com/ksc/ksc/frontend/hostabi"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes"
)

// machine interprets the front end's IR, so that its meaning is tested apart from the
// rest of the compiler.
type machine struct {
	functions map[string]fn.FuncOp
	output    strings.Builder
}

// build builds the bodies of a unit, and verifies it.
func build(t *testing.T, unit *passes.Unit) ir.ModuleOp {
	t.Helper()
	for _, f := range unit.Functions {
		f.Build()
		called := map[string]bool{}
		f.Op.Regions()[0].Walk(func(op *ir.Op) {
			if op.Loc().Source() == nil {
				t.Errorf("%s has no location", op.Name())
			}
			if op.Def() == fn.CallDef {
				called[fn.CallOp{Op: op}.Callee()] = true
			}
		})
		referenced := map[string]bool{}
		for _, name := range f.References {
			referenced[name] = true
		}
		require.Subset(t, referenced, called)
	}
	require.NoError(t, ir.Verify(unit.Module.Op))
	return unit.Module
}

func (m *machine) load(t *testing.T, unit *passes.Unit) {
	t.Helper()
	build(t, unit)
	if m.functions == nil {
		m.functions = map[string]fn.FuncOp{}
	}
	for _, f := range unit.Functions {
		m.functions[f.Op.SymbolName()] = fn.FuncOp{Op: f.Op}
	}
}

func parse(t testing.TB, text string, options frontend.Options) *frontend.Program {
	t.Helper()
	program, err := frontend.Parse(options, ir.NewSource("t.ks", text))
	require.NoError(t, err)
	return program
}

// run returns what a program prints.
func run(t *testing.T, text string, options frontend.Options) string {
	t.Helper()
	var m machine
	m.load(t, parse(t, text, options).Unit())
	m.call(hostabi.Entry)
	return m.output.String()
}

func format(x float64) string {
	return strings.NewReplacer("+Inf", "inf", "Inf", "inf", "NaN", "nan").Replace(fmt.Sprintf("%f", x))
}

func (m *machine) call(name string, args ...float64) float64 {
	f, defined := m.functions[name]
	switch {
	case defined:
		frame := make([]float64, f.Body().Arena().NumValues())
		for i, arg := range f.Body().Entry().Args() {
			frame[arg.ID()] = args[i]
		}
		return m.region(f.Body(), frame)
	case name == "printd":
		m.output.WriteString(format(args[0]) + "\n")
	case name == "putchard":
		m.output.WriteByte(byte(int(args[0])))
	default:
		panic("no function " + name)
	}
	return 0
}

var unaryOps = map[string]func(float64) float64{
	"math.sin": math.Sin, "math.cos": math.Cos, "math.sqrt": math.Sqrt, "math.floor": math.Floor,
}

var binaryOps = map[string]func(x, y float64) float64{
	"math.powf": math.Pow, "math.atan2": math.Atan2, "arith.remf": math.Mod,
	"arith.addf": func(x, y float64) float64 { return x + y },
	"arith.subf": func(x, y float64) float64 { return x - y },
	"arith.mulf": func(x, y float64) float64 { return x * y },
}

// region runs a region and returns the operand of its terminator, if it has one.
func (m *machine) region(r *ir.Region, frame []float64) float64 {
	for op := r.Entry().First(); ; op = op.Next() {
		args := make([]float64, 0, 4)
		for i := range op.Operands() {
			args = append(args, frame[op.Operand(i).ID()])
		}
		var result float64
		switch name := op.Name(); name {
		case "func.return", "scf.yield", "scf.condition":
			return append(args, 0)[0]
		case "arith.constant":
			result, _ = op.Result().FloatConstant()
		case "kaleidoscope.var", "kaleidoscope.read", "arith.uitofp":
			result = args[0]
		case "kaleidoscope.assign":
			frame[op.Operand(1).ID()] = args[0]
		case "arith.cmpf":
			x, y, predicate := args[0], args[1], arith.CmpFOp{Op: op}.Predicate()
			if predicate == arith.FloatULT && !(x >= y) || predicate == arith.FloatONE && (x < y || x > y) {
				result = 1
			}
		case "func.call":
			result = m.call(fn.CallOp{Op: op}.Callee(), args...)
		case "scf.if":
			result = m.region(op.Regions()[1-int(args[0])], frame)
		case "scf.while":
			for loop := (scf.WhileOp{Op: op}); m.region(loop.Before(), frame) == 1; {
				m.region(loop.After(), frame)
			}
		default:
			if len(args) == 1 {
				result = unaryOps[name](args[0])
			} else {
				result = binaryOps[name](args[0], args[1])
			}
		}
		if op.Result() != nil {
			frame[op.Result().ID()] = result
		}
	}
}
