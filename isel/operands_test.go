package isel_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// twins are functions of ours and expressions of C that must agree on each pair of some words.
type twins struct {
	mlir, checks strings.Builder
	count        int
}

// add takes a body that makes the i64 %r from the words %a and %b. The expression has them as a and
// b, and is only compared where its variable defined stays true.
func (w *twins) add(body, expression string) {
	w.count++
	fmt.Fprintf(&w.mlir, "llvm.func @twin%d(%%a: i64, %%b: i64) -> i64 {\n%s\nllvm.return %%r : i64 }\n", w.count, body)
	fmt.Fprintf(&w.checks, "CHECK(twin%d, (%s), %q)\n", w.count, expression, body)
}

func (w *twins) check(t *testing.T, words string) {
	program := `#include <math.h>
		#include <stdio.h>
		typedef unsigned long word;
		static word bits64(double x) { union { double x; word w; } u = {x}; return u.w; }
		static word bits32(float x) { union { float x; unsigned w; } u = {x}; return u.w; }
		static double f64(word w) { union { word w; double x; } u = {w}; return u.x; }
		static float f32(word w) { return f64(w); }
		#define CHECK(f, want, text) { word f(word, word); int defined = 1; word r = want; \
			if (defined && f(a, b) != r) { printf("%s\nof %lx and %lx is %lx, not %lx", text, a, b, f(a, b), r); return 0; } }
		#pragma GCC optimize("O0")
		int main(void) {
			word words[] = {` + words + `};
			int n = sizeof words / sizeof *words, i;
			for (i = 0; i < n*n; i++) { word a = words[i/n], b = words[i%n];
			` + w.checks.String() + `}
			printf("agreed"); }`
	each(t, machines, func(t *testing.T, m machine) { require.Equal(t, "agreed", m.runWithC(t, w.mlir.String(), program)) })
}

// addUses adds the condition %c as a value, in branches that fall through either way, in selects
// of both classes, and in all of those at once; then the same for its opposite.
func (w *twins) addUses(condition, expression string) {
	const (
		constants = "%one = llvm.mlir.constant(1 : i64) : i64\n%six = llvm.mlir.constant(6 : i64) : i64\n%true = llvm.mlir.constant(true) : i1\n"
		arms      = "\n^yes: llvm.br ^end(%a : i64)\n^no: %n = llvm.xor %b, %six : i64\nllvm.br ^end(%n : i64)\n^end(%r: i64):"
	)
	for _, negated := range []bool{false, true} {
		define, c := constants+condition+"\n", "("+expression+")"
		if negated {
			define, c = strings.Replace(define, "%c =", "%not =", 1)+"%c = llvm.xor %not, %true : i1\n", "!"+c
		}
		w.add(define+"%r = llvm.zext %c : i1 to i64", c)
		w.add(define+"llvm.cond_br %c, ^yes, ^no"+arms, c+" ? a : b^6")
		w.add(define+"llvm.cond_br %c, ^no, ^yes"+arms, c+" ? b^6 : a")
		w.add(define+"%r = llvm.select %c, %one, %six : i1, i64", c+" ? 1 : 6")
		w.add(define+`%zero = llvm.mlir.constant(0 : i64) : i64
			%dead = llvm.select %c, %a, %b : i1, i64
			%p = llvm.select %c, %a, %six : i1, i64
			%q = llvm.select %c, %zero, %b : i1, i64
			%r = llvm.sub %p, %q : i64`, c+" ? a : 6 - b")
		w.add(define+`%p = llvm.bitcast %one : i64 to f64
			%q = llvm.bitcast %six : i64 to f64
			%s = llvm.select %c, %p, %q : i1, f64
			%r = llvm.bitcast %s : f64 to i64`, c+" ? 1 : 6")
		w.add(define+`%v = llvm.zext %c : i1 to i64
			%s = llvm.select %c, %six, %one : i1, i64
			%sum = llvm.add %v, %s : i64
			llvm.cond_br %c, ^end(%sum : i64), ^no
			^no: %n = llvm.sub %sum, %six : i64
			llvm.br ^end(%n : i64)
			^end(%r: i64):`, c+" ? 7 : -5L")
	}
}

