package foreign_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/internal/testenv"
)

func TestCxx(t *testing.T) {
	forEach(t, []string{
		"g++ -g",
		"g++ -gdwarf-4 -O2 -fdebug-types-section",
		"aarch64-linux-gnu-g++ -g -O2 -flto",
		"clang++-22 -g -gdwarf64 -fdebug-types-section",
		"clang++-22 -gdwarf-4 -O2 -flto -fuse-ld=lld",
		"clang++-22 -g -std=c++17 " + forMac,
	}, func(t *testing.T, command string) {
		checkClasses(t, open(t, build(t, command, "second.cpp", "classes.cpp")))
	})
}

func method(t *testing.T, class *foreign.Type, name string) *foreign.Function {
	t.Helper()
	i := slices.IndexFunc(class.Methods(), func(f *foreign.Function) bool { return f.Name == name })
	require.GreaterOrEqual(t, i, 0, name)
	return class.Methods()[i]
}

func checkClasses(t *testing.T, l *foreign.Library) {
	checkNames(t, l)
	shape, square := l.Type("Shape"), l.Type("geo_Square")
	assert.Same(t, shape, only(t, l, "measure").Type.Params[0].Type.Elem)
	assert.True(t, slices.Equal([]foreign.Base{{Type: shape}, {Type: l.Type("Named"), Offset: 16}}, square.Bases))
	assert.True(t, slices.Equal([]foreign.Base{{Type: l.Type("Root"), Offset: -24, IsVirtual: true}}, l.Type("Left").Bases))
	assert.Contains(t, square.IR().String(), `nontrivial {!llvm.ptr at 0, "id": si32 at 8, si32 at 12, !llvm.ptr at 16, "name": !llvm.ptr at 24, "side": f64 at 32}`)

	area, scale := method(t, shape, "area"), method(t, square, "scale")
	assert.Same(t, shape, area.Class)
	assert.Equal(t, []any{"double geo::Shape::area() const", "", true, int64(0), ""}, []any{area.Spelling, area.Symbol, area.IsVirtual, area.Slot, area.Obstacle})
	assert.Equal(t, []any{"void geo::Square::scale(double by)", "_ZN3geo6Square5scaleEd", false, ""}, []any{scale.Spelling, scale.Symbol, scale.IsVirtual, scale.Obstacle})
	assert.EqualValues(t, 4, method(t, square, "label").Slot)
	assert.Contains(t, method(t, shape, "inlined").Obstacle, "does not export")
	assert.Empty(t, method(t, square, "as_int").Obstacle)
	assert.Len(t, shape.Methods(), 3)

	require.Len(t, square.Constructors(), 2)
	assert.Equal(t, "geo::Square::Square(int width, int height)", square.Constructors()[1].Spelling)
	assert.Equal(t, "_ZN3geo6SquareC1Eii", square.Constructors()[1].Symbol)
	assert.Equal(t, "its class is abstract", l.Type("Refined").Constructors()[0].Obstacle)
	left := l.Type("Left").Constructors()[0]
	assert.Equal(t, "_ZN4LeftC1Ei", left.Symbol)
	assert.Len(t, left.Type.Params, 2)
	assert.Equal(t, "_ZN3C2xC1Ev", l.Type("C2x").Constructors()[0].Symbol)
	assert.Equal(t, "_ZN3geo3BoxIiEC1Ei", l.Type("Box_int").Constructors()[0].Symbol)

	assert.Equal(t, "_ZN7DiamondD1Ev", l.Type("Diamond").Destructor().Symbol)
	assert.Len(t, l.Type("Diamond").Destructor().Type.Params, 1)
	for name, slot := range map[string]int64{"Shape": 1, "Square": 1, "Late": 2, "Mixed": 2, "Right": 0} {
		assert.True(t, l.Type(name).Destructor().IsVirtual, name)
		assert.Equal(t, slot, l.Type(name).Destructor().Slot, name)
	}
	assert.Nil(t, l.Type("Vec").Destructor())
	assert.Nil(t, l.Type("Plain").Destructor())
	assert.Empty(t, l.Type("Owner").Destructor().Obstacle)
	if holder := l.Type("Holder"); !holder.IsIncomplete { // clang describes it only where it is constructed.
		assert.NotEmpty(t, holder.Destructor().Obstacle)
		assert.True(t, holder.Destructor().IsMemberwise)
	}
	if inline := l.Type("Inline"); !inline.IsIncomplete {
		assert.NotEmpty(t, inline.Destructor().Obstacle)
		assert.False(t, inline.Destructor().IsMemberwise)
	}

	text := checkDeclarations(t, l)
	for _, want := range []string{"@norm_2", "@Square_construct_2", "@Owner_destroy", "@Vec_operator_add", "@Shape_count", `"_ZN3geo5Shape5countE"`} {
		assert.Contains(t, text, want)
	}
	assert.NotContains(t, text, "@member")
}

