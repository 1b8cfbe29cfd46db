package fuzz_test

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ksc/ksc"
)

// Changing bytes seldom leaves a program valid. So each target also takes a script of
// edits, which replace tokens with others of their class, and move tokens and lines.

// class is a kind of token, and some of that kind that are likely to find faults.
type class struct {
	pattern string
	samples []string
}

// editor edits the text of one language.
type editor struct {
	classes []class
	tokens  *regexp.Regexp // With a group for each class.
}

func newEditor(classes ...class) *editor {
	var patterns []string
	for _, c := range classes {
		patterns = append(patterns, "("+c.pattern+")")
	}
	return &editor{classes, regexp.MustCompile(strings.Join(patterns, "|"))}
}

func words(text string) []string { return strings.Fields(text) }

func list(text string) []string { return strings.Split(text, "; ") }

func opNames() (names []string) {
	for _, dialect := range ksc.Dialects() {
		for def := range dialect.All() {
			names = append(names, dialect.Name+"."+def.Name)
		}
	}
	return names
}

const opNameClass = 0

var mlirEditor = newEditor(
	class{`\b(?:affine|arith|cf|ffi|func|index|kaleidoscope|llvm|math|memref|scf|ub|vector)\.[a-z_][\w.]*`, opNames()},
	class{`%[\w$.#-]+`, words("%0 %arg0 %0#1")},
	class{`\^\w+`, words("^bb0 ^bb1")},
	class{`@[\w$.]+`, words(`@main @malloc @free @printI64 @memcpy @sin @puts @a::@b @"" @"ksc.main" @"a\00"`)},
	class{`(?:memref|tensor|vector|!(?:llvm|ffi)\.\w+)<(?:[^<>]|<[^<>]*>)*>|!llvm\.ptr`, list(
		"memref<f32>; memref<0xi8>; memref<?xf64>; memref<?x?xi1>; memref<*xf32>; memref<4x4xf32, 1>; memref<2xmemref<?xf32>>; " +
			"memref<4xf32, strided<[?], offset: ?>>; memref<4xf32, strided<[-1], offset: 3>>; memref<4xvector<2xf32>>; memref<2xcomplex<f32>>; " +
			"memref<4xf32, affine_map<(d0) -> (d0 floordiv 2)>>; memref<4611686018427387904x4xf32>; memref<4xf32, \"far\">; " +
			"tensor<2xi32>; tensor<*xf32>; tensor<?xindex>; vector<2xi32>; vector<f32>; vector<[4]xf32>; vector<2x2xi1>; " +
			"!llvm.ptr; !llvm.ptr<1>; !llvm.void; !llvm.struct<()>; !llvm.struct<(i8, f64)>; !llvm.struct<packed (i8, ptr)>; " +
			"!llvm.struct<\"s\", opaque>; !llvm.array<0 x i8>; !llvm.array<3 x i24>; !llvm.array<1000000000000 x struct<()>>; !llvm.func<void ()>; " +
			"!ffi.record<size 0 align 1>; !ffi.record<size 3 align 1 {si32 at 0 shift 7 width 17}>; !ffi.record<size 64 align 64 nontrivial>; " +
			"!ffi.array<0 x f80>; !ffi.opaque<size 140737488355328 align 8>; !ffi.signature<(...)>")},
	class{`(?:\b|x)(?:[su]?i\d+|b?f\d+|index)\b|!llvm\.\w+`, list(
		"i1; i8; i16; i32; i64; index; f32; f64; f16; bf16; i0; i2; i7; i33; i65; i128; i200; i1024; i1025; si8; ui32; f80; f128; f8E5M2; tf32; " +
			"none; complex<f32>; tuple<>; vector<2xi32>; vector<4xf32>; tensor<2xf32>; memref<?xf32>; !llvm.ptr; !llvm.struct<(i1, f16)>; (() -> ()); !llvm.token")},
	class{`-?\d+\.\d*(?:e[-+]?\d+)?`, words("0.0 -0.0 1.0 0.5 -1.0 1.0e308 1.0e-320 3.0e9 0x7FC00000 0x7FF0000000000000")},
	class{`-?(?:0x[[:xdigit:]]{4,}|\d+)|\?`, words("0 1 2 3 4 7 8 -1 -2 31 32 63 64 65 127 -128 255 256 4096 65536 2147483647 -2147483648 " +
		"4294967295 4294967296 1000000000000 4611686018427387904 9223372036854775807 -9223372036854775807 -9223372036854775808 ?")},
	class{`"(?:[^".\n]*)"`, words(`"" "a" "\00" "private" "é\n"`)},
	class{`[A-Za-z_]\w*`, list("true; false; unit; private; internal; external; weak; common; constant; tailcc; musttail; volatile; " +
		"eq; ne; slt; uge; oeq; uno; floordiv; ceildiv; mod; d0; d1; s0; min; max; seq_cst; monotonic; xchg; fmax; nand; " +
		"[]; {}; array<i32>; array<i64: 1>; dense<1> : tensor<2xi32>; dense<> : tensor<0xi8>; affine_map<() -> ()>; loc(unknown)")},
	class{`->|[-+*,:=<>(){}\[\]]`, words("-> - + * , : = < > ( ) { } [ ]")},
)

