package isel_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

var literal = regexp.MustCompile(`#-?\d+`)

// addAt is add for a body that makes %n from %x and %y, all of a type T of some width, with
// # before each constant. The result is widened in both ways, which shows any bit that is
// wrongly taken to be zero. In the expression X and Y are unsigned, and SX and SY signed.
func (w *twins) addAt(width int, body, expression string) {
	var constants string
	seen := map[string]bool{}
	body = literal.ReplaceAllStringFunc(body, func(n string) string {
		name := "%k" + n[1:]
		if !seen[n] {
			seen[n], constants = true, constants+fmt.Sprintf("%s = llvm.mlir.constant(%s : T) : T\n", name, n[1:])
		}
		return name
	})
	start, end := "%x = llvm.trunc %a : i64 to T\n%y = llvm.trunc %b : i64 to T\n", "\n%u = llvm.zext %n : T to i64\n%s = llvm.sext %n : T to i64\n%r = llvm.add %u, %s : i64"
	if width == 64 {
		start, end = "%x = llvm.bitcast %a : T to T\n%y = llvm.bitcast %b : T to T\n", "\n%r = llvm.bitcast %n : T to T"
	} else {
		expression = "({ word n = " + expression + "; " + narrowed("n", width, false) + " + " + narrowed("n", width, true) + "; })"
	}
	w.add(strings.ReplaceAll(constants+start+body+end, "T", fmt.Sprint("i", width)), strings.NewReplacer(
		"SX", narrowed("a", width, true), "SY", narrowed("b", width, true), "X", narrowed("a", width, false), "Y", narrowed("b", width, false)).Replace(expression))
}

const mixedWords = "0, 1, 6, 0x7F, 0x80, 0xFFF0, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFE, 0x123456789ABCDEF3, 0xFEDCBA9876543210, 1UL << 63, -1UL >> 1, -7, -1"

func TestBitIdioms(t *testing.T) {
	var w twins
	for _, width := range []int{8, 32, 64} {
		add := func(body, expression string) {
			sizes := strings.NewReplacer("LAST", fmt.Sprint(width-1), "REST", fmt.Sprint(width-3), "; ", " : T\n")
			if !strings.HasSuffix(body, " T") {
				body += " : T"
			}
			w.addAt(width, sizes.Replace(body), sizes.Replace(expression))
		}
		for op, operator := range map[string]string{"or": "|", "xor": "^", "add": "+", "sub": "-", "and": "&"} {
			add("%p = llvm.shl %x, #3; %q = llvm.lshr %x, #REST; %n = llvm."+op+" %p, %q", "(X << 3)"+operator+"(X >> REST)")
			add("%p = llvm.shl %x, #2; %q = llvm.lshr %x, #REST; %n = llvm."+op+" %q, %p", "(X >> REST)"+operator+"(X << 2)")
			const amounts = "%i = llvm.and %y, #LAST; %m = llvm.sub #0, %y; %j = llvm.and %m, #LAST; "
			add(amounts+"%p = llvm.shl %x, %i; %q = llvm.lshr %x, %j; %n = llvm."+op+" %p, %q", "(X << (Y & LAST))"+operator+"(X >> (-Y & LAST))")
			add(amounts+"%p = llvm.shl %x, %j; %q = llvm.lshr %x, %i; %n = llvm."+op+" %p, %q", "(X << (-Y & LAST))"+operator+"(X >> (Y & LAST))")
			add("%p = llvm.xor %y, #-1; %n = llvm."+op+" %p, %x", "~Y"+operator+"X")
			add("%p = llvm.lshr %x, #2; %q = llvm.lshr %y, #2; %n = llvm."+op+" %p, %q", "(X >> 2)"+operator+"(Y >> 2)")
			add("%p = llvm.lshr %x, #1; %n = llvm."+op+" %p, #-2", "(X >> 1)"+operator+" -2L")
		}
		add("%p = llvm.sub #0, %x; %n = llvm.and %p, %x", "X & -X")
		add("%p = llvm.sub #0, %y; %n = llvm.and %p, %x", "X & -Y")
		add("%p = llvm.sub %x, #1; %n = llvm.and %x, %p", "X & (X - 1)")
		add("%p = llvm.add %x, #1; %n = llvm.and %x, %p", "X & (X + 1)")
		add("%i = llvm.and %y, #3; %n = llvm.ashr %x, %i", "SX >> (Y & 3)")
		add("%p = llvm.mul %x, #3; %n = llvm.add %p, #1", "X*3 + 1")
		add("%p = llvm.shl %x, #1; %n = llvm.add %p, #-1", "X*2 - 1")
		add("%p = llvm.lshr %x, #4; %n = llvm.shl %p, #4", "X >> 4 << 4")
		add("%p = llvm.add %x, #1; %c = llvm.icmp \"ult\" %x, %y; %n = llvm.select %c, %p, %y : i1, T", "X < Y ? X + 1 : Y")
		for _, mask := range []int64{7, 15, 0x7F, 0xFF, 0xFFFF, 0x80000001, 0xFFFFFFFF, 1 << 40} {
			if mask>>min(width, 63) != 0 {
				continue
			}
			for shift, shifted := range map[string]string{"lshr %x, #0": "X", "lshr %x, #4": "X >> 4", "ashr %x, #REST": "SX >> REST", "lshr %x, #REST": "X >> REST"} {
				body, expression := fmt.Sprintf("%%p = llvm.%s; %%n = llvm.and %%p, #%d", shift, mask), fmt.Sprintf("((%s) & %dL)", shifted, mask)
				add(body, expression)
				add(strings.Replace(body, "%n", "%q", 1)+"; %c = llvm.icmp \"eq\" %q, #0; %n = llvm.zext %c : i1 to T", "!"+expression)
			}
		}
		add("%q = llvm.srem %x, #4; %c = llvm.icmp \"ne\" %q, #0; %n = llvm.zext %c : i1 to T", "SX % 4 != 0")
		for _, factor := range []int{6, 7, 10, 17, 31, 72, 127, -6} {
			add(fmt.Sprintf("%%n = llvm.mul %%x, #%d", factor), fmt.Sprintf("X * %dL", factor))
		}
	}
	w.check(t, mixedWords)
}