func checkNames(t *testing.T, l *foreign.Library) {
	names := l.Names()
	assert.Equal(t, strings.Fields("Shape_total deduced geo_version measure member mixed norm nothing operator_multiply other_version paint sum_int_char take useHolder"), names.Functions)
	assert.Equal(t, []string{"Shape_count"}, names.Variables)
	assert.Equal(t, strings.Fields("Angular Blue Color_Red Fast Green Mode_Red Round"), names.Constants)
	assert.Subset(t, names.Types, strings.Fields("Box_geo_Vec_ptr Box_int Box_unsigned_long Color Diamond Kind Shape"))
	assert.Len(t, l.Functions("geo_norm"), 2)
	assert.Len(t, l.Functions("version"), 2)
	assert.Empty(t, l.Functions("total"))
	assert.Same(t, l.Type("geo_Box_int"), l.Type("Box_int"))
	assert.Equal(t, "double geo::deduced(int x)", spelling(t, l, "deduced"))
	assert.Len(t, only(t, l, "sum_int_char").Type.Params, 2)
	assert.Contains(t, only(t, l, "member").Obstacle, "takes a 'int geo::Shape::*'")
	assert.True(t, only(t, l, "take").Type.Params[0].Type.IsMoved)
	for _, name := range []string{"operator_add", "operator_index", "operator_equal", "operator_bool"} {
		assert.Empty(t, method(t, l.Type("Vec"), name).Obstacle)
	}
	for name, value := range map[string]int64{"geo_Color_Blue": 200, "Mode_Red": -5, "Fast": 1 << 40, "Shape_Angular": 1, "Kind_Angular": 1} {
		require.NotNil(t, l.Constant(name), name)
		assert.Equal(t, value, l.Constant(name).Value, name)
	}
	assert.Nil(t, l.Constant("Red"))
}

func TestTheStandardLibrary(t *testing.T) {
	forEach(t, []string{"g++ -g", "clang++-22 -g -gsimple-template-names"}, func(t *testing.T, command string) {
		l := open(t, build(t, command, "standard.cpp"))
		assert.True(t, l.MayThrow)
		assert.Equal(t, "std::string greet(const std::string &name)", spelling(t, l, "greet"))
		text := l.Type("std_string")
		assert.Same(t, text, only(t, l, "greet").Type.Elem)
		assert.Equal(t, `!ffi.record<"std_string" size 32 align 8 nontrivial>`, text.IR().String())
		assert.NotNil(t, text.Destructor())

		assert.Empty(t, only(t, l, "born").Obstacle)
		assert.Same(t, text, l.Type("Person").Fields[0].Type)
		assert.False(t, l.Type("Person").IsTrivial)
		assert.True(t, l.Type("Person").Destructor().IsMemberwise)

		failure := l.Type("Failure")
		assert.True(t, failure.Bases[0].Type.IsIncomplete)
		assert.EqualValues(t, 16, failure.Fields[0].Offset)
		assert.Equal(t, "_ZN7FailureD1Ev", failure.Destructor().Symbol)
		assert.Equal(t, []string{"Failure", "Person"}, l.Names().Types)
	})
}

func TestDoubtsAboutTriviality(t *testing.T) {
	source := testenv.TempFile(t, "doubts.cpp", `
		struct [[clang::trivial_abi]] Marked { ~Marked(); int n; };
		struct Extra { Extra(const Extra &, int = 0); int n; };
		struct Defaulted { Defaulted(const Defaulted &) = default; int n; };
		struct Elsewhere { virtual void key(); };
		struct Holds { Elsewhere e; };
		struct Pinned { Pinned(const Pinned &) = delete; int n; };
		struct HoldsPinned { Pinned p; };
		int pinned(Pinned p) { return p.n; }
		int holdsPinned(HoldsPinned h) { return h.p.n; }
		Marked::~Marked() {}
		Extra::Extra(const Extra &, int) {}
		int marked(Marked m) { return m.n; }
		int extra(Extra e) { return e.n; }
		int defaulted(Defaulted d) { return d.n; }
		void elsewhere(Elsewhere e) {}
		void holds(Holds h) {}`)
	for command, obstacles := range map[string]map[string]string{
		"g++ -g":                       {"marked": "", "extra": "may be for copying", "defaulted": "", "elsewhere": "only declares", "holds": "holds a 'Elsewhere'", "pinned": "", "holdsPinned": "cannot be copied"},
		"g++ -gdwarf-4 -gstrict-dwarf": {"defaulted": "-gstrict-dwarf"},
		"clang++-22 -g":                {"marked": "trivial_abi", "extra": "", "defaulted": "", "elsewhere": "-fstandalone-debug", "holds": "", "holdsPinned": ""},
	} {
		l := open(t, build(t, command, source))
		for name, want := range obstacles {
			got := only(t, l, name).Obstacle
			assert.True(t, strings.Contains(got, want) && (got == "") == (want == ""), "%s: %s: %q", command, name, got)
		}
	}
}

func TestAClassThatIsOnlyDeclared(t *testing.T) {
	l := open(t, build(t, "g++ -g", testenv.TempFile(t, "declared.cpp", `
		struct Far { Far(); virtual void key(); virtual ~Far(); int near(); long n; };
		Far::Far() {}
		Far::~Far() {}
		int Far::near() { return n; }`)))
	far := l.Type("Far")
	require.True(t, far.IsIncomplete)
	assert.Empty(t, method(t, far, "near").Obstacle)
	assert.Contains(t, far.Constructors()[0].Obstacle, "size of its class is unknown")
	assert.True(t, far.Destructor().IsVirtual)
	assert.EqualValues(t, -1, far.Destructor().Slot)
}

func TestAnswersDoNotDependOnTheOrderOfQuestions(t *testing.T) {
	path := build(t, "gcc -g", "plain.c", "other.c")
	want := checkDeclarations(t, open(t, path))
	l := open(t, path)
	var askers sync.WaitGroup
	for _, name := range slices.Backward(open(t, path).Names().Types) {
		askers.Go(func() {
			if found := l.Type(name); assert.NotNil(t, found, name) {
				assert.Equal(t, name, found.Name, fmt.Sprint(found.IR()))
			}
		})
	}
	askers.Wait()
	assert.Equal(t, want, checkDeclarations(t, l))
}
