package frontend

import (
	_ "embed" // For the library's source.
	"slices"
	"strings"
	"sync"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/math"
	"github.com/ksc/ksc/ir"
)

// A classic program declares what it calls with extern, and all of it takes and returns doubles. This file
// knows those functions: libm's, and the two that come with ksc.

//go:embed library/externs.mlir
var externsText string

// printers are the functions that externsText defines.
var printers = []string{"printd", "putchard"}

// ExternSource returns a module in the llvm dialect with a weak definition of the named function, if
// that is printd or putchard, and otherwise nil. The module calls [hostabi.Write] and C's snprintf.
func ExternSource(name string) *ir.Source {
	if !slices.Contains(printers, name) {
		return nil
	}
	return ir.NewSource("externs.mlir", externsText)
}

// classicExtern is a function on doubles from libm or from [ExternSource].
type classicExtern struct {
	arity int       // 0 if there is no such function.
	op    *ir.OpDef // The op that means the same, if any.
}

func (f classicExtern) declaration(name string) string {
	return "extern " + name + [...]string{1: "(x)", 2: "(x y)", 3: "(x y z)"}[f.arity]
}

// hasOtherTypes reports whether a function that people look for in libc or libm takes
// or returns something other than doubles. A call of one would pass it garbage.
func hasOtherTypes(name string) bool {
	const others = " abs atof atoi clock exit free frexp getchar ilogb isinf isnan jn labs ldexp llrint llround lrint " +
		"lround malloc modf nan printf putchar puts rand random read remquo scalbn scanf signbit sincos sleep srand srand48 " +
		"srandom system time usleep write yn "
	stem, suffix := name[:len(name)-1], name[len(name)-1] // As in sqrtf and sqrtl.
	return strings.Contains(others, " "+name+" ") || (suffix == 'f' || suffix == 'l') && classicExternNamed(stem).op != nil
}

func classicExternNamed(name string) classicExtern { return classicExterns()[name] }

var classicExterns = sync.OnceValue(func() map[string]classicExtern {
	table := map[string]classicExtern{
		"fmin": {2, arith.MinNumFDef}, "fmax": {2, arith.MaxNumFDef},
		"rint": {1, math.RoundEvenDef}, "nearbyint": {1, math.RoundEvenDef}, // The rounding mode is always the default.
	}
	for _, op := range []*ir.OpDef{
		math.AbsFDef, math.CopySignDef, arith.RemFDef, math.FmaDef,
		math.CeilDef, math.FloorDef, math.TruncDef, math.RoundDef, math.RoundEvenDef, math.SqrtDef,
		math.SinDef, math.CosDef, math.TanDef, math.AsinDef, math.AcosDef, math.AtanDef, math.Atan2Def,
		math.SinhDef, math.CoshDef, math.TanhDef,
		math.ExpDef, math.Exp2Def, math.LogDef, math.Log2Def, math.Log10Def, math.PowFDef,
	} {
		table[op.Library] = classicExtern{len(op.Operands), op}
	}
	for name := range strings.FieldsSeq(`printd putchard acosh asinh atanh cbrt erf erfc exp10 expm1
		j0 j1 y0 y1 lgamma tgamma log1p logb`) {
		table[name] = classicExtern{arity: 1}
	}
	for name := range strings.FieldsSeq("fdim hypot nextafter remainder") {
		table[name] = classicExtern{arity: 2}
	}
	return table
})
