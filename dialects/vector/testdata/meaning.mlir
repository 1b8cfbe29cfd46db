!row = vector<4xi32>
!mask = vector<4xi1>
!grid = memref<3x5xi32>
memref.global "private" @grid : !grid = dense<[[0, 1, 2, 3, 4], [10, 11, 12, 13, 14], [20, 21, 22, 23, 24]]>

func.func @show(%a: !grid) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %all = vector.transfer_read %a[%c0, %c0], %zero : !grid, vector<3x5xi32>
  vector.print %all : vector<3x5xi32>
  return
}

func.func @reads(%a: !grid, %c0: index, %c1: index, %c2: index, %k: !mask, %r: !row) {
  %pad = arith.constant -1 : i32
  %edge = vector.transfer_read %a[%c2, %c2], %pad : !grid, vector<2x4xi32>
  vector.print %edge : vector<2x4xi32>
  %m = vector.create_mask %c1, %c2 : vector<2x3xi1>
  %turned = vector.transfer_read %a[%c1, %c1], %pad, %m {permutation_map = affine_map<(i, j) -> (j, i)>} : !grid, vector<3x2xi32>
  vector.print %turned : vector<3x2xi32>
  %repeated = vector.transfer_read %a[%c0, %c2], %pad {in_bounds = [true, false], permutation_map = affine_map<(i, j) -> (0, i)>} : !grid, vector<2x4xi32>
  vector.print %repeated : vector<2x4xi32>
  %masked = vector.mask %k { vector.transfer_read %a[%c1, %c2], %pad : !grid, !row } : !mask -> !row
  vector.print %masked : !row
  %across = vector.load %a[%c0, %c2] : !grid, !row
  vector.print %across : !row
  %affine = affine.vector_load %a[%c1, %c0 + 1] : !grid, !row
  vector.print %affine : !row
  %some = vector.maskedload %a[%c2, %c1], %k, %r : !grid, !mask, !row into !row
  vector.print %some : !row
  %spread = vector.expandload %a[%c2, %c2], %k, %r : !grid, !mask, !row into !row
  vector.print %spread : !row
  %at = arith.constant dense<[-1, 100, 6, 0]> : vector<4xi8>
  %picked = vector.gather %a[%c1, %c1][%at], %k, %r : !grid, vector<4xi8>, !mask, !row into !row
  vector.print %picked : !row
  return
}

func.func @writes(%a: !grid, %c0: index, %c1: index, %c2: index, %k: !mask, %r: !row) {
  vector.transfer_write %r, %a[%c1, %c0] {permutation_map = affine_map<(i, j) -> (i)>} : !row, !grid
  vector.mask %k { vector.transfer_write %r, %a[%c0, %c2] : !row, !grid } : !mask
  call @show(%a) : (!grid) -> ()
  vector.maskedstore %a[%c1, %c1], %k, %r : !grid, !mask, !row
  vector.compressstore %a[%c2, %c1], %k, %r : !grid, !mask, !row
  %at = arith.constant dense<[1, 100, 0, 0]> : !row
  vector.scatter %a[%c0, %c0][%at], %k, %r : !grid, !row, !mask, !row
  call @show(%a) : (!grid) -> ()
  vector.store %r, %a[%c0, %c2] : !grid, !row
  affine.vector_store %r, %a[2, 1] : !grid, !row
  call @show(%a) : (!grid) -> ()
  return
}

func.func @vectors_in_memory(%c0: index, %c1: index, %r: !row) {
  %rows = memref.alloca() : memref<2x!row>
  %twice = arith.addi %r, %r : !row
  memref.store %r, %rows[%c0] : memref<2x!row>
  vector.store %twice, %rows[%c1] : memref<2x!row>, !row
  %whole = vector.type_cast %rows : memref<2x!row> to memref<vector<2x4xi32>>
  %both = memref.load %whole[] : memref<vector<2x4xi32>>
  vector.print %both : vector<2x4xi32>
  return
}

func.func @tensors(%c1: index, %k: !mask, %r: !row) {
  %t = arith.constant dense<[9, 8, 7, 6]> : tensor<4xi32>
  %pad = arith.constant -1 : i32
  %u = vector.transfer_write %r, %t[%c1], %k : !row, tensor<4xi32>
  %sum = arith.addi %t, %u : tensor<4xi32>
  %read = vector.transfer_read %sum[%c1], %pad : tensor<4xi32>, !row
  vector.print %read : !row
  return
}

func.func @numbers(%k: !mask, %r: !row) {
  %bytes = vector.bitcast %r : !row to vector<16xi8>
  vector.print %bytes : vector<16xi8>
  %nibble = vector.bitcast %k : !mask to vector<1xi4>
  vector.print %nibble : vector<1xi4>
  %halves:2 = vector.deinterleave %r : !row -> vector<2xi32>
  vector.print %halves#1 : vector<2xi32>
  %low, %high = arith.mulsi_extended %r, %r : !row
  %chosen = arith.select %k, %high, %low : !mask, !row
  vector.print %chosen : !row
  %x = arith.sitofp %r : !row to vector<4xf32>
  %size = math.absf %x : vector<4xf32>
  %y = math.rsqrt %size : vector<4xf32>
  vector.print %y : vector<4xf32>
  %least = vector.mask %k { vector.reduction <minsi>, %r : !row into i32 } : !mask -> i32
  %boxed = vector.broadcast %least : i32 to vector<i32>
  vector.print %boxed : vector<i32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %a = memref.get_global @grid : !grid
  %k = arith.constant dense<[true, false, true, true]> : !mask
  %r = arith.constant dense<[70000, -200, 300, 400]> : !row
  call @reads(%a, %c0, %c1, %c2, %k, %r) : (!grid, index, index, index, !mask, !row) -> ()
  call @writes(%a, %c0, %c1, %c2, %k, %r) : (!grid, index, index, index, !mask, !row) -> ()
  call @vectors_in_memory(%c0, %c1, %r) : (index, index, !row) -> ()
  call @tensors(%c1, %k, %r) : (index, !mask, !row) -> ()
  call @numbers(%k, %r) : (!mask, !row) -> ()
  return
}
