package foreign_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/internal/testenv"
)

func TestC(t *testing.T) {
	forEach(t, []string{
		"gcc -g",
		"gcc -gdwarf-4 -O2 -fno-semantic-interposition -gz",
		"gcc -g -O2 -flto",
		"gcc -gdwarf-4 -fdebug-types-section",
		"gcc -g -gdwarf64",
		"aarch64-linux-gnu-gcc -g -O2",
		"clang-22 -gdwarf-4",
		"clang-22 -g -O2 -ffunction-sections -fuse-ld=lld -Wl,--icf=all,-Bsymbolic,--compress-debug-sections=zstd",
		"clang-22 -gdwarf-5 -O2 " + forMac,
	}, func(t *testing.T, command string) {
		l := open(t, build(t, command, "plain.c", "other.c"))
		assert.Equal(t, strings.Contains(command, "apple"), l.IsMachO)
		assert.Equal(t, l.IsMachO || strings.Contains(command, "aarch64"), l.Arch == asm.ARM64)
		checkPlain(t, l)
		if !strings.Contains(command, "types-section") { // That gives the two lists one signature.
			checkNamesakes(t, l)
		}
	})
}

func checkPlain(t *testing.T, l *foreign.Library) {
	assert.False(t, l.MayThrow)
	checkPlainFunctions(t, l)
	checkPlainTypes(t, l)
	checkPlainVariables(t, l)
	checkDeclarations(t, l)
}

func checkPlainFunctions(t *testing.T, l *foreign.Library) {
	for name, want := range map[string]string{
		"dot":         "double dot(Point a, PointRef b)",
		"peek":        "int peek(struct Outer *outer, enum Level level)",
		"apply":       "int apply(int (*f)(int, const char *), int (*unknown)(...))",
		"format":      "int format(const char *text, ...)",
		"nothing":     "void nothing()",
		"noPrototype": "int noPrototype()",
		"twice":       "int twice(int n, int ignored)",
		"split":       "int split(int n)",
		"sameAsLong":  "long sameAsLong(long n)",
		"sameAsText":  "char *sameAsText(char *text)",
	} {
		assert.Equal(t, want, spelling(t, l, name))
		assert.Equal(t, name, only(t, l, name).Symbol)
	}
	for name, want := range map[string]string{
		"formatList": "takes a va_list",
		"oldStyle":   "no prototype",
		"huge":       "returns a '__int128'",
		"rotate":     "takes a 'complex",
		"setjmp":     "returns twice",
	} {
		assert.Contains(t, only(t, l, name).Obstacle, want, name)
	}
	assert.Empty(t, l.Functions("hidden"))
	assert.Empty(t, l.Functions("unused"))
	assert.Empty(t, l.Functions("counter"))

	char := "si8"
	if l.Arch == asm.ARM64 && !l.IsMachO {
		char = "ui8"
	}
	narrow := only(t, l, "narrow").Type
	assert.Contains(t, narrow.IR().String(), "(si8, ui16, "+char+", f32) -> i1")
	assert.False(t, narrow.Params[0].Type.IsChar)
	assert.True(t, narrow.Params[2].Type.IsChar)
	assert.True(t, only(t, l, "format").Type.IsVariadic)

	callbacks := only(t, l, "apply").Type.Params
	assert.Equal(t, foreign.Func, callbacks[0].Type.Elem.Kind)
	assert.True(t, callbacks[0].Type.Elem.Params[1].Type.IsConst)
	assert.Equal(t, foreign.Opaque, callbacks[1].Type.Elem.Kind)
	if !l.IsMachO {
		assert.Equal(t, "int renamed(short n)", spelling(t, l, "renamed"))
		assert.Equal(t, foreign.Signed, l.Variable("tally").Type.Kind)
	}
}

