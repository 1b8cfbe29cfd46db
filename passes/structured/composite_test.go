package structured_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/linalg"
	"github.com/ksc/ksc/dialects/tensor"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/passes/scalar"
	"github.com/ksc/ksc/passes/structured"
)

// packAndUnpack returns a tensor, that tensor packed and unpacked again, and the packed one.
func packAndUnpack(p *program) []*ir.Value {
	b, shape := p.Builder, p.loopSizes()
	order, _ := p.permutation(len(shape))
	tiled, _ := p.permutation(len(shape))
	tiled = tiled[:p.IntN(len(shape)+1)]
	outer, needsPadding := slices.Clone(shape), p.IntN(2) == 0
	var tiles, static []int64
	var dynamic []*ir.Value
	for _, d := range tiled {
		tile := 1 + p.Int64N(3)
		outer[d], needsPadding = (shape[d]+tile-1)/tile, needsPadding || shape[d]%tile != 0
		if tiles, static = append(tiles, tile), append(static, tile); p.IntN(4) == 0 {
			static[len(static)-1], dynamic = ir.Dynamic, append(dynamic, arith.IntConstant(b, ir.Index, tile))
		}
	}
	var packedShape []int64
	for _, d := range order {
		packedShape = append(packedShape, outer[d])
	}
	var padding *ir.Value
	if needsPadding {
		padding = arith.IntConstant(b, ir.I32, 1000)
	}
	plain := p.array(ir.I32, shape...)
	destination := tensor.CastTo(b, ir.TensorOf(ir.I32, slices.Concat(packedShape, static)...), p.array(ir.I32, slices.Concat(packedShape, tiles)...))
	packed := linalg.Pack(b, tiled, static, p.blur(plain, 5), destination, padding, dynamic...)
	unpacked := linalg.Unpack(b, tiled, static, packed, p.blur(p.array(ir.I32, shape...), 5), dynamic...)
	linalg.PackOp{Op: packed.Op()}.SetOuterDimsPerm(order)
	linalg.UnpackOp{Op: unpacked.Op()}.SetOuterDimsPerm(order)
	return []*ir.Value{plain, unpacked, packed}
}

func TestPackAndUnpack(t *testing.T) {
	for seed := range uint64(200) {
		text := buildProgram(seed, true, packAndUnpack)
		require.NotContains(t, requireSameMeaning(t, text, structured.Decompose), "pack")
		requireSameMeaning(t, text, scalar.Canonicalize())
		only := func(i int) string {
			return interpret(t, parse(t, buildProgram(seed, true, func(p *program) []*ir.Value { return packAndUnpack(p)[i : i+1] })))
		}
		require.Equal(t, only(0), only(1), text)
	}
}

// numbers returns the elements that a program gives.
func numbers(t *testing.T, text string) []float64 {
	t.Helper()
	return parseNumbers(t, interpret(t, parse(t, text)))
}

func parseNumbers(t *testing.T, text string) (values []float64) {
	t.Helper()
	for word := range strings.FieldsSeq(text) {
		value, err := strconv.ParseFloat(word, 64)
		require.NoError(t, err)
		values = append(values, value)
	}
	return values
}

func TestSoftmax(t *testing.T) {
	for seed := range uint64(6) {
		onTensors, pass := seed%2 == 0, structured.ToLoops
		if onTensors {
			pass = structured.Decompose
		}
		text := buildProgram(seed, onTensors, func(p *program) []*ir.Value {
			return []*ir.Value{linalg.Softmax(p.Builder, p.blur(p.array(ir.F32, 2, 3, 4), 2), p.array(ir.F32, 2, 3, 4), int64(seed/2))}
		})
		require.NotContains(t, requireSameMeaning(t, text, pass), "softmax")
	}
}

// The three transforms, with a product between them, must give a convolution.
func TestWinogradConvolves(t *testing.T) {
	for _, size := range []struct {
		fmr  linalg.WinogradSize
		m, r int64
	}{{linalg.F2x3, 2, 3}, {linalg.F4x3, 4, 3}, {linalg.F2x5, 2, 5}} {
		for _, transformed := range [][2]bool{{true, true}, {true, false}, {false, true}} {
			t.Run(fmt.Sprint(size, transformed), func(t *testing.T) {
				taps, alpha, out := [2]int64{1, 1}, [2]int64{1, 1}, [2]int64{2, 2}
				for i := range taps {
					if transformed[i] {
						taps[i], alpha[i], out[i] = size.r, size.m+size.r-1, 2*size.m
					}
				}
				text := buildProgram(1, true, func(p *program) []*ir.Value {
					b, zero := p.Builder, arith.FloatConstant(p.Builder, ir.F64, 0)
					zeros := func(shape ...int64) *ir.Value {
						return linalg.Fill(b, zero, tensor.Empty(b, ir.TensorOf(ir.F64, shape...)))
					}
					image, filter := p.array(ir.F64, 1, out[0]+taps[0]-1, out[1]+taps[1]-1, 2), p.array(ir.F64, 1, taps[0], taps[1], 2)
					bias := p.array(ir.F64, 1, out[0], out[1], 1)
					u := linalg.Winograd(b, linalg.WinogradFilterTransformDef, size.fmr, filter, zeros(alpha[0], alpha[1], 2, 1))
					v := linalg.Winograd(b, linalg.WinogradInputTransformDef, size.fmr, image, zeros(alpha[0], alpha[1], 2, 2, 1, 2))
					product := linalg.Contract(b, "abpqnc,abcf->abpqnf", v, u, zeros(alpha[0], alpha[1], 2, 2, 1, 1))
					return []*ir.Value{
						linalg.Winograd(b, linalg.WinogradOutputTransformDef, size.fmr, product, bias),
						linalg.Named(b, linalg.Conv2dNhwcFhwcDef, []*ir.Value{image, filter}, bias),
					}
				})
				both := numbers(t, text)
				require.InEpsilonSlice(t, both[len(both)/2:], both[:len(both)/2], 1e-4)
				require.NotContains(t, requireSameMeaning(t, text, structured.Decompose), "winograd")
			})
		}
	}
}