func floatOperands(typ string) string {
	if typ == "f64" {
		return "%x = llvm.bitcast %a : i64 to f64\n%y = llvm.bitcast %b : i64 to f64\n"
	}
	return "%wx = llvm.bitcast %a : i64 to f64\n%wy = llvm.bitcast %b : i64 to f64\n" +
		"%x = llvm.fptrunc %wx : f64 to f32\n%y = llvm.fptrunc %wy : f64 to f32\n"
}

func TestEveryFloatPredicateInEveryUse(t *testing.T) {
	var w twins
	// A predicate is the outcomes that it accepts: less, equal, greater and unordered.
	for predicate := range strings.FieldsSeq("_false: oeq:= ogt:> oge:>= olt:< ole:<= one:<> ord:<=> ueq:=? ugt:>? uge:>=? ult:<? ule:<=? une:<>? uno:? _true:<=>?") {
		name, outcomes, _ := strings.Cut(predicate, ":")
		for _, typ := range []string{"f32", "f64"} {
			expression := "0" + strings.NewReplacer("<", "|| X<Y", "=", "|| X==Y", ">", "|| X>Y", "?", "|| isunordered(X, Y)").Replace(outcomes)
			w.addUses(floatOperands(typ)+fmt.Sprintf("%%c = llvm.fcmp %q %%x, %%y : %s", name, typ),
				strings.NewReplacer("X", typ+"(a)", "Y", typ+"(b)").Replace(expression))
		}
	}
	w.check(t, "bits64(0.0), bits64(-0.0), bits64(1), bits64(-2), bits64(INFINITY), bits64(NAN), bits64(-NAN)")
}

const staleWords = "0, 1, 5, 6, 0x80, 0x105, 0xFF00, 0x8000, 0x10005, 0x80000000, 0x100000005, 0xFFFFFFFF00000000, 1UL << 63, -1, -6"

// narrowed returns the low bits of a word of C, extended.
func narrowed(word string, width int, signed bool) string {
	return fmt.Sprintf("((%s)(%s << %d) >> %[3]d)", map[bool]string{false: "word", true: "long"}[signed], word, 64-width)
}

func TestComparisonsWithAConstantOnTheLeftInEveryUse(t *testing.T) {
	var w twins
	for predicate := range strings.FieldsSeq("eq:== ne:!= slt:< sle:<= sgt:> sge:>= ult:< ule:<= ugt:> uge:>=") {
		name, operator, _ := strings.Cut(predicate, ":")
		for _, c := range [][2]int{{8, 5}, {32, 5}, {32, 0}} {
			w.addUses(fmt.Sprintf("%%k = llvm.mlir.constant(%d : i%d) : i%[2]d\n%%x = llvm.trunc %%a : i64 to i%[2]d\n%%c = llvm.icmp %[3]q %%k, %%x : i%[2]d", c[1], c[0], name),
				fmt.Sprint(c[1], operator, narrowed("a", c[0], name[0] == 's')))
		}
	}
	w.check(t, staleWords)
}

