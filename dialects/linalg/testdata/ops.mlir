#ik = affine_map<(i, j, k) -> (i, k)>
#ki = affine_map<(i, j, k) -> (k, i)>
#kj = affine_map<(i, j, k) -> (k, j)>
#ij = affine_map<(i, j, k) -> (i, j)>
#k = affine_map<(i, j, k) -> (k)>
#all = affine_map<(i) -> (i)>
#trait = {doc = "adds the counter", library_call = "count", indexing_maps = [#all, #all], iterator_types = ["parallel"]}
!v = tensor<4xf32>
!m = tensor<4x4xf32>
!b = tensor<4x4x4xf32>

func.func @generic(%v: !v, %i: memref<?xindex>) {
  %0:2 = linalg.generic #trait outs(%v, %v : !v, !v) attrs = {mark} {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %y, %x : f32, f32
  } -> (!v, !v)
  linalg.generic {indexing_maps = [#all], iterator_types = ["reduction"], mark} outs(%i : memref<?xindex>) {
  ^bb0(%x: index):
    %n = linalg.index 0 : index
    linalg.yield %n {mark} : index
  }
  linalg.generic {indexing_maps = [#all], iterator_types = ["parallel"]} ins(%v : !v) {
  ^bb0(%x: f32):
    linalg.yield
  }
  return
}

func.func @functional(%v: !v, %m: !m, %i: memref<4xi32>, %s: memref<i32>) {
  %0 = linalg.map { arith.addf {fastmath = #arith.fastmath<fast>, mark} } ins(%m, %m : !m, !m) outs(%m : !m) {mark}
  %1 = linalg.map { math.exp } ins(%m : !m) outs(%m : !m)
  %2 = linalg.map outs(%m : !m) (%x: f32) {
    linalg.yield %x : f32
  }
  linalg.map { arith.addi } ins(%i, %i : memref<4xi32>, memref<4xi32>) outs(%i : memref<4xi32>)
  linalg.reduce { arith.subi } ins(%i : memref<4xi32>) outs(%s : memref<i32>) dimensions = [0]
  %3:2 = linalg.reduce ins(%m, %m : !m, !m) outs(%v, %v : !v, !v) dimensions = [1] {mark} (%a: f32, %b: f32, %c: f32, %d: f32) {
    %sum = arith.addf %a, %c : f32
    linalg.yield %sum, %b : f32, f32
  }
  %4 = linalg.transpose ins(%m : !m) outs(%m : !m) permutation = [1, 0] {mark}
  %5 = linalg.broadcast ins(%v : !v) outs(%m : !m) dimensions = [1]
  return
}

func.func @named(%v: !v, %m: !m, %b: !b, %i: tensor<4x4xi8>, %z: tensor<4x4xcomplex<f64>>, %x: f64, %seed: i32) {
  %0 = linalg.matmul indexing_maps = [#ik, #kj, #ij] {cast = #linalg.type_fn<cast_signed>} ins(%m, %m : !m, !m) outs(%m : !m) -> !m
  %1 = linalg.matmul indexing_maps = [#ki, #k, #ij] ins(%i, %v : tensor<4x4xi8>, !v) outs(%m : !m) {cast = #linalg.type_fn<cast_unsigned>} -> !m
  %2 = linalg.contract indexing_maps = [#ik, #kj, #ij] {mark} ins(%z, %z : tensor<4x4xcomplex<f64>>, tensor<4x4xcomplex<f64>>) outs(%z : tensor<4x4xcomplex<f64>>) -> tensor<4x4xcomplex<f64>>
  %3 = linalg.batch_reduce_matmul ins(%b, %b : !b, !b) outs(%m : !m) -> !m
  %4 = linalg.elementwise kind=#linalg.elementwise_kind<max_signed> ins(%m, %m : !m, !m) outs(%m : !m) -> !m
  %5 = linalg.elementwise kind=#linalg.elementwise_kind<exp> indexing_maps = [affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>] ins(%v : !v) outs(%m : !m) -> !m
  %6 = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%i : tensor<4x4xi8>) outs(%m : !m) -> !m
  %7 = linalg.copy ins(%m : !m) outs(%z : tensor<4x4xcomplex<f64>>) -> tensor<4x4xcomplex<f64>>
  %8 = linalg.fill_rng_2d ins(%x, %x, %seed : f64, f64, i32) outs(%m : !m) -> !m
  return
}

func.func @window(%in: memref<?x?x?xf32>, %w: memref<?xf32>) {
  linalg.pooling_nwc_max {strides = dense<2> : vector<1xi64>} ins(%in, %w : memref<?x?x?xf32>, memref<?xf32>) outs(%in : memref<?x?x?xf32>)
  linalg.softmax {mark} dimension(0) ins(%w : memref<?xf32>) outs(%w : memref<?xf32>)
  return
}

func.func @relayout(%m: !m, %p: tensor<?x2x3x?xf32>, %x: f32, %n: index, %f: tensor<1x3x3x1xf32>, %u: tensor<4x4x1x1xf32>) {
  %0 = linalg.pack %m padding_value(%x : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [3, %n] into %p : !m -> tensor<?x2x3x?xf32>
  %1 = linalg.unpack %0 outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [3, %n] into %m {mark} : tensor<?x2x3x?xf32> -> !m
  %2 = linalg.winograd_filter_transform fmr(F_2_3) ins(%f : tensor<1x3x3x1xf32>) outs(%u : tensor<4x4x1x1xf32>) -> tensor<4x4x1x1xf32>
  return
}
