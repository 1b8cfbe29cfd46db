// Package abigen writes seeded random C functions, and MLIR that calls them and is called in the same ways.
//
// Each argument and result is a datum: some random bytes, with a mask of those that are not padding.
// Whichever side receives one puts it in memory, and has C compare it.
package abigen

import (
	_ "embed"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/ksc/ksc/dialects/ffi"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/llvmdialect/abi"
)

//go:embed testdata/prelude.h
var prelude string

// Options says what a batch is for.
type Options struct {
	Platform    abi.Platform
	IsCPlusPlus bool
}

// A Batch is some cases, and the C or C++ for all of them. That has a main, which calls the MLIR's run.
type Batch struct {
	Options
	Cases []Case
	C     string
}

// A Case is one signature. C defines theirs_SEED with it, and drive_SEED, which calls a pointer to such a function.
type Case struct {
	Seed      uint64
	Signature ffi.SignatureType
	// Variadic has the types of the further arguments. A callee in MLIR gets only those that are scalars, and has no result.
	Variadic []ir.Type
	// Source is the definitions of its types, and its prototype.
	Source string
	first  int // The number of its first datum. The arguments come first, and then any result.
}

type generator struct {
	Options
	*rand.Rand
	c, table      strings.Builder
	records, data int
}

// Generate returns the cases of some consecutive seeds.
func Generate(options Options, first uint64, count int) Batch {
	g, batch := &generator{Options: options}, Batch{Options: options}
	g.c.WriteString(prelude)
	for seed := first; seed < first+uint64(count); seed++ {
		g.Rand = rand.New(rand.NewPCG(seed, 11))
		batch.Cases = append(batch.Cases, g.newCase(seed))
	}
	batch.C = fmt.Sprintf("%s\nconst Datum *datum(int number) {\nstatic const Datum all[] = {\n%s};\nreturn all + number;\n}\nEND\n", &g.c, &g.table)
	return batch
}

func (g *generator) passed() cType {
	if g.oneIn(3) {
		return g.scalar()
	}
	return g.record()
}

// arguments often has a run of scalars of one class, to leave a record too few registers.
func (g *generator) arguments() (types []cType) {
	for range 1 + g.IntN(5) {
		if g.oneIn(2) {
			class := pick(g, integers, []cType{single, double})
			for range 1 + g.IntN(6) {
				types = append(types, pick(g, class...))
			}
		}
		types = append(types, g.passed())
	}
	return types
}

func isTrivial(t ir.Type) bool {
	record, isRecord := t.(ffi.RecordType)
	return !isRecord || record.IsTrivial()
}

func irTypes(types []cType) (converted []ir.Type) {
	for _, t := range types {
		converted = append(converted, t.Type)
	}
	return converted
}

func (g *generator) newCase(seed uint64) Case {
	start, params, result := g.c.Len(), g.arguments(), cType{name: "void"}
	if !g.oneIn(8) {
		result = g.passed()
	}
	var further []cType
	if g.oneIn(4) {
		params = append(params, pick(g, promoted...)) // As va_start needs.
		for count := 1 + g.IntN(12); len(further) < count; {
			t := pick(g, promoted...)
			if g.oneIn(3) {
				t = g.record()
			}
			if isTrivial(t.Type) {
				further = append(further, t)
			}
		}
	}
	c := Case{Seed: seed, Signature: ffi.SignatureOf(irTypes(params), result.Type, further != nil), Variadic: irTypes(further), first: g.data}
	var declared, unnamed []string
	for i, t := range params {
		declared = append(declared, fmt.Sprint(t.name, " a", i))
	}
	if further != nil {
		declared = append(declared, "...")
	}
	for _, t := range further {
		unnamed = append(unnamed, t.name)
	}
	prototype := strings.Join(declared, ", ")
	fmt.Fprintf(&g.c, "%s theirs_%d(%s) /* %s */", result.name, seed, prototype, strings.Join(unnamed, ", "))
	c.Source = g.c.String()[start:]
	g.c.WriteString(";\n")
	g.writeFunctions(c, prototype, params, further, result)
	return c
}

func isNarrow(t ir.Type) bool { return ir.IsInteger(t) && ir.IntegerWidth(t) < 32 }

// newDatum returns a C expression for it. A narrow integer is checked as the int that it is promoted to, which clang takes on trust.
func (g *generator) newDatum(t cType) string {
	size := t.layout().Size
	value, mask := make([]byte, size), make([]byte, size)
	for i := range value {
		value[i] = byte(g.Uint32())
	}
	if mark(t.Type, value, mask); isNarrow(t.Type) {
		var fill byte
		if ir.IsA[ir.SignedType](t.Type) && value[size-1] >= 0x80 {
			fill = 0xFF
		}
		value, mask = append(value, fill, fill, fill)[:4], []byte{0xFF, 0xFF, 0xFF, 0xFF}
	}
	literal := func(data []byte) string {
		return strings.NewReplacer(" ", "", "0x", `\x`).Replace(fmt.Sprintf(`"% #x"`, data))
	}
	fmt.Fprintf(&g.c, "VALUE(v%d, %s)\n", g.data, literal(value))
	fmt.Fprintf(&g.table, "{v%d, %s, %d},\n", g.data, literal(mask), len(mask))
	g.data++
	return fmt.Sprintf("*(%s *)v%d", t.name, g.data-1)
}

func checking(t cType, name string, datum int) string {
	if isNarrow(t.Type) {
		return fmt.Sprintf("  { int wide = %s; check(%d, &wide); }\n", name, datum)
	}
	return fmt.Sprintf("  check(%d, &%s);\n", datum, name)
}

func (g *generator) writeFunctions(c Case, prototype string, params, further []cType, result cType) {
	var body strings.Builder
	var values []string
	for i, t := range slices.Concat(params, further) {
		if i == len(params) {
			fmt.Fprintf(&body, "  __builtin_va_list rest;\n  __builtin_va_start(rest, a%d);\n", i-1)
		}
		if i >= len(params) {
			fmt.Fprintf(&body, "  %s a%d = __builtin_va_arg(rest, %[1]s);\n", t.name, i)
		}
		body.WriteString(checking(t, fmt.Sprint("a", i), g.data))
		if value := g.newDatum(t); i < len(params) || !ir.IsA[ffi.RecordType](t.Type) {
			values = append(values, value)
		}
	}
	returned, call := "void", "f("+strings.Join(values, ", ")+");\n"
	if result.Type != nil {
		if further == nil {
			returned, call = result.name, result.name+" r = "+call+checking(result, "r", g.data)
		}
		fmt.Fprintf(&body, "  return %s;\n", g.newDatum(result))
	}
	fmt.Fprintf(&g.c, "%s theirs_%d(%s) {\n%s}\n", result.name, c.Seed, prototype, &body)
	fmt.Fprintf(&g.c, "void drive_%d(%s (*f)(%s)) {\n  %s}\n", c.Seed, returned, prototype, call)
}
