package exhaustive

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/internal/buildtest"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/jit"
	"github.com/ksc/ksc/objfile"
)

// An operand is a constant, or else an argument of the function, "a" or "b".
type operand struct {
	argument string
	constant int64
}

// A sweep is one function, which stores the result of a case for each pair of operands.
// It is called with each value of the arguments that it uses.
type sweep struct {
	*testCase
	pairs     [][2]operand
	arguments int
}

func (c *testCase) sweeps() []sweep {
	a, b, edges := operand{argument: "a"}, operand{argument: "b"}, byteEdges
	if c.in == ir.Index {
		edges = indexEdges
	}
	same, left, right, constants := sweep{c, [][2]operand{{a, a}}, 1}, sweep{c, nil, 1}, sweep{c, nil, 1}, sweep{c, nil, 0}
	for _, n := range valuesOf(c.in) {
		left.pairs, right.pairs = append(left.pairs, [2]operand{{constant: n}, a}), append(right.pairs, [2]operand{a, {constant: n}})
	}
	if c.isUnary() {
		left.arguments = 0
		return []sweep{same, left}
	}
	for _, x := range edges {
		for _, y := range edges {
			constants.pairs = append(constants.pairs, [2]operand{{constant: x}, {constant: y}})
		}
	}
	return []sweep{{c, [][2]operand{{a, b}}, 2}, same, left, right, constants}
}

func (s sweep) cell() int { return (ir.BitWidth(s.out) + 7) / 8 }

// ranges returns the values that the two arguments take.
func (s sweep) ranges() (as, bs []int64) {
	all := valuesOf(s.in)
	return [...][]int64{all[:1], all, all}[s.arguments], [...][]int64{all[:1], all[:1], all}[s.arguments]
}

// operands yields the operands of each result, in the order of the output.
func (s sweep) operands() iter.Seq2[int64, int64] {
	return func(yield func(x, y int64) bool) {
		as, bs := s.ranges()
		for n := range len(as) * len(bs) {
			value := func(o operand) int64 {
				switch o.argument {
				case "a":
					return as[n/len(bs)]
				case "b":
					return bs[n%len(bs)]
				}
				return o.constant
			}
			for _, pair := range s.pairs {
				if !yield(value(pair[0]), value(pair[1])) {
					return
				}
			}
		}
	}
}

// guards set %ok if a division may run.
var guards = [...]string{
	unsignedDivision: "%ok = arith.cmpi ne, %y, %zero : T",
	positiveDivision: "%ok = arith.cmpi sgt, %y, %zero : T",
	signedDivision: `%least = arith.cmpi eq, %x, %min : T
		%instead = arith.select %least, %minus, %zero : T
		%fits = arith.cmpi ne, %y, %instead : T
		%nonzero = arith.cmpi ne, %y, %zero : T
		%ok = arith.andi %fits, %nonzero : i1`,
}

func (s sweep) define(text *strings.Builder, name string) {
	narrow := map[ir.Type]string{ir.I8: "arith.trunci", ir.Index: "arith.index_cast"}[s.in]
	fmt.Fprintf(text, `func.func @%s(%%wa: i64, %%wb: i64, %%out: !llvm.ptr) attributes {no_inline} {
		%%a = %s %%wa : i64 to %s
		%%b = %[2]s %%wb : i64 to %[3]s
		%%zero = arith.constant 0 : %[3]s
		%%minus = arith.constant -1 : %[3]s
		%%min = arith.constant %d : %[3]s
		`, name, narrow, s.in, valuesOf(s.in)[0])
	body, stored := s.text+"\nllvm.store %r, %to : "+s.out.String(), ", !llvm.ptr\n"
	if s.out == ir.Index {
		body = s.text + "\n%word = arith.index_cast %r : index to i64\nllvm.store %word, %to : i64"
	}
	if body += stored; s.divides != noDivision {
		body = strings.ReplaceAll(guards[s.divides], "T", s.in.String()) + "\nscf.if %ok {\n" + body + "}\n"
	}
	// Each copy of the body has its own names, but for those above.
	body = strings.NewReplacer("%zero", "%zero", "%minus", "%minus", "%min", "%min", "%x", "%x", "%y", "%y", "%", "%#").Replace(body)
	for i, pair := range s.pairs {
		var names [2]string
		for j, o := range pair {
			if names[j] = "%" + o.argument; o.argument == "" {
				names[j] = fmt.Sprintf("%%k%d_%d", i, j)
				fmt.Fprintf(text, "%s = arith.constant %d : %s\n", names[j], o.constant, s.in)
			}
		}
		fmt.Fprintf(text, "%%v%dto = llvm.getelementptr %%out[%d] : (!llvm.ptr) -> !llvm.ptr, i8\n", i, i*s.cell())
		text.WriteString(strings.ReplaceAll(strings.ReplaceAll(strings.ReplaceAll(body, "#", fmt.Sprint("v", i)), "%x", names[0]), "%y", names[1]))
	}
	text.WriteString("return\n}\n")
}

