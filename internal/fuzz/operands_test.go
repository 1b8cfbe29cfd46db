package fuzz_test

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// Each A, B and C of a context is a hole for an operand.
var (
	contexts = list(`A + B; A - B; A / B; A % B; A & B; A << B; A < B; A == B; A != B; A && B; A @ B; -A; !A; ^A; *A; &A; A[B]; A[B, C]; A[B..C]; A[.., B..]; ` +
		`A.x; A.next.x; A.m(); A(B); A(); A = B; A += B; A <<= B; A[B] = C; A[B] += C; A.x = B; *A = B; if A then B; if A then B else C; while A { B }; ` +
		`for i in A { B }; for i, e in A { e }; for i in A..B { i }; for i = A, B, C in i; var w = A in w; var w = A in w = B; var w: int = A in w; var w: [int] = A in w; ` +
		`try A catch e B; throw A; return A; [A, B]; [[A], B]; [int]{A}; [int, 2]{{A}, B}; S{A, B}; S{next: A}; vec[int, 2]{A, B}; map[int]string{A: B}; ` +
		`def() A; (def(y) y + A)(B); def(): void A; int(A); u8(A); float(A); double(A); bool(A); string(A); vec[int, 2](A); vec[bool, 2](A); ` +
		`len(A); dim(A, B); zeros(A); zeros[int](A, B); append(A, B); xs = append(xs, A); copy(A, B); sum(A); sum(A, B); min(A); max(A, B); min(A, B, C); any(A); ` +
		`transpose(A); select(A, B, C); toBits(A); fromBits(A); abs(A); sqrt(A); pow(A, B); popcount(A); isNaN(A); id(A); id[int](A); pair(A, B); twice(A, B); ` +
		`get(A, B, C); has(A, B); keys(A); sort(A); println(A, B); classic(A); (A) + (B) * (C); [A] + B`)
	operands = list(`0; 1; -1; 0.5; 300; 1e30; (1 << 70); (1 < 2); (1 / 0); true; nil; "a"; 'a'; []; [1]; [[1]]; [nil]; ({}); n; b; x; r; t; xs; ds; bs; ts; mat; v; fv; bv; m; s; p; f; g; ` +
		`xs[0]; m[1]; v[0]; t[0]; s.x; mat[0]; sqrt; len; int; S; id; classic; println(); (def() 1); (def(y) y); (throw "a"); (return); (return 1); (break); (continue); ` +
		`(while true {}); (if true then 1); (if true then nil else nil); (if true then 1 else 2); (if true then throw "a" else throw "b"); (if true then throw "a" else 1); ` +
		`(try 1 catch e 2); ({ 1 }); (var y in 1); (for i in 0..2 {}); (x = 1); (n = 1); Empty{}`)
	frames = list(`def test() { VARIABLES for k in 0..2 { HOLE } }; def test(): int { VARIABLES for k in 0..2 { println(HOLE) } 1 }; ` +
		`def test() { VARIABLES var z = HOLE in 0 }; def test(): int { VARIABLES HOLE }; def test() { VARIABLES HOLE }; def test(): [double] { VARIABLES HOLE }; ` +
		`var h = def() { VARIABLES HOLE } in h()`)
)

const (
	declarations = `struct S { x: int, next: *S }; struct Empty {}; def (s: *S) m(): int s.x; def classic(x) x; global g: int = 1;
def id[T](x: T): T x; def pair[T](x: T, y: T): [T] [x, y]; def twice[T](f: func(T): T, x: T): T f(f(x));
`
	variables = `var n: int, b: u8, x, r: float, t: string, xs: [int], ds: [double], bs: [bool], ts: [string], mat: [double, 2], ` +
		`v: vec[int, 2], fv: vec[float, 2], bv: vec[bool, 2], m: map[int]string, s: S, p: *S, f: func(int): int;` + "\n"
)

// Edits seldom bring together an odd operand and a rare construct.
func TestAnyOperandInAnyContext(t *testing.T) {
	random := rand.New(rand.NewPCG(*seed, 1))
	oneOf := func(choices []string) string { return choices[random.IntN(len(choices))] }
	var fill func(depth int) string
	fill = func(depth int) string {
		operand := func() string {
			if depth > 0 && random.IntN(8) == 0 {
				return "(" + fill(depth-1) + ")"
			}
			return oneOf(operands)
		}
		return strings.NewReplacer("Bits", "Bits", "A", operand(), "B", operand(), "C", operand()).Replace(oneOf(contexts))
	}
	found := findings{t: t}
	for range mutants() / 8 {
		found.try(typedProperty, declarations+strings.NewReplacer("VARIABLES", variables, "HOLE", fill(1)).Replace(oneOf(frames))+";\n")
	}
	found.requireSomeValid(mutants() / 8)
}
