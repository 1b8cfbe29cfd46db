package bufferize_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	seeds     = flag.Int("seeds", 60, "how many random programs of each kind to try")
	firstSeed = flag.Int("first-seed", 0, "the seed of the first")
)

// A template is some ops. In it, $T stands for an existing value of type !T, and with a digit after it for the same one
// each time; =T defines one; %name is private to it; and #n is a number below n.
var tensorTemplates = []string{
	"=W = arith.constant dense<[#9, #9, 3, 4, 5, 6, 7, 8]> : !W",
	"=W = arith.constant dense<#9> : !W",
	"%k = arith.constant dense<#9> : tensor<100xi32>\n=W = tensor.extract_slice %k[#9] [8] [1] : tensor<100xi32> to !W",
	"=E = tensor.empty() : !W",
	"=W = linalg.fill ins($N : i32) outs($E : !W) -> !W",
	"=W = linalg.fill ins($N : i32) outs($W : !W) -> !W",
	"=H = linalg.fill ins($N : i32) outs($H : !H) -> !H",
	"=W = linalg.add ins($W, $W : !W, !W) outs($E : !W) -> !W",
	"=W = linalg.add ins($W, $W : !W, !W) outs($W : !W) -> !W",
	"=H = linalg.sub ins($H, $H : !H, !H) outs($H : !H) -> !H",
	"=D = linalg.add ins($D, $D : !D, !D) outs($D : !D) -> !D",
	"=W = linalg.generic {indexing_maps = [affine_map<(i) -> (7 - i)>, affine_map<(i) -> (i)>], iterator_types = [\"parallel\"]} " +
		"ins($W : !W) outs($W : !W) { ^bb0(%x: i32, %y: i32): %z = tensor.extract $H[%c#4] : !H\n %s = arith.subi %x, %z : i32\n %t = arith.addi %s, %y : i32\n linalg.yield %t : i32 } -> !W",
	"=W = tensor.insert $N into $W[%c#8] : !W",
	"=W = tensor.insert $N into $W[$I] : !W",
	"=H = tensor.insert $N into $H[%c#4] : !H",
	"=D = tensor.insert $N into $D[%c#8] : !D",
	"=M = tensor.insert $N into $M[%c#2, %c#4] : !M",
	"=N = tensor.extract $W[$I] : !W",
	"=N = arith.constant #99 : i32",
	"=H = tensor.extract_slice $W[#5] [4] [1] : !W to !H",
	"=H = tensor.extract_slice $W[$I] [4] [1] : !W to !H",
	"=H = tensor.extract_slice $W[#2] [4] [#3] : !W to !H",
	"=H = tensor.extract_slice $D[#2] [4] [2] : !D to !H",
	"=H = tensor.extract_slice $M[#2, 0] [1, 4] [1, 1] : !M to !H",
	"=W = tensor.insert_slice $H into $W[#5] [4] [1] : !H into !W",
	"=W = tensor.insert_slice $H into $W[$I] [4] [1] : !H into !W",
	"=W = tensor.insert_slice $W into $E[0] [8] [1] : !W into !W",
	"=M = tensor.insert_slice $H into $M[#2, 0] [1, 4] [1, 1] : !H into !M",
	"=H = tensor.extract_slice $W1[$I1] [4] [1] : !W to !H\n@H\n=W = tensor.insert_slice ^H into $W1[$I1] [4] [1] : !H into !W",
	"=H = tensor.extract_slice $W1[$I] [4] [1] : !W to !H\n=W = tensor.insert_slice $H into $W1[$I] [4] [1] : !H into !W\n@H",
	"=H = tensor.extract_slice $W1[4] [4] [1] : !W to !H\n@H\n=W = tensor.insert_slice ^H into $W1[4] [4] [1] : !H into !W",
	"%s = tensor.extract_slice $E1[0] [4] [1] : !W to !H\n=H = linalg.fill ins($N : i32) outs(%s : !H) -> !H\n" +
		"%t = tensor.insert_slice ^H into $E1[0] [4] [1] : !H into !W\n=W = tensor.insert_slice $H into %t[4] [4] [1] : !H into !W",
	"%e = tensor.empty() : !H\n%f = linalg.add ins($H, $H : !H, !H) outs(%e : !H) -> !H\n=W = tensor.insert_slice %f into $W[$I] [4] [1] : !H into !W",
	"=M = tensor.expand_shape $W [[0, 1]] output_shape [2, 4] : !W into !M",
	"=W = tensor.collapse_shape $M [[0, 1]] : !M into !W",
	"%s = tensor.extract_slice $M[0, #3] [2, 2] [1, 1] : !M to tensor<2x2xi32>\n=H = tensor.collapse_shape %s [[0, 1]] : tensor<2x2xi32> into !H",
	"%s = tensor.from_elements %c2, %c4 : tensor<2xindex>\n=M = tensor.reshape $U(%s) : (!U, tensor<2xindex>) -> !M",
	"=D = tensor.cast $W : !W to !D",
	"=W = tensor.cast $D : !D to !W",
	"=U = tensor.cast $W : !W to !U",
	"=W = tensor.cast $U : !U to !W",
	"%f = tensor.bitcast $U : !U to tensor<*xf32>\n=U = tensor.bitcast %f : tensor<*xf32> to !U",
	"=W = tensor.concat dim(0) $H, $H : (!H, !H) -> !W",
	"=W = tensor.pad $H low[1] high[3] { ^bb0(%i: index): tensor.yield $N : i32 } : !H to !W",
	"=H = tensor.pad $W low[-5] high[1] { ^bb0(%i: index): %x = tensor.extract $H[%i] : !H\n tensor.yield %x : i32 } : !W to !H",
	"=D = tensor.generate %c8 { ^bb0(%i: index): %x = tensor.extract $W[%i] : !W\n tensor.yield %x : i32 } : !D",
	"=H = tensor.splat $N : !H",
	"=W = bufferization.alloc_tensor() copy($W) : !W",
	"%m = bufferization.to_buffer $W : !W to memref<8xi32>\nmemref.store $N, %m[%c#8] : memref<8xi32>\n@W\n=W = bufferization.to_tensor %m : memref<8xi32> to !W",
	"%m = bufferization.to_buffer $W : !W to memref<8xi32>\nmemref.store $N, %m[%c#8] : memref<8xi32>\n=W = bufferization.to_tensor %m restrict writable : memref<8xi32> to !W",
	"%m = bufferization.to_buffer $W read_only : !W to memref<8xi32>\n=W = bufferization.to_tensor %m restrict : memref<8xi32> to !W",
	"%m = bufferization.to_buffer $W read_only : !W to memref<8xi32>\n@W\n=N = memref.load %m[%c#8] : memref<8xi32>",
	"%v = vector.transfer_read $W[$I], $N : !W, vector<4xi32>\n=W = vector.transfer_write %v, $W[$I] : vector<4xi32>, !W",
	"%v = vector.transfer_read $W[$I], $N : !W, vector<4xi32>\n%m = vector.create_mask $I : vector<4xi1>\n" +
		"=H = vector.mask %m { vector.transfer_write %v, $H[%c0] : vector<4xi32>, !H } : vector<4xi1> -> !H",
	"=W = scf.forall (%i) = (0) to (8) step (4) shared_outs(%o = $W) -> !W {\n%s = tensor.extract_slice %o[%i] [4] [1] : !W to !H\n" +
		"%u = linalg.add ins(%s, $H : !H, !H) outs(%s : !H) -> !H\nscf.forall.in_parallel { tensor.parallel_insert_slice %u into %o[%i] [4] [1] : !H into !W } }",
	"=W = scf.for %i = %c0 to %c#4 step %c1 iter_args(%a = $W) -> !W {\n%n = tensor.generate { ^bb0(%j: index): %k = arith.xori %j, %i : index\n" +
		"%x = tensor.extract %a[%k] : !W\n tensor.yield %x : i32 } : !W\n scf.yield %n : !W }",
	"=W = bufferization.materialize_in_destination $W in $E : (!W, !W) -> !W",
	"bufferization.dealloc_tensor $E : !W",
	"=W = memref.alloca_scope -> !W { %a = tensor.insert $N into $W[$I] : !W\n memref.alloca_scope.return %a : !W }",
	"%a, %b = linalg.generic {indexing_maps = [#id, #id, #id], iterator_types = [\"parallel\"]} ins($W : !W) outs($W, $W : !W, !W) {\n" +
		"^bb0(%x: i32, %y: i32, %z: i32): linalg.yield %z, %x : i32, i32 } -> (!W, !W)\n=W = linalg.sub ins(%a, %b : !W, !W) outs(%b : !W) -> !W",
	"func.call @whole($W) : (!W) -> ()",
	"func.call @whole($W) : (!W) -> ()",
	"func.call @half($H) : (!H) -> ()",
}