var kaleidoscopeEditor = newEditor(
	class{`\b(?:def|extern|if|then|else|for|in|var|unary|binary)\b`, words("def extern if then else for in var unary binary")},
	class{`[A-Za-z]\w*`, list("x; main; sin; printd; putchard; pow; exit; write; (var x in x); (for i = 0, i < 2 in i); (if 1 then 2 else 3)")},
	class{`[\d.]+`, list("0; 1; 2; 100; 101; .5; 1e308; 1e999; 4294967296; (0-1); (0*1e308*1e308)")},
	class{`[-+*<=|&:!>]`, words("- + * < = | & : ! >")},
	class{`[(),;]`, words("( ) , ;")},
)

var typedEditor = newEditor(
	class{`\b(?:def|extern|if|then|else|for|in|var|binary|while|break|continue|return|throw|try|catch|struct|global)\b`,
		words("def extern if then else for in var unary binary while break continue return throw try catch struct global")},
	class{`\b(?:int|double|float|bool|string|void|[iu]\d+|[A-Z]\w*)\b`, list("int; double; float; bool; string; void; u8; i32; u64; T; [int]; [string, 2]; [[u8]]; *int; **string; " +
		"vec[float, 4]; vec[bool, 2]; vec[i8, 3]; map[string]int; map[double][bool]; func(); func(int): string; [func(): void]; [bool, 8]; [void]; *void")},
	class{`\b[a-z]\w*\(`, words("len( dim( zeros( append( copy( println( sum( min( max( any( select( transpose( toBits( fromBits( abs( sqrt( popcount( " +
		"string( get( has( keys( delete( sort( zeros[string]( vec[int,2](")},
	class{`"[^"\n]*"|\b[a-z]\w*|\d+(?:\.\d+)?`, list(`0; 1; 2; -1; 0.5; 256; 1e30; 9223372036854775808; (1 << 70); (1 < 2); nan; true; nil; ""; "a"; 'a'; []; [1]; [[1]]; [nil]; {}; ({}); ` +
		`int(1); u8(3); float(2); (&1); zeros(2, 2); zeros[int](2); vec[int, 2](1); [true]; map[int]int{}; sqrt; len; int; println(); (def() 1); (def(x) x); ` +
		`(throw "a"); (return); (return 1); (break); (continue); (while true {}); (if true then 1); (if true then nil else nil); (try 1 catch e 2); ` +
		`(if true then throw "a" else throw "b"); (var x in x); (for i in 0..2 {})`)},
	class{`\.\.|[-+*/%&|^<>=!]=|<<|>>|&&|\|\||[-+*/%<>=&|^!@]`, words("+ - * / % < >= == != = += /= <<= && || & | ^ << >> ! @ ..")},
	class{`[(){}\[\],;:.]`, words("( ) { } [ ] , ; : .")},
)

