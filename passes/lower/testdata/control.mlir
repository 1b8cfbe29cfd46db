// Prints one number on each line. The arguments of each function are constants only after inlining.
func.func private @printI64(i64)
func.func private @printNewline()

func.func @show(%x: index) {
  %n = arith.index_cast %x : index to i64
  call @printI64(%n) : (i64) -> ()
  call @printNewline() : () -> ()
  return
}

func.func @show32(%x: i32) {
  %n = arith.index_cast %x : i32 to index
  %f = constant @show : (index) -> ()
  call_indirect %f(%n) : (index) -> ()
  return
}

func.func @divisions(%n: index) {
  affine.for %i = -9 to 10 {
    %0 = affine.apply affine_map<(d0) -> (d0 floordiv 3 * 10000 + d0 ceildiv 3 * 100 + d0 mod 3)>(%i)
    %1 = affine.apply affine_map<(d0) -> (d0 floordiv 4 * 10000 + d0 ceildiv 4 * 100 + d0 mod 4)>(%i)
    %2 = affine.apply affine_map<(d0)[s0] -> (d0 floordiv s0 * 10000 + d0 ceildiv s0 * 100 + d0 mod s0)>(%i)[%n]
    %3 = affine.apply affine_map<(d0) -> (d0 * 7 - 2)>(%i)
    %4 = affine.min affine_map<(d0, d1)[s0] -> (d0 floordiv 2, d1, s0)>(%3, %i)[%n]
    %5:3 = affine.delinearize_index %3 into (3, %n) : index, index, index
    %6 = affine.linearize_index [%5#2, %5#0, %5#1] by (%n, 2, 5) : index
    func.call @show(%0) : (index) -> ()
    func.call @show(%1) : (index) -> ()
    func.call @show(%2) : (index) -> ()
    func.call @show(%4) : (index) -> ()
    func.call @show(%6) : (index) -> ()
  }
  return
}

func.func @affine_loops(%n: index) {
  %m = memref.alloca() : memref<8x8xi32>
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : index
  affine.parallel (%i, %j) = (0, 0) to (8, 8) {
    %k = affine.apply affine_map<(d0, d1) -> (d0 * 8 + d1)>(%i, %j)
    %v = arith.index_cast %k : index to i32
    affine.store %v, %m[7 - %i, %j] : memref<8x8xi32>
  }
  %r:3 = affine.parallel (%i, %j) = (max(1, symbol(%n) - 3), 0) to (7, min(symbol(%n), 8)) step (2, 3)
      reduce ("addi", "muli", "andi") -> (i32, i32, i32) {
    %v = affine.load %m[%i + 1, %j] : memref<8x8xi32>
    %odd = arith.ori %v, %one : i32
    affine.yield %v, %odd, %odd : i32, i32, i32
  }
  call @show32(%r#0) : (i32) -> ()
  call @show32(%r#1) : (i32) -> ()
  call @show32(%r#2) : (i32) -> ()
  %sum = affine.for %i = max affine_map<()[s0] -> (s0 - 4, 0)>()[%n] to min affine_map<(d0)[s0] -> (s0 * 2, d0 + 5)>(%three)[%n]
      iter_args(%a = %one) -> i32 {
    %v = affine.if affine_set<(d0)[s0] : (d0 mod 2 == 0, s0 - d0 >= 0)>(%i)[%n] -> i32 {
      %e = affine.load %m[%i, symbol(%three)] : memref<8x8xi32>
      affine.yield %e : i32
    } else {
      affine.yield %one : i32
    }
    %once = affine.for %j = 2 to 5 step 3 iter_args(%b = %v) -> i32 {
      %e = affine.load %m[%j, %i] : memref<8x8xi32>
      %s = arith.addi %b, %e : i32
      affine.yield %s : i32
    }
    %never = affine.for %j = %three to 3 iter_args(%b = %once) -> i32 {
      affine.yield %one : i32
    }
    %s = arith.addi %a, %never : i32
    affine.yield %s : i32
  }
  call @show32(%sum) : (i32) -> ()
  affine.if affine_set<(d0) : (d0 - 4 >= 0)>(%three) {
    func.call @show(%three) : (index) -> ()
  }
  return
}

func.func @structured(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  scf.forall (%i, %j) = (1, -2) to (%n, 1) step (2, %c2) {
    %k = arith.muli %i, %j : index
    %r = scf.index_switch %k -> index
    case -2 { scf.yield %n : index }
    case 0 { scf.yield %i : index }
    default { scf.yield %k : index }
    func.call @show(%r) : (index) -> ()
  }
  %p:2 = scf.parallel (%i, %j) = (%c0, %c1) to (%n, %n) step (%c1, %c2) init (%n, %c1) -> (index, index) {
    scf.reduce(%i, %j : index, index) {
    ^bb0(%a: index, %b: index):
      %s = arith.addi %a, %b : index
      scf.reduce.return %s : index
    }, {
    ^bb0(%a: index, %b: index):
      %more = arith.cmpi sgt, %a, %b : index
      %s = scf.if %more -> index { scf.yield %a : index } else { scf.yield %b : index }
      scf.reduce.return %s : index
    }
  }
  %once = scf.parallel (%i) = (%c1) to (%c2) step (%c2) init (%p#0) -> index {
    scf.reduce(%p#1 : index) {
    ^bb0(%a: index, %b: index):
      %s = arith.muli %a, %b : index
      scf.reduce.return %s : index
    }
  }
  call @show(%once) : (index) -> ()

  %low = arith.constant 100 : i8
  %high = arith.constant 200 : i8
  %step = arith.constant 25 : i8
  %unsigned = scf.for unsigned %i = %low to %high step %step iter_args(%a = %c0) -> index : i8 {
    %s = arith.addi %a, %c1 : index
    scf.yield %s : index
  }
  %signed = scf.for %i = %low to %high step %step iter_args(%a = %unsigned) -> index : i8 {
    scf.yield %c0 : index
  }
  call @show(%signed) : (index) -> ()

  %picked = scf.execute_region -> index {
    %flag = arith.index_cast %n : index to i32
    cf.switch %flag : i32, [default: ^done(%c0 : index), 5: ^five, -1: ^done(%n : index)]
  ^five:
    scf.yield %c2 : index
  ^done(%x: index):
    scf.yield %x : index
  }
  %false = arith.constant false
  %first = scf.while (%a = %picked) : (index) -> index {
    %s = arith.addi %a, %n : index
    scf.condition(%false) %s : index
  } do {
  ^bb0(%a: index):
    scf.yield %a : index
  }
  %differs = arith.cmpi ne, %first, %c0 : index
  cf.assert %differs, "is zero"
  call @show(%first) : (index) -> ()
  cf.assert %differs, "is still zero"
  return
}

func.func @main() {
  %five = arith.constant 5 : index
  %seven = arith.constant 7 : index
  %minus = arith.constant -1 : index
  call @divisions(%five) : (index) -> ()
  call @affine_loops(%five) : (index) -> ()
  call @affine_loops(%seven) : (index) -> ()
  call @structured(%five) : (index) -> ()
  call @structured(%seven) : (index) -> ()
  call @structured(%minus) : (index) -> ()
  return
}