const tensorPrelude = `
#id = affine_map<(i) -> (i)>
!W = tensor<8xi32>
!H = tensor<4xi32>
!M = tensor<2x4xi32>
!D = tensor<?xi32>
!U = tensor<*xi32>
func.func private @whole(%t: !W) {
  affine.for %i = 0 to 8 {
    %x = tensor.extract %t[%i] : !W
    func.call @show(%x) : (i32) -> ()
  }
  return
}
func.func private @half(%t: !H) {
  affine.for %i = 0 to 4 {
    %x = tensor.extract %t[%i] : !H
    func.call @show(%x) : (i32) -> ()
  }
  return
}
`

// Nothing is written after it is made, as a function that returns its argument comes to return a copy.
var memrefTemplates = []string{
	"=W = memref.alloc() : !W\nlinalg.fill ins($N : i32) outs(^W : !W)",
	"=N = arith.constant #99 : i32",
	"=H = memref.subview $W[$I] [4] [1] : !W to !H",
	"%s = memref.alloc() : memref<4xi32>\nlinalg.fill ins($N : i32) outs(%s : memref<4xi32>)\n=H = memref.cast %s : memref<4xi32> to !H",
	"=W = memref.get_global @table : !W",
	"%x = memref.load $W[$I] : !W\nfunc.call @show(%x) : (i32) -> ()",
	"%x = memref.load $H[%c#4] : !H\nfunc.call @show(%x) : (i32) -> ()",
}

