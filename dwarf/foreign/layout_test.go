package foreign_test

import (
	"debug/elf"
	"encoding/binary"
	"flag"
	"fmt"
	"maps"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/arch/x86/x86asm"

	"github.com/ksc/ksc/dialects/ffi"
	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/internal/testenv"
)

var (
	seed    = flag.Uint64("seed", 1, "of the random records")
	records = flag.Int("records", 60, "how many random records to make")
)

// verdicts is the bytes of each symbol of a library, in which its compiler has been made to say what it thinks.
type verdicts map[string][]byte

func readVerdicts(t *testing.T, library string) verdicts {
	f, err := elf.Open(library)
	require.NoError(t, err)
	defer f.Close()
	symbols, err := f.DynamicSymbols()
	require.NoError(t, err)
	all, contents := verdicts{}, map[*elf.Section][]byte{}
	for _, s := range symbols {
		if int(s.Section) < len(f.Sections) && f.Sections[s.Section].Type == elf.SHT_PROGBITS {
			section := f.Sections[s.Section]
			if contents[section] == nil {
				contents[section], err = section.Data()
				require.NoError(t, err)
			}
			all[s.Name] = contents[section][s.Value-section.Addr:][:s.Size]
		}
	}
	return all
}

func (v verdicts) number(name string) int64 { return int64(binary.LittleEndian.Uint64(v[name])) }

func (v verdicts) code(t *testing.T, name string) (all []x86asm.Inst) {
	for code := v[name]; len(code) > 0; code = code[all[len(all)-1].Len:] {
		inst, err := x86asm.Decode(code, 64)
		require.NoError(t, err)
		all = append(all, inst)
	}
	return all
}

// displacement returns that of the last address in a function's code.
func (v verdicts) displacement(t *testing.T, name string) (last int64) {
	for _, inst := range v.code(t, name) {
		for _, arg := range inst.Args {
			if address, ok := arg.(x86asm.Mem); ok {
				last = int64(int32(address.Disp))
			}
		}
	}
	return last
}

