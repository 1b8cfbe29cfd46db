package dwarf_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/internal/buildtest"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/internal/typedgen"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/objfile"
)

const typedFile = "testdata/typed.ks"

// A visit is a call of printd, the function that makes it, and some expressions there, each followed by its value.
type visit struct {
	function string
	values   []string
}

var lambdaVisit = visit{"counter.lambda", []string{"more", "1", "step", "2", "label", `"first"`}}

var visits = []visit{
	{"scalars", []string{"a", "-1", "b", "200", "c", "4294967295", "d", "18446744073709551615", "e", "0.5", "yes", "true", "v", "[1, 2, 3, 4]"}},
	{"composites", []string{
		"n.name", `"head"`, "n.at", "Point {x: 1.5, y: -2}", "n.weights", "[i16] [1, -2, 3]", "n.weights[1]", "-2", "n.alive", "true",
		"n.next.next.name", `"tail"`, "*n.next", `Node {name: "tail", at: Point {x: 0, y: 0}, weights: [i16] [], next: 0x, alive: false}`,
		"words", `[string] ["ab", "cde"]`, "words[1]", `"cde"`, "m", "[[0, 1, 2], [3, 4, 5]]", "m[1][2]", "5",
		"layer.w", "[double, 2] {data: 0x, size0: 2, size1: 3, stride0: 3}", "layer.nodes[0].address.name", `"tail"`,
		"ages.entries[0].key", `"ann"`, "ages.entries[0].value", "31", "f", "(func(int): int) 0x <counter.lambda>", "k", "1",
		"calls", "1", "title", `"first light"`, "board", "[[0, 0], [7, 0]]",
	}},
	{lambdaVisit.function, append([]string{"total", "102"}, lambdaVisit.values...)},
	{"composites", []string{"m", "[[1, 2], [4, 5]]", "m[1][0]", "4", "layer.nodes", "[*Node] []", "k", "2"}},
	{lambdaVisit.function, []string{"total", "104"}},
	{"Point.stretch", []string{"p", "Point {x: 1.5, y: -2}", "by", "2"}},
	{"last", []string{"xs", "[int] [1, 5]"}},
	{"last", []string{"xs", `[string] ["x"]`}},
	{"loops", []string{"i", "0", "x", "1"}},
	{"loops", []string{"i", "1", "x", "20", "xs[1]", "20", "start", "Point {x: 1.5, y: -2}", "p.y", "-2"}},
}

// At -O2 a value may be unknown, but not wrong, and most are known.
func TestTypedValues(t *testing.T) {
	address := regexp.MustCompile(`0x[0-9a-f]+`)
	forEach(t, func(t *testing.T, options ksc.Options) {
		commands := []string{"break *printd"}
		for _, v := range visits {
			commands = append(commands, "continue", "echo <next>", "up")
			for i := 0; i < len(v.values); i += 2 {
				commands = append(commands, "echo <next>", "output "+v.values[i])
			}
			commands = append(commands, "echo <end>")
		}
		output := debug(t, options, buildtest.File(t, objfile.Executable, options, read(t, typedFile)), commands...)
		stops, known, unknown := strings.Split(address.ReplaceAllString(output, "0x"), "<end>"), 0, 0
		for i, v := range visits {
			replies := strings.Split(stops[i], "<next>")[1:]
			require.Contains(t, replies[0], " "+v.function+" (", output)
			for j, reply := range replies[1:] {
				if !options.Unoptimized && strings.Contains(reply, "optimized out") {
					unknown++
					continue
				}
				assert.Equal(t, v.values[2*j+1], reply, "%s in %s", v.values[2*j], v.function)
				known++
			}
		}
		assert.Greater(t, known, unknown)
	}, linux...)
}

