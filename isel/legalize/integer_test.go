package legalize_test

import (
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ksc/ksc/ir"
)

type row = [4]ir.Int

func truth(b bool) (ir.Int, bool) { return ir.BoolAttrOf(b).Int(), true }

// integerTable has any %a and %b, a divisor for %a in %c, and a shift amount in %d.
func integerTable(width, rows int) *table {
	rng, tb := rand.New(rand.NewPCG(1, uint64(width))), &table{t: ir.IntegerType(width)}
	for len(tb.rows) < rows {
		x := row{randomInt(rng, width), randomInt(rng, width), randomInt(rng, width), ir.IntOf(width, rng.Int64N(int64(width)))}
		if rng.IntN(4) == 0 { // Near a multiple, and near the other operand.
			x[0] = x[2].Mul(ir.IntOf(width, rng.Int64N(1<<rng.IntN(63)))).Sub(ir.IntOf(width, rng.Int64N(2)))
			x[1] = x[0].Add(ir.IntOf(width, rng.Int64N(3)-1))
		}
		if _, ok := x[0].QuoSigned(x[2]); ok {
			tb.rows = append(tb.rows, x)
		}
	}
	return tb
}

func (tb *table) addDivision() {
	for i, f := range []func(x, y ir.Int) (ir.Int, bool){ir.Int.QuoSigned, ir.Int.QuoUnsigned, ir.Int.RemSigned, ir.Int.RemUnsigned} {
		tb.add(tb.t, func(x row) (ir.Int, bool) { return f(x[0], x[2]) }, "%%r = llvm.%s %%a, %%c : T", []string{"sdiv", "udiv", "srem", "urem"}[i])
	}
}

func (tb *table) addInstructions() {
	t, width := tb.t, ir.BitWidth(tb.t)
	tb.addDivision()
	for i, f := range []func(x, y ir.Int) ir.Int{ir.Int.Add, ir.Int.Sub, ir.Int.Mul, ir.Int.And, ir.Int.Or, ir.Int.Xor} {
		tb.add(t, func(x row) (ir.Int, bool) { return f(x[0], x[1]), true }, "%%r = llvm.%s %%a, %%b : T", []string{"add", "sub", "mul", "and", "or", "xor"}[i])
	}
	for i, f := range []func(x, y ir.Int) (ir.Int, bool){ir.Int.Shl, ir.Int.ShrUnsigned, ir.Int.ShrSigned} {
		name := []string{"shl", "lshr", "ashr"}[i]
		tb.add(t, func(x row) (ir.Int, bool) { return f(x[0], x[3]) }, "%%r = llvm.%s %%a, %%d : T", name)
		for _, n := range []int{width / 3, width / 2, width - 1} {
			tb.add(t, func(x row) (ir.Int, bool) { return f(x[0], ir.IntOf(width, int64(n))) },
				"%%n = llvm.mlir.constant(%d : T) : T\n%%r = llvm.%s %%a, %%n : T", n, name)
		}
	}
	for _, name := range []string{"eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"} {
		tb.add(ir.I1, func(x row) (ir.Int, bool) {
			order := x[0].CompareUnsigned(x[1])
			if name[0] == 's' {
				order = x[0].CompareSigned(x[1])
			}
			return truth(slices.Contains([][]string{{"ne", "lt", "le"}, {"eq", "le", "ge"}, {"ne", "gt", "ge"}}[order+1], name[len(name)-2:]))
		}, `%%r = llvm.icmp %q %%a, %%b : T`, name)
	}
	for _, to := range []int{1, 20, 64, 100, 256} {
		if to < width {
			tb.add(ir.IntegerType(to), func(x row) (ir.Int, bool) { return x[0].ResizeUnsigned(to), true }, "%%r = llvm.trunc %%a : T to i%d", to)
		} else if to > width {
			tb.add(ir.IntegerType(to), func(x row) (ir.Int, bool) { return x[0].ResizeUnsigned(to), true }, "%%r = llvm.zext %%a : T to i%d", to)
			tb.add(ir.IntegerType(to), func(x row) (ir.Int, bool) { return x[0].ResizeSigned(to), true }, "%%r = llvm.sext %%a : T to i%d", to)
		}
	}
	tb.add(t, func(x row) (ir.Int, bool) { return x[0], true }, "%%r = llvm.load %%pa : !llvm.ptr -> T")
	constant := tb.rows[0][0]
	tb.add(t, func(x row) (ir.Int, bool) { return x[0].Add(constant), true },
		"%%n = llvm.mlir.constant(%d : T) : T\n%%r = llvm.add %%a, %%n : T", constant.BigUnsigned())
	tb.add(t, func(x row) (ir.Int, bool) {
		if x[0].IsZero() {
			return x[1], true
		} else if x[0].IsAllOnes() {
			return x[2], true
		}
		return x[3], true
	}, "llvm.switch %%a : T, ^join(%%d : T) [\n0: ^join(%%b : T),\n-1: ^join(%%c : T)\n]\n^join(%%r: T):")
	for _, f := range []ir.FloatType{ir.F16, ir.BF16, ir.F32, ir.F64} {
		tb.add(f, func(x row) (ir.Int, bool) { return x[0].SignedToFloat(f).Encoding(), true }, "%%r = llvm.sitofp %%a : T to %s", f)
		tb.add(f, func(x row) (ir.Int, bool) { return x[0].UnsignedToFloat(f).Encoding(), true }, "%%r = llvm.uitofp %%a : T to %s", f)
	}
}