func TestStaleUpperBitsAreIgnored(t *testing.T) {
	var w twins
	for _, width := range []int{1, 8, 16, 32} {
		add := func(signed bool, body, expression string) {
			w.add(strings.ReplaceAll("%x = llvm.trunc %a : i64 to T\n%y = llvm.trunc %b : i64 to T\n"+body, "T", fmt.Sprint("i", width)),
				strings.NewReplacer("X", narrowed("a", width, signed), "Y", narrowed("b", width, signed), "W", fmt.Sprint(width)).Replace(expression))
		}
		for i, sign := range []string{"u", "s"} {
			signed, extend := i == 1, "\n%r = llvm."+"zs"[i:i+1]+"ext %n : T to i64"
			add(signed, `%c = llvm.icmp "`+sign+`lt" %x, %y : T`+"\n%r = llvm.zext %c : i1 to i64", "X < Y")
			add(signed, "%n = llvm."+"la"[i:i+1]+"shr %x, %y : T"+extend, "(defined = (word)Y < W) ? X >> Y : 0")
			add(signed, "%n = llvm."+sign+"div %x, %y : T"+extend, "(defined = Y && Y != -1) ? X / Y : 0")
			add(signed, "%n = llvm."+sign+"rem %x, %y : T"+extend, "(defined = Y && Y != -1) ? X % Y : 0")
			add(signed, "%f = llvm."+sign+"itofp %x : T to f64\n%r = llvm.bitcast %f : f64 to i64", "bits64(X)")
		}
	}
	w.check(t, staleWords)
}

func TestUnsignedConversionsWithTheTopBitSet(t *testing.T) {
	var w twins
	for _, typ := range []string{"f32", "f64"} {
		toWord := map[string]string{"f32": "%n = llvm.bitcast %f : f32 to i32\n%r = llvm.zext %n : i32 to i64", "f64": "%r = llvm.bitcast %f : f64 to i64"}[typ]
		w.add("%f = llvm.uitofp %a : i64 to "+typ+"\n"+toWord, "bits"+typ[1:]+"(a)")
		w.add("%x = llvm.trunc %a : i64 to i32\n%f = llvm.uitofp %x : i32 to "+typ+"\n"+toWord, "bits"+typ[1:]+"((unsigned)a)")
		convert := strings.ReplaceAll("(defined = X > -1 && X < LIMIT) ? (word)X : 0", "X", typ+"(a)")
		w.add(floatOperands(typ)+"%r = llvm.fptoui %x : "+typ+" to i64", strings.ReplaceAll(convert, "LIMIT", "0x1p64"))
		w.add(floatOperands(typ)+"%n = llvm.fptoui %x : "+typ+" to i32\n%r = llvm.zext %n : i32 to i64", strings.ReplaceAll(convert, "LIMIT", "0x1p32"))
	}
	// Those just past a tie lose their last bit if they are halved carelessly.
	w.check(t, `0, -1, 1UL << 63, (1UL << 63) - 1, (1UL << 63) + 1024, (1UL << 63) + 1025, (1UL << 63) + (1UL << 39) + 1, 0x80000081, 0xFFFFFFFF,
		bits64(-0.5), bits64(0x1p31), bits64(0x1p32 - 256), bits64(0x1p32 - 1), bits64(0x1p63 - 1024), bits64(0x1p63), bits64(0x1.8p63), bits64(0x1p64 - 2048)`)
}