// token is a span of the text.
type token struct{ start, end, class int }

func (e *editor) split(text string) (tokens []token) {
	for _, match := range e.tokens.FindAllStringSubmatchIndex(text, -1) {
		t := token{match[0], match[1], slices.IndexFunc(match[2:], func(at int) bool { return at >= 0 }) / 2}
		if text[t.start] == 'x' && t.end-t.start > 1 && e.tokens.FindString(text[t.start+1:t.end]) == text[t.start+1:t.end] && t.start > 0 && text[t.start-1] != ' ' {
			t.start++ // The x of a shape.
		}
		tokens = append(tokens, t)
	}
	return tokens
}

// An edit is a byte for its kind and two for each of two choices.
const editSize, maxEdits = 5, 8

// apply returns the text as a script leaves it.
func (e *editor) apply(text string, script []byte) string {
	for edit := range slices.Chunk(script[:min(len(script)/editSize, maxEdits)*editSize], editSize) {
		text = e.edit(text, edit[0], int(edit[1])|int(edit[2])<<8, int(edit[3])|int(edit[4])<<8)
	}
	return text
}

func (e *editor) edit(text string, kind byte, first, second int) string {
	tokens := e.split(text)
	if len(tokens) == 0 {
		return text
	}
	if kind < 208 { // Mostly leave punctuation alone.
		if others := slices.DeleteFunc(slices.Clone(tokens), func(t token) bool { return t.class == len(e.classes)-1 }); len(others) > 0 {
			tokens = others
		}
	}
	at := first % len(tokens)
	t, old := tokens[at], text[tokens[at].start:tokens[at].end]
	peers := slices.DeleteFunc(slices.Clone(tokens), func(other token) bool { return other.class != t.class })
	peer, sample := peers[second%len(peers)], e.sample(t.class, old, second)
	lineStart, lineEnd := lineAround(text, t.start)
	replace := func(from, to int, with string) string {
		for _, other := range slices.Backward(peers) {
			if other.start >= from && other.end <= to && text[other.start:other.end] == old {
				text = text[:other.start] + with + text[other.end:]
			}
		}
		return text
	}
	switch kind % 16 {
	case 0, 1, 2:
		return replace(t.start, t.end, sample)
	case 3, 4, 5:
		return replace(t.start, t.end, text[peer.start:peer.end])
	case 6, 7, 8, 9: // A type changed everywhere still agrees with itself.
		return replace(0, len(text), sample)
	case 10:
		return replace(lineStart, lineEnd, sample)
	case 11:
		return text[:t.start] + text[tokens[min(at+second%6, len(tokens)-1)].end:]
	case 12:
		end := tokens[min(at+second%6, len(tokens)-1)].end
		return text[:end] + ", " + text[t.start:]
	case 13:
		return text[:lineStart] + text[lineEnd:]
	case 14:
		to, _ := lineAround(text, second%len(text))
		return text[:to] + text[lineStart:lineEnd] + text[to:]
	}
	line, rest := text[lineStart:lineEnd], text[:lineStart]+text[lineEnd:]
	to, _ := lineAround(rest, second%(len(rest)+1))
	return rest[:to] + line + rest[to:]
}

// sample picks a token of a class. For an op, that is mostly one declared near it, which has the same syntax.
func (e *editor) sample(class int, old string, choice int) string {
	const near = 24
	samples := e.classes[class].samples
	if at := slices.Index(samples, old); class == opNameClass && at >= 0 && choice%4 > 0 {
		choice = len(samples) + at + choice/4%near - near/2 + near*len(samples)
	}
	return samples[choice%len(samples)]
}

func lineAround(text string, offset int) (start, end int) {
	line, _, found := strings.Cut(text[offset:], "\n")
	if end = offset + len(line); found {
		end++
	}
	return strings.LastIndexByte(text[:offset], '\n') + 1, end
}
