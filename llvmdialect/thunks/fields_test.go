package thunks_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/dialects/arith"
	"github.com/ksc/ksc/dialects/ffi"
	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit"
	llvm "github.com/ksc/ksc/llvmdialect"
	"github.com/ksc/ksc/passes"
)

// randomRecord has fields that overlap at will.
func randomRecord(random *rand.Rand) ffi.RecordType {
	types := []ir.Type{ir.I1, ir.SignedType(8), ir.UnsignedType(16), ir.SignedType(32), ir.UnsignedType(32), ir.SignedType(64), ir.F32, ir.F64, llvm.Ptr}
	size, fields := 9+random.Int64N(16), make([]ffi.Field, 2+random.IntN(5))
	for i := range fields {
		f := ffi.Field{Name: fmt.Sprint("f", i), Type: types[random.IntN(len(types))]}
		if ir.IsInteger(f.Type) && random.IntN(2) == 0 {
			f.Shift, f.Width = random.IntN(8), 1+random.IntN(ir.BitWidth(f.Type))
		}
		f.Offset = random.Int64N(size - f.Size() + 1)
		fields[i] = f
	}
	return ffi.RecordOf("", size, 1, true, fields...)
}

func widthOf(t ir.Type) int {
	if t == llvm.Ptr {
		return 64
	}
	return ir.BitWidth(t)
}

// copyField is the model: it gives one field the bits of another, one bit at a time.
func copyField(data []byte, to, from ffi.Field) {
	var word uint64
	width := widthOf(from.Type)
	for i := range width {
		bit := i
		if from.Width > 0 && i >= from.Width {
			if bit = from.Width - 1; !ir.IsA[ir.SignedType](from.Type) {
				break
			}
		}
		bit += from.Shift
		word |= uint64(data[int(from.Offset)+bit/8]>>(bit%8)&1) << i
	}
	if width = to.Width; width == 0 {
		width = 8 * int(to.Size())
	}
	if to.Type == ir.I1 {
		word &= 1
	}
	for i := range width {
		at, bit := int(to.Offset)+(to.Shift+i)/8, (to.Shift+i)%8
		data[at] = data[at]&^(1<<bit) | byte(word>>i&1)<<bit
	}
}

// reinterpret gives v another type, by way of its bits with zeros above them.
func reinterpret(b *ir.Builder, v *ir.Value, t ir.Type) *ir.Value {
	from, to := ir.IntegerType(widthOf(v.Type())), ir.IntegerType(widthOf(t))
	if v.Type() == llvm.Ptr {
		v = llvm.PtrToInt(b, from, v)
	}
	if v = arith.Bitcast(b, from, v); from < to {
		v = arith.ExtUI(b, to, v)
	} else if from > to {
		v = arith.TruncI(b, to, v)
	}
	if t == llvm.Ptr {
		return llvm.IntToPtr(b, t, v)
	}
	return arith.Bitcast(b, t, v)
}

// Each function is given two copies of some bytes. It moves fields about in the value of one, and in the memory of the other.
func TestFieldsHaveTheirBits(t *testing.T) {
	testenv.Native(t)
	random, module := rand.New(rand.NewPCG(1, 2)), ir.NewModule(ir.Loc{})
	bytes := ir.MemRefOf(ir.I8, ir.Dynamic)
	var before, after [][]byte
	for i := range 100 {
		record := randomRecord(random)
		data := make([]byte, record.Size()+8) // What follows the record must not change.
		for at := range data {
			data[at] = byte(random.Uint32())
		}
		before = append(before, append([]byte(nil), data...))
		function := fn.Func(ir.NewBuilder(module.Body()), fmt.Sprint("f", i), ir.FunctionOf([]ir.Type{bytes, bytes}, nil))
		b := ir.NewBuilder(function.Body().AddBlock(bytes, bytes))
		whole, memory := ffi.Data(b, llvm.Ptr, b.Block().Args()[0]), ffi.Data(b, llvm.Ptr, b.Block().Args()[1])
		value := ffi.Load(b, record, record, whole)
		for range 4 {
			fields := record.Fields()
			to, from := fields[random.IntN(len(fields))], fields[random.IntN(len(fields))]
			copyField(data, to, from)
			ffi.StoreField(b, reinterpret(b, ffi.LoadField(b, memory, from), ffi.Signless(to.Type)), memory, to)
			got := ffi.Get(b, ffi.Signless(from.Type), value)
			got.Op().SetAttr("path", ffi.Path(from.Name))
			value = ffi.Set(b, value, reinterpret(b, got, ffi.Signless(to.Type)))
			value.Op().SetAttr("path", ffi.Path(to.Name))
		}
		ffi.Store(b, record, value, whole)
		fn.Return(b)
		after = append(after, data)
	}
	for _, isUnoptimized := range []bool{false, true} {
		compiled, err := jit.Compile(jit.Options{Options: ksc.Options{Unoptimized: isUnoptimized, Passes: passes.Options{VerifyEach: isUnoptimized}}}, module)
		require.NoError(t, err)
		for i, want := range after {
			f, err := jit.Lookup[func(whole, memory []byte)](compiled, fmt.Sprint("f", i))
			require.NoError(t, err)
			whole, memory := append([]byte(nil), before[i]...), append([]byte(nil), before[i]...)
			f(whole, memory)
			assert.Equal(t, want, whole, "the value in f%d", i)
			assert.Equal(t, want, memory, "the memory in f%d", i)
		}
	}
}