const memrefPrelude = `
!W = memref<8xi32>
!H = memref<4xi32, strided<[1], offset: ?>>
memref.global constant @table : !W = dense<77>
`

// generator writes a random program.
type generator struct {
	*rand.Rand
	text      strings.Builder
	templates []string
	carried   string // The types that control flow passes on, each as often as it is likely.
	scope     map[byte][]string
	names     int
	callable  []signature
}

type signature struct{ name, inputs, results string }

func (g *generator) printf(format string, args ...any) { fmt.Fprintf(&g.text, format+"\n", args...) }

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

// pick prefers recent values, so that many are dead and may be overwritten.
func (g *generator) pick(t byte) string {
	values := g.scope[t]
	return values[len(values)-1-g.IntN(min(len(values), 1<<g.IntN(4)))]
}

func (g *generator) each(types string, item func(t byte) string) string {
	var items []string
	for _, t := range []byte(types) {
		items = append(items, item(t))
	}
	return strings.Join(items, ", ")
}

func (g *generator) types(types string) string {
	return g.each(types, func(t byte) string { return "!" + string(t) })
}

func (g *generator) values(types string) string {
	return g.each(types, g.pick) + " : " + g.types(types)
}

func (g *generator) someTypes() (types string) {
	for range 1 + g.IntN(3) {
		types += string(g.carried[g.IntN(len(g.carried))])
	}
	return types
}

// define returns new names, which come into scope when the second result is called.
func (g *generator) define(types string) (names []string, enter func()) {
	for range types {
		names = append(names, g.name("%v"))
	}
	return names, func() {
		for i, t := range []byte(types) {
			g.scope[t] = append(slices.Clip(g.scope[t]), names[i])
		}
	}
}

func (g *generator) parameters(types string) string {
	names, enter := g.define(types)
	enter()
	return g.each(types, func(t byte) (text string) {
		text, names = names[0]+": !"+string(t), names[1:]
		return text
	})
}

var placeholder = regexp.MustCompile(`[$^][A-Z]\d?|^=[A-Z]|%[a-bd-z]\b|#\d+`)

func (g *generator) expand(template string, depth int) {
	chosen := map[string]string{}
	for line := range strings.SplitSeq(template, "\n") {
		if line[0] == '@' {
			g.statement(depth, line[1:])
			continue
		}
		enter := func() {}
		g.printf("%s", placeholder.ReplaceAllStringFunc(line, func(word string) string {
			switch {
			case chosen[word] != "":
			case word[0] == '=':
				var names []string
				names, enter = g.define(word[1:])
				return names[0]
			case word[0] == '#':
				var bound int
				_, _ = fmt.Sscan(word[1:], &bound)
				return fmt.Sprint(g.IntN(bound))
			case word[0] == '^':
				return g.scope[word[1]][len(g.scope[word[1]])-1]
			case word[0] == '%':
				chosen[word] = g.name(word)
			case len(word) == 2:
				return g.pick(word[1])
			default:
				chosen[word] = g.pick(word[1])
			}
			return chosen[word]
		}))
		enter()
	}
}

