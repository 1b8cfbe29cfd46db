package fastmath_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/jit"
)

// arithmetic returns the instructions on floats for some ops on %x, %y and %z, which give %r in a loop that changes %x.
func arithmetic(t *testing.T, options ksc.Options, body string) string {
	var code strings.Builder
	require.NoError(t, ksc.Emit(&code, ksc.Assembly, options, ksc.Text("f.mlir", `func.func @f(%first: f64, %y: f64, %z: f64, %m: index, %n: index) -> f64 {
		%last = scf.for %i = %m to %n step %n iter_args(%x = %first) -> f64 {
			`+strings.ReplaceAll(body, ";", " : f64\n")+` : f64
			scf.yield %r : f64
		}
		return %last : f64
	}`)))
	return strings.Join(regexp.MustCompile(`(?m)^ +(v?(add|sub|mul|div|max|x?or)[sp][sd]|v?f[nmads]\w+)`).FindAllString(code.String(), -1), "")
}

func TestFlagsDecide(t *testing.T) {
	amd64 := ksc.Target{Arch: asm.AMD64}
	v2, v3, arm64 := ksc.Options{Target: amd64}, ksc.Options{Target: amd64, CPU: ksc.X86V3}, ksc.Options{Target: ksc.Target{Arch: asm.ARM64}}
	fast := v3
	fast.FastMath = true
	const product = "%p = arith.mulf %x, %y fastmath<contract>;"
	for _, c := range []struct {
		options    ksc.Options
		body, want string
	}{
		{v3, product + "%r = arith.addf %p, %z fastmath<contract>", "vfmadd..."},
		{v3, product + "%r = arith.subf %p, %z fastmath<contract>", "vfmsub..."},
		{v3, product + "%r = arith.subf %z, %p fastmath<contract>", "vfnmadd..."},
		{arm64, product + "%r = arith.addf %z, %p fastmath<contract>", "fmadd"},
		{v2, product + "%r = arith.addf %p, %z fastmath<contract>", "mulsd addsd"},
		{v3, product + "%r = arith.addf %p, %z", "vmulsd vaddsd"},
		{v3, "%p = arith.mulf %x, %y; %r = arith.addf %p, %z fastmath<fast>", "vmulsd vaddsd"},
		{fast, "%p = arith.mulf %x, %y; %r = arith.addf %p, %z", "vfmadd..."},
		{v3, "%r = arith.divf %x, %y fastmath<arcp>", "vdivsd vmulsd"},
		{v3, "%r = arith.divf %y, %x fastmath<arcp>", "vdivsd"},
		{v3, "%r = arith.divf %x, %y", "vdivsd"},
		{v3, "%r = arith.maximumf %x, %y fastmath<nnan,nsz>", "vmaxsd"},
		{v3, "%r = arith.maximumf %x, %y", "vmaxsd vmaxsd vorps vxorps vsubsd"},
	} {
		assert.Regexp(t, "^"+c.want+"(sd)?$", strings.Join(strings.Fields(arithmetic(t, c.options, c.body)), " "), c.body)
	}
}

func TestFusedResults(t *testing.T) {
	const program = `func.func @less(%x: f64, %y: f64, %z: f64) attributes {no_inline} {
		%p = arith.mulf %x, %y fastmath<contract> : f64
		%q = arith.mulf %y, %z fastmath<contract> : f64
		%first = arith.subf %p, %z fastmath<contract> : f64
		%second = arith.subf %x, %q fastmath<contract> : f64
		vector.print %first : f64
		vector.print %second : f64
		return
	}
	func.func @main() {
		%x = arith.constant 2.0 : f64
		%y = arith.constant 3.0 : f64
		%z = arith.constant 5.0 : f64
		call @less(%x, %y, %z) : (f64, f64, f64) -> ()
		return
	}`
	testenv.Native(t)
	var output strings.Builder
	require.NoError(t, jit.Run(t.Context(), jit.Options{Output: &output}, ksc.Text("f.mlir", program)))
	assert.Equal(t, "1\n-13\n", output.String())
}