// returnsFirstRegister reports whether a function's result is its first argument in an integer register.
func (v verdicts) returnsFirstRegister(t *testing.T, name string) bool {
	return slices.ContainsFunc(v.code(t, name), func(inst x86asm.Inst) bool { return inst.Args == x86asm.Args{x86asm.RAX, x86asm.RDI} })
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

type randomRecord struct {
	name, text string
	fields     []string
	// isPlain says that nothing in it is packed or unnamed, so that its alignment can be known exactly.
	isPlain bool
}

func randomRecords(random *rand.Rand) (all []randomRecord, source string) {
	var text strings.Builder
	text.WriteString("typedef float Lanes __attribute__((vector_size(16))); typedef short Spaced __attribute__((aligned(8))); enum Small { One };\n")
	for i := range *records {
		r := randomRecord{name: fmt.Sprint("R", i), isPlain: true}
		var body, probes strings.Builder
		var member func(depth int)
		member = func(depth int) {
			field := fmt.Sprint("f", len(r.fields))
			switch kind := random.IntN(20); {
			case kind == 0 && depth < 2:
				body.WriteString(pick(random, "struct { ", "union { "))
				member(depth + 1)
				member(depth + 1)
				body.WriteString("}; ")
				return
			case kind < 6:
				if kind == 1 {
					fmt.Fprintf(&body, "int : %d; ", random.IntN(33))
					r.isPlain = false
				}
				size := random.IntN(4)
				fmt.Fprintf(&body, "%s %s %s : %d; ", pick(random, "signed", "unsigned"), []string{"char", "short", "int", "long"}[size], field, 1+random.IntN(8<<size))
				fmt.Fprintf(&probes, "const %s %[1]s_%s = {.%[2]s = -1};\n", r.name, field)
				r.fields = append(r.fields, field)
				return
			case kind < 9 && i > 0:
				inner := all[random.IntN(min(i, 15))]
				fmt.Fprintf(&body, "%s %s", inner.name, field)
				r.isPlain = r.isPlain && inner.isPlain
			case kind == 9:
				fmt.Fprintf(&body, "%s %s", pick(random, "long double", "__int128", "_Complex float", "_Complex double", "Lanes", "Spaced", "_Float16"), field)
			default:
				fmt.Fprintf(&body, "%s %s%s", pick(random, "char", "_Bool", "short", "int", "long", "float", "double", "void *", "enum Small"), field, pick(random, "", "", "", "[3]", "[2][5]"))
			}
			switch random.IntN(25) {
			case 0:
				body.WriteString(" __attribute__((packed))")
				r.isPlain = false
			case 1:
				fmt.Fprintf(&body, " __attribute__((aligned(%d)))", 2<<random.IntN(5))
			}
			body.WriteString("; ")
			fmt.Fprintf(&probes, "const long %s_%s = __builtin_offsetof(%[1]s, %[2]s);\n", r.name, field)
			r.fields = append(r.fields, field)
		}
		for range 1 + random.IntN(6) {
			member(0)
		}
		pragma, attribute := "", ""
		switch random.IntN(10) {
		case 0, 1:
			attribute, r.isPlain = "__attribute__((packed))", false
		case 2:
			pragma, r.isPlain = fmt.Sprint(1<<random.IntN(4)), false
		case 3:
			attribute = fmt.Sprintf("__attribute__((aligned(%d)))", 2<<random.IntN(5))
		}
		r.text = fmt.Sprintf("#pragma pack(%s)\ntypedef %s %s %s { %s} %[4]s;\n", pragma, pick(random, "struct", "struct", "struct", "union"), attribute, r.name, &body)
		fmt.Fprintf(&text, "%s%s%s *%[3]s_use; const long %[3]s_size = sizeof(%[3]s), %[3]s_align = _Alignof(%[3]s);\n", r.text, &probes, r.name)
		all = append(all, r)
	}
	return all, text.String()
}

func TestRandomRecordsAgainstTheCompiler(t *testing.T) {
	all, source := randomRecords(rand.New(rand.NewPCG(*seed, 0)))
	forEach(t, []string{"gcc -g", "gcc -gdwarf-4", "clang-22 -g", "clang-22 -gdwarf-4", "aarch64-linux-gnu-gcc -g"}, func(t *testing.T, command string) {
		library := build(t, command+" -Wno-packed-bitfield-compat", testenv.TempFile(t, "records.c", source))
		l, v := open(t, library), readVerdicts(t, library)
		for _, r := range all {
			got := l.Type(r.name)
			require.NoError(t, ffi.Check(got.IR()), r.text)
			assert.Equal(t, v.number(r.name+"_size"), got.Size, r.text)
			if r.isPlain {
				assert.Equal(t, v.number(r.name+"_align"), got.Align, r.text)
				assert.Equal(t, got.Align, got.IR().(ffi.RecordType).Align(), r.text)
			} else if !strings.Contains(command, "aarch64") { // There a bit-field without a name may align a record and leave no trace.
				assert.LessOrEqual(t, v.number(r.name+"_align"), got.Align, r.text)
			}
			require.Len(t, got.Fields, len(r.fields), r.text)
			for i, field := range got.Fields {
				require.Equal(t, r.fields[i], field.Name, r.text)
				if !strings.Contains(r.text, field.Name+" :") {
					assert.Equal(t, v.number(r.name+"_"+field.Name), field.Offset, r.text)
					continue
				}
				bytes := slices.Clone(v[r.name+"_"+field.Name])
				slices.Reverse(bytes)
				mask := new(big.Int).SetBytes(bytes)
				start := int64(field.Shift) + 8*field.Offset
				if assert.EqualValues(t, mask.TrailingZeroBits(), start, r.text); field.Width == 0 { // clang makes one of full width a plain member.
					field.Width = int(8 * field.Type.Size)
				}
				assert.EqualValues(t, mask.BitLen(), start+int64(field.Width), r.text)
			}
		}
	})
}

type randomClass struct {
	name, text string
	// isShared says that it is always a virtual base, so that no base is ambiguous. lineage has it and all its bases.
	isShared bool
	lineage  map[*randomClass]bool
	// pure has those of its methods that no class overrides yet.
	pure []string
	// mayBeAbstract keeps it from being a member or a parameter.
	mayBeAbstract bool
}

// Their only data is doubles, so whether one is passed by address shows in which register the next argument takes.
func randomClasses(random *rand.Rand) (all []*randomClass, source string) {
	var text strings.Builder
	for i := range *records {
		c := &randomClass{name: fmt.Sprint("C", i), isShared: random.IntN(4) == 0, lineage: map[*randomClass]bool{}}
		var bases []string
		var body, rest strings.Builder
		declare := func(result, declarator, ending string) {
			if fmt.Fprintf(&body, "%s %s%s; ", result, declarator, ending); ending == "" {
				fmt.Fprintf(&rest, "%s %s::%s {}\n", strings.TrimPrefix(result, "virtual"), c.name, declarator)
			}
		}
		for range min(i, pick(random, 0, 0, 1, 1, 2, 3)) {
			base := all[random.IntN(i)]
			if c.lineage[base] || slices.ContainsFunc(all, func(a *randomClass) bool { return base.lineage[a] && c.lineage[a] && !a.isShared }) {
				continue
			}
			maps.Copy(c.lineage, base.lineage)
			c.mayBeAbstract = c.mayBeAbstract || base.mayBeAbstract
			if bases = append(bases, base.name); base.isShared {
				bases[len(bases)-1] = "virtual " + base.name
			}
			fmt.Fprintf(&rest, "extern \"C\" %s *%s_to_%[1]s(%[2]s &c) { return &c; }\n", base.name, c.name)
			if len(base.pure) > 0 && random.IntN(3) > 0 {
				declare("void", base.pure[0]+"()", "")
				base.pure = base.pure[1:]
			}
		}
		c.lineage[c] = true
		declare("", c.name+"()", "")
		for _, kind := range random.Perm(16)[:random.IntN(6)] {
			name := fmt.Sprintf("m%d_%d", i, kind)
			switch kind {
			case 0:
				declare("", c.name+"(const "+c.name+" &)", pick(random, "", " = default", " = delete"))
			case 1:
				declare("", c.name+"("+c.name+" &&)", pick(random, "", " = default", " = delete"))
			case 2:
				declare(c.name+" &", "operator=("+c.name+" &&)", " = default")
			case 3:
				declare(pick(random, "", "virtual", "virtual"), "~"+c.name+"()", pick(random, "", " = default"))
			case 4, 5:
				declare("virtual void", name+"()", "")
				fmt.Fprintf(&rest, "extern const auto %s = &%s::%[1]s;\n", name, c.name)
			case 6:
				declare("virtual void", name+"()", " = 0")
				c.pure, c.mayBeAbstract = append(c.pure, name), true
			case 7, 8, 9:
				if i > 0 {
					if held := all[random.IntN(min(i, 20))]; !held.mayBeAbstract {
						fmt.Fprintf(&body, "%s %s; ", held.name, name)
					}
				}
			default:
				fmt.Fprintf(&body, "%sdouble %s; ", pick(random, "", "", "", "", "", "alignas(32) "), name)
			}
		}
		if !c.mayBeAbstract {
			fmt.Fprintf(&rest, "extern \"C\" long %s_pass(%[1]s, long next) { return next; }\n", c.name)
		}
		if c.text = "struct " + c.name; len(bases) > 0 {
			c.text += " : " + strings.Join(bases, ", ")
		}
		c.text += " { " + body.String() + "};\n"
		fmt.Fprintf(&text, `%s%s extern "C" void %s_end(%[3]s *c) { if (__has_virtual_destructor(%[3]s)) c->~%[3]s(); }
			extern const long %[3]s_align = alignof(%[3]s), %[3]s_abstract = __is_abstract(%[3]s), %[3]s_virtual = __has_virtual_destructor(%[3]s), %[3]s_inert = __has_trivial_destructor(%[3]s);
			`, c.text, &rest, c.name)
		all = append(all, c)
	}
	return all, text.String()
}

func TestRandomClassesAgainstTheCompiler(t *testing.T) {
	all, source := randomClasses(rand.New(rand.NewPCG(*seed, 0)))
	forEach(t, []string{"g++ -g -fcf-protection=none -Wno-psabi", "clang++-22 -g -fstandalone-debug"}, func(t *testing.T, command string) {
		library := build(t, command+" -O1 -fno-exceptions", testenv.TempFile(t, "classes.cpp", source))
		l, v := open(t, library), readVerdicts(t, library)
		knownSlots := 0
		for _, c := range all {
			got := l.Type(c.name)
			assert.Equal(t, v.number(c.name+"_align"), got.Align, c.text)
			assert.Equal(t, v.number(c.name+"_abstract") == 1, got.IsAbstract, c.text)
			if !c.mayBeAbstract {
				assert.Regexp(t, `C1Ev$`, got.Constructors()[0].Symbol, c.text)
			}
			if pass := l.Functions(c.name + "_pass"); pass != nil && !strings.Contains(pass[0].Obstacle, "holds a class that cannot be copied") {
				assert.Equal(t, v.returnsFirstRegister(t, c.name+"_pass"), got.IsTrivial, c.text)
			}
			for _, base := range got.Bases {
				assert.Equal(t, v.displacement(t, c.name+"_to_"+base.Type.Name), base.Offset, c.text)
			}
			for _, f := range got.Methods() {
				if v[f.Name] != nil {
					assert.Equal(t, v.number(f.Name), 1+8*f.Slot, c.text)
				}
			}
			end := got.Destructor()
			// clang does not say that a destructor is defaulted, so then there may seem to be one.
			if isInert := v.number(c.name+"_inert") == 1; !isInert || strings.HasPrefix(command, "g++") {
				assert.Equal(t, isInert, end == nil, c.text)
			}
			assert.Equal(t, v.number(c.name+"_virtual") == 1, end != nil && end.IsVirtual, c.text)
			if end != nil && end.IsVirtual && end.Slot >= 0 {
				assert.Equal(t, v.displacement(t, c.name+"_end"), 8*end.Slot, c.text)
				knownSlots++
			}
		}
		assert.Positive(t, knownSlots)
	})
}

func TestATypeThatIsMadeByHand(t *testing.T) {
	number := &foreign.Type{Kind: foreign.Signed, Size: 4, Align: 4}
	pair := &foreign.Type{Kind: foreign.Record, Name: "pair", Size: 8, Align: 4, IsTrivial: true, Fields: []foreign.Field{{Name: "a", Type: number}, {Name: "b", Type: number, Offset: 4}}}
	function := &foreign.Type{Kind: foreign.Func, Elem: &foreign.Type{}, Params: []foreign.Param{{Type: pair}, {Type: &foreign.Type{Kind: foreign.Pointer}}}}
	assert.Contains(t, function.IR().String(), `(!ffi.record<"pair" size 8 align 4 {"a": si32 at 0, "b": si32 at 4}>, !llvm.ptr)`)
	assert.Nil(t, pair.Destructor())
}