// nested writes some statements in a scope of their own, between whatever the two functions write.
func (g *generator) nested(depth int, begin, end func()) {
	outer := maps.Clone(g.scope)
	begin()
	for range g.IntN(4) {
		g.statement(depth, g.someTypes())
	}
	end()
	g.scope = outer
}

func (g *generator) coin() string {
	name := g.name("%coin")
	g.printf("%s = func.call @coin() : () -> i1", name)
	return name
}

// statement writes an op or a few. If that is control flow or a call, it gives values of the types.
func (g *generator) statement(depth int, types string) {
	if depth == 0 || g.IntN(3) > 0 {
		g.expand(g.templates[g.IntN(len(g.templates))], max(depth-1, 0))
		return
	}
	names, enter := g.define(types)
	results, list := strings.Join(names, ", "), g.types(types)
	arm := func(opening string) {
		g.nested(depth-1, func() { g.printf("%s {", opening) }, func() { g.printf("scf.yield %s }", g.values(types)) })
	}
	starts := func() (string, func()) {
		args, enter := g.define(types)
		return g.each(types, func(t byte) (text string) {
			text, args = args[0]+" = "+g.pick(t), args[1:]
			return text
		}), enter
	}
	switch g.IntN(10) {
	case 0, 1:
		arm(fmt.Sprintf("%s = scf.if %s -> (%s)", results, g.coin(), list))
		arm("else")
	case 2:
		arm(fmt.Sprintf("%s = scf.index_switch %s -> %s case 1", results, g.pick('I'), list))
		arm("default")
	case 3, 4, 5:
		inits, enterArgs := starts()
		counter, enterCounter := g.define("I")
		header, yield := fmt.Sprintf("scf.for %s = %%c0 to %%c%d step %%c1", counter[0], g.IntN(4)), "scf.yield"
		if g.IntN(4) == 0 {
			header, yield = fmt.Sprintf("affine.for %s = 0 to %d", counter[0], g.IntN(4)), "affine.yield"
		}
		g.nested(depth-1, func() {
			g.printf("%s = %s iter_args(%s) -> (%s) {", results, header, inits, list)
			enterArgs()
			enterCounter()
		}, func() { g.printf("%s %s }", yield, g.values(types)) })
	case 6:
		inits, enterArgs := starts()
		g.nested(depth-1, func() {
			g.printf("%s = scf.while (%s) : (%s) -> (%s) {", results, inits, list, list)
			enterArgs()
		}, func() { g.printf("scf.condition(%s) %s }", g.coin(), g.values(types)) })
		g.nested(depth-1, func() { g.printf("do { ^bb0(%s):", g.parameters(types)) }, func() { g.printf("scf.yield %s }", g.values(types)) })
	case 7:
		g.nested(0, func() {
			g.printf("%s = scf.execute_region -> (%s) {", results, list)
			g.blocks(depth - 1)
		}, func() { g.printf("scf.yield %s }", g.values(types)) })
	case 8:
		for i, t := range []byte(types) {
			g.printf("%s = arith.select %s, %s, %s : !%c", names[i], g.coin(), g.pick(t), g.pick(t), t)
		}
	default:
		g.call(g.callable[g.IntN(len(g.callable))])
		return
	}
	enter()
}

// call makes the call only now and then, so that a recursion ends.
func (g *generator) call(callee signature) {
	names, enter := g.define(callee.results)
	inner, _ := g.define(callee.results)
	list := g.types(callee.results)
	call := fmt.Sprintf("func.call @%s(%s) : (%s) -> (%s)", callee.name, g.each(callee.inputs, g.pick), g.types(callee.inputs), list)
	if callee == g.callable[len(g.callable)-1] {
		allowed := g.name("%allowed")
		g.printf("%s = func.call @ration() : () -> i1", allowed)
		call = fmt.Sprintf("scf.if %s -> (%s) { %s = %s\nscf.yield %[3]s : %[2]s } else { scf.yield %[5]s }",
			allowed, list, strings.Join(inner, ", "), call, g.values(callee.results))
	}
	g.printf("%s = %s", strings.Join(names, ", "), call)
	enter()
}

