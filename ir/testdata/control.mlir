// Functions, branches, structured control flow and memory.
func.func private @external(f64) -> f64
func.func private @"needs quotes\22"(i32 {test.a, test.b = 1}, (i1) -> ()) -> (i32 {test.c})
func.func nested @higher(() -> (() -> i1)) -> ((i1) -> (i1, i1)) attributes {no_inline, z = "z", a}

func.func public @branches(%c: i1 {test.flag}, %x: f64) -> (f64, i1) {
  cf.br ^define
^use:
  %sum = arith.addf %later, %pair#1 : f64
  cf.cond_br %c, ^exit(%sum : f64), ^exit(%x : f64) {note}
^define:
  %later = call @external(%x) {no_inline} : (f64) -> f64
  %pair:2, %third = builtin.unrealized_conversion_cast %x, %c : f64, i1 to i8, f64, index
  cf.cond_br %c, ^use, ^loop(%pair#0, %third : i8, index)
^loop(%i: i8, %j: index):
  cf.cond_br %c, ^loop(%i, %j : i8, index), ^use
^dead:
  %self = arith.addf %self, %sum : f64
  cf.br ^exit(%self : f64)
^exit(%result: f64):
  func.return {note} %result, %c : f64, i1
}

func.func @structured(%c: i1, %x: f64, %n: index, %m: i32) {
  %one = arith.constant 1.0 : f64
  %r:2 = scf.if %c -> (f64, f64) {
    %k = arith.constant 2.0 : f64
    scf.yield %x, %k : f64, f64
  } else {
    %k = arith.constant 3.0 : f64
    %q = func.call @external(%k) : (f64) -> f64
    scf.yield %q, %k : f64, f64
  } {note}
  scf.if %c {
  }
  scf.if %c {
    scf.yield
  } else {
    %inner = scf.if %c -> f64 { scf.yield %r#1 : f64 } else { scf.yield %one : f64 }
  }
  %w = scf.while (%u = %x, %v = %n) : (f64, index) -> f64 {
    scf.condition(%c) {note} %u : f64
  } do {
  ^body(%u: f64):
    scf.yield %u, %n : f64, index
  } attributes {note}
  scf.while : () -> () { scf.condition(%c) } do { scf.yield }
  %f:2 = scf.for %i = %n to %n step %n iter_args(%s = %x, %t = %m) -> (f64, i32) {
    scf.for %j = %m to %t step %m : i32 {
      %k = arith.constant 4.0 : f64
    } {note}
    scf.yield %s, %t : f64, i32
  }
  %g = scf.for %i = %m to %m step %m iter_args(%s = %x) -> f64 : i32 { scf.yield %s : f64 }
  %two = arith.constant 2.0 : f64
  return
}

func.func @memory(%n: index, %x: f32) {
  %scalar = memref.alloca() : memref<f32>
  %matrix = memref.alloca(%n) {alignment = 16} : memref<0x?xf32>
  %nested = memref.alloca() : memref<4 x memref<2xindex>>
  memref.store %x, %scalar[] : memref<f32>
  memref.store %x, %matrix[%n, %n] : memref<0x?xf32>
  %y = memref.load %matrix[%n, %n] {alignment = 4} : memref<0x?xf32>
  return
}
