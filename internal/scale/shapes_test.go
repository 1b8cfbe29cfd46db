//go:build linux

package scale_test

const prelude = "extern g(x); def binary : 1 (a b) b;\n"

var kaleidoscopeShapes = []shape{
	// Many functions.
	{"functions.ks", 2000, "«def f$i(x y) if x < $i then x * y else (for i = 0, i < y in x = x + i) + x;\n»"},
	{"call-chain.ks", 5000, "def f0(x) x; «def f$j(x) f$i(x + 1) * 2;\n» f$n(1);"},
	{"forward-calls.ks", 5000, "«extern f$j(x); def f$i(x) f$j(x + 1) * 2;\n» def f$n(x) x; f0(1);"},
	{"wrappers.ks", 5000, "def f0(x) x; «def f$j(x) f$i(f$i(x));\n» def g(x) f$n(x);"},
	{"callees.ks", 3000, "«def f$i(x) x * $i;\n» def all(x) «f$i(x) +\n» 0;"},
	{"expressions.ks", 3000, prelude + "«g($i);\n»"},

	// One huge function.
	{"sum.ks", 10000, "def f(x) x« + x\n»;"},
	{"constants.ks", 10000, "def f(x) x« + x * $i.5\n»;"},
	{"folded.ks", 10000, "def f(x) 1« + $i\n»;"},
	{"ifs.ks", 3000, prelude + "def f(x) «(if x < $i then x = g(x) else x = x + 1) :\n» x;"},
	{"unused-ifs.ks", 3000, prelude + "def f(x y) «(if y < $i then x = x * y else g(0)) :\n» y;"},
	{"decided-ifs.ks", 3000, prelude + "def f(y) var x in «(if x < $j then x = x + 1 else x = g(x)) :\n» x;"},
	{"loops.ks", 2000, prelude + "def f(x) «(for i = 0, i < x in x = x * i + $i) :\n» x;"},
	{"calls.ks", 5000, prelude + "def f(x) «x = g(x) + $i :\n» x;"},
	{"ifs-in-loop.ks", 2000, prelude + "def f(x y) for i = 0, i < y in «(if x < y * $i then x = g(x) else 0) :\n» x;"},

	// Deep nesting.
	{"parentheses.ks", 4000, "def f(x) «x * (»x«)»;"},
	{"unary.ks", 9000, "def unary-(x) 0 - x; def f(x) «-»x;"},
	{"nested-calls.ks", 9000, prelude + "def f(x) «g(»x«)»;"},
	{"else-if.ks", 2000, "def f(x) «if x < $i then x * $i else\n» 0;"},
	{"else-if-calls.ks", 2000, prelude + "def f(x) var y in («if x < $i then y = g($i) else\n» 0) : y;"},
	{"else-if-tail-calls.ks", 2000, "def f(x) «if x < $i then f(x * $i) else\n» 0;"},
	{"nested-then.ks", 2000, prelude + "def f(x) «if g(x) then\n» x «else x + $i\n»;"},
	{"nested-decided.ks", 2000, prelude + "def f(x) «if $j then g(x) +\n» x «else g($i)\n»;"},
	{"nested-loops.ks", 1000, prelude + "def f(x) «for i$i = 0, i$i < x in\n» g(x);"},
	{"nested-sums.ks", 1000, prelude + "def f(x) var s in («for i = 0, i < x * $i in s = s + i :\n» 0) : s;"},
	{"nested-in-tests.ks", 2000, prelude + "def f(x) «if (»x«) then g(x) else $i\n»;"},
	{"nested-in-loop-tests.ks", 1000, prelude + "def f(x) «for i = 0, g(i) + (»x«) in g(x)\n»;"},
	{"nested-assignments.ks", 1000, prelude + "def f(x) var «v$i,\n» z in («if x < $i then v$i = g(x) else\n» 0) : «v$i +\n» z;"},
	{"nested-vars.ks", 3000, prelude + "def f(v0) «var v$j = g(v$i) in\n» v$n;"},

	// Many live values.
	{"live.ks", 3000, "def f(x) var «v$i = x * $i,\n» z in «v$r +\n» «v$k *\n» z;"},
	{"live-across-calls.ks", 3000, prelude + "def f(x) var «v$i = g($i),\n» z in «g(v$r) +\n» z;"},
	{"live-across-ifs.ks", 1000, prelude + "def f(x) var «v$i = g($i),\n» z in «(if x < $i then g(v$r) else 0) :\n» «v$i +\n» z;"},
	{"assigned-in-ifs.ks", 1000, prelude + "def f(x) var «v$i = x * $i,\n» z in «(if x < $i then v$i = g(v$r) else 0) :\n» «v$i +\n» z;"},
	{"live-across-loops.ks", 1000, prelude + "def f(x) var «v$i = x * $i,\n» z in «(for i = 0, i < x in v$i = v$i + v$r) :\n» «v$i +\n» z;"},
	{"carried.ks", 3000, prelude + "def f(x) var «v$i = x,\n» v$n = x in (for i = 0, i < x in «v$i = v$j + i :\n» 0) : v0;"},
	{"rotated.ks", 3000, prelude + "def f(x) var «v$i = x * $i,\n» v$n in (for i = 0, i < x in v$n = v0 : «v$i = v$j :\n» 0) : v0;"},
	{"arguments.ks", 3000, "extern g(«a$i »z); def f(«a$i »z) g(«a$r, »z) + «a$i +\n» z;"},
	{"tail-arguments.ks", 3000, "def f(«a$i »z) if z then f(«a$r, »z - 1) else a0;"},
}

