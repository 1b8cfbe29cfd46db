package foreign_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/internal/testenv"
)

// holdings spells the standard classes by what they hold, and any other type with its size.
func holdings(t *foreign.Type) string {
	if t.Standard == foreign.NotStandard {
		return fmt.Sprint(t.Spelling, ":", t.Size)
	}
	return []string{foreign.StringView: "view", foreign.Vector: "vector", foreign.UniquePointer: "unique"}[t.Standard] + " of " + holdings(t.Elem)
}

func TestStandardClasses(t *testing.T) {
	forEach(t, []string{"g++ -g -O2", "g++ -g -std=c++20 -fdebug-types-section", "clang++-22 -g", "clang++-22 -g -O2 -gsimple-template-names"}, func(t *testing.T, command string) {
		l := open(t, build(t, command, "containers.cpp"))
		params := only(t, l, "declared").Type.Params
		for i, want := range []string{
			"vector of unsigned long:8", "vector of geo::Point:16", "vector of const char *:8", "vector of std::string:32",
			"vector of vector of unsigned long:8", "unique of float:4", "unique of Hidden:0", "view of char:1",
		} {
			assert.Equal(t, want, holdings(params[i].Type.Elem))
		}
		assert.Same(t, l.Type("Point"), params[1].Type.Elem.Elem)
		assert.True(t, params[2].Type.Elem.Elem.IsConst)
		for _, p := range only(t, l, "others").Type.Params {
			if p.Type.Kind == foreign.Reference {
				p.Type = p.Type.Elem
			}
			assert.Equal(t, foreign.NotStandard, p.Type.Standard, p.Type.Spelling)
		}

		for _, name := range []string{"tail", "make", "count"} {
			assert.Empty(t, only(t, l, name).Obstacle, name)
		}
		assert.Contains(t, only(t, l, "tail").Type.Elem.IR().String(), "size 16 align 8 {ui64 at 0, !llvm.ptr at 8}")
		vector := only(t, l, "make").Type.Elem
		assert.Equal(t, "vector of short:2", holdings(vector))
		assert.Contains(t, vector.IR().String(), "size 24 align 8 nontrivial")
		assert.False(t, vector.Destructor().IsMemberwise)
		assert.False(t, params[0].Type.Elem.Destructor().IsMemberwise)

		node := l.Type("Node")
		assert.Same(t, node, node.Fields[0].Type.Elem)
		assert.Same(t, node, node.Fields[1].Type.Elem)
		for _, name := range []string{"Node", "Passed", "Labelled"} {
			assert.True(t, l.Type(name).Destructor().IsMemberwise, name)
		}
		assert.Nil(t, l.Type("Counter").Destructor())
		assert.False(t, l.Type("Counter").IsTrivial)
		labelled := l.Type("Labelled").Fields
		assert.True(t, isMemberwiseThroughout(labelled[0].Type))
		assert.False(t, isMemberwiseThroughout(labelled[1].Type), "an optional string may not be there to destroy")

		if d := l.Type("Defaulted").Destructor(); !strings.HasPrefix(command, "clang") {
			assert.True(t, d.IsMemberwise)
		} else {
			assert.False(t, d.IsMemberwise)
			assert.Contains(t, d.Obstacle, "define it outside its class")
		}
	})
}

// isMemberwiseThroughout reports whether destroying a type comes down to destroying strings.
func isMemberwiseThroughout(t *foreign.Type) bool {
	d := t.Destructor()
	if d == nil || t.Name == "std_string" {
		return true
	}
	is := d.IsMemberwise
	for _, base := range t.Bases {
		is = is && isMemberwiseThroughout(base.Type)
	}
	for _, field := range t.Fields {
		is = is && isMemberwiseThroughout(field.Type)
	}
	return is
}

func TestTheDebugModeIsNotStandard(t *testing.T) {
	l := open(t, build(t, "g++ -g -D_GLIBCXX_DEBUG", testenv.TempFile(t, "debug.cpp", "#include <vector>\nint size(std::vector<int> v) { return v.size(); }")))
	assert.Equal(t, foreign.NotStandard, only(t, l, "size").Type.Params[0].Type.Standard)
}

func TestTheRemediesForInlineCode(t *testing.T) {
	const source = `
		struct Inline { Inline(); ~Inline() { n = 0; } int n; };
		Inline::Inline() {}
		template <class T> struct Box { T get() { return item; } T item; };
		int take(Box<int> b) { return b.item; }`
	l := open(t, build(t, "g++ -g -O2", testenv.TempFile(t, "inline.cpp", source)))
	assert.Contains(t, l.Type("Inline").Destructor().Obstacle, "g++ -fkeep-inline-functions")
	assert.Contains(t, method(t, l.Type("Box_int"), "get").Obstacle, "'template class Box<int>;'")
	l = open(t, build(t, "g++ -g -O2 -fkeep-inline-functions", testenv.TempFile(t, "inline.cpp", source+"template class Box<int>;")))
	assert.Empty(t, l.Type("Inline").Destructor().Obstacle)
	assert.Empty(t, method(t, l.Type("Box_int"), "get").Obstacle)
}

// compilers are for small sources.
var compilers = []string{"g++ -g", "g++ -g -O2", "clang++-22 -g", "clang++-22 -g -O2"}

func TestDeallocators(t *testing.T) {
	source := testenv.TempFile(t, "delete.cpp", `
		using size_t = unsigned long;
		struct Plain {};
		struct Pool { static void operator delete(void *); };
		struct Sized { static void operator delete(void *, size_t); static void operator delete(void *, int); };
		struct Both { static void operator delete(void *, size_t); static void operator delete(void *); };
		struct Heir : Plain, Pool {};
		struct Torn : Pool, Sized {};
		struct Placed { static void operator delete(void *, int); };
		struct Inline { static void operator delete(void *) {} };
		class Private { static void operator delete(void *); };
		struct Far { virtual void key(); };
		struct Near : Far { void key(); };
		void Near::key() {}
		void Pool::operator delete(void *) {}
		void Sized::operator delete(void *, size_t) {}
		void Both::operator delete(void *, size_t) {}
		void Both::operator delete(void *) {}
		void Private::operator delete(void *) {}
		enum Color { Red };
		void use(Heir, Torn, Placed, Inline, Color) {}`)
	forEach(t, compilers, func(t *testing.T, command string) {
		l := open(t, build(t, command, source))
		assert.Nil(t, l.Type("Plain").Deallocator())
		for class, symbol := range map[string]string{"Pool": "_ZN4PooldlEPv", "Heir": "_ZN4PooldlEPv", "Sized": "_ZN5SizeddlEPvm", "Both": "_ZN4BothdlEPv"} {
			f := l.Type(class).Deallocator()
			require.NotNil(t, f, class)
			assert.Equal(t, []string{symbol, ""}, []string{f.Symbol, f.Obstacle})
		}
		for class, obstacle := range map[string]string{"Torn": "more than one", "Placed": "takes more", "Inline": "does not export", "Private": "not public", "Near": "only declares"} {
			assert.Contains(t, l.Type(class).Deallocator().Obstacle, obstacle)
		}
		assert.True(t, l.Type("Color").IsEnum)
		assert.False(t, l.Type("size_t").IsEnum)
	})
}