// The operand is the last of a page, so a wider read would fault.
func TestLoadsReadOnlyTheirBytesAndOnlyInTheirPlace(t *testing.T) {
	var mlir, calls strings.Builder
	count := 0
	for _, c := range [][4]string{
		{"i8", "signed char", "add %x, %y : T", "x + y"}, {"i8", "signed char", "mul %y, %x : T", "x * y"}, {"i8", "signed char", "udiv %y, %x : T", "y / x"},
		{"i16", "short", "and %y, %x : T", "x & y"}, {"i16", "short", "lshr %y, %x : T", "y >> x"}, {"i32", "int", "intr.ctpop(%x) : (T) -> T", "2"},
		{"i32", "int", "sub %y, %x : T", "y - x"}, {"i32", "int", "shl %x, %y : T", "x << y"}, {"i32", "int", "srem %y, %x : T", "y % x"},
		{"i64", "long", "mul %x, %x : T", "x * x"}, {"i64", "long", "urem %y, %x : T", "y % x"},
		{"f32", "float", "fneg %x : T", "-x"}, {"f32", "float", "fadd %y, %x : T", "x + y"}, {"f32", "float", "intr.copysign(%y, %x) : (T, T) -> T", "y"},
		{"f64", "double", "intr.fabs(%x) : (T) -> T", "x"}, {"f64", "double", "fdiv %y, %x : T", "y / x"},
		{"f64", "double", "fcmp \"one\" %y, %x : T", "x != y"}, {"f32", "float", "fcmp \"ueq\" %y, %x : T", "x == y"},
		{"i8", "signed char", "icmp \"eq\" %y, %x : T", "x == y"}, {"i32", "int", "icmp \"ult\" %x, %y : T", "x < y"},
	} {
		// The store comes after the use, before it, or between a comparison and what needs its flags.
		for place := range 3 {
			lines := []string{"%r = llvm." + c[2], "", "llvm.return %r : T"}
			want := c[3]
			if strings.Contains(c[2], "cmp") {
				lines[0], lines[1], want = "%c = llvm."+c[2], "%r = llvm.select %c, %y, %z : i1, T", want+" ? y : 1"
			}
			lines[place] = "llvm.store %y, %p : T, !llvm.ptr\n" + lines[place]
			count++
			fmt.Fprintf(&mlir, strings.ReplaceAll("llvm.func @f%d(%%p: !llvm.ptr, %%y: T, %%z: T) -> T {\n%%x = llvm.load %%p : !llvm.ptr -> T\n%s }\n", "T", c[0]),
				count, strings.ReplaceAll(strings.Join(lines, "\n"), "T", c[0]))
			fmt.Fprintf(&calls, "{ %[1]s f%[2]d(void *, %[1]s, %[1]s), x = 5, y = 13, *p = (%[1]s *)end - 1; *p = x; right += f%[2]d(p, y, 1) == (%[3]s); }\n", c[1], count, want)
		}
	}
	program := `#include <stdio.h>
		#include <sys/mman.h>
		int main(void) {
			int right = 0, page = 1 << 16;
			char *end = (char *)mmap(0, 2*page, PROT_READ|PROT_WRITE, MAP_PRIVATE|MAP_ANONYMOUS, -1, 0) + page;
			mprotect(end, page, PROT_NONE);
			` + calls.String() + `printf("%d", right); }`
	each(t, machines, func(t *testing.T, m machine) {
		require.Equal(t, fmt.Sprint(count), m.runWithC(t, mlir.String(), program))
	})
}

func TestVariadicCallsCountTheirVectors(t *testing.T) {
	const mlir = `llvm.func @count(i64, ...) -> i32
		llvm.func @f(%n: i64, %x: f64) -> i32 {
			%r = llvm.call @count(%n, %x, %n, %x, %x) vararg(!llvm.func<i32 (i64, ...)>) : (i64, f64, i64, f64, f64) -> i32
			llvm.return %r : i32 }`
	const program = `int printf(const char *, ...), f(long, double);
		asm(".text; .globl count; count: movzbl %al, %eax; ret");
		int main(void) { printf("%d", f(0, 0)); }`
	require.Equal(t, "3", v2.runWithC(t, mlir, program))
}

func TestMultiplyAndAddAreNotFused(t *testing.T) {
	var w twins
	for _, c := range [][2]string{{"fadd %p, %y", "p + f64(b)"}, {"fsub %p, %y", "p - f64(b)"}, {"fsub %y, %p", "f64(b) - p"}} {
		w.add(floatOperands("f64")+"%p = llvm.fmul %x, %x : f64\n%s = llvm."+c[0]+" : f64\n%r = llvm.bitcast %s : f64 to i64",
			"({ volatile double p = f64(a) * f64(a); bits64("+c[1]+"); })")
	}
	w.check(t, "bits64(1 + 0x1p-27), bits64(1 + 0x1p-26), bits64(-1 - 0x1p-26)")
}
