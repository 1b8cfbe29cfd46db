package legalize_test

import (
	"bytes"
	"flag"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/ir/interp"
)

var (
	vectorSeed     = flag.Uint64("seed", 1, "the first seed of the random programs on vectors")
	vectorPrograms = flag.Uint64("programs", 1, "how many of them to run")
)

var interpreted = engine{"interpreter", func(t *testing.T, text string) string {
	var out bytes.Buffer
	var emit interp.Function = func(f *interp.Frame, args []interp.Value) []interp.Value { //nolint:unparam // The interpreter sets the signature.
		out.Write(f.Read(f.IntOf(args[0]).Unsigned(), f.IntOf(args[1]).Signed()))
		return nil
	}
	host := ksc.Host{Function: func(name string) interp.Function { return map[string]interp.Function{"emit": emit}[name] }}
	require.NoError(t, ksc.Interpret(t.Context(), ksc.Options{Main: "run"}, host, parse(t, text)))
	return out.String()
}}

// isSame reports whether two outputs differ only in their NaNs.
func (o output) isSame(got, want string) bool {
	if got == want || !o.isFloat() || got[o.bytes():] != want[o.bytes():] {
		return got == want
	}
	for at := 0; at < o.bytes(); at += o.width() / 8 {
		x, y := ir.IntOfBytes(o.width(), got[at:]), ir.IntOfBytes(o.width(), want[at:])
		if x != y && (!isNaN(o.elem, x) || !isNaN(o.elem, y)) {
			return false
		}
	}
	return true
}

func TestVectorsOfAnyTypeGiveTheInterpretersBits(t *testing.T) {
	const functions, mostFailures = 600, 3
	for seed := *vectorSeed; seed < *vectorSeed+*vectorPrograms; seed++ {
		p, text := newVectorProgram(seed, functions)
		expected := interpreted.run(t, text)
		each(t, func(t *testing.T, e engine) {
			got, want, failures := e.run(t, text), expected, 0
			require.Len(t, got, len(want))
			for _, o := range p.outputs {
				if !o.isSame(got[:o.size], want[:o.size]) {
					t.Errorf("seed %d: %s of\n%s\n got %x\nwant %x", seed, o.name, p.body.String()[o.start:o.end], got[:o.size], want[:o.size])
					if failures++; failures == mostFailures {
						return
					}
				}
				got, want = got[o.size:], want[o.size:]
			}
		}, onCPU(ksc.X86V2), onCPU(ksc.X86V3), onCPU(ksc.X86V4), onARM64)
	}
}
