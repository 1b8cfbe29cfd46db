// Each function returns a number that depends on the lowering of some memref ops.

memref.global "private" constant @table : memref<3x4xi64> = dense<[[0, 1, 2, 3], [10, 11, 12, 13], [20, 21, 22, 23]]>
memref.global "private" @counter : memref<i64> = dense<5>
memref.global @scratch : memref<4xi64> = uninitialized {alignment = 64 : i64}

!any = memref<?x?xi64, strided<[?, ?], offset: ?>>

func.func @last(%m: !any) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %m, %c0 : !any
  %columns = memref.dim %m, %c1 : !any
  %i = arith.subi %rows, %c1 : index
  %j = arith.subi %columns, %c1 : index
  %x = memref.load %m[%i, %j] : !any
  return %x : i64
}

func.func @same(%n: index) -> index {
  return %n : index
}

func.func @subviews() -> i64 {
  %c1 = arith.constant 1 : index
  %one = call @same(%c1) : (index) -> index
  %t = memref.get_global @table : memref<3x4xi64>
  %a = memref.subview %t[%one, 0] [2, 2] [1, 2] : memref<3x4xi64> to memref<2x2xi64, strided<[4, 2], offset: ?>>
  %b = memref.transpose %a (i, j) -> (j, i) : memref<2x2xi64, strided<[4, 2], offset: ?>> to memref<2x2xi64, strided<[2, 4], offset: ?>>
  %c = memref.subview %b[0, %one] [2, 1] [1, 1] : memref<2x2xi64, strided<[2, 4], offset: ?>> to memref<2xi64, strided<[2], offset: ?>>
  %d = memref.expand_shape %c [[0, 1]] output_shape [1, 2] : memref<2xi64, strided<[2], offset: ?>> into memref<1x2xi64, strided<[4, 2], offset: ?>>
  %e = memref.cast %d : memref<1x2xi64, strided<[4, 2], offset: ?>> to !any
  %f = func.constant @last : (!any) -> i64
  %x = call_indirect %f(%e) : (!any) -> i64
  return %x : i64
}

func.func @copies() -> i64 {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %two = call @same(%c2) : (index) -> index
  %t = memref.get_global @table : memref<3x4xi64>
  %a = memref.subview %t[1, 1] [%two, 2] [1, 1] : memref<3x4xi64> to memref<?x2xi64, strided<[4, 1], offset: 5>>
  %b = memref.alloc(%two) {alignment = 256} : memref<?x2xi64>
  memref.copy %a, %b : memref<?x2xi64, strided<[4, 1], offset: 5>> to memref<?x2xi64>
  %c = memref.collapse_shape %b [[0, 1]] : memref<?x2xi64> into memref<?xi64>
  %s = memref.get_global @scratch : memref<4xi64>
  memref.copy %c, %s : memref<?xi64> to memref<4xi64>
  %address = memref.extract_aligned_pointer_as_index %b : memref<?x2xi64> -> index
  %bits = arith.index_cast %address : index to i64
  %mask = arith.constant 255 : i64
  %misaligned = arith.andi %bits, %mask : i64
  memref.dealloc %b : memref<?x2xi64>
  %x = memref.load %s[%c2] : memref<4xi64>
  %y = arith.addi %x, %misaligned : i64
  return %y : i64
}

func.func @forget(%m: memref<3x4xi64>) -> (i64, memref<*xi64>) attributes {llvm.emit_c_interface} {
  %u = memref.cast %m : memref<3x4xi64> to memref<*xi64>
  %n = arith.constant 100 : i64
  return %n, %u : i64, memref<*xi64>
}

func.func @unranked() -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %t = memref.get_global @table : memref<3x4xi64>
  %n, %u = call @forget(%t) : (memref<3x4xi64>) -> (i64, memref<*xi64>)
  %rank = memref.rank %u : memref<*xi64>
  %four = memref.dim %u, %c1 : memref<*xi64>
  %shape = memref.alloca(%rank) : memref<?xindex>
  memref.store %c2, %shape[%c0] : memref<?xindex>
  memref.store %four, %shape[%c1] : memref<?xindex>
  %v = memref.reshape %u(%shape) : (memref<*xi64>, memref<?xindex>) -> memref<*xi64>
  %m = memref.cast %v : memref<*xi64> to !any
  %x = call @last(%m) : (!any) -> i64
  %y = arith.addi %x, %n : i64
  return %y : i64
}

func.func @reshapes() -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %three = arith.constant 3 : i32
  %t = memref.get_global @table : memref<3x4xi64>
  %shape = memref.alloca() : memref<2xi32>
  memref.store %three, %shape[%c0] : memref<2xi32>
  memref.store %three, %shape[%c1] : memref<2xi32>
  %m = memref.reshape %t(%shape) : (memref<3x4xi64>, memref<2xi32>) -> memref<?x?xi64>
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %m : memref<?x?xi64> -> memref<i64>, index, index, index, index, index
  %r = memref.reinterpret_cast %base to offset: [%c1], sizes: [%sizes#0, %sizes#1], strides: [%strides#0, %strides#1] : memref<i64> to !any
  %x = call @last(%r) : (!any) -> i64
  return %x : i64
}

func.func @reallocs() -> i64 {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c999 = arith.constant 999 : index
  %n = arith.constant 77 : i64
  %bytes = memref.alloc() : memref<32xi8>
  %a = memref.view %bytes[%c8][] : memref<32xi8> to memref<2xi64>
  memref.store %n, %a[%c1] : memref<2xi64>
  %grown = memref.realloc %bytes(%c999) : memref<32xi8> to memref<?xi8>
  %shrunk = memref.realloc %grown : memref<?xi8> to memref<24xi8>
  %b = memref.view %shrunk[%c8][] : memref<24xi8> to memref<2xi64>
  %x = memref.load %b[%c1] : memref<2xi64>
  memref.dealloc %shrunk : memref<24xi8>
  return %x : i64
}

func.func @atomics() -> i64 {
  %three = arith.constant 3 : i64
  %c = memref.get_global @counter : memref<i64>
  %promised = memref.assume_alignment %c, 8 : memref<i64>
  memref.prefetch %c[], write, locality<3>, data : memref<i64>
  %five = memref.atomic_rmw addi %three, %promised[] : (i64, memref<i64>) -> i64
  %eight = memref.atomic_rmw muli %three, %c[] : (i64, memref<i64>) -> i64
  %old = memref.generic_atomic_rmw %c[] : memref<i64> {
  ^bb0(%current: i64):
    %next = arith.subi %current, %five : i64
    memref.atomic_yield %next : i64
  }
  %x = memref.alloca_scope -> i64 {
    %holder = memref.alloca() : memref<memref<i64>>
    memref.store %c, %holder[] : memref<memref<i64>>
    %held = memref.load %holder[] : memref<memref<i64>>
    %now = memref.load %held[] : memref<i64>
    memref.alloca_scope.return %now : i64
  }
  %y = arith.muli %x, %old : i64
  %z = arith.addi %y, %eight : i64
  return %z : i64
}