func TestDivisionOfSmallValues(t *testing.T) {
	var w twins
	for _, width := range []int{16, 32, 64} {
		for _, shift := range []int{0, 1, width / 2} {
			for _, d := range []int64{2, 3, 7, 10, 14, 1 << 14, 641, 1000000007, 1<<31 - 1, 1 << 40, 1<<62 + 1} {
				if d>>(width-1) != 0 {
					continue
				}
				// The difference takes in each remainder near the ends of the range.
				start := fmt.Sprintf("%%v = llvm.sub %%x, %%y : T\n%%p = llvm.lshr %%v, #%d : T\n", shift)
				p := fmt.Sprintf("(%s >> %d)", narrowed("(a - b)", width, false), shift)
				for op, operator := range map[string]string{"div": "/", "rem": "%"} {
					w.addAt(width, fmt.Sprintf("%s%%n = llvm.u%s %%p, #%d : T", start, op, d), fmt.Sprint(p, operator, d, "L"))
					w.addAt(width, fmt.Sprintf("%s%%n = llvm.s%s %%p, #%d : T", start, op, d), fmt.Sprint(narrowed(p, width, true), operator, d, "L"))
				}
			}
		}
		for _, sign := range []string{"u", "s"} {
			for divisor, d := range map[string]string{"%q": "(Y & -3 | 1)", "#10": "10", "#8": "8", "#-3": "-3L", "#1": "1"} {
				x, y := narrowed("a", width, sign == "s"), narrowed("(word)"+d, width, sign == "s")
				div, rem := "%d = llvm."+sign+"div %x, "+divisor+" : T\n", "%m = llvm."+sign+"rem %x, "+divisor+" : T\n"
				for _, both := range []string{div + rem, rem + div} {
					start := "%h = llvm.and %y, #-3 : T\n%q = llvm.or %h, #1 : T\n" + both
					w.addAt(width, start+"%n = llvm.xor %d, %m : T", fmt.Sprintf("%s / %s ^ %[1]s %% %[2]s", x, y))
					w.addAt(width, start+"%n = llvm.bitcast %m : T to T", x+" % "+y)
				}
			}
		}
		for _, d := range []int{3, 7, 16, 300, 32767} {
			w.addAt(width, fmt.Sprintf("%%h = llvm.trunc %%x : T to i8\n%%p = llvm.sext %%h : i8 to T\n%%n = llvm.sdiv %%p, #%d : T", d), fmt.Sprint("(signed char)a / ", d))
		}
		for _, shift := range []int{1, width/2 - 1, width / 2} {
			for op, operator := range map[string]string{"sdiv": "/", "srem": "%", "udiv": "/"} {
				w.addAt(width, fmt.Sprintf("%%p = llvm.lshr %%x, #%d : T\n%%h = llvm.lshr %%y, #%[1]d : T\n%%q = llvm.or %%h, #1 : T\n%%n = llvm.%s %%p, %%q : T", shift, op),
					fmt.Sprintf("(X >> %d) %s (Y >> %[1]d | 1)", shift, operator))
			}
		}
	}
	w.check(t, mixedWords+", 2, 3, 4, 5, 8, 9")
}