func checkPlainTypes(t *testing.T, l *foreign.Library) {
	firstParam := func(name string) *foreign.Type { return only(t, l, name).Type.Params[0].Type }
	assert.Same(t, l.Type("Point"), firstParam("flip"))
	assert.Same(t, l.Type("Point"), firstParam("dot"))
	assert.Same(t, l.Type("Point"), l.Type("PointRef").Elem)
	assert.Equal(t, "Point", l.Type("Point").Name)
	assert.Same(t, l.Type("Stream_target"), firstParam("reopen").Elem)
	assert.Same(t, l.Type("Stream_target"), firstParam("descriptor").Elem)

	assert.Same(t, firstParam("identify").Elem, firstParam("pass").Elem)
	assert.False(t, l.Type("Handle").IsIncomplete)
	assert.True(t, l.Type("Secret").IsIncomplete)
	assert.Nil(t, l.Type("Missing"))

	require.NotNil(t, l.Type("Outer_place"))
	outer := l.Type("Outer")
	var fields []string
	for _, f := range outer.Fields {
		fields = append(fields, f.Name+": "+f.Type.Spelling)
	}
	assert.Equal(t, "place: struct {...}, whole: int, real: float, grid: char[2][3], low: unsigned int, high: unsigned int, rest: long[]",
		strings.ReplaceAll(strings.Join(fields, ", "), "const ", ""))
	assert.Same(t, l.Type("Outer_place"), outer.Fields[0].Type)
	assert.True(t, outer.Fields[3].IsConst)
	assert.EqualValues(t, 3, outer.Fields[3].Type.Elem.Count)
	assert.Nil(t, outer.Destructor())

	assert.EqualValues(t, -1, l.Constant("Low").Value)
	assert.Same(t, l.Type("Level"), l.Constant("High").Type)
	assert.Equal(t, foreign.Signed, l.Type("Level").Kind)
	assert.EqualValues(t, 0xffffffff, l.Constant("Big").Value)
	assert.Nil(t, l.Constant("Disputed"))
	assert.Equal(t, []string{"Big", "High", "Low"}, l.Names().Constants)
}

func checkNamesakes(t *testing.T, l *foreign.Library) {
	// The lists differ only in what they lead to.
	assert.Same(t, l.Type("List_2"), only(t, l, "otherFirst").Type.Params[0].Type.Elem)
	assert.Same(t, l.Type("List"), only(t, l, "first").Type.Params[0].Type.Elem)
	assert.Equal(t, foreign.Signed, l.Type("List").Fields[0].Type.Elem.Fields[0].Type.Kind)
	assert.Equal(t, foreign.Float, l.Type("List_2").Fields[0].Type.Elem.Fields[0].Type.Kind)
	assert.Same(t, l.Type("Node"), l.Type("Node").Fields[1].Type.Elem)
}

func checkPlainVariables(t *testing.T, l *foreign.Library) {
	assert.Empty(t, l.Variable("counter").Obstacle)
	assert.False(t, l.Variable("counter").IsConst)
	assert.True(t, l.Variable("table").IsConst)
	assert.EqualValues(t, 32, l.Variable("table").Type.Size)
	assert.Equal(t, "it is thread-local", l.Variable("perThread").Obstacle)
	assert.Equal(t, l.IsMachO, l.Variable("wide").Obstacle == "")
	assert.Nil(t, l.Variable("dot"))
}

func TestVersionsAndResolvers(t *testing.T) {
	script := testenv.TempFile(t, "versions.map", "OLD {}; NEW {};")
	forEach(t, []string{"gcc -g -O2", "clang-22 -g"}, func(t *testing.T, command string) {
		l := open(t, build(t, command+" -Wl,--version-script="+script, "versions.c", "users.c", "assembly.s"))
		assert.Equal(t, "double scale(double x)", spelling(t, l, "scale"))
		assert.Equal(t, "long typed(long)", spelling(t, l, "typed"))
		assert.Equal(t, "double overridden(double x)", spelling(t, l, "overridden"))
		if strings.HasPrefix(command, "gcc") { // clang declares nothing at -O0.
			assert.Equal(t, "long declared(long)", spelling(t, l, "declared"))
			assert.Equal(t, "short inAssembly(short)", spelling(t, l, "inAssembly"))
		}
		for _, name := range []string{"undeclared", "neverDeclared", "changed"} {
			assert.NotEmpty(t, only(t, l, name).Obstacle, name)
			assert.Nil(t, only(t, l, name).Type, name)
		}
	})
}

func TestAnAliasOfMergedFunctions(t *testing.T) {
	source := testenv.TempFile(t, "merged.c", `
		long a(long n) { return n; }
		static char *b(char *p) { return p; }
		char *c(char *) __attribute__((alias("b")));`)
	l := open(t, build(t, "gcc -g -O1 -ffunction-sections -fuse-ld=gold -Wl,--icf=all,-Bsymbolic", source))
	assert.Equal(t, "long a(long n)", spelling(t, l, "a"))
	assert.Contains(t, only(t, l, "c").Obstacle, "several types")
}

