// The ops that no other sample has.
func.func @affine(%i: index, %from: memref<8x8xf32>, %to: memref<8xf32, 1>, %tag: memref<1xi32>) -> index {
  %most = affine.max affine_map<(d0)[s0] -> (d0, s0 - 1)>(%i)[%i]
  %v = affine.vector_load %from[%i + 1, symbol(%i)] : memref<8x8xf32>, vector<4xf32>
  affine.vector_store %v, %from[0, %i floordiv 2] : memref<8x8xf32>, vector<4xf32>
  affine.prefetch %from[%i, 3], read, locality<2>, data : memref<8x8xf32>
  affine.dma_start %from[%i, 0], %to[%i], %tag[0], %most : memref<8x8xf32>, memref<8xf32, 1>, memref<1xi32>
  affine.dma_wait %tag[0], %most : memref<1xi32>
  return %most : index
}

func.func @print(%x: f16, %n: ui8) {
  vector.print %x : f16 punctuation <comma>
  vector.print %n : ui8
  vector.print str "done"
  vector.print punctuation <open>
  return
}
