package abigen_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/dialects/ffi"
	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/internal/abigen"
	"github.com/ksc/ksc/internal/darwintest"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/llvmdialect/abi"
	"github.com/ksc/ksc/objfile"
)

var (
	signatures = flag.Int("signatures", 24, "how many signatures to try on each target")
	firstSeed  = flag.Uint64("seed", 0, "the first seed")
	keep       = flag.String("keep", "", "a folder in which to leave the files of the last batch")
)

// Seeds go by the hundred, which are C and C++ in turn. Neighbouring targets start with different ones.
const batchSize = 100

// particulars matches what tells apart two messages of one kind.
var particulars = regexp.MustCompile(`'[^']*'|R?\d+|its result|argument`)

type target struct {
	name, triple string
	platform     abi.Platform
	mac          *darwintest.Machine
}

var targets = []target{
	{"amd64", "x86_64-linux-gnu", abi.SystemV, nil},
	{"arm64", "aarch64-linux-gnu", abi.AAPCS64, nil},
	{"apple-amd64", "x86_64-apple-macos11", abi.SystemV, &darwintest.AMD64},
	{"apple-arm64", "arm64-apple-macos11", abi.AppleARM64, &darwintest.ARM64},
}

// A trial is the work on one target.
type trial struct {
	*testing.T
	target
	folder string
	loader darwintest.Loader
	tally  map[string]int
}

func TestRandomSignaturesAgreeWithC(t *testing.T) {
	for i, target := range targets {
		t.Run(target.name, func(t *testing.T) {
			t.Parallel()
			r := trial{T: t, target: target, folder: t.TempDir(), tally: map[string]int{}}
			if *keep != "" {
				r.folder = filepath.Join(*keep, target.name)
				require.NoError(t, os.MkdirAll(r.folder, 0o755))
			}
			if target.mac != nil {
				r.loader = target.mac.Loader(t)
			}
			for seed, end := *firstSeed, *firstSeed+uint64(*signatures); seed < end; {
				count := min(end-seed, batchSize-seed%batchSize)
				options := abigen.Options{Platform: target.platform, IsCPlusPlus: (seed/batchSize+uint64(i))%2 == 1}
				r.try(abigen.Generate(options, seed, int(count)))
				seed += count
			}
			for _, what := range slices.Sorted(maps.Keys(r.tally)) {
				t.Logf("%5d %s", r.tally[what], what)
			}
		})
	}
}

func (r *trial) save(name string, contents []byte) string {
	path := filepath.Join(r.folder, name)
	require.NoError(r, os.WriteFile(path, contents, 0o644))
	return path
}

func (r *trial) try(batch abigen.Batch) {
	source := r.save("theirs.c", []byte(batch.C))
	cases := r.accepted(batch.Cases, "")
	quick, good := r.build("O0", cases, true), r.build("O2", cases, false)
	for _, name := range []string{"clang", "gcc"} {
		cc := []string{"clang-22", "--target=" + r.triple}
		if name == "gcc" {
			if cc = []string{r.triple + "-gcc"}; r.mac != nil {
				continue
			}
		}
		theirs, language := filepath.Join(r.folder, name+".o"), "-xc"
		if batch.IsCPlusPlus {
			language = "-xc++"
		}
		r.cc(cc, language, "-O1", "-g", "-fPIC", "-fno-exceptions", "-fno-strict-aliasing", "-fno-stack-protector", "-w", "-Wno-psabi",
			"-Wno-packed-bitfield-compat", "-Wno-non-pod-varargs", "-c", "-o", theirs, source)
		r.compare("with "+name+" at -O0", cases, cc, theirs, quick)
		r.compare("with "+name+" at -O2", cases, cc, theirs, good)
		if r.mac == nil {
			library := filepath.Join(r.folder, name+".so")
			r.cc(cc, "-shared", "-o", library, theirs)
			described := r.accepted(r.describedBy(library, cases), " from "+name+"'s DWARF")
			r.compare("with "+name+" from its DWARF", described, cc, theirs, r.build(name+"-dwarf", described, false))
		}
	}
}

func (r *trial) cc(cc []string, args ...string) {
	testenv.Run(r, "", cc[0], slices.Concat(cc[1:], args)...)
}

// accepted counts the other cases by why they are refused.
func (r *trial) accepted(cases []abigen.Case, from string) []abigen.Case {
	kept := slices.DeleteFunc(slices.Clone(cases), func(c abigen.Case) bool {
		_, err := r.platform.Classify(c.Signature, c.Variadic...)
		if err != nil {
			r.tally[fmt.Sprintf("are refused%s, as a value %v", from, errors.Unwrap(err))]++
		}
		return err != nil
	})
	require.Greater(r, len(kept), len(cases)/2-5, "too many are refused")
	return kept
}

// describedBy gives cases the signatures that a library's debug information has for them.
func (r *trial) describedBy(path string, cases []abigen.Case) (described []abigen.Case) {
	library, err := foreign.Open(path)
	require.NoError(r, err)
	for _, c := range cases {
		function := library.Functions(fmt.Sprint("theirs_", c.Seed))[0]
		if function.Obstacle != "" {
			r.tally["are refused by the reader of DWARF: "+particulars.ReplaceAllString(function.Obstacle, "_")]++
			continue
		}
		c.Signature = function.Type.IR().(ffi.SignatureType)
		described = append(described, c)
	}
	return described
}

func (r *trial) build(name string, cases []abigen.Case, isUnoptimized bool) string {
	text, err := abigen.MLIR(r.platform, cases)
	require.NoError(r, err)
	options := ksc.Options{Unoptimized: isUnoptimized}
	options.Target, err = ksc.ParseTarget(r.triple)
	require.NoError(r, err)
	object, err := ksc.Build(objfile.Relocatable, options, ksc.Text(r.save(name+".mlir", []byte(text)), text))
	require.NoError(r, err)
	return r.save(name+".o", object)
}

// compare runs two objects, which print two lines for each case.
func (r *trial) compare(how string, cases []abigen.Case, cc []string, objects ...string) {
	var command *exec.Cmd
	if r.mac != nil {
		command = exec.Command(r.loader[0], r.loader.Args(r.mac.Link(r, "exe", objects...))...)
	} else {
		exe := filepath.Join(r.folder, "exe")
		r.cc(cc, append(objects, "-o", exe)...)
		command = testenv.Command(r, r.name, exe)
	}
	output, err := command.Output()
	lines := strings.Split(string(output), "\n")
	for i, c := range cases {
		isRight := true
		for j, role := range []string{"caller", "callee"} {
			if 2*i+j >= len(lines)-1 {
				r.Errorf("%s, as the %s, seed %d ends with %v:\n%s", how, role, c.Seed, err, c.Source)
				return
			}
			if line := lines[2*i+j]; line != fmt.Sprint(c.Seed, " ok") {
				r.Errorf("%s, as the %s, seed %s:\n%s", how, role, line, c.Source)
				isRight = false
			}
		}
		if isRight {
			r.tally["agree "+how]++
		}
	}
}
