package runner

import (
	"fmt"
	"strings"
)

// element is a type that the memref functions come in.
type element struct {
	suffix string // Of their names.
	size   int
	// print and equal are the bodies of functions on the addresses %x and %y of elements.
	print, equal string
}

func elements() []element {
	return []element{
		integer("I8", 8, "%c"), integer("I16", 16, "%lld"), integer("I32", 32, "%lld"), integer("I64", 64, "%lld"), integer("Ind", 64, "%llu"),
		{"F16", 2, printFloat("%x", "f16", "%g"), sameBytes},
		{"BF16", 2, printFloat("%x", "bf16", "%g"), sameBytes},
		{"F32", 4, printFloat("%x", "f32", "%g"), closeFloats("f32", "1.0e-6")},
		{"F64", 8, printFloat("%x", "f64", "%g"), closeFloats("f64", "1.0e-12")},
		complexOf("C32", "f32", 8), complexOf("C64", "f64", 16),
	}
}

const sameBytes = "%same = llvm.call @ksc.equal.bytes(%x, %y, %size) : (!llvm.ptr, !llvm.ptr, i64) -> i1"

// fill replaces each $name in a template.
func fill(template string, namesAndValues ...string) string {
	return strings.NewReplacer(namesAndValues...).Replace(template)
}

func integer(suffix string, width int, format string) element {
	widen := "llvm.sext %value : $T to i64"
	if width == 64 {
		widen = "llvm.freeze %value : i64"
	}
	return element{suffix, width / 8, fill(`
  %value = llvm.load %x : !llvm.ptr -> $T
  %wide = `+widen+`
  %format = string("$FORMAT")
  llvm.call @ksc.put_integer(%error, %format, %wide) : (i1, !llvm.ptr, i64) -> ()`,
		"$T", fmt.Sprint("i", width), "$FORMAT", format), sameBytes}
}

func printFloat(address, t, format string) string {
	widen := "llvm.fpext $X.value : $T to f64"
	if t == "f64" {
		widen = "llvm.freeze $X.value : f64"
	}
	return fill(`
  $X.value = llvm.load $X : !llvm.ptr -> $T
  $X.wide = `+widen+`
  $X.format = string("$FORMAT")
  llvm.call @ksc.put_float(%error, $X.format, $X.wide) : (i1, !llvm.ptr, f64) -> ()`,
		"$X", address, "$T", t, "$FORMAT", format)
}

// closeFloats holds if both are finite, and the first is within a relative error of the second.
func closeFloats(t, epsilon string) string {
	return fill(`
  %actual = llvm.load %x : !llvm.ptr -> $T
  %expected = llvm.load %y : !llvm.ptr -> $T
  %epsilon = llvm.mlir.constant($EPSILON : $T) : $T
  %difference = llvm.fsub %actual, %expected : $T
  %distance = llvm.intr.fabs(%difference) : ($T) -> $T
  %magnitude = llvm.intr.fabs(%expected) : ($T) -> $T
  %allowed = llvm.fmul %epsilon, %magnitude : $T
  %zero = llvm.fsub %expected, %expected : $T
  %bound = llvm.fadd %allowed, %zero : $T
  %same = llvm.fcmp "ole" %distance, %bound : $T`, "$T", t, "$EPSILON", epsilon)
}

func complexOf(suffix, t string, size int) element {
	second := fill("\n  %i = llvm.getelementptr %x[1] : (!llvm.ptr) -> !llvm.ptr, $T", "$T", t)
	return element{suffix, size, second + printFloat("%x", t, "(%g,") + printFloat("%i", t, `%g\29`), second + fill(`
  %j = llvm.getelementptr %y[1] : (!llvm.ptr) -> !llvm.ptr, $T
  %a = llvm.load %x : !llvm.ptr -> $T
  %b = llvm.load %y : !llvm.ptr -> $T
  %c = llvm.load %i : !llvm.ptr -> $T
  %d = llvm.load %j : !llvm.ptr -> $T
  %real = llvm.fcmp "oeq" %a, %b : $T
  %imaginary = llvm.fcmp "oeq" %c, %d : $T
  %same = llvm.and %real, %imaginary : i1`, "$T", t)}
}

// printTile prints a vector<4x4xf32>, with MLIR's uneven spaces between the rows.
func printTile() string {
	var text strings.Builder
	for row, before := range [...]string{"(", ",   ", ",   ", ",  "} {
		for column, format := range [...]string{before + "(%g", ", %g", ", %g", `, %g\29`} {
			lane := fmt.Sprint("%lane", 4*row+column)
			if row == 3 && column == 3 {
				format += `\29`
			}
			fmt.Fprintf(&text, "\n  %s = llvm.getelementptr %%x[%d] : (!llvm.ptr) -> !llvm.ptr, f32", lane, 4*row+column)
			text.WriteString(printFloat(lane, "f32", format))
		}
	}
	return text.String()
}