const driver = `
llvm.func @write(i32, !llvm.ptr, i64) -> i64
llvm.mlir.global internal @results() : !llvm.array<65536 x i64> {
	%zeros = llvm.mlir.zero : !llvm.array<65536 x i64>
	llvm.return %zeros : !llvm.array<65536 x i64>
}
func.func @sweep(%f: (i64, i64, !llvm.ptr) -> (), %values: !llvm.ptr, %as: i64, %bs: i64, %stride: i64) attributes {no_inline} {
	%zero = arith.constant 0 : i64
	%one = arith.constant 1 : i64
	%out = llvm.mlir.addressof @results : !llvm.ptr
	%calls = arith.muli %as, %bs : i64
	scf.for %n = %zero to %calls step %one : i64 {
		%i = arith.divui %n, %bs : i64
		%j = arith.remui %n, %bs : i64
		%pa = llvm.getelementptr %values[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i64
		%pb = llvm.getelementptr %values[%j] : (!llvm.ptr, i64) -> !llvm.ptr, i64
		%a = llvm.load %pa : !llvm.ptr -> i64
		%b = llvm.load %pb : !llvm.ptr -> i64
		%offset = arith.muli %n, %stride : i64
		%to = llvm.getelementptr %out[%offset] : (!llvm.ptr, i64) -> !llvm.ptr, i8
		func.call_indirect %f(%a, %b, %to) : (i64, i64, !llvm.ptr) -> ()
	}
	%size = arith.muli %calls, %stride : i64
	%stdout = arith.constant 1 : i32
	%written = llvm.call @write(%stdout, %out, %size) : (i32, !llvm.ptr, i64) -> i64
	return
}
`

func program(sweeps []sweep) *ir.Source {
	var text, main strings.Builder
	for _, t := range []ir.Type{ir.I8, ir.Index} {
		values := slices.Clone(valuesOf(t))
		for i := 0; t == ir.I8 && i < len(values); i++ {
			values[i] = u8(values[i]) | int64(i+1)*0x1E3779B97F4A7C15<<8 // The upper bits must not matter.
		}
		fmt.Fprintf(&text, "llvm.mlir.global internal constant @%s(dense<%s> : tensor<%dxi64>) : !llvm.array<%[3]d x i64>\n",
			t, strings.ReplaceAll(fmt.Sprint(values), " ", ", "), len(values))
		fmt.Fprintf(&main, "%%%s = llvm.mlir.addressof @%[1]s : !llvm.ptr\n", t)
	}
	for i, s := range sweeps {
		as, bs := s.ranges()
		s.define(&text, fmt.Sprint("f", i))
		fmt.Fprintf(&main, `%%f%d = func.constant @f%[1]d : (i64, i64, !llvm.ptr) -> ()
			%%as%[1]d = arith.constant %[3]d : i64
			%%bs%[1]d = arith.constant %[4]d : i64
			%%stride%[1]d = arith.constant %[5]d : i64
			call @sweep(%%f%[1]d, %%%[2]s, %%as%[1]d, %%bs%[1]d, %%stride%[1]d) : ((i64, i64, !llvm.ptr) -> (), !llvm.ptr, i64, i64, i64) -> ()
			`, i, s.in, len(as), len(bs), len(s.pairs)*s.cell())
	}
	return ir.NewSource("sweeps.mlir", text.String()+driver+"func.func @main() {\n"+main.String()+"return\n}")
}

func runInMemory(t *testing.T, options ksc.Options, source *ir.Source) []byte {
	testenv.Native(t)
	var output bytes.Buffer
	emit := jit.Func(func(bytes unsafe.Pointer, count int64) int64 {
		output.Write(unsafe.Slice((*byte)(bytes), count))
		return count
	})
	toHost := strings.NewReplacer("@write(i32, ", "@emit(", "@write(%stdout, %out, %size) : (i32, ", "@emit(%out, %size) : (")
	running := jit.Options{Options: options, Functions: map[string]jit.Function{"emit": emit}}
	require.NoError(t, jit.Run(t.Context(), running, ir.NewSource(source.Name, toHost.Replace(source.Text))))
	return output.Bytes()
}

func runExecutable(t *testing.T, arch string, options ksc.Options, source *ir.Source) (output []byte) {
	var err error
	options.Target, err = ksc.ParseTarget("linux/" + arch)
	require.NoError(t, err)
	output, err = testenv.Command(t, arch, buildtest.File(t, objfile.Executable, options, source)).Output()
	require.NoError(t, err)
	return output
}

// Code in memory is for this machine's CPU, and that in an amd64 file is for the least.
func TestMachineCode(t *testing.T) {
	t.Parallel()
	var sweeps []sweep
	for _, c := range allCases() {
		sweeps = append(sweeps, c.sweeps()...)
	}
	source := program(sweeps)
	for _, where := range []string{"memory", "amd64", "arm64"} {
		for _, level := range []string{"O0", "O2"} {
			if name := where + "/" + level; !testenv.Long() && (name == "memory/O0" || name == "amd64/O2") {
				continue // They differ from their neighbours only in the CPU.
			}
			t.Run(where+"/"+level, func(t *testing.T) {
				var output []byte
				if options := (ksc.Options{Unoptimized: level == "O0"}); where == "memory" {
					output = runInMemory(t, options, source)
				} else {
					output = runExecutable(t, where, options, source)
				}
				for _, s := range sweeps {
					output = s.check(t, output)
				}
				require.Empty(t, output)
			})
		}
	}
}

// check compares the start of the output, and returns the rest.
func (s sweep) check(t *testing.T, output []byte) []byte {
	cell, failed, unused := s.cell(), false, 64-ir.BitWidth(s.out)
	for x, y := range s.operands() {
		var word [8]byte
		output = output[copy(word[:], output[:cell]):]
		got := binary.LittleEndian.Uint64(word[:])
		if want, defined := s.want(x, y); defined && (got^uint64(want))<<unused != 0 && !failed {
			t.Errorf("%s\nof %d and %d, passed as in %v, is %#x; want %d", s.text, x, y, s.pairs[0], got, want)
			failed = true
		}
	}
	return output
}