func TestTypedFunctions(t *testing.T) {
	for _, target := range linux {
		t.Run(target, func(t *testing.T) {
			t.Parallel()
			session(t, optionsFor(t, target, true), read(t, typedFile),
				"tbreak scalars", "",
				"continue", `scalars \(a=-1, b=200, .*yes=true`,
				"step", "", // Into printd, which has no lines, and so over it.
				"step", `^23\t`,
				"finish", `Value returned is \$1 = false`,
				"tbreak counter.lambda", "",
				"continue", `counter.lambda \(more=1\)`,
				"info locals", `^total = 100\nstep = 2\nlabel = "first"\n$`,
				"finish", `Value returned is \$2 = 102`,
				"tbreak Point.stretch", "",
				"continue", "by=2",
				"finish", `\n63\t[^\n]*\n$`,
				"break last", "2 locations",
				"continue", "",
				"whatis xs", `= \[int\]\n`,
				"continue", "",
				"whatis xs", `= \[string\]\n`,
			)
		})
	}
}

func TestTypedFiles(t *testing.T) {
	forEach(t, func(t *testing.T, options ksc.Options) {
		object := buildtest.File(t, objfile.Relocatable, options, read(t, typedFile))
		assert.Contains(t, verify(t, object), `("title")`)
		assert.NotContains(t, testenv.Run(t, "", "llvm-dwarfdump-22", "--debug-line", object), "library/")
		if options.Target.OS == objfile.Linux && options.Target.Arch == asm.AMD64 {
			program := filepath.Join(t.TempDir(), "out")
			testenv.Run(t, "", "gcc", object, "-lm", "-o", program)
			assert.Contains(t, debug(t, options, program, "break scalars", "continue", "print title"), `= "first light"`)
		}
	}, "linux/amd64", "linux/arm64", "darwin/arm64")
}

// The address of the first element is folded into each access, and so is never in a register.
func TestANewArrayIsKnownWhenOptimized(t *testing.T) {
	const text = `extern printd(x); extern cbrt(x);
def roots(n: int) {
  var xs = zeros[double](n);
  for i in 0..n { xs[i] = cbrt(double(i * i * i)) };
  printd(0);
  xs[n - 1]
};
printd(roots(int(cbrt(8))));`
	session(t, optionsFor(t, linux[0], false), ir.NewSource("p.ks", text), "break p.ks:5", "", "continue", "", "print xs", `= \[double\] \[0, 1\]\n`)
}

func TestALargeStructKeepsItsPieces(t *testing.T) {
	var fields []string
	for i := range 200 {
		fields = append(fields, fmt.Sprintf("f%d: int", i))
	}
	text := "struct Big { " + strings.Join(fields, ", ") + " };\ndef f() {\n  var b = Big{f0: 3, f199: 4};\n  println(b.f1);\n  0\n};\nf();"
	session(t, optionsFor(t, linux[0], true), ir.NewSource("p.ks", text), "break p.ks:4", "", "continue", "", "print b.f0 * 10 + b.f199", "= 34\n")
}

func TestALoopThatThreadsShareIsPartOfItsFunction(t *testing.T) {
	const text = "def scaled(xs: [double]): [double] {\n  var k = xs[0];\n  xs * k + 1\n};"
	dump := verify(t, buildtest.File(t, objfile.Relocatable, optionsFor(t, linux[0], false), ir.NewSource("p.ks", text+"println(scaled(zeros[double](1000000))[5]);")))
	assert.Greater(t, strings.Count(dump, "DW_AT_frame_base"), 1)
}

func TestDebugLeavesTypedCodeAlone(t *testing.T) {
	testenv.Native(t)
	forEach(t, func(t *testing.T, options ksc.Options) {
		requireSameCode(t, ksc.File, options, read(t, typedFile).Text)
		for seed := range programs() {
			text := typedgen.Program(seed)
			requireSameCode(t, ksc.Memory, options, text)
			verify(t, buildtest.File(t, objfile.Executable, options, ir.NewSource("p.ks", text)))
		}
	}, linux[0])
}
