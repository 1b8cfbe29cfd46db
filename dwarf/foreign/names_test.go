package foreign_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/internal/testenv"
)

// symbols returns them in order, with a question mark after each that has an obstacle.
func symbols(functions []*foreign.Function) string {
	var all []string
	for _, f := range functions {
		if f.Obstacle != "" {
			all = append(all, f.Symbol+"?")
		} else {
			all = append(all, f.Symbol)
		}
	}
	slices.Sort(all)
	return strings.Join(all, " ")
}

func methods(class *foreign.Type, name string) []*foreign.Function {
	return slices.DeleteFunc(slices.Clone(class.Methods()), func(f *foreign.Function) bool { return f.Name != name })
}

func TestOverloadedMethods(t *testing.T) {
	source := testenv.TempFile(t, "using.cpp", `
		struct A { int g(int); int g(double); int h(int); protected: int g(char); };
		struct B : A { using A::g; int g(double); int h(double); };
		struct C : B { using B::g; int g(long); };
		int A::g(int) { return 1; } int A::g(double) { return 2; } int A::g(char) { return 3; } int A::h(int) { return 4; }
		int B::g(double) { return 5; } int B::h(double) { return 6; } int C::g(long) { return 7; }
		struct R { int r() const &; int r() &&; int r(int) &&; R operator-(); R operator-(R); int operator*(); };
		int R::r() const & { return 1; } int R::r() && { return 2; } int R::r(int) && { return 3; }
		R R::operator-() { return {}; } R R::operator-(R) { return {}; } int R::operator*() { return 4; }
		A operator-(A a) { return a; } A operator-(A a, A) { return a; }`)
	forEach(t, append(compilers, "g++ -g -fdebug-types-section"), func(t *testing.T, command string) {
		l := open(t, build(t, command, source))
		b, c, r := l.Type("B"), l.Type("C"), l.Type("R")
		want := []string{"_ZN1A1gEc? _ZN1A1gEi _ZN1B1gEd", "_ZN1B1hEd", "_ZN1A1gEc? _ZN1A1gEi _ZN1B1gEd _ZN1C1gEl"}
		if strings.HasPrefix(command, "clang") {
			want = []string{"_ZN1A1gEi? _ZN1B1gEd", "_ZN1A1hEi? _ZN1B1hEd", "_ZN1A1gEi? _ZN1B1gEd? _ZN1C1gEl"}
		}
		assert.Equal(t, want, []string{symbols(methods(b, "g")), symbols(methods(b, "h")), symbols(methods(c, "g"))})
		assert.Same(t, l.Type("A"), methods(b, "g")[1].Class)

		assert.Equal(t, "_ZNKR1R1rEv _ZNO1R1rEi", symbols(methods(r, "r")))
		for name, symbol := range map[string]string{"operator_negate": "_ZN1RngEv", "operator_subtract": "_ZN1RmiES_", "operator_dereference": "_ZN1RdeEv"} {
			assert.Equal(t, symbol, symbols(methods(r, name)))
		}
		assert.Equal(t, "A operator-(A a)", spelling(t, l, "operator_negate"))
		assert.Equal(t, "_Zmi1AS_", only(t, l, "operator_subtract").Symbol)
		checkDeclarations(t, l)
	})
}

func TestNamesThatClash(t *testing.T) {
	source := testenv.TempFile(t, "clash.cpp", `
		namespace a_b { int c() { return 1; } int v; struct T { int n; }; enum X { E = 1 } e; T t; }
		namespace a { int b_c(int) { return 2; } int b_v; struct b_T { long n; }; enum Y { b_E = 2 } f; b_T u; }
		namespace v1 { int us(int) { return 1; } int own() { return 1; } }
		namespace v2 { int us(double) { return 2; } }
		int own(int) { return 2; }
		extern "C" int v2_us(double) { return 3; }
		template <class T> T twice(T x) { return x + x; }
		template int twice(int);
		template double twice(double);
		namespace m {
		template <class T> int mixed(T) { return 1; }
		template int mixed(int);
		template int mixed(char);
		int mixed(int) { return 2; }
		}`)
	forEach(t, compilers, func(t *testing.T, command string) {
		l := open(t, build(t, command, source))
		for name, want := range map[string]string{
			"a_b_c": "_ZN1a3b_cEi _ZN3a_b1cEv", "c": "_ZN3a_b1cEv", "us": "_ZN2v12usEi _ZN2v22usEd", "own": "_Z3owni", "v2_us": "v2_us", "v2_us_2": "_ZN2v22usEd",
			"twice": "_Z5twiceIdET_S0_ _Z5twiceIiET_S0_", "twice_int": "_Z5twiceIiET_S0_", "mixed": "_ZN1m5mixedEi _ZN1m5mixedIcEEiT_", "mixed_int": "_ZN1m5mixedIiEEiT_",
		} {
			assert.Equal(t, want, symbols(l.Functions(name)), name)
		}
		assert.Equal(t, strings.Fields("b_c c mixed mixed_char mixed_int own twice_double twice_int v1_own v1_us v2_us v2_us_2"), l.Names().Functions)
		assert.Equal(t, "it could mean more than one; write b_v for a::b_v, or v for a_b::v", l.Variable("a_b_v").Obstacle)
		assert.Nil(t, l.Type("a_b_T"))
		assert.Nil(t, l.Constant("a_b_E"))
		assert.Equal(t, []int64{4, 8, 1, 2}, []int64{l.Type("T").Size, l.Type("b_T").Size, l.Constant("E").Value, l.Constant("b_E").Value})
		checkDeclarations(t, l)
	})
}

