package fuzz_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"

	fn "github.com/ksc/ksc/dialects/func"
	"github.com/ksc/ksc/internal/testenv"
	"github.com/ksc/ksc/ir"
)

// maxSeedSize keeps a run of the target near a millisecond.
const maxSeedSize = 3000

// texts returns the contents of some files. An archive gives its members that have one of some extensions.
func texts(t testing.TB, dir string, patterns []string, extensions ...string) (found []string) {
	for _, pattern := range patterns {
		paths, err := filepath.Glob(filepath.Join(dir, pattern))
		require.NoError(t, err)
		require.NotEmpty(t, paths, pattern)
		for _, path := range paths {
			data, err := os.ReadFile(path)
			require.NoError(t, err)
			if filepath.Ext(path) != ".txtar" {
				found = append(found, string(data))
				continue
			}
			for _, member := range txtar.Parse(data).Files {
				if slices.Contains(extensions, filepath.Ext(member.Name)) {
					found = append(found, string(member.Data))
				}
			}
		}
	}
	return found
}

func kaleidoscopeSeeds(t testing.TB) []string {
	return texts(t, testenv.Root(t), words("examples/*.ks dwarf/testdata/*.ks cmd/ksc/cli/testdata/*.txtar"), ".ks")
}

// typedSeeds returns the project's typed programs, a paragraph at a time, each with the declarations that come before it.
func typedSeeds(t testing.TB) (seeds []string) {
	declaration, comment := regexp.MustCompile(`(?m)^(def|struct|global) .*\n(\s.*\n|}.*\n)*`), regexp.MustCompile(`(?m)(^|  )#.*`)
	for _, text := range texts(t, testenv.Root(t), words("jit/testdata/typed/*.ks")) {
		var declared []string
		for paragraph := range strings.SplitSeq(comment.ReplaceAllString(text, ""), "\n\n") {
			seeds = append(seeds, withNeeded(declared, paragraph+"\n"))
			declared = append(declared, declaration.FindAllString(paragraph+"\n", -1)...)
		}
	}
	return slices.DeleteFunc(seeds, func(seed string) bool { return len(seed) > maxSeedSize })
}

func withNeeded(declarations []string, text string) string {
	name := regexp.MustCompile(`^\w+ (?:\(.*?\) )?(\w+)`)
	for _, declaration := range slices.Backward(declarations) {
		if match := name.FindStringSubmatch(declaration); match != nil && strings.Contains(text, match[1]) {
			text = declaration + text
		}
	}
	return text
}

// mlirSeeds returns pieces of the project's own samples, which have every op.
func mlirSeeds(t testing.TB) []string {
	patterns := words("*/testdata/*.mlir */*/testdata/*.mlir */testdata/*.txtar */*/testdata/*.txtar")
	return pieces(t, texts(t, testenv.Root(t), patterns, ".mlir", ""))
}

// pieces cuts valid modules into small ones, each in custom and in generic form.
func pieces(t testing.TB, texts []string) (seeds []string) {
	seen := map[string]bool{}
	for _, text := range texts {
		whole, err := read(ir.NewSource("seed.mlir", text))
		if err != nil {
			continue
		}
		for i := range min(countOps(whole), maxPieces) {
			module, _ := ir.Parse(ir.NewSource("seed.mlir", text), registry)
			keepOnly(module, i)
			if ir.Verify(module.Op) != nil {
				continue
			}
			for _, generic := range []bool{false, true} {
				seed, err := show(module, ir.PrintOptions{Generic: generic})
				require.NoError(t, err)
				if len(seed) <= maxSeedSize && !seen[seed] {
					seen[seed], seeds = true, append(seeds, seed)
				}
			}
		}
	}
	return seeds
}

// maxPieces bounds the pieces of one text, which is read again for each.
const maxPieces = 400

// units returns the ops of a module, then those directly in its large functions.
func units(module ir.ModuleOp) (ops []*ir.Op) {
	const largeBody = 12
	for op := range module.Body().Ops() {
		ops = append(ops, op)
		if _, ok := op.Typed().(ir.Function); ok && op.Regions()[0].HasOneBlock() {
			if body := slices.Collect(op.Regions()[0].Entry().Ops()); len(body) > largeBody {
				ops = append(ops, slices.DeleteFunc(body, func(op *ir.Op) bool { return op.Has(ir.ConstantLike) })...)
			}
		}
	}
	return ops
}

func countOps(module ir.ModuleOp) int { return len(units(module)) }

// keepOnly erases all that one of the units does not need. An op in a function gets a
// use that no pass can remove.
func keepOnly(module ir.ModuleOp, index int) {
	kept, symbols := map[*ir.Op]bool{}, ir.Symbols(module.Op)
	var keep func(op *ir.Op)
	keep = func(op *ir.Op) {
		if op == nil || kept[op] {
			return
		}
		kept[op] = true
		op.SymbolUses(func(path []string) { keep(symbols[path[0]]) })
		for _, use := range op.Operands() {
			keep(use.Value().Op())
		}
		for _, r := range op.Regions() {
			r.Walk(keep)
		}
	}
	unit := units(module)[index]
	if function := unit.Parent(); function != module.Op {
		kept[function] = true
		keep(unit)
		keep(unit.Block().Last())
		sink(module, unit, keep)
		eraseOthers(unit.Block(), kept)
	}
	keep(unit)
	eraseOthers(module.Body(), kept)
}

func eraseOthers(block *ir.Block, kept map[*ir.Op]bool) {
	for _, op := range slices.Backward(slices.Collect(block.Ops())) {
		if !kept[op] {
			op.Erase()
		}
	}
}

// sink passes the results of an op to a function that is only declared.
func sink(module ir.ModuleOp, op *ir.Op, keep func(*ir.Op)) {
	if len(op.Results()) == 0 {
		return
	}
	declaration := fn.Func(ir.NewBuilder(module.Body()), "sink", ir.FunctionOf(ir.TypesOf(op.Results()), nil))
	declaration.SetAttr("sym_visibility", ir.StringAttr("private"))
	var b ir.Builder
	b.Before(op.Block().Last())
	call := b.Create(fn.CallDef, nil, op.Results()...)
	call.SetAttr("callee", ir.SymbolAttr("sink"))
	keep(declaration.Op)
	keep(call)
}