func (tb *table) addIntrinsics() {
	t, width := tb.t, ir.BitWidth(tb.t)
	number := func(n int) ir.Int { return ir.IntOf(width, int64(n)) }
	unary := func(name, attrs string, f func(ir.Int) ir.Int) {
		tb.add(t, func(x row) (ir.Int, bool) { return f(x[0]), true }, `%%r = "llvm.intr.%s"(%%a) %s : (T) -> T`, name, attrs)
	}
	mirror := func(unit int) func(ir.Int) ir.Int {
		return func(x ir.Int) ir.Int {
			from, to := x.BigUnsigned(), new(big.Int)
			for i := range width {
				to.SetBit(to, width-unit-i/unit*unit+i%unit, from.Bit(i))
			}
			return ir.IntOfBig(width, to)
		}
	}
	unary("abs", "<{is_int_min_poison = false}>", ir.Int.Abs)
	unary("ctlz", "<{is_zero_poison = false}>", func(x ir.Int) ir.Int { return number(x.LeadingZeros()) })
	unary("cttz", "<{is_zero_poison = false}>", func(x ir.Int) ir.Int { return number(x.TrailingZeros()) })
	unary("ctpop", "", func(x ir.Int) ir.Int { return number(x.OnesCount()) })
	if unary("bitreverse", "", mirror(1)); width%16 == 0 {
		unary("bswap", "", mirror(8))
	}
	for i, name := range []string{"fshl", "fshr"} {
		want := func(a, b ir.Int, amount *big.Int) (ir.Int, bool) {
			both, n := new(big.Int).Lsh(a.BigUnsigned(), uint(width)), int(amount.Mod(amount, big.NewInt(int64(width))).Int64())
			return ir.IntOfBig(width, both.Rsh(both.Or(both, b.BigUnsigned()), uint([]int{width - n, n}[i]))), true
		}
		tb.add(t, func(x row) (ir.Int, bool) { return want(x[0], x[1], x[2].BigUnsigned()) }, "%%r = llvm.intr.%s(%%a, %%b, %%c) : (T, T, T) -> T", name)
		tb.add(t, func(x row) (ir.Int, bool) { return want(x[0], x[1], big.NewInt(int64(width/3))) },
			"%%n = llvm.mlir.constant(%d : T) : T\n%%r = llvm.intr.%s(%%a, %%b, %%n) : (T, T, T) -> T", width/3, name)
	}
	tb.addBounded("s", ir.Int.BigSigned, ir.MinSigned(width), ir.MaxSigned(width))
	tb.addBounded("u", ir.Int.BigUnsigned, number(0), number(-1))
}