func TestUnitsWithoutTypes(t *testing.T) {
	// The first is inlined, which makes clang describe it.
	const text = "int one(int n) { return n + 1; }\nint two(int n) { return one(n) * 3; }\n"
	forEach(t, []string{"gcc -g1 -O2", "g++ -g1 -O2", "clang-22 -gline-tables-only -O2"}, func(t *testing.T, command string) {
		source := testenv.TempFile(t, "bare.c", text)
		_, err := foreign.Open(build(t, command, source))
		require.ErrorContains(t, err, "has no types: build it with -g, not -g1")

		object := build(t, command+" -c", source)
		l := open(t, build(t, "gcc -g", "other.c", object))
		assert.Contains(t, only(t, l, "two").Obstacle, "debug information")
		assert.Nil(t, only(t, l, "two").Type)
	})
	forEach(t, []string{"g++ -g", "clang++-22 -g"}, func(t *testing.T, command string) {
		assert.Equal(t, "void idle()", spelling(t, open(t, build(t, command, testenv.TempFile(t, "idle.cpp", "void idle() {}"))), "idle"))
	})
}

func TestWhatCannotBePassed(t *testing.T) {
	source := testenv.TempFile(t, "passing.c", `
		struct Gap { float x; int : 32; };
		struct Wide { __int128 n; };
		struct Aligned { _Alignas(16) long n; };
		struct Odd { long a, b, c; };
		struct Shared { _Atomic float x; };
		typedef union { int *a; char *b; } Either __attribute__((transparent_union));
		typedef struct { float x[4]; } Row __attribute__((aligned(16)));
		typedef int Lanes __attribute__((vector_size(16)));
		void gap(struct Gap g) {}
		void wideFirst(struct Wide w, struct Odd o) {}
		void wideLast(struct Odd o, struct Wide w) {}
		void alignedLast(struct Odd o, struct Aligned a) {}
		void shared(struct Shared s) {}
		void either(Either e) {}
		void row(Row *r) {}
		void lanes(Lanes l) {}
		void callback(void (*f)(long double)) {}
		__attribute__((ms_abi)) void windows(int n) {}`)
	forEach(t, []string{"gcc -g", "clang-22 -g"}, func(t *testing.T, command string) {
		l := open(t, build(t, command, source))
		for name, want := range map[string]string{"gap": "unnamed bit-field", "wideLast": "whether it is packed", "shared": "atomic", "lanes": "takes a 'vector of int[4]'"} {
			assert.Contains(t, only(t, l, name).Obstacle, want, name)
		}
		for _, name := range []string{"wideFirst", "alignedLast", "callback"} {
			assert.Empty(t, only(t, l, name).Obstacle, name)
		}
		assert.Contains(t, only(t, l, "callback").Type.Params[0].Type.Elem.Obstacle, "takes a 'long double'")
		assert.EqualValues(t, 16, l.Type("Row").Align)
		if strings.HasPrefix(command, "gcc") {
			assert.Contains(t, only(t, l, "either").Obstacle, "transparent union")
		} else {
			assert.Contains(t, only(t, l, "windows").Obstacle, "calling convention")
		}
	})
}

const libc = "/lib/x86_64-linux-gnu/libc.so.6"

func TestTheSystemsLibc(t *testing.T) {
	l := openLibc(t)
	for name, want := range map[string]string{
		"snprintf": "int snprintf(char *s, size_t maxlen, const char *format, ...)",
		"gmtime_r": "struct tm *gmtime_r(const time_t *t, struct tm *tp)",
		"div":      "div_t div(int numer, int denom)",
		"strlen":   "size_t strlen(const char *)",
		"memcpy":   "void *memcpy(void *, const void *, size_t)",
	} {
		assert.Equal(t, want, spelling(t, l, name))
	}
	for _, name := range []string{"qsort", "puts", "malloc", "strcmp", "getpid", "unlink"} {
		assert.Empty(t, only(t, l, name).Obstacle, name)
	}
	for _, name := range []string{"vfork", "vprintf", "strtold"} {
		assert.NotEmpty(t, only(t, l, name).Obstacle, name)
	}
	file := l.Type("FILE")
	assert.Same(t, file, only(t, l, "fopen").Type.Elem.Elem)
	assert.Same(t, file, only(t, l, "fclose").Type.Params[0].Type.Elem)
	assert.Same(t, file, l.Variable("stdout").Type.Elem)
	assert.Equal(t, "char **", l.Variable("environ").Type.Spelling)
	assert.EqualValues(t, 56, l.Type("tm").Size)
	assert.False(t, l.MayThrow)
	checkDeclarations(t, l)
}

func BenchmarkImportLibc(b *testing.B) {
	for b.Loop() {
		l := openLibc(b)
		for _, name := range []string{"div", "gmtime_r", "snprintf", "qsort", "fopen", "strlen"} {
			require.NotNil(b, only(b, l, name).Type.IR())
		}
		require.NotNil(b, l.Type("tm"))
	}
}