// blocks writes diamonds and loops of branches, and leaves the last block open.
func (g *generator) blocks(depth int) {
	for range g.IntN(3) {
		types, left, right, join := g.someTypes(), g.name("^b"), g.name("^b"), g.name("^b")
		g.statement(depth, types)
		jump := func(target string) string { return fmt.Sprintf("%s(%s)", target, g.values(types)) }
		open := func(block string) func() { return func() { g.printf("%s(%s):", block, g.parameters(types)) } }
		afterRight := join
		if g.IntN(2) == 0 {
			g.printf("cf.cond_br %s, %s, %s", g.coin(), jump(left), jump(right))
			g.nested(depth, open(left), func() { g.printf("cf.br %s", jump(join)) })
		} else {
			g.printf("cf.br %s", jump(left))
			open(left)()
			g.statement(depth, types)
			g.printf("cf.cond_br %s, %s, %s", g.coin(), jump(right), jump(join))
			afterRight = left
		}
		g.nested(depth, open(right), func() { g.printf("cf.br %s", jump(afterRight)) })
		open(join)()
	}
}

func (g *generator) function(s signature, start []string) {
	g.scope = map[byte][]string{'I': {"%c0", "%c3", "%c4"}}
	parameters := g.parameters(s.inputs)
	given := g.scope
	g.printf("func.func %s @%s(%s) -> (%s) {", []string{"private", "private", ""}[g.IntN(3)], s.name, parameters, g.types(s.results))
	for n := range 9 {
		g.printf("%%c%d = arith.constant %[1]d : index", n)
	}
	g.scope = map[byte][]string{'I': given['I']}
	for _, template := range start {
		g.expand(template, 0)
	}
	for _, t := range slices.Sorted(maps.Keys(given)) {
		g.scope[t] = append(g.scope[t], given[t]...)
	}
	for range g.IntN(8) {
		g.statement(2, g.someTypes())
	}
	if g.IntN(3) == 0 {
		g.blocks(1)
	}
	if s.results != "" {
		g.printf("return %s }", g.values(s.results))
		return
	}
	for _, callee := range g.callable {
		g.call(callee)
		g.statement(2, g.someTypes())
		for _, template := range g.templates[len(g.templates)-2:] {
			g.expand(template, 0)
		}
	}
	g.printf("return }")
}

const hostFunctions = `
func.func private @show(i32)
func.func private @coin() -> i1
memref.global @rationed : memref<i32> = dense<5>
func.func private @ration() -> i1 {
  %counter = memref.get_global @rationed : memref<i32>
  %left = memref.load %counter[] : memref<i32>
  %one = arith.constant 1 : i32
  %less = arith.subi %left, %one : i32
  memref.store %less, %counter[] : memref<i32>
  %some = arith.cmpi sgt, %left, %one : i32
  return %some : i1
}`

// randomProgram begins each function with the templates of start, which must make a value of each type.
func randomProgram(seed int, prelude, carried string, start, templates []string) string {
	g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 1)), templates: templates, carried: carried}
	g.printf("%s%s", prelude, hostFunctions)
	for i := range 2 {
		s := signature{fmt.Sprint("f", i), g.someTypes(), g.someTypes()}
		if g.IntN(2) == 0 {
			s.results = s.inputs
		}
		g.callable = append(g.callable, s)
		g.function(s, start)
	}
	g.function(signature{name: "main"}, start)
	return g.text.String()
}

func TestRandomTensorProgramsKeepTheirMeaning(t *testing.T) {
	start := []string{
		"=N = arith.constant #99 : i32", "=E = tensor.empty() : !W", "=W = arith.constant dense<[#9, 12, 13, 14, 15, 16, 17, 18]> : !W",
		"=H = tensor.splat $N : !H", "=M = tensor.splat $N : !M", "=D = tensor.splat $N[%c8] : !D", "=U = tensor.cast $W : !W to !U",
		"=W = tensor.insert $N into $W[%c#8] : !W",
	}
	pipelines := everyPipeline(t)
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			check(t, randomProgram(seed, tensorPrelude, "WWWWWHHHMDU", start, tensorTemplates), pipelines...)
		})
	}
}

func TestRandomMemRefProgramsFreeEachBufferOnce(t *testing.T) {
	start := []string{memrefTemplates[1], memrefTemplates[0], memrefTemplates[2]}
	free := named(t, "buffer-deallocation-pipeline")
	hoistFirst := named(t, "buffer-hoisting", "buffer-loop-hoisting", "buffer-deallocation-pipeline")
	promoteFirst := named(t, "promote-buffers-to-stack", "buffer-deallocation-pipeline")
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			check(t, randomProgram(seed, memrefPrelude, "WWH", start, memrefTemplates), free, hoistFirst, promoteFirst)
		})
	}
}