// A counter is taken not to be negative only if it cannot wrap.
func TestCountersThatWrap(t *testing.T) {
	var w twins
	for _, start := range []int{0, 63, 127} {
		for _, step := range []int{1, 3, 63} {
			for predicate, test := range map[string]string{"slt": "i < B", "sle": "i <= B", "ult": "(unsigned char)i < (unsigned char)B", "ne": "i != B"} {
				for _, mask := range []int{-1, 63, 127} {
					w.addAt(8, fmt.Sprintf(`%%bound = llvm.and %%y, #%d : T
						llvm.br ^loop(#%d, #0, #0 : T, T, T)
						^loop(%%i: T, %%sum: T, %%trips: T):
						%%q = llvm.sdiv %%i, #3 : T
						%%n = llvm.add %%sum, %%q : T
						%%more = llvm.add %%trips, #1 : T
						%%enough = llvm.icmp "eq" %%more, #0 : T
						llvm.cond_br %%enough, ^end, ^latch
						^latch: %%next = llvm.add %%i, #%d : T
						%%c = llvm.icmp %q %%next, %%bound : T
						llvm.cond_br %%c, ^loop(%%next, %%n, %%more : T, T, T), ^end
						^end:`, mask, start, step, predicate),
						fmt.Sprintf("({ signed char i = %d, B = b & %d; word sum = 0, trips = 0; do sum += i / 3, i += %d; while (++trips < 256 && %s); sum; })", start, mask, step, test))
				}
			}
		}
	}
	w.check(t, "0, 5, 63, 126, 127, 128, 200, 255")
}

func TestUpdatesOfAnotherElement(t *testing.T) {
	var w twins
	for element, expression := range map[string]string{"1": "Y + 1", "0": "X + 1"} {
		w.addAt(32, `%p = llvm.alloca #2 x T : (T) -> !llvm.ptr
			%q = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, T
			llvm.store %x, %p : T, !llvm.ptr
			llvm.store %y, %q : T, !llvm.ptr
			%from = llvm.getelementptr %p[`+element+`] : (!llvm.ptr) -> !llvm.ptr, T
			%old = llvm.load %from : !llvm.ptr -> T
			%new = llvm.add %old, #1 : T
			llvm.store %new, %q : T, !llvm.ptr
			%n = llvm.load %q : !llvm.ptr -> T`, expression)
	}
	w.check(t, "3, -7")
}

func TestGuardsOnTheSign(t *testing.T) {
	var w twins
	for predicate, operator := range map[string]string{"sgt": ">", "sge": ">=", "slt": "<"} {
		for _, n := range []int{-2, -1, 0} {
			for edges, choice := range map[string]string{"^use(%x : T), ^other": "? SX : 9", "^other, ^use(%x : T)": "? 9 : SX"} {
				w.addAt(32, fmt.Sprintf(`%%c = llvm.icmp %q %%x, #%d : T
					llvm.cond_br %%c, %s
					^other: llvm.fence seq_cst
					llvm.br ^use(#9 : T)
					^use(%%v: T): %%n = llvm.srem %%v, #4 : T`, predicate, n, edges), fmt.Sprintf("(SX %s %d %s) %% 4", operator, n, choice))
			}
		}
	}
	w.check(t, "0, 5, -1, -2, -7")
}

func TestUpdatesOfMemory(t *testing.T) {
	var w twins
	for _, width := range []int{8, 16, 32, 64} {
		for op, operator := range map[string]string{"or": "|", "xor": "^", "add": "+", "sub": "-", "and": "&"} {
			for operands, expression := range map[string]string{"%old, %y": "X" + operator + "Y", "%y, %old": "Y" + operator + "X", "%old, #-100": "X" + operator + " -100L"} {
				for _, between := range []string{"", "llvm.store %y, %p : T, !llvm.ptr\n"} {
					w.addAt(width, "%p = llvm.alloca #2 x i64 : (T) -> !llvm.ptr\nllvm.store %x, %p : T, !llvm.ptr\n%old = llvm.load %p : !llvm.ptr -> T\n"+between+
						"%new = llvm."+op+" "+operands+" : T\nllvm.store %new, %p : T, !llvm.ptr\n%n = llvm.load %p : !llvm.ptr -> T", expression)
				}
			}
		}
	}
	w.check(t, "0, 0x123456789ABCDEF3, -7")
}
