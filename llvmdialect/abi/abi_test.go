package abi_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/dialects/ffi"
	"github.com/ksc/ksc/ir"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/llvmdialect/abi"
)

// That what is accepted is right is for internal/abigen to show. These are the cases that it cannot make, or cannot judge.

func record(size, align int64, fields ...ffi.Field) ir.Type {
	return ffi.RecordOf("", size, align, true, fields...)
}

func at(offset int64, t ir.Type) ffi.Field { return ffi.Field{Type: t, Offset: offset} }

// lowered returns the llvm dialect's type for a function, or why there is none.
func lowered(p abi.Platform, result ir.Type, params ...ir.Type) string {
	f, err := p.Classify(ffi.SignatureOf(params, result, false))
	if err != nil {
		return err.Error()
	}
	return strings.TrimSuffix(strings.TrimPrefix(f.Type.String(), "!llvm.func<"), ">")
}

func TestWhatIsExactAndWhatIsRefused(t *testing.T) {
	opaque := func(size, align int64) ir.Type { return ffi.OpaqueType{Size: size, Align: align} }
	packedPair := record(5, 1, at(0, ir.I32), at(4, ir.I8))
	for name, c := range map[string]struct {
		t              ir.Type
		systemV, aapcs string
	}{
		"floats keep their type":      {record(12, 4, at(0, ffi.ArrayType{Elem: ir.F32, Count: 3})), "(vector<2xf32>, f32)", "(array<3 x f32>)"},
		"pointers keep their type":    {record(16, 8, at(0, llvm.Ptr), at(8, llvm.Ptr)), "(ptr, ptr)", "(array<2 x ptr>)"},
		"an empty class":              {record(1, 1), "()", "(i64)"},
		"opaque":                      {record(8, 8, at(0, opaque(8, 8))), "not understood", "not understood"},
		"opaque beside an integer":    {record(16, 8, at(0, ir.I64), at(8, opaque(8, 8))), "not understood", "(array<2 x i64>)"},
		"opaque, perhaps doubles":     {record(24, 8, at(0, ir.F64), at(8, opaque(16, 8))), "(ptr)", "not understood"},
		"opaque and large":            {record(72, 8, at(0, opaque(72, 8))), "(ptr)", "(ptr)"},
		"opaque, perhaps a vector":    {record(32, 32, at(0, opaque(32, 1))), "AVX", "not understood"},
		"a wide vector":               {record(32, 32, at(0, ir.VectorOf(ir.F32, 8))), "AVX", "(ptr)"},
		"an unnamed bit-field":        {record(8, 4, at(0, ir.F32)), "unnamed bit-field", "(i64)"},
		"one that makes no odds":      {record(8, 4, at(0, ir.I32)), "(i64)", "(i64)"},
		"a flexible array":            {record(4, 4, at(0, ir.F32), at(4, ffi.ArrayType{Elem: ir.F32})), "no length", "no length"},
		"a misaligned second element": {record(10, 1, at(0, ffi.ArrayType{Elem: packedPair, Count: 2})), "misaligned", "(array<2 x i64>)"},
		"a misaligned union":          {record(6, 2, at(0, ir.I16), at(2, record(4, 1, ffi.Field{Type: ir.I32, Width: 29}))), "misaligned", "(i64)"},
		"records of halves":           {record(12, 2, at(0, ffi.ArrayType{Elem: record(6, 2, at(0, ffi.ArrayType{Elem: ir.F16, Count: 3})), Count: 2})), "half floats", "(array<2 x i64>)"},
		"an opaque value":             {opaque(8, 8), "not known", "not known"},
		"a long double":               {ir.F80, "cannot hold", "cannot hold"},
	} {
		assert.Contains(t, lowered(abi.SystemV, nil, c.t), c.systemV, name)
		assert.Contains(t, lowered(abi.AAPCS64, nil, c.t), c.aapcs, name)
	}
	assert.Equal(t, "void ()", lowered(abi.AppleARM64, nil, record(1, 1)))
	assert.Contains(t, lowered(abi.AppleARM64, nil, record(1, 1, at(0, record(1, 1)))), "no_unique_address")
	assert.Equal(t, "its result is a long double, which comes back in a register of the x87", lowered(abi.SystemV, record(16, 16, at(0, ir.F80))))
}

// These boundaries are too rare for the quick run of random signatures to meet them all.
func TestARecordHasAllItsRegistersOrNone(t *testing.T) {
	pair, large := record(16, 8, at(0, ir.I64), at(8, ir.I64)), record(24, 8, at(0, ffi.ArrayType{Elem: ir.I64, Count: 3}))
	assert.Equal(t, "void (i64, i64, i64, i64, i64, i64)", lowered(abi.SystemV, nil, pair, pair, pair))
	assert.Equal(t, "void (ptr, i64, i64, i64, i64, ptr, i64)", lowered(abi.SystemV, large, pair, pair, pair, record(8, 8, at(0, ir.I64))))
	assert.Equal(t, "void (ptr)", lowered(abi.SystemV, nil, record(5, 1, at(0, ir.I8), at(1, ir.I32))))
	assert.Equal(t, "void (i64, i128)", lowered(abi.AAPCS64, nil, ir.I64, record(16, 16, at(0, ir.IntegerType(128)))))
}

func TestAnAlignmentInDoubtIsRefusedOnlyWhereItMatters(t *testing.T) {
	aligned := record(16, 16, at(0, ir.I64))
	assert.Equal(t, "void (i64, i64, array<2 x i64>)", lowered(abi.AAPCS64, nil, ir.I64, ir.I64, aligned))
	assert.Contains(t, lowered(abi.AAPCS64, nil, ir.I64, aligned), "argument 2 is aligned to 16 bytes")
	assert.Equal(t, "void (i64, i128)", lowered(abi.AppleARM64, nil, ir.I64, aligned))
}

func TestVariadicArgumentsMustBePromotedAndTrivial(t *testing.T) {
	for want, further := range map[string]ir.Type{"promote": ir.F32, "not trivial": ffi.RecordOf("", 8, 8, false)} {
		_, err := abi.SystemV.Classify(ffi.SignatureOf(nil, nil, true), further)
		require.ErrorContains(t, err, want)
	}
}

func TestUnionsOfUnionsTakeNoTime(t *testing.T) {
	union := ir.Type(ir.F32)
	for depth := range 60 {
		union = ffi.RecordOf(fmt.Sprint(depth), 4, 4, true, at(0, union), at(0, union))
	}
	assert.Contains(t, lowered(abi.AAPCS64, nil, union), "too many fields")
}