// addBounded adds the intrinsics that come signed and unsigned.
func (tb *table) addBounded(sign string, read func(ir.Int) *big.Int, least, greatest ir.Int) {
	t, width := tb.t, ir.BitWidth(tb.t)
	clamp := func(n *big.Int) ir.Int {
		if n.Cmp(read(least)) < 0 {
			return least
		} else if n.Cmp(read(greatest)) > 0 {
			return greatest
		}
		return ir.IntOfBig(width, n)
	}
	order := func(x row) int { return read(x[0]).Cmp(read(x[1])) }
	tb.add(t, func(x row) (ir.Int, bool) { return x[max(order(x), 0)], true }, "%%r = llvm.intr.%smin(%%a, %%b) : (T, T) -> T", sign)
	tb.add(t, func(x row) (ir.Int, bool) { return x[max(-order(x), 0)], true }, "%%r = llvm.intr.%smax(%%a, %%b) : (T, T) -> T", sign)
	tb.add(ir.I8, func(x row) (ir.Int, bool) { return ir.IntOf(8, int64(order(x))), true }, "%%r = llvm.intr.%scmp(%%a, %%b) : (T, T) -> i8", sign)
	tb.add(t, func(x row) (ir.Int, bool) { return clamp(new(big.Int).Lsh(read(x[0]), uint(x[3].Unsigned()))), true },
		"%%r = llvm.intr.%sshl.sat(%%a, %%d) : (T, T) -> T", sign)
	for i, f := range []func(z, x, y *big.Int) *big.Int{(*big.Int).Add, (*big.Int).Sub, (*big.Int).Mul} {
		name := sign + []string{"add", "sub", "mul"}[i]
		exact := func(x row) *big.Int { return f(new(big.Int), read(x[0]), read(x[1])) }
		const both = "%%s = \"llvm.intr.%s.with.overflow\"(%%a, %%b) : (T, T) -> !llvm.struct<(T, i1)>\n%%r = llvm.extractvalue %%s[%d] : !llvm.struct<(T, i1)>"
		tb.add(t, func(x row) (ir.Int, bool) { return ir.IntOfBig(width, exact(x)), true }, both, name, 0)
		tb.add(ir.I1, func(x row) (ir.Int, bool) { return truth(read(ir.IntOfBig(width, exact(x))).Cmp(exact(x)) != 0) }, both, name, 1)
		if i < 2 {
			tb.add(t, func(x row) (ir.Int, bool) { return clamp(exact(x)), true }, "%%r = llvm.intr.%s.sat(%%a, %%b) : (T, T) -> T", name)
		}
	}
}

func integerTables(rows int, widths ...int) (tables []*table) {
	for _, width := range widths {
		tb := integerTable(width, rows)
		tb.addInstructions()
		tb.addIntrinsics()
		tables = append(tables, tb)
	}
	return tables
}

func TestIntegers(t *testing.T) {
	check(t, integerTables(150, 1, 2, 3, 7, 8, 9, 16, 24, 31, 32, 33, 48, 53, 54, 56, 63, 64, 65, 72, 96, 120, 127, 128, 129, 192, 256), inMemory, onARM64)
}

func TestI128AgreesWithLLVM(t *testing.T) {
	tables := integerTables(300, 128)
	// LLVM rounds twice on the way to bf16, and MLIR's translation cuts a switch's cases to 64 bits.
	tables[0].cases = slices.DeleteFunc(tables[0].cases, func(c testCase) bool { return c.result == ir.BF16 || strings.Contains(c.text, "switch") })
	check(t, tables, inMemory, byLLVM)
}

func TestLongDivision(t *testing.T) {
	tables := []*table{integerTable(128, 5000), integerTable(256, 1000), integerTable(1024, 50)}
	for _, tb := range tables {
		tb.addDivision()
	}
	check(t, tables, inMemory)
}