// mlirFunction returns a module with a function of an integer %x, a flag %c, an index %n and a memref %m.
func mlirFunction(body string) string {
	return `func.func private @g(i64) -> i64
func.func @f(%x: i64, %c: i1, %n: index, %m: memref<?xi64>) -> i64 {
%zero = arith.constant 0 : index
%one = arith.constant 1 : index
%v0 = arith.muli %x, %x : i64
` + body + "\n}"
}

const (
	returnLast = "return %v$n : i64"
	// manyLive defines %a0 and so on, and sumLive adds them to %v$n.
	manyLive = "«%a$i = func.call @g(%x) : (i64) -> i64\n»"
	sumLive  = "%s0 = arith.addi %v$n, %x : i64\n«%s$j = arith.xori %s$i, %a$r : i64\n» return %s$n : i64"
)

var mlirShapes = []shape{
	// What the passes for loops and branches work on.
	{"index-chain.mlir", 2000, mlirFunction(`scf.for %i0 = %zero to %n step %one {
		«%t$i = arith.addi %i$i, %n : index
		%i$j = arith.addi %t$i, %one : index
		memref.store %x, %m[%i$j] : memref<?xi64>
		»}
		return %x : i64`)},
	{"short-loops.mlir", 2000, mlirFunction(`%four = arith.constant 4 : index
		scf.for %i = %zero to %four step %one {
		«scf.for %j = %zero to %four step %one { memref.store %x, %m[%j] : memref<?xi64> }
		»}
		return %x : i64`)},

	// Many symbols.
	{"functions.mlir", 3000, "«func.func @f$i(%x: i64) -> i64 {\n%c = arith.constant $i : i64\n%y = arith.muli %x, %c : i64\nreturn %y : i64\n}\n»"},
	{"call-chain.mlir", 3000, "func.func private @f$n(i64) -> i64\nfunc.func @f(%x: i64) -> i64 {\n%y = call @f0(%x) : (i64) -> i64\nreturn %y : i64\n}\n" +
		"«func.func private @f$i(%x: i64) -> i64 {\n%y = call @f$j(%x) : (i64) -> i64\n%z = arith.muli %y, %x : i64\nreturn %z : i64\n}\n»"},
	{"globals.mlir", 3000, "«memref.global @g$i : memref<2xi64> = dense<[1, $i]>\n»" + mlirFunction(
		"«%g$i = memref.get_global @g$i : memref<2xi64>\nmemref.store %x, %g$i[%n] : memref<2xi64>\n» return %x : i64")},
	{"messages.mlir", 3000, mlirFunction("«cf.assert %c, \"check $i\"\n» return %x : i64")},
	{"elements.mlir", 100000, "memref.global @g : memref<$nx1xi32> = dense<[«[$r]|, »]>"},
	{"initializer.mlir", 3000, "llvm.mlir.global @g() : !llvm.array<$n x ptr> {\n%v0 = llvm.mlir.undef : !llvm.array<$n x ptr>\n%p = llvm.mlir.addressof @g : !llvm.ptr\n" +
		"«%v$j = llvm.insertvalue %p, %v$i[$i] : !llvm.array<$n x ptr>\n» llvm.return %v$n : !llvm.array<$n x ptr>\n}"},
	{"types.mlir", 3000, "«func.func private @f$i(memref<$jxf32, affine_map<(d0) -> (d0 * $j)>>) attributes {a.b = [$i, \"$i\"]}\n»"},

	// One huge function.
	{"chain.mlir", 10000, mlirFunction("«%v$j = arith.addi %v$i, %x : i64\n»" + returnLast)},
	{"constant-chain.mlir", 5000, mlirFunction("«%c$i = arith.constant $i : i64\n%v$j = arith.addi %v$i, %c$i : i64\n»" + returnLast)},
	{"dead-chain.mlir", 10000, mlirFunction("«%v$j = arith.muli %v$i, %v$i : i64\n» return %x : i64")},
	{"conditions.mlir", 5000, mlirFunction("%b0 = arith.cmpi eq, %x, %v0 : i64\n«%b$j = arith.xori %b$i, %c : i1\n%v$j = arith.select %b$j, %v$i, %x : i64\n»" + returnLast)},
	{"float-logic.mlir", 5000, "func.func @f(%x: f64, %y: f64) -> f64 {\n%b0 = arith.cmpf olt, %x, %y : f64\n«%c$i = arith.constant $i.0 : f64\n%t$i = arith.cmpf ogt, %x, %c$i : f64\n" +
		"%b$j = arith.andi %b$i, %t$i : i1\n» %f = arith.uitofp %b$n : i1 to f64\n%r = arith.select %b$n, %f, %y : f64\nreturn %r : f64\n}"},
	{"casts.mlir", 5000, "func.func @f(%v0: i64) -> i64 {\n«%w$i = arith.trunci %v$i : i64 to i32\n%v$j = arith.extsi %w$i : i32 to i64\n»" + returnLast + "\n}"},
	{"members.mlir", 2000, "!t = !llvm.struct<(i64, i64)>\nllvm.func @f(%s0: !t, %v0: i64) -> i64 {\n«%s$j = llvm.insertvalue %v$i, %s$i[0] : !t\n%e$i = llvm.extractvalue %s$j[1] : !t\n" +
		"%v$j = llvm.add %v$i, %e$i : i64\n» llvm.return %v$n : i64\n}"},
	{"dimensions.mlir", 1000, "func.func @f(%m: memref<«?x»i8>, %n: index) -> i8 {\n%v = memref.load %m[«%n|, »] : memref<«?x»i8>\nreturn %v : i8\n}"},
	{"attributes.mlir", 5000, "func.func @f() attributes {«a.a$r = $i|, »} {\nreturn\n}"},
	{"wide.mlir", 2000, "func.func @f(%v0: i200, %x: i200) -> i200 {\n«%v$j = arith.addi %v$i, %x : i200\n» return %v$n : i200\n}"},
	{"addresses.mlir", 10000, "llvm.func @f(%p0: !llvm.ptr) -> i8 {\n«%p$j = llvm.getelementptr %p$i[1] : (!llvm.ptr) -> !llvm.ptr, i8\n»" +
		"%v = llvm.load %p$n : !llvm.ptr -> i8\nllvm.return %v : i8\n}"},
	{"memory.mlir", 3000, mlirFunction("«%l$i = memref.load %m[%n] : memref<?xi64>\n%v$j = arith.addi %v$i, %l$i : i64\nmemref.store %v$j, %m[%one] : memref<?xi64>\n»" + returnLast)},
	{"allocas.mlir", 2000, mlirFunction("«%a$i = memref.alloca() : memref<2xi64>\nmemref.store %v$i, %a$i[%one] : memref<2xi64>\n%v$j = memref.load %a$i[%n] : memref<2xi64>\n»" + returnLast)},
	{"views.mlir", 1000, "!t = memref<?xi64, strided<[1], offset: ?>>\nfunc.func @f(%m0: !t, %n: index) -> !t {\n" +
		"«%m$j = memref.subview %m$i[%n] [%n] [1] : !t to !t\n» return %m$n : !t\n}"},
	{"affine-chain.mlir", 2000, "func.func @f(%v0: index) -> index {\n«%v$j = affine.apply affine_map<()[s0] -> (s0 floordiv 3 + s0 * $j)>()[%v$i]\n» return %v$n : index\n}"},
	{"atomics.mlir", 2000, mlirFunction("«%v$j = memref.atomic_rmw muli %v$i, %m[%n] : (i64, memref<?xi64>) -> i64\n»" + returnLast)},
	{"float-atomics.mlir", 2000, "llvm.func @f(%p: !llvm.ptr, %v0: f64) -> f64 {\n«%v$j = llvm.atomicrmw fadd %p, %v$i seq_cst : !llvm.ptr, f64\n» llvm.return %v$n : f64\n}"},
	{"reshapes.mlir", 1000, "func.func @f(%m0: memref<*xf32>, %s: memref<?xindex>) -> index {\n" +
		"«%m$j = memref.reshape %m$i(%s) : (memref<*xf32>, memref<?xindex>) -> memref<*xf32>\n» %r = memref.rank %m$n : memref<*xf32>\nreturn %r : index\n}"},
	{"unrealized.mlir", 3000, "func.func @f(%v0: i1) {\n%x0 = builtin.unrealized_conversion_cast %v0 : i1 to i0\n" +
		"«%x$j = builtin.unrealized_conversion_cast %x$i : i$i to i$j\n» return\n}"},
	{"branching-scopes.mlir", 1000, mlirFunction("«memref.alloca_scope {\n%a = memref.alloca(%n) : memref<?xi64>\nscf.if %c {\nmemref.store %x, %a[%one] : memref<?xi64>\n}\n}\n» return %x : i64")},
	{"scopes.mlir", 2000, mlirFunction("«memref.alloca_scope {\n%a = memref.alloca(%n) : memref<?xi64>\nmemref.store %x, %a[%one] : memref<?xi64>\n}\n» return %x : i64")},
	{"blocks.mlir", 5000, mlirFunction("«cf.br ^b$i(%v$i : i64)\n^b$i(%a$i: i64):\n%v$j = arith.addi %a$i, %x : i64\n»" + returnLast)},
	{"reversed-blocks.mlir", 5000, mlirFunction("cf.br ^b0(%x : i64)\n«^b$j(%a$j: i64):\ncf.cond_br %c, ^b$i(%a$j : i64), ^end\n»" +
		"^b0(%a: i64):\n%b = func.call @g(%a) : (i64) -> i64\ncf.br ^b$n(%b : i64)\n^end:\nreturn %x : i64")},
	{"diamonds.mlir", 2000, mlirFunction("«cf.cond_br %c, ^t$i, ^j$i(%v$i : i64)\n^t$i:\n%t$i = func.call @g(%v$i) : (i64) -> i64\ncf.br ^j$i(%t$i : i64)\n^j$i(%v$j: i64):\n»" + returnLast)},
	{"exits.mlir", 3000, mlirFunction("«%c$i = arith.cmpi eq, %v$i, %x : i64\ncf.cond_br %c$i, ^end(%v$i : i64), ^b$i\n^b$i:\n%v$j = func.call @g(%v$i) : (i64) -> i64\n»" +
		returnLast + "\n^end(%r: i64):\nreturn %r : i64")},
	{"unused-diamonds.mlir", 2000, mlirFunction("«cf.cond_br %c, ^t$i, ^j$i(%v$i : i64)\n^t$i:\n%t$i = arith.muli %v$i, %x : i64\nmemref.store %x, %m[%n] : memref<?xi64>\n" +
		"cf.br ^j$i(%t$i : i64)\n^j$i(%v$j: i64):\n» return %x : i64")},
	{"decided-diamonds.mlir", 2000, "func.func @f(%x: i64) -> i64 {\n%v0 = arith.constant 1 : i64\n«%c$i = arith.cmpi sgt, %v$i, %v0 : i64\n%w$i = arith.addi %v$i, %v0 : i64\n" +
		"cf.cond_br %c$i, ^j$i(%v$i : i64), ^t$i\n^t$i:\ncf.br ^j$i(%w$i : i64)\n^j$i(%v$j: i64):\n»" + returnLast + "\n}"},
	{"decided-exits.mlir", 3000, mlirFunction("%no = arith.constant false\n«%v$j = func.call @g(%v$i) : (i64) -> i64\ncf.cond_br %no, ^end(%x : i64), ^b$i\n^b$i:\n»" +
		returnLast + "\n^end(%r: i64):\nreturn %r : i64")},
	{"empty-blocks.mlir", 3000, mlirFunction("cf.br ^b0\n«^b$i:\ncf.cond_br %c, ^b$j, ^e$i\n»«^e$i:\ncf.br ^e$j\n»^e$n:\nreturn %x : i64\n^b$n:\nreturn %v0 : i64")},
	{"forwarding.mlir", 3000, mlirFunction("cf.br ^b$n(%v0 : i64)\n«^b$j(%a$j: i64):\nmemref.store %a$j, %m[%n] : memref<?xi64>\ncf.cond_br %c, ^b$i(%a$j : i64), ^b$j(%a$j : i64)\n»" +
		"^b0(%a: i64):\nreturn %a : i64")},
	{"unreachable.mlir", 3000, mlirFunction("return %x : i64\n«^b$i:\n%v$j = func.call @g(%x) : (i64) -> i64\ncf.br ^b$r\n»")},
	{"switch-arguments.mlir", 3000, mlirFunction("cf.switch %x : i64, [default: ^end«,\n$i: ^b$i(%v0, %x : i64, i64)»]\n" +
		"«^b$i(%a$i: i64, %u$i: i64):\nmemref.store %a$i, %m[%n] : memref<?xi64>\ncf.br ^end\n»^end:\nreturn %x : i64")},
	{"wide-switch-arguments.mlir", 3000, "func.func @f(%x: i64, %w: i128, %m: memref<?xi128>) -> i128 {\ncf.switch %x : i64, [default: ^end(%w, %m : i128, memref<?xi128>)" +
		"«,\n$i: ^end(%w, %m : i128, memref<?xi128>)», -1: ^other]\n^other:\n%y = arith.addi %w, %w : i128\ncf.br ^end(%y, %m : i128, memref<?xi128>)\n" +
		"^end(%r: i128, %s: memref<?xi128>):\nreturn %r : i128\n}"},
	{"interpreter.mlir", 2000, mlirFunction("%s = memref.alloca() : memref<i64>\nmemref.store %x, %s[] : memref<i64>\ncf.br ^head\n^head:\n%o = func.call @g(%x) : (i64) -> i64\n" +
		"cf.switch %o : i64, [default: ^end«,\n$i: ^b$i»]\n«^b$i:\n%l$i = memref.load %s[] : memref<i64>\n%t$i = arith.muli %l$i, %o : i64\n" +
		"memref.store %t$i, %s[] : memref<i64>\ncf.cond_br %c, ^head, ^b$r\n»^end:\n%r = memref.load %s[] : memref<i64>\nreturn %r : i64")},
	{"switch.mlir", 3000, mlirFunction("cf.switch %x : i64, [default: ^end(%x : i64)«,\n$r: ^b$i»]\n" +
		"«^b$i:\n%c$i = arith.constant $i : i64\n%r$i = func.call @g(%c$i) : (i64) -> i64\ncf.br ^end(%r$i : i64)\n»^end(%r: i64):\nreturn %r : i64")},
	{"sparse-switch.mlir", 3000, mlirFunction("«%c$i = arith.constant $i : i64\n» cf.switch %x : i64, [default: ^end(%x : i64)«,\n$j000: ^end(%c$i : i64)»]\n^end(%r: i64):\nreturn %r : i64")},
	{"index-switch.mlir", 3000, mlirFunction("%r = scf.index_switch %n -> i64\n«case $i {\n%k = arith.constant $r : i64\nscf.yield %k : i64\n}\n» default {\nscf.yield %x : i64\n}\nreturn %r : i64")},
	{"state-machine.mlir", 2000, mlirFunction("cf.br ^b0(%x : i64)\n«^b$i(%a$i: i64):\n%r$i = func.call @g(%a$i) : (i64) -> i64\n%c$i = arith.cmpi eq, %r$i, %x : i64\n" +
		"cf.cond_br %c$i, ^b$j(%r$i : i64), ^b$r(%a$i : i64)\n»^b$n(%r: i64):\nreturn %r : i64")},
	{"loops.mlir", 2000, mlirFunction("«%v$j = scf.for %i = %zero to %n step %one iter_args(%a = %v$i) -> i64 {\n%b = arith.muli %a, %x : i64\nscf.yield %b : i64\n}\n»" + returnLast)},
	{"affine-loops.mlir", 1000, mlirFunction("«affine.for %i = 0 to %n {\naffine.store %x, %m[%i + $i] : memref<?xi64>\n}\n» return %x : i64")},

	// Deep nesting.
	{"nested-ifs.mlir", 2000, mlirFunction("«%c$i = arith.cmpi eq, %v$i, %x : i64\n%r$i = scf.if %c$i -> i64 {\nscf.yield %v$i : i64\n} else {\n%v$j = func.call @g(%v$i) : (i64) -> i64\n»" +
		"scf.yield %v$n : i64\n«}\n|scf.yield %r$k : i64\n» return %r0 : i64")},
	{"nested-guards.mlir", 3000, mlirFunction("«scf.if %c {\n» memref.store %x, %m[%n] : memref<?xi64>\n«}\n» return %x : i64")},
	{"nested-dead.mlir", 3000, mlirFunction("«scf.if %c {\n%v$j = arith.addi %v$i, %x : i64\n»«}\n» return %x : i64")},
	{"nested-loops.mlir", 1000, mlirFunction("«scf.for %i$i = %zero to %n step %one {\n%v$j = arith.addi %v$i, %x : i64\nmemref.store %v$j, %m[%i$i] : memref<?xi64>\n»«}\n» return %x : i64")},
	{"nested-affine.mlir", 1000, mlirFunction("«affine.for %i$i = 0 to %n {\naffine.store %x, %m[%i$i + symbol(%n)] : memref<?xi64>\n»«}\n» return %x : i64")},
	{"nested-regions.mlir", 2000, mlirFunction("«scf.execute_region {\n%v$j = func.call @g(%v$i) : (i64) -> i64\n»«scf.yield\n}\n» return %x : i64")},
	{"nested-slot.mlir", 1000, mlirFunction("%s = memref.alloca() : memref<i64>\nmemref.store %x, %s[] : memref<i64>\n«scf.if %c {\n%l$i = memref.load %s[] : memref<i64>\n" +
		"%v$j = arith.muli %l$i, %x : i64\nmemref.store %v$j, %s[] : memref<i64>\n»«}\n» %r = memref.load %s[] : memref<i64>\nreturn %r : i64")},
	{"nested-cycles.mlir", 2000, mlirFunction("«cf.br ^h$i\n^h$i:\n%v$j = func.call @g(%v$i) : (i64) -> i64\n»«cf.cond_br %c, ^h$k, ^e$i\n^e$i:\n»" + returnLast)},
	{"nested-cycles-slot.mlir", 1000, mlirFunction("%s = memref.alloca() : memref<i64>\n«cf.br ^h$i\n^h$i:\n%l$i = memref.load %s[] : memref<i64>\n" +
		"%v$j = func.call @g(%l$i) : (i64) -> i64\nmemref.store %v$j, %s[] : memref<i64>\n»«cf.cond_br %c, ^h$k, ^e$i\n^e$i:\n»" + returnLast)},
	{"nested-carried.mlir", 1000, mlirFunction("«%r$i = scf.for %i$i = %zero to %n step %one iter_args(%v$j = %v$i) -> i64 {\n» %r$n = arith.muli %v$n, %x : i64\n" +
		"scf.yield %r$n : i64\n«}\n|scf.yield %r$k : i64\n» return %r0 : i64")},
	{"nested-unchanged.mlir", 1000, mlirFunction("«%r$i = scf.for %i$i = %zero to %n step %one iter_args(%v$j = %v$i) -> i64 {\nmemref.store %v$j, %m[%i$i] : memref<?xi64>\n»" +
		"scf.yield %v$n : i64\n«}\n|scf.yield %r$k : i64\n» return %r0 : i64")},
	{"nested-once.mlir", 1000, mlirFunction("«scf.for %i$i = %zero to %one step %one {\nmemref.store %x, %m[%i$i] : memref<?xi64>\n»«}\n» return %x : i64")},
	{"nested-parallel.mlir", 1000, mlirFunction("«scf.parallel (%i$i) = (%zero) to (%n) step (%one) {\nmemref.store %x, %m[%i$i] : memref<?xi64>\n»«}\n» return %x : i64")},
	{"nested-affine-ifs.mlir", 1000, mlirFunction("«affine.if affine_set<()[s0] : (s0 >= $i)>()[%n] {\naffine.store %x, %m[$i] : memref<?xi64>\n»«}\n» return %x : i64")},
	{"nested-scopes.mlir", 1000, mlirFunction("«memref.alloca_scope {\n%a$i = memref.alloca(%n) : memref<?xi64>\nmemref.store %x, %a$i[%one] : memref<?xi64>\n»«}\n» return %x : i64")},
	{"nested-arrays.mlir", 3000, "llvm.func @f(%p: !llvm.ptr) {\n%v = llvm.load %p : !llvm.ptr -> !llvm.«array<1 x »i8«>»\n" +
		"llvm.store volatile %v, %p : !llvm.«array<1 x »i8«>», !llvm.ptr\nllvm.return\n}"},
	{"nested-locations.mlir", 1500, "func.func private @f() loc(«fused[\"$i\", \"n\"(»unknown«)]»)"},
	{"aliases.mlir", 1000, "#a0 = 1\n!t0 = i1\n«#a$j = [#a$i]\n!t$j = tuple<!t$i>\n»func.func private @f() attributes {a.b = #a$n, a.c = !t$n}"},
	{"nested-types.mlir", 3000, "llvm.mlir.global @g() : !llvm.«struct<(i8, »i8«)>» {\n%z = llvm.mlir.zero : !llvm.«struct<(i8, »i8«)>»\nllvm.return %z : !llvm.«struct<(i8, »i8«)>»\n}"},
	{"nested-attributes.mlir", 3000, "func.func private @f() attributes {a.b = «[$i, »1«]», a.c = «tuple<»i1«>»}"},

	// Many live values.
	{"live.mlir", 3000, mlirFunction(manyLive + "%v$n = arith.addi %x, %x : i64\n" + sumLive)},
	{"live-across-diamonds.mlir", 1000, mlirFunction(manyLive +
		"«cf.cond_br %c, ^t$i, ^j$i(%v$i : i64)\n^t$i:\n%t$i = func.call @g(%a$i) : (i64) -> i64\ncf.br ^j$i(%t$i : i64)\n^j$i(%v$j: i64):\n»" + sumLive)},
	{"live-across-loops.mlir", 1000, mlirFunction(manyLive +
		"«%v$j = scf.for %i = %zero to %n step %one iter_args(%p = %v$i) -> i64 {\n%q = arith.muli %p, %a$i : i64\nscf.yield %q : i64\n}\n»" + sumLive)},
	{"live-across-switch.mlir", 1000, mlirFunction(manyLive + "cf.switch %x : i64, [default: ^end(%x : i64)«,\n$i: ^b$i»]\n" +
		"«^b$i:\n%r$i = func.call @g(%a$i) : (i64) -> i64\ncf.br ^end(%r$i : i64)\n»^end(%v$n: i64):\n" + sumLive)},
	{"slots-in-blocks.mlir", 1000, mlirFunction("«%m$i = memref.alloca() : memref<i64>\nmemref.store %x, %m$i[] : memref<i64>\n»" +
		"«cf.cond_br %c, ^t$i, ^j$i\n^t$i:\n%t$i = func.call @g(%x) : (i64) -> i64\nmemref.store %t$i, %m$i[] : memref<i64>\ncf.br ^j$i\n^j$i:\n»" +
		"«%a$i = memref.load %m$i[] : memref<i64>\n» %v$n = arith.addi %x, %x : i64\n" + sumLive)},
	{"block-arguments.mlir", 3000, mlirFunction(manyLive + "cf.br ^loop(«%a$i, »%x : «i64, »i64)\n^loop(«%p$i: i64, »%p$n: i64):\n" +
		"cf.cond_br %c, ^loop(«%p$j, »%p0 : «i64, »i64), ^end\n^end:\nreturn %p0 : i64")},
	{"iter-args.mlir", 2000, mlirFunction("%r:$n = scf.for %i = %zero to %n step %one iter_args(«%p$i = %x|, ») -> («i64|, ») {\n" +
		"«%q$i = arith.addi %p$r, %x : i64\n» scf.yield «%q$i|, » : «i64|, »\n}\nreturn %r#1 : i64")},
}
