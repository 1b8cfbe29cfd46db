memref.global "private" constant @table : memref<2xi32> = dense<[1, 2]> {alignment = 16 : i64}
memref.global @scratch : memref<f32> = uninitialized
memref.global @elsewhere : memref<2xf32>

func.func @memory(%n: index, %x: f32) -> f32 {
  %0 = memref.get_global @table : memref<2xi32>
  %a = memref.alloc(%n) {alignment = 8} : memref<?xf32>
  %s = memref.alloca()[%n] : memref<2xf32, strided<[1], offset: ?>>
  %b = memref.realloc %a(%n) : memref<?xf32> to memref<?xf32>
  %1 = memref.load %b[%n] {nontemporal = true} : memref<?xf32>
  memref.store %1, %b[%n] {alignment = 4} : memref<?xf32>
  memref.copy %s, %b : memref<2xf32, strided<[1], offset: ?>> to memref<?xf32>
  memref.prefetch %b[%n], read, locality<2>, instr : memref<?xf32>
  %2 = memref.atomic_rmw maximumf %x, %b[%n] : (f32, memref<?xf32>) -> f32
  %3 = memref.generic_atomic_rmw %b[%n] : memref<?xf32> {
  ^bb0(%old: f32):
    memref.atomic_yield %old : f32
  } {note}
  memref.dma_start %a[%n], %b[%n], %n, %0[%n], %n, %n : memref<?xf32>, memref<?xf32>, memref<2xi32>
  memref.dma_wait %0[%n], %n : memref<2xi32>
  memref.alloca_scope {
    memref.dealloc %b : memref<?xf32>
  }
  %4 = memref.alloca_scope -> f32 {
    memref.alloca_scope.return %x : f32
  }
  return %4 : f32
}

func.func @views(%m: memref<4x6xf32>, %bytes: memref<64xi8>, %shape: memref<1xi32>, %n: index) {
  %u = memref.cast %m : memref<4x6xf32> to memref<*xf32>
  %far = memref.memory_space_cast %m : memref<4x6xf32> to memref<4x6xf32, 1>
  %aligned = memref.assume_alignment %m, 16 : memref<4x6xf32>
  %p, %q = memref.distinct_objects %m, %bytes : memref<4x6xf32>, memref<64xi8>
  %row = memref.subview %m[%n, 0] [1, 3] [1, 2] : memref<4x6xf32> to memref<3xf32, strided<[2], offset: ?>>
  %r = memref.reinterpret_cast %u to offset: [0], sizes: [%n], strides: [1] : memref<*xf32> to memref<?xf32>
  %e = memref.expand_shape %r [[0, 1]] output_shape [%n, 2] : memref<?xf32> into memref<?x2xf32>
  %c = memref.collapse_shape %m [[0, 1]] : memref<4x6xf32> into memref<24xf32>
  %t = memref.transpose %m (i, j) -> (j, i) : memref<4x6xf32> to memref<6x4xf32, strided<[1, 6]>>
  %flat = memref.reshape %m(%shape) : (memref<4x6xf32>, memref<1xi32>) -> memref<?xf32>
  %v = memref.view %bytes[%n][%n] : memref<64xi8> to memref<?xf64>
  %d = memref.dim {note} %u, %n : memref<*xf32>
  %rank = memref.rank %u : memref<*xf32>
  %address = memref.extract_aligned_pointer_as_index %u : memref<*xf32> -> index
  %0:6 = memref.extract_strided_metadata %m : memref<4x6xf32> -> memref<f32>, index, index, index, index, index
  %1 = arith.addi %0#1, %0#5 : index
  return
}
