// Loops of each kind that threads share, on sizes that no number of threads divides evenly. It prints a hash after each.

!rows = memref<?x?xi64>
!view = memref<?x997xi64, strided<[997, 1], offset: ?>>

func.func private @hash(%a: !rows) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %seed = arith.constant 1 : i64
  %prime = arith.constant 1099511628211 : i64
  %n = memref.dim %a, %c0 : !rows
  %m = memref.dim %a, %c1 : !rows
  %hash = scf.for %i = %c0 to %n step %c1 iter_args(%outer = %seed) -> i64 {
    %row = scf.for %j = %c0 to %m step %c1 iter_args(%h = %outer) -> i64 {
      %x = memref.load %a[%i, %j] : !rows
      %scaled = arith.muli %h, %prime : i64
      %next = arith.addi %scaled, %x : i64
      scf.yield %next : i64
    }
    scf.yield %row : i64
  }
  vector.print %hash : i64
  return
}

// Computes each row of an array from that of another, which may be a view of the same memory.
func.func private @derive(%from: !rows, %to: !view) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %to, %c0 : !view
  %m = memref.dim %to, %c1 : !view
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %m step %c1 {
      %x = memref.load %from[%i, %j] : !rows
      %y = arith.addi %x, %x : i64
      %z = arith.index_cast %j : index to i64
      %w = arith.addi %y, %z : i64
      memref.store %w, %to[%i, %j] : !view
    }
  }
  return
}

func.func private @dynamic(%a: !rows, %b: !rows, %low: index, %step: index) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %n = memref.dim %a, %c0 : !rows
  %m = memref.dim %a, %c1 : !rows
  %three = arith.constant 3 : i64

  // A grid with a lower bound and a step, in which a row that ran twice would show.
  scf.parallel (%i, %j) = (%low, %c0) to (%n, %m) step (%step, %c1) {
    %x = memref.load %a[%i, %j] : !rows
    %y = arith.muli %x, %three : i64
    memref.store %y, %a[%i, %j] : !rows
  }
  func.call @hash(%a) : (!rows) -> ()

  // Tiles of vectors, each with a scratch array of its own.
  %c320 = arith.constant 320 : index
  %c960 = arith.constant 960 : index
  %weights = vector.broadcast %three : i64 to vector<8xi64>
  scf.parallel (%i, %j) = (%c8, %c0) to (%c960, %c960) step (%c8, %c320) {
    %scratch = memref.alloc() : memref<8xi64>
    %rows_end = arith.addi %i, %c8 : index
    %columns_end = arith.addi %j, %c320 : index
    scf.for %r = %i to %rows_end step %c1 {
      scf.for %c = %j to %columns_end step %c8 {
        %v = vector.load %a[%r, %c] : !rows, vector<8xi64>
        vector.store %v, %scratch[%c0] : memref<8xi64>, vector<8xi64>
        %u = vector.load %scratch[%c0] : memref<8xi64>, vector<8xi64>
        %w = arith.muli %u, %weights : vector<8xi64>
        vector.store %w, %a[%r, %c] : !rows, vector<8xi64>
      }
    }
    memref.dealloc %scratch : memref<8xi64>
  }
  func.call @hash(%a) : (!rows) -> ()

  // A triangle, with a counter of 32 bits that starts below zero.
  %first = arith.constant -7 : i32
  %one = arith.constant 1 : i32
  %last = arith.constant 990 : i32
  %zero = arith.constant 0 : i64
  %sum = scf.for %k = %first to %last step %one iter_args(%outer = %three) -> i64 : i32 {
    %shifted = arith.subi %k, %first : i32
    %i = arith.index_cast %shifted : i32 to index
    %row = scf.for %j = %c0 to %i step %c1 iter_args(%s = %outer) -> i64 {
      %x = memref.load %a[%i, %j] : !rows
      %y = arith.divsi %x, %three : i64
      %z = arith.divsi %y, %three : i64
      %next = arith.addi %s, %z : i64
      scf.yield %next : i64
    }
    scf.yield %row : i64
  }
  vector.print %sum : i64

  %greatest, %parity = scf.parallel (%i, %j) = (%c0, %c0) to (%n, %m) step (%c1, %c1) init(%zero, %low) -> (i64, index) {
    %x = memref.load %a[%i, %j] : !rows
    %y = arith.index_cast %x : i64 to index
    scf.reduce(%x, %y : i64, index) {
    ^bb0(%p: i64, %q: i64):
      %r = arith.maxsi %p, %q : i64
      scf.reduce.return %r : i64
    }, {
    ^bb0(%p: index, %q: index):
      %r = arith.xori %p, %q : index
      scf.reduce.return %r : index
    }
  }
  vector.print %greatest : i64
  vector.print %parity : index

  %fewer = arith.subi %n, %c1 : index
  %apart = memref.reinterpret_cast %b to offset: [%m], sizes: [%fewer, 997], strides: [997, 1] : !rows to !view
  func.call @derive(%a, %apart) : (!rows, !view) -> ()
  func.call @hash(%b) : (!rows) -> ()
  %overlapping = memref.reinterpret_cast %a to offset: [%m], sizes: [%fewer, 997], strides: [997, 1] : !rows to !view
  func.call @derive(%a, %overlapping) : (!rows, !view) -> ()
  func.call @hash(%a) : (!rows) -> ()
  return
}

func.func private @steps(%n: index) -> index {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %is_last = arith.cmpi ule, %n, %c1 : index
  %steps = scf.if %is_last -> index {
    scf.yield %c1 : index
  } else {
    %half = arith.shrui %n, %c1 : index
    %third = arith.divui %n, %c3 : index
    %x = func.call @steps(%half) : (index) -> index
    %y = func.call @steps(%third) : (index) -> index
    %sum = arith.addi %x, %y : index
    scf.yield %sum : index
  }
  return %steps : index
}

func.func @main() {
  %a = memref.alloc() : memref<1009x997xi64>
  %b = memref.alloc() : memref<1009x997xi64>
  %prime = arith.constant 7919 : index
  scf.forall (%i, %j) in (1009, 997) {
    %row = arith.muli %i, %prime : index
    %place = arith.xori %row, %j : index
    %x = arith.index_cast %place : index to i64
    memref.store %x, %a[%i, %j] : memref<1009x997xi64>
    memref.store %x, %b[%i, %j] : memref<1009x997xi64>
  }
  affine.parallel (%i, %j) = (1, 0) to (1008, 997) {
    %above = affine.load %b[%i - 1, %j] : memref<1009x997xi64>
    %below = affine.load %b[%i + 1, %j] : memref<1009x997xi64>
    %x = arith.muli %above, %below : i64
    affine.store %x, %a[%i, %j] : memref<1009x997xi64>
  }
  scf.forall (%i) in (1009) {
    %steps = func.call @steps(%i) : (index) -> index
    %x = arith.index_cast %steps : index to i64
    %c0 = arith.constant 0 : index
    memref.store %x, %a[%i, %c0] : memref<1009x997xi64>
  }
  %x = memref.cast %a : memref<1009x997xi64> to !rows
  %y = memref.cast %b : memref<1009x997xi64> to !rows
  func.call @hash(%x) : (!rows) -> ()
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  func.call @dynamic(%x, %y, %c5, %c2) : (!rows, !rows, index, index) -> ()
  return
}