func TestStaticConstants(t *testing.T) {
	source := testenv.TempFile(t, "static.cpp", `
		enum Color { Red, Green };
		namespace shop {
		class Stock {
			static const int Secret = 1;
		public:
			static constexpr int Max = 200;
			static const signed char Min = -3;
			static constexpr unsigned long All = ~0ul;
			static constexpr bool IsOpen = true;
			static constexpr Color Shade = Green;
			static constexpr double Rate = 0.5;
			int size();
		};
		int Stock::size() { return Secret; }
		}`)
	forEach(t, []string{"g++ -g", "g++ -gdwarf-4 -O2 -std=c++11", "clang++-22 -g -O2", "clang++-22 -gdwarf-4"}, func(t *testing.T, command string) {
		l := open(t, build(t, command, source))
		for name, value := range map[string]int64{"shop_Stock_Max": 200, "Stock_Min": -3, "Stock_All": -1, "Stock_IsOpen": 1, "Stock_Shade": 1} {
			require.NotNil(t, l.Constant(name), name)
			assert.Equal(t, value, l.Constant(name).Value, name)
		}
		assert.True(t, l.Constant("Stock_Shade").Type.IsEnum)
		for _, name := range []string{"Max", "Stock_Secret", "Stock_Rate"} {
			assert.Nil(t, l.Constant(name), name)
		}
		assert.Equal(t, strings.Fields("Stock_All Stock_IsOpen Stock_Max Stock_Min Stock_Shade"), l.Names().Constants)
	})
}

func TestTwinsFor64Bits(t *testing.T) {
	l := open(t, build(t, "gcc -g", testenv.TempFile(t, "twins.c", `
		struct info { long size; } a; struct info64 { long long size; } b;
		struct span { int size; } c; struct span64 { long size; } d;
		struct pair { long x; } e; struct pair64 { double x; } f;`)))
	assert.Same(t, l.Type("info"), l.Type("info64"))
	assert.Equal(t, strings.Fields("info pair pair64 span span64"), l.Names().Types)
}

func TestWhatIsKnownOfGlibc(t *testing.T) {
	l := openLibc(t)
	for function, record := range map[string]string{"stat": "stat", "fstat": "stat", "lstat64": "stat", "getrlimit": "rlimit", "statfs": "statfs"} {
		assert.Same(t, l.Type(record), only(t, l, function).Type.Params[1].Type.Elem, function)
	}
	assert.Same(t, l.Type("dirent"), only(t, l, "readdir").Type.Elem.Elem)
	assert.Contains(t, l.Variable("errno").Obstacle, "*__errno_location()")
	assert.Equal(t, "(ui32) -> ui32", strings.TrimSuffix(strings.TrimPrefix(only(t, l, "ntohl").Type.IR().String(), "!ffi.signature<"), ">"))

	// The headers judge the prototypes that no unit gives.
	source := "#define _GNU_SOURCE\n"
	for header := range strings.FieldsSeq("arpa/inet fcntl signal sys/epoll sys/eventfd sys/file sys/inotify sys/mman sys/sendfile sys/socket sys/stat sys/timerfd sys/xattr unistd") {
		source += "#include <" + header + ".h>\n"
	}
	for _, name := range foreign.GlibcFunctions() {
		f := only(t, l, name)
		require.Empty(t, f.Obstacle, name)
		require.NotPanics(t, func() { f.Type.IR() }, name)
		source += fmt.Sprintf("_Static_assert(__builtin_types_compatible_p(typeof(%s), %s), %[1]q);\n", name, strings.Replace(f.Type.Spelling, "()", "(void)", 1))
	}
	for _, compiler := range []string{"gcc", "aarch64-linux-gnu-gcc"} {
		testenv.Run(t, "", compiler, "-fsyntax-only", testenv.TempFile(t, "prototypes.c", source))
	}
}
