package libc

import (
	"math"
	"strings"
	"sync"

	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
)

// Math returns a function of C's math library, for doubles or with an f after its name for
// floats, or nil if there is none. It is computed by Go, so its last bit may differ from libm's.
func Math(name string) interp.Function {
	if f := mathFunctions()[name]; f != nil {
		return computing(f, ir.F64)
	}
	if f := inSingle(name); f != nil {
		return computing(f, ir.F32)
	}
	return nil
}

// mathFunction takes its own arguments.
type mathFunction func(next func() float64) float64

func computing(compute mathFunction, t ir.FloatType) interp.Function {
	return Pure(func(f *interp.Frame, args []interp.Value) []interp.Value {
		c := call{Frame: f, args: args}
		return []interp.Value{ir.FloatAttrOf(t, compute(func() float64 { return c.FloatOf(c.next()) }))}
	})
}

// Pure returns a function on numbers whose result is undefined if an argument is, rather than a fault.
// A call may be all that is left of an op that could not fault.
func Pure(function interp.Function) interp.Function {
	return func(f *interp.Frame, args []interp.Value) []interp.Value {
		for _, arg := range args {
			switch arg.(type) {
			case interp.Poison:
				return []interp.Value{arg}
			case *interp.Bytes:
				return nil
			}
		}
		return function(f, args)
	}
}

// inSingle has the functions on floats that are not those on doubles, rounded.
func inSingle(name string) mathFunction {
	switch name {
	case "nextafterf":
		return func(next func() float64) float64 { return float64(math.Nextafter32(float32(next()), float32(next()))) }
	case "fmaf":
		return func(next func() float64) float64 { return ir.FMA(ir.F32, next(), next(), next()).Float() }
	}
	return mathFunctions()[strings.TrimSuffix(name, "f")]
}

var mathFunctions = sync.OnceValue(func() map[string]mathFunction {
	table := map[string]mathFunction{"fma": func(next func() float64) float64 { return math.FMA(next(), next(), next()) }}
	for name, f := range map[string]func(float64) float64{
		"fabs": math.Abs, "ceil": math.Ceil, "floor": math.Floor, "trunc": math.Trunc, "round": math.Round,
		"roundeven": math.RoundToEven, "rint": math.RoundToEven, "nearbyint": math.RoundToEven, "sqrt": math.Sqrt, "cbrt": math.Cbrt,
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
		"sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh, "asinh": math.Asinh, "acosh": math.Acosh, "atanh": math.Atanh,
		"exp": math.Exp, "exp2": math.Exp2, "expm1": math.Expm1, "exp10": func(x float64) float64 { return math.Pow(10, x) },
		"log": math.Log, "log2": math.Log2, "log10": math.Log10, "log1p": math.Log1p, "logb": math.Logb,
		"erf": math.Erf, "erfc": math.Erfc, "tgamma": math.Gamma, "lgamma": func(x float64) float64 { y, _ := math.Lgamma(x); return y },
		"j0": math.J0, "j1": math.J1, "y0": math.Y0, "y1": math.Y1,
	} {
		table[name] = func(next func() float64) float64 { return f(next()) }
	}
	for name, f := range map[string]func(x, y float64) float64{
		"pow": math.Pow, "atan2": math.Atan2, "fmod": math.Mod, "remainder": math.Remainder, "hypot": math.Hypot,
		"copysign": math.Copysign, "fdim": math.Dim, "nextafter": math.Nextafter, "fmax": skippingNaN(math.Max), "fmin": skippingNaN(math.Min),
	} {
		table[name] = func(next func() float64) float64 { return f(next(), next()) }
	}
	return table
})

func skippingNaN(pick func(x, y float64) float64) func(x, y float64) float64 {
	return func(x, y float64) float64 {
		switch {
		case math.IsNaN(x):
			return y
		case math.IsNaN(y):
			return x
		}
		return pick(x, y)
	}
}