// sortFunction returns the function of that name, if it is one that sorts.
func sortFunction(name string) string {
	switch suffix, isSort := strings.CutPrefix(name, "_mlir_ciface_stdSort"); {
	case isSort && suffix == "I64":
		return fill(sortTemplate, "$NAME", name, "$T", "i64", "$LESS", `llvm.icmp "slt"`)
	case isSort && (suffix == "F32" || suffix == "F64"):
		return fill(sortTemplate, "$NAME", name, "$T", strings.ToLower(suffix), "$LESS", `llvm.fcmp "olt"`)
	}
	return ""
}

// typedWrapper returns the function of that name, if it is one that hands a memref and
// a description of its elements to a function that serves all types.
func typedWrapper(name string) string {
	stem, hasInterface := strings.CutPrefix(name, "_mlir_ciface_")
	if !strings.HasPrefix(stem, "printMemref") && !strings.HasPrefix(stem, "verifyMemRef") {
		return ""
	}
	kinds := elements()
	if name == "_mlir_ciface_printMemrefVector4x4xf32" { // Its memref has rank 2.
		stem, kinds = "printMemref2d", []element{{"", 64, printTile(), sameBytes}}
	}
	for _, e := range kinds {
		kind, matches := strings.CutSuffix(stem, e.suffix)
		if parameters, body := wrapperBody(kind, hasInterface); matches && body != "" {
			return fill(`
llvm.func private @ksc.element.print(%error: i1, %x: !llvm.ptr) {
  $PRINT
  llvm.return
}
llvm.func private @ksc.element.equal(%x: !llvm.ptr, %y: !llvm.ptr, %size: i64) -> i1 {
  $EQUAL
  llvm.return %same : i1
}
llvm.func weak @$NAME {
  %size = llvm.mlir.constant($SIZE : i64) : i64
  %print = llvm.mlir.addressof @ksc.element.print : !llvm.ptr
  %equal = llvm.mlir.addressof @ksc.element.equal : !llvm.ptr
  $BODY
}`, "$PRINT", e.print, "$EQUAL", e.equal, "$NAME", name+parameters, "$SIZE", fmt.Sprint(e.size), "$BODY", body)
		}
	}
	return ""
}

// wrapperBody relies on an unranked memref being a rank and the address of a descriptor,
// and on the C interface passing the address of that pair, or of a ranked descriptor.
func wrapperBody(kind string, hasInterface bool) (parameters, body string) {
	const (
		printCall = "\nllvm.call @ksc.print_memref(%title, %rank, %memref, %size, %print) : (!llvm.ptr, i64, !llvm.ptr, i64, !llvm.ptr) -> ()\nllvm.return"
		shapeCall = "\nllvm.call @ksc.print_shape(%title, %rank, %memref) : (!llvm.ptr, i64, !llvm.ptr) -> ()" +
			"\nllvm.call @printNewline() : () -> ()\nllvm.return"
		verifyCall = "\n%errors = llvm.call @ksc.verify(%rank, %memref, %otherRank, %other, %size, %print, %equal) : " +
			"(i64, !llvm.ptr, i64, !llvm.ptr, i64, !llvm.ptr, !llvm.ptr) -> i64\nllvm.return %errors : i64"
		unranked = `%title = string("Unranked Memref ")`
	)
	unpack := func(pair, rank, memref string) string {
		return fmt.Sprintf("\n%[2]s = llvm.load %[1]s : !llvm.ptr -> i64\n%[3]s = llvm.call @ksc.pointer_at_8(%[1]s) : (!llvm.ptr) -> !llvm.ptr", pair, rank, memref)
	}
	rank, isRanked := strings.CutSuffix(strings.TrimPrefix(kind, "printMemref"), "d")
	switch {
	case kind == "printMemref" && hasInterface:
		return "(%pair: !llvm.ptr)", unranked + unpack("%pair", "%rank", "%memref") + printCall
	case kind == "printMemref":
		return "(%rank: i64, %memref: !llvm.ptr)", unranked + printCall
	case kind == "printMemrefShape" && hasInterface:
		return "(%pair: !llvm.ptr)", unranked + unpack("%pair", "%rank", "%memref") + shapeCall
	case kind == "verifyMemRef" && hasInterface:
		return "(%pair: !llvm.ptr, %otherPair: !llvm.ptr) -> i64", unpack("%pair", "%rank", "%memref") + unpack("%otherPair", "%otherRank", "%other") + verifyCall
	case kind == "verifyMemRef":
		return "(%rank: i64, %memref: !llvm.ptr, %other: !llvm.ptr) -> i64", "%otherRank = llvm.freeze %rank : i64" + verifyCall
	case hasInterface && isRanked && len(rank) == 1 && '0' <= rank[0] && rank[0] <= '9':
		return "(%memref: !llvm.ptr)", `%title = string("Memref ")` + "\n%rank = llvm.mlir.constant(" + rank + " : i64) : i64" + printCall
	}
	return "", ""
}
